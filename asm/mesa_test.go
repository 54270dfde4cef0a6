package asm_test

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/sim"
)

const version2 = `
	.hsa_code_object_version 2,1
	.hsa_code_object_isa 8,0,3,"AMD","AMDGPU"
	.hsatext
	.globl k
	.amdgpu_hsa_kernel k
k:
	.amd_kernel_code_t
		enable_sgpr_kernarg_segment_ptr = 1
		compute_pgm_rsrc2_user_sgpr = 2
		compute_pgm_rsrc1_sgprs = blocks
		kernarg_segment_byte_size = 16
	.end_amd_kernel_code_t
	s_load_dwordx4 s[4:7], s[0:1], 0
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v0, s6
	v_mov_b32 v1, s7
	v_mov_b32 v2, s4
	flat_store_dword v[0:1], v2
	s_endpgm
blocks = 1

	.METADATA
Version: [ 1, 0 ]
Kernels:
  - Name: k
    Args:
      - { Size: 4, Align: 4, ValueKind: ByValue }
      - { Size: 8, Align: 8, ValueKind: GlobalBuffer, AddrSpaceQual: Global }
	.end_METADATA
`

func TestCodeObjectV2(t *testing.T) {
	for _, name := range []string{"hsa_code_object_metadata", "amdgpu_code_object_metadata", "amd_amdgpu_hsa_metadata"} {
		contents, err := asm.Assemble(nil, "k.s", []byte(strings.ReplaceAll(version2, "METADATA", name)))
		if err != nil {
			t.Fatal(err)
		}
		object, err := contents.Loadable()
		if err != nil {
			t.Fatal(err)
		}
		device, err := sim.Load(object)
		out := make([]int32, 1)
		if err == nil {
			_, err = device.Launch(t.Context(), "k", sim.Dispatch{Grid: sim.Dim{1}, Group: sim.Dim{1}}, sim.Value(int32(37)), sim.Slice(out))
		}
		if err != nil || out[0] != 37 {
			t.Errorf("%s: got %v, %v", name, out, err)
		}
	}
}

func TestCodeObjectV2Errors(t *testing.T) {
	text := strings.ReplaceAll(version2, "METADATA", "amd_amdgpu_hsa_metadata")
	for _, c := range [][3]string{
		{"user_sgpr = 2", "user_sgpr = 32", "k.s:10:3: compute_pgm_rsrc2_user_sgpr is 32, and must be from 0 to 31"},
		{"kernarg_segment_byte_size", "colour", "colour is no setting"},
		{"8,0,3", "8,7,3", "no such processor"},
		{"ByValue", "Colour", "no known ValueKind"},
		{"\t.end_amd_amdgpu_hsa_metadata", "", ".end_amd_amdgpu_hsa_metadata"},
		{".hsatext", ".data", "belongs before its code"},
	} {
		if _, err := asm.Assemble(nil, "k.s", []byte(strings.Replace(text, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}
