package isa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// The text of an instruction need not say which form it means. The parser reads it as each form in turn,
// smallest first, and takes the first that encodes. If none does, the one that got furthest explains why.

// A parser reads one instruction as one form.
type parser struct {
	view
	scan.Cursor
	inst        Inst
	expr        *scan.Expr
	addressList []Operand         // of an image operation, as written
	start       int               // of the mnemonic
	places      [NumSlots + 1]int // of each slot and of Imm
	impliedVCC  bool              // the masks of a short form are not written
	complete    bool              // the text has been read to its end
}

// Parse reads the instruction that is the rest of c, and makes sure that it can be encoded; c keeps any
// fault. If expr is not nil, its value is not known yet: it is the target of a branch, or else the
// literal, which in holds as a zero marked Literal.
func (s Set) Parse(c *scan.Cursor) (in Inst, expr *scan.Expr) {
	start := c.Pos()
	word := strings.ToLower(c.PeekWord())
	if strings.HasPrefix(word, "v_dual_") {
		return s.parseDual(c)
	}
	name, forms := splitSuffix(word)
	op, known := s.lookup(name)
	switch {
	case word == "":
		c.Unexpected("an instruction")
	case !known:
		c.Fail(start, "unknown instruction %.60s", word)
	case op == 0:
		c.Fail(start, "this chip does not have %s", name)
	}
	c.Skip(len(word))
	var best, p parser
	for variation := range 2 {
		for form := range VOPD {
			// _e32 and _e64 may name the only form of an operation that has no suffix.
			named := forms == 1<<form && form <= Long
			if forms>>form&1 == 0 || c.Failed() || !s.HasForm(op, form) && !named {
				continue
			}
			p = parser{view: view{in: &p.inst}, Cursor: *c, inst: Inst{Op: op}, start: start}
			if p.look(s, op, form); variation == 1 && !p.vary() {
				continue
			}
			if p.instruction(); !p.Failed() {
				*c = p.Cursor
				return p.inst, p.expr
			}
			if !best.Failed() || p.explainsBetterThan(&best) && (variation == 0 || !p.impliedVCC) {
				best = p
			}
		}
	}
	if best.Failed() {
		*c = best.Cursor
	}
	c.Fail(start, "this chip does not have %s in that form", name)
	return Inst{}, nil
}

func (p *parser) explainsBetterThan(q *parser) bool {
	if p.complete != q.complete {
		return p.complete
	}
	return p.complete && p.form == Long || !p.complete && p.FailedAt() > q.FailedAt()
}

// vary switches to the operation's second way of being written, if it has one.
func (p *parser) vary() bool {
	if p.rule(Dst0).Files&Optional != 0 {
		p.inst.Dst[0] = R(VGPR0, 1) // so that items lists it
		return p.info.Format.IsFlat() || !p.info.Has(Atomic)
	}
	p.impliedVCC = true
	return p.info.Format == VALU && !p.form.isLong() && (p.rule(Dst0).Type == Mask || p.uses(Dst1) || p.rule(Src2).Type == Mask)
}

// splitSuffix returns a mnemonic without its suffix, and a bit for each form that the suffix allows.
func splitSuffix(word string) (name string, forms uint8) {
	for _, s := range [...]struct {
		suffix string
		forms  uint8
	}{
		{"_e64_dpp", 1<<LongDPP | 1<<LongDPP8}, {"_dpp", 1<<DPP | 1<<DPP8}, {"_sdwa", 1 << SDWA}, {"_e32", 1 << Short}, {"_e64", 1 << Long},
	} {
		if name, found := strings.CutSuffix(word, s.suffix); found {
			return name, s.forms
		}
	}
	return word, 1<<VOPD - 1
}

func (e nameEntry) name() string { return rows[e.op][e.row].mnemonic(e.op) }

// Lookup returns the operation that the chip, or an older one, calls name; or 0 if the chip lacks it.
func (s Set) Lookup(name string) Op {
	op, _ := s.lookup(name)
	return op
}

