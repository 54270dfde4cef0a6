// Package isa describes the instructions of the R600 family: R600, R700, Evergreen and Cayman.
//
// A [Program] is a list of control flow instructions, some of which run a clause: fetches, or bundles of ALU instructions
// that issue together. A [Set] is the instruction set of one chip. It encodes, decodes, checks and prints programs.
package isa

import "github.com/wavec/wavec/internal/chip"

// Family is a group of chips with the same encodings and units.
type Family uint8

// The families. Northern Islands, Cayman apart, belongs to Evergreen.
const (
	R600 Family = iota
	R700
	Evergreen
	Cayman
	numFamilies
)

// The limits of every chip.
const (
	NumGPRs      = 128 // of which a driver may set the last four aside as clause temporaries
	MaxALUSlots  = 128 // 8-byte words in an ALU clause, literals included
	MaxLiterals  = 4   // in a bundle
	ConstantLine = 16  // constants of four dwords in a line of the constant cache
)

// Set is the instruction set of one chip.
type Set struct {
	chip   *chip.R600
	family Family
}

// For returns the instruction set of c.
func For(c *chip.R600) Set {
	s := Set{chip: c, family: Evergreen}
	switch {
	case c.Has(chip.CaymanISA):
		s.family = Cayman
	case c.Gen() == chip.R600Gen:
		s.family = R600
	case c.Gen() == chip.R700:
		s.family = R700
	}
	return s
}

// Family returns the chip's family.
func (s Set) Family() Family { return s.family }

// Units returns where op runs on this chip.
func (s Set) Units(op Op) Units {
	if op == FMA && !s.chip.Has(chip.FMA) {
		return NoUnit
	}
	return placements[op.Info().placement][s.family]
}

// Has reports whether the chip has op.
func (s Set) Has(op Op) bool { return s.Units(op) != NoUnit }

// MaxFetches returns how many instructions a fetch clause can hold.
func (s Set) MaxFetches() int {
	if s.chip.Has(chip.Fetch16) {
		return 16
	}
	return 8
}

// Depth is what the control flow stack holds.
type Depth struct{ Loops, Pushes int }

// entryElements is how many pushes take the room of one entry when the stack size is declared.
const entryElements = 4

// loopElements returns how many pushes take the room of a loop.
func (s Set) loopElements() int {
	if s.chip.WaveSize() < 64 {
		return 2 * entryElements
	}
	return entryElements
}

// StackElements returns the room that d takes, in pushes, with the elements that the hardware sets aside.
func (s Set) StackElements(d Depth) int {
	n := d.Loops*s.loopElements() + d.Pushes
	switch {
	case s.family == Cayman && n > 0, s.family < Evergreen && d.Pushes > 0:
		return n + 2
	case s.family == Evergreen && d.Pushes > 0:
		return n + 1
	}
	return n
}

// StackSize returns a stack size, for SQ_PGM_RESOURCES, that is safe at depth d. Mesa and LLVM differ, and this is the larger.
func (s Set) StackSize(d Depth) int {
	n := s.StackElements(d)
	if s.chip.Gen() == chip.NorthernIslands && s.family != Cayman && d.Loops > 0 && d.Pushes > 1 {
		n++
	}
	return (n + entryElements - 1) / entryElements
}

// SplitsPush reports whether, from depth d, ALUPushBefore is unsafe by the rule of either Mesa or LLVM, and must be written
// as Push and RunALU.
func (s Set) SplitsPush(d Depth) bool {
	if s.family == Cayman {
		return d.Loops > 1
	}
	d.Pushes++
	row := s.loopElements()
	return s.chip.Has(chip.CFALUBug) && (d.Pushes+min(d.Loops, 1) >= row || s.StackElements(d)%row <= 1)
}
