package r600

import (
	"math"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fp"
)

// float returns the value of x. The units take a denormal for zero, and give zero in place of one.
func float(x word) float64 { return float64(math.Float32frombits(flush(x.Bits))) }

func flush(bits uint32) uint32 {
	const exponent = 0x7f800000
	if bits&exponent == 0 {
		return bits & signBit
	}
	return bits
}

func rounded(x float64) uint32 {
	const quietNaN = 0x7fc00000
	if math.IsNaN(x) {
		return quietNaN
	}
	return flush(math.Float32bits(float32(x)))
}

// product multiplies and rounds. Unless it is by IEEE's rules, zero times anything is zero.
func product(x, y float64, ieee bool) float64 {
	if !ieee && (x == 0 || y == 0) {
		return 0
	}
	return float(word{Bits: rounded(x * y)})
}

func floating(op isa.Op, family isa.Family, a, b, c word) (word, bool) {
	poison := uint32(0)
	for _, src := range []word{a, b, c}[:op.Info().Sources] {
		poison |= src.Poison
	}
	x, y, z := float(a), float(b), float(c)
	var result float64
	switch op {
	case isa.Add:
		result = x + y
	case isa.Mul, isa.MulIEEE:
		result = product(x, y, op == isa.MulIEEE)
	case isa.MulAdd, isa.MulAddIEEE:
		result = product(x, y, op == isa.MulAddIEEE) + z
	case isa.FMA:
		return whole(flush(uint32(fp.Single.FMA(x, y, z, 0, fp.Nearest))), poison), true
	case isa.Max, isa.MaxDX10:
		result = pick(x >= y || op == isa.MaxDX10 && math.IsNaN(y), x, y)
	case isa.Min, isa.MinDX10:
		result = pick(x < y || op == isa.MinDX10 && math.IsNaN(y), x, y)
	case isa.IntToFlt:
		result = float64(int32(a.Bits))
	case isa.UintToFlt:
		result = float64(a.Bits)
	case isa.FltToInt:
		return whole(uint32(saturate(x, math.MinInt32, math.MaxInt32)), poison), true
	case isa.FltToUint:
		return whole(uint32(saturate(x, 0, math.MaxUint32)), poison), true
	case isa.Flt32ToFlt16:
		return whole(uint32(fp.Half.Encode(x, fp.Nearest)), poison), true
	case isa.Flt16ToFlt32:
		result, poison = fp.Half.Decode(uint64(a.Bits&0xffff)), poison&0xffff
	case isa.Sin, isa.Cos:
		return trigonometric(op, family, x, poison), true
	default:
		var ok bool
		if result, ok = unary(op, x); !ok {
			return word{}, false
		}
	}
	return whole(rounded(result), poison), true
}

func pick(cond bool, x, y float64) float64 {
	if cond {
		return x
	}
	return y
}

func saturate(x, lo, hi float64) int64 { return int64(pick(math.IsNaN(x), 0, max(lo, min(x, hi)))) }

// trigonometric takes radians from -π to π on R600, and turns on the later chips.
func trigonometric(op isa.Op, family isa.Family, x float64, poison uint32) word {
	if family != isa.R600 {
		x = math.Mod(x, 1) * 2 * math.Pi
	} else if math.Abs(x) > float64(float32(math.Pi)) {
		poison = allBits
	}
	sin, cos := math.Sincos(x)
	return whole(rounded(pick(op == isa.Sin, sin, cos)), poison)
}

func unary(op isa.Op, x float64) (float64, bool) {
	var result float64
	switch op {
	case isa.Fract:
		result = x - math.Floor(x)
	case isa.Trunc:
		result = math.Trunc(x)
	case isa.Ceil:
		result = math.Ceil(x)
	case isa.RndNE:
		result = math.RoundToEven(x)
	case isa.Floor:
		result = math.Floor(x)
	case isa.Exp:
		result = math.Exp2(x)
	case isa.Log, isa.LogClamped:
		result = math.Log2(x)
	case isa.Recip, isa.RecipClamped, isa.RecipFF:
		result = 1 / x
	case isa.RecipSqrt, isa.RecipSqrtClamped, isa.RecipSqrtFF:
		result = 1 / math.Sqrt(x)
	case isa.Sqrt:
		result = math.Sqrt(x)
	default:
		return 0, false
	}
	switch {
	case !math.IsInf(result, 0):
	case op == isa.RecipClamped, op == isa.RecipSqrtClamped, op == isa.LogClamped && result < 0:
		result = math.Copysign(math.MaxFloat32, result)
	case op == isa.RecipFF, op == isa.RecipSqrtFF:
		result = math.Copysign(0, result)
	}
	return result, true
}

// modify applies an instruction's output modifier, and then its clamp.
func modify(result word, in *isa.ALU) word {
	x := float(result) * [...]float64{1, 2, 4, 0.5}[in.Omod&3]
	if in.Clamp {
		x = pick(x > 0, min(x, 1), 0)
	}
	return whole(rounded(x), result.Poison)
}

// reduce returns one slot's result of an operation that reads the sources of all four.
func (w *wave) reduce(op isa.Op, slot, lane int) (word, bool) {
	var src [2][4]float64
	poison := uint32(0)
	for i := range op.Info().Sources {
		for c := range src[i] {
			src[i][c], poison = float(w.sources[c][i][lane]), poison|w.sources[c][i][lane].Poison
		}
	}
	result := 0.0
	switch op {
	case isa.Dot4, isa.Dot4IEEE:
		for c := range src[0] {
			result += product(src[0][c], src[1][c], op == isa.Dot4IEEE)
		}
	case isa.Max4:
		result = max(src[0][0], src[0][1], src[0][2], src[0][3])
	case isa.Cube:
		// The sources are a direction's zzxy and yxzz.
		result = cube(src[1][1], src[1][0], src[0][0])[slot]
	default:
		return word{}, false
	}
	return whole(rounded(result), poison), true
}

// cube returns, for a direction, the coordinates t and s on the face that it meets, twice its major axis, and that face.
func cube(x, y, z float64) [4]float64 {
	switch {
	case math.Abs(z) >= math.Abs(x) && math.Abs(z) >= math.Abs(y):
		return [4]float64{-y, pick(z < 0, -x, x), 2 * z, pick(z < 0, 5, 4)}
	case math.Abs(y) >= math.Abs(x):
		return [4]float64{pick(y < 0, -z, z), x, 2 * y, pick(y < 0, 3, 2)}
	}
	return [4]float64{-y, pick(x < 0, z, -z), 2 * x, pick(x < 0, 1, 0)}
}
