package isel

import (
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

// direct has the operations that are one instruction with the same operands.
var direct = [ssa.NumOps]isa.Op{
	ssa.Sub: isa.SubInt, ssa.Shl: isa.LShl, ssa.LShr: isa.LShr, ssa.AShr: isa.AShr, ssa.And: isa.And,
	ssa.SMin: isa.MinInt, ssa.SMax: isa.MaxInt, ssa.UMin: isa.MinUint, ssa.UMax: isa.MaxUint,
	ssa.Mul: isa.MulLoInt, ssa.UMulHi: isa.MulHiUint, ssa.SMulHi: isa.MulHiInt,
	ssa.Ctpop: isa.BitCount, ssa.Ffbh: isa.FirstHighUint, ssa.Ffbl: isa.FirstLow, ssa.SFfbh: isa.FirstHighInt,
	ssa.BitReverse: isa.BitReverse,

	ssa.FAdd: isa.Add, ssa.FMul: isa.MulIEEE, ssa.FMulLegacy: isa.Mul, ssa.FMad: isa.MulAddIEEE, ssa.FMA: isa.FMA,
	ssa.MinNum: isa.MinDX10, ssa.MaxNum: isa.MaxDX10, ssa.Floor: isa.Floor, ssa.Ceil: isa.Ceil, ssa.FTrunc: isa.Trunc,
	ssa.RoundEven: isa.RndNE, ssa.Fract: isa.Fract, ssa.Rcp: isa.Recip, ssa.RcpIFlag: isa.Recip, ssa.Rsq: isa.RecipSqrt,
	ssa.RsqClamp: isa.RecipSqrtClamped, ssa.HWSqrt: isa.Sqrt, ssa.HWExp2: isa.Exp, ssa.HWLog2: isa.Log,
	ssa.UIToFP: isa.UintToFlt, ssa.SIToFP: isa.IntToFlt, ssa.FPExt: isa.Flt16ToFlt32, ssa.FPTrunc: isa.Flt32ToFlt16,
}

func (s *Selector) directly(v ssa.Value, op ssa.Op) vir.Operand {
	if direct[op] == 0 {
		s.unsupported(op)
	}
	var srcs [3]vir.Operand
	for i, a := range s.f.Args(v) {
		srcs[i] = s.signed(a)
	}
	return s.alu(direct[op], srcs[:len(s.f.Args(v))]...)
}

// is reports whether v is op, and so may be looked through.
func (s *Selector) is(v ssa.Value, op ssa.Op) bool { return s.f.Insts[v].Op == op }

func (s *Selector) integer(v ssa.Value, in *ssa.Inst) vir.Operand {
	x, y := s.arg(v, 0), s.arg(v, min(1, int(in.Count)-1))
	switch in.Op {
	case ssa.Add:
		for i, a := range s.f.Args(v) {
			if s.is(a, ssa.ZExt) { // of a boolean, which is -1
				return s.alu(isa.SubInt, s.arg(v, 1-i), s.arg(a, 0))
			}
			if s.is(a, ssa.MulU24) && s.Set.Has(isa.MulAddUint24) {
				return s.alu(isa.MulAddUint24, s.arg(a, 0), s.arg(a, 1), s.arg(v, 1-i))
			}
		}
		return s.add(x, y)
	case ssa.Or:
		return s.alu(isa.Or, x, y)
	case ssa.Xor:
		// x ^ (mask & (x ^ y)) takes y where the mask is set.
		for i, a := range s.f.Args(v) {
			if mask, taken := s.maskedDifference(a, s.f.Arg(v, 1-i)); mask != 0 && in.Type == ssa.I32 {
				return s.insert(s.of(mask)[0], s.of(taken)[0], s.arg(v, 1-i))
			}
		}
		return s.alu(isa.Xor, x, y)
	case ssa.Abs:
		return s.alu(isa.MaxInt, x, s.alu(isa.SubInt, word(0), x))
	case ssa.SExt:
		return x
	case ssa.ZExt:
		return s.alu(isa.And, x, word(1))
	case ssa.FShr:
		return s.funnel(x, y, s.arg(v, 2))
	case ssa.UBfe, ssa.SBfe:
		return s.field(x, y, s.arg(v, 2), in.Op == ssa.SBfe)
	case ssa.MulU24, ssa.MulI24:
		signed := in.Op == ssa.MulI24
		if op := pick(signed, isa.MulInt24, isa.MulUint24); s.Set.Has(op) {
			return s.alu(op, x, y)
		}
		if in.Flags&ssa.Exact == 0 {
			x, y = s.field(x, word(0), word(24), signed), s.field(y, word(0), word(24), signed)
		}
		return s.alu(isa.MulLoInt, x, y)
	}
	return s.directly(v, in.Op)
}

// maskedDifference returns mask and y if v is mask & (x ^ y), and else zeros.
func (s *Selector) maskedDifference(v, x ssa.Value) (mask, y ssa.Value) {
	if !s.is(v, ssa.And) || !s.Set.Has(isa.BitInsert) {
		return 0, 0
	}
	for i, a := range s.f.Args(v) {
		if s.is(a, ssa.Xor) && (s.f.Arg(a, 0) == x || s.f.Arg(a, 1) == x) {
			return s.f.Arg(v, 1-i), s.f.Arg(a, 0) ^ s.f.Arg(a, 1) ^ x
		}
	}
	return 0, 0
}

func pick[T any](cond bool, x, y T) T {
	if cond {
		return x
	}
	return y
}

func (s *Selector) add(x, y vir.Operand) vir.Operand {
	switch {
	case x.Where == vir.Literal && y.Where == vir.Literal:
		return vir.Bits(x.N + y.N)
	case x == word(0) || y == word(0):
		return pick(x == word(0), y, x)
	}
	return s.alu(isa.AddInt, x, y)
}

// shift is LShl or LShr by a constant.
func (s *Selector) shift(op isa.Op, x vir.Operand, n int) vir.Operand {
	if x.Where == vir.Literal {
		return vir.Bits(pick(op == isa.LShl, x.N<<n, x.N>>n))
	}
	return s.alu(op, x, word(n))
}

// The instructions for fields came with Evergreen.

// funnel returns the lower half of high:low >> n, with n modulo 32.
func (s *Selector) funnel(high, low, n vir.Operand) vir.Operand {
	if s.Set.Has(isa.BitAlign) {
		return s.alu(isa.BitAlign, high, low, n)
	}
	return s.alu(isa.Or, s.alu(isa.LShr, low, n), s.alu(isa.LShl, s.shift(isa.LShl, high, 1), s.alu(isa.Not, n)))
}

// field returns size bits of x from an offset on.
func (s *Selector) field(x, offset, size vir.Operand, signed bool) vir.Operand {
	if op := pick(signed, isa.ExtractInt, isa.ExtractUint); s.Set.Has(op) {
		return s.alu(op, x, offset, size)
	}
	if size.Where != vir.Literal || size.N%32 == 0 {
		s.unsupported("a bit field of unknown size")
	}
	down, spare := pick(signed, isa.AShr, isa.LShr), word(32-int(size.N%32))
	return s.alu(down, s.alu(isa.LShl, s.alu(down, x, offset), spare), spare)
}

// insert takes x where the mask is set, and y elsewhere.
func (s *Selector) insert(mask, x, y vir.Operand) vir.Operand {
	if s.Set.Has(isa.BitInsert) {
		return s.alu(isa.BitInsert, mask, x, y)
	}
	return s.alu(isa.Xor, y, s.alu(isa.And, mask, s.alu(isa.Xor, x, y)))
}

// wide computes an i64.
func (s *Selector) wide(v ssa.Value, op ssa.Op) (low, high vir.Operand) {
	x := s.of(s.f.Arg(v, 0))
	switch op {
	case ssa.ZExt:
		return x[0], word(0)
	case ssa.SExt:
		return x[0], s.alu(isa.AShr, x[0], word(31))
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return s.wideShift(direct[op], x[0], x[1], s.arg(v, 1))
	case ssa.Add, ssa.Sub, ssa.Mul:
	default:
		s.unsupported(op)
	}
	y := s.of(s.f.Arg(v, 1))
	switch op {
	case ssa.Add:
		low, high = s.add(x[0], y[0]), s.add(x[1], y[1])
		if s.Set.Has(isa.AddCarry) {
			return low, s.add(high, s.alu(isa.AddCarry, x[0], y[0]))
		}
		return low, s.alu(isa.SubInt, high, s.alu(isa.SetGTUint, x[0], low))
	case ssa.Sub:
		return s.alu(isa.SubInt, x[0], y[0]), s.add(s.alu(isa.SubInt, x[1], y[1]), s.alu(isa.SetGTUint, y[0], x[0]))
	}
	low = s.alu(isa.MulLoInt, x[0], y[0])
	if s.is(s.f.Arg(v, 0), ssa.SExt) && s.is(s.f.Arg(v, 1), ssa.SExt) {
		return low, s.alu(isa.MulHiInt, x[0], y[0])
	}
	high = s.alu(isa.MulHiUint, x[0], y[0])
	for i := range 2 {
		if x[i] != word(0) && y[1-i] != word(0) {
			high = s.add(high, s.alu(isa.MulLoInt, x[i], y[1-i]))
		}
	}
	return low, high
}

func (s *Selector) wideShift(op isa.Op, low, high, n vir.Operand) (_, _ vir.Operand) {
	// One half moves on its own, and the other takes bits from it.
	var alone, mixed vir.Operand
	switch {
	case op != isa.LShl:
		alone, mixed = s.alu(op, high, n), s.funnel(high, low, n)
	case n.Where == vir.Literal && n.N%32 != 0:
		alone, mixed = s.alu(op, low, n), s.funnel(high, low, vir.Bits(-n.N%32))
	default:
		alone, mixed = s.alu(op, low, n), s.funnel(s.shift(isa.LShr, high, 1), s.funnel(high, low, word(1)), s.alu(isa.Not, n))
	}
	if n.Where != vir.Literal || n.N&32 != 0 {
		far, fill := s.alu(isa.And, n, word(32)), word(0)
		if op == isa.AShr {
			fill = s.alu(op, high, word(31))
		}
		alone, mixed = s.alu(isa.CndEInt, far, alone, fill), s.alu(isa.CndEInt, far, mixed, alone)
	}
	return pick(op == isa.LShl, alone, mixed), pick(op == isa.LShl, mixed, alone)
}
