package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// compareOps are the instructions for one predicate: scalar and then vector, by operand width.
type compareOps struct{ s16, s32, s64, v16, v32, v64 isa.Op }

var compares = [...]compareOps{
	ssa.OEQ:  {isa.SCmpEqF16, isa.SCmpEqF32, 0, isa.VCmpEqF16, isa.VCmpEqF32, isa.VCmpEqF64},
	ssa.OGT:  {isa.SCmpGtF16, isa.SCmpGtF32, 0, isa.VCmpGtF16, isa.VCmpGtF32, isa.VCmpGtF64},
	ssa.OGE:  {isa.SCmpGeF16, isa.SCmpGeF32, 0, isa.VCmpGeF16, isa.VCmpGeF32, isa.VCmpGeF64},
	ssa.OLT:  {isa.SCmpLtF16, isa.SCmpLtF32, 0, isa.VCmpLtF16, isa.VCmpLtF32, isa.VCmpLtF64},
	ssa.OLE:  {isa.SCmpLeF16, isa.SCmpLeF32, 0, isa.VCmpLeF16, isa.VCmpLeF32, isa.VCmpLeF64},
	ssa.ONE:  {isa.SCmpLgF16, isa.SCmpLgF32, 0, isa.VCmpLgF16, isa.VCmpLgF32, isa.VCmpLgF64},
	ssa.ORD:  {isa.SCmpOF16, isa.SCmpOF32, 0, isa.VCmpOF16, isa.VCmpOF32, isa.VCmpOF64},
	ssa.UNO:  {isa.SCmpUF16, isa.SCmpUF32, 0, isa.VCmpUF16, isa.VCmpUF32, isa.VCmpUF64},
	ssa.FUEQ: {isa.SCmpNlgF16, isa.SCmpNlgF32, 0, isa.VCmpNlgF16, isa.VCmpNlgF32, isa.VCmpNlgF64},
	ssa.FUGT: {isa.SCmpNleF16, isa.SCmpNleF32, 0, isa.VCmpNleF16, isa.VCmpNleF32, isa.VCmpNleF64},
	ssa.FUGE: {isa.SCmpNltF16, isa.SCmpNltF32, 0, isa.VCmpNltF16, isa.VCmpNltF32, isa.VCmpNltF64},
	ssa.FULT: {isa.SCmpNgeF16, isa.SCmpNgeF32, 0, isa.VCmpNgeF16, isa.VCmpNgeF32, isa.VCmpNgeF64},
	ssa.FULE: {isa.SCmpNgtF16, isa.SCmpNgtF32, 0, isa.VCmpNgtF16, isa.VCmpNgtF32, isa.VCmpNgtF64},
	ssa.FUNE: {isa.SCmpNeqF16, isa.SCmpNeqF32, 0, isa.VCmpNeqF16, isa.VCmpNeqF32, isa.VCmpNeqF64},
	ssa.EQ:   {0, isa.SCmpEqU32, isa.SCmpEqU64, 0, isa.VCmpEqU32, isa.VCmpEqU64},
	ssa.NE:   {0, isa.SCmpLgU32, isa.SCmpLgU64, 0, isa.VCmpNeU32, isa.VCmpNeU64},
	ssa.UGT:  {0, isa.SCmpGtU32, 0, 0, isa.VCmpGtU32, isa.VCmpGtU64},
	ssa.UGE:  {0, isa.SCmpGeU32, 0, 0, isa.VCmpGeU32, isa.VCmpGeU64},
	ssa.ULT:  {0, isa.SCmpLtU32, 0, 0, isa.VCmpLtU32, isa.VCmpLtU64},
	ssa.ULE:  {0, isa.SCmpLeU32, 0, 0, isa.VCmpLeU32, isa.VCmpLeU64},
	ssa.SGT:  {0, isa.SCmpGtI32, 0, 0, isa.VCmpGtI32, isa.VCmpGtI64},
	ssa.SGE:  {0, isa.SCmpGeI32, 0, 0, isa.VCmpGeI32, isa.VCmpGeI64},
	ssa.SLT:  {0, isa.SCmpLtI32, 0, 0, isa.VCmpLtI32, isa.VCmpLtI64},
	ssa.SLE:  {0, isa.SCmpLeI32, 0, 0, isa.VCmpLeI32, isa.VCmpLeI64},
}

// byWidth chooses among the instructions for 16, 32 and 64 bits.
func byWidth(t ssa.Type, op16, op32, op64 isa.Op) isa.Op {
	switch t.Bits() {
	case 16:
		return op16
	case 32:
		return op32
	}
	return op64
}

func (s *Selector) compare(in *ssa.Inst) {
	a, b := s.arg(0), s.arg(1)
	t := s.f.Type(a)
	switch {
	case in.Op == ssa.IsFPClass:
		s.define(s.valu(byWidth(t, isa.VCmpClassF16, isa.VCmpClassF32, isa.VCmpClassF64), s.floatSource(a), s.word(b)))
	case in.Pred() == ssa.FFalse || in.Pred() == ssa.FTrue:
		s.define(s.maskOf(in.Pred() == ssa.FTrue))
	case s.scalarCompare(s.v):
		s.define(s.salu(s.mask.choose, s.maskOf(true), s.maskOf(false)))
	default:
		ops := &compares[in.Pred()]
		s.define(s.valu(byWidth(t, ops.v16, ops.v32, ops.v64), s.source(a), s.source(b)))
	}
}

