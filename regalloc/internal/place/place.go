// Package place describes an allocation: the register of each operand, and the moves between instructions.
package place

import (
	"fmt"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// Kind says what a Loc is.
type Kind uint8

// The kinds of location.
const (
	Nowhere    Kind = iota
	Register        // N is an isa.Reg
	ScalarSlot      // a dword for the wave
	VectorSlot      // a dword for each lane
	Constant        // the bits N, which can only be read
)

// Loc is where one dword is.
type Loc struct {
	N    uint32
	Kind Kind
}

// In returns the location of a register.
func In(r isa.Reg) Loc { return Loc{uint32(r), Register} }

// Slot returns spill slot n of the values that live along g.
func Slot(g mir.Graph, n uint32) Loc { return Loc{n, ScalarSlot + Kind(g)} }

// Bits returns the location of a constant.
func Bits(bits uint32) Loc { return Loc{bits, Constant} }

// Reg returns the register of a Register.
func (l Loc) Reg() isa.Reg { return isa.Reg(l.N) }

// IsSlot reports whether l is a spill slot.
func (l Loc) IsSlot() bool { return l.Kind == ScalarSlot || l.Kind == VectorSlot }

// Graph returns the graph along which the contents of a register or a slot live.
func (l Loc) Graph() mir.Graph {
	if l.Kind == VectorSlot || l.Kind == Register && l.Reg().IsVector() {
		return mir.LaneGraph
	}
	return mir.WaveGraph
}

func (l Loc) String() string {
	if l.Kind == Register {
		return l.Reg().String()
	}
	return fmt.Sprintf("%s %d", [...]string{"nowhere", "", "scalar slot", "vector slot", "constant"}[l.Kind], l.N)
}

// Move copies Src to Dst, or exchanges two VGPRs, before the instruction with index Before.
type Move struct {
	Dst, Src Loc
	Before   uint32
	Swap     bool
}

func (m Move) String() string {
	if m.Swap {
		return fmt.Sprintf("%v <-> %v", m.Dst, m.Src)
	}
	return fmt.Sprintf("%v <- %v", m.Dst, m.Src)
}

// Result is the allocation of a function.
type Result struct {
	// Regs has the first register of each virtual operand in Func.Operands, a phi's sources apart. It is isa.Null for a
	// result that is thrown away, and regset.None for a phi that has no register.
	Regs  []isa.Reg
	Moves []Move // in the order in which they run
	Used  regset.Set

	// Ins has the register of each of live.Info.Ins, or regset.None. Backing has, for each value, the slot or the constant
	// that holds it wherever it is live, if there is one.
	Ins     []isa.Reg
	Backing []Loc

	// Forwarded marks the empty blocks whose predecessor has made the moves for their successor.
	Forwarded [mir.NumGraphs][]bool

	Slots  [mir.NumGraphs]int // how many there are
	Spills [mir.NumGraphs]int // how many values have one
}
