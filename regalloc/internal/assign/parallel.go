package assign

import (
	"errors"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// parallelMove is a set of moves that all read before any writes. During the walk a slot's number is that of its value.
type parallelMove struct {
	moves []place.Move
	cells []cell // for each register and then each slot; all zero between uses
}

type cell struct {
	readers uint32 // among the moves still to be made
	writer  uint32 // the index+1 of the move still to be made that writes it
}

func (p *parallelMove) add(dst, src place.Loc) {
	if dst != src {
		p.moves = append(p.moves, place.Move{Dst: dst, Src: src})
	}
}

func (p *parallelMove) cell(l place.Loc) *cell {
	if l.IsSlot() {
		return &p.cells[isa.NumRegs+l.N]
	}
	return &p.cells[l.N]
}

// flush emits the parallel move one move at a time. To break a cycle it may use a free register that is not in busy.
func (a *Assigner) flush(busy *regset.Set) {
	p := &a.parallel
	for i, m := range p.moves {
		if m.Src.Kind == place.Nowhere {
			a.err, p.moves = errors.New("a value is used where its definition does not reach"), p.moves[:0]
			return
		}
		p.cell(m.Dst).writer = uint32(i + 1)
		if m.Src.Kind != place.Constant {
			p.cell(m.Src).readers++
		}
	}
	for _, m := range p.moves {
		a.drain(m.Dst)
	}
	for _, m := range p.moves {
		if p.cell(m.Dst).writer != 0 {
			a.rotate(m.Dst, busy)
		}
	}
	p.moves = p.moves[:0]
}

func (a *Assigner) emit(m place.Move) {
	m.Before = a.pos
	a.Moves = append(a.Moves, m)
	if m.Dst.Kind == place.Register {
		a.Used.Add(m.Dst.Reg())
	}
}

// drain makes the move to dst if nothing needs dst any more, and then those that this sets free.
func (a *Assigner) drain(dst place.Loc) {
	p := &a.parallel
	for c := p.cell(dst); c.writer != 0 && c.readers == 0; {
		m := p.moves[c.writer-1]
		c.writer = 0
		a.emit(m)
		if m.Src.Kind == place.Constant {
			return
		}
		c = p.cell(m.Src)
		c.readers--
	}
}

// rotate makes the moves of the cycle through start: by exchanges, or by way of a spare register or the spare slot.
func (a *Assigner) rotate(start place.Loc, busy *regset.Set) {
	p := &a.parallel
	source := func(l place.Loc) place.Loc { return p.moves[p.cell(l).writer-1].Src }
	isVGPR := func(l place.Loc) bool { return l.Kind == place.Register && l.Reg().IsVGPR() }
	swaps := isVGPR(start)
	for l := source(start); l != start; l = source(l) {
		swaps = swaps && isVGPR(l)
	}
	var spare place.Loc
	if !swaps || !a.set.Has(isa.VSwapB32) {
		spare = a.spareRegister(start.Graph(), busy)
	}
	if swaps = swaps && spare.Kind == place.Nowhere; !swaps {
		if spare.Kind == place.Nowhere {
			spare, a.spills.spare[start.Graph()] = place.Slot(start.Graph(), uint32(mir.Undefined)), true
		}
		a.emit(place.Move{Dst: spare, Src: start})
	}
	for dst := start; ; {
		src := source(dst)
		*p.cell(dst) = cell{}
		if src == start {
			if !swaps {
				a.emit(place.Move{Dst: dst, Src: spare})
			}
			return
		}
		a.emit(place.Move{Dst: dst, Src: src, Swap: swaps})
		dst = src
	}
}

// spareRegister returns a register that neither holds a value nor takes part in the parallel move, if there is one.
func (a *Assigner) spareRegister(g mir.Graph, busy *regset.Set) place.Loc {
	class, _ := classesOf(g)
	spare := a.free
	spare.Subtract(busy)
	for _, m := range a.parallel.moves {
		for _, l := range [...]place.Loc{m.Dst, m.Src} {
			if l.Kind == place.Register {
				spare.Remove(l.Reg())
			}
		}
	}
	regs := spare.File(class.First()).And(a.allowed.File(class.First()))
	if regs.Empty() {
		return place.Loc{}
	}
	r := class.First() + regs.Lowest()
	a.holder[r] = mir.Undefined
	return place.In(r)
}
