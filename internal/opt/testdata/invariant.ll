; Only the loads that no store and no acquiring fence can precede are invariant.
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) noalias %own) {
  %before = load i32, ptr addrspace(1) %a
  store i32 %before, ptr addrspace(1) %b
  %after = load i32, ptr addrspace(1) %a
  %apart = load i32, ptr addrspace(1) %own
  fence syncscope("agent") acquire
  %fenced = load i32, ptr addrspace(1) %own
  %x = xor i32 %after, %apart
  %y = xor i32 %x, %fenced
  store i32 %y, ptr addrspace(1) %b
  ret void
}

; A barrier brings in no write unless the kernel makes one before it.
define amdgpu_kernel void @barrier(ptr addrspace(1) %a) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %a
  %y = add i32 %x, 1
  store i32 %y, ptr addrspace(1) %a
  ret void
}

declare void @llvm.amdgcn.s.barrier()
