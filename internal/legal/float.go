package legal

import (
	"math"

	"github.com/wavec/wavec/internal/ssa"
)

// The steps of an expansion carry no flags, so nothing rearranges them.

func (p *Pass) fadd(x, y val) val  { return p.on(ssa.FAdd, x, y) }
func (p *Pass) fsub(x, y val) val  { return p.on(ssa.FSub, x, y) }
func (p *Pass) fmul(x, y val) val  { return p.on(ssa.FMul, x, y) }
func (p *Pass) fabs(x val) val     { return p.on(ssa.FAbs, x) }
func (p *Pass) ldexp(x, n val) val { return p.on(ssa.Ldexp, x, n) }
func (p *Pass) f32(c float64) val  { return p.real(ssa.F32, c) }

func (p *Pass) flushesF32() bool { return p.attrs.FlushF32 || p.caps.BasicFloats }

// fma is fused if the chip can do that. If not, the caller must not depend on it.
func (p *Pass) fma(x, y, z val) val { return p.on(pick(p.caps.NoFMA, ssa.FMad, ssa.FMA), x, y, z) }

// residual returns z - x*y, rounded once.
func (p *Pass) residual(z, x, y val) val { return p.fma(p.on(ssa.FNeg, x), y, z) }

func (p *Pass) fcmp(pred ssa.Pred, x, y val) val { return val{ssa.I1, p.b.Cmp(pred, x.v, y.v)} }

// real returns an f32 or f64 constant.
func (p *Pass) real(t ssa.Type, c float64) val {
	if t == ssa.F32 {
		return p.bitPattern(t, uint64(math.Float32bits(float32(c))))
	}
	return p.bitPattern(t, math.Float64bits(c))
}

// realOf returns the value of an f32 or f64 constant.
func (p *Pass) realOf(x val) (float64, bool) {
	c, ok := p.constantOf(x)
	if x.t == ssa.F32 {
		return float64(math.Float32frombits(uint32(c))), ok
	}
	return math.Float64frombits(c), ok
}

func (p *Pass) quietNaN(t ssa.Type) val {
	switch t {
	case ssa.F16:
		return p.bitPattern(t, 0x7e00)
	case ssa.F32:
		return p.bitPattern(t, 0x7fc00000)
	}
	return p.bitPattern(t, 0x7ff8<<48)
}

func (p *Pass) isFinite(x val) val { return p.fcmp(ssa.OLT, p.fabs(x), p.real(x.t, math.Inf(1))) }

// float computes an operation on scalar floats. Its result has the type t.
func (p *Pass) float(in *ssa.Inst, t ssa.Type, xs []val) val {
	x := xs[0]
	if x.t.Bits() == 16 && (p.isSoft(x.t) || !hasHalfForm(in.Op)) {
		return p.promoted(in, t, xs)
	}
	if p.caps.BasicFloats && x.t == ssa.F64 && in.Op != ssa.FNeg && in.Op != ssa.FAbs {
		p.refuse("this processor has no arithmetic on doubles")
	}
	switch in.Op {
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMad, ssa.FNeg, ssa.FAbs, ssa.CopySign, ssa.Canonicalize,
		ssa.FCmp, ssa.IsFPClass, ssa.Rcp, ssa.RcpIFlag, ssa.Rsq, ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.HWSin,
		ssa.HWCos, ssa.Fract, ssa.FrexpMant, ssa.DivFmas, ssa.DivFixup, ssa.TrigPreop, ssa.FMed3, ssa.FMulLegacy:
		return p.emit(ssa.Inst{Op: in.Op, Type: t, Aux: in.Aux, Flags: in.Flags}, xs...)
	case ssa.FMulAdd:
		if fused := p.fusedOp(t, true); fused != ssa.Invalid {
			return p.emit(ssa.Inst{Op: fused, Type: t, Flags: in.Flags}, xs...)
		}
		return p.fadd(p.fmul(x, xs[1]), xs[2])
	case ssa.MinNum, ssa.MaxNum, ssa.MinimumNum, ssa.MaximumNum, ssa.Minimum, ssa.Maximum:
		return p.floatExtreme(in.Op, in.Flags, x, xs[1])
	case ssa.Floor, ssa.Ceil, ssa.FTrunc, ssa.RoundEven, ssa.Round:
		return p.round(in.Op, x)
	case ssa.Exp2, ssa.Log2:
		if t == ssa.F16 { // these instructions keep denormals
			return p.on(pick(in.Op == ssa.Exp2, ssa.HWExp2, ssa.HWLog2), x)
		}
	case ssa.FDiv:
		return p.fdiv(x, xs[1], in.Flags)
	case ssa.FRem:
		return p.frem(x, xs[1])
	case ssa.Sqrt:
		return p.sqrt(x, in.Flags)
	case ssa.PowI:
		return p.powi(x, xs[1], in.Flags)
	case ssa.Ldexp:
		return p.ldexp(x, p.clampExponent(xs[1]))
	case ssa.Frexp:
		mantissa, exponent := p.frexp(x)
		return p.list(t, mantissa, p.resize(exponent, p.memberType(t, 1).Elem(), true))
	case ssa.FrexpExp:
		return p.resize(p.op(in.Op, ssa.I32, x), t, true)
	case ssa.DivScale:
		scaled := p.on(ssa.DivScale, p.choose(xs[2], x, xs[1]), xs[1], x)
		return p.list(t, scaled, p.op(ssa.DivScaleFlag, ssa.I1, scaled))
	case ssa.RsqClamp:
		return p.rsqClamp(x)
	}
	return p.transcendental(in, xs)
}

