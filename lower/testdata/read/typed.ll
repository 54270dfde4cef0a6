; Typed pointers, which llir can read too. typed.bc is this through llvm-as-14.
target datalayout = "A5"

%pair = type { i32, %pair addrspace(1)* }

@table = addrspace(4) constant [2 x i16] [i16 1, i16 -2]
@head = addrspace(1) global %pair { i32 3, %pair addrspace(1)* @head }

declare signext i8 @elsewhere(%pair addrspace(5)* byval(%pair) align 8)

define amdgpu_kernel void @k(float addrspace(1)* %out, i64 %i) #0 !reqd_work_group_size !0 !dbg !4 {
entry:
  %slot = alloca %pair, align 8, addrspace(5)
  br label %loop

loop:
  %v = phi <2 x half> [ <half 0xH3C00, half 0xH8001>, %entry ], [ %w, %loop ]
  %e = load volatile i16, i16 addrspace(4)* getelementptr inbounds ([2 x i16], [2 x i16] addrspace(4)* @table, i64 0, i64 1)
  %h = sitofp i16 %e to half, !dbg !2
  %u = insertelement <2 x half> %v, half %h, i64 %i, !dbg !2
  %w = shufflevector <2 x half> %u, <2 x half> undef, <2 x i32> zeroinitializer
  %more = fcmp nnan olt half %h, 0xH0000
  br i1 %more, label %loop, label %done

done:
  %at = getelementptr inbounds float, float addrspace(1)* %out, i64 %i
  %x = bitcast <2 x half> %w to float
  %y = fdiv fast float %x, 0x3FB99999A0000000, !fpmath !1
  %z = select i1 %more, float %x, float %y
  store atomic float %z, float addrspace(1)* %at syncscope("agent") release, align 4
  %word = bitcast float addrspace(1)* %at to i32 addrspace(1)*
  %n = atomicrmw umax i32 addrspace(1)* %word, i32 7 seq_cst
  %old = cmpxchg i32 addrspace(1)* %word, i32 %n, i32 0 acquire monotonic
  %won = extractvalue { i32, i1 } %old, 1
  %wide = zext i1 %won to i128
  %big = add nuw i128 %wide, 36893488147419103232
  %c = call signext i8 @elsewhere(%pair addrspace(5)* byval(%pair) align 8 %slot)
  %bytes = addrspacecast %pair addrspace(5)* %slot to i8*
  switch i8 %c, label %end [ i8 -1, label %end ]

end:
  ret void
}

attributes #0 = { noinline "amdgpu-waves-per-eu"="2" }

!0 = !{i32 64, i32 1, i32 1}
!1 = !{float 1.0}

!llvm.module.flags = !{!7}
!llvm.dbg.cu = !{!6}
!2 = !DILocation(line: 12, column: 5, scope: !3)
!3 = distinct !DILexicalBlock(scope: !4, file: !5, line: 11)
!4 = distinct !DISubprogram(name: "k", spFlags: DISPFlagDefinition, unit: !6)
!5 = !DIFile(filename: "k.cl", directory: "/src")
!6 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !5)
!7 = !{i32 2, !"Debug Info Version", i32 3}
