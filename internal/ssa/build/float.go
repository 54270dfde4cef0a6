package build

import (
	"math"

	"github.com/wavec/wavec/internal/ssa"
)

// Float constants are folded only where operands and result are all zero,
// normal or infinite, so the answer is the same under every denormal mode and
// no NaN's payload is made up.

// Float returns the f32 or f64 constant nearest to x.
func (b *Builder) Float(t ssa.Type, x float64) ssa.Value {
	if t == ssa.F32 {
		return b.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return b.Const(t, math.Float64bits(x))
}

func ordinary(t ssa.Type, x float64) bool {
	least := 0x1p-1022
	if t == ssa.F32 {
		least = 0x1p-126
	}
	return (t == ssa.F32 || t == ssa.F64) && (x == 0 || math.Abs(x) > least)
}

// FloatConst returns the value of an f32 or f64 constant that is no NaN or denormal.
func (b *Builder) FloatConst(v ssa.Value) (x float64, ok bool) {
	in := &b.F.Insts[v]
	x = math.Float64frombits(in.Aux)
	if in.Type == ssa.F32 {
		x = float64(math.Float32frombits(uint32(in.Aux)))
	}
	return x, in.Op == ssa.Const && ordinary(in.Type, x)
}

func (b *Builder) simplifyFloat(in *ssa.Inst, args []ssa.Value) ssa.Value {
	if b.allConst(args) {
		if v := b.foldFloat(in, args); v != 0 {
			return v
		}
	}
	x := args[0]
	switch in.Op {
	case ssa.FNeg:
		if b.is(x, ssa.FNeg) {
			return b.F.Arg(x, 0)
		}
	case ssa.FAbs:
		if b.is(x, ssa.FNeg) || b.is(x, ssa.FAbs) || b.is(x, ssa.CopySign) {
			return b.Op(ssa.FAbs, in.Type, b.F.Arg(x, 0))
		}
	case ssa.CopySign:
		if c, ok := b.F.Const(args[1]); ok && b.F.Type(args[1]) == in.Type {
			if x = b.Op(ssa.FAbs, in.Type, x); c>>(in.Type.Bits()-1) != 0 {
				return b.Op(ssa.FNeg, in.Type, x)
			}
			return x
		}
	case ssa.FCmp:
		if b.is(x, ssa.Const) && !b.is(args[1], ssa.Const) {
			args[0], args[1], in.Aux = args[1], x, uint64(in.Pred().Swapped())
		}
		if p := in.Pred(); p == ssa.FFalse || p == ssa.FTrue {
			return b.Bool(p == ssa.FTrue)
		}
	case ssa.FMA, ssa.FMad, ssa.FMulAdd:
		if b.is(x, ssa.Const) {
			args[0], args[1] = args[1], x
		}
	}
	return 0
}

func (b *Builder) foldFloat(in *ssa.Inst, args []ssa.Value) ssa.Value {
	first := b.F.Insts[args[0]]
	sign := uint64(1) << max(0, first.Type.Bits()-1)
	switch in.Op {
	case ssa.FNeg:
		return b.Const(in.Type, first.Aux^sign)
	case ssa.FAbs:
		return b.Const(in.Type, first.Aux&^sign)
	case ssa.UIToFP:
		return b.exactFloat(in.Type, float64(first.Aux), first.Aux < 1<<53)
	case ssa.SIToFP:
		n := Signed(first.Aux, first.Type.Bits())
		return b.exactFloat(in.Type, float64(n), -1<<53 < n && n < 1<<53)
	}
	var c [3]float64
	for i, a := range args {
		var ok bool
		if c[i], ok = b.FloatConst(a); !ok {
			return 0
		}
	}
	switch x, y := c[0], c[1]; in.Op {
	case ssa.FCmp:
		p := in.Pred()
		return b.Bool(x == y && p&ssa.OEQ != 0 || x > y && p&ssa.OGT != 0 || x < y && p&ssa.OLT != 0)
	case ssa.FPToSI, ssa.FPToUI:
		if isWord(in.Type) && in.Type.Bits() >= 32 && math.Abs(x) < 1<<31 && (x >= 0 || in.Op == ssa.FPToSI) {
			return b.Const(in.Type, uint64(int64(x)))
		}
		return 0
	}
	result, ok := floatArithmetic(in.Op, in.Type, c[0], c[1], c[2])
	return b.exactFloat(in.Type, result, ok)
}

func (b *Builder) exactFloat(t ssa.Type, x float64, ok bool) ssa.Value {
	if !ok || !ordinary(t, x) {
		return 0
	}
	return b.Float(t, x)
}

// floatArithmetic works in f64, which has enough bits that rounding again to f32
// gives the right answer for every operation here but the fused one.
func floatArithmetic(op ssa.Op, t ssa.Type, x, y, z float64) (result float64, ok bool) {
	switch op {
	case ssa.FAdd:
		return x + y, true
	case ssa.FSub:
		return x - y, true
	case ssa.FMul:
		return x * y, true
	case ssa.FDiv:
		return x / y, true
	case ssa.FMA:
		result = math.FMA(x, y, z)
		const belowF32 = 29
		return result, t == ssa.F64 || math.Float64bits(result)&Mask(belowF32) != 1<<(belowF32-1)
	case ssa.Sqrt:
		return math.Sqrt(x), true
	case ssa.MinNum, ssa.Minimum, ssa.MinimumNum:
		return min(x, y), true
	case ssa.MaxNum, ssa.Maximum, ssa.MaximumNum:
		return max(x, y), true
	case ssa.Floor:
		return math.Floor(x), true
	case ssa.Ceil:
		return math.Ceil(x), true
	case ssa.FTrunc:
		return math.Trunc(x), true
	case ssa.RoundEven:
		return math.RoundToEven(x), true
	case ssa.FPExt, ssa.FPTrunc, ssa.Canonicalize:
		return x, true
	}
	return 0, false
}
