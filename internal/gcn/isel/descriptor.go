package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// withScalars runs body with up to two values as scalar operands: once if all lanes agree on them, and else
// for each pair that some lanes have. A value of 0 stands for none, and a constant dword stays constant.
func (s *Selector) withScalars(first, second ssa.Value, body func(first, second mir.Operand)) {
	var operands [2]mir.Operand
	var key []mir.Operand
	var starts [2]int
	values := [...]ssa.Value{first, second}
	for i, v := range values {
		switch starts[i] = -1; {
		case v == 0:
		case s.divergent(v) && !s.onScalarSide(v):
			starts[i] = len(key)
			for _, o := range s.parts(v) {
				key = append(key, defined(o))
			}
		case len(s.parts(v)) == 1 && s.word(v).IsConst():
			operands[i] = s.word(v)
		default:
			operands[i] = s.inSGPRs(s.whole(v))
		}
	}
	if key == nil {
		body(operands[0], operands[1])
		return
	}
	s.forEachValue(s.tuple(key, mir.VGPR), func(uniform mir.Operand) {
		for i, v := range values {
			if starts[i] >= 0 {
				operands[i] = mir.Virtual(s.Out.Member(uniform, starts[i]), len(s.parts(v)))
			}
		}
		body(operands[0], operands[1])
	})
}

// spreads reports whether the chip gives each component of type t a register, though two would fit in one.
func (s *Selector) spreads(t ssa.Type) bool { return t.Bits() == 16 && s.has(chip.UnpackedD16VMEM) }

// components returns the registers in which a format or image store takes v, of type t.
func (s *Selector) components(v ssa.Value, t ssa.Type) []mir.Operand {
	if !s.spreads(t) {
		return s.parts(v)
	}
	halves := make([]mir.Operand, t.Lanes())
	for i := range halves {
		halves[i] = s.half(v, i)
	}
	return halves
}

// half returns element i of a vector of 16-bit values, in the low half of a dword.
func (s *Selector) half(v ssa.Value, i int) mir.Operand {
	word := defined(s.parts(v)[i/2])
	if i%2 == 1 {
		return s.valu(isa.VLshrrevB32, mir.Imm(16), word)
	}
	return word
}

// appendPairs appends the low halves of dwords, two to a dword.
func (s *Selector) appendPairs(packed, dwords []mir.Operand) []mir.Operand {
	const lowHalves = 0x05040100
	for pair := range slices.Chunk(dwords, 2) {
		low, high := pair[0], pair[len(pair)-1]
		switch {
		case len(pair) == 1 || high == undefined:
		case low.IsConst() && high.IsConst():
			low = mir.Imm(low.N&0xffff | high.N<<16)
		default:
			low = s.valu(isa.VPermB32, high, defined(low), mir.Imm(lowHalves))
		}
		packed = append(packed, low)
	}
	return packed
}

// dwordsOf returns the first n dwords of o.
func (s *Selector) dwordsOf(o mir.Operand, n int) []mir.Operand {
	dwords := make([]mir.Operand, n)
	for i := range dwords {
		dwords[i] = s.part(o, i)
	}
	return dwords
}

// resized returns dwords cut or filled up with undefined ones to n.
func resized(dwords []mir.Operand, n int) []mir.Operand {
	for dwords = slices.Clip(dwords); len(dwords) < n; {
		dwords = append(dwords, undefined)
	}
	return dwords[:n]
}
