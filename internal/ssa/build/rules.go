package build

import "github.com/wavec/wavec/internal/ssa"

// WrapFlags are the promises whose breach makes an integer poison.
const WrapFlags = ssa.NUW | ssa.NSW | ssa.Exact | ssa.Disjoint | ssa.NonNeg | ssa.InBounds

// simplify returns a better value for in, or else 0 once it has put in and args
// in canonical form. No rule looks at how often a value is used, so none may
// add work when the instructions that it looks through stay.
func (b *Builder) simplify(in *ssa.Inst, args []ssa.Value) ssa.Value {
	if in.Op.Is(ssa.Commutative) && b.outOfOrder(args[0], args[1]) {
		args[0], args[1] = args[1], args[0]
	}
	switch in.Op {
	case ssa.Load:
		return b.forward(in, args[0])
	case ssa.Select:
		return b.simplifySelect(in, args)
	case ssa.Extract:
		return b.simplifyExtract(in, args[0])
	case ssa.Bitcast:
		return b.simplifyBitcast(in.Type, args[0])
	case ssa.Freeze:
		return b.simplifyFreeze(args[0])
	case ssa.ExtractElement, ssa.InsertElement, ssa.PtrAdd, ssa.AddrSpaceCast:
		return b.simplifyGeneral(in, args)
	}
	if in.Type.IsVector() {
		return 0
	}
	operand := b.F.Type(args[0])
	if operand.IsFloat() || in.Type.IsFloat() {
		return b.simplifyFloat(in, args)
	}
	if !isWord(operand) || !isWord(in.Type) {
		return 0
	}
	if b.allConst(args) {
		if v := b.foldInt(in, args); v != 0 {
			return v
		}
	}
	return b.simplifyInt(in, args)
}

// outOfOrder puts a constant second, and otherwise the older value first.
func (b *Builder) outOfOrder(x, y ssa.Value) bool {
	if cx, cy := b.is(x, ssa.Const), b.is(y, ssa.Const); cx != cy {
		return cx
	}
	return x > y
}

func (b *Builder) is(v ssa.Value, op ssa.Op) bool { return b.F.Insts[v].Op == op }

func (b *Builder) allConst(args []ssa.Value) bool {
	for _, a := range args {
		if !b.is(a, ssa.Const) {
			return false
		}
	}
	return true
}

// MatchConst reports whether v is op of some x and a constant c.
func (b *Builder) MatchConst(v ssa.Value, op ssa.Op) (x ssa.Value, c uint64, ok bool) {
	if !b.is(v, op) {
		return 0, 0, false
	}
	c, ok = b.F.Const(b.F.Arg(v, 1))
	return b.F.Arg(v, 0), c, ok
}

// complementOf returns x if the scalar integer v is its complement, and else 0.
func (b *Builder) complementOf(v ssa.Value) ssa.Value {
	if x, c, ok := b.MatchConst(v, ssa.Xor); ok && c == Mask(b.F.Type(v).Bits()) {
		return x
	}
	return 0
}

// simplifyFreeze drops a Freeze from legal form, where a value is whatever its register holds.
func (b *Builder) simplifyFreeze(x ssa.Value) ssa.Value {
	in := &b.F.Insts[x]
	switch {
	case in.Op == ssa.Const:
		return x
	case b.General:
		return 0
	case in.Op == ssa.Undef && !in.Type.IsVector():
		return b.Const(in.Type, 0)
	}
	in.Flags &^= WrapFlags | ssa.NoNaNs | ssa.NoInfs
	return x
}

func (b *Builder) simplifySelect(in *ssa.Inst, args []ssa.Value) ssa.Value {
	if x := b.complementOf(args[0]); x != 0 {
		args[0], args[1], args[2] = x, args[2], args[1]
	}
	cond := args[0]
	for i := 1; i <= 2; i++ {
		if b.is(args[i], ssa.Select) && b.F.Arg(args[i], 0) == cond {
			args[i] = b.F.Arg(args[i], i)
		}
	}
	x, y := args[1], args[2]
	switch c, known := b.F.Const(cond); {
	case known:
		return args[2-c]
	case x == y, b.is(y, ssa.Undef):
		return x
	case b.is(x, ssa.Undef):
		return y
	case in.Type == ssa.I1 && !b.General:
		return b.selectBool(cond, x, y)
	case (in.Type == ssa.I32 || in.Type == ssa.I16) && b.is(cond, ssa.ICmp):
		return b.selectExtreme(cond, x, y)
	}
	return 0
}

func (b *Builder) selectBool(cond, x, y ssa.Value) ssa.Value {
	if c, ok := b.F.Const(x); ok {
		if c == 1 {
			return b.Binary(ssa.Or, cond, y)
		}
		return b.Binary(ssa.And, b.Not(cond), y)
	}
	if c, ok := b.F.Const(y); ok {
		if c == 0 {
			return b.Binary(ssa.And, cond, x)
		}
		return b.Binary(ssa.Or, b.Not(cond), x)
	}
	return 0
}

// selectExtreme finds the minimum or maximum in a choice between the operands of its comparison.
func (b *Builder) selectExtreme(cond, x, y ssa.Value) ssa.Value {
	p := b.F.Insts[cond].Pred()
	switch l, r := b.F.Arg(cond, 0), b.F.Arg(cond, 1); {
	case l == y && r == x:
		p = p.Swapped()
	case l != x || r != y:
		return 0
	}
	switch p {
	case ssa.EQ:
		return y
	case ssa.NE:
		return x
	}
	return b.Binary([...]ssa.Op{ssa.UMax, ssa.UMin, ssa.SMax, ssa.SMin}[(p-ssa.UGT)/2], x, y)
}
