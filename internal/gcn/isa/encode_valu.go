package isa

import "slices"

func (e *encoder) vectorALU() {
	in := e.in
	if e.enc == EncVINTRP {
		e.shortInterp()
	} else if e.form.isLong() {
		e.long()
	} else {
		e.short()
	}
	if e.form.isDPP() {
		e.dpp()
	}
	switch in.Op {
	case VReadlaneB32, VReadfirstlaneB32:
		e.require(in.Dst[0].Reg != M0, Dst0, "the result cannot go to M0")
	case VAlignbitB32, VAlignbyteB32:
		e.require(e.family < GFX11 || in.Src[2].Bits <= 0xffff, Src2, "must fit in 16 bits on this chip")
	}
	if in.OpSelHi != 0 && !e.shape.has(takesOpSelHi) && e.enc != EncVOP3P {
		e.fail(NoSlot, "the instruction does not take op_sel_hi")
	}
	if in.Control != 0 {
		e.require(in.Control&^e.controlMask() == 0, NoSlot, "the instruction has a modifier that it does not take in this form")
	}
	e.checkBus()
}

// controlMask returns the bits of Control that a vector operation may have set.
func (v *view) controlMask() (mask Control) {
	add := func(has bool, fields ...Field) {
		for _, f := range fields {
			if has {
				mask = mask.With(f, f.Max())
			}
		}
	}
	add(v.form == SDWA, DstSel, DstUnused, Src0Sel, Src1Sel)
	add(v.form.isDPP(), DPPCtrl, bothMasks)
	add(v.form.isDPP8(), LaneSel)
	add(v.info.Format == VINTRP && v.enc != EncVINTERP, bothAttr)
	add(v.enc == EncVINTERP, WaitExp)
	add(v.shape.has(takesBitOp3), BitOp3)
	add(v.shape.has(takesIndexKey), IndexKey)
	add(v.shape.has(takesCBSZ), CBSZ)
	add(v.shape.has(takesABID), ABID)
	add(v.shape.has(takesBLGP|takesNegList), BLGP)
	return mask
}

// read notes that the instruction reads o, which uses the constant bus if it is a scalar register.
func (e *encoder) read(o *Operand) {
	if !o.IsScalar() || o.Reg == Null || o.Reg == LDSDirect || o.Reg == M0 && e.shape.has(noBus) {
		return
	}
	if tuple := uint16(o.Size)<<8 | uint16(o.Reg); e.busUse < len(e.bus) && !slices.Contains(e.bus[:e.busUse], tuple) {
		e.bus[e.busUse] = tuple
		e.busUse++
	}
}

func (e *encoder) checkBus() {
	for i := range e.in.Src {
		if e.in.Src[i].IsScalar() && e.uses(Src0+i) {
			e.read(&e.in.Src[i])
		}
	}
	if e.info.Has(ReadsVCC) {
		e.read(new(R(VCC, e.MaskSize())))
	}
	if e.info.Has(ReadsM0) && e.info.Format == VALU {
		e.read(new(R(M0, 1)))
	}
	e.require(e.busUse+e.extras <= e.busLimit(e.shape), NoSlot,
		"too many scalar registers and literals for the constant bus: move one to a VGPR")
}

func (s Set) busLimit(sh *shape) int { return 1 + count(s.family >= GFX10 && !sh.has(narrowBus)) }

// BusLimit returns how many different scalar registers and literals the vector operation op can read,
// counting a mask and an implicit VCC or M0.
func (s Set) BusLimit(op Op) int {
	if r := s.row(op); r != nil {
		return s.busLimit(&shapes[r.shape])
	}
	return 0
}

