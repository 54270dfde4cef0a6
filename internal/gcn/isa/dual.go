package isa

import (
	"slices"
	"strings"
)

// An instruction in VOPD form issues two operations, X and Y. Op, Dst[0], Src[0] and Src[1] are X's;
// Control, Dst[1], Src[2] and Src[3] are Y's; Imm is the constant of v_fmaak and v_fmamk. Pair and Halves
// hide this.

// dualOps lists the operations by their opcode. X has the first 14 only.
var dualOps = [...]Op{
	VFmacF32, VFmaakF32, VFmamkF32, VMulF32, VAddF32, VSubF32, VSubrevF32, VMulLegacyF32, VMovB32, VCndmaskB32,
	VMaxF32, VMinF32, VDot2cF32F16, VDot2cF32Bf16, 16: VAddU32, VLshlrevB32, VAndB32,
}

const numDualX = 14

func (s Set) dualOpcode(op Op) int {
	if s.family < GFX11 || s.maskSize != 1 || op == 0 {
		return -1
	}
	return slices.Index(dualOps[:], op)
}

// CanPair reports whether op can be half of a pair, on a chip that has pairs.
func (op Op) CanPair() bool {
	switch op { // dualOps, but quicker
	case VFmacF32, VFmaakF32, VFmamkF32, VMulF32, VAddF32, VSubF32, VSubrevF32, VMulLegacyF32, VMovB32, VCndmaskB32,
		VMaxF32, VMinF32, VDot2cF32F16, VDot2cF32Bf16, VAddU32, VLshlrevB32, VAndB32:
		return true
	}
	return false
}

// SameBanks reports whether x and y read some source from one bank of VGPRs, which as a rule forbids a pair.
func SameBanks(x, y *Inst) bool {
	for i, banks := range [3]Reg{3, 3, 1} {
		if a, b := &x.Src[i], &y.Src[i]; a.IsVGPR() && b.IsVGPR() && (a.Reg^b.Reg)&banks == 0 {
			return true
		}
	}
	return false
}

// appendDualName appends the mnemonic of op as half of a pair.
func (s Set) appendDualName(buf []byte, op Op) []byte {
	name := s.Name(op)
	if rest, ok := strings.CutPrefix(op.String(), "v_dot2c"); ok {
		return append(append(buf, "v_dual_dot2acc"...), rest...)
	}
	return append(append(buf, "v_dual"...), strings.TrimPrefix(name, "v")...)
}

// dualSources returns which of an operation's sources is its VGPR field, and which its constant, or -1.
func dualSources(op Op) (vgpr, constant int) {
	switch op {
	case VFmamkF32:
		return 2, 1
	case VFmaakF32:
		return 1, 2
	}
	return 1, -1
}

// Pair returns the instruction that issues x and y at once, each reading the registers as they were before
// either. It reports false unless the chip can encode that.
func (s Set) Pair(x, y *Inst) (Inst, bool) {
	in, problem := s.pair(x, y)
	return in, problem == "" && s.Encodable(&in)
}

func (s Set) pair(x, y *Inst) (in Inst, problem string) {
	in = Inst{Op: x.Op, Form: VOPD, Control: Control(y.Op)}
	constants := 0
	for i, h := range [2]*Inst{x, y} {
		vgpr, constant := dualSources(h.Op)
		in.Dst[i], in.Src[2*i], in.Src[2*i+1] = h.Dst[0], h.Src[0], h.Src[vgpr]
		if constant >= 0 {
			k := h.Src[constant]
			if !k.IsConst() || !F32.holds(k.Bits) || constants > 0 && in.Imm != int32(k.Bits) {
				problem = "a pair can have only one literal"
			}
			in.Imm, constants = int32(k.Bits), constants+1
		}
		third := h.Src[2]
		if h.Op == VCndmaskB32 && third != R(VCC, 1) || h.Op.Info().Has(Tied) && third.Kind != None && third != h.Dst[0] ||
			h.Form > Long || h.Flags != 0 || h.Omod != 0 || h.OpSel != 0 || third.Mods != 0 {
			problem = "the halves of a pair take no modifiers, and no mask but VCC"
		}
	}
	return in, problem
}

// Halves returns the two operations of an instruction in VOPD form, in Short form.
func (in *Inst) Halves() (x, y Inst) {
	x.Op, y.Op = in.Op, Op(in.Control)
	for i, h := range [2]*Inst{&x, &y} {
		vgpr, constant := dualSources(h.Op)
		h.Dst[0], h.Src[0], h.Src[vgpr] = in.Dst[i], in.Src[2*i], in.Src[2*i+1]
		switch {
		case constant >= 0:
			h.Src[constant] = C(uint64(uint32(in.Imm)))
		case h.Op == VCndmaskB32:
			h.Src[2] = R(VCC, 1)
		case h.Op.Info().Has(Tied):
			h.Src[2] = h.Dst[0]
		}
	}
	return x, y
}

