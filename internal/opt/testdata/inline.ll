; Constant arguments fold the callee's branch, the table is read at compile time,
; and the flat pointers turn out to be in LDS and in global memory.
@tile = internal addrspace(3) global [64 x i32] poison
@table = internal addrspace(4) constant [2 x i32] [i32 7, i32 9]

define internal i32 @get(ptr %p, i32 %i, i1 %scaled) {
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  br i1 %scaled, label %scale, label %plain
scale:
  %factor = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i32 1)
  %y = mul i32 %x, %factor
  ret i32 %y
plain:
  ret i32 %x
}

; The callee changes its own copy, so the caller still stores 1.
define internal void @spoil(ptr addrspace(5) byval(i32) %copy) {
  store i32 2, ptr addrspace(5) %copy
  ret void
}

define amdgpu_kernel void @byval(ptr addrspace(1) %out) {
  %own = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %own
  call void @spoil(ptr addrspace(5) byval(i32) %own)
  %x = load i32, ptr addrspace(5) %own
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr %out, i32 %i) {
  %a = call i32 @get(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %i, i1 true)
  %b = call i32 @get(ptr %out, i32 3, i1 false)
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out
  ret void
}