// shortOperand returns the code of an operand in a Short form, where a half register has its own number.
func (e *encoder) shortOperand(slot int, literals bool) uint32 {
	code := e.operand(slot, literals)
	if e.family < GFX11 {
		return code
	}
	high := e.in.OpSel&opSelBit(slot) != 0
	if code >= codeVGPR && e.namesHalf(slot) {
		e.require(code < codeVGPR+128, slot, "the short form reaches halves of v0 to v127 only")
		return code | uint32(count(high))<<7
	}
	e.require(!high, slot, "the short form cannot choose a half of this operand")
	return code
}

func (e *encoder) short() {
	in, l := e.in, e.layout
	e.require(in.Omod == 0 || e.form == SDWA, NoSlot, "this form has no output modifier")
	e.require(in.OpSel == 0 || in.OpSel&^e.shape.halves() == 0, NoSlot, "this form has no op_sel")
	fixed := e.constSlot()
	for slot := range slotsIn(e.shape.used) {
		switch o := in.Operand(slot); {
		case slot == fixed:
			e.literal(slot, o, e.typeOf(slot))
		case e.rule(slot).Type == Mask:
			if slot == Dst0 && e.form == SDWA && e.family >= GFX9 && o.Reg != VCC {
				e.put(sdwaSDst, slot, false)
				e.w.Put(sdwaHasSDst, 1)
			} else if !o.IsReg() || o.Reg != VCC || o.Size != e.maskSize {
				e.fail(slot, "must be VCC, of the wave's size, in this form")
			}
		case slot == Dst0:
			code := e.shortOperand(slot, false)
			e.require(code < 128 || code >= codeVGPR, slot, "the operand must be a register that can be written")
			e.w.Put(l.Slots[Dst0], code)
		case e.form == SDWA:
			e.sdwaSource(slot)
		case slot == Src0 && e.form == Short:
			e.w.Put(l.Slots[Src0], e.shortOperand(slot, true))
		case slot == Src0: // in the DPP dword
		default:
			code := e.shortOperand(slot, false)
			e.require(code >= codeVGPR || e.rule(slot).Files&InVGPR == 0, slot, "must be a VGPR in this form")
			e.w.Put(l.Slots[Src1], code)
		}
	}
	if e.form == SDWA {
		e.sdwa()
	}
}

func (e *encoder) sdwaSource(slot int) {
	o, f := e.in.Operand(slot), &sdwaSources[slot-Src0]
	code := e.operand(slot, false)
	e.require(code >= codeVGPR || e.family >= GFX9, slot, "must be a VGPR in SDWA on this chip")
	e.w.Put([2]Bits{sdwaSrc0, e.layout.Slots[Src1]}[slot-Src0], code)
	e.w.Put(f.scalar, uint32(count(code < codeVGPR)))
	e.w.Put(f.sext, uint32(count(o.Mods&Sext != 0)))
	e.w.Put(f.neg, uint32(count(o.Mods&Neg != 0)))
	e.w.Put(f.abs, uint32(count(o.Mods&Abs != 0)))
	e.w.Put(f.sel, e.in.Control.Get(f.field))
	e.require(e.in.Control.Get(f.field) <= SelDword, slot, "there is no such part of a register")
}

// sdwaOutputs reports whether an SDWA operation has dst_sel, clamp and an output modifier.
func (v *view) sdwaOutputs() (sel, clamp, omod bool) {
	return v.hasSDWADst(), v.uses(Dst0) && (v.enc != EncVOPC || v.family == GFX8), v.family >= GFX9 && v.rule(Dst0).Type.IsFloat()
}

func (e *encoder) sdwa() {
	in := e.in
	e.size = 8
	e.w.Put(e.layout.Slots[Src0], codeSDWA)
	sel, clamp, omod := e.sdwaOutputs()
	if sel {
		e.w.Put(sdwaDstSel, in.Control.Get(DstSel))
		e.w.Put(sdwaUnused, in.Control.Get(DstUnused))
		e.require(in.Control.Get(DstSel) <= SelDword && in.Control.Get(DstUnused) <= UnusedPreserve, Dst0, "there is no such part of a register")
		e.require(!e.info.Has(Tied) || in.Control.Get(DstSel) == SelDword, Dst0, "an accumulating instruction writes the whole register")
	} else if e.enc != EncVOPC && e.uses(Dst0) {
		e.w.Put(sdwaDstSel, SelDword)
	}
	if clamp {
		e.w.Put(sdwaClamp, e.take(Clamp))
	}
	e.require(in.Omod == 0 || omod, NoSlot, "the instruction takes no output modifier in SDWA on this chip")
	e.w.Put(sdwaOmod, uint32(in.Omod))
}

