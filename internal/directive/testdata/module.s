	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 5
	.weak "a \"b\""

	.text
	.p2align 8
	.globl "v0"
	.type "v0",@function
"v0":
	s_endpgm
	.size "v0", 4
	.p2alignl 6, 0xbf9f0000
	.fill 48, 4, 0xbf9f0000

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel "v0"
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 4
		.amdhsa_user_sgpr_count 0
		.amdhsa_user_sgpr_private_segment_buffer 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 0
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 0
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 1
		.amdhsa_next_free_sgpr 7
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 0
		.amdhsa_ieee_mode 0
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_shared_vgpr_count 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel

	.data
	.p2align 3
	.type .Lunnamed1,@object
.Lunnamed1:
	.long 0x64636261, 0x00000065
	.quad "a \"b\""-1
	.zero 29
	.size .Lunnamed1, 45
	.globl alias
	.type alias,@object
	.set alias, .Lunnamed1+4
	.size alias, 1

	.section .bss,"aw",@nobits
	.p2align 2
	.hidden zeros
	.globl zeros
	.type zeros,@object
zeros:
	.zero 100
	.size zeros, 100

	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .name: !str n
        .offset: 0
        .size: 4
        .value_kind: by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 4
    .kernarg_segment_size: 4
    .max_flat_workgroup_size: 1024
    .name: v0
    .private_segment_fixed_size: 0
    .sgpr_count: 9
    .sgpr_spill_count: 0
    .symbol: v0.kd
    .uses_dynamic_stack: false
    .vgpr_count: 1
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target: "amdgcn-amd-amdhsa--gfx1030"
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
