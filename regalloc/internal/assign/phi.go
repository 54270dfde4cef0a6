package assign

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/live"
)

// placePhis gives the phis of e's target open registers: first those that are promised one, then those that can have their
// source's or their web's, and then the others. A phi that finds none lives in its slot.
func (a *Assigner) placePhis(e edge, keep *regset.Set, passage bool) {
	unplaced := func(place func(phi *mir.Inst, v mir.VReg)) {
		a.phis(e, func(phi *mir.Inst, v mir.VReg) {
			if a.Regs[phi.First] == none {
				place(phi, v)
			}
		})
	}
	unplaced(func(phi *mir.Inst, v mir.VReg) {
		if a.isPromised(v) {
			a.offer(e, phi, a.hint(v), keep, passage)
		}
	})
	unplaced(func(phi *mir.Inst, v mir.VReg) {
		if src := live.PhiSource(a.f, phi, e.index); a.webs.Of[src] == a.webs.Of[v] {
			a.offerIfSuited(e, phi, a.values[src].home, keep, passage)
		}
	})
	unplaced(func(phi *mir.Inst, v mir.VReg) { a.offerIfSuited(e, phi, a.hint(v), keep, passage) })
	unplaced(func(phi *mir.Inst, v mir.VReg) {
		if r := a.values[live.PhiSource(a.f, phi, e.index)].home; r != none && !a.thwarts(r, a.end(v)) {
			a.offerIfSuited(e, phi, r, keep, passage)
		}
	})
	unplaced(func(phi *mir.Inst, v mir.VReg) { a.placeAnywhere(e, phi, keep, passage) })
}

func (a *Assigner) offerIfSuited(e edge, phi *mir.Inst, r isa.Reg, keep *regset.Set, passage bool) {
	if v := a.f.Result(phi); r != none && a.suitsTuple(v, r, true) && (!a.crossesCallFrom(v, a.live.Values[v].Def) || a.calleeSaved.Has(r)) {
		a.offer(e, phi, r, keep, passage)
	}
}

// offer gives r to a phi if it is open. A move into keep has to stay in the passage, which pays if it saves one in a loop.
func (a *Assigner) offer(e edge, phi *mir.Inst, r isa.Reg, keep *regset.Set, passage bool) {
	if !a.open.Has(r) || mir.ClassOfReg(r) != a.f.Classes[a.f.Result(phi)] {
		return
	}
	src := live.PhiSource(a.f, phi, e.index)
	moves := a.values[src].home != r && (src != mir.Undefined || a.f.Uses(phi)[e.index].IsConst())
	if !moves || !keep.Has(r) || passage && a.hasHotterEdge(e) {
		a.takeForPhi(e, phi, r)
	}
}

// hasHotterEdge reports whether e's target is a loop's header, or follows a loop that the current block is outside.
func (a *Assigner) hasHotterEdge(e edge) bool {
	f := a.f
	preds := f.Preds(e.graph, e.to)
	last := preds[len(preds)-1]
	if from := f.Preds(e.graph, last); len(from) == 1 && f.Blocks[from[0]].LoopDepth > f.Blocks[last].LoopDepth {
		last = from[0]
	}
	return f.Blocks[last].LoopDepth > f.Blocks[a.block].LoopDepth
}

func (a *Assigner) placeAnywhere(e edge, phi *mir.Inst, keep *regset.Set, passage bool) {
	v, open := a.f.Result(phi), a.open
	a.open.Subtract(keep)
	r := a.choose(v, 1, none)
	if a.open = open; r == none && passage {
		r = a.choose(v, 1, none)
	}
	for r == none && !a.budget.Tight {
		if r = a.grow(a.f.Classes[v]); r == none {
			break
		}
		if !a.free.Has(r) || keep.Has(r) {
			r = none
		}
	}
	if r == none {
		a.back(v)
		return
	}
	a.takeForPhi(e, phi, r)
}

// takeForPhi gives r to a phi, and promises it to the sources in its web that are still to be born.
func (a *Assigner) takeForPhi(e edge, phi *mir.Inst, r isa.Reg) {
	v := a.f.Result(phi)
	a.Regs[phi.First], a.values[v].born, a.values[v].plan = r, r, r
	a.open.Remove(r)
	a.Used.Add(r)
	w := a.webOf(v)
	if w == nil {
		a.wish(r, a.live.Values[v].Def)
		return
	}
	if a.planWeb(v, r); w.reg != r {
		a.wish(r, a.live.Values[v].Def)
	}
	for k, pred := range a.f.Preds(e.graph, e.to) {
		src := live.PhiSource(a.f, phi, k)
		if w.reg == r {
			w.promised = max(w.promised, a.f.Blocks[pred].End)
		} else if a.isUnborn(src) && a.webs.Of[src] == a.webs.Of[v] && a.values[src].born == none {
			a.values[src].plan = r
			a.wish(r, a.live.Values[src].Def)
		}
	}
}
