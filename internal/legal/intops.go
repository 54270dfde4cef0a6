package legal

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// integer computes an operation on scalar integers. Its result has the type t.
func (p *Pass) integer(in *ssa.Inst, t ssa.Type, xs []val) val {
	x, y := xs[0], xs[min(1, len(xs)-1)]
	switch op := in.Op; op {
	case ssa.Add, ssa.Sub, ssa.Mul:
		return p.arithmetic(op, x, y)
	case ssa.And, ssa.Or, ssa.Xor:
		return p.logic(op, x, y)
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return p.shift(op, x, y)
	case ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem:
		return p.divide(in, x, y)
	case ssa.SMin, ssa.SMax, ssa.UMin, ssa.UMax:
		return p.extreme(op, x, y)
	case ssa.Abs:
		return p.abs(x)
	case ssa.FShl, ssa.FShr:
		return p.funnel(op == ssa.FShl, x, y, xs[2])
	case ssa.Ctpop:
		return p.resize(p.countOnes(x), t, false)
	case ssa.Ctlz, ssa.Cttz:
		return p.resize(p.countZeros(x, op == ssa.Ctlz, in.Aux != 0), t, false)
	case ssa.BitReverse, ssa.BSwap:
		return p.reverse(op, x)
	case ssa.UAddSat, ssa.SAddSat, ssa.USubSat, ssa.SSubSat:
		return p.saturatingSum(op, x, y)
	case ssa.UShlSat, ssa.SShlSat:
		return p.saturatingShift(x, y, op == ssa.SShlSat)
	case ssa.UAddOverflow, ssa.SAddOverflow, ssa.USubOverflow, ssa.SSubOverflow, ssa.UMulOverflow, ssa.SMulOverflow:
		result, overflowed := p.checked(op, x, y)
		return p.list(t, result, overflowed)
	case ssa.UCmp, ssa.SCmp:
		less := pick(op == ssa.SCmp, ssa.SLT, ssa.ULT)
		order := p.choose(p.icmp(less, x, y), p.word(-1), p.limb(p.icmp(less, y, x), 0))
		return p.resize(order, t, true)
	case ssa.UMulHi, ssa.SMulHi:
		return p.mulHigh(x, y, op == ssa.SMulHi)
	case ssa.UBfe, ssa.SBfe, ssa.Ffbh, ssa.Ffbl, ssa.SFfbh, ssa.Perm, ssa.MulU24, ssa.MulI24:
		return p.hardwareInteger(op, t, xs)
	}
	p.unsupported(in.Op, x.t)
	return val{}
}

func (p *Pass) unsupported(op ssa.Op, t ssa.Type) {
	p.refuse("%v of %s is not supported on this processor", op, p.cfg.Module.TypeName(t))
}

func (p *Pass) hardwareInteger(op ssa.Op, t ssa.Type, xs []val) val {
	signed := op == ssa.MulI24 || op == ssa.SBfe
	switch {
	case t == ssa.I32 && xs[0].t == ssa.I32 && (op != ssa.Perm || p.caps.Perm):
		return p.on(op, xs...)
	case t == ssa.I64 && (op == ssa.MulU24 || op == ssa.MulI24):
		i24 := ssa.Int(24)
		return p.mul(p.resize(val{i24, xs[0].v}, t, signed), p.resize(val{i24, xs[1].v}, t, signed))
	case t == ssa.I64 && (op == ssa.UBfe || op == ssa.SBfe):
		down, size := pick(signed, ssa.AShr, ssa.LShr), p.and(xs[2], p.word(63))
		unwanted := p.neg(size)
		field := p.on(down, p.on(ssa.Shl, p.on(down, xs[0], xs[1]), unwanted), unwanted)
		return p.choose(p.icmp(ssa.EQ, size, p.word(0)), p.zero(t), field)
	}
	p.unsupported(op, xs[0].t)
	return val{}
}

