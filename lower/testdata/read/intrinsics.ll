define void @f(ptr addrspace(1) %p, ptr addrspace(3) %l, float %x, i32 %n, <4 x i32> %v) {
  %1 = call i32 @llvm.ctlz.i32(i32 %n, i1 true)
  %2 = call i32 @llvm.abs.i32(i32 %n, i1 false)
  %3 = call float @llvm.rint.f32(float %x)
  %4 = call float @llvm.trunc.f32(float %x)
  %5 = call i64 @llvm.lround.i64.f32(float %x)
  %6 = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %v)
  %7 = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 2)
  %8 = call i32 @llvm.amdgcn.workitem.id.y()
  %9 = call i1 @llvm.amdgcn.class.f32(float %x, i32 %n)
  %10 = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %n, i32 0, i32 38)
  %11 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %n, i32 1, i32 15, i32 15, i1 false)
  %12 = call i32 @llvm.amdgcn.atomic.inc.i32.p3(ptr addrspace(3) %l, i32 %n, i32 2, i32 0, i1 false)
  %13 = call i64 @llvm.amdgcn.mul.u24.i64(i32 %n, i32 %n)
  %14 = call <2 x i16> @llvm.amdgcn.cvt.pk.i16(i32 %n, i32 %n)
  %15 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 64, i32 %n)
  %16 = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %15, i32 %n, i32 0, i32 0)
  %17 = call float @llvm.amdgcn.rcp.unheard.of(float %x)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) align 8 %p, ptr addrspace(3) align 2 %l, i32 %n, i1 true)
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %p, i64 16) ]
  call void @llvm.dbg.value(metadata i32 %n, metadata !{}, metadata !DIExpression())
  ret void
}
