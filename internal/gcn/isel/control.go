package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// enter begins the block at p. From here to its terminator exec holds the
// block's lanes, and is never empty.
func (s *Selector) enter(p flow.Place) {
	n, t := &s.graph.Nodes[p], s.target(p)
	s.span = s.f.Blocks[n.Block]
	s.v, s.here, s.helpers = s.span.End-1, p, s.target(n.Parent).helpers
	s.line = ssa.SourceLine{}
	s.open(s.depth(p))
	if p == 0 {
		s.enterFunction()
		return
	}
	loop := &s.graph.Loops[n.Loop]
	header := loop.Header == p
	edges := s.arrived(t.wave)
	s.block().WavePreds = s.join(edges, header)
	s.mergeVariables(edges)
	if n.Waits && !n.Closes {
		s.setExec(s.mask.mov, s.waitingAt(p))
		skip, stay := s.terminate(isa.SCbranchExecz)
		s.forget(p)
		skip.vars = s.vars
		s.skipTo(n.Next, skip)
		s.follow(stay, s.depth(p))
	}
	edges = s.arrived(t.lanes)
	s.block().LanePreds = s.join(edges, header)
	s.selectPhis(p, edges, header)
	s.forget(p)
	if header {
		t.block, t.carried = s.current, s.carryVariables(loop)
	}
	switch {
	case n.Waits && n.Closes && s.byTicket(n):
		s.setExec(s.mask.mov, s.waitingAt(p))
	case n.Waits && n.Closes:
		s.setExec(s.mask.mov, s.target(n.Parent).saved)
	}
	s.beginLanes()
	if n.Waits && s.byTicket(n) {
		s.setTicket(zero)
	}
}

func (s *Selector) setExec(op isa.Op, sources ...mir.Operand) {
	var operands [3]mir.Operand
	operands[0] = s.exec()
	copy(operands[1:], sources)
	s.add(op, 1, operands[:]...).Traits = mir.Pinned
}

// leave selects the terminator of the block at p.
func (s *Selector) leave(p flow.Place) {
	n := &s.graph.Nodes[p]
	if s.mayDropHelpers() {
		s.dropHelpers()
	}
	s.target(p).helpers = s.helpers
	switch {
	case n.Divergent && n.Edges[0].To != n.Edges[1].To:
		s.divergentBranch(p)
	case n.NumEdges == 2 && n.Edges[0].To != n.Edges[1].To:
		s.uniformBranch(p)
	case s.Conv.IsShader() && s.is(s.v, ssa.Return):
		s.leaveShader()
	case !s.Kernel && s.is(s.v, ssa.Return):
		s.returnValues()
	default:
		s.saveExec(p)
		s.takeEdge(p, n.Edges[0])
	}
}

func (s *Selector) saveExec(p flow.Place) {
	if s.graph.Nodes[p].Saves {
		s.target(p).saved = s.salu(s.mask.mov, s.exec())
	}
}

// takeEdge ends the current block by sending all its lanes along e.
func (s *Selector) takeEdge(p flow.Place, e flow.Edge) {
	sources := s.phiSources(e)
	if e.To == p+1 {
		s.hoistConstants(e.To)
	}
	if s.hasVariables(e) {
		s.recordLanes(e, s.exec())
	}
	s.endLanes()
	wave := s.jump()
	if e.To > p {
		s.expect(&s.target(e.Wave).wave, wave)
		s.expectLanes(e, s.current, sources)
		return
	}
	lanes := s.laneEdge(s.current)
	lanes.sources = sources
	s.closeLoop(s.target(e.To), wave, lanes)
}

func (s *Selector) expectLanes(e flow.Edge, from mir.BlockID, sources uint32) {
	if e.To != flow.End {
		lanes := s.laneEdge(from)
		lanes.sources = sources
		s.expect(&s.target(e.To).lanes, lanes)
	}
}

// direct reports whether an edge out of a branch needs no block of its own.
func (s *Selector) direct(e flow.Edge) bool {
	if e.To == flow.End {
		return false
	}
	n := &s.graph.Nodes[e.To]
	phis := flow.Phis(s.f, n.Block)
	return n.Preds == 1 && !n.Waits && phis.First == phis.End
}

// branchAlong sends the lanes of block from along e, and the wave with them by its edge.
func (s *Selector) branchAlong(p flow.Place, e flow.Edge, from mir.BlockID, wave arrival) {
	if s.direct(e) {
		s.expect(&s.target(e.To).wave, wave)
		s.expectLanes(e, from, 0)
		return
	}
	s.follow(wave, min(s.depth(p), s.depth(e.To)))
	s.takeLanes(from)
	s.beginLanes()
	s.takeEdge(p, e)
}

