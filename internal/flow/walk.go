package flow

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// walker is the storage with which the wave's way through the blocks is found.
type walker struct {
	lists      []waitCell
	pending    []Place
	home       []LoopID // by Value
	firstLeave ssa.Value
	anyWaits   bool
	changed    bool
}

// waitList is a sorted list of the places at which lanes may be waiting. Lists
// are immutable and share their tails; 0 is the empty one.
type waitList int32

type waitCell struct {
	place Place
	rest  waitList
	size  int32
}

// patientSweeps is how often the function is swept before the phis of loop
// headers are taken to be divergent. Each sweep carries divergence round one
// more back edge, and a long chain of phis must not make the time quadratic.
const patientSweeps = 12

// walk sweeps over the blocks until neither levels nor waiting places change.
func (g *Graph) walk(m Machine) {
	g.Levels = scratch.Zeroed(g.Levels, len(g.f.Insts))
	for v := ssa.Value(1); v < g.firstLeave; v++ {
		g.Levels[v] = m.Least(v)
	}
	g.lists, g.anyWaits = append(g.lists[:0], waitCell{place: End}), false
	for sweep := 1; ; sweep++ {
		g.changed = false
		for p := range Place(len(g.Nodes)) {
			g.raiseLevels(p)
			g.route(p)
		}
		g.raiseAcrossLoops(sweep >= patientSweeps)
		if !g.changed {
			break
		}
	}
	for _, n := range g.Nodes {
		if n.Waits && n.Closes {
			g.Nodes[n.Parent].Saves = true
		}
	}
}

// raiseLevels brings each value of a block up to the level of its operands.
func (g *Graph) raiseLevels(p Place) {
	f, n := g.f, &g.Nodes[p]
	for v := f.Blocks[n.Block].First; v < f.Blocks[n.Block].End; v++ {
		in := &f.Insts[v]
		if in.Op.Is(ssa.Floating | ssa.Uniform) {
			continue
		}
		level := g.Levels[v]
		for _, arg := range f.Operands[in.First : in.First+in.Count] {
			if arg >= g.firstLeave {
				g.Levels[arg] = g.leavingLevel(arg)
			}
			level = max(level, g.Levels[arg])
		}
		if in.Op == ssa.Phi && n.Waits {
			level = Divergent
		}
		g.Levels[v] = settle(in, level)
	}
}

// settle moves uniform results to the scalar side where that is their natural
// place: booleans are masks, and integers made from floats feed addresses and counts.
func settle(in *ssa.Inst, level Level) Level {
	if level == Uniform && (in.Type == ssa.I1 || in.Op == ssa.FPToUI || in.Op == ssa.FPToSI) {
		return Scalar
	}
	return level
}

// raiseAcrossLoops asks for another sweep if a back edge or an exit brings news.
func (g *Graph) raiseAcrossLoops(giveUp bool) {
	f := g.f
	for leave := g.firstLeave; int(leave) < len(f.Insts); leave++ {
		if level := g.leavingLevel(leave); level != g.Levels[leave] {
			g.Levels[leave], g.changed = level, true
		}
	}
	for id := 1; id < len(g.Loops); id++ {
		phis := Phis(f, g.Loops[id].header)
		for phi := phis.First; phi < phis.End; phi++ {
			if f.Insts[phi].Op != ssa.Phi {
				continue
			}
			level := settle(&f.Insts[phi], max(g.Levels[f.Arg(phi, 0)], g.Levels[f.Arg(phi, 1)]))
			if giveUp {
				level = Divergent
			}
			if level > g.Levels[phi] {
				g.Levels[phi], g.changed = level, true
			}
		}
	}
}

