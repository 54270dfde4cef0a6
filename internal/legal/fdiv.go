package legal

import (
	"math"

	"github.com/wavec/wavec/internal/ssa"
)

// The chips have reciprocals and roots that are good to 1 ulp in f32, to far
// less in f64, and that flush f32 denormals. Division and square root scale
// their operands into a safe range, and refine with fused residuals.

// fdiv divides f32 or f64, correctly rounded unless the flags allow less.
func (p *Pass) fdiv(x, y val, flags ssa.Flags) val {
	t := x.t
	if inverse, ok := p.constantInverse(y, flags); ok {
		return p.fmul(x, inverse)
	}
	flags |= p.inaccuracy()
	c, isConst := p.realOf(x)
	isUnit := isConst && math.Abs(c) == 1
	switch {
	case t == ssa.F64 && flags&ssa.ApproxFunc != 0:
		return p.refineQuotient(x, y, p.refinedInverse(y))
	case t == ssa.F64:
	case flags&ssa.ApproxFunc != 0, flags&ssa.Within1ULP != 0 && (isUnit || flags&ssa.AllowReciprocal != 0):
		if !isUnit {
			return p.fmul(x, p.inverse(y, flags))
		}
		if c < 0 {
			y = p.on(ssa.FNeg, y)
		}
		return p.inverse(y, flags)
	case flags&ssa.Within3ULP != 0 && p.flush:
		// The reciprocal of a huge divisor would be flushed.
		scale := p.choose(p.fcmp(ssa.OGT, p.fabs(y), p.f32(0x1p96)), p.f32(0x1p-32), p.f32(1))
		return p.fmul(scale, p.fmul(x, p.on(ssa.Rcp, p.fmul(y, scale))))
	case flags&ssa.Within3ULP != 0:
		a, m := p.frexp(x)
		b, n := p.frexp(y)
		return p.ldexp(p.fmul(a, p.on(ssa.Rcp, b)), p.sub(m, n))
	case p.flush:
		return p.divideMantissas(x, y)
	}
	return p.divideScaled(x, y)
}

// inverseRoot takes 1/sqrt(x) in one step, if both may be contracted and be 1 ulp out.
func (p *Pass) inverseRoot(in *ssa.Inst) (val, bool) {
	if in.Op != ssa.FDiv || in.Type != ssa.F32 {
		return val{}, false
	}
	const loose = ssa.AllowContract | ssa.Within1ULP
	root := &p.src.Insts[p.src.Operands[in.First+1]]
	if c, ok := p.realOf(p.arg(in, 0)); !ok || c != 1 || root.Op != ssa.Sqrt || in.Flags&root.Flags&loose != loose {
		return val{}, false
	}
	x := p.arg(root, 0)
	if p.flush {
		return p.on(ssa.Rsq, x), true
	}
	scale := func(n int) val { return p.choose(p.fcmp(ssa.OLT, x, p.f32(0x1p-126)), p.word(n), p.word(0)) }
	return p.ldexp(p.on(ssa.Rsq, p.ldexp(x, scale(24))), scale(12)), true
}

// inaccuracy returns the error that the chip forces on every quotient and root.
func (p *Pass) inaccuracy() ssa.Flags {
	return pick(p.caps.BasicFloats, ssa.Within1ULP|ssa.Within2ULP|ssa.Within3ULP, 0)
}

// constantInverse returns 1/y if y is a constant and multiplying by that is accurate enough.
func (p *Pass) constantInverse(y val, flags ssa.Flags) (val, bool) {
	c, isConst := p.realOf(y)
	mantissa, exponent := math.Frexp(math.Abs(c))
	bothNormal := mantissa >= 0.5 && mantissa < 1 && max(exponent, -exponent) < pick(y.t == ssa.F32, 125, 1021)
	if !isConst || !bothNormal || mantissa != 0.5 && flags&(ssa.AllowReciprocal|ssa.ApproxFunc|ssa.Within2ULP) == 0 {
		return val{}, false
	}
	return p.real(y.t, 1/c), true
}

