package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// A derivative needs all four pixels of a quad, so a shader that takes any
// starts by adding helper lanes to its live ones. Whatever others could see
// runs with the helpers switched off, and once no derivative lies ahead they
// are dropped for good.

// quadState says whether helper lanes may be running.
type quadState struct {
	helpers  bool
	hasKills bool
	inStrict bool // a whole-wave expression is being selected
	// lastNeed is the last instruction that needs whole quads, in the block at lastPlace.
	lastNeed  ssa.Value
	lastPlace flow.Place
	here      flow.Place // of the block being selected
}

// liveKey names the mask of the lanes that are no helpers.
const liveKey = varKey(flow.End) << 32

// surveyQuads finds the kills, and the last instruction that needs whole quads.
func (s *Selector) surveyQuads() {
	for p := range flow.Place(len(s.graph.Nodes)) {
		span := s.f.Blocks[s.graph.Nodes[p].Block]
		s.hasKills = s.hasKills || s.f.Insts[span.End-1].Flags&ssa.Kills != 0
		for v := span.First; v < span.End; v++ {
			if kind, ok := s.isIntrinsic(v); ok && (kind == ssa.IntrWQM || s.Conv == ssa.PixelShader && s.needsQuads(v)) {
				s.lastNeed, s.lastPlace = v, p
			}
		}
	}
}

// addHelpers fills the quads, if anything needs them.
func (s *Selector) addHelpers() {
	if s.surveyQuads(); s.lastNeed != 0 {
		s.helpers = true
		s.vars = s.assign(s.vars, liveKey, s.salu(s.mask.mov, s.exec()))
		s.setExec(s.mask.wholeQuads, s.exec())
	}
}

func (s *Selector) liveLanes() mir.Operand {
	if s.helpers {
		return s.lookup(s.vars, liveKey)
	}
	return s.maskOf(true)
}

// partialQuads reports whether some lanes of an active quad may be waiting elsewhere.
func (s *Selector) partialQuads() bool {
	n := &s.graph.Nodes[s.here]
	return n.Next != flow.End || n.Loop != 0
}

// selectAmongHelpers selects an instruction while helper lanes may be active.
func (s *Selector) selectAmongHelpers(in *ssa.Inst) {
	if !s.visible(in) {
		s.selectInst(in)
		return
	}
	if s.mayDropHelpers() {
		s.dropHelpers()
		s.selectInst(in)
		return
	}
	depth, from := s.block().LoopDepth, s.current
	live := s.liveLanes()
	s.endLanes()
	saved := s.narrowExec(live, false, true)
	helpers := s.holdCopies(saved, depth)

	s.follow(s.jump(), depth)
	s.takeLanes(from)
	s.beginLanes()
	s.selectInst(in)
	s.endLanes()
	ran := s.current

	s.follow(s.jump(), depth)
	s.block().LanePreds = s.join([]arrival{s.laneEdge(helpers), s.laneEdge(ran)}, false)
	result := s.locs[s.v]
	for i := result.first; i < result.first+uint32(result.size); i++ {
		if value := s.dwords[i]; s.inVector(value) {
			s.dwords[i] = s.newVGPRs(1)
			s.add(mir.Phi, 1, s.dwords[i], undefined, value)
		}
	}
	s.setExec(s.mask.mov, saved)
	s.beginLanes()
}

// visible reports whether an instruction has an effect beyond its own lane's registers and stack.
func (s *Selector) visible(in *ssa.Inst) bool {
	switch in.Op {
	case ssa.Store:
		return ssa.AddrSpace(in.Access().Space) != ssa.Private
	case ssa.AtomicRMW, ssa.CmpXchg, ssa.Call:
		return true
	}
	return in.Op == ssa.MachineEffect && s.liveLanesOnly(s.v)
}

// mayDropHelpers reports whether no derivative lies ahead, and all lanes are here.
func (s *Selector) mayDropHelpers() bool {
	return s.helpers && !s.partialQuads() && (s.here > s.lastPlace || s.here == s.lastPlace && s.v > s.lastNeed)
}

func (s *Selector) dropHelpers() {
	depth, from := s.block().LoopDepth, s.current
	live := s.liveLanes()
	s.endLanes()
	s.narrowExec(live, false, false)
	var stay arrival
	if s.hasKills {
		var skip arrival
		skip, stay = s.terminate(isa.SCbranchExecz)
		s.skipTo(flow.End, skip)
	} else {
		stay = s.jump()
	}
	s.follow(stay, depth)
	s.takeLanes(from)
	s.beginLanes()
	s.helpers = false
}

// survivors returns the lanes that go on after the kill or demotion being selected.
func (s *Selector) survivors() mir.Operand {
	spared := s.whole(s.arg(0))
	live := s.salu(s.mask.andNot, s.liveLanes(), s.salu(s.mask.andNot, s.exec(), spared))
	s.vars = s.assign(s.vars, liveKey, live)
	quads := s.salu(s.mask.wholeQuads, live)
	if s.f.Insts[s.v].Flags&ssa.Demotes != 0 {
		return quads
	}
	return s.salu(s.mask.and, quads, spared)
}
