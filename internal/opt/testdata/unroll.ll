; The loop is unrolled, which makes the indices constant, and then the array goes.
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
entry:
  %powers = alloca [40 x i32], addrspace(5)
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %power = phi i32 [ %x, %entry ], [ %product, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %slot = getelementptr i32, ptr addrspace(5) %powers, i32 %i
  store i32 %power, ptr addrspace(5) %slot
  %product = mul i32 %power, %x
  %next = add i32 %i, 1
  br label %test
done:
  %third = getelementptr i32, ptr addrspace(5) %powers, i32 2
  %cube = load i32, ptr addrspace(5) %third
  store i32 %cube, ptr addrspace(1) %out
  ret void
}
