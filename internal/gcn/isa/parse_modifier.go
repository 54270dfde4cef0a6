package isa

import (
	"math/bits"
	"slices"
	"strings"
)

// modifiers reads the rest of the line. They may come in any order.
func (p *parser) modifiers() {
	var seen [len(modifiers)]bool
	for !p.AtEnd() {
		p.Accept(",")
		start, word := p.Pos(), p.PeekWord()
		i := len(modifiers) - 1
		for i >= 0 && (!p.isCalled(&modifiers[i], word) || !p.accepts(&modifiers[i])) {
			i--
		}
		switch {
		case i < 0 && (word == "" || word[0] <= '9' || p.seesRegister()):
			p.Fail(start, "too many operands, or an unexpected character")
		case i < 0:
			p.Fail(start, "the instruction has no modifier %.40q on this chip", word)
		case seen[i]:
			p.Fail(start, "the modifier is given twice")
		default:
			seen[i] = true
			p.put(&modifiers[i], p.modifier(&modifiers[i]))
		}
	}
	for i := 0; i < len(modifiers) && p.hasPresets(); i++ {
		if m := &modifiers[i]; !seen[i] && (m.always || p.preset(m) != 0) && p.takes(m) {
			if m.notation == asDPP || m.notation == asLanes || m.notation == asDim {
				p.Fail(p.Pos(), "the instruction needs %s or its like", m.name)
			}
			p.put(m, p.preset(m))
		}
	}
}

// accepts is takes, and a little more: LLVM also lists in op_sel the halves that .h has chosen.
func (p *parser) accepts(m *modifier) bool {
	switch m.home {
	case inFlags:
		return p.takes(m) && (m.flag&(p.shape.flags|BoundCtrl|FetchInactive) != 0 || m.flag == Clamp && p.form == SDWA)
	case inOpSel:
		return p.takes(m) || p.form.isLong() && p.shape.halves() != 0
	}
	return p.takes(m)
}

func (p *parser) isCalled(m *modifier, word string) bool {
	switch m.notation {
	case asOmod:
		return word == "mul" || word == "div"
	case asDPP:
		return slices.ContainsFunc(dppControls[:], func(c dppControl) bool { return c.name == word && p.is(c.variants) })
	}
	return word == m.name
}

// modifier reads one modifier and returns its value.
func (p *parser) modifier(m *modifier) uint32 {
	start := p.Pos()
	word := p.Word()
	switch m.notation {
	case asWord:
		return 1
	case asDPP:
		return p.dppControl(word)
	}
	p.Expect(":")
	if m.home == inImm {
		p.places[itemImm] = p.Pos()
	}
	switch m.notation {
	case asName:
		return p.oneOf("", m.names)
	case asBitList:
		return p.bitList(m)
	case asOmod:
		i := slices.Index(omodNames, word+":"+p.Word())
		if i < 0 {
			p.Fail(start, "the output modifier must be mul:2, mul:4 or div:2")
		}
		return uint32(i)
	case asLanes:
		return p.digits("[", 8, 3, "]")
	case asDim:
		p.Accept(dimPrefix)
		return p.choose(len(dims), "a dimension such as SQ_RSRC_IMG_2D", func(i uint32) string { return dims[i].name })
	case asHint:
		return p.hint()
	case asFormat:
		return p.bufferFormat()
	case asSwizzle:
		return p.swizzle()
	}
	return p.number(m)
}

func (p *parser) number(m *modifier) uint32 {
	switch m.home {
	case inImm:
		if p.offset(1); p.enc == EncSMEM && p.in.Imm == 0 && p.family < GFX10 {
			p.in.Src[1].Mods |= Literal
		}
		return uint32(p.in.Imm)
	case inFlags, inLaneFetch, inLaneBound:
		// bound_ctrl:0 is the old way to write bound_ctrl:1.
		return uint32(p.IntIn(0, 1)) | uint32(count(m.name == "bound_ctrl"))
	case inByteSel:
		return uint32(p.IntIn(0, 3))
	case inControl:
		return uint32(p.IntIn(0, int64(m.field.Max())))
	}
	return uint32(p.IntIn(0, 255))
}

func (p *parser) put(m *modifier, value uint32) {
	switch in := p.in; m.home {
	case inFlags:
		in.Flags |= m.flag * Flags(value)
	case inControl:
		in.Control = in.Control.With(m.field, value)
	case inImm:
		in.Imm = int32(value)
	case inOffset0, inOffset1:
		in.Imm |= int32(value) << (8 * (m.home - inOffset0))
	case inOpSel:
		if p.info.Has(Tied) && p.shape.halves() != 0 {
			value &^= uint32(opSelBit(Src2))
		}
		in.OpSel |= uint8(value)
	case inLaneFetch, inLaneBound:
		in.OpSel |= uint8(value) << (m.home - inLaneFetch)
	case inByteSel:
		in.OpSel = uint8(p.byteSel(value, true))
	case inOpSelHi:
		in.OpSelHi = uint8(value)
	case inOmod:
		in.Omod = Omod(value)
	default:
		for i := range 3 {
			in.Src[i].Mods |= m.negation() * Mods(value>>i&1)
		}
	}
}

// retypeMixed gives the inline constants of a mixed-precision operation, which were read as halves, the
// types that op_sel_hi has chosen.
func (p *parser) retypeMixed() {
	for i := range 3 {
		if o := &p.in.Src[i]; o.IsConst() {
			if bits, ok := p.inlineValue(p.typeOf(Src0+i), p.inlineCode(F16, o.Bits)); ok {
				o.Bits = bits
			}
		}
	}
}

