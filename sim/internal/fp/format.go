// Package fp converts and rounds the floating-point formats of AMD GPUs.
//
// Arithmetic happens in float64. A result that is bound for a narrower format is first
// rounded to odd, so that rounding it a second time, in any direction, is exact.
package fp

import "math"

// Format is a binary floating-point format.
type Format uint8

// The formats. The 8-bit ones come in the OCP flavour, and in gfx942's, which has no negative zero.
const (
	None Format = iota
	Half
	BFloat
	Single
	Double
	FP8
	BF8
	// These three have neither infinities nor NaNs: encode only what is in range.
	FP6
	BF6
	FP4
	FP8NoNegZero
	BF8NoNegZero
)

// Rounding is a rounding direction, numbered as in the MODE register.
type Rounding uint8

// The rounding directions.
const (
	Nearest Rounding = iota
	Up
	Down
	TowardZero
)

type layout struct {
	exp, mant uint8
	bias      int16
	largest   uint64 // the greatest finite value's bits
}

var layouts = [...]layout{
	Half:         {5, 10, 15, 0x7bff},
	BFloat:       {8, 7, 127, 0x7f7f},
	Single:       {8, 23, 127, 0x7f7fffff},
	Double:       {11, 52, 1023, 0x7fefffffffffffff},
	FP8:          {4, 3, 7, 0x7e},
	BF8:          {5, 2, 15, 0x7b},
	FP6:          {2, 3, 1, 0x1f},
	BF6:          {3, 2, 3, 0x1f},
	FP4:          {2, 1, 1, 7},
	FP8NoNegZero: {4, 3, 8, 0x7f},
	BF8NoNegZero: {5, 2, 16, 0x7f},
}

// Sign returns the sign bit.
func (f Format) Sign() uint64 { return 1 << (layouts[f].exp + layouts[f].mant) }

// MantissaBits returns the number of stored mantissa bits.
func (f Format) MantissaBits() int { return int(layouts[f].mant) }

// Bias returns the exponent field of 1.0.
func (f Format) Bias() int { return int(layouts[f].bias) }

// Largest returns the bits of the greatest finite value.
func (f Format) Largest() uint64 { return layouts[f].largest }

// Inf returns the bits of infinity, in a format that has one.
func (f Format) Inf() uint64 { return f.Largest() + 1 }

// Quiet returns the bit that makes a NaN quiet.
func (f Format) Quiet() uint64 { return 1 << (layouts[f].mant - 1) }

// Invalid returns the NaN that an invalid operation gives.
func (f Format) Invalid() uint64 { return f.Sign() | f.Inf() | f.Quiet() }

// Abs returns bits without its sign.
func (f Format) Abs(bits uint64) uint64 { return bits & (f.Sign() - 1) }

// Exponent returns the exponent field of bits.
func (f Format) Exponent(bits uint64) int { return int(f.Abs(bits) >> layouts[f].mant) }

// IsNaN reports whether bits is a NaN, in a format that has infinities.
func (f Format) IsNaN(bits uint64) bool { return f.Abs(bits) > f.Inf() }

// IsSignaling reports whether bits is a signaling NaN.
func (f Format) IsSignaling(bits uint64) bool { return f.IsNaN(bits) && bits&f.Quiet() == 0 }

// IsDenormal reports whether bits is a denormal.
func (f Format) IsDenormal(bits uint64) bool { return f.Exponent(bits) == 0 && f.Abs(bits) != 0 }

// Flush turns a denormal into a zero of the same sign.
func (f Format) Flush(bits uint64) uint64 {
	if f.Exponent(bits) == 0 {
		return bits & f.Sign()
	}
	return bits
}

func (f Format) hasNegZero() bool { return f < FP8NoNegZero }

// Decode returns the value of bits. A NaN keeps its sign and payload.
func (f Format) Decode(bits uint64) float64 {
	switch f {
	case Single:
		return float64(math.Float32frombits(uint32(bits)))
	case Double:
		return math.Float64frombits(bits)
	}
	return f.decodeNarrow(bits)
}

func (f Format) decodeNarrow(bits uint64) float64 {
	l := layouts[f]
	abs, exp := f.Abs(bits), f.Exponent(bits)
	mant := abs & (1<<l.mant - 1)
	var sign uint64
	if bits&f.Sign() != 0 {
		sign = Double.Sign()
	}
	switch {
	case !f.hasNegZero() && abs == 0 && sign != 0:
		return math.Float64frombits(Double.Invalid())
	case abs > l.largest:
		return math.Float64frombits(sign | Double.Inf() | mant<<(52-l.mant))
	case exp == 0:
		return math.Float64frombits(sign | math.Float64bits(math.Ldexp(float64(mant), 1-int(l.bias)-int(l.mant))))
	}
	return math.Float64frombits(sign | uint64(exp-int(l.bias)+1023)<<52 | mant<<(52-l.mant))
}

// Encode rounds x to the format. A NaN becomes quiet, and an overflow in a format without
// infinities gives its NaN.
func (f Format) Encode(x float64, r Rounding) uint64 {
	switch {
	case f == Single && r == Nearest && x == x:
		return uint64(math.Float32bits(float32(x)))
	case f == Double && x == x:
		return math.Float64bits(x)
	}
	var sign uint64
	if math.Signbit(x) {
		sign = f.Sign()
	}
	abs := f.encodeMagnitude(x, r)
	switch {
	case f.hasNegZero():
		return sign | abs
	case abs > f.Largest():
		return f.Sign()
	case abs == 0:
		return 0
	}
	return sign | abs
}

func (f Format) encodeMagnitude(x float64, r Rounding) uint64 {
	l := layouts[f]
	away := r == Up && x > 0 || r == Down && x < 0
	switch {
	case x != x:
		return f.Inf() | f.Quiet() | math.Float64bits(x)&(1<<52-1)>>(52-l.mant)
	case math.IsInf(x, 0):
		return f.Inf()
	}
	minExp := 1 - int(l.bias)
	exp := max(Double.Exponent(math.Float64bits(x))-1023, minExp)
	units := math.Ldexp(math.Abs(x), int(l.mant)-exp)
	switch {
	case r == Nearest:
		units = math.RoundToEven(units)
	case away:
		units = math.Ceil(units)
	}
	// The leading one of units carries into the exponent field.
	abs := uint64(exp-minExp)<<l.mant + uint64(units)
	if r == Nearest || away {
		return min(abs, f.Inf())
	}
	return min(abs, l.largest)
}

// Class returns the number of the bit that v_cmp_class tests for bits.
func (f Format) Class(bits uint64) int {
	magnitude := 2
	switch abs := f.Abs(bits); {
	case f.IsSignaling(bits):
		return 0
	case f.IsNaN(bits):
		return 1
	case abs == f.Inf():
		magnitude = 3
	case abs == 0:
		magnitude = 0
	case f.IsDenormal(bits):
		magnitude = 1
	}
	if bits&f.Sign() != 0 {
		return 5 - magnitude
	}
	return 6 + magnitude
}
