package asm

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/gcn/syntax"
)

const (
	maxSections = 1 << 16
	maxAlignLog = 16
	nop         = 0xbf800000 // s_nop 0 on every generation
)

// A section collects what the text puts under one name. Those of one kind are joined at the end.
type section struct {
	name   string
	number int
	kind   codeobj.Section // Undefined for one that is not loaded, and so left out
	bytes  []byte
	size   int64
	align  int64
	start  int64 // within its kind, once joined
}

func (a *assembler) here() syntax.Address {
	return syntax.Address{Section: a.section.number, Offset: a.section.size}
}

// enter makes the section with this name the current one. kind counts if it is new.
func (a *assembler) enter(name string, kind codeobj.Section) {
	i := slices.IndexFunc(a.sections, func(s *section) bool { return s.name == name })
	if i < 0 {
		if i = len(a.sections); i == maxSections {
			a.failf("there are more than %d sections", maxSections)
		}
		a.sections = append(a.sections, &section{name: name, number: i + 1, kind: kind, align: 1})
	}
	a.section = a.sections[i]
}

// namedSection reads the operands of .section. The flags decide its kind, or else its name does.
func (a *assembler) namedSection(c *scan.Cursor) {
	var name string
	if c.Sees(`"`) {
		name = c.Name()
	} else if name, _, _ = strings.Cut(c.Rest(), ","); name == "" {
		c.Unexpected("the name of a section")
	} else {
		c.Skip(len(name))
		name = strings.TrimSpace(name)
	}
	kind := codeobj.Undefined
	for s := codeobj.Text; s <= codeobj.BSS; s++ {
		if strings.HasPrefix(name+".", s.String()+".") {
			kind = s
		}
	}
	if c.Accept(",") && c.Sees(`"`) {
		switch flags := c.Quoted(); {
		case !strings.Contains(flags, "a"):
		case strings.Contains(flags, "x"):
			kind = codeobj.Text
		case strings.Contains(c.Rest(), "nobits"):
			kind = codeobj.BSS
		case strings.Contains(flags, "w"):
			kind = codeobj.Data
		default:
			kind = codeobj.ROData
		}
	}
	c.Skip(len(c.Rest()))
	a.enter(name, kind)
}

// describesSource reports whether a section only helps debuggers and linkers, so that the code is the same
// without it.
func (s *section) describesSource() bool {
	return strings.HasPrefix(s.name, ".debug_") || s.name == ".comment" || s.name == ".stack_sizes"
}

// emit appends data, the given number of times.
func (a *assembler) emit(data []byte, times int64) {
	s, n := a.section, int64(len(data))*times
	switch {
	case n == 0:
	case s.kind == codeobj.Undefined && !s.describesSource() && s.name != configSection:
		a.failf("section %.60q would not be loaded, and cannot be written: use .text, .rodata, .data or .bss", s.name)
	case s.kind == codeobj.BSS && len(bytes.Trim(data, "\x00")) > 0:
		a.failf("section %.60q can hold only zeros", s.name)
	case s.kind == codeobj.BSS:
		s.size += n
	case a.size+n > codeobj.MaxImageSize:
		a.failf("the code and data take more than %d bytes", codeobj.MaxImageSize)
	case times == 1:
		s.bytes, s.size, a.size = append(s.bytes, data...), s.size+n, a.size+n
	default:
		s.bytes, s.size, a.size = append(s.bytes, bytes.Repeat(data, int(times))...), s.size+n, a.size+n
	}
}

func littleEndian(n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:size]
}

func fits(n int64, size int) bool { return size == 8 || n >= -1<<(8*size-1) && n < 1<<(8*size) }

// value reads a number of size bytes that is known by now.
func (a *assembler) value(c *scan.Cursor, size int) []byte {
	start, n := c.Pos(), a.Now(c)
	if !fits(n, size) {
		c.Fail(start, "%d does not fit in %d bits", n, 8*size)
	}
	return littleEndian(n, size)
}

// count reads a number from 0 to limit that is known by now.
func (a *assembler) count(c *scan.Cursor, limit int64) int64 {
	start, n := c.Pos(), a.Now(c)
	if n < 0 || n > limit {
		c.Fail(start, "%d is out of range: it must be from 0 to %d", n, limit)
		return 0
	}
	return n
}

