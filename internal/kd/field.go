// Package kd knows the bits of the 64-byte HSA kernel descriptor, and of the amd_kernel_code_t before it.
package kd

import (
	"encoding/binary"

	"github.com/wavec/wavec/internal/chip"
)

// Bytes is an encoded descriptor.
type Bytes = [64]byte

// EntryOffset is the position of the signed 64-bit distance from a descriptor to its kernel's first instruction.
const EntryOffset = 16

// A Field is a run of bits in one of a descriptor's 32-bit words.
type Field uint32

// A field is written as its word, its first bit and its width, combined.
const (
	rsrc3      = 44 << 16
	rsrc1      = 48 << 16
	rsrc2      = 52 << 16
	properties = 56 << 16
	bit        = 1 << 8
)

// The fields, under the names of AMDGPUUsage's tables.
const (
	GroupSegmentSize   Field = 0<<16 | 32
	PrivateSegmentSize Field = 4<<16 | 32
	KernargSize        Field = 8<<16 | 32

	AccumOffset     Field = rsrc3 | 0*bit | 6
	TgSplit         Field = rsrc3 | 16*bit | 1
	SharedVGPRCount Field = rsrc3 | 0*bit | 4
	InstPrefSize11  Field = rsrc3 | 4*bit | 6
	InstPrefSize12  Field = rsrc3 | 4*bit | 8

	VGPRBlocks      Field = rsrc1 | 0*bit | 6
	SGPRBlocks      Field = rsrc1 | 6*bit | 4
	RegisterBlocks  Field = rsrc1 | 0*bit | 10 // both of those
	RoundMode32     Field = rsrc1 | 12*bit | 2
	RoundMode64     Field = rsrc1 | 14*bit | 2
	DenormMode32    Field = rsrc1 | 16*bit | 2
	DenormMode64    Field = rsrc1 | 18*bit | 2
	DX10Clamp       Field = rsrc1 | 21*bit | 1
	RoundRobin      Field = rsrc1 | 21*bit | 1
	IEEEMode        Field = rsrc1 | 23*bit | 1
	FP16Overflow    Field = rsrc1 | 26*bit | 1
	WGPMode         Field = rsrc1 | 29*bit | 1
	MemoryOrdered   Field = rsrc1 | 30*bit | 1
	ForwardProgress Field = rsrc1 | 31*bit | 1

	PrivateSegment Field = rsrc2 | 0*bit | 1
	UserSGPRCount  Field = rsrc2 | 1*bit | 5
	WorkgroupIDX   Field = rsrc2 | 7*bit | 1
	WorkgroupIDY   Field = rsrc2 | 8*bit | 1
	WorkgroupIDZ   Field = rsrc2 | 9*bit | 1
	WorkgroupInfo  Field = rsrc2 | 10*bit | 1
	WorkItemIDs    Field = rsrc2 | 11*bit | 2

	LDSBlocks Field = rsrc2 | 15*bit | 9 // zero in a descriptor

	TrapInvalidOp       Field = rsrc2 | 24*bit | 1
	TrapDenormalSource  Field = rsrc2 | 25*bit | 1
	TrapDivideByZero    Field = rsrc2 | 26*bit | 1
	TrapOverflow        Field = rsrc2 | 27*bit | 1
	TrapUnderflow       Field = rsrc2 | 28*bit | 1
	TrapInexact         Field = rsrc2 | 29*bit | 1
	TrapIntDivideByZero Field = rsrc2 | 30*bit | 1

	ScratchDescriptor    Field = properties | 0*bit | 1
	DispatchPtr          Field = properties | 1*bit | 1
	QueuePtr             Field = properties | 2*bit | 1
	KernargPtr           Field = properties | 3*bit | 1
	DispatchID           Field = properties | 4*bit | 1
	FlatScratchInit      Field = properties | 5*bit | 1
	PrivateSegmentSGPR   Field = properties | 6*bit | 1
	Wave32               Field = properties | 10*bit | 1
	DynamicStack         Field = properties | 11*bit | 1
	KernargPreloadLength Field = properties | 16*bit | 7
	KernargPreloadOffset Field = properties | 23*bit | 9

	Rsrc1 Field = rsrc1 | 32
	Rsrc2 Field = rsrc2 | 32
	Rsrc3 Field = rsrc3 | 32
)

