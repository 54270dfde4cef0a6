package ssatest

import (
	"math"
	"math/rand/v2"

	"github.com/wavec/wavec/internal/ssa"
)

// NumParams is how many parameters RandomCode uses.
const NumParams = 12

// RandomBits returns a number of the kind on which rules fire or fail.
func RandomBits(rng *rand.Rand, t ssa.Type) uint64 {
	width := t.Bits()
	n := uint64(1) << rng.IntN(width)
	if t.IsFloat() {
		x := []float64{0, math.Copysign(0, -1), 1, -2.5, 1e-40, 3e38, math.Inf(1), math.NaN(), rng.NormFloat64()}[rng.IntN(9)]
		if t == ssa.F32 {
			return uint64(math.Float32bits(float32(x)))
		}
		return math.Float64bits(x)
	}
	choices := []uint64{0, 1, n, n - 1, -n, ^n, ^uint64(0), uint64(rng.IntN(width + 1)), uint64(8 * rng.IntN(5)), 31,
		rng.Uint64(), rng.Uint64() & (n - 1), 0xffffffff, 1 << 32}
	return choices[rng.IntN(len(choices))] << (64 - width) >> (64 - width)
}

type generator struct {
	*rand.Rand
	f     *ssa.Body
	legal bool
	types []ssa.Type
	made  map[ssa.Type][]ssa.Value
}

// RandomCode returns one block of arithmetic, written with no folding, that
// returns some of its results. It is in legal form, or else has odd widths too.
func RandomCode(rng *rand.Rand, size int, legal bool) *ssa.Body {
	g := generator{Rand: rng, f: new(ssa.Body), legal: legal, made: map[ssa.Type][]ssa.Value{}}
	g.types = []ssa.Type{ssa.I32, ssa.I32, ssa.I32, ssa.I64, ssa.I64, ssa.I1, ssa.F32}
	if !legal {
		g.types = []ssa.Type{ssa.Int(3), ssa.I8, ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.I1, ssa.F64}
	}
	g.f.Reset()
	g.f.Open(g.f.NewBlock())
	var results []ssa.Value
	for i := range size {
		t := choose(rng, g.types...)
		v := g.instruction(t)
		if g.made[t] = append(g.made[t], v); i >= size-2 || g.IntN(6) == 0 {
			results = append(results, v)
		}
	}
	g.f.Append(ssa.Inst{Op: ssa.Return}, results...)
	g.f.Close(ssa.Entry)
	return g.f
}