// choose reads a word and returns the value below n that has it as its name.
func (p *parser) choose(n int, wanted string, name func(uint32) string) uint32 {
	word := p.PeekWord()
	for i := range uint32(n) {
		if word != "" && name(i) == word {
			p.Word()
			return i
		}
	}
	p.Unexpected(wanted)
	return 0
}

func (p *parser) oneOf(prefix string, names []string) uint32 {
	p.Expect(prefix)
	return p.choose(len(names), "one of "+strings.Join(names, ", "), func(i uint32) string { return names[i] })
}

// digits reads n numbers of the given width and packs them, the first lowest.
func (p *parser) digits(open string, n, width int, closing string) (value uint32) {
	for i := range n {
		p.Expect(open)
		value |= uint32(p.IntIn(0, 1<<width-1)) << (i * width)
		open = ","
	}
	p.Expect(closing)
	return value
}

func (p *parser) bitList(m *modifier) (value uint32) {
	listed := p.listed(m)
	if m.home == inOpSel && listed == 0 {
		listed = uint32(p.sources()) | uint32(count(p.info.Has(Tied)))<<2 | OpSelDst
	}
	p.Expect("[")
	for more, n := true, 0; more; more, n = p.Accept(","), n+1 {
		start := p.Pos()
		bit := uint32(p.IntIn(0, 1))
		if n == 4 || listed == 0 && bit != 0 && m.home != inOpSelHi {
			p.Fail(start, "the list is longer than the instruction has operands")
		}
		value |= listed & -listed * bit
		listed &= listed - 1
	}
	p.Expect("]")
	return value
}

func (p *parser) dppControl(word string) uint32 {
	if word == "row_mirror" || word == "row_half_mirror" {
		return RowMirror + uint32(count(word != "row_mirror"))
	}
	if p.Expect(":"); word == "quad_perm" {
		return p.digits("[", 4, 2, "]")
	}
	start, n := p.Pos(), p.IntIn(0, 31)
	for _, c := range dppControls {
		if at := n - int64(c.base); c.name == word && at >= 0 && at <= int64(c.last-c.first) {
			return c.first + uint32(at)
		}
	}
	p.Fail(start, "there is no %s:%d", word, n)
	return 0
}

func (p *parser) hint() uint32 {
	if p.AcceptWord("TH_DEFAULT") {
		return 0
	}
	if p.Expect(p.hintPrefix()); !p.info.Has(Atomic) && p.AcceptWord("BYPASS") {
		return 3
	}
	return p.choose(8, "a temporal hint", p.hintName)
}

func (p *parser) bufferFormat() uint32 {
	if !p.Accept("[") {
		return uint32(p.IntIn(0, 127))
	}
	defer p.Expect("]")
	if value, ok := p.symbol(formatNames); ok {
		return value
	}
	start, data, number := p.Pos(), uint32(1), uint32(0)
	for more := true; more; more = p.Accept(",") {
		if p.family <= GFX7 && p.AcceptWord(numberFormatPrefix+"SNORM_OGL") {
			number = 6
		} else if p.Sees(numberFormatPrefix) {
			number = p.oneOf(numberFormatPrefix, numberFormatNames)
		} else {
			data = p.oneOf(dataFormatPrefix, dataFormatNames)
		}
	}
	if p.family < GFX10 {
		return data | number<<4
	}
	value, ok := p.symbolValue(formatNames, "BUF_FMT_"+dataFormatNames[data]+"_"+numberFormatNames[number])
	if !ok {
		p.Fail(start, "this chip has no such buffer format")
	}
	return value
}

// swizzle reads the pattern of ds_swizzle_b32. In the usual mode, lane i reads lane i&and|or^xor.
func (p *parser) swizzle() uint32 {
	if !p.AcceptCall("swizzle") {
		return uint32(p.IntIn(0, 0xffff))
	}
	defer p.Expect(")")
	argument := func(lo, hi int64, powerOfTwo bool) uint32 {
		p.Expect(",")
		start, n := p.Pos(), uint32(p.IntIn(lo, hi))
		if powerOfTwo && bits.OnesCount32(n) != 1 {
			p.Fail(start, "the size of a group must be a power of two")
		}
		return n
	}
	masks := func(and, or, xor uint32) uint32 { return and | or<<5 | xor<<10 }
	modes := []string{"QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"}
	if p.family < GFX9 {
		modes = modes[:5]
	}
	switch modes[p.oneOf("", modes)] {
	case "QUAD_PERM":
		return swizzleQuadPerm | p.digits(",", 4, 2, "")
	case "BROADCAST":
		size := argument(2, 32, true)
		return masks(32-size, argument(0, int64(size)-1, false), 0)
	case "SWAP":
		return masks(31, 0, argument(1, 16, true))
	case "REVERSE":
		return masks(31, 0, argument(2, 32, true)-1)
	case "FFT":
		return 0xe000 | argument(0, 31, false)
	case "ROTATE":
		return 0xc000 | argument(0, 1, false)<<10 | argument(0, 31, false)<<5
	}
	p.Expect(",")
	start, pattern := p.Pos(), p.Quoted()
	if len(pattern) != 5 || strings.Trim(pattern, "01pi") != "" {
		p.Fail(start, "the mask must be five of the characters 0, 1, p and i")
	}
	var value uint32
	for _, c := range []byte(pattern) {
		value = value<<1 | masks(uint32(count(c == 'p' || c == 'i')), uint32(count(c == '1')), uint32(count(c == 'i')))
	}
	return value
}
