package sched

import (
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

// demand counts live registers: SGPRs, and then all vector registers.
type demand [2]int32

func file(class mir.Class) int { return int(min(class, mir.VGPR)) }

// interval is the instructions over which a VReg is taken to be live.
type interval struct{ def, end uint32 }

// loop is the instructions of a loop that is open at some point of a walk.
type loop struct{ first, end uint32 }

// measure estimates the demand before each instruction, and returns the peak. A
// value counts from its definition to its last use in block order, or to the
// end of a loop that uses it from outside. That errs on the high side.
func (p *Pass) measure() (peak demand) {
	f := p.f
	p.intervals = scratch.Zeroed(p.intervals, len(f.Classes))
	p.loops = p.loops[:0]
	for b := range f.Blocks {
		block := &f.Blocks[b]
		for len(p.loops) > 0 && p.loops[len(p.loops)-1].end <= block.First {
			p.loops = p.loops[:len(p.loops)-1]
		}
		if block.LoopEnd != 0 {
			p.loops = append(p.loops, loop{block.First, f.Blocks[block.LoopEnd].End})
		}
		for i := block.First; i < block.End; i++ {
			p.extend(block, i)
		}
	}
	p.demand = scratch.Zeroed(p.demand, len(f.Insts)+1)
	for r, live := range p.intervals {
		if r != 0 && live.end > live.def {
			p.demand[live.def+1][file(f.Classes[r])]++
			p.demand[min(int(live.end)+1, len(f.Insts))][file(f.Classes[r])]--
		}
	}
	var sum demand
	for i, d := range p.demand {
		sum = demand{sum[0] + d[0], sum[1] + d[1]}
		p.demand[i], peak = sum, demand{max(peak[0], sum[0]), max(peak[1], sum[1])}
	}
	return peak
}

// extend brings the intervals up to instruction i.
func (p *Pass) extend(block *mir.Block, i uint32) {
	f, in := p.f, &p.f.Insts[i]
	for n, o := range f.Uses(in) {
		if !o.IsVirtual() {
			continue
		}
		at := i
		if in.Op == mir.Phi && block.LoopEnd != 0 && n == 1 {
			at = f.Blocks[block.LoopEnd].End - 1
		} else if in.Op == mir.Phi {
			at = block.First - 1
		}
		for m := range int(o.Size) {
			live := &p.intervals[f.Member(o, m)]
			if live.end >= at {
				continue
			}
			live.end = at
			for l := len(p.loops) - 1; l >= 0 && p.loops[l].first > live.def && in.Op != mir.Phi; l-- {
				live.end = p.loops[l].end - 1
			}
		}
	}
	for _, o := range f.Defs(in) {
		if o.Kind == mir.Run {
			for r := range uint32(o.Size) {
				p.intervals[o.N+r].def = i
			}
		}
	}
}
