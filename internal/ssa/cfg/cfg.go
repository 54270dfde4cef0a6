// Package cfg finds the predecessors, block orders and dominators of a body.
//
// Dominators come from Lengauer and Tarjan's algorithm with path compression.
// The tree is then numbered in preorder, so that "a dominates b" is a test of
// whether b's number lies in a's interval.
package cfg

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Graph describes the blocks that the entry can reach. The zero value is ready
// for Compute, which reuses its storage.
type Graph struct {
	// Order is the reverse postorder. A branch's first target tends to come first.
	Order []ssa.Block
	// TreeOrder is a preorder of the dominator tree. Like Order, it puts a block
	// after its predecessors, but for edges that close a cycle.
	TreeOrder []ssa.Block

	nodes  []node
	preds  []ssa.Block
	search []vertex // by depth-first number, from 1
	stack  []frame
	path   []uint32
}

type node struct {
	number              uint32 // depth-first; 0 if unreachable
	index               uint32 // in Order
	firstPred, numPreds uint32
	lastPred            uint32 // the number of the predecessor seen last
	idom                ssa.Block
	depth               uint32
	enter, size         uint32 // its subtree's interval in TreeOrder
	nextChild           uint32
}

type vertex struct {
	block                        ssa.Block
	parent, semi, ancestor, best uint32
	idom, bucket, nextInBucket   uint32
}

type frame struct {
	block ssa.Block
	left  int32 // successors still to visit
}

// Compute analyses f, which must have an entry block.
func (g *Graph) Compute(f *ssa.Body) {
	g.nodes = scratch.Zeroed(g.nodes, len(f.Blocks))
	g.traverse(f)
	g.findPreds(f)
	g.findDominators()
	g.numberTree()
}

// Reachable reports whether a path leads from the entry to b.
func (g *Graph) Reachable(b ssa.Block) bool { return g.nodes[b].number != 0 }

// Preds returns the reachable blocks that branch to b, each once, in Order.
func (g *Graph) Preds(b ssa.Block) []ssa.Block {
	n := &g.nodes[b]
	return g.preds[n.firstPred : n.firstPred+n.numPreds]
}

// Index returns the place of a reachable block in Order.
func (g *Graph) Index(b ssa.Block) int { return int(g.nodes[b].index) }

// TreeIndex returns the place of a reachable block in TreeOrder.
func (g *Graph) TreeIndex(b ssa.Block) int { return int(g.nodes[b].enter) }

// IDom returns the immediate dominator of a reachable block. The entry is its own.
func (g *Graph) IDom(b ssa.Block) ssa.Block { return g.nodes[b].idom }

// Depth returns how many blocks strictly dominate b.
func (g *Graph) Depth(b ssa.Block) int { return int(g.nodes[b].depth) }

// Dominates reports whether every path to the reachable block b passes a, which may be b.
func (g *Graph) Dominates(a, b ssa.Block) bool {
	return g.nodes[b].enter-g.nodes[a].enter < g.nodes[a].size
}

// Subtree returns the blocks that b dominates, with b first.
func (g *Graph) Subtree(b ssa.Block) []ssa.Block {
	n := &g.nodes[b]
	return g.TreeOrder[n.enter : n.enter+n.size]
}

// CommonDominator returns the nearest block that dominates both a and b.
func (g *Graph) CommonDominator(a, b ssa.Block) ssa.Block {
	if g.nodes[a].depth > g.nodes[b].depth {
		a, b = b, a
	}
	for !g.Dominates(a, b) {
		a = g.nodes[a].idom
	}
	return a
}

