package alu

import (
	"math"
	"strings"

	"github.com/wavec/wavec/sim/internal/fp"
)

// converter converts one value.
type converter func(x uint64, m Mode) uint64

// conversion returns the operations whose mnemonics end in a result type and a source type.
func conversion(name string, v Variant) Function {
	rest, from := cutSuffix(name)
	stem, to := cutSuffix(rest)
	if k := irregularConversion(name, v); k != nil {
		return Function{k, ByMode}
	}
	if stem == "cvt_scalef32" || stem == "cvt_scalef32_pk" {
		return Function{Run: scaled(stem != "cvt_scalef32", v.FormatNamed(to), v.FormatNamed(from), typeBits(to), typeBits(from))}
	}
	method, ok := strings.CutPrefix(stem, "cvt")
	if !ok {
		return Function{}
	}
	method, packed := strings.CutPrefix(strings.TrimPrefix(method, "_"), "pk")
	convert := v.converter(strings.TrimPrefix(method, "_"), to, from)
	if convert == nil {
		return Function{}
	}
	var fn floatFunc
	switch width := typeBits(to); {
	case !packed:
		fn = func(a, _, _ uint64, m Mode) uint64 { return convert(a, m) }
	case width == 32: // two bytes to two floats
		fn = func(a, _, _ uint64, m Mode) uint64 { return convert(a&0xff, m) | convert(a>>8&0xff, m)<<32 }
	default:
		fn = func(a, b, _ uint64, m Mode) uint64 { return convert(a, m)&(1<<width-1) | convert(b, m)<<width }
	}
	if to == "bf16" || from == "bf16" {
		return Function{Run: values(fn)}
	}
	return Function{values(fn), ByMode}
}

func typeBits(name string) uint8 { return intNamed("b" + strings.TrimLeft(name, "bfpiu")).bits }

func (v Variant) converter(method, to, from string) converter {
	toFloat, fromFloat, toInt, fromInt := v.FormatNamed(to), v.FormatNamed(from), intNamed(to), intNamed(from)
	switch {
	case toFloat != fp.None && fromFloat != fp.None && (method == "" || method == "rtz"):
		return betweenFloats(toFloat, fromFloat, method == "rtz")
	case toFloat != fp.None && fromInt.bits != 0 && method == "":
		return func(x uint64, m Mode) uint64 { return toFloat.Encode(float64(fromInt.extend(x)), m.Rounding(toFloat)) }
	case toInt.bits != 0 && fromInt.bits != 0 && method == "":
		return func(x uint64, _ Mode) uint64 { return uint64(toInt.saturate(fromInt.extend(x))) }
	case toInt.bits != 0 && fromFloat != fp.None:
		if whole := wholeNumber(method, toInt); whole != nil {
			return func(x uint64, _ Mode) uint64 { return toInt.fromFloat(whole(fromFloat.Decode(x))) }
		}
	}
	return nil
}

func betweenFloats(to, from fp.Format, towardZero bool) converter {
	return func(x uint64, m Mode) uint64 {
		switch {
		case towardZero:
			return to.Encode(from.Decode(x), fp.TowardZero)
		case to == fp.BFloat:
			return to.Encode(from.Decode(x), fp.Nearest)
		case to >= fp.FP8:
			return toByte(to, from.Decode(x), fp.Nearest, m)
		}
		return to.Encode(from.Decode(x), m.Rounding(to))
	}
}

// toByte encodes x in an 8-bit format, saturating if the mode says so.
func toByte(f fp.Format, x float64, r fp.Rounding, m Mode) uint64 {
	limit := f.Decode(f.Largest())
	if f == fp.FP4 && x != x {
		x = math.Copysign(limit, x)
	}
	if f == fp.FP4 || m&HalfOverflow != 0 && (!math.IsInf(x, 0) || f < fp.FP8NoNegZero) {
		x = min(max(x, -limit), limit)
	}
	return f.Encode(x, r)
}