// hasHalfForm reports whether chips with f16 arithmetic do op without going through f32.
func hasHalfForm(op ssa.Op) bool {
	switch op {
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMulAdd, ssa.FNeg, ssa.FAbs, ssa.CopySign, ssa.Canonicalize,
		ssa.FCmp, ssa.IsFPClass, ssa.MinNum, ssa.MaxNum, ssa.MinimumNum, ssa.MaximumNum, ssa.Minimum, ssa.Maximum,
		ssa.Floor, ssa.Ceil, ssa.FTrunc, ssa.RoundEven, ssa.Sqrt, ssa.Exp2, ssa.Log2, ssa.Rcp, ssa.Rsq,
		ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.HWSin, ssa.HWCos, ssa.Fract, ssa.DivFixup:
		return true
	}
	return false
}

// promoted computes an operation on 16-bit floats in f32. That has over twice
// their precision, so rounding twice does no harm, except to a fused sum.
func (p *Pass) promoted(in *ssa.Inst, t ssa.Type, xs []val) val {
	x, narrow := xs[0], xs[0].t
	sign := p.number(ssa.I16, 0x8000)
	switch in.Op {
	case ssa.FNeg:
		return p.fromBits(p.xor(p.toBits(x), sign), t)
	case ssa.FAbs:
		return p.fromBits(p.and(p.toBits(x), p.not(sign)), t)
	case ssa.CopySign:
		return p.fromBits(p.or(p.and(p.toBits(x), p.not(sign)), p.and(p.toBits(xs[1]), sign)), t)
	case ssa.IsFPClass:
		return p.op(in.Op, t, p.sameClass(x), xs[1])
	}
	wide, inst := pick(in.Op == ssa.FMA && !p.caps.BasicFloats, ssa.F64, ssa.F32), *in
	wider := p.temp(len(xs))
	for i, x := range xs {
		if wider[i] = x; x.t == narrow {
			wider[i] = p.convertFloat(x, wide)
		}
	}
	switch {
	case narrow == ssa.BF16 && wide == ssa.F64:
		wider[2] = p.noticeable(wider[2], p.fmul(wider[0], wider[1]))
	case narrow != ssa.F16:
	case in.Op == ssa.FDiv && in.Flags&(ssa.ApproxFunc|ssa.AllowReciprocal) == 0 && !p.caps.BasicFloats:
		return p.convertFloat(p.divideHalves(wider[0], wider[1]), t)
	case in.Op == ssa.FDiv, in.Op >= ssa.Exp && in.Op <= ssa.Cos:
		// A half sees neither an f32's last places nor its denormals.
		inst.Flags |= ssa.ApproxFunc
		p.flush = true
	}
	result := p.float(&inst, pick(t == narrow, wide, t), wider)
	p.flush = p.flushesF32()
	switch {
	case t == narrow:
		return p.convertFloat(result, t)
	case t.Kind() == ssa.KindAggregate:
		return p.list(t, p.convertFloat(p.member(result, 0), narrow), p.member(result, 1))
	}
	return result
}

