package alu

import (
	"math"

	"github.com/wavec/wavec/sim/internal/fp"
)

// division returns the steps of a correctly rounded division, and of range reduction.
func division(stem string, f fp.Format) Function {
	switch stem {
	case "div_scale":
		return Function{flagged(func(a, den, num uint64, _ bool, m Mode) (uint64, bool) {
			if f.Abs(den) == 0 || f.Abs(num) == 0 {
				return f.Invalid(), false
			}
			denScale, numScale := divisionScales(f, den, num)
			if a == den {
				return ldexp(f, a, denScale, m), denScale != numScale
			}
			return ldexp(f, a, numScale, m), denScale != numScale
		}), ByMode}
	case "div_fmas":
		return Function{flagged(func(a, b, quotient uint64, scaled bool, m Mode) (uint64, bool) {
			// The manuals give only an upward scale. Undoing v_div_scale takes both: a
			// large quotient was scaled down, and a small one up.
			scale := 0
			if scaled && f.Exponent(quotient) > f.Bias() {
				scale = divisionStep(f)
			} else if scaled {
				scale = -divisionStep(f)
			}
			return fma(f, a, b, quotient, scale, m), false
		}), OutputByMode}
	case "div_fixup":
		return Function{values(func(a, b, c uint64, _ Mode) uint64 { return fixQuotient(f, a, b, c) }), ByMode}
	case "trig_preop":
		return Function{values(func(a, b, _ uint64, _ Mode) uint64 { return segmentOfTwoOverPi(a, int(b&31)) }), ByMode}
	}
	return Function{}
}

func divisionStep(f fp.Format) int {
	if f == fp.Double {
		return 128
	}
	return 64
}

// divisionScales returns the powers of two that keep the refinement of num/den clear of denormals.
func divisionScales(f fp.Format, den, num uint64) (denScale, numScale int) {
	step, huge, tiny := divisionStep(f), 96, 23
	if f == fp.Double {
		huge, tiny = 768, 53
	}
	smallest := f.Decode(1 << f.MantissaBits())
	d, n := math.Abs(f.Decode(den)), math.Abs(f.Decode(num))
	tinyInverse, tinyQuotient := 1/d < smallest, n/d < smallest
	switch {
	case f.Exponent(num)-f.Exponent(den) >= huge:
		return step, 0
	case f.IsDenormal(den):
		return step, step
	case tinyInverse && tinyQuotient:
		return -step, 0 // the manuals say +step, which would overflow
	case tinyInverse:
		return -step, -step
	case tinyQuotient:
		return 0, step
	case f.Exponent(num) <= tiny:
		return step, step
	}
	return 0, 0
}

func fixQuotient(f fp.Format, quotient, den, num uint64) uint64 {
	sign, d, n := (den^num)&f.Sign(), f.Abs(den), f.Abs(num)
	switch {
	case f.IsNaN(num):
		return num | f.Quiet()
	case f.IsNaN(den):
		return den | f.Quiet()
	case d == n && (d == 0 || d == f.Inf()):
		return f.Invalid()
	case d == 0 || n == f.Inf():
		return sign | f.Inf()
	case d == f.Inf() || n == 0 || f.Exponent(num)-f.Exponent(den) < -f.Bias()-f.MantissaBits():
		return sign
	case f.IsNaN(quotient): // the refinement overflowed
		return sign | f.Inf()
	}
	return sign | f.Abs(quotient)
}

// twoOverPi holds the first 1201 bits of the fraction 2/π.
var twoOverPi = [...]uint64{
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
	0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
	0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
	0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
}

// segmentOfTwoOverPi returns the 53 bits of 2/π that matter to the given part of x·2/π.
func segmentOfTwoOverPi(x uint64, segment int) uint64 {
	exp := fp.Double.Exponent(x)
	start := segment*53 + max(exp-1077, 0)
	var digits uint64
	for i := start; i < start+53; i++ {
		digits <<= 1
		if i/64 < len(twoOverPi) {
			digits |= twoOverPi[i/64] >> (63 - i%64) & 1
		}
	}
	scale := -53 - start
	if exp >= 1968 {
		scale += 128
	}
	return fp.Double.FMA(float64(digits), 1, 0, scale, fp.TowardZero)
}
