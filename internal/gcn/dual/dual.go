// Package dual issues two vector instructions as one, where chips from gfx11 on can in waves of 32.
//
// It runs after the waits are placed, so that nothing moves across one, and before the hazards are, since
// pairing shortens distances. For each instruction that can be half of a pair, it looks a few ahead for another
// that is independent of all in between, and whose registers lie in other banks as they are or with its
// sources exchanged.
package dual

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// window is how far ahead a partner may be.
const window = 6

// Pass keeps its storage between programs. The zero value is ready.
type Pass struct {
	set     isa.Set
	touched code.Touched
}

// Run pairs instructions within each block of p, whose blocks must lie in order.
func (d *Pass) Run(p *code.Program, c *chip.GCN) {
	if d.set = isa.For(c); !d.set.HasForm(isa.VMovB32, isa.VOPD) {
		return
	}
	kept := uint32(0)
	for b := range p.Blocks {
		block := &p.Blocks[b]
		first := kept
		for i := block.First; i < block.End; i++ {
			if p.Insts[i].Op == 0 { // it has joined an earlier one
				continue
			}
			if isHalf(&p.Insts[i]) {
				d.findPartner(p.Insts[i:min(i+window+1, block.End)])
			}
			if kept != i {
				p.Insts[kept] = p.Insts[i]
			}
			kept++
		}
		block.First, block.End = first, kept
	}
	p.Insts = p.Insts[:kept]
}

func isHalf(in *isa.Inst) bool { return in.Form == isa.Short && in.Op.CanPair() }

// canCross reports whether a vector instruction may move above in, as far as its registers allow.
func canCross(in *isa.Inst) bool {
	const fences = isa.SideEffects | isa.Terminator | isa.Call | isa.ReadsM0 | isa.WritesExec
	return in.Op < isa.NumOps && !in.Op.Info().Has(fences) && in.Dst[0].Reg&^1 != isa.Exec
}

// findPartner joins insts[0] with one of the others, if it can, and leaves a zero Op in that one's place.
func (d *Pass) findPartner(insts []isa.Inst) {
	var read, written code.RegSet
	passed := 0
	for j := 1; j < len(insts); j++ {
		other := &insts[j]
		if other.Op != 0 && !canCross(other) {
			return
		} else if !isHalf(other) || (other.Dst[0].Reg^insts[0].Dst[0].Reg)&1 == 0 {
			continue
		}
		for ; passed < j; passed++ {
			if insts[passed].Op == 0 {
				continue
			}
			d.touched.Find(d.set, &insts[passed])
			for _, r := range d.touched.Reads {
				read.Add(r)
			}
			for _, r := range d.touched.Writes {
				written.Add(r)
			}
		}
		d.touched.Find(d.set, other)
		if !written.HasAny(d.touched.Reads) && !written.HasAny(d.touched.Writes) && !read.HasAny(d.touched.Writes) && d.join(&insts[0], other) {
			other.Op = 0
			return
		}
	}
}

// join replaces a by the pair of a and b, in whichever order of them and of b's sources the chip can encode.
func (d *Pass) join(a, b *isa.Inst) bool {
	for _, exchange := range [...]bool{false, true} {
		y := *b
		if exchange {
			if y.Op = y.Op.Info().Swapped; !y.Op.CanPair() || !y.Src[0].IsVGPR() {
				return false
			}
			y.Src[0], y.Src[1] = y.Src[1], y.Src[0]
		}
		if isa.SameBanks(a, &y) {
			continue
		}
		pair, ok := d.set.Pair(a, &y)
		if !ok {
			pair, ok = d.set.Pair(&y, a)
		}
		if ok {
			*a = pair
			return true
		}
	}
	return false
}
