package machine

import (
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/code"
)

// registerLimits are the registers that the descriptor allocates.
type registerLimits struct {
	chip                *chip.GCN
	sgprs, vgprs, agprs int
	// usedSGPRs is one more than the highest SGPR named so far, and usedExtra is the room
	// that the special registers named so far take from the top of the allocation.
	usedSGPRs, usedExtra int
}

func newRegisterLimits(c *chip.GCN, f *abi.DescriptorFields) registerLimits {
	l := registerLimits{chip: c, sgprs: f.SGPRs, vgprs: min(f.VGPRs, isa.NumVGPRs)}
	switch {
	case c.Has(chip.GFX90AInsts):
		l.vgprs = min(f.AccumOffset, f.VGPRs)
		l.agprs = min(f.VGPRs-l.vgprs, isa.NumAGPRs)
	case c.Has(chip.MAI):
		l.agprs = l.vgprs
	}
	if c.Gen() >= chip.GFX10 {
		l.sgprs = isa.NumSGPRs
	}
	return l
}

// spare is the first of two vector registers that no instruction can name, for operands that come from elsewhere.
const spare = isa.NumRegs - 2

func (l *registerLimits) slots() int { return l.vgprs + l.agprs + 2 }

// slot returns the index of a vector register in wave.vectors.
func (l *registerLimits) slot(r isa.Reg) int {
	if r.IsAGPR() && r >= spare && l.agprs == 0 { // no chip has both AGPRs and graphics
		return l.vgprs + int(r-spare)
	}
	if r.IsAGPR() {
		return l.vgprs + r.Index()
	}
	return r.Index()
}

// admit returns an error if the instruction names a register that the wave does not have.
func (l *registerLimits) admit(in *code.Inst) error {
	for _, operands := range [][]isa.Operand{in.Reads, in.Writes} {
		for _, o := range operands {
			if err := l.admitOperand(o); err != nil {
				return err
			}
		}
	}
	if in.Info.Format == isa.SCRATCH {
		return l.admitOperand(isa.R(isa.FlatScratch, 2))
	}
	return nil
}

func (l *registerLimits) admitOperand(o isa.Operand) error {
	end, sgprs, extra := o.Reg.Index()+int(o.Size), l.usedSGPRs, l.usedExtra
	switch r := o.Reg; {
	case r.IsVGPR() && end > l.vgprs:
		return fmt.Errorf("it uses v%d, and the descriptor allocates %d VGPRs", end-1, l.vgprs)
	case r.IsAGPR() && end > l.agprs:
		return fmt.Errorf("it uses a%d, and the descriptor allocates %d AGPRs", end-1, l.agprs)
	case r.IsSGPR():
		sgprs = max(sgprs, end)
	case l.chip.Gen() >= chip.GFX10:
	case r == isa.VCC || r == isa.VCCHi:
		extra = max(extra, 2)
	case r == isa.FlatScratch || r == isa.FlatScratchHi:
		extra = max(extra, 4+2*int(bit(l.chip.Gen() >= chip.GFX8)))
	}
	if l.chip.XNACK().MayBeOn() && l.chip.Gen() < chip.GFX10 {
		extra = max(extra, 4)
	}
	if sgprs+extra > l.sgprs {
		return fmt.Errorf("the kernel uses %d SGPRs and %d more for VCC, XNACK_MASK and FLAT_SCRATCH, and the descriptor allocates %d", sgprs, extra, l.sgprs)
	}
	l.usedSGPRs, l.usedExtra = sgprs, extra
	return nil
}
