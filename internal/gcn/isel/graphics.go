package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

func (s *Selector) export(id ssa.Intrinsic) {
	enabled, values, flags := s.immediate(1), 4, isa.Flags(0)
	if id == ssa.IntrExpCompr {
		values, flags = 2, isa.Compr
		enabled = uint32(b2i(enabled&3 != 0) | b2i(enabled&12 != 0)<<1)
	}
	var sources [4]mir.Operand
	for i := range values {
		if o := s.parts(s.arg(2 + i))[0]; enabled>>i&1 != 0 && o != undefined {
			sources[i] = s.inVGPRs(o)
		} else if enabled>>i&1 != 0 {
			sources[i] = o
		}
	}
	takes := s.set.Modifiers(isa.Exp).Flags
	if flags |= s.flag(2+values, isa.Done); id == ssa.IntrExpRow {
		flags |= isa.RowEn
		s.setM0(s.word(s.arg(3 + values)))
	} else {
		flags |= s.flag(3+values, isa.ValidMask) & takes // which gfx11 takes for granted
	}
	target := isa.Inst{Op: isa.Exp, Imm: int32(s.bounded(0, 63))}
	if flags&^takes != 0 {
		s.lacks()
	} else if !s.set.Encodable(&target) {
		s.fail("%s has no export target %d", s.Chip.Name(), target.Imm)
	}
	s.pinned(isa.Exp, target.Imm, sources[:]...).Flags = flags
}

// attribute returns the control for the channel and the attribute in operands i and i+1 of v, and
// loads M0 from its last operand.
func (s *Selector) attribute(v ssa.Value, i int) isa.Control {
	const lastAttribute = 32
	consumer := s.v
	s.v = v
	control := isa.Control(0).With(isa.AttrChan, s.bounded(i, 3)).With(isa.Attr, s.bounded(i+1, lastAttribute))
	s.setM0(s.word(s.arg(len(s.f.Args(v)) - 1)))
	s.v = consumer
	return control
}

// interpolate selects the interpolation of chips before gfx11, which reads the parameters from LDS itself.
func (s *Selector) interpolate(id ssa.Intrinsic, op isa.Op) {
	var sources []mir.Operand
	at, parameter := 1, int32(0)
	switch id {
	case ssa.IntrInterpMov:
		parameter = int32(s.bounded(0, 2))
	case ssa.IntrInterpP1, ssa.IntrInterpP1F16:
		sources = append(sources, s.inVGPRs(s.word(s.arg(0))))
	default:
		at, sources = 2, append(sources, s.inVGPRs(s.word(s.arg(1))), s.inVGPRs(s.word(s.arg(0))))
	}
	control := s.attribute(s.v, at)
	add := func(op isa.Op, parameter int32, sources ...mir.Operand) mir.Operand {
		result := s.newVGPRs(1)
		written := result
		// With 16 banks of LDS the instruction takes two passes, and reads its source in each.
		if s.has(chip.LDSBanks16) && !op.Info().Has(isa.Tied) {
			written.Constraint = mir.EarlyClobber
		}
		in := s.add(op, 1, append([]mir.Operand{written}, sources...)...)
		if in.Imm, in.Control = parameter, control; s.set.HasForm(op, isa.Short) {
			in.Form = isa.Short
		}
		return result
	}
	if id != ssa.IntrInterpP1F16 && id != ssa.IntrInterpP2F16 {
		s.define(add(op, parameter, sources...))
		return
	}
	if id == ssa.IntrInterpP1F16 && s.has(chip.LDSBanks16) {
		const p0 = 2
		op, sources = isa.VInterpP1lvF16, append(sources, add(isa.VInterpMovF32, p0))
	}
	const mode, towardZero = 1, 3 // interpolating halves must round so
	rounding := isa.Hwreg(mode, 2, 2)
	s.pinned(isa.SSetregImm32B32, rounding, mir.Imm(towardZero))
	result := add(op, 0, sources...)
	s.last().Flags, s.last().Traits = s.flag(at+2, isa.High), mir.Pinned
	s.pinned(isa.SSetregImm32B32, rounding, zero)
	s.define(result)
}

// quadsAreWhole reports whether an instruction may write all lanes of each active quad, and leave values there.
func (s *Selector) quadsAreWhole() bool { return s.helpers && !s.partialQuads() }

