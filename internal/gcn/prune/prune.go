// Package prune removes the machine instructions whose results nothing needs.
// Selection leaves many: the operands that a pattern swallowed, and the masks of
// comparisons that were made again for SCC.
package prune

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

// instID is an index into Func.Insts. Instruction 0 is the entry, which stays.
type instID uint32

// Pass keeps its storage from one function to the next.
type Pass struct {
	defs  []instID // by VReg
	insts []facts
	work  []instID
}

type facts struct {
	scc  instID // the instruction whose SCC it reads
	live bool
}

// Run marks what the pinned instructions depend on, and drops the rest.
func (p *Pass) Run(f *mir.Func) {
	p.findRoots(f)
	for len(p.work) > 0 {
		id := p.work[len(p.work)-1]
		p.work = p.work[:len(p.work)-1]
		p.mark(p.insts[id].scc)
		for _, o := range f.Uses(&f.Insts[id]) {
			if o.IsVirtual() {
				for i := range int(o.Size) {
					p.mark(p.defs[f.Member(o, i)])
				}
			}
		}
	}
	p.compact(f)
}

func (p *Pass) findRoots(f *mir.Func) {
	p.defs, p.insts = scratch.Zeroed(p.defs, len(f.Classes)), scratch.Zeroed(p.insts, len(f.Insts))
	p.work = scratch.Room(p.work, len(f.Insts))
	var scc instID
	for i := range f.Insts {
		id, in := instID(i), &f.Insts[i]
		info := in.Op.Info()
		root := in.Traits&mir.Pinned != 0 || in.Op == mir.LanesBegin || in.Op == mir.LanesEnd
		for _, o := range f.Defs(in) {
			if root = root || o.Kind == mir.Physical; o.Kind == mir.Run {
				for r := range uint32(o.Size) {
					p.defs[o.N+r] = id
				}
			}
		}
		if info.Has(isa.ReadsSCC) {
			p.insts[id].scc = scc
		}
		if info.Has(isa.WritesSCC) {
			scc = id
		}
		if root {
			p.mark(id)
		}
	}
}

func (p *Pass) mark(id instID) {
	if !p.insts[id].live {
		p.insts[id].live, p.work = true, append(p.work, id)
	}
}

func (p *Pass) compact(f *mir.Func) {
	kept := uint32(0)
	for b := range f.Blocks {
		block := &f.Blocks[b]
		first := kept
		for i := block.First; i < block.End; i++ {
			if p.insts[i].live {
				f.Insts[kept] = f.Insts[i]
				kept++
			}
		}
		block.First, block.End = first, kept
	}
	f.Insts = f.Insts[:kept]
}
