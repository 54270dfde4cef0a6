package alu

import (
	"math"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/fp"
)

// floatFunc computes one lane from the bits of its sources.
type floatFunc func(a, b, c uint64, m Mode) uint64

// float returns the operation with the given stem on format f.
func float(stem string, f fp.Format, v Variant) Function {
	if cond, ok := cutCompare(stem); ok {
		return compareFloats(cond, f)
	}
	if f == fp.Half { // gfx9's legacy forms differ only in the upper half of the result
		stem = strings.TrimSuffix(stem, "_legacy")
	}
	if fn := division(stem, f); fn.Run != nil {
		return fn
	}
	if fn := approximation(stem, f, v); fn.Run != nil {
		return fn
	}
	if fn := selection(stem, f, v); fn != nil {
		if v.Chip.Gen() < chip.GFX9 {
			return Function{Run: values(fn)}
		}
		return Function{values(fn), ByMode}
	}
	if fn := unfused(stem, f); fn != nil {
		return Function{withFastPath(stem, f, values(fn)), Flushed}
	}
	if fn := rounded(stem, f); fn != nil {
		return Function{withFastPath(stem, f, values(fn)), ByMode}
	}
	for _, find := range []func(string, fp.Format) floatFunc{parts, graphics} {
		if fn := find(stem, f); fn != nil {
			return Function{values(fn), ByMode}
		}
	}
	return Function{}
}

// finish gives the result of an operation its proper NaN: the first NaN among the sources,
// made quiet, or else that of an invalid operation.
func finish(f fp.Format, result, a, b, c uint64) uint64 {
	switch {
	case !f.IsNaN(result):
		return result
	case f.IsNaN(a):
		return a | f.Quiet()
	case f.IsNaN(b):
		return b | f.Quiet()
	case f.IsNaN(c):
		return c | f.Quiet()
	}
	return f.Invalid()
}

func fma(f fp.Format, a, b, c uint64, scale int, m Mode) uint64 {
	return finish(f, f.FMA(f.Decode(a), f.Decode(b), f.Decode(c), scale, m.Rounding(f)), a, b, c)
}

func one(f fp.Format) uint64 { return uint64(f.Bias()) << f.MantissaBits() }

func add(f fp.Format, a, b uint64, m Mode) uint64 { return fma(f, a, one(f), b, 0, m) }

func sub(f fp.Format, a, b uint64, m Mode) uint64 {
	if !f.IsNaN(b) {
		b ^= f.Sign()
	}
	return add(f, a, b, m)
}

// mul adds a zero of the product's sign, which changes nothing.
func mul(f fp.Format, a, b uint64, m Mode) uint64 { return fma(f, a, b, (a^b)&f.Sign(), 0, m) }

// mulLegacy follows DirectX 9, where zero times anything is zero.
func mulLegacy(f fp.Format, a, b uint64, m Mode) uint64 {
	if f.Abs(a) == 0 || f.Abs(b) == 0 {
		return 0
	}
	return mul(f, a, b, m)
}

func ldexp(f fp.Format, a uint64, scale int, m Mode) uint64 {
	return fma(f, a, one(f), a&f.Sign(), scale, m)
}

func rounded(stem string, f fp.Format) floatFunc {
	switch stem {
	case "add":
		return func(a, b, _ uint64, m Mode) uint64 { return add(f, a, b, m) }
	case "sub":
		return func(a, b, _ uint64, m Mode) uint64 { return sub(f, a, b, m) }
	case "subrev":
		return func(a, b, _ uint64, m Mode) uint64 { return sub(f, b, a, m) }
	case "mul":
		return func(a, b, _ uint64, m Mode) uint64 { return mul(f, a, b, m) }
	case "mul_legacy":
		return func(a, b, _ uint64, m Mode) uint64 { return mulLegacy(f, a, b, m) }
	case "fma", "fmac", "fmaak", "fmamk":
		return func(a, b, c uint64, m Mode) uint64 { return fma(f, a, b, c, 0, m) }
	case "fma_legacy", "fmac_legacy":
		return func(a, b, c uint64, m Mode) uint64 {
			if f.Abs(a) == 0 || f.Abs(b) == 0 {
				return c
			}
			return fma(f, a, b, c, 0, m)
		}
	case "ldexp":
		exponent := intType{32, true}
		if f == fp.Half {
			exponent.bits = 16
		}
		return func(a, b, _ uint64, m Mode) uint64 { return ldexp(f, a, int(exponent.extend(b)), m) }
	}
	return nil
}

// unfused returns the multiply-adds that round twice and know no denormals.
func unfused(stem string, f fp.Format) floatFunc {
	switch stem {
	case "mad", "mac", "madak", "madmk":
		return func(a, b, c uint64, m Mode) uint64 { return add(f, f.Flush(mul(f, a, b, m)), c, m) }
	case "mad_legacy", "mac_legacy":
		return func(a, b, c uint64, m Mode) uint64 { return add(f, f.Flush(mulLegacy(f, a, b, m)), c, m) }
	}
	return nil
}

