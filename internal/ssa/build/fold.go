package build

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// foldInt returns the constant that an operation on integer constants gives, or 0.
func (b *Builder) foldInt(in *ssa.Inst, args []ssa.Value) ssa.Value {
	var c [3]uint64
	for i, a := range args {
		c[i] = b.F.Insts[a].Aux
	}
	if result, ok := Evaluate(in, b.F.Type(args[0]).Bits(), c[0], c[1], c[2]); ok {
		return b.Const(in.Type, result)
	}
	return 0
}

// Evaluate returns what a scalar integer operation gives for operands of a width, if it knows.
func Evaluate(in *ssa.Inst, width int, x, y, z uint64) (result uint64, ok bool) {
	if in.Op == ssa.ICmp {
		if compare(in.Pred(), x, y, width) {
			result = 1
		}
		return result, true
	}
	if result, ok = arithmetic(in.Op, x, y, width); !ok {
		result, ok = bitwise(in.Op, x, y, z, width)
	}
	resizes := in.Op == ssa.ZExt || in.Op == ssa.SExt || in.Op == ssa.Trunc
	return result & Mask(in.Type.Bits()), ok && (resizes || in.Type.Bits() == width)
}

func compare(p ssa.Pred, x, y uint64, width int) bool {
	if p.Signed() {
		top := uint64(1) << (width - 1)
		x, y, p = x^top, y^top, p-ssa.SGT+ssa.UGT
	}
	return [...]bool{x == y, x != y, x > y, x >= y, x < y, x <= y}[p-ssa.EQ]
}

func arithmetic(op ssa.Op, x, y uint64, width int) (result uint64, ok bool) {
	sx, sy := Signed(x, width), Signed(y, width)
	if y == 0 && (op == ssa.UDiv || op == ssa.SDiv || op == ssa.URem || op == ssa.SRem) {
		return 0, false
	}
	switch op {
	case ssa.Add:
		return x + y, true
	case ssa.Sub:
		return x - y, true
	case ssa.Mul:
		return x * y, true
	case ssa.UDiv:
		return x / y, true
	case ssa.URem:
		return x % y, true
	case ssa.SDiv:
		return uint64(sx / sy), true
	case ssa.SRem:
		return uint64(sx % sy), true
	case ssa.UMin:
		return min(x, y), true
	case ssa.UMax:
		return max(x, y), true
	case ssa.SMin:
		return uint64(min(sx, sy)), true
	case ssa.SMax:
		return uint64(max(sx, sy)), true
	case ssa.Abs:
		return uint64(max(sx, -sx)), true
	case ssa.UAddSat:
		return x + min(y, Mask(width)-x), true
	case ssa.USubSat:
		return x - min(x, y), true
	case ssa.UMulHi:
		return x * y >> width, width <= 32
	case ssa.SMulHi:
		return uint64(sx * sy >> width), width <= 32
	case ssa.MulU24:
		return (x & Mask(24)) * (y & Mask(24)), true
	case ssa.MulI24:
		return uint64(Signed(x, 24) * Signed(y, 24)), true
	case ssa.ZExt, ssa.Trunc:
		return x, true
	case ssa.SExt:
		return uint64(sx), true
	}
	return 0, false
}

func bitwise(op ssa.Op, x, y, z uint64, width int) (result uint64, ok bool) {
	w := uint64(width)
	switch op {
	case ssa.And:
		return x & y, true
	case ssa.Or:
		return x | y, true
	case ssa.Xor:
		return x ^ y, true
	case ssa.Shl:
		return x << (y % w), true
	case ssa.LShr:
		return x >> (y % w), true
	case ssa.AShr:
		return uint64(Signed(x, width) >> (y % w)), true
	case ssa.FShl:
		return x<<(z%w) | y>>(w-z%w), true
	case ssa.FShr:
		return x<<(w-z%w) | y>>(z%w), true
	case ssa.Ctpop:
		return uint64(bits.OnesCount64(x)), true
	case ssa.Ctlz, ssa.Ffbh, ssa.Cttz, ssa.Ffbl:
		switch {
		case x == 0 && (op == ssa.Ffbh || op == ssa.Ffbl):
			return ^uint64(0), true
		case op == ssa.Ctlz || op == ssa.Ffbh:
			return uint64(width - bits.Len64(x)), true
		}
		return uint64(min(width, bits.TrailingZeros64(x))), true
	case ssa.Perm:
		return permute(x<<32|y, z), true
	case ssa.BitReverse:
		return bits.Reverse64(x) >> (64 - w), true
	case ssa.BSwap:
		return bits.ReverseBytes64(x) >> (64 - w), true
	case ssa.UBfe:
		return x >> (y % w) & Mask(int(z%w)), true
	case ssa.SBfe:
		return uint64(Signed(uint64(Signed(x, width)>>(y%w)), int(z%w))), true
	}
	return 0, false
}

// permute is v_perm_b32: each byte of selectors picks a byte of both, the sign of one of its words, 0 or 0xff.
func permute(both, selectors uint64) (result uint64) {
	for i := 0; i < 32; i += 8 {
		picked := uint64(0xff)
		switch s := selectors >> i & 0xff; {
		case s < 8:
			picked &= both >> (8 * s)
		case s < 12:
			picked *= both >> (16*(s-8) + 15) & 1
		case s == 12:
			picked = 0
		}
		result |= picked << i
	}
	return result
}
