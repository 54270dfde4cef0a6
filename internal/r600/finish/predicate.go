package finish

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
)

// An If whose arms are a little arithmetic needs no control flow instruction
// and no stack. Its test sets the predicate and leaves the mask alone, and the
// arms run on that predicate. It lasts only for its clause, so the arms must
// fit in the test's, with their constants.

// mostPredicated is how many bundles both arms may have, since they run even where no lane takes them.
const mostPredicated = 12

// predicate emits the If that rest follows, if it is short. It returns how many instructions of rest that took, or 0.
func (p *Pass) predicate(rest []vir.Inst) int {
	n, locks := p.shortArms(rest)
	if n == 0 {
		return 0
	}
	p.last().Locks = locks
	test := &p.Program.Bundles[len(p.Program.Bundles)-1]
	for slot := range test.Slots {
		test.Slots[slot].UpdateExec = false
	}
	pred := isa.IfSet
	for i := range rest[:n] {
		switch in := &rest[i]; in.Kind {
		case vir.ALU:
			p.alu(in, pred)
		case vir.Else:
			pred = isa.IfClear
		}
	}
	return n
}

// shortArms counts the instructions up to and including the EndIf, or returns 0 if they cannot join the last clause.
// It also returns the locks that the clause would then need.
func (p *Pass) shortArms(rest []vir.Inst) (n int, locks [2]isa.Lock) {
	locks = p.last().Locks
	bundles, words := 0, 0
	for i := 0; bundles <= mostPredicated; i++ {
		switch in := &rest[i]; {
		case in.Kind == vir.EndIf:
			clause := p.Program.BundlesOf(p.last())
			for j := range clause {
				words += clause[j].Words()
			}
			if words > isa.MaxALUSlots {
				return 0, locks
			}
			return i + 1, locks
		case in.Kind == vir.Else, in.Kind == vir.Clause:
		case !p.takesPredicate(in) || !p.lock(in, &locks):
			return 0, locks
		case in.Flags&vir.EndsBundle != 0:
			bundles, words = bundles+1, words+1+isa.MaxLiterals/2
		default:
			words++
		}
	}
	return 0, locks
}

// takesPredicate reports whether in has one slot, and changes nothing but its destination.
func (p *Pass) takesPredicate(in *vir.Inst) bool {
	const special = vir.UsesQueue | vir.EndsClause | vir.Predicate
	return in.Kind == vir.ALU && in.Flags&special == 0 && in.Op != isa.MovAInt && p.set.Units(in.Op) < isa.ThreeUnits
}

// lock adds the constants of in to locks, and reports whether there is room.
func (p *Pass) lock(in *vir.Inst, locks *[2]isa.Lock) bool {
	for _, o := range p.f.Srcs(in) {
		if o.Where != vir.Cached {
			continue
		}
		i := slices.IndexFunc(locks[:], func(l isa.Lock) bool { return l == vir.LockOf(o) || l == isa.Lock{} })
		if i < 0 {
			return false
		}
		locks[i] = vir.LockOf(o)
	}
	return true
}
