// Package sched packs R600 instructions into bundles and clauses, and gives each register its channel.
//
// It is a list scheduler for each straight run of code. The instruction with
// the longest way to the end goes first, and decides what kind of clause comes
// next. It looks only a window ahead of the oldest instruction, and while many
// registers are live it keeps to the source order and takes nothing far ahead
// that adds one. The slot that computes a value is its channel, so slots are handed out
// to keep the four channels equally full.
package sched

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
)

// The window and what counts as near are measured in instructions from the oldest.
const (
	window = 48
	near   = 16 // an instruction so near comes soon anyway, whatever it costs
	// leastBudget is how many live registers are no cause for thrift.
	leastBudget = 4
)

// Pass keeps its storage between runs.
type Pass struct {
	f   *vir.Func
	set isa.Set
	out []vir.Inst
	graph
	packer

	ready            []int32
	issued           []int32 // whose results the next bundle or clause can use
	oldest, admitted int32

	left   []int32 // by register: its uses still to be scheduled, once it is written
	load   [4]int  // live registers in each channel
	budget int
}

// Run schedules f.
func (p *Pass) Run(f *vir.Func, set isa.Set) {
	p.f, p.set, p.out, p.runs = f, set, p.out[:0], 0
	p.states = scratch.Zeroed(p.states, len(f.Regs)+vir.NumMemories)
	p.left, p.load, p.budget = scratch.Zeroed(p.left, len(f.Regs)), [4]int{}, leastBudget
	for r := range f.Regs {
		if r != 0 && f.Regs[r].GPR >= 0 {
			p.define(vir.Reg(r))
		}
	}
	start := 0
	for i, in := range f.Insts {
		if !in.Kind.IsControl() {
			continue
		}
		tests := in.Kind == vir.If || in.Kind == vir.Break
		if tests {
			f.Insts[i].Kind, f.Insts[i].Flags = vir.ALU, vir.Predicate
			p.schedule(f.Insts[start : i+1])
		} else {
			p.schedule(f.Insts[start:i])
		}
		p.out, start = append(p.out, vir.Inst{Kind: in.Kind}), i+1
	}
	p.schedule(f.Insts[start:])
	f.Insts, p.out = p.out, f.Insts
	dropForwarded(f)
}

// dropForwarded drops the writes that only the next bundle needed. An operation with three sources has no way to.
func dropForwarded(f *vir.Func) {
	for r := range f.Regs {
		f.Regs[r].Uses = 0
	}
	for i := range f.Insts {
		for _, o := range f.Srcs(&f.Insts[i]) {
			f.Regs[o.Reg()].Uses++
		}
	}
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Kind == vir.ALU && len(f.Srcs(in)) < 3 {
			if dst := &f.Dsts(in)[0]; dst.Reg() != 0 && f.Regs[dst.Reg()].Uses == 0 {
				*dst = vir.Operand{}
			}
		}
	}
}

func (p *Pass) schedule(run []vir.Inst) {
	p.build(p.f, run)
	p.ready, p.oldest, p.admitted = p.ready[:0], 1, 0
	defer p.endClause()
	for p.advance() {
		switch kind := p.nextKind(); kind {
		case vir.ALU:
			p.fillBundle()
		case vir.Output:
			p.endClause()
			p.issueAll(kind, len(run))
		default:
			p.endClause()
			p.out = append(p.out, vir.Inst{Kind: vir.Clause})
			p.issueAll(kind, p.set.MaxFetches())
		}
	}
}

// advance makes the latest results available, and sorts what is then ready. It reports whether anything is left.
func (p *Pass) advance() bool {
	for _, n := range p.issued {
		p.release(n, false)
	}
	p.issued = p.issued[:0]
	for int(p.oldest) < len(p.nodes) && p.nodes[p.oldest].done {
		p.oldest++
	}
	for end := min(p.oldest+window, int32(len(p.run))); p.admitted < end; {
		if p.admitted++; p.nodes[p.admitted].waiting == 0 {
			p.ready = append(p.ready, p.admitted)
		}
	}
	p.ready = slices.DeleteFunc(p.ready, func(n int32) bool { return p.nodes[n].done })
	if p.crowded() {
		slices.Sort(p.ready)
	} else {
		slices.SortFunc(p.ready, func(a, b int32) int {
			return cmp.Or(cmp.Compare(p.nodes[b].height, p.nodes[a].height), cmp.Compare(a, b))
		})
	}
	return len(p.ready) > 0
}