// scaled converts one or two values between a tiny format and a wider one. The tiny
// values count in units of the power of two in the last source.
func scaled(two bool, to, from fp.Format, toBits, fromBits uint8) Kernel {
	return values(func(a, b, c uint64, m Mode) (result uint64) {
		if fromBits == 32 { // each has a source of its own
			a, b = a|b<<32, c
		}
		unit := math.Ldexp(1, fp.Single.Exponent(b)-fp.Single.Bias())
		if fp.Single.Abs(b) >= fp.Single.Inf() {
			unit = math.NaN()
		}
		for i := range uint8(1 + bit(two)) {
			if x := from.Decode(a >> (i * fromBits) & (1<<fromBits - 1)); toBits <= 8 {
				result |= toByte(to, x/unit, fp.Nearest, m) << (i * toBits)
			} else {
				result |= to.Encode(x*unit, fp.Nearest) << (i * toBits)
			}
		}
		return result
	})
}

func wholeNumber(method string, t intType) func(float64) float64 {
	switch method {
	case "":
		return math.Trunc
	case "flr":
		return math.Floor
	case "rpi":
		return func(x float64) float64 { return math.Floor(x + 0.5) }
	case "norm":
		_, hi := t.limits()
		return func(x float64) float64 { return math.RoundToEven(max(x, -1) * float64(hi)) }
	}
	return nil
}

// fromFloat saturates x, and takes a NaN for zero.
func (t intType) fromFloat(x float64) uint64 {
	if x != x {
		return 0
	}
	lo, hi := t.limits()
	return uint64(int64(min(max(x, float64(lo)), float64(hi))))
}

func irregularConversion(name string, v Variant) Kernel {
	u8, i8 := intType{8, false}, intType{8, true}
	switch name {
	case "cvt_f32_ubyte0", "cvt_f32_ubyte1", "cvt_f32_ubyte2", "cvt_f32_ubyte3":
		at := (name[len(name)-1] - '0') * 8
		return dwords(func(a, _, _ uint32) uint32 { return math.Float32bits(float32(uint8(a >> at))) })
	case "cvt_off_f32_i4":
		return dwords(func(a, _, _ uint32) uint32 { return math.Float32bits(float32(int32(a<<28)>>28) / 16) })
	case "cvt_pk_u8_f32", "cvt_pkaccum_u8_f32":
		return dwords(func(a, b, c uint32) uint32 {
			at := b & 3 * 8
			return c&^(0xff<<at) | uint32(u8.fromFloat(math.RoundToEven(float64(single(a)))))<<at
		})
	case "sat_pk_u8_i16":
		return dwords(func(a, _, _ uint32) uint32 {
			return uint32(u8.saturate(int64(int16(a))) | u8.saturate(int64(int16(a>>16)))<<8)
		})
	case "ashr_pk_i8_i32":
		return shiftAndPack(i8)
	case "ashr_pk_u8_i32":
		return shiftAndPack(u8)
	case "cvt_sr_fp8_f32", "cvt_sr_bf8_f32", "cvt_sr_f16_f32", "cvt_sr_bf16_f32":
		f := v.FormatNamed(name[len("cvt_sr_") : len(name)-len("_f32")])
		return values(func(a, seed, _ uint64, m Mode) uint64 { return roundStochastically(f, a, seed, m) })
	}
	return nil
}

func shiftAndPack(t intType) Kernel {
	return dwords(func(a, b, c uint32) uint32 {
		return uint32(t.saturate(int64(int32(a)>>(c&31)))&0xff | t.saturate(int64(int32(b)>>(c&31)))<<8)
	})
}

// roundStochastically adds the top of the seed below the last place of the result, and truncates.
// The manuals spell that out for the 8-bit formats only.
func roundStochastically(f fp.Format, a, seed uint64, m Mode) uint64 {
	x := fp.Single.Decode(a)
	lastPlace := max(fp.Single.Exponent(a)-127, 1-f.Bias()) - f.MantissaBits()
	noise := float64(seed>>(9+f.MantissaBits())) / float64(uint64(1)<<(23-f.MantissaBits()))
	units := math.Trunc(math.Ldexp(x, -lastPlace) + math.Copysign(noise, x))
	if f < fp.FP8 {
		m = 0
	}
	return toByte(f, math.Ldexp(units, lastPlace), fp.Nearest, m)
}
