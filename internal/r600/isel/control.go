package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// The blocks come in flow's order, in which loops and dominator subtrees are
// contiguous, and each subtree is one bracket. A block that only its parent
// branches to is an arm of the parent's If. Any other follows the arms, and
// work-items reach it by running off their ends. If some of those are bound
// further on, an If guards it, on a label that the edges set and that the
// parent clears. An edge out of a loop is a Break; one out of several sets a
// flag, on which each loop around breaks in turn. So no code is duplicated,
// and work-items meet again at the first block that they can.
//
// The copies for an edge come before the branch. That is safe, since a phi is
// dead wherever a forward edge to it starts. Only a value that leaves its loop
// must be kept from the copies of the back edge.

type structure struct {
	blocks   []block // by place
	loops    []loop  // by LoopID
	brackets []bracket
	jumps    []jump
	copies   []vir.Operand
	phis     []span // by value
}

type block struct {
	end          flow.Place  // of its subtree
	label        vir.Operand // that says which of its guarded children comes next
	arm, guarded bool
}

type loop struct {
	escape   vir.Operand // set where the loop around is left too
	lastJump int32       // a stack in structure.jumps of the edges to its blocks that may still be under way
}

type jump struct {
	from, to flow.Place
	below    int32
}

// bracket is an If or a Loop that is open up to a place.
type bracket struct {
	end  flow.Place
	loop flow.LoopID // 0 for an If
}

func (s *Selector) edges(p flow.Place) []flow.Edge {
	n := &s.graph.Nodes[p]
	return n.Edges[:n.NumEdges]
}

// loopAround returns the innermost loop that holds both ends of an edge from p.
func (s *Selector) loopAround(p, to flow.Place) flow.LoopID {
	id := s.graph.Nodes[p].Loop
	for !s.graph.Loops[id].Contains(to) {
		id = s.graph.Loops[id].Parent
	}
	return id
}

// plan finds the arms, the guards and the loops that are left several at once.
func (s *Selector) plan() {
	g := &s.graph
	s.blocks, s.loops = scratch.Zeroed(s.blocks, len(g.Nodes)), scratch.Zeroed(s.loops, len(g.Loops))
	s.jumps = append(s.jumps[:0], jump{from: -1, to: flow.End})
	for i := len(g.Nodes) - 1; i >= 0; i-- {
		b, parent := &s.blocks[i], &s.blocks[g.Nodes[i].Parent]
		b.end = max(b.end, flow.Place(i+1))
		parent.end = max(parent.end, b.end)
	}
	for p := range flow.Place(len(g.Nodes)) {
		n, b := &g.Nodes[p], &s.blocks[p]
		top := &s.loops[n.Loop].lastJump
		for s.jumps[*top].to <= p {
			*top = s.jumps[*top].below
		}
		if b.guarded = p != 0 && !b.arm && s.jumps[*top].from >= n.Parent; b.guarded && s.blocks[n.Parent].label.Reg() == 0 {
			s.blocks[n.Parent].label = s.variable()
		}
		for _, e := range s.edges(p) {
			s.planEdge(p, e.To)
		}
	}
}

func (s *Selector) planEdge(p, to flow.Place) {
	g := &s.graph
	if to <= p {
		return
	}
	if to != flow.End && g.Nodes[to].Parent == p && (g.Nodes[to].Preds == 1 || g.Loops[g.Nodes[to].Loop].Header == to) {
		s.blocks[to].arm = true
		return
	}
	around := s.loopAround(p, to)
	s.jumps = append(s.jumps, jump{p, to, s.loops[around].lastJump})
	s.loops[around].lastJump = int32(len(s.jumps) - 1)
	for id := g.Nodes[p].Loop; id != around && g.Loops[id].Parent != around; id = g.Loops[id].Parent {
		if s.loops[id].escape.Reg() == 0 {
			s.loops[id].escape = s.variable()
		}
	}
}

func (s *Selector) selectBlocks() {
	s.plan()
	s.brackets, s.phis = s.brackets[:0], scratch.Zeroed(s.phis, len(s.f.Insts))
	for p := range flow.Place(len(s.graph.Nodes)) {
		s.enter(p)
		span := s.f.Blocks[s.graph.Nodes[p].Block]
		for v := span.First; v < span.End-1; v++ {
			if in := &s.f.Insts[v]; !in.Op.Is(ssa.Floating) {
				s.pos = in.Pos
				s.checkOrigin(v)
				s.instruction(v)
				s.keepForExit(v)
			}
		}
		s.pos = s.f.Insts[span.End-1].Pos
		s.leave(p, span.End-1)
	}
	s.closeBefore(flow.End)
}

func (s *Selector) bracket(kind vir.Kind) { s.append(vir.Inst{Kind: kind}, nil) }

func (s *Selector) branch(kind vir.Kind, t test) {
	s.append(vir.Inst{Kind: kind, Op: t.op}, nil, t.x, t.y)
}

func (s *Selector) assign(dst, src vir.Operand) {
	s.aluTo(vir.Inst{Op: isa.Mov, Flags: vir.Copy}, []vir.Operand{dst}, src)
}

