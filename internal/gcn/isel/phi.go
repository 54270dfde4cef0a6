package isel

import (
	"iter"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

func (s *Selector) phis(n *flow.Node) iter.Seq[ssa.Value] {
	return func(yield func(ssa.Value) bool) {
		span := flow.Phis(s.f, n.Block)
		for v := span.First; v < span.End; v++ {
			if s.is(v, ssa.Phi) && !yield(v) {
				return
			}
		}
	}
}

// isVariable reports whether a phi is a mask that each edge adds its own lanes to.
func (s *Selector) isVariable(n *flow.Node, phi ssa.Value) bool {
	return n.Waits && s.f.Type(phi) == ssa.I1
}

func (s *Selector) phiClass(phi ssa.Value) mir.Class {
	if s.f.Type(phi) == ssa.I1 || s.graph.Levels[phi] == flow.Scalar {
		return mir.SGPR
	}
	return mir.VGPR
}

// phiSources lists the operands that an edge gives the phis of its target, and
// returns where they start in s.sources.
func (s *Selector) phiSources(e flow.Edge) uint32 {
	first := uint32(len(s.sources))
	if e.To == flow.End {
		return first
	}
	n := &s.graph.Nodes[e.To]
	for phi := range s.phis(n) {
		parts := s.parts(s.f.Arg(phi, int(e.Index)))
		if s.isVariable(n, phi) {
			continue
		}
		class := s.phiClass(phi)
		for _, o := range parts {
			// A phi with one edge is no instruction, so nothing else would move its operand.
			if o.IsVirtual() && o != undefined && s.class(o) != class && (class != mir.VGPR || n.Preds == 1) {
				o = s.copyTo(o, class)
			}
			s.sources = append(s.sources, o)
		}
	}
	return first
}

// hasVariables reports whether lanes that take an edge must be recorded in a mask.
func (s *Selector) hasVariables(e flow.Edge) bool {
	if e.To == flow.End || !s.graph.Nodes[e.To].Waits {
		return false
	}
	n := &s.graph.Nodes[e.To]
	for phi := range s.phis(n) {
		if bits, ok := s.f.Const(s.f.Arg(phi, int(e.Index))); s.isVariable(n, phi) && (!ok || bits != 0) {
			return true
		}
	}
	return !n.Closes || s.byTicket(n)
}

// recordLanes adds the lanes that take an edge to the variables of its target.
// phiSources has made their operands ready.
func (s *Selector) recordLanes(e flow.Edge, lanes mir.Operand) {
	n := &s.graph.Nodes[e.To]
	if s.byTicket(n) {
		s.giveTickets(e.To, lanes)
	} else if !n.Closes {
		s.include(waitingKey(e.To), lanes)
	}
	for phi := range s.phis(n) {
		if !s.isVariable(n, phi) {
			continue
		}
		switch value := s.whole(s.f.Arg(phi, int(e.Index))); value {
		case s.maskOf(false):
		case s.maskOf(true):
			s.include(phiKey(e.To, phi), lanes)
		default:
			s.include(phiKey(e.To, phi), s.salu(s.mask.and, value, lanes))
		}
	}
}

// selectPhis makes a machine phi for each dword of each phi. Where lanes do
// not wait, the wave's edges are the lanes', so scalar phis take the same order.
func (s *Selector) selectPhis(p flow.Place, edges []arrival, header bool) {
	n := &s.graph.Nodes[p]
	next := uint32(0)
	for phi := range s.phis(n) {
		if s.isVariable(n, phi) {
			s.bind(phi, s.lookup(s.vars, phiKey(p, phi)))
			continue
		}
		size := s.size(s.f.Type(phi))
		s.locs[phi] = location{first: uint32(len(s.dwords)), size: uint8(size)}
		for range size {
			s.operands = append(s.operands[:0], mir.Operand{})
			same := !header
			for _, e := range edges {
				s.operands = append(s.operands, s.sources[e.sources+next])
				same = same && s.sources[e.sources+next] == s.operands[1]
			}
			next++
			// An SGPR may change while the lanes that left a loop with it are waiting.
			if o := s.operands[1]; same && (!o.IsVirtual() || o == undefined || s.class(o) == s.phiClass(phi)) {
				s.dwords = append(s.dwords, s.operands[1])
				continue
			}
			if header {
				s.operands = append(s.operands, undefined)
			}
			s.operands[0] = s.Out.NewRegs(s.phiClass(phi), 1)
			s.add(mir.Phi, 1, s.operands...)
			s.dwords = append(s.dwords, s.operands[0])
		}
	}
}

// closeLoop gives the phis of a header their operands for the back edge.
func (s *Selector) closeLoop(header *target, wave, lanes arrival) {
	s.joinBack(header.block, wave, lanes)
	next := s.Out.Blocks[header.block].First
	patch := func(o mir.Operand) {
		s.Out.Uses(&s.Out.Insts[next])[1] = o
		next++
	}
	for _, o := range s.sources[lanes.sources:] {
		patch(o)
	}
	for c := header.carried; c != 0; c = s.cells[c].rest {
		for i := range s.mask.size {
			patch(s.part(s.lookup(wave.vars, s.cells[c].key), i))
		}
	}
}
