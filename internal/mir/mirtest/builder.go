// Package mirtest builds machine IR for tests.
package mirtest

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// A Builder writes a function block by block, in order.
type Builder struct {
	F mir.Func

	succs [mir.NumGraphs][][]mir.BlockID
	preds [mir.NumGraphs][][]mir.BlockID
	depth uint32
}

// New returns a builder whose first block is open and empty.
func New(kernel bool) *Builder {
	b := &Builder{}
	b.F.Reset()
	b.F.Kernel = kernel
	b.Block()
	return b
}

// Block opens the next block.
func (b *Builder) Block() mir.BlockID {
	n := uint32(len(b.F.Insts))
	b.F.Blocks = append(b.F.Blocks, mir.Block{First: n, End: n, LoopDepth: b.depth})
	for g := range mir.NumGraphs {
		b.succs[g], b.preds[g] = append(b.succs[g], nil), append(b.preds[g], nil)
	}
	return b.Current()
}

// Current returns the open block.
func (b *Builder) Current() mir.BlockID { return mir.BlockID(len(b.F.Blocks) - 1) }

// Edge adds an edge to the given graphs, or to both if none is given.
func (b *Builder) Edge(from, to mir.BlockID, graphs ...mir.Graph) {
	if len(graphs) == 0 {
		graphs = []mir.Graph{mir.WaveGraph, mir.LaneGraph}
	}
	for _, g := range graphs {
		b.succs[g][from], b.preds[g][to] = append(b.succs[g][from], to), append(b.preds[g][to], from)
	}
	if to <= from {
		b.F.Blocks[to].LoopEnd = from
	}
}

// Inst appends an instruction, in the long form if it has one. The pointer is good until the next.
func (b *Builder) Inst(op isa.Op, defs []mir.Operand, uses ...mir.Operand) *mir.Inst {
	f := &b.F
	in := mir.Inst{Op: op, First: uint32(len(f.Operands)), NumDefs: uint16(len(defs)), NumUses: uint32(len(uses))}
	if op.Info().Format.IsVALU() {
		in.Form = isa.Long
	}
	f.Operands = append(append(f.Operands, defs...), uses...)
	f.Insts = append(f.Insts, in)
	f.Blocks[b.Current()].End++
	return &f.Insts[len(f.Insts)-1]
}

// Do appends an instruction that has no result.
func (b *Builder) Do(op isa.Op, uses ...mir.Operand) *mir.Inst { return b.Inst(op, nil, uses...) }

// Def appends an instruction with one new result, which it returns.
func (b *Builder) Def(class mir.Class, size int, op isa.Op, uses ...mir.Operand) mir.Operand {
	result := b.F.NewRegs(class, size)
	b.Inst(op, []mir.Operand{result}, uses...)
	return result
}

// Last returns the latest instruction.
func (b *Builder) Last() *mir.Inst { return &b.F.Insts[len(b.F.Insts)-1] }

// Part returns dword i of o.
func (b *Builder) Part(o mir.Operand, i int) mir.Operand { return mir.Virtual(b.F.Member(o, i), 1) }

// Tuple returns the source made of the members of parts.
func (b *Builder) Tuple(parts ...mir.Operand) mir.Operand {
	first := len(b.F.Lists)
	for _, o := range parts {
		for i := range int(o.Size) {
			b.F.Lists = append(b.F.Lists, b.F.Member(o, i))
		}
	}
	return mir.Operand{Kind: mir.List, N: uint32(first), Size: uint8(len(b.F.Lists) - first)}
}

// Finish writes down the edges and returns the function.
func (b *Builder) Finish() *mir.Func {
	f := &b.F
	add := func(list []mir.BlockID) mir.Edges {
		f.Edges = append(f.Edges, list...)
		return mir.Edges{First: uint32(len(f.Edges) - len(list)), Count: uint32(len(list))}
	}
	for i := range f.Blocks {
		block := &f.Blocks[i]
		block.WavePreds, block.WaveSuccs = add(b.preds[mir.WaveGraph][i]), add(b.succs[mir.WaveGraph][i])
		block.LanePreds, block.LaneSuccs = add(b.preds[mir.LaneGraph][i]), add(b.succs[mir.LaneGraph][i])
	}
	return f
}
