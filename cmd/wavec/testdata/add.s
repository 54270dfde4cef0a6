; y[i] += n, for one workgroup
	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.text
	.globl add
	.p2align 8
	.type add,@function
add:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_load_dword s4, s[0:1], 0x8
	v_lshlrev_b32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[2:3]
	s_waitcnt vmcnt(0)
	v_add_u32 v1, s4, v1
	global_store_dword v0, v1, s[2:3]
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel add
		.amdhsa_kernarg_size 12
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 3
		.amdhsa_next_free_sgpr 5
	.end_amdhsa_kernel

	.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx900
amdhsa.kernels:
  - .name: add
    .symbol: add.kd
    .args:
      - {.name: ys, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: addend, .offset: 8, .size: 4, .value_kind: by_value}
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 11
    .vgpr_count: 3
	.end_amdgpu_metadata
