// Package memmodel compares the cache controls and waits of ordered accesses with llc's. No emulator can witness them.
package memmodel

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// accesses returns the instructions to compare. Each defines %r.
func accesses() (list []string) {
	const noResult = "\n  %r = add i32 %x, 1"
	for _, scope := range []string{"singlethread", "wavefront", "workgroup", "agent", "", "workgroup-one-as", "agent-one-as", "one-as"} {
		sync := fmt.Sprintf("syncscope(%q)", scope)
		for _, order := range []string{"acquire", "release", "acq_rel", "seq_cst"} {
			list = append(list, fmt.Sprintf("fence %s %s%s", sync, order, noResult))
		}
		for _, pointer := range []string{"ptr %flat", "ptr addrspace(1) %global", "ptr addrspace(3) %lds"} {
			for _, order := range []string{"monotonic", "acquire", "seq_cst"} {
				list = append(list, fmt.Sprintf("%%r = load atomic i32, %s %s %s, align 4", pointer, sync, order))
			}
			for _, order := range []string{"monotonic", "release", "seq_cst"} {
				list = append(list, fmt.Sprintf("store atomic i32 %%x, %s %s %s, align 4%s", pointer, sync, order, noResult))
			}
			for _, order := range []string{"monotonic", "acquire", "release", "seq_cst"} {
				list = append(list, fmt.Sprintf("%%r = atomicrmw xchg %s, i32 %%x %s %s", pointer, sync, order),
					fmt.Sprintf("%%old = atomicrmw add %s, i32 %%x %s %s%s", pointer, sync, order, noResult),
					fmt.Sprintf("%%pair = cmpxchg %s, i32 1, i32 %%x %s %s monotonic\n  %%r = extractvalue {i32, i1} %%pair, 0", pointer, sync, order))
			}
		}
	}
	for _, pointer := range []string{"ptr %flat", "ptr addrspace(1) %global"} {
		list = append(list, "%r = load volatile i32, "+pointer, "store volatile i32 %x, "+pointer+noResult,
			"%r = load i32, "+pointer+", !nontemporal !0", "store i32 %x, "+pointer+", !nontemporal !0"+noResult)
	}
	return list
}

// module puts each access between stores of bytes, which stand for the accesses that it orders.
func module(accesses []string) []byte {
	text := "target triple = \"amdgcn-amd-amdhsa\"\n!0 = !{i32 1}\n"
	for i, access := range accesses {
		text += fmt.Sprintf(`define void @f%d(ptr %%flat, ptr addrspace(1) %%global, ptr addrspace(3) %%lds, ptr addrspace(1) %%out, ptr addrspace(3) %%shared, i32 %%x) {
  store i8 1, ptr addrspace(1) %%out
  store i8 1, ptr addrspace(3) %%shared
  call void asm sideeffect "s_nop 7", "~{memory}"()
  %s
  call void asm sideeffect "s_nop 7", "~{memory}"()
  store i16 2, ptr addrspace(1) %%out
  call void asm sideeffect "s_nop 7", "~{memory}"()
  store i32 %%r, ptr addrspace(1) %%out
  ret void
}
`, i, access)
	}
	return []byte(text)
}

// A step is an access or a cache control, with the kinds of access that may be outstanding when it issues.
type step struct {
	what        string
	outstanding []string
}

var (
	memoryOp = regexp.MustCompile(`^(flat|global|buffer|ds)_`)
	policy   = regexp.MustCompile(`\b(glc|slc|dlc|sc0|sc1|nt|th:\w+|scope:\w+)\b`)
)

