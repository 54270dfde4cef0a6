package isa

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/wavec/wavec/internal/gcn/scan"
)

func smallNumber(digits string) (int, bool) {
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 30)
	return int(n), err == nil
}

var registerFiles = [...]struct {
	prefix string
	first  Reg
	count  int
}{{"v", VGPR0, NumVGPRs}, {"s", SGPR0, NumSGPRs}, {"acc", AGPR0, NumAGPRs}, {"a", AGPR0, NumAGPRs}, {"ttmp", TTMP0, NumTTMPs}}

func (p *parser) seesRegister() bool {
	saved := p.Cursor
	o, _ := p.register()
	seen := o.IsReg() || p.Failed() && !saved.Failed()
	p.Cursor = saved
	return seen
}

// register reads a register or tuple if one comes next, and returns the letter of its .l or .h too.
func (p *parser) register() (o Operand, halfName byte) {
	start := p.Pos()
	if p.Accept("[") {
		return p.registerList(), 0
	}
	word := p.PeekWord()
	name := word
	if strings.HasSuffix(word, ".l") || strings.HasSuffix(word, ".h") {
		name, halfName = word[:len(word)-2], word[len(word)-1]
	}
	for _, file := range registerFiles {
		digits, found := strings.CutPrefix(name, file.prefix)
		first, numbered := smallNumber(digits)
		last := first
		switch {
		case found && numbered:
			p.Skip(len(word))
		case found && digits == "" && strings.HasPrefix(strings.TrimLeft(p.Rest()[len(word):], " \t"), "["):
			first, last, halfName = p.registerRange(len(word))
		default:
			continue
		}
		if last < first || last >= file.count || last-first >= 32 {
			p.Fail(start, "there is no such register or tuple: %s0 to %s%d exist, up to 32 at once", file.prefix, file.prefix, file.count-1)
			return Operand{}, 0
		}
		return R(file.first+Reg(first), last-first+1), halfName
	}
	if o = specialRegister(word); o.IsReg() {
		p.Skip(len(word))
	}
	return o, 0
}

func (p *parser) registerRange(prefix int) (first, last int, halfName byte) {
	p.Skip(prefix)
	p.Expect("[")
	first = int(p.IntIn(0, 1<<20))
	if last = first; p.Accept(":") {
		last = int(p.IntIn(0, 1<<20))
	}
	p.Expect("]")
	if word := p.PeekWord(); word == ".l" || word == ".h" {
		halfName = p.Word()[1]
	}
	return first, last, halfName
}

// registerList reads the rest of a tuple that is written as [s4, s5].
func (p *parser) registerList() (tuple Operand) {
	for more := true; more; more = p.Accept(",") {
		start := p.Pos()
		var o Operand
		if !p.Sees("[") {
			o, _ = p.register()
		}
		if tuple.Kind == None {
			tuple = R(o.Reg, 0)
		}
		if o.Size != 1 || o.Reg != tuple.Reg+Reg(tuple.Size) || tuple.Size == 32 {
			p.Fail(start, "a list of registers must name consecutive single ones")
		}
		tuple.Size++
	}
	p.Expect("]")
	return tuple
}

func specialRegister(word string) Operand {
	if word == "" || word[0] <= '9' {
		return Operand{}
	}
	for reg := VCC; reg < VGPR0; reg++ {
		// The read-only ones may be written without their prefix.
		if names := &specialNames[reg]; word == names.single || reg >= SharedBase && names.single != "" && word == names.single[len("src_"):] {
			return R(reg, 1)
		} else if word == names.pair {
			return R(reg, 2)
		}
	}
	return Operand{}
}

func (p *parser) operand(slot int) Operand {
	if p.rule(slot).Files&Optional != 0 && p.AcceptWord("off") {
		return Operand{}
	}
	t := p.typeOf(slot)
	if p.shape.has(mixed) { // op_sel_hi is yet to come
		t = p.rule(slot).Type
	}
	return p.source(slot, t)
}

// source reads a register or a constant of type t, with its modifiers.
func (p *parser) source(slot int, t Type) Operand {
	start := p.Pos()
	if rest := p.Rest(); len(rest) > 1 && (rest[0] == 'v' || rest[0] == 's') && rest[1] <= '[' && strings.IndexByte(p.PeekWord(), '.') < 0 {
		saved := p.Cursor // a short cut for a bare VGPR or SGPR
		if o, halfName := p.register(); o.IsReg() && halfName == 0 {
			return o
		}
		p.Cursor = saved
	}
	var mods Mods
	var closers [4]string
	open := 0
	opens := func(found bool, m Mods, closer string) {
		if found {
			mods, closers[open] = mods|m, closer
			open++
		}
	}
	opens(p.AcceptCall("sext"), Sext, ")")
	opens(p.AcceptCall("neg"), Neg, ")")
	if mods&Neg == 0 && p.acceptNegation() {
		mods |= Neg
	}
	opens(p.AcceptCall("abs"), Abs, ")")
	opens(mods&Abs == 0 && p.Accept("|"), Abs, "|")
	opens(p.AcceptCall("lit"), Literal, ")")
	o, halfName := p.register()
	if !o.IsReg() {
		o = p.constant(slot, t, open > 0 && closers[open-1] == "|")
	}
	for _, closer := range slices.Backward(closers[:open]) {
		p.Expect(closer)
	}
	switch {
	case halfName != 0 && (!o.IsVGPR() || !p.namesHalf(slot)):
		p.Fail(start, "the operand cannot be half a register")
	case halfName == 'h':
		p.in.OpSel |= opSelBit(slot)
	case o.IsReg() && (o.Reg == Null || o.Reg >= SharedBase && o.IsScalar()):
		o.Size = uint8(max(p.sizeOf(slot), 1))
	case o.IsConst() && t.IsFloat() && p.expr == nil && p.form == Short && mods&(Neg|Abs) != 0:
		return applySign(o, t, mods)
	}
	if p.isPacked() && mods&^Literal != 0 {
		p.Fail(start, "a packed operand is negated by neg_lo and neg_hi")
	}
	return o.With(mods)
}

