package legal

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// No chip divides integers. A signed division works on magnitudes, which are
// unsigned, so that narrowing can never overflow. An unsigned one runs at the
// least width that its operands are known to fit.

// division is a quotient and a remainder that the rest of a source block can use.
type division struct {
	divisionKey
	quotient, remainder val
}

type divisionKey struct {
	x, y   val
	block  ssa.Block
	signed bool
}

func (p *Pass) divide(in *ssa.Inst, x, y val) val {
	signed := in.Op == ssa.SDiv || in.Op == ssa.SRem
	if c, ok := p.constantOf(y); ok && in.Flags&ssa.Exact != 0 && bits.OnesCount64(c) == 1 && p.width(y) < y.t.Bits() {
		return p.shiftBy(pick(signed, ssa.AShr, ssa.LShr), x, bits.TrailingZeros64(c))
	}
	// Value numbering cannot share an expansion that has branches.
	d := &p.lastDivision
	if key := (divisionKey{x, y, p.r.Block(), signed}); d.divisionKey != key {
		d.divisionKey = key
		if signed && max(p.width(x), p.width(y)) == x.t.Bits() {
			d.quotient, d.remainder = p.divideSigned(x, y)
		} else {
			d.quotient, d.remainder = p.divideUnsigned(x, y)
		}
	}
	return pick(in.Op == ssa.UDiv || in.Op == ssa.SDiv, d.quotient, d.remainder)
}

func (p *Pass) divideSigned(x, y val) (quotient, remainder val) {
	t := x.t
	x, y = p.full(x, true), p.full(y, true)
	if c, ok := p.constantOf(y); ok && c != 0 && !isWide(t) {
		quotient = p.signedByConstant(x, build.Signed(c, x.t.Bits()))
		return p.resize(quotient, t, true), p.resize(p.sub(x, p.mul(quotient, y)), t, true)
	}
	size := max(p.signedWidth(x), p.signedWidth(y))
	narrow := ssa.Int(32 * dwords(size))
	a, b := p.abs(p.resize(x, narrow, true)), p.abs(p.resize(y, narrow, true))
	if n := p.signedWidth(x); n <= floatDivisionBits && narrow == ssa.I32 {
		p.b.Assume(a.v, ^build.Mask(n))
	}
	quotient, remainder = p.divideUnsigned(a, b)
	sign := p.signMask(x, t)
	return p.negateIf(p.xor(sign, p.signMask(y, t)), p.resize(quotient, t, false)),
		p.negateIf(sign, p.resize(remainder, t, false))
}

// floatDivisionBits is the widest dividend that divideAsFloats takes.
const floatDivisionBits = 21

func (p *Pass) divideUnsigned(x, y val) (quotient, remainder val) {
	t := x.t
	if narrow := p.intType(32 * max(1, dwords(max(p.width(x), p.width(y))))); narrow != t {
		quotient, remainder = p.divideUnsigned(p.resize(x, narrow, false), p.resize(y, narrow, false))
		return p.resize(quotient, t, false), p.resize(remainder, t, false)
	}
	c, isConst := p.constantOf(y)
	switch {
	case isConst && bits.OnesCount64(c) == 1:
		return p.shiftBy(ssa.LShr, x, bits.TrailingZeros64(c)), p.and(x, p.number(t, int64(c-1)))
	case isWide(t):
		return p.divideBitByBit(x, y)
	case isConst && c != 0:
		quotient = p.unsignedByConstant(x, c)
	case t == ssa.I64:
		return p.divideDouble(x, y)
	case p.width(x) <= floatDivisionBits:
		quotient = p.divideAsFloats(x, y)
	default:
		return p.divideByReciprocal(x, y)
	}
	return quotient, p.sub(x, p.mul(quotient, y))
}

// divideAsFloats truncates (x + 1/2) / y. That lies further from any integer,
// relatively, than the 1.5 ulp by which a reciprocal and a product can err.
func (p *Pass) divideAsFloats(x, y val) val {
	dividend := p.fadd(p.op(ssa.UIToFP, ssa.F32, x), p.f32(0.5))
	return p.op(ssa.FPToUI, ssa.I32, p.fmul(dividend, p.on(ssa.RcpIFlag, p.op(ssa.UIToFP, ssa.F32, y))))
}

// divideDouble divides i64, by the far shorter sequence for i32 where the operands turn out to fit.
func (p *Pass) divideDouble(x, y val) (quotient, remainder val) {
	at := func(t ssa.Type) func() val {
		return func() val {
			q, r := p.divideByReciprocal(p.resize(x, t, false), p.resize(y, t, false))
			return p.list(ssa.Vector(ssa.I64, 2), p.toI64(q), p.toI64(r))
		}
	}
	both := p.either(p.icmp(ssa.EQ, p.or(p.limb(x, 1), p.limb(y, 1)), p.word(0)), at(ssa.I32), at(ssa.I64))
	return p.member(both, 0), p.member(both, 1)
}