func (p *Pass) release(n int32, loose bool) {
	for e := p.nodes[n].edges; e != 0; e = p.links[e].next {
		if l := p.links[e]; l.loose == loose {
			if p.nodes[l.node].waiting--; p.nodes[l.node].waiting == 0 && l.node <= p.admitted {
				p.ready = append(p.ready, l.node)
			}
		}
	}
}

// mayGo reports whether a ready node can be taken. The test of a branch ends its run.
func (p *Pass) mayGo(n int32) bool {
	if p.inst(n).Flags&vir.Predicate != 0 {
		for p.oldest < n && p.nodes[p.oldest].done {
			p.oldest++
		}
		return p.oldest == n
	}
	return !p.nodes[n].done
}

func (p *Pass) nextKind() vir.Kind {
	if p.popper != 0 {
		return vir.ALU
	}
	first := p.ready[slices.IndexFunc(p.ready, p.mayGo)]
	// A store that waits costs no time, only registers.
	if p.inst(first).Kind == vir.Output && !p.crowded() && p.nodes[first].height == 0 {
		for _, n := range p.ready {
			if p.inst(n).Kind != vir.Output && p.mayGo(n) {
				return p.inst(n).Kind
			}
		}
	}
	return p.inst(first).Kind
}

// issueAll issues ready instructions of a kind other than ALU.
func (p *Pass) issueAll(kind vir.Kind, limit int) {
	for i := 0; i < len(p.ready) && len(p.issued) < limit; i++ {
		n := p.ready[i]
		if in := p.inst(n); in.Kind == kind && (len(p.issued) == 0 || p.affordable(n)) {
			p.spreadResults(in)
			p.out = append(p.out, *in)
			p.consume(in)
			p.produce(in)
			p.issue(n)
		}
	}
}

// spreadResults gives each result of a fetch the emptiest channel that the rest of its GPR leaves.
func (p *Pass) spreadResults(in *vir.Inst) {
	regs := p.f.Regs
	for i, o := range p.f.Dsts(in) {
		r := &regs[o.Reg()]
		if o.Reg() == 0 || r.Uses == 0 {
			p.f.Dsts(in)[i] = vir.Operand{}
			continue
		}
		free := allChans
		for member := r.Group; member != 0; member = regs[member].Next {
			if c := regs[member].Chan; c != vir.AnyChan {
				free &^= 1 << c
			}
		}
		if r.Chan == vir.AnyChan {
			r.Chan = emptiest(&p.load, free)
		}
	}
}

func (p *Pass) issue(n int32) {
	p.nodes[n].done, p.issued = true, append(p.issued, n)
	p.release(n, true)
}

func (p *Pass) live() int { return p.load[0] + p.load[1] + p.load[2] + p.load[3] }

func (p *Pass) crowded() bool { return p.live()+p.growth >= p.budget }

// affordable reports whether a node may be taken although it is not the most urgent.
func (p *Pass) affordable(n int32) bool {
	return !p.crowded() || n < p.oldest+near || p.pressureOf(p.inst(n)) <= 0
}

// pressureOf returns how many more registers are live after in than before it.
func (p *Pass) pressureOf(in *vir.Inst) (n int) {
	for _, o := range p.f.Dsts(in) {
		if o.Reg() != 0 && p.left[o.Reg()] == 0 {
			n++
		}
	}
	for _, o := range p.f.Srcs(in) {
		if o.Reg() != 0 && p.left[o.Reg()] == 1 {
			n--
		}
	}
	return n
}

func (p *Pass) consume(in *vir.Inst) {
	p.use(in.Index)
	for _, o := range p.f.Srcs(in) {
		p.use(o.Reg())
	}
}

func (p *Pass) use(r vir.Reg) {
	if p.left[r] > 0 {
		if p.left[r]--; p.left[r] == 0 {
			p.load[p.f.Regs[r].Chan]--
		}
	}
}

func (p *Pass) produce(in *vir.Inst) {
	for _, o := range p.f.Dsts(in) {
		p.define(o.Reg())
	}
}

func (p *Pass) define(r vir.Reg) {
	if info := &p.f.Regs[r]; r != 0 && p.left[r] == 0 && info.Uses > 0 {
		p.left[r] = info.Uses
		p.load[info.Chan]++
		p.budget = max(p.budget, p.live()&^3) // registers that were needed once are free from then on
	}
}

// chans is a set of channels.
type chans uint8

const allChans chans = 0b1111

// emptiest returns the channel of a set with the least load. Stores and addresses need x, so it comes last.
func emptiest(load *[4]int, set chans) vir.Chan {
	best := vir.AnyChan
	for c := vir.Chan(3); c >= 0; c-- {
		if set>>c&1 != 0 && (best == vir.AnyChan || load[c] < load[best]) {
			best = c
		}
	}
	return best
}
