package emit_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// numbered repeats format, in which %[1]d counts from 0 to n-1 and %[2]d is one more.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestSmallInputThatWouldExhaustTheHost(t *testing.T) {
	const start = "define void @f(ptr addrspace(1) %p, i32 %n) {\n"
	for want, text := range map[string]string{
		"grows beyond": start + "%x = load i32767, ptr addrspace(1) %p\n%y = mul i32767 %x, %x\nstore i32767 %y, ptr addrspace(1) %p\nret void\n}",
		"too large to keep in registers": "%t0 = type {}\n" + numbered(60, "%%t%[2]d = type {%%t%[1]d, %%t%[1]d}\n") +
			start + "store volatile %t60 zeroinitializer, ptr addrspace(1) %p\nret void\n}",
		"live into its blocks": start + numbered(4200, "%%x%[1]d = load volatile i32, ptr addrspace(1) %%p ; %[2]d\n") + "br label %b0\n" +
			numbered(4200, "b%[1]d:\nstore volatile i32 %%x%[1]d, ptr addrspace(1) %%p\n%%c%[1]d = icmp eq i32 %%x%[1]d, %%n\nbr i1 %%c%[1]d, label %%b%[1]d, label %%b%[2]d\n") +
			"b4200:\nret void\n}",
	} {
		_, err := emit.Emit(t.Context(), hsaTarget(t, "gfx900", ""), parse(t, text), emit.Options{})
		if _, typed := errors.AsType[*lower.Error](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %T %v, want a *lower.Error with %q", err, err, want)
		}
	}
}

func TestGoroutinesShareAnLLIRModule(t *testing.T) {
	fresh := func() *ir.Module {
		m := ir.NewModule()
		total := m.NewGlobalDef("total", constant.NewInt(types.I32, 1))
		total.AddrSpace = 1
		f := m.NewFunc("f", types.Void, ir.NewParam("", types.I32))
		b := f.NewBlock("")
		sum := b.NewAdd(b.NewLoad(types.I32, total), f.Params[0])
		b.NewStore(sum, total)
		b.NewRet(nil)
		total.Typ, f.Typ, sum.Typ = nil, nil, nil // llir's own methods would write these
		return m
	}
	shared := fresh()
	var group sync.WaitGroup
	for _, chip := range chips[:8] {
		target := hsaTarget(t, chip, "")
		want, err := emit.Compile(t.Context(), target, fresh(), emit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for range 8 {
			group.Go(func() {
				if got, err := emit.Compile(t.Context(), target, shared, emit.Options{}); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
					t.Errorf("%s: the object differs, or %v", chip, err)
				}
			})
		}
	}
	group.Wait()
}

func TestVariablesNamedLikeDescriptors(t *testing.T) {
	obj := build{chip: "gfx900"}.compile(t, `@f.kd = addrspace(1) global i32 1
@whole.kd = addrspace(4) constant [64 x i8] zeroinitializer
define void @f() {
  ret void
}`)
	if f, err := codeobj.Read(obj.Bytes()); err != nil || len(f.Kernels) != 0 {
		t.Errorf("the object has kernels, or %v", err)
	}
	if text := obj.Assembly(); !strings.Contains(text, "\nf.kd:") || !strings.Contains(text, "\nwhole.kd:") {
		t.Errorf("a variable is missing from\n%s", text)
	}
}
