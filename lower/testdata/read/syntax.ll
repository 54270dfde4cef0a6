; Each form of the syntax once, as LLVM 22 prints it.
; syntax.bc is this through llvm-as-22 -disable-verify.
source_filename = "syntax.cl"
target triple = "amdgcn-amd-amdhsa"

%outer = type { i8, %inner }
%inner = type <{ i16, [2 x float] }>

$shared = comdat any

@text = private unnamed_addr addrspace(4) constant [4 x i8] c"a\5C\0A\00", align 1
@huge = addrspace(1) global [1000000000 x i32] zeroinitializer
@tile = internal addrspace(3) global [64 x float] poison, align 16
@"späť" = weak_odr addrspace(1) global %outer { i8 -1, %inner <{ i16 7, [2 x float] [float 1.5, float 0x36A0000000000000] }> }, comdat($shared)
@link = addrspace(1) global ptr addrspacecast (ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @huge, i64 8) to ptr)
@other = alias i32 (i32), ptr @helper
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr @helper], section "llvm.metadata"

define internal fastcc noundef range(i32 0, 9) i32 @helper(i32) local_unnamed_addr #1 {
  %2 = or disjoint i32 %0, u0x10
  ret i32 %2
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) noalias readonly align 4 captures(none) %in, i32 %n) #0 !reqd_work_group_size !0 !kernel_arg_name !1 {
entry:
    #dbg_value(i32 %n, !5, !DIExpression(DW_OP_LLVM_arg, 0), !7)
  %slot = alloca %outer, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  switch i32 %n, label %"the end" [
    i32 1, label %loop
    i32 2, label %loop
  ]

"the end":                                        ; a } in a comment
  %sum = call { i65, i1 } @llvm.uadd.with.overflow.i65(i65 -1, i65 18446744073709551616)
  %carry = extractvalue { i65, i1 } %sum, 1
  %all = insertvalue %outer zeroinitializer, float 2.0e+00, 1, 1, 0
  store %outer %all, ptr addrspace(5) %slot
  %got = tail call fastcc i32 @other(i32 %n) #1
  %old = cmpxchg weak volatile ptr addrspace(1) %in, i32 0, i32 %got syncscope("agent-one-as") acq_rel monotonic, align 4
  %h = atomicrmw fadd ptr addrspace(1) %in, half 0xH3C00 syncscope("workgroup") monotonic, !amdgpu.no.remote.memory !{}
  fence seq_cst
  call void asm sideeffect "; {$0", "s"(i32 %n)
  ret void

loop:
  %v = phi <2 x float> [ splat (float 1.0), %entry ], [ splat (float 1.0), %entry ], [ %next, %loop ], !dbg !7
  %x = load <2 x float>, ptr addrspace(1) %in, !invariant.load !{}, !nontemporal !4
  %q = fdiv nnan contract <2 x float> %v, %x, !fpmath !2
  %next = shufflevector <2 x float> %q, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
  %again = icmp samesign ult i32 %n, 3
  %likely = call i1 @llvm.expect.i1(i1 %again, i1 true)
  br i1 %likely, label %loop, label %"the end"
}

attributes #0 = { convergent memory(argmem: readwrite) "target-cpu"="gfx900" "amdgpu-flat-work-group-size"="1,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
attributes #1 = { noinline alignstack=4 }

!llvm.module.flags = !{!3}
!0 = !{i32 8, i32 4, i32 2}
!1 = !{!"in", !"n"}
!2 = !{float 2.500000e+00}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!4 = !{i32 1}
!5 = distinct !DILocalVariable(name: "n)", scope: !6, flags: DIFlagArtificial | DIFlagObjectPointer)
!6 = distinct !DISubprogram(name: "kernel")
!7 = !DILocation(line: 1, scope: !6)
