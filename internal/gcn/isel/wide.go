package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// long is a 64-bit integer as two dwords.
type long struct{ lo, hi mir.Operand }

func constLong(n int64) long { return long{mir.Imm(uint32(n)), mir.Imm(uint32(n >> 32))} }

func (s *Selector) long(v ssa.Value) long {
	lo, hi := s.halves(v)
	return long{lo, hi}
}

func (s *Selector) split(o mir.Operand) long { return long{s.part(o, 0), s.part(o, 1)} }

func (s *Selector) joined(x long) mir.Operand { return s.pair(x.lo, x.hi) }

func (s *Selector) scalarLong(x long) bool { return !s.inVector(x.lo) && !s.inVector(x.hi) }

// wide selects arithmetic on i64.
func (s *Selector) wide(in *ssa.Inst) {
	var result long
	switch in.Op {
	case ssa.Add:
		result = s.wideAdd()
	case ssa.Sub:
		result = s.wideDifference(s.long(s.arg(0)), s.long(s.arg(1)))
	case ssa.Mul:
		result = s.wideProduct(s.v, constLong(0))
	case ssa.Shl, ssa.LShr, ssa.AShr:
		result = s.wideShift(in.Op)
	default:
		s.lacks()
		return
	}
	s.define(result.lo, result.hi)
}

func (s *Selector) wideAdd() long {
	for i := range 2 {
		x, other := s.arg(i), s.arg(1-i)
		if s.onScalarSide(x) {
			continue
		}
		if s.foldable(x, ssa.Mul) && s.has(chip.CIInsts) {
			return s.wideProduct(x, s.long(other))
		}
		if result, ok := s.scaledSum(x, other); ok {
			return result
		}
	}
	return s.wideSum(s.long(s.arg(0)), s.long(s.arg(1)))
}

// scaledSum selects one instruction for base plus a shifted index, which is how arrays are indexed.
func (s *Selector) scaledSum(offset, base ssa.Value) (long, bool) {
	if s.is(offset, ssa.Shl) && s.has(chip.LshlAddU64) && s.inBlock(offset) {
		if amount := s.word(s.f.Arg(offset, 1)); amount.IsConst() && amount.N <= 4 {
			return s.split(s.valu(isa.VLshlAddU64, s.whole(s.f.Arg(offset, 0)), amount, s.whole(base))), true
		}
	}
	// A multiply-add costs no more than the extension, shift and carries that it saves.
	index, mad, shift := s.scaledIndex(offset)
	if !s.set.Has(mad) || shift > 30 || s.has(chip.LshlAddU64) && shift == 0 || !s.inBlock(offset) && !s.onScalarSide(base) {
		return long{}, false
	}
	return s.split(s.valu(mad, index, mir.Imm(1<<shift), s.whole(base))), true
}

// scaledIndex matches a 32-bit index that is extended and shifted left, and
// returns the multiply-add that extends in the same way, or 0.
func (s *Selector) scaledIndex(v ssa.Value) (index mir.Operand, mad isa.Op, shift uint32) {
	op := s.f.Insts[v].Op
	if op == ssa.SExt {
		return s.word(v), isa.VMadI64I32, 0
	}
	if op != ssa.Shl && op != ssa.AShr && op != ssa.LShr {
		return index, 0, 0
	}
	x, amount := s.long(s.f.Arg(v, 0)), s.word(s.f.Arg(v, 1))
	switch {
	case !amount.IsConst() || amount.N > 32:
	case op == ssa.Shl && x.hi == zero:
		return x.lo, isa.VMadU64U32, amount.N
	case op == ssa.Shl && s.is(s.f.Arg(v, 0), ssa.SExt):
		return x.lo, isa.VMadI64I32, amount.N
	case op == ssa.AShr && x.lo == zero:
		return x.hi, isa.VMadI64I32, 32 - amount.N
	case op == ssa.LShr && x.lo == zero:
		return x.hi, isa.VMadU64U32, 32 - amount.N
	}
	return index, 0, 0
}

func (s *Selector) wideSum(a, b long) long {
	switch {
	case b.lo == zero:
		return long{a.lo, s.sum(a.hi, b.hi)}
	case a.lo == zero:
		return long{b.lo, s.sum(a.hi, b.hi)}
	case s.scalarLong(a) && s.scalarLong(b):
		return s.scalarCarry(isa.SAddU32, isa.SAddcU32, a, b)
	case s.has(chip.LshlAddU64) && s.paired(a) && s.paired(b):
		return s.split(s.valu(isa.VLshlAddU64, s.joined(a), zero, s.joined(b)))
	}
	return s.vectorCarry(isa.VAddCoU32, isa.VAddcCoU32, a, b)
}

