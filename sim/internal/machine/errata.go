package machine

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/code"
)

// forwardsWithinMad reports whether the instruction may write its result before it has read its sources.
func (k *Kernel) forwardsWithinMad(in *isa.Inst) bool {
	return (in.Op == isa.VMadU64U32 || in.Op == isa.VMadI64I32) && k.chip.Has(chip.MadIntraFwdBug)
}

// bindOverlappingMad spoils the addend's high half, which code may overlap with the result when it has no use for it.
func (k *Kernel) bindOverlappingMad(in *isa.Inst) action {
	run := k.bindOperations(in)
	return func(w *wave) {
		w.broadcast(isa.R(in.Src[2].Reg+1, 1), undefinedWord)
		run(w)
	}
}

// erratum says why the chip would get an instruction wrong, or returns "".
func (k *Kernel) erratum(in *code.Inst) string {
	c, info, dst := k.chip, in.Info, in.Dst[0]
	clobbers := func(sources int) bool {
		for _, src := range in.Src[:sources] {
			if dst.Overlaps(src) {
				return true
			}
		}
		return false
	}
	switch {
	case info.Has(isa.Branch) && !info.Has(isa.Call) && in.Imm == 0x3f && c.Has(chip.Offset3FBug):
		return "a branch offset of 0x3f hangs this chip"
	case k.forwardsWithinMad(&in.Inst) && (clobbers(2) || in.Src[2].IsReg() && dst.Overlaps(isa.R(in.Src[2].Reg, 1))),
		info.Has(isa.EarlyClobber) && !info.Has(isa.Matrix) && clobbers(3),
		info.Has(isa.EarlyClobber) && info.Has(isa.Matrix) && in.Shape.WMMA && clobbers(2):
		return "the result may not overlap the sources"
	case in.Op == isa.VInterpP1F32 && c.Has(chip.LDSBanks16) && clobbers(1):
		return "with 16 banks of LDS, the result may not overlap the coordinate"
	case info.Format == isa.MIMG && c.Has(chip.AlignedVGPRs) && in.Src[0].Reg.Index()%2 != 0:
		return "the address of an image instruction must start at an even VGPR, even if it takes only one"
	case info.Format == isa.FLAT && in.Imm != 0 && c.Has(chip.FlatSegmentOffsetBug):
		return "this chip ignores the offset of a flat access"
	case info.Format == isa.SCRATCH && in.Imm < 0 && in.Src[2].IsReg() && c.Has(chip.NegativeScratchOffsetBug),
		info.Format == isa.SCRATCH && in.Imm < 0 && in.Imm%4 != 0 && in.Src[0].IsReg() && c.Has(chip.NegativeUnalignedScratchOffsetBug):
		return "this chip gets this negative scratch offset wrong"
	case (in.Op == isa.VLshlrevB64 || in.Op == isa.VLshrrevB64 || in.Op == isa.VAshrrevI64) &&
		c.Has(chip.GFX90AInsts) && !c.Has(chip.GFX940Insts) && in.Src[0].IsVGPR() && in.Src[0].Reg.Index() == k.fields.VGPRs-1:
		return "this chip misreads a 64-bit shift count in the last VGPR of its allocation"
	}
	return ""
}
