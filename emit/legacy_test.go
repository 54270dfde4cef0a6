package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// sameCode checks that two modules give the same text: code, register counts and settings.
func sameCode(t *testing.T, triple, old, modern string) {
	t.Helper()
	b := build{chip: "fiji", triple: triple}
	if diff := cmp.Diff(b.compile(t, modern).Assembly(), b.compile(t, old).Assembly()); diff != "" {
		t.Errorf("-modern +old:\n%s", diff)
	}
}

func TestOldAddressSpaces(t *testing.T) {
	kernel := func(layout, conv string, private, constant, flat int) string {
		return fmt.Sprintf(`target datalayout = %q
			define %s void @k(i32 addrspace(%[4]d)* %%in, i32 addrspace(%[5]d)* %%out) "amdgpu-flat-work-group-size"="1,64" {
				%%slot = alloca i32, addrspace(%[3]d)
				%%x = load i32, i32 addrspace(%[4]d)* %%in
				store volatile i32 %%x, i32 addrspace(%[3]d)* %%slot
				store i32 %%x, i32 addrspace(%[5]d)* %%out
				ret void
			}`, layout, conv, private, constant, flat)
	}
	modern := kernel("e-p:64:64-p2:32:32-p4:64:64-A5", "amdgpu_kernel", 5, 4, 0)
	for _, text := range []string{
		kernel("e-p:32:32-p2:64:64-p4:64:64", "", 0, 2, 4), kernel("e-p:64:64-p2:64:64-p4:32:32-A5", "amdgpu_kernel", 5, 2, 0), modern,
	} {
		sameCode(t, "", text, modern)
		got := []uint32{0}
		if launch(t, build{chip: "fiji"}.compile(t, text), 1, 1, sim.Slice([]uint32{42}), sim.Slice(got)); got[0] != 42 {
			t.Errorf("copied %d, want 42:\n%s", got[0], text)
		}
	}
}

// bothStoreOne checks that two kernels or shaders have the same code, and that each stores 1 through its argument.
func bothStoreOne(t *testing.T, triple, old, modern string) {
	t.Helper()
	sameCode(t, triple, old, modern)
	for _, text := range []string{old, modern} {
		b, got := build{chip: "fiji", triple: triple}, []uint32{0}
		if strings.Contains(modern, "amdgpu_kernel") {
			launch(t, b.compile(t, text), 1, 1, sim.Slice(got))
		} else {
			_, got = b.loadShader(t, text).run(t, 1, 0)
		}
		if got[0] != 1 {
			t.Errorf("stored %d:\n%s", got[0], text)
		}
	}
}

func TestOldAttributes(t *testing.T) {
	const body = "{ store volatile i32 1, ptr addrspace(1) %p\nret void }"
	for old, modern := range map[string]string{
		`void @k(ptr addrspace(1) byval(i32) %p) "ShaderType"="0"`: "amdgpu_ps void @k(ptr addrspace(1) inreg %p)",
		`void @k(ptr addrspace(1) inreg %p) "ShaderType"="1"`:      "amdgpu_vs void @k(ptr addrspace(1) inreg %p)",
		`void @k(ptr addrspace(1) inreg %p) "ShaderType"="2"`:      "amdgpu_gs void @k(ptr addrspace(1) inreg %p)",
		`void @k(ptr addrspace(1) inreg %p) "ShaderType"="3"`:      "amdgpu_cs void @k(ptr addrspace(1) inreg %p)",
		`void @k(ptr addrspace(1) %p) "ShaderType"="3"`:            "amdgpu_kernel void @k(ptr addrspace(1) %p)",
	} {
		bothStoreOne(t, noOS, "define "+old+body, "define "+modern+body)
	}
	for old, modern := range map[string]string{
		`"amdgpu-max-work-group-size"="128"`:     `"amdgpu-flat-work-group-size"="1,128"`,
		`"amdgpu-num-active-waves-per-eu"="4,5"`: `"amdgpu-waves-per-eu"="4,5"`,
		`"amdgpu-work-item-id-y"`:                `"amdgpu-no-workitem-id-z"`,
	} {
		const head = "define amdgpu_kernel void @k(ptr addrspace(1) %p) "
		bothStoreOne(t, "", head+old+body, head+modern+body)
	}
}

const coordinates = "%i0 = extractelement <2 x i32> %ij, i32 0; %a = bitcast i32 %i0 to float; %i1 = extractelement <2 x i32> %ij, i32 1; %b = bitcast i32 %i1 to float; "

