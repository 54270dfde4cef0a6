package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// A mask for each place at which lanes wait costs registers, and time to
// allocate them, with the square of the nesting. So beyond some depth a waiting
// lane holds a ticket instead: its place, in a reserved VGPR.

// deepestMask returns how many masks of waiting lanes may be live at once.
func (s *Selector) deepestMask() int32 {
	if s.FewMasks {
		return 1
	}
	return 24
}

type ticketState struct {
	ticket             mir.Operand // none if the function is not deep enough
	allLanes           mir.Operand
	reservedForTickets int
}

// prepareTickets runs at the start, while all lanes are active. A callee cannot reserve a register.
func (s *Selector) prepareTickets() {
	s.ticketState = ticketState{}
	deep := slices.ContainsFunc(s.graph.Nodes, func(n flow.Node) bool { return n.Depth >= s.deepestMask() })
	if deep && s.Out.Kernel && !s.helpers && !s.hasCalls() {
		s.ticket, s.allLanes, s.reservedForTickets = s.wholeWaveReg(0), s.salu(s.mask.mov, s.exec()), 2
		s.setTicket(zero)
	}
}

func (s *Selector) byTicket(n *flow.Node) bool {
	return s.ticket.Kind != mir.None && n.Depth >= s.deepestMask()
}

func (s *Selector) setTicket(value mir.Operand) { s.add(isa.VMovB32, 1, s.ticket, value) }

// giveTickets makes lanes, which may be inactive, wait at p.
func (s *Selector) giveTickets(p flow.Place, lanes mir.Operand) {
	if lanes == s.exec() {
		s.setTicket(mir.Imm(uint32(p)))
		return
	}
	active := s.salu(s.mask.mov, s.exec())
	s.setExec(s.mask.mov, lanes)
	s.setTicket(mir.Imm(uint32(p)))
	s.setExec(s.mask.mov, active)
}

// waitingAt returns the lanes that wait at p. It may change exec.
func (s *Selector) waitingAt(p flow.Place) mir.Operand {
	if !s.byTicket(&s.graph.Nodes[p]) {
		return s.lookup(s.vars, waitingKey(p))
	}
	s.setExec(s.mask.mov, s.allLanes)
	lanes := s.newSGPRs(s.mask.size)
	s.add(isa.VCmpEqU32, 1, lanes, s.copyTo(mir.Imm(uint32(p)), mir.SGPR), s.ticket)
	return lanes
}