// extreme is a minimum or a maximum.
func (p *Pass) extreme(op ssa.Op, x, y val) val {
	signed := op == ssa.SMin || op == ssa.SMax
	if x.t != ssa.I1 && x.t <= ssa.I32 {
		return p.op(op, x.t, p.full(x, signed), p.full(y, signed))
	}
	pred := pick(signed, ssa.SLT, ssa.ULT)
	return p.choose(p.icmp(pick(op == ssa.SMin || op == ssa.UMin, pred, pred.Swapped()), x, y), x, y)
}

func (p *Pass) abs(x val) val {
	switch {
	case x.t == ssa.I1 || p.width(x) < x.t.Bits():
		return x
	case x.t <= ssa.I32:
		return p.op(ssa.Abs, x.t, p.full(x, true))
	}
	return p.negateIf(p.signMask(x, x.t), x)
}

// funnel is FShl or FShr.
func (p *Pass) funnel(left bool, high, low, amount val) val {
	t, size := high.t, high.t.Bits()
	switch size {
	case 1:
		return pick(left, high, low)
	case 32:
		return p.funnelWord(left, high, low, amount)
	case 64:
		// Bit 5 of the amount picks three of the four limbs.
		amount = p.limb(amount, 0)
		upper := p.icmp(pick(left, ssa.EQ, ssa.NE), p.and(amount, p.word(32)), p.word(0))
		a := p.choose(upper, p.limb(low, 1), p.limb(low, 0))
		b := p.choose(upper, p.limb(high, 0), p.limb(low, 1))
		c := p.choose(upper, p.limb(high, 1), p.limb(high, 0))
		return p.join(t, p.funnelWord(left, b, a, amount), p.funnelWord(left, c, b, amount))
	}
	if p.width(amount) <= 32 {
		amount = p.resize(amount, ssa.I32, false)
	}
	_, amount = p.divideUnsigned(amount, p.number(amount.t, int64(size)))
	amount = p.resize(amount, ssa.I32, false)
	// The other side goes in two steps, since the amount may be 0.
	rest := p.sub(p.word(size-1), amount)
	if left {
		return p.or(p.shift(ssa.Shl, high, amount), p.shift(ssa.LShr, p.shiftBy(ssa.LShr, low, 1), rest))
	}
	return p.or(p.shift(ssa.Shl, p.shiftBy(ssa.Shl, high, 1), rest), p.shift(ssa.LShr, low, amount))
}

// countOnes returns an i32.
func (p *Pass) countOnes(x val) val {
	count := p.word(0)
	for _, limb := range p.limbs(p.full(x, false)) {
		count = p.add(p.on(ssa.Ctpop, limb), count)
	}
	return count
}

// countZeros returns the leading or trailing zeros of x as an i32. Each limb
// gives its count, or -1 if it is zero, and the least wins.
func (p *Pass) countZeros(x val, leading, neverZero bool) val {
	size := x.t.Bits()
	padding := 0
	if leading {
		x, padding = p.full(x, false), -size&31
	}
	var count val
	limbs := p.limbs(x)
	for i, limb := range limbs {
		before := 32 * pick(leading, len(limbs)-1-i, i)
		n := p.or(p.on(pick(leading, ssa.Ffbh, ssa.Ffbl), limb), p.word(before))
		if i != 0 {
			n = p.on(ssa.UMin, count, n)
		}
		count = n
	}
	if !neverZero {
		count = p.on(ssa.UMin, count, p.word(size+padding))
	}
	return p.sub(count, p.word(padding))
}

// reverse is BitReverse or BSwap.
func (p *Pass) reverse(op ssa.Op, x val) val {
	size, n := x.t.Bits(), dwords(x.t.Bits())
	reversed := p.fromLimbs(p.intType(32*n), func(i int) val {
		limb := p.limb(x, n-1-i)
		switch {
		case op == ssa.BitReverse:
			return p.on(op, limb)
		case p.caps.Perm:
			return p.on(ssa.Perm, limb, limb, p.word(0x00010203))
		}
		odd, even := p.on(ssa.FShr, limb, limb, p.word(8)), p.on(ssa.FShr, limb, limb, p.word(24))
		return p.or(p.and(even, p.word(0x00ff00ff)), p.and(odd, p.word(^0x00ff00ff)))
	})
	return p.resize(p.shiftBy(ssa.LShr, reversed, 32*n-size), x.t, false)
}

