; Functions that callers.ll calls from another object. Each is tested with x, which differs in every lane.
target triple = "amdgcn-amd-amdhsa"

%block = type { i32, [20 x i32], i64 }

declare hidden i32 @call_back(i32)

define hidden { i64, float, i16 } @mixed(i8 signext %a, i64 %b, i16 zeroext %c, double %d, <3 x float> %e, i1 %flag, ptr addrspace(1) %p) {
  %a64 = sext i8 %a to i64
  %c64 = zext i16 %c to i64
  %ab = mul i64 %a64, %b
  %wide = add i64 %ab, %c64
  %narrow = fptrunc double %d to float
  %e0 = extractelement <3 x float> %e, i32 0
  %e2 = extractelement <3 x float> %e, i32 2
  %chosen = select i1 %flag, float %e0, float %e2
  %real = fadd float %narrow, %chosen
  %short = load i16, ptr addrspace(1) %p
  %r0 = insertvalue { i64, float, i16 } poison, i64 %wide, 0
  %r1 = insertvalue { i64, float, i16 } %r0, float %real, 1
  %r2 = insertvalue { i64, float, i16 } %r1, i16 %short, 2
  ret { i64, float, i16 } %r2
}

; Each 16-bit vector and small integer has its own rule for packing into registers.
define hidden <3 x i16> @packed(<3 x i16> %a, <4 x i8> %b, half %h) {
  %b3 = shufflevector <4 x i8> %b, <4 x i8> poison, <3 x i32> <i32 3, i32 1, i32 0>
  %wide = zext <3 x i8> %b3 to <3 x i16>
  %bits = bitcast half %h to i16
  %one = insertelement <3 x i16> zeroinitializer, i16 %bits, i32 2
  %sum = add <3 x i16> %a, %wide
  %r = xor <3 x i16> %sum, %one
  ret <3 x i16> %r
}

define hidden i32 @scalars(i32 inreg %a, i32 %x, i64 inreg %b) {
  %shifted = lshr i64 %b, 16
  %middle = trunc i64 %shifted to i32
  %product = mul i32 %a, %x
  %r = sub i32 %product, %middle
  ret i32 %r
}

; The registers run out within %b, and the rest is on the stack.
define hidden <16 x i32> @on_stack(<16 x i32> %a, <16 x i32> %b, i8 %c, i64 %d, <16 x i32> %e) {
  %c32 = zext i8 %c to i32
  %high = lshr i64 %d, 32
  %d32 = trunc i64 %high to i32
  %v0 = insertelement <16 x i32> zeroinitializer, i32 %c32, i32 0
  %v1 = insertelement <16 x i32> %v0, i32 %d32, i32 1
  %ab = mul <16 x i32> %a, %b
  %abe = sub <16 x i32> %ab, %e
  %r = add <16 x i32> %abe, %v1
  ret <16 x i32> %r
}

; Changes its own copy of %in, which the caller must not see.
define hidden void @by_value(ptr addrspace(5) sret(%block) align 8 %out, ptr addrspace(5) byval(%block) align 8 %in, i32 %index) {
  %cell = getelementptr %block, ptr addrspace(5) %in, i32 0, i32 1, i32 %index
  store volatile i32 1000, ptr addrspace(5) %cell
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 8 %out, ptr addrspace(5) align 8 %in, i32 96, i1 false)
  ret void
}

; Keeps 48 values across a call of its own, so it needs callee-saved registers and a frame.
define hidden i32 @pressure(ptr addrspace(1) %table, i32 %x) {
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %x
  %a = load volatile <16 x i32>, ptr addrspace(1) %p, align 4
  %b = load volatile <16 x i32>, ptr addrspace(1) %p, align 4
  %c = load volatile <16 x i32>, ptr addrspace(1) %p, align 4
  %back = call i32 @call_back(i32 %x)
  %again = call i32 @call_back(i32 %back)
  %one = insertelement <16 x i32> poison, i32 %again, i32 0
  %all = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %a2 = xor <16 x i32> %a, %all
  %ab = mul <16 x i32> %a2, %b
  %abc = xor <16 x i32> %ab, %c
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %abc)
  ret i32 %r
}

; Gathers every implicit input into decimal digits. It has default visibility, so the call goes through the GOT.
define i32 @ids() {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %gx = call i32 @llvm.amdgcn.workgroup.id.x()
  %gy = call i32 @llvm.amdgcn.workgroup.id.y()
  %gz = call i32 @llvm.amdgcn.workgroup.id.z()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %grid.at = getelementptr i8, ptr addrspace(4) %packet, i64 16
  %grid.y = load i32, ptr addrspace(4) %grid.at
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups.x = load i32, ptr addrspace(4) %hidden
  %v0 = insertelement <8 x i32> poison, i32 %x, i32 0
  %v1 = insertelement <8 x i32> %v0, i32 %y, i32 1
  %v2 = insertelement <8 x i32> %v1, i32 %z, i32 2
  %v3 = insertelement <8 x i32> %v2, i32 %gx, i32 3
  %v4 = insertelement <8 x i32> %v3, i32 %gy, i32 4
  %v5 = insertelement <8 x i32> %v4, i32 %gz, i32 5
  %v6 = insertelement <8 x i32> %v5, i32 %grid.y, i32 6
  %v7 = insertelement <8 x i32> %v6, i32 %groups.x, i32 7
  %digits = mul <8 x i32> %v7, <i32 1, i32 10, i32 100, i32 1000, i32 10000, i32 100000, i32 1000000, i32 10000000>
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %digits)
  ret i32 %r
}

define hidden i32 @tail(i32 %x) {
  %next = add i32 %x, 5
  %r = tail call i32 @call_back(i32 %next)
  ret i32 %r
}

define hidden i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %base, label %step
step:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  ret i32 %product
base:
  ret i32 1
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