// lookup returns the operation that the chip calls name, or that an older chip did. known is true if any
// chip has the name.
func (s Set) lookup(name string) (op Op, known bool) {
	i, known := slices.BinarySearchFunc(byName[:], name, func(e nameEntry, name string) int { return cmp.Compare(e.name(), name) })
	for ; i < len(byName) && byName[i].name() == name; i++ {
		e := byName[i]
		switch older := rows[e.op][e.row].variants&(s.variant-1) != 0; {
		case s.Name(e.op) == name:
			return e.op, true
		case s.Has(e.op) && (e.op.String() == name || older && op == 0):
			op = e.op
		}
	}
	if op == 0 {
		op = s.alias(name)
	}
	return op, known || op != 0
}

// alias returns the operation that LLVM takes name for, although the chip has nothing so called.
func (s Set) alias(name string) (op Op) {
	switch name {
	case "v_accvgpr_read":
		op = VAccvgprReadB32
	case "v_accvgpr_write":
		op = VAccvgprWriteB32
	case "v_mul_lo_i32":
		op = VMulLoU32
	case "v_dot4_i32_i8":
		op = VDot4I32Iu8
	case "v_dot8_i32_i4":
		op = VDot8I32Iu4
	case "ds_bvh_stack_rtn_b32":
		op = DsBvhStackPush4Pop1RtnB32
	default:
		// gfx942's matrix operations may leave out the count of blocks, and run the types into the sizes.
		for op = 0; op < NumOps && strings.Contains(name, "mfma"); op++ {
			parts := slices.DeleteFunc(strings.Split(s.Name(op), "_"), func(part string) bool { return strings.HasSuffix(part, "b") })
			if len(parts) > 4 && strings.Join(parts[:4], "_")+strings.Join(parts[4:], "") == name {
				return op
			}
		}
		return 0
	}
	return op * Op(count(s.Has(op)))
}

func (p *parser) instruction() {
	in := p.in
	in.Form = p.form
	items := p.items()
	in.Dst[0] = Operand{}
	for i, item := range items.list[:items.n] {
		if item < NumSlots && p.impliedVCC && p.rule(int(item)).Type == Mask {
			*in.Operand(int(item)) = R(VCC, p.MaskSize())
			continue
		}
		if i > 0 {
			p.Accept(",")
		}
		p.item(int(item))
	}
	p.modifiers()
	if p.complete = !p.Failed(); p.complete {
		p.completeOperands()
		p.validate()
	}
}

// completeOperands fills in what the text leaves implicit.
func (p *parser) completeOperands() {
	in := p.in
	if p.info.Has(Tied) {
		in.Src[p.info.TiedSrc] = in.Dst[0]
	}
	if p.mayReturn() && p.returns() && !p.info.Format.IsFlat() {
		in.Dst[0] = in.Src[1+count(p.enc == EncSMEM)]
	} else if p.mayReturn() && !p.returns() && in.Dst[0].Kind != None {
		p.Fail(p.places[Dst0], "an atomic with a result needs glc, sc0 or th:TH_ATOMIC_RETURN, whichever the chip has")
	}
	if p.enc == EncEXP && in.Flags&Compr != 0 {
		if in.Src[0] != in.Src[1] || in.Src[2] != in.Src[3] {
			p.Fail(p.places[Src0], "a compressed export names each of its two sources twice")
		}
		in.Src = [4]Operand{in.Src[0], in.Src[2]}
	}
	if len(p.addressList) > 1 && !slices.Equal(p.addressList, p.AppendAddresses(nil, in)) {
		p.Fail(p.places[Src0], "the number or sizes of the addresses do not suit the instruction, dim and a16")
	}
	if p.shape.has(mixed) {
		p.retypeMixed()
	}
	if p.enc == EncSMEM && in.Src[1].IsReg() && in.Src[1].Reg == Null && p.family >= GFX10 {
		in.Src[1] = Operand{}
	}
}

