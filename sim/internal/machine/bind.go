package machine

import (
	"slices"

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
