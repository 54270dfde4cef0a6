package assign

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/web"
)

// plans looks ahead of the walk. A register is planned for a web, or for a member of a tuple that is still to be born, and
// other values keep out of it unless they die in time. Nothing but the number of copies depends on this.
type plans struct {
	webs    []webPlan
	wished  [isa.NumRegs]uint32 // the position at which the member of a tuple will need the register
	booking [isa.NumRegs]uint32 // the index in bookings of the latest for the register, or 0
	// bookings are stacked for each register, since a web may fit in the holes of another.
	bookings []booking
}

type webPlan struct {
	reg      isa.Reg
	inTuple  mir.VReg // the member whose use in a tuple matters most
	promised uint32   // before this position, some edge is still to deliver to a phi in reg
	next     uint32   // the index of its first segment that may lie ahead
}

type booking struct {
	web   web.ID
	below uint32
}

func (p *plans) reset(webs *web.Webs) {
	p.webs = scratch.Filled(p.webs, webs.Count(), webPlan{reg: none})
	p.bookings = append(p.bookings[:0], booking{})
	clear(p.wished[:])
	clear(p.booking[:])
}

func (a *Assigner) webOf(v mir.VReg) *webPlan {
	if id := a.webs.Of[v]; id != 0 {
		return &a.plans.webs[id]
	}
	return nil
}

// hint returns the register that is planned for v or for its web.
func (a *Assigner) hint(v mir.VReg) isa.Reg {
	if r := a.values[v].plan; r != none {
		return r
	}
	return a.plans.webs[a.webs.Of[v]].reg
}

// isPromised reports whether the hint of v is that of a phi which has its register already.
func (a *Assigner) isPromised(v mir.VReg) bool { return a.plans.webs[a.webs.Of[v]].promised > a.pos }

// planWeb plans r for the web of v, unless that is promised another register.
func (a *Assigner) planWeb(v mir.VReg, r isa.Reg) {
	p, id := &a.plans, a.webs.Of[v]
	if a.isPromised(v) {
		return
	}
	if p.webs[id].reg = r; p.bookings[p.booking[r]].web != id {
		p.bookings = append(p.bookings, booking{id, p.booking[r]})
		p.booking[r] = uint32(len(p.bookings) - 1)
	}
}

// nextBirth returns where a web is next live after a gap, or live.Forever.
func (a *Assigner) nextBirth(id web.ID) uint32 {
	w, segments := &a.plans.webs[id], a.webs.Segments(id)
	for ; int(w.next) < len(segments); w.next++ {
		if start := segments[w.next].Start; start > a.pos {
			return start
		}
	}
	return live.Forever
}

// wantedAt returns the next position at which a plan needs r, or live.Forever.
func (a *Assigner) wantedAt(r isa.Reg) uint32 {
	p := &a.plans
	at := uint32(live.Forever)
	for p.booking[r] != 0 && at == live.Forever {
		b := p.bookings[p.booking[r]]
		if p.webs[b.web].reg == r {
			at = a.nextBirth(b.web)
		}
		if at == live.Forever {
			p.booking[r] = b.below
		}
	}
	if p.wished[r] > a.pos {
		return min(at, p.wished[r])
	}
	return at
}

// thwarts reports whether a value that holds r until end would be in the way of one that is planned for it.
func (a *Assigner) thwarts(r isa.Reg, end uint32) bool { return end > a.wantedAt(r) }

// end returns the position up to which v, or else its web, would hold a register.
func (a *Assigner) end(v mir.VReg) uint32 {
	if id := a.webs.Of[v]; id != 0 && !a.isPromised(v) {
		segments := a.webs.Segments(id)
		return segments[len(segments)-1].End
	}
	return a.live.Values[v].End
}

func (a *Assigner) wish(r isa.Reg, at uint32) {
	if wished := &a.plans.wished[r]; at > a.pos && (*wished <= a.pos || at < *wished) {
		*wished = at
	}
}

func (a *Assigner) isUnborn(v mir.VReg) bool {
	return v != mir.Undefined && a.live.Values[v].Def >= a.pos
}

// tupleOf returns the hints of the tuple that v, or its web, should be born in.
func (a *Assigner) tupleOf(v mir.VReg) *hints {
	h := &a.values[v].hints
	if w := a.webOf(v); w != nil && w.inTuple != mir.Undefined {
		if other := &a.values[w.inTuple].hints; h.tuple == 0 || other.depth > h.depth {
			h = other
		}
	}
	if h.tuple == 0 || h.tupleAt < a.pos {
		return nil
	}
	return h
}

