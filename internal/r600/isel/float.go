package isel

import (
	"math"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

func real(c float32) vir.Operand { return vir.Bits(math.Float32bits(c)) }

// signed returns v as the source of a float instruction, which can negate it and drop its sign.
func (s *Selector) signed(v ssa.Value) vir.Operand {
	var neg, abs bool
	for ; s.is(v, ssa.FNeg) || s.is(v, ssa.FAbs); v = s.f.Arg(v, 0) {
		neg, abs = neg != (s.is(v, ssa.FNeg) && !abs), abs || s.is(v, ssa.FAbs)
	}
	o := s.of(v)[0]
	o.Neg, o.Abs = neg, abs
	return o
}

// sign is FNeg or FAbs on the dword that holds the sign.
func (s *Selector) sign(op ssa.Op, x vir.Operand) vir.Operand {
	if op == ssa.FNeg {
		return s.alu(isa.Xor, x, vir.Bits(1<<31))
	}
	return s.alu(isa.And, x, word(math.MaxInt32))
}

func (s *Selector) float(v ssa.Value, in *ssa.Inst) vir.Operand {
	x := s.signed(s.f.Arg(v, 0))
	switch in.Op {
	case ssa.FNeg, ssa.FAbs:
		return s.sign(in.Op, s.arg(v, 0))
	case ssa.CopySign:
		return s.insert(word(math.MaxInt32), s.arg(v, 0), s.arg(v, 1))
	case ssa.FSub:
		y := s.signed(s.f.Arg(v, 1))
		y.Neg = !y.Neg
		return s.alu(isa.Add, x, y)
	case ssa.Canonicalize:
		return s.alu(isa.MulIEEE, x, real(1))
	case ssa.FPToSI, ssa.FPToSISat: // the instructions follow the rounding mode
		return s.alu(isa.FltToInt, s.alu(isa.Trunc, x))
	case ssa.FPToUI, ssa.FPToUISat:
		return s.alu(isa.FltToUint, s.alu(isa.Trunc, x))
	case ssa.FMed3:
		y, z := s.signed(s.f.Arg(v, 1)), s.signed(s.f.Arg(v, 2))
		return s.alu(isa.MaxDX10, s.alu(isa.MinDX10, x, y), s.alu(isa.MinDX10, s.alu(isa.MaxDX10, x, y), z))
	case ssa.HWSin, ssa.HWCos:
		// The angle must be within half a turn of 0, and R600 takes it in radians.
		turns := s.alu(isa.Fract, s.plusHalf(s.f.Arg(v, 0)))
		if x = s.alu(isa.Add, turns, real(-0.5)); s.Set.Family() == isa.R600 {
			x = s.alu(isa.MulAddIEEE, turns, real(2*math.Pi), real(-math.Pi))
		}
		return s.alu(pick(in.Op == ssa.HWSin, isa.Sin, isa.Cos), x)
	}
	return s.directly(v, in.Op)
}

func (s *Selector) plusHalf(v ssa.Value) vir.Operand {
	if s.is(v, ssa.FMul) {
		return s.alu(isa.MulAddIEEE, s.signed(s.f.Arg(v, 0)), s.signed(s.f.Arg(v, 1)), real(0.5))
	}
	return s.alu(isa.Add, s.signed(v), real(0.5))
}