// dpp adds the dword that holds the first source and how lanes read it.
func (e *encoder) dpp() {
	in := e.in
	var w Word
	if e.uses(Src0) {
		code := e.operand(Src0, false)
		if !e.form.isLong() {
			code = e.shortOperand(Src0, false)
		}
		e.require(code >= codeVGPR, Src0, "must be a VGPR in DPP")
		w.Put(dppSrc0, code)
	}
	marker := uint32(codeDPP)
	if e.form.isDPP8() {
		marker = codeDPP8 + e.take(FetchInactive)
		w.Put(dppLanes, in.Control.Get(LaneSel))
	} else {
		ctrl := in.Control.Get(DPPCtrl)
		e.require(e.dppControl(ctrl) != nil, NoSlot, "this chip has no such DPP control")
		e.require(e.rule(Src0).Size < 2 && e.rule(Dst0).Size < 2 || ctrl&^15 == RowShare, NoSlot, "64-bit DPP takes only row_newbcast")
		w.Put(dppCtrl, ctrl)
		w.Put(dppMasks, in.Control.Get(bothMasks))
		w.Put(dppBound, e.take(BoundCtrl))
		if e.family >= GFX10 {
			w.Put(dppFetch, e.take(FetchInactive))
		}
	}
	if e.form == DPP {
		negAbs := func(m Mods) uint32 { return uint32(m&(Neg|Abs)) | uint32(count(m&Sext != 0)) }
		w.Put(dppMods, negAbs(in.Src[0].Mods)|negAbs(in.Src[1].Mods)<<2)
	}
	e.w.Put(e.layout.Slots[Src0], marker)
	e.w.Put(Bits{uint8(8 * e.size), 32}, uint32(w[0]))
	e.size += 4
}

// fieldShift is 1 where an attribute takes the field of the first source, and the sources move up.
func (v *view) fieldShift() int { return count(v.info.Format == VINTRP && v.enc == EncVOP3) }

func (e *encoder) long() {
	in, l, shift := e.in, e.layout, e.fieldShift()
	for slot := range Src0 {
		if e.uses(slot) {
			e.put(l.Slots[slot], slot, false)
		}
	}
	if o := in.Dst[0]; o.IsScalar() && e.info.Has(Transcendental) {
		e.require(o.Reg&^1 != Exec, Dst0, "the result cannot go to EXEC")
	}
	if !e.uses(Dst0) && e.info.Has(WritesExec) {
		e.w.Put(l.Slots[Dst0], uint32(Exec))
	}
	var neg, abs uint32
	for i := range 3 {
		slot, o := Src0+i, &in.Src[i]
		if !e.uses(slot) {
			continue
		}
		neg |= uint32(count(o.Mods&(Neg|Sext) != 0)) << (i + shift)
		abs |= uint32(count(o.Mods&(Abs|NegHi) != 0)) << (i + shift)
		if e.form == Long || i > 0 {
			e.w.Put(l.Slots[slot+shift], e.operand(slot, e.form == Long && e.rule(slot).has(literal) && e.typeOf(slot) == e.rule(slot).Type))
		}
	}
	if e.form != Long && e.uses(Src1) && !e.is(gEnd-g1150) {
		e.require(in.Src[1].IsVGPR(), Src1, "must be a VGPR in DPP on this chip")
	}
	if e.form != Long && e.enc == EncVOP3P {
		e.require(in.Src[1].IsVGPR() && in.Src[2].IsVGPR(), NoSlot, "every source must be a VGPR in DPP")
	}
	e.w.Put(vop3Neg, neg)
	e.w.Put(vop3Abs, abs)
	if in.OpSel != 0 {
		e.require(in.OpSel&^(e.shape.opSel|e.vectorHalves()) == 0, NoSlot, "the instruction does not take that op_sel on this chip")
		e.w.Put(vop3OpSel, uint32(in.OpSel))
	}
	if in.Omod != 0 {
		e.require(e.shape.has(takesOmod) && in.Omod <= Div2, NoSlot, "the instruction takes no output modifier")
		e.w.Put(vop3Omod, uint32(in.Omod))
	}
	switch {
	case e.enc == EncVOP3P:
		e.packed()
	case shift != 0:
		e.w.Put(vop3Attr, in.Control.Get(bothAttr))
		if e.shape.flags&High != 0 {
			e.w.Put(vop3High, e.take(High))
		}
		if e.shape.imm == ImmParam {
			e.putImm(l.Slots[Src1], 0, 2)
		}
	case e.shape.has(takesBitOp3):
		table := in.Control.Get(BitOp3)
		e.w.Put(vop3Neg, table)
		e.w.Put(vop3Abs, table>>3)
		e.w.Put(vop3Omod, table>>6)
	}
}

