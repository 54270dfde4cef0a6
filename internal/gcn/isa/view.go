package isa

import (
	"iter"
	"math/bits"
)

// A view is an instruction together with what the table says of it on one chip. The encoder, the decoder,
// the printer and the parser all start from one, and so agree on its operands.
type view struct {
	Set
	in     *Inst
	info   *Info
	row    *row
	shape  *shape
	layout *Layout
	code   code
	enc    Encoding
	form   Form
}

// look fills the rest of v for an operation in a form, and reports whether the chip has that. Long stands for Short
// where there is nothing else, and the reverse, so that callers need not know which a chip has.
// It does not set v.in, because a store through v would move every caller's instruction to the heap.
func (v *view) look(s Set, op Op, form Form) bool {
	r := s.row(op)
	if r == nil {
		return false
	}
	sh := &shapes[r.shape]
	if sh.forms>>form&1 == 0 {
		if form > Long {
			return false
		}
		form = Long - form
	}
	v.Set, v.info, v.row, v.shape, v.form, v.code = s, &infos[op], r, sh, form, r.short
	if form.isLong() {
		v.code = r.long
	}
	v.enc = v.code.encoding()
	v.layout = layouts[v.enc][s.family]
	return true
}

func (f Form) isLong() bool { return f == Long || f == LongDPP || f == LongDPP8 }
func (f Form) isDPP() bool  { return f >= DPP && f <= LongDPP8 }
func (f Form) isDPP8() bool { return f == DPP8 || f == LongDPP8 }

func (v *view) rule(slot int) *rule { return v.shape.rule(slot) }

// uses reports whether the slot has an operand of its own.
func (v *view) uses(slot int) bool { return v.shape.used>>slot&1 != 0 }

// slotsIn yields the slots whose bits are set.
func slotsIn(set uint8) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros8(set)); set &= set - 1 {
		}
	}
}

// typeOf returns how the operand in a slot is read.
func (v *view) typeOf(slot int) Type {
	if v.shape.has(mixed) && slot >= Src0 && v.in.OpSelHi>>(slot-Src0)&1 == 0 {
		return F32
	}
	return v.rule(slot).Type
}

// repeatsInline reports whether an inline constant fills both halves of a pair, and not just the low one.
func (v *view) repeatsInline() bool { return v.in.Op == VPkFmacF16 && v.family >= GFX11 }

// sizeOf returns the size of the operand in a slot, given the flags, controls and the saddr. It is 0 for
// one that must be absent.
func (v *view) sizeOf(slot int) int {
	r, in := v.rule(slot), v.in
	switch f := v.info.Format; {
	case r.Type == Mask:
		return int(v.maskSize)
	case f < GLOBAL:
		if v.shape.has(sizedByFormat) && slot == Src0 {
			return matrixSize(in.Control.Get(CBSZ))
		} else if v.shape.has(sizedByFormat) && slot == Src1 {
			return matrixSize(in.Control.Get(BLGP))
		}
	case f == MIMG && slot == Src0:
		return v.addressSize()
	case f == MIMG && r.Size == 0:
		return v.imageDataSize()
	case slot == Dst0 && in.Flags&LDS != 0:
		return 0
	case f == GLOBAL && slot == Src0 && in.Src[2].Kind != None:
		return 1
	case f != MUBUF && f != MTBUF:
	case slot == Src0:
		return count(in.Flags&Offen != 0) + count(in.Flags&Idxen != 0) + 2*count(in.Flags&Addr64 != 0)
	case slot == Dst0 || slot == Src1:
		return int(r.Size) + count(in.Flags&TFE != 0)
	}
	return int(r.Size)
}

// matrixSize returns the dwords of a matrix of 8-bit (formats 0 and 1), 6-bit (2 and 3) or 4-bit floats.
func matrixSize(format uint32) int { return 8 - int(min(format, 4))&^1 }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func bit(b bool) uint8 { return uint8(count(b)) }

// opSelBit returns the bit of OpSel that belongs to a slot.
func opSelBit(slot int) uint8 { return opSelBits[slot] }

var opSelBits = [NumSlots]uint8{Dst0: OpSelDst, Src0: 1, Src1: 2, Src2: 4}

// halves returns the bits of OpSel whose operands are written as half a register.
func (sh *shape) halves() (bits uint8) {
	for slot := range NumSlots {
		if sh.rule(slot).has(half) {
			bits |= opSelBit(slot)
		}
	}
	return bits
}

// namesHalf reports whether, in a short form, the top bit of a VGPR's number chooses a half of it. That is so on
// gfx12 as on gfx11, but LLVM's syntax for gfx12 has no way to write an upper half, so the encoder takes none.
func (v *view) namesHalf(slot int) bool {
	return v.rule(slot).has(half) || v.family == GFX12 && v.rule(slot).Type.Is16()
}

// vectorHalves returns the bits of OpSel whose operands are written with .l or .h.
func (v *view) vectorHalves() (bits uint8) {
	for slot := range Src3 {
		if v.rule(slot).has(half) && v.in.Operand(slot).IsVGPR() {
			bits |= opSelBit(slot)
		}
	}
	return bits
}

// sources returns a bit for each of the first three sources that is an operand of its own.
func (v *view) sources() uint8 { return v.shape.used >> Src0 & 7 }

