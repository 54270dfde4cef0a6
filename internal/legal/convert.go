package legal

import (
	"math"
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// A conversion in two steps would round twice. So the first step rounds to odd:
// it truncates, and sets the last bit if anything was lost, which the second sees.

// convertFloat converts between any two formats, by way of f32.
func (p *Pass) convertFloat(x val, t ssa.Type) val {
	switch {
	case x.t == t:
		return x
	case x.t == ssa.BF16:
		return p.convertFloat(p.fromBits(p.shiftBy(ssa.Shl, p.limb(p.toBits(x), 0), 16), ssa.F32), t)
	case x.t == ssa.F16:
		return p.convertFloat(p.op(ssa.FPExt, ssa.F32, x), t)
	case t == ssa.F64:
		return p.op(ssa.FPExt, t, x)
	case x.t == ssa.F64 && t != ssa.F32:
		return p.convertFloat(p.roundToOdd(x), t)
	case t == ssa.BF16:
		return p.roundToBFloat(x)
	}
	return p.op(ssa.FPTrunc, t, x)
}

// roundToOdd converts an f64 to f32.
func (p *Pass) roundToOdd(x val) val {
	nearest := p.op(ssa.FPTrunc, ssa.F32, x)
	back := p.op(ssa.FPExt, ssa.F64, nearest)
	truncated := p.sub(p.toBits(nearest), p.limb(p.fcmp(ssa.OGT, p.fabs(back), p.fabs(x)), 0))
	return p.fromBits(p.or(truncated, p.limb(p.fcmp(ssa.ONE, back, x), 0)), ssa.F32)
}

// roundToBFloats returns a dword of two bfloats, by the chip's instruction.
func (p *Pass) roundToBFloats(low, high val) val {
	return p.emit(ssa.Inst{Op: ssa.Machine, Type: ssa.I32, Aux: uint64(ssa.IntrCvtPkBf16F32) | uint64(ssa.Vector(ssa.BF16, 2))<<32}, low, high)
}

func (p *Pass) roundToBFloat(x val) val {
	const quietBit = 1 << 22
	if _, isConst := p.constantOf(x); p.caps.ToBFloat && !isConst {
		return val{ssa.BF16, p.roundToBFloats(x, x).v}
	}
	bits := p.toBits(x)
	rounded := p.add(p.add(bits, p.on(ssa.UBfe, bits, p.word(16), p.word(1))), p.word(0x7fff))
	rounded = p.choose(p.fcmp(ssa.UNO, x, x), p.or(bits, p.word(quietBit)), rounded)
	return val{ssa.BF16, p.shiftBy(ssa.LShr, rounded, 16).v}
}

func (p *Pass) intToFloat(x val, t ssa.Type, signed bool) val {
	signed = signed && p.width(x) == x.t.Bits()
	size, op := pick(signed, p.signedWidth(x), p.width(x)), pick(signed, ssa.SIToFP, ssa.UIToFP)
	// An integer that f32 must round is beyond a half's range, but not a bfloat's.
	via := pick(t == ssa.F64 || t == ssa.BF16 && size > 24 && !p.caps.BasicFloats, ssa.F64, ssa.F32)
	var result val
	switch {
	case x.t == ssa.I1:
		result = p.choose(x, p.real(via, pick(signed, -1.0, 1)), p.real(via, 0))
	case size <= 32:
		result = p.op(op, via, p.resize(x, ssa.I32, signed))
	case size <= 64 && t == ssa.F64:
		x = p.resize(x, ssa.I64, signed)
		result = p.fma(p.op(op, t, p.limb(x, 1)), p.real(t, 0x1p32), p.op(ssa.UIToFP, t, p.limb(x, 0)))
	case signed:
		sign := p.and(p.topLimb(x), p.word(math.MinInt32))
		limbs := p.limbs(p.toBits(p.longToFloat(p.abs(x), via, t)))
		limbs[len(limbs)-1] = p.or(limbs[len(limbs)-1], sign)
		result = p.fromBits(p.join(ssa.Int(via.Bits()), limbs...), via)
	default:
		result = p.longToFloat(x, via, t)
	}
	return p.convertFloat(result, t)
}

// longToFloat converts an unsigned integer of over 32 bits to the type via, on
// its way to t. It converts the leading bits, rounded to odd, and scales them.
func (p *Pass) longToFloat(x val, via, t ssa.Type) val {
	x = p.full(x, false)
	headType := pick(t == ssa.F64, ssa.I64, ssa.I32)
	tailType := ssa.Int(x.t.Bits() - headType.Bits())
	zeros := p.countZeros(p.resize(p.shiftBy(ssa.LShr, x, headType.Bits()), tailType, false), true, false)
	x = p.shift(ssa.Shl, x, zeros)
	head := p.resize(p.shiftBy(ssa.LShr, x, tailType.Bits()), headType, false)
	lost := p.icmp(ssa.NE, p.resize(x, tailType, false), p.zero(tailType))
	head = p.or(head, p.resize(lost, headType, false))
	exponent := p.sub(p.word(tailType.Bits()), zeros)
	p.b.Assume(exponent.v, ^build.Mask(bits.Len(uint(tailType.Bits()))))
	return p.ldexp(p.intToFloat(head, via, false), exponent)
}

// atLeastF32 widens a 16-bit float.
func (p *Pass) atLeastF32(x val) val { return p.convertFloat(x, pick(x.t == ssa.F64, x.t, ssa.F32)) }

// floatToInt truncates x, which must fit t.
func (p *Pass) floatToInt(x val, t ssa.Type, signed bool) val {
	fitsWord := t <= ssa.I32 || x.t == ssa.F16
	x = p.atLeastF32(x)
	if fitsWord {
		return p.resize(p.op(pick(signed, ssa.FPToSI, ssa.FPToUI), ssa.I32, x), t, signed)
	}
	// Each limb comes off the top of the magnitude, which is exact.
	rest, limbs := x, p.limbs(p.zero(t))
	if signed {
		rest = p.fabs(x)
	}
	for i := min(len(limbs), pick(x.t == ssa.F32, 128, 1024)/32) - 1; i > 0; i-- {
		limbs[i] = p.op(ssa.FPToUI, ssa.I32, p.fmul(rest, p.real(x.t, math.Ldexp(1, -32*i))))
		rest = p.fma(p.op(ssa.UIToFP, x.t, limbs[i]), p.real(x.t, math.Ldexp(-1, 32*i)), rest)
	}
	limbs[0] = p.op(ssa.FPToUI, ssa.I32, rest)
	if signed {
		return p.negateIf(p.signMask(p.toBits(x), t), p.join(t, limbs...))
	}
	return p.join(t, limbs...)
}

func (p *Pass) floatToIntSat(x val, t ssa.Type, signed bool) val {
	x = p.atLeastF32(x)
	if t <= ssa.I32 {
		word := p.op(pick(signed, ssa.FPToSISat, ssa.FPToUISat), ssa.I32, x)
		if t == ssa.I32 {
			return word
		}
		return p.clampTo(word, t, signed)
	}
	result, least := p.floatToInt(x, t, signed), p.zero(t)
	limit := math.Ldexp(1, t.Bits())
	if signed {
		least, limit = p.leastSigned(t), math.Ldexp(1, t.Bits()-1)
		result = p.choose(p.fcmp(ssa.UNO, x, x), p.zero(t), result)
	}
	tooLow := p.fcmp(pick(signed, ssa.OLE, ssa.FULE), x, p.real(x.t, pick(signed, -limit, 0)))
	return p.choose(p.fcmp(ssa.OGE, x, p.real(x.t, limit)), p.not(least), p.choose(tooLow, least, result))
}
