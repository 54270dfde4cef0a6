package opt

import "github.com/wavec/wavec/internal/ssa"

// float returns a better value for a float instruction, or 0.
func (s *simplifier) float(v ssa.Value, in ssa.Inst, args []ssa.Value) ssa.Value {
	switch in.Op {
	case ssa.FNeg:
		if s.marks[v]&needsBits != 0 && s.sole(v, 0) {
			return s.negateOperands(args[0])
		}
	case ssa.Select:
		if op := s.F.Insts[args[1]].Op; (op == ssa.FNeg || op == ssa.FAbs) && s.is(args[2], op) {
			return s.Op(op, in.Type, s.Select(args[0], s.F.Arg(args[1], 0), s.F.Arg(args[2], 0)))
		}
	}
	return 0
}

func (s *simplifier) negate(x ssa.Value) ssa.Value { return s.Op(ssa.FNeg, s.F.Type(x), x) }

// negateOperands moves the negation of x to the sources of x, where it costs nothing.
func (s *simplifier) negateOperands(x ssa.Value) ssa.Value {
	in, args := s.F.Insts[x], s.F.Args(x)
	switch anyZero := in.Flags&ssa.NoSignedZeros != 0; {
	case in.Op == ssa.FMul:
		return s.Emit(in, args[0], s.negate(args[1]))
	case in.Op == ssa.Rcp, in.Op == ssa.FTrunc, in.Op == ssa.RoundEven:
		return s.Emit(in, s.negate(args[0]))
	case in.Op == ssa.FSub && anyZero:
		return s.Emit(in, args[1], args[0])
	case (in.Op == ssa.FMA || in.Op == ssa.FMad) && anyZero:
		return s.Emit(in, args[0], s.negate(args[1]), s.negate(args[2]))
	}
	return 0
}