// suitsTuple reports whether the web of v, in r, stands right beside the other webs of its tuple. With room set, their
// registers must also be open, unless they have them already.
func (a *Assigner) suitsTuple(v mir.VReg, r isa.Reg, room bool) bool {
	if a.webs.Of[v] == 0 {
		return true
	}
	h := a.tupleOf(v)
	if h == nil {
		return true
	}
	o, base := a.f.Operands[h.tuple-1], r-isa.Reg(h.index)
	if !a.isWindow(base, int(o.Size)) || mir.ClassOfReg(base) != a.f.Classes[v] {
		return false
	}
	for i := range int(o.Size) {
		m, at := a.f.Member(o, i), base+isa.Reg(i)
		if w := a.webOf(m); w != nil && i != int(h.index) && a.webs.Of[m] != a.webs.Of[v] {
			if w.reg != none && w.reg != at || room && w.reg == none && !a.open.Has(at) {
				return false
			}
		}
	}
	return true
}

// planTuple finds, among starts, a place for the size values from v on that suits the tuple of the one at offset, and plans
// that tuple's other members. It builds on one that has a place, or else looks for registers that will be free in time.
func (a *Assigner) planTuple(v mir.VReg, size, offset int, starts regset.File) isa.Reg {
	h := a.tupleOf(v + mir.VReg(offset))
	if h == nil {
		return none
	}
	o, first := a.f.Operands[h.tuple-1], a.f.Classes[v].First()
	shift := int(h.index) - offset // from the tuple's start to v
	if size > 1 && !a.sticksOut(o, v, size, shift) {
		return none
	}
	usable := func(base isa.Reg) bool {
		return starts.Has(base+isa.Reg(shift)-first) && a.isWindow(base, int(o.Size)) && a.allowed.HasRun(base, int(o.Size))
	}
	isOther := func(i int) bool { return (i < shift || i >= shift+size) && a.f.Member(o, i) != mir.Undefined }
	base := none
	for i := 0; i < int(o.Size) && base == none; i++ {
		m := a.f.Member(o, i)
		r := a.values[m].home
		if a.isUnborn(m) {
			r = a.hint(m)
		}
		if r != none && isOther(i) && usable(r-isa.Reg(i)) {
			base = r - isa.Reg(i)
		}
	}
	anchored := base != none
	for s := starts; !s.Empty() && base == none; s = s.Rest() {
		base = first + s.Lowest() - isa.Reg(shift)
		fits := usable(base) && !a.thwartsAny(first+s.Lowest(), v, size)
		for i := 0; i < int(o.Size) && fits; i++ {
			fits = !isOther(i) || a.freeInTime(a.f.Member(o, i), base+isa.Reg(i), h.tupleAt)
		}
		if !fits {
			base = none
		}
	}
	if base == none {
		return none
	}
	for i := range int(o.Size) {
		if isOther(i) {
			a.planMember(a.f.Member(o, i), base+isa.Reg(i), h.tupleAt, !anchored)
		}
	}
	return base + isa.Reg(shift)
}

// sticksOut reports whether the tuple o reaches beyond the size values from v on, which start shift dwords into it, and
// agrees with them where they overlap.
func (a *Assigner) sticksOut(o mir.Operand, v mir.VReg, size, shift int) bool {
	for i := max(shift, 0); i < min(shift+size, int(o.Size)); i++ {
		m, own := a.f.Member(o, i), v+mir.VReg(i-shift)
		if m != own && (a.webs.Of[m] == 0 || a.webs.Of[m] != a.webs.Of[own]) && a.live.Values[own].End > a.live.Values[m].Def {
			return false
		}
	}
	return shift > 0 || shift+size < int(o.Size)
}

// planMember plans r for a member of the tuple that is used at position at.
func (a *Assigner) planMember(m mir.VReg, r isa.Reg, at uint32, replan bool) {
	switch {
	case a.values[m].home == r:
	case !a.isUnborn(m) || a.isPromised(m):
		a.wish(r, at-1)
	case a.hint(m) != none && !replan:
	case a.webs.Of[m] != 0:
		a.planWeb(m, r)
	default:
		a.values[m].plan = r
		a.wish(r, a.live.Values[m].Def)
	}
}

// freeInTime reports whether r will be free when m, of the tuple that is used at position at, needs it.
func (a *Assigner) freeInTime(m mir.VReg, r isa.Reg, at uint32) bool {
	from, end := at-1, at
	if a.isUnborn(m) {
		from, end = a.live.Values[m].Def, a.end(m)
		if id := a.webs.Of[m]; id != 0 {
			from = min(from, a.nextBirth(id))
		}
	}
	if a.open.Has(r) {
		return !a.thwarts(r, end)
	}
	holder := a.occupant(r)
	return holder != mir.Undefined && a.live.Values[holder].End > a.pos && a.end(holder) <= from && !a.thwarts(r, end)
}
