; The index is worked out in 32 bits with a 24-bit product, the loads and the stores
; merge, the shift and mask become a bit field, and the short branch a select.
define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %start) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %row = mul i64 %wide, 12
  %sum = add i64 %row, %start
  %index = and i64 %sum, 65535
  %p0 = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %index
  %p1 = getelementptr inbounds i32, ptr addrspace(1) %p0, i64 1
  %x = load i32, ptr addrspace(1) %p0
  %y = load i32, ptr addrspace(1) %p1
  %less = icmp ult i32 %x, %y
  br i1 %less, label %field, label %join
field:
  %high = lshr i32 %x, 8
  %byte = and i32 %high, 255
  br label %join
join:
  %z = phi i32 [ %byte, %field ], [ %y, %0 ]
  store i32 %z, ptr addrspace(1) %p0
  store i32 %x, ptr addrspace(1) %p1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()

; The group's size is known, and so is the ID along an axis of size 1.
define amdgpu_kernel void @sized(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i32 6
  %short = load i16, ptr addrspace(4) %at
  %height = zext i16 %short to i32
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %height, %x
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

!0 = !{i32 1, i32 48, i32 2}
