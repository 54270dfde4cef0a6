package isel

import (
	"fmt"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// sharedIntrinsic selects loads to LDS, transposing loads, and the counters and barriers of LDS and GDS.
func (s *Selector) sharedIntrinsic(in *ssa.Inst, op isa.Op) {
	switch id := ssa.Intrinsic(in.Aux); {
	case op == 0:
		s.globalToLDS()
	case id <= ssa.IntrDSReadTr16B64:
		s.transposingLoad(in, op)
	case op == isa.DsAppend || op == isa.DsConsume:
		s.setM0(s.word(s.arg(0)))
		s.counter(op, address{family: viaDS, flags: isa.GDS * isa.Flags(b2i(pointerSpace(in) == ssa.Region))})
	case op == isa.DsOrderedCount:
		s.orderedCount(id == ssa.IntrDSOrderedSwap)
	default:
		s.waveSync(op)
	}
}

// pointerSpace returns the address space of an intrinsic's first operand, before it became an integer.
func pointerSpace(in *ssa.Inst) ssa.AddrSpace { return ssa.AddrSpace(uint8(in.Aux >> 16)) }

// globalToLDSOps is indexed by size in bytes, for the chips that have instructions of their own for it.
var globalToLDSOps = [...]isa.Op{
	1: isa.GlobalLoadLdsUbyte, 2: isa.GlobalLoadLdsUshort, 4: isa.GlobalLoadLdsDword, 12: isa.GlobalLoadLdsDwordx3, 16: isa.GlobalLoadLdsDwordx4,
}

// loadToLDS adds op with the LDS address in M0. The instruction's offset applies to both memories.
func (s *Selector) loadToLDS(op isa.Op, a address, policy uint32) {
	if !op.Info().Has(isa.Store) {
		a.flags |= isa.LDS
	}
	if !s.set.Has(op) || a.flags&isa.LDS&^s.set.Modifiers(op).Flags != 0 {
		s.lacks()
		return
	}
	s.setM0(s.word(s.arg(1)))
	s.access(op, a, mir.Operand{}, mir.Operand{}, mir.Operand{}).Traits = mir.Pinned
	s.applyPolicy(policy)
}

func (s *Selector) globalToLDS() {
	bytes, offset, pointer := s.bounded(2, widestVectorAccess), int32(s.immediate(3)), s.parts(s.arg(0))
	if !s.has(chip.FlatGlobalInsts) {
		s.lacks()
	} else if len(pointer) != 2 || !s.Chip.GlobalOffsets().Fits(int64(offset)) {
		s.fail("%s needs a global pointer, and an offset that an instruction of %s can hold", s.describe(s.v), s.Chip.Name())
	}
	if s.err != nil {
		return
	}
	op := globalToLDSOps[bytes]
	if !s.set.Has(op) {
		op = loads[bytes][viaGlobal]
	}
	s.loadToLDS(op, address{family: viaGlobal, vector: s.tuple(pointer, mir.VGPR), offset: offset}, s.immediate(4))
}

func (s *Selector) bufferToLDS(b *bufferAccess, offset uint32) {
	a := address{family: viaBuffer, offset: int32(offset)}
	s.setBufferVector(&a, b, s.word(b.offset))
	s.withBuffer(b, &a, func() { s.loadToLDS(loads[s.bounded(2, widestVectorAccess)][viaBuffer], a, b.policy) })
}

func (s *Selector) transposingLoad(in *ssa.Inst, op isa.Op) {
	size, space := s.size(in.Type), ssa.GlobalSpace
	if size != int(s.set.Slots(op)[isa.Dst0].Size) {
		s.failMatrix()
		return
	}
	if op.Info().Format == isa.DS {
		space = ssa.Local
	}
	result := s.newVGPRs(size)
	s.access(op, s.address(space, s.arg(0), 0), result, mir.Operand{}, mir.Operand{})
	s.define(result)
}

func (s *Selector) counter(op isa.Op, a address) {
	result := s.newVGPRs(1)
	s.access(op, a, result, mir.Operand{}, mir.Operand{}).Traits = mir.Pinned
	s.define(result)
}

// orderedCount packs its options into the offset: the counter, then release, done, the operation and the count of dwords.
func (s *Selector) orderedCount(swap bool) {
	index, release, done := s.immediate(5), s.immediate(6), s.immediate(7)
	offset := index&63<<2 | release<<8 | done<<9 | uint32(b2i(swap))<<12
	if dwords := index >> 24; s.has(chip.GFX10Insts) {
		if offset |= (dwords - 1) & 3 << 14; dwords < 1 || dwords > 4 {
			s.fail("%s counts 1 to 4 dwords, not %d", s.describe(s.v), dwords)
		}
	}
	if done > release {
		s.fail("%s cannot have wave_done without wave_release", s.describe(s.v))
	}
	value := s.inVGPRs(s.word(s.arg(1)))
	s.setM0(s.word(s.arg(0)))
	s.counter(isa.DsOrderedCount, address{family: viaDS, flags: isa.GDS, vector: value, offset: int32(offset)})
}

// retryAfterPreemption repeats an access to GWS for as long as the hardware flags it as a memory violation.
const retryAfterPreemption = `1: s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 8, 1), 0
%s gds
s_waitcnt 0
s_getreg_b32 $0, hwreg(HW_REG_TRAPSTS, 8, 1)
s_cmp_lg_u32 $0, 0
s_cbranch_scc1 1b`

// waveSync selects a global wave barrier or semaphore, which must have completed before the next instruction.
func (s *Selector) waveSync(op isa.Op) {
	args, text := s.f.Args(s.v), s.set.Name(op)
	var data mir.Operand
	if len(args) > 1 {
		if data, text = s.inVGPRs(s.word(args[0])), text+" $2"; s.has(chip.AlignedVGPRs) {
			data = data.In(isa.VGPR0) // any even one would do
		}
	}
	s.setM0(s.shift(ssa.Shl, s.word(args[len(args)-1]), mir.Imm(16)))
	if s.has(chip.GFX9Insts) {
		s.pinned(op, 0, data).Flags = isa.GDS
		s.pinned(isa.SWaitcnt, 0)
		return
	}
	status := s.newSGPRs(1)
	s.addAsm(mir.InlineAsm{Text: fmt.Sprintf(retryAfterPreemption, text)}, 1, status, mir.Phys(isa.M0, 1), data)
}
