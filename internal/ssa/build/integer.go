package build

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// simplifyInt holds the rules for scalar integers of at most 64 bits.
func (b *Builder) simplifyInt(in *ssa.Inst, args []ssa.Value) ssa.Value {
	var v ssa.Value
	switch in.Op {
	case ssa.Add:
		v = b.simplifyAdd(in, args[0], args[1])
	case ssa.Sub:
		v = b.simplifySub(in, args[0], args[1])
	case ssa.Mul:
		v = b.simplifyMul(in, args[0], args[1])
	case ssa.Shl, ssa.LShr, ssa.AShr:
		v = b.simplifyShift(in, args[0], args[1])
	case ssa.And, ssa.Or, ssa.Xor:
		return b.simplifyLogic(in.Op, args[0], args[1])
	case ssa.UMin, ssa.UMax, ssa.SMin, ssa.SMax:
		return b.simplifyExtreme(in.Op, args[0], args[1])
	case ssa.ZExt, ssa.SExt, ssa.Trunc:
		return b.simplifyResize(in, args[0])
	case ssa.ICmp:
		return b.simplifyCompare(in, args)
	case ssa.Abs:
		if b.NonNegative(args[0]) {
			return args[0]
		}
	case ssa.FShl, ssa.FShr:
		return b.simplifyFunnel(in, args)
	}
	if v == 0 && in.Type == ssa.I64 && !b.General && len(args) == 2 {
		return b.narrow(in, args[0], args[1])
	}
	return v
}

func (b *Builder) simplifyAdd(in *ssa.Inst, x, y ssa.Value) ssa.Value {
	c, isConst := b.F.Const(y)
	if !isConst {
		for range 2 {
			if b.is(y, ssa.Sub) {
				if from, amount := b.F.Arg(y, 0), b.F.Arg(y, 1); amount == x {
					return from
				} else if b.Known(from).Max() == 0 {
					return b.Binary(ssa.Sub, x, amount)
				}
			}
			x, y = y, x
		}
		return 0
	}
	if c == 0 {
		return x
	}
	inner, c0, ok := b.MatchConst(x, ssa.Add)
	if !ok {
		return 0
	}
	width, innerFlags := in.Type.Bits(), b.F.Insts[x].Flags
	flags := in.Flags&innerFlags&(ssa.NUW|ssa.NSW|ssa.InBounds) | innerFlags&ssa.NonNeg
	if s0, s := Signed(c0, width), Signed(c, width); (s0 < 0) == (s < 0) && (Signed(c0+c, width) < 0) != (s < 0) {
		flags &^= ssa.NSW
	}
	return b.Flagged(ssa.Add, flags, inner, c0+c)
}

func (b *Builder) simplifySub(in *ssa.Inst, x, y ssa.Value) ssa.Value {
	if c, ok := b.F.Const(y); ok {
		flags := in.Flags & ssa.NSW
		if c == 1<<(in.Type.Bits()-1) {
			flags = 0
		}
		return b.Flagged(ssa.Add, flags, x, -c)
	}
	switch {
	case x == y:
		return b.Const(in.Type, 0)
	case b.is(x, ssa.Add) && b.F.Arg(x, 0) == y:
		return b.F.Arg(x, 1)
	case b.is(x, ssa.Add) && b.F.Arg(x, 1) == y:
		return b.F.Arg(x, 0)
	case b.is(y, ssa.Sub) && b.F.Arg(y, 0) == x:
		return b.F.Arg(y, 1)
	}
	return 0
}

func (b *Builder) simplifyMul(in *ssa.Inst, x, y ssa.Value) ssa.Value {
	c, ok := b.F.Const(y)
	switch width := in.Type.Bits(); {
	case !ok || c == 0:
		return 0
	case c&(c-1) == 0:
		flags := in.Flags & (ssa.NUW | ssa.NSW)
		if c == 1<<(width-1) {
			flags &^= ssa.NSW
		}
		return b.Flagged(ssa.Shl, flags, x, uint64(bits.TrailingZeros64(c)))
	case c == Mask(width):
		return b.Binary(ssa.Sub, b.Const(in.Type, 0), x)
	}
	if inner, c0, ok := b.MatchConst(x, ssa.Mul); ok {
		return b.Flagged(ssa.Mul, in.Flags&b.F.Insts[x].Flags&ssa.NUW, inner, c0*c)
	}
	return 0
}

