package codeobj

import (
	"encoding/binary"
	"strconv"
)

var le = binary.LittleEndian

// A RelocType says how an address is put into code or data. The values are ELF's.
type RelocType uint8

// The relocation types. S is the symbol's address, A the addend, P the address of the field, and G the address of a
// slot of the global offset table that holds S.
const (
	Abs32Lo      RelocType = 1  // the low half of S + A
	Abs32Hi      RelocType = 2  // the high half of S + A
	Abs64        RelocType = 3  // S + A
	Rel32        RelocType = 4  // S + A - P
	Rel64        RelocType = 5  // S + A - P
	Abs32        RelocType = 6  // S + A
	GOTPCRel     RelocType = 7  // G + A - P
	GOTPCRel32Lo RelocType = 8  // the low half of G + A - P
	GOTPCRel32Hi RelocType = 9  // the high half of G + A - P
	Rel32Lo      RelocType = 10 // the low half of S + A - P
	Rel32Hi      RelocType = 11 // the high half of S + A - P
	Relative64   RelocType = 13 // the image's address + A; only in a loadable object
	Rel16        RelocType = 14 // (S + A - P - 4) / 4, for a branch
)

var relocTypes = [...]struct {
	name                  string
	size                  uint8
	pcRelative, got, high bool
}{
	Abs32Lo:      {name: "ABS32_LO", size: 4},
	Abs32Hi:      {name: "ABS32_HI", size: 4, high: true},
	Abs64:        {name: "ABS64", size: 8},
	Rel32:        {name: "REL32", size: 4, pcRelative: true},
	Rel64:        {name: "REL64", size: 8, pcRelative: true},
	Abs32:        {name: "ABS32", size: 4},
	GOTPCRel:     {name: "GOTPCREL", size: 4, pcRelative: true, got: true},
	GOTPCRel32Lo: {name: "GOTPCREL32_LO", size: 4, pcRelative: true, got: true},
	GOTPCRel32Hi: {name: "GOTPCREL32_HI", size: 4, pcRelative: true, got: true, high: true},
	Rel32Lo:      {name: "REL32_LO", size: 4, pcRelative: true},
	Rel32Hi:      {name: "REL32_HI", size: 4, pcRelative: true, high: true},
	Relative64:   {name: "RELATIVE64", size: 8},
	Rel16:        {name: "REL16", size: 2, pcRelative: true},
}

// String returns a name such as "R_AMDGPU_REL32_LO".
func (t RelocType) String() string {
	if t.Size() == 0 {
		return "relocation type " + strconv.Itoa(int(t))
	}
	return "R_AMDGPU_" + relocTypes[t].name
}

// Size returns the bytes of the field that the relocation fills, or 0 if there is no such type.
func (t RelocType) Size() int {
	if int(t) >= len(relocTypes) {
		return 0
	}
	return int(relocTypes[t].size)
}

func (t RelocType) pcRelative() bool { return relocTypes[t].pcRelative }
func (t RelocType) viaGOT() bool     { return relocTypes[t].got }

// A Reloc is a field that depends on a symbol's address.
type Reloc struct {
	Section Section
	Type    RelocType
	Symbol  SymbolID
	Offset  uint64 // of the field, counted as a Symbol's is
	Addend  int64
}

// apply fills the field at address place. target is S, or G for a type that goes through the GOT. It reports whether the
// value fits.
func (r *Reloc) apply(field []byte, place, target uint64) bool {
	value := int64(target) + r.Addend
	if r.Type.pcRelative() {
		value -= int64(place)
	}
	fits := true
	switch {
	case relocTypes[r.Type].high:
		value >>= 32
	case r.Type == Rel16:
		fits = value%4 == 0
		value = value/4 - 1
		fits = fits && value == int64(int16(value))
	case r.Type == Rel32 || r.Type == GOTPCRel:
		fits = value == int64(int32(value))
	case r.Type == Abs32:
		fits = value == int64(uint32(value)) || value == int64(int32(value))
	}
	r.Type.store(field, value)
	return fits
}

func (t RelocType) store(field []byte, value int64) {
	switch t.Size() {
	case 2:
		le.PutUint16(field, uint16(value))
	case 4:
		le.PutUint32(field, uint32(value))
	default:
		le.PutUint64(field, uint64(value))
	}
}

// load returns an addend that is kept in the field itself.
func (t RelocType) load(field []byte) int64 {
	switch t.Size() {
	case 2:
		return int64(int16(le.Uint16(field)))
	case 4:
		return int64(int32(le.Uint32(field)))
	}
	return int64(le.Uint64(field))
}

const gotSlotSize = 8

// A got is a global offset table: a slot for each symbol that some relocation reaches through it.
type got struct {
	symbols []SymbolID
	slots   map[SymbolID]uint64
}

func newGOT(relocs []Reloc) (g got) {
	for i := range relocs {
		r := &relocs[i]
		if !r.Type.viaGOT() {
			continue
		}
		if g.slots == nil {
			g.slots = map[SymbolID]uint64{}
		}
		if _, ok := g.slots[r.Symbol]; !ok {
			g.slots[r.Symbol] = g.size()
			g.symbols = append(g.symbols, r.Symbol)
		}
	}
	return g
}

func (g *got) size() uint64 { return uint64(len(g.symbols)) * gotSlotSize }
