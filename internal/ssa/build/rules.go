package build

import "github.com/wavec/wavec/internal/ssa"

// simplify returns a better value for in, or else 0 once it has put in and args in canonical form.
func (b *Builder) simplify(in *ssa.Inst, args []ssa.Value) ssa.Value {
	if in.Op.Is(ssa.Commutative) && b.F.Insts[args[0]].Op == ssa.Const {
		args[0], args[1] = args[1], args[0]
	}
	return 0
}

// complementOf returns x if the scalar integer v is its complement, and else 0.
func (b *Builder) complementOf(v ssa.Value) ssa.Value {
	if in := &b.F.Insts[v]; in.Op == ssa.Xor {
		if c, ok := b.F.Const(b.F.Arg(v, 1)); ok && c == Mask(in.Type.Bits()) {
			return b.F.Arg(v, 0)
		}
	}
	return 0
}
