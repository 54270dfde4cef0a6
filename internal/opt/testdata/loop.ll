; The test moves to the bottom, the load of the factor leaves the loop, and the
; address becomes a pointer that moves with it.
define amdgpu_kernel void @k(ptr addrspace(1) noalias %data, ptr addrspace(1) %factor, i32 %n, i32 %stride) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %f = load i32, ptr addrspace(1) %factor
  %index = mul nsw i32 %i, %stride
  %at = getelementptr inbounds i32, ptr addrspace(1) %data, i32 %index
  store i32 %f, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}
