package build

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// The Builder learns the dominator tree from the edges as they are made: a
// block's dominator is the deepest block that dominates all its predecessors.
// That is why a block is opened only after those predecessors, back edges aside.

type blockInfo struct {
	idom                ssa.Block
	depth               uint32
	firstEdge, lastEdge uint32 // a list in Builder.edges
	numEdges            uint32
	rank                uint32      // 1 for the first block opened; 0 if never opened
	memory              memoryState // on the edges that lead here, or 0 if they differ
}

type edge struct {
	from, origin ssa.Block
	next         uint32
}

// NewBlock names a block. One that is never opened is dropped.
func (b *Builder) NewBlock() ssa.Block {
	b.blocks = append(b.blocks, blockInfo{})
	return b.F.NewBlock()
}

// Current returns the block that is being written.
func (b *Builder) Current() ssa.Block { return b.current }

// Reached reports whether an edge leads to block so far.
func (b *Builder) Reached(block ssa.Block) bool { return b.blocks[block].numEdges != 0 }

// Open starts to write block, once the block before has its terminator. All
// edges into it must exist by now, but for those from blocks that it dominates.
func (b *Builder) Open(block ssa.Block) {
	info := &b.blocks[block]
	b.opened++
	info.rank = b.opened
	if block != ssa.Entry {
		info.depth = b.blocks[info.idom].depth + 1
	}
	known := uint32(len(b.path))
	for uint32(len(b.path)) <= info.depth {
		b.path = append(b.path, 0)
	}
	b.path = b.path[:info.depth+1]
	for d := block; ; d = b.blocks[d].idom {
		depth := b.blocks[d].depth
		if depth < known && b.path[depth] == d {
			break
		}
		b.path[depth] = d
		if depth == 0 {
			break
		}
	}
	b.current = block
	b.clobber()
	b.F.Open(block)
}

// Join is Open for a block that has all its edges. If the only one is the jump
// just made, the jump is taken back and the current block goes on instead.
func (b *Builder) Join(block ssa.Block) {
	info := &b.blocks[block]
	f := b.F
	last := len(f.Insts) - 1
	if info.numEdges == 1 && f.Insts[last].Op == ssa.Jump && f.EdgesOf(ssa.Value(last))[0] == block {
		f.Insts, b.values = f.Insts[:last], b.values[:last]
		return
	}
	b.Open(block)
	if info.memory != 0 {
		b.memory = info.memory
	}
}

func (b *Builder) onPath(block ssa.Block) bool {
	depth := b.blocks[block].depth
	return int(depth) < len(b.path) && b.path[depth] == block
}

// Available reports whether the current block may use v.
func (b *Builder) Available(v ssa.Value) bool { return b.onPath(b.values[v].block) }

// Jump ends the current block.
func (b *Builder) Jump(to ssa.Block) { b.terminate(ssa.Jump, nil, to) }

// Branch ends the current block. It keeps both edges even if cond is constant,
// so that the caller's phis stay right; the next pass folds it.
func (b *Builder) Branch(cond ssa.Value, taken, notTaken ssa.Block) {
	if taken == notTaken {
		b.Jump(taken)
		return
	}
	if x := b.complementOf(cond); x != 0 {
		cond, taken, notTaken = x, notTaken, taken
	}
	b.terminate(ssa.Branch, []ssa.Value{cond}, taken, notTaken)
}

// Switch ends the current block, with the operands and targets of an ssa.Switch.
func (b *Builder) Switch(args []ssa.Value, targets []ssa.Block) {
	b.terminate(ssa.Switch, args, targets...)
}

// Return ends the current block.
func (b *Builder) Return(results ...ssa.Value) { b.terminate(ssa.Return, results) }

// Unreachable ends the current block.
func (b *Builder) Unreachable() { b.terminate(ssa.Unreachable, nil) }

func (b *Builder) terminate(op ssa.Op, args []ssa.Value, targets ...ssa.Block) {
	for _, to := range targets {
		b.link(to)
	}
	b.append(&ssa.Inst{Op: op, Aux: b.F.AddEdges(targets...), Flags: b.Hints & ssa.LoopHints}, args)
	b.F.Close(b.current)
}

func (b *Builder) link(to ssa.Block) {
	info := &b.blocks[to]
	e := uint32(len(b.edges))
	switch {
	case info.numEdges == 0:
		info.firstEdge, info.memory = e, b.memory
		if info.rank == 0 {
			info.idom = b.current
		}
	case b.edges[info.lastEdge].from == b.current:
		return
	default:
		b.edges[info.lastEdge].next = e
		for info.rank == 0 && !b.onPath(info.idom) {
			info.idom = b.blocks[info.idom].idom
		}
		if info.memory != b.memory {
			info.memory = 0
		}
	}
	info.lastEdge = e
	info.numEdges++
	b.edges = append(b.edges, edge{from: b.current, origin: b.origin})
}

// Phi emits a phi of values that all exist, one from each predecessor.
func (b *Builder) Phi(t ssa.Type, from []ssa.Block, values []ssa.Value) ssa.Value {
	only, several := ssa.Value(0), false
	for _, v := range values {
		if v != only && b.F.Insts[v].Op != ssa.Undef {
			only, several = v, several || only != 0
		}
	}
	switch {
	case only == 0:
		return b.Undef(t)
	case !several && b.Available(only):
		return only
	}
	return b.append(&ssa.Inst{Op: ssa.Phi, Type: t, Aux: b.F.AddEdges(from...)}, values)
}

// OpenPhi emits a phi whose operands SetPhi gives later, as a loop needs.
func (b *Builder) OpenPhi(t ssa.Type) ssa.Value {
	return b.append(&ssa.Inst{Op: ssa.Phi, Type: t}, nil)
}

// SetPhi completes a phi that OpenPhi made.
func (b *Builder) SetPhi(phi ssa.Value, from []ssa.Block, values []ssa.Value) {
	f := b.F
	in := &f.Insts[phi]
	in.Aux, in.First, in.Count = f.AddEdges(from...), uint32(len(f.Operands)), uint32(len(values))
	f.Operands = append(f.Operands, values...)
}

// Finish completes the body. It numbers the blocks anew, in the order of their opening.
func (b *Builder) Finish() {
	f := b.F
	b.spans = scratch.Sized(b.spans, int(b.opened))
	for block, span := range f.Blocks {
		if rank := b.blocks[block].rank; rank != 0 {
			b.spans[rank-1] = span
		}
	}
	f.Blocks = append(f.Blocks[:0], b.spans...)
	for i, block := range f.Edges {
		f.Edges[i] = ssa.Block(max(b.blocks[block].rank, 1) - 1)
	}
}

// InBlock reports whether v was made in the current block.
func (b *Builder) InBlock(v ssa.Value) bool { return b.values[v].block == b.current }
