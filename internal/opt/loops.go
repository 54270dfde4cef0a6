package opt

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/cfg"
)

// loops finds the natural loops of a body, and the instructions that can leave
// them. LLVM has hoisted what it saw, so these are mostly parts of expansions,
// such as the reciprocal of a divisor.
type loops struct {
	all    []loop  // all[0] is the whole function
	loopOf []int32 // of each block
	before []int32 // for each block, a list of the loops whose preheader it is
	home   []int32 // the loop of each instruction, once hoisted
	next   []ssa.Value
	work   []ssa.Block
}

type loop struct {
	header, latch ssa.Block // latch is the header's last predecessor
	preheader     ssa.Block // the header's dominator, which may branch elsewhere too
	parent, root  int32     // root is the outermost loop found around it so far
	depth         int32
	sibling       int32     // the next loop with this preheader
	first, last   ssa.Value // the hoisted instructions, a list in loops.next
	written       spaceSet  // in it, or made visible by it
	held          int       // about how many more registers are live through the loop

	inductions int // a list in simplifier.inductions
}

// spaceSet has a bit for each address space that does not overlap another.
type spaceSet uint8

const allSpaces = ^spaceSet(0)

func spacesOf(access *ssa.Inst) spaceSet {
	switch space := ssa.AddrSpace(access.Access().Space); {
	case space == ssa.Flat:
		return allSpaces
	case build.IsSegment(space):
		return 1 << space
	}
	return 1 << ssa.GlobalSpace
}

// maxHeld bounds the registers that hoisting and new induction variables add to a loop.
const maxHeld = 16

// findLoops reports whether there are any.
func (l *loops) findLoops(g *cfg.Graph, blocks int) bool {
	l.all, l.loopOf = append(l.all[:0], loop{}), scratch.Zeroed(l.loopOf, blocks)
	l.before = scratch.Zeroed(l.before, blocks)
	for _, header := range slices.Backward(g.Order) {
		l.work = l.work[:0]
		for _, p := range g.Preds(header) {
			if g.Dominates(header, p) {
				l.work = append(l.work, p)
			}
		}
		if len(l.work) > 0 {
			l.fill(g, header)
		}
	}
	for i := len(l.all) - 1; i > 0; i-- {
		lp := &l.all[i]
		lp.depth = l.all[lp.parent].depth + 1
		lp.sibling, l.before[lp.preheader] = l.before[lp.preheader], int32(i)
	}
	return len(l.all) > 1
}

// fill walks back from the latches in work, and steps over the loops inside.
func (l *loops) fill(g *cfg.Graph, header ssa.Block) {
	id := int32(len(l.all))
	l.all = scratch.Push(l.all, loop{header: header, latch: l.work[len(l.work)-1], preheader: g.IDom(header), root: id})
	l.loopOf[header] = id
	for len(l.work) > 0 {
		b := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		if l.loopOf[b] == 0 {
			l.loopOf[b] = id
			l.work = append(l.work, g.Preds(b)...)
		} else if inner := &l.all[l.outermost(l.loopOf[b])]; inner.root != id {
			inner.parent, inner.root = id, id
			l.work = append(l.work, g.Preds(inner.header)...)
		}
	}
}

func (l *loops) outermost(id int32) int32 {
	for l.all[id].root != id {
		l.all[id].root = l.all[l.all[id].root].root
		id = l.all[id].root
	}
	return id
}

// maxLoopSteps bounds walks up the nest of loops.
const maxLoopSteps = 8

// varies reports whether v may change within the loop.
func (l *loops) varies(v ssa.Value, id int32) bool {
	home := l.home[v]
	for range maxLoopSteps {
		if l.all[home].depth <= l.all[id].depth {
			return home == id
		}
		home = l.all[home].parent
	}
	return true
}

// entersOnce reports whether a loop's preheader runs no more often than the loop around it iterates.
func (l *loops) entersOnce(id int32) bool { return l.loopOf[l.all[id].preheader] == l.all[id].parent }

func (l *loops) hoist(s *build.Source) {
	f := s.Src
	l.home, l.next = scratch.Zeroed(l.home, len(f.Insts)), scratch.Sized(l.next, len(f.Insts))
	l.findWrites(s)
	for _, block := range s.Graph.TreeOrder {
		lp := &l.all[l.loopOf[block]]
		if l.loopOf[block] == 0 {
			continue
		}
		// A load may move only to where it is sure to follow.
		certain := block == lp.header && len(f.Succs(lp.preheader)) == 1
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			if in := &f.Insts[v]; s.Live(v) && !in.Op.Is(ssa.Floating) {
				if l.home[v] = l.loopOf[block]; canSpeculate(in) {
					l.lift(s, v, maxLoopSteps)
				} else if certain && in.Op == ssa.Load && build.IsPlain(in) && (in.Flags&ssa.Invariant != 0 || spacesOf(in)&lp.written == 0) {
					l.lift(s, v, 1)
				}
				certain = certain && (in.Op == ssa.Store || !in.Op.Is(ssa.Writes))
			}
		}
	}
}

func (l *loops) findWrites(s *build.Source) {
	f := s.Src
	for _, block := range s.Graph.Order {
		id := l.loopOf[block]
		for v := f.Blocks[block].First; id != 0 && v < f.Terminator(block); v++ {
			if in := &f.Insts[v]; in.Op == ssa.Store && build.IsPlain(in) {
				l.all[id].written |= spacesOf(in)
			} else if build.HasEffect(in) {
				l.all[id].written = allSpaces
			}
		}
	}
	for _, inner := range l.all[1:] {
		l.all[inner.parent].written |= inner.written
	}
}

// lift moves v out of as many loops as it can, up to a limit.
func (l *loops) lift(s *build.Source, v ssa.Value, limit int) {
	f, left := s.Src, int32(0)
	for range limit {
		id := l.home[v]
		if id == 0 || !l.entersOnce(id) || slices.ContainsFunc(f.Args(v), func(a ssa.Value) bool { return l.varies(a, id) }) {
			break
		}
		held := l.all[id].held + growth(s, v)
		if held > maxHeld {
			break
		}
		left, l.home[v], l.all[id].held = id, l.all[id].parent, max(0, held)
	}
	if left == 0 {
		return
	}
	lp := &l.all[left]
	if l.next[v] = 0; lp.first == 0 {
		lp.first = v
	} else {
		l.next[lp.last] = v
	}
	lp.last = v
}

// growth returns about how many more registers are live after v than before it.
func growth(s *build.Source, v ssa.Value) int {
	f := s.Src
	if speculationCost(&f.Insts[v]) == 0 {
		return 0
	}
	n := dwordsOf(f.Type(v))
	for _, a := range f.Args(v) {
		if s.Uses(a) == 1 && !f.Insts[a].Op.Is(ssa.Floating) {
			n -= dwordsOf(f.Type(a))
		}
	}
	return n
}

// beforeTerminator emits what the loops that follow the current block want of it,
// and steps the induction variables of one that it closes.
func (s *simplifier) beforeTerminator() {
	for id := s.before[s.Block()]; id != 0; id = s.all[id].sibling {
		for v := s.all[id].first; v != 0; v = s.next[v] {
			s.Set(v, s.instruction(v))
		}
		s.startInductions(id)
	}
	for _, succ := range s.Src.Succs(s.Block()) {
		if lp := &s.all[s.loopOf[succ]]; lp.header == succ && lp.latch == s.Block() {
			s.stepInductions(lp)
		}
	}
}
