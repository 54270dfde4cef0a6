package ssa

import (
	"cmp"
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// Place is where something stands in a module's source.
type Place struct {
	File         string // the name that the source was given
	Line, Column int    // counted from 1; 0 for a module built in memory
	Function     string // the function around it, if any
	Instruction  string // its text, or its position in a module built in memory
}

func (p Place) String() string {
	var parts []string
	switch {
	case p.Line > 0:
		parts = append(parts, fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column))
	case p.File != "":
		parts = append(parts, p.File)
	}
	if p.Function != "" {
		parts = append(parts, fmt.Sprintf("in function %.200q", p.Function))
	}
	if p.Line == 0 && p.Instruction != "" {
		parts = append(parts, p.Instruction)
	}
	return strings.Join(parts, ": ")
}

// Error reports IR that is malformed, or that cannot be compiled.
type Error struct {
	Place
	Cause  string
	Remedy string // what to do about it, if that is not plain from the cause
}

func (e *Error) Error() string {
	s := e.Cause
	if place := e.String(); place != "" {
		s = place + ": " + s
	}
	if e.Remedy != "" {
		s += "; " + e.Remedy
	}
	return s
}

// WithRemedy sets the remedy, and returns e.
func (e *Error) WithRemedy(remedy string) *Error {
	e.Remedy = remedy
	return e
}

// Errorf returns an error at pos, which may be 0.
func (m *Module) Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Place: m.Where(pos), Cause: fmt.Sprintf(format, args...)}
}

// Mark names the positions from First up to the next mark, where there is no
// text: a global, or a block and its instructions.
type Mark struct {
	File   string // of a library, if it came from one
	Global string
	Label  string // the block's name, if it has one
	Block  int    // its number plus one; 0 for the global itself
	First  Pos
	IsFunc bool
}

// Where spells out a position. For inlined code it names the function in which the code was written.
func (m *Module) Where(pos Pos) Place {
	if m == nil {
		return Place{}
	}
	switch {
	case pos == 0:
		return Place{File: m.Name}
	case len(m.Marks) > 0 && pos >= m.Marks[0].First:
		return m.marked(pos)
	}
	const longestQuote = 200
	at := min(int(pos-1), len(m.Source))
	start := strings.LastIndexAny(m.Source[:at], "\r\n") + 1
	before, line := m.Source[:start], m.Source[start:]
	if n := strings.IndexAny(line, "\r\n"); n >= 0 {
		line = line[:n]
	}
	p := Place{
		File:        m.Name,
		Line:        1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n"),
		Column:      1 + utf8.RuneCountInString(m.Source[start:at]),
		Instruction: strings.TrimSpace(line[:min(len(line), longestQuote)]),
	}
	for i := range m.Symbols {
		if g := &m.Symbols[i]; g.Func != nil && g.Pos <= pos && pos <= g.End {
			p.Function = g.Name
		}
	}
	return p
}

func (m *Module) marked(pos Pos) Place {
	mark := m.Marks[max(0, sort.Search(len(m.Marks), func(i int) bool { return m.Marks[i].First > pos })-1)]
	p := Place{File: cmp.Or(mark.File, m.Name), Function: mark.Global}
	switch {
	case !mark.IsFunc:
		p.Function, p.Instruction = "", fmt.Sprintf("global %.200q", mark.Global)
	case mark.Block != 0:
		p.Instruction = fmt.Sprintf("block %.200q, instruction %d", cmp.Or(mark.Label, fmt.Sprint("#", mark.Block-1)), pos-mark.First+1)
	}
	return p
}
