package build

import "github.com/wavec/wavec/internal/ssa"

// Rules for values that have members: vectors, aggregates, and the halves of an i64.

// maxInserts bounds the chain of insertions that an Extract looks through.
const maxInserts = 64

var dwordPair = ssa.Vector(ssa.I32, 2)

// Low emits the lower half of an i64 in legal form.
func (b *Builder) Low(x ssa.Value) ssa.Value { return b.Extract(ssa.I32, x, 0) }

// High emits the upper half of an i64 in legal form.
func (b *Builder) High(x ssa.Value) ssa.Value { return b.Extract(ssa.I32, x, 1) }

// ZeroOf returns the value of any type whose bits are all clear.
func (b *Builder) ZeroOf(t ssa.Type) ssa.Value {
	switch {
	case t.Kind() == ssa.KindAggregate || t.IsVector():
		return b.Op(ssa.Zero, t)
	case t.Kind() == ssa.KindPointer:
		return b.Op(ssa.Null, t)
	case t.Bits() <= 64:
		return b.Const(t, 0)
	}
	return b.Op(ssa.ZExt, t, b.Const(ssa.I64, 0))
}

func (b *Builder) simplifyExtract(in *ssa.Inst, whole ssa.Value) ssa.Value {
	f, i := b.F, int(in.Aux)
	start := whole
	for n := 0; b.is(whole, ssa.Insert) && n < maxInserts; n++ {
		if f.Insts[whole].Aux == in.Aux {
			return f.Arg(whole, 1)
		}
		whole = f.Arg(whole, 0)
	}
	switch w := f.Insts[whole]; {
	case w.Op == ssa.Build && f.Type(f.Arg(whole, 0)) == in.Type || w.Op == ssa.Build && w.Type.Kind() == ssa.KindAggregate:
		return f.Arg(whole, i)
	case w.Op == ssa.Undef:
		return b.Undef(in.Type)
	case w.Op == ssa.Zero:
		return b.ZeroOf(in.Type)
	case whole != start && !b.is(whole, ssa.Insert):
		return b.Extract(in.Type, whole, i)
	case b.General:
		return 0
	case w.Op == ssa.Bitcast:
		return b.extractCast(in.Type, f.Arg(whole, 0), w.Type, i)
	case w.Type == ssa.I64:
		return b.extractHalf(whole, i)
	}
	return 0
}

// extractCast takes member i of x seen as the type cast.
func (b *Builder) extractCast(t ssa.Type, x ssa.Value, cast ssa.Type, i int) ssa.Value {
	from := b.F.Type(x)
	switch c, isConst := b.F.Const(x); {
	case isConst:
		return b.Const(t, c>>(i*t.Bits()))
	case t == ssa.I32 && (from == ssa.I64 || from == dwordPair):
		return b.Extract(t, x, i)
	case from.Lanes() == 2 && cast.Lanes() == 2 && b.is(x, ssa.Build):
		return b.Op(ssa.Bitcast, t, b.F.Arg(x, i))
	}
	return 0
}

func (b *Builder) extractHalf(whole ssa.Value, i int) ssa.Value {
	op := b.F.Insts[whole].Op
	if op != ssa.ZExt && op != ssa.SExt {
		return 0
	}
	switch x := b.F.Arg(whole, 0); {
	case b.F.Type(x) != ssa.I32:
	case i == 0:
		return x
	case op == ssa.SExt:
		return b.WithConst(ssa.AShr, x, 31)
	}
	return 0
}

func (b *Builder) simplifyBuild(t ssa.Type, members []ssa.Value) ssa.Value {
	if whole := b.wholeOf(members); whole != 0 {
		from := b.F.Type(whole)
		if from == t {
			return whole
		}
		if !b.General && len(members) == 2 && (from == ssa.I64 || from == dwordPair) {
			return b.Op(ssa.Bitcast, t, whole)
		}
	}
	if t != ssa.I64 {
		return 0
	}
	low, high := members[0], members[1]
	if c, ok := b.F.Const(high); ok && c == 0 {
		return b.Op(ssa.ZExt, t, low)
	}
	if x, c, ok := b.MatchConst(high, ssa.AShr); ok && c == 31 && x == low {
		return b.Op(ssa.SExt, t, low)
	}
	return 0
}

// wholeOf returns the value whose first members these are, in order, or 0.
func (b *Builder) wholeOf(members []ssa.Value) (whole ssa.Value) {
	for i, m := range members {
		if in := &b.F.Insts[m]; in.Op != ssa.Extract || in.Aux != uint64(i) || i > 0 && b.F.Arg(m, 0) != whole {
			return 0
		}
		whole = b.F.Arg(m, 0)
	}
	return whole
}

func (b *Builder) simplifyBitcast(t ssa.Type, x ssa.Value) ssa.Value {
	switch in := b.F.Insts[x]; {
	case in.Type == t:
		return x
	case in.Op == ssa.Bitcast:
		return b.Op(ssa.Bitcast, t, b.F.Arg(x, 0))
	case in.Op == ssa.Undef:
		return b.Undef(t)
	case t.IsVector():
	case in.Op == ssa.Const:
		return b.Const(t, in.Aux)
	case in.Op == ssa.Build && t.Bits() <= 64 && in.Type.IsVector() && b.allConst(b.F.Args(x)):
		bits := uint64(0)
		for i, m := range b.F.Args(x) {
			bits |= b.F.Insts[m].Aux << (i * in.Type.Bits())
		}
		return b.Const(t, bits)
	case in.Op == ssa.Build && in.Type == dwordPair && !b.General:
		return b.Op(ssa.Bitcast, t, b.Op(ssa.Build, ssa.I64, b.F.Arg(x, 0), b.F.Arg(x, 1)))
	}
	return 0
}

// simplifyGeneral holds the rules for operations that legal form lacks.
func (b *Builder) simplifyGeneral(in *ssa.Inst, args []ssa.Value) ssa.Value {
	last, isConst := b.F.Const(args[len(args)-1])
	from := b.F.Type(args[0])
	switch {
	case in.Op == ssa.AddrSpaceCast:
		if from == in.Type {
			return args[0]
		}
		if b.is(args[0], ssa.AddrSpaceCast) && from.Space() == ssa.Flat && b.F.Type(b.F.Arg(args[0], 0)) == in.Type {
			return b.F.Arg(args[0], 0)
		}
	case !isConst:
	case in.Op == ssa.PtrAdd:
		if last == 0 && from == in.Type {
			return args[0]
		}
	case last >= uint64(from.Lanes()):
		return b.Undef(in.Type)
	case in.Op == ssa.ExtractElement:
		return b.Extract(in.Type, args[0], int(last))
	default:
		return b.Emit(ssa.Inst{Op: ssa.Insert, Type: in.Type, Aux: last}, args[0], args[1])
	}
	return 0
}
