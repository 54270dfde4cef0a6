package r600

import (
	"math"
	"math/bits"

	"github.com/wavec/wavec/internal/r600/isa"
)

const (
	signBit = 1 << 31
	allBits = ^uint32(0)
)

// whole returns a result that any undefined input bit makes undefined.
func whole(bits, poison uint32) word {
	if poison != 0 {
		poison = allBits
	}
	return word{Bits: bits, Poison: poison}
}

// carried returns a result whose bits depend on the inputs' bits at and below them.
func carried(bits, poison uint32) word { return word{Bits: bits, Poison: poison | -poison} }

func and(a, b word) word {
	return word{Bits: a.Bits & b.Bits, Poison: (a.Poison | b.Poison) & (a.Bits | a.Poison) & (b.Bits | b.Poison)}
}

func not(a word) word   { return word{Bits: ^a.Bits, Poison: a.Poison} }
func or(a, b word) word { return not(and(not(a), not(b))) }

// shifted applies a function that moves bits about, by amounts whose low five bits count, to values and their poison alike.
func shifted(move func(a, b uint32) uint32, a, b word, amountPoison uint32) word {
	return word{Bits: move(a.Bits, b.Bits), Poison: move(a.Poison, b.Poison) | whole(0, amountPoison&31).Poison}
}

func choose(cond bool, condPoison uint32, a, b word) word {
	if !cond {
		a = b
	}
	a.Poison |= whole(0, condPoison).Poison
	return a
}

func truth(b bool, value uint32) uint32 {
	if b {
		return value
	}
	return 0
}

// evaluate returns the result of an operation that works on each lane and slot alone.
func evaluate(op isa.Op, family isa.Family, a, b, c word) (word, bool) {
	if x, ok := compare(op, a, b, c); ok {
		return x, true
	}
	if op.Has(isa.Float) && op != isa.Mov {
		return floating(op, family, a, b, c)
	}
	if x, ok := bitwise(op, a, b, c); ok {
		return x, true
	}
	return arithmetic(op, a, b, c)
}

func bitwise(op isa.Op, a, b, c word) (word, bool) {
	n := b.Bits & 31
	switch op {
	case isa.Mov, isa.MovAInt:
		return a, true
	case isa.Nop, isa.GroupBarrier:
		return undefined, true
	case isa.And:
		return and(a, b), true
	case isa.Or:
		return or(a, b), true
	case isa.Xor:
		return word{Bits: a.Bits ^ b.Bits, Poison: a.Poison | b.Poison}, true
	case isa.Not:
		return not(a), true
	case isa.BitInsert:
		return or(and(a, b), and(not(a), c)), true
	case isa.LShl:
		return shifted(func(x, _ uint32) uint32 { return x << n }, a, b, b.Poison), true
	case isa.LShr:
		return shifted(func(x, _ uint32) uint32 { return x >> n }, a, b, b.Poison), true
	case isa.AShr:
		return shifted(func(x, _ uint32) uint32 { return uint32(int32(x) >> n) }, a, b, b.Poison), true
	case isa.BitReverse:
		return word{Bits: bits.Reverse32(a.Bits), Poison: bits.Reverse32(a.Poison)}, true
	case isa.BitAlign, isa.ByteAlign:
		if op == isa.ByteAlign {
			c = word{Bits: c.Bits << 3, Poison: c.Poison << 3}
		}
		return shifted(func(hi, lo uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) >> (c.Bits & 31)) }, a, b, c.Poison), true
	case isa.ExtractUint, isa.ExtractInt:
		x := word{}
		if width := min(c.Bits&31, 32-n); width > 0 {
			x = a.Extract(uint8(n), uint8(width), op == isa.ExtractInt)
		}
		return choose(true, (b.Poison|c.Poison)&31, x, x), true
	case isa.BitMask:
		return whole((1<<(a.Bits&31)-1)<<n, (a.Poison|b.Poison)&31), true
	}
	return word{}, false
}

