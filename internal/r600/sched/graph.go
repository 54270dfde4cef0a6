package sched

import (
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
)

// node is an instruction of the run. Nodes count from 1, so that 0 is none.
type node struct {
	waiting int32 // for how many edges
	edges   int32 // the first of a list in graph.links
	height  int32 // the longest way from it to the end of the run
	done    bool
}

// link is an element of a list of nodes.
type link struct {
	node, next int32
	// loose says that the node only overwrites what the other reads, so they may share a bundle.
	loose bool
}

// state is the last writer of a register or a memory, and its readers since then.
type state struct{ run, writer, readers int32 }

type graph struct {
	run    []vir.Inst
	runs   int32
	nodes  []node
	links  []link
	states []state // by register, and then by memory
}

// fetchLatency is how much more urgent a fetch is than its users.
const fetchLatency = 6

func (g *graph) inst(n int32) *vir.Inst { return &g.run[n-1] }

func (g *graph) build(f *vir.Func, run []vir.Inst) {
	g.run, g.runs = run, g.runs+1
	g.nodes, g.links = scratch.Zeroed(g.nodes, len(run)+1), append(g.links[:0], link{})
	for n := int32(1); int(n) <= len(run); n++ {
		in := g.inst(n)
		for _, o := range f.Srcs(in) {
			g.read(n, int(o.Reg()), f.Regs[o.Reg()].Mutable)
		}
		g.read(n, int(in.Index), false)
		for _, o := range f.Dsts(in) {
			g.write(n, int(o.Reg()), false)
		}
		for m := range vir.NumMemories {
			if in.Writes>>m&1 != 0 {
				g.write(n, len(f.Regs)+m, in.Flags&vir.Alongside != 0)
			} else if in.Reads>>m&1 != 0 {
				g.read(n, len(f.Regs)+m, true)
			}
		}
	}
	for n := int32(len(run)); n > 0; n-- {
		latency := int32(1)
		if g.inst(n).Kind == vir.Fetch {
			latency = fetchLatency
		}
		for e := g.nodes[n].edges; e != 0; e = g.links[e].next {
			g.nodes[n].height = max(g.nodes[n].height, g.nodes[g.links[e].node].height+latency)
		}
	}
}

func (g *graph) stateOf(resource int) *state {
	s := &g.states[resource]
	if s.run != g.runs {
		*s = state{run: g.runs}
	}
	return s
}

func (g *graph) read(n int32, resource int, mayChange bool) {
	if resource == 0 {
		return
	}
	s := g.stateOf(resource)
	g.order(s.writer, n, false)
	if mayChange {
		s.readers = g.push(link{node: n, next: s.readers})
	}
}

func (g *graph) write(n int32, resource int, alongside bool) {
	if resource == 0 {
		return
	}
	s := g.stateOf(resource)
	g.order(s.writer, n, alongside)
	for e := s.readers; e != 0; e = g.links[e].next {
		g.order(g.links[e].node, n, true)
	}
	s.writer, s.readers = n, 0
}

func (g *graph) order(first, then int32, loose bool) {
	if first != 0 && first != then {
		g.nodes[first].edges = g.push(link{then, g.nodes[first].edges, loose})
		g.nodes[then].waiting++
	}
}

func (g *graph) push(l link) int32 {
	g.links = append(g.links, l)
	return int32(len(g.links) - 1)
}
