package alu

import (
	"math/bits"
	"strings"
)

// ScalarFunc computes a scalar operation and its SCC. Its sources are zero-extended, and
// the bits of the result beyond its width mean nothing.
type ScalarFunc func(a, b uint64, scc bool) (uint64, bool)

// Scalar returns the integer operation whose mnemonic, without its "s_", is name, or nil.
// A 16-bit immediate is b. So is EXEC in the operations that save it, which return the new EXEC.
func Scalar(name string) ScalarFunc {
	stem, suffix := cutSuffix(name)
	t := intNamed(suffix)
	if name == "flbit_i32" {
		stem = name
	}
	if t.bits == 0 {
		return nil
	}
	if f := scalarWithSCC(stem, t); f != nil {
		return f
	}
	stem = strings.TrimSuffix(strings.TrimSuffix(stem, "_saveexec"), "_wrexec")
	for _, find := range []func(string, intType) scalarValue{scalarLogic, scalarBits, scalarArithmetic} {
		if f := find(stem, t); f != nil {
			mask := t.mask() | 0xffffffff
			return func(a, b uint64, _ bool) (uint64, bool) { x := f(a, b); return x, x&mask != 0 }
		}
	}
	return nil
}

// scalarWithSCC returns the operations whose SCC is more than "the result is not zero".
func scalarWithSCC(stem string, t intType) ScalarFunc {
	if cond, ok := cutCompare(stem); ok {
		set, _ := condition(cond)
		return func(a, b uint64, _ bool) (uint64, bool) { return 0, set&order(t.key(a), t.key(b)) != 0 }
	}
	checked := func(x int64) (uint64, bool) { return uint64(x), t.extend(uint64(x)) != x }
	switch stem {
	case "add", "addk":
		return func(a, b uint64, _ bool) (uint64, bool) { return checked(t.extend(a) + t.extend(b)) }
	case "sub":
		return func(a, b uint64, _ bool) (uint64, bool) { return checked(t.extend(a) - t.extend(b)) }
	case "addc":
		return func(a, b uint64, scc bool) (uint64, bool) { return checked(int64(a + b + bit(scc))) }
	case "subb":
		return func(a, b uint64, scc bool) (uint64, bool) { return checked(int64(a - b - bit(scc))) }
	case "lshl1_add", "lshl2_add", "lshl3_add", "lshl4_add":
		count := stem[4] - '0'
		return func(a, b uint64, _ bool) (uint64, bool) { return checked(int64(a<<count + b)) }
	case "min":
		return func(a, b uint64, _ bool) (uint64, bool) { return pick(t.key(a) < t.key(b), a, b) }
	case "max":
		return func(a, b uint64, _ bool) (uint64, bool) { return pick(t.key(a) > t.key(b), a, b) }
	case "cselect", "cmov":
		return func(a, b uint64, scc bool) (uint64, bool) { return pick(scc, a, b) }
	case "cmovk":
		return func(a, b uint64, scc bool) (uint64, bool) { return pick(scc, b, a) }
	case "bitcmp0", "bitcmp1":
		want := uint64(stem[6] - '0')
		return func(a, b uint64, _ bool) (uint64, bool) { return 0, a>>(b%uint64(t.bits))&1 == want }
	}
	return nil
}

func pick(first bool, a, b uint64) (uint64, bool) {
	if first {
		return a, true
	}
	return b, false
}

type scalarValue func(a, b uint64) uint64

func scalarLogic(stem string, _ intType) scalarValue {
	switch stem {
	case "mov", "movrels", "movreld", "movrelsd_2":
		return func(a, _ uint64) uint64 { return a }
	case "movk":
		return func(_, b uint64) uint64 { return b }
	case "not":
		return func(a, _ uint64) uint64 { return ^a }
	case "and":
		return func(a, b uint64) uint64 { return a & b }
	case "or":
		return func(a, b uint64) uint64 { return a | b }
	case "xor":
		return func(a, b uint64) uint64 { return a ^ b }
	case "andn1":
		return func(a, b uint64) uint64 { return ^a & b }
	case "andn2":
		return func(a, b uint64) uint64 { return a &^ b }
	case "orn1":
		return func(a, b uint64) uint64 { return ^a | b }
	case "orn2":
		return func(a, b uint64) uint64 { return a | ^b }
	case "nand":
		return func(a, b uint64) uint64 { return ^(a & b) }
	case "nor":
		return func(a, b uint64) uint64 { return ^(a | b) }
	case "xnor":
		return func(a, b uint64) uint64 { return ^(a ^ b) }
	case "pack_ll_b32", "pack_lh_b32", "pack_hl_b32", "pack_hh_b32":
		first, second := 16*bit(stem[5] == 'h'), 16*bit(stem[6] == 'h')
		return func(a, b uint64) uint64 { return a>>first&0xffff | b>>second<<16 }
	}
	return nil
}

func scalarBits(stem string, t intType) scalarValue {
	count := uint64(t.bits - 1)
	switch stem {
	case "bfm":
		return func(a, b uint64) uint64 { return (1<<(a&count) - 1) << (b & count) }
	case "bfe":
		return func(a, b uint64) uint64 {
			if t.signed {
				return extract(t.extend(a)>>(b&count), b>>16&0x7f, true)
			}
			return extract(int64(a>>(b&count)), b>>16&0x7f, false)
		}
	case "brev":
		return func(a, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) }
	case "bcnt0_i32":
		return func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(^a & t.mask())) }
	case "bcnt1_i32":
		return func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	case "ff0_i32":
		return func(a, _ uint64) uint64 { return firstOne(^a & t.mask()) }
	case "ff1_i32":
		return func(a, _ uint64) uint64 { return firstOne(a) }
	case "flbit_i32":
		return func(a, _ uint64) uint64 {
			if t.signed {
				a = uint64(t.extend(a) ^ t.extend(a)>>63)
			}
			return firstOneFromTop(a, t.bits)
		}
	case "sext_i32":
		return func(a, _ uint64) uint64 { return uint64(t.extend(a)) }
	case "bitset0":
		return func(a, old uint64) uint64 { return old &^ (1 << (a & count)) }
	case "bitset1":
		return func(a, old uint64) uint64 { return old | 1<<(a&count) }
	case "wqm":
		return func(a, _ uint64) uint64 { return regroup(a, 4, 4) }
	case "quadmask":
		return func(a, _ uint64) uint64 { return regroup(a, 4, 1) }
	case "bitreplicate_b64":
		return func(a, _ uint64) uint64 { return regroup(a, 1, 2) }
	}
	return nil
}

// regroup sets a group of to bits for each group of from bits of x that is not zero.
func regroup(x uint64, from, to int) (result uint64) {
	for i := 0; x != 0; i, x = i+1, x>>from {
		if x&(1<<from-1) != 0 {
			result |= (1<<to - 1) << (i * to)
		}
	}
	return result
}

func scalarArithmetic(stem string, t intType) scalarValue {
	magnitude := func(x int32) uint64 { return uint64(uint32(max(x, -x))) }
	switch stem {
	case "abs":
		return func(a, _ uint64) uint64 { return magnitude(int32(a)) }
	case "absdiff":
		return func(a, b uint64) uint64 { return magnitude(int32(a - b)) }
	case "mulk":
		stem = "mul"
	case "add_nc", "sub_nc":
		stem = stem[:3]
	}
	f := arithmetic(stem, t)
	if f == nil {
		return nil
	}
	return func(a, b uint64) uint64 { return uint64(f(t.extend(a), t.extend(b), 0)) }
}
