package isa

// words is an instruction being encoded or decoded. Each format is described once, for both directions.
type words struct {
	w, known [4]uint32
	decoding bool
	overflow bool // a value did not fit its field
}

// field moves *v to or from width bits, from bit at of the instruction on.
func field[T ~uint8 | ~uint16 | ~uint32](c *words, v *T, at, width uint) {
	mask := uint32(1<<width - 1)
	if c.decoding {
		*v = T(c.w[at/32] >> (at % 32) & mask)
		c.known[at/32] |= mask << (at % 32)
		return
	}
	c.overflow = c.overflow || uint32(*v) > mask
	c.w[at/32] |= uint32(*v) << (at % 32)
}

func (c *words) flag(v *bool, at uint) {
	var bit uint8
	if *v {
		bit = 1
	}
	if field(c, &bit, at, 1); c.decoding {
		*v = bit != 0
	}
}

// lacks notes that the format has no room for something, which must then be unset.
func (c *words) lacks(set bool) { c.overflow = c.overflow || set }

func (c *words) selects(list *[4]Chan, at uint) {
	for i := range list {
		field(c, &list[i], at+3*uint(i), 3)
	}
}

// hasUnknownBits reports whether decoding has left out a bit that is set.
func (c *words) hasUnknownBits() bool {
	return c.w[0]&^c.known[0]|c.w[1]&^c.known[1]|c.w[2]&^c.known[2]|c.w[3]&^c.known[3] != 0
}

// The encodings of ALU instructions, by the number of sources that they have room for.
type aluForm uint8

const (
	twoSources aluForm = iota
	threeSources
	ldsForm

	ldsOpcode = 17 // among those with three sources
)

func (i *Info) form() aluForm {
	switch {
	case i.Traits&LDS != 0:
		return ldsForm
	case i.Sources == 3:
		return threeSources
	}
	return twoSources
}

func (s Set) aluCode(i *Info) uint8 {
	if s.family < Evergreen {
		return i.oldCode
	}
	return i.newCode
}

func (c *words) source(src *Src, at uint, form aluForm) {
	field(c, &src.Sel, at, 9)
	c.flag(&src.Rel, at+9)
	field(c, &src.Chan, at+10, 2)
	if form == ldsForm {
		c.lacks(src.Neg)
	} else {
		c.flag(&src.Neg, at+12)
	}
	c.lacks(src.Abs && form != twoSources)
}

func (s Set) aluFields(c *words, in *ALU, form aluForm, code *uint16, last *bool) {
	c.source(&in.Src[0], 0, form)
	c.source(&in.Src[1], 13, form)
	field(c, &in.Pred, 29, 2)
	c.flag(last, 31)
	field(c, &in.Swizzle, 50, 3)
	field(c, &in.Chan, 61, 2)
	if form != twoSources {
		c.source(&in.Src[2], 32, form)
		c.lacks(in.Omod != 0 || in.UpdateExec || in.UpdatePred)
	}
	if form == ldsForm {
		opcode := uint8(ldsOpcode)
		field(c, &opcode, 45, 5)
		field(c, code, 53, 6)
		c.lacks(in.Write || in.Clamp)
		return
	}
	field(c, &in.Dst, 53, 7)
	c.flag(&in.Rel, 60)
	c.flag(&in.Clamp, 63)
	if form == threeSources {
		field(c, code, 45, 5)
		in.Write = in.Write || c.decoding
		c.lacks(!in.Write)
		return
	}
	for i, flag := range [...]*bool{&in.Src[0].Abs, &in.Src[1].Abs, &in.UpdateExec, &in.UpdatePred, &in.Write} {
		c.flag(flag, 32+uint(i))
	}
	at := uint(37)
	if s.family == R600 {
		at++ // past FOG_MERGE
	}
	field(c, &in.Omod, at, 2)
	field(c, code, at+2, 48-at)
}