func (s *Selector) uniformBranch(p flow.Place) {
	n := &s.graph.Nodes[p]
	s.saveExec(p)
	op := isa.SCbranchScc1
	if !s.setSCC(s.arg(0)) {
		op = isa.SCbranchScc0
	}
	s.endLanes()
	var waves [2]arrival
	waves[0], waves[1] = s.terminate(op)
	from := s.current
	for _, i := range [...]uint8{n.Later, 1 - n.Later} {
		s.branchAlong(p, n.Edges[i], from, waves[i])
	}
}

// divergentBranch makes the lanes of the later edge wait, and goes on with the others.
func (s *Selector) divergentBranch(p flow.Place) {
	n := &s.graph.Nodes[p]
	first, later := n.Edges[1-n.Later], n.Edges[n.Later]
	cond, negate := s.stripNot(s.arg(0))
	going := s.whole(cond)
	if s.f.Insts[s.v].Flags&ssa.Kills != 0 && s.helpers {
		going, negate = s.survivors(), false
	}
	going = s.inSGPRs(going)
	sources := s.phiSources(later)
	s.endLanes()

	records := s.hasVariables(later)
	copies := later.To != flow.End && s.graph.Nodes[later.To].Preds > 1
	saved := s.narrowExec(going, negate != (n.Later == 0), n.Saves || records || copies)
	s.target(p).saved = saved
	if records {
		s.recordLanes(later, s.salu(s.mask.xor, saved, s.exec()))
	}
	from := s.current
	if copies {
		s.holdCopies(saved, s.depth(p))
	}
	s.expectLanes(later, s.current, sources)

	if first.To > p && s.graph.Nodes[first.To].Waits {
		s.branchAlong(p, first, from, s.jump())
		return
	}
	skip, stay := s.terminate(isa.SCbranchExecz)
	s.skipTo(n.Skip, skip)
	s.branchAlong(p, first, from, stay)
}

// holdCopies adds a block for the lanes of saved that have just been switched
// off, in which the allocator can move their registers.
func (s *Selector) holdCopies(saved mir.Operand, depth uint32) mir.BlockID {
	from := s.current
	s.follow(s.jump(), depth)
	s.takeLanes(from)
	s.pinned(mir.Flip, 0, saved)
	s.beginLanes()
	s.endLanes()
	s.pinned(mir.Flip, 0, saved)
	return s.current
}

// narrowExec keeps the active lanes that are in a mask, or with negate those
// that are not. If asked, it returns what exec was.
func (s *Selector) narrowExec(mask mir.Operand, negate, save bool) (saved mir.Operand) {
	op, saveOp := s.mask.and, s.mask.andSaveExec
	if negate {
		op, saveOp = s.mask.andNot, s.mask.notAndSaveExec
	}
	if save && s.set.Has(saveOp) {
		saved = s.salu(saveOp, mask)
		s.last().Traits = mir.Pinned
		return saved
	}
	if save {
		saved = s.salu(s.mask.mov, s.exec())
	}
	s.setExec(op, s.exec(), mask)
	return saved
}

// forEachValue runs body once for each distinct value that the active lanes
// hold in key, with that value in SGPRs and only those lanes active. What body
// leaves in VGPRs is whole afterwards.
func (s *Selector) forEachValue(key mir.Operand, body func(uniform mir.Operand)) {
	if !s.inVector(key) {
		body(key)
		return
	}
	depth := s.block().LoopDepth
	all := s.salu(s.mask.mov, s.exec())
	s.endLanes()
	wave := s.jump()
	lanes := s.laneEdge(s.current)

	s.open(depth + 1)
	header := s.current
	s.block().WavePreds, s.block().LanePreds = s.join([]arrival{wave}, true), s.join([]arrival{lanes}, true)
	s.beginLanes()
	uniform := s.copyTo(key, mir.SGPR)
	match := s.valu(isa.VCmpEqU32, s.part(uniform, 0), s.part(key, 0))
	for i := 1; i < int(key.Size); i++ {
		match = s.salu(s.mask.and, match, s.valu(isa.VCmpEqU32, s.part(uniform, i), s.part(key, i)))
	}
	s.endLanes()
	left := s.narrowExec(match, false, true)

	s.follow(s.jump(), depth+1)
	s.takeLanes(header)
	s.beginLanes()
	body(uniform)
	s.endLanes()
	s.setExec(s.mask.xor, s.exec(), left)
	again, done := s.terminate(isa.SCbranchExecnz)
	served := s.current

	s.follow(again, depth+1)
	s.takeLanes(header)
	s.beginLanes()
	s.endLanes()
	s.joinBack(header, s.jump(), s.laneEdge(s.current))

	s.follow(done, depth)
	s.takeLanes(served)
	s.setExec(s.mask.mov, all)
	s.beginLanes()
}
