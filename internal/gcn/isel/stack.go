package isel

import (
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// stackBase returns the register from which a FrameAddr or a StackArgAddr counts.
func (s *Selector) stackBase(op ssa.Op) mir.Operand {
	switch {
	case s.Out.Kernel:
		return zero
	case op == ssa.FrameAddr:
		s.Out.Frame.UsesFrame = true
		return mir.Phys(mir.FramePointer, 1)
	}
	s.Out.Frame.UsesArgs = true
	return mir.Phys(mir.ArgPointer, 1)
}

// stackShift is log2 of how many units of a stack register make one byte of a lane.
func (s *Selector) stackShift() mir.Operand {
	if s.has(chip.FlatScratch) {
		return zero
	}
	return mir.Imm(uint32(bits.TrailingZeros(uint(s.Chip.WaveSize()))))
}

// laneAddress returns the private address that a stack register stands for.
func (s *Selector) laneAddress(pointer mir.Operand) mir.Operand {
	switch {
	case pointer == zero:
		return zero
	case s.stackShift() == zero:
		return s.copyTo(pointer, mir.SGPR)
	}
	return s.shift(ssa.LShr, pointer, s.stackShift())
}

func (s *Selector) stackAddress(in *ssa.Inst) mir.Operand {
	s.Out.Frame.Scratch = true
	return s.sum(s.laneAddress(s.stackBase(in.Op)), mir.Imm(uint32(in.Aux)))
}

// moveStack selects dynamic allocas, and the saving and restoring of the stack pointer.
func (s *Selector) moveStack(in *ssa.Inst) {
	const stackAlign = 16
	s.Out.Frame.Dynamic, s.Out.Frame.Scratch = true, true
	pointer := mir.Phys(mir.StackPointer, 1)
	var top mir.Operand
	switch in.Op {
	case ssa.StackSave:
		s.define(s.laneAddress(pointer))
		s.last().Traits = mir.Pinned
		return
	case ssa.StackRestore:
		top = s.inSGPRs(s.word(s.arg(0)))
	default:
		start := s.laneAddress(pointer)
		s.last().Traits = mir.Pinned
		start = s.alignUp(start, uint32(1)<<(in.Aux>>32))
		top = s.alignUp(s.sum(start, s.waveMaximum(s.arg(0))), stackAlign)
		s.define(start)
	}
	s.add(isa.SLshlB32, 1, pointer, top, s.stackShift()).Traits = mir.Pinned
}

func (s *Selector) alignUp(x mir.Operand, align uint32) mir.Operand {
	return s.salu(isa.SAndB32, s.sum(x, mir.Imm(align-1)), mir.Imm(-align))
}

// waveMaximum returns the largest unsigned v of the active lanes, found bit by bit from the top.
func (s *Selector) waveMaximum(v ssa.Value) mir.Operand {
	if !s.divergent(v) {
		return s.inSGPRs(s.word(v))
	}
	most := zero
	for bit := bits.Len(uint(s.Chip.MaxScratch())); bit >= 0; bit-- {
		guess := s.salu(isa.SOrB32, most, mir.Imm(1<<bit))
		s.salu(s.mask.and, s.valu(isa.VCmpLeU32, guess, s.word(v)), s.exec())
		most = s.salu(isa.SCselectB32, guess, most)
	}
	return most
}
