package assign

import (
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// edge is an edge of one graph into a block.
type edge struct {
	graph mir.Graph
	to    mir.BlockID
	index int // among the predecessors of to
}

func (a *Assigner) edge(g mir.Graph, from, to mir.BlockID) edge {
	return edge{g, to, live.EdgeIndex(a.f, g, from, to)}
}

// phis visits the phis of e's target that belong to its graph and that something uses.
func (a *Assigner) phis(e edge, visit func(phi *mir.Inst, v mir.VReg)) {
	list := a.f.Phis(e.to)
	for i := range list {
		if v := a.f.Result(&list[i]); a.f.Classes[v].Graph() == e.graph && !a.isDead(v) {
			visit(&list[i], v)
		}
	}
}

// enter replaces the state of g's registers by what was decided for the current block.
func (a *Assigner) enter(g mir.Graph) {
	for class, end := classesOf(g); class < end; class++ {
		first := class.First()
		for s := everything().Without(a.free.File(first)); !s.Empty(); s = s.Rest() {
			a.values[a.holder[first+s.Lowest()]].home = none
		}
		a.free.SetFile(first, everything())
		clear(a.holder[first:][:a.Used.File(first).End()])
	}
	for i, end := a.live.Span(g, a.block); i < end; i++ {
		in := a.live.Ins[i]
		a.values[in.Value].dies = in.Until
		if a.Ins[i] != none {
			a.occupy(in.Value, a.Ins[i])
		}
	}
	a.phis(edge{graph: g, to: a.block}, func(phi *mir.Inst, v mir.VReg) {
		a.values[v].dies = a.live.Values[v].Until
		if r := a.Regs[phi.First]; r != none {
			a.occupy(v, r)
		}
	})
}

// leave brings the values that live along g to where the successors of the current block expect them.
func (a *Assigner) leave(g mir.Graph) {
	succs := a.f.Succs(g, a.block)
	if a.Forwarded[g][a.block] {
		return
	}
	var promised regset.Set // to the branch, and to the successors that are done
	if last := &a.f.Insts[a.pos]; g == mir.WaveGraph {
		for k, o := range a.f.Uses(last) {
			if o.IsVirtual() {
				promised.AddRun(a.Regs[int(last.First)+int(last.NumDefs)+k], int(o.Size))
			}
		}
	}
	for i, succ := range succs {
		keep := promised
		for _, other := range succs[i+1:] {
			a.addHomes(&keep, a.edge(g, a.block, other))
		}
		e := a.edge(g, a.block, succ)
		if len(succs) > 1 && a.isPassage(g, succ) && a.hoist(g, succ, &keep) {
			a.Forwarded[g][succ] = true
			e = a.edge(g, succ, a.f.Succs(g, succ)[0])
		} else {
			a.decide(e, &keep, len(succs) > 1, false)
			a.listMoves(e)
		}
		if len(a.parallel.moves) > 0 || i < len(succs)-1 {
			a.addPlaces(&promised, e)
			keep.Union(&promised)
			a.flush(&keep)
		}
	}
}

// addHomes adds to s the registers of the values that e carries.
func (a *Assigner) addHomes(s *regset.Set, e edge) {
	add := func(v mir.VReg) {
		if r := a.values[v].home; r != none {
			s.Add(r)
		}
	}
	for i, end := a.live.Span(e.graph, e.to); i < end; i++ {
		add(a.live.Ins[i].Value)
	}
	a.phis(e, func(phi *mir.Inst, _ mir.VReg) { add(live.PhiSource(a.f, phi, e.index)) })
}

// addPlaces adds to s the registers in which e's target expects values.
func (a *Assigner) addPlaces(s *regset.Set, e edge) {
	first, end := a.live.Span(e.graph, e.to)
	for _, r := range a.Ins[first:end] {
		if r != none {
			s.Add(r)
		}
	}
	a.phis(e, func(phi *mir.Inst, _ mir.VReg) {
		if r := a.Regs[phi.First]; r != none {
			s.Add(r)
		}
	})
}

// isPassage reports whether b does nothing with g's values but pass them to its one successor.
func (a *Assigner) isPassage(g mir.Graph, b mir.BlockID) bool {
	f := a.f
	if len(f.Succs(g, b)) != 1 {
		return false
	}
	for _, in := range f.Code(b) {
		if in.Op == mir.Call || in.Op == mir.Asm {
			return false
		}
		for _, o := range f.Operands[in.First:][:uint32(in.NumDefs)+in.NumUses] {
			for i := 0; o.IsVirtual() && i < int(o.Size); i++ {
				if v := f.Member(o, i); v == mir.Undefined && in.Op != mir.Phi || v != mir.Undefined && f.Classes[v].Graph() == g {
					return false
				}
			}
		}
	}
	if g == mir.LaneGraph || a.Forwarded[mir.LaneGraph][b] {
		return true
	}
	scalarSource := false
	for _, succ := range f.Succs(mir.LaneGraph, b) {
		e := a.edge(mir.LaneGraph, b, succ)
		a.phis(e, func(phi *mir.Inst, _ mir.VReg) {
			scalarSource = scalarSource || f.Classes[live.PhiSource(f, phi, e.index)] == mir.SGPR
		})
	}
	return !scalarSource
}

// hoist lists the moves out of a passage, if they can be made before the branch to it. That leaves it empty, which saves a
// jump or two changes of exec, but the other way out of the branch pays for them too.
func (a *Assigner) hoist(g mir.Graph, passage mir.BlockID, keep *regset.Set) bool {
	const fewMoves = 3
	f := a.f
	e := a.edge(g, passage, f.Succs(g, passage)[0])
	a.decide(e, keep, true, true)
	a.listMoves(e)
	moves := a.parallel.moves
	worth := len(moves) == 0 || e.to <= passage || f.Code(passage)[0].Op == mir.Flip ||
		len(moves) <= fewMoves && f.Blocks[passage].LoopDepth >= f.Blocks[a.block].LoopDepth
	for _, m := range moves {
		worth = worth && !m.Dst.IsSlot() && !keep.Has(m.Dst.Reg()) && m.Src.Kind != place.Nowhere
	}
	if !worth {
		a.parallel.moves = moves[:0]
	}
	return worth
}

// listMoves puts the moves of e in the parallel move.
func (a *Assigner) listMoves(e edge) {
	for i, end := a.live.Span(e.graph, e.to); i < end; i++ {
		if v, r := a.live.Ins[i].Value, a.Ins[i]; r != none && a.values[v].home != r {
			a.parallel.add(place.In(r), a.locate(v))
		}
	}
	a.phis(e, func(phi *mir.Inst, v mir.VReg) {
		dst := a.Backing[v]
		if r := a.Regs[phi.First]; r != none {
			dst = place.In(r)
		}
		if o := a.f.Uses(phi)[e.index]; o.IsConst() {
			a.parallel.add(dst, place.Bits(o.N))
		} else if src := live.PhiSource(a.f, phi, e.index); src != mir.Undefined {
			a.parallel.add(dst, a.locate(src))
		}
	})
}

// decide chooses where e's target finds its values, unless that is known. If the current block branches, moves must spare
// the registers in keep; with a passage, which can take the moves, that is only a preference.
func (a *Assigner) decide(e edge, keep *regset.Set, branches, passage bool) {
	if a.decided[e.graph][e.to] {
		return
	}
	a.decided[e.graph][e.to] = true
	first, end := a.live.Span(e.graph, e.to)
	for i := first; i < end; i++ {
		a.Ins[i] = a.values[a.live.Ins[i].Value].home
	}
	loop := a.f.Blocks[e.to].LoopEnd != 0 && (!branches || passage)
	if !loop && len(a.f.Phis(e.to)) == 0 {
		return
	}
	if loop {
		a.dropForLoop(e)
	}
	a.open, a.clause = a.allowed, regset.Set{}
	for _, r := range a.Ins[first:end] {
		if r != none {
			a.open.Remove(r)
		}
	}
	a.placePhis(e, keep, passage)
	if loop {
		a.reloadForLoop(e)
	}
}