// noticeable raises an f64 addend that a sum with product would lose, since it may have to break a tie.
func (p *Pass) noticeable(addend, product val) val {
	least := p.fmul(p.fabs(product), p.real(ssa.F64, 0x1p-40))
	lost := p.and(p.fcmp(ssa.OLT, p.fabs(addend), least), p.fcmp(ssa.ONE, addend, p.real(ssa.F64, 0)))
	return p.choose(p.and(lost, p.isFinite(product)), p.on(ssa.CopySign, least, addend), addend)
}

// sameClass returns an f32 of the class of a 16-bit float, which converting would not keep.
func (p *Pass) sameClass(x val) val {
	if x.t == ssa.BF16 {
		return p.convertFloat(x, ssa.F32)
	}
	bits := p.limb(p.toBits(x), 0)
	magnitude := p.and(bits, p.word(0x7fff))
	topExponent := p.choose(p.icmp(ssa.UGE, magnitude, p.word(0x7c00)), p.word(0x7f800000), p.word(0))
	sign := p.shiftBy(ssa.Shl, p.and(bits, p.word(0x8000)), 16)
	return p.fromBits(p.or(p.or(p.shiftBy(ssa.Shl, magnitude, 13), topExponent), sign), ssa.F32)
}

// fusedOp returns the best single instruction for a product and a sum, or
// Invalid. FMad rounds as the two would, so it needs no leave to contract.
func (p *Pass) fusedOp(t ssa.Type, contract bool) ssa.Op {
	mad := t == ssa.F32 && p.caps.Mad && p.flushesF32()
	switch {
	case mad && (!contract || !p.caps.FMABeatsMad):
		return ssa.FMad
	case contract && !p.isSoft(t) && (t != ssa.F32 || p.caps.FastFMA):
		return ssa.FMA
	}
	return ssa.Invalid
}

// sum is FAdd or FSub. It takes in a product that nothing else uses, where it may.
func (p *Pass) sum(in *ssa.Inst, t ssa.Type) val {
	for side, v := range p.src.Operands[in.First:][:2] {
		product := &p.src.Insts[v]
		if product.Op != ssa.FMul || p.r.Uses(v) != 1 {
			continue
		}
		flags := in.Flags & product.Flags
		fused := p.fusedOp(t.Elem(), flags&ssa.AllowContract != 0)
		if fused == ssa.Invalid {
			continue
		}
		xs := [3]val{p.arg(product, 0), p.arg(product, 1), p.arg(in, 1-side)}
		if in.Op == ssa.FSub {
			i := 2 - 2*side
			xs[i] = p.lanewise(&ssa.Inst{Op: ssa.FNeg}, t, xs[i:i+1])
		}
		return p.lanewise(&ssa.Inst{Op: fused, Flags: flags}, t, xs[:])
	}
	return p.lanewise(in, t, p.args(in))
}

// floatExtreme is a minimum or a maximum. The instructions order -0 below +0,
// and pass over a quiet NaN but in IEEE mode not over a signalling one.
func (p *Pass) floatExtreme(op ssa.Op, flags ssa.Flags, x, y val) val {
	isMin := op == ssa.MinNum || op == ssa.MinimumNum || op == ssa.Minimum
	inst := ssa.Inst{Op: pick(isMin, ssa.MinNum, ssa.MaxNum), Type: x.t, Flags: flags}
	switch {
	case flags&ssa.NoNaNs != 0:
	case op == ssa.Minimum || op == ssa.Maximum:
		return p.choose(p.fcmp(ssa.UNO, x, y), p.quietNaN(x.t), p.emit(inst, x, y))
	case !p.attrs.NoIEEE && !p.caps.MinMaxQuiets:
		x, y = p.quieted(x), p.quieted(y)
	}
	return p.emit(inst, x, y)
}

func (p *Pass) quieted(x val) val {
	if p.isQuiet(x, 3) {
		return x
	}
	return p.on(ssa.Canonicalize, x)
}

