package isa

import (
	"encoding/binary"
	"strings"
)

// MaxSize is the size in bytes of the longest instruction.
const MaxSize = 20

const maxAttr = 32

// An encoder builds one instruction. It goes on after a fault, and keeps the first.
type encoder struct {
	view
	w            Word
	size         int       // of w, in bytes
	extra        [3]uint32 // what follows: a literal, or the further addresses of an image
	extras       int
	literalWidth int
	flags        Flags     // of the instruction, not yet placed
	bus          [4]uint16 // the scalar tuples read so far, as size<<8 | register
	busUse       int
	problem      string
	slot         int
}

// Append appends the encoding of in to buf. It returns an *Error, and buf as it was, unless the chip has
// an instruction that means exactly what in says. A tied source may be left None, and any slot that the
// operation does not use may repeat Dst[0].
func (s Set) Append(buf []byte, in *Inst) ([]byte, error) {
	e := encoder{view: view{in: in}}
	if e.encode(s); e.problem != "" {
		return buf, &Error{Op: in.Op, Slot: e.slot, Reason: strings.Clone(e.problem)} // else in would escape with e
	}
	buf = binary.LittleEndian.AppendUint32(buf, uint32(e.w[0]))
	if e.size >= 8 {
		buf = binary.LittleEndian.AppendUint32(buf, uint32(e.w[0]>>32))
	}
	if e.size >= 12 {
		buf = binary.LittleEndian.AppendUint32(buf, uint32(e.w[1]))
	}
	for _, word := range e.extra[:e.extras] {
		buf = binary.LittleEndian.AppendUint32(buf, word)
	}
	return buf, nil
}

// Encodable reports whether Append would accept in. It does not allocate.
func (s Set) Encodable(in *Inst) bool {
	e := encoder{view: view{in: in}}
	e.encode(s)
	return e.problem == ""
}

// Size returns the size in bytes of an instruction that Append accepts. A literal is its last four.
func (s Set) Size(in *Inst) int {
	v := view{in: in}
	if in.Form == VOPD || !v.look(s, in.Op, in.Form) || v.enc == EncMIMG || v.enc == EncSMEM && s.family == GFX7 {
		e := encoder{view: view{in: in}}
		e.encode(s)
		return e.size + 4*e.extras
	}
	size := v.layout.Size
	if v.form > Long || v.constSlot() != NoSlot {
		return size + 4
	}
	for i := range in.Src {
		if o := &in.Src[i]; o.Kind == Constant && v.enc != EncSMEM && (o.Mods&Literal != 0 || !s.IsInline(v.typeOf(Src0+i), o.Bits)) {
			return size + 4
		}
	}
	return size
}

func (e *encoder) fail(slot int, problem string) {
	if e.problem == "" {
		e.slot, e.problem = slot, problem
	}
}

func (e *encoder) require(ok bool, slot int, problem string) {
	if !ok {
		e.fail(slot, problem)
	}
}

func (e *encoder) encode(s Set) {
	in := e.in
	if in.Form == VOPD {
		e.dual(s, in)
		return
	}
	if !e.look(s, in.Op, in.Form) {
		e.require(s.Has(in.Op), NoSlot, "this chip has no such instruction")
		e.fail(NoSlot, "this chip does not have the instruction in that form")
		return
	}
	e.size, e.flags = e.layout.Size, in.Flags|e.shape.must
	e.layout.PutOpcode(&e.w, e.code.opcode())
	e.checkUnused()
	control := in.Control
	switch f := e.info.Format; {
	case f.IsSALU():
		e.scalarALU()
	case f.IsVALU():
		e.vectorALU()
	default:
		control = e.memory()
	}
	if f := e.info.Format; !f.IsVALU() && (in.Omod != 0 || in.OpSel != 0 || in.OpSelHi != 0) {
		e.fail(NoSlot, "only vector ALU instructions take op_sel and output modifiers")
	}
	for _, b := range e.layout.Fields {
		if !e.hasField(b.Field) {
			continue
		}
		e.w.Put(b.Bits, control.Get(b.Field))
		e.require(e.w.Get(b.Bits) == control.Get(b.Field), NoSlot, "a modifier's value is too large")
		control = control.With(b.Field, 0)
	}
	if f := e.info.Format; f == VINTRP || f == LDSDIR {
		e.require(in.Control.Get(Attr) <= maxAttr, NoSlot, "there is no such attribute")
	}
	e.require(control == 0 || e.info.Format.IsVALU(), NoSlot, "the instruction has a modifier that it does not take on this chip")
	if e.flags != 0 {
		e.placeFlags()
	}
}

func (e *encoder) placeFlags() {
	for _, b := range e.layout.Flags {
		if e.flags&e.shape.flags&b.Flag != 0 {
			e.w.Put(Bits{b.Pos, 1}, 1)
			e.flags &^= b.Flag
		}
	}
	e.require(e.flags == 0, NoSlot, "the instruction has a modifier that it does not take on this chip or in this form")
}

