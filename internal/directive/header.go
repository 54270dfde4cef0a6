package directive

import (
	"bytes"
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// Byte offsets of the header's words that hold several fields.
const (
	rsrc1      = 48
	rsrc2      = 52
	properties = 56
)

// headerFields are the settings of an .amd_kernel_code_t block, in the order in which LLVM prints them. Some have a
// second, older name.
var headerFields = [...]struct {
	name, older          string
	offset, first, width uint8
}{
	{"amd_code_version_major", "kernel_code_version_major", 0, 0, 32},
	{"amd_code_version_minor", "kernel_code_version_minor", 4, 0, 32},
	{"amd_machine_kind", "machine_kind", 8, 0, 16},
	{"amd_machine_version_major", "machine_version_major", 10, 0, 16},
	{"amd_machine_version_minor", "machine_version_minor", 12, 0, 16},
	{"amd_machine_version_stepping", "machine_version_stepping", 14, 0, 16},
	{"kernel_code_entry_byte_offset", "", 16, 0, 64},
	{"kernel_code_prefetch_byte_size", "", 32, 0, 64},
	{"granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", rsrc1, 0, 6},
	{"granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", rsrc1, 6, 4},
	{"priority", "compute_pgm_rsrc1_priority", rsrc1, 10, 2},
	{"float_mode", "compute_pgm_rsrc1_float_mode", rsrc1, 12, 8},
	{"priv", "compute_pgm_rsrc1_priv", rsrc1, 20, 1},
	{"enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp", rsrc1, 21, 1},
	{"debug_mode", "compute_pgm_rsrc1_debug_mode", rsrc1, 22, 1},
	{"enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode", rsrc1, 23, 1},
	{"enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode", rsrc1, 29, 1},
	{"enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", rsrc1, 30, 1},
	{"enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress", rsrc1, 31, 1},
	{"enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en", rsrc2, 0, 1},
	{"user_sgpr_count", "compute_pgm_rsrc2_user_sgpr", rsrc2, 1, 5},
	{"enable_trap_handler", "compute_pgm_rsrc2_trap_handler", rsrc2, 6, 1},
	{"enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en", rsrc2, 7, 1},
	{"enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en", rsrc2, 8, 1},
	{"enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en", rsrc2, 9, 1},
	{"enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en", rsrc2, 10, 1},
	{"enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt", rsrc2, 11, 2},
	{"enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb", rsrc2, 13, 2},
	{"granulated_lds_size", "compute_pgm_rsrc2_lds_size", rsrc2, 15, 9},
	{"enable_exception", "compute_pgm_rsrc2_excp_en", rsrc2, 24, 7},
	{"enable_sgpr_private_segment_buffer", "", properties, 0, 1},
	{"enable_sgpr_dispatch_ptr", "", properties, 1, 1},
	{"enable_sgpr_queue_ptr", "", properties, 2, 1},
	{"enable_sgpr_kernarg_segment_ptr", "", properties, 3, 1},
	{"enable_sgpr_dispatch_id", "", properties, 4, 1},
	{"enable_sgpr_flat_scratch_init", "", properties, 5, 1},
	{"enable_sgpr_private_segment_size", "", properties, 6, 1},
	{"enable_sgpr_grid_workgroup_count_x", "", properties, 7, 1},
	{"enable_sgpr_grid_workgroup_count_y", "", properties, 8, 1},
	{"enable_sgpr_grid_workgroup_count_z", "", properties, 9, 1},
	{"enable_wavefront_size32", "", properties, 10, 1},
	{"enable_ordered_append_gds", "", properties, 16, 1},
	{"private_element_size", "", properties, 17, 2},
	{"is_ptr64", "", properties, 19, 1},
	{"is_dynamic_callstack", "", properties, 20, 1},
	{"is_debug_enabled", "", properties, 21, 1},
	{"is_xnack_enabled", "", properties, 22, 1},
	{"workitem_private_segment_byte_size", "", 60, 0, 32},
	{"workgroup_group_segment_byte_size", "", 64, 0, 32},
	{"gds_segment_byte_size", "", 68, 0, 32},
	{"kernarg_segment_byte_size", "", 72, 0, 64},
	{"workgroup_fbarrier_count", "", 80, 0, 32},
	{"wavefront_sgpr_count", "", 84, 0, 16},
	{"workitem_vgpr_count", "", 86, 0, 16},
	{"reserved_vgpr_first", "", 88, 0, 16},
	{"reserved_vgpr_count", "", 90, 0, 16},
	{"reserved_sgpr_first", "", 92, 0, 16},
	{"reserved_sgpr_count", "", 94, 0, 16},
	{"debug_wavefront_private_segment_offset_sgpr", "", 96, 0, 16},
	{"debug_private_segment_buffer_sgpr", "", 98, 0, 16},
	{"kernarg_segment_alignment", "", 100, 0, 8},
	{"group_segment_alignment", "", 101, 0, 8},
	{"private_segment_alignment", "", 102, 0, 8},
	{"wavefront_size", "", 103, 0, 8},
	{callConvention, "", 104, 0, 32},
	{"runtime_loader_kernel_symbol", "", 120, 0, 64},
}

const callConvention = "call_convention" // the only signed field of less than 64 bits

// AppendHeader appends the .amd_kernel_code_t block that assembles to h. If none does, it appends the bytes, with the
// block as a comment. That is so from gfx10 on, where LLVM 22's assembler sets a reserved bit that no field can clear.
func AppendHeader(dst []byte, c *chip.GCN, h *abi.Header) []byte {
	again, text := NewHeader(c), []byte("\t.amd_kernel_code_t\n")
	for _, f := range headerFields {
		value := int64(kd.HeaderBits(int(f.offset), int(f.first), int(f.width)).Get((*kd.Header)(h)))
		if f.name == callConvention {
			value = int64(int32(value))
		}
		_ = SetHeader(&again, f.name, value) // it came from a field, so it fits
		text = fmt.Appendf(text, "\t\t%s = %d\n", f.name, value)
	}
	if text = append(text, "\t.end_amd_kernel_code_t\n"...); again == *h && c.Gen() < chip.GFX10 {
		return append(dst, text...)
	}
	for line := range bytes.Lines(text) {
		dst = append(append(dst, ';'), line...)
	}
	return AppendBytes(dst, h[:])
}

// NewHeader returns the header of an empty .amd_kernel_code_t block.
func NewHeader(c *chip.GCN) abi.Header { return kd.DefaultHeader(c) }

// SetHeader takes one line of an .amd_kernel_code_t block, such as "user_sgpr_count" and 6.
func SetHeader(h *abi.Header, name string, value int64) error {
	var field kd.HeaderField
	for _, f := range headerFields {
		if f.name == name || f.older == name && name != "" {
			field = kd.HeaderBits(int(f.offset), int(f.first), int(f.width))
		}
	}
	switch {
	case name == "compute_pgm_resource_registers":
		field = kd.HeaderBits(rsrc1, 0, 64)
	case name == "max_scratch_backing_memory_byte_size": // long since reserved
		return nil
	case name == callConvention && value == int64(int32(value)):
		value = int64(uint32(value))
	case field == 0:
		return fmt.Errorf("%.60s is no setting of an .amd_kernel_code_t block", name)
	}
	if uint64(value) > field.Max() {
		return fmt.Errorf("%s is %d, and must be from 0 to %d", name, value, field.Max())
	}
	field.Put((*kd.Header)(h), uint64(value))
	return nil
}
