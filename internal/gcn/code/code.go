// Package code is a function's machine instructions after register allocation:
// the form on which waits, hazards and branch layout work.
package code

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/ssa"
)

// The operations that stand for others until a late pass replaces them.
const (
	// Wait waits for the outstanding memory operations of the kinds in Imm, a
	// set of Events. It vanishes where there are none.
	Wait = isa.Op(isa.NumOps) + iota
	// Address puts in Dst[0], an SGPR pair, the address that Program.Relocs[Imm]
	// names, relative to the program counter. It destroys SCC.
	Address
	NumOps
)

// Events is a set of kinds of memory operation.
type Events int32

// The kinds of memory operation.
const (
	VectorLoads Events = 1 << iota
	VectorStores
	LDSAccesses
	ScalarLoads
)

// RelocKind says which address a Reloc names.
type RelocKind uint8

// The kinds of relocation.
const (
	Direct RelocKind = iota // the symbol's
	GOT                     // that of the symbol's entry in the global offset table

	// The first two words of the scratch descriptor, which the driver fills in. They have no Symbol.
	ScratchWord0
	ScratchWord1
)

// Reloc is a reference to a symbol.
type Reloc struct {
	Symbol ssa.Symbol
	Addend int32
	Kind   RelocKind
}

// BlockID indexes Program.Blocks.
type BlockID uint32

// Block is the instructions Program.Insts[First:End], and where the wave goes after them.
type Block struct {
	First, End uint32
	// Branch is the way out, which is not among the instructions: SBranch to
	// Taken, a conditional branch to Taken or else to Next, or 0 if the last
	// instruction ends the program or returns.
	Branch      isa.Op
	Taken, Next BlockID
	LoopDepth   uint32
}

// Program is one function. Block 0 is its entry.
type Program struct {
	Insts  []isa.Inst
	Blocks []Block
	Relocs []Reloc
	Kernel bool // or a shader: the hardware starts it
	// Shader says that the driver may join other code before and after it. A block
	// with no Branch whose last instruction does not end the program runs into what follows.
	Shader bool
	// LongBranch is an SGPR pair that holds nothing between blocks. A function too small to need long branches has none.
	LongBranch isa.Operand
}

// SourceOf recognises a Wait for nothing whose Control says where in the IR the code after it comes from.
func SourceOf(op isa.Op, control isa.Control) (pos ssa.Pos, ok bool) {
	return ssa.Pos(control), op == Wait && control != 0
}
