package build

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// Facts is what is known of a scalar integer of at most 64 bits. It never rests
// on an instruction's flags, which value numbering may take away again.
type Facts struct {
	Zero, One uint64 // bits known to be clear and set; those beyond the width count as clear
	Sign      uint8  // how many top bits are known to be equal, at least 1
}

// Max returns the greatest unsigned value that fits the facts.
func (k Facts) Max() uint64 { return ^k.Zero }

// Width returns how many bits the value needs as an unsigned number.
func (k Facts) Width() int { return bits.Len64(^k.Zero) }

// TrailingZeros returns how many low bits are known to be clear.
func (k Facts) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

// Known returns what is known of v.
func (b *Builder) Known(v ssa.Value) Facts { return b.values[v].facts }

// NonNegative reports whether the sign bit of the integer v is known to be clear.
func (b *Builder) NonNegative(v ssa.Value) bool {
	t := b.F.Type(v)
	return isWord(t) && b.Known(v).Width() < t.Bits()
}

// SignedWidth returns how many bits the scalar integer v needs as a signed number.
func (b *Builder) SignedWidth(v ssa.Value) int {
	return b.F.Type(v).Bits() + 1 - int(max(1, b.Known(v).Sign))
}

// SeemsUniform guesses whether the scalar unit can compute v. It takes no account
// of control flow, so it may steer a choice but never justify one.
func (b *Builder) SeemsUniform(v ssa.Value) bool { return !b.values[v].varies }

func (b *Builder) mayVary(in *ssa.Inst, args []ssa.Value) bool {
	if in.Op.Is(ssa.Divergent) || in.Op == ssa.Phi || in.Op == ssa.Param || in.Op == ssa.Load && in.Flags&ssa.Invariant == 0 {
		return true
	}
	for _, a := range args {
		if b.values[a].varies {
			return !in.Op.Is(ssa.Uniform)
		}
	}
	return false
}

// Assume records that the given bits of v, a scalar integer, are clear wherever v is defined.
func (b *Builder) Assume(v ssa.Value, zero uint64) {
	k := &b.values[v].facts
	k.Zero |= zero &^ k.One
	*k = k.settle(b.F.Type(v).Bits())
}

// isWord reports whether t is a scalar integer of at most 64 bits.
func isWord(t ssa.Type) bool { return t.Kind() == ssa.KindInt && t <= ssa.I64 }

// settle fits the facts to a width, and counts the sign bits that the known bits imply.
func (k Facts) settle(width int) Facts {
	k.Zero |= ^Mask(width)
	k.One &= Mask(width)
	up := uint(64 - width)
	known := max(bits.LeadingZeros64(^(k.Zero << up)), bits.LeadingZeros64(^(k.One << up)))
	k.Sign = uint8(min(width, max(int(k.Sign), known, 1)))
	return k
}

func exactly(c uint64) Facts { return Facts{Zero: ^c, One: c} }

func atMost(limit uint64) Facts { return Facts{Zero: ^Mask(bits.Len64(limit))} }

func (k Facts) meet(o Facts) Facts { return Facts{k.Zero & o.Zero, k.One & o.One, min(k.Sign, o.Sign)} }

func (k Facts) complement() Facts { return Facts{k.One, k.Zero, k.Sign} }

// derive returns the facts of a new instruction.
func (b *Builder) derive(in *ssa.Inst, args []ssa.Value) Facts {
	if !isWord(in.Type) {
		return Facts{}
	}
	var x, y Facts
	if len(args) > 0 {
		x = b.Known(args[0])
	}
	if len(args) > 1 {
		y = b.Known(args[1])
	}
	return b.transfer(in, args, x, y).settle(in.Type.Bits())
}

