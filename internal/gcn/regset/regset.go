// Package regset has sets of physical registers.
package regset

import (
	"math/bits"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// None is what a search returns when it finds no register.
const None isa.Reg = isa.NumRegs

const fileWords = 4

// Set is a set of registers of all files.
type Set [isa.NumRegs / 64]uint64

// Has reports whether r, which may be None, is in the set.
func (s *Set) Has(r isa.Reg) bool { return r < None && s[r>>6]>>(r&63)&1 != 0 }

// Add puts r in the set.
func (s *Set) Add(r isa.Reg) { s[r>>6] |= 1 << (r & 63) }

// Remove takes r out of the set.
func (s *Set) Remove(r isa.Reg) { s[r>>6] &^= 1 << (r & 63) }

// AddRun puts the n registers from r on in the set.
func (s *Set) AddRun(r isa.Reg, n int) {
	for i := range isa.Reg(n) {
		s.Add(r + i)
	}
}

// RemoveRun takes the n registers from r on out of the set.
func (s *Set) RemoveRun(r isa.Reg, n int) {
	for i := range isa.Reg(n) {
		s.Remove(r + i)
	}
}

// HasRun reports whether all n registers from r on are in the set.
func (s *Set) HasRun(r isa.Reg, n int) bool {
	for i := range isa.Reg(n) {
		if !s.Has(r + i) {
			return false
		}
	}
	return true
}

// Meets reports whether any of the n registers from r on is in the set.
func (s *Set) Meets(r isa.Reg, n int) bool {
	for i := range isa.Reg(n) {
		if s.Has(r + i) {
			return true
		}
	}
	return false
}

// Union adds the members of t.
func (s *Set) Union(t *Set) {
	for i := range s {
		s[i] |= t[i]
	}
}

// Subtract removes the members of t.
func (s *Set) Subtract(t *Set) {
	for i := range s {
		s[i] &^= t[i]
	}
}

// File returns the members in the file that starts at first: SGPR0, VGPR0 or AGPR0.
func (s *Set) File(first isa.Reg) File {
	w := s[first>>6:][:fileWords]
	return File{w[0], w[1], w[2], w[3]}
}

// SetFile replaces the members in the file that starts at first.
func (s *Set) SetFile(first isa.Reg, f File) {
	w := s[first>>6:][:fileWords]
	w[0], w[1], w[2], w[3] = f.a, f.b, f.c, f.d
}

// File is a set of indices in one register file. It is a struct, and no array, so that it stays in machine registers.
type File struct{ a, b, c, d uint64 }

// Below returns the indices below n.
func Below(n int) File {
	word := func(n int) uint64 { return 1<<uint(max(n, 0)) - 1 }
	return File{word(n), word(n - 64), word(n - 128), word(n - 192)}
}

// Repeat returns the set in which every 64 indices follow pattern.
func Repeat(pattern uint64) File { return File{pattern, pattern, pattern, pattern} }

// And returns the intersection.
func (f File) And(g File) File { return File{f.a & g.a, f.b & g.b, f.c & g.c, f.d & g.d} }

// Or returns the union.
func (f File) Or(g File) File { return File{f.a | g.a, f.b | g.b, f.c | g.c, f.d | g.d} }

// Without returns the difference.
func (f File) Without(g File) File { return File{f.a &^ g.a, f.b &^ g.b, f.c &^ g.c, f.d &^ g.d} }

// Empty reports whether f has no member.
func (f File) Empty() bool { return f.a|f.b|f.c|f.d == 0 }

// Count returns the number of members.
func (f File) Count() int {
	return bits.OnesCount64(f.a) + bits.OnesCount64(f.b) + bits.OnesCount64(f.c) + bits.OnesCount64(f.d)
}

// Lowest returns the lowest member of a set that is not empty.
func (f File) Lowest() isa.Reg {
	switch {
	case f.a != 0:
		return isa.Reg(bits.TrailingZeros64(f.a))
	case f.b != 0:
		return isa.Reg(64 + bits.TrailingZeros64(f.b))
	case f.c != 0:
		return isa.Reg(128 + bits.TrailingZeros64(f.c))
	}
	return isa.Reg(192 + bits.TrailingZeros64(f.d))
}

// Rest returns f without its lowest member.
func (f File) Rest() File {
	switch {
	case f.a != 0:
		f.a &= f.a - 1
	case f.b != 0:
		f.b &= f.b - 1
	case f.c != 0:
		f.c &= f.c - 1
	default:
		f.d &= f.d - 1
	}
	return f
}

// End returns one more than the highest member, or 0.
func (f File) End() int {
	switch {
	case f.d != 0:
		return 192 + bits.Len64(f.d)
	case f.c != 0:
		return 128 + bits.Len64(f.c)
	case f.b != 0:
		return 64 + bits.Len64(f.b)
	}
	return bits.Len64(f.a)
}

// Runs returns the multiples of align, which is 1, 2 or 4, at which size members in a row begin. size is at most 64.
func (f File) Runs(size, align int) File {
	for have := 1; have < size; {
		n := uint(min(have, size-have))
		f = f.And(File{f.a>>n | f.b<<(64-n), f.b>>n | f.c<<(64-n), f.c>>n | f.d<<(64-n), f.d >> n})
		have += int(n)
	}
	return f.And(Repeat([...]uint64{1: ^uint64(0), 2: 0x5555555555555555, 4: 0x1111111111111111}[align]))
}

// Has reports whether f has an index, which may be out of range.
func (f File) Has(i isa.Reg) bool {
	var word uint64
	switch i >> 6 {
	case 0:
		word = f.a
	case 1:
		word = f.b
	case 2:
		word = f.c
	case 3:
		word = f.d
	}
	return word>>(i&63)&1 != 0
}
