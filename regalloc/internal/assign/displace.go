package assign

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// displaced is a value that outlives the current instruction, and the register that it has to leave.
type displaced struct {
	value mir.VReg
	from  isa.Reg
}

// clearWindows emits one parallel move that brings the sources to their windows, and takes other values out of the way.
func (a *Assigner) clearWindows(in *mir.Inst) {
	ar := &a.arranged
	destroyed := ar.written
	destroyed.Union(&ar.lost)
	a.Used.Union(&ar.read)
	for class := range mir.NumClasses {
		for s := ar.read.File(class.First()); !s.Empty(); s = s.Rest() {
			r := class.First() + s.Lowest()
			if v := ar.wanted[r]; v != mir.Undefined && a.holder[r] != v {
				a.parallel.add(place.In(r), a.nearestCopy(v))
			}
		}
	}
	a.vacate(&destroyed)
	a.settleSources(in, &destroyed)
	busy := destroyed
	busy.Union(&ar.read)
	for _, d := range ar.displaced {
		if a.values[d.value].home == none {
			a.rehouse(d, &busy)
		}
	}
	a.flush(&ar.read)
	for class := range mir.NumClasses {
		for s := ar.lost.File(class.First()); !s.Empty(); s = s.Rest() {
			a.holder[class.First()+s.Lowest()] = mir.Undefined
		}
	}
}

// nearestCopy returns the best place from which to read v.
func (a *Assigner) nearestCopy(v mir.VReg) place.Loc {
	if state := &a.values[v]; state.home == none && state.shadow != none && a.holder[state.shadow] == v {
		return place.In(state.shadow)
	}
	return a.locate(v)
}

// locate returns the home of v, or else its slot or constant.
func (a *Assigner) locate(v mir.VReg) place.Loc {
	if r := a.values[v].home; r != none {
		return place.In(r)
	}
	return a.Backing[v]
}

// vacate frees the registers whose values a source replaces or the instruction destroys.
func (a *Assigner) vacate(destroyed *regset.Set) {
	ar := &a.arranged
	ar.displaced = ar.displaced[:0]
	for class := range mir.NumClasses {
		first := class.First()
		for s := ar.read.File(first).Or(destroyed.File(first)).Without(a.free.File(first)); !s.Empty(); s = s.Rest() {
			r := first + s.Lowest()
			v := a.holder[r]
			if !destroyed.Has(r) && (ar.wanted[r] == v || ar.wanted[r] == mir.Undefined) {
				continue
			}
			if a.release(v); a.livesOn(v) {
				ar.displaced = append(ar.displaced, displaced{v, r})
			}
		}
	}
}

// settleSources records that the sources are in their windows. One that lives on stays there if it has no other home, or if
// this is the tuple that it should have been born in.
func (a *Assigner) settleSources(in *mir.Inst, destroyed *regset.Set) {
	for i := range a.arranged.windows {
		w := &a.arranged.windows[i]
		for m := range int(w.source.Size) {
			v, r := a.memberOf(w, m), w.reg+isa.Reg(m)
			state := &a.values[v]
			if v == mir.Undefined || state.home == r {
				continue
			}
			a.holder[r] = v
			belongs := state.tuple == in.First+uint32(w.sourceAt)+1 && int(state.index) == m &&
				a.live.Values[v].Def >= a.f.Blocks[a.block].First
			switch {
			case !a.livesOn(v):
				a.release(v)
			case !destroyed.Has(r) && (state.home == none || belongs):
				a.release(v)
				a.occupy(v, r)
			default:
				state.shadow = r
			}
		}
	}
}

// rehouse finds a displaced value a register outside busy, if need be that of a value which is needed later, or drops it.
func (a *Assigner) rehouse(d displaced, busy *regset.Set) {
	v, class := d.value, a.f.Classes[d.value]
	if a.Backing[v].Kind == place.Constant {
		return
	}
	a.open = a.free
	a.open.Subtract(busy)
	r := a.choose(v, 1, none)
	if r == none {
		r = a.makeRoom(class)
	}
	if r == none || !a.free.Has(r) && a.spillGain(a.holder[r]) <= a.spillGain(v) {
		a.back(v)
		return
	}
	if other := a.occupant(r); other != mir.Undefined {
		a.back(other)
		a.release(other)
		// It may have been on its way here itself.
		a.parallel.moves = slices.DeleteFunc(a.parallel.moves, func(m place.Move) bool { return m.Dst == place.In(r) })
	}
	a.occupy(v, r)
	a.parallel.add(place.In(r), place.In(d.from))
}