// acceptNegation moves past a minus sign that is a modifier and not part of a number.
func (p *parser) acceptNegation() bool {
	saved := p.Cursor
	if p.Accept("-") && (p.Sees("|") || p.PeekWord() == "abs" || p.PeekWord() == "lit" || p.seesRegister()) {
		return true
	}
	p.Cursor = saved
	return false
}

// applySign folds Abs and Neg into a constant, for a form that has no modifiers.
func applySign(o Operand, t Type, mods Mods) Operand {
	sign := uint64(1) << (t.Width() - 1)
	if mods&Abs != 0 {
		o.Bits &^= sign
	}
	if mods&Neg != 0 {
		o.Bits ^= sign
	}
	return o.With(mods &^ (Neg | Abs))
}

// constant reads a constant of type t. Between bars, a bar cannot be an operator.
func (p *parser) constant(slot int, t Type, inBars bool) Operand {
	start := p.Pos()
	if value, ok := p.Float(); ok {
		bits, ok := p.floatBits(value, t)
		if !ok {
			p.Fail(start, "the number does not fit in the operand's type")
		}
		return C(bits)
	}
	var e *scan.Expr
	if p.AtEnd() || p.Sees(",") {
		p.Unexpected("an operand")
		return Operand{}
	} else if inBars {
		e = p.Primary()
	} else {
		e = p.Expr()
	}
	if e.Kind != scan.Number {
		if p.expr != nil {
			p.Fail(start, "an instruction can have only one value that is not known yet")
		}
		p.expr = e
		return C(0).With(Literal)
	}
	o, ok := p.integer(e.Number, t, p.rule(slot).has(signed))
	if !ok {
		p.Fail(start, "%d does not fit in the operand", e.Number)
	}
	return o
}

// integer returns the constant that an integer in the text stands for. For a 64-bit operand, a number of
// 32 bits that is not an inline constant gives the literal itself: the upper half of a float.
func (s Set) integer(n int64, t Type, signed bool) (Operand, bool) {
	bits := uint64(n)
	switch {
	case t.Width() < 64:
		o := C(t.truncate(bits))
		if t == I16 && n < -16 {
			o.Mods = HighOnes
		}
		return o, n >= -1<<(t.Width()-1) && n < 1<<t.Width()
	case s.IsInline(t, bits):
	case t == F64 && I32.holds(bits):
		return C(bits << 32), true
	case bits>>32 == 0:
		o := C(literalValue(t, signed, uint32(n)))
		if s.IsInline(t, o.Bits) {
			o.Mods = Literal
		}
		return o, true
	}
	return C(bits), true
}

// floatBits rounds a number to the type of an operand. Integer operands take the float of their width.
func (s Set) floatBits(value float64, t Type) (uint64, bool) {
	if t.Width() == 64 {
		bits := math.Float64bits(value)
		return bits, t == F64 || s.IsInline(t, bits)
	}
	single := float32(value)
	bits := math.Float32bits(single)
	// Rounding to odd first keeps the second rounding exact.
	odd := bits
	if float64(single) != value && odd&1 == 0 {
		odd = odd - 1 + 2*uint32(count(math.Abs(value) > math.Abs(float64(single))))
	}
	switch t {
	case I16, F16, PkF16:
		h := float16.Fromfloat32(math.Float32frombits(odd))
		return uint64(h.Bits()), h.IsFinite() && (h.Float32() != 0 || value == 0)
	case BF16, PkBF16:
		if uint64(bits) == inlineF32[8] {
			return inlineBF16[8], true
		}
		bits = (odd + 0x7fff + odd>>16&1) &^ 0xffff
		single = math.Float32frombits(bits)
		bits >>= 16
	}
	return uint64(bits), !math.IsInf(float64(single), 0) && (single != 0 || value == 0)
}

// ParseRegister returns the register or tuple that text names, such as v[2:3] or vcc, or else None.
func ParseRegister(text string) Operand {
	p := parser{Cursor: scan.Cursor{Text: text}}
	if o, _ := p.register(); p.AtEnd() && !p.Failed() {
		return o
	}
	return Operand{}
}
