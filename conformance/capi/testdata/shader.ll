; A small pixel shader: a texture sample, tinted by an interpolated colour.
define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %primitive, <2 x float> %unused, <2 x float> %center) {
  %i = extractelement <2 x float> %center, i32 0
  %j = extractelement <2 x float> %center, i32 1
  %u1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %u1, float %j, i32 0, i32 0, i32 %primitive)
  %v1 = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %primitive)
  %v = call float @llvm.amdgcn.interp.p2(float %v1, float %j, i32 1, i32 0, i32 %primitive)
  %tint1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 1, i32 %primitive)
  %tint = call float @llvm.amdgcn.interp.p2(float %tint1, float %j, i32 0, i32 1, i32 %primitive)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = extractelement <4 x float> %texel, i32 0
  %g = extractelement <4 x float> %texel, i32 1
  %b = extractelement <4 x float> %texel, i32 2
  %a = extractelement <4 x float> %texel, i32 3
  %red = fmul float %r, %tint
  %green = fmul float %g, %tint
  %blue = fmul float %b, %tint
  %low = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %red, float %green)
  %high = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %blue, float %a)
  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %low, <2 x half> %high, i1 true, i1 true)
  ret void
}

declare float @llvm.amdgcn.interp.p1(float, i32, i32, i32)
declare float @llvm.amdgcn.interp.p2(float, float, i32, i32, i32)
declare <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare <2 x half> @llvm.amdgcn.cvt.pkrtz(float, float)
declare void @llvm.amdgcn.exp.compr.v2f16(i32, i32, <2 x half>, <2 x half>, i1, i1)
