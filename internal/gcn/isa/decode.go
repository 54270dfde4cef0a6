package isa

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

// The errors of Decode.
var (
	ErrTruncated = errors.New("the code ends within an instruction")
	ErrInvalid   = errors.New("not an instruction of this chip")
)

// A decoder takes one instruction apart.
type decoder struct {
	view
	bytes      []byte
	size       int // of what has been read; more than len(bytes) if they ran out
	w          Word
	word       uint32 // the literal
	hasLiteral bool
	bad        bool
}

// Decode reads the instruction at the start of code into in, and returns its size. Constants get the
// values that the hardware reads, and tied sources are filled in. Bits that the instruction does not use
// are ignored.
func (s Set) Decode(code []byte, in *Inst) (size int, err error) {
	*in = Inst{}
	d := decoder{view: view{Set: s, in: in}, bytes: code}
	d.decode()
	switch {
	case d.size > len(code):
		return 0, ErrTruncated
	case d.bad:
		return 0, ErrInvalid
	}
	return d.size, nil
}

func (d *decoder) next() uint32 {
	if d.size += 4; d.size > len(d.bytes) {
		return 0
	}
	return binary.LittleEndian.Uint32(d.bytes[d.size-4:])
}

func (d *decoder) literal() uint32 {
	if !d.hasLiteral {
		d.word, d.hasLiteral = d.next(), true
	}
	return d.word
}

func (s Set) opAt(c code) Op {
	i, _ := slices.BinarySearchFunc(byCode[:], c, func(e codeEntry, c code) int { return cmp.Compare(e.code, c) })
	for ; i < len(byCode) && byCode[i].code == c; i++ {
		if r := s.row(byCode[i].op); r != nil && (r.short == c || r.long == c) {
			return byCode[i].op
		}
	}
	return 0
}

func (d *decoder) decode() {
	in := d.in
	d.w[0] = uint64(d.next())
	enc := EncodingOf(d.family, uint32(d.w[0]))
	l := layouts[enc][d.family]
	if d.bad = l == nil; d.bad {
		return
	}
	for at := d.size; at < l.Size; at += 4 {
		d.w.Put(Bits{uint8(8 * at), 32}, d.next())
	}
	if enc == EncVOPD {
		d.layout = l
		d.dual()
		return
	}
	in.Op, in.Form = d.opAt(code(enc)<<opcodeBits|code(l.Opcode(&d.w))), d.formOf(enc, l)
	if d.bad = !d.look(d.Set, in.Op, in.Form); d.bad {
		return
	}
	for _, b := range l.Flags {
		if d.w.Get(Bits{b.Pos, 1}) != 0 {
			in.Flags |= b.Flag & d.shape.flags
		}
	}
	for _, b := range l.Fields {
		if d.hasField(b.Field) {
			in.Control = in.Control.With(b.Field, d.w.Get(b.Bits))
		}
	}
	switch f := d.info.Format; {
	case f.IsSALU():
		d.scalarALU()
	case f.IsVALU():
		d.vectorALU()
	default:
		d.memory()
	}
	if d.info.Has(Tied) {
		in.Src[d.info.TiedSrc] = in.Dst[0]
	}
}

func (d *decoder) formOf(enc Encoding, l *Layout) Form {
	switch src := d.w.Get(l.Slots[Src0]); enc {
	case EncVOP1, EncVOP2, EncVOPC:
		switch src {
		case codeSDWA:
			return SDWA
		case codeDPP:
			return DPP
		case codeDPP8, codeDPP8Fetch:
			return DPP8
		}
	case EncVOP3, EncVOP3P, EncVINTERP:
		switch {
		case d.family >= GFX11 && src == codeDPP:
			return LongDPP
		case d.family >= GFX11 && (src == codeDPP8 || src == codeDPP8Fetch):
			return LongDPP8
		}
		return Long
	}
	return Short
}

// source returns the operand that a source code stands for.
func (d *decoder) source(code uint32, t Type, size int, signed bool) Operand {
	if code >= codeVGPR {
		d.bad = d.bad || int(code-codeVGPR)+size > NumVGPRs
		return R(VGPR(int(code-codeVGPR)), size)
	}
	if code == codeLiteral {
		o := C(literalValue(t, signed, d.literal()))
		if d.IsInline(t, o.Bits) {
			o.Mods = Literal
		} else if t == I16 && d.word>>15 == 0x1ffff {
			o.Mods = HighOnes
		}
		return o
	}
	if bits, ok := d.inlineValue(t, code); ok {
		return C(bits)
	}
	reg, ok := d.scalarReg(code)
	_, problem := d.scalarCode(reg, size)
	d.bad = d.bad || !ok || problem != ""
	return R(reg, size)
}

