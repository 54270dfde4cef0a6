package isa

import (
	"errors"
	"fmt"
	"slices"
)

// The cycle in which each source is read, by swizzle.
var (
	vectorCycles = [...][3]uint8{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}
	transCycles  = [...][3]uint8{{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}}
)

func cyclesOf(slot int) [][3]uint8 {
	if slot == Trans {
		return transCycles[:]
	}
	return vectorCycles[:]
}

// ports has, for each cycle and channel, one more than the GPR that is read, since each can read only one.
type ports [3][4]uint16

// reserve takes the ports that the instruction in a slot needs under a swizzle, and reports whether they were to be had.
func (p *ports) reserve(in *ALU, slot int, swizzle Swizzle) bool {
	if int(swizzle) >= len(cyclesOf(slot)) {
		return false
	}
	// The fifth unit loads its constants, at most two, in the first cycles.
	constants := uint8(0)
	for _, src := range in.Sources() {
		if slot == Trans && src.Sel.IsConstant() {
			constants++
		}
	}
	for i, src := range in.Sources() {
		cycle := cyclesOf(slot)[swizzle][i]
		if cycle < constants && (src.Sel.IsGPR() || src.Sel == PV || src.Sel == PS) {
			return false
		}
		first := in.Src[0]
		if !src.Sel.IsGPR() || slot != Trans && i == 1 && src.Sel == first.Sel && src.Chan == first.Chan && src.Rel == first.Rel {
			continue
		}
		gpr, port := uint16(src.Sel)+1, &p[cycle][src.Chan&3]
		if src.Rel {
			gpr += NumGPRs
		}
		if *port != 0 && *port != gpr {
			return false
		}
		*port = gpr
	}
	return constants <= 2
}

// ChooseSwizzles sets the bank swizzles of b so that all its reads have ports, and reports whether that can be done.
func (s Set) ChooseSwizzles(b *Bundle) bool {
	return s.ConstantsFit(b) && b.swizzleFrom(Trans, ports{})
}

// swizzleFrom works downwards, so as to start with the slot that has the fewest choices.
func (b *Bundle) swizzleFrom(slot int, taken ports) bool {
	for slot >= 0 && b.Slots[slot].Op == 0 {
		slot--
	}
	if slot < 0 {
		return true
	}
	in := &b.Slots[slot]
	var tried [len(vectorCycles)]ports
	n := 0
	for swizzle := range Swizzle(len(cyclesOf(slot))) {
		p := taken
		if !p.reserve(in, slot, swizzle) || slices.Contains(tried[:n], p) {
			continue
		}
		if tried[n], n = p, n+1; b.swizzleFrom(slot-1, p) {
			in.Swizzle = swizzle
			return true
		}
	}
	return false
}

// ConstantsFit reports whether the constant cache can serve b: two halves of constants, or on R600 four dwords.
func (s Set) ConstantsFit(b *Bundle) bool {
	var seen [4]Src
	n, most, channels := 0, 2, Z
	if s.family == R600 {
		most, channels = 4, W
	}
	for i := range b.Slots {
		for _, src := range b.Slots[i].Sources() {
			if part := (Src{Sel: src.Sel, Chan: src.Chan & channels}); src.Sel.IsCached() && !slices.Contains(seen[:n], part) {
				if n == most {
					return false
				}
				seen[n], n = part, n+1
			}
		}
	}
	return true
}

// CheckBundle returns an error unless the chip can issue b, with the swizzles that it has.
func (s Set) CheckBundle(b *Bundle) error {
	var taken ports
	var predicates, addresses, relative int
	for slot := range b.Slots {
		in := &b.Slots[slot]
		if in.Op == 0 {
			continue
		}
		if err := s.checkUnits(b, slot); err != nil {
			return err
		}
		if !taken.reserve(in, slot, in.Swizzle) {
			return fmt.Errorf("%v finds no read port under its bank swizzle", in.Op)
		}
		if (in.UpdateExec || in.UpdatePred) && !in.Op.Has(Predicate) {
			return fmt.Errorf("%v cannot update the predicate or the active mask", in.Op)
		}
		predicates += count(in.Op.Has(Predicate))
		addresses += count(in.Op == MovAInt)
		relative += count(in.Rel || slices.ContainsFunc(in.Sources(), func(src Src) bool { return src.Rel }))
	}
	trans := &b.Slots[Trans]
	other := &b.Slots[trans.Chan&3]
	switch {
	case b.Words() == 0:
		return errors.New("the bundle is empty")
	case !s.ConstantsFit(b):
		return errors.New("the bundle reads too many cached constants")
	case predicates > 1:
		return errors.New("the bundle sets the predicate twice")
	case addresses > 1 || addresses > 0 && relative > 0:
		return errors.New("the bundle sets the address register, and sets or uses it again")
	case trans.Write && other.Write && trans.Dst == other.Dst && trans.Rel == other.Rel && trans.Pred^other.Pred != IfSet^IfClear:
		return fmt.Errorf("the bundle writes T%d.%v twice", trans.Dst, trans.Chan)
	}
	return nil
}

func (s Set) checkUnits(b *Bundle, slot int) error {
	in, units := &b.Slots[slot], s.Units(b.Slots[slot].Op)
	if units == NoUnit || s.slotOf(b, in, slot) != slot {
		return fmt.Errorf("%s cannot run %v, for channel %v, in slot %d", s.chip.Name(), in.Op, in.Chan, slot)
	}
	peers := 0
	switch units {
	case ThreeUnits:
		peers = 3
	case FourUnits, Reduction:
		peers = 4
	}
	for i := range peers {
		if peer := &b.Slots[i]; peer.Op != in.Op || units != Reduction && !slices.Equal(peer.Sources(), in.Sources()) {
			return fmt.Errorf("%v must fill the first %d slots", in.Op, peers)
		}
	}
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
