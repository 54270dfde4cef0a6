package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// crossLane selects the operations that move data between lanes.
func (s *Selector) crossLane(in *ssa.Inst) {
	switch in.Op {
	case ssa.ReadFirstLane:
		s.define(s.parts(s.arg(0))...)
	case ssa.ReadLane:
		if value := s.word(s.arg(0)); s.inVector(value) {
			s.define(s.valu(isa.VReadlaneB32, value, s.laneIndex(s.arg(1))))
		} else {
			s.define(value)
		}
	case ssa.WriteLane:
		s.writeLane()
	case ssa.Ballot:
		s.define(s.salu(s.mask.and, s.whole(s.arg(0)), s.exec()))
	case ssa.InverseBallot:
		s.define(s.inSGPRs(s.whole(s.arg(0))))
	case ssa.MbcntLo:
		s.define(s.valu(isa.VMbcntLoU32B32, s.word(s.arg(0)), s.word(s.arg(1))))
	case ssa.MbcntHi:
		s.define(s.valu(isa.VMbcntHiU32B32, s.word(s.arg(0)), s.word(s.arg(1))))
	case ssa.UpdateDPP:
		s.updateDPP()
	case ssa.DSSwizzle:
		s.throughLDS(isa.DsSwizzleB32, int32(s.immediate(1)&0xffff), mir.Operand{})
	case ssa.DSPermute:
		s.throughLDS(isa.DsPermuteB32, 0, s.inVGPRs(s.word(s.arg(1))))
	case ssa.DSBpermute:
		s.throughLDS(isa.DsBpermuteB32, 0, s.inVGPRs(s.word(s.arg(1))))
	}
}

// immediate returns operand i of the instruction being selected, which must be a constant.
func (s *Selector) immediate(i int) uint32 {
	bits, ok := s.f.Const(s.arg(i))
	if !ok {
		s.fail("operand %d of %s must be a constant", i+1, s.describe(s.v))
	}
	return uint32(bits)
}

func (s *Selector) laneIndex(v ssa.Value) mir.Operand {
	if lane := s.word(v); lane.IsConst() {
		return mir.Imm(lane.N % uint32(s.Chip.WaveSize()))
	}
	return s.inSGPRs(s.word(v))
}

// writeLane is a select. v_writelane_b32 would write an inactive lane too, and
// that lane may keep another value in the register.
func (s *Selector) writeLane() {
	value, lane, old := s.word(s.arg(0)), s.laneIndex(s.arg(1)), s.word(s.arg(2))
	bit := s.salu([...]isa.Op{isa.SLshlB32, isa.SLshlB64}[s.mask.size-1], mir.Operand{Kind: mir.Const, N: 1, Size: uint8(s.mask.size)}, lane)
	if !value.IsConst() {
		value = s.inSGPRs(value)
	}
	s.define(s.valu(isa.VCndmaskB32, old, value, bit))
}

func (s *Selector) updateDPP() {
	if !s.has(chip.DPP) {
		s.lacks()
		return
	}
	result, value, old := s.newVGPRs(1), s.inVGPRs(s.word(s.arg(1))), s.inVGPRs(s.word(s.arg(0)))
	old.Constraint = mir.Tied
	in := s.add(isa.VMovB32, 1, result, value, old)
	in.Form = isa.DPP
	in.Control = in.Control.With(isa.DPPCtrl, s.immediate(2)).With(isa.RowMask, s.immediate(3)).With(isa.BankMask, s.immediate(4))
	if s.immediate(5) != 0 {
		in.Flags = isa.BoundCtrl
	}
	s.define(result)
}

// throughLDS selects a permutation by the LDS crossbar, which touches no memory.
func (s *Selector) throughLDS(op isa.Op, offset int32, data mir.Operand) {
	first, result := s.inVGPRs(s.word(s.arg(0))), s.newVGPRs(1)
	in := s.add(op, 1, result, first, data)
	in.Imm, in.Traits = offset, mir.Invariant
	s.define(result)
}
