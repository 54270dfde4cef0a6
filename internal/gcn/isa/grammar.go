package isa

// This file says what the text of an instruction consists of: operands, then modifiers. The printer and
// the parser both follow it.

// The things other than slots that stand among the operands.
const (
	itemImm    = ImmSlot + iota
	itemOffset // of scalar memory: Src[1] if there is one, else Imm
	itemAttr
)

type items struct {
	list [7]uint8
	n    int
}

// items returns the operands of the text, in order. A result that may be absent is listed if it is there.
func (v *view) items() (t items) {
	add := func(items ...int) {
		for _, item := range items {
			if item >= NumSlots && (item == itemAttr || v.shape.imm != NoImm) || item < NumSlots && v.uses(item) {
				t.list[t.n] = uint8(item)
				t.n++
			}
		}
	}
	result := v.in.Dst[0].Kind != None || v.rule(Dst0).Files&Optional == 0
	switch f := v.info.Format; {
	case v.in.Op == SSetregB32 || v.in.Op == SSetregImm32B32 || f == EXP:
		add(itemImm, Src0, Src1, Src2, Src3)
	case f == VINTRP && v.enc != EncVINTERP, v.in.Op == LdsParamLoad:
		add(Dst0, Src0, itemImm, itemAttr, Src1)
	case f.IsSALU() || f.IsVALU():
		add(Dst0, Dst1, Src0, Src1, Src2, itemImm)
	case v.shape.has(prefetch):
		add(Src0, itemImm, Src1, Src2)
	case f == SMEM && v.uses(Src2):
		add(Src2, Src0, itemOffset)
	case f == SMEM:
		add(Dst0, Src0, itemOffset)
	case f >= MUBUF && v.uses(Src1):
		add(Src1, Src0, Src2, Src3)
	case result:
		add(Dst0, Src0, Src1, Src2, Src3)
	default:
		add(Src0, Src1, Src2, Src3)
	}
	return t
}

// A notation is a way to write a modifier's value.
type notation uint8

const (
	asWord notation = iota // the name alone
	asNumber
	asHex
	asName    // one of names
	asBitList // [0,1,1]
	asOmod
	asDPP
	asLanes
	asDim
	asHint
	asFormat
	asSwizzle
)

// A home is where in an Inst a modifier's value lives.
type home uint8

const (
	inFlags home = iota
	inControl
	inImm
	inOffset0
	inOffset1
	inOpSel
	inByteSel
	inLaneFetch
	inLaneBound
	inOpSelHi
	inNegLo
	inNegHi
	inOmod
)

type modifier struct {
	name     string
	notation notation
	home     home
	flag     Flags
	field    Field
	names    []string
	preset   uint32           // the value if it is left out
	always   bool             // it is printed even then
	when     func(*view) bool // whether the instruction takes it; nil for a flag that the shape decides
}

// hasField reports whether the layout has a field of Control, and the operation takes it.
func (v *view) hasField(f Field) bool {
	switch {
	case v.in.Op == LdsDirectLoad:
		return f != Attr && f != AttrChan
	case v.shape.has(imageRay):
		return f == DMask
	case v.shape.has(noPolicy):
		return false
	}
	for _, b := range v.layout.Fields {
		if b.Field == f {
			return true
		}
	}
	return false
}

func (v *view) hasSC() bool  { return v.family == GFX942 && v.enc != EncSMEM }
func (v *view) hasGLC() bool { return !v.hasSC() }
func (v *view) isImage() bool {
	return v.enc >= EncMIMG && v.enc <= EncVSAMPLE && !v.shape.has(imageRay)
}
func (v *view) isPacked() bool       { return v.enc == EncVOP3P && !v.shape.has(mixed) }
func (v *view) isDPP16() bool        { return v.form.isDPP() && !v.form.isDPP8() }
func (v *view) hasSDWADst() bool     { return v.form == SDWA && v.shape.has(takesDstSel) }
func (v *view) hasPolicy() bool      { return v.family == GFX12 && v.enc != EncLDSDIR && v.hasField(TH) }
func (v *view) hasLaneOptions() bool { return v.form == Long && v.shape.has(takesLaneOptions) }
func (v *view) hasOffset() bool {
	return v.shape.imm == ImmOffset && (v.enc != EncSMEM || v.in.Src[1].Kind != None && !v.shape.has(prefetch))
}

