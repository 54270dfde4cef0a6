package directive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// A count is a setting of an .amdhsa_kernel block from which fields are computed.
type count uint8

const (
	isField count = iota
	nextFreeVGPR
	nextFreeSGPR
	accumOffset
	reserveVCC
	reserveFlatScratch
	reserveXNACKMask
	numCounts
)

// A scope is the set of chips that have a setting.
type scope struct {
	from, to     chip.Gen // zero for no limit
	with         chip.Feature
	needs, lacks bool
}

func (s scope) has(c *chip.GCN) bool {
	return c.Gen() >= s.from && (s.to == 0 || c.Gen() <= s.to) && (!s.needs || c.Has(s.with)) && (!s.lacks || !c.Has(s.with))
}

var (
	manualScratch      = scope{with: chip.ArchitectedFlatScratch, lacks: true}
	architectedScratch = scope{with: chip.ArchitectedFlatScratch, needs: true}
	kernargPreload     = scope{with: chip.KernargPreload, needs: true}
	unifiedVGPRs       = scope{with: chip.GFX90AInsts, needs: true}
	sinceGFX10         = scope{from: chip.GFX10}
)

const settingPrefix = ".amdhsa_"

type setting struct {
	name  string
	field kd.Field
	count count
	scope scope
}

// settings are in the order in which LLVM prints them.
var settings = [...]setting{
	{name: "group_segment_fixed_size", field: kd.GroupSegmentSize},
	{name: "private_segment_fixed_size", field: kd.PrivateSegmentSize},
	{name: "kernarg_size", field: kd.KernargSize},
	{name: "user_sgpr_count", field: kd.UserSGPRCount},
	{name: "user_sgpr_private_segment_buffer", field: kd.ScratchDescriptor, scope: manualScratch},
	{name: "user_sgpr_dispatch_ptr", field: kd.DispatchPtr},
	{name: "user_sgpr_queue_ptr", field: kd.QueuePtr},
	{name: "user_sgpr_kernarg_segment_ptr", field: kd.KernargPtr},
	{name: "user_sgpr_dispatch_id", field: kd.DispatchID},
	{name: "user_sgpr_flat_scratch_init", field: kd.FlatScratchInit, scope: manualScratch},
	{name: "user_sgpr_kernarg_preload_length", field: kd.KernargPreloadLength, scope: kernargPreload},
	{name: "user_sgpr_kernarg_preload_offset", field: kd.KernargPreloadOffset, scope: kernargPreload},
	{name: "user_sgpr_private_segment_size", field: kd.PrivateSegmentSGPR},
	{name: "wavefront_size32", field: kd.Wave32, scope: sinceGFX10},
	{name: "uses_dynamic_stack", field: kd.DynamicStack},
	{name: "system_sgpr_private_segment_wavefront_offset", field: kd.PrivateSegment, scope: manualScratch},
	{name: "enable_private_segment", field: kd.PrivateSegment, scope: architectedScratch},
	{name: "system_sgpr_workgroup_id_x", field: kd.WorkgroupIDX},
	{name: "system_sgpr_workgroup_id_y", field: kd.WorkgroupIDY},
	{name: "system_sgpr_workgroup_id_z", field: kd.WorkgroupIDZ},
	{name: "system_sgpr_workgroup_info", field: kd.WorkgroupInfo},
	{name: "system_vgpr_workitem_id", field: kd.WorkItemIDs},
	{name: "next_free_vgpr", count: nextFreeVGPR},
	{name: "next_free_sgpr", count: nextFreeSGPR},
	{name: "accum_offset", count: accumOffset, scope: unifiedVGPRs},
	{name: "reserve_vcc", count: reserveVCC},
	{name: "reserve_flat_scratch", count: reserveFlatScratch,
		scope: scope{from: chip.GFX7, with: chip.ArchitectedFlatScratch, lacks: true}},
	{name: "reserve_xnack_mask", count: reserveXNACKMask, scope: scope{from: chip.GFX8}},
	{name: "float_round_mode_32", field: kd.RoundMode32},
	{name: "float_round_mode_16_64", field: kd.RoundMode64},
	{name: "float_denorm_mode_32", field: kd.DenormMode32},
	{name: "float_denorm_mode_16_64", field: kd.DenormMode64},
	{name: "dx10_clamp", field: kd.DX10Clamp, scope: scope{to: chip.GFX11}},
	{name: "ieee_mode", field: kd.IEEEMode, scope: scope{to: chip.GFX11}},
	{name: "fp16_overflow", field: kd.FP16Overflow, scope: scope{from: chip.GFX9}},
	{name: "tg_split", field: kd.TgSplit, scope: unifiedVGPRs},
	{name: "workgroup_processor_mode", field: kd.WGPMode, scope: sinceGFX10},
	{name: "memory_ordered", field: kd.MemoryOrdered, scope: sinceGFX10},
	{name: "forward_progress", field: kd.ForwardProgress, scope: sinceGFX10},
	{name: "shared_vgpr_count", field: kd.SharedVGPRCount, scope: scope{from: chip.GFX10, to: chip.GFX11}},
	{name: "inst_pref_size", field: kd.InstPrefSize11, scope: scope{from: chip.GFX11, to: chip.GFX11}},
	{name: "inst_pref_size", field: kd.InstPrefSize12, scope: scope{from: chip.GFX12}},
	{name: "round_robin_scheduling", field: kd.RoundRobin, scope: scope{from: chip.GFX12}},
	{name: "exception_fp_ieee_invalid_op", field: kd.TrapInvalidOp},
	{name: "exception_fp_denorm_src", field: kd.TrapDenormalSource},
	{name: "exception_fp_ieee_div_zero", field: kd.TrapDivideByZero},
	{name: "exception_fp_ieee_overflow", field: kd.TrapOverflow},
	{name: "exception_fp_ieee_underflow", field: kd.TrapUnderflow},
	{name: "exception_fp_ieee_inexact", field: kd.TrapInexact},
	{name: "exception_int_div_zero", field: kd.TrapIntDivideByZero},
}

