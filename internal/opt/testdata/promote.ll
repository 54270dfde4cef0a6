; A struct copied whole, a counter, and a small array with a variable index all become values.
%pair = type { ptr addrspace(1), i32 }

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %a = alloca %pair, addrspace(5)
  %b = alloca %pair, addrspace(5)
  %i = alloca i32, addrspace(5)
  %sums = alloca [2 x i32], addrspace(5)
  store ptr addrspace(1) %out, ptr addrspace(5) %a
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %b, ptr addrspace(5) %a, i32 16, i1 false)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %sums, i8 0, i32 8, i1 false)
  store i32 0, ptr addrspace(5) %i
  br label %loop
loop:
  %now = load i32, ptr addrspace(5) %i
  %odd = and i32 %now, 1
  %slot = getelementptr [2 x i32], ptr addrspace(5) %sums, i32 0, i32 %odd
  %old = load i32, ptr addrspace(5) %slot
  %new = add i32 %old, %now
  store i32 %new, ptr addrspace(5) %slot
  %next = add i32 %now, 1
  store i32 %next, ptr addrspace(5) %i
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %p = load ptr addrspace(1), ptr addrspace(5) %b
  %even = load i32, ptr addrspace(5) %sums
  store i32 %even, ptr addrspace(1) %p
  ret void
}

declare void @llvm.memcpy.p5.p5.i32(ptr addrspace(5), ptr addrspace(5), i32, i1)
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
