package legal

import (
	"math"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// The elementary functions of f32 rest on the hardware's, which work in base 2
// and in turns, are good to 1 ulp, and flush denormals.

func (p *Pass) transcendental(in *ssa.Inst, xs []val) val {
	x, approximate := xs[0], in.Flags&ssa.ApproxFunc != 0 || p.caps.NoFMA
	if x.t != ssa.F32 {
		p.refuse("%v of %s needs a math library; call its function instead", in.Op, p.cfg.Module.TypeName(x.t))
	}
	switch in.Op {
	case ssa.Exp2:
		return p.exp2(x)
	case ssa.Exp, ssa.Exp10:
		c := pick(in.Op == ssa.Exp, math.Log2E, math.Ln10/math.Ln2)
		if approximate && (in.Op == ssa.Exp || p.caps.NoFMA) {
			return p.exp2(p.fmul(x, p.f32(c)))
		}
		return p.exp(x, c)
	case ssa.Log2:
		return p.log(x, 1, true)
	case ssa.Log:
		return p.log(x, math.Ln2, approximate)
	case ssa.Log10:
		return p.log(x, math.Ln2/math.Ln10, approximate)
	case ssa.Sin, ssa.Cos:
		turns := p.fmul(x, p.f32(0.5/math.Pi))
		if p.caps.ReducedTrig {
			turns = p.on(ssa.Fract, turns)
		}
		return p.on(pick(in.Op == ssa.Sin, ssa.HWSin, ssa.HWCos), turns)
	case ssa.Pow:
		return p.pow(x, xs[1])
	}
	p.unsupported(in.Op, x.t)
	return val{}
}

func (p *Pass) exp2(x val) val {
	if p.flush {
		return p.on(ssa.HWExp2, x)
	}
	denormal := p.fcmp(ssa.OLT, x, p.f32(-126))
	power := p.on(ssa.HWExp2, p.fadd(x, p.choose(denormal, p.f32(64), p.f32(0))))
	return p.ldexp(power, p.choose(denormal, p.word(-64), p.word(0)))
}

// longProduct returns x*c as the sum of two floats.
func (p *Pass) longProduct(x val, c float64) (high, low val) {
	head := float64(float32(c))
	high = p.fmul(x, p.f32(head))
	return high, p.fma(x, p.f32(c-head), p.fma(x, p.f32(head), p.on(ssa.FNeg, high)))
}

// exp returns 2^(x*c). The whole part of the exponent goes to Ldexp, so that the fraction keeps its bits.
func (p *Pass) exp(x val, c float64) val {
	high, low := p.longProduct(x, c)
	whole := p.on(ssa.RoundEven, high)
	power := p.ldexp(p.on(ssa.HWExp2, p.fadd(p.fsub(high, whole), low)), p.op(ssa.FPToSISat, ssa.I32, whole))
	power = p.choose(p.fcmp(ssa.OLT, x, p.f32(-151/c)), p.f32(0), power)
	return p.choose(p.fcmp(ssa.OGT, x, p.f32(129/c)), p.f32(math.Inf(1)), power)
}

// log returns log2(x) * c.
func (p *Pass) log(x val, c float64, approximate bool) val {
	denormal := p.zero(ssa.I1)
	if !p.flush {
		denormal = p.fcmp(ssa.OLT, x, p.f32(0x1p-126))
		x = p.ldexp(x, p.choose(denormal, p.word(32), p.word(0)))
	}
	result := p.on(ssa.HWLog2, x)
	switch {
	case !approximate:
		result = p.choose(p.isFinite(result), p.fadd(p.longProduct(result, c)), result)
	case c != 1:
		result = p.fmul(result, p.f32(c))
	}
	if p.flush {
		return result
	}
	return p.fsub(result, p.choose(denormal, p.f32(32*c), p.f32(0)))
}

// pow is 2^(y * log2|x|), in which 0 times anything is 0, with the sign that a negative x gives it.
func (p *Pass) pow(x, y val) val {
	power := p.exp2(p.on(ssa.FMulLegacy, y, p.log(p.fabs(x), 1, true)))
	hasFraction := func(x val) val { return p.fcmp(ssa.ONE, p.on(ssa.FTrunc, x), x) }
	fractional := hasFraction(y)
	odd := p.and(p.not(fractional), hasFraction(p.fmul(y, p.f32(0.5))))
	power = p.choose(odd, p.on(ssa.CopySign, power, x), power)
	negative := p.and(p.fcmp(ssa.OLT, x, p.f32(0)), p.isFinite(x))
	return p.choose(p.and(negative, fractional), p.quietNaN(x.t), power)
}

// powi squares and multiplies, in a loop unless n is a constant.
func (p *Pass) powi(x, n val, flags ssa.Flags) val {
	one := p.real(x.t, 1)
	power := one
	if c, ok := p.constantOf(n); ok && !isWide(n.t) {
		signed := build.Signed(c, n.t.Bits())
		for bits := uint64(max(signed, -signed)); bits != 0; bits, x = bits>>1, p.fmul(x, x) {
			if bits&1 != 0 {
				power = pick(power == one, x, p.fmul(power, x))
			}
		}
	} else {
		bits := p.full(p.abs(n), false)
		p.loop(func() val {
			power = p.choose(p.resize(bits, ssa.I1, false), p.fmul(power, x), power)
			x, bits = p.fmul(x, x), p.shiftBy(ssa.LShr, bits, 1)
			return p.icmp(ssa.NE, bits, p.zero(bits.t))
		}, &power, &x, &bits)
	}
	return p.choose(p.isNegative(n), p.fdiv(one, power, flags), power)
}