// modifiers is in the order that LLVM wants.
var modifiers = [...]modifier{
	{name: "format", notation: asFormat, home: inControl, field: BufferFormat, preset: 1, when: func(v *view) bool { return v.enc == EncMTBUF }},
	{name: "dmask", notation: asHex, home: inControl, field: DMask, when: (*view).isImage},
	{name: "dim", notation: asDim, home: inControl, field: Dim, always: true, when: func(v *view) bool { return v.isImage() && v.family >= GFX10 }},
	{name: "unorm", flag: Unorm, when: (*view).isImage},
	{name: "idxen", flag: Idxen},
	{name: "offen", flag: Offen},
	{name: "addr64", flag: Addr64},
	{name: "offset", notation: asNumber, home: inImm, when: (*view).hasOffset},
	{name: "offset", notation: asSwizzle, home: inImm, when: func(v *view) bool { return v.shape.imm == ImmSwizzle }},
	{name: "offset0", notation: asNumber, home: inOffset0, when: func(v *view) bool { return v.shape.imm == ImmPair }},
	{name: "offset1", notation: asNumber, home: inOffset1, when: func(v *view) bool { return v.shape.imm == ImmPair }},
	{name: "gds", flag: GDS},
	{name: "lds", flag: LDS, when: func(v *view) bool { return v.shape.must&LDS != 0 }},
	{name: "glc", flag: GLC, when: (*view).hasGLC},
	{name: "slc", flag: SLC, when: (*view).hasGLC},
	{name: "dlc", flag: DLC},
	{name: "scc", flag: SC1, when: (*view).hasGLC},
	{name: "sc0", flag: SC0, when: (*view).hasSC},
	{name: "nt", flag: NT, when: (*view).hasSC},
	{name: "sc1", flag: SC1, when: (*view).hasSC},
	{name: "th", notation: asHint, home: inControl, field: TH, when: (*view).hasPolicy},
	{name: "scope", notation: asName, home: inControl, field: Scope, names: scopeNames, when: (*view).hasPolicy},
	{name: "r128", flag: R128, when: (*view).isImage},
	{name: "a16", flag: A16},
	{name: "lds", flag: LDS, when: func(v *view) bool { return v.shape.must&LDS == 0 }},
	{name: "tfe", flag: TFE},
	{name: "lwe", flag: LWE},
	{name: "da", flag: DA},
	{name: "d16", flag: D16},
	{name: "done", flag: Done},
	{name: "compr", flag: Compr},
	{name: "vm", flag: ValidMask},
	{name: "row_en", flag: RowEn},

	{name: "high", flag: High},
	{name: "bitop3", notation: asHex, home: inControl, field: BitOp3, when: func(v *view) bool { return v.shape.has(takesBitOp3) }},
	{name: "clamp", flag: Clamp, when: func(v *view) bool { return v.enc == EncVINTERP }},
	{name: "byte_sel", notation: asNumber, home: inByteSel, when: func(v *view) bool { return v.form.isLong() && v.shape.has(takesByteSel) }},
	{name: "op_sel", notation: asBitList, home: inOpSel, when: func(v *view) bool { return v.form.isLong() && v.shape.opSelListed != 0 && !v.shape.has(takesByteSel) }},
	{name: "op_sel_hi", notation: asBitList, home: inOpSelHi, when: func(v *view) bool { return v.enc == EncVOP3P && v.shape.has(takesOpSelHi) }},
	{name: "index_key", notation: asNumber, home: inControl, field: IndexKey, when: func(v *view) bool { return v.shape.has(takesIndexKey) }},
	{name: "neg_lo", notation: asBitList, home: inNegLo, when: (*view).isPacked},
	{name: "neg_hi", notation: asBitList, home: inNegHi, when: (*view).isPacked},
	{name: "cbsz", notation: asNumber, home: inControl, field: CBSZ, when: func(v *view) bool { return v.shape.has(takesCBSZ) }},
	{name: "abid", notation: asNumber, home: inControl, field: ABID, when: func(v *view) bool { return v.shape.has(takesABID) }},
	{name: "blgp", notation: asNumber, home: inControl, field: BLGP, when: func(v *view) bool { return v.shape.has(takesBLGP) }},
	{name: "neg", notation: asBitList, home: inControl, field: BLGP, when: func(v *view) bool { return v.shape.has(takesNegList) }},
	{name: "clamp", flag: Clamp, when: func(v *view) bool { return v.enc != EncVINTERP }},
	{name: "mul", notation: asOmod, home: inOmod, when: func(v *view) bool { return v.info.Format.IsVALU() }},
	{name: "wait_exp", notation: asNumber, home: inControl, field: WaitExp, always: true, when: func(v *view) bool { return v.enc == EncVINTERP }},
	{name: "wait_vdst", notation: asNumber, home: inControl, field: WaitVDst, always: true, when: func(v *view) bool { return v.enc == EncLDSDIR && v.family == GFX11 }},
	{name: "wait_va_vdst", notation: asNumber, home: inControl, field: WaitVDst, always: true, when: func(v *view) bool { return v.enc == EncLDSDIR && v.family == GFX12 }},
	{name: "wait_vm_vsrc", notation: asNumber, home: inControl, field: WaitVMVSrc, always: true, when: func(v *view) bool { return v.enc == EncLDSDIR && v.family == GFX12 }},

	{name: "dst_sel", notation: asName, home: inControl, field: DstSel, names: selNames, preset: SelDword, always: true, when: (*view).hasSDWADst},
	{name: "dst_unused", notation: asName, home: inControl, field: DstUnused, names: unusedNames, preset: UnusedPreserve, always: true, when: (*view).hasSDWADst},
	{name: "src0_sel", notation: asName, home: inControl, field: Src0Sel, names: selNames, preset: SelDword, always: true, when: func(v *view) bool { return v.form == SDWA && v.uses(Src0) }},
	{name: "src1_sel", notation: asName, home: inControl, field: Src1Sel, names: selNames, preset: SelDword, always: true, when: func(v *view) bool { return v.form == SDWA && v.uses(Src1) }},
	{name: "quad_perm", notation: asDPP, home: inControl, field: DPPCtrl, preset: 0xe4, always: true, when: (*view).isDPP16},
	{name: "dpp8", notation: asLanes, home: inControl, field: LaneSel, always: true, when: func(v *view) bool { return v.form.isDPP8() }},
	{name: "row_mask", notation: asHex, home: inControl, field: RowMask, preset: 15, always: true, when: (*view).isDPP16},
	{name: "bank_mask", notation: asHex, home: inControl, field: BankMask, preset: 15, always: true, when: (*view).isDPP16},
	{name: "bound_ctrl", notation: asNumber, flag: BoundCtrl, when: (*view).isDPP16},
	{name: "bound_ctrl", notation: asNumber, home: inLaneBound, when: (*view).hasLaneOptions},
	{name: "fi", notation: asNumber, home: inLaneFetch, when: (*view).hasLaneOptions},
	{name: "fi", notation: asNumber, flag: FetchInactive, when: func(v *view) bool { return v.form.isDPP() }},
}

