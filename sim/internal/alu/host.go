package alu

import (
	"math"

	"github.com/wavec/wavec/sim/internal/fp"
)

// withFastPath lets the host compute the commonest operations, and falls back on the
// exact kernel for another rounding mode or when a NaN turns up.
func withFastPath(stem string, f fp.Format, exact Kernel) Kernel {
	var fast Kernel
	switch f {
	case fp.Single:
		fast = hostSingle(stem)
	case fp.Double:
		fast = hostDouble(stem)
	}
	if fast == nil {
		return exact
	}
	return func(o *Operands) {
		fast(o)
		// Of a double, only the high dword is looked at, which takes infinity for a NaN.
		top, largest := o.Dst.Lo, uint32(fp.Single.Inf())
		if f == fp.Double {
			top, largest = o.Dst.Hi, uint32(fp.Double.Largest()>>32)
		}
		var nan uint32
		for _, x := range top[:o.N] {
			nan |= largest - x&0x7fffffff
		}
		if int32(nan) < 0 || o.Mode.Rounding(f) != fp.Nearest {
			exact(o)
		}
	}
}

func single(bits uint32) float32 { return math.Float32frombits(bits) }

func hostSingle(stem string) Kernel {
	switch stem {
	case "add":
		return func(o *Operands) {
			each32(o, func(a, b, _ uint32) uint32 { return math.Float32bits(single(a) + single(b)) })
		}
	case "sub":
		return func(o *Operands) {
			each32(o, func(a, b, _ uint32) uint32 { return math.Float32bits(single(a) - single(b)) })
		}
	case "subrev":
		return func(o *Operands) {
			each32(o, func(a, b, _ uint32) uint32 { return math.Float32bits(single(b) - single(a)) })
		}
	case "mul":
		return func(o *Operands) {
			each32(o, func(a, b, _ uint32) uint32 { return math.Float32bits(single(a) * single(b)) })
		}
	case "mad", "mac", "madak", "madmk":
		return func(o *Operands) {
			each32(o, func(a, b, c uint32) uint32 {
				product := math.Float32bits(single(a) * single(b))
				if product&0x7f800000 == 0 {
					product &= 1 << 31
				}
				return math.Float32bits(single(product) + single(c))
			})
		}
	case "fma", "fmac", "fmaak", "fmamk":
		return func(o *Operands) {
			each32(o, func(a, b, c uint32) uint32 {
				product, addend := float64(single(a))*float64(single(b)), float64(single(c))
				sum := product + addend
				// Rounding twice can go wrong only from halfway between two floats, or among denormals.
				if bits := math.Float64bits(sum); bits&(1<<29-1) == 1<<28 || bits<<1-1 < (1023-126)<<53 {
					sum = fp.SumToOdd(product, addend)
				}
				return math.Float32bits(float32(sum))
			})
		}
	}
	return nil
}

func hostDouble(stem string) Kernel {
	var f func(a, b, c float64) float64
	switch stem {
	case "add":
		f = func(a, b, _ float64) float64 { return a + b }
	case "mul":
		f = func(a, b, _ float64) float64 { return a * b }
	case "fma", "fmac":
		f = func(a, b, c float64) float64 { return math.FMA(a, b, c) } // as a value, math.FMA is done in software
	default:
		return nil
	}
	return func(o *Operands) {
		a, b, c, d := o.Src[0], o.Src[1], o.Src[2], o.Dst
		for i := range o.N {
			d.set(i, math.Float64bits(f(math.Float64frombits(a.at(i)), math.Float64frombits(b.at(i)), math.Float64frombits(c.at(i)))))
		}
	}
}
