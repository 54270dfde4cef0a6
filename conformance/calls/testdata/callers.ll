; Kernels that call the functions of callees.ll. Each work-item writes one i64, from its ID x and a table of inputs.
target triple = "amdgcn-amd-amdhsa"

%block = type { i32, [20 x i32], i64 }

declare hidden { i64, float, i16 } @mixed(i8 signext, i64, i16 zeroext, double, <3 x float>, i1, ptr addrspace(1))
declare hidden <3 x i16> @packed(<3 x i16>, <4 x i8>, half)
declare hidden i32 @scalars(i32 inreg, i32, i64 inreg)
declare hidden <16 x i32> @on_stack(<16 x i32>, <16 x i32>, i8, i64, <16 x i32>)
declare hidden void @by_value(ptr addrspace(5) sret(%block) align 8, ptr addrspace(5) byval(%block) align 8, i32)
declare hidden i32 @pressure(ptr addrspace(1), i32)
declare i32 @ids()
declare hidden i32 @tail(i32)
declare hidden i32 @factorial(i32)

define hidden i32 @call_back(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define amdgpu_kernel void @test_mixed(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  %b = load i64, ptr addrspace(1) %p, align 4
  %a = trunc i64 %b to i8
  %c = trunc i64 %b to i16
  %flag = trunc i32 %x to i1
  %d = uitofp i32 %x to double
  %r = call { i64, float, i16 } @mixed(i8 signext %a, i64 %b, i16 zeroext %c, double %d, <3 x float> <float 100.0, float 200.0, float 300.0>, i1 %flag, ptr addrspace(1) %p)
  %wide = extractvalue { i64, float, i16 } %r, 0
  %real = extractvalue { i64, float, i16 } %r, 1
  %short = extractvalue { i64, float, i16 } %r, 2
  %whole = fptoui float %real to i64
  %long = sext i16 %short to i64
  %sum = add i64 %wide, %whole
  %result = xor i64 %sum, %long
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @test_packed(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  %a = load <3 x i16>, ptr addrspace(1) %p, align 4
  %b = load <4 x i8>, ptr addrspace(1) %p
  %r = call <3 x i16> @packed(<3 x i16> %a, <4 x i8> %b, half 1.0)
  %bits = bitcast <3 x i16> %r to i48
  %result = zext i48 %bits to i64
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @test_scalars(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @scalars(i32 inreg 1001, i32 %x, i64 inreg u0x123456789abcdef0)
  %result = zext i32 %r to i64
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @test_on_stack(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  %q = getelementptr i32, ptr addrspace(1) %p, i32 16
  %a = load <16 x i32>, ptr addrspace(1) %p, align 4
  %b = load <16 x i32>, ptr addrspace(1) %q, align 4
  %c = load i8, ptr addrspace(1) %p
  %d = load i64, ptr addrspace(1) %q, align 4
  %r = call <16 x i32> @on_stack(<16 x i32> %a, <16 x i32> %b, i8 %c, i64 %d, <16 x i32> %a)
  %weighted = mul <16 x i32> %r, %b
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %weighted)
  %result = zext i32 %sum to i64
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @test_by_value(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %before = alloca %block, align 8, addrspace(5)
  %after = alloca %block, align 8, addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 8 %before, ptr addrspace(1) align 4 %p, i32 96, i1 false)
  %index = urem i32 %x, 20
  call void @by_value(ptr addrspace(5) sret(%block) align 8 %after, ptr addrspace(5) byval(%block) align 8 %before, i32 %index)
  %old.at = getelementptr %block, ptr addrspace(5) %before, i32 0, i32 1, i32 %index
  %new.at = getelementptr %block, ptr addrspace(5) %after, i32 0, i32 1, i32 %index
  %last.at = getelementptr %block, ptr addrspace(5) %after, i32 0, i32 2
  %old = load i32, ptr addrspace(5) %old.at
  %new = load i32, ptr addrspace(5) %new.at
  %last = load i64, ptr addrspace(5) %last.at
  %change = sub i32 %new, %old
  %long = zext i32 %change to i64
  %result = xor i64 %long, %last
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

; Keeps vector and scalar values across calls that only the odd lanes make.
define amdgpu_kernel void @test_pressure(ptr addrspace(1) %out, ptr addrspace(1) %table) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  %own = load volatile <32 x i32>, ptr addrspace(1) %p, align 4
  %first = load <16 x i32>, ptr addrspace(1) %table, align 4
  %odd = trunc i32 %x to i1
  br label %loop
loop:
  %shared = phi <16 x i32> [ %first, %entry ], [ %squared, %join ]
  %state = phi i32 [ %x, %entry ], [ %next, %join ]
  %round = phi i32 [ 0, %entry ], [ %following, %join ]
  br i1 %odd, label %call, label %join
call:
  %index = and i32 %state, 63
  %r = call i32 @pressure(ptr addrspace(1) %table, i32 %index)
  br label %join
join:
  %next = phi i32 [ %r, %call ], [ %state, %loop ]
  %squared = mul <16 x i32> %shared, %shared
  %following = add i32 %round, 1
  %more = icmp ult i32 %following, 3
  br i1 %more, label %loop, label %exit
exit:
  %one = insertelement <32 x i32> poison, i32 %next, i32 0
  %all = shufflevector <32 x i32> %one, <32 x i32> poison, <32 x i32> zeroinitializer
  %mixed = xor <32 x i32> %own, %all
  %a = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %mixed)
  %b = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %squared)
  %sum = add i32 %a, %b
  %result = zext i32 %sum to i64
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

; Calls one of two functions, chosen in each lane.
define amdgpu_kernel void @test_indirect(ptr addrspace(1) %out, ptr addrspace(1) %table) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %x to i1
  %callee = select i1 %odd, ptr @tail, ptr @factorial
  %n = urem i32 %x, 11
  %r = call i32 %callee(i32 %n)
  %result = zext i32 %r to i64
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

; Runs in 2x3x2 workgroups of 4x2x3.
define amdgpu_kernel void @test_ids(ptr addrspace(1) %out) {
  %r = call i32 @ids()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %gx = call i32 @llvm.amdgcn.workgroup.id.x()
  %gy = call i32 @llvm.amdgcn.workgroup.id.y()
  %gz = call i32 @llvm.amdgcn.workgroup.id.z()
  %result = zext i32 %r to i64
  %to = getelementptr [3 x [2 x [3 x [2 x [4 x i64]]]]], ptr addrspace(1) %out, i32 %gz, i32 %gy, i32 %gx, i32 %z, i32 %y, i32 %x
  store i64 %result, ptr addrspace(1) %to
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