// AppendKernel appends the .amdhsa_kernel block that assembles to d. The descriptor holds only rounded register counts;
// k gives the exact ones, which are printed if they round to the same.
func AppendKernel(dst []byte, c *chip.GCN, k *abi.Kernel, d *abi.Descriptor) []byte {
	raw := (*kd.Bytes)(d)
	if strings.ContainsAny(k.Name, `"\`) {
		return appendKernelAsData(dst, k.Name, d)
	}
	counts := countsOf(c, k, raw)
	dst = append(AppendName(append(dst, "\t.amdhsa_kernel "...), k.Name), '\n')
	for _, s := range settings {
		if !s.scope.has(c) || s.count == reserveXNACKMask { // that one can only repeat the target ID
			continue
		}
		value := counts[s.count]
		if s.count == isField {
			value = s.field.Get(raw)
		}
		dst = fmt.Appendf(dst, "\t\t%s%s %d\n", settingPrefix, s.name, value)
	}
	return append(dst, "\t.end_amdhsa_kernel\n"...)
}

// appendKernelAsData is for a name with escapes, which LLVM undoes everywhere but after .amdhsa_kernel.
func appendKernelAsData(dst []byte, name string, d *abi.Descriptor) []byte {
	dst = fmt.Appendf(dst, "\t.protected %s\n", AppendName(nil, name)) // as the block would make it
	dst = fmt.Appendf(dst, "\t.globl %[1]s\n\t.type %[1]s,@object\n\t.size %[1]s, %[2]d\n%[1]s:\n",
		AppendName(nil, name+abi.DescriptorSuffix), len(d))
	dst = AppendBytes(dst, d[:kd.EntryOffset])
	dst = fmt.Appendf(dst, "\t.quad %s@rel64+%d\n", AppendName(nil, name), kd.EntryOffset)
	return AppendBytes(dst, d[kd.EntryOffset+8:])
}

func countsOf(c *chip.GCN, k *abi.Kernel, d *kd.Bytes) (counts [numCounts]int) {
	sgprs, vgprs := k.SGPRs, c.TotalVGPRs(k.VGPRs, k.AGPRs)
	again := *d
	if kd.PutRegisters(&again, c, sgprs, vgprs); again != *d {
		sgprs, vgprs = kd.Registers(d, c)
	}
	flat := kd.FlatScratchInit.IsSet(d) || sgprs-c.ExtraSGPRs(true, false) > c.AddressableSGPRs()
	counts[nextFreeVGPR], counts[accumOffset], counts[reserveVCC] = vgprs, kd.FirstAGPR(d), 1
	counts[nextFreeSGPR] = min(max(sgprs-reservedSGPRs(c, true, flat), 0), c.AddressableSGPRs())
	if flat {
		counts[reserveFlatScratch] = 1
	}
	return counts
}

// reservedSGPRs is what an assembler adds to .amdhsa_next_free_sgpr. On gfx6, LLVM's always counts the FLAT_SCRATCH that
// the chip lacks.
func reservedSGPRs(c *chip.GCN, vcc, flatScratch bool) int {
	if c.Gen() == chip.GFX6 {
		return 4
	}
	return c.ExtraSGPRs(vcc, flatScratch)
}

// A KernelBlock collects the settings between .amdhsa_kernel and .end_amdhsa_kernel.
type KernelBlock struct {
	chip   *chip.GCN
	fields kd.Bytes
	counts [numCounts]int
	given  []string
}

// NewKernelBlock returns a block with every setting at its default.
func NewKernelBlock(c *chip.GCN) *KernelBlock {
	return &KernelBlock{chip: c, fields: kd.Defaults(c), counts: [numCounts]int{reserveVCC: 1, reserveFlatScratch: 1}}
}

// Set takes one line of the block, such as ".amdhsa_next_free_vgpr" and 32.
func (b *KernelBlock) Set(directive string, value int64) error {
	name, _ := strings.CutPrefix(directive, settingPrefix)
	named := func(s setting) bool { return s.name == name && name != directive }
	i := slices.IndexFunc(settings[:], func(s setting) bool { return named(s) && s.scope.has(b.chip) })
	switch {
	case !slices.ContainsFunc(settings[:], named):
		return fmt.Errorf("%s is no setting of an .amdhsa_kernel block", directive)
	case i < 0:
		return fmt.Errorf("%s does not have %s", b.chip.Name(), directive)
	case slices.Contains(b.given, name):
		return fmt.Errorf("%s is given twice", directive)
	}
	s := &settings[i]
	if least, most := b.limits(s); value < least || value > most {
		return fmt.Errorf("%s is %d, and must be from %d to %d", directive, value, least, most)
	}
	b.given = append(b.given, s.name)
	if b.counts[s.count] = int(value); s.count == isField {
		s.field.Put(&b.fields, int(value))
	}
	return nil
}

func (b *KernelBlock) limits(s *setting) (least, most int64) {
	switch {
	case s.count == isField:
		return 0, int64(s.field.Max())
	case s.count == nextFreeVGPR:
		return 0, int64(b.chip.MaxVGPRs(1))
	case s.count == nextFreeSGPR:
		return 0, int64(b.chip.AddressableSGPRs())
	case s.count == accumOffset:
		return 4, chip.MaxArchVGPRs
	case s.count == reserveXNACKMask && b.chip.XNACK().MayBeOn():
		return 1, 1
	case s.count == reserveXNACKMask:
		return 0, 0
	}
	return 0, 1
}

// Descriptor checks the settings against each other, and encodes them. The entry offset is left zero.
func (b *KernelBlock) Descriptor() (abi.Descriptor, error) {
	c, d := b.chip, b.fields
	for _, s := range settings {
		required := s.count == nextFreeVGPR || s.count == nextFreeSGPR || s.count == accumOffset
		if required && s.scope.has(c) && !slices.Contains(b.given, s.name) {
			return d, fmt.Errorf("%s%s is missing", settingPrefix, s.name)
		}
	}
	flat := b.counts[reserveFlatScratch] == 1
	sgprs, vgprs := b.counts[nextFreeSGPR]+reservedSGPRs(c, b.counts[reserveVCC] == 1, flat), b.counts[nextFreeVGPR]
	if most := c.AddressableSGPRs(); c.Gen() == chip.GFX6 && sgprs-2 <= most {
		sgprs = min(sgprs, most) // without the FLAT_SCRATCH that it lacks, the kernel fits
	} else if (c.Gen() <= chip.GFX7 || c.Has(chip.SGPRInitBug)) && sgprs > most {
		return d, fmt.Errorf("the kernel takes %d SGPRs with the reserved ones, and %s has %d", sgprs, c.Name(), most)
	}
	kd.PutRegisters(&d, c, sgprs, vgprs)
	if first := b.counts[accumOffset]; c.Has(chip.GFX90AInsts) {
		if first%4 != 0 || first-4 >= max(vgprs, 1) {
			return d, errors.New(".amdhsa_accum_offset must be a multiple of 4 that lies within .amdhsa_next_free_vgpr")
		}
		kd.PutAccumOffset(&d, first)
	} else if shared := kd.SharedVGPRCount.Get(&d); shared > 0 && (kd.Wave32.IsSet(&d) || vgprs+8*shared > chip.MaxArchVGPRs) {
		return d, errors.New(".amdhsa_shared_vgpr_count needs waves of 64 lanes, and room beside .amdhsa_next_free_vgpr")
	}
	return b.withUserSGPRs(d)
}

func (b *KernelBlock) withUserSGPRs(d abi.Descriptor) (abi.Descriptor, error) {
	raw := (*kd.Bytes)(&d)
	f := d.Decode((*amdgpu.GCNSubtarget)(b.chip))
	needed, preloaded := f.Registers.UserSGPRs, f.PreloadedKernarg
	switch {
	case needed > int(kd.UserSGPRCount.Max()):
		return d, fmt.Errorf("the kernel enables %d user SGPRs, which cannot be encoded", needed)
	case slices.Contains(b.given, "user_sgpr_count") && needed > kd.UserSGPRCount.Get(raw):
		return d, fmt.Errorf(".amdhsa_user_sgpr_count is less than the %d user SGPRs that are enabled", needed)
	case preloaded.Length > 0 && f.KernargSize > 0 && 4*(preloaded.Offset+preloaded.Length) > f.KernargSize:
		return d, errors.New("the preloaded arguments reach past .amdhsa_kernarg_size")
	}
	kd.UserSGPRCount.Put(raw, needed)
	return d, nil
}
