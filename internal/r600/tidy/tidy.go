// Package tidy removes the dead instructions that selection leaves, and the
// copies into phis that the instruction before can do itself.
package tidy

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
)

// Pass keeps its storage between runs.
type Pass struct {
	regs []usage
}

// usage holds places in the list of instructions, plus one.
type usage struct {
	def, lastUse, lastSeen int
	renamed                vir.Reg
}

// Run tidies f, and counts the uses of each register.
func (p *Pass) Run(f *vir.Func) {
	p.regs = scratch.Zeroed(p.regs, len(f.Regs))
	for i := range f.Insts {
		count(f, &f.Insts[i], 1)
	}
	for i := len(f.Insts) - 1; i >= 0; i-- {
		in := &f.Insts[i]
		if isDead(f, in) {
			count(f, in, -1)
			in.Kind = vir.Deleted
			continue
		}
		for _, o := range f.Srcs(in) {
			p.regs[o.Reg()].lastUse = max(p.regs[o.Reg()].lastUse, i+1)
		}
	}
	p.coalesce(f)
	f.Insts = slices.DeleteFunc(f.Insts, func(in vir.Inst) bool { return in.Kind == vir.Deleted })
}

func count(f *vir.Func, in *vir.Inst, n int32) {
	f.Regs[in.Index].Uses += n
	for _, o := range f.Srcs(in) {
		f.Regs[o.Reg()].Uses += n
	}
}

func isDead(f *vir.Func, in *vir.Inst) bool {
	return in.Writes == 0 && !in.Kind.IsControl() &&
		!slices.ContainsFunc(f.Dsts(in), func(o vir.Operand) bool { return o.Reg() != 0 && f.Regs[o.Reg()].Uses > 0 })
}

// coalesce renames the source of a copy to its destination, if the source lives
// in one straight run of code, and nothing names the destination meanwhile.
func (p *Pass) coalesce(f *vir.Func) {
	for start, end := 0, 0; start < len(f.Insts); start = end {
		for end++; end < len(f.Insts) && !f.Insts[end-1].Kind.IsControl(); end++ {
		}
		for i := start; i < end; i++ {
			in := &f.Insts[i]
			if in.Kind == vir.Deleted || in.Flags&vir.Copy != 0 && p.absorb(f, in, start, end) {
				continue
			}
			for _, o := range f.All(in) {
				p.regs[o.Reg()].lastSeen = i + 1
			}
			for _, o := range f.Dsts(in) {
				p.regs[o.Reg()].def = i + 1
			}
		}
	}
	for i, o := range f.Operands {
		if to := p.regs[o.Reg()].renamed; to != 0 {
			f.Operands[i].N = uint32(to)
		}
	}
}

func (p *Pass) absorb(f *vir.Func, copied *vir.Inst, start, end int) bool {
	to, from := f.Dsts(copied)[0].Reg(), f.Srcs(copied)[0].Reg()
	source, info := &p.regs[from], &f.Regs[from]
	if from == 0 || info.Mutable || info.Group != 0 || info.Chan != vir.AnyChan || source.renamed != 0 ||
		source.def <= start || source.lastUse > end || p.regs[to].lastSeen > source.def ||
		f.Insts[source.def-1].Flags&vir.UsesQueue != 0 { // which cannot wait for the old value's readers
		return false
	}
	source.renamed, copied.Kind = to, vir.Deleted
	f.Regs[to].Uses += info.Uses - 1
	return true
}
