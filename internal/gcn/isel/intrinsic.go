package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

func (s *Selector) intrinsicLevel(v ssa.Value) flow.Level {
	in := &s.f.Insts[v]
	switch id, format := ssa.Intrinsic(in.Aux), intrinsicOps[ssa.Intrinsic(in.Aux)].Info().Format; {
	case format.IsSALU(), format == isa.SMEM, id == ssa.IntrWaveID, id == ssa.IntrSBufferLoad, reduces(id):
		return flow.Scalar
	case in.Op == ssa.Machine:
		return flow.Uniform
	}
	return flow.Divergent
}

// intrinsic selects a Machine, MachineLanes or MachineEffect.
func (s *Selector) intrinsic(in *ssa.Inst) {
	id := ssa.Intrinsic(in.Aux)
	op := s.intrinsicOp(id, in.Type)
	image, isImage := in.Image()
	switch info := op.Info(); {
	case op != 0 && !s.set.Has(op), id > ssa.IntrImageBVHIntersectRay:
		s.lacks()
	case isImage:
		s.image(in, image)
	case id == ssa.IntrImageBVHIntersectRay:
		s.intersectRay()
	case op == isa.Exp:
		s.export(id)
	case info.Format == isa.VINTRP && info.Has(isa.ReadsM0):
		s.interpolate(id, op)
	case info.Format == isa.VINTRP:
		s.interpolateInRegisters(op)
	case info.Format == isa.LDSDIR:
		s.parameterLoad()
	case op == isa.DsAddGsRegRtn || op == isa.DsSubGsRegRtn:
		s.streamOutCounter(in, op)
	case op == isa.GlobalAtomicOrderedAddB64:
		s.orderedAdd(op)
	case info.Has(isa.Matrix):
		s.matrix(id, op)
	case info.Has(isa.Dot):
		s.dotProduct(id, op)
	case id >= ssa.IntrCvtF32Bf8 && id <= ssa.IntrCvtPkF32Fp8:
		s.fromFloat8(op)
	case info.Has(isa.PartialWrite):
		s.intoPart(id, op)
	case id == ssa.IntrSBufferLoad:
		s.scalarBufferLoad(in)
	case id >= ssa.IntrRawBufferLoad && id <= ssa.IntrStructTbufferStore:
		s.bufferIntrinsic(in)
	case id >= ssa.IntrGlobalLoadLDS && id <= ssa.IntrDSGWSSemaReleaseAll:
		s.sharedIntrinsic(in, op)
	case in.Op == ssa.MachineLanes:
		s.laneIntrinsic(in, op)
	case info.Format == isa.VALU:
		s.plainIntrinsic(op)
	default:
		s.controlIntrinsic(id, op)
	}
}

// intrinsicOp returns the instruction for an intrinsic with a result of type t on this chip, or 0.
func (s *Selector) intrinsicOp(id ssa.Intrinsic, t ssa.Type) isa.Op {
	switch op := intrinsicOps[id]; {
	case op == isa.VBitop3B32 && t.Bits() == 16 && !t.IsVector():
		return isa.VBitop3B16
	case op == isa.SQuadmaskB32 && t == ssa.I64:
		return isa.SQuadmaskB64
	case op == isa.SWqmB32 && t == ssa.I64:
		return isa.SWqmB64
	case op == isa.SSendmsgRtnB32 && t == ssa.I64:
		return isa.SSendmsgRtnB64
	case op == isa.VInterpP2F16 && s.set.Has(isa.VInterpP2LegacyF16):
		return isa.VInterpP2LegacyF16
	case op == isa.VDot4I32I8 && s.set.Has(isa.VDot4I32Iu8):
		return isa.VDot4I32Iu8
	case op == isa.VDot8I32I4 && s.set.Has(isa.VDot8I32Iu4):
		return isa.VDot8I32Iu4
	default:
		return op
	}
}

// dataType returns the type that an intrinsic loads, stores or computes, before it was put in registers.
func dataType(in *ssa.Inst) ssa.Type { return ssa.Type(in.Aux >> 32) }

// flag returns f if the constant operand i is not zero.
func (s *Selector) flag(i int, f isa.Flags) isa.Flags { return f * isa.Flags(min(s.immediate(i), 1)) }

// bounded returns the constant operand i, which must fit in a field.
func (s *Selector) bounded(i int, limit uint32) uint32 {
	n := s.immediate(i)
	if n > limit {
		s.fail("operand %d of %s is %d, but can be at most %d", i+1, s.describe(s.v), n, limit)
		return 0
	}
	return n
}

