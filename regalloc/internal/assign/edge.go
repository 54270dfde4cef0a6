package assign

import (
	"github.com/wavec/wavec/internal/gcn/isa"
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
		if len(succs) > 1 && a.isPassage(g, succ) && a.hoist(a.edge(g, succ, a.f.Succs(g, succ)[0]), &keep) {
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

// hoist lists the moves of e, which leaves a passage, if they can be made before the branch to the passage. That leaves
// it empty, which saves a jump or two changes of exec.
func (a *Assigner) hoist(e edge, keep *regset.Set) bool {
	a.decide(e, keep, true, true)
	a.listMoves(e)
	for _, m := range a.parallel.moves {
		if m.Dst.IsSlot() || keep.Has(m.Dst.Reg()) || m.Src.Kind == place.Nowhere {
			a.parallel.moves = a.parallel.moves[:0]
			return false
		}
	}
	return true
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

// member is a phi and its place in a tuple.
type member struct {
	phi   *mir.Inst
	index isa.Reg
}

// placePhis gives registers first to the phis that can have the planned one or their source's, and then to the others.
func (a *Assigner) placePhis(e edge, keep *regset.Set, passage bool) {
	a.phis(e, func(phi *mir.Inst, v mir.VReg) {
		if a.Regs[phi.First] != none {
			return
		}
		size := a.groupPhis(e, phi)
		for _, m := range a.group {
			if r := a.hint(a.f.Result(m.phi)); r != none && a.takeForGroup(e, r-m.index, size, keep) {
				return
			}
		}
		for _, m := range a.group {
			if r := a.values[live.PhiSource(a.f, m.phi, e.index)].home; r != none && a.takeForGroup(e, r-m.index, size, keep) {
				return
			}
		}
	})
	var kept regset.Set
	for i := range kept {
		kept[i] = a.open[i] & keep[i]
	}
	a.open.Subtract(keep)
	a.phis(e, func(phi *mir.Inst, v mir.VReg) {
		if a.Regs[phi.First] == none && !a.placeFreely(e, phi, keep) && passage {
			a.open.Union(&kept)
			kept, keep = regset.Set{}, &kept
			a.placeFreely(e, phi, keep)
		}
		for a.Regs[phi.First] == none && !a.budget.Tight {
			r := a.grow(a.f.Classes[v])
			if r == none {
				break
			}
			if a.free.Has(r) && !keep.Has(r) {
				a.takeForPhi(e, phi, r)
			}
		}
		if a.Regs[phi.First] == none {
			a.back(v)
		}
	})
}

// groupPhis lists phi and the other phis of its block that are in its tuple and have no register, and returns the tuple's size.
func (a *Assigner) groupPhis(e edge, phi *mir.Inst) int {
	h := &a.values[a.f.Result(phi)].hints
	a.group = append(a.group[:0], member{phi, isa.Reg(h.index)})
	if h.tuple == 0 {
		return 1
	}
	o, block := a.f.Operands[h.tuple-1], &a.f.Blocks[e.to]
	for i := range int(o.Size) {
		v := a.f.Member(o, i)
		def, state := a.live.Values[v].Def, &a.values[v]
		if in := &a.f.Insts[def]; in != phi && in.Op == mir.Phi && def >= block.First && def < block.End &&
			a.Regs[in.First] == none && a.Backing[v].Kind == place.Nowhere && state.tuple == h.tuple && int(state.index) == i {
			a.group = append(a.group, member{in, isa.Reg(i)})
		}
	}
	return int(o.Size)
}

// takeForGroup puts the group's tuple at base, if the phis' registers are open and need no move into keep.
func (a *Assigner) takeForGroup(e edge, base isa.Reg, size int, keep *regset.Set) bool {
	v := a.f.Result(a.group[0].phi)
	if !a.isWindow(base, size) || mir.ClassOfReg(base) != a.f.Classes[v] {
		return false
	}
	for _, m := range a.group {
		r := base + m.index
		src := live.PhiSource(a.f, m.phi, e.index)
		noMove := a.values[src].home == r || src == mir.Undefined && !a.f.Uses(m.phi)[e.index].IsConst()
		if !a.open.Has(r) || keep.Has(r) && !noMove {
			return false
		}
	}
	for _, m := range a.group {
		a.takeForPhi(e, m.phi, base+m.index)
	}
	return true
}

func (a *Assigner) placeFreely(e edge, phi *mir.Inst, keep *regset.Set) bool {
	v := a.f.Result(phi)
	size := a.groupPhis(e, phi)
	for _, m := range a.group {
		a.values[a.f.Result(m.phi)].plan = none
	}
	r := a.choose(v, 1, none)
	if r != none && !a.takeForGroup(e, r-a.group[0].index, size, keep) {
		a.takeForPhi(e, phi, r)
	}
	return r != none
}

// takeForPhi gives r to a phi, and plans it for the sources that are still to be born.
func (a *Assigner) takeForPhi(e edge, phi *mir.Inst, r isa.Reg) {
	v := a.f.Result(phi)
	a.Regs[phi.First], a.values[v].born, a.values[v].plan = r, r, r
	a.open.Remove(r)
	a.Used.Add(r)
	for k := range a.f.Preds(e.graph, e.to) {
		if src := live.PhiSource(a.f, phi, k); a.isUnborn(src) && a.values[src].heir == v && a.values[src].born == none {
			a.values[src].plan = r
			a.wish(r, a.live.Values[src].Def)
		}
	}
}
