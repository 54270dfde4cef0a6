package ssatest

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// integer is an operand, read both ways.
type integer struct{ u, s *big.Int }

func integerOf(x uint64, width int) integer {
	return integer{new(big.Int).SetUint64(x << (64 - width) >> (64 - width)), big.NewInt(int64(x<<(64-width)) >> (64 - width))}
}

func wrap(n *big.Int, width int) uint64 {
	return new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(width))).Uint64()
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// compute evaluates arithmetic whose first operand has type t.
func compute(in *ssa.Inst, t ssa.Type, args []Datum) (result uint64, poison bool, err error) {
	if t.IsFloat() || in.Type.IsFloat() {
		result, err = computeFloat(in, t, args)
		return result, false, err
	}
	var x [3]integer
	for i, a := range args {
		x[i] = integerOf(a.Bits, t.Bits())
	}
	if in.Op == ssa.ICmp {
		order := x[0].u.Cmp(x[1].u)
		if in.Pred().Signed() {
			order = x[0].s.Cmp(x[1].s)
		}
		holds := [...]bool{order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0, order > 0, order >= 0, order < 0, order <= 0}
		return truth(holds[in.Pred()-ssa.EQ]), false, nil
	}
	width := in.Type.Bits()
	unsigned := exact(in.Op, x, t.Bits(), false)
	if unsigned == nil {
		return 0, false, fmt.Errorf("cannot evaluate %v", in.Op)
	}
	result = wrap(unsigned, width)
	return result, breaksPromise(in, x, t.Bits(), unsigned, integerOf(result, width)), nil
}

func breaksPromise(in *ssa.Inst, x [3]integer, width int, unsigned *big.Int, result integer) bool {
	has := func(f ssa.Flags) bool { return in.Flags&f != 0 }
	switch in.Op {
	case ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem:
		return x[1].u.Sign() == 0
	case ssa.Or:
		return has(ssa.Disjoint) && x[0].u.Uint64()&x[1].u.Uint64() != 0
	case ssa.LShr, ssa.AShr:
		return has(ssa.Exact) && uint64(bits.TrailingZeros64(x[0].u.Uint64())) < x[1].u.Uint64()%uint64(width)
	case ssa.MulU24:
		return has(ssa.Exact) && max(x[0].u.BitLen(), x[1].u.BitLen()) > 24
	case ssa.MulI24:
		return has(ssa.Exact) && (integerOf(x[0].u.Uint64(), 24).s.Cmp(x[0].s) != 0 || integerOf(x[1].u.Uint64(), 24).s.Cmp(x[1].s) != 0)
	}
	return has(ssa.NonNeg) && x[0].s.Sign() < 0 || has(ssa.NUW) && unsigned.Cmp(result.u) != 0 ||
		has(ssa.NSW) && exact(in.Op, x, width, true).Cmp(result.s) != 0
}

// exact returns the result before it is cut to its width, or nil. signed says
// how to read the operands of an operation that does not care.
func exact(op ssa.Op, x [3]integer, width int, signed bool) *big.Int {
	switch op {
	case ssa.SDiv, ssa.SRem, ssa.AShr, ssa.SMin, ssa.SMax, ssa.Abs, ssa.SExt, ssa.SMulHi, ssa.MulI24, ssa.SBfe:
		signed = true
	}
	read := func(n integer) *big.Int {
		if signed {
			return n.s
		}
		return n.u
	}
	a, b, z := read(x[0]), read(x[1]), new(big.Int)
	amount := func(i int) uint { return uint(x[i].u.Uint64() % uint64(width)) }
	switch op {
	case ssa.Add:
		return z.Add(a, b)
	case ssa.Sub:
		return z.Sub(a, b)
	case ssa.Mul:
		return z.Mul(a, b)
	case ssa.UMulHi, ssa.SMulHi:
		return z.Rsh(z.Mul(a, b), uint(width))
	case ssa.MulU24, ssa.MulI24:
		return z.Mul(read(integerOf(x[0].u.Uint64(), 24)), read(integerOf(x[1].u.Uint64(), 24)))
	case ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem:
		if b.Sign() == 0 {
			return z
		}
		if _, rem := z.QuoRem(a, b, new(big.Int)); op == ssa.URem || op == ssa.SRem {
			return rem
		}
		return z
	case ssa.And:
		return z.And(a, b)
	case ssa.Or:
		return z.Or(a, b)
	case ssa.Xor:
		return z.Xor(a, b)
	case ssa.Shl:
		return z.Lsh(a, amount(1))
	case ssa.LShr, ssa.AShr:
		return z.Rsh(a, amount(1))
	case ssa.FShl:
		return z.Rsh(z.Or(z.Lsh(a, uint(width)), b), uint(width)-amount(2))
	case ssa.FShr:
		return z.Rsh(z.Or(z.Lsh(a, uint(width)), b), amount(2))
	case ssa.UBfe, ssa.SBfe:
		return read(integerOf(wrap(z.Rsh(a, amount(1)), 64), int(amount(2))))
	case ssa.UMin, ssa.SMin, ssa.UMax, ssa.SMax:
		if (a.Cmp(b) < 0) == (op == ssa.UMin || op == ssa.SMin) {
			return a
		}
		return b
	case ssa.UAddSat:
		if z.Add(a, b).BitLen() > width {
			z.SetInt64(-1)
		}
		return z
	case ssa.USubSat:
		if z.Sub(a, b).Sign() < 0 {
			z.SetInt64(0)
		}
		return z
	case ssa.Abs:
		return z.Abs(a)
	case ssa.ZExt, ssa.SExt, ssa.Trunc:
		return a
	}
	return bitByBit(op, x, width)
}

