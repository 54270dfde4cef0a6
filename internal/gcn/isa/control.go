package isa

// Control holds the multi-bit modifiers of an instruction. Its fields depend on the format and form:
// read them with Get, and build them as Control(0).With(DPPCtrl, RowShr+1).With(RowMask, 15).
type Control uint32

// Field is a range of bits in a Control: its width in the upper byte and its position in the lower.
type Field uint16

// The fields of a Control.
const (
	// DPP and LongDPP.
	DPPCtrl  Field = 9 << 8
	BankMask Field = 4<<8 | 16
	RowMask  Field = 4<<8 | 20

	// DPP8 and LongDPP8: three bits for each of eight lanes.
	LaneSel Field = 24 << 8

	// SDWA.
	DstSel    Field = 3 << 8
	DstUnused Field = 2<<8 | 3
	Src0Sel   Field = 3<<8 | 8
	Src1Sel   Field = 3<<8 | 16

	// Memory. TH and Scope are gfx12's cache policy.
	TH           Field = 3 << 8
	Scope        Field = 2<<8 | 3
	BufferFormat Field = 7<<8 | 8 // MTBUF; before gfx10, dfmt | nfmt<<4
	FarOffset    Field = 3<<8 | 8 // SMEM on gfx7: the offset's multiples of 1<<31, which Imm cannot hold
	DMask        Field = 4<<8 | 8
	Dim          Field = 3<<8 | 12

	// Matrix operations.
	CBSZ     Field = 3<<8 | 24
	ABID     Field = 4 << 8
	BLGP     Field = 3<<8 | 4
	IndexKey Field = 2<<8 | 8

	// The truth table of v_bitop3.
	BitOp3 Field = 8 << 8

	// Interpolation and LDS parameter loads.
	Attr       Field = 6 << 8
	AttrChan   Field = 2<<8 | 6
	WaitExp    Field = 3<<8 | 8
	WaitVDst   Field = 4<<8 | 12
	WaitVMVSrc Field = 1<<8 | 16
)

// Max returns the largest value that f holds.
func (f Field) Max() uint32 { return 1<<(f>>8) - 1 }

// Get returns the value of field f.
func (c Control) Get(f Field) uint32 { return uint32(c) >> (f & 31) & f.Max() }

// With returns c with field f set to v.
func (c Control) With(f Field, v uint32) Control {
	return c&^Control(f.Max()<<(f&31)) | Control(v&f.Max()<<(f&31))
}

// Values of DPPCtrl. Those below 0x100 are quad permutations; a count is added to the shifts.
const (
	RowShl        = 0x100
	RowShr        = 0x110
	RowRor        = 0x120
	WaveShl1      = 0x130
	WaveRol1      = 0x134
	WaveShr1      = 0x138
	WaveRor1      = 0x13c
	RowMirror     = 0x140
	RowHalfMirror = 0x141
	RowBcast15    = 0x142
	RowBcast31    = 0x143
	RowShare      = 0x150 // row_newbcast on gfx90a and gfx942
	RowXmask      = 0x160
)

// Values of DstSel, Src0Sel and Src1Sel.
const (
	SelByte0 = iota
	SelByte1
	SelByte2
	SelByte3
	SelWord0
	SelWord1
	SelDword
)

// Values of DstUnused.
const (
	UnusedPad = iota
	UnusedSext
	UnusedPreserve
)

// Values of Scope.
const (
	ScopeCU = iota
	ScopeSE
	ScopeDev
	ScopeSys
)

// Values of TH.
const (
	THRegular      = 0
	THNonTemporal  = 1
	THAtomicReturn = 1 // a bit
	THAtomicNT     = 2 // a bit
)