// take returns 1 if the instruction has the flag, which the caller then places.
func (e *encoder) take(flag Flags) uint32 {
	had := e.flags&flag != 0
	e.flags &^= flag
	return uint32(count(had))
}

// checkUnused makes sure that nothing the encoding has no room for is lost.
func (e *encoder) checkUnused() {
	in := e.in
	// Most instructions have their operands where the shape says, and no modifiers.
	present := bit(in.Dst[0].Kind != None) | bit(in.Dst[1].Kind != None)<<Dst1 | bit(in.Src[0].Kind != None)<<Src0 |
		bit(in.Src[1].Kind != None)<<Src1 | bit(in.Src[2].Kind != None)<<Src2 | bit(in.Src[3].Kind != None)<<Src3
	if in.Dst[0].Mods|in.Dst[1].Mods|in.Src[0].Mods|in.Src[1].Mods|in.Src[2].Mods|in.Src[3].Mods == 0 {
		present &^= e.shape.used
	}
	for slot := range slotsIn(present) {
		switch o := in.Operand(slot); {
		case e.uses(slot):
			if o.Mods&^spellings != 0 {
				e.require(o.Mods&^spellings&^e.mods(slot) == 0, slot, "the operand does not take that modifier in this form")
			}
		case slot == Dst0:
			e.require(e.info.Has(WritesExec) && o.IsReg() && o.Reg == Exec, slot, "the instruction has no result")
		case o.Kind != Register || in.Dst[0].Kind != Register || o.Reg != in.Dst[0].Reg || o.Mods != 0 || slot == Dst1:
			e.require(e.shape.slots[slot] != 0, slot, "the instruction has no such operand")
			e.fail(slot, "must be the same register as the result")
		}
	}
	e.require(in.Imm == 0 || e.shape.imm != NoImm, ImmSlot, "the instruction takes no immediate or offset")
}

// operand checks the operand in a slot against its rule and returns its source code: 0 for None, and
// codeVGPR or more for a vector register. literals says whether the form has room for one.
func (e *encoder) operand(slot int, literals bool) uint32 {
	o, r := e.in.Operand(slot), e.rule(slot)
	if o.Kind == Register && o.Size == 1 && r.Size == 1 && e.enc < EncMTBUF {
		if o.Reg.IsVGPR() && r.Files&InVGPR != 0 && e.enc != EncDS {
			return uint32(o.Reg)
		} else if o.Reg < minSGPRs && r.Files&InSGPR != 0 && !r.has(onlyM0|onlyNull) {
			return uint32(o.Reg)
		}
	}
	return e.anyOperand(slot, o, literals)
}

// anyOperand is operand without the short cut for a single ordinary register.
func (e *encoder) anyOperand(slot int, o *Operand, literals bool) uint32 {
	files := e.rule(slot).Files
	switch {
	case o.Kind == None:
		e.require(files&Optional != 0, slot, "the operand is missing")
		return 0
	case o.Kind == Constant && files&InConst != 0:
		return e.constant(slot, o, e.typeOf(slot), literals)
	case o.Kind != Register:
		e.fail(slot, expected[files&^Optional])
		return 0
	}
	size := e.sizeOf(slot)
	if slot == Dst0 && e.in.Flags&(LWE|TFE) == LWE && int(o.Size) == size+1 {
		size++ // the status, which LLVM's text counts only with tfe
	}
	if int(o.Size) != size && o.Reg != Null && (o.Reg < SharedBase || o.Reg.IsVector()) {
		e.fail(slot, wrongSize(size))
	}
	if o.Reg.IsVector() {
		e.require(files&(InVGPR<<count(o.Reg.IsAGPR())) != 0, slot, expected[files&^Optional])
		return codeVGPR + e.vectorNumber(slot, o)
	}
	switch r := e.rule(slot); {
	case o.Reg == LDSDirect:
		e.require(r.has(takesLDSDirect) && e.form <= Long, slot, "src_lds_direct cannot stand here")
	case files&InSGPR == 0:
		e.fail(slot, expected[files&^Optional])
	case r.has(onlyM0):
		e.require(o.Reg == M0, slot, "must be M0 or a constant")
	case r.has(onlyNull):
		e.require(o.Reg == Null, slot, "must be null on this chip")
	case o.Reg == Null:
		e.require(slot == Dst0 || size <= 2 && (e.enc != EncSMEM || slot != Src0), slot, "null cannot be an address or a descriptor")
	case o.Reg >= SharedBase && e.info.Format.IsSALU():
		e.require(files&InConst != 0, slot, "the operand must be a register that can be written")
	}
	code, problem := e.scalarCode(o.Reg, size)
	e.require(problem == "", slot, problem)
	return code
}

