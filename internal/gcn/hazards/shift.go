package hazards

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// allocationBlock is how many VGPRs gfx90a allocates at a time.
const allocationBlock = 8

// Prepare makes the changes that must come before the waits, as they alter which registers are touched.
func (h *Pass) Prepare(p *code.Program, c *chip.GCN) {
	trimImageData(p, c)
	h.moveShiftAmounts(p, c)
}

// On gfx90a a 64-bit shift goes wrong if its amount is in the wave's last VGPR.
// Such a shift borrows a pair of low registers, by exchanges before and after it.
func (h *Pass) moveShiftAmounts(p *code.Program, c *chip.GCN) {
	if !c.Has(chip.GFX90AInsts) || c.Has(chip.GFX940Insts) {
		return
	}
	last := isa.VGPR0
	for i := range p.Insts {
		for _, o := range operandsOf(&p.Insts[i]) {
			if o.IsVGPR() {
				last = max(last, o.Reg+isa.Reg(o.Size)-1)
			}
		}
	}
	if last%allocationBlock != allocationBlock-1 {
		return
	}
	h.editor.Reset(p)
	for b, block := range p.Blocks {
		h.editor.Begin(code.BlockID(b))
		for at := block.First; at < block.End; at++ {
			in := &p.Insts[at]
			if (in.Op == isa.VLshlrevB64 || in.Op == isa.VLshrrevB64 || in.Op == isa.VAshrrevI64) && in.Src[0].IsVGPR() && in.Src[0].Reg == last {
				h.borrowPair(at, in, last-1)
			}
		}
	}
	h.editor.Apply(p)
}

func operandsOf(in *isa.Inst) [6]*isa.Operand {
	return [...]*isa.Operand{&in.Dst[0], &in.Dst[1], &in.Src[0], &in.Src[1], &in.Src[2], &in.Src[3]}
}

func (h *Pass) borrowPair(at uint32, in *isa.Inst, pair isa.Reg) {
	low := isa.VGPR0
	for isa.R(low, 2).Overlaps(in.Dst[0]) || isa.R(low, 2).Overlaps(in.Src[1]) {
		low += 2
	}
	for _, o := range operandsOf(in) {
		if o.IsVGPR() && o.Reg >= pair {
			o.Reg = o.Reg - pair + low
		}
	}
	for _, place := range [...]uint32{at, at + 1} {
		for half := range isa.Reg(2) {
			h.editor.Insert(place, code.Scalar(isa.VSwapB32, isa.R(low+half, 1), isa.R(pair+half, 1)))
		}
	}
}
