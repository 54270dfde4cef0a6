package isel

import (
	"math"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// aluOps are the instructions that take an operation's operands as they are.
type aluOps struct{ scalar, vector isa.Op }

var integerOps = [ssa.NumOps]aluOps{
	ssa.Mul:        {isa.SMulI32, isa.VMulLoU32},
	ssa.UMulHi:     {isa.SMulHiU32, isa.VMulHiU32},
	ssa.SMulHi:     {isa.SMulHiI32, isa.VMulHiI32},
	ssa.MulU24:     {0, isa.VMulU32U24},
	ssa.MulI24:     {0, isa.VMulI32I24},
	ssa.And:        {isa.SAndB32, isa.VAndB32},
	ssa.Or:         {isa.SOrB32, isa.VOrB32},
	ssa.Xor:        {isa.SXorB32, isa.VXorB32},
	ssa.SMin:       {isa.SMinI32, isa.VMinI32},
	ssa.SMax:       {isa.SMaxI32, isa.VMaxI32},
	ssa.UMin:       {isa.SMinU32, isa.VMinU32},
	ssa.UMax:       {isa.SMaxU32, isa.VMaxU32},
	ssa.Ffbh:       {isa.SFlbitI32B32, isa.VFfbhU32},
	ssa.Ffbl:       {isa.SFf1I32B32, isa.VFfblB32},
	ssa.SFfbh:      {isa.SFlbitI32, isa.VFfbhI32},
	ssa.BitReverse: {isa.SBrevB32, isa.VBfrevB32},
	ssa.Perm:       {0, isa.VPermB32},
	ssa.FShr:       {0, isa.VAlignbitB32},
	ssa.UBfe:       {0, isa.VBfeU32},
	ssa.SBfe:       {0, isa.VBfeI32},
}

// integer selects arithmetic on i32.
func (s *Selector) integer(in *ssa.Inst) {
	var result mir.Operand
	if s.scalarArgs() {
		result = s.scalarInteger(in)
	} else {
		result = s.fused(in)
	}
	if result.Kind == mir.None {
		result = s.plainInteger(in)
	}
	s.define(result)
}

// words returns the low dword of each operand of the instruction being selected.
func (s *Selector) words(into *[3]mir.Operand) []mir.Operand {
	args := s.f.Args(s.v)
	for i, v := range args {
		into[i] = s.word(v)
	}
	return into[:len(args)]
}

func (s *Selector) plainInteger(in *ssa.Inst) mir.Operand {
	var buf [3]mir.Operand
	src := s.words(&buf)
	switch in.Op {
	case ssa.Add:
		return s.sum(src[0], src[1])
	case ssa.Sub:
		return s.difference(src[0], src[1])
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return s.shift(in.Op, src[0], src[1])
	case ssa.Abs:
		return s.valu(isa.VMaxI32, src[0], s.difference(zero, src[0]))
	case ssa.Ctpop:
		return s.valu(isa.VBcntU32B32, src[0], zero)
	case ssa.UAddSat:
		return s.clamped(s.carryless(isa.VAddU32, isa.VAddCoU32), src)
	case ssa.USubSat:
		return s.clamped(s.carryless(isa.VSubU32, isa.VSubCoU32), src)
	case ssa.SAddSat:
		return s.clamped(isa.VAddI32, src)
	case ssa.SSubSat:
		return s.clamped(isa.VSubI32, src)
	}
	ops := integerOps[in.Op]
	if ops.vector == 0 {
		s.lacks()
		return zero
	}
	return s.alu(ops.scalar, ops.vector, src...)
}

func (s *Selector) clamped(op isa.Op, sources []mir.Operand) mir.Operand {
	result := s.valuLong(op, sources...)
	s.last().Flags |= isa.Clamp
	return result
}

func (s *Selector) carryless(without, with isa.Op) isa.Op {
	if s.has(chip.AddNoCarry) {
		return without
	}
	return with
}

func (s *Selector) sum(a, b mir.Operand) mir.Operand {
	switch {
	case a == zero:
		return b
	case b == zero:
		return a
	}
	return s.alu(isa.SAddI32, s.carryless(isa.VAddU32, isa.VAddCoU32), a, b)
}

func (s *Selector) difference(a, b mir.Operand) mir.Operand {
	return s.alu(isa.SSubI32, s.carryless(isa.VSubU32, isa.VSubCoU32), a, b)
}

func (s *Selector) shift(op ssa.Op, value, amount mir.Operand) mir.Operand {
	ops := aluOps{isa.SLshlB32, isa.VLshlrevB32}
	switch op {
	case ssa.LShr:
		ops = aluOps{isa.SLshrB32, isa.VLshrrevB32}
	case ssa.AShr:
		ops = aluOps{isa.SAshrI32, isa.VAshrrevI32}
	}
	if s.inVector(value) || s.inVector(amount) {
		return s.valu(ops.vector, amount, value)
	}
	return s.salu(ops.scalar, value, amount)
}

// field extracts width bits of value from offset on.
func (s *Selector) field(op ssa.Op, value mir.Operand, offset, width uint32) mir.Operand {
	switch {
	case s.inVector(value) && op == ssa.UBfe && offset == 0:
		return s.valu(isa.VAndB32, mir.Imm(1<<width-1), value)
	case s.inVector(value):
		return s.valu(integerOps[op].vector, value, mir.Imm(offset), mir.Imm(width))
	case op == ssa.UBfe:
		return s.salu(isa.SBfeU32, value, mir.Imm(offset|width<<16))
	case offset == 0 && width == 8:
		return s.salu(isa.SSextI32I8, value)
	case offset == 0 && width == 16:
		return s.salu(isa.SSextI32I16, value)
	}
	return s.salu(isa.SBfeI32, value, mir.Imm(offset|width<<16))
}

// scalarInteger selects what the scalar unit does in its own way, or returns nothing.
func (s *Selector) scalarInteger(in *ssa.Inst) mir.Operand {
	var buf [3]mir.Operand
	src := s.words(&buf)
	switch in.Op {
	case ssa.And, ssa.Or, ssa.Xor:
		return s.bitwise(in.Op, &waveOps[0])
	case ssa.Abs:
		return s.salu(isa.SAbsI32, src[0])
	case ssa.Ctpop:
		return s.salu(isa.SBcnt1I32B32, src[0])
	case ssa.MulU24:
		return s.salu(isa.SMulI32, s.low24(ssa.UBfe, in, src[0]), s.low24(ssa.UBfe, in, src[1]))
	case ssa.MulI24:
		return s.salu(isa.SMulI32, s.low24(ssa.SBfe, in, src[0]), s.low24(ssa.SBfe, in, src[1]))
	case ssa.UBfe, ssa.SBfe:
		if src[1].IsConst() && src[2].IsConst() && src[1].N < 32 && src[2].N < 32 && src[1].N+src[2].N <= 32 {
			return s.field(in.Op, src[0], src[1].N, src[2].N)
		}
	case ssa.FShr:
		if n := src[2].N % 32; src[2].IsConst() && n != 0 && src[0] != src[1] && src[0].N == src[1].N+1 {
			return s.part(s.salu(isa.SLshrB64, s.pair(src[1], src[0]), mir.Imm(n)), 0)
		} else if src[2].IsConst() && n != 0 {
			return s.salu(isa.SOrB32, s.shift(ssa.Shl, src[0], mir.Imm(32-n)), s.shift(ssa.LShr, src[1], mir.Imm(n)))
		}
	case ssa.Add:
		for i := range 2 {
			if v := s.arg(i); s.foldable(v, ssa.Shl) && s.has(chip.GFX9Insts) {
				if n, ok := s.f.Const(s.f.Arg(v, 1)); ok && n >= 1 && n <= 4 {
					op := [...]isa.Op{isa.SLshl1AddU32, isa.SLshl2AddU32, isa.SLshl3AddU32, isa.SLshl4AddU32}[n-1]
					return s.salu(op, s.word(s.f.Arg(v, 0)), src[1-i])
				}
			}
		}
	}
	return mir.Operand{}
}

// low24 returns the 24 bits of o that a short multiplication reads. Exact says that it has no more.
func (s *Selector) low24(extract ssa.Op, in *ssa.Inst, o mir.Operand) mir.Operand {
	if in.Flags&ssa.Exact != 0 || o.IsConst() && o.N <= math.MaxInt32>>8 {
		return o
	}
	return s.field(extract, o, 0, 24)
}