// scalarCompare puts the comparison v in SCC, if the scalar unit can make it.
func (s *Selector) scalarCompare(v ssa.Value) bool {
	in := &s.f.Insts[v]
	if in.Op != ssa.ICmp && in.Op != ssa.FCmp {
		return false
	}
	a, b, ops := s.f.Arg(v, 0), s.f.Arg(v, 1), &compares[in.Pred()]
	op := byWidth(s.f.Type(a), ops.s16, ops.s32, ops.s64)
	if !s.set.Has(op) || !s.onScalarSide(a) || !s.onScalarSide(b) {
		return false
	}
	s.salu(op, s.whole(a), s.whole(b))
	return true
}

// stripNot looks through negations of a boolean or an integer.
func (s *Selector) stripNot(v ssa.Value) (inner ssa.Value, negated bool) {
	for s.is(v, ssa.Xor) {
		bits, ok := s.f.Const(s.f.Arg(v, 1))
		if !ok || bits != 1<<s.f.Type(v).Bits()-1 {
			break
		}
		v, negated = s.f.Arg(v, 0), !negated
	}
	return v, negated
}

// setSCC makes SCC tell the uniform boolean v, and returns SCC's value for true.
func (s *Selector) setSCC(v ssa.Value) (whenTrue bool) {
	v, negated := s.stripNot(v)
	if (!s.inBlock(v) && s.uses[v] > 1) || !s.scalarCompare(v) {
		s.salu(s.mask.and, s.whole(v), s.exec())
	}
	return !negated
}

// logic selects And, Or and Xor of booleans.
func (s *Selector) logic(in *ssa.Inst) {
	if in.Op != ssa.And && in.Op != ssa.Or && in.Op != ssa.Xor {
		s.lacks()
		return
	}
	s.define(s.bitwise(in.Op, s.mask))
}

// bitwise selects a scalar And, Or or Xor, with a negated operand folded in.
func (s *Selector) bitwise(op ssa.Op, ops *maskOps) mir.Operand {
	plain, withNot := ops.xor, ops.xnor
	switch op {
	case ssa.And:
		plain, withNot = ops.and, ops.andNot
	case ssa.Or:
		plain, withNot = ops.or, ops.orNot
	}
	if inner, negated := s.stripNot(s.v); negated {
		return s.salu(ops.not, s.whole(inner))
	}
	for i := range 2 {
		if inner, negated := s.stripNot(s.arg(i)); negated {
			return s.salu(withNot, s.whole(s.arg(1-i)), s.whole(inner))
		}
	}
	return s.salu(plain, s.whole(s.arg(0)), s.whole(s.arg(1)))
}

func (s *Selector) choose(in *ssa.Inst) {
	cond, negated := s.stripNot(s.arg(0))
	yes, no := s.arg(1), s.arg(2)
	if negated {
		yes, no = no, yes
	}
	switch {
	case in.Type == ssa.I1 && s.divergent(cond):
		mask := s.whole(cond)
		s.define(s.salu(s.mask.or, s.salu(s.mask.and, s.whole(yes), mask), s.salu(s.mask.andNot, s.whole(no), mask)))
	case in.Type == ssa.F32 && !s.onScalarSide(yes) && s.has(chip.VOP3Literal):
		s.define(s.valu(isa.VCndmaskB32, s.selectSource(no), s.selectSource(yes), s.whole(cond)))
	default:
		s.chooseDwords(cond, s.parts(yes), s.parts(no))
	}
}

// selectSource folds a negation that nothing else needs into v_cndmask_b32.
func (s *Selector) selectSource(v ssa.Value) mir.Operand {
	if s.uses[v] == 1 {
		return s.floatSource(v)
	}
	return s.word(v)
}

// chooseDwords defines the value being selected as yes where cond holds, and else as no.
func (s *Selector) chooseDwords(cond ssa.Value, yes, no []mir.Operand) {
	var result [2]mir.Operand
	scalar := !s.divergent(cond) && s.classOf(yes) == mir.SGPR && s.classOf(no) == mir.SGPR
	if scalar && !s.setSCC(cond) {
		yes, no = no, yes
	}
	if scalar && len(yes) == 2 && yes[0].IsVirtual() == yes[1].IsVirtual() && no[0].IsVirtual() == no[1].IsVirtual() {
		s.define(s.salu(isa.SCselectB64, s.pair(defined(yes[0]), defined(yes[1])), s.pair(defined(no[0]), defined(no[1]))))
		return
	}
	for i := range yes {
		switch a, b := defined(yes[i]), defined(no[i]); {
		case a == b:
			result[i] = a
		case scalar:
			result[i] = s.salu(isa.SCselectB32, a, b)
		default:
			result[i] = s.valu(isa.VCndmaskB32, b, a, s.whole(cond))
		}
	}
	s.define(result[:len(yes)]...)
}

func (s *Selector) extend(in *ssa.Inst) {
	v := s.arg(0)
	switch from := s.f.Type(v); {
	case from == ssa.I1:
		yes := [...]mir.Operand{mir.Imm(1), zero}
		if in.Op == ssa.SExt {
			yes = [...]mir.Operand{allOnes, allOnes}
		}
		no := [...]mir.Operand{zero, zero}
		size := s.size(in.Type)
		if cond, negated := s.stripNot(v); negated {
			s.chooseDwords(cond, no[:size], yes[:size])
		} else {
			s.chooseDwords(cond, yes[:size], no[:size])
		}
	case from != ssa.I32:
		s.lacks()
	case in.Op == ssa.ZExt:
		s.define(s.word(v), zero)
	default:
		s.define(s.word(v), s.shift(ssa.AShr, s.word(v), mir.Imm(31)))
	}
}