// set fills a slot from a source code. acc chooses AGPRs where the slot takes both kinds of vector register.
func (d *decoder) set(slot int, code uint32, acc bool) {
	r := d.rule(slot)
	o := d.source(code, d.typeOf(slot), d.sizeOf(slot), r.has(signed))
	if o.IsConst() && code != codeLiteral && d.repeatsInline() {
		o.Bits = o.Bits & 0xffff * 0x10001
	}
	if o.IsVGPR() && r.Files&InAGPR != 0 && (acc || r.Files&InVGPR == 0) {
		o.Reg += AGPR0 - VGPR0
	}
	d.bad = d.bad || o.IsConst() && r.Files&InConst == 0 || o.IsVGPR() && r.Files&InVGPR == 0 ||
		o.IsScalar() && r.Files&InSGPR == 0 && o.Reg != LDSDirect || slot < Src0 && o.IsScalar() && code >= 128
	*d.in.Operand(slot) = o
}

// codeAt returns the source code that the field b holds for a slot.
func (d *decoder) codeAt(b Bits, slot int) uint32 {
	code := d.w.Get(b)
	switch {
	case b.Width < 7:
		return code << (7 - b.Width)
	case b.Width == 8 && d.rule(slot).Files&(InVGPR|InAGPR) != 0:
		return code + codeVGPR
	}
	return code
}

func (d *decoder) getAll(slots ...int) {
	for _, slot := range slots {
		if d.uses(slot) && d.sizeOf(slot) > 0 {
			d.set(slot, d.codeAt(d.layout.Slots[slot], slot), d.w.Get(d.layout.Acc) != 0)
		}
	}
}

func (d *decoder) fixedLiteral(slot int) {
	*d.in.Operand(slot) = C(literalValue(d.typeOf(slot), false, d.literal()))
}

func (d *decoder) scalarALU() {
	for slot := range slotsIn(d.shape.used) {
		if slot == d.constSlot() {
			d.fixedLiteral(slot)
		} else {
			d.set(slot, d.w.Get(d.layout.Slots[min(slot, Src1)]), false)
		}
	}
	switch imm := d.w.Get(d.immField()); d.shape.imm {
	case NoImm:
	case ImmBranch, ImmSigned:
		d.in.Imm = int32(int16(imm))
	default:
		d.in.Imm = int32(imm)
	}
}

func (d *decoder) memory() {
	in, l := d.in, d.layout
	if d.shape.imm != NoImm {
		in.Imm = int32(d.w.Get(l.Imm))
		if lo, _ := d.offsetRange(); lo < 0 {
			in.Imm = int32(signExtend(uint64(in.Imm), int(l.Imm.Width)))
		}
	}
	switch d.info.Format {
	case SMEM:
		d.scalarMemory()
	case DS, LDSDIR:
		d.getAll(Dst0, Src0, Src1, Src2)
	case MUBUF, MTBUF:
		d.data(Src1)
		d.getAll(Src0, Src2, Src3)
	case MIMG:
		d.image()
	case EXP:
		d.export()
	default:
		d.flat()
	}
}

// data reads the result, if there is one, and the data in the slot source.
func (d *decoder) data(source int) {
	if !d.mayReturn() || d.returns() {
		d.getAll(Dst0)
	}
	d.getAll(source)
}

func (d *decoder) scalarMemory() {
	in, l := d.in, d.layout
	if d.rule(Src2).Files == InConst {
		in.Src[2] = C(uint64(d.w.Get(l.Slots[Src2])))
	} else {
		d.data(Src2)
	}
	d.getAll(Src0)
	switch soffset := d.w.Get(l.Slots[Src1]); {
	case d.shape.imm == NoImm:
	case d.family >= GFX10:
		if soffset != d.nullCode() {
			d.getAll(Src1)
		}
	case d.family >= GFX9 && d.w.Get(smemBoth) != 0:
		d.getAll(Src1)
		if d.w.Get(smemImm) == 0 {
			in.Imm = 0
		} else if in.Imm == 0 {
			in.Src[1].Mods = Literal
		}
	case d.family >= GFX8:
		if d.w.Get(smemImm) == 0 {
			in.Imm = 0
			d.set(Src1, d.w.Get(smemSOffset), false)
		}
	case d.w.Get(smrdImm) != 0:
		in.Imm *= 4
	case soffset == codeLiteral && d.family == GFX7:
		in.Imm = int32(d.literal() % farDwords * 4)
		d.field(FarOffset, d.word/farDwords)
	default:
		in.Imm = 0
		d.getAll(Src1)
	}
}

func (d *decoder) flat() {
	saddr := d.w.Get(d.layout.Slots[Src2])
	hasSAddr := saddr != d.offCode() && saddr != codeOff
	if hasSAddr {
		d.getAll(Src2)
	}
	vaddr := true
	if d.layout.SVE.Width > 0 {
		vaddr = d.w.Get(d.layout.SVE) != 0
	} else if d.enc == EncSCRATCH {
		vaddr = saddr == d.offCode()
	}
	if vaddr {
		d.getAll(Src0)
	}
	d.data(Src1)
}

func (d *decoder) export() {
	for i := range 4 {
		enable := uint32(1) << i
		if d.in.Flags&Compr != 0 {
			enable = 3 << (2 * i)
		}
		if d.w.Get(exportEnable)&enable != 0 {
			d.getAll(Src0 + i)
		}
	}
}