// inverse returns the reciprocal of an f32 within 1 ulp, denormals aside if the flags allow.
func (p *Pass) inverse(y val, flags ssa.Flags) val {
	switch approximate := flags&ssa.ApproxFunc != 0; {
	case approximate && p.def(y).Op == ssa.HWSqrt:
		return p.on(ssa.Rsq, p.operand(y, 0))
	case approximate || p.flush:
		return p.on(ssa.Rcp, y)
	}
	mantissa, exponent := p.frexp(y)
	return p.ldexp(p.on(ssa.Rcp, mantissa), p.neg(exponent))
}

// refinedInverse returns 1/y after the steps of Newton's method that its type needs.
func (p *Pass) refinedInverse(y val) val {
	inverse := p.on(ssa.Rcp, y)
	for range y.t.Bits() / 32 {
		inverse = p.fma(p.residual(p.real(y.t, 1), y, inverse), inverse, inverse)
	}
	return inverse
}

// refineQuotient returns x*inverse, corrected once by its residual.
func (p *Pass) refineQuotient(x, y, inverse val) val {
	q := p.fmul(x, inverse)
	return p.fma(p.residual(x, y, q), inverse, q)
}

// quotientTerms returns three floats for which a fused a*b + c is x/y, correctly rounded.
// If the mantissa of an f32 y is all ones, that needs Rcp to round up, as LLVM's sequence does too.
func (p *Pass) quotientTerms(x, y val) (a, b, c val) {
	inverse := p.refinedInverse(y)
	if x.t == ssa.F32 {
		c = p.refineQuotient(x, y, inverse)
	} else {
		c, inverse = p.fmul(x, inverse), p.roundInverseUp(y, inverse)
	}
	return p.residual(x, y, c), inverse, c
}

// roundInverseUp mends the inverse of an f64 whose mantissa is all ones. Newton's
// method comes from below, and stops at a power of two, one place short. No other
// y whose low dword is all ones has an inverse whose low dword is zero.
func (p *Pass) roundInverseUp(y, inverse val) val {
	bits := p.toBits(inverse)
	allOnes := p.lanewise(&ssa.Inst{Op: ssa.USubSat}, ssa.I32, []val{p.limb(p.toBits(y), 0), p.word(-2)})
	return p.fromBits(p.join(ssa.I64, p.on(ssa.UMax, p.limb(bits, 0), allOnes), p.limb(bits, 1)), y.t)
}

// divideScaled is the sequence for which the DivScale, DivFmas and DivFixup instructions exist.
func (p *Pass) divideScaled(x, y val) val {
	divisor, dividend := p.on(ssa.DivScale, y, y, x), p.on(ssa.DivScale, x, y, x)
	var scaled val
	if x.t == ssa.F64 && p.caps.DivScaleBug {
		unchanged := func(a, b val) val { return p.icmp(ssa.EQ, p.limb(p.toBits(a), 1), p.limb(p.toBits(b), 1)) }
		scaled = p.xor(unchanged(x, dividend), unchanged(y, divisor))
	} else {
		scaled = p.op(ssa.DivScaleFlag, ssa.I1, dividend)
	}
	a, b, c := p.quotientTerms(dividend, divisor)
	return p.on(ssa.DivFixup, p.on(ssa.DivFmas, a, b, c, scaled), y, x)
}

// divideMantissas divides f32 while denormals are flushed. After DivScale a
// residual may be denormal; between mantissas it cannot, so the mode can stay.
func (p *Pass) divideMantissas(x, y val) val {
	q := p.fma(p.quotientTerms(p.on(ssa.FrexpMant, x), p.on(ssa.FrexpMant, y)))
	exponent := p.sub(p.op(ssa.FrexpExp, ssa.I32, x), p.op(ssa.FrexpExp, ssa.I32, y))
	// Just below the least normal number, Ldexp could round a second time, up to it.
	denormal := p.and(p.icmp(ssa.EQ, exponent, p.word(-126)), p.fcmp(ssa.OLT, p.fabs(q), p.f32(1)))
	return p.on(ssa.DivFixup, p.ldexp(p.choose(denormal, p.f32(0), q), exponent), y, x)
}

