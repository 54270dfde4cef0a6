package machine

import (
	"fmt"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/code"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/hazard"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// action is what an instruction does to a wave.
type action func(*wave)

func nothing(*wave) {}

// step is an instruction that is ready to run.
type step struct {
	hazard.Step
	decoded   code.Inst
	address   uint64
	run       action
	next      *step // the following instruction, once a wave has gone there
	registers inflight.Registers
	// follows is the stream whose earlier results this instruction's cannot overtake.
	follows inflight.Stream
	count   uint64
}

// fetch returns the instruction that runs at an address, where a part of a shader may end.
func (w *wave) fetch(address uint64) *step {
	if address = w.shader.seam(address); address == finished {
		s := &step{decoded: code.Inst{Info: isa.Op(0).Info()}, run: (*wave).returnFromShader}
		w.hazards.Prepare(&s.Step, &s.decoded)
		return s
	}
	return w.stepAt(address)
}

func (w *wave) stepAt(address uint64) *step {
	if s := w.steps[address]; s != nil {
		return s
	}
	region := w.space.Find(address, 4)
	if region == nil || !region.Executable || address%4 != 0 {
		w.failAt(0, address, fault.Address, "execution continues at %#x, where there is no instruction", address)
	}
	s := &step{address: address}
	in := &s.decoded
	err := in.Decode(w.set, region.Data[address-region.Base:], address-region.Origin)
	w.hazards.Prepare(&s.Step, in)
	s.registers.Add(in.Reads...)
	s.registers.Add(in.Writes...)
	previous := w.current
	w.current = s // for a fault to name
	if err != nil {
		w.fail(fault.Instruction, "%v", err)
	}
	if err := w.limits.admit(in); err != nil {
		w.fail(fault.Limit, "%v", err)
	}
	if erratum := w.erratum(in); erratum != "" {
		w.fail(fault.Instruction, "%s", erratum)
	}
	if s.run = w.bind(s); s.run == nil {
		w.fail(fault.Instruction, "the emulator does not implement it")
	}
	w.steps[address], w.current = s, previous
	return s
}

// bind returns what the instruction does, or nil if that is not known.
func (k *Kernel) bind(s *step) action {
	in := k.resolve(&s.decoded.Inst)
	switch format := s.Info.Format; {
	case format.IsSALU():
		if run := k.bindControl(s, in); run != nil {
			return run
		}
		return k.bindScalar(in)
	case s.Second != nil:
		return k.bindOperations(in, k.resolve(s.Second))
	case s.Info.Has(isa.Matrix):
		return k.bindMatrix(in, *s.Shape)
	case k.forwardsWithinMad(in) && in.Dst[0].Overlaps(in.Src[2]):
		return k.bindOverlappingMad(in)
	case in.Op == isa.VDivScaleF64 && k.chip.Gen() == chip.GFX6: // whose flag is unusable
		run := k.bindOperations(in)
		return func(w *wave) {
			run(w)
			w.setScalar(in.Dst[1], join(undefinedWord, undefinedWord))
		}
	case format == isa.VALU || format == isa.VOP3P:
		if run := k.bindCrossLane(in); run != nil {
			return run
		}
		return k.bindOperations(in)
	case format == isa.VINTRP:
		return k.bindInterpolation(in)
	case format == isa.LDSDIR:
		s.follows = inflight.ParameterLoad
		return k.bindParameterLoad(in)
	case format == isa.EXP:
		return k.bindExport(in)
	case format == isa.SMEM:
		return k.bindScalarMemory(in)
	case format == isa.DS:
		s.follows = inflight.LDS
		return k.bindLDS(in)
	case format.IsVMEM():
		if k.chip.Has(chip.VMEMWritesInOrder) {
			s.follows = inflight.Load
			if s.Info.Has(isa.Sampler) || in.Op == isa.ImageMsaaLoad {
				s.follows = inflight.Sample
			}
		}
		return k.bindVectorMemory(in)
	}
	return nil
}

// resolve replaces the registers whose value is fixed by constants, and drops writes to null.
func (k *Kernel) resolve(original *isa.Inst) *isa.Inst {
	isSpecial := func(o isa.Operand) bool { return o.IsScalar() && (o.Reg == isa.Null || o.Reg >= isa.SharedBase) }
	if !slices.ContainsFunc(original.Dst[:], isSpecial) && !slices.ContainsFunc(original.Src[:], isSpecial) {
		return original
	}
	in := *original
	for i, o := range in.Dst {
		if o.IsReg() && o.Reg == isa.Null {
			in.Dst[i] = isa.Operand{}
		}
	}
	for i, o := range in.Src {
		var x uint64
		switch {
		case !o.IsReg():
			continue
		case o.Reg == isa.SharedBase || o.Reg == isa.SharedLimit:
			x = SharedAperture + uint64(o.Reg-isa.SharedBase)*0xffffffff
		case o.Reg == isa.PrivateBase || o.Reg == isa.PrivateLimit:
			x = PrivateAperture + uint64(o.Reg-isa.PrivateBase)*0xffffffff
		case o.Reg != isa.Null:
			continue
		}
		if o.Size == 1 {
			x = uint64(uint32(x))
		}
		in.Src[i] = isa.C(x).With(o.Mods)
	}
	return &in
}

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
