package opt

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// origins follows pointers back through arithmetic, casts, phis and selects.
// It gives each the union of the sets that its sources have, as bits.
type origins struct {
	of      []uint64
	derived []ssa.Value
}

const (
	anyOrigin = ^uint64(0)
	// maxRounds bounds the search for a fixed point, which takes a round for each level of loops.
	maxRounds = 16
)

// pointerOperands returns the pointers from which v is derived, if any.
func pointerOperands(f *ssa.Body, v ssa.Value) []ssa.Value {
	switch f.Insts[v].Op {
	case ssa.GEP, ssa.PtrAdd, ssa.Bitcast, ssa.AddrSpaceCast:
		return f.Args(v)[:1]
	case ssa.Select:
		return f.Args(v)[1:]
	case ssa.Phi:
		return f.Args(v)
	}
	return nil
}

func isPointer(t ssa.Type) bool { return t.Kind() == ssa.KindPointer && !t.IsVector() }

// trace finds the origins of the live scalar pointers. source gives a pointer's
// own set, or 0 to leave it to its operands.
func (o *origins) trace(s *build.Source, source func(ssa.Value) uint64) {
	f := s.Src
	o.of, o.derived = scratch.Zeroed(o.of, len(f.Insts)), o.derived[:0]
	seed := func(v ssa.Value) {
		if o.of[v] = source(v); o.of[v] != 0 {
			return
		}
		if from := pointerOperands(f, v); len(from) > 0 && isPointer(f.Type(from[0])) {
			o.derived = append(o.derived, v)
		} else {
			o.of[v] = anyOrigin
		}
	}
	for _, v := range s.Floating() {
		if isPointer(f.Type(v)) {
			seed(v)
		}
	}
	for _, block := range s.Graph.Order {
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			if in := &f.Insts[v]; isPointer(in.Type) && s.Live(v) && !in.Op.Is(ssa.Floating) {
				seed(v)
			}
		}
	}
	for range maxRounds {
		if !o.spread(f) {
			return
		}
	}
	for _, v := range o.derived {
		o.of[v] = anyOrigin
	}
}

func (o *origins) spread(f *ssa.Body) (changed bool) {
	for _, v := range o.derived {
		set := o.of[v]
		for _, a := range pointerOperands(f, v) {
			set |= o.of[a]
		}
		changed = changed || set != o.of[v]
		o.of[v] = set
	}
	return changed
}