func (v *view) takes(m *modifier) bool { return m.when == nil || m.when(v) }

// hasPresets reports whether the instruction has a modifier that is not zero when left out, or is always printed.
func (v *view) hasPresets() bool {
	switch v.info.Format {
	case VOP3P, VINTRP, LDSDIR, MTBUF, MIMG:
		return true
	}
	return v.form > Long
}

func (v *view) preset(m *modifier) uint32 {
	if m.home == inOpSelHi {
		return uint32(v.shape.opSelHi & v.opSelHiMask())
	}
	return m.preset
}

// listed returns the bits of the value that a list shows.
func (v *view) listed(m *modifier) uint32 {
	switch m.home {
	case inOpSel:
		return uint32(v.shape.opSelListed)
	case inControl:
		return m.field.Max()
	}
	return uint32(v.sources())
}

// byteSel turns a byte_sel into bits of OpSel or back. The byte of a source has its bits in reverse.
func (v *view) byteSel(value uint32, toOpSel bool) uint32 {
	switch {
	case !v.uses(Src1):
		return value&1<<1 | value>>1&1
	case toOpSel:
		return value << 2
	}
	return value >> 2
}

func (v *view) get(m *modifier) (value uint32) {
	switch in := v.in; m.home {
	case inFlags:
		return uint32(count((in.Flags|v.shape.must)&m.flag != 0))
	case inControl:
		return in.Control.Get(m.field)
	case inImm:
		return uint32(in.Imm)
	case inOffset0, inOffset1:
		return uint32(in.Imm) >> (8 * (m.home - inOffset0)) & 255
	case inOpSel:
		return uint32(in.OpSel)
	case inLaneFetch, inLaneBound:
		return uint32(in.OpSel) >> (m.home - inLaneFetch) & 1
	case inByteSel:
		return v.byteSel(uint32(in.OpSel), false)
	case inOpSelHi:
		return uint32(in.OpSelHi & v.opSelHiMask())
	case inOmod:
		return uint32(in.Omod)
	}
	for i, o := range v.in.Src {
		value |= uint32(count(o.Mods&m.negation() != 0)) << i
	}
	return value
}

func (m *modifier) negation() Mods {
	if m.home == inNegHi {
		return NegHi
	}
	return Neg
}
