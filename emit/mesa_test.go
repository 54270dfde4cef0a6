package emit_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

func emitFor(t *testing.T, triple, chip string, opts emit.Options, text string) (*emit.Object, error) {
	t.Helper()
	target, err := amdgpu.NewTarget(triple, chip, "")
	if err != nil {
		t.Fatal(err)
	}
	m, err := lower.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return emit.Emit(t.Context(), target, m, opts)
}

// The kernel passes its arguments through scratch, LDS and a call, and reports the grid's shape.
const everyInput = `
@tile = addrspace(3) global [64 x i32] poison

define internal i32 @twice(ptr addrspace(5) %p) noinline {
  %x = load i32, ptr addrspace(5) %p
  %y = add i32 %x, %x
  ret i32 %y
}

define amdgpu_kernel void @k(i8 %index, <4 x i32> %v, ptr addrspace(1) %out) {
  %array = alloca [40 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i8 %index
  %v3 = extractelement <4 x i32> %v, i32 3
  store volatile i32 %v3, ptr addrspace(3) @tile
  %shared = load volatile i32, ptr addrspace(3) @tile
  store i32 %shared, ptr addrspace(5) %slot
  %doubled = call i32 @twice(ptr addrspace(5) %slot)
  %groups = call i32 @llvm.r600.read.ngroups.x()
  %grid = call i32 @llvm.r600.read.global.size.x()
  %group = call i32 @llvm.r600.read.local.size.y()
  %r0 = insertelement <4 x i32> poison, i32 %doubled, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %groups, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %grid, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %group, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.r600.read.ngroups.x()
declare i32 @llvm.r600.read.global.size.x()
declare i32 @llvm.r600.read.local.size.y()
`

func TestKernelsOfEveryConvention(t *testing.T) {
	for _, c := range []struct {
		triple  string
		version abi.Version
		chips   []string
	}{{"amdgcn--", 0, chips}, {"amdgcn-mesa-mesa3d", 0, chips}, {"amdgcn-amd-amdhsa", abi.V2, chips[1:4]}} {
		for _, chip := range c.chips {
			t.Run(c.triple+"/"+chip, func(t *testing.T) {
				obj, err := emitFor(t, c.triple, chip, emit.Options{Version: c.version, Format: emit.Relocatable}, everyInput)
				if err != nil {
					t.Fatal(err)
				}
				out := make([]int32, 4)
				launch(t, obj, 24, 8, sim.Value(int8(33)), sim.Value([4]int32{3: 21}), sim.Slice(out))
				if want := []int32{42, 3, 24, 1}; !slices.Equal(out, want) {
					t.Errorf("got %v, want %v", out, want)
				}
				assembled, err := asm.Assemble(nil, "k.s", []byte(obj.Assembly()))
				if err != nil {
					t.Fatal(err)
				}
				for i, p := range assembled.Programs() {
					want := obj.Programs()[i]
					if p.Name != want.Name || !slices.Equal(p.Config, want.Config) || !bytes.HasPrefix(assembled.Sections[codeobj.Text].Bytes[p.Offset:], want.Code) {
						t.Errorf("%s changes when its text is assembled", want.Name)
					}
				}
			})
		}
	}
}

func TestMesaImplicitArguments(t *testing.T) {
	const text = `define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %unused) {
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %words = load <4 x i32>, ptr addrspace(4) %implicit, align 4
  store <4 x i32> %words, ptr addrspace(1) %out
  ret void
}
declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()`
	for triple, size := range map[string]int{"amdgcn--": 64, "amdgcn-mesa-mesa3d": 28} {
		obj, err := emitFor(t, triple, "tahiti", emit.Options{}, text)
		if err != nil {
			t.Fatal(err)
		}
		out := make([]int32, 4)
		device, err := sim.Load(obj.Bytes())
		if err == nil {
			dispatch := sim.Dispatch{Grid: sim.Dim{1, 2}, Group: sim.Dim{1, 1}, Offset: [3]uint64{5, 6}}
			_, err = device.Launch(t.Context(), "k", dispatch, sim.Slice(out), sim.Value(int8(0)))
		}
		if got := obj.Kernel("k").KernargSize; err != nil || !slices.Equal(out, []int32{2, 5, 6, 0}) || got != size {
			t.Errorf("%s: got %v from %d bytes of arguments, %v", triple, out, got, err)
		}
	}
}

func TestProgramsListScratchRelocations(t *testing.T) {
	obj, err := emitFor(t, "amdgcn--", "fiji", emit.Options{}, everyInput)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range obj.Programs() {
		got = append(got, fmt.Sprint(p.Name, " ", p.Kernel != nil, " ", len(p.Config)))
		for _, r := range p.Relocations {
			got = append(got, r.Symbol)
			if source := p.Code[r.Offset-4]; r.Type == codeobj.Abs32Lo && source != 0xff {
				t.Errorf("the field of %s is no literal", r.Symbol)
			}
		}
	}
	want := []string{"twice false 5", "k true 5", abi.ScratchDescriptorWord0, abi.ScratchDescriptorWord1, "twice", "twice"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeadCodeEnablesNoPixelInput(t *testing.T) {
	obj, err := emitFor(t, "amdgcn--", "fiji", emit.Options{NoOptimize: true}, `define amdgpu_ps float @main(float %a, float %b) {
  %dead = fadd float %a, 1.0
  %deadToo = fmul float %dead, %b
  ret float %b
}
define amdgpu_gfx void @f() { ret void }`)
	if err != nil {
		t.Fatal(err)
	}
	if s := obj.Shader("main"); s.PSInputEna != 2 || s.PSInputAddr != 2 {
		t.Errorf("ENA is %#x and ADDR %#x", s.PSInputEna, s.PSInputAddr)
	}
	for _, p := range obj.Programs() {
		if p.Name == "f" && !slices.Equal(p.Config, abi.ShaderFunctionConfig()) {
			t.Errorf("the function's block is %x", p.Config)
		}
	}
}

func TestWhatTheUnknownOSLacks(t *testing.T) {
	const text = `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %p = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  store ptr addrspace(4) %p, ptr addrspace(1) %out
  ret void
}
declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()`
	for want, opts := range map[string]emit.Options{"dispatch_ptr": {}, "only amdhsa has loadable": {Format: emit.Loadable}} {
		if _, err := emitFor(t, "amdgcn--", "gfx900", opts, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