func (s *Selector) closeBefore(p flow.Place) {
	for n := len(s.brackets) - 1; n >= 0 && s.brackets[n].end <= p; n-- {
		id := s.brackets[n].loop
		s.bracket(pick(id != 0, vir.EndLoop, vir.EndIf))
		if escape := s.loops[id].escape; escape.Reg() != 0 {
			s.branch(vir.Break, test{isa.PredSetNEInt, escape, word(0)})
		}
		s.brackets = s.brackets[:n]
	}
}

func (s *Selector) enter(p flow.Place) {
	s.closeBefore(p)
	n, b := &s.graph.Nodes[p], &s.blocks[p]
	switch {
	case b.guarded:
		s.branch(vir.If, test{isa.PredSetEInt, s.blocks[n.Parent].label, word(int(p))})
		s.brackets = append(s.brackets, bracket{end: b.end})
	case p != 0 && s.graph.Loops[n.Loop].Header == p:
		if escape := s.loops[n.Loop].escape; escape.Reg() != 0 {
			s.assign(escape, word(0))
		}
		s.bracket(vir.Loop)
		s.brackets = append(s.brackets, bracket{b.end, n.Loop})
	case b.arm && p != n.Parent+1:
		s.bracket(vir.Else)
	}
}

// keepForExit copies v, if it is in a loop's phi register and is used after a loop.
func (s *Selector) keepForExit(v ssa.Value) {
	if s.graph.Leaves[v] == 0 {
		return
	}
	operands := s.of(v)
	s.set(v, operands...)
	for i, o := range operands {
		if s.Out.Regs[o.Reg()].Carried {
			kept := s.alu(isa.Mov, o)
			s.of(v)[i] = kept
		}
	}
}

// leave emits the end of the block at p.
func (s *Selector) leave(p flow.Place, terminator ssa.Value) {
	if label := s.blocks[p].label; label.Reg() != 0 {
		s.assign(label, word(0))
	}
	edges := s.edges(p)
	var taken [2]condition
	if len(edges) == 2 {
		taken[0] = condition{s.f.Arg(terminator, 0), true}
		taken[1] = taken[0].not()
	}
	exit, back, firstArm, end := -1, -1, -1, p
	for i, e := range edges {
		switch {
		case e.To <= p:
			back = i
			continue
		case e.To != flow.End && s.blocks[e.To].arm:
			firstArm, end = pick(e.To == p+1, i, firstArm), max(end, s.blocks[e.To].end)
		case s.loopAround(p, e.To) != s.graph.Nodes[p].Loop:
			exit = i
		}
		s.copyPhis(e, nil)
		s.signpost(p, e.To, taken[i])
	}
	var t test
	if len(edges) == 2 && max(exit, firstArm) >= 0 {
		t = s.testOf(taken[pick(exit >= 0, exit, firstArm)])
	}
	if back >= 0 {
		s.copyPhis(edges[back], &t)
	}
	switch {
	case exit >= 0:
		s.branch(vir.Break, t)
	case t.op != 0:
		s.branch(vir.If, t)
		s.brackets = append(s.brackets, bracket{end: end})
	}
}

// signpost sets the label and the flags that lead the work-items of an edge to its target.
func (s *Selector) signpost(p, to flow.Place, taken condition) {
	mark := func(variable, value vir.Operand) {
		if taken.v == 0 {
			s.assign(variable, value)
		} else {
			s.choose(variable, s.chooserOf(taken), value, variable)
		}
	}
	g := &s.graph
	if to != flow.End && s.blocks[to].guarded {
		mark(s.blocks[g.Nodes[to].Parent].label, word(int(to)))
	}
	for id := g.Nodes[p].Loop; !g.Loops[g.Loops[id].Parent].Contains(to); id = g.Loops[id].Parent {
		mark(s.loops[id].escape, word(1))
	}
}

// copyPhis sets the phis at an edge's target, as if all at once. On a back
// edge, pending is the test that follows, which must still see the old values.
func (s *Selector) copyPhis(e flow.Edge, pending *test) {
	if e.To == flow.End {
		return
	}
	n := &s.graph.Nodes[e.To]
	isHeader, phis := s.graph.Loops[n.Loop].Header == e.To, flow.Phis(s.f.Body, n.Block)
	keep := func(o vir.Operand) vir.Operand {
		if pending != nil && s.Out.Regs[o.Reg()].Carried {
			o.N = s.alu(isa.Mov, o.Reg().Operand()).N
		}
		return o
	}
	s.copies = s.copies[:0]
	for phi := phis.First; phi < phis.End; phi++ {
		if !s.is(phi, ssa.Phi) {
			continue
		}
		for i, src := range s.of(s.f.Arg(phi, int(e.Index))) {
			dst := s.phiRegisters(phi)[i]
			if s.Out.Regs[dst.Reg()].Carried = isHeader; src != dst {
				s.copies = append(s.copies, dst, keep(src))
			}
		}
	}
	if pending != nil {
		pending.x, pending.y = keep(pending.x), keep(pending.y)
	}
	for pair := range slices.Chunk(s.copies, 2) {
		s.assign(pair[0], pair[1])
	}
}

// phiRegisters returns the registers that the edges into a phi's block write.
// They are its value too, unless keepForExit has copied them.
func (s *Selector) phiRegisters(phi ssa.Value) []vir.Operand {
	if s.phis[phi].count == 0 {
		s.of(phi)
		s.phis[phi] = s.spans[phi]
	}
	return s.pool[s.phis[phi].first:][:s.phis[phi].count]
}
