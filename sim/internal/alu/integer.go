package alu

import (
	"math"
	"math/bits"
	"strings"
)

// integer returns the operation with the given stem whose sources have type t.
func integer(stem string, t intType, v Variant) Kernel {
	saturate := v.Saturate
	if cond, ok := cutCompare(stem); ok {
		return compareIntegers(cond, t)
	}
	if k := carrying(stem, t, saturate); k != nil {
		return k
	}
	if k := differences(stem, t, v); k != nil {
		return k
	}
	result := t
	if before, suffix := cutSuffix(stem); intNamed(suffix).bits != 0 { // as in mad_u32_u24
		stem, result = before, intNamed(suffix)
	}
	f := arithmetic(strings.TrimSuffix(stem, "_legacy"), t)
	if f == nil {
		return nil
	}
	lo, hi := int64(math.MinInt64), int64(math.MaxInt64)
	if saturate && result.bits < 64 {
		lo, hi = result.limits()
	}
	return func(o *Operands) {
		a, b, c, d := o.Src[0], o.Src[1], o.Src[2], o.Dst
		for i := range o.N {
			x := f(t.extend(a.at(i)), t.extend(b.at(i)), result.extend(c.at(i)))
			d.set(i, uint64(min(max(x, lo), hi)))
		}
	}
}

// arithmetic returns a function that is exact, short of a product of two u32.
func arithmetic(stem string, t intType) func(a, b, c int64) int64 {
	count := int64(t.bits - 1)
	switch stem {
	case "add":
		return func(a, b, _ int64) int64 { return a + b }
	case "sub":
		return func(a, b, _ int64) int64 { return a - b }
	case "subrev":
		return func(a, b, _ int64) int64 { return b - a }
	case "mul", "mul_lo", "mad":
		return func(a, b, c int64) int64 { return a*b + c }
	case "mul_hi":
		return func(a, b, _ int64) int64 { return a * b >> 32 }
	case "min":
		return func(a, b, _ int64) int64 { return min(a, b) }
	case "max":
		return func(a, b, _ int64) int64 { return max(a, b) }
	case "min3":
		return func(a, b, c int64) int64 { return min(a, b, c) }
	case "max3":
		return func(a, b, c int64) int64 { return max(a, b, c) }
	case "med3":
		return func(a, b, c int64) int64 { return max(min(a, b), min(max(a, b), c)) }
	case "minmax":
		return func(a, b, c int64) int64 { return max(min(a, b), c) }
	case "maxmin":
		return func(a, b, c int64) int64 { return min(max(a, b), c) }
	case "lshl":
		return func(a, b, _ int64) int64 { return a << (b & count) }
	case "lshr":
		return func(a, b, _ int64) int64 { return int64(uint64(a) >> (b & count)) }
	case "ashr":
		return func(a, b, _ int64) int64 { return a >> (b & count) }
	case "lshlrev", "lshrrev", "ashrrev":
		f := arithmetic(stem[:4], t)
		return func(a, b, _ int64) int64 { return f(b, a, 0) }
	}
	return nil
}

// carrying returns the operations that write a carry mask.
func carrying(stem string, t intType, saturate bool) Kernel {
	switch stem {
	case "add_co", "addc_co":
		return saturating(withCarry(0, 1, 0), saturate, math.MaxUint32)
	case "sub_co", "subb_co":
		return saturating(withCarry(0, 1, math.MaxUint32), saturate, 0)
	case "subrev_co", "subbrev_co":
		return saturating(withCarry(1, 0, math.MaxUint32), saturate, 0)
	case "mad_u64", "mad_i64":
		return wideMad(t, saturate)
	}
	return nil
}

