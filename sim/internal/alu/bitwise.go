package alu

import (
	"math/bits"
)

// bitwise returns the operations that move, mask, shift or count bits, and the
// integer arithmetic that is common enough to deserve a loop of its own.
func bitwise(name string, v Variant) Kernel {
	if k := logic(name); k != nil {
		return k
	}
	if k := shift(name); k != nil {
		return k
	}
	if k := wrapping(name); k != nil && !v.Saturate {
		return k
	}
	return fields(name, v)
}

func logic(name string) Kernel {
	switch name {
	case "mov_b32", "mov_b16", "accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32",
		"movreld_b32", "movrels_b32", "movrelsd_b32", "movrelsd_2_b32", "cvt_u32_u16":
		return func(o *Operands) { *o.Dst.Lo = *o.Src[0].Lo }
	case "mov_b64":
		return func(o *Operands) { *o.Dst.Lo, *o.Dst.Hi = *o.Src[0].Lo, *o.Src[0].Hi }
	case "cndmask_b32", "cndmask_b16":
		return choose
	case "not_b32", "not_b16":
		return func(o *Operands) { each32(o, func(a, _, _ uint32) uint32 { return ^a }) }
	case "and_b32", "and_b16":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return a & b }) }
	case "or_b32", "or_b16", "or3_b32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a | b | c }) }
	case "xor_b32", "xor_b16", "xor3_b32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a ^ b ^ c }) }
	case "xnor_b32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return ^(a ^ b) }) }
	case "and_or_b32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a&b | c }) }
	case "bfi_b32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a&b | ^a&c }) }
	}
	return nil
}

func choose(o *Operands) {
	a, b, d, mask := o.Src[0].Lo, o.Src[1].Lo, o.Dst.Lo, o.MaskIn
	all := LaneMask(1)<<o.N - 1
	if bits.OnesCount64(uint64(mask&all)) > o.N/2 {
		a, b, mask = b, a, ^mask
	}
	*d = *a // the commoner choice
	for m := uint64(mask & all); m != 0; m &= m - 1 {
		i := bits.TrailingZeros64(m) & (MaxLanes - 1)
		d[i] = b[i]
	}
}

func shift(name string) Kernel {
	switch name {
	case "lshlrev_b32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return b << (a & 31) }) }
	case "lshrrev_b32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return b >> (a & 31) }) }
	case "ashrrev_i32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return uint32(int32(b) >> (a & 31)) }) }
	case "lshlrev_b16":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return b << (a & 15) }) }
	case "lshrrev_b16":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return b >> (a & 15) }) }
	case "lshl_or_b32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a<<(b&31) | c }) }
	case "lshl_add_u32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a<<(b&31) + c }) }
	case "add_lshl_u32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return (a + b) << (c & 31) }) }
	case "alignbit_b32":
		return func(o *Operands) {
			each32(o, func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c & 31)) })
		}
	case "alignbyte_b32":
		return func(o *Operands) {
			each32(o, func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c & 3 * 8)) })
		}
	case "lshlrev_b64":
		return shiftLeft64
	case "ashrrev_i64":
		return shiftRight64
	case "lshl_add_u64":
		return shiftAndAdd64
	}
	return nil
}

func shiftLeft64(o *Operands) {
	b, d := o.Src[1], o.Dst
	for i, n := range o.Src[0].Lo[:o.N] {
		d.set(i, b.at(i)<<(n&63))
	}
}

func shiftRight64(o *Operands) {
	b, d := o.Src[1], o.Dst
	for i, n := range o.Src[0].Lo[:o.N] {
		d.set(i, uint64(int64(b.at(i))>>(n&63)))
	}
}

func shiftAndAdd64(o *Operands) {
	a, count, c, d := o.Src[0], o.Src[1].Lo, o.Src[2], o.Dst
	for i, n := range count[:o.N] {
		if n &= 7; n > 4 { // the manual treats larger counts as zero
			n = 0
		}
		d.set(i, a.at(i)<<n+c.at(i))
	}
}

