; Shaders and kernels as Mesa made them in 2015.
target datalayout = "e-p:32:32-p1:64:64-p2:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64"

@llvm.global_ctors = appending addrspace(1) global [2 x { i32, void ()* }] [{ i32, void ()* } { i32 9, void ()* @late }, { i32, void ()* } { i32 1, void ()* @early }]

define internal void @early() { ret void }
define internal void @late() { ret void }

define void @kernel(i32 addrspace(2)* %constant, i32 addrspace(4)* %flat) {
  %private = alloca i32
  %size = call i32 @llvm.r600.read.local.size.y()
  %lane = call i32 @llvm.SI.tid()
  store i32 %size, i32* %private
  ret void
}

define void @pixel(<16 x i8> addrspace(2)* byval %table, <32 x i8> inreg %image, i32 inreg %m0, <2 x i32> %ij) #0 {
  %sampler = load <16 x i8>, <16 x i8> addrspace(2)* %table
  %c = call float @llvm.SI.load.const(<16 x i8> %sampler, i32 16)
  %u = call float @llvm.SI.fs.interp(i32 0, i32 1, i32 %m0, <2 x i32> %ij)
  %a = insertelement <4 x i32> <i32 1, i32 2, i32 undef, i32 undef>, i32 %m0, i32 2
  %t = call <4 x float> @llvm.SI.image.sample.l.v4i32(<4 x i32> %a, <32 x i8> %image, <16 x i8> %sampler, i32 15, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0)
  %b = call i32 @llvm.SI.buffer.load.dword.i32.v2i32(<16 x i8> %sampler, <2 x i32> %ij, i32 %m0, i32 8, i32 1, i32 1, i32 0, i32 1, i32 0)
  %r = call <4 x float> @llvm.AMDGPU.tex(<4 x float> %t, i32 16, i32 3, i32 11)
  call void @llvm.AMDGPU.kill(float %c)
  call void @llvm.SI.export(i32 15, i32 1, i32 1, i32 0, i32 1, float %c, float %u, float undef, float undef)
  ret void
}

attributes #0 = { "ShaderType"="0" }
