package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

// add appends an instruction whose first defs operands are its results. The
// pointer is valid until the next is added.
func (s *Selector) add(op isa.Op, defs int, operands ...mir.Operand) *mir.Inst {
	out := &s.Out
	for len(operands) > defs && operands[len(operands)-1].Kind == mir.None {
		operands = operands[:len(operands)-1]
	}
	in := mir.Inst{Op: op, First: uint32(len(out.Operands)), NumDefs: uint16(defs), NumUses: uint32(len(operands) - defs)}
	if op < isa.NumOps {
		if !s.set.Has(op) {
			s.lacks()
		}
		if op.Info().Format.IsVALU() {
			in.Form = isa.Long
		}
	}
	out.Operands = append(scratch.Room(out.Operands, len(operands)), operands...)
	out.Insts = scratch.Push(out.Insts, in)
	return s.last()
}

func (s *Selector) last() *mir.Inst { return &s.Out.Insts[len(s.Out.Insts)-1] }

// pinned adds an instruction that has an effect and no result.
func (s *Selector) pinned(op isa.Op, imm int32, sources ...mir.Operand) *mir.Inst {
	in := s.add(op, 0, sources...)
	in.Imm, in.Traits = imm, mir.Pinned
	return in
}

func (s *Selector) newSGPRs(n int) mir.Operand { return s.notePairs(s.Out.NewRegs(mir.SGPR, n)) }
func (s *Selector) newVGPRs(n int) mir.Operand { return s.notePairs(s.Out.NewRegs(mir.VGPR, n)) }

// newResult returns fresh registers for a result slot.
func (s *Selector) newResult(slot isa.Slot) mir.Operand {
	switch {
	case slot.Type == isa.Mask:
		return s.newSGPRs(s.mask.size)
	case slot.Files&isa.InVGPR != 0:
		return s.newVGPRs(int(slot.Size))
	}
	return s.newSGPRs(int(slot.Size))
}

// salu adds a scalar instruction and returns its result, if it has one. It
// leaves SCC alone until that instruction.
func (s *Selector) salu(op isa.Op, sources ...mir.Operand) mir.Operand {
	info := op.Info()
	var operands [4]mir.Operand
	var literal mir.Operand
	for i, o := range sources {
		switch t := info.Src[i].Type; {
		case !o.IsConst():
			o = s.inSGPRs(o)
		case s.set.IsInline(t, o.Bits()):
		case info.Src[i].Files&isa.InConst != 0 && s.set.FitsLiteral(t, o.Bits()) && (literal.Kind == mir.None || literal == o):
			literal = o
		default:
			o = s.inSGPRs(o)
		}
		operands[1+i] = o
	}
	if info.Dst[0].Type == isa.NoType {
		s.add(op, 0, operands[1:1+len(sources)]...)
		return mir.Operand{}
	}
	operands[0] = s.newResult(info.Dst[0])
	s.add(op, 1, operands[:1+len(sources)]...)
	return operands[0]
}

// valu adds a vector instruction and returns its result.
func (s *Selector) valu(op isa.Op, sources ...mir.Operand) mir.Operand {
	result, _ := s.valuCarry(op, sources...)
	return result
}

// valuCarry adds a vector instruction, and returns its result and its carry if it has one.
func (s *Selector) valuCarry(op isa.Op, sources ...mir.Operand) (result, carry mir.Operand) {
	info := op.Info()
	var operands [6]mir.Operand
	defs := 1
	if info.Dst[1].Type != isa.NoType {
		defs = 2
	}
	n := defs + copy(operands[defs:], sources)
	s.fitSources(op, operands[defs:n])
	for i := range defs {
		operands[i] = s.newResult(info.Dst[i])
	}
	if info.Has(isa.EarlyClobber) || s.has(chip.MadIntraFwdBug) && (op == isa.VMadU64U32 || op == isa.VMadI64I32) {
		operands[0].Constraint = mir.EarlyClobber
	}
	in := s.add(op, defs, operands[:n]...)
	if info.Format == isa.VOP3P && !info.Has(isa.Matrix) {
		in.OpSelHi = 1<<len(sources) - 1
	}
	operands[0].Constraint = 0
	if defs == 1 {
		return operands[0], mir.Operand{}
	}
	return operands[0], operands[1]
}

// scalarReads tracks what a vector instruction reads over the constant bus.
type scalarReads struct {
	seen    [4]mir.Operand
	n, most int
	literal bool
}

// admit reports whether the bus has room for o, and takes it.
func (r *scalarReads) admit(o mir.Operand) bool {
	o.Mods = 0
	for _, seen := range r.seen[:r.n] {
		if seen == o {
			return true
		}
	}
	if r.n >= r.most || o.IsConst() && r.literal {
		return false
	}
	r.seen[r.n] = o
	r.n++
	r.literal = r.literal || o.IsConst()
	return true
}

