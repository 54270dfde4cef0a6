// Package ssa is the target-neutral IR that the readers build and the
// optimiser rewrites.
//
// A function is a few flat slices. Instructions are named by their index,
// operands are ranges of one array, and a block is a range of instructions. A
// pass reads one function and builds another, so nothing is ever unlinked.
// Constants, parameters and addresses of symbols are instructions too, but
// they float: they may stand anywhere, and every block may use them.
package ssa

import "github.com/wavec/wavec/internal/scratch"

// Value names an instruction and its result. The zero Value names nothing.
type Value uint32

// Block names a basic block.
type Block uint32

// Entry is the block at which a function starts. No branch leads to it.
const Entry Block = 0

// Pos says where an instruction came from; Module.Where spells it out.
type Pos uint32

// Inst is one instruction. The comment on its Op says what Aux holds.
type Inst struct {
	Aux   uint64
	Type  Type
	Pos   Pos
	First uint32 // its operands are Body.Operands[First:][:Count]
	Count uint32
	Flags Flags
	Op    Op
}

// Span is the instructions of a block, from First up to but not including End.
// Floating ones aside, phis come first, and the last is the terminator.
type Span struct{ First, End Value }

// Body is the code of a function. Blocks may lie in Insts in any order.
type Body struct {
	Insts    []Inst // Insts[0] is a placeholder
	Operands []Value
	Edges    []Block // the targets of terminators and the sources of phis
	Blocks   []Span
	Calls    []CallSite
}

// Reset empties the body and keeps its storage.
func (f *Body) Reset() {
	f.Insts = scratch.Zeroed(f.Insts, 1)
	f.Operands, f.Edges, f.Blocks, f.Calls = f.Operands[:0], f.Edges[:0], f.Blocks[:0], f.Calls[:0]
}

// Args returns the operands of v.
func (f *Body) Args(v Value) []Value {
	in := &f.Insts[v]
	return f.Operands[in.First : in.First+in.Count]
}

// Arg returns operand i of v.
func (f *Body) Arg(v Value, i int) Value { return f.Operands[int(f.Insts[v].First)+i] }

// Type returns the type of v.
func (f *Body) Type(v Value) Type { return f.Insts[v].Type }

// Const returns the bits of v if it is a scalar constant of at most 64 bits.
func (f *Body) Const(v Value) (bits uint64, ok bool) {
	in := &f.Insts[v]
	return in.Aux, in.Op == Const
}

// SplitOffset takes the constant off the end of an address in legal form. Flags are those of that sum.
func (f *Body) SplitOffset(v Value) (base Value, offset int64, flags Flags) {
	if in := &f.Insts[v]; in.Op == Add {
		if bits, ok := f.Const(f.Arg(v, 1)); ok {
			if in.Type == I32 {
				bits = uint64(int32(bits))
			}
			return f.Arg(v, 0), int64(bits), in.Flags
		}
	}
	return v, 0, 0
}

// Terminator returns the last instruction of b.
func (f *Body) Terminator(b Block) Value { return f.Blocks[b].End - 1 }

// Succs returns the blocks that b may branch to.
func (f *Body) Succs(b Block) []Block { return f.EdgesOf(f.Terminator(b)) }

// EdgesOf returns a terminator's targets, or the block that each operand of a phi comes from.
func (f *Body) EdgesOf(v Value) []Block {
	aux := f.Insts[v].Aux
	return f.Edges[uint32(aux):][:aux>>32]
}

// AddEdges stores blocks, and returns the Aux of the phi or terminator that refers to them.
func (f *Body) AddEdges(blocks ...Block) uint64 {
	aux := uint64(len(f.Edges)) | uint64(len(blocks))<<32
	f.Edges = append(f.Edges, blocks...)
	return aux
}

// Append adds an instruction as it is, with no folding.
func (f *Body) Append(in Inst, args ...Value) Value {
	in.First, in.Count = uint32(len(f.Operands)), uint32(len(args))
	f.Operands = append(f.Operands, args...)
	f.Insts = append(f.Insts, in)
	return Value(len(f.Insts) - 1)
}

// NewBlock names a block that Open and Close fill later.
func (f *Body) NewBlock() Block {
	f.Blocks = append(f.Blocks, Span{})
	return Block(len(f.Blocks) - 1)
}

// Open makes b start with the next instruction.
func (f *Body) Open(b Block) { f.Blocks[b].First = Value(len(f.Insts)) }

// Close makes b end with the last instruction, its terminator.
func (f *Body) Close(b Block) { f.Blocks[b].End = Value(len(f.Insts)) }