func wrapping(name string) Kernel {
	switch name {
	case "add_u32", "add3_u32", "add_u16":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a + b + c }) }
	case "sub_u32", "sub_u16":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return a - b }) }
	case "subrev_u32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return b - a }) }
	case "mul_lo_u32", "mul_lo_i32", "mul_lo_u16":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return a * b }) }
	case "mul_hi_u32":
		return func(o *Operands) {
			each32(o, func(a, b, _ uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) })
		}
	case "mul_u32_u24", "mad_u32_u24":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return a&0xffffff*(b&0xffffff) + c }) }
	case "min_i32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return uint32(min(int32(a), int32(b))) }) }
	case "max_i32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return uint32(max(int32(a), int32(b))) }) }
	case "min_u32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return min(a, b) }) }
	case "max_u32":
		return func(o *Operands) { each32(o, func(a, b, _ uint32) uint32 { return max(a, b) }) }
	case "xad_u32":
		return func(o *Operands) { each32(o, func(a, b, c uint32) uint32 { return (a ^ b) + c }) }
	}
	return nil
}

func fields(name string, v Variant) Kernel {
	switch name {
	case "bfe_u32":
		return dwords(func(a, b, c uint32) uint32 { return a >> (b & 31) & (1<<(c&31) - 1) })
	case "bfe_i32":
		return dwords(func(a, b, c uint32) uint32 { return uint32(extract(int64(int32(a))>>(b&31), uint64(c&31), true)) })
	case "bfm_b32":
		return dwords(func(a, b, _ uint32) uint32 { return (1<<(a&31) - 1) << (b & 31) })
	case "bfrev_b32":
		return dwords(func(a, _, _ uint32) uint32 { return bits.Reverse32(a) })
	case "bcnt_u32_b32":
		return dwords(func(a, b, _ uint32) uint32 { return uint32(bits.OnesCount32(a)) + b })
	case "ffbh_u32":
		return dwords(func(a, _, _ uint32) uint32 { return uint32(firstOneFromTop(uint64(a), 32)) })
	case "ffbh_i32":
		return dwords(func(a, _, _ uint32) uint32 { return uint32(firstOneFromTop(uint64(a^uint32(int32(a)>>31)), 32)) })
	case "ffbl_b32":
		return dwords(func(a, _, _ uint32) uint32 { return uint32(firstOne(uint64(a))) })
	case "cvt_i32_i16":
		return dwords(func(a, _, _ uint32) uint32 { return uint32(int16(a)) })
	case "perm_b32":
		return dwords(permuteBytes)
	case "mbcnt_lo_u32_b32":
		return countLowerLanes(0)
	case "mbcnt_hi_u32_b32":
		return countLowerLanes(32)
	case "bitop3_b32", "bitop3_b16":
		return dwords(func(a, b, c uint32) uint32 { return truthTable(v.Table, a, b, c) })
	case "prng_b32":
		return dwords(func(a, _, _ uint32) uint32 { return a<<1 ^ a>>31*197 })
	}
	return nil
}

// extract returns the low width bits of x, extended.
func extract(x int64, width uint64, signed bool) uint64 {
	if width == 0 {
		return 0
	}
	return uint64(intType{uint8(min(width, 64)), signed}.extend(uint64(x)))
}

const notFound = 0xffffffff

func firstOne(x uint64) uint64 {
	if x == 0 {
		return notFound
	}
	return uint64(bits.TrailingZeros64(x))
}

func firstOneFromTop(x uint64, width uint8) uint64 {
	if x == 0 {
		return notFound
	}
	return uint64(int(width) - bits.Len64(x))
}

func permuteBytes(hi, lo, selectors uint32) (result uint32) {
	in := uint64(hi)<<32 | uint64(lo)
	for at := 0; at < 32; at += 8 {
		var b uint8
		switch sel := uint8(selectors >> at); {
		case sel < 8:
			b = uint8(in >> (sel * 8))
		case sel < 12: // the sign of a 16-bit half
			b = -uint8(in >> ((sel-8)*16 + 15) & 1)
		case sel > 12:
			b = 0xff
		}
		result |= uint32(b) << at
	}
	return result
}

func countLowerLanes(firstLane int) Kernel {
	return func(o *Operands) {
		for i := range o.N {
			lower := uint32((uint64(1)<<i - 1) >> firstLane)
			o.Dst.Lo[i] = uint32(bits.OnesCount32(o.Src[0].Lo[i]&lower)) + o.Src[1].Lo[i]
		}
	}
}

func truthTable(table uint8, a, b, c uint32) (result uint32) {
	for row := range uint32(8) {
		if table>>row&1 != 0 {
			result |= (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
		}
	}
	return result
}
