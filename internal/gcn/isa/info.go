package isa

// Format is the family of encodings that an operation belongs to, and so the unit that runs it.
type Format uint8

// The formats.
const (
	NoFormat Format = iota
	SOP1
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VALU   // VOP1, VOP2, VOPC and VOP3
	VOP3P  // packed math, mixed precision, dot products and matrix operations
	VINTRP // interpolation, gfx11's VINTERP included
	LDSDIR
	DS
	FLAT
	GLOBAL
	SCRATCH
	MUBUF
	MTBUF
	MIMG
	EXP
)

// IsSALU reports whether f runs on the scalar ALU or is program control.
func (f Format) IsSALU() bool { return f >= SOP1 && f <= SOPP }

// IsVALU reports whether f runs on the vector ALU.
func (f Format) IsVALU() bool { return f >= VALU && f <= VINTRP }

// IsFlat reports whether f is FLAT, GLOBAL or SCRATCH.
func (f Format) IsFlat() bool { return f >= FLAT && f <= SCRATCH }

// IsVMEM reports whether f is a flat, buffer or image access.
func (f Format) IsVMEM() bool { return f >= FLAT && f <= MIMG }

// Type says how an operand's bits are read, which decides its inline constants, literals and modifiers.
type Type uint8

// The operand types.
const (
	NoType Type = iota // an unused slot
	I16
	I32 // also tuples of untyped dwords
	I64 // signed or not, or untyped
	F16
	BF16
	F32 // also tuples of floats
	F64 // also tuples of doubles
	PkI16
	PkF16
	PkBF16
	PkI32
	PkF32
	Mask // one bit for each lane
)

// IsFloat reports whether t is a float or a pair of floats.
func (t Type) IsFloat() bool { return t >= F16 && t <= F64 || t == PkF16 || t == PkBF16 || t == PkF32 }

// Is16 reports whether t fills half a register.
func (t Type) Is16() bool { return t == I16 || t == F16 || t == BF16 }

// Files is the set of things that a slot accepts.
type Files uint8

// What a slot may accept.
const (
	InSGPR   Files = 1 << iota // SGPRs and special registers
	InVGPR                     //
	InAGPR                     // for memory operations, from gfx90a on
	InConst                    // inline constants, and literals where the form has room for one
	Optional                   // None
)

// Slot describes one operand of an operation, in its most general form.
type Slot struct {
	Type Type
	// Size is in dwords. It is 0 for a Mask and where the instruction decides: buffer and image
	// addresses, and image data. A global address is 2, but 1 beside a saddr. WMMA sizes are those of
	// wave32, and the data of D16 format accesses is counted packed: Set.Slots has the exact sizes.
	Size  uint8
	Files Files
}

// Effects says what an operation does beyond reading its sources and writing its results.
type Effects uint32

// The effects.
const (
	ReadsSCC Effects = 1 << iota
	WritesSCC
	ReadsExec  // other than as the mask of a vector operation
	WritesExec //
	ReadsVCC   // without naming it: v_div_fmas, s_cbranch_vccz
	ReadsM0    // on every generation; before gfx9, every DS access to LDS reads it too
	Load
	Store
	Atomic // an atomic is also a Load and a Store
	Branch // Imm is a distance in dwords
	Terminator
	Call
	Transcendental
	Compare
	Tied         // Src[Info.TiedSrc] is the register of Dst[0]
	Matrix       // MFMA, SMFMAC, WMMA, SWMMAC
	Dot          // dot products
	IgnoresExec  // v_readlane and v_writelane
	PartialWrite // keeps part of Dst[0], as D16 loads and v_fma_mixlo_f16 do
	EarlyClobber // Dst[0] may not overlap the sources (for Matrix, the first two)
	SideEffects  // waits, barriers, messages, cache controls, timers and the like
	Paired       // a DS access with two offsets
	Sampler      // an image operation that takes a sampler
	Gather       // an image operation that always returns four components
	WritesSrc    // Src[0] is changed too, as by v_swap_b32
	WritesM0     // without naming it
)

// Info describes an operation on every generation.
type Info struct {
	Name    string // the gfx9 mnemonic, else the oldest
	Effects Effects
	Swapped Op // gives the same result with Src[0] and Src[1] exchanged; 0 if there is none
	Format  Format
	TiedSrc uint8 // if Effects has Tied
	Dst     [2]Slot
	Src     [4]Slot
}

// Has reports whether the operation has any of the effects in e.
func (i *Info) Has(e Effects) bool { return i.Effects&e != 0 }

// Info returns the description of op, which is empty for an invalid one. It must not be changed.
func (op Op) Info() *Info {
	if op >= NumOps {
		op = 0
	}
	return &infos[op]
}

// String returns the gfx9 mnemonic of op, else its oldest.
func (op Op) String() string { return op.Info().Name }
