package mir

import "github.com/wavec/wavec/internal/gcn/isa"

// VReg is a virtual register of one dword, written once. A wider value is a
// tuple of them, which only the instructions that take it whole need to find
// side by side; so building or splitting a tuple costs no instruction.
type VReg uint32

// Undefined stands for a member of a tuple, or a phi operand, whose value does not matter.
const Undefined VReg = 0

// Class is the register file of a VReg.
type Class uint8

// The classes.
const (
	SGPR Class = iota
	VGPR
	AGPR
)

// Kind says what an operand is.
type Kind uint8

// The kinds of operand.
const (
	None      Kind = iota // an empty slot
	Run                   // Size VRegs numbered from N up
	List                  // the Size VRegs at Func.Lists[N:], which may repeat; only for uses
	Physical              // Size registers from Reg up, which the allocator does not hand out
	Const                 // the bits N; with Size 2, sign-extended to 64
	HighConst             // N<<32, the form of a double's literal
)

// Constraint limits where the allocator may put an operand.
type Constraint uint8

// The constraints. Tuple alignment and the ties that isa.Info states need none.
const (
	Fixed        Constraint = 1 << iota // must be in Reg, which may be VCC
	EarlyClobber                        // a result that may overlap no source
	Tied                                // a source that must share its registers with the first result
)

// Operand is a result or a source.
type Operand struct {
	N          uint32
	Reg        isa.Reg
	Kind       Kind
	Size       uint8 // in dwords
	Mods       isa.Mods
	Constraint Constraint
}

// Virtual returns the operand made of size VRegs numbered from first up.
func Virtual(first VReg, size int) Operand {
	return Operand{Kind: Run, N: uint32(first), Size: uint8(size)}
}

// Phys returns the operand made of size reserved or special registers.
func Phys(reg isa.Reg, size int) Operand { return Operand{Kind: Physical, Reg: reg, Size: uint8(size)} }

// Imm returns a constant of 32 bits or fewer.
func Imm(bits uint32) Operand { return Operand{Kind: Const, N: bits, Size: 1} }

// IsVirtual reports whether o is made of VRegs.
func (o Operand) IsVirtual() bool { return o.Kind == Run || o.Kind == List }

// IsConst reports whether o is a constant.
func (o Operand) IsConst() bool { return o.Kind == Const || o.Kind == HighConst }

// Bits returns a constant at its full width.
func (o Operand) Bits() uint64 {
	switch {
	case o.Kind == HighConst:
		return uint64(o.N) << 32
	case o.Size == 2:
		return uint64(int32(o.N))
	}
	return uint64(o.N)
}

// In returns o fixed to the registers from reg up.
func (o Operand) In(reg isa.Reg) Operand {
	o.Reg, o.Constraint = reg, o.Constraint|Fixed
	return o
}
