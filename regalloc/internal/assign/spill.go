package assign

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/place"
)

type spills struct {
	values []spilled
	spare  [mir.NumGraphs]bool // a cycle of moves goes through a slot of its own

	ranked []ranked
	byEnd  []spilled
	unused [mir.NumGraphs][]uint32
	merged []place.Move
}

// spilled is a value with a slot, which it needs from start to end.
type spilled struct {
	value      mir.VReg
	start, end uint32
}

// ranked is an index in Ins, and what dropping its value gains.
type ranked struct {
	in   uint32
	gain uint64
}

// back makes sure that v can do without a register.
func (a *Assigner) back(v mir.VReg) {
	if a.Backing[v].Kind == place.Nowhere {
		a.Backing[v] = place.Slot(a.f.Classes[v].Graph(), uint32(v))
		a.spills.values = append(a.spills.values, spilled{value: v})
	}
}

// spillGain says how good it is to drop v here.
func (a *Assigner) spillGain(v mir.VReg) uint64 {
	state := &a.values[v]
	if state.dueBlock != a.block+1 || state.due < a.pos {
		state.due, state.dueBlock = a.live.NextUse(v, a.block, a.pos), a.block+1
	}
	return a.weigh(v, state.due-a.pos)
}

// weigh favours, at the same distance from their next use, the values that need no store and those that need no load.
func (a *Assigner) weigh(v mir.VReg, distance uint32) uint64 {
	switch a.Backing[v].Kind {
	case place.Nowhere:
		return uint64(distance)
	case place.Constant:
		return uint64(distance) * 16
	}
	return uint64(distance) * 2
}

// victim returns the allowed register outside busy whose value it is best to drop, or none.
func (a *Assigner) victim(class mir.Class, busy regset.File) isa.Reg {
	first := class.First()
	best, most := none, uint64(0)
	for s := a.allowed.File(first).Without(a.free.File(first)).Without(busy); !s.Empty(); s = s.Rest() {
		r := first + s.Lowest()
		if gain := a.spillGain(a.holder[r]); best == none || gain > most {
			best, most = r, gain
		}
	}
	return best
}

// excess returns how many more values of a class a loop has live at once than there are registers.
func (a *Assigner) excess(class mir.Class, header mir.BlockID) int {
	regs := &a.budget.Hard
	if a.budget.Tight {
		regs = &a.allowed
	}
	return int(a.live.Blocks[header].Peak[class]) - regs.File(class.First()).Count()
}

// rankForLoop lists the values of a class that enter a loop, those that are best dropped first.
func (a *Assigner) rankForLoop(e edge, class mir.Class) []ranked {
	list, start := a.spills.ranked[:0], a.f.Blocks[e.to].First
	for i, end := a.live.Span(e.graph, e.to); i < end; i++ {
		if v := a.live.Ins[i].Value; a.f.Classes[v] == class {
			list = append(list, ranked{i, a.weigh(v, a.live.NextUse(v, e.to, start)-start)})
		}
	}
	slices.SortFunc(list, func(x, y ranked) int { return cmp.Or(cmp.Compare(y.gain, x.gain), cmp.Compare(x.in, y.in)) })
	a.spills.ranked = list
	return list
}

// dropForLoop drops before a loop the values that would otherwise be dropped in it, and reloaded on each way round.
func (a *Assigner) dropForLoop(e edge) {
	for class, end := classesOf(e.graph); class < end; class++ {
		if excess := a.excess(class, e.to); excess > 0 {
			list := a.rankForLoop(e, class)
			for _, r := range list[:min(excess, len(list))] {
				a.back(a.live.Ins[r.in].Value)
				a.Ins[r.in] = none
			}
		}
	}
}

