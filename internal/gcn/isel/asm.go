package isel

import (
	"slices"
	"strconv"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// asmLevel is Divergent if a result is in vector registers, and else leaves it to the operands.
func (s *Selector) asmLevel(in *ssa.Inst) flow.Level {
	for _, c := range parseConstraints(s.f.Calls[in.Aux].Constraints) {
		if class, _ := c.class(false); c.output && class != mir.SGPR {
			return flow.Divergent
		}
	}
	return flow.Scalar
}

// inlineAsm gives the text its constants now, and leaves its registers for ExpandAsm.
func (s *Selector) inlineAsm(in *ssa.Inst) {
	site := &s.f.Calls[in.Aux]
	var asm mir.InlineAsm
	var outputs, inputs []constraint
	for _, c := range parseConstraints(site.Constraints) {
		switch {
		case c.clobber && c.fixed.IsReg() && s.canName(&c):
			asm.Clobbers = append(asm.Clobbers, c.fixed)
		case c.clobber: // memory, or a register of another architecture
		case c.output:
			outputs = append(outputs, c)
		default:
			inputs = append(inputs, c)
		}
	}
	types := s.asmResultTypes(site.Result.Type)
	if len(outputs) != len(types) || len(inputs) != len(s.f.Args(s.v)) {
		s.fail("the constraints %q do not match the inline assembly's %d results and %d operands", site.Constraints, len(types), in.Count)
		return
	}
	operands := make([]mir.Operand, 0, len(outputs)+len(inputs))
	for i := range outputs {
		operands = append(operands, s.asmResult(&outputs[i], types[i]))
	}
	for i := range inputs {
		operands = append(operands, s.asmSource(&inputs[i], s.arg(i), operands[:len(outputs)]))
	}
	asm.Text = s.fillConstants(site.Text, operands, len(outputs), asm.Clobbers)
	if s.err != nil {
		return
	}
	s.addAsm(asm, len(outputs), operands...)
	var results []mir.Operand
	for i, t := range types {
		results = append(results, s.asmValue(operands[i], t, len(types) > 1 || in.Type != ssa.I1))
	}
	if len(results) > 0 {
		s.define(results...)
	}
}

// addAsm adds text whose $N are the operands, of which the first defs are its results.
func (s *Selector) addAsm(asm mir.InlineAsm, defs int, operands ...mir.Operand) {
	in := s.add(mir.Asm, defs, operands...)
	in.Imm, in.Traits = int32(len(s.Out.Asms)), mir.Pinned
	s.Out.Asms, s.m0 = append(s.Out.Asms, asm), mir.Operand{}
}

func (s *Selector) asmResultTypes(t ssa.Type) []ssa.Type {
	switch {
	case t == ssa.Void:
		return nil
	case t.Kind() == ssa.KindAggregate:
		return s.Module.Aggregates[t.Index()].Fields
	}
	return []ssa.Type{t}
}

// canName fails unless the chip has the register that a constraint names.
func (s *Selector) canName(c *constraint) bool {
	r := c.fixed
	ok := !r.IsAGPR() || s.has(chip.MAI)
	if r.Reg.IsSGPR() {
		ok = int(r.Reg)+int(r.Size) <= s.set.NumSGPRs()
	}
	if !ok && !c.clobber {
		s.fail("%s has no register for the constraint %q of inline assembly", s.Chip.Name(), c.text)
	}
	return ok
}

// place fixes o to the register that a constraint names, if it names one.
func (s *Selector) place(c *constraint, o mir.Operand) mir.Operand {
	r := c.fixed
	if !r.IsReg() || !s.canName(c) {
		return o
	}
	// The first register may stand for a whole tuple, and a wave of 32 has its masks in the low halves.
	special := r.IsScalar() && !r.Reg.IsSGPR()
	switch {
	case r.Size != o.Size && r.Size != 1 && !special, special && o.Size > r.Size,
		r.Reg.Index()+int(o.Size) > isa.NumVGPRs, r.Reg.IsSGPR() && int(r.Reg)+int(o.Size) > s.set.NumSGPRs():
		s.fail("the constraint %q of inline assembly does not suit a value of %d dwords", c.text, o.Size)
	case r.Reg.Index()%mir.ClassOfReg(r.Reg).Alignment(int(o.Size), s.Chip) != 0:
		s.fail("the constraint %q of inline assembly names a tuple that is not aligned", c.text)
	case r.Reg == isa.M0 || r.Reg&^1 == isa.Exec && c.output:
		return mir.Phys(r.Reg, int(o.Size))
	case special && r.Reg&^1 != isa.VCC:
		s.fail("inline assembly cannot have an operand in %v", r.Reg)
	}
	return o.In(r.Reg)
}

func (s *Selector) asmClass(c *constraint, inVector bool) mir.Class {
	class, ok := c.class(inVector)
	if !ok || class == mir.AGPR && !s.has(chip.MAI) {
		s.fail("the constraint %q of inline assembly is unknown on %s, or does not suit its operand", c.text, s.Chip.Name())
		return mir.VGPR
	}
	return class
}

func (s *Selector) asmResult(c *constraint, t ssa.Type) mir.Operand {
	class, size := s.asmClass(c, false), 1
	switch {
	case t.Kind() == ssa.KindAggregate:
		s.fail("a result of inline assembly cannot be of type %s", s.Module.TypeName(t))
	case t.Kind() == ssa.KindPointer:
		size = new(layout.Layout).Bits(t) / 32
	case t != ssa.I1 || class == mir.SGPR:
		size = s.size(t)
	}
	if size > maxTuple {
		s.fail("a result of inline assembly cannot have more than %d dwords", maxTuple)
		size = 1
	}
	o := s.place(c, s.Out.NewRegs(class, size))
	if c.early && o.IsVirtual() {
		o.Constraint |= mir.EarlyClobber
	}
	return o
}

const maxTuple = 32

// asmValue returns a result as other instructions take it. A boolean is a mask, or in a tuple a dword.
func (s *Selector) asmValue(o mir.Operand, t ssa.Type, inTuple bool) mir.Operand {
	switch o.Constraint, o.Reg = 0, o.Reg*isa.Reg(b2i(o.Kind == mir.Physical)); {
	case o.Kind == mir.Physical:
		o = s.copyTo(o, mir.SGPR)
	case s.class(o) == mir.AGPR:
		o = s.copyTo(o, mir.VGPR)
	}
	switch {
	case t == ssa.I1 && inTuple && !s.inVector(o):
		return s.valu(isa.VCndmaskB32, zero, mir.Imm(1), o)
	case t == ssa.I1 && !inTuple && s.inVector(o):
		return s.valu(isa.VCmpNeU32, zero, s.valu(isa.VAndB32, mir.Imm(1), o))
	}
	return o
}

func b2i(b bool) int {
	if b {
		return 1
	}
	return 0
}

// asmConstant returns v, with its sign, if it is a constant of at most 64 bits.
func (s *Selector) asmConstant(v ssa.Value) (n int64, width int, ok bool) {
	t, parts := s.f.Type(v), s.parts(v)
	if len(parts) > 2 || slices.ContainsFunc(parts, func(o mir.Operand) bool { return !o.IsConst() }) {
		return 0, 0, false
	}
	if t == ssa.I1 {
		return int64(parts[0].N & 1), 32, true
	}
	width = min(t.Bits()*t.Lanes(), 64)
	n = int64(parts[0].N) | int64(parts[len(parts)-1].N)<<32
	return n << (64 - width) >> (64 - width), width, true
}

// asmSource returns an operand in the registers that its constraint asks for, or None for an immediate.
func (s *Selector) asmSource(c *constraint, v ssa.Value, results []mir.Operand) mir.Operand {
	if n, width, ok := s.asmConstant(v); ok && c.admits(s.set, n, width) {
		return mir.Operand{}
	}
	parts := s.parts(v)
	var class mir.Class
	switch {
	case c.tied < 0:
		class = s.asmClass(c, s.divergent(v) || s.classOf(parts) != mir.SGPR)
	case c.tied >= len(results):
		s.fail("the constraint %q of inline assembly names no result", c.text)
		return mir.Operand{}
	case results[c.tied].Kind == mir.Physical:
		c.fixed, c.tied = isa.R(results[c.tied].Reg, int(results[c.tied].Size)), -1
	default:
		class = s.class(results[c.tied])
	}
	if s.f.Type(v) == ssa.I1 && class != mir.SGPR {
		parts = []mir.Operand{s.valu(isa.VCndmaskB32, zero, mir.Imm(1), s.whole(v))}
	}
	if len(parts) > maxTuple || c.tied >= 0 && len(parts) > int(results[c.tied].Size) {
		s.fail("the operand for the constraint %q of inline assembly is too large", c.text)
		return mir.Operand{}
	}
	if c.tied >= 0 {
		parts = resized(parts, int(results[c.tied].Size))
	}
	o := s.tuple(parts, class)
	switch {
	case c.tied >= 0 && results[c.tied].Constraint&mir.Fixed != 0:
		o = o.In(results[c.tied].Reg)
		results[c.tied].Constraint &^= mir.EarlyClobber
	case c.tied >= 0:
		o.Constraint, o.Reg = mir.Tied, isa.Reg(c.tied)
	case c.fixed.IsReg() && c.fixed.Reg == isa.M0 && o.Size == 1:
		s.setM0(o)
		return mir.Phys(isa.M0, 1)
	default:
		o = s.place(c, o)
	}
	return o
}

// fillConstants writes the immediates into the text, and the clobbers, which are numbered after the operands.
func (s *Selector) fillConstants(text string, operands []mir.Operand, results int, clobbers []isa.Operand) string {
	text, err := substitute(text, func(i int, modifier string) (string, bool) {
		if n := i - len(operands); n >= 0 && n < len(clobbers) {
			return string(clobbers[n].Reg.AppendText(nil, int(clobbers[n].Size))), true
		}
		if i >= len(operands) || operands[i].Kind != mir.None {
			return "${" + strconv.Itoa(i) + "}", i < len(operands) && (modifier == "" || modifier == "r")
		}
		n, _, _ := s.asmConstant(s.arg(i - results))
		if modifier == "n" {
			n = -n
		}
		return strconv.FormatInt(n, 10), modifier == "" || modifier == "c" || modifier == "n"
	})
	if err != nil {
		s.fail("inline assembly: %v", err)
	}
	return text
}
