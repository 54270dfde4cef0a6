// Package vir is R600 code with virtual registers.
//
// A function is one list of instructions, in which control flow is brackets:
// If, Else and EndIf, Loop, Break and EndLoop. The hardware keeps the masks, so
// the list reads as the program of one work-item. A register is one channel of
// a GPR, and most are written once; those of phis are written on each edge.
package vir

import (
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Reg names a virtual register. The zero Reg names none.
type Reg int32

// Chan is a channel, x to w, or the slot of a bundle that writes it.
type Chan int8

// The values of Chan beyond the four channels.
const (
	AnyChan   Chan = -1
	TransSlot Chan = 4
)

// RegInfo is where a register must lie, and then where it does.
type RegInfo struct {
	// Group is the first of the registers that share this one's GPR, or 0.
	Group Reg
	Next  Reg // in its group
	Uses  int32
	GPR   int16 // -1 until it is allocated, unless the hardware fills it
	Chan  Chan
	// Mutable says that it is written more than once, and Carried that the end of a loop does so.
	Mutable, Carried bool
}

// Where says what an operand is.
type Where uint8

// The kinds of operand, with what N holds.
const (
	Nowhere  Where = iota // a result that is dropped, or a channel that is not read
	InReg                 // a Reg
	Literal               // its bits
	Address               // the ssa.Symbol whose address it is
	Cached                // a dword of the constant buffer Bank
	InFrame               // a dword of the private arrays
	Indexed               // likewise, plus four for each that the instruction's Index holds
	Hardware              // an isa.Sel
	Previous              // the slot of the bundle before that computed it
)

// Operand is a source or a destination.
type Operand struct {
	N        uint32
	Where    Where
	Bank     uint8
	Neg, Abs bool
}

// Operand returns r as an operand.
func (r Reg) Operand() Operand { return Operand{Where: InReg, N: uint32(r)} }

// Reg returns the operand's register, or 0.
func (o Operand) Reg() Reg {
	if o.Where != InReg {
		return 0
	}
	return Reg(o.N)
}

// Bits returns a literal.
func Bits(bits uint32) Operand { return Operand{Where: Literal, N: bits} }

// Kind says what sort of instruction something is.
type Kind uint8

// The kinds of instruction.
const (
	Deleted Kind = iota
	ALU          // one operation; or one in each vector slot, if it has eight sources
	Fetch        // from a buffer, with one source, or a texture, with four; Detail indexes Func.Fetches
	Output       // a store, an export or a wait; four sources, then any index's; Detail indexes Func.Outputs

	// If and Break test their sources with Op. After scheduling, that has become the last ALU instruction before them.
	If
	Else
	EndIf
	Loop
	Break
	EndLoop

	// Clause starts a clause, after scheduling. For an ALU clause, Detail indexes Func.Locks.
	Clause
)

// IsControl reports whether k is one of the brackets.
func (k Kind) IsControl() bool { return k >= If && k <= EndLoop }

// Memory is a set of the states that order instructions.
type Memory uint8

// The states. Exports count as global memory.
const (
	Global Memory = 1 << iota
	Local
	Frame
	NumMemories = iota
)

// Flags are what is special about an ALU instruction.
type Flags uint8

// The flags.
const (
	Copy       Flags = 1 << iota // of a value into a phi's register
	UsesQueue                    // it is an LDS access or takes a result of one; a bundle has one such
	FillsQueue                   // the next instruction takes its result, in the same clause
	EndsClause                   // and has a bundle to itself
	Alongside                    // it may share a bundle with the last write to its memory, which it does not touch
	Predicate                    // it sets the mask for the If or Break that follows
	EndsBundle                   // after scheduling
)

// Inst is an instruction.
type Inst struct {
	first      uint32
	Index      Reg // for its Indexed operands
	Detail     int32
	Op         isa.Op
	Kind       Kind
	Flags      Flags
	Reads      Memory
	Writes     Memory
	dsts, srcs uint8

	// Scheduling gives an ALU instruction a slot, and a channel even if its result is dropped.
	Slot, Chan Chan
}

// Func is a function.
type Func struct {
	Insts    []Inst
	Operands []Operand
	Regs     []RegInfo

	// The fields of these that name registers are filled in last.
	Fetches []isa.Fetch
	Outputs []isa.CF
	Locks   [][2]isa.Lock

	// The private arrays take the GPRs from FrameBase up to but not including FrameEnd.
	FrameBase, FrameEnd int
	Kills               bool
}

// Reset empties f and keeps its storage.
func (f *Func) Reset() {
	*f = Func{
		Insts: f.Insts[:0], Operands: f.Operands[:0], Regs: scratch.Zeroed(f.Regs, 1),
		Fetches: f.Fetches[:0], Outputs: f.Outputs[:0], Locks: f.Locks[:0],
	}
}

// NewReg returns a register that may lie anywhere.
func (f *Func) NewReg() Reg {
	f.Regs = append(f.Regs, RegInfo{GPR: -1, Chan: AnyChan})
	return Reg(len(f.Regs) - 1)
}

// Join puts r, which is in no group, in the group that first starts. They may be the same.
func (f *Func) Join(first, r Reg) {
	f.Regs[r].Group = first
	if r != first {
		f.Regs[r].Next, f.Regs[first].Next = f.Regs[first].Next, r
	}
}

// With returns in with the given operands.
func (f *Func) With(in Inst, dsts []Operand, srcs ...Operand) Inst {
	in.first, in.dsts, in.srcs = uint32(len(f.Operands)), uint8(len(dsts)), uint8(len(srcs))
	f.Operands = append(append(f.Operands, dsts...), srcs...)
	return in
}

// Dsts returns the destinations of in.
func (f *Func) Dsts(in *Inst) []Operand { return f.Operands[in.first:][:in.dsts] }

// Srcs returns the sources of in.
func (f *Func) Srcs(in *Inst) []Operand { return f.Operands[in.first+uint32(in.dsts):][:in.srcs] }

// All returns the destinations and then the sources of in.
func (f *Func) All(in *Inst) []Operand { return f.Operands[in.first:][:in.dsts+in.srcs] }

// LockOf returns the lock that brings a Cached operand into an ALU clause.
func LockOf(o Operand) isa.Lock {
	return isa.Lock{Buffer: o.Bank, Line: uint8(o.N/4/isa.ConstantLine) &^ 1, Lines: 2}
}

// IsLiteral reports whether o takes one of its bundle's literals.
func (o Operand) IsLiteral() bool {
	if o.Where == Literal {
		_, inline := isa.Inline(o.N)
		return !inline
	}
	return o.Where == Address
}

// Source returns o as the hardware names it, but for the number of a GPR and the channel of a literal.
func (f *Func) Source(o Operand, locks *[2]isa.Lock) isa.Src {
	src := isa.Src{Neg: o.Neg, Abs: o.Abs, Rel: o.Where == Indexed}
	switch o.Where {
	case InReg, InFrame, Indexed:
		src.Chan = isa.Chan(f.ChanOf(o))
	case Literal:
		src.Sel, _ = isa.Inline(o.N)
	case Address:
		src.Sel = isa.Literal
	case Cached:
		src.Sel, src.Chan = isa.KC0+isa.Sel(o.N/4%(2*isa.ConstantLine)), isa.Chan(o.N%4)
		if locks[0] != LockOf(o) {
			src.Sel += isa.KC1 - isa.KC0
		}
	case Hardware:
		src.Sel = isa.Sel(o.N)
	case Previous:
		if src.Sel, src.Chan = isa.PV, isa.Chan(o.N); Chan(o.N) == TransSlot {
			src.Sel, src.Chan = isa.PS, 0
		}
	}
	return src
}

// InGPR reports whether o lies in a GPR.
func (o Operand) InGPR() bool { return o.Where == InReg || o.Where == InFrame || o.Where == Indexed }

// ChanOf returns the channel of an operand in a GPR, if it has one yet.
func (f *Func) ChanOf(o Operand) Chan {
	switch {
	case o.Where == InReg:
		return f.Regs[o.N].Chan
	case o.InGPR():
		return Chan(o.N % 4)
	}
	return AnyChan
}
