package isa

// Op names an operation, the same way on every generation. The zero Op is invalid.
type Op uint16

// Kind says what an operand is.
type Kind uint8

// The kinds of operand.
const (
	None Kind = iota
	Register
	Constant
	List // the separate addresses of an image operation: see SetAddresses
)

// Mods are the modifiers of one operand.
type Mods uint8

// The operand modifiers.
const (
	Neg      Mods = 1 << iota // negate, after Abs; neg_lo of a packed source
	Abs                       // absolute value
	Sext                      // sign-extend an SDWA source
	NegHi                     // neg_hi of a packed source
	Literal                   // encode a constant as a literal even if it has an inline code
	HighOnes                  // set the unread upper half of a 16-bit integer's literal, as LLVM does for negative ones

	spellings = Literal | HighOnes // change the bytes but not the value
)

// Operand is a register tuple, a constant, or nothing.
type Operand struct {
	// Bits is a constant's bit pattern at the operand's width: 16, 32 or 64 bits, the rest zero. A pair
	// of 16-bit values is 32 bits. A pair of floats is 64 bits, of which a constant fills the low 32.
	Bits uint64
	Reg  Reg
	Kind Kind
	Size uint8 // of a register tuple, in dwords
	Mods Mods
}

// R returns the operand made of size registers from reg on.
func R(reg Reg, size int) Operand { return Operand{Kind: Register, Reg: reg, Size: uint8(size)} }

// C returns the constant operand with the given bit pattern.
func C(bits uint64) Operand { return Operand{Kind: Constant, Bits: bits} }

// With returns o with mods added.
func (o Operand) With(mods Mods) Operand {
	o.Mods |= mods
	return o
}

// IsReg reports whether o is a register tuple.
func (o Operand) IsReg() bool { return o.Kind == Register }

// IsConst reports whether o is a constant.
func (o Operand) IsConst() bool { return o.Kind == Constant }

// IsVGPR reports whether o is a tuple of VGPRs.
func (o Operand) IsVGPR() bool { return o.Kind == Register && o.Reg.IsVGPR() }

// IsAGPR reports whether o is a tuple of AGPRs.
func (o Operand) IsAGPR() bool { return o.Kind == Register && o.Reg.IsAGPR() }

// IsVector reports whether o is a tuple of VGPRs or AGPRs.
func (o Operand) IsVector() bool { return o.Kind == Register && o.Reg.IsVector() }

// IsScalar reports whether o is a tuple of SGPRs or a special register.
func (o Operand) IsScalar() bool { return o.Kind == Register && o.Reg.IsScalar() }

// Overlaps reports whether o and p share a register.
func (o Operand) Overlaps(p Operand) bool {
	return o.Kind == Register && p.Kind == Register && o.Reg < p.Reg+Reg(p.Size) && p.Reg < o.Reg+Reg(o.Size)
}

// Form chooses among the encodings of an operation.
type Form uint8

// The forms.
const (
	Short    Form = iota // VOP1, VOP2, VOPC, VINTRP, and everything that is not VALU
	Long                 // VOP3, VOP3P and VINTERP
	SDWA                 // gfx8 to gfx10
	DPP                  // Short with a DPP word
	DPP8                 // Short with a DPP8 word
	LongDPP              // Long with a DPP word, from gfx11 on
	LongDPP8             // Long with a DPP8 word, from gfx11 on
	VOPD                 // two operations at once: see Pair
	NumForms
)

// Flags are the one-bit modifiers of an instruction.
type Flags uint32

// The flags. Cache policy on gfx12 is not in flags but in Control.
const (
	GLC Flags = 1 << iota
	SLC
	DLC
	SC1 // spelled scc on gfx90a
	Offen
	Idxen
	Addr64
	GDS
	LDS // a load that writes to LDS and has no Dst
	TFE
	Clamp
	BoundCtrl     // DPP: an invalid source lane reads zero
	FetchInactive // DPP: inactive source lanes are read
	Unorm
	DA
	R128
	A16
	D16
	LWE
	Done
	Compr
	ValidMask
	RowEn
	High // interpolation: the upper half of the attribute

	SC0 = GLC // gfx942's name
	NT  = SLC // gfx942's name
)

// Omod is the output multiplier of a float operation.
type Omod uint8

// The output multipliers.
const (
	Mul1 Omod = iota
	Mul2
	Mul4
	Div2
)

// OpSelDst is the bit of OpSel that sends a 16-bit result to the upper half of Dst[0].
const OpSelDst = 1 << 3

// Inst is one machine instruction. The package comment says which operand stands in which slot.
type Inst struct {
	Dst     [2]Operand
	Src     [4]Operand
	Imm     int32 // a 16-bit immediate, or a memory offset in bytes; a branch counts dwords from its end
	Flags   Flags
	Control Control
	Op      Op
	Form    Form
	Omod    Omod
	// OpSel has bit i set to read the upper half of Src[i], in Short form too from gfx11 on (v1.h).
	OpSel uint8
	// OpSelHi chooses the halves for the upper lane of packed math. It is taken as given: a plain packed
	// operation has a bit set for each of its sources.
	OpSelHi uint8
}
