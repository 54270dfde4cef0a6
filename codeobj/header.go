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
	sectionHeaderSize = 64
	symbolSize        = 24
	relaSize          = 24
	relSize           = 16
	dynamicEntrySize  = 16
	noteHeaderSize    = 12
)

// The metadata note.
const (
	noteOwner    = "AMDGPU\x00"
	noteMetadata = 32
)

var osABIs = [...]elf.OSABI{amdgpu.UnknownOS: 0, amdgpu.AMDHSA: 64, amdgpu.AMDPAL: 65, amdgpu.Mesa3D: 66}

// The ELF header's ABI version is the code object version less this.
const abiVersionBias = 2

// The fields of e_flags above the processor. Code object v4 gave each setting two bits; before it, and still for every
// other OS, each has one.
const (
	xnackShift     = 8
	srameccShift   = 10
	xnackBit       = 0x100
	srameccBit     = 0x200
	genericVersion = 1 << 24
)

func headerFlags(c *chip.GCN, os amdgpu.OS) uint32 {
	flags := uint32(c.Processor().Mach)
	if os == amdgpu.AMDHSA {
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
