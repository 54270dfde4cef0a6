package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// variables are the masks that grow as lanes arrive at a block and wait: which
// lanes have come, and for which of them each boolean phi is true. They are put
// in SSA form along the wave's edges as those are made. One that is not listed is zero.
type variables struct {
	vars    varList
	cells   []varCell
	prefix  []varCell
	cursors []varList
	exits   []flow.Place
}

// varKey names a variable. Keys sort by the place that reads them.
type varKey uint64

// waitingKey names the mask of the lanes that wait at p.
func waitingKey(p flow.Place) varKey { return varKey(p) << 32 }

// phiKey names a boolean phi at p.
func phiKey(p flow.Place, phi ssa.Value) varKey { return waitingKey(p) | varKey(phi) }

const noKey = ^varKey(0)

// varList is an immutable list sorted by key; 0 is the empty one.
type varList uint32

type varCell struct {
	key  varKey
	mask mir.Operand
	rest varList
}

func (s *Selector) resetVariables() {
	s.vars, s.cells = 0, append(s.cells[:0], varCell{key: noKey})
}

func (s *Selector) lookup(list varList, key varKey) mir.Operand {
	for s.cells[list].key < key {
		list = s.cells[list].rest
	}
	if s.cells[list].key == key {
		return s.cells[list].mask
	}
	return s.maskOf(false)
}

// prepend returns the list made of s.prefix and then rest.
func (s *Selector) prepend(rest varList) varList {
	for i := len(s.prefix) - 1; i >= 0; i-- {
		s.cells = scratch.Push(s.cells, varCell{s.prefix[i].key, s.prefix[i].mask, rest})
		rest = varList(len(s.cells) - 1)
	}
	return rest
}

// assign returns list with one variable set.
func (s *Selector) assign(list varList, key varKey, mask mir.Operand) varList {
	s.prefix = s.prefix[:0]
	for ; s.cells[list].key <= key; list = s.cells[list].rest {
		if s.cells[list].key < key {
			s.prefix = append(s.prefix, s.cells[list])
		}
	}
	s.prefix = append(s.prefix, varCell{key: key, mask: mask})
	return s.prepend(list)
}

// include adds lanes to a variable.
func (s *Selector) include(key varKey, lanes mir.Operand) {
	if old := s.lookup(s.vars, key); !old.IsConst() {
		lanes = s.salu(s.mask.or, old, lanes)
	} else if lanes.Kind == mir.Physical {
		lanes = s.salu(s.mask.mov, lanes)
	}
	s.vars = s.assign(s.vars, key, lanes)
}

// forget drops the variables that p and earlier places read.
func (s *Selector) forget(p flow.Place) {
	for s.cells[s.vars].key < waitingKey(p+1) {
		s.vars = s.cells[s.vars].rest
	}
}

// mergeVariables makes a phi for each variable on which the edges disagree.
func (s *Selector) mergeVariables(edges []arrival) {
	s.prefix, s.cursors = s.prefix[:0], s.cursors[:0]
	for _, e := range edges {
		s.cursors = append(s.cursors, e.vars)
	}
	for {
		key, shared := noKey, true
		for _, c := range s.cursors {
			key, shared = min(key, s.cells[c].key), shared && c == s.cursors[0]
		}
		if shared {
			s.vars = s.prepend(s.cursors[0])
			return
		}
		s.prefix = append(s.prefix, varCell{key: key, mask: s.mergeVariable(key)})
	}
}

// mergeVariable takes one variable off the front of the cursors.
func (s *Selector) mergeVariable(key varKey) mir.Operand {
	first, same := s.lookup(s.cursors[0], key), true
	for _, c := range s.cursors {
		same = same && s.lookup(c, key) == first
	}
	merged := first
	if !same {
		merged = s.newSGPRs(s.mask.size)
		for i := range s.mask.size {
			s.operands = append(s.operands[:0], s.part(merged, i))
			for _, c := range s.cursors {
				s.operands = append(s.operands, s.part(s.lookup(c, key), i))
			}
			s.add(mir.Phi, 1, s.operands...)
		}
	}
	for i, c := range s.cursors {
		if s.cells[c].key == key {
			s.cursors[i] = s.cells[c].rest
		}
	}
	return merged
}

// carryVariables gives a loop's header a phi for each variable that its exits
// add to, and returns those variables.
func (s *Selector) carryVariables(l *flow.Loop) (carried varList) {
	carry := func(key varKey) {
		mask, initial := s.newSGPRs(s.mask.size), s.lookup(s.vars, key)
		for i := range s.mask.size {
			s.add(mir.Phi, 1, s.part(mask, i), s.part(initial, i), undefined)
		}
		s.vars, carried = s.assign(s.vars, key, mask), s.assign(carried, key, mask)
	}
	s.exits = s.graph.CarriedExits(s.exits[:0], l)
	for _, p := range s.exits {
		n := &s.graph.Nodes[p]
		if !n.Closes && !s.byTicket(n) {
			carry(waitingKey(p))
		}
		for phi := range s.phis(n) {
			if s.f.Type(phi) == ssa.I1 {
				carry(phiKey(p, phi))
			}
		}
	}
	if s.helpers && s.hasKills {
		carry(liveKey)
	}
	return carried
}
