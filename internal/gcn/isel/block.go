package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// blocks is the state with which the two graphs of machine blocks are built.
// An edge is made when its source ends, and joined when its target begins.
type blocks struct {
	current    mir.BlockID
	lanesBegin uint32      // the first instruction that runs with the current lanes
	m0         mir.Operand // what M0 is known to hold
	longOnly   bool

	targets  []target // by Place, and last for the end of the program
	arrivals []arrival
	sources  []mir.Operand // of phis, for each arrival of lanes
	joining  []arrival
	operands []mir.Operand
	// leftBools holds, as 0 or 1 in a VGPR, the few booleans that leave divergent loops.
	leftBools map[ssa.Value]mir.Operand
	variables
}

// target is what is known of a block before it is selected.
type target struct {
	wave, lanes arrivalID // the newest of each
	// saved is its exec mask, kept for the blocks that close it.
	saved mir.Operand
	// helpers says that helper lanes may be active at its end.
	helpers bool
	// For a loop's header: its machine block, and the variables that have phis in it.
	block   mir.BlockID
	carried varList
}

// arrivalID is 1 + an index into arrivals.
type arrivalID uint32

// arrival is an edge whose target has not begun.
type arrival struct {
	from    mir.BlockID
	slot    uint32  // where in Out.Edges its target goes
	vars    varList // on a wave edge
	sources uint32  // on a lane edge: the first of its phi operands
	prev    arrivalID
}

func (s *Selector) resetBlocks() {
	s.targets = scratch.Zeroed(s.targets, len(s.graph.Nodes)+1)
	s.arrivals, s.sources = s.arrivals[:0], s.sources[:0]
	s.resetVariables()
	clear(s.leftBools)
}

func (s *Selector) target(p flow.Place) *target {
	return &s.targets[min(int(p), len(s.targets)-1)]
}

func (s *Selector) block() *mir.Block { return &s.Out.Blocks[s.current] }

func (s *Selector) depth(p flow.Place) uint32 {
	if p == flow.End {
		return 0
	}
	return uint32(s.graph.Loops[s.graph.Nodes[p].Loop].Depth)
}

// open begins a machine block.
func (s *Selector) open(depth uint32) {
	s.current = mir.BlockID(len(s.Out.Blocks))
	s.lanesBegin, s.m0 = uint32(len(s.Out.Insts)), mir.Operand{}
	s.Out.Blocks = scratch.Push(s.Out.Blocks, mir.Block{First: s.lanesBegin, LoopDepth: depth})
}

func (s *Selector) beginLanes() {
	s.add(mir.LanesBegin, 0)
	s.lanesBegin = uint32(len(s.Out.Insts))
}

func (s *Selector) endLanes() { s.add(mir.LanesEnd, 0) }

func (s *Selector) newEdges(n int) mir.Edges {
	e := mir.Edges{First: uint32(len(s.Out.Edges)), Count: uint32(n)}
	for range n {
		s.Out.Edges = append(s.Out.Edges, 0)
	}
	return e
}

// terminate ends the block, and returns its wave edges.
func (s *Selector) terminate(op isa.Op, sources ...mir.Operand) (taken, next arrival) {
	s.pinned(op, 0, sources...)
	n := 2
	switch op {
	case mir.Jump:
		n = 1
	case mir.Return, isa.SEndpgm:
		n = 0
	}
	b := s.block()
	b.End, b.WaveSuccs = uint32(len(s.Out.Insts)), s.newEdges(n)
	taken = arrival{from: s.current, slot: b.WaveSuccs.First, vars: s.vars}
	next = taken
	next.slot++
	return taken, next
}

func (s *Selector) jump() arrival {
	edge, _ := s.terminate(mir.Jump)
	return edge
}

// laneEdge gives a block one more lane successor.
func (s *Selector) laneEdge(from mir.BlockID) arrival {
	b := &s.Out.Blocks[from]
	if b.LaneSuccs.Count == 0 {
		b.LaneSuccs.First = s.newEdges(2).First
	}
	b.LaneSuccs.Count++
	return arrival{from: from, slot: b.LaneSuccs.First + b.LaneSuccs.Count - 1}
}

// join makes the current block the target of edges, with room for a back edge if asked.
func (s *Selector) join(edges []arrival, backEdge bool) mir.Edges {
	n := len(edges)
	if backEdge {
		n++
	}
	preds := s.newEdges(n)
	for i, e := range edges {
		s.Out.Edges[preds.First+uint32(i)], s.Out.Edges[e.slot] = e.from, s.current
	}
	return preds
}

// joinBack adds the back edge of a loop's header.
func (s *Selector) joinBack(header mir.BlockID, wave, lanes arrival) {
	h := &s.Out.Blocks[header]
	h.LoopEnd = wave.from
	s.Out.Edges[wave.slot], s.Out.Edges[h.WavePreds.First+1] = header, wave.from
	s.Out.Edges[lanes.slot], s.Out.Edges[h.LanePreds.First+1] = header, lanes.from
}

// follow begins a block that the wave reaches by one edge.
func (s *Selector) follow(wave arrival, depth uint32) {
	s.open(depth)
	s.block().WavePreds, s.vars = s.join([]arrival{wave}, false), wave.vars
}

// takeLanes makes the current block the only way on for some lanes of another.
func (s *Selector) takeLanes(from mir.BlockID) {
	s.block().LanePreds = s.join([]arrival{s.laneEdge(from)}, false)
}

// expect records an edge in a target's list.
func (s *Selector) expect(list *arrivalID, edge arrival) {
	edge.prev = *list
	s.arrivals = append(s.arrivals, edge)
	*list = arrivalID(len(s.arrivals))
}

// arrived returns a list's edges, oldest first. The slice is valid until the next call.
func (s *Selector) arrived(list arrivalID) []arrival {
	s.joining = s.joining[:0]
	for ; list != 0; list = s.arrivals[list-1].prev {
		s.joining = append(s.joining, s.arrivals[list-1])
	}
	slices.Reverse(s.joining)
	return s.joining
}

// skipTo sends the wave, which has no active lane, along edge to a place.
func (s *Selector) skipTo(p flow.Place, edge arrival) {
	s.follow(edge, min(s.block().LoopDepth, s.depth(p)))
	s.expect(&s.target(p).wave, s.jump())
}

// finish adds the block that ends the program.
func (s *Selector) finish() {
	if s.Conv.IsShader() {
		s.endShader()
	} else if end := s.target(flow.End); end.wave != 0 {
		s.open(0)
		s.block().WavePreds = s.join(s.arrived(end.wave), false)
		s.terminate(isa.SEndpgm)
	}
}