// route decides where the wave goes from p, and passes on the waiting places.
func (g *Graph) route(p Place) {
	n := &g.Nodes[p]
	waiting := n.waiting
	if l := &g.Loops[n.Loop]; l.Header == p {
		waiting = g.union(waiting, l.carried)
	}
	n.waiting = 0
	if g.lists[waiting].place == p {
		waiting = g.lists[waiting].rest
	}
	n.Next, n.Depth = g.lists[waiting].place, g.lists[waiting].size
	if n.Waits && !n.Closes {
		g.arrive(n.Next, waiting)
	}
	n.Divergent = n.NumEdges == 2 && (g.Levels[g.f.Arg(g.f.Terminator(n.Block), 0)] == Divergent || g.kills(n.Block))
	if !n.Divergent {
		for i := range n.NumEdges {
			g.follow(p, &n.Edges[i], waiting)
		}
		return
	}
	later := n.Edges[n.Later].To
	waiting = g.wait(later, waiting)
	g.split(n.Loop, later, p)
	n.Skip = g.lists[waiting].place
	g.arrive(n.Skip, waiting)
	g.follow(p, &n.Edges[1-n.Later], waiting)
}

// follow sends the active lanes along e, and the wave with them unless it would pass waiting lanes.
func (g *Graph) follow(from Place, e *Edge, waiting waitList) {
	loop := g.Nodes[from].Loop
	if e.To <= from {
		e.Wave = e.To
		l := &g.Loops[loop]
		if carried := g.union(l.carried, waiting); carried != l.carried {
			l.carried, g.changed = carried, true
		}
		return
	}
	if first := g.lists[waiting].place; e.To != End && (first < e.To || g.Nodes[e.To].Waits) {
		g.split(loop, e.To, first)
		waiting = g.wait(e.To, waiting)
	}
	e.Wave = min(e.To, g.lists[waiting].place)
	g.arrive(e.Wave, waiting)
}

// split marks the loops that lanes leave for exit while others are still at stay.
func (g *Graph) split(from LoopID, exit, stay Place) {
	if exit == End {
		return
	}
	for l := &g.Loops[from]; !l.Contains(exit); l = &g.Loops[l.Parent] {
		l.Splits = l.Splits || l.Contains(stay)
	}
}

// wait records that lanes wait at p.
func (g *Graph) wait(p Place, waiting waitList) waitList {
	if p == End {
		return waiting
	}
	g.Nodes[p].Waits, g.anyWaits = true, true
	g.lists = append(g.lists, waitCell{p, 0, 1})
	return g.union(waiting, waitList(len(g.lists)-1))
}

func (g *Graph) arrive(p Place, waiting waitList) {
	if p != End {
		g.Nodes[p].waiting = g.union(g.Nodes[p].waiting, waiting)
	}
}

// cons gives the same list as in the last sweep where it can, so that comparing the two takes one step.
func (g *Graph) cons(p Place, rest waitList) waitList {
	cell := &g.Nodes[p].cell
	if *cell == 0 || g.lists[*cell].rest != rest {
		*cell = waitList(len(g.lists))
		g.lists = append(g.lists, waitCell{p, rest, g.lists[rest].size + 1})
	}
	return *cell
}

// union returns a itself if b adds nothing to it.
func (g *Graph) union(a, b waitList) waitList {
	original, grows := a, false
	g.pending = g.pending[:0]
	for a != b && a != 0 && b != 0 {
		x, y := g.lists[a], g.lists[b]
		g.pending = append(g.pending, min(x.place, y.place))
		grows = grows || y.place < x.place
		if x.place <= y.place {
			a = x.rest
		}
		if y.place <= x.place {
			b = y.rest
		}
	}
	if a == 0 && b != 0 {
		a, grows = b, true
	}
	if !grows {
		return original
	}
	for i := len(g.pending) - 1; i >= 0; i-- {
		a = g.cons(g.pending[i], a)
	}
	return a
}

// CarriedExits appends the places at which lanes that have left a loop wait while it goes on.
func (g *Graph) CarriedExits(places []Place, l *Loop) []Place {
	for list := l.carried; g.lists[list].place <= l.exit; list = g.lists[list].rest {
		p := g.lists[list].place
		for _, from := range g.cfg.Preds(g.Nodes[p].Block) {
			if l.Contains(g.placeOf[from]) {
				places = append(places, p)
				break
			}
		}
	}
	return places
}
