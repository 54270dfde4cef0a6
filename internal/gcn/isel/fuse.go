package isel

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// A fusion is an instruction that computes outer(inner(a, b), c) from a, b and c.
type fusion struct {
	inner ssa.Op
	op    isa.Op
}

// fusions lists them by outer operation, best first.
var fusions = [ssa.NumOps][]fusion{
	ssa.Add: {
		{ssa.MulU24, isa.VMadU32U24}, {ssa.MulI24, isa.VMadI32I24},
		{ssa.Shl, isa.VLshlAddU32}, {ssa.Add, isa.VAdd3U32}, {ssa.Xor, isa.VXadU32},
	},
	ssa.Shl:  {{ssa.Add, isa.VAddLshlU32}},
	ssa.Or:   {{ssa.Shl, isa.VLshlOrB32}, {ssa.And, isa.VAndOrB32}, {ssa.Or, isa.VOr3B32}},
	ssa.Xor:  {{ssa.Xor, isa.VXor3B32}},
	ssa.SMin: {{ssa.SMin, isa.VMin3I32}, {ssa.SMax, isa.VMaxminI32}},
	ssa.SMax: {{ssa.SMax, isa.VMax3I32}, {ssa.SMin, isa.VMinmaxI32}},
	ssa.UMin: {{ssa.UMin, isa.VMin3U32}, {ssa.UMax, isa.VMaxminU32}},
	ssa.UMax: {{ssa.UMax, isa.VMax3U32}, {ssa.UMin, isa.VMinmaxU32}},
}

// fused selects one vector instruction for an operation and one of its operands, or returns nothing.
func (s *Selector) fused(in *ssa.Inst) mir.Operand {
	if result := s.fusedSpecial(in); result.Kind != mir.None {
		return result
	}
	sides := 1
	if in.Op.Is(ssa.Commutative) {
		sides = 2
	}
	for _, rule := range fusions[in.Op] {
		for i := range sides {
			inner := s.arg(i)
			if !s.absorbs(inner, rule.inner) || !s.set.Has(rule.op) {
				continue
			}
			sources := [...]mir.Operand{s.word(s.f.Arg(inner, 0)), s.word(s.f.Arg(inner, 1)), s.word(s.arg(1 - i))}
			if s.busReads(sources[:]) <= s.set.BusLimit(rule.op) {
				return s.fuse(rule.op, sources[:]...)
			}
		}
	}
	return mir.Operand{}
}

// absorbs reports whether v is a vector op that would vanish if its one user took its operands.
func (s *Selector) absorbs(v ssa.Value, op ssa.Op) bool {
	return s.foldable(v, op) && s.inVector(s.word(v))
}

// fuse adds an instruction that has absorbed another, and so is not worth absorbing itself.
func (s *Selector) fuse(op isa.Op, sources ...mir.Operand) mir.Operand {
	s.uses[s.v]++
	return s.valu(op, sources...)
}

func (s *Selector) busReads(sources []mir.Operand) int {
	n := 0
	for _, o := range sources {
		if !s.inVector(o) && (!o.IsConst() || !s.set.IsInline(isa.I32, o.Bits())) {
			n++
		}
	}
	return n
}

func (s *Selector) fusedSpecial(in *ssa.Inst) mir.Operand {
	switch in.Op {
	case ssa.SMin, ssa.SMax, ssa.UMin, ssa.UMax:
		return s.median(in.Op)
	case ssa.Add, ssa.Sub, ssa.And, ssa.Or, ssa.Xor:
		for i := range 2 {
			if result := s.fusedWith(in.Op, s.arg(1-i), s.arg(i), i == 0); result.Kind != mir.None {
				return result
			}
		}
	}
	return mir.Operand{}
}