// withCarry adds two sources, or subtracts them if invert is all ones: a - b is a + ^b + 1, with the carries inverted.
func withCarry(first, second int, invert uint32) Kernel {
	return func(o *Operands) {
		a, b, d := o.Src[first].Lo, o.Src[second].Lo, o.Dst.Lo
		flip := -uint64(invert & 1)
		in, out := uint64(o.MaskIn)^flip, uint64(0)
		for i := range d[:o.N] {
			sum := uint64(a[i]) + uint64(b[i]^invert) + in&1
			d[i], in, out = uint32(sum), in>>1, out>>1|sum>>32<<63
		}
		o.MaskOut = LaneMask(out>>(MaxLanes-o.N) ^ flip)
	}
}

// saturating replaces, if asked to, each result that carried with limit.
func saturating(k Kernel, saturate bool, limit uint32) Kernel {
	if !saturate {
		return k
	}
	return func(o *Operands) {
		k(o)
		for i := range o.N {
			if o.MaskOut.Has(i) {
				o.Dst.Lo[i] = limit
			}
		}
	}
}

// wideMad multiplies two dwords and adds 64 bits. Its carry is bit 64 of the exact result.
func wideMad(t intType, saturate bool) Kernel {
	return func(o *Operands) {
		a, b, c, d := o.Src[0].Lo, o.Src[1].Lo, o.Src[2], o.Dst
		var mask LaneMask
		for i := range a[:o.N] {
			product := uint64(a[i]) * uint64(b[i])
			if t.signed {
				product = uint64(int64(int32(a[i])) * int64(int32(b[i])))
			}
			sum, top := bits.Add64(product, c.at(i), 0)
			overflow, limit := top != 0, uint64(math.MaxUint64)
			if t.signed {
				top ^= (product ^ c.at(i)) >> 63
				overflow, limit = top != sum>>63, math.MaxInt64+top
			}
			if saturate && overflow {
				sum = limit
			}
			d.set(i, sum)
			mask |= LaneMask(top) << (i & 63)
		}
		o.MaskOut = mask
	}
}

// differences returns the multimedia operations on packed bytes and words.
func differences(stem string, t intType, v Variant) Kernel {
	saturate := v.Saturate
	finish := func(x uint64) uint32 {
		if saturate {
			x = min(x, math.MaxUint32)
		}
		return uint32(x)
	}
	switch stem {
	case "sad", "msad":
		masked := stem == "msad"
		return dwords(func(a, b, c uint32) uint32 { return finish(sumOfDifferences(a, b, t, masked) + uint64(c)) })
	case "sad_hi":
		return dwords(func(a, b, c uint32) uint32 { return finish(sumOfDifferences(a, b, t, false)<<16 + uint64(c)) })
	case "qsad_pk_u16", "mqsad_pk_u16":
		masked := stem[0] == 'm'
		return values(func(a, b, c uint64, _ Mode) (result uint64) {
			for i := range 4 {
				sum := sumOfDifferences(uint32(a>>(8*i)), uint32(b), t, masked) + c>>(16*i)&0xffff
				if saturate {
					sum = min(sum, 0xffff)
				}
				result |= sum & 0xffff << (16 * i)
			}
			return result
		})
	case "mqsad_u32":
		return values(func(a, b, c uint64, _ Mode) uint64 {
			return uint64(finish(sumOfDifferences(uint32(a>>(8*v.Part)), uint32(b), t, true) + c))
		})
	case "lerp":
		return dwords(func(a, b, c uint32) (result uint32) {
			for at := 0; at < 32; at += 8 {
				result |= (a>>at&0xff + b>>at&0xff + c>>at&1) >> 1 << at
			}
			return result
		})
	}
	return nil
}

// sumOfDifferences skips, if masked, the elements where b is zero.
func sumOfDifferences(a, b uint32, t intType, masked bool) (sum uint64) {
	for at := uint8(0); at < 32; at += t.bits {
		x, y := uint64(a>>at)&t.mask(), uint64(b>>at)&t.mask()
		if !masked || y != 0 {
			sum += max(x, y) - min(x, y)
		}
	}
	return sum
}
