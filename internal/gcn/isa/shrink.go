package isa

// Shrink turns a Long VALU instruction into Short, or LongDPP into DPP, where its operands allow, and
// reports whether it did. It exchanges the first two sources if that helps, and turns a multiply-add into
// the form that accumulates or that holds a literal.
func (s Set) Shrink(in *Inst) bool {
	if !in.Form.isLong() || in.Flags&Clamp != 0 || in.Omod != 0 {
		return false
	}
	if forms := shortMultiplyAdd(in.Op); forms[0] != 0 && in.Form == Long {
		return s.shrinkMultiplyAdd(in, forms)
	}
	return s.shrinkTo(in, in.Op, false) || in.Form == Long && s.shrinkTo(in, in.Op.Info().Swapped, true)
}

// shortMultiplyAdd returns the operations that compute the same as op: with the result as the addend, a
// literal addend, and a literal factor.
func shortMultiplyAdd(op Op) [3]Op {
	switch op {
	case VFmaF32:
		return [3]Op{VFmacF32, VFmaakF32, VFmamkF32}
	case VMadF32:
		return [3]Op{VMacF32, VMadakF32, VMadmkF32}
	case VFmaF64:
		return [3]Op{VFmacF64}
	}
	return [3]Op{}
}

func (s Set) shrinkMultiplyAdd(in *Inst, forms [3]Op) bool {
	isLiteral := func(i int) bool { return in.Src[i].IsConst() && !s.IsInline(F32, in.Src[i].Bits) }
	var op Op
	switch {
	case in.Src[2] == in.Dst[0]:
		op = forms[0]
	case isLiteral(2):
		op = forms[1]
	case isLiteral(0) || isLiteral(1):
		return s.shrinkTo(in, forms[2], !isLiteral(1)) // the second source takes the one literal, even for an inline constant
	}
	return s.shrinkTo(in, op, false) || s.shrinkTo(in, op, true)
}

// shrinkTo makes in the operation op in the short form, with its first two sources exchanged if swap is
// set, provided that the result can be encoded.
func (s Set) shrinkTo(in *Inst, op Op, swap bool) bool {
	form := Short
	if in.Form != Long {
		form = in.Form - LongDPP + DPP
	}
	v := view{in: in}
	if !v.look(s, op, form) || v.form != form {
		return false
	}
	src := [3]*Operand{&in.Src[0], &in.Src[1], &in.Src[2]}
	opSel := in.OpSel
	if swap {
		src[0], src[1] = src[1], src[0]
		opSel = opSel&^3 | opSel&1<<1 | opSel>>1&1
	}
	if !v.fitsShort(src, opSel) {
		return false
	}
	in.Op, in.Form, in.OpSel = op, form, opSel
	in.Src[0], in.Src[1] = *src[0], *src[1]
	return true
}

// fitsShort checks what a short form demands beyond the Long one.
func (v *view) fitsShort(src [3]*Operand, opSel uint8) bool {
	for slot, o := range [...]*Operand{&v.in.Dst[0], &v.in.Dst[1], src[0], src[1], src[2]} {
		if !v.uses(slot) {
			continue
		}
		r, ok := v.rule(slot), true
		switch {
		case r.Type == Mask:
			ok = o.IsReg() && o.Reg == VCC
		case slot == v.constSlot():
			ok = o.IsConst()
		case slot > Src0 && r.Files&InVGPR != 0:
			ok = o.IsVGPR()
		case o.IsScalar():
			ok = r.Files&InSGPR != 0
		}
		if v.namesHalf(slot) && o.IsVGPR() {
			ok = ok && o.Reg < VGPR(128)
			opSel &^= opSelBit(slot) & v.shape.halves()
		}
		if !ok || o.Mods&^spellings != 0 && o.Mods&^spellings&^v.mods(slot) != 0 {
			return false
		}
	}
	return opSel == 0
}