// oldIntrinsics has, for each, the type of %r, and then the old and the modern code that give it. A stands for llvm.amdgcn.
var oldIntrinsics = [][3]string{
	{"i32", "call i32 @llvm.SI.tid()", "%a = call i32 @A.mbcnt.lo(i32 -1, i32 0); call i32 @A.mbcnt.hi(i32 -1, i32 %a)"},
	{
		"void", "call void @llvm.SI.export(i32 7, i32 1, i32 0, i32 2, i32 0, float %x, float %y, float %x, float %y)",
		"call void @A.exp.f32(i32 2, i32 7, float %x, float %y, float %x, float %y, i1 false, i1 true)",
	},
	{
		"void", "call void @llvm.SI.export(i32 15, i32 0, i32 1, i32 0, i32 1, float %x, float %y, float undef, float undef)",
		"%a = bitcast float %x to <2 x half>; %b = bitcast float %y to <2 x half>; " +
			"call void @A.exp.compr.v2f16(i32 0, i32 15, <2 x half> %a, <2 x half> %b, i1 true, i1 false)",
	},
	{
		"float", "%a = bitcast <4 x i32> %res to <16 x i8>; call float @llvm.SI.load.const(<16 x i8> %a, i32 16)",
		"call float @A.s.buffer.load.f32(<4 x i32> %res, i32 16, i32 0)",
	},
	{
		"float", "call float @llvm.SI.fs.interp(i32 1, i32 2, i32 %s, <2 x i32> %ij)",
		"%v = bitcast <2 x i32> %ij to <2 x float>; %a = extractelement <2 x float> %v, i32 0; " +
			"%p = call float @A.interp.p1(float %a, i32 1, i32 2, i32 %s); %b = extractelement <2 x float> %v, i32 1; " +
			"call float @A.interp.p2(float %p, float %b, i32 1, i32 2, i32 %s)",
	},
	{"float", "call float @llvm.SI.fs.constant(i32 1, i32 3, i32 %s)", "call float @A.interp.mov(i32 2, i32 1, i32 3, i32 %s)"},
	{"i32", "call i32 @llvm.SI.packf16(float %x, float %y)", "%a = call <2 x half> @A.cvt.pkrtz(float %x, float %y); bitcast <2 x half> %a to i32"},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.image.sample.v2i32(<2 x i32> %ij, <8 x i32> %img, <4 x i32> %smp, i32 15, i32 1, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0)",
		coordinates +
			"call <4 x float> @A.image.sample.2d.v4f32.f32(i32 15, float %a, float %b, <8 x i32> %img, <4 x i32> %smp, i1 true, i32 0, i32 2)",
	},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.image.load.v2i32(<2 x i32> %at, <8 x i32> %img, i32 15, i32 0, i32 0, i32 1, i32 1, i32 0, i32 0, i32 0)",
		"%a = extractelement <2 x i32> %at, i32 0; %b = extractelement <2 x i32> %at, i32 1; " +
			"call <4 x float> @A.image.load.1darray.v4f32.i32(i32 15, i32 %a, i32 %b, <8 x i32> %img, i32 0, i32 1)",
	},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.gather4.v2i32(<2 x i32> %ij, <8 x i32> %img, <4 x i32> %smp, i32 2, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)",
		coordinates + "call <4 x float> @A.image.gather4.2d.v4f32.f32(i32 2, float %a, float %b, <8 x i32> %img, <4 x i32> %smp, i1 false, i32 0, i32 0)",
	},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.getlod.v2i32(<2 x i32> %ij, <8 x i32> %img, <4 x i32> %smp, i32 15, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)",
		coordinates + "call <4 x float> @A.image.getlod.2d.v4f32.f32(i32 15, float %a, float %b, <8 x i32> %img, <4 x i32> %smp, i1 false, i32 0, i32 0)",
	},
	{
		"<4 x float>", "%a = extractelement <2 x i32> %at, i32 0; %b = extractelement <2 x i32> %at, i32 1; " +
			"%t = insertelement <4 x i32> undef, i32 %a, i32 0; %u = insertelement <4 x i32> %t, i32 %b, i32 1; %v = insertelement <4 x i32> %u, i32 1, i32 2; " +
			"call <4 x float> @llvm.SI.image.load.mip.v4i32(<4 x i32> %v, <8 x i32> %img, i32 15, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)",
		"%a = extractelement <2 x i32> %at, i32 0; %b = extractelement <2 x i32> %at, i32 1; " +
			"call <4 x float> @A.image.load.mip.2d.v4f32.i32(i32 15, i32 %a, i32 %b, i32 1, <8 x i32> %img, i32 0, i32 0)",
	},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.getresinfo.i32(i32 %i, <8 x i32> %img, i32 15, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)",
		"call <4 x float> @A.image.getresinfo.1d.v4f32.i32(i32 15, i32 %i, <8 x i32> %img, i32 0, i32 0)",
	},
	{
		"<4 x float>", "call <4 x float> @llvm.SI.vs.load.input(<4 x i32> %res, i32 8, i32 %i)",
		"call <4 x float> @A.struct.buffer.load.format.v4f32(<4 x i32> %res, i32 %i, i32 8, i32 0, i32 0)",
	},
	{
		"i32", "call i32 @llvm.SI.buffer.load.dword.i32.i32(<4 x i32> %res, i32 %i, i32 %s, i32 4, i32 1, i32 0, i32 1, i32 1, i32 0)",
		"%a = add i32 %i, 4; call i32 @A.raw.buffer.load.i32(<4 x i32> %res, i32 %a, i32 %s, i32 3)",
	},
	{
		"void", "call void @llvm.SI.tbuffer.store.i32(<4 x i32> %res, i32 %i, i32 1, i32 %i, i32 %s, i32 8, i32 4, i32 7, i32 0, i32 1, i32 1, i32 0, i32 0)",
		"call void @A.struct.tbuffer.store.i32(i32 %i, <4 x i32> %res, i32 %i, i32 8, i32 %s, i32 116, i32 1)",
	},
	{
		"float", "call float @A.buffer.load.f32(<4 x i32> %res, i32 0, i32 %i, i1 true, i1 false)",
		"call float @A.raw.buffer.load.f32(<4 x i32> %res, i32 %i, i32 0, i32 1)",
	},
	{
		"i32", "call i32 @A.buffer.atomic.add.i32(i32 %i, <4 x i32> %res, i32 %i, i32 4, i1 true)",
		"call i32 @A.struct.buffer.atomic.add.i32(i32 %i, <4 x i32> %res, i32 %i, i32 4, i32 0, i32 2)",
	},
	{"void", "call void @llvm.SI.sendmsg(i32 34, i32 %s)", "call void @A.s.sendmsg(i32 34, i32 %s)"},
	{"i32", "call void @llvm.AMDGPU.kill(float %x); add i32 %i, 1", "%a = fcmp oge float %x, 0.0; call void @A.kill(i1 %a); add i32 %i, 1"},
	{"void", "call void @llvm.AMDGPU.kilp()", "call void @A.kill(i1 false)"},
	{"float", "call float @llvm.AMDGPU.clamp.f32(float %x, float 0.0, float 1.0)", "call float @A.fmed3.f32(float %x, float 0.0, float 1.0)"},
	{"float", "call float @llvm.AMDIL.clamp.(float %x, float 0.0, float %y)", "call float @A.fmed3.f32(float %x, float 0.0, float %y)"},
	{"i32", "call i32 @llvm.AMDGPU.bfe.u32(i32 -1234, i32 %i, i32 %s)", "call i32 @A.ubfe.i32(i32 -1234, i32 %i, i32 %s)"},
	{"i32", "call i32 @llvm.AMDGPU.bfe.i32(i32 -1234, i32 %i, i32 %s)", "call i32 @A.sbfe.i32(i32 -1234, i32 %i, i32 %s)"},
	{"i32", "call i32 @llvm.AMDGPU.flbit.i32(i32 %i)", "call i32 @A.sffbh.i32(i32 %i)"},
	{"float", "call float @llvm.AMDGPU.rsq.f32(float %x)", "call float @A.rsq.f32(float %x)"},
	{"float", "call float @llvm.AMDGPU.rsq.clamped.f32(float %x)", "call float @A.rsq.clamp.f32(float %x)"},
	{
		"float", "%v = insertelement <4 x float> <float 1.0, float 2.0, float 4.0, float 0.0>, float %x, i32 0; " +
			"%c = call <4 x float> @llvm.AMDGPU.cube(<4 x float> %v); extractelement <4 x float> %c, i32 1",
		"call float @A.cubesc(float %x, float 2.0, float 4.0)",
	},
	{
		"float", "call float @llvm.AMDGPU.lrp(float %x, float %y, float 3.0)",
		"%a = fsub float 1.0, %x; %b = fmul float %a, 3.0; %c = fmul float %x, %y; fadd float %c, %b",
	},
	{"float", "call float @llvm.AMDIL.exp.(float %x)", "call float @llvm.exp2.f32(float %x)"},
	{
		"float", `call float @llvm.experimental.constrained.fadd.f32(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.strict")`,
		"fadd float %x, %y",
	},
}

// oldInputs is like oldIntrinsics, for kernels.
var oldInputs = [][3]string{
	{"i32", "call void @llvm.AMDGPU.barrier.local(); add i32 %lx, 1", "call void @A.s.barrier(); add i32 %lx, 1"},
	{"i32", "call void @llvm.AMDGPU.barrier.global(); add i32 %lx, 1", "call void @A.s.barrier(); add i32 %lx, 1"},
	{"i32", "call i32 @llvm.r600.read.tidig.y()", "call i32 @A.workitem.id.y()"},
	{"i32", "call i32 @llvm.r600.read.tgid.z()", "call i32 @A.workgroup.id.z()"},
	{"i32", "call i32 @llvm.AMDGPU.read.workdim()", "%a = call ptr addrspace(4) @A.implicitarg.ptr(); load i32, ptr addrspace(4) %a, !invariant.load !{}"},
}

func TestOldIntrinsics(t *testing.T) {
	for head, rows := range map[string][][3]string{oldShader: oldIntrinsics, oldKernel: oldInputs} {
		for _, row := range rows {
			t.Run(rowName(row), func(t *testing.T) { sameCode(t, noOS, head+expand(row[0], row[1]), head+expand(row[0], row[2])) })
		}
	}
}
