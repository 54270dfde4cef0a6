package flow

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// route is an edge of the graph.
type route struct{ from, to ssa.Block }

type funnelStorage struct {
	sources []ssa.Block
	targets []ssa.Block
	values  []ssa.Value
	slot    []int32 // by Block: 1 + its index among the routes being funnelled
}

// funnel sends routes, which have distinct sources and are grouped by target,
// through one new block, and returns it.
func (g *Graph) funnel(routes []route) ssa.Block {
	f := g.f
	for len(g.slot) < len(f.Blocks) {
		g.slot = append(g.slot, 0)
	}
	block := f.NewBlock()
	g.sources, g.targets = g.sources[:0], g.targets[:0]
	for i, r := range routes {
		g.sources, g.slot[r.from] = append(g.sources, r.from), int32(i+1)
		if i == 0 || routes[i-1].to != r.to {
			g.targets = append(g.targets, r.to)
		}
		// The list of targets may be shared, so it is replaced and not edited.
		f.Insts[f.Terminator(r.from)].Aux = f.AddEdges(f.Succs(r.from)...)
		f.Succs(r.from)[slices.Index(f.Succs(r.from), r.to)] = block
	}

	// Test i sends lanes to target i; the last target needs no test of its own.
	last := len(g.targets) - 1
	testOf := func(i int) ssa.Block { return block + ssa.Block(max(0, min(i, last-1))) }
	f.Open(block)
	for i, target := range g.targets {
		phis := Phis(f, target)
		for phi := phis.First; phi < phis.End; phi++ {
			if f.Insts[phi].Op == ssa.Phi {
				g.splitPhi(phi, target, routes, testOf(i))
			}
		}
	}
	if last == 0 {
		f.Append(ssa.Inst{Op: ssa.Jump, Aux: f.AddEdges(g.targets[0])})
		f.Close(block)
	} else {
		g.dispatch(block, routes)
	}
	for _, r := range routes {
		g.slot[r.from] = 0
	}
	return block
}

// splitPhi moves the operands that come by the routes into a phi of the open
// block, and makes phi take that one from via.
func (g *Graph) splitPhi(phi ssa.Value, target ssa.Block, routes []route, via ssa.Block) {
	f := g.f
	g.values = scratch.Zeroed(g.values, len(routes))
	args, first, kept := f.Args(phi), len(f.Edges), 0
	for i, from := range f.EdgesOf(phi) {
		if int(from) < len(g.slot) && g.slot[from] != 0 && routes[g.slot[from]-1].to == target {
			g.values[g.slot[from]-1] = args[i]
		} else {
			args[kept], f.Edges = args[i], append(f.Edges, from)
			kept++
		}
	}
	f.Edges = append(f.Edges, via)
	f.Insts[phi].Aux = uint64(first) | uint64(kept+1)<<32
	f.Insts[phi].Count = uint32(kept + 1)
	merged := g.merge(f.Type(phi), g.values, g.sources)
	f.Args(phi)[kept] = merged
}

// merge returns a phi of values, among which 0 means undefined, or their common value.
func (g *Graph) merge(t ssa.Type, values []ssa.Value, sources []ssa.Block) ssa.Value {
	same := true
	for i, v := range values {
		if v == 0 {
			values[i] = g.f.Append(ssa.Inst{Op: ssa.Undef, Type: t})
		}
		same = same && values[i] == values[0]
	}
	if same {
		return values[0]
	}
	return g.f.Append(ssa.Inst{Op: ssa.Phi, Type: t, Aux: g.f.AddEdges(sources...)}, values...)
}

// dispatch ends the open block with a chain of tests that finds each route's target.
func (g *Graph) dispatch(block ssa.Block, routes []route) {
	f := g.f
	g.values = g.values[:0]
	target := 0
	for _, r := range routes {
		if r.to != g.targets[target] {
			target++
		}
		g.values = append(g.values, g.constant(ssa.I32, uint64(target)))
	}
	selector := g.merge(ssa.I32, g.values, g.sources)
	for i, target := range g.targets[:len(g.targets)-1] {
		if i > 0 {
			f.Open(block)
		}
		next := g.targets[i+1]
		if i+2 < len(g.targets) {
			next = f.NewBlock()
		}
		hit := f.Append(ssa.Inst{Op: ssa.ICmp, Type: ssa.I1, Aux: uint64(ssa.EQ)}, selector, g.constant(ssa.I32, uint64(i)))
		f.Append(ssa.Inst{Op: ssa.Branch, Aux: f.AddEdges(target, next)}, hit)
		f.Close(block)
		block = next
	}
}

func (g *Graph) constant(t ssa.Type, bits uint64) ssa.Value {
	return g.f.Append(ssa.Inst{Op: ssa.Const, Type: t, Aux: bits})
}

func (g *Graph) setTerminator(b ssa.Block, op ssa.Op, args []ssa.Value, targets ...ssa.Block) {
	f := g.f
	in := &f.Insts[f.Terminator(b)]
	in.Op, in.Aux, in.First, in.Count = op, f.AddEdges(targets...), uint32(len(f.Operands)), uint32(len(args))
	f.Operands = append(f.Operands, args...)
}

// unifyReturns makes every lane of a callable function end at one return.
func (g *Graph) unifyReturns() {
	f := g.f
	g.sources = g.sources[:0]
	var results []ssa.Value
	for b := range ssa.Block(len(f.Blocks)) {
		if f.Blocks[b].End == 0 {
			continue
		}
		if end := f.Terminator(b); f.Insts[end].Op == ssa.Return || f.Insts[end].Op == ssa.Unreachable && !g.kills(b) {
			g.sources = append(g.sources, b)
			if f.Insts[end].Count > 0 {
				results = f.Args(end)
			}
		}
	}
	if len(g.sources) < 2 {
		return
	}
	exit := f.NewBlock()
	f.Open(exit)
	results = slices.Clone(results)
	for i, result := range results {
		g.values = scratch.Zeroed(g.values, len(g.sources))
		for j, b := range g.sources {
			if args := f.Args(f.Terminator(b)); len(args) > 0 {
				g.values[j] = args[i]
			}
		}
		results[i] = g.merge(f.Type(result), g.values, g.sources)
	}
	f.Append(ssa.Inst{Op: ssa.Return}, results...)
	f.Close(exit)
	for _, b := range g.sources {
		g.setTerminator(b, ssa.Jump, nil, exit)
	}
}
