package opt

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// sweeper copies what is live and reachable. It folds nothing, so it makes no
// new dead code, and it can be the last pass. Floating instructions come first,
// and blocks are numbered and laid out in a preorder of the dominator tree.
// What the sinker has chosen goes after the phis of its new block.
type sweeper struct {
	renamed []ssa.Value
	phis    []ssa.Value
	sinker  sinker
}

func (w *Workspace) sweep() error {
	s, source := &w.sweeper, w.analyse()
	src, dst, g := source.Src, w.nextBody(), &source.Graph
	dst.Reset()
	build.Reserve(dst, len(src.Insts))
	s.renamed, s.phis = scratch.Sized(s.renamed, len(src.Insts)), s.phis[:0]
	for _, v := range source.Floating() {
		s.copy(src, dst, v)
	}
	sinks := w.plan.Optimize && !w.source.Conv.IsShader() && s.sinker.findSinkable(source)
	for _, block := range g.TreeOrder {
		var arrivals ssa.Value
		if sinks {
			arrivals = s.sinker.first[block]
		}
		out := dst.NewBlock()
		dst.Open(out)
		for v := src.Blocks[block].First; v < src.Blocks[block].End; v++ {
			switch in := &src.Insts[v]; {
			case !source.Live(v) || in.Op.Is(ssa.Floating) || sinks && s.sinker.sunk[v]:
			case in.Op == ssa.Phi:
				s.renamed[v], s.phis = dst.Append(*in), append(s.phis, v)
			default:
				for ; arrivals != 0; arrivals = s.sinker.after[arrivals] {
					s.copy(src, dst, arrivals)
				}
				s.copy(src, dst, v)
			}
		}
		dst.Close(out)
		first := len(dst.Edges)
		dst.Insts[dst.Terminator(out)].Aux = dst.AddEdges(src.Succs(block)...)
		for i, succ := range dst.Edges[first:] {
			dst.Edges[first+i] = ssa.Block(g.TreeIndex(succ))
		}
	}
	for _, v := range s.phis {
		firstArg, firstEdge := len(dst.Operands), len(dst.Edges)
		for i, from := range src.EdgesOf(v) {
			if g.Reachable(from) {
				dst.Operands = append(dst.Operands, s.renamed[src.Arg(v, i)])
				dst.Edges = append(dst.Edges, ssa.Block(g.TreeIndex(from)))
			}
		}
		phi := &dst.Insts[s.renamed[v]]
		phi.First, phi.Count = uint32(firstArg), uint32(len(dst.Operands)-firstArg)
		phi.Aux = uint64(firstEdge) | uint64(phi.Count)<<32
	}
	return nil
}

func (s *sweeper) copy(src, dst *ssa.Body, v ssa.Value) {
	in := src.Insts[v]
	if in.Op == ssa.Call || in.Op == ssa.InlineAsm {
		dst.Calls = append(dst.Calls, src.Calls[in.Aux])
		in.Aux = uint64(len(dst.Calls) - 1)
	}
	in.First = uint32(len(dst.Operands))
	for _, a := range src.Args(v) {
		dst.Operands = append(dst.Operands, s.renamed[a])
	}
	s.renamed[v] = ssa.Value(len(dst.Insts))
	dst.Insts = append(dst.Insts, in)
}
