// Package sched issues loads early, so that their latencies overlap.
//
// It keeps the order of the code until an instruction would have to wait for a
// load. It then looks a short way ahead for other loads that do not depend on
// an outstanding one, and moves them up with the instructions that make their
// addresses, as long as the registers that this takes cost no occupancy.
package sched

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

const (
	window       = 64 // instructions that are searched for loads
	longestSlice = 12 // instructions that may move with one load
	mostInFlight = 24 // vector registers that may be added to the function's peak
	fewestWaves  = 4  // below which occupancy is never given up
	slack        = 2  // registers that are left for the allocator to align tuples
)

// Limits are the registers that a function may use.
type Limits struct {
	SGPRs, VGPRs int
	Waves        int // the occupancy beyond which saving registers gains nothing
	Mix          Mix
}

// memories is a set of memories that may overlap.
type memories uint8

const (
	global memories = 1 << iota
	private
	lds
)

// state is what the pass knows of an instruction.
type state struct {
	nextLoad uint32 // the first load from here on that may move
	blocked  uint32 // the search in which it was found unable to move
	issued   uint32 // for a load: the batch that it is in
	sccAfter bool   // SCC is live after it
	done     bool
}

// Pass keeps its storage from one function to the next.
type Pass struct {
	f         *mir.Func
	intervals []interval // by VReg
	loops     []loop
	demand    []demand // by instruction
	budget    demand
	loaded    []bool // by ssa.Value: it comes from global memory

	insts []state
	order []mir.Inst
	slice []uint32
	batch uint32 // counts the waits so far
	first uint32 // the earliest instruction that is not done
}

// Run reorders the instructions within each block of f.
func (p *Pass) Run(f *mir.Func, c *chip.GCN, limits Limits) {
	p.f = f
	if !p.survey() {
		return
	}
	peak := p.measure()
	waves := min(limits.Waves, max(1, c.WavesForVGPRs(int(peak[1])+slack)))
	// With no register to spare no load can move. Code that waits on memory gives up a wave for some.
	if spare := c.MaxVGPRs(waves) - slack - int(peak[1]); spare <= 0 && waves > fewestWaves && (limits.Mix.MemoryBound() || limits.Mix.WaveLimited()) {
		waves--
	}
	p.budget[0] = int32(min(limits.SGPRs, c.MaxSGPRs(waves, c.ExtraSGPRs(true, false))) - 4*slack)
	p.budget[1] = min(int32(min(limits.VGPRs, c.MaxVGPRs(waves), chip.MaxArchVGPRs)-slack), peak[1]+mostInFlight)

	p.order, p.batch = scratch.Sized(p.order, len(f.Insts))[:0], 1
	for p.first = 0; int(p.first) < len(f.Insts); p.first++ {
		s := &p.insts[p.first]
		if s.done {
			continue
		}
		waits := p.waits(p.first)
		near := s.nextLoad-p.first < window && p.first > 0 && !p.insts[p.first-1].sccAfter
		if near && (waits || f.Insts[p.first-1].Op == mir.LanesBegin) {
			p.hoistLoads()
		}
		if waits {
			p.batch++
		}
		if !s.done {
			p.issue(p.first)
		}
	}
	f.Insts, p.order = p.order, f.Insts
}

func isLoad(in *mir.Inst) bool { return in.Op.Info().Has(isa.Load) && in.NumDefs > 0 }

// survey fills in the states, and reports whether there is any load to move.
func (p *Pass) survey() bool {
	f := p.f
	p.insts = scratch.Sized(p.insts, len(f.Insts))
	none := uint32(len(f.Insts) + window)
	next, scc := none, false
	for i := len(f.Insts) - 1; i >= 0; i-- {
		in := &f.Insts[i]
		if isLoad(in) && in.Traits&mir.Pinned == 0 {
			next = uint32(i)
		}
		p.insts[i] = state{nextLoad: next, sccAfter: scc}
		info := in.Op.Info()
		scc = info.Has(isa.ReadsSCC) || scc && !info.Has(isa.WritesSCC)
	}
	return next != none
}

func (p *Pass) issue(i uint32) {
	in := &p.f.Insts[i]
	p.insts[i].done, p.order = true, append(p.order, *in)
	if isLoad(in) {
		p.insts[i].issued = p.batch
	}
}

// waits reports whether instruction i reads a load of the current batch, or
// something that the current search has found blocked.
func (p *Pass) waits(i uint32) bool {
	f := p.f
	for _, o := range f.Uses(&f.Insts[i]) {
		if o.IsVirtual() {
			for m := range int(o.Size) {
				if s := &p.insts[p.intervals[f.Member(o, m)].def]; s.issued == p.batch || s.blocked == p.first+1 {
					return true
				}
			}
		}
	}
	return false
}