// steps splits assembly text by function, and follows each up to its store of a short.
func steps(text string, storesCountApart bool) map[string][]step {
	all := map[string][]step{}
	var name string
	var outstanding []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		line = strings.TrimSpace(line)
		op, _, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(op, "f") && strings.HasSuffix(op, ":"):
			name, outstanding = strings.TrimSuffix(op, ":"), nil
		case strings.HasPrefix(op, "s_wait"):
			outstanding = slices.DeleteFunc(slices.Clone(outstanding), func(kind string) bool { return drains(line, kind, storesCountApart) })
		case name != "" && memoryOp.MatchString(op):
			all[name] = append(all[name], step{op + " " + strings.Join(policy.FindAllString(line, -1), " "), outstanding})
			outstanding = append(slices.Clone(outstanding), kindsOf(op, line)...)
			if strings.HasSuffix(op, "store_short") || strings.HasSuffix(op, "store_b16") {
				name = ""
			}
		}
	}
	return all
}

func kindsOf(op, line string) (kinds []string) {
	if strings.HasPrefix(op, "ds_") || strings.HasPrefix(op, "flat_") && !strings.Contains(op, "byte") {
		kinds = append(kinds, "lds")
	}
	returns := strings.Contains(line, "glc") || strings.Contains(line, "sc0") || strings.Contains(line, "RETURN")
	switch {
	case strings.Contains(op, "_load") && !strings.HasPrefix(op, "ds_"), strings.Contains(op, "_atomic") && returns:
		return append(kinds, "load")
	case strings.Contains(op, "_store") && !strings.HasPrefix(op, "ds_"), strings.Contains(op, "_atomic"), op == "global_wb", op == "buffer_wbl2":
		return append(kinds, "store")
	}
	return kinds
}

func drains(wait, kind string, storesCountApart bool) bool {
	has := func(counter string) bool { return strings.Contains(wait, counter) }
	zero := strings.HasSuffix(wait, " 0x0") || strings.HasSuffix(wait, " 0")
	switch {
	case kind == "lds":
		return has("lgkmcnt(0)") || has("dscnt") && zero
	case kind == "store" && storesCountApart:
		return (has("vscnt") || has("storecnt")) && zero
	}
	return has("vmcnt(0)") || has("loadcnt") && zero
}

func TestOrderedAccessesMatchLLVM(t *testing.T) {
	list := accesses()
	ir := module(list)
	m, err := lower.Parse("ordered.ll", ir)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ processor, features string }{
		{"bonaire", ""}, {"gfx803", ""}, {"gfx900", ""}, {"gfx90a", ""}, {"gfx90a", "+tgsplit"}, {"gfx942", ""}, {"gfx942", "+tgsplit"},
		{"gfx1010", ""}, {"gfx1030", "+cumode"}, {"gfx1100", ""}, {"gfx1100", "+cumode"}, {"gfx1201", ""}, {"gfx1201", "+cumode"},
	} {
		t.Run(c.processor+c.features, func(t *testing.T) {
			target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", c.processor, c.features)
			if err != nil {
				t.Fatal(err)
			}
			obj, err := emit.Emit(context.Background(), target, m, emit.Options{})
			if err != nil {
				t.Fatal(err)
			}
			text, err := llvm.Cached(ir, llvm.LLC, "-mcpu="+c.processor, "-mattr="+c.features, "-amdgpu-atomic-optimizer-strategy=None", "-o", "-")
			if err != nil {
				t.Fatal(err)
			}
			apart := len(c.processor) == len("gfx1010") && c.processor != "bonaire"
			ours, theirs := steps(obj.Assembly(), apart), steps(string(text), apart)
			for i, access := range list {
				// A workgroup that is split over several CUs has no LDS.
				if c.features == "+tgsplit" && strings.Contains(access, "%lds") {
					continue
				}
				if name := fmt.Sprint("f", i); !asOrdered(ours[name], theirs[name]) {
					t.Errorf("%q\n ours %v\n LLVM %v", access, ours[name], theirs[name])
				}
			}
		})
	}
}

// asOrdered reports whether ours has LLVM's steps, and waits for no less before each. The first two come in any order.
func asOrdered(ours, theirs []step) bool {
	return len(ours) >= 3 && len(theirs) >= 3 && slices.EqualFunc(ours[2:], theirs[2:], func(a, b step) bool {
		return a.what == b.what && !slices.ContainsFunc(a.outstanding, func(kind string) bool { return !slices.Contains(b.outstanding, kind) })
	})
}
