package opt

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// A branch that lanes may take differently costs several instructions on the
// exec mask, and both of its arms then run anyway. flatten runs short arms
// unconditionally, and makes the phis at their join into selects.

// maxFlattenCost bounds the instructions of both arms plus the selects.
const maxFlattenCost = 6

// arm returns where a branch to block leads, and the cost of what lies on the
// way. A block that is no mere arm is its own end.
func (s *simplifier) arm(block ssa.Block) (end ssa.Block, cost int) {
	f := s.Src
	if len(s.Graph.Preds(block)) != 1 || f.Insts[f.Terminator(block)].Op != ssa.Jump {
		return block, 0
	}
	for v := f.Blocks[block].First; v < f.Terminator(block) && cost <= maxFlattenCost; v++ {
		if s.Live(v) && s.Get(v) == 0 {
			cost += speculationCost(&f.Insts[v])
		}
	}
	return f.Succs(block)[0], cost
}

func canSpeculate(in *ssa.Inst) bool {
	return !in.Op.Is(ssa.Reads|ssa.Writes|ssa.Convergent|ssa.Terminates) && in.Op != ssa.Phi
}

// speculationCost returns about how many instructions it wastes to run in needlessly.
func speculationCost(in *ssa.Inst) int {
	switch op := in.Op; {
	case op.Is(ssa.Floating), op == ssa.Extract, op == ssa.Build, op == ssa.Bitcast, op == ssa.FNeg, op == ssa.FAbs:
		return 0
	case !canSpeculate(in), op == ssa.Machine:
		return maxFlattenCost + 1
	case op == ssa.Mul, op == ssa.UMulHi, op == ssa.SMulHi, op >= ssa.Rcp && op <= ssa.HWCos:
		return 4
	}
	return dwordsOf(in.Type)
}

func dwordsOf(t ssa.Type) int { return (t.Bits()*t.Lanes() + 31) / 32 }

// flatten reports whether it has replaced the source branch v.
func (s *simplifier) flatten(v ssa.Value) bool {
	f, cond := s.Src, s.Arg(v, 0)
	arms := [2]ssa.Block(f.EdgesOf(v))
	join, cost := s.arm(arms[0])
	other, otherCost := s.arm(arms[1])
	if cost += otherCost; join != other || len(s.Graph.Preds(join)) != 2 || cost > maxFlattenCost || s.is(cond, ssa.Const) {
		return false
	}
	for phi := range phisOf(&s.Source, join) {
		cost += dwordsOf(f.Type(phi))
	}
	if cost > maxFlattenCost {
		return false
	}
	for i, arm := range arms {
		if arm == join {
			arms[i] = s.Block()
			continue
		}
		for a := f.Blocks[arm].First; a < f.Terminator(arm); a++ {
			if s.Live(a) && s.Get(a) == 0 {
				s.Set(a, s.instruction(a))
			}
		}
	}
	for phi := range phisOf(&s.Source, join) {
		s.Set(phi, s.Select(cond, s.incoming(phi, arms[0]), s.incoming(phi, arms[1])))
	}
	s.Jump(s.Target(join))
	return true
}

func (s *simplifier) incoming(phi ssa.Value, from ssa.Block) ssa.Value {
	return s.Arg(phi, slices.Index(s.Src.EdgesOf(phi), from))
}
