package build

import "github.com/wavec/wavec/internal/ssa"

// bounds returns the least and the greatest value of the scalar integer v. Signed
// ones have their top bit flipped, so that they too compare as unsigned numbers.
func (b *Builder) bounds(v ssa.Value, signed bool) (low, high uint64) {
	k := b.Known(v)
	if !signed {
		return k.One, k.Max()
	}
	top := uint64(1) << (b.F.Type(v).Bits() - 1)
	if (k.Zero|k.One)&top != 0 {
		return k.One ^ top, k.Max() ^ top
	}
	reach := top >> (k.Sign - 1)
	return max(k.One, top-reach), min(k.Max(), top+reach-1)
}

func (b *Builder) simplifyCompare(in *ssa.Inst, args []ssa.Value) ssa.Value {
	if b.is(args[0], ssa.Const) {
		args[0], args[1], in.Aux = args[1], args[0], uint64(in.Pred().Swapped())
	}
	p, x, y := in.Pred(), args[0], args[1]
	switch {
	case x == y:
		return b.Bool(compare(p, 0, 0, 64))
	case b.impossible(p, x, y):
		return b.Bool(false)
	case b.impossible(p.Inverse(), x, y):
		return b.Bool(true)
	}
	if c, ok := b.F.Const(y); ok {
		if v := b.compareWithConst(p, x, c); v != 0 {
			return v
		}
	}
	if b.General || b.F.Type(x) != ssa.I64 {
		return 0
	}
	switch {
	case max(b.SignedWidth(x), b.SignedWidth(y)) <= 32:
	case max(b.Known(x).Width(), b.Known(y).Width()) <= 32:
		if p.Signed() {
			p -= ssa.SGT - ssa.UGT
		}
	case min(b.Known(x).TrailingZeros(), b.Known(y).TrailingZeros()) >= 32:
		return b.Cmp(p, b.High(x), b.High(y))
	default:
		return 0
	}
	return b.Cmp(p, b.Low(x), b.Low(y))
}

// impossible reports whether the facts rule out that p holds of x and y.
func (b *Builder) impossible(p ssa.Pred, x, y ssa.Value) bool {
	switch p {
	case ssa.EQ:
		kx, ky := b.Known(x), b.Known(y)
		return kx.One&ky.Zero|kx.Zero&ky.One != 0
	case ssa.NE:
		return false
	case ssa.UGT, ssa.UGE, ssa.SGT, ssa.SGE:
		p, x, y = p.Swapped(), y, x
	}
	low, _ := b.bounds(x, p.Signed())
	_, high := b.bounds(y, p.Signed())
	return low > high || low == high && (p == ssa.ULT || p == ssa.SLT)
}

func (b *Builder) compareWithConst(p ssa.Pred, x ssa.Value, c uint64) ssa.Value {
	t := b.F.Type(x)
	if cond, taken, notTaken := b.choiceOfConsts(x); cond != 0 {
		onTaken, onNotTaken := compare(p, taken, c, t.Bits()), compare(p, notTaken, c, t.Bits())
		switch {
		case onTaken == onNotTaken:
			return b.Bool(onTaken)
		case onTaken:
			return cond
		}
		return b.Not(cond)
	}
	if t == ssa.I64 && !b.General && (uint32(c) == 0 && (p == ssa.SLT || p == ssa.SGE || p == ssa.ULT || p == ssa.UGE) ||
		uint32(c+1) == 0 && (p == ssa.SGT || p == ssa.SLE || p == ssa.UGT || p == ssa.ULE)) {
		return b.Cmp(p, b.High(x), b.Const(ssa.I32, c>>32))
	}
	return 0
}

// choiceOfConsts reports whether an i1 chooses v from two constants. If not, cond is 0.
func (b *Builder) choiceOfConsts(v ssa.Value) (cond ssa.Value, taken, notTaken uint64) {
	f := b.F
	switch in := &f.Insts[v]; {
	case in.Type == ssa.I1:
		return v, 1, 0
	case in.Op == ssa.ZExt && f.Type(f.Arg(v, 0)) == ssa.I1:
		return f.Arg(v, 0), 1, 0
	case in.Op == ssa.SExt && f.Type(f.Arg(v, 0)) == ssa.I1:
		return f.Arg(v, 0), Mask(in.Type.Bits()), 0
	case in.Op == ssa.Select && b.allConst(f.Args(v)[1:]):
		return f.Arg(v, 0), f.Insts[f.Arg(v, 1)].Aux, f.Insts[f.Arg(v, 2)].Aux
	}
	return 0, 0, 0
}