// isQuiet reports whether x is known not to be a signalling NaN, looking so many instructions deep.
func (p *Pass) isQuiet(x val, depth int) bool {
	switch in := p.def(x); in.Op {
	case ssa.Const:
		c, _ := p.realOf(x)
		return pick(x.t == ssa.F16, in.Aux&0x7fff <= 0x7c00, !math.IsNaN(c))
	case ssa.FNeg, ssa.FAbs, ssa.CopySign:
		return depth > 0 && p.isQuiet(p.operand(x, 0), depth-1)
	case ssa.Select:
		return depth > 0 && p.isQuiet(p.operand(x, 1), depth-1) && p.isQuiet(p.operand(x, 2), depth-1)
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMad, ssa.MinNum, ssa.MaxNum, ssa.Canonicalize, ssa.Ldexp,
		ssa.Floor, ssa.Ceil, ssa.FTrunc, ssa.RoundEven, ssa.FPExt, ssa.FPTrunc, ssa.UIToFP, ssa.SIToFP,
		ssa.Rcp, ssa.Rsq, ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.HWSin, ssa.HWCos, ssa.Fract, ssa.DivFixup:
		return true
	}
	return false
}

// round is any of the roundings to an integer.
func (p *Pass) round(op ssa.Op, x val) val {
	t := x.t
	if op != ssa.Round && (t != ssa.F64 || p.caps.RoundF64) {
		return p.on(op, x)
	}
	if op == ssa.RoundEven {
		// Sums as large as this have no fraction.
		large := p.real(t, 0x1p52)
		rounded := p.on(ssa.CopySign, p.fsub(p.fadd(p.fabs(x), large), large), x)
		return p.choose(p.fcmp(ssa.OLT, p.fabs(x), large), rounded, x)
	}
	if op == ssa.FTrunc {
		return p.clearFraction(x)
	}
	whole := p.round(ssa.FTrunc, x)
	away := p.fcmp(pick(op == ssa.Floor, ssa.OLT, ssa.OGT), x, whole)
	if op == ssa.Round {
		away = p.fcmp(ssa.OGE, p.fabs(p.fsub(x, whole)), p.real(t, 0.5))
	}
	return p.fadd(whole, p.on(ssa.CopySign, p.choose(away, p.real(t, 1), p.real(t, 0)), x))
}

// clearFraction is FTrunc of an f64, on its bits.
func (p *Pass) clearFraction(x val) val {
	bits := p.toBits(x)
	exponent := p.sub(p.on(ssa.UBfe, p.limb(bits, 1), p.word(20), p.word(11)), p.word(1023))
	fraction := p.shift(ssa.LShr, p.number(ssa.I64, 1<<52-1), p.on(ssa.UMin, exponent, p.word(52)))
	fraction = p.choose(p.isNegative(exponent), p.number(ssa.I64, math.MaxInt64), fraction)
	return p.fromBits(p.and(bits, p.not(fraction)), x.t)
}

// clampExponent returns the i32 that is nearest to n.
func (p *Pass) clampExponent(n val) val {
	if p.signedWidth(n) > 32 {
		n = p.extreme(ssa.SMin, p.extreme(ssa.SMax, n, p.number(n.t, math.MinInt32)), p.number(n.t, math.MaxInt32))
	}
	return p.resize(n, ssa.I32, true)
}

func (p *Pass) frexp(x val) (mantissa, exponent val) {
	mantissa, exponent = p.on(ssa.FrexpMant, x), p.op(ssa.FrexpExp, ssa.I32, x)
	if p.caps.FrexpBug {
		finite := p.isFinite(x)
		return p.choose(finite, mantissa, x), p.choose(finite, exponent, p.word(0))
	}
	return mantissa, exponent
}

func (p *Pass) rsqClamp(x val) val {
	if p.caps.RsqClamp {
		return p.on(ssa.RsqClamp, x)
	}
	limit := pick(x.t == ssa.F32, math.MaxFloat32, math.MaxFloat64)
	return p.on(ssa.MaxNum, p.on(ssa.MinNum, p.on(ssa.Rsq, x), p.real(x.t, limit)), p.real(x.t, -limit))
}
