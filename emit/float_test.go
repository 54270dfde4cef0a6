package emit_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// Each body turns the lane's four floats %v into %r, and must do so with a given instruction on one chip.
func TestFloatCombinations(t *testing.T) {
	nan := float32(math.NaN())
	for _, test := range []struct {
		chip, instruction, body string
		in, want                [4]float32
	}{
		{"gfx942", "v_pk_fma_f32", `
  %n = fneg <4 x float> %v
  %s = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 2, i32 2>
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %n, <4 x float> %s, <4 x float> splat (float 2.0))`,
			[4]float32{1, 2, 3, 4}, [4]float32{0, -2, -7, -10}},
		{"gfx90a", "v_pk_add_f32", `%r = fsub <4 x float> splat (float 9.5), %v`, [4]float32{1, 2, 3, 4}, [4]float32{8.5, 7.5, 6.5, 5.5}},
		{"gfx900", "clamp", `
  %d = fmul <4 x float> %v, splat (float 0.5)
  %lo = call <4 x float> @llvm.maxnum.v4f32(<4 x float> %d, <4 x float> zeroinitializer)
  %r = call <4 x float> @llvm.minnum.v4f32(<4 x float> %lo, <4 x float> splat (float 1.0))`,
			[4]float32{-1, 1, 3, nan}, [4]float32{0, 0.5, 1, 0}},
		{"gfx1100", "v_fma_mix_f32", `
  %pairs = bitcast <4 x float> %v to <8 x half>
  %h = shufflevector <8 x half> %pairs, <8 x half> poison, <4 x i32> <i32 1, i32 3, i32 4, i32 7>
  %x = fpext <4 x half> %h to <4 x float>
  %n = fneg <4 x float> %x
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %n, <4 x float> splat (float 2.0), <4 x float> %v)`,
			[4]float32{2, -2, 2, 512}, [4]float32{-2, 2, 2, 504}},
	} {
		text := `declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x float> @llvm.fma.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare <4 x float> @llvm.minnum.v4f32(<4 x float>, <4 x float>)
declare <4 x float> @llvm.maxnum.v4f32(<4 x float>, <4 x float>)
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
  %v = load <4 x float>, ptr addrspace(1) %at
  ` + test.body + `
  store <4 x float> %r, ptr addrspace(1) %at
  ret void
}`
		for _, chip := range chips {
			obj, got := build{chip: chip}.compile(t, text), test.in
			launch(t, obj, 1, 1, sim.Slice(got[:]))
			if got != test.want || chip == test.chip && !strings.Contains(obj.Assembly(), test.instruction) {
				t.Errorf("%s gives %v, want %v by %s\n%s", chip, got, test.want, test.instruction, obj.Assembly())
			}
		}
	}
}

func TestPreloadedArguments(t *testing.T) {
	const text = `define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i8 inreg %a, i32 inreg %b, i32 %c) {
  %wide = zext i8 %a to i32
  %v0 = insertelement <3 x i32> poison, i32 %wide, i32 0
  %v1 = insertelement <3 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <3 x i32> %v1, i32 %c, i32 2
  store <3 x i32> %v2, ptr addrspace(1) %out
  ret void
}`
	for chip, dwords := range map[string]int{"gfx900": 0, "gfx90a": 4, "gfx942": 4} {
		obj, got := build{chip: chip}.compile(t, text), make([]uint32, 3)
		launch(t, obj, 1, 1, sim.Slice(got), sim.Value(uint8(200)), sim.Value(uint32(6)), sim.Value(uint32(7)))
		if diff := cmp.Diff([]uint32{200, 6, 7}, got); diff != "" || obj.Kernel("k").PreloadedKernarg.Length != dwords {
			t.Errorf("%s preloads %v, want %d dwords; %s", chip, obj.Kernel("k").PreloadedKernarg, dwords, diff)
		}
	}
}
