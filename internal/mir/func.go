// Package mir is GCN machine code in SSA form, between selection and allocation.
//
// Its blocks form two graphs. The wave follows the wave edges, and SGPRs live
// along them. One lane follows the lane edges, waiting inactive while the wave
// runs other blocks, and VGPRs live along those. Each value's definition
// dominates its uses in its own graph. Neither graph has a critical edge: a
// block with several predecessors is the only successor of each. Blocks stand
// in an order in which only a loop's one back edge leads backwards, and loops
// are contiguous.
//
// A block on the lane graph has this shape:
//
//	phis | scalar code that sets exec | LanesBegin | code | LanesEnd | scalar code that changes exec | terminator
//
// Only between the two markers does exec hold exactly the block's lanes, so
// only there may VGPRs be copied, spilled or reloaded. A block that is on the
// wave graph alone has no markers and no vector code.
//
// SCC, M0 and EXEC are not allocated. SCC and M0 are live only within a block,
// from the instruction that writes them to the last that reads them.
package mir

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/ssa"
)

// The operations that exist only in machine IR.
const (
	// Phi defines one VReg from a Run, a Const or Undefined for each predecessor:
	// the wave's for an SGPR, the lane's otherwise.
	Phi = code.NumOps + iota
	// Copy gives one VReg the value of a VReg or a Const. An SGPR is never copied from a VGPR.
	Copy
	// Entry is the first instruction. Its results are the inputs: Func.Preloads
	// where the hardware puts them, and the rest in their Fixed registers.
	Entry
	LanesBegin
	LanesEnd
	// Flip is exec ^= source, which destroys SCC. A pair of them surrounds the
	// markers of a block that only exists to hold the copies of waiting lanes,
	// and both vanish if the allocator puts nothing between them.
	Flip
	// Call calls the address in its first source. Its other operands are Fixed.
	// It destroys SCC, M0, VCC and the registers that a callee need not save.
	Call
	// Asm is the inline assembly Func.Asms[Imm].
	Asm
	// Jump goes to the one wave successor.
	Jump
	// Return leaves a callable function, with Fixed sources. In a shader it is
	// the last instruction, after which the driver puts an epilog.
	Return
	NumOps
)

// ToCallee is the Imm of a Return that is a tail call: it goes to the address in its first source.
const ToCallee = 1

// Inst is an instruction. Its results are isa.Inst's Dst slots and its sources
// the Src slots, in order, with empty slots at the end left off. A conditional
// branch goes to its block's first wave successor, and otherwise to the second.
type Inst struct {
	First   uint32 // its results and then its sources are at Func.Operands[First:]
	Imm     int32
	Flags   isa.Flags
	Control isa.Control
	Op      isa.Op
	NumDefs uint16
	NumUses uint32
	Form    isa.Form
	Omod    isa.Omod
	OpSel   uint8
	OpSelHi uint8
	Traits  Traits
}

// Traits say how freely an instruction may be moved or removed.
type Traits uint8

// The traits.
const (
	// Pinned keeps an instruction that nothing uses, and keeps other pinned ones
	// and loads from moving across it.
	Pinned Traits = 1 << iota
	// Invariant marks a load that no store can affect.
	Invariant
)

// BlockID indexes Func.Blocks.
type BlockID uint32

// Edges is a range of Func.Edges.
type Edges struct{ First, Count uint32 }

// Block is the instructions Func.Insts[First:End].
type Block struct {
	First, End           uint32
	WavePreds, WaveSuccs Edges
	LanePreds, LaneSuccs Edges
	// LoopEnd is, for a loop's header, the block that branches back to it, and otherwise 0.
	LoopEnd   BlockID
	LoopDepth uint32
}

// Preloaded is a kernel input whose register depends on which others are on.
type Preloaded struct {
	Preload abi.Preload
	Value   Operand // one of Entry's results
}