// reloadForLoop brings back before a loop the values that it uses and has room for.
func (a *Assigner) reloadForLoop(e edge) {
	first, end := a.live.Span(e.graph, e.to)
	if !slices.Contains(a.Ins[first:end], none) {
		return
	}
	start := a.f.Blocks[e.to].First
	for class, end := classesOf(e.graph); class < end; class++ {
		list := a.rankForLoop(e, class)
		for i := len(list) - 1; i >= max(a.excess(class, e.to), 0); i-- {
			in := list[i].in
			if v := a.live.Ins[in].Value; a.Ins[in] == none && a.live.NextUse(v, e.to, start)-start < live.LoopExit {
				if a.Ins[in] = a.choose(v, 1, none); a.Ins[in] != none {
					a.open.Remove(a.Ins[in])
				}
			}
		}
	}
}

// assignSlots numbers the slots, so that values whose lives do not overlap share one, and adds the stores.
func (a *Assigner) assignSlots() {
	s := &a.spills
	a.Slots, a.Spills = [mir.NumGraphs]int{}, [mir.NumGraphs]int{}
	for g, used := range s.spare {
		if s.unused[g] = s.unused[g][:0]; used {
			a.Slots[g]++
		}
	}
	if len(s.values) == 0 {
		return
	}
	for i := range s.values {
		a.measureSlot(&s.values[i])
	}
	slices.SortFunc(s.values, func(x, y spilled) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.value, y.value)) })
	s.byEnd = append(s.byEnd[:0], s.values...)
	slices.SortStableFunc(s.byEnd, func(x, y spilled) int { return cmp.Compare(x.end, y.end) })
	ending := s.byEnd
	for _, v := range s.values {
		for ; ending[0].end < v.start; ending = ending[1:] {
			slot := a.Backing[ending[0].value]
			s.unused[slot.Graph()] = append(s.unused[slot.Graph()], slot.N)
		}
		slot := &a.Backing[v.value]
		g := slot.Graph()
		a.Spills[g]++
		if n := len(s.unused[g]); n > 0 {
			slot.N, s.unused[g] = s.unused[g][n-1], s.unused[g][:n-1]
		} else {
			slot.N = uint32(a.Slots[g])
			a.Slots[g]++
		}
	}
	for i := range a.Moves {
		for _, l := range [...]*place.Loc{&a.Moves[i].Dst, &a.Moves[i].Src} {
			if l.IsSlot() && mir.VReg(l.N) != mir.Undefined {
				*l = a.Backing[l.N]
			}
		}
	}
	a.addStores()
}

// measureSlot finds how long a slot is needed. That of a phi without a register is written by the predecessors.
func (a *Assigner) measureSlot(s *spilled) {
	life := &a.live.Values[s.value]
	s.start, s.end = life.Def, max(life.End, life.Def)
	if a.values[s.value].born == none {
		g := a.f.Classes[s.value].Graph()
		for _, pred := range a.f.Preds(g, life.Block) {
			exit := a.live.Blocks[pred].Exit[g]
			s.start, s.end = min(s.start, exit), max(s.end, exit)
		}
	}
}

// addStores stores each spilled value as soon as it is born, ahead of any other move there.
func (a *Assigner) addStores() {
	s := &a.spills
	all := s.merged[:0]
	for _, v := range s.values {
		life, born := &a.live.Values[v.value], a.values[v.value].born
		if born == none {
			continue
		}
		store := place.Move{Dst: a.Backing[v.value], Src: place.In(born), Before: life.Def + 1}
		if born.IsVector() {
			store.Before = max(store.Before, a.live.Blocks[life.Block].Begin)
		}
		all = append(all, store)
	}
	byPosition := func(x, y place.Move) int { return cmp.Compare(x.Before, y.Before) }
	slices.SortStableFunc(all, byPosition)
	stores, moves := len(all), a.Moves
	all = slices.Grow(all, len(moves))[:stores+len(moves)]
	for i := len(all) - 1; len(moves) > 0; i-- {
		if last := moves[len(moves)-1]; stores > 0 && all[stores-1].Before > last.Before {
			stores--
			all[i] = all[stores]
		} else {
			all[i], moves = last, moves[:len(moves)-1]
		}
	}
	a.Moves, s.merged = all, a.Moves
}
