package machine

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fp"
)

// wide is a value of up to 64 bits for each lane.
type wide [2]*vector

func (v wide) lanes() alu.Wide { return alu.Wide{&v[0].bits, &v[1].bits} }

func (v wide) undefined() alu.LaneMask { return v[0].undefined | v[1].undefined }

// temporaries is room for the operands of one instruction.
type temporaries struct {
	zero     vector
	sources  [3][2]vector
	permuted [2]vector
	refilled [3][2]vector
	trial    [2]vector
	results  [2]result
	operands alu.Operands
}

// source says how an operand gets from its register to the ALU.
type source struct {
	isa.Operand
	dwords int   // 0 if there is no such source
	bits   uint8 // the width at which the operation reads it

	// The modifiers, in the order in which they apply. shaped says that there are any.
	shaped       bool
	shift, width uint8 // the field that is selected
	signed       bool
	upperShift   uint8 // if paired, the field that becomes the upper half
	paired       bool
	fromHalf     bool   // converts from half to single precision
	clear, flip  uint32 // on the last dword

	format fp.Format // for flushing
	// moves gives the lane to read, for DPP.
	moves *laneMoves
}

func newSource(o isa.Operand, slot isa.Slot) source {
	if o.Kind == isa.None || slot.Type == isa.Mask {
		return source{}
	}
	s := source{Operand: o, dwords: int(slot.Size), bits: 32, width: 32, format: formatOf(slot.Type)}
	if slot.Type.Is16() {
		s.bits, s.width = 16, 16
	}
	return s
}

func formatOf(t isa.Type) fp.Format {
	switch t {
	case isa.F16:
		return fp.Half
	case isa.F32:
		return fp.Single
	case isa.F64:
		return fp.Double
	}
	return fp.None
}

// finish applies the absolute value and negation, once the field is chosen.
func (s *source) finish(abs, neg bool) {
	if s.dwords == 0 {
		return
	}
	sign := uint32(1) << (s.bits - 1)
	s.clear |= ^(sign<<1 - 1) | sign*uint32(bit(abs))
	s.flip |= sign * uint32(bit(neg))
	s.shaped = s.width != 32 || s.clear != 0 || s.flip != 0
}

func (s *source) shape(x word) word {
	y := x.Extract(s.shift, s.width, s.signed)
	switch {
	case s.paired:
		y.Insert(16, 16, x.Extract(s.upperShift, 16, false))
	case s.fromHalf:
		y = word{Bits: uint32(fp.Single.Encode(fp.Half.Decode(uint64(y.Bits)), fp.Nearest)), Poison: -uint32(bit(y.Poison != 0))}
	}
	return word{Bits: y.Bits&^s.clear ^ s.flip, Poison: y.Poison &^ s.clear}
}

// fetchSource returns the first n lanes of a source, in tmp unless they can be read in place.
func (w *wave) fetchSource(s *source, tmp *[2]vector, n int) wide {
	v := wide{&w.zero, &w.zero}
	last := s.dwords - 1
	switch {
	case s.dwords == 0:
	case s.IsVector():
		slot := w.limits.slot(s.Reg)
		for i := range s.dwords {
			v[i] = &w.vectors[slot+i]
			if s.moves != nil {
				s.moves.gather(&w.permuted[i], v[i], w.exec)
				v[i] = &w.permuted[i]
			}
		}
		if s.shaped {
			s.shapeLanes(&tmp[last], v[last], n)
			v[last] = &tmp[last]
		}
	default:
		x := join(undefinedWord, undefinedWord) // for an index out of range
		if s.Kind != isa.None {
			x = w.scalar(s.Operand)
		}
		for i := range s.dwords {
			part := x.dword(i)
			if i == last && s.shaped {
				part = s.shape(part)
			}
			if part != (word{}) {
				tmp[i].fill(n, part)
				v[i] = &tmp[i]
			}
		}
	}
	return v
}

func (s *source) shapeLanes(dst, src *vector, n int) {
	if s.signed || s.paired || s.fromHalf || src.undefined&firstLanes(n) != 0 {
		dst.undefined = 0
		for lane := range n {
			dst.set(lane, s.shape(src.at(lane)))
		}
		return
	}
	shift, keep := s.shift&31, uint32(uint64(1)<<s.width-1)&^s.clear
	for i, x := range src.bits[:n] {
		dst.bits[i] = x>>shift&keep ^ s.flip
	}
	dst.undefined = 0
}

// flush returns v with its denormals turned into zeros, in tmp if there are any.
func flush(v wide, f fp.Format, tmp *[2]vector, n int) wide {
	for lane := range n {
		x := uint64(v[0].bits[lane])
		if f == fp.Double {
			x |= uint64(v[1].bits[lane]) << 32
		}
		if f.IsDenormal(x) {
			tmp[0], tmp[1] = *v[0], *v[1]
			v = wide{&tmp[0], &tmp[1]}
			x = f.Flush(x)
			tmp[0].bits[lane], tmp[1].bits[lane] = uint32(x), uint32(x>>32)
		}
	}
	return v
}

// destination says how a result gets into its register.
type destination struct {
	isa.Operand
	dwords       int
	bits         uint8 // of the result, if it is narrower than a dword
	shift, width uint8 // the field that it goes to
	rest         uint8 // what becomes of the other bits: isa.UnusedPad and so on
}

func (d *destination) place(old, x word) word {
	x = x.Extract(0, d.bits, false).Extract(0, d.width, d.rest == isa.UnusedSext)
	if d.rest == isa.UnusedPreserve {
		old.Insert(d.shift, d.width, x)
		return old
	}
	return word{Bits: x.Bits << d.shift, Poison: x.Poison << d.shift}
}

func (w *wave) store(d *destination, result *[2]vector, lanes alu.LaneMask) {
	if !d.IsVector() {
		w.setScalar(d.Operand, join(d.place(word{}, result[0].at(0)), word{}))
		return
	}
	regs := w.vectors[w.limits.slot(d.Reg):]
	if d.bits == 32 && d.width == 32 {
		for i := range d.dwords {
			regs[i].merge(&result[i], lanes)
		}
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lowest(lanes)
		regs[0].set(lane, d.place(regs[0].at(lane), result[0].at(lane)))
	}
}