func (b *Builder) simplifyShift(in *ssa.Inst, x, y ssa.Value) ssa.Value {
	width := uint64(in.Type.Bits())
	if in.Op == ssa.AShr && b.NonNegative(x) {
		in.Op = ssa.LShr
	}
	n, ok := b.F.Const(y)
	switch {
	case !ok:
		return 0
	case n == 0, in.Op == ssa.AShr && b.SignedWidth(x) == 1:
		return x
	case n >= width:
		return b.WithConst(in.Op, x, n%width)
	}
	if inner, n0, ok := b.MatchConst(x, in.Op); ok && n0 < width {
		if n0+n >= width && in.Op != ssa.AShr {
			return b.Const(in.Type, 0)
		}
		return b.Flagged(in.Op, in.Flags&b.F.Insts[x].Flags, inner, min(n0+n, width-1))
	}
	if in.Op == ssa.Shl {
		return b.shiftBackLeft(x, n)
	}
	inner, n0, ok := b.MatchConst(x, ssa.Shl)
	switch {
	case !ok || n0 >= width:
	case in.Op == ssa.LShr && uint64(b.Known(inner).Width())+n0 <= width,
		in.Op == ssa.AShr && uint64(b.SignedWidth(inner))+n0 <= width:
		if n0 > n {
			return b.WithConst(ssa.Shl, inner, n0-n)
		}
		return b.WithConst(in.Op, inner, n-n0)
	case in.Op == ssa.LShr && n0 == n && b.hasLogic(in.Type):
		return b.WithConst(ssa.And, inner, Mask(int(width-n)))
	}
	return 0
}

// hasLogic reports whether And, Or and Xor of type t may be made.
func (b *Builder) hasLogic(t ssa.Type) bool { return b.General || t != ssa.I64 }

// shiftBackLeft simplifies x << n where x was shifted right.
func (b *Builder) shiftBackLeft(x ssa.Value, n uint64) ssa.Value {
	op := b.F.Insts[x].Op
	if op != ssa.LShr && op != ssa.AShr {
		return 0
	}
	inner, n0, ok := b.MatchConst(x, op)
	switch {
	case !ok || n0 > n:
	case uint64(b.Known(inner).TrailingZeros()) >= n0:
		return b.WithConst(ssa.Shl, inner, n-n0)
	case n0 == n && b.hasLogic(b.F.Type(x)):
		return b.WithConst(ssa.And, inner, ^Mask(int(n)))
	}
	return 0
}

func (b *Builder) simplifyFunnel(in *ssa.Inst, args []ssa.Value) ssa.Value {
	n, ok := b.F.Const(args[2])
	if !ok {
		return 0
	}
	width := uint64(in.Type.Bits())
	right := n % width
	switch {
	case right == 0 && in.Op == ssa.FShl:
		return args[0]
	case right == 0:
		return args[1]
	case in.Op == ssa.FShl:
		right = width - right
	}
	if b.Known(args[0]).Max()&Mask(int(right)) == 0 {
		return b.WithConst(ssa.LShr, args[1], right)
	}
	if b.Known(args[1]).Max()>>right == 0 {
		return b.WithConst(ssa.Shl, args[0], width-right)
	}
	return 0
}

func (b *Builder) simplifyLogic(op ssa.Op, x, y ssa.Value) ssa.Value {
	kx, ky := b.Known(x), b.Known(y)
	switch {
	case x == y && op == ssa.Xor:
		return b.Const(b.F.Type(x), 0)
	case x == y, op == ssa.And && kx.Max()&^ky.One == 0, op == ssa.Or && ky.Max()&^kx.One == 0, op == ssa.Xor && ky.Max() == 0:
		return x
	case op == ssa.And && ky.Max()&^kx.One == 0, op == ssa.Or && kx.Max()&^ky.One == 0:
		return y
	case b.complementOf(y) == x:
		if op == ssa.And {
			return b.Const(b.F.Type(x), 0)
		}
		return b.Const(b.F.Type(x), ^uint64(0))
	}
	c, ok := b.F.Const(y)
	if !ok {
		return 0
	}
	if inner, c0, ok := b.MatchConst(x, op); ok {
		both, _ := bitwise(op, c0, c, 0, 64)
		return b.WithConst(op, inner, both)
	}
	if op == ssa.And && (b.is(x, ssa.Or) || b.is(x, ssa.Xor)) {
		for i := range 2 {
			if b.Known(b.F.Arg(x, i)).Max()&c == 0 {
				return b.Binary(ssa.And, b.F.Arg(x, 1-i), y)
			}
		}
	}
	return 0
}

