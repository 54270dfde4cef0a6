package isa

func (d *decoder) vectorALU() {
	var dpp Word
	switch {
	case d.form == SDWA:
		d.w[0] |= uint64(d.next()) << 32
	case d.form.isDPP():
		dpp[0] = uint64(d.next())
		d.dppControls(&dpp)
	}
	switch {
	case d.enc == EncVINTRP:
		d.getAll(Dst0, Src0)
		if d.shape.imm == ImmParam {
			d.in.Imm = int32(d.w.Get(d.layout.Slots[Src0]))
		}
	case d.form.isLong():
		d.long(&dpp)
	default:
		d.short(&dpp)
	}
}

func (d *decoder) flag(flag Flags, bit uint32) { d.in.Flags |= flag * Flags(bit) }

func (d *decoder) field(f Field, value uint32) { d.in.Control = d.in.Control.With(f, value) }

// modify gives a source those of mods that it takes, if bit is set.
func (d *decoder) modify(slot int, mods Mods, bit uint32) {
	if bit&1 != 0 {
		d.in.Operand(slot).Mods |= mods & d.mods(slot)
	}
}

func (d *decoder) dppControls(w *Word) {
	if d.form.isDPP8() {
		d.field(LaneSel, w.Get(dppLanes))
		d.flag(FetchInactive, d.w.Get(d.layout.Slots[Src0])-codeDPP8)
		return
	}
	d.field(DPPCtrl, w.Get(dppCtrl))
	d.field(bothMasks, w.Get(dppMasks))
	d.flag(BoundCtrl, w.Get(dppBound))
	if d.family >= GFX10 {
		d.flag(FetchInactive, w.Get(dppFetch))
	}
	d.bad = d.bad || d.dppControl(w.Get(dppCtrl)) == nil
}

// setShort fills a slot from a code of a short form, where a half register has its own number.
func (d *decoder) setShort(slot int, code uint32) {
	if code >= codeVGPR+128 && d.namesHalf(slot) {
		code -= 128
		d.in.OpSel |= opSelBit(slot)
	}
	d.set(slot, code, false)
}

func (d *decoder) short(dpp *Word) {
	in, l := d.in, d.layout
	for slot := range slotsIn(d.shape.used) {
		switch {
		case slot == d.constSlot():
			d.fixedLiteral(slot)
		case d.rule(slot).Type == Mask:
			*in.Operand(slot) = R(VCC, d.MaskSize())
			if slot == Dst0 && d.form == SDWA && d.family >= GFX9 && d.w.Get(sdwaHasSDst) != 0 {
				d.set(slot, d.w.Get(sdwaSDst), false)
			}
		case slot != Dst0 && d.form == SDWA:
			d.sdwaSource(slot)
		case slot == Src0 && d.form.isDPP():
			d.setShort(slot, codeVGPR+dpp.Get(dppSrc0))
		default:
			d.setShort(slot, d.codeAt(l.Slots[min(slot, Src1)], slot))
		}
	}
	if d.form == DPP {
		for i := range 2 {
			d.modify(Src0+i, Neg|Sext, dpp.Get(dppMods)>>(2*i))
			d.modify(Src0+i, Abs, dpp.Get(dppMods)>>(2*i+1))
		}
	}
	if d.form == SDWA {
		sel, clamp, omod := d.sdwaOutputs()
		if sel {
			d.field(DstSel, d.w.Get(sdwaDstSel))
			d.field(DstUnused, d.w.Get(sdwaUnused))
		} else if d.enc != EncVOPC && d.uses(Dst0) {
			d.field(DstSel, SelDword)
		}
		if clamp {
			d.flag(Clamp, d.w.Get(sdwaClamp))
		}
		if omod {
			in.Omod = Omod(d.w.Get(sdwaOmod))
		}
	}
}

func (d *decoder) sdwaSource(slot int) {
	f := &sdwaSources[slot-Src0]
	code := d.w.Get([2]Bits{sdwaSrc0, d.layout.Slots[Src1]}[slot-Src0])
	if d.family < GFX9 || d.w.Get(f.scalar) == 0 {
		code += codeVGPR
	}
	d.set(slot, code, false)
	d.modify(slot, Sext, d.w.Get(f.sext))
	d.modify(slot, Neg, d.w.Get(f.neg))
	d.modify(slot, Abs, d.w.Get(f.abs))
	d.field(f.field, d.w.Get(f.sel))
}

func (d *decoder) long(dpp *Word) {
	in, l, shift := d.in, d.layout, d.fieldShift()
	d.longControls()
	var acc uint32 // a bit for each source
	if d.isMFMA() {
		acc = d.w.Get(matrixAcc) | d.w.Get(l.Acc)<<2
	}
	d.getAll(Dst0, Dst1)
	for i := range 3 {
		slot := Src0 + i
		if !d.uses(slot) {
			continue
		}
		code := d.w.Get(l.Slots[slot+shift])
		if i == 0 && d.form != Long {
			code = codeVGPR + dpp.Get(dppSrc0)
		}
		d.bad = d.bad || code == codeLiteral && (d.family < GFX10 || d.form != Long)
		d.set(slot, code, acc>>i&1 != 0)
		d.modify(slot, Neg|Sext, d.w.Get(vop3Neg)>>(i+shift))
		d.modify(slot, Abs|NegHi, d.w.Get(vop3Abs)>>(i+shift))
	}
	if shift != 0 {
		d.field(bothAttr, d.w.Get(vop3Attr))
		d.flag(High&d.shape.flags, d.w.Get(vop3High))
		if d.shape.imm == ImmParam {
			in.Imm = int32(d.w.Get(l.Slots[Src1]))
		}
	}
}

// longControls reads the modifiers, on some of which the types and sizes of operands depend.
func (d *decoder) longControls() {
	in, sh := d.in, d.shape
	in.OpSel = uint8(d.w.Get(vop3OpSel)) & (sh.opSel | sh.halves())
	if sh.has(takesOmod) {
		in.Omod = Omod(d.w.Get(vop3Omod))
	}
	switch {
	case d.isMFMA():
		d.field(CBSZ, d.w.Get(matrixCBSZ))
		d.field(ABID, d.w.Get(matrixABID))
		d.field(BLGP, d.w.Get(matrixBLGP))
		in.Control &= d.controlMask()
	case sh.has(takesIndexKey):
		d.field(IndexKey, d.w.Get(matrixIndexKey))
	case sh.has(takesBitOp3):
		d.field(BitOp3, d.w.Get(vop3Neg)|d.w.Get(vop3Abs)<<3|d.w.Get(vop3Omod)<<6)
	case d.enc == EncVOP3P:
		in.OpSelHi = uint8(d.w.Get(packedHi01)|d.w.Get(packedHi2)<<2) & d.opSelHiMask()
	}
}