func (s Set) fetchFields(c *words, f *Fetch) {
	field(c, &f.Op, 0, 5)
	field(c, &f.Resource, 8, 8)
	field(c, &f.Src, 16, 7)
	field(c, &f.Dst, 32, 7)
	c.selects(&f.DstSel, 41)
	if f.Op != FetchVertex {
		field(c, &f.Modifier, 5, 2)
		field(c, &f.LODBias, 53, 7)
		for i := range uint(4) {
			c.flag(&f.Normalized[i], 60+i)
		}
		for i := range uint(3) {
			field(c, &f.Offsets[i], 64+5*i, 5)
		}
		field(c, &f.Sampler, 79, 5)
		c.selects(&f.SrcSel, 84)
		return
	}
	field(c, &f.IndexType, 5, 2)
	field(c, &f.SrcSel[0], 24, 2)
	c.flag(&f.FormatInBuffer, 53)
	field(c, &f.Format, 54, 6)
	field(c, &f.NumFormat, 60, 2)
	c.flag(&f.Signed, 62)
	c.flag(&f.NoZero, 63)
	field(c, &f.Offset, 64, 16)
	if s.family == Cayman {
		c.lacks(f.MegaFetch || f.MegaFetchCount != 0)
		return
	}
	field(c, &f.MegaFetchCount, 26, 6)
	c.flag(&f.MegaFetch, 83)
}

// cfOpcode is the field of the opcode, which an ALU clause has elsewhere and marks with bit 61.
func (s Set) cfOpcode(c *words, code *uint8, alu bool) {
	switch {
	case alu:
		field(c, code, 58, 4)
	case s.family < Evergreen:
		field(c, code, 55, 7)
	default:
		field(c, code, 54, 8)
	}
}

// cfFields has the fields besides the opcode. addr is in 8-byte words, and count is one less than the length of a clause.
func (s Set) cfFields(c *words, cf *CF, addr, count *uint32) {
	barrier := !cf.NoBarrier
	if c.flag(&barrier, 63); c.decoding {
		cf.NoBarrier = !barrier
	}
	kind, old := cf.Op.Kind(), s.family < Evergreen
	if kind >= Exporting && !old {
		c.flag(&cf.Mem.Mark, 62)
	} else {
		c.flag(&cf.WholeQuadMode, 62)
	}
	// Cayman has no such bit, but LLVM sets it on the last export all the same.
	if kind == ALUClause || s.family == Cayman && kind != Exporting {
		c.lacks(cf.EndOfProgram)
	} else {
		c.flag(&cf.EndOfProgram, 53)
	}
	switch {
	case kind == ALUClause:
		field(c, addr, 0, 22)
		for i := range uint(2) {
			field(c, &cf.Locks[i].Buffer, 22+4*i, 4)
			field(c, &cf.Locks[i].Lines, 30+2*i, 2)
			field(c, &cf.Locks[i].Line, 34+8*i, 8)
		}
		field(c, count, 50, 7)
		return
	case old:
		c.flag(&cf.ValidPixelMode, 54)
	default:
		c.flag(&cf.ValidPixelMode, 52)
	}
	if kind >= Exporting {
		c.memFields(&cf.Mem, kind, old)
		return
	}
	field(c, addr, 0, 24)
	field(c, &cf.PopCount, 32, 3)
	if !old {
		field(c, count, 42, 6)
		return
	}
	low, high := *count&7, *count>>3
	field(c, &low, 42, 3)
	field(c, &high, 51, 1)
	*count = high<<3 | low
}

func (c *words) memFields(m *Mem, kind Kind, old bool) {
	if kind == Storing {
		field(c, &m.RAT, 0, 4)
		field(c, &m.Op, 4, 6)
	} else {
		field(c, &m.Base, 0, 13)
	}
	field(c, &m.Type, 13, 2)
	field(c, &m.GPR, 15, 7)
	field(c, &m.Index, 23, 7)
	field(c, &m.ElemSize, 30, 2)
	if kind == Exporting {
		c.selects(&m.Select, 32)
	} else {
		field(c, &m.ArraySize, 32, 12)
		field(c, &m.Mask, 44, 4)
	}
	if old {
		field(c, &m.Burst, 49, 4)
	} else {
		field(c, &m.Burst, 48, 4)
	}
}
