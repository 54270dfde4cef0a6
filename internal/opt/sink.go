package opt

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// sinker finds pure instructions whose one user lies past a branch, so that the
// sweep can put them where they run only when they are needed. It walks
// backwards, so that an operand may follow its user.
type sinker struct {
	loops
	usedIn []ssa.Block // of each value: a block that uses it, or Entry
	sunk   []bool      // of each value
	first  []ssa.Value // of each block: what sinks into it, a list in after
	after  []ssa.Value
}

// maxSinkDepth bounds the branches that an instruction sinks past.
const maxSinkDepth = 4

// findSinkable reports whether there are any.
func (k *sinker) findSinkable(s *build.Source) (found bool) {
	f := s.Src
	if len(s.Graph.Order) == 1 || seesOtherLanes(s) {
		return false
	}
	k.findLoops(&s.Graph, len(f.Blocks))
	k.usedIn, k.sunk = scratch.Zeroed(k.usedIn, len(f.Insts)), scratch.Zeroed(k.sunk, len(f.Insts))
	k.first, k.after = scratch.Zeroed(k.first, len(f.Blocks)), scratch.Sized(k.after, len(f.Insts))
	for _, block := range slices.Backward(s.Graph.Order) {
		for v := f.Terminator(block); v >= f.Blocks[block].First; v-- {
			if op := f.Insts[v].Op; !s.Live(v) || op == ssa.Phi || op.Is(ssa.Floating) {
				continue
			}
			home := block
			if to := k.usedIn[v]; to != block && to != ssa.Entry && s.Uses(v) == 1 && k.liesPast(s, block, to) && k.worthSinking(f, v, to) {
				home, found = to, true
				k.sunk[v], k.after[v], k.first[to] = true, k.first[to], v
			}
			for _, a := range f.Args(v) {
				if k.usedIn[a] == ssa.Entry || home != block {
					k.usedIn[a] = home
				}
			}
		}
	}
	return found
}

// seesOtherLanes reports whether the code may read a value in lanes that skipped
// its user's block, or change the mode in which an instruction runs.
func seesOtherLanes(s *build.Source) bool {
	for i := range s.Src.Insts {
		if op := s.Src.Insts[i].Op; op == ssa.MachineEffect || op.Is(ssa.Convergent) && op != ssa.Barrier {
			return true
		}
	}
	return false
}

// liesPast reports whether the only way to block to is a short one from block from, within one loop.
func (k *sinker) liesPast(s *build.Source, from, to ssa.Block) bool {
	if k.loopOf[from] != k.loopOf[to] {
		return false
	}
	for range maxSinkDepth {
		preds := s.Graph.Preds(to)
		if len(preds) != 1 {
			return false
		}
		if to = preds[0]; to == from {
			return true
		}
	}
	return false
}

// worthSinking reports whether v may move, and its operands would hold no more registers on the way than it does.
func (k *sinker) worthSinking(f *ssa.Body, v ssa.Value, to ssa.Block) bool {
	in := &f.Insts[v]
	if !canSpeculate(in) || in.Count == 0 || in.Type == ssa.I1 || in.Type.IsVector() || in.Op == ssa.DivScale || in.Op == ssa.Machine {
		return false
	}
	held := 0
	for _, a := range f.Args(v) {
		if op := f.Insts[a].Op; k.usedIn[a] != to && (op == ssa.Param || !op.Is(ssa.Floating)) {
			held += dwordsOf(f.Type(a))
		}
	}
	return held <= dwordsOf(in.Type)
}
