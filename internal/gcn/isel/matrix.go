package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// matrixOperands says where a matrix intrinsic has each operand, or -1.
type matrixOperands struct{ a, b, c, index, signA, signB, clamp int }

func matrixOperandsOf(id ssa.Intrinsic, sparse bool) matrixOperands {
	at := matrixOperands{0, 1, 2, -1, -1, -1, -1}
	if id.Signature().Immediate(0) { // integers, each matrix after its sign
		at = matrixOperands{1, 3, 4, -1, 0, 2, 5 + b2i(sparse)}
	}
	if sparse {
		at.index = at.c + 1
	}
	return at
}

// matrix selects MFMA, SMFMAC, WMMA and SWMMAC.
func (s *Selector) matrix(id ssa.Intrinsic, op isa.Op) {
	sparse := op.Info().Has(isa.Tied)
	at, shape := matrixOperandsOf(id, sparse), s.matrixModifiers(id, op)
	class := mir.VGPR
	if s.set.Slots(op)[isa.Dst0].Files&isa.InVGPR == 0 {
		class = mir.AGPR
	}
	size := s.set.OperandSize(&shape, isa.Dst0)
	operands := [...]mir.Operand{s.Out.NewRegs(class, size), s.factor(&shape, isa.Src0, at.a, at.signA), s.factor(&shape, isa.Src1, at.b, at.signB), {}, {}}
	switch c := s.parts(s.arg(at.c)); {
	case len(c) != size:
		s.failMatrix()
	case sparse:
		operands[3], operands[4] = s.inVGPRs(s.word(s.arg(at.index))), s.addend(s.arg(at.c), class)
	case id == ssa.IntrWMMAF1616x16x16F16Tied || id == ssa.IntrWMMABf1616x16x16Bf16Tied:
		operands[3] = s.addend(s.arg(at.c), class)
		operands[3].Constraint = mir.Tied
	case s.set.Slots(op)[isa.Src2].Files&isa.InConst != 0 && !slices.ContainsFunc(c, func(o mir.Operand) bool { return defined(o) != zero }):
		operands[3] = zero
	default:
		operands[3] = s.addend(s.arg(at.c), class)
	}
	if s.err != nil {
		return
	}
	in := s.add(op, 1, operands[:]...)
	if in.Control, in.OpSel, in.OpSelHi = shape.Control, shape.OpSel, shape.OpSelHi; at.clamp >= 0 {
		in.Flags = s.flag(at.clamp, isa.Clamp)
	}
	if class == mir.VGPR {
		s.define(operands[0])
		return
	}
	// Other instructions read a copy, which goes if there are none; addend finds the AGPRs after it.
	s.bind(s.v, s.copyTo(operands[0], mir.VGPR), operands[0])
	s.locs[s.v].size = uint8(size)
}

func (s *Selector) failMatrix() {
	s.fail("the operands of %s do not have the sizes that %s needs in waves of %d", s.describe(s.v), s.Chip.Name(), s.Chip.WaveSize())
}

// matrixModifiers returns the instruction without its operands.
func (s *Selector) matrixModifiers(id ssa.Intrinsic, op isa.Op) isa.Inst {
	in := isa.Inst{Op: op, Form: isa.Long}
	set := func(f isa.Field, operand int) { in.Control = in.Control.With(f, s.bounded(operand, f.Max())) }
	switch {
	case id == ssa.IntrMFMAScaleF3216x16x128F8f6f4 || id == ssa.IntrMFMAScaleF3232x32x64F8f6f4:
		// With both scales zero, LLVM too takes the instruction that has none.
		if s.word(s.arg(6)) != zero || s.word(s.arg(8)) != zero {
			s.fail("%s is supported only with both scales constant 0", s.describe(s.v))
		}
		set(isa.CBSZ, 3)
		set(isa.BLGP, 4)
	case s.has(chip.MAI) && op.Info().Has(isa.Tied):
		set(isa.CBSZ, 4)
		set(isa.ABID, 5)
	case s.has(chip.MAI):
		set(isa.CBSZ, 3)
		set(isa.ABID, 4)
		set(isa.BLGP, 5)
	case op == isa.VWmmaF1616x16x16F16 || op == isa.VWmmaBf1616x16x16Bf16:
		in.OpSel = uint8(s.bounded(3, uint32(b2i(!s.has(chip.GFX12Insts))))) << 2
		fallthrough
	default:
		in.OpSelHi = 7
	}
	return in
}

// factor returns operand i for a slot. Formats of under 8 bits may come in more dwords than they fill.
func (s *Selector) factor(in *isa.Inst, slot, i, sign int) mir.Operand {
	parts, size := s.parts(s.arg(i)), s.set.OperandSize(in, slot)
	if len(parts) < size || len(parts) > size && !s.has(chip.MAI) {
		s.failMatrix()
		return mir.Operand{}
	}
	o := s.tuple(parts[:size], mir.VGPR)
	if sign >= 0 && s.immediate(sign) != 0 {
		o.Mods = isa.Neg
	}
	return o
}

func (s *Selector) addend(v ssa.Value, class mir.Class) mir.Operand {
	parts := s.parts(v)
	if in := &s.f.Insts[v]; class == mir.AGPR && in.Op == ssa.MachineLanes && intrinsicOps[ssa.Intrinsic(in.Aux)].Info().Has(isa.Matrix) {
		parts = s.dwords[int(s.locs[v].first)+len(parts):][:len(parts)]
	}
	return s.tuple(parts, class)
}