func choose[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func (g *generator) constant(t ssa.Type, bits uint64) ssa.Value {
	return g.f.Append(ssa.Inst{Op: ssa.Const, Type: t, Aux: bits})
}

// operand favours recent values, so that chains form.
func (g *generator) operand(t ssa.Type) ssa.Value {
	switch made := g.made[t]; {
	case g.IntN(8) == 0:
		return g.constant(t, RandomBits(g.Rand, t))
	case len(made) == 0 || g.IntN(6) == 0:
		return g.f.Append(ssa.Inst{Op: ssa.Param, Type: t, Aux: uint64(g.IntN(NumParams))})
	default:
		return made[len(made)-1-g.IntN(1+g.IntN(min(5, len(made))))]
	}
}

func (g *generator) second(t ssa.Type) ssa.Value {
	if g.IntN(2) == 0 {
		return g.constant(t, RandomBits(g.Rand, t))
	}
	return g.operand(t)
}

func (g *generator) emit(op ssa.Op, t ssa.Type, aux int, args ...ssa.Value) ssa.Value {
	in := ssa.Inst{Op: op, Type: t, Aux: uint64(aux)}
	if g.IntN(5) == 0 {
		in.Flags = map[ssa.Op]ssa.Flags{
			ssa.Add: ssa.NUW | ssa.NSW, ssa.Sub: ssa.NUW | ssa.NSW, ssa.Mul: ssa.NUW | ssa.NSW, ssa.Shl: ssa.NUW | ssa.NSW,
			ssa.LShr: ssa.Exact, ssa.AShr: ssa.Exact, ssa.Or: ssa.Disjoint, ssa.ZExt: ssa.NonNeg,
		}[op] & ssa.Flags(g.Uint32())
	}
	return g.f.Append(in, args...)
}

func (g *generator) instruction(t ssa.Type) ssa.Value {
	switch other := choose(g.Rand, g.types...); {
	case g.IntN(10) == 0:
		return g.emit(ssa.Select, t, 0, g.operand(ssa.I1), g.second(t), g.second(t))
	case t.IsFloat():
		return g.float(t)
	case t == ssa.I1 && other.IsFloat():
		return g.emit(ssa.FCmp, t, g.IntN(16), g.operand(other), g.second(other))
	case t == ssa.I1 && other != ssa.I1 && g.IntN(3) != 0:
		return g.emit(ssa.ICmp, t, int(ssa.EQ)+g.IntN(10), g.operand(other), g.second(other))
	case t == ssa.I1:
		return g.emit(choose(g.Rand, ssa.And, ssa.Or, ssa.Xor), t, 0, g.operand(t), g.second(t))
	case other != t && !other.IsFloat() && g.IntN(2) == 0:
		return g.conversion(t, other)
	}
	return g.integer(t)
}

func (g *generator) conversion(t, from ssa.Type) ssa.Value {
	switch {
	case from > t && g.legal:
		return g.emit(ssa.Extract, t, g.IntN(2), g.operand(from))
	case from > t:
		return g.emit(ssa.Trunc, t, 0, g.operand(from))
	case g.legal && t == ssa.I64 && from == ssa.I1:
		return g.emit(ssa.Build, t, 0, g.second(ssa.I32), g.second(ssa.I32))
	}
	return g.emit(choose(g.Rand, ssa.ZExt, ssa.SExt), t, 0, g.operand(from))
}

func (g *generator) integer(t ssa.Type) ssa.Value {
	switch kind := g.IntN(10); {
	case kind < 3:
		amountType := t
		if g.legal {
			amountType = ssa.I32
		}
		amount := g.constant(amountType, uint64(choose(g.Rand, 2, 8, 16, 24, 32, g.IntN(64))%t.Bits()))
		if g.IntN(4) == 0 {
			amount = g.operand(amountType)
		}
		return g.emit(choose(g.Rand, ssa.Shl, ssa.Shl, ssa.LShr, ssa.AShr), t, 0, g.operand(t), amount)
	case kind < 5 || g.legal && t == ssa.I64:
		return g.emit(choose(g.Rand, ssa.Add, ssa.Add, ssa.Sub, ssa.Mul), t, 0, g.operand(t), g.second(t))
	case kind < 8:
		return g.emit(choose(g.Rand, ssa.And, ssa.And, ssa.Or, ssa.Xor), t, 0, g.operand(t), g.second(t))
	}
	ops := []ssa.Op{ssa.UMin, ssa.UMax, ssa.SMin, ssa.SMax, ssa.UAddSat, ssa.USubSat, ssa.FShr, ssa.Abs, ssa.Ctpop, ssa.BitReverse}
	if g.legal {
		ops = append(ops, ssa.UBfe, ssa.SBfe, ssa.Perm, ssa.MulU24, ssa.MulI24, ssa.UMulHi, ssa.SMulHi, ssa.Ffbh, ssa.Ffbl)
	} else {
		ops = append(ops, ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem, ssa.FShl, ssa.Ctlz, ssa.Cttz)
	}
	switch op := choose(g.Rand, ops...); op {
	case ssa.Abs, ssa.Ctpop, ssa.BitReverse, ssa.Ffbh, ssa.Ffbl, ssa.Ctlz, ssa.Cttz:
		return g.emit(op, t, 0, g.second(t))
	case ssa.FShl, ssa.FShr, ssa.UBfe, ssa.SBfe, ssa.Perm:
		return g.emit(op, t, 0, g.second(t), g.second(t), g.second(t))
	default:
		return g.emit(op, t, 0, g.operand(t), g.second(t))
	}
}

func (g *generator) float(t ssa.Type) ssa.Value {
	switch g.IntN(7) {
	case 0:
		return g.emit(choose(g.Rand, ssa.UIToFP, ssa.SIToFP), t, 0, g.second(ssa.I32))
	case 1, 2, 3:
		return g.emit(choose(g.Rand, ssa.FNeg, ssa.FNeg, ssa.FAbs, ssa.FTrunc, ssa.Floor, ssa.RoundEven), t, 0, g.operand(t))
	}
	return g.emit(choose(g.Rand, ssa.FAdd, ssa.FSub, ssa.FMul), t, 0, g.operand(t), g.second(t))
}