// loadParameter loads what the lds.param.load or lds.direct.load v does. The hardware writes whole quads, whose
// inactive lanes may keep other values in the registers that the allocator hands out; then it goes to reserved one i.
func (s *Selector) loadParameter(v ssa.Value, i int) mir.Operand {
	op, control := isa.LdsDirectLoad, isa.Control(0)
	if ssa.Intrinsic(s.f.Insts[v].Aux) == ssa.IntrLDSParamLoad {
		op, control = isa.LdsParamLoad, s.attribute(v, 0)
	} else {
		s.setM0(s.word(s.f.Arg(v, 0)))
	}
	result := s.newVGPRs(1)
	if !s.quadsAreWhole() {
		result = s.wholeWaveReg(i)
	}
	in := s.add(op, 1, result)
	if in.Control = control; op == isa.LdsDirectLoad {
		in.Traits = mir.Pinned
	}
	return result
}

func (s *Selector) parameterLoad() {
	result := s.loadParameter(s.v, 0)
	if result.Kind == mir.Physical {
		result = s.copyTo(result, mir.VGPR)
	}
	s.define(result)
}

// interpolateInRegisters selects gfx11's interpolation, which finds the three parameters in the lanes of a quad.
func (s *Selector) interpolateInRegisters(op isa.Op) {
	const noWait = 7
	operands := [4]mir.Operand{s.newVGPRs(1), {}, s.inVGPRs(s.sourceFor(op, 1, 1))}
	second := op == isa.VInterpP2F32Inreg || op == isa.VInterpP2F16F32 || op == isa.VInterpP2RtzF16F32
	for _, i := range [...]int{2, 0} {
		v := s.arg(i)
		kind, _ := s.isIntrinsic(v)
		switch reloads := s.is(v, ssa.MachineLanes) && kind == ssa.IntrLDSParamLoad && !s.quadsAreWhole(); {
		case reloads && i == 0 && v == s.arg(2):
			operands[1] = operands[3]
		case reloads:
			operands[1+i] = s.loadParameter(v, i/2)
		default:
			operands[1+i] = s.inVGPRs(s.word(v))
		}
	}
	in := s.add(op, 1, operands[:]...)
	in.Control = in.Control.With(isa.WaitExp, noWait)
	if len(s.f.Args(s.v)) > 3 && s.immediate(3) != 0 {
		in.OpSel = 1 | 4*uint8(b2i(!second))
	}
	if operands[1].Kind == mir.Physical || operands[3].Kind == mir.Physical {
		in.Traits = mir.Pinned
	}
	s.define(operands[0])
}

// streamOutCounter adds to or subtracts from a register of the geometry engine.
func (s *Selector) streamOutCounter(in *ssa.Inst, op isa.Op) {
	result := s.newVGPRs(2)
	a := address{family: viaDS, flags: isa.GDS, offset: int32(s.bounded(1, 0xffff))}
	s.access(op, a, result, s.inVGPRs(s.word(s.arg(0))), mir.Operand{}).Traits = mir.Pinned
	s.define(s.dwordsOf(result, s.size(in.Type))...)
}

func (s *Selector) orderedAdd(op isa.Op) {
	data := s.tuple(s.parts(s.arg(1)), mir.VGPR)
	s.define(s.atomicAccess(op, s.address(ssa.GlobalSpace, s.arg(0), 0), true, 2, data, mir.Operand{}))
}

// needsQuads reports whether the intrinsic v reads the other lanes of its quad.
func (s *Selector) needsQuads(v ssa.Value) bool {
	in := &s.f.Insts[v]
	if image, ok := in.Image(); ok {
		return image.ImplicitDerivatives()
	}
	id := ssa.Intrinsic(in.Aux)
	return id >= ssa.IntrInterpInregP10 && id <= ssa.IntrLDSParamLoad
}

// liveLanesOnly reports whether helper lanes must not run the intrinsic v, since others could see what it does.
func (s *Selector) liveLanesOnly(v ssa.Value) bool {
	in := &s.f.Insts[v]
	id := ssa.Intrinsic(in.Aux)
	if id >= ssa.IntrStructBufferLoad && id <= ssa.IntrStructTbufferStore {
		id -= structShift
	}
	switch info := intrinsicOps[id].Info(); {
	case id == ssa.IntrRawBufferLoad, id == ssa.IntrRawBufferLoadFormat, id == ssa.IntrRawTbufferLoad, id.OnlyReads():
		return false
	case info.Format.IsSALU(), info.Format == isa.SMEM, id >= ssa.IntrSchedBarrier && id <= ssa.IntrIglpOpt:
		return id == ssa.IntrEndpgm
	default:
		return !info.Has(isa.Load) || info.Has(isa.Store)
	}
}