// mulHigh returns the upper half of a product.
func (p *Pass) mulHigh(x, y val, signed bool) val {
	t := x.t
	switch {
	case t == ssa.I32:
		return p.on(pick(signed, ssa.SMulHi, ssa.UMulHi), x, y)
	case signed && t > ssa.I32:
		excess := p.add(p.and(p.signMask(x, t), y), p.and(p.signMask(y, t), x))
		return p.sub(p.mulHigh(x, y, false), excess)
	}
	double := p.intType(2 * t.Bits())
	product := p.mul(p.resize(x, double, signed), p.resize(y, double, signed))
	return p.resize(p.shiftBy(ssa.LShr, product, t.Bits()), t, false)
}

// checked computes an operation that reports overflow.
func (p *Pass) checked(op ssa.Op, x, y val) (result, overflowed val) {
	switch op {
	case ssa.UAddOverflow:
		result = p.add(x, y)
		return result, p.icmp(ssa.ULT, result, x)
	case ssa.USubOverflow:
		return p.sub(x, y), p.icmp(ssa.ULT, x, y)
	case ssa.SAddOverflow:
		result = p.add(x, y)
		return result, p.xor(p.icmp(ssa.SLT, result, x), p.isNegative(y))
	case ssa.SSubOverflow:
		result = p.sub(x, y)
		return result, p.xor(p.icmp(ssa.SLT, x, y), p.isNegative(result))
	case ssa.UMulOverflow:
		return p.mul(x, y), p.icmp(ssa.NE, p.mulHigh(x, y, false), p.zero(x.t))
	}
	result = p.mul(x, y)
	return result, p.icmp(ssa.NE, p.mulHigh(x, y, true), p.signMask(result, x.t))
}

func (p *Pass) saturatingSum(op ssa.Op, x, y val) val {
	t, signed := x.t, op == ssa.SAddSat || op == ssa.SSubSat
	switch {
	case t == ssa.I32 && pick(signed, p.caps.SignedSat, p.caps.UnsignedSat):
		return p.on(op, x, y)
	case t < ssa.I32 && op == ssa.USubSat:
		return p.resize(p.saturatingSum(op, p.full(x, false), p.full(y, false)), t, false)
	case t < ssa.I32:
		exact := p.on(pick(op == ssa.SSubSat, ssa.Sub, ssa.Add), p.full(x, signed), p.full(y, signed))
		return p.clampTo(exact, t, signed)
	case op == ssa.UAddSat:
		return p.add(p.extreme(ssa.UMin, x, p.not(y)), y)
	case op == ssa.USubSat:
		return p.sub(p.extreme(ssa.UMax, x, y), y)
	}
	result, overflowed := p.checked(pick(op == ssa.SAddSat, ssa.SAddOverflow, ssa.SSubOverflow), x, y)
	return p.choose(overflowed, p.signedLimit(x), result)
}

// signedLimit returns the least integer if x is negative, and else the greatest.
func (p *Pass) signedLimit(x val) val { return p.xor(p.signMask(x, x.t), p.not(p.leastSigned(x.t))) }

// clampTo returns the integer of the narrower type t that is nearest to the i32 x.
func (p *Pass) clampTo(x val, t ssa.Type, signed bool) val {
	if signed {
		limit := 1 << (t.Bits() - 1)
		return p.resize(p.on(ssa.SMin, p.on(ssa.SMax, x, p.word(-limit)), p.word(limit-1)), t, true)
	}
	return p.resize(p.on(ssa.UMin, x, p.word(int(build.Mask(t.Bits())))), t, false)
}

func (p *Pass) saturatingShift(x, amount val, signed bool) val {
	result := p.shift(ssa.Shl, x, amount)
	fits := p.icmp(ssa.EQ, p.shift(pick(signed, ssa.AShr, ssa.LShr), result, amount), x)
	if signed {
		return p.choose(fits, result, p.signedLimit(x))
	}
	return p.choose(fits, result, p.number(x.t, -1))
}