func (p *parser) validate() {
	e := encoder{view: view{in: p.in}}
	if e.encode(p.Set); e.problem == "" {
		return
	}
	if e.slot != NoSlot && p.places[e.slot] != 0 {
		p.Fail(p.places[e.slot], "%s", asSentence(e.problem))
	}
	p.Fail(p.start, "%s", asSentence(e.problem))
}

func asSentence(problem string) string {
	if strings.HasPrefix(problem, "must") || strings.HasPrefix(problem, "has") {
		return "the operand " + problem
	}
	return problem
}

func (p *parser) item(item int) {
	in := p.in
	if item <= itemImm {
		p.places[item] = p.Pos()
	}
	switch {
	case item == itemImm:
		p.immediate()
	case item == itemAttr:
		p.attribute()
	case item == itemOffset && p.seesRegister():
		p.item(Src1)
	case item == itemOffset:
		p.places[itemImm] = p.Pos()
		if p.family == GFX7 && !p.AtEnd() {
			dwords := p.IntIn(0, 1<<32-1)
			in.Imm, in.Control = int32(dwords%farDwords*4), in.Control.With(FarOffset, uint32(dwords/farDwords))
		} else if !p.AtEnd() && p.PeekWord() != "glc" {
			p.offset(p.scalarOffsetUnit())
		}
	case p.info.Format == MIMG && item == Src0 && p.Accept("["):
		p.addresses()
	case p.info.Format == MIMG && item == Src2:
		more := in.Src[2].Bits
		in.Src[2] = p.operand(item)
		in.Src[2].Bits = more
	default:
		*in.Operand(item) = p.operand(item)
	}
}

func (p *parser) offset(unit int32) {
	lo, hi := p.offsetRange()
	p.in.Imm = int32(p.IntIn(int64(lo/unit), int64(hi/unit))) * unit
}

func (p *parser) addresses() {
	var list []Operand
	for more := true; more; more = p.Accept(",") {
		start := p.Pos()
		o, _ := p.register()
		if list = append(list, o); !o.IsVGPR() || len(list) > maxAddresses {
			p.Fail(start, "the addresses must be at most %d VGPR operands", maxAddresses)
		}
	}
	p.Expect("]")
	p.in.SetAddresses(list)
	p.addressList = list
}

func (p *parser) attribute() {
	start := p.Pos()
	number, channel, _ := strings.Cut(strings.TrimPrefix(p.Word(), "attr"), ".")
	n, ok := smallNumber(number)
	if !ok || n > maxAttr || len(channel) != 1 || !strings.Contains(channelNames, channel) {
		p.Fail(start, "expected an attribute from attr0.x to attr%d.w", maxAttr)
		return
	}
	p.in.Control = p.in.Control.With(Attr, uint32(n)).With(AttrChan, uint32(strings.Index(channelNames, channel)))
}

func (s Set) parseDual(c *scan.Cursor) (Inst, *scan.Expr) {
	var halves [2]Inst
	p := parser{Cursor: *c, start: c.Pos()}
	for i := range halves {
		if i > 0 {
			p.Expect("::")
		}
		h, start, word := &halves[i], p.Pos(), p.Word()
		for _, op := range dualOps {
			if s.dualOpcode(op) >= 0 && string(s.appendDualName(nil, op)) == word {
				h.Op = op
			}
		}
		if h.Op == 0 {
			p.Fail(start, "this chip does not have %.60q in this wave size", word)
			break
		}
		p.in = h
		p.lookDual(s)
		p.places[Dst0+i] = p.Pos()
		h.Dst[0] = p.operand(Dst0)
		for j := range dualOperands(h.Op) {
			p.Accept(",")
			p.places[Src0+2*i+min(j, 1)] = p.Pos()
			h.Src[j] = p.source(Src0, h.Op.Info().Src[j].Type)
		}
		if h.Op == VCndmaskB32 {
			h.Src[2] = R(VCC, 1)
		}
	}
	p.ExpectEnd()
	in, problem := s.pair(&halves[0], &halves[1])
	if problem != "" {
		p.Fail(p.start, "%s", problem)
	}
	if p.in = &in; !p.Failed() {
		p.validate()
	}
	*c = p.Cursor
	return in, p.expr
}
