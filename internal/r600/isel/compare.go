package isel

import (
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

// comparer has the instructions that give a predicate as a boolean and as the active mask.
type comparer struct{ set, test isa.Op }

var comparers = [ssa.SLE + 1]comparer{
	ssa.OEQ: {isa.SetEDX10, isa.PredSetE}, ssa.FUNE: {isa.SetNEDX10, isa.PredSetNE},
	ssa.OGT: {isa.SetGTDX10, isa.PredSetGT}, ssa.OGE: {isa.SetGEDX10, isa.PredSetGE},
	ssa.EQ: {isa.SetEInt, isa.PredSetEInt}, ssa.NE: {isa.SetNEInt, isa.PredSetNEInt},
	ssa.SGT: {isa.SetGTInt, isa.PredSetGTInt}, ssa.SGE: {isa.SetGEInt, isa.PredSetGEInt},
	ssa.UGT: {isa.SetGTUint, isa.PredSetGTUint}, ssa.UGE: {isa.SetGEUint, isa.PredSetGEUint},
}

// comparerOf returns the instructions for a predicate, if there are any, and the operands in their order.
func comparerOf(p ssa.Pred, x, y vir.Operand) (c comparer, first, second vir.Operand) {
	if comparers[p].set == 0 {
		return comparers[p.Swapped()], y, x
	}
	return comparers[p], x, y
}

func isSingle(p ssa.Pred) bool { return comparers[p].set != 0 || comparers[p.Swapped()].set != 0 }

func (s *Selector) compare(p ssa.Pred, x, y vir.Operand) vir.Operand {
	switch c, first, second := comparerOf(p, x, y); {
	case c.set != 0:
		return s.alu(c.set, first, second)
	case p == ssa.ONE:
		return s.alu(isa.Or, s.compare(ssa.OGT, x, y), s.compare(ssa.OLT, x, y))
	case p == ssa.ORD || p == ssa.UNO:
		self := pick(p == ssa.ORD, ssa.OEQ, ssa.FUNE)
		if x == y || y == word(0) {
			return s.compare(self, x, x)
		}
		return s.alu(pick(p == ssa.ORD, isa.And, isa.Or), s.compare(self, x, x), s.compare(self, y, y))
	}
	return s.alu(isa.Not, s.compare(p.Inverse(), x, y))
}

// comparison applies a predicate to the operands of v.
func (s *Selector) comparison(v ssa.Value, p ssa.Pred) vir.Operand {
	a, b := s.f.Arg(v, 0), s.f.Arg(v, 1)
	switch s.f.Type(a) {
	case ssa.F64:
		s.refuse("this processor has no arithmetic on doubles")
	case ssa.I64:
		x, y := s.of(a), s.of(b)
		low, high := s.compare(pick(p.Signed(), p-ssa.SGT+ssa.UGT, p), x[0], y[0]), s.compare(p, x[1], y[1])
		if p == ssa.EQ || p == ssa.NE {
			return s.alu(pick(p == ssa.EQ, isa.And, isa.Or), low, high)
		}
		return s.alu(isa.CndEInt, s.compare(ssa.EQ, x[1], y[1]), high, low)
	}
	return s.compare(p, s.signed(a), s.signed(b))
}

// condition is a boolean, or its negation if holds is false.
type condition struct {
	v     ssa.Value
	holds bool
}

func (c condition) not() condition { return condition{c.v, !c.holds} }

// stripped looks through negations.
func (s *Selector) stripped(c condition) condition {
	for s.is(c.v, ssa.Xor) && s.arg(c.v, 1) == word(-1) {
		c = condition{s.f.Arg(c.v, 0), !c.holds}
	}
	return c
}

// narrowComparison returns the predicate for which c holds, if it compares dwords.
func (s *Selector) narrowComparison(c condition) (ssa.Pred, bool) {
	if !s.is(c.v, ssa.ICmp) && !s.is(c.v, ssa.FCmp) || dwords(s.f.Type(s.f.Arg(c.v, 0))) != 1 {
		return 0, false
	}
	p := s.f.Insts[c.v].Pred()
	return pick(c.holds, p, p.Inverse()), true
}

// chooser is an instruction that takes its second source if the first passes a test, and else the third.
type chooser struct {
	op      isa.Op
	tested  vir.Operand
	reverse bool // the test passes where the condition fails
}

func (s *Selector) chooserOf(c condition) chooser {
	c = s.stripped(c)
	p, ok := s.narrowComparison(c)
	switch {
	case !ok:
	case p < ssa.EQ && !isSingle(s.f.Insts[c.v].Pred()) && isSingle(s.f.Insts[c.v].Pred().Inverse()):
		return chooser{isa.CndEInt, s.comparison(c.v, s.f.Insts[c.v].Pred().Inverse()), !c.holds}
	case p < ssa.EQ:
	case s.arg(c.v, 1) == word(-1) && (p == ssa.SGT || p == ssa.SLE):
		return chooser{isa.CndGEInt, s.arg(c.v, 0), p == ssa.SLE}
	case s.arg(c.v, 1) != word(0):
	case p == ssa.EQ || p == ssa.NE:
		return chooser{isa.CndEInt, s.arg(c.v, 0), p == ssa.NE}
	case p == ssa.SGT || p == ssa.SLE:
		return chooser{isa.CndGTInt, s.arg(c.v, 0), p == ssa.SLE}
	case p == ssa.SGE || p == ssa.SLT:
		return chooser{isa.CndGEInt, s.arg(c.v, 0), p == ssa.SLT}
	}
	return chooser{isa.CndEInt, s.of(c.v)[0], c.holds}
}

// choose sets dst to x where the chooser's condition holds, and else to y.
func (s *Selector) choose(dst vir.Operand, c chooser, x, y vir.Operand) vir.Operand {
	s.aluTo(vir.Inst{Op: c.op}, []vir.Operand{dst}, c.tested, pick(c.reverse, y, x), pick(c.reverse, x, y))
	return dst
}

func (s *Selector) choice(v ssa.Value) {
	c, x, y := s.chooserOf(condition{s.f.Arg(v, 0), true}), s.of(s.f.Arg(v, 1)), s.of(s.f.Arg(v, 2))
	var result [2]vir.Operand
	for i := range x {
		if result[i] = x[i]; x[i] != y[i] {
			result[i] = s.choose(s.Out.NewReg().Operand(), c, x[i], y[i])
		}
	}
	s.set(v, result[:len(x)]...)
}

// test is an instruction that keeps the lanes active in which a condition holds.
type test struct {
	op   isa.Op
	x, y vir.Operand
}

func (s *Selector) testOf(c condition) test {
	c = s.stripped(c)
	if p, ok := s.narrowComparison(c); ok && isSingle(p) {
		comparer, x, y := comparerOf(p, s.signed(s.f.Arg(c.v, 0)), s.signed(s.f.Arg(c.v, 1)))
		return test{comparer.test, x, y}
	}
	return test{pick(c.holds, isa.PredSetNEInt, isa.PredSetEInt), s.of(c.v)[0], word(0)}
}