func (a *assembler) integers(c *scan.Cursor, size int) {
	for more := !c.AtEnd(); more; more = c.Accept(",") {
		start, e := c.Pos(), c.Expr()
		if e.Kind == scan.Number && !fits(e.Number, size) {
			c.Fail(start, "%d does not fit in %d bits", e.Number, 8*size)
		} else if e.Kind != scan.Number && a.section.kind == codeobj.BSS {
			c.Fail(start, "section %.60q can hold only zeros", a.section.name)
		} else if e.Kind != scan.Number && a.section.kind != codeobj.Undefined {
			a.fixups = append(a.fixups, fixup{a.section, a.section.size, size, datum, e})
		}
		a.emit(littleEndian(e.Number, size), 1)
	}
}

func (a *assembler) floats(c *scan.Cursor, size int) {
	for more := !c.AtEnd(); more; more = c.Accept(",") {
		start := c.Pos()
		value, ok := c.Float()
		if !ok {
			value = float64(c.Int())
		}
		word := math.Float64bits(value)
		if size == 4 {
			if word = uint64(math.Float32bits(float32(value))); math.IsInf(float64(float32(value)), 0) {
				c.Fail(start, "the number is too large for a float")
			}
		}
		a.emit(littleEndian(int64(word), size), 1)
	}
}

func (a *assembler) strings(c *scan.Cursor, terminator string) {
	for more := !c.AtEnd(); more; more = c.Accept(",") {
		a.emit([]byte(c.Quoted()+terminator), 1)
	}
}

// fill reads a count, a size if sized, and a value.
func (a *assembler) fill(c *scan.Cursor, sized bool) {
	times, size := a.count(c, 1<<40), 1
	if sized && c.Accept(",") {
		size = int(a.count(c, 8))
	}
	data := make([]byte, size)
	if c.Accept(",") && size > 0 {
		data = a.value(c, size)
	}
	a.emit(data, times)
}

// alignment reads an alignment, in bytes or as a power of two.
func (a *assembler) alignment(c *scan.Cursor, inBytes bool) int64 {
	if !inBytes {
		return 1 << a.count(c, maxAlignLog)
	}
	start, n := c.Pos(), max(a.count(c, 1<<maxAlignLog), 1)
	if bits.OnesCount64(uint64(n)) != 1 {
		c.Fail(start, "the alignment must be a power of two")
	}
	return n
}

// align reads an alignment, then optionally a filler of size bytes and the most bytes to add.
func (a *assembler) align(c *scan.Cursor, inBytes bool, size int) {
	to, limit := a.alignment(c, inBytes), int64(math.MaxInt64)
	var filler []byte
	if c.Accept(",") && !c.Sees(",") {
		filler = a.value(c, size)
	}
	if c.Accept(",") {
		limit = a.Now(c)
	}
	if -a.section.size&(to-1) <= limit {
		a.pad(to, filler)
	}
}

// pad moves to a multiple of to. With no filler, code gets s_nop and data zeros.
func (a *assembler) pad(to int64, filler []byte) {
	a.section.align = max(a.section.align, to)
	if filler == nil {
		filler = defaultFiller(a.section.kind)
	}
	gap := -a.section.size & (to - 1)
	a.emit([]byte{0}, gap%int64(len(filler)))
	a.emit(filler, gap/int64(len(filler)))
}

func defaultFiller(kind codeobj.Section) []byte {
	if kind == codeobj.Text {
		return littleEndian(nop, 4)
	}
	return []byte{0}
}

// join puts the sections of each kind one after another.
func (a *assembler) join() {
	for _, s := range a.sections {
		if s.kind == codeobj.Undefined {
			continue
		}
		out := &a.out.Sections[s.kind]
		end := int64(len(out.Bytes)) + int64(out.Zeros)
		s.start = end + -end&(s.align-1)
		out.Align = max(out.Align, uint64(s.align))
		if s.kind == codeobj.BSS {
			out.Zeros = uint64(s.start + s.size)
			continue
		}
		if s.start+s.size > codeobj.MaxImageSize {
			a.failf("the code and data take more than %d bytes", codeobj.MaxImageSize)
			return
		}
		filler := defaultFiller(s.kind)
		for at := end; at < s.start; at++ {
			out.Bytes = append(out.Bytes, filler[int(at)%len(filler)])
		}
		out.Bytes = append(out.Bytes, s.bytes...)
	}
}
