package codeobj

import (
	"debug/elf"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// Sizes of ELF64's records.
const (
	fileHeaderSize    = 64
	programHeaderSize = 56
	symbolSize        = 24
	relaSize          = 24
	dynamicEntrySize  = 16
	noteHeaderSize    = 12
)

var osABIs = [...]elf.OSABI{amdgpu.UnknownOS: 0, amdgpu.AMDHSA: 64, amdgpu.AMDPAL: 65, amdgpu.Mesa3D: 66}

const sectionIndexLDS = 0xff00

// The ELF header's ABI version is the code object version less this.
const abiVersionBias = 2

// A class has the sizes of the records that differ between ELF64, which amdgcn uses, and ELF32, which r600 does.
type class struct {
	elf.Class
	fileHeader, sectionHeader, symbol, rel uint64
}

var (
	class64 = class{elf.ELFCLASS64, fileHeaderSize, 64, symbolSize, 16}
	class32 = class{elf.ELFCLASS32, 52, 40, 16, 8}
)

// word writes an address or a size.
func (c *class) word(r record, values ...uint64) record {
	for _, v := range values {
		if c.Class == elf.ELFCLASS32 {
			r = r.u32(uint32(v))
		} else {
			r = r.u64(v)
		}
	}
	return r
}

// The fields of e_flags above the processor. Code object v4 gave each setting two bits; before it, and still for every
// other OS, each has one.
const (
	xnackShift     = 8
	srameccShift   = 10
	xnackBit       = 0x100
	srameccBit     = 0x200
	genericVersion = 1 << 24
)

func headerFlags(t *amdgpu.Target, v abi.Version) uint32 {
	st, ok := t.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return uint32(chip.Lookup(t.Processor()).Mach)
	}
	c, os := (*chip.GCN)(st), t.OS()
	flags := uint32(c.Processor().Mach)
	if os == amdgpu.AMDHSA && v >= abi.V4 {
		if c.Has(chip.RequiresCOV6) {
			flags |= genericVersion
		}
		return flags | uint32(c.XNACK())<<xnackShift | uint32(c.SRAMECC())<<srameccShift
	}
	if c.XNACK().MayBeOn() {
		flags |= xnackBit
	}
	if c.SRAMECC().MayBeOn() {
		flags |= srameccBit
	}
	return flags
}

// headerFeatures returns the settings in e_flags as a feature list.
func headerFeatures(flags uint32, v abi.Version) string {
	xnack, sramecc := chip.Setting(flags>>xnackShift&3), chip.Setting(flags>>srameccShift&3)
	if v < abi.V4 {
		xnack, sramecc = chip.Off, chip.Off
		if flags&xnackBit != 0 {
			xnack = chip.Any
		}
		if flags&srameccBit != 0 {
			sramecc = chip.Any
		}
	}
	return [...]string{chip.Off: "-xnack,", chip.On: "+xnack,"}[xnack] +
		[...]string{chip.Off: "-sramecc,", chip.On: "+sramecc,"}[sramecc]
}

// A record writes fields one after another.
type record []byte

func (r record) u8(v uint8) record   { r[0] = v; return r[1:] }
func (r record) u16(v uint16) record { le.PutUint16(r, v); return r[2:] }
func (r record) u32(v uint32) record { le.PutUint32(r, v); return r[4:] }
func (r record) u64(v uint64) record { le.PutUint64(r, v); return r[8:] }
