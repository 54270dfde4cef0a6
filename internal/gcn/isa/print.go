package isa

import (
	"math"
	"slices"
	"strconv"
)

// A printer writes one instruction, of which it has its own copy.
type printer struct {
	view
	inst Inst
	buf  []byte
	expr string
}

// AppendText appends in as a line of LLVM's assembly syntax, without indent or newline.
func (s Set) AppendText(buf []byte, in *Inst) []byte { return s.AppendTextWith(buf, in, "") }

// AppendTextWith is AppendText with expr, such as a label, in place of a branch's distance or of the
// constants that are marked Literal.
func (s Set) AppendTextWith(buf []byte, in *Inst, expr string) []byte {
	p := printer{inst: *in, buf: buf, expr: expr}
	p.in = &p.inst
	switch {
	case in.Form == VOPD:
		p.dual(s)
	case p.look(s, in.Op, in.Form):
		p.instruction()
	default:
		p.text(in.Op.String(), " <not on this chip in this form>")
	}
	return p.buf
}

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.buf = append(p.buf, part...)
	}
}

func (p *printer) decimal(n int64) { p.buf = strconv.AppendInt(p.buf, n, 10) }

func (p *printer) hex(n int64) {
	if n < 0 {
		p.buf, n = append(p.buf, '-'), -n
	}
	p.buf = strconv.AppendUint(append(p.buf, "0x"...), uint64(n), 16)
}

// named writes name, or the value if it has none.
func (p *printer) named(name string, value uint32) {
	if p.text(name); name == "" {
		p.decimal(int64(value))
	}
}

func nameAt(names []string, value uint32) string {
	if int(value) < len(names) {
		return names[value]
	}
	return ""
}

func (p *printer) instruction() {
	// Show the bit that the encoder would set for a returning atomic.
	if p.mayReturn() && p.in.Dst[0].Kind != None && !p.returns() {
		if in := p.in; p.family == GFX12 {
			in.Control = in.Control.With(TH, in.Control.Get(TH)|THAtomicReturn)
		} else {
			in.Flags |= GLC
		}
	}
	p.text(p.row.mnemonic(p.in.Op), p.suffix())
	items, separator := p.items(), " "
	for _, item := range items.list[:items.n] {
		if item == itemImm && p.shape.imm == ImmOptional && p.in.Imm == 0 {
			break
		}
		p.text(separator)
		p.item(int(item))
		if item != itemImm || p.enc != EncEXP {
			separator = ", "
		}
	}
	if in := p.in; !p.hasPresets() && (p.info.Format.IsSALU() ||
		in.Flags|p.shape.must == 0 && in.Control == 0 && in.Imm == 0 && in.OpSel == 0 && in.Omod == 0 && in.Src[1].Mods&Literal == 0) {
		return
	}
	for i := range modifiers {
		m := &modifiers[i]
		if value := p.get(m); p.shows(m, value) && p.takes(m) {
			p.modifier(m, value)
		}
	}
}

func (p *printer) shows(m *modifier, value uint32) bool {
	if m.home == inOpSel {
		return uint8(value)&^p.vectorHalves() != 0
	}
	return value != p.preset(m) || m.always || m.home == inImm && p.enc == EncSMEM && p.in.Src[1].Mods&Literal != 0
}

func (p *printer) item(item int) {
	in := p.in
	switch {
	case item == itemImm:
		p.immediate()
	case item == itemAttr:
		p.text("attr")
		p.decimal(int64(in.Control.Get(Attr)))
		p.buf = append(p.buf, '.', channelNames[in.Control.Get(AttrChan)])
	case item == itemOffset && in.Src[1].Kind == None:
		p.hex(int64(in.Imm/p.scalarOffsetUnit()) + farDwords*int64(in.Control.Get(FarOffset)))
	case item == itemOffset:
		p.operand(Src1, in.Src[1])
	case p.enc == EncEXP && in.Flags&Compr != 0:
		p.operand(item, in.Src[(item-Src0)/2])
	case p.enc == EncSMEM && item == Src1 && in.Src[1].Kind == None,
		p.family == GFX12 && p.info.Format >= MUBUF && item == Src3 && in.Src[3].IsConst():
		p.text("null")
	case p.enc == EncSMEM && in.Operand(item).IsConst():
		p.decimal(int64(in.Operand(item).Bits))
	case p.info.Format == MIMG && item == Src0:
		p.addresses()
	default:
		p.operand(item, *in.Operand(item))
	}
}