func (b *Builder) transfer(in *ssa.Inst, args []ssa.Value, x, y Facts) Facts {
	width := in.Type.Bits()
	switch in.Op {
	case ssa.Const:
		return exactly(in.Aux)
	case ssa.Add:
		return sum(x, y, 0)
	case ssa.Sub:
		return sum(x, y.complement(), 1)
	case ssa.Mul:
		return product(x, y, width)
	case ssa.MulU24:
		if width == 32 {
			x.Zero, y.Zero, x.Sign, y.Sign = x.Zero|^Mask(24), y.Zero|^Mask(24), 1, 1
			return product(x, y, width)
		}
	case ssa.MulI24:
		if width == 32 && min(x.Sign, y.Sign) > 8 {
			return product(x, y, width)
		}
	case ssa.UMulHi:
		return Facts{Zero: ^Mask(max(0, x.Width()+y.Width()-width))}
	case ssa.UDiv:
		return atMost(x.Max() / max(1, y.One))
	case ssa.URem:
		return atMost(min(x.Max(), y.Max()))
	case ssa.And:
		return Facts{x.Zero | y.Zero, x.One & y.One, min(x.Sign, y.Sign)}
	case ssa.Or:
		return Facts{x.Zero & y.Zero, x.One | y.One, min(x.Sign, y.Sign)}
	case ssa.Xor:
		return Facts{x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero, min(x.Sign, y.Sign)}
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return shifted(in.Op, x, y, width)
	case ssa.UMin:
		k := x.meet(y)
		k.Zero |= atMost(min(x.Max(), y.Max())).Zero
		return k
	case ssa.SMax:
		k := x.meet(y)
		k.Zero |= (x.Zero | y.Zero) & (1 << (width - 1))
		return k
	case ssa.UMax, ssa.SMin:
		return x.meet(y)
	case ssa.USubSat:
		return atMost(x.Max())
	case ssa.Select:
		return y.meet(b.Known(args[2]))
	case ssa.Phi:
		for _, a := range args {
			x = x.meet(b.Known(a))
		}
		return x
	case ssa.ZExt, ssa.SExt, ssa.Trunc, ssa.Extract, ssa.Build:
		return b.converted(in, args[0], x, y)
	case ssa.Ctpop, ssa.Ctlz, ssa.Cttz:
		if in.Aux == 0 {
			return atMost(uint64(width))
		}
	case ssa.UBfe, ssa.SBfe:
		if n, ok := b.F.Const(args[2]); ok && width == 32 && n%32 != 0 {
			if in.Op == ssa.UBfe {
				return Facts{Zero: ^Mask(int(n % 32))}
			}
			return Facts{Sign: uint8(33 - n%32)}
		}
	case ssa.MbcntLo, ssa.MbcntHi:
		if y.Width() < width-1 {
			return atMost(y.Max() + 32)
		}
	case ssa.Load:
		if a := in.Access(); a.Bytes != 0 && int(a.Bytes)*8 < width {
			if a.Signed {
				return Facts{Sign: uint8(width + 1 - 8*int(a.Bytes))}
			}
			return Facts{Zero: ^Mask(8 * int(a.Bytes))}
		}
	case ssa.FrameAddr, ssa.StackArgAddr:
		return atMost(1<<28 - 1) // far more scratch than any chip gives a work-item
	case ssa.WorkItemID:
		if size := b.GroupSize[in.Aux]; size != 0 {
			return atMost(uint64(size - 1))
		}
		return atMost(1023)
	}
	return Facts{}
}

// sum compares the least and the greatest sum: where both carry alike, the carry is known.
func sum(x, y Facts, carry uint64) Facts {
	most, least := x.Max()+y.Max()+carry, x.One+y.One+carry
	carryKnown := ^(most ^ x.Max() ^ y.Max()) | (least ^ x.One ^ y.One)
	known := (x.Zero | x.One) & (y.Zero | y.One) & carryKnown
	return Facts{^most & known, least & known, max(1, min(x.Sign, y.Sign)) - 1}
}

func product(x, y Facts, width int) Facts {
	var k Facts
	if over, most := bits.Mul64(x.Max(), y.Max()); over == 0 {
		k = atMost(most)
	}
	k.Zero |= Mask(x.TrailingZeros() + y.TrailingZeros())
	k.Sign = uint8(max(0, int(x.Sign)+int(y.Sign)-width-1))
	return k
}

func shifted(op ssa.Op, x, amount Facts, width int) Facts {
	n := amount.One
	if n != amount.Max() || n >= uint64(width) {
		switch op {
		case ssa.Shl:
			k := Facts{Zero: Mask(x.TrailingZeros())}
			if amount.Max() < uint64(width) {
				k.Zero |= ^Mask(x.Width() + int(amount.Max()))
			}
			return k
		case ssa.AShr:
			k := atMost(x.Max())
			k.Sign = x.Sign
			return k
		}
		return atMost(x.Max())
	}
	switch op {
	case ssa.Shl:
		return Facts{x.Zero<<n | Mask(int(n)), x.One << n, uint8(max(0, int(x.Sign)-int(n)))}
	case ssa.LShr:
		return Facts{Zero: ^(x.Max() >> n), One: x.One >> n}
	}
	return Facts{uint64(Signed(x.Zero, width) >> n), uint64(Signed(x.One, width) >> n), x.Sign + uint8(n)}
}

func (b *Builder) converted(in *ssa.Inst, source ssa.Value, x, y Facts) Facts {
	from := b.F.Type(source)
	if !isWord(from) {
		return Facts{}
	}
	growth := in.Type.Bits() - from.Bits()
	switch {
	case in.Op == ssa.ZExt:
		return Facts{Zero: x.Zero, One: x.One}
	case in.Op == ssa.SExt:
		return Facts{uint64(Signed(x.Zero, from.Bits())), uint64(Signed(x.One, from.Bits())), x.Sign + uint8(growth)}
	case in.Op == ssa.Build:
		return Facts{x.Zero&Mask(32) | y.Zero<<32, x.One | y.One<<32, y.Sign}
	case in.Op == ssa.Extract && in.Aux == 1:
		return Facts{x.Zero >> 32, x.One >> 32, x.Sign}
	}
	return Facts{x.Zero, x.One, uint8(max(0, int(x.Sign)+growth))}
}