// Frame describes the stack that selection uses. Spill slots come after it.
//
// A kernel's frame starts at private address 0. A callable function's starts
// at FramePointer. The stack pointer stands past the frame, where outgoing
// arguments and dynamic allocas go. With buffer instructions for scratch both
// count bytes for the whole wave, and otherwise for one lane.
type Frame struct {
	Size, Align uint32 // of the fixed allocas
	Scratch     bool   // the code uses scratch instructions, or the scratch descriptor
	Flat        bool   // flat instructions may reach private memory
	Calls       bool
	CallsC      bool // some call has the C convention; implied where none has the other
	// CalleeSGPRs and CalleeVGPRs, unless zero, say that no callee touches a register from that number up.
	CalleeSGPRs, CalleeVGPRs int
	CallsGfx                 bool
	Dynamic                  bool // the code moves the stack pointer
	UsesFrame                bool // the code reads FramePointer
	// UsesArgs says that the code reads ArgPointer, a callable function's stack
	// pointer on entry. Incoming stack arguments lie from there up, for ArgBytes.
	UsesArgs bool
	ArgBytes uint32
	// StoresIDs says that a kernel stores its IDs at the start of the frame, for a debugger.
	StoresIDs bool
	// ScratchFrom says where a kernel or a shader gets the address of its scratch memory.
	ScratchFrom ScratchSource
}

// A ScratchSource is a way in which a driver delivers the first two words of the scratch descriptor.
type ScratchSource uint8

// The sources.
const (
	ScratchPreloaded ScratchSource = iota // the hardware preloads the whole descriptor
	ScratchRelocated                      // the driver writes them into the code
	ScratchPointer                        // s[0:1] points to them
	ScratchWords                          // they are in s[0:1]
)

// The registers that the stack reserves where Frame says that it needs them.
const (
	ScratchDescriptor = isa.SGPR0 // four registers, on chips that reach scratch by buffer instructions
	StackPointer      = isa.SGPR0 + 32
	FramePointer      = isa.SGPR0 + 33
	ArgPointer        = isa.SGPR0 + 34
)

// InlineAsm is assembly text whose $N name the results and then the sources of its instruction.
type InlineAsm struct {
	Text     string
	Clobbers []isa.Operand
}

// Func is a function.
type Func struct {
	Insts    []Inst
	Operands []Operand
	Lists    []VReg
	Classes  []Class // of each VReg
	Blocks   []Block
	Edges    []BlockID
	Relocs   []code.Reloc
	Asms     []InlineAsm
	Preloads []Preloaded
	Frame    Frame
	// Kernel says that the hardware starts it, as it does kernels and shaders, so that it has no caller.
	Kernel bool
	Shader Shader
	// Gfx says that a callable function has the amdgpu_gfx convention.
	Gfx bool
	// WholeWave is the VGPRs that the code names itself, since it writes their inactive lanes.
	WholeWave Operand
}

// Shader describes the inputs of a graphics stage, which come in Fixed registers and not by preloads.
type Shader struct {
	Conv                   ssa.CallConv // ssa.Callable if the function is no shader
	InputSGPRs, InputVGPRs int          // used or not
}

// Defs returns the results of in.
func (f *Func) Defs(in *Inst) []Operand { return f.Operands[in.First:][:in.NumDefs] }

// Uses returns the sources of in.
func (f *Func) Uses(in *Inst) []Operand { return f.Operands[in.First+uint32(in.NumDefs):][:in.NumUses] }

// Member returns dword i of a virtual operand.
func (f *Func) Member(o Operand, i int) VReg {
	if o.Kind == List {
		return f.Lists[int(o.N)+i]
	}
	return VReg(o.N) + VReg(i)
}

// Code returns the instructions of b.
func (f *Func) Code(b BlockID) []Inst { return f.Insts[f.Blocks[b].First:f.Blocks[b].End] }

// Targets returns the blocks in a range of edges.
func (f *Func) Targets(e Edges) []BlockID { return f.Edges[e.First:][:e.Count] }

// NewRegs returns a run of size fresh VRegs.
func (f *Func) NewRegs(class Class, size int) Operand {
	first := VReg(len(f.Classes))
	for range size {
		f.Classes = append(f.Classes, class)
	}
	return Virtual(first, size)
}

// Reset empties the function and keeps its storage.
func (f *Func) Reset() {
	*f = Func{
		Insts: f.Insts[:0], Operands: f.Operands[:0], Lists: f.Lists[:0], Classes: append(f.Classes[:0], VGPR),
		Blocks: f.Blocks[:0], Edges: f.Edges[:0], Relocs: f.Relocs[:0], Asms: f.Asms[:0], Preloads: f.Preloads[:0],
	}
}