func bitByBit(op ssa.Op, x [3]integer, width int) *big.Int {
	a, z := x[0].u, new(big.Int)
	count := int64(0)
	for i := range width {
		switch op {
		case ssa.Ctpop:
			count += int64(a.Bit(i))
		case ssa.Ctlz, ssa.Ffbh:
			count = (count + 1) * int64(1-a.Bit(i))
		case ssa.Cttz, ssa.Ffbl:
			count = (count + 1) * int64(1-a.Bit(width-1-i))
		case ssa.BitReverse:
			z.SetBit(z, i, a.Bit(width-1-i))
		case ssa.BSwap:
			z.SetBit(z, i, a.Bit(width-8-i&^7+i&7))
		case ssa.Perm:
			z.SetBit(z, i, permutedBit(x, i))
		default:
			return nil
		}
	}
	if (op == ssa.Ffbh || op == ssa.Ffbl) && a.Sign() == 0 {
		count = -1
	}
	return z.Add(z, big.NewInt(count))
}

func permutedBit(x [3]integer, i int) uint {
	switch s := int(x[2].u.Uint64() >> (i &^ 7) & 0xff); {
	case s < 8:
		return x[1-s/4].u.Bit(s%4*8 + i%8)
	case s < 12:
		return x[1-(s-8)/2].u.Bit(s%2*16 + 15)
	case s == 12:
		return 0
	}
	return 1
}

func computeFloat(in *ssa.Inst, t ssa.Type, args []Datum) (uint64, error) {
	var x [3]float64
	for i, a := range args {
		if x[i] = math.Float64frombits(a.Bits); t == ssa.F32 {
			x[i] = float64(math.Float32frombits(uint32(a.Bits)))
		}
	}
	sign := uint64(1) << (t.Bits() - 1)
	var r float64
	switch in.Op {
	case ssa.FNeg:
		return args[0].Bits ^ sign, nil
	case ssa.FAbs:
		return args[0].Bits &^ sign, nil
	case ssa.CopySign:
		return args[0].Bits&^sign | args[1].Bits&sign, nil
	case ssa.FCmp:
		relation := truth(x[0] == x[1]) | truth(x[0] > x[1])<<1 | truth(x[0] < x[1])<<2 | truth(math.IsNaN(x[0]) || math.IsNaN(x[1]))<<3
		return truth(in.Aux&relation != 0), nil
	case ssa.FAdd:
		r = x[0] + x[1]
	case ssa.FSub:
		r = x[0] - x[1]
	case ssa.FMul:
		r = x[0] * x[1]
	case ssa.FTrunc:
		r = math.Trunc(x[0])
	case ssa.Floor:
		r = math.Floor(x[0])
	case ssa.RoundEven:
		r = math.RoundToEven(x[0])
	case ssa.FPExt, ssa.FPTrunc:
		r = x[0]
	case ssa.UIToFP:
		r = float64(uint32(args[0].Bits))
	case ssa.SIToFP:
		r = float64(int32(args[0].Bits))
	default:
		return 0, fmt.Errorf("cannot evaluate %v", in.Op)
	}
	if in.Type == ssa.F32 {
		return uint64(math.Float32bits(float32(r))), nil
	}
	return math.Float64bits(r), nil
}
