// Package alloc gives each register of scheduled R600 code a GPR.
//
// Channels are settled, so this is a linear scan in each of the four. A
// register lives from its first mention to its last, and to the end of any loop
// that it lives into. One that is set in a loop needs no more: a work-item that
// has left the loop is inactive, and so keeps it. There is nowhere to spill to.
package alloc

import (
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
)

// MaxGPRs is how many GPRs a work-item can have. The four above are the clauses' temporaries.
const MaxGPRs = 124

// Pass keeps its storage between runs.
type Pass struct {
	lives []life
	order []vir.Reg // by start
	loops []span
	open  []int32 // the loops around the instruction at hand, outermost first
	// busy holds the last time at which each channel of each GPR is taken.
	busy [MaxGPRs][4]int32
}

// span counts in half steps: a bundle reads at an even time, and writes at the next.
type span struct{ start, end int32 }

type life struct {
	span
	loop int32 // 1 + the last loop that it lives into
}

// Run allocates, and returns how many GPRs f takes. It fails if that is more than MaxGPRs.
func (p *Pass) Run(f *vir.Func) (gprs int, ok bool) {
	p.measure(f)
	clear(p.busy[:])
	if gprs = f.FrameEnd; gprs > MaxGPRs {
		return gprs, false
	}
	for gpr := f.FrameBase; gpr < f.FrameEnd; gpr++ {
		const forever = 1<<31 - 1
		p.busy[gpr] = [4]int32{forever, forever, forever, forever}
	}
	for _, r := range p.order {
		info := &f.Regs[r]
		if info.GPR < 0 && !p.place(f, r) {
			return MaxGPRs + 1, false
		}
		p.take(info, r)
		gprs = max(gprs, int(info.GPR)+1)
	}
	return max(gprs, 1), true
}

func (p *Pass) measure(f *vir.Func) {
	p.lives, p.order, p.loops, p.open = scratch.Zeroed(p.lives, len(f.Regs)), p.order[:0], p.loops[:0], p.open[:0]
	for r := 1; r < len(f.Regs); r++ {
		if f.Regs[r].GPR >= 0 && f.Regs[r].Uses > 0 {
			p.mention(vir.Reg(r), 1)
		}
	}
	now := int32(2)
	for i := range f.Insts {
		in := &f.Insts[i]
		for _, o := range f.Srcs(in) {
			p.mention(o.Reg(), now)
		}
		for _, o := range f.Dsts(in) {
			p.mention(o.Reg(), now+1)
		}
		switch in.Kind {
		case vir.Loop:
			p.open, p.loops = append(p.open, int32(len(p.loops))), append(p.loops, span{start: now})
		case vir.EndLoop:
			p.loops[p.open[len(p.open)-1]].end, p.open = now, p.open[:len(p.open)-1]
		}
		if in.Kind != vir.ALU || in.Flags&vir.EndsBundle != 0 {
			now += 2
		}
	}
	for _, r := range p.order {
		if l := &p.lives[r]; l.loop != 0 {
			l.end = max(l.end, p.loops[l.loop-1].end)
		}
	}
}

func (p *Pass) mention(r vir.Reg, now int32) {
	if r == 0 {
		return
	}
	l := &p.lives[r]
	if l.start == 0 {
		l.start, p.order = now, append(p.order, r)
	}
	l.end = max(l.end, now)
	for i := len(p.open) - 1; i >= 0 && p.loops[p.open[i]].start > l.start; i-- {
		l.loop = p.open[i] + 1
	}
}

// place finds the lowest GPR that has room for r and the rest of its group.
func (p *Pass) place(f *vir.Func, r vir.Reg) bool {
	if group := f.Regs[r].Group; group != 0 {
		r = group
	}
search:
	for gpr := range int16(MaxGPRs) {
		for m := r; m != 0; m = f.Regs[m].Next {
			if start := p.lives[m].start; start != 0 && p.busy[gpr][f.Regs[m].Chan] >= start {
				continue search
			}
		}
		for m := r; m != 0; m = f.Regs[m].Next {
			if f.Regs[m].GPR = gpr; p.lives[m].start != 0 {
				p.take(&f.Regs[m], m)
			}
		}
		return true
	}
	return false
}

func (p *Pass) take(info *vir.RegInfo, r vir.Reg) {
	busy := &p.busy[info.GPR][info.Chan]
	*busy = max(*busy, p.lives[r].end)
}
