package isa

// This file holds the words of assembly text, for the printer and the parser alike.

func (s Set) symbolName(table []symbol, value uint32) string {
	for i := range table {
		if uint32(table[i].value) == value && s.is(table[i].variants) {
			return table[i].name
		}
	}
	return ""
}

// A dppControl is a range of values of DPPCtrl. The first is written name:base, or as the name alone.
type dppControl struct {
	name        string
	variants    variants
	first, last uint32
	base        int // -1 if it has no number
}

var dppControls = [...]dppControl{
	{"quad_perm", gEnd - g803, 0, 0xff, 0},
	{"row_shl", gEnd - g803, RowShl + 1, RowShl + 15, 1},
	{"row_shr", gEnd - g803, RowShr + 1, RowShr + 15, 1},
	{"row_ror", gEnd - g803, RowRor + 1, RowRor + 15, 1},
	{"wave_shl", g1010 - g803, WaveShl1, WaveShl1, 1},
	{"wave_rol", g1010 - g803, WaveRol1, WaveRol1, 1},
	{"wave_shr", g1010 - g803, WaveShr1, WaveShr1, 1},
	{"wave_ror", g1010 - g803, WaveRor1, WaveRor1, 1},
	{"row_mirror", gEnd - g803, RowMirror, RowMirror, -1},
	{"row_half_mirror", gEnd - g803, RowHalfMirror, RowHalfMirror, -1},
	{"row_bcast", g1010 - g803, RowBcast15, RowBcast15, 15},
	{"row_bcast", g1010 - g803, RowBcast31, RowBcast31, 31},
	{"row_newbcast", g1010 - g90a, RowShare, RowShare + 15, 0},
	{"row_share", gEnd - g1010, RowShare, RowShare + 15, 0},
	{"row_xmask", gEnd - g1010, RowXmask, RowXmask + 15, 0},
}

func (s Set) dppControl(ctrl uint32) *dppControl {
	for i := range dppControls {
		if c := &dppControls[i]; ctrl >= c.first && ctrl <= c.last && s.is(c.variants) {
			return c
		}
	}
	return nil
}

var (
	inlineFloatNames = [...]string{"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"}
	selNames         = []string{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"}
	unusedNames      = []string{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"}
	scopeNames       = []string{"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"}
	omodNames        = []string{"mul:1", "mul:2", "mul:4", "div:2"}
	paramNames       = []string{"p10", "p20", "p0"}
	gprIndexNames    = []string{"SRC0", "SRC1", "SRC2", "DST"}

	// Before gfx10, a buffer format is a data format and a number format.
	dataFormatNames = []string{"INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2",
		"2_10_10_10", "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"}
	numberFormatNames = []string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"}

	loadHints   = [8]string{"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"}
	storeHints  = [8]string{"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}
	atomicHints = [8]string{"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"}
)

const (
	inv2PiF64Name      = "0.15915494309189532"
	dimPrefix          = "SQ_RSRC_IMG_"
	dataFormatPrefix   = "BUF_DATA_FORMAT_"
	numberFormatPrefix = "BUF_NUM_FORMAT_"
	channelNames       = "xyzw"
)

// hintPrefix returns how the names of the operation's temporal hints start.
func (v *view) hintPrefix() string {
	switch {
	case v.info.Has(Atomic):
		return "TH_ATOMIC_"
	case v.info.Has(Store):
		return "TH_STORE_"
	}
	return "TH_LOAD_"
}

// hintName returns the rest of the name of a temporal hint, or "" if the operation has no such hint.
func (v *view) hintName(th uint32) string {
	switch {
	case th == 3 && v.in.Control.Get(Scope) == ScopeSys && v.info.Has(Atomic):
		return ""
	case v.info.Has(Atomic):
		return atomicHints[th&7]
	case th == 3 && v.in.Control.Get(Scope) == ScopeSys:
		return "BYPASS"
	case v.info.Has(Store):
		return storeHints[th&7]
	case v.enc == EncSMEM && th > 3:
		return ""
	}
	return loadHints[th&7]
}

// A counter is one part of an immediate that is written as a list, such as vmcnt(0) lgkmcnt(1).
type counter struct {
	name     string
	variants variants
	bits     Bits
	values   []string // their names, if they are not numbers
}

var depctrCounters = []counter{
	{"depctr_hold_cnt", gEnd - g1030, Bits{7, 1}, nil},
	{"depctr_sa_sdst", gEnd - g1010, Bits{0, 1}, nil},
	{"depctr_va_vdst", gEnd - g1010, Bits{12, 4}, nil},
	{"depctr_va_sdst", gEnd - g1010, Bits{9, 3}, nil},
	{"depctr_va_ssrc", gEnd - g1010, Bits{8, 1}, nil},
	{"depctr_va_vcc", gEnd - g1010, Bits{1, 1}, nil},
	{"depctr_vm_vsrc", gEnd - g1010, Bits{2, 3}, nil},
}

var (
	delayNames = []string{"NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
		"TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"}
	delayCounters = []counter{
		{"instid0", gEnd - g1100, Bits{0, 4}, delayNames},
		{"instskip", gEnd - g1100, Bits{4, 3}, []string{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}},
		{"instid1", gEnd - g1100, Bits{7, 4}, delayNames},
	}
)

// counterBits returns the bits that the chip's counters cover.
func (s Set) counterBits(counters []counter) uint32 {
	var w Word
	for _, c := range counters {
		if s.is(c.variants) {
			w.Put(c.bits, 0xffff)
		}
	}
	return uint32(w[0])
}

var waitcntNames = [3]string{"vmcnt", "expcnt", "lgkmcnt"}

func (c *Waitcnt) counts() [3]*int { return [3]*int{&c.VM, &c.Exp, &c.LGKM} }

// suffix returns what follows the mnemonic in the form at hand.
func (v *view) suffix() string {
	if v.form == Short && !v.shape.has(suffixE32) || v.form == Long && !v.shape.has(suffixE64) {
		return ""
	}
	return formSuffixes[v.form]
}

var formSuffixes = [NumForms]string{Short: "_e32", Long: "_e64", SDWA: "_sdwa", DPP: "_dpp", DPP8: "_dpp", LongDPP: "_e64_dpp", LongDPP8: "_e64_dpp"}

// scalarOffsetUnit returns how many bytes 1 stands for in the text of a scalar memory offset.
func (s Set) scalarOffsetUnit() int32 {
	if s.family <= GFX7 {
		return 4
	}
	return 1
}