// fitSources moves the sources of a vector instruction into registers that it can read.
func (s *Selector) fitSources(op isa.Op, sources []mir.Operand) {
	info := op.Info()
	bus := scalarReads{most: s.set.BusLimit(op)}
	if info.Has(isa.ReadsVCC) {
		bus.most--
	}
	// What cannot go through a VGPR has first call on the bus.
	for i, o := range sources {
		if slot := info.Src[i]; slot.Files&isa.InVGPR == 0 && (slot.Type == isa.Mask || !s.inline(slot, o)) {
			sources[i] = s.inSGPRs(o)
			bus.admit(sources[i])
		}
	}
	for i, o := range sources {
		slot := info.Src[i]
		switch {
		case slot.Files&isa.InVGPR == 0:
		case s.inVector(o):
			if slot.Files&isa.InAGPR == 0 || !info.Has(isa.Matrix) {
				o = s.inVGPRs(o)
			}
		case o.IsConst():
			o = s.fitConstant(op, sources, i, &bus)
		case slot.Files&isa.InSGPR == 0 || !bus.admit(o):
			o = s.inVGPRs(o)
		}
		sources[i] = o
	}
}

func (s *Selector) inline(slot isa.Slot, o mir.Operand) bool {
	return o.IsConst() && slot.Files&isa.InConst != 0 && s.set.IsInline(slot.Type, o.Bits())
}

func (s *Selector) fitConstant(op isa.Op, sources []mir.Operand, i int, bus *scalarReads) mir.Operand {
	o, slot := sources[i], op.Info().Src[i]
	if slot.Type.Is16() {
		o.N &= 0xffff
	}
	switch {
	case slot.Type.Is16() && !s.has(chip.Insts16): // such a chip has no 16-bit constants
	case s.inline(slot, o):
		return o
	case slot.Files&isa.InConst != 0 && s.set.FitsLiteral(slot.Type, o.Bits()) && s.takesLiteral(op, sources, i) && bus.admit(o):
		return o
	case slot.Files&isa.InSGPR != 0 && bus.n < bus.most:
		o = s.inSGPRs(o)
		bus.admit(o)
		return o
	}
	return s.inVGPRs(o)
}

// takesLiteral reports whether source i can be a literal, which before gfx10
// needs a short form whatever registers the instruction is given.
func (s *Selector) takesLiteral(op isa.Op, sources []mir.Operand, i int) bool {
	info := op.Info()
	if s.has(chip.VOP3Literal) {
		return !info.Has(isa.Matrix)
	}
	for j, o := range sources {
		if o.Mods != 0 || j != i && o.IsConst() {
			return false
		}
	}
	switch {
	case s.longOnly:
		return false
	case op == isa.VMadF32:
		return s.set.Has(isa.VMadakF32)
	case op == isa.VFmaF32:
		return s.set.Has(isa.VFmaakF32)
	case len(sources) > 2 || info.Has(isa.Compare) || info.Dst[1].Type != isa.NoType:
		return false
	case i == 1:
		op = info.Swapped
	}
	return s.set.HasForm(op, isa.Short) && s.set.HasForm(op, isa.Long)
}

// valuLong is valu for an instruction that is about to get a modifier, which only its long form has.
func (s *Selector) valuLong(op isa.Op, sources ...mir.Operand) mir.Operand {
	s.longOnly = true
	result := s.valu(op, sources...)
	s.longOnly = false
	return result
}

// alu adds the scalar instruction if it can read the sources, and else the vector one.
func (s *Selector) alu(scalar, vector isa.Op, sources ...mir.Operand) mir.Operand {
	if s.classOf(sources) == mir.SGPR && s.set.Has(scalar) {
		return s.salu(scalar, sources...)
	}
	return s.valu(vector, sources...)
}

// setM0 loads M0, which keeps its value only within the block.
func (s *Selector) setM0(value mir.Operand) {
	if !value.IsConst() {
		value = s.inSGPRs(value)
	}
	if s.m0 != value {
		s.m0 = value
		s.add(isa.SMovB32, 1, mir.Phys(isa.M0, 1), value)
	}
}

// maskOps are the scalar instructions for the masks of one wave size.
type maskOps struct {
	size                                                int
	mov, not, and, or, xor, andNot, orNot, xnor, choose isa.Op
	andSaveExec, notAndSaveExec, wholeQuads             isa.Op
}

var waveOps = [...]maskOps{
	{1, isa.SMovB32, isa.SNotB32, isa.SAndB32, isa.SOrB32, isa.SXorB32, isa.SAndn2B32, isa.SOrn2B32, isa.SXnorB32,
		isa.SCselectB32, isa.SAndSaveexecB32, isa.SAndn1SaveexecB32, isa.SWqmB32},
	{2, isa.SMovB64, isa.SNotB64, isa.SAndB64, isa.SOrB64, isa.SXorB64, isa.SAndn2B64, isa.SOrn2B64, isa.SXnorB64,
		isa.SCselectB64, isa.SAndSaveexecB64, isa.SAndn1SaveexecB64, isa.SWqmB64},
}

func (s *Selector) exec() mir.Operand { return mir.Phys(isa.Exec, s.mask.size) }

// maskOf returns the constant mask with every bit set, or none.
func (s *Selector) maskOf(set bool) mir.Operand {
	o := zero
	if set {
		o = allOnes
	}
	o.Size = uint8(s.mask.size)
	return o
}
