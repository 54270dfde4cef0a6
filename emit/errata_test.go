package emit_test

import (
	"regexp"
	"strconv"
	"testing"
)

// These chips count a VGPR for each 16-bit component, and the shader must own them all.
func TestPackedImageDataIsMiscounted(t *testing.T) {
	const head = "define amdgpu_vs float @k(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 %i, float %x, <4 x half> %data) {\n"
	const gather = `%v = call <4 x half> @llvm.amdgcn.image.gather4.lz.2d.v4f16.f32(i32 1, float %x, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
		call void @llvm.amdgcn.image.store.1d.v4f16.i32(<4 x half> %v, i32 15, i32 %i, <8 x i32> %image, i32 0, i32 0)
		call void asm sideeffect "; $0", "v"(<4 x half> %data)`
	const store = "call void @llvm.amdgcn.image.store.1d.v4f16.i32(<4 x half> %data, i32 15, i32 %i, <8 x i32> %image, i32 0, i32 0)"
	for _, test := range []struct{ chip, body, op string }{
		{"gfx810", gather, "gather4_lz"}, {"gfx900", gather, "gather4_lz"}, {"gfx908", gather, "gather4_lz"}, {"gfx810", store, "store"},
	} {
		obj := build{chip: test.chip, triple: noOS}.compile(t, head+test.body+"\nret float %x\n}")
		found := regexp.MustCompile("image_" + test.op + ` v\[(\d+):`).FindStringSubmatch(obj.Assembly())
		if found == nil {
			t.Fatalf("%s: no image_%s in\n%s", test.chip, test.op, obj.Assembly())
		}
		if first, _ := strconv.Atoi(found[1]); first+4 > obj.Shader("k").VGPRs {
			t.Errorf("%s: only %d VGPRs for\n%s", test.chip, obj.Shader("k").VGPRs, obj.Assembly())
		}
	}
}

func TestFormsThatErrataForbid(t *testing.T) {
	const product = `%v = call <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %x, i32 %x, <4 x i32> zeroinitializer, i32 0, i32 0, i32 0)
		%r = extractelement <4 x i32> %v, i32 0`
	for _, test := range []struct{ chip, body, want string }{
		{"gfx908", product, `v_mfma.*, a\[\d+:\d+\]\n`},
		{"gfx90a", product, `v_mfma.*, 0\n`},
		{"gfx942", "%f = call float @llvm.amdgcn.cvt.f32.fp8(i32 %x, i32 0)\n%r = bitcast float %f to i32", "v_cvt_f32_fp8_sdwa"},
		{"gfx942", "%f = call float @llvm.amdgcn.cvt.f32.bf8(i32 %x, i32 0)\n%r = bitcast float %f to i32", "v_cvt_f32_bf8_sdwa"},
	} {
		if text := (build{chip: test.chip}).compile(t, asmKernel(test.body)).Assembly(); !regexp.MustCompile(test.want).MatchString(text) {
			t.Errorf("%s: no %s in\n%s", test.chip, test.want, text)
		}
	}
}
