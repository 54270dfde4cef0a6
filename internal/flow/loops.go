package flow

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// shaper is the storage with which the graph is made regular.
type shaper struct {
	outermost []LoopID // union-find over loops: the outermost one found so far around each
	work      []ssa.Block
	cycleOf   []ssa.Block // by Block: the first block of the cycle that has claimed it
	routed    []route
	exits     []bool
	funnelStorage
}

// reshape edits the graph until it is regular, and leaves its loops in g.Loops.
func (g *Graph) reshape() {
	if !g.kernel {
		g.unifyReturns()
	}
	for {
		g.cfg.Compute(g.f)
		if g.findLoops() && g.simplifyLoops() && (g.kernel || g.giveExits()) {
			return
		}
	}
}

// findLoops finds the loops from the inside out. It stops at a cycle with
// several entries, gives such cycles headers, and returns false.
func (g *Graph) findLoops() bool {
	g.loopOf = scratch.Zeroed(g.loopOf, len(g.f.Blocks))
	g.Loops, g.outermost = append(g.Loops[:0], Loop{}), append(g.outermost[:0], 0)
	order := g.cfg.Order
	for i := len(order) - 1; i > 0; i-- {
		header := order[i]
		g.work = g.work[:0]
		for _, p := range g.cfg.Preds(header) {
			if g.cfg.Index(p) < g.cfg.Index(header) {
				continue
			}
			if !g.cfg.Dominates(header, p) {
				g.addDispatches(i)
				return false
			}
			g.work = append(g.work, p)
		}
		if len(g.work) > 0 {
			g.collectLoop(header)
		}
	}
	for id := len(g.Loops) - 1; id > 0; id-- {
		g.Loops[id].Depth = g.Loops[g.Loops[id].Parent].Depth + 1
	}
	return true
}

// collectLoop makes a loop of what reaches the blocks in g.work without passing header.
func (g *Graph) collectLoop(header ssa.Block) {
	id := LoopID(len(g.Loops))
	g.Loops, g.outermost = append(g.Loops, Loop{header: header, Innermost: true}), append(g.outermost, id)
	g.loopOf[header] = id
	for len(g.work) > 0 {
		b := g.work[len(g.work)-1]
		g.work = g.work[:len(g.work)-1]
		switch inner := g.outermostOf(g.loopOf[b]); inner {
		case id:
			continue
		case 0:
			g.loopOf[b] = id
		default:
			g.Loops[inner].Parent, g.outermost[inner], g.Loops[id].Innermost = id, id, false
			b = g.Loops[inner].header
		}
		g.work = append(g.work, g.cfg.Preds(b)...)
	}
}

func (g *Graph) outermostOf(id LoopID) LoopID {
	for g.outermost[id] != id {
		g.outermost[id] = g.outermost[g.outermost[id]]
		id = g.outermost[id]
	}
	return id
}

// simplifyLoops gives each loop a preheader and one latch, and reports whether all had them.
func (g *Graph) simplifyLoops() bool {
	blocks := len(g.f.Blocks)
	for id := 1; id < len(g.Loops); id++ {
		l := &g.Loops[id]
		entries := g.edgesInto(l.header, false)
		l.preheader = entries[0].from
		if len(entries) > 1 || len(g.f.Succs(l.preheader)) > 1 || g.loopOf[l.preheader] != l.Parent {
			g.funnel(entries)
		}
		backEdges := g.edgesInto(l.header, true)
		l.latch = backEdges[0].from
		if len(backEdges) > 1 || g.loopOf[l.latch] != LoopID(id) {
			g.funnel(backEdges)
		}
	}
	return len(g.f.Blocks) == blocks
}

// edgesInto lists the back edges of a header, or its other edges.
func (g *Graph) edgesInto(header ssa.Block, back bool) []route {
	g.routed = g.routed[:0]
	for _, p := range g.cfg.Preds(header) {
		if g.cfg.Index(p) >= g.cfg.Index(header) == back {
			g.routed = append(g.routed, route{p, header})
		}
	}
	return g.routed
}

// addDispatches gives a single entry to each cycle that has several and starts no later than
// g.cfg.Order[last]. One that contains another such cycle waits for the next analysis.
func (g *Graph) addDispatches(last int) {
	g.cycleOf = scratch.Zeroed(g.cycleOf, len(g.f.Blocks))
	for i := last; i > 0; i-- {
		first := g.cfg.Order[i]
		bypassed := func(p ssa.Block) bool { return g.cfg.Index(p) > i && !g.cfg.Dominates(first, p) }
		if slices.ContainsFunc(g.cfg.Preds(first), bypassed) && g.collectCycle(first) {
			g.addDispatch(first)
		}
	}
}

// collectCycle lists in g.work, in order, first and what reaches it through later blocks. In a reverse
// postorder, first reaches those too. It gives up at a block that another cycle has claimed.
func (g *Graph) collectCycle(first ssa.Block) bool {
	g.work, g.cycleOf[first] = append(g.work[:0], first), first
	for i := 0; i < len(g.work); i++ {
		for _, p := range g.cfg.Preds(g.work[i]) {
			if g.cfg.Index(p) < g.cfg.Index(first) || g.cycleOf[p] == first {
				continue
			}
			if g.cycleOf[p] != 0 {
				return false
			}
			g.work, g.cycleOf[p] = append(g.work, p), first
		}
	}
	slices.SortFunc(g.work, func(a, b ssa.Block) int { return g.cfg.Index(a) - g.cfg.Index(b) })
	return true
}

// addDispatch gives the cycle in g.work a single entry: a new header, which
// sends each lane on to the block that it was heading for.
func (g *Graph) addDispatch(first ssa.Block) {
	routes := g.routed[:0]
	for _, b := range g.work {
		for _, p := range g.cfg.Preds(b) {
			if b == first || g.cycleOf[p] != first {
				routes = append(routes, route{p, b})
			}
		}
	}
	// A block may have both its edges among these, and the header must tell them apart.
	for i := range routes {
		if len(g.f.Succs(routes[i].from)) > 1 {
			routes[i].from = g.funnel(routes[i : i+1])
		}
	}
	g.funnel(routes)
	g.routed = routes
}

// giveExits adds an exit that is never taken to each endless loop, so that the
// return comes after it. It reports whether there was no such loop.
func (g *Graph) giveExits() bool {
	g.exits = scratch.Zeroed(g.exits, len(g.Loops))
	for _, b := range g.cfg.Order {
		from := g.outermostOf(g.loopOf[b])
		for _, to := range g.f.Succs(b) {
			g.exits[from] = g.exits[from] || g.outermostOf(g.loopOf[to]) != from && !g.isGrave(to)
		}
	}
	blocks := len(g.f.Blocks)
	for id := 1; id < len(g.Loops); id++ {
		if l := &g.Loops[id]; l.Parent == 0 && !g.exits[id] {
			latch := g.funnel([]route{{l.latch, l.header}})
			exit := g.f.NewBlock()
			g.f.Open(exit)
			g.f.Append(ssa.Inst{Op: ssa.Unreachable})
			g.f.Close(exit)
			g.setTerminator(latch, ssa.Branch, []ssa.Value{g.constant(ssa.I1, 1)}, l.header, exit)
		}
	}
	if len(g.f.Blocks) == blocks {
		return true
	}
	g.unifyReturns()
	return false
}
