package machine

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fp"
)

// wide is a value of up to 64 bits for each lane.
type wide struct{ lo, hi *vector }

func (v wide) lanes() alu.Wide { return alu.Wide{Lo: &v.lo.bits, Hi: &v.hi.bits} }

// pointTo stores only the pointers that change, which are few: each store costs a write barrier.
func (v wide) pointTo(lanes *alu.Wide) {
	if lanes.Lo != &v.lo.bits {
		lanes.Lo = &v.lo.bits
	}
	if lanes.Hi != &v.hi.bits {
		lanes.Hi = &v.hi.bits
	}
}

func (v wide) undefined() alu.LaneMask { return v.lo.undefined | v.hi.undefined }

// temporaries is room for the operands of one instruction.
type temporaries struct {
	zero     vector
	sources  [3][2]vector
	refilled [3][2]vector
	trial    [2]vector
	results  [4]result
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

// fetchDword returns the first n lanes of dword i of a source, in tmp unless they can be read in place.
func (w *wave) fetchDword(s *source, i int, tmp *vector, n int) *vector {
	shaped := s.shaped && i == s.dwords-1
	if isVector(&s.Operand) {
		v := &w.vectors[w.limits.slot(s.Reg)+i]
		if s.moves != nil {
			s.moves.gather(tmp, v, w.exec)
			v = tmp
		}
		if shaped {
			s.shapeLanes(tmp, v, n)
			v = tmp
		}
		return v
	}
	x := undefinedWord // for an index out of range
	if s.Kind != isa.None {
		x = w.scalar(s.Operand).dword(i)
	}
	if shaped {
		x = s.shape(x)
	}
	if x == (word{}) {
		return &w.zero
	}
	tmp.fill(n, x)
	return tmp
}

// shapeLanes applies the modifiers. dst may be src.
func (s *source) shapeLanes(dst, src *vector, n int) {
	if s.signed || s.paired || s.fromHalf {
		for lane := range n {
			dst.set(lane, s.shape(src.at(lane)))
		}
		return
	}
	shift, keep, flip := s.shift&31, uint32(uint64(1)<<s.width-1)&^s.clear, s.flip
	for i, x := range src.bits[:n] {
		dst.bits[i] = x>>shift&keep ^ flip
	}
	var undefined alu.LaneMask
	for m := src.undefined & firstLanes(n); m != 0; m &= m - 1 {
		poison := src.poison[lowest(m)] >> shift & keep
		dst.poison[lowest(m)] = poison
		undefined |= alu.LaneMask(bit(poison != 0)) << lowest(m)
	}
	dst.undefined = undefined
}

// flush returns v with its denormals turned into zeros, in tmp if there are any.
func flush(v wide, f fp.Format, tmp *[2]vector, n int) wide {
	if f == fp.Single && !hasDenormals(v.lo.bits[:n]) {
		return v
	}
	for lane := range n {
		x := uint64(v.lo.bits[lane])
		if f == fp.Double {
			x |= uint64(v.hi.bits[lane]) << 32
		}
		if f.IsDenormal(x) {
			tmp[0], tmp[1] = *v.lo, *v.hi
			v = wide{&tmp[0], &tmp[1]}
			x = f.Flush(x)
			tmp[0].bits[lane], tmp[1].bits[lane] = uint32(x), uint32(x>>32)
		}
	}
	return v
}

// hasDenormals is a quick test of single-precision values.
func hasDenormals(lanes []uint32) bool {
	for _, x := range lanes {
		if x<<1-1 < 1<<24-1 {
			return true
		}
	}
	return false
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

// isVector is Operand.IsVector without its copy of the operand, which shows in every instruction.
func isVector(o *isa.Operand) bool { return o.Kind == isa.Register && o.Reg.IsVector() }

func (w *wave) store(d *destination, result *[2]vector, lanes alu.LaneMask) {
	if !isVector(&d.Operand) {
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
	if d.shift == 0 && d.rest == isa.UnusedPad && result[0].undefined&lanes == 0 {
		for i, x := range result[0].bits[:span(lanes)] {
			result[0].bits[i] = x & (1<<min(d.bits, d.width) - 1)
		}
		regs[0].merge(&result[0], lanes)
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lowest(lanes)
		regs[0].set(lane, d.place(regs[0].at(lane), result[0].at(lane)))
	}
}
