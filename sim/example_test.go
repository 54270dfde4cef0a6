package sim_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/sim"
)

const square = `
.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"
.globl square
.p2align 8
.type square,@function
square:
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[2:3]
	s_waitcnt vmcnt(0)
	v_mul_f32 v1, v1, v1
	global_store_dword v0, v1, s[2:3]
	s_endpgm
.rodata
.p2align 6
.amdhsa_kernel square
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
	.amdhsa_next_free_sgpr 4
	.amdhsa_next_free_vgpr 2
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: square
    .symbol: square.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 4
    .vgpr_count: 2
.end_amdgpu_metadata
`

// loadAssembly stands for a compiler: any code object's bytes will do for sim.Load.
func loadAssembly(text string) *sim.Device {
	contents, err := asm.Assemble(nil, "square.s", []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	object, err := contents.Loadable()
	if err != nil {
		log.Fatal(err)
	}
	dev, err := sim.Load(object)
	if err != nil {
		log.Fatal(err)
	}
	return dev
}

func Example() {
	dev, x := loadAssembly(square), []float32{1, 2, 3}
	stats, err := dev.Launch(context.Background(), "square", sim.Dispatch{Grid: sim.Dim{3}, Group: sim.Dim{3}}, sim.Slice(x))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x, stats.WaveInstructions)
	// Output: [1 4 9] 8
}

func ExampleFault() {
	dev := loadAssembly(strings.Replace(square, "s_waitcnt vmcnt(0)", "", 1))
	_, err := dev.Launch(context.Background(), "square", sim.Dispatch{Grid: sim.Dim{3}, Group: sim.Dim{3}}, dev.Alloc(12))
	var fault *sim.Fault
	if errors.As(err, &fault) {
		fmt.Println(fault.Kind == sim.FaultWait, fault.Instruction)
	}
	// Output: true v_mul_f32_e32 v1, v1, v1
}
