// Package inflight knows which of a wave's memory operations may still be outstanding.
//
// The emulator completes each operation at once. The hardware may take as long as the waits
// allow, so an operation counts as done only when a wait proves it. In a stream that completes
// in order, a wait for "at most n" proves all but the last n, because while one is outstanding
// so are all that follow it. In any other stream, only a wait for zero proves anything.
package inflight

import (
	"fmt"
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// Ticket names one operation. The zero Ticket is done.
type Ticket struct {
	// kind is the stream that it was issued to, and stream the one that counts it.
	kind, stream Stream
	serial       uint32
}

// claim is what outstanding operations have to do with a register.
type claim struct {
	writers [2]Ticket // a flat load may have two
	pc      uint32
}

// Registers is a set of registers.
type Registers struct {
	words [isa.NumRegs / 64]uint64
	used  uint16 // a bit for each word that may be other than zero
}

// Add includes the registers of some operands.
func (set *Registers) Add(operands ...isa.Operand) {
	for _, o := range operands {
		for r := o.Reg; r < o.Reg+isa.Reg(o.Size); r++ {
			set.words[r/64] |= 1 << (r % 64)
			set.used |= 1 << (r / 64)
		}
	}
}

// Board is the state of one wave.
type Board struct {
	layout       *Layout
	issued, done [numStreams]uint32
	// claimed holds the registers whose claims may be live.
	claimed Registers
	claims  []claim // by register, as far as any has had one
}

// Reset starts a wave.
func (b *Board) Reset(l *Layout) {
	b.layout = l
	clear(b.issued[:])
	clear(b.done[:])
	b.claimed = Registers{}
}

// Issue counts a new operation.
func (b *Board) Issue(s Stream) Ticket {
	kind := s
	if s == Store && b.layout.gen < chip.GFX10 || s == Sample && b.layout.gen < chip.GFX12 {
		s = Load
	}
	b.issued[s]++
	b.prove(s, b.layout.largest[b.layout.counter[s]])
	return Ticket{kind, s, b.issued[s]}
}

func (b *Board) prove(s Stream, atMost uint32) {
	if (s.ordered() || atMost == 0) && b.issued[s]-b.done[s] > atMost {
		b.done[s] = b.issued[s] - atMost
	}
}

// Wait applies a wait.
func (b *Board) Wait(w Wait) {
	for s := Load; s < numStreams; s++ {
		if b.layout.counter[s] == w.Counter {
			b.prove(s, w.Count)
		}
	}
}

// Done reports whether the operation is known to have completed.
func (b *Board) Done(t Ticket) bool { return t.serial <= b.done[t.stream] }

// Claim records that the operations of the instruction at pc will write regs, or in some streams read them.
func (b *Board) Claim(regs isa.Operand, pc uint64, first, second Ticket) {
	end := int(regs.Reg) + int(regs.Size)
	if end > len(b.claims) {
		b.claims = append(b.claims, make([]claim, max(end, int(isa.VGPR(32)))-len(b.claims))...)
	}
	for r := int(regs.Reg); r < end; r++ {
		b.claims[r] = claim{[2]Ticket{first, second}, uint32(pc)}
	}
	b.claimed.Add(regs)
}

// Touches reports whether any of the registers needs a Check.
func (b *Board) Touches(set *Registers) bool {
	var common uint64
	for used := set.used & b.claimed.used; used != 0; used &= used - 1 {
		i := bits.TrailingZeros16(used)
		common |= set.words[i] & b.claimed.words[i]
	}
	return common != 0
}

// Use is how an instruction touches a register.
type Use struct {
	Writes bool
	// After is the stream whose earlier results the write cannot overtake, if any.
	After Stream
}

// Check returns an error if an outstanding operation forbids this use of regs.
func (b *Board) Check(regs isa.Operand, use Use) error {
	for r := regs.Reg; r < regs.Reg+isa.Reg(regs.Size); r++ {
		if b.claimed.words[r/64]>>(r%64)&1 != 0 {
			if err := b.checkClaim(r, use); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Board) checkClaim(r isa.Reg, use Use) error {
	c := &b.claims[r]
	live := false
	for _, t := range c.writers {
		if b.Done(t) {
			continue
		}
		live = true
		if t.kind == use.After || t.kind.onlyReads() && !use.Writes {
			continue
		}
		verb := "read"
		if use.Writes {
			verb = "overwritten"
		}
		return fmt.Errorf("%v is %s while the access at %#x may be outstanding; it needs %s", r, verb, c.pc, b.Remedy(t))
	}
	if !live {
		b.claimed.words[r/64] &^= 1 << (r % 64)
	}
	return nil
}

// Remedy spells the weakest wait that proves t done.
func (b *Board) Remedy(t Ticket) string {
	var count uint32
	if t.stream.ordered() {
		count = b.issued[t.stream] - t.serial
	}
	return fmt.Sprintf("%s(%d)", b.layout.name(b.layout.counter[t.stream]), count)
}
