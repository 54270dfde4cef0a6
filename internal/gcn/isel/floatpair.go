package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// Some chips add, multiply and fuse two floats in one instruction, from aligned
// pairs of registers. Two neighbouring operations are joined where their
// operands lie in such pairs already, so that no move is needed.

var floatPairOps = [ssa.NumOps]isa.Op{ssa.FAdd: isa.VPkAddF32, ssa.FSub: isa.VPkAddF32, ssa.FMul: isa.VPkMulF32, ssa.FMA: isa.VPkFmaF32}

// pairFloats selects the operation together with a later one, or finds that it has been.
func (s *Selector) pairFloats(in *ssa.Inst) bool {
	const window = ssa.Value(len(s.pairedWith))
	if !s.has(chip.PackedFP32) || in.Type != ssa.F32 || floatPairOps[in.Op] == 0 || !s.divergent(s.v) || s.inStrict {
		return false
	}
	if s.pairedWith[s.v%window] == s.v {
		return true
	}
	for v := s.v + 1; v < min(s.v+window, s.span.End); v++ {
		if other := &s.f.Insts[v]; other.Op == in.Op && other.Type == ssa.F32 && s.divergent(v) && s.pairedWith[v%window] != v && s.operandsPair(v) {
			s.selectPair(in, v)
			s.pairedWith[v%window] = v
			return true
		}
	}
	return false
}

// withoutNegation returns v without its negations.
func (s *Selector) withoutNegation(v ssa.Value) (inner ssa.Value, negated bool) {
	for s.is(v, ssa.FNeg) {
		v, negated = s.f.Arg(v, 0), !negated
	}
	return v, negated
}

func (s *Selector) operandsPair(partner ssa.Value) bool {
	vectors := 0
	for i, x := range s.f.Args(s.v) {
		x, _ = s.withoutNegation(x)
		y, _ := s.withoutNegation(s.f.Arg(partner, i))
		if s.inBlock(y) && y >= s.v && !s.f.Insts[y].Op.Is(ssa.Floating) || s.is(x, ssa.FAbs) {
			return false
		}
		switch a, b := s.word(x), s.word(y); {
		case a == b:
		case a.IsVirtual() && b.IsVirtual() && b.N == a.N+1 && s.class(a) == s.class(b) && s.startsPair(x, a):
			vectors++
		default:
			return false
		}
	}
	return vectors > 0
}

// startsPair reports whether the register of v is likely to be an even one, with its successor after it.
func (s *Selector) startsPair(v ssa.Value, o mir.Operand) bool {
	return s.is(v, ssa.Phi) || s.evenRegs.Has(o.N) && !s.evenRegs.Has(o.N+1)
}

func (s *Selector) selectPair(in *ssa.Inst, partner ssa.Value) {
	var src [3]mir.Operand
	var opSel, opSelHi uint8
	for i, x := range s.f.Args(s.v) {
		x, negateLow := s.withoutNegation(x)
		y, negateHigh := s.withoutNegation(s.f.Arg(partner, i))
		switch a, b := s.word(x), s.word(y); {
		case a != b:
			src[i], opSelHi = mir.Virtual(mir.VReg(a.N), 2), opSelHi|1<<i
		case a.IsConst() && s.set.IsInline(isa.PkF32, a.Bits()):
			src[i] = a
		case a.IsVirtual() && s.evenRegs.Has(a.N-1) && !s.evenRegs.Has(a.N):
			src[i], opSel, opSelHi = mir.Virtual(mir.VReg(a.N-1), 2), opSel|1<<i, opSelHi|1<<i
		case a.IsVirtual() && s.evenRegs.Has(a.N):
			src[i] = mir.Virtual(mir.VReg(a.N), 2)
		default:
			dwords := [...]mir.Operand{a, undefined}
			src[i] = s.tuple(dwords[:], s.classOf(dwords[:]))
		}
		subtracted := in.Op == ssa.FSub && i == 1
		if negateLow != subtracted {
			src[i].Mods |= isa.Neg
		}
		if negateHigh != subtracted {
			src[i].Mods |= isa.NegHi
		}
	}
	result := s.valu(floatPairOps[in.Op], src[:in.Count]...)
	s.last().OpSel, s.last().OpSelHi = opSel, opSelHi
	s.bind(s.v, s.part(result, 0))
	s.bind(partner, s.part(result, 1))
}

// regBits is a set of VRegs.
type regBits []uint64

func (b regBits) Has(n uint32) bool { return int(n/64) < len(b) && b[n/64]>>(n%64)&1 != 0 }

// notePairs records where the aligned pairs of a new tuple start.
func (s *Selector) notePairs(o mir.Operand) mir.Operand {
	for n := o.N; n+1 < o.N+uint32(o.Size) && s.has(chip.PackedFP32); n += 2 {
		for len(s.evenRegs) <= int(n/64) {
			s.evenRegs = append(s.evenRegs, 0)
		}
		s.evenRegs[n/64] |= 1 << (n % 64)
	}
	return o
}