// sourceFor returns operand i for source k of op, with modifiers if that takes them.
func (s *Selector) sourceFor(op isa.Op, k, i int) mir.Operand {
	v, slot := s.arg(i), op.Info().Src[k]
	if t := s.f.Type(v); t.IsFloat() && !t.IsVector() && s.set.Modifiers(op).Src[k]&isa.Abs != 0 {
		return s.floatSource(v)
	}
	o := s.whole(v)
	if int(o.Size) != int(slot.Size) {
		s.lacks()
		return zero
	}
	// What an inline constant gives the upper half of a pair differs from one dot product to the next.
	if o.IsConst() && o.N != 0 && slot.Type >= isa.PkI16 {
		return s.inSGPRs(o)
	}
	return o
}

func (s *Selector) plainIntrinsic(op isa.Op) {
	if op == isa.VLogClampF32 && s.f.Type(s.v) != ssa.F32 {
		s.lacks()
		return
	}
	var sources [3]mir.Operand
	n := min(len(s.f.Args(s.v)), len(sources))
	for i := range n {
		sources[i] = s.sourceFor(op, i, i)
	}
	result := s.valu(op, sources[:n]...)
	if op == isa.VBitop3B32 || op == isa.VBitop3B16 {
		s.last().Control = isa.Control(0).With(isa.BitOp3, s.immediate(3))
	}
	s.define(result)
}

func (s *Selector) dotProduct(id ssa.Intrinsic, op isa.Op) {
	at, clamp := [...]int{0, 1, 2}, 3
	var signs [2]bool
	switch id {
	case ssa.IntrSudot4, ssa.IntrSudot8:
		at, clamp, signs = [...]int{1, 3, 4}, 5, [...]bool{s.immediate(0) != 0, s.immediate(2) != 0}
	case ssa.IntrSdot4, ssa.IntrSdot8:
		signs = [...]bool{op != intrinsicOps[id], op != intrinsicOps[id]}
	}
	var sources [3]mir.Operand
	for k, i := range at {
		if sources[k] = s.sourceFor(op, k, i); k < 2 && signs[k] {
			sources[k].Mods = isa.Neg
		}
	}
	result := s.valuLong(op, sources[:]...)
	if clamp < len(s.f.Args(s.v)) {
		s.last().Flags = s.flag(clamp, isa.Clamp)
	}
	s.define(result)
}

// fromFloat8 converts the byte, or the pair of bytes, that the second operand chooses.
func (s *Selector) fromFloat8(op isa.Op) {
	pair := op.Info().Dst[0].Size == 2
	part, result := s.bounded(1, 3), s.newResult(op.Info().Dst[0])
	in := s.add(op, 1, result, s.inVGPRs(s.word(s.arg(0))))
	switch {
	case s.has(chip.SDWA):
		in.Form, in.Control = isa.SDWA, in.Control.With(isa.Src0Sel, part+isa.SelWord0*uint32(b2i(pair)))
	case pair:
		in.OpSel = uint8(part)
	default: // the number's bits lie in reverse
		in.OpSel = uint8(part&1<<1 | part>>1)
	}
	s.define(result)
}

// intoPart selects a conversion that writes one byte or half of an old value.
func (s *Selector) intoPart(id ssa.Intrinsic, op isa.Op) {
	first, old, opSel := 0, 2, s.bounded(3, 3)<<3
	switch id {
	case ssa.IntrCvtSrBf8F32, ssa.IntrCvtSrFp8F32:
		opSel >>= 1
	case ssa.IntrCvtSrBf16F32, ssa.IntrCvtSrF16F32:
		first, old = 1, 0
	}
	s.keeping(op, old, s.sourceFor(op, 0, first), s.sourceFor(op, 1, first+1)).OpSel = uint8(opSel)
}

// keeping defines the value being selected by an instruction that leaves some of operand old in its result.
func (s *Selector) keeping(op isa.Op, old int, sources ...mir.Operand) *mir.Inst {
	kept := s.inVGPRs(s.word(s.arg(old)))
	kept.Constraint = mir.Tied
	s.longOnly = true
	s.fitSources(op, sources)
	s.longOnly = false
	operands := [5]mir.Operand{s.newVGPRs(1)}
	n := 1 + copy(operands[1:], sources)
	operands[n] = kept
	in := s.add(op, 1, operands[:n+1]...)
	s.bind(s.v, operands[0])
	return in
}
