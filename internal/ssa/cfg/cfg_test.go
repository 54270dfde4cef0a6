package cfg

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
)

func bodyOf(succs [][]ssa.Block) *ssa.Body {
	f := new(ssa.Body)
	f.Reset()
	for _, targets := range succs {
		b := f.NewBlock()
		f.Open(b)
		f.Append(ssa.Inst{Op: ssa.Switch, Aux: f.AddEdges(targets...)})
		f.Close(b)
	}
	return f
}

// reached returns the blocks that the entry reaches without passing avoid.
func reached(succs [][]ssa.Block, avoid int) []bool {
	seen := make([]bool, len(succs))
	for work := []ssa.Block{0}; len(work) > 0; work = work[1:] {
		if b := work[0]; int(b) != avoid && !seen[b] {
			seen[b] = true
			work = append(work, succs[b]...)
		}
	}
	return seen
}

func TestAgreesWithTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var g Graph
	for range 3000 {
		succs := make([][]ssa.Block, 2+rng.IntN(14))
		for b := range succs {
			for range rng.IntN(4) {
				succs[b] = append(succs[b], ssa.Block(1+rng.IntN(len(succs)-1)))
			}
		}
		g.Compute(bodyOf(succs))
		for b, want := range reached(succs, -1) {
			if g.Reachable(ssa.Block(b)) != want {
				t.Fatalf("%v: Reachable(%d) is not %v", succs, b, want)
			}
		}
		for _, a := range g.Order {
			without := reached(succs, int(a))
			var preds []ssa.Block
			for _, b := range g.Order {
				if g.Dominates(a, b) == without[b] {
					t.Fatalf("%v: Dominates(%d, %d) is wrong", succs, a, b)
				}
				if !slices.Contains(succs[b], a) {
					continue
				}
				preds = append(preds, b)
				if g.Index(b) < g.Index(a) && g.TreeIndex(b) > g.TreeIndex(a) {
					t.Fatalf("%v: TreeOrder puts %d before its predecessor %d", succs, a, b)
				}
			}
			if !slices.Equal(preds, g.Preds(a)) {
				t.Fatalf("%v: Preds(%d) = %v, want %v", succs, a, g.Preds(a), preds)
			}
		}
	}
}

func TestLongLadder(t *testing.T) {
	const exit = 200_000
	succs := make([][]ssa.Block, exit+1)
	for b := range exit {
		succs[b] = []ssa.Block{ssa.Block(b + 1), exit}
	}
	var g Graph
	g.Compute(bodyOf(succs))
	if g.IDom(exit) != ssa.Entry || g.Depth(exit-1) != exit-1 {
		t.Errorf("the exit's dominator is %d, and the last rung's depth %d", g.IDom(exit), g.Depth(exit-1))
	}
}