// divideByReciprocal divides i32 or i64 as in Rodeheffer's "Software Integer
// Division". A float gives a little less than 2^N / y, Newton's method refines
// that, and the quotient that follows from it is at most 2 too small.
func (p *Pass) divideByReciprocal(x, y val) (quotient, remainder val) {
	var inverse val
	divisor := p.op(ssa.UIToFP, ssa.F32, p.limb(y, 0))
	if x.t == ssa.I32 {
		inverse = p.fmul(p.on(ssa.RcpIFlag, divisor), p.f32(0x1p32-0x1p9))
	} else {
		divisor = p.fma(p.op(ssa.UIToFP, ssa.F32, p.limb(y, 1)), p.f32(0x1p32), divisor)
		inverse = p.fmul(p.on(ssa.Rcp, divisor), p.f32(0x1p64-0x1p42))
	}
	inverse = p.floatToInt(inverse, x.t, false)
	for range x.t.Bits() / 32 {
		inverse = p.add(inverse, p.mulHigh(inverse, p.mul(p.neg(y), inverse), false))
	}
	quotient = p.mulHigh(x, inverse, false)
	remainder = p.sub(x, p.mul(quotient, y))
	for range 2 {
		short := p.icmp(ssa.UGE, remainder, y)
		quotient = p.add(quotient, p.resize(short, x.t, false))
		remainder = p.choose(short, p.sub(remainder, y), remainder)
	}
	return quotient, remainder
}

// divideBitByBit is a loop of long division. The quotient's bits move in as the dividend's move out.
func (p *Pass) divideBitByBit(x, y val) (quotient, remainder val) {
	quotient, remainder = x, p.zero(x.t)
	left := p.word(x.t.Bits())
	p.loop(func() val {
		// The remainder is at most the part of x seen so far, so doubling it cannot overflow.
		remainder = p.or(p.shiftBy(ssa.Shl, remainder, 1), p.shiftBy(ssa.LShr, quotient, x.t.Bits()-1))
		fits := p.icmp(ssa.UGE, remainder, y)
		remainder = p.choose(fits, p.sub(remainder, y), remainder)
		quotient = p.or(p.shiftBy(ssa.Shl, quotient, 1), p.resize(fits, x.t, false))
		left = p.sub(left, p.word(1))
		return p.icmp(ssa.NE, left, p.word(0))
	}, &quotient, &remainder, &left)
	return quotient, remainder
}

// magic returns m = ceil(2^(size+shift) / d) for the least shift at which
// x*m >> (size+shift) is x/d for every x up to 2^width, after Granlund and
// Montgomery. It fails if m would need more than size bits. d is no power of two.
func magic(d uint64, size, width int) (m uint64, shift int, ok bool) {
	for ; shift < bits.Len64(d); shift++ {
		q, r := scaledQuotient(1<<shift, size, d)
		if uint(bits.Len64(d-r-1)) <= uint(size+shift-width) {
			return q + 1, shift, true
		}
	}
	return 0, 0, false
}

// scaledQuotient divides n * 2^size by d, which is greater than n.
func scaledQuotient(n uint64, size int, d uint64) (quotient, remainder uint64) {
	return bits.Div64(n>>(64-size), n<<size, d)
}

// unsignedByConstant divides an i32 or an i64 by d, which is no power of two.
func (p *Pass) unsignedByConstant(x val, d uint64) val {
	t, size := x.t, x.t.Bits()
	if m, shift, ok := magic(d, size, p.width(x)); ok {
		return p.shiftBy(ssa.LShr, p.mulHigh(x, p.bitPattern(t, m), false), shift)
	}
	if twos := bits.TrailingZeros64(d); twos != 0 {
		return p.unsignedByConstant(p.shiftBy(ssa.LShr, x, twos), d>>twos)
	}
	// The multiplier has one bit too many. That bit adds x, in halves so as not to overflow.
	log := bits.Len64(d)
	m, _ := scaledQuotient(1<<log-d, size, d)
	high := p.mulHigh(x, p.bitPattern(t, m+1), false)
	return p.shiftBy(ssa.LShr, p.add(p.shiftBy(ssa.LShr, p.sub(x, high), 1), high), log-1)
}

// signedByConstant divides an i32 or an i64 by d, which is not 0.
func (p *Pass) signedByConstant(x val, d int64) (quotient val) {
	t, size := x.t, x.t.Bits()
	magnitude := uint64(max(d, -d))
	switch twos := bits.TrailingZeros64(magnitude); {
	case magnitude == 1:
		quotient = x
	case magnitude == 1<<twos:
		bias := p.shiftBy(ssa.LShr, p.signMask(x, t), size-twos)
		quotient = p.shiftBy(ssa.AShr, p.add(x, bias), twos)
	case t == ssa.I64 && p.signedWidth(x) <= 32 && magnitude < 1<<31:
		quotient = p.resize(p.signedByConstant(p.limb(x, 0), int64(magnitude)), t, true)
	default:
		m, shift, _ := magic(magnitude, size, p.signedWidth(x)-1)
		quotient = p.mulHigh(x, p.bitPattern(t, m), true)
		if m>>(size-1) != 0 {
			quotient = p.add(quotient, x)
		}
		quotient = p.sub(p.shiftBy(ssa.AShr, quotient, shift), p.signMask(x, t))
	}
	if d < 0 {
		return p.neg(quotient)
	}
	return quotient
}