// isMFMA reports whether the operation has the fields of a matrix operation of gfx908 and its successors.
func (v *view) isMFMA() bool { return v.info.Has(Matrix) && v.family < GFX10 }

// opSelHiMask returns the bits of OpSelHi that mean something.
func (v *view) opSelHiMask() uint8 { return v.sources() * uint8(count(v.shape.has(takesOpSelHi))) }

func (e *encoder) packed() {
	in := e.in
	if e.isMFMA() {
		e.require(!e.shape.has(sizedByFormat) || max(in.Control.Get(CBSZ), in.Control.Get(BLGP)) <= 4, NoSlot, "there is no such matrix format")
		e.w.Put(matrixCBSZ, in.Control.Get(CBSZ))
		e.w.Put(matrixABID, in.Control.Get(ABID))
		e.w.Put(matrixBLGP, in.Control.Get(BLGP))
		e.w.Put(matrixAcc, uint32(count(in.Src[0].IsAGPR())|count(in.Src[1].IsAGPR())<<1))
		e.w.Put(e.layout.Acc, uint32(count(in.Dst[0].IsAGPR() && e.family >= GFX90A)))
		if c := in.Src[2]; c.IsReg() && !e.info.Has(Tied) {
			e.require(c.IsAGPR() == in.Dst[0].IsAGPR(), Src2, "must be in the same register file as the result")
			e.require(c.Reg == in.Dst[0].Reg || c.Size <= 4 || !c.Overlaps(in.Dst[0]), Src2, "must not overlap the result in part")
		}
		return
	}
	mask := e.opSelHiMask()
	hi := uint32(in.OpSelHi&mask | e.shape.opSelHi&^mask)
	e.w.Put(packedHi01, hi)
	e.w.Put(packedHi2, hi>>2)
	if e.shape.has(takesIndexKey) {
		e.require(in.Control.Get(IndexKey) < 2 || e.shape.has(wideIndexKey), NoSlot, "the index key is too large")
		e.w.Put(matrixIndexKey, in.Control.Get(IndexKey))
	}
}

func (e *encoder) shortInterp() {
	e.put(e.layout.Slots[Dst0], Dst0, false)
	if e.shape.imm == ImmParam {
		e.putImm(e.layout.Slots[Src0], 0, 2)
	} else {
		e.put(e.layout.Slots[Src0], Src0, false)
		e.require(e.in.Src[0].IsVGPR(), Src0, expected[InVGPR])
	}
	e.require(e.in.Omod == 0 && e.in.OpSel == 0, NoSlot, "this form has no output modifier or op_sel")
}
