package isa

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

func (p *parser) immediate() {
	in := p.in
	switch kind := p.shape.imm; {
	case kind == ImmOptional && p.AtEnd():
	case kind == ImmOffset:
		p.offset(1)
	case kind == ImmBranch:
		p.branch()
	case kind == ImmParam:
		in.Imm = int32(p.oneOf("", paramNames))
	case kind == ImmTarget:
		in.Imm = int32(p.choose(64, "an export target of this chip", func(i uint32) string { return p.symbolName(targetNames, i) }))
	case kind == ImmWaitcnt && p.seesCall():
		p.waitcnt()
	case kind == ImmDepctr && p.seesCall():
		p.counters(depctrCounters, p.counterBits(depctrCounters))
	case kind == ImmDelay && p.seesCall():
		p.counters(delayCounters, 0)
	case kind == ImmMessage && p.AcceptCall("sendmsg"):
		p.message()
	case kind == ImmHwreg && p.AcceptCall("hwreg"):
		p.hwreg()
	case kind == ImmGPRIndex && p.AcceptCall("gpr_idx"):
		for more := !p.Sees(")"); more; more = p.Accept(",") {
			in.Imm |= 1 << p.oneOf("", gprIndexNames)
		}
		p.Expect(")")
	case kind == ImmSigned:
		in.Imm = int32(int16(p.IntIn(-1<<15, 1<<16-1)))
	case p.enc == EncSOPK && kind == ImmUnsigned && p.info.Has(Compare):
		in.Imm = int32(p.IntIn(0, 1<<16-1))
	default:
		in.Imm = int32(uint16(p.IntIn(-1<<15, 1<<16-1)))
	}
}

func (p *parser) seesCall() bool {
	ahead := p.Cursor
	return ahead.PeekWord() != "" && ahead.AcceptCall(ahead.PeekWord())
}

func (p *parser) branch() {
	start, e := p.Pos(), p.Expr()
	switch {
	case e.Kind != scan.Number:
		p.expr = e
	case e.Number < -1<<15 || e.Number >= 1<<16:
		p.Fail(start, "a branch's distance must fit in 16 bits")
	default:
		p.in.Imm = int32(int16(e.Number))
	}
}

// moreCounters moves past what separates two counters, and reports whether another follows.
func (p *parser) moreCounters() bool {
	return p.Accept("&") || p.Accept(",") || p.Accept("|") || !p.AtEnd()
}

func (p *parser) waitcnt() {
	counts, limits := p.MaxWaitcnt(), p.MaxWaitcnt()
	for more := true; more; more = p.moreCounters() {
		name, saturates := strings.CutSuffix(p.PeekWord(), "_sat")
		i := slices.Index(waitcntNames[:], name)
		if i < 0 {
			p.Unexpected("vmcnt, expcnt or lgkmcnt")
			return
		}
		p.Word()
		p.Expect("(")
		limit := int64(*limits.counts()[i])
		if saturates {
			limit = 1 << 30
		}
		*counts.counts()[i] = int(p.IntIn(0, limit))
		p.Expect(")")
	}
	p.in.Imm = p.PackWaitcnt(counts)
}

func (p *parser) counters(counters []counter, value uint32) {
	for more := true; more; more = p.moreCounters() {
		c := counters[p.choose(len(counters), "the name of a counter of this chip", func(i uint32) string {
			if !p.is(counters[i].variants) {
				return ""
			}
			return counters[i].name
		})]
		p.Expect("(")
		limit := uint32(1)<<c.bits.Width - 1
		if value &^= limit << c.bits.Pos; c.values != nil {
			value |= p.oneOf("", c.values) << c.bits.Pos
		} else {
			value |= uint32(p.IntIn(0, int64(limit))) << c.bits.Pos
		}
		p.Expect(")")
	}
	p.in.Imm = int32(value)
}

func (s Set) symbolValue(table []symbol, name string) (uint32, bool) {
	for _, sym := range table {
		if sym.name == name && s.is(sym.variants) {
			return uint32(sym.value), true
		}
	}
	return 0, false
}

// symbol moves past the next word if the table has it.
func (p *parser) symbol(table []symbol) (uint32, bool) {
	value, ok := p.symbolValue(table, p.PeekWord())
	if ok {
		p.Word()
	}
	return value, ok
}

// symbolOrNumber reads one of the table's names, which start with prefix, or a number up to limit.
func (p *parser) symbolOrNumber(table []symbol, prefix string, limit int64) uint32 {
	if value, ok := p.symbol(table); ok {
		return value
	}
	if p.Sees(prefix) {
		p.Fail(p.Pos(), "this chip has no %.60s", p.PeekWord())
	}
	return uint32(p.IntIn(0, limit))
}

func (p *parser) message() {
	defer p.Expect(")")
	if p.family >= GFX11 {
		p.in.Imm = int32(p.symbolOrNumber(messageNames, "MSG_", 255))
		for p.Accept(",") {
			p.IntIn(0, 0)
		}
		return
	}
	value := p.symbolOrNumber(messageNames, "MSG_", 15)
	if p.Accept(",") {
		// The table holds each operation together with its message.
		if op, ok := p.symbol(messageOpNames); ok {
			value |= op &^ 15
		} else {
			value |= uint32(p.IntIn(0, 7)) << 4
		}
	}
	if p.Accept(",") {
		value |= uint32(p.IntIn(0, 3)) << 8
	}
	p.in.Imm = int32(value)
}

func (p *parser) hwreg() {
	// gfx12 put WAVE_ into most names, and still takes the older ones.
	id, ok := p.symbolValue(hwregNames, strings.Replace(p.PeekWord(), "HW_REG_", "HW_REG_WAVE_", 1))
	if ok {
		p.Word()
	} else {
		id = p.symbolOrNumber(hwregNames, "HW_REG_", 63)
	}
	offset, size := int64(0), int64(32)
	if p.Accept(",") {
		offset = p.IntIn(0, 31)
		p.Expect(",")
		size = p.IntIn(1, 32)
	}
	p.Expect(")")
	p.in.Imm = Hwreg(int(id), int(offset), int(size))
}