// fusedWith tries the patterns of op in which the operand x plays a special part.
func (s *Selector) fusedWith(op ssa.Op, x, other ssa.Value, second bool) mir.Operand {
	switch inner := s.f.Insts[x].Op; {
	case op == ssa.Xor && s.word(x) == allOnes:
		if s.absorbs(other, ssa.Xor) && s.set.Has(isa.VXnorB32) {
			return s.fuse(isa.VXnorB32, s.word(s.f.Arg(other, 0)), s.word(s.f.Arg(other, 1)))
		}
		return s.valu(isa.VNotB32, s.word(other))
	case s.uses[x] != 1 || !s.inBlock(x):
	case op == ssa.Add && inner == ssa.Ctpop:
		return s.fuse(isa.VBcntU32B32, s.word(s.f.Arg(x, 0)), s.word(other))
	case (op == ssa.Add || op == ssa.Sub && second) && (inner == ssa.ZExt || inner == ssa.SExt) && s.inVector(s.word(x)):
		carry := isa.VAddcCoU32
		if (op == ssa.Sub) != (inner == ssa.SExt) {
			carry = isa.VSubbCoU32
		}
		return s.fuse(carry, s.word(other), zero, s.whole(s.f.Arg(x, 0)))
	case op == ssa.And && inner == ssa.Xor && s.inVector(s.word(x)):
		if mask, negated := s.stripNot(x); negated {
			return s.fuse(isa.VBfiB32, s.word(mask), zero, s.word(other))
		}
	case op == ssa.Or && inner == ssa.Xor && s.inVector(s.word(x)):
		if mask, negated := s.stripNot(x); negated {
			return s.fuse(isa.VBfiB32, s.word(mask), s.word(other), allOnes)
		}
	case (op == ssa.Or || op == ssa.Xor || op == ssa.Add) && inner == ssa.And:
		return s.bitSelect(op, x, other)
	}
	return mir.Operand{}
}

// bitSelect matches the two ways to write "yes where mask is set, else no", given one And.
func (s *Selector) bitSelect(op ssa.Op, and, other ssa.Value) mir.Operand {
	f := s.f
	for i := range 2 {
		mask, value := f.Arg(and, i), f.Arg(and, 1-i)
		for j := range 2 {
			switch {
			case op == ssa.Xor && s.is(value, ssa.Xor) && f.Arg(value, j) == other: // ((yes ^ no) & mask) ^ no
				return s.fuse(isa.VBfiB32, s.word(mask), s.word(f.Arg(value, 1-j)), s.word(other))
			case s.is(other, ssa.And) && s.complements(f.Arg(other, j), mask): // (yes & mask) | (no & ^mask)
				return s.fuse(isa.VBfiB32, s.word(mask), s.word(value), s.word(f.Arg(other, 1-j)))
			}
		}
	}
	return mir.Operand{}
}

func (s *Selector) complements(not, v ssa.Value) bool {
	if a, b := s.word(not), s.word(v); a.IsConst() && b.IsConst() {
		return a.N == ^b.N
	}
	inner, negated := s.stripNot(not)
	return negated && inner == v
}

// median matches a value clamped between two constants.
func (s *Selector) median(op ssa.Op) mir.Operand {
	inner, med, signed := ssa.UMin, isa.VMed3U32, op == ssa.SMin || op == ssa.SMax
	switch op {
	case ssa.SMin:
		inner, med = ssa.SMax, isa.VMed3I32
	case ssa.SMax:
		inner, med = ssa.SMin, isa.VMed3I32
	case ssa.UMin:
		inner = ssa.UMax
	}
	if !s.absorbs(s.arg(0), inner) {
		return mir.Operand{}
	}
	lo, hi := s.word(s.f.Arg(s.arg(0), 1)), s.word(s.arg(1))
	if op == ssa.SMax || op == ssa.UMax {
		lo, hi = hi, lo
	}
	if !lo.IsConst() || !hi.IsConst() || signed && int32(lo.N) > int32(hi.N) || !signed && lo.N > hi.N {
		return mir.Operand{}
	}
	return s.fuse(med, s.word(s.f.Arg(s.arg(0), 0)), lo, hi)
}