// divideHalves divides two halves held as f32, closely enough to round to the right half.
func (p *Pass) divideHalves(x, y val) val {
	return p.on(ssa.DivFixup, p.refineQuotient(x, y, p.on(ssa.Rcp, y)), y, x)
}

// sqrt is correctly rounded unless the flags allow less.
func (p *Pass) sqrt(x val, flags ssa.Flags) val {
	t, loose := x.t, (flags|p.inaccuracy())&ssa.Within1ULP != 0
	if t == ssa.F16 || t == ssa.F32 && (flags&ssa.ApproxFunc != 0 || loose && p.flush) {
		return p.on(ssa.HWSqrt, x)
	}
	// Above these bounds no residual is denormal.
	tiny := p.fcmp(ssa.OLT, x, p.real(t, pick(t == ssa.F32, 0x1p-64, 0x1p-767)))
	scale := pick(t == ssa.F32, 32, 128)
	x = p.ldexp(x, p.choose(tiny, p.word(2*scale), p.word(0)))
	var root val
	switch {
	case t == ssa.F64:
		root = p.sqrtDouble(x)
	case loose:
		root = p.on(ssa.HWSqrt, x)
	default:
		root = p.nearestRoot(x, p.on(ssa.HWSqrt, x))
	}
	return p.ldexp(root, p.choose(tiny, p.word(-scale), p.word(0)))
}

// nearestRoot picks among an f32 root and its neighbours. The product of two
// neighbours stands for the square of their midpoint. For zeros, infinities
// and NaNs both tests fail.
func (p *Pass) nearestRoot(x, root val) val {
	below := p.fromBits(p.sub(p.toBits(root), p.word(1)), x.t)
	above := p.fromBits(p.add(p.toBits(root), p.word(1)), x.t)
	nearest := p.choose(p.fcmp(ssa.OLE, p.residual(x, below, root), p.f32(0)), below, root)
	return p.choose(p.fcmp(ssa.OGT, p.residual(x, above, root), p.f32(0)), above, nearest)
}

// sqrtDouble is one step of Goldschmidt's iteration and two of Newton's.
func (p *Pass) sqrtDouble(x val) val {
	const zerosAndPlusInfinity = 1<<5 | 1<<6 | 1<<9
	half, estimate := p.real(x.t, 0.5), p.on(ssa.Rsq, x)
	root, halfInverse := p.fmul(x, estimate), p.fmul(estimate, half)
	e := p.residual(half, halfInverse, root)
	root, halfInverse = p.fma(root, e, root), p.fma(halfInverse, e, halfInverse)
	for range 2 {
		root = p.fma(p.residual(x, root, root), halfInverse, root)
	}
	return p.choose(p.op(ssa.IsFPClass, ssa.I1, x, p.word(zerosAndPlusInfinity)), x, root)
}

// frem is exact. It is long division of the mantissas, many bits at a step,
// in which every remainder is a multiple of the divisor's last place.
func (p *Pass) frem(x, y val) val {
	t := x.t
	// Rcp finds a quotient digit of 20 bits within 1. The product with a single bit is exact even unfused.
	step := pick(p.caps.NoFMA, 1, 20)
	r, m := p.frexp(p.fabs(x))
	divisor, n := p.frexp(p.fabs(y))
	inverse, left := p.on(ssa.Rcp, divisor), p.on(ssa.SMax, p.sub(m, n), p.word(0))
	p.loop(func() val {
		k := p.on(ssa.UMin, left, p.word(step))
		r, left = p.ldexp(r, k), p.sub(left, k)
		r = p.residual(r, p.round(ssa.RoundEven, p.fmul(r, inverse)), divisor)
		r = p.choose(p.fcmp(ssa.OLT, r, p.real(t, 0)), p.fadd(r, divisor), r)
		return p.icmp(ssa.NE, left, p.word(0))
	}, &r, &left)
	result := p.choose(p.fcmp(ssa.OLT, p.fabs(x), p.fabs(y)), x, p.on(ssa.CopySign, p.ldexp(r, n), x))
	return p.choose(p.and(p.isFinite(x), p.fcmp(ssa.ONE, y, p.real(t, 0))), result, p.quietNaN(t))
}
