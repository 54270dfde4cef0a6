package sched

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
)

// largestBundle is how many words of a clause a bundle may take.
const largestBundle = isa.NumSlots + isa.MaxLiterals/2

// part is what one slot of the bundle does.
type part struct {
	in    *vir.Inst
	dst   vir.Operand
	srcs  [3]vir.Operand
	count int
	// want is the channel that it must write, and units the slots that can do it.
	want          vir.Chan
	vector, trans bool
	// What follows changes as parts join.
	slot, channel vir.Chan
}

// limits is what the bundle and its clause have used up.
type limits struct {
	literals [isa.MaxLiterals]vir.Operand
	locks    [2]isa.Lock
	// queue says that the bundle touches the LDS queue, and index that it sets or uses AR.
	queue, index bool
}

type packer struct {
	parts []part
	limits
	growth   int        // in live registers
	previous [5]vir.Reg // that each slot of the last bundle wrote

	inClause bool
	size     int     // of the clause
	ar       vir.Reg // whose value AR holds
	arUnused bool
	popper   int32 // the node that must take an LDS result in the next bundle

	setAR, countHigh vir.Inst // that parts point to
}

func (p *Pass) endClause() {
	if p.inClause {
		p.f.Locks = append(p.f.Locks, p.locks)
	}
	p.packer = packer{parts: p.parts}
}

// fillBundle emits a bundle, or else ends a clause that cannot take what is most urgent.
func (p *Pass) fillBundle() {
	// An LDS result needs room for the bundle after, too.
	if p.popper == 0 && p.size+2*largestBundle > isa.MaxALUSlots {
		p.endClause()
	}
	p.parts, p.limits = p.parts[:0], limits{locks: p.locks}
	if n := p.popper; n != 0 {
		p.popper = 0
		p.take(n)
	}
	last := false
	for i := 0; i < len(p.ready) && len(p.parts) < 5 && !last; i++ {
		n := p.ready[i]
		in := p.inst(n)
		ends := in.Flags&vir.EndsClause != 0
		switch {
		case in.Kind != vir.ALU || in.Flags&vir.Predicate != 0 && len(p.parts) > 0 || !p.mayGo(n):
		case len(p.parts) == 0:
			if last = ends; !p.take(n) && p.inClause {
				p.endClause()
				return
			}
		case !ends && p.affordable(n) && (in.Flags&vir.FillsQueue == 0 || p.size+2*largestBundle <= isa.MaxALUSlots):
			p.take(n)
		}
	}
	if n := int32(len(p.run)); !last && p.inst(n).Flags&vir.Predicate != 0 && p.nodes[n].waiting == 0 && !p.nodes[n].done && p.mayGo(n) {
		p.take(n)
	}
	if len(p.parts) == 0 {
		panic("sched: an instruction fits no bundle")
	}
	if p.emitBundle(); last {
		p.endClause()
	}
}

// take adds a node to the bundle if it fits, or else the instruction that loads AR for it.
func (p *Pass) take(n int32) bool {
	in := p.inst(n)
	if in.Index != 0 && in.Index != p.ar {
		p.setAR = vir.Inst{Kind: vir.ALU, Op: isa.MovAInt}
		if p.index || p.arUnused || !p.fits(&p.setAR, nil, []vir.Operand{in.Index.Operand()}) {
			return false
		}
		p.ar, p.arUnused, p.index = in.Index, true, true
		return true
	}
	usesQueue := in.Flags&vir.UsesQueue != 0
	if in.Index != 0 && p.index && p.arUnused || usesQueue && p.queue || !p.fits(in, p.f.Dsts(in), p.f.Srcs(in)) {
		return false
	}
	if in.Index != 0 {
		p.index, p.arUnused = true, false
	}
	if in.Flags&vir.FillsQueue != 0 {
		p.popper = n + 1
	}
	p.queue, p.growth = p.queue || usesQueue, p.growth+p.pressureOf(in)
	p.issue(n)
	return true
}

// fits adds an instruction's parts to the bundle, if every limit allows.
func (p *Pass) fits(in *vir.Inst, dsts, srcs []vir.Operand) bool {
	before, count := p.limits, len(p.parts)
	if p.reserve(srcs) {
		p.split(in, dsts, srcs)
		if len(p.parts) <= 5 && p.assignSlots() && p.canRead() {
			return true
		}
		if p.parts = p.parts[:count]; count > 0 {
			p.assignSlots()
		}
	}
	p.limits = before
	return false
}

// reserve takes the literals and the locks on constants that srcs need.
func (l *limits) reserve(srcs []vir.Operand) bool {
	for _, o := range srcs {
		o.Neg, o.Abs = false, false
		if o.IsLiteral() && claim(l.literals[:], o) < 0 || o.Where == vir.Cached && claim(l.locks[:], vir.LockOf(o)) < 0 {
			return false
		}
	}
	return true
}

// claim returns the place of x in a small set, in which the zero value marks a free one, or -1 if it is full.
func claim[T comparable](set []T, x T) int {
	var free T
	for i, member := range set {
		if member == x || member == free {
			set[i] = x
			return i
		}
	}
	return -1
}