func (b *Builder) simplifyExtreme(op ssa.Op, x, y ssa.Value) ssa.Value {
	if x == y {
		return x
	}
	signed, least := op == ssa.SMin || op == ssa.SMax, op == ssa.SMin || op == ssa.UMin
	xLow, xHigh := b.bounds(x, signed)
	yLow, yHigh := b.bounds(y, signed)
	switch {
	case xHigh <= yLow && least, yHigh <= xLow && !least:
		return x
	case xHigh <= yLow, yHigh <= xLow:
		return y
	}
	return 0
}

func (b *Builder) simplifyResize(in *ssa.Inst, x ssa.Value) ssa.Value {
	from := b.F.Insts[x]
	if from.Type == in.Type {
		return x
	}
	if in.Op == ssa.SExt && b.NonNegative(x) {
		in.Op = ssa.ZExt
	}
	if from.Op != ssa.ZExt && from.Op != ssa.SExt && from.Op != ssa.Trunc {
		return 0
	}
	inner := b.F.Arg(x, 0)
	innerType := b.F.Type(inner)
	switch {
	case !isWord(innerType):
	case innerType == in.Type:
		if in.Op == ssa.Trunc || in.Op == ssa.ZExt && b.Known(inner).Width() <= from.Type.Bits() ||
			in.Op == ssa.SExt && b.SignedWidth(inner) <= from.Type.Bits() {
			return inner
		}
	case !b.General:
	case in.Op == from.Op, in.Op == ssa.Trunc && innerType < in.Type:
		return b.Op(from.Op, in.Type, inner)
	case in.Op == ssa.Trunc:
		return b.Op(ssa.Trunc, in.Type, inner)
	}
	return 0
}

// narrow does an i64 operation of legal form in 32 bits, where its operands allow.
func (b *Builder) narrow(in *ssa.Inst, x, y ssa.Value) ssa.Value {
	kx, ky := b.Known(x), b.Known(y)
	n, isConst := b.F.Const(y)
	fits := false
	switch in.Op {
	case ssa.Add:
		fits = max(kx.Width(), ky.Width()) <= 32 && kx.Max()+ky.Max() <= Mask(32)
	case ssa.Mul:
		fits = max(kx.Width(), ky.Width()) <= 32 && kx.Max()*ky.Max() <= Mask(32)
	case ssa.Shl, ssa.LShr, ssa.AShr:
		if isConst && n >= 32 {
			return b.shiftByHalf(in.Op, x, n-32)
		}
		fits = ky.Max() < 32 && in.Op != ssa.AShr && kx.Width() <= 32 && (in.Op == ssa.LShr || kx.Max()<<ky.Max() <= Mask(32))
	}
	if !fits {
		return 0
	}
	if b.F.Type(y) == ssa.I64 {
		y = b.Low(y)
	}
	narrowed := ssa.Inst{Op: in.Op, Type: ssa.I32}
	if in.Op != ssa.LShr {
		narrowed.Flags = ssa.NUW
	}
	return b.Op(ssa.ZExt, ssa.I64, b.Emit(narrowed, b.Low(x), y))
}

// shiftByHalf shifts the i64 x by 32 + n.
func (b *Builder) shiftByHalf(op ssa.Op, x ssa.Value, n uint64) ssa.Value {
	switch op {
	case ssa.Shl:
		return b.Op(ssa.Build, ssa.I64, b.Const(ssa.I32, 0), b.WithConst(op, b.Low(x), n))
	case ssa.LShr:
		return b.Op(ssa.ZExt, ssa.I64, b.WithConst(op, b.High(x), n))
	}
	return b.Op(ssa.SExt, ssa.I64, b.WithConst(op, b.High(x), n))
}
