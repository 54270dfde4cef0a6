package isa

import (
	"encoding/binary"
	"fmt"
)

// wordSize is the unit of addresses, and the size of a control flow or an ALU instruction. A fetch takes two.
const wordSize = 8

// An Error says what is wrong with a program.
type Error struct {
	Flow   int // the index of the control flow instruction at fault, or whose clause is
	Reason string
}

func (e *Error) Error() string {
	return fmt.Sprintf("control flow instruction %d: %s", e.Flow, e.Reason)
}

func errorAt(flow int, format string, args ...any) *Error {
	return &Error{flow, fmt.Sprintf(format, args...)}
}

func (c *words) appendTo(buf []byte, n int) []byte {
	for _, w := range c.w[:2*n] {
		buf = binary.LittleEndian.AppendUint32(buf, w)
	}
	return buf
}

// Append appends the control flow instructions of p to buf, then its fetch clauses and then its ALU clauses. It returns an
// *Error for what cannot be encoded, and leaves the rules of bundles and clauses to Check.
func (s Set) Append(buf []byte, p *Program) ([]byte, error) {
	start := len(buf)
	flow := (len(p.Flow) + 1) &^ 1 // fetches are aligned
	buf = append(buf, make([]byte, flow*wordSize)...)
	for _, pass := range [...]Kind{FetchClause, ALUClause, Plain} {
		for i := range p.Flow {
			cf := &p.Flow[i]
			kind := cf.Op.Kind()
			if kind != pass && (pass != Plain || kind == FetchClause || kind == ALUClause) {
				continue
			}
			addr, count, ok := uint32(len(buf)-start)/wordSize, uint32(0), true
			switch kind {
			case FetchClause:
				buf, ok = s.appendFetches(buf, p.FetchesOf(cf))
				count = cf.Count - 1
			case ALUClause:
				buf, ok = s.appendBundles(buf, start, p.BundlesOf(cf))
				count = uint32(len(buf)-start)/wordSize - addr - 1
			default:
				addr = cf.Target
			}
			var c words
			code := cfInfos[cf.Op].codes[s.family]
			s.cfOpcode(&c, &code, kind == ALUClause)
			if s.cfFields(&c, cf, &addr, &count); !ok || c.overflow || code == noCode {
				return buf[:start], errorAt(i, "%s cannot encode this %v", s.chip.Name(), cf.Op)
			}
			c.appendTo(buf[start+i*wordSize:][:0], 1)
		}
	}
	return buf, nil
}

func (s Set) appendFetches(buf []byte, list []Fetch) ([]byte, bool) {
	for i := range list {
		var c words
		if s.fetchFields(&c, &list[i]); c.overflow {
			return buf, false
		}
		buf = c.appendTo(buf, 2)
	}
	return buf, true
}

func (s Set) appendBundles(buf []byte, start int, list []Bundle) ([]byte, bool) {
	for i := range list {
		b := &list[i]
		final := NumSlots - 1
		for final > 0 && b.Slots[final].Op == 0 {
			final--
		}
		for slot := range final + 1 {
			in := &b.Slots[slot]
			if in.Op == 0 && slot < final {
				continue
			}
			var c words
			code, last := uint16(s.aluCode(in.Op.Info())), slot == final
			if s.aluFields(&c, in, in.Op.Info().form(), &code, &last); c.overflow || !s.Has(in.Op) || s.slotOf(b, in, slot) != slot {
				return buf, false
			}
			buf = c.appendTo(buf, 1)
		}
		b.LiteralsAt = uint32(len(buf) - start)
		literals := words{w: b.Literals}
		buf = literals.appendTo(buf, (b.NumLiterals()+1)/2)
	}
	return buf, true
}

// slotOf returns the slot that the hardware gives to in, which follows the instructions in the slots of b below end.
func (s Set) slotOf(b *Bundle, in *ALU, end int) int {
	units := s.Units(in.Op)
	// LLVM gives FLT_TO_INT to either unit, and Mesa to a vector unit alone.
	either := units == AnyUnit || in.Op == FltToInt && s.family == Evergreen
	if units == TransUnit || either && int(in.Chan) < end && b.Slots[in.Chan].Op != 0 {
		return Trans
	}
	return int(in.Chan)
}
