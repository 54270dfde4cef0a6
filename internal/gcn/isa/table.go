package isa

//go:generate go run ./gen

// The generated table has three levels. An operation has one row for each way that chips name and number
// it. A row points to a shape, which says what operands, forms and modifiers it takes, and a shape has a
// rule for each slot.

// variants is a set of variants: groups of chips that have the same instructions.
type variants uint32

// code is an encoding and an opcode in it, or 0.
type code uint16

const opcodeBits = 10

func (c code) encoding() Encoding { return Encoding(c >> opcodeBits) }
func (c code) opcode() uint32     { return uint32(c & (1<<opcodeBits - 1)) }

// The first code of each encoding, in the order of Encoding.
const (
	inSOP1 code = (iota + 1) << opcodeBits
	inSOPC
	inSOPP
	inSOPK
	inSOP2
	inSMEM
	inVOP1
	inVOPC
	inVOP2
	inVOP3P
	inVOP3
	inVINTRP
	inVINTERP
	inLDSDIR
	inDS
	inFLAT
	inGLOBAL
	inSCRATCH
	inMTBUF
	inMUBUF
	inMIMG
	inVSAMPLE
	inEXP
)

type row struct {
	variants    variants
	short, long code
	shape       uint16
	name        string // if it is not the operation's
}

type shape struct {
	slots       slotRules
	used        uint8 // a bit for each slot that has a rule and is not tied
	forms       uint8 // a bit for each Form
	imm         ImmKind
	opSel       uint8 // the bits of OpSel that may be set
	opSelListed uint8 // the bits that op_sel lists in text
	opSelHi     uint8 // the default
	flags       Flags // that may be set
	must        Flags // that are always set
	traits      traits
}

// slotRules holds an index into rules for each slot.
type slotRules [NumSlots]uint8

func (sh *shape) rule(slot int) *rule { return &rules[sh.slots[slot]] }
func (sh *shape) has(t traits) bool   { return sh.traits&t != 0 }

type rule struct {
	Slot
	extras extras
}

func (r *rule) has(e extras) bool { return r.extras&e != 0 }

// extras says more about a slot. Modifiers are those of the Long form.
type extras uint16

const (
	literal extras = 1 << iota // takes a literal in its most general form
	half                       // is written v0.l or v0.h
	signed                     // sign-extends a literal to 64 bits
	onlyM0                     // of the registers
	onlyNull
	takesLDSDirect
	takesNeg
	takesAbs
	takesSext
	takesNegLo
	takesNegHi
)

// traits are the peculiarities of an operation.
type traits uint32

const (
	suffixE32 traits = 1 << iota // Short is written with _e32
	suffixE64
	constSrc1 // Src[1] is always a literal
	constSrc2
	mixed     // VOP3P with the Neg and Abs of VOP3
	noBus     // M0 does not count against the constant bus
	narrowBus // one scalar source even from gfx10 on
	takesOmod
	takesOpSelHi
	takesBitOp3
	takesByteSel
	takesLaneOptions // OpSel, written as fi and bound_ctrl
	takesIndexKey
	takesCBSZ
	takesABID
	takesBLGP
	takesNegList  // BLGP, written as neg:[a,b,c]
	sizedByFormat // CBSZ and BLGP give the formats, and so the sizes, of the matrices
	wideIndexKey
	takesDstSel // in SDWA
	noPolicy    // no th or scope
	evenAddress // where tuples are aligned, the one register is too
	prefetch
	imageOffset
	imageBias
	imageCompare
	imageGradients
	imageG16
	imageLevel // a level of detail, a clamp or a mip level
	imageNoCoords
	imageRay
)

// ImmKind says what an operation's Imm means.
type ImmKind uint8

// The kinds of immediate.
const (
	NoImm       ImmKind = iota
	ImmUnsigned         // 16 bits
	ImmSigned           // 16 bits, which the hardware and the decoder sign-extend
	ImmOptional         // ImmUnsigned, not written when zero
	ImmBranch
	ImmWaitcnt
	ImmDepctr
	ImmDelay
	ImmMessage
	ImmHwreg
	ImmGPRIndex
	ImmOffset
	ImmPair
	ImmSwizzle
	ImmParam  // of v_interp_mov_f32: 0 for p10, 1 for p20, 2 for p0
	ImmTarget // of an export
)

// codeEntry says that some variant has op at code.
type codeEntry struct {
	code code
	op   Op
}

// nameEntry points to a row.
type nameEntry struct {
	op  Op
	row uint8
}

// A symbol is the name of a number in some operand.
type symbol struct {
	variants variants
	value    uint16
	name     string
}
