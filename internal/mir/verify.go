package mir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// ErrMalformed is wrapped by every error of Verify.
var ErrMalformed = errors.New("malformed machine IR")

// A Verifier checks the invariants in the package comment, and operands against the instruction table. The zero value is
// ready for use.
type Verifier struct {
	f     *Func
	set   isa.Set
	block BlockID
	inst  *Inst
	err   error

	defs  []definition
	trees [NumGraphs][]treeNode
}

type definition struct {
	block BlockID
	after uint32 // the position after its instruction; 0 if there is none
}

// treeNode is a block in a dominator tree. Its subtree is the size blocks from number first on.
type treeNode struct {
	parent            BlockID
	first, size, next uint32
}

// Verify returns the first fault that it finds in f.
func (v *Verifier) Verify(f *Func, c *chip.GCN) error {
	v.f, v.set, v.block, v.inst, v.err = f, isa.For(c), 0, nil, nil
	v.require(len(f.Blocks) > 0 && len(f.Insts) > 0 && f.Insts[0].Op == Entry, "the function does not begin with Entry")
	v.defs = scratch.Zeroed(v.defs, len(f.Classes))
	v.eachBlock(v.checkShape)
	v.eachBlock(v.checkEdges)
	for g := WaveGraph; g < NumGraphs && v.err == nil; g++ {
		v.dominators(g)
	}
	v.eachBlock(v.recordResults)
	v.eachBlock(v.checkCode)
	return v.err
}

func (v *Verifier) eachBlock(check func(b BlockID)) {
	for b := 0; b < len(v.f.Blocks) && v.err == nil; b++ {
		v.block, v.inst = BlockID(b), nil
		check(v.block)
	}
}

func (v *Verifier) require(ok bool, problem string) {
	if !ok {
		v.failf("%s", problem)
	}
}

func (v *Verifier) failf(format string, args ...any) {
	if v.err != nil {
		return
	}
	where := fmt.Sprintf("b%d", v.block)
	if v.inst != nil {
		where += ", at " + v.f.InstString(v.inst)
	}
	v.err = fmt.Errorf("%w: %s: %s", ErrMalformed, where, fmt.Sprintf(format, args...))
}

func (v *Verifier) onLaneGraph(b BlockID) bool { return b == 0 || v.f.Blocks[b].LanePreds.Count > 0 }

func isTerminator(op isa.Op) bool { return op == Jump || op == Return || op.Info().Has(isa.Terminator) }

func (v *Verifier) checkShape(b BlockID) {
	f, block := v.f, &v.f.Blocks[b]
	first := uint32(0)
	if b > 0 {
		first = f.Blocks[b-1].End
	}
	if block.First != first || block.End <= first || int(block.End) > len(f.Insts) {
		v.failf("it is empty, or does not follow the block before")
		return
	}
	list, phis, markers := f.Code(b), len(f.Phis(b)), 0
	for i := range list {
		v.inst = &list[i]
		op := list[i].Op
		v.require(op != Phi || i < phis, "a phi follows another instruction")
		v.require(op != Entry || b == 0 && i == 0, "Entry is not first")
		v.require(isTerminator(op) == (i == len(list)-1), "a terminator must end a block, and nothing else may")
		if op == LanesBegin || op == LanesEnd {
			v.require(op == LanesBegin+isa.Op(markers), "the markers are out of order")
			markers++
		}
	}
	succs := uint32(0)
	switch op := v.inst.Op; {
	case op == Jump || op == isa.SBranch:
		succs = 1
	case op.Info().Has(isa.Branch):
		succs = 2
	}
	v.require(block.WaveSuccs.Count == succs, "the terminator does not fit the wave's successors")
	v.inst = nil
	if v.onLaneGraph(b) {
		v.require(markers == 2 || markers == 1 && succs == 0, "it is on the lane graph, and lacks a marker")
	} else {
		v.require(markers == 0 && block.LaneSuccs.Count == 0, "no lane enters it, yet it has markers or lane successors")
	}
}

func (v *Verifier) checkEdges(b BlockID) {
	f := v.f
	v.require(b == 0 || f.Blocks[b].WavePreds.Count > 0, "the wave cannot reach it")
	for g := range NumGraphs {
		preds, succs := f.Preds(g, b), f.Succs(g, b)
		v.require(len(preds) == 0 || slices.Min(preds) < b, "only back edges lead to it")
		for i, pred := range preds {
			v.require(int(pred) < len(f.Blocks) && slices.Contains(f.Succs(g, pred), b), "a predecessor does not list it")
			v.require(i == 0 || preds[i-1] != pred, "a predecessor is listed twice")
		}
		for _, succ := range succs {
			if int(succ) >= len(f.Blocks) || !slices.Contains(f.Preds(g, succ), b) {
				v.failf("its successor b%d does not list it", succ)
				return
			}
			v.require(len(succs) == 1 || len(f.Preds(g, succ)) == 1, "a critical edge leaves it")
			end := f.Blocks[succ].LoopEnd
			v.require(succ > b || b == end || g == LaneGraph && b < end, "an edge leads backwards, but not to its loop's header")
		}
	}
}

// dominators builds the tree of g. Back edges do not matter to it, and all others lead to later blocks.
func (v *Verifier) dominators(g Graph) {
	tree := scratch.Filled(v.trees[g], len(v.f.Blocks), treeNode{size: 1, next: 1})
	v.trees[g] = tree
	for b := BlockID(1); int(b) < len(tree); b++ {
		parent := b
		for _, pred := range v.f.Preds(g, b) {
			switch {
			case pred >= b:
			case parent == b:
				parent = pred
			default:
				for parent != pred {
					parent, pred = tree[max(parent, pred)].parent, min(parent, pred)
				}
			}
		}
		if parent != b {
			tree[b].parent = parent
		}
	}
	for b := len(tree) - 1; b > 0; b-- {
		tree[tree[b].parent].size += tree[b].size
	}
	for b := 1; b < len(tree); b++ {
		parent := &tree[tree[b].parent]
		tree[b].first, tree[b].next = parent.next, parent.next+1
		parent.next += tree[b].size
	}
}

// reaches reports whether the definition of reg dominates a position in b.
func (v *Verifier) reaches(reg VReg, b BlockID, pos uint32) bool {
	def := v.defs[reg]
	if def.after == 0 || def.block == b {
		return def.after != 0 && def.after <= pos
	}
	tree := v.trees[v.f.Classes[reg].Graph()]
	return tree[b].first-tree[def.block].first < tree[def.block].size
}
