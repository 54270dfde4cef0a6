package legal

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// This file has the primitives on integers of any width.

// limb returns the i32 that holds bits 32i and up of x.
func (p *Pass) limb(x val, i int) val {
	switch {
	case x.t == ssa.I1:
		return p.op(ssa.ZExt, ssa.I32, x)
	case x.t <= ssa.I32:
		return val{ssa.I32, x.v}
	case x.t <= ssa.I64:
		return val{ssa.I32, p.b.Extract(ssa.I32, x.v, i)}
	}
	return p.member(x, i)
}

// limbs returns the limbs of x, in temporary storage.
func (p *Pass) limbs(x val) []val {
	limbs := p.temp(dwords(x.t.Bits()))
	for i := range limbs {
		limbs[i] = p.limb(x, i)
	}
	return limbs
}

// join returns the integer of type t that starts with the given limbs.
func (p *Pass) join(t ssa.Type, limbs ...val) val {
	switch {
	case t == ssa.I1:
		return p.icmp(ssa.NE, p.and(limbs[0], p.word(1)), p.word(0))
	case t <= ssa.I32:
		return val{t, limbs[0].v}
	case t > ssa.I64:
		return p.list(t, limbs[:dwords(t.Bits())]...)
	}
	return p.op(ssa.Build, t, limbs[0], limbs[1])
}

// fromLimbs returns the integer of type t whose limbs f makes.
func (p *Pass) fromLimbs(t ssa.Type, f func(i int) val) val {
	limbs := p.unsetTemp(dwords(t.Bits()))
	for i := range limbs {
		limbs[i] = f(i)
	}
	return p.join(t, limbs...)
}

// intType returns the type of integers of so many bits.
func (p *Pass) intType(bits int) ssa.Type {
	if bits > ssa.MaxIntBits {
		p.refuse("the integer is too wide for this operation")
	}
	return ssa.Int(bits)
}

// extendWord extends the low n bits of the i32 x over the rest.
func (p *Pass) extendWord(x val, n int, signed bool) val {
	switch {
	case signed && p.b.SignedWidth(x.v) > n:
		return p.on(ssa.SBfe, x, p.word(0), p.word(n))
	case !signed && p.b.Known(x.v).Width() > n:
		return p.on(ssa.And, x, p.word(int(build.Mask(n))))
	}
	return x
}

// full extends x to whole limbs.
func (p *Pass) full(x val, signed bool) val {
	n := x.t.Bits()
	switch {
	case n%32 == 0:
		return x
	case n == 1:
		return p.op(pick(signed, ssa.SExt, ssa.ZExt), ssa.I32, x)
	case n < 32:
		return p.extendWord(val{ssa.I32, x.v}, n, signed)
	}
	limbs := p.limbs(x)
	limbs[n/32] = p.extendWord(limbs[n/32], n%32, signed)
	return p.join(p.intType(32*len(limbs)), limbs...)
}

// resize truncates or extends x.
func (p *Pass) resize(x val, t ssa.Type, signed bool) val {
	if t > x.t {
		x = p.full(x, signed)
	}
	have := dwords(x.t.Bits())
	switch {
	case t == x.t:
		return x
	case t != ssa.I1 && have == dwords(t.Bits()):
		return val{t, x.v}
	case t <= ssa.I32:
		return p.join(t, p.limb(x, 0))
	case have == 1 && t <= ssa.I64:
		return p.op(pick(signed, ssa.SExt, ssa.ZExt), t, x)
	}
	return p.fromLimbs(t, func(i int) val {
		if i < have {
			return p.limb(x, i)
		}
		return p.fill(x, signed)
	})
}

// fill returns the limb that continues x, which has whole limbs.
func (p *Pass) fill(x val, signed bool) val {
	if !signed {
		return p.word(0)
	}
	return p.on(ssa.AShr, p.limb(x, x.t.Bits()/32-1), p.word(31))
}

// width returns how many bits x is known to fit as an unsigned number.
func (p *Pass) width(x val) int {
	if !isWide(x.t) {
		return bits.Len64(p.b.Known(x.v).Max() & build.Mask(x.t.Bits()))
	}
	for i := p.length(x.t) - 1; i >= 0; i-- {
		if n := p.width(p.member(x, i)); n != 0 {
			return min(32*i+n, x.t.Bits())
		}
	}
	return 0
}

// signedWidth returns how many bits x is known to fit as a signed number.
func (p *Pass) signedWidth(x val) int {
	n := min(x.t.Bits(), p.width(x)+1)
	if !isWide(x.t) {
		n = min(n, p.b.SignedWidth(x.v))
	}
	return n
}

func (p *Pass) add(x, y val) val { return p.arithmetic(ssa.Add, x, y) }
func (p *Pass) sub(x, y val) val { return p.arithmetic(ssa.Sub, x, y) }
func (p *Pass) mul(x, y val) val { return p.arithmetic(ssa.Mul, x, y) }
func (p *Pass) neg(x val) val    { return p.sub(p.zero(x.t), x) }
func (p *Pass) and(x, y val) val { return p.logic(ssa.And, x, y) }
func (p *Pass) or(x, y val) val  { return p.logic(ssa.Or, x, y) }
func (p *Pass) xor(x, y val) val { return p.logic(ssa.Xor, x, y) }
func (p *Pass) not(x val) val    { return p.xor(x, p.number(x.t, -1)) }

