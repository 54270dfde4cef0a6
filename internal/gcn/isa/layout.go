package isa

// This file says where the fields of each encoding lie, after the "Microcode Formats" chapter of AMD's
// manuals. The encoder, the decoder and the generator of the opcode table all read it.

// Family groups the chips whose encodings have the same layouts.
type Family uint8

// The families, oldest first.
const (
	GFX6 Family = iota
	GFX7
	GFX8
	GFX9
	GFX90A
	GFX942
	GFX10
	GFX11
	GFX12
	NumFamilies
)

// Encoding is one layout of instruction words, with its own opcode numbers.
type Encoding uint8

// The encodings. Where two match the same word, the earlier is meant.
const (
	NoEncoding Encoding = iota
	EncSOP1
	EncSOPC
	EncSOPP
	EncSOPK
	EncSOP2
	EncSMEM
	EncVOP1
	EncVOPC
	EncVOP2
	EncVOP3P
	EncVOP3
	EncVINTRP
	EncVINTERP
	EncLDSDIR
	EncDS
	EncFLAT
	EncGLOBAL
	EncSCRATCH
	EncMTBUF
	EncMUBUF
	EncMIMG
	EncVSAMPLE
	EncEXP
	EncVOPD
	NumEncodings
)

// Bits is a range of bits within an instruction. It never spans bit 64. The zero Bits is an absent field.
type Bits struct{ Pos, Width uint8 }

// Word holds the bits of one instruction.
type Word [2]uint64

// Put sets the bits of v in the field b.
func (w *Word) Put(b Bits, v uint32) {
	w[b.Pos>>6&1] |= uint64(v) & (1<<(b.Width&63) - 1) << (b.Pos & 63)
}

// Get returns the field b.
func (w *Word) Get(b Bits) uint32 {
	return uint32(w[b.Pos>>6&1] >> (b.Pos & 63) & (1<<(b.Width&63) - 1))
}

// FlagBit places a flag.
type FlagBit struct {
	Flag Flags
	Pos  uint8
}

// FieldBits places a field of Control.
type FieldBits struct {
	Field Field
	Bits  Bits
}

// The slots of an instruction, numbered through.
const (
	Dst0 = iota
	Dst1
	Src0
	Src1
	Src2
	Src3
	NumSlots
)

// Layout places the fields of one encoding.
type Layout struct {
	Size        int    // in bytes, without a literal or other extra words
	Mask, Match uint32 // identify the encoding from the first dword
	Op, OpHi    Bits
	// Slots places the operands. A field of 5 or 6 bits holds an SGPR's number divided by 4 or 2.
	Slots  [NumSlots]Bits
	Imm    Bits
	Acc    Bits // the data are in AGPRs
	SVE    Bits // a scratch access has a vaddr
	Flags  []FlagBit
	Fields []FieldBits
}

// LayoutOf returns the layout of enc in family f, or nil if the family lacks it.
func LayoutOf(f Family, enc Encoding) *Layout { return layouts[enc][f] }

// PutOpcode marks w as the instruction with the given opcode.
func (l *Layout) PutOpcode(w *Word, opcode uint32) {
	w[0] |= uint64(l.Match)
	w.Put(l.Op, opcode)
	w.Put(l.OpHi, opcode>>l.Op.Width)
}

// Opcode returns the opcode of w.
func (l *Layout) Opcode(w *Word) uint32 { return w.Get(l.Op) | w.Get(l.OpHi)<<l.Op.Width }

// EncodingOf returns the encoding of the instruction that starts with the dword first.
func EncodingOf(f Family, first uint32) Encoding {
	for enc := EncSOP1; enc < NumEncodings; enc++ {
		if l := layouts[enc][f]; l != nil && first&l.Mask == l.Match {
			return enc
		}
	}
	return NoEncoding
}

var layouts = [NumEncodings][NumFamilies]*Layout{
	EncSOP1:    {&sop1, &sop1, &sop1, &sop1, &sop1, &sop1, &sop1, &sop1, &sop1},
	EncSOPC:    {&sopc, &sopc, &sopc, &sopc, &sopc, &sopc, &sopc, &sopc, &sopc},
	EncSOPP:    {&sopp, &sopp, &sopp, &sopp, &sopp, &sopp, &sopp, &sopp, &sopp},
	EncSOPK:    {&sopk, &sopk, &sopk, &sopk, &sopk, &sopk, &sopk, &sopk, &sopk},
	EncSOP2:    {&sop2, &sop2, &sop2, &sop2, &sop2, &sop2, &sop2, &sop2, &sop2},
	EncSMEM:    {&smem6, &smem6, &smem8, &smem9, &smem9, &smem9, &smem10, &smem11, &smem12},
	EncVOP1:    {&vop1, &vop1, &vop1, &vop1, &vop1, &vop1, &vop1, &vop1, &vop1},
	EncVOPC:    {&vopc, &vopc, &vopc, &vopc, &vopc, &vopc, &vopc, &vopc, &vopc},
	EncVOP2:    {&vop2, &vop2, &vop2, &vop2, &vop2, &vop2, &vop2, &vop2, &vop2},
	EncVOP3P:   {GFX9: &vop3p9, &vop3p9, &vop3p9, &vop3p10, &vop3p10, &vop3p10},
	EncVOP3:    {&vop3g6, &vop3g6, &vop3g8, &vop3g8, &vop3g8, &vop3g8, &vop3g10, &vop3g10, &vop3g10},
	EncVINTRP:  {&vintrp6, &vintrp6, &vintrp8, &vintrp8, GFX10: &vintrp6},
	EncVINTERP: {GFX11: &vinterp, &vinterp},
	EncLDSDIR:  {GFX11: &ldsdir11, &ldsdir12},
	EncDS:      {&ds6, &ds6, &ds8, &ds8, &ds90a, &ds90a, &ds6, &ds6, &ds6},
	EncFLAT:    {GFX7: &flat7, &flat7, &flat9, &flat90a, &flat90a, &flat10, &flat11, &flat12},
	EncGLOBAL:  {GFX9: &global9, &global90a, &global90a, &global10, &global11, &global12},
	EncSCRATCH: {GFX9: &scratch9, &scratch90a, &scratch942, &scratch10, &scratch11, &scratch12},
	EncMTBUF:   {&mtbuf6, &mtbuf6, &mtbuf8, &mtbuf8, &mtbuf90a, &mtbuf90a, &mtbuf10, &mtbuf11, &mtbuf12},
	EncMUBUF:   {&mubuf6, &mubuf6, &mubuf8, &mubuf8, &mubuf90a, &mubuf90a, &mubuf10, &mubuf11, &mubuf12},
	EncMIMG:    {&mimg6, &mimg6, &mimg8, &mimg9, &mimg90a, nil, &mimg10, &mimg11, &vimage},
	EncVSAMPLE: {GFX12: &vsample},
	EncEXP:     {&exp6, &exp6, &exp8, &exp8, GFX10: &exp6, &exp11, &exp11},
	EncVOPD:    {GFX11: &vopd, &vopd},
}