func arithmetic(op isa.Op, a, b, c word) (word, bool) {
	switch op {
	case isa.MulUint24, isa.MulHiUint24, isa.MulAddUint24:
		a, b = a.Extract(0, 24, false), b.Extract(0, 24, false)
	case isa.MulInt24, isa.MulHiInt24, isa.MulAddInt24:
		a, b = a.Extract(0, 24, true), b.Extract(0, 24, true)
	}
	x, y, poison := a.Bits, b.Bits, a.Poison
	if op.Info().Sources > 1 {
		poison |= b.Poison
	}
	position := func(n int) uint32 { return uint32(n) | truth(n == 32, allBits) }
	var result uint32
	switch op {
	case isa.AddInt:
		return carried(x+y, poison), true
	case isa.SubInt:
		return carried(x-y, poison), true
	case isa.MulLoInt, isa.MulLoUint, isa.MulUint24, isa.MulInt24:
		return carried(x*y, poison), true
	case isa.MulAddUint24, isa.MulAddInt24:
		return carried(x*y+c.Bits, poison|c.Poison), true
	case isa.MulHiUint, isa.MulHiUint24:
		result, _ = bits.Mul32(x, y)
	case isa.MulHiInt, isa.MulHiInt24:
		result = uint32(int64(int32(x)) * int64(int32(y)) >> 32)
	case isa.AddCarry:
		_, result = bits.Add32(x, y, 0)
	case isa.SubBorrow:
		_, result = bits.Sub32(x, y, 0)
	case isa.MinInt:
		result = uint32(min(int32(x), int32(y)))
	case isa.MaxInt:
		result = uint32(max(int32(x), int32(y)))
	case isa.MinUint:
		result = min(x, y)
	case isa.MaxUint:
		result = max(x, y)
	case isa.RecipUint:
		result = uint32(min(1<<32/uint64(max(x, 1)), math.MaxUint32))
	case isa.BitCount:
		result = uint32(bits.OnesCount32(x))
	case isa.FirstLow:
		result = position(bits.TrailingZeros32(x))
	case isa.FirstHighUint:
		result = position(bits.LeadingZeros32(x))
	case isa.FirstHighInt:
		result = position(bits.LeadingZeros32(x ^ uint32(int32(x)>>31)))
	default:
		return word{}, false
	}
	return whole(result, poison), true
}

// condition is one of the four that the families of comparisons list in this order.
type condition isa.Op

const (
	equal condition = iota
	greater
	greaterOrEqual
	notEqual
)

func holds[T float64 | int32 | uint32](c condition, a, b T) bool {
	return [...]bool{equal: a == b, greater: a > b, greaterOrEqual: a >= b, notEqual: a != b}[c]
}

// compare evaluates the comparisons, predicates, kills and conditional moves.
func compare(op isa.Op, a, b, c word) (word, bool) {
	const oneBits = 0x3f800000
	among := func(first, last isa.Op) bool { return op >= first && op <= last }
	floats := func(first isa.Op, b word) bool { return holds(condition(op-first), float(a), float(b)) }
	ints := func(first isa.Op, b word) bool { return holds(condition(op-first), int32(a.Bits), int32(b.Bits)) }
	uints := func(first isa.Op) bool { return holds(greater+condition(op-first), a.Bits, b.Bits) }
	var result uint32
	switch {
	case among(isa.CndE, isa.CndGE):
		return choose(floats(isa.CndE, word{}), a.Poison, b, c), true
	case among(isa.CndEInt, isa.CndGEInt):
		return choose(ints(isa.CndEInt, word{}), a.Poison, b, c), true
	case among(isa.SetE, isa.SetNE):
		result = truth(floats(isa.SetE, b), oneBits)
	case among(isa.SetEDX10, isa.SetNEDX10):
		result = truth(floats(isa.SetEDX10, b), allBits)
	case among(isa.SetEInt, isa.SetNEInt):
		result = truth(ints(isa.SetEInt, b), allBits)
	case among(isa.SetGTUint, isa.SetGEUint):
		result = truth(uints(isa.SetGTUint), allBits)
	case among(isa.PredSetE, isa.PredSetNE):
		result = truth(!floats(isa.PredSetE, b), oneBits)
	case among(isa.PredSetEInt, isa.PredSetNEInt):
		result = truth(!ints(isa.PredSetEInt, b), oneBits)
	case among(isa.PredSetGTUint, isa.PredSetGEUint):
		result = truth(!uints(isa.PredSetGTUint), oneBits)
	case among(isa.KillE, isa.KillNE):
		result = truth(floats(isa.KillE, b), oneBits)
	case among(isa.KillEInt, isa.KillNEInt):
		result = truth(ints(isa.KillEInt, b), oneBits)
	default:
		return word{}, false
	}
	return whole(result, a.Poison|b.Poison), true
}