func unary(f fp.Format, fn func(float64) float64) floatFunc {
	return func(a, _, _ uint64, _ Mode) uint64 { return finish(f, f.Encode(fn(f.Decode(a)), fp.Nearest), a, 0, 0) }
}

// parts returns the operations that take a number apart.
func parts(stem string, f fp.Format) floatFunc {
	switch stem {
	case "trunc":
		return unary(f, math.Trunc)
	case "ceil":
		return unary(f, math.Ceil)
	case "floor":
		return unary(f, math.Floor)
	case "rndne":
		return unary(f, math.RoundToEven)
	case "fract":
		floor := unary(f, math.Floor)
		return func(a, _, _ uint64, m Mode) uint64 {
			if x := sub(f, a, floor(a, 0, 0, m), m); x != one(f) {
				return x
			}
			return one(f) - 1
		}
	case "frexp_mant":
		return unary(f, func(x float64) float64 { mant, _ := math.Frexp(x); return mant })
	case "frexp_exp_i32", "frexp_exp_i16":
		return func(a, _, _ uint64, _ Mode) uint64 { _, exp := math.Frexp(f.Decode(a)); return uint64(exp) }
	case "pack_b32":
		return func(a, b, _ uint64, _ Mode) uint64 { return a | b<<16 }
	}
	return nil
}

// approximation returns the transcendental operations. Those on f16 and f32 round correctly,
// which is within their stated 1 ULP. Those on f64 keep only the 2²⁹ ULP that the manuals
// promise, so that code which leaves out the refinement gives a wrong result here too.
func approximation(stem string, f fp.Format, v Variant) Function {
	stem, clamped := strings.CutSuffix(stem, "_clamp")
	stem, legacy := strings.CutSuffix(stem, "_legacy")
	host := transcendental(stem, v)
	if host == nil {
		return Function{}
	}
	fn, denormals := unary(f, host), ByMode
	if f == fp.Single && stem != "sin" && stem != "cos" {
		denormals = Flushed
	}
	zeroForInf := legacy && stem[0] == 'r'
	return Function{values(func(a, _, _ uint64, m Mode) uint64 {
		x := fn(a, 0, 0, m)
		switch infinite := f.Abs(x) == f.Inf(); {
		case infinite && clamped:
			return x - 1
		case infinite && zeroForInf:
			return x & f.Sign()
		case f == fp.Double && !f.IsNaN(x) && !f.IsDenormal(x):
			return x &^ (1<<27 - 1)
		}
		return x
	}), denormals}
}

func transcendental(stem string, v Variant) func(float64) float64 {
	switch stem {
	case "rcp", "rcp_iflag":
		return func(x float64) float64 { return 1 / x }
	case "rsq":
		return func(x float64) float64 { return 1 / math.Sqrt(x) }
	case "sqrt":
		return math.Sqrt
	case "exp":
		return math.Exp2
	case "log":
		return func(x float64) float64 {
			if x > 0.5 && x < 2 { // where math.Log2 cancels
				return math.Log(x) * math.Log2E
			}
			return math.Log2(x)
		}
	case "sin", "cos":
		quarter, reduced := float64(bit(stem == "cos"))/4, v.Chip.Has(chip.TrigReducedRange)
		return func(x float64) float64 {
			if reduced && math.Abs(x) > 256 && !math.IsInf(x, 0) {
				x = 0
			}
			return sinTurns(x, quarter)
		}
	}
	return nil
}

// sinTurns returns sin(2π(x+phase)), exactly at multiples of a quarter turn.
func sinTurns(x, phase float64) float64 {
	if x == 0 && phase == 0 {
		return x
	}
	x = x - math.Round(x) + phase
	if math.Abs(x) > 0.25 {
		x = math.Copysign(0.5, x) - x
	}
	return math.Sin(2 * math.Pi * x)
}

// graphics returns the cube map and lighting operations.
func graphics(stem string, f fp.Format) floatFunc {
	if stem == "mullit" {
		return func(a, b, c uint64, m Mode) uint64 {
			lowest := f.Sign() | f.Largest()
			if f.Decode(b) > f.Decode(lowest) && f.Decode(c) > 0 {
				return mulLegacy(f, a, b, m)
			}
			return lowest
		}
	}
	part, isCube := strings.CutPrefix(stem, "cube")
	if !isCube {
		return nil
	}
	index := strings.Index("id sc tc ma", part) / 3
	return func(a, b, c uint64, _ Mode) uint64 {
		return f.Encode(cubeFace(f.Decode(a), f.Decode(b), f.Decode(c))[index], fp.Nearest)
	}
}

// cubeFace returns the face, the two coordinates on it, and twice the major axis.
func cubeFace(x, y, z float64) [4]float64 {
	negative := func(axis float64) float64 { return float64(bit(axis < 0)) }
	switch {
	case math.Abs(z) >= math.Abs(x) && math.Abs(z) >= math.Abs(y):
		return [4]float64{4 + negative(z), x * (1 - 2*negative(z)), -y, 2 * z}
	case math.Abs(y) >= math.Abs(x):
		return [4]float64{2 + negative(y), x, z * (1 - 2*negative(y)), 2 * y}
	}
	return [4]float64{negative(x), z * (2*negative(x) - 1), -y, 2 * x}
}
