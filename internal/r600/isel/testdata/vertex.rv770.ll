; Swizzles pick channels and constants, so only the texture's coordinates need arithmetic.
define amdgpu_vs void @main(<4 x float> inreg %unused, <4 x float> inreg %position) {
  %scale = load <4 x float>, ptr addrspace(8) null
  %scaled = fmul <4 x float> %position, %scale
  %coordinates = shufflevector <4 x float> %scaled, <4 x float> zeroinitializer, <4 x i32> <i32 1, i32 0, i32 4, i32 4>
  %colour = call <4 x float> @llvm.r600.txl(<4 x float> %coordinates, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  %flipped = shufflevector <4 x float> %position, <4 x float> splat (float 1.0), <4 x i32> <i32 2, i32 1, i32 0, i32 4>
  call void @llvm.r600.store.swizzle(<4 x float> %flipped, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 2)
  ret void
}