func (p *printer) operand(slot int, o Operand) {
	mods := o.Mods
	if p.isPacked() {
		mods = 0
	}
	closing := ""
	switch {
	case mods&Sext != 0:
		p.text("sext(")
		closing = ")"
	case mods&(Neg|Abs) == Neg && o.IsConst():
		p.text("neg(")
		closing = ")"
	case mods&Neg != 0:
		p.text("-")
	}
	if mods&Abs != 0 {
		p.text("|")
		closing = "|"
	}
	switch o.Kind {
	case None:
		p.text("off")
	case Constant:
		p.constant(o, p.typeOf(slot), slot == p.constSlot())
	default:
		p.buf = o.Reg.AppendText(p.buf, int(o.Size))
		if o.IsVGPR() && (p.rule(slot).has(half) || p.in.OpSel != 0 && !p.form.isLong() && p.namesHalf(slot)) {
			p.text([2]string{".l", ".h"}[count(p.in.OpSel&opSelBit(slot) != 0)])
		}
	}
	p.text(closing)
}

func (p *printer) addresses() {
	var buf [maxAddresses]Operand
	list, separator := p.AppendAddresses(buf[:0], p.in), "["
	if len(list) == 1 {
		p.operand(Src0, list[0])
		return
	}
	for _, o := range list {
		p.text(separator)
		p.buf, separator = o.Reg.AppendText(p.buf, int(o.Size)), ", "
	}
	p.text("]")
}

// constant writes o. fixed says that it is a literal whatever its value.
func (p *printer) constant(o Operand, t Type, fixed bool) {
	word, _ := literalOf(t, false, o.Bits)
	code := p.inlineCode(t, o.Bits)
	switch {
	case o.Mods&Literal != 0 && p.expr != "":
		p.text(p.expr)
	case fixed:
		p.hex(int64(word))
	case code == codeLiteral && t == F64 && o.Mods&(Neg|Abs) != 0 && word>>20&0x7ff != 0x7ff && word > 1<<20:
		p.buf = strconv.AppendFloat(p.buf, math.Float64frombits(o.Bits), 'e', 17, 64) // LLVM modifies no integer
	case o.Mods&Literal != 0, code == codeLiteral && p.looksInline(t, word):
		p.text("lit(")
		p.hex(int64(word))
		p.text(")")
	case code < codeFloats, code == codeLiteral && o.Mods&HighOnes != 0:
		p.decimal(signExtend(o.Bits, t.Width()))
	case code == codeLiteral:
		p.hex(int64(word))
	case code == codeFloats+8 && t.Width() == 64:
		p.text(inv2PiF64Name)
	default:
		p.text(inlineFloatNames[code-codeFloats])
	}
}

// looksInline reports whether LLVM would take a literal, written as it is, for an inline constant.
func (p *printer) looksInline(t Type, word uint32) bool {
	return t == F64 && word <= 64 || t == I16 && (p.rule(Src0).Type == F16 || p.rule(Dst0).Type == PkF32) && word < 0xff00 && p.IsInline(F16, uint64(word))
}

func (p *printer) dual(s Set) {
	x, y := p.in.Halves()
	for i, h := range [2]*Inst{&x, &y} {
		if i > 0 {
			p.text(" :: ")
		}
		p.in = h
		p.lookDual(s)
		p.buf = s.appendDualName(p.buf, h.Op)
		p.text(" ")
		p.operand(Dst0, h.Dst[0])
		_, constant := dualSources(h.Op)
		for j, o := range h.Src[:dualOperands(h.Op)] {
			if p.text(", "); o.IsConst() {
				p.constant(o, h.Op.Info().Src[j].Type, j == constant)
			} else {
				p.operand(Src0, o)
			}
		}
	}
}

func (p *printer) modifier(m *modifier, value uint32) {
	p.text(" ")
	if m.notation != asOmod && m.notation != asDPP && m.notation != asWord {
		p.text(m.name, ":")
	}
	switch m.notation {
	case asWord:
		p.text(m.name)
	case asOmod:
		p.text(omodNames[value&3])
	case asDPP:
		p.dppControl(value)
	case asNumber:
		if p.enc == EncSMEM {
			p.hex(int64(int32(value)))
		} else {
			p.decimal(int64(int32(value)))
		}
	case asHex:
		p.hex(int64(value))
	case asName:
		p.named(nameAt(m.names, value), value)
	case asBitList:
		p.bitList(value, p.listed(m))
	case asLanes:
		p.digits("[", value, 8, 3, "]")
	case asDim:
		p.text(dimPrefix, dims[value].name)
	case asHint:
		p.text(p.hintPrefix())
		p.named(p.hintName(value), value)
	case asFormat:
		p.bufferFormat(value)
	case asSwizzle:
		if value>>8 == swizzleQuadPerm>>8 {
			p.digits("swizzle(QUAD_PERM,", value, 4, 2, ")")
		} else {
			p.hex(int64(value))
		}
	}
}

const swizzleQuadPerm = 0x8000

// digits writes n numbers of the given width, from the low end of value.
func (p *printer) digits(open string, value uint32, n, width int, closing string) {
	for i := range n {
		p.text(open)
		p.decimal(int64(value >> (i * width) & (1<<width - 1)))
		open = ","
	}
	p.text(closing)
}