func (f Field) word(d *Bytes) []byte { return d[f>>16:] }
func (f Field) shift() uint8         { return uint8(f >> 8) }

// Max returns the largest value that the field holds.
func (f Field) Max() uint32 { return 1<<uint8(f) - 1 }

// Get returns the field's value.
func (f Field) Get(d *Bytes) int {
	return int(binary.LittleEndian.Uint32(f.word(d)) >> f.shift() & f.Max())
}

// IsSet reports whether the field is not zero.
func (f Field) IsSet(d *Bytes) bool { return f.Get(d) != 0 }

// Put stores as many of a value's low bits as the field holds.
func (f Field) Put(d *Bytes, value int) {
	w := binary.LittleEndian.Uint32(f.word(d)) &^ (f.Max() << f.shift())
	binary.LittleEndian.PutUint32(f.word(d), w|uint32(value)&f.Max()<<f.shift())
}

// PutBool stores 1 or 0.
func (f Field) PutBool(d *Bytes, on bool) {
	value := 0
	if on {
		value = 1
	}
	f.Put(d, value)
}

// Defaults returns the descriptor that an .amdhsa_kernel block starts from.
func Defaults(c *chip.GCN) (d Bytes) {
	DenormMode64.Put(&d, 3)
	WorkgroupIDX.Put(&d, 1)
	DX10Clamp.PutBool(&d, c.Gen() < chip.GFX12)
	IEEEMode.PutBool(&d, c.Gen() < chip.GFX12)
	Wave32.PutBool(&d, c.WaveSize() == 32)
	WGPMode.PutBool(&d, c.WGPMode())
	MemoryOrdered.PutBool(&d, c.Gen() >= chip.GFX10)
	ForwardProgress.PutBool(&d, c.Gen() >= chip.GFX10)
	TgSplit.PutBool(&d, c.Has(chip.TgSplit))
	return d
}

const sgprBlock = 8

func vgprBlock(d *Bytes, c *chip.GCN) int {
	if Wave32.IsSet(d) {
		return c.WithWaveSize(32).VGPREncodingGranule()
	}
	return c.WithWaveSize(64).VGPREncodingGranule()
}

// PutRegisters stores a wave's register counts: its SGPRs with the extra ones, and its VGPRs with the AGPRs. The wave
// size must be stored first.
func PutRegisters(d *Bytes, c *chip.GCN, sgprs, vgprs int) {
	VGPRBlocks.Put(d, (max(vgprs, 1)-1)/vgprBlock(d, c))
	if c.Has(chip.SGPRInitBug) {
		sgprs = chip.InitBugSGPRs
	}
	if c.Gen() < chip.GFX10 {
		SGPRBlocks.Put(d, (max(sgprs, 1)-1)/sgprBlock)
	}
}

// Registers returns the counts that PutRegisters stored, rounded up to the encoding's units. From gfx10 on, a wave has
// all SGPRs.
func Registers(d *Bytes, c *chip.GCN) (sgprs, vgprs int) {
	sgprs = c.AddressableSGPRs()
	if c.Gen() < chip.GFX10 {
		sgprs = (SGPRBlocks.Get(d) + 1) * sgprBlock
	}
	return sgprs, (VGPRBlocks.Get(d) + 1) * vgprBlock(d, c)
}

// PutAccumOffset stores the number of VGPRs that precede the AGPRs in a unified register file.
func PutAccumOffset(d *Bytes, vgprs int) { AccumOffset.Put(d, (max(vgprs, 1)-1)/4) }

// FirstAGPR returns what PutAccumOffset stored, rounded up to a multiple of four.
func FirstAGPR(d *Bytes) int { return (AccumOffset.Get(d) + 1) * 4 }
