package flow

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// orderer is the storage with which blocks are put in order.
type orderer struct {
	tree      []treeNode // by Block
	reach     []Place    // by Place: the farthest target of its subtree, then of what is placed of it so far
	predIndex []int32    // by Block
	operands  []ssa.Value
}

// treeNode is a block in the dominator tree, with a loop's exits hung from its preheader.
type treeNode struct {
	parent ssa.Block
	size   Place // of its subtree
	free   Place // the place of its next child
	placed bool
}

// order fills g.Nodes in a preorder of the tree. Children come in reverse
// postorder, so every edge but a back edge leads forwards.
func (g *Graph) order() {
	g.tree = scratch.Zeroed(g.tree, len(g.f.Blocks))
	g.placeOf = scratch.Filled(g.placeOf, len(g.f.Blocks), End)
	blocks := g.cfg.Order
	for _, b := range slices.Backward(blocks[1:]) {
		if t := &g.tree[b]; !g.onlyEnds(b) {
			t.parent = g.liftedDominator(b)
			t.size++
			g.tree[t.parent].size += t.size
		}
	}
	g.Nodes = scratch.Zeroed(g.Nodes, int(g.tree[ssa.Entry].size)+1)
	g.placeOf[ssa.Entry], g.tree[ssa.Entry].free = 0, 1
	for _, b := range blocks {
		if b == ssa.Entry || g.tree[b].size > 0 {
			g.place(b)
			g.placeArms(b)
		}
	}
	for id := range g.Loops {
		l := &g.Loops[id]
		l.Header, l.Latch = g.placeOf[l.header], g.placeOf[l.latch]
	}
	g.Loops[0].Latch = End
	g.link()
	g.findClosers()
}

// onlyEnds reports whether b does nothing but end its lanes, so that no lane need go there.
func (g *Graph) onlyEnds(b ssa.Block) bool {
	if !g.kernel && !g.kills(b) || len(g.f.Succs(b)) > 0 {
		return false
	}
	for v := g.f.Blocks[b].First; v < g.f.Terminator(b); v++ {
		if !g.f.Insts[v].Op.Is(ssa.Floating) {
			return false
		}
	}
	return true
}

// liftedDominator returns b's immediate dominator, or the preheader of the
// outermost loop that holds the dominator but not b.
func (g *Graph) liftedDominator(b ssa.Block) ssa.Block {
	parent := g.cfg.IDom(b)
	own := g.loopOf[b]
	if g.Loops[own].header == b {
		own = g.Loops[own].Parent
	}
	// The dominator's loop is own or lies inside it, since own's header dominates b.
	for id := g.loopOf[parent]; id != own; id = g.Loops[id].Parent {
		parent = g.Loops[id].preheader
	}
	return parent
}

func (g *Graph) place(b ssa.Block) {
	t := &g.tree[b]
	if t.placed || b == ssa.Entry {
		return
	}
	parent := &g.tree[t.parent]
	p := parent.free
	parent.free += t.size
	t.free, t.placed, g.placeOf[b] = p+1, true, p
	g.Nodes[p] = Node{Block: b, Loop: g.loopOf[b], Parent: g.placeOf[t.parent]}
}

// placeArms puts the smaller arm of a branch first, so that few masks of waiting lanes are live at once.
func (g *Graph) placeArms(b ssa.Block) {
	arms := g.f.Succs(b)
	if len(arms) != 2 {
		return
	}
	for _, arm := range arms {
		if t := &g.tree[arm]; t.size == 0 || t.parent != b || len(g.cfg.Preds(arm)) != 1 {
			return
		}
	}
	first := arms[0]
	if g.tree[arms[1]].size < g.tree[first].size {
		first = arms[1]
	}
	// A loop's latch stays last, so the arm that holds it cannot move up.
	if g.loopOf[b] == 0 || !g.cfg.Dominates(first, g.Loops[g.loopOf[b]].latch) {
		g.place(first)
	}
}

// link fills in the edges, and sorts each phi's operands to match their indices.
func (g *Graph) link() {
	g.predIndex = scratch.Sized(g.predIndex, len(g.f.Blocks))
	for p := range g.Nodes {
		n := &g.Nodes[p]
		succs := g.f.Succs(n.Block)
		n.Edges[0].To, n.NumEdges = End, uint8(max(1, len(succs)))
		for i, to := range succs {
			n.Edges[i].To = g.placeOf[to]
			g.noteExit(n.Loop, g.placeOf[to])
		}
		if n.NumEdges == 2 && n.Edges[1].To >= n.Edges[0].To {
			n.Later = 1
		}
	}
	for p := range g.Nodes {
		b := g.Nodes[p].Block
		preds := g.cfg.Preds(b)
		g.Nodes[p].Preds = int32(len(preds))
		for i, from := range preds {
			g.predIndex[from] = int32(i)
			g.Nodes[g.placeOf[from]].Edges[slices.Index(g.f.Succs(from), b)].Index = int32(i)
		}
		g.sortPhis(b, preds)
	}
}

func (g *Graph) noteExit(from LoopID, to Place) {
	for l := &g.Loops[from]; !l.Contains(to) && to != End; l = &g.Loops[l.Parent] {
		l.manyExits = l.manyExits || l.exit != 0 && l.exit != to
		l.exit = max(l.exit, to)
	}
}

func (g *Graph) sortPhis(b ssa.Block, preds []ssa.Block) {
	f := g.f
	var edges uint64
	phis := Phis(f, b)
	for phi := phis.First; phi < phis.End; phi++ {
		if f.Insts[phi].Op != ssa.Phi || slices.Equal(f.EdgesOf(phi), preds) {
			continue
		}
		g.operands = append(g.operands[:0], f.Args(phi)...)
		for i, from := range f.EdgesOf(phi) {
			f.Args(phi)[g.predIndex[from]] = g.operands[i]
		}
		if edges == 0 {
			edges = f.AddEdges(preds...)
		}
		f.Insts[phi].Aux = edges
	}
}

// findClosers marks each block beyond which nothing between its parent and itself branches.
func (g *Graph) findClosers() {
	n := len(g.Nodes)
	g.reach = scratch.Zeroed(g.reach, 2*n)
	subtree, soFar := g.reach[:n], g.reach[n:]
	for p, node := range slices.Backward(g.Nodes) {
		soFar[p] = max(node.Edges[0].To, node.Edges[1].To)
		subtree[p] = max(subtree[p], soFar[p])
		subtree[node.Parent] = max(subtree[node.Parent], subtree[p])
	}
	for p := Place(1); int(p) < n; p++ {
		node := &g.Nodes[p]
		node.Closes = soFar[node.Parent] <= p
		soFar[node.Parent] = max(soFar[node.Parent], subtree[p])
	}
}