// touches returns the memories that an access may reach.
func touches(in *mir.Inst) memories {
	switch info := in.Op.Info(); {
	case info.Format == isa.FLAT || in.Flags&isa.LDS != 0 || info.Has(isa.ReadsM0):
		return global | private | lds
	case info.Format == isa.DS:
		return lds
	case info.Format == isa.SCRATCH:
		return private
	case info.Format == isa.GLOBAL:
		return global
	}
	return global | private
}

// stops reports whether nothing may move across in. A store stops only the loads that it may reach.
func (p *Pass) stops(in *mir.Inst) bool {
	if _, marksLine := code.SourceOf(in.Op, in.Control); marksLine {
		return false
	}
	if in.Op >= isa.NumOps && in.Op != mir.Copy && in.Op != code.Address {
		return true
	}
	if info := in.Op.Info(); in.Traits&mir.Pinned != 0 && (!info.Has(isa.Store) || info.Has(isa.Atomic)) {
		return true
	}
	return in.NumDefs > 0 && p.f.Operands[in.First].Kind == mir.Physical
}

// hoistLoads issues the loads ahead that are ready.
func (p *Pass) hoistLoads() {
	f := p.f
	var written memories
	var peak demand
	end := min(p.first+window, uint32(len(f.Insts)))
	for i := p.first; i < end && p.insts[i].nextLoad < end; i++ {
		in, s := &f.Insts[i], &p.insts[i]
		if s.done {
			continue
		}
		if p.stops(in) {
			return
		}
		peak = demand{max(peak[0], p.demand[i][0]), max(peak[1], p.demand[i][1])}
		switch {
		case in.Op == code.Wait:
		case in.Traits&mir.Pinned != 0:
			written |= touches(in)
		case p.waits(i) || in.Op.Info().Has(isa.ReadsSCC) && (s.sccAfter || !p.follows(i)):
		case !isLoad(in):
			continue
		case in.Traits&mir.Invariant == 0 && touches(in)&written != 0:
		case p.hoist(i, &peak):
			continue
		}
		s.blocked = p.first + 1
	}
}

// follows reports whether instruction i reads the SCC of the one before it, and that one can move.
func (p *Pass) follows(i uint32) bool {
	before := &p.insts[i-1]
	return !before.done && before.blocked != p.first+1 && p.f.Insts[i-1].Op.Info().Has(isa.WritesSCC)
}

// hoist issues a load with what it depends on, if that is short and the registers allow.
func (p *Pass) hoist(load uint32, peak *demand) bool {
	if !p.collect(load) {
		return false
	}
	f := p.f
	var extra demand
	for _, i := range p.slice {
		for _, o := range f.Defs(&f.Insts[i]) {
			// What only the load needs is gone once it has been issued.
			if o.Kind == mir.Run && (i == load || p.intervals[o.N].end > load) {
				extra[file(f.Classes[o.N])] += int32(o.Size)
			}
		}
	}
	for k, n := range extra {
		if n > 0 && peak[k]+n > p.budget[k] {
			return false
		}
	}
	for i := p.first; i < load; i++ {
		p.demand[i] = demand{p.demand[i][0] + extra[0], p.demand[i][1] + extra[1]}
	}
	*peak = demand{peak[0] + extra[0], peak[1] + extra[1]}
	slices.Sort(p.slice)
	for _, i := range p.slice {
		p.issue(i)
	}
	return true
}

// collect lists in p.slice the instructions that must move with a load.
func (p *Pass) collect(load uint32) bool {
	f := p.f
	p.slice = append(p.slice[:0], load)
	need := func(i uint32) {
		if i >= p.first && !p.insts[i].done && !slices.Contains(p.slice, i) {
			p.slice = append(p.slice, i)
		}
	}
	for next := 0; next < len(p.slice) && len(p.slice) <= longestSlice; next++ {
		i := p.slice[next]
		for _, o := range f.Uses(&f.Insts[i]) {
			if o.IsVirtual() {
				for m := range int(o.Size) {
					need(p.intervals[f.Member(o, m)].def)
				}
			}
		}
		if f.Insts[i].Op.Info().Has(isa.ReadsSCC) {
			need(i - 1)
		}
	}
	// An instruction whose SCC is read moves only with its reader.
	for _, i := range p.slice {
		if p.insts[i].sccAfter && f.Insts[i].Op.Info().Has(isa.WritesSCC) &&
			(!slices.Contains(p.slice, i+1) || !f.Insts[i+1].Op.Info().Has(isa.ReadsSCC)) {
			return false
		}
	}
	return len(p.slice) <= longestSlice
}
