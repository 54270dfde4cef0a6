package flow

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// splitAtKills makes each kill and demotion a branch, marked ssa.Kills, whose
// second target ends its lanes. What follows it becomes a block of its own.
func (g *Graph) splitAtKills() {
	f := g.f
	var grave ssa.Block
	for original := range ssa.Block(len(f.Blocks)) {
		b, span := original, f.Blocks[original]
		for v := span.First; v < span.End; v++ {
			in := f.Insts[v]
			kind := ssa.Intrinsic(in.Aux)
			if in.Op != ssa.MachineEffect || kind != ssa.IntrKill && kind != ssa.IntrWQMDemote {
				continue
			}
			if grave == 0 {
				grave = f.NewBlock()
				f.Open(grave)
				f.Append(ssa.Inst{Op: ssa.Unreachable, Flags: ssa.Kills})
				f.Close(grave)
			}
			rest := f.NewBlock()
			f.Blocks[b].End, f.Blocks[rest] = v+1, ssa.Span{First: v + 1, End: span.End}
			in.Op, in.Aux, in.Flags = ssa.Branch, f.AddEdges(rest, grave), ssa.Kills
			if kind == ssa.IntrWQMDemote {
				in.Flags |= ssa.Demotes
			}
			f.Insts[v], b = in, rest
		}
		if b != original {
			g.renameSource(original, b)
		}
	}
}

// renameSource tells the phis of b's successors that b now ends what old used to.
func (g *Graph) renameSource(old, b ssa.Block) {
	f := g.f
	for _, to := range f.Succs(b) {
		phis := Phis(f, to)
		for phi := phis.First; phi < phis.End; phi++ {
			if f.Insts[phi].Op == ssa.Phi {
				f.Insts[phi].Aux = f.AddEdges(f.EdgesOf(phi)...)
				f.EdgesOf(phi)[slices.Index(f.EdgesOf(phi), old)] = b
			}
		}
	}
}

// kills reports whether b ends with a kill, or is where killed lanes go.
func (g *Graph) kills(b ssa.Block) bool { return g.f.Insts[g.f.Terminator(b)].Flags&ssa.Kills != 0 }

func (g *Graph) isGrave(b ssa.Block) bool { return g.kills(b) && len(g.f.Succs(b)) == 0 }
