; out[i] = factor * table[i] for the first four work-items, by repeated addition.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

	.set out, 0
	factor = 8

.macro address_of pair, symbol
	s_getpc_b64 s[\pair:\pair+1]
	s_add_u32 s[\pair], s[\pair], \symbol@rel32@lo+4
	s_addc_u32 s[\pair+1], s[\pair+1], \symbol@rel32@hi+12
.endm

	.text
	.globl scale
	.p2align 8
	.type scale,@function
scale:
	s_load_dwordx2 s[2:3], s[0:1], out
	s_load_dword s4, s[0:1], factor
	v_cmp_gt_u32 vcc, count, v0     // a symbol that is defined below
	s_and_saveexec_b64 s[8:9], vcc
	s_cbranch_execz .Ldone
	address_of 6, .Ltable
	v_lshlrev_b32 v0, 2, v0
	global_load_dword v1, v0, s[6:7]
	v_mov_b32 v2, 0
	s_waitcnt vmcnt(0) & lgkmcnt(0)
1:	v_add_u32 v2, v2, v1 /* once for each unit of the factor */
	s_sub_u32 s4, s4, 1
	s_cmp_lg_u32 s4, 0
	s_cbranch_scc1 1b
	global_store_dword v0, v2, s[2:3]
.Ldone:
	s_endpgm
	.size scale, . - scale

	.section .rodata
.Ltable:
	n = 1
	.rept 4
	.long n * n
	n = n + 1
	.endr
	count = (. - .Ltable) / 4

	.p2align 6
	.amdhsa_kernel scale
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 12
		.amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
		.amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
	.end_amdhsa_kernel

	.data
	.globl pointer
pointer:
	.quad .Ltable + 4

	.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx900
amdhsa.kernels:
  - .name: scale
    .symbol: scale.kd
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 3
    .max_flat_workgroup_size: 64
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 8, .size: 4, .value_kind: by_value}
...
	.end_amdgpu_metadata