// arithmetic is Add, Sub or Mul.
func (p *Pass) arithmetic(op ssa.Op, x, y val) val {
	switch {
	case x.t == ssa.I1:
		return p.on(pick(op == ssa.Mul, ssa.And, ssa.Xor), x, y)
	case isWide(x.t) && op == ssa.Mul:
		return p.wideProduct(x, y)
	case isWide(x.t):
		return p.wideSum(op, x, y)
	}
	if c, ok := p.constantOf(y); ok && x.t.Bits()%32 != 0 {
		y = p.smallConstant(y, c)
	}
	return p.on(op, x, y)
}

// smallConstant returns x, which is the constant c, sign-extended in its register, where it may need no literal.
func (p *Pass) smallConstant(x val, c uint64) val {
	return val{x.t, p.b.Const(p.register(x.t), uint64(build.Signed(c, x.t.Bits())))}
}

// logic is And, Or or Xor.
func (p *Pass) logic(op ssa.Op, x, y val) val {
	if x.t > ssa.I32 {
		return p.fromLimbs(x.t, func(i int) val { return p.on(op, p.limb(x, i), p.limb(y, i)) })
	}
	if c, ok := p.constantOf(y); ok && op == ssa.Xor {
		y = p.smallConstant(y, c)
	}
	return p.on(op, x, y)
}

// shift is Shl, LShr or AShr, by an integer of any type that is less than the width of x.
func (p *Pass) shift(op ssa.Op, x, amount val) val {
	if n, ok := p.constantOf(amount); ok {
		return p.shiftBy(op, x, int(n%uint64(x.t.Bits())))
	}
	if x.t == ssa.I1 {
		return x
	}
	t := x.t
	if op != ssa.Shl {
		x = p.full(x, op == ssa.AShr)
	}
	if amount.t < ssa.I8 {
		amount = p.full(amount, false)
	}
	if isWide(t) {
		return p.wideShift(op, t, x, p.limb(amount, 0))
	}
	return p.op(op, t, x, p.limb(amount, 0))
}

// shiftBy shifts by a constant that is less than the width of x.
func (p *Pass) shiftBy(op ssa.Op, x val, n int) val {
	t, size := x.t, x.t.Bits()
	switch {
	case n == 0:
		return x
	case op == ssa.Shl:
	case size < 32 && op == ssa.AShr && p.b.SignedWidth(x.v) > size:
		return p.on(ssa.SBfe, x, p.word(n), p.word(size-n))
	case size < 32 && op == ssa.LShr && p.b.Known(x.v).Width() > size:
		return p.on(ssa.UBfe, x, p.word(n), p.word(size-n))
	default:
		x = p.full(x, op == ssa.AShr)
	}
	if isWide(t) {
		return p.wideShift(op, t, x, p.word(n))
	}
	return p.op(op, t, x, p.word(n))
}

func (p *Pass) icmp(pred ssa.Pred, x, y val) val {
	if x.t == ssa.I1 && (pred == ssa.NE || pred == ssa.EQ) {
		if pred == ssa.EQ {
			y = p.not(y)
		}
		return p.xor(x, y)
	}
	if x.t.Bits()%32 != 0 {
		// Sign extension keeps the unsigned order too, and may have been done already.
		signed := pred.Signed() || p.isSignExtended(x) && p.isSignExtended(y)
		x, y = p.full(x, signed), p.full(y, signed)
	}
	if isWide(x.t) {
		return p.wideCompare(pred, x, y)
	}
	return val{ssa.I1, p.b.Cmp(pred, x.v, y.v)}
}

func (p *Pass) isSignExtended(x val) bool {
	return !isWide(x.t) && (p.def(x).Op == ssa.Const || p.b.SignedWidth(x.v) <= x.t.Bits())
}

// signMask returns -1 if x is negative, and else 0, in the type t.
func (p *Pass) signMask(x val, t ssa.Type) val {
	mask := p.fill(p.full(x, true), true)
	return p.fromLimbs(t, func(int) val { return mask })
}

func (p *Pass) isNegative(x val) val { return p.icmp(ssa.SLT, p.topLimb(x), p.word(0)) }

func (p *Pass) topLimb(x val) val { return p.limb(p.full(x, true), dwords(x.t.Bits())-1) }

// negateIf negates x where mask, of the same type, is -1 and not 0.
func (p *Pass) negateIf(mask, x val) val { return p.sub(p.xor(x, mask), mask) }

// leastSigned returns the integer in which only the sign bit is set.
func (p *Pass) leastSigned(t ssa.Type) val { return p.shiftBy(ssa.Shl, p.number(t, 1), t.Bits()-1) }
