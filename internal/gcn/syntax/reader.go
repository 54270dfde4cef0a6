// Package syntax reads assembly text in LLVM's syntax as far as it is the same in a file and in inline
// assembly: comments, labels, symbols, macros, repetition and conditions.
package syntax

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// Limits on what macros and repetitions may expand to.
const (
	maxExpandedLines = 1 << 22
	maxExpandedBytes = 1 << 27
	maxNesting       = 64
)

type line struct {
	text   string
	number int
}

// A frame is a run of lines being read: the source, or an expansion.
type frame struct {
	lines      []line
	next       int
	repeats    int64 // further times
	conditions int   // open when it began
}

// A Reader hands out the statements that are instructions or directives that it does not know itself.
// It stops at the first fault, whether its own or one noted in a statement's cursor.
type Reader struct {
	Symbols
	// InSettings says that "name = value" is a line of a block, and no assignment.
	InSettings bool

	here       func() Address
	frames     []frame
	cursor     scan.Cursor
	err        *scan.Error
	comment    *scan.Place // where an open /* began
	conditions []condition
	macros     map[string]*macro

	invocations, expandedLines, expandedBytes int
}

// NewReader returns a reader of text. here says where the next byte will go.
func NewReader(text string, here func() Address) *Reader {
	text = strings.TrimPrefix(text, "\ufeff")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for text := range strings.Lines(text) {
		lines = append(lines, line{strings.TrimRight(text, "\r\n"), len(lines) + 1})
	}
	r := &Reader{here: here, frames: []frame{{lines: lines}}}
	r.cursor.Symbol = r.resolve
	return r
}

// Fail stops the reader with err, unless it has stopped.
func (r *Reader) Fail(err *scan.Error) {
	if r.err == nil {
		r.err = err
	}
}

// Err returns the fault that stopped the reader, or nil.
func (r *Reader) Err() *scan.Error {
	r.Fail(r.cursor.Err())
	return r.err
}

// Next returns a cursor at the next statement, or nil at the end or after a fault. The statement before
// must have been read to its end. The cursor is the same each time.
func (r *Reader) Next() *scan.Cursor {
	for c := &r.cursor; r.advance(); {
		if r.isPlain(c) {
			return c
		} else if r.conditional(c) {
			continue
		}
		for r.label(c) {
		}
		if !c.AtEnd() && !r.assignment(c) && !r.expand(c) {
			return c
		}
	}
	if r.comment != nil {
		r.Fail(r.comment.Errorf("the comment has no end"))
	}
	if n := len(r.conditions); n > 0 {
		r.Fail(r.conditions[n-1].place.Errorf("the condition has no .endif"))
	}
	return nil
}

// isPlain reports whether c is at an instruction with no label, as most lines are.
func (r *Reader) isPlain(c *scan.Cursor) bool {
	ahead := *c
	word := ahead.Word()
	return word != "" && word[0] != '.' && len(r.conditions) == 0 && r.macros[word] == nil && !ahead.Sees(":") && !ahead.Sees("=")
}

// advance puts the cursor on the next line.
func (r *Reader) advance() bool {
	r.cursor.ExpectEnd()
	if r.Err() != nil {
		return false
	}
	l, ok := r.line()
	r.cursor = scan.Cursor{Text: r.uncomment(l), Line: l.number, Symbol: r.cursor.Symbol}
	return ok
}

func (r *Reader) line() (line, bool) {
	for len(r.frames) > 0 && r.err == nil {
		f := &r.frames[len(r.frames)-1]
		switch {
		case f.next < len(f.lines):
			f.next++
			return f.lines[f.next-1], true
		case f.repeats > 0:
			f.repeats, f.next = f.repeats-1, 0
		default:
			r.frames = r.frames[:len(r.frames)-1]
		}
	}
	return line{}, false
}

// uncomment cuts a line at a comment, and blanks those between /* and */ so that columns stay.
func (r *Reader) uncomment(l line) string {
	if r.comment == nil && strings.HasPrefix(strings.TrimLeft(l.text, " \t"), "#") {
		return ""
	}
	// Most lines have neither a string nor a slash before their comment.
	if code, _, _ := strings.Cut(l.text, ";"); r.comment == nil && strings.IndexByte(code, '/') < 0 && strings.IndexByte(code, '"') < 0 {
		return code
	}
	var out strings.Builder
	column, quoted, skip := 0, false, 0
	for i, c := range l.text {
		column++
		switch rest := l.text[i:]; {
		case skip > 0:
			skip--
			if !quoted {
				c = ' '
			}
		case r.comment != nil:
			if c = ' '; strings.HasPrefix(rest, "*/") {
				r.comment, skip = nil, 1
			}
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			skip = 1
		case quoted:
		case c == ';' || strings.HasPrefix(rest, "//"):
			return out.String()
		case strings.HasPrefix(rest, "/*"):
			r.comment, skip, c = &scan.Place{Line: l.number, Column: column}, 1, ' '
		}
		if c == '\ufffd' && !strings.HasPrefix(l.text[i:], "\ufffd") {
			out.WriteByte(l.text[i]) // not UTF-8, but perhaps data in a string
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

// Block returns the lines up to the directive end as they are, comments and all. opened is the place of
// the directive that began the block.
func (r *Reader) Block(opened scan.Place, end string) string {
	r.cursor.ExpectEnd()
	var text strings.Builder
	for l, ok := r.line(); ok; l, ok = r.line() {
		if c := (scan.Cursor{Text: l.text}); c.PeekWord() == end {
			return text.String()
		}
		text.WriteString(l.text + "\n")
	}
	r.Fail(opened.Errorf("the block has no %s", end))
	return ""
}

// label moves past a label, if one comes next, and defines it.
func (r *Reader) label(c *scan.Cursor) bool {
	ahead, start := *c, c.Pos()
	name := ahead.Word()
	if name == "" && ahead.Sees(`"`) {
		name = ahead.Name()
	} else if name != "" && strings.Trim(name, "0123456789") == "" && ahead.Sees(":") {
		name = r.numbered(name, 1)
	}
	if name == "" || !ahead.Accept(":") {
		return false
	}
	*c = ahead
	r.Fail(r.Define(name, r.here(), c.Place(start)))
	return true
}

// assignment reads "name = value" and the directives that mean the same.
func (r *Reader) assignment(c *scan.Cursor) bool {
	ahead, start := *c, c.Pos()
	name := ahead.Word()
	switch {
	case name == ".set" || name == ".equ" || name == ".equiv":
		again := name != ".equiv"
		start, name = ahead.Pos(), ahead.Name()
		if ahead.Expect(","); !again && r.Defined(name) {
			ahead.Fail(start, "%.60q is already defined", name)
		}
	case name == "" || r.InSettings || !ahead.Accept("="):
		return false
	}
	*c = ahead
	if value := c.Expr(); !c.Failed() {
		r.Fail(r.Assign(name, value, c.Place(start)))
	}
	return true
}

// resolve gives a name the meaning that it has at this point of the text.
func (r *Reader) resolve(name string) *scan.Expr {
	switch {
	case name == ".":
		name = r.numbered(".", 1)
		r.Fail(r.Define(name, r.here(), scan.Place{}))
	case scan.IsLocalReference(name) && strings.HasSuffix(name, "b"):
		name = r.numbered(name[:len(name)-1], 0)
	case scan.IsLocalReference(name):
		number := name[:len(name)-1]
		name = r.numbered(number, 1)
		r.numbered(number, -1)
	default:
		return r.current(name)
	}
	return &scan.Expr{Kind: scan.Symbol, Name: name}
}
