// Package flow works out how a wave runs a function's control flow graph.
//
// It first gives the graph a regular shape: every cycle becomes a loop with one
// header, one preheader and one latch. It then puts the blocks in an order in
// which dominator subtrees and loops are contiguous. A wave runs them in that
// order. Lanes that branch further ahead than the wave can follow wait at their
// target, and the wave always goes on to the earliest block at which lanes wait.
//
// Divergence falls out of the same walk. A phi is divergent where lanes wait,
// since they may have come by different edges, and a value is divergent outside
// a loop that lanes leave at different times.
package flow

import (
	"math"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/cfg"
)

// Place is a block's position in the order.
type Place int32

// End is the place of lanes that have finished, and of a wave with no lane left.
const End Place = math.MaxInt32

// LoopID indexes Graph.Loops. Loop 0 is the whole function.
type LoopID int32

// Loop is a natural loop: the places from Header to Latch.
type Loop struct {
	Header, Latch Place
	Parent        LoopID
	Depth         int32
	// Splits says that some lanes may leave while others go on iterating.
	Splits    bool
	Innermost bool

	header, latch, preheader ssa.Block
	exit                     Place // the farthest target of its exits
	manyExits                bool
	carried                  waitList // the exits at which lanes of earlier iterations wait
}

// Edge is one way out of a block.
type Edge struct {
	To    Place // where its lanes go
	Wave  Place // where the wave goes with them: To, or an earlier place while they wait
	Index int32 // of the operand that it selects in the phis at To
}

// Node is a block in the order.
type Node struct {
	Block ssa.Block
	Loop  LoopID
	// Parent is the nearest dominator that lies in no loop which this block is outside of.
	Parent Place
	Preds  int32

	// Edges are the terminator's targets in its own order. A return has one, to End.
	Edges    [2]Edge
	NumEdges uint8
	// Divergent says that lanes may take both edges. Those of Edges[Later] then
	// wait, and if none takes the other the wave goes to Skip.
	Divergent bool
	Later     uint8
	Skip      Place

	// Waits says that lanes wait here, and must be made active again.
	Waits bool
	// Closes says that all lanes of Parent come here, so that its mask will do.
	Closes bool
	// Saves says that some block waits for this one's mask.
	Saves bool
	// Next is where the wave goes if no lane turns out to be waiting.
	Next Place

	// Depth is how many places may have waiting lanes while this block runs.
	Depth int32

	waiting waitList
	cell    waitList // the latest list that starts with this place
}

// Level says how much a value may vary within a wave, and so where it can live.
type Level uint8

// The levels.
const (
	Scalar    Level = iota // the same in all lanes, and in a scalar register
	Uniform                // the same in all lanes, but computed by the vector unit
	Divergent              // may differ between lanes
)

// Machine is what the analysis needs to know of the target.
type Machine interface {
	// Least returns the level of v if all its operands are Scalar.
	Least(v ssa.Value) Level
}

// Graph is the analysis of one function. It can be reused for another.
type Graph struct {
	Nodes  []Node // by Place
	Loops  []Loop
	Levels []Level // by Value
	// Leaves names, for each value that is used outside its loop, the
	// ssa.LeaveLoop instruction that those uses read instead.
	Leaves []ssa.Value

	f      *ssa.Body
	kernel bool
	cfg    cfg.Graph

	loopOf  []LoopID // by Block
	placeOf []Place  // by Block
	orderer
	shaper
	walker
}

// Analyse reshapes f, which is in legal form, and fills in the graph. In a
// kernel, lanes end where they return. Elsewhere all that a shader has not
// killed meet at one return.
func (g *Graph) Analyse(f *ssa.Body, conv ssa.CallConv, m Machine) {
	g.f, g.kernel = f, conv == ssa.Kernel
	if conv.IsShader() {
		g.splitAtKills()
	}
	g.reshape()
	g.order()
	g.closeLoops()
	g.walk(m)
}

// Contains reports whether place p lies in the loop.
func (l *Loop) Contains(p Place) bool { return l.Header <= p && p <= l.Latch }

// Phis returns the span of b up to its last phi. Floating instructions may lie among them.
func Phis(f *ssa.Body, b ssa.Block) ssa.Span {
	span := ssa.Span{First: f.Blocks[b].First, End: f.Blocks[b].First}
	for v := span.First; ; v++ {
		if op := f.Insts[v].Op; op == ssa.Phi {
			span.End = v + 1
		} else if !op.Is(ssa.Floating) {
			return span
		}
	}
}
