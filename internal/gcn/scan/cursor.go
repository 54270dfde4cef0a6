// Package scan reads the words, numbers and expressions of one statement of assembly text.
package scan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Place is a position in the source. Lines and columns count from 1, columns in characters.
type Place struct{ Line, Column int }

// An Error is a fault at some place in the source.
type Error struct {
	Place
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Reason) }

// Errorf returns an error at p.
func (p Place) Errorf(format string, args ...any) *Error {
	return &Error{p, fmt.Sprintf(format, args...)}
}

// A Cursor moves along one line that has no comments. It keeps the first fault, after which it is at the
// end and every method returns zero. To try an alternative, copy it.
type Cursor struct {
	Text string
	Line int
	// Symbol returns what a name means at this point, or nil to leave it for later. It may be nil.
	Symbol func(name string) *Expr

	pos      int
	failedAt int
	format   string // of the fault; a failed alternative never needs it filled in
	args     []any
	depth    int
}

// Pos returns the position of the next token.
func (c *Cursor) Pos() int {
	for c.pos < len(c.Text) && (c.Text[c.pos] == ' ' || c.Text[c.pos] == '\t') {
		c.pos++
	}
	return c.pos
}

// Place returns the place of a position.
func (c *Cursor) Place(pos int) Place { return Place{c.Line, utf8.RuneCountInString(c.Text[:pos]) + 1} }

// Fail notes a fault at a position, unless there is one already.
func (c *Cursor) Fail(pos int, format string, args ...any) {
	if !c.Failed() {
		c.failedAt, c.format, c.args = pos, format, args
	}
	c.pos = len(c.Text)
}

// Failed reports whether there has been a fault.
func (c *Cursor) Failed() bool { return c.format != "" }

// FailedAt returns the position of the fault.
func (c *Cursor) FailedAt() int { return c.failedAt }

// Err returns the fault, or nil.
func (c *Cursor) Err() *Error {
	if !c.Failed() {
		return nil
	}
	return c.Place(c.failedAt).Errorf(c.format, c.args...)
}

// Rest returns the text from the next token on.
func (c *Cursor) Rest() string { return c.Text[c.Pos():] }

// Skip moves n bytes into Rest.
func (c *Cursor) Skip(n int) { c.pos = min(c.Pos()+n, len(c.Text)) }

// AtEnd reports whether no token is left.
func (c *Cursor) AtEnd() bool { return c.Rest() == "" }

// Sees reports whether Rest starts with text.
func (c *Cursor) Sees(text string) bool { return strings.HasPrefix(c.Rest(), text) }

// Accept moves past text if Rest starts with it.
func (c *Cursor) Accept(text string) bool {
	found := c.Sees(text)
	if found {
		c.pos += len(text)
	}
	return found
}

// Expect moves past text, which must come next.
func (c *Cursor) Expect(text string) {
	if !c.Accept(text) {
		c.Unexpected(strconv.Quote(text))
	}
}

// ExpectEnd fails if a token is left.
func (c *Cursor) ExpectEnd() {
	if !c.AtEnd() {
		c.Unexpected("the end of the line")
	}
}

// Unexpected fails because the next token is not what is wanted.
func (c *Cursor) Unexpected(wanted string) {
	rest := c.Rest()
	if rest == "" {
		c.Fail(c.pos, "expected %s before the end of the line", wanted)
		return
	}
	_, n := utf8.DecodeRuneInString(rest)
	c.Fail(c.pos, "expected %s, found %.40q", wanted, rest[:max(n, wordLength(rest))])
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// wordLength returns how many bytes at the start of text can be part of a name.
func wordLength(text string) int {
	for i := range len(text) {
		if b := text[i]; !isDigit(b) && (b|0x20 < 'a' || b|0x20 > 'z') && b != '_' && b != '.' && b != '$' && b < utf8.RuneSelf {
			return i
		}
	}
	return len(text)
}

// PeekWord returns the name or number that comes next, or "".
func (c *Cursor) PeekWord() string {
	rest := c.Rest()
	return rest[:wordLength(rest)]
}

// Word moves past the name or number that comes next and returns it.
func (c *Cursor) Word() string {
	word := c.PeekWord()
	c.pos += len(word)
	return word
}

// AcceptWord moves past word if it is the whole of the next token.
func (c *Cursor) AcceptWord(word string) bool { return c.PeekWord() == word && c.Accept(word) }

// AcceptCall moves past word and an opening parenthesis, if both come next.
func (c *Cursor) AcceptCall(word string) bool {
	start := c.Pos()
	if c.AcceptWord(word) && c.Accept("(") {
		return true
	}
	c.pos = start
	return false
}

// Name reads a symbol's name, which may be in quotes.
func (c *Cursor) Name() string {
	if start := c.Pos(); c.Sees(`"`) {
		name := c.Quoted()
		if name == "" || strings.Contains(name, "\x00") {
			c.Fail(start, "a name cannot be empty or contain a zero byte")
		}
		return name
	}
	if word := c.PeekWord(); word == "" || isDigit(word[0]) {
		c.Unexpected("a name")
	}
	return c.Word()
}

// Quoted reads a string in double quotes, with C's escapes.
func (c *Cursor) Quoted() string {
	start := c.Pos()
	c.Expect(`"`)
	var text []byte
	for c.pos < len(c.Text) {
		b := c.Text[c.pos]
		if c.pos++; b == '"' {
			return string(text)
		} else if b == '\\' && c.pos < len(c.Text) {
			b = c.escape()
		}
		text = append(text, b)
	}
	c.Fail(start, "the string has no closing quote")
	return ""
}

func (c *Cursor) escape() byte {
	start, rest := c.pos-1, c.Text[c.pos:]
	if i := strings.IndexByte(`abfnrtv\"'`, rest[0]); i >= 0 {
		c.pos++
		return "\a\b\f\n\r\t\v\\\"'"[i]
	}
	digits, base, limit := "01234567", 8, 3
	if rest[0] == 'x' {
		digits, base, limit, rest = "0123456789abcdefABCDEF", 16, 2, rest[1:]
		c.pos++
	}
	n := min(len(rest)-len(strings.TrimLeft(rest, digits)), limit)
	c.pos += n
	b, err := strconv.ParseUint(rest[:n], base, 8)
	if err != nil {
		c.Fail(start, "unknown escape in a string")
	}
	return byte(b)
}

// Float moves past a number with a point or an exponent, and its sign, if one comes next.
func (c *Cursor) Float() (float64, bool) {
	start := c.Pos()
	sign := 1.0
	if c.Accept("-") {
		sign = -1
	}
	rest := c.Rest()
	n := wordLength(rest)
	if n > 0 && (isDigit(rest[0]) || rest[0] == '.') {
		exponent := "eE"
		if strings.HasPrefix(rest, "0x") {
			exponent = "pP"
		}
		if n < len(rest) && strings.IndexByte(exponent, rest[n-1]) >= 0 && (rest[n] == '-' || rest[n] == '+') {
			n += 1 + wordLength(rest[n+1:])
		}
		if strings.ContainsAny(rest[:n], "."+exponent) {
			if value, err := strconv.ParseFloat(rest[:n], 64); err == nil {
				c.pos += n
				return sign * value, true
			}
		}
	}
	c.pos = start
	return 0, false
}