// longMods returns the modifiers that a source takes in the encoding of its Long form.
func (sh *shape) longMods(slot int, enc Encoding) Mods {
	has := func(e extras, m Mods) Mods { return m * Mods(count(sh.rule(slot).has(e))) }
	if enc == EncVOP3P && !sh.has(mixed) {
		return has(takesNegLo, Neg) | has(takesNegHi, NegHi)
	}
	if enc == EncVINTERP { // wait_exp has the bits that hold Abs in VOP3
		return has(takesNeg, Neg)
	}
	return has(takesNeg, Neg) | has(takesAbs, Abs) | has(takesSext, Sext)
}

// mods returns the modifiers that a source takes in the form at hand.
func (v *view) mods(slot int) Mods {
	if v.form == Short || slot < Src0 || v.rule(slot).Type == Mask {
		return 0
	}
	m := v.shape.longMods(slot, v.row.long.encoding())
	if v.row.long == 0 && v.rule(slot).Type.IsFloat() {
		m = Neg | Abs
	}
	switch {
	case v.form.isLong():
		return m
	case v.form == SDWA && m&Neg == 0 && !v.rule(slot).Type.IsFloat() && (v.hasSDWADst() || v.enc == EncVOPC):
		return Sext
	case v.form == DPP8:
		return 0
	}
	return m
}

// constSlot returns the slot that is always a literal, or NoSlot.
func (v *view) constSlot() int {
	switch {
	case v.shape.has(constSrc1):
		return Src1
	case v.shape.has(constSrc2):
		return Src2
	case v.in.Op == SSetregImm32B32:
		return Src0
	}
	return NoSlot
}

// immField returns where a scalar operation keeps its Imm.
func (v *view) immField() Bits {
	switch v.enc {
	case EncSOP1:
		return v.layout.Slots[Src0]
	case EncSOPC:
		return v.layout.Slots[Src1]
	}
	return v.layout.Imm
}

// offsetRange returns the least and greatest offset of a memory operation.
func (v *view) offsetRange() (lo, hi int32) {
	width := v.layout.Imm.Width
	signed, half := false, false
	switch v.info.Format {
	case SMEM:
		if v.family <= GFX7 {
			return 0, [...]int32{GFX6: 255 * 4, GFX7: 1<<31 - 4}[v.family]
		}
		half = v.family >= GFX9
		signed = half && v.rule(Src0).Size != 4
	case FLAT:
		half, signed = true, v.family == GFX12
	case GLOBAL, SCRATCH:
		half, signed = true, true
	case MUBUF, MTBUF:
		half = v.family == GFX12
	}
	if half && width > 0 {
		width--
	}
	if signed {
		lo = -1 << width
	}
	return lo, 1<<width - 1
}

// farDwords is what each unit of FarOffset adds, in dwords.
const farDwords = 1 << 29

// returns reports whether the cache policy asks an atomic for the old value.
func (v *view) returns() bool {
	if v.family == GFX12 {
		return v.in.Control.Get(TH)&THAtomicReturn != 0
	}
	return v.in.Flags&GLC != 0
}

// mayReturn reports whether the cache policy decides if the operation has a result.
func (v *view) mayReturn() bool { return v.info.Has(Atomic) && v.enc != EncDS }

// Fields that belong to one encoding and are the same on every chip that has it.
var (
	vop3Abs, vop3OpSel, vop3Omod, vop3Neg = Bits{8, 3}, Bits{11, 4}, Bits{59, 2}, Bits{61, 3}
	vop3Attr, vop3High                    = Bits{32, 8}, Bits{40, 1}
	packedHi01, packedHi2                 = Bits{59, 2}, Bits{14, 1}
	matrixCBSZ, matrixABID, matrixBLGP    = vop3Abs, vop3OpSel, vop3Neg
	matrixAcc, matrixIndexKey             = Bits{59, 2}, Bits{11, 2}

	sdwaSrc0, sdwaDstSel, sdwaUnused = Bits{32, 8}, Bits{40, 3}, Bits{43, 2}
	sdwaClamp, sdwaOmod              = Bits{45, 1}, Bits{46, 2}
	sdwaSDst, sdwaHasSDst            = Bits{40, 7}, Bits{47, 1}
	sdwaSources                      = [2]struct {
		field                       Field
		sel, sext, neg, abs, scalar Bits
	}{
		{Src0Sel, Bits{48, 3}, Bits{51, 1}, Bits{52, 1}, Bits{53, 1}, Bits{55, 1}},
		{Src1Sel, Bits{56, 3}, Bits{59, 1}, Bits{60, 1}, Bits{61, 1}, Bits{63, 1}},
	}

	// Within the DPP dword.
	dppSrc0, dppCtrl, dppFetch, dppBound = Bits{0, 8}, Bits{8, 9}, Bits{18, 1}, Bits{19, 1}
	dppMods, dppMasks, dppLanes          = Bits{20, 4}, Bits{24, 8}, Bits{8, 24}

	smrdImm, smemImm, smemBoth = Bits{8, 1}, Bits{17, 1}, Bits{14, 1}
	smemSOffset                = Bits{32, 7} // before gfx10, when there is no other offset
	exportEnable               = Bits{0, 4}
	vbufferFormat              = Bits{55, 7}
)

// bothMasks is RowMask and BankMask together, and bothAttr is Attr and AttrChan.
const (
	bothMasks Field = 8<<8 | 16
	bothAttr  Field = 8 << 8
)

// Source codes that are no register.
const (
	codeDPP8      = 233
	codeDPP8Fetch = 234
	codeSDWA      = 249
	codeDPP       = 250
	codeLiteral   = 255
	codeVGPR      = 256
	codeOff       = 0x7f // saddr before gfx10
)
