package machine

import (
	"fmt"
	"io"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
)

// Trace asks for the instructions that one work-item runs.
type Trace struct {
	Group, Item [3]uint32
	Output      io.Writer
}

// tracedLane returns the lane of the traced work-item, or noLane.
func (w *wave) tracedLane() int {
	for lane := 0; w.Trace != nil && w.Trace.Group == w.group && lane < w.fields.WaveSize; lane++ {
		if w.itemID(lane) == w.Trace.Item {
			return lane
		}
	}
	return noLane
}

// runTraced runs an instruction, and prints it with what it wrote unless it passes the work-item by.
func (w *wave) runTraced(s *step) {
	format := s.Info.Format
	shown := s.Size > 0 && (format.IsSALU() || format == isa.SMEM || s.Info.Has(isa.IgnoresExec) || w.exec.Has(w.traced))
	if s.run(w); !shown {
		return
	}
	line := fmt.Appendf(nil, "%#06x  %s", s.PC, s.Text())
	for i, o := range s.Writes {
		if i == 0 {
			line = fmt.Appendf(nil, "%-72s ;", line)
		}
		for r := o.Reg; r < o.Reg+isa.Reg(o.Size); r++ {
			x := w.scalars[uint8(r)]
			if r.IsVector() {
				x = w.vectors[w.limits.slot(r)].at(w.traced)
			}
			line = appendWord(fmt.Appendf(line, " %v=", r), x)
		}
	}
	if _, err := w.Trace.Output.Write(append(line, '\n')); err != nil {
		panic(stopError{fmt.Errorf("writing the trace: %w", err)})
	}
}

// appendWord spells x in hexadecimal, with a question mark for each digit that is not wholly defined.
func appendWord(text []byte, x word) []byte {
	text = fmt.Appendf(text, "0x%08x", x.Bits)
	for digit := range 8 {
		if x.Poison>>(4*digit)&15 != 0 {
			text[len(text)-1-digit] = '?'
		}
	}
	return text
}

// touch is an access to a byte of LDS.
type touch struct {
	by   *step
	wave int32
	// signaled is the number of barriers that the wave had signaled before.
	signaled int32
}

// byteHistory is the last write to a byte of LDS, and the last reads by two different waves.
type byteHistory struct {
	write touch
	reads [2]touch
}

// detectRaces faults if another wave has touched these bytes with no barrier in between, unless both only read, or both are atomic.
func (w *wave) detectRaces(lane int, address uint32, size int, writes bool) {
	now := touch{w.current, int32(w.index), int32(w.signaled)}
	check := func(past touch) {
		if past.by != nil && past.wave != now.wave && int(past.signaled) >= w.awaits && (!past.by.Info.Has(isa.Atomic) || !now.by.Info.Has(isa.Atomic)) {
			w.failAt(lane, uint64(address), fault.Race, "wave %d touched LDS address %#x too, by `%s` at %#x, and no barrier lies between them",
				past.wave, address, past.by.Text(), past.by.PC)
		}
	}
	for i := int(address); i < min(int(address)+size, len(w.ldsHistory)); i++ {
		h := &w.ldsHistory[i]
		check(h.write)
		switch {
		case writes:
			check(h.reads[0])
			check(h.reads[1])
			h.write = now
		case h.reads[0].wave == now.wave:
			h.reads[0] = now
		default:
			h.reads = [2]touch{now, h.reads[0]}
		}
	}
}
