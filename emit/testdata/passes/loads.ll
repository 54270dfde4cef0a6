; The second load should not wait for the first one's use.
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %a
  %scaled = shl i32 %x, 3
  %sum = add i32 %scaled, %id
  %b = getelementptr i32, ptr addrspace(1) %q, i32 %id
  %y = load i32, ptr addrspace(1) %b
  %r = xor i32 %sum, %y
  store i32 %r, ptr addrspace(1) %a
  ret void
}