// paired reports whether x can be one operand at the cost of a move at most.
func (s *Selector) paired(x long) bool {
	return x.hi.IsConst() || x.lo.IsVirtual() && s.inVector(x.lo) == s.inVector(x.hi)
}

func (s *Selector) wideDifference(a, b long) long {
	if s.scalarLong(a) && s.scalarLong(b) {
		return s.scalarCarry(isa.SSubU32, isa.SSubbU32, a, b)
	}
	return s.vectorCarry(isa.VSubCoU32, isa.VSubbCoU32, a, b)
}

func (s *Selector) scalarCarry(low, high isa.Op, a, b long) long {
	lo := s.salu(low, a.lo, b.lo)
	return long{lo, s.salu(high, a.hi, b.hi)}
}

func (s *Selector) vectorCarry(low, high isa.Op, a, b long) long {
	// With room for one scalar only, the carry takes it. The copies go first, so that the carry lives briefly.
	if s.Chip.ConstantBusLimit() == 1 {
		for _, o := range [...]*mir.Operand{&a.hi, &b.hi} {
			if !s.inline(high.Info().Src[0], *o) {
				*o = s.inVGPRs(*o)
			}
		}
	}
	lo, carry := s.valuCarry(low, a.lo, b.lo)
	return long{lo, s.valu(high, a.hi, b.hi, carry)}
}

// signExtended reports whether the i64 v is an i32 with its sign extended.
func (s *Selector) signExtended(v ssa.Value) bool {
	bits, ok := s.f.Const(v)
	return s.is(v, ssa.SExt) || ok && int64(bits) == int64(int32(bits))
}

// wideProduct returns the product mul plus addend.
func (s *Selector) wideProduct(mul ssa.Value, addend long) long {
	x, y := s.f.Arg(mul, 0), s.f.Arg(mul, 1)
	a, b := s.long(x), s.long(y)
	mad, high := isa.VMadU64U32, integerOps[ssa.UMulHi]
	if s.signExtended(x) && s.signExtended(y) {
		mad, high, a.hi, b.hi = isa.VMadI64I32, integerOps[ssa.SMulHi], zero, zero
	}
	var result long
	if s.set.Has(mad) && (s.inVector(a.lo) || s.inVector(b.lo) || !s.set.Has(high.scalar)) {
		result = s.split(s.valu(mad, a.lo, b.lo, s.joined(addend)))
	} else {
		result = s.wideSum(long{s.product(a.lo, b.lo), s.alu(high.scalar, high.vector, a.lo, b.lo)}, addend)
	}
	cross, cross2 := s.product(a.lo, b.hi), s.product(a.hi, b.lo)
	if s.inVector(cross) && s.inVector(cross2) && s.set.Has(isa.VAdd3U32) {
		return long{result.lo, s.valu(isa.VAdd3U32, result.hi, cross, cross2)}
	}
	return long{result.lo, s.sum(result.hi, s.sum(cross, cross2))}
}

func (s *Selector) product(a, b mir.Operand) mir.Operand {
	if a == zero || b == zero {
		return zero
	}
	return s.alu(isa.SMulI32, isa.VMulLoU32, a, b)
}

func (s *Selector) wideShift(op ssa.Op) long {
	x, amount := s.long(s.arg(0)), s.word(s.arg(1))
	if n := amount.N % 64; amount.IsConst() && n >= 32 {
		return s.shiftByHalf(op, x, n-32)
	}
	scalar, reversed, direct := isa.SLshlB64, isa.VLshlrevB64, isa.VLshlB64
	switch op {
	case ssa.LShr:
		scalar, reversed, direct = isa.SLshrB64, isa.VLshrrevB64, isa.VLshrB64
	case ssa.AShr:
		scalar, reversed, direct = isa.SAshrI64, isa.VAshrrevI64, isa.VAshrI64
	}
	switch {
	case s.scalarLong(x) && !s.inVector(amount):
		return s.split(s.salu(scalar, s.joined(x), amount))
	case s.set.Has(reversed):
		return s.split(s.valu(reversed, amount, s.joined(x)))
	}
	return s.split(s.valu(direct, s.joined(x), amount))
}

// shiftByHalf shifts x by 32 and then by n more.
func (s *Selector) shiftByHalf(op ssa.Op, x long, n uint32) long {
	moved := x.hi
	if op == ssa.Shl {
		moved = x.lo
	}
	if n > 0 {
		moved = s.shift(op, moved, mir.Imm(n))
	}
	switch op {
	case ssa.Shl:
		return long{zero, moved}
	case ssa.LShr:
		return long{moved, zero}
	}
	return long{moved, s.shift(ssa.AShr, x.hi, mir.Imm(31))}
}
