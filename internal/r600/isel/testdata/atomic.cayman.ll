; A returning atomic, a product that takes four slots, and a byte stored by a masked write.
define amdgpu_kernel void @claim(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %stride) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %offset = mul i32 %old, %stride
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  store i8 1, ptr addrspace(1) %at
  ret void
}
