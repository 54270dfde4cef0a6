package code

import (
	"github.com/wavec/wavec/internal/gcn/isa"
)

// Inline assembly may branch within itself, and late passes put instructions in between. So such a branch
// and its target, an s_nop, carry the same number in Control until AimLocalBranches measures the distance.

// LocalLabel returns the target of the branches that carry number, which is not 0.
func LocalLabel(number isa.Control) isa.Inst { return isa.Inst{Op: isa.SNop, Control: number} }

// AimLocalBranches gives the branches of inline assembly their distances, once nothing more is inserted.
func AimLocalBranches(p *Program, set isa.Set) {
	for b := range p.Blocks {
		insts := p.Insts[p.Blocks[b].First:p.Blocks[b].End]
		for i := range insts {
			if insts[i].Op == isa.SNop && insts[i].Control != 0 {
				aimLocalBranches(insts, set)
				break
			}
		}
	}
}

func aimLocalBranches(insts []isa.Inst, set isa.Set) {
	ends, labels := make([]int32, len(insts)), map[isa.Control]int32{}
	var at int32
	for i := range insts {
		in := &insts[i]
		if in.Op == isa.SNop {
			labels[in.Control], in.Control = at, 0
		}
		if in.Op < isa.NumOps {
			at += int32(set.Size(in))
		}
		ends[i] = at
	}
	for i := range insts {
		if in := &insts[i]; in.Op.Info().Has(isa.Branch) && in.Control != 0 {
			in.Imm, in.Control = (labels[in.Control]-ends[i])/4, 0
		}
	}
}