func (g *Graph) traverse(f *ssa.Body) {
	g.search = append(scratch.Sized(g.search, len(f.Blocks)+1)[:0], vertex{})
	g.stack = scratch.Sized(g.stack, len(f.Blocks))[:0]
	order := scratch.Sized(g.Order, len(f.Blocks))
	next := len(order)
	g.discover(f, ssa.Entry, 0)
	for len(g.stack) > 0 {
		top := &g.stack[len(g.stack)-1]
		if top.left == 0 {
			next--
			order[next] = top.block
			g.stack = g.stack[:len(g.stack)-1]
			continue
		}
		top.left--
		if s := f.Succs(top.block)[top.left]; !g.Reachable(s) {
			g.discover(f, s, g.nodes[top.block].number)
		}
	}
	g.Order = order[:copy(order, order[next:])]
}

func (g *Graph) discover(f *ssa.Body, b ssa.Block, parent uint32) {
	n := uint32(len(g.search))
	g.nodes[b].number = n
	g.search = append(g.search, vertex{block: b, parent: parent, semi: n, best: n})
	g.stack = append(g.stack, frame{b, int32(len(f.Succs(b)))})
}

func (g *Graph) findPreds(f *ssa.Body) {
	for _, b := range g.Order {
		for _, s := range f.Succs(b) {
			g.nodes[s].numPreds++
		}
	}
	total := uint32(0)
	for i, b := range g.Order {
		n := &g.nodes[b]
		n.index, n.firstPred = uint32(i), total
		total += n.numPreds
		n.numPreds = 0
	}
	g.preds = scratch.Sized(g.preds, int(total))
	for _, b := range g.Order {
		number := g.nodes[b].number
		for _, s := range f.Succs(b) {
			if n := &g.nodes[s]; n.lastPred != number {
				n.lastPred = number
				g.preds[n.firstPred+n.numPreds] = b
				n.numPreds++
			}
		}
	}
}

func (g *Graph) findDominators() {
	vs := g.search
	for w := uint32(len(vs) - 1); w > 1; w-- {
		x := &vs[w]
		for _, p := range g.Preds(x.block) {
			x.semi = min(x.semi, vs[g.leastAbove(g.nodes[p].number)].semi)
		}
		x.nextInBucket, vs[x.semi].bucket = vs[x.semi].bucket, w
		x.ancestor = x.parent
		for v := vs[x.parent].bucket; v != 0; v = vs[v].nextInBucket {
			vs[v].idom = x.parent
			if u := g.leastAbove(v); vs[u].semi < vs[v].semi {
				vs[v].idom = u
			}
		}
		vs[x.parent].bucket = 0
	}
	for w := 2; w < len(vs); w++ {
		x := &vs[w]
		if x.idom != x.semi {
			x.idom = vs[x.idom].idom
		}
		g.nodes[x.block].idom = vs[x.idom].block
	}
}

// leastAbove returns the vertex of least semidominator between v and the root
// of its tree in the forest linked so far, and shortens that path.
func (g *Graph) leastAbove(v uint32) uint32 {
	vs := g.search
	g.path = g.path[:0]
	for u := v; vs[vs[u].ancestor].ancestor != 0; u = vs[u].ancestor {
		g.path = append(g.path, u)
	}
	for i := len(g.path) - 1; i >= 0; i-- {
		x := &vs[g.path[i]]
		up := &vs[x.ancestor]
		if vs[up.best].semi < vs[x.best].semi {
			x.best = up.best
		}
		x.ancestor = up.ancestor
	}
	return vs[v].best
}

func (g *Graph) numberTree() {
	for i := len(g.Order) - 1; i > 0; i-- {
		n := &g.nodes[g.Order[i]]
		n.size++
		g.nodes[n.idom].size += n.size
	}
	root := &g.nodes[ssa.Entry]
	root.size++
	root.nextChild = 1
	g.TreeOrder = scratch.Sized(g.TreeOrder, len(g.Order))
	g.TreeOrder[0] = ssa.Entry
	for _, b := range g.Order[1:] {
		n := &g.nodes[b]
		parent := &g.nodes[n.idom]
		n.depth, n.enter, n.nextChild = parent.depth+1, parent.nextChild, parent.nextChild+1
		parent.nextChild += n.size
		g.TreeOrder[n.enter] = b
	}
}
