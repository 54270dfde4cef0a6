package legal

import "github.com/wavec/wavec/internal/ssa"

// This file works on integers limb by limb. A carry is the upper half of an i64.

func (p *Pass) toI64(x val) val { return p.resize(x, ssa.I64, false) }

// wideSum is Add or Sub.
func (p *Pass) wideSum(op ssa.Op, x, y val) val {
	carry := p.word(pick(op == ssa.Sub, 1, 0))
	if op == ssa.Sub {
		y = p.not(y)
	}
	return p.fromLimbs(x.t, func(i int) val {
		a, b := p.limb(x, i), p.limb(y, i)
		if i == p.length(x.t)-1 {
			return p.add(p.add(a, b), carry)
		}
		sum := p.add(p.add(p.toI64(a), p.toI64(b)), p.toI64(carry))
		carry = p.limb(sum, 1)
		return p.limb(sum, 0)
	})
}

// wideProduct is long multiplication. A product of limbs plus two more limbs fits an i64.
func (p *Pass) wideProduct(x, y val) val {
	sums := p.limbs(p.zero(x.t))
	for i, a := range p.members(x) {
		if p.isZero(a) {
			continue
		}
		carry := p.word(0)
		for j, b := range p.members(y)[:len(sums)-i] {
			if i+j == len(sums)-1 {
				sums[i+j] = p.add(p.add(p.mul(a, b), sums[i+j]), carry)
				break
			}
			sum := p.add(p.add(p.mul(p.toI64(a), p.toI64(b)), p.toI64(sums[i+j])), p.toI64(carry))
			sums[i+j], carry = p.limb(sum, 0), p.limb(sum, 1)
		}
	}
	return p.join(x.t, sums...)
}

// wideShift shifts x by whole limbs, one bit of the amount at a time, and then
// by the rest. For a right shift x must be extended already.
func (p *Pass) wideShift(op ssa.Op, t ssa.Type, x, amount val) val {
	limbs, fill := p.limbs(x), p.fill(x, op == ssa.AShr)
	direction := pick(op == ssa.Shl, -1, 1)
	at := func(i int) val {
		if i < 0 || i >= len(limbs) {
			return fill
		}
		return limbs[i]
	}
	for step := 1; step < len(limbs); step *= 2 {
		moves := p.icmp(ssa.NE, p.and(amount, p.word(32*step)), p.word(0))
		moved := p.temp(len(limbs))
		for i := range moved {
			moved[i] = p.choose(moves, at(i+direction*step), limbs[i])
		}
		limbs = moved
	}
	rest := p.and(amount, p.word(31))
	return p.fromLimbs(t, func(i int) val {
		switch next := at(i + direction); {
		case limbs[i] == fill && next == fill:
			return fill
		case next == fill && (op != ssa.AShr || limbs[i] == p.topLimb(x)):
			return p.on(op, limbs[i], rest)
		case op == ssa.Shl:
			return p.funnelWord(true, limbs[i], next, rest)
		default:
			return p.funnelWord(false, next, limbs[i], rest)
		}
	})
}

// funnelWord is FShl or FShr of i32. The chip has only the latter.
func (p *Pass) funnelWord(left bool, high, low, amount val) val {
	n, isConst := p.constantOf(amount)
	switch {
	case isConst && n%32 == 0:
		return pick(left, high, low)
	case isConst:
		return p.on(ssa.FShr, high, low, p.word(int(pick(left, -n, n)%32)))
	case !left:
		return p.on(ssa.FShr, high, low, amount)
	case high == low:
		return p.on(ssa.FShr, high, low, p.neg(amount))
	}
	one := p.word(1)
	return p.on(ssa.FShr, p.on(ssa.LShr, high, one), p.on(ssa.FShr, high, low, one), p.not(amount))
}

// wideCompare compares integers of whole limbs. The highest limbs that differ decide.
func (p *Pass) wideCompare(pred ssa.Pred, x, y val) val {
	if pred == ssa.EQ || pred == ssa.NE {
		differing := p.word(0)
		for _, limb := range p.members(p.xor(x, y)) {
			differing = p.or(differing, limb)
		}
		return p.icmp(pred, differing, p.word(0))
	}
	unsigned := pick(pred.Signed(), pred-ssa.SGT+ssa.UGT, pred)
	result := p.icmp(unsigned, p.limb(x, 0), p.limb(y, 0))
	for i, n := 1, p.length(x.t); i < n; i++ {
		a, b := p.limb(x, i), p.limb(y, i)
		result = p.choose(p.icmp(ssa.EQ, a, b), result, p.icmp(pick(i == n-1, pred, unsigned), a, b))
	}
	return result
}