// lookDual prepares v for the operands of one half. Not every half exists as an instruction of its own,
// but all have the operands of v_add_f32.
func (v *view) lookDual(s Set) { v.look(s, VAddF32, Short) }

func (e *encoder) dual(s Set, in *Inst) {
	var halves [2]Inst
	halves[0], halves[1] = in.Halves()
	x, y := &halves[0], &halves[1]
	opX, opY := s.dualOpcode(x.Op), s.dualOpcode(y.Op)
	if opX < 0 || opX >= numDualX || opY < 0 {
		e.fail(NoSlot, "this chip cannot pair these instructions in this wave size")
		return
	}
	l := layouts[EncVOPD][s.family]
	e.size = l.Size
	l.PutOpcode(&e.w, uint32(opX|opY<<l.Op.Width))
	e.lookDual(s)
	for i := range halves {
		h, dst, first, second := &halves[i], Dst0+i, Src0+2*i, Src1+2*i
		e.w.Put(l.Slots[dst], e.dualVGPR(dst)>>i)
		if h.Op != VMovB32 {
			e.w.Put(l.Slots[second], e.dualVGPR(second))
		}
		switch o := in.Operand(first); {
		case o.IsConst():
			e.w.Put(l.Slots[first], e.constant(first, o, h.Op.Info().Src[0].Type, true))
		case o.IsScalar():
			code, problem := s.scalarCode(o.Reg, 1)
			e.require(problem == "" && o.Size == 1, first, "must be one scalar register that this chip has")
			e.w.Put(l.Slots[first], code)
		default:
			e.w.Put(l.Slots[first], codeVGPR+e.dualVGPR(first))
		}
		if _, constant := dualSources(h.Op); constant >= 0 {
			e.literal(second, &h.Src[constant], F32)
		}
		for j, o := range h.Src {
			if j == 2 && h.Op == VCndmaskB32 {
				o.Size = 2 // the mask is read apart from vcc_lo as a number
			}
			e.read(&o)
			e.require(o.Mods&^spellings == 0, first, "the halves of a pair take no modifiers")
		}
	}
	e.require(e.busUse+e.extras <= 2, NoSlot, "too many scalar registers and literals for the constant bus")
	e.require((x.Dst[0].Reg^y.Dst[0].Reg)&1 != 0, Dst1, "one result must be in an even register and the other in an odd one")
	// On gfx12, the second of two moves reads through the port of the third source.
	moves := s.family == GFX12 && x.Op == VMovB32 && y.Op == VMovB32
	e.require(moves || !SameBanks(x, y), Src2, "the halves read a source from the same VGPR bank")
}

func (e *encoder) dualVGPR(slot int) uint32 {
	o := e.in.Operand(slot)
	e.require(o.IsVGPR() && o.Size == 1, slot, "must be one VGPR")
	return uint32(o.Reg & 255)
}

func (d *decoder) dual() {
	in, l := d.in, d.layout
	opcodes := [2]uint32{d.w.Get(l.Op), d.w.Get(l.OpHi)}
	var ops [2]Op
	for i, opcode := range opcodes {
		if int(opcode) >= len(dualOps) || d.dualOpcode(dualOps[opcode]) < 0 {
			d.bad = true
			return
		}
		ops[i] = dualOps[opcode]
	}
	in.Op, in.Control, in.Form = ops[0], Control(ops[1]), VOPD
	x := d.w.Get(l.Slots[Dst0])
	in.Dst = [2]Operand{R(VGPR(int(x)), 1), R(VGPR(int(d.w.Get(l.Slots[Dst1])<<1|^x&1)), 1)}
	for i, op := range ops {
		in.Src[2*i] = d.source(d.w.Get(l.Slots[Src0+2*i]), op.Info().Src[0].Type, 1, false)
		if op != VMovB32 {
			in.Src[2*i+1] = R(VGPR(int(d.w.Get(l.Slots[Src1+2*i]))), 1)
		}
		if _, constant := dualSources(op); constant >= 0 {
			in.Imm = int32(d.literal())
		}
	}
}

// dualOperands returns how many sources the text of one half has.
func dualOperands(op Op) int {
	_, constant := dualSources(op)
	return 2 + count(constant >= 0) - count(op == VMovB32)
}
