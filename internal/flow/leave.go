package flow

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// closeLoops makes every use of a value outside its loop read an
// ssa.LeaveLoop of it, so that no pattern can see through the loop's exit. A
// phi uses its operand at the end of the predecessor. The LeaveLoop's Aux holds
// the value's loop, and above it the outermost loop that the value leaves.
func (g *Graph) closeLoops() {
	f := g.f
	g.Leaves = scratch.Zeroed(g.Leaves, len(f.Insts))
	g.firstLeave = ssa.Value(len(f.Insts))
	if len(g.Loops) == 1 {
		return
	}
	g.home = scratch.Zeroed(g.home, len(f.Insts))
	for p := range g.Nodes {
		n := &g.Nodes[p]
		for v := f.Blocks[n.Block].First; v < f.Blocks[n.Block].End; v++ {
			op := f.Insts[v].Op
			if op.Is(ssa.Floating) {
				continue
			}
			g.home[v] = n.Loop
			for i, arg := range f.Args(v) {
				if g.home[arg] == 0 {
					continue
				}
				at := Place(p)
				if op == ssa.Phi {
					at = g.placeOf[f.EdgesOf(v)[i]]
				}
				g.redirect(v, i, at)
			}
		}
	}
	// A back edge's operand may be defined after its phi.
	for id := 1; id < len(g.Loops); id++ {
		l := &g.Loops[id]
		phis := Phis(f, l.header)
		back := g.Nodes[l.Latch].backEdge().Index
		for phi := phis.First; phi < phis.End; phi++ {
			if f.Insts[phi].Op == ssa.Phi && f.Arg(phi, int(back)) < g.firstLeave {
				g.redirect(phi, int(back), l.Latch)
			}
		}
	}
}

func (n *Node) backEdge() Edge {
	if n.NumEdges == 2 {
		return n.Edges[1-n.Later]
	}
	return n.Edges[0]
}

// redirect handles operand i of user, which is read at a place.
func (g *Graph) redirect(user ssa.Value, i int, at Place) {
	f := g.f
	v := f.Arg(user, i)
	left := g.home[v]
	if g.Loops[left].Contains(at) {
		return
	}
	for !g.Loops[g.Loops[left].Parent].Contains(at) {
		left = g.Loops[left].Parent
	}
	if g.Leaves[v] == 0 {
		g.Leaves[v] = f.Append(ssa.Inst{Op: ssa.LeaveLoop, Type: f.Type(v), Pos: f.Insts[v].Pos}, v)
	}
	// Outer loops have higher numbers.
	leave := &f.Insts[g.Leaves[v]]
	leave.Aux = max(leave.Aux, uint64(left)<<32|uint64(g.home[v]))
	f.Args(user)[i] = g.Leaves[v]
}

// leavingLevel returns the level of a LeaveLoop.
func (g *Graph) leavingLevel(leave ssa.Value) Level {
	aux := g.f.Insts[leave].Aux
	level := g.Levels[g.f.Arg(leave, 0)]
	for id := LoopID(uint32(aux)); ; id = g.Loops[id].Parent {
		l := &g.Loops[id]
		if l.Splits {
			return Divergent
		}
		// The wave may come to a use by way of another exit, on a path that skips
		// the definition. No lane takes that path, so a VGPR is safe from it.
		if l.manyExits && g.anyWaits {
			level = max(level, Uniform)
		}
		if id == LoopID(aux>>32) {
			return level
		}
	}
}
