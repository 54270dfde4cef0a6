package fp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestKnownValues(t *testing.T) {
	for _, test := range []struct {
		format Format
		bits   uint64
		value  float64
	}{
		{Half, 0x3c00, 1}, {Half, 0xfbff, -65504}, {Half, 1, 0x1p-24}, {Half, 0x7c00, math.Inf(1)},
		{BFloat, 0xc049, -3.140625}, {BFloat, 1, 0x1p-133},
		{FP8, 0x7e, 448}, {FP8, 1, 0x1p-9}, {BF8, 0x7b, 57344}, {BF8, 1, 0x1p-16},
		{FP8NoNegZero, 0x7f, 240}, {FP8NoNegZero, 1, 0x1p-10}, {BF8NoNegZero, 0x7f, 57344}, {BF8NoNegZero, 1, 0x1p-17},
	} {
		if got := test.format.Decode(test.bits); got != test.value {
			t.Errorf("format %d: %#x is %v, want %v", test.format, test.bits, got, test.value)
		}
	}
}

// TestRoundingBetweenNeighbours rounds values just below, at and just above each midpoint.
func TestRoundingBetweenNeighbours(t *testing.T) {
	for _, f := range []Format{Half, BFloat, FP8, BF8, FP8NoNegZero, BF8NoNegZero} {
		for low := range f.Largest() {
			middle := (f.Decode(low) + f.Decode(low+1)) / 2
			for _, test := range []struct {
				value    float64
				rounding Rounding
				want     uint64
			}{
				{f.Decode(low), Up, low}, {middle, Nearest, low + low&1},
				{math.Nextafter(middle, 0), Nearest, low}, {math.Nextafter(middle, math.Inf(1)), Nearest, low + 1},
				{middle, Up, low + 1}, {middle, Down, low}, {middle, TowardZero, low}, {-middle, Down, f.Sign() | (low + 1)},
			} {
				if got := f.Encode(test.value, test.rounding); got != test.want {
					t.Fatalf("format %d, rounding %d: %v gives %#x, want %#x", f, test.rounding, test.value, got, test.want)
				}
			}
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	modes := [...]big.RoundingMode{Nearest: big.ToNearestEven, Up: big.ToPositiveInf, Down: big.ToNegativeInf, TowardZero: big.ToZero}
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range []Format{Half, Single, Double} {
		// Few mantissa bits make ties likely, and the exponents keep clear of overflow.
		pick := func(spread int) float64 {
			mantissa := random.Uint64() & random.Uint64() & random.Uint64() & (f.Quiet()<<1 - 1)
			exponent := uint64(f.Bias() + 2 - random.IntN(min(spread, f.Bias())))
			return f.Decode(random.Uint64()&f.Sign() | exponent<<f.MantissaBits() | mantissa)
		}
		for range 20000 {
			a, b, c, r := pick(4), pick(4), pick(120), Rounding(random.IntN(4))
			product := new(big.Float).SetPrec(200).Mul(big.NewFloat(a), big.NewFloat(b))
			want, _ := new(big.Float).SetPrec(uint(f.MantissaBits()+1)).SetMode(modes[r]).Add(product, big.NewFloat(c)).Float64()
			if got := f.FMA(a, b, c, 0, r); f.Decode(got) != want && f.Exponent(got) != 0 {
				t.Fatalf("format %d, rounding %d: %x × %x + %x = %x, want %x", f, r, a, b, c, f.Decode(got), want)
			}
		}
	}
}