func (e *encoder) vectorNumber(slot int, o *Operand) uint32 {
	n := uint32(o.Reg & 255)
	e.require(n+uint32(o.Size) <= NumVGPRs, slot, "the tuple runs past the last register")
	// The transposing load of 96 bits is the one exception.
	if n&1 != 0 && (o.Size > 1 || e.shape.has(evenAddress)) && e.alignsVectors() && e.in.Op != DsReadB96TrB6 {
		e.fail(slot, "a tuple must start at an even register on this chip")
	}
	return n
}

var expected = [16]string{
	0: "the instruction has no such operand", InSGPR: "must be a scalar register", InVGPR: "must be a VGPR",
	InAGPR: "must be an AGPR", InConst: "must be a constant", InVGPR | InAGPR: "must be a VGPR or an AGPR",
	InSGPR | InVGPR:                    "must be a scalar register or a VGPR",
	InSGPR | InAGPR:                    "must be a scalar register or an AGPR",
	InSGPR | InVGPR | InAGPR:           "must be a register",
	InConst | InSGPR:                   "must be a scalar register or a constant",
	InConst | InVGPR:                   "must be a VGPR or a constant",
	InConst | InAGPR:                   "must be an AGPR or a constant",
	InConst | InVGPR | InAGPR:          "must be a VGPR, an AGPR or a constant",
	InConst | InSGPR | InVGPR:          "must be a scalar register, a VGPR or a constant",
	InConst | InSGPR | InAGPR:          "must be a scalar register, an AGPR or a constant",
	InConst | InSGPR | InVGPR | InAGPR: "must be a register or a constant",
}

func wrongSize(size int) string {
	sizes := [...]string{"must be off", "must be one register", "must be 2 registers", "must be 3 registers", "must be 4 registers",
		8: "must be 8 registers", 16: "must be 16 registers", 33: ""}
	if problem := sizes[min(size, 33)]; problem != "" {
		return problem
	}
	return "has the wrong number of registers"
}

func (e *encoder) constant(slot int, o *Operand, t Type, literals bool) uint32 {
	if e.repeatsInline() && o.Bits != 0 {
		e.require(!e.IsInline(t, o.Bits) && !e.IsInline(F16, o.Bits>>16) || o.Mods&Literal != 0, slot, "the constant must be a register on this chip")
	}
	if o.Mods&Literal == 0 {
		if code := e.inlineCode(t, o.Bits); code != codeLiteral {
			return code
		}
	}
	e.require(literals, slot, "must be an inline constant: there is no room for a literal here")
	e.literal(slot, o, t)
	return codeLiteral
}

func (e *encoder) literal(slot int, o *Operand, t Type) {
	word, ok := literalOf(t, e.rule(slot).has(signed), o.Bits)
	if o.Mods&HighOnes != 0 && t == I16 {
		word |= 0xffff0000
	}
	e.require(o.Kind == Constant, slot, expected[InConst])
	e.require(ok, slot, "the constant does not fit in the operand's 32-bit literal")
	e.require(e.extras == 0 || e.extra[0] == word, slot, "an instruction can have only one literal")
	e.require(e.extras == 0 || e.literalWidth == max(t.Width(), 32) || !e.info.Format.IsVALU(), slot, "operands of different sizes cannot share a literal")
	e.extra[0], e.extras, e.literalWidth = word, 1, max(t.Width(), 32)
}

// put encodes the operand in a slot, which may be any source, into the field b.
func (e *encoder) put(b Bits, slot int, literals bool) {
	code := e.operand(slot, literals)
	if b.Width < 7 {
		e.require(code < 128, slot, "the register cannot be an address")
		code >>= 7 - b.Width
	} else if b.Width == 7 || slot < Src0 {
		e.require(code < 128 || code >= codeVGPR, slot, "the operand must be a register that can be written")
	}
	e.w.Put(b, code)
}

func (e *encoder) putImm(b Bits, lo, hi int32) {
	e.require(e.in.Imm >= lo && e.in.Imm <= hi, ImmSlot, "the immediate or offset is out of range")
	e.w.Put(b, uint32(e.in.Imm))
}

func (e *encoder) scalarALU() {
	fixed := e.constSlot()
	for slot := range slotsIn(e.shape.used) {
		if slot == fixed {
			e.literal(slot, e.in.Operand(slot), e.typeOf(slot))
		} else {
			e.put(e.layout.Slots[min(slot, Src1)], slot, e.rule(slot).has(literal) || fixed != NoSlot)
		}
	}
	switch b := e.immField(); e.shape.imm {
	case NoImm:
	case ImmBranch:
		e.putImm(b, -1<<15, 1<<15-1)
	case ImmGPRIndex:
		e.putImm(b, 0, 15)
	default:
		e.putImm(b, -1<<15*int32(b.Width/16), 1<<b.Width-1)
	}
}