// split appends the parts of an instruction. Cayman has no fifth slot, and gives its work to three or four of the others.
func (p *Pass) split(in *vir.Inst, dsts, srcs []vir.Operand) {
	whole := part{in: in, want: vir.AnyChan}
	if len(dsts) > 0 {
		whole.dst, whole.want = dsts[0], p.f.ChanOf(dsts[0])
	}
	units := p.set.Units(in.Op)
	whole.vector, whole.trans = units != isa.TransUnit, units == isa.TransUnit || units == isa.AnyUnit
	copies := [...]int{isa.ThreeUnits: 3, isa.FourUnits: 4, isa.Reduction: 4}[units]
	whole.count = copy(whole.srcs[:], srcs)
	if in.Flags&(vir.UsesQueue|vir.EndsClause) != 0 || in.Op == isa.MovAInt {
		whole.trans = false
		if len(dsts) == 0 {
			whole.want = 0
		}
	}
	if in.Op == isa.LanesBelowLoPlusNext { // the slot after it counts the upper lanes
		p.countHigh = vir.Inst{Kind: vir.ALU, Op: isa.LanesBelowHi}
		next := whole
		whole.want, next.want, next.in, next.dst = 0, 1, &p.countHigh, vir.Operand{}
		p.parts = append(p.parts, next)
	}
	if copies == 0 {
		p.parts = append(p.parts, whole)
		return
	}
	if whole.want == vir.AnyChan {
		whole.want = emptiest(&p.load, 1<<copies-1)
	}
	for c := range max(vir.Chan(copies), whole.want+1) {
		one := whole
		one.want, one.vector, one.trans = c, true, false
		if len(srcs) == 8 {
			one.count = copy(one.srcs[:], srcs[2*c:][:2])
		}
		if len(dsts) == 4 {
			one.dst = dsts[c]
		} else if c != whole.want {
			one.dst = vir.Operand{}
		}
		p.parts = append(p.parts, one)
	}
}

// assignSlots gives each part a slot, those with the least choice first. The
// hardware sends an instruction that both units can do to the fifth slot only
// if the slot of its channel is taken.
func (p *Pass) assignSlots() bool {
	free, transFree, load := allChans, p.set.Family() != isa.Cayman, p.load
	for freedom := range 5 {
		for i := range p.parts {
			pt := &p.parts[i]
			if pt.freedom() != freedom {
				continue
			}
			allowed := allChans
			if pt.want != vir.AnyChan {
				allowed = 1 << pt.want
			}
			switch {
			case pt.vector && allowed&free != 0:
				pt.slot = emptiest(&load, allowed&free)
				pt.channel, free = pt.slot, free&^(1<<pt.slot)
			case pt.trans && transFree:
				pt.slot, pt.channel, transFree = vir.TransSlot, emptiest(&load, allowed), false
			default:
				return false
			}
			if pt.dst.Where == vir.InReg {
				load[pt.channel]++
			}
		}
	}
	return true
}

func (pt *part) freedom() int {
	n := 0
	if pt.vector && pt.trans {
		n++
	}
	if pt.vector && pt.want == vir.AnyChan {
		n += 3
	}
	return n
}

// canRead reports whether there are read ports for all sources. Registers that
// differ count as different GPRs, which within a channel they will be.
func (p *Pass) canRead() bool {
	var trial isa.Bundle
	var gprs [3 * isa.NumSlots]vir.Operand
	for i := range p.parts {
		pt := &p.parts[i]
		in := &trial.Slots[pt.slot]
		in.Op = pt.in.Op
		for j, o := range pt.srcs[:pt.count] {
			o = p.forwarded(o)
			if in.Src[j] = p.f.Source(o, &p.locks); o.InGPR() {
				in.Src[j].Sel = isa.Sel(claim(gprs[:], vir.Operand{Where: o.Where, N: o.N}))
			}
		}
	}
	return p.set.ChooseSwizzles(&trial)
}

// forwarded returns o as a result of the bundle before, if it is one.
func (p *Pass) forwarded(o vir.Operand) vir.Operand {
	if r := o.Reg(); r != 0 {
		if slot := slices.Index(p.previous[:], r); slot >= 0 {
			o.Where, o.N = vir.Previous, uint32(slot)
		}
	}
	return o
}

func (p *Pass) emitBundle() {
	f := p.f
	if !p.inClause {
		p.out, p.inClause = append(p.out, vir.Inst{Kind: vir.Clause, Detail: int32(len(f.Locks))}), true
	}
	slices.SortFunc(p.parts, func(a, b part) int { return int(a.slot - b.slot) })
	var written [5]vir.Reg
	for i := range p.parts {
		pt := &p.parts[i]
		if r := pt.dst.Reg(); r != 0 {
			f.Regs[r].Chan, written[pt.slot] = pt.channel, r
			if pt.in.Op == isa.Dot4 { // whose sum comes forward from x
				written[pt.slot], written[0] = 0, r
			}
		}
		for j, o := range pt.srcs[:pt.count] {
			pt.srcs[j] = p.forwarded(o)
		}
		in := f.With(*pt.in, []vir.Operand{pt.dst}, pt.srcs[:pt.count]...)
		in.Slot, in.Chan = pt.slot, pt.channel
		p.out = append(p.out, in)
	}
	p.out[len(p.out)-1].Flags |= vir.EndsBundle
	for _, n := range p.issued {
		p.consume(p.inst(n))
	}
	for _, n := range p.issued {
		p.produce(p.inst(n))
	}
	p.size += len(p.parts)
	for i := 0; i < isa.MaxLiterals && p.literals[i].Where != vir.Nowhere; i += 2 {
		p.size++
	}
	p.previous, p.growth = written, 0
}
