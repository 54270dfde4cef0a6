package opt_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
)

func byName(p *opt.Plan) map[string]*opt.Func {
	funcs := map[string]*opt.Func{}
	for i := range p.Funcs {
		funcs[p.Module.Symbols[p.Funcs[i].Symbol].Name] = &p.Funcs[i]
	}
	return funcs
}

func TestCallGraph(t *testing.T) {
	p := plan(t, parse(t, `
declare i32 @llvm.amdgcn.workitem.id.y()
declare void @elsewhere()
define internal void @unused() { ret void }
define internal void @taken() { ret void }
define internal void @small() { call i32 @llvm.amdgcn.workitem.id.y()
  ret void }
define internal void @ping() { call void @pong()
  call void @small()
  ret void }
define internal void @pong() { call void @ping()
  ret void }
define amdgpu_kernel void @cycle() { call void @pong()
  ret void }
define amdgpu_kernel void @open(ptr %p) { store ptr @taken, ptr %p
  call void @elsewhere()
  ret void }`), true)
	got := map[string]string{}
	for name, f := range byName(p) {
		got[name] = fmt.Sprint(f.Recursive, f.UnknownCallee, f.Inputs)
	}
	want := map[string]string{
		"taken": "false false 0", "ping": "true false 2", "pong": "true false 2", "cycle": "false false 2",
		"open": fmt.Sprint(false, true, opt.AllInputs),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDoublingCallTreeStaysSmall(t *testing.T) {
	var text strings.Builder
	text.WriteString("define internal void @f0(ptr %p) { store volatile i32 0, ptr %p\n ret void }\n")
	for i := range 40 {
		fmt.Fprintf(&text, "define internal void @f%d(ptr %%p) { call void @f%d(ptr %%p)\n call void @f%[2]d(ptr %%p)\n ret void }\n", i+1, i)
	}
	text.WriteString("define amdgpu_kernel void @k(ptr %p) { call void @f40(ptr %p)\n ret void }")
	p, size := plan(t, parse(t, text.String()), true), 0
	var w opt.Workspace
	for i := range p.Funcs {
		code, err := compile(&w, p, &p.Funcs[i], "gfx900")
		if err != nil {
			t.Fatal(err)
		}
		size += len(code.Insts)
	}
	if size > 100_000 || len(p.Funcs) > 10 {
		t.Errorf("%d instructions in %d functions", size, len(p.Funcs))
	}
}

// ldsAddresses returns the constant addresses that a function stores to, in order.
func ldsAddresses(t *testing.T, p *opt.Plan, f *opt.Func) (addresses []uint64) {
	code, err := compile(new(opt.Workspace), p, f, "gfx900")
	if err != nil {
		t.Fatal(err)
	}
	for v := range code.Insts {
		if code.Insts[v].Op == ssa.Store {
			addresses = append(addresses, code.Insts[code.Arg(ssa.Value(v), 0)].Aux)
		}
	}
	return addresses
}

func TestLDSLayout(t *testing.T) {
	p := plan(t, parse(t, `
@own = internal addrspace(3) global [3 x i8] poison
@shared = internal addrspace(3) global [5 x i32] poison
@dynamic = external addrspace(3) global [0 x i64]
define internal void @callee() noinline {
  store volatile i8 0, ptr addrspace(3) @shared
  store volatile i8 0, ptr addrspace(3) @dynamic
  ret void }
define amdgpu_kernel void @both() {
  store volatile i8 0, ptr addrspace(3) @own
  store volatile i8 0, ptr addrspace(3) @shared
  call void @callee()
  ret void }
define amdgpu_kernel void @caller() { call void @callee()
  ret void }
define amdgpu_kernel void @alone() {
  store volatile i8 0, ptr addrspace(3) @own
  store volatile i8 0, ptr addrspace(3) @dynamic
  ret void }`), true)
	got := map[string]string{}
	for name, f := range byName(p) {
		got[name] = fmt.Sprint(f.LDSSize, f.DynamicLDS, ldsAddresses(t, p, f))
	}
	want := map[string]string{"callee": "0 false [0 24]", "both": "24 true [20 0]", "caller": "24 true []", "alone": "8 true [0 8]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestInitialisers(t *testing.T) {
	p := plan(t, parse(t, `
@zeros = addrspace(1) global [1000 x i32] zeroinitializer
@unused = internal addrspace(1) global i32 1
@mixed = addrspace(1) global <{ [2 x i8], <4 x i1>, i72, ptr addrspace(3), ptr }> <{
  [2 x i8] c"hi", <4 x i1> <i1 1, i1 0, i1 0, i1 1>, i72 -2, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)),
  ptr addrspacecast (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @zeros, i32 -3) to ptr) }>`), true)
	want := []opt.Var{{Size: 4000, Align: 4}, {
		Symbol: 2, Size: 31, Align: 1,
		Data:   []byte("hi\x09\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00"),
		Relocs: []opt.Reloc{{Offset: 23, Size: 8, Addend: -12}},
	}}
	if diff := cmp.Diff(want, p.Vars); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	const user = "\ndefine amdgpu_kernel void @k() { store i8 0, ptr addrspace(3) @x\n ret void }"
	for want, text := range map[string]string{
		"needs 65540 bytes of LDS": "@x = addrspace(3) global [16385 x i32] poison" + user,
		"has an initial value":     "@x = addrspace(3) global i32 1" + user,
		"initialised data past":    "@x = addrspace(1) global {i8, [1000000000 x i8]} {i8 1, [1000000000 x i8] zeroinitializer}",
		"larger than the limit":    "@x = addrspace(1) global [1000000000000 x i32] zeroinitializer",
		"no relocation":            "@x = addrspace(1) global i16 ptrtoint (ptr addrspace(1) @x to i16)",
	} {
		_, err := opt.NewPlan(parse(t, text), opt.Config{MaxLDS: 1 << 16})
		if e, ok := errors.AsType[*ssa.Error](err); !ok || !strings.Contains(e.Cause, want) || e.Line == 0 {
			t.Errorf("got %v, want a place and %q", err, want)
		}
	}
}
