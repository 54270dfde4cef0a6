package isel

import (
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

// Private arrays lie in GPRs, four dwords to each. AR can pick the GPR but not
// the channel, so an access that is not aligned to 16 bytes selects among the four.

// frameDword returns the dword at a constant address. One beyond the frame, which must not be reached, wraps around.
func (s *Selector) frameDword(at uint32) vir.Operand {
	return vir.Operand{Where: vir.InFrame, N: at / 4 % max(1, (s.f.FrameSize+3)/4)}
}

func indexed(channel int) vir.Operand { return vir.Operand{Where: vir.Indexed, N: uint32(channel)} }

func (s *Selector) checkFrameAccess(at vir.Operand) {
	s.f.FrameSize = max(s.f.FrameSize, 4) // even a wild pointer must lead to a register
	// Drivers work around errata of AR on those chips, which nothing here does.
	if at.Where != vir.Literal && s.Set.Family() < isa.Evergreen {
		s.refuse("before Evergreen, a private array this large can have only constant indices")
	}
}

func (s *Selector) readFrame(words []vir.Operand, at vir.Operand, alignLog2 uint8) {
	s.checkFrameAccess(at)
	read := vir.Inst{Op: isa.Mov, Reads: vir.Frame}
	if at.Where == vir.Literal {
		for i := range words {
			words[i] = s.compute(read, s.frameDword(at.N+uint32(4*i)))
		}
		return
	}
	s.readVectors(words, at, alignLog2, func(index vir.Operand, _ int) (x vector) {
		read.Index = index.Reg()
		for c := range x {
			if x[c] = indexed(c); alignLog2 >= 4 {
				x[c] = s.compute(read, x[c])
			}
		}
		return x
	}, vir.Inst{Reads: vir.Frame})
}

func (s *Selector) writeFrame(at vir.Operand, data []vir.Operand, a ssa.Access) {
	s.checkFrameAccess(at)
	if a.Bytes < 4 {
		var old [1]vir.Operand
		s.readFrame(old[:], at, a.AlignLog2)
		mask, moved := s.narrowField(at, data[0], int(a.Bytes))
		data = []vir.Operand{s.insert(mask, moved, old[0])}
	}
	// The writes of one store touch different channels, and may go in one bundle.
	write := func(nth int, op isa.Op, index, dst vir.Operand, srcs ...vir.Operand) {
		in := vir.Inst{Op: op, Writes: vir.Frame, Index: index.Reg(), Flags: pick(nth > 0, vir.Alongside, 0)}
		s.aluTo(in, []vir.Operand{dst}, srcs...)
	}
	index := s.shift(isa.LShr, at, 4)
	for i, x := range data {
		switch {
		case at.Where == vir.Literal:
			write(i, isa.Mov, index, s.frameDword(at.N+uint32(4*i)), x)
		case a.AlignLog2 >= 4:
			write(i, isa.Mov, index, indexed(i), x)
		default:
			here := s.add(at, word(4*i))
			index, channel := s.shift(isa.LShr, here, 4), s.alu(isa.And, here, word(12))
			for c := range 4 {
				write(c, isa.CndEInt, index, indexed(c), pick(c == 0, channel, s.alu(isa.Xor, channel, word(4*c))), x, indexed(c))
			}
		}
	}
}
