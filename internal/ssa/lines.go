package ssa

import (
	"cmp"
	"slices"
)

// SourceLine is a place in the program that the IR was made from, as !dbg gives it.
type SourceLine struct {
	File         string // with its directory, if that is known
	Line, Column uint32 // from 1; the column may be 0
}

// LineEntry gives the source line of the instruction at Pos.
type LineEntry struct {
	SourceLine
	Pos Pos
}

// SourceLine returns the line of the instruction at pos, if it has one. For inlined code it is the callee's.
func (m *Module) SourceLine(pos Pos) (SourceLine, bool) {
	i, ok := slices.BinarySearchFunc(m.Lines, pos, func(e LineEntry, pos Pos) int { return cmp.Compare(e.Pos, pos) })
	if !ok {
		return SourceLine{}, false
	}
	return m.Lines[i].SourceLine, true
}
