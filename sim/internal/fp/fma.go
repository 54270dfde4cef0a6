package fp

import (
	"math"
	"math/big"
)

// FMA returns the bits of (a×b + c) × 2^scale, rounded once. a, b and c are values of format f,
// or of any narrow format if f is narrow.
func (f Format) FMA(a, b, c float64, scale int, r Rounding) uint64 {
	var x float64
	switch {
	case f != Double:
		// Nothing narrow survives a larger scale, and float64 holds this one.
		x = SumToOdd(a*b, c)
		if scale != 0 {
			x = math.Ldexp(x, min(max(scale, -500), 500))
		}
	case r == Nearest && scale == 0 || !finite(a) || !finite(b) || !finite(c):
		x = math.FMA(a, b, c)
	default:
		x = exactFMA(a, b, c, scale, r)
	}
	if x == 0 && r == Down && (math.Signbit(a) != math.Signbit(b)) != math.Signbit(c) && (f != Double || math.FMA(a, b, c) == 0) {
		return f.Sign() // terms that cancel
	}
	return f.Encode(x, r)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// SumToOdd returns a+b, with the last bit set if the sum is inexact.
func SumToOdd(a, b float64) float64 {
	sum := a + b
	fromB := sum - a
	lost := (a - (sum - fromB)) + (b - fromB)
	bits := math.Float64bits(sum)
	if lost == 0 || lost != lost || bits&1 != 0 {
		return sum
	}
	if (lost > 0) == (sum > 0) {
		return math.Float64frombits(bits + 1)
	}
	return math.Float64frombits(bits - 1)
}

func exactFMA(a, b, c float64, scale int, r Rounding) float64 {
	const exponentSpan = 4400 // bits between the largest and the smallest term
	x := new(big.Float).SetPrec(exponentSpan).Mul(big.NewFloat(a), big.NewFloat(b))
	x.Add(x, big.NewFloat(c))
	nearest, side := x.SetMantExp(x, min(max(scale, -exponentSpan), exponentSpan)).Float64()
	if r == TowardZero {
		r = Up
		if x.Sign() > 0 {
			r = Down
		}
	}
	switch {
	case r == Up && side == big.Below:
		return math.Nextafter(nearest, math.Inf(1))
	case r == Down && side == big.Above:
		return math.Nextafter(nearest, math.Inf(-1))
	}
	return nearest
}
