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

const (
	maxGuardedCost   = 3
	maxComparedPreds = 64
)

// guard is a branch that has been left out, so that the branch in the next block can test its condition too.
type guard struct {
	block, exit ssa.Block // that next block, and the target that both branches have
	enters      ssa.Value // whether the first branch led to block
}

func (s *simplifier) branch(v ssa.Value) {
	cond := s.Arg(v, 0)
	if g := s.guard; g.enters != 0 && g.block == s.Block() {
		if s.Src.EdgesOf(v)[1] == g.exit {
			cond = s.Binary(ssa.And, g.enters, cond)
		} else {
			cond = s.Binary(ssa.Or, s.Not(g.enters), cond)
		}
	}
	if s.is(cond, ssa.Const) || !s.flatten(v, cond) && !s.postpone(v, cond) {
		s.Terminate(v, cond)
	}
}

// postpone reports whether it has left the source branch v to the one after it, as in a && b.
func (s *simplifier) postpone(v, cond ssa.Value) bool {
	f, succs := s.Src, s.Src.EdgesOf(v)
	for i, next := range succs {
		exit := succs[1-i]
		if len(s.Graph.Preds(next)) != 1 || f.Insts[f.Terminator(next)].Op != ssa.Branch || !slices.Contains(f.Succs(next), exit) ||
			s.Graph.TreeIndex(next) != s.Graph.TreeIndex(s.Block())+1 || s.before[next] != 0 || s.cost(next) > maxGuardedCost || !s.phisAgree(exit, next) {
			continue
		}
		if i == 1 {
			cond = s.Not(cond)
		}
		s.guard = guard{next, exit, cond}
		s.Jump(s.Target(next))
		return true
	}
	return false
}

// phisAgree reports whether the phis of join take the same values from the current block and from other.
func (s *simplifier) phisAgree(join, other ssa.Block) bool {
	if len(s.Graph.Preds(join)) > maxComparedPreds || s.Graph.Dominates(join, other) {
		return false
	}
	for phi := range phisOf(&s.Source, join) {
		if incoming(s.Src, phi, s.Block()) != incoming(s.Src, phi, other) {
			return false
		}
	}
	return true
}

// cost returns what it wastes to run a block needlessly, or anything over maxFlattenCost.
func (s *simplifier) cost(block ssa.Block) (cost int) {
	f := s.Src
	for v := f.Blocks[block].First; v < f.Terminator(block) && cost <= maxFlattenCost; v++ {
		if s.Live(v) && s.Get(v) == 0 {
			cost += speculationCost(&f.Insts[v])
		}
	}
	return cost
}

// arm returns where a branch to block leads, and the cost of what lies on the
// way. A block that is no mere arm is its own end.
func (s *simplifier) arm(block ssa.Block) (end ssa.Block, cost int) {
	f := s.Src
	if len(s.Graph.Preds(block)) != 1 || f.Insts[f.Terminator(block)].Op != ssa.Jump {
		return block, 0
	}
	return f.Succs(block)[0], s.cost(block)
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
func (s *simplifier) flatten(v, cond ssa.Value) bool {
	f := s.Src
	arms := [2]ssa.Block(f.EdgesOf(v))
	join, cost := s.arm(arms[0])
	other, otherCost := s.arm(arms[1])
	if cost += otherCost; join != other || len(s.Graph.Preds(join)) != 2 || cost > maxFlattenCost {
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
		s.Set(phi, s.Select(cond, s.Get(incoming(f, phi, arms[0])), s.Get(incoming(f, phi, arms[1]))))
	}
	s.Jump(s.Target(join))
	return true
}

func incoming(f *ssa.Body, phi ssa.Value, from ssa.Block) ssa.Value {
	return f.Arg(phi, slices.Index(f.EdgesOf(phi), from))
}
