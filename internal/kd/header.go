package kd

import (
	"encoding/binary"
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
)

// A Header is an encoded amd_kernel_code_t, from which the descriptor descends.
type Header = [256]byte

// The bytes that mean the same in both: the first two resource registers, and the bits that enable user SGPRs.
const (
	SharedStart = 48
	SharedEnd   = 58
)

// A HeaderField is a run of up to 64 bits in a Header.
type HeaderField uint32

// HeaderBits returns the field of so many bits that starts at a bit of the word at a byte offset.
func HeaderBits(offset, first, width int) HeaderField {
	return HeaderField(offset<<16 | first<<8 | width)
}

// The fields that the compiler sets, apart from those that a descriptor has too.
const (
	HeaderEntryOffset       HeaderField = EntryOffset<<16 | 64
	HeaderElementSize       HeaderField = properties | 17*bit | 2
	HeaderPointers64        HeaderField = properties | 19*bit | 1
	HeaderDynamicStack      HeaderField = properties | 20*bit | 1
	HeaderDebugSupported    HeaderField = properties | 21*bit | 1
	HeaderXNACK             HeaderField = properties | 22*bit | 1
	HeaderScratch           HeaderField = 60<<16 | 32
	HeaderLDS               HeaderField = 64<<16 | 32
	HeaderKernargSize       HeaderField = 72<<16 | 64
	HeaderSGPRs             HeaderField = 84<<16 | 16
	HeaderVGPRs             HeaderField = 86<<16 | 16
	HeaderFirstReservedVGPR HeaderField = 88<<16 | 16
	HeaderReservedVGPRs     HeaderField = 90<<16 | 16
	HeaderWaveOffsetSGPR    HeaderField = 96<<16 | 16
	HeaderDescriptorSGPR    HeaderField = 98<<16 | 16
	HeaderKernargAlign      HeaderField = 100<<16 | 8
)

// Max returns the largest value that the field holds.
func (f HeaderField) Max() uint64 { return 1<<uint8(f) - 1 }

// Get returns the field's value.
func (f HeaderField) Get(h *Header) uint64 {
	return binary.LittleEndian.Uint64(h[f>>16:]) >> uint8(f>>8) & f.Max()
}

// Put stores as many of a value's low bits as the field holds.
func (f HeaderField) Put(h *Header, value uint64) {
	word, shift := h[f>>16:], uint8(f>>8)
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&^(f.Max()<<shift)|value&f.Max()<<shift)
}

// PutBool stores 1 or 0.
func (f HeaderField) PutBool(h *Header, on bool) {
	if f.Put(h, 0); on {
		f.Put(h, 1)
	}
}

// DefaultHeader returns the header that an .amd_kernel_code_t block starts from.
func DefaultHeader(c *chip.GCN) (h Header) {
	le, p := binary.LittleEndian, c.Processor()
	le.PutUint32(h[0:], 1) // version 1.2
	le.PutUint32(h[4:], 2)
	for i, n := range [...]uint8{1, uint8(p.Gen), p.Minor, p.Stepping} { // an AMD GPU, and its ISA version
		h[8+2*i] = n
	}
	HeaderEntryOffset.Put(&h, uint64(len(h)))
	copy(h[100:], []byte{4, 4, 4, byte(bits.TrailingZeros(uint(c.WaveSize())))}) // alignments and lanes, as powers of two
	le.PutUint32(h[104:], 1<<32-1)                                               // no calling convention
	shared := (*Bytes)(h[:])
	Wave32.PutBool(shared, c.WaveSize() == 32)
	WGPMode.PutBool(shared, c.WGPMode())
	MemoryOrdered.PutBool(shared, c.Gen() >= chip.GFX10)
	ForwardProgress.PutBool(shared, c.Gen() >= chip.GFX10)
	return h
}
