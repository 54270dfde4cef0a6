// Package memory is the emulator's byte-addressed storage. Every bit has a
// poison flag, and regions lie far apart, so that a stray address hits nothing.
package memory

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// The 64-bit address space. Regions start above 4 GiB, and each starts just
// below a 4 GiB boundary, so that code which drops a high half or a carry fails.
const (
	firstBoundary = 0x7000_0000_0000
	boundaryStep  = 1 << 32
	belowBoundary = 256
)

// Region is a contiguous piece of memory.
type Region struct {
	Name string
	Base uint64
	Data []byte
	// Origin is the address of offset 0 of the code object that the region belongs to, if any.
	Origin               uint64
	ReadOnly, Executable bool
	// poison has a bit set for each undefined bit of Data. It stays nil
	// while all of them are defined.
	poison []byte
}

// NewRegion returns a region of defined zeros that belongs to no Space.
func NewRegion(name string, size int) *Region {
	return &Region{Name: name, Data: make([]byte, size)}
}

// Holds reports whether all n bytes at addr lie in the region.
func (r *Region) Holds(addr uint64, n int) bool {
	off := addr - r.Base
	return off <= uint64(len(r.Data)) && uint64(n) <= uint64(len(r.Data))-off
}

// Word is up to 32 bits of data, with a mask of those that are undefined.
type Word struct{ Bits, Poison uint32 }

// Extract returns the field of width bits that starts at bit shift, extended.
func (w Word) Extract(shift, width uint8, signed bool) Word {
	unused := (32 - width) & 31
	bits, poison := w.Bits>>(shift&31)<<unused, w.Poison>>(shift&31)<<unused
	if signed {
		return Word{uint32(int32(bits) >> unused), uint32(int32(poison) >> unused)}
	}
	return Word{bits >> unused, poison >> unused}
}

// Insert replaces the field of width bits that starts at bit shift with the low bits of field.
func (w *Word) Insert(shift, width uint8, field Word) {
	mask := ^uint32(0) >> ((32 - width) & 31) << (shift & 31)
	w.Bits = w.Bits&^mask | field.Bits<<(shift&31)&mask
	w.Poison = w.Poison&^mask | field.Poison<<(shift&31)&mask
}

func load(b []byte) uint32 {
	if len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	var x uint32
	for i, v := range b {
		x |= uint32(v) << (8 * i)
	}
	return x
}

func store(b []byte, x uint32) {
	if len(b) == 4 {
		binary.LittleEndian.PutUint32(b, x)
		return
	}
	for i := range b {
		b[i] = byte(x >> (8 * i))
	}
}

// Load returns the n bytes at off, at most 4. Those past the end are undefined.
func (r *Region) Load(off, n int) Word {
	if off+n > len(r.Data) {
		have := max(len(r.Data)-off, 0)
		w := r.Load(len(r.Data)-have, have)
		w.Poison |= uint32(uint64(1)<<(8*n) - 1<<(8*have))
		return w
	}
	w := Word{Bits: load(r.Data[off : off+n])}
	if r.poison != nil {
		w.Poison = load(r.poison[off : off+n])
	}
	return w
}

// Gather loads the dword at base plus each of the offsets, and returns a mask of those with poison.
func (r *Region) Gather(bits, poison []uint32, base int, offsets []uint32) (undefined uint64) {
	data, bits := r.Data[base:], bits[:len(offsets)]
	for i, off := range offsets {
		bits[i] = binary.LittleEndian.Uint32(data[off : int(off)+4])
	}
	if r.poison == nil {
		return 0
	}
	data = r.poison[base:]
	for i, off := range offsets {
		if x := binary.LittleEndian.Uint32(data[off : int(off)+4]); x != 0 {
			poison[i], undefined = x, undefined|1<<(i&63)
		}
	}
	return undefined
}

// Store writes the low n bytes of w at off.
func (r *Region) Store(off, n int, w Word) {
	store(r.Data[off:off+n], w.Bits)
	if r.poison == nil {
		if w.Poison == 0 {
			return
		}
		r.poison = make([]byte, len(r.Data))
	}
	store(r.poison[off:off+n], w.Poison)
}

// Undefine poisons n bytes at off, and fills them with a pattern that is unlikely to pass for a result.
func (r *Region) Undefine(off, n int) {
	if n == 0 {
		return
	}
	if r.poison == nil {
		r.poison = make([]byte, len(r.Data))
	}
	fill(r.poison[off:off+n], 0xFF)
	fill(r.Data[off:off+n], 0xCD)
}

func fill(b []byte, v byte) {
	b[0] = v
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

// Write stores defined bytes at off.
func (r *Region) Write(off int, data []byte) {
	copy(r.Data[off:], data)
	if r.poison != nil {
		clear(r.poison[off : off+len(data)])
	}
}

// Snapshot returns a function that puts the contents back as they are now. From
// here on, goroutines may store to different bytes of the region at once.
func (r *Region) Snapshot() (restore func()) {
	if r.poison == nil {
		r.poison = make([]byte, len(r.Data))
	}
	data, poison := slices.Clone(r.Data), slices.Clone(r.poison)
	return func() {
		copy(r.Data, data)
		copy(r.poison, poison)
	}
}

// FirstPoison returns the offset of the first undefined byte among n at off, or -1.
func (r *Region) FirstPoison(off, n int) int {
	if r.poison == nil {
		return -1
	}
	if i := slices.IndexFunc(r.poison[off:off+n], func(p byte) bool { return p != 0 }); i >= 0 {
		return off + i
	}
	return -1
}

// Space is the global address space.
type Space struct {
	regions []*Region // in address order
	used    uint64
}

// Reserve returns the start of an unused range of addresses. align is a power of two.
func (s *Space) Reserve(size, align uint64) uint64 {
	base := firstBoundary + s.used - max(align, belowBoundary)
	s.used += (size/boundaryStep + 2) * boundaryStep
	return base
}

// Map places r, whose Base comes from Reserve, in the address space.
func (s *Space) Map(r *Region) {
	i, _ := s.search(r.Base)
	s.regions = slices.Insert(s.regions, i, r)
}

// Alloc maps a new region of defined zeros.
func (s *Space) Alloc(name string, size int) *Region {
	r := NewRegion(name, size)
	r.Base = s.Reserve(uint64(size), 1)
	s.Map(r)
	return r
}

// End returns the address after the highest region.
func (s *Space) End() uint64 {
	if len(s.regions) == 0 {
		return 0
	}
	last := s.regions[len(s.regions)-1]
	return last.Base + uint64(len(last.Data))
}

// Free unmaps r. Reserve never returns its addresses again.
func (s *Space) Free(r *Region) {
	s.regions = slices.DeleteFunc(s.regions, func(x *Region) bool { return x == r })
}

func (s *Space) search(addr uint64) (int, bool) {
	return slices.BinarySearchFunc(s.regions, addr, func(r *Region, a uint64) int { return cmp.Compare(r.Base, a) })
}

// Find returns the region that holds all n bytes at addr, or nil.
func (s *Space) Find(addr uint64, n int) *Region {
	i, exact := s.search(addr)
	if !exact {
		i--
	}
	if i >= 0 && s.regions[i].Holds(addr, n) {
		return s.regions[i]
	}
	return nil
}

// Near returns the region that addr most likely was meant for, or nil.
func (s *Space) Near(addr uint64) *Region {
	i, _ := s.search(addr + boundaryStep/2)
	if i > 0 && int64(addr-s.regions[i-1].Base) < int64(len(s.regions[i-1].Data))+boundaryStep/2 {
		return s.regions[i-1]
	}
	return nil
}