func (p *printer) bitList(value, listed uint32) {
	var packed uint32
	n := 0
	for bit := range 4 {
		if listed>>bit&1 != 0 {
			packed |= value >> bit & 1 << n
			n++
		}
	}
	p.digits("[", packed, n, 1, "]")
}

func (p *printer) dppControl(value uint32) {
	switch c := p.Set.dppControl(value); {
	case c == nil:
		p.text("<no such DPP control>")
	case c.first == 0:
		p.digits("quad_perm:[", value, 4, 2, "]")
	case c.base < 0:
		p.text(c.name)
	default:
		p.text(c.name, ":")
		p.decimal(int64(value-c.first) + int64(c.base))
	}
}

func (p *printer) bufferFormat(value uint32) {
	switch name := p.symbolName(formatNames, value); {
	case name != "":
		p.text("[", name, "]")
	case p.family < GFX10 && value>>4 != 6: // which has had two names
		p.text("[", dataFormatPrefix, dataFormatNames[value&15], ",", numberFormatPrefix, numberFormatNames[value>>4], "]")
	default:
		p.decimal(int64(value))
	}
}

func (p *printer) immediate() {
	imm := p.in.Imm
	word := uint32(uint16(imm))
	switch kind := p.shape.imm; {
	case kind == ImmBranch && p.expr != "":
		p.text(p.expr)
	case kind == ImmBranch:
		p.decimal(int64(imm))
	case kind == ImmOffset:
		p.hex(int64(imm))
	case kind == ImmParam:
		p.named(nameAt(paramNames, word), word)
	case kind == ImmTarget:
		p.named(p.symbolName(targetNames, word), word)
	case kind == ImmWaitcnt && p.PackWaitcnt(p.UnpackWaitcnt(imm)) == int32(word):
		p.waitcnt()
	case kind == ImmDepctr && p.counters(depctrCounters, word, p.counterBits(depctrCounters), " "):
	case kind == ImmDelay && p.counters(delayCounters, word, 0, " | "):
	case kind == ImmMessage && p.message(word):
	case kind == ImmHwreg:
		p.hwreg()
	case kind == ImmGPRIndex:
		p.gprIndex(word)
	case p.enc == EncSOPP && word <= 64 && kind != ImmDepctr:
		p.decimal(int64(word))
	default:
		p.hex(int64(word))
	}
}

func (p *printer) waitcnt() {
	counts, limits := p.UnpackWaitcnt(p.in.Imm), p.MaxWaitcnt()
	separator := ""
	for i, n := range counts.counts() {
		if *n != *limits.counts()[i] || counts == limits {
			p.text(separator, waitcntNames[i], "(")
			p.decimal(int64(*n))
			p.text(")")
			separator = " "
		}
	}
}

// counters writes the parts of value that differ from preset, unless that would not say all of it.
func (p *printer) counters(counters []counter, value, preset uint32, between string) bool {
	w, idle := Word{uint64(value)}, Word{uint64(preset)}
	unnamed := func(c counter) bool { return c.values != nil && nameAt(c.values, w.Get(c.bits)) == "" }
	if value == preset || value&^p.counterBits(counters) != 0 || slices.ContainsFunc(counters, unnamed) {
		return false
	}
	separator := ""
	for _, c := range counters {
		if n := w.Get(c.bits); n != idle.Get(c.bits) {
			p.text(separator, c.name, "(")
			p.named(nameAt(c.values, n), n)
			p.text(")")
			separator = between
		}
	}
	return true
}

// message writes a message that has a name. Before gfx11, some have an operation and a stream.
func (p *printer) message(value uint32) bool {
	if p.family >= GFX11 || value < 16 && !p.takesOperation(value) {
		name := p.symbolName(messageNames, value)
		if name != "" {
			p.text("sendmsg(", name, ")")
		}
		return name != ""
	}
	id, stream := value&15, value>>8
	op := p.symbolName(messageOpNames, value&255)
	hasStream := id != 15 && value&0x70 != 0
	if op == "" || stream > uint32(3*count(hasStream)) {
		return false
	}
	p.text("sendmsg(", p.symbolName(messageNames, id), ", ", op)
	if hasStream {
		p.text(", ")
		p.decimal(int64(stream))
	}
	p.text(")")
	return true
}

func (s Set) takesOperation(id uint32) bool { return s.symbolName(messageOpNames, id|1<<4) != "" }

func (p *printer) hwreg() {
	id, offset, size := UnpackHwreg(p.in.Imm)
	p.text("hwreg(")
	p.named(p.symbolName(hwregNames, uint32(id)), uint32(id))
	if offset != 0 || size != 32 {
		p.text(", ")
		p.decimal(int64(offset))
		p.text(", ")
		p.decimal(int64(size))
	}
	p.text(")")
}

func (p *printer) gprIndex(value uint32) {
	separator := ""
	p.text("gpr_idx(")
	for i, name := range gprIndexNames {
		if value>>i&1 != 0 {
			p.text(separator, name)
			separator = ","
		}
	}
	p.text(")")
}
