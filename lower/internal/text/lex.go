package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wavec/wavec/internal/ssa"
)

// kind classifies a token. A punctuation mark is its own kind.
type kind byte

const (
	end       kind = iota
	word           // a keyword or a type
	integer        // with its sign
	float          // also any number in hexadecimal
	quoted         // a string; the text is still escaped
	label          // without its colon
	local     kind = '%'
	global    kind = '@'
	metadata  kind = 'M' // !name or !1; a lone ! is punctuation
	attrGroup kind = '#' // also a debug record
	comdat    kind = '$'
)

// token is the lexer's whole state, so restoring one goes back to it.
type token struct {
	text       string // without any sigil or quotes
	start, end int
	kind       kind
	numbered   bool // a name of digits that is not in quotes
}

// inName marks the bytes that a name may have without quotes.
var inName = [256]bool{
	'-': true, '$': true, '.': true, '_': true,
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'a': true, 'b': true, 'c': true, 'd': true, 'e': true, 'f': true, 'g': true, 'h': true, 'i': true, 'j': true, 'k': true, 'l': true, 'm': true,
	'n': true, 'o': true, 'p': true, 'q': true, 'r': true, 's': true, 't': true, 'u': true, 'v': true, 'w': true, 'x': true, 'y': true, 'z': true,
	'A': true, 'B': true, 'C': true, 'D': true, 'E': true, 'F': true, 'G': true, 'H': true, 'I': true, 'J': true, 'K': true, 'L': true, 'M': true,
	'N': true, 'O': true, 'P': true, 'Q': true, 'R': true, 'S': true, 'T': true, 'U': true, 'V': true, 'W': true, 'X': true, 'Y': true, 'Z': true,
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// seek reads the token that starts at or after an offset.
func (p *parser) seek(offset int) {
	p.tok.end = offset
	p.next()
}

// resume goes back to a token, after the text from start on has been read out of turn.
func (p *parser) resume(at token, start int) {
	p.Spend(p.tok.end - start)
	p.tok = at
}

func (p *parser) next() {
	src, i := p.src, p.tok.end
	for i < len(src) && (src[i] == ' ' || src[i] == '\n') {
		i++
	}
	t := &p.tok
	t.start, t.numbered = i, false
	if i == len(src) {
		t.kind, t.text, t.end = end, "", i
		return
	}
	switch c := src[i]; c {
	case ',', '=', '*', '(', ')', '[', ']', '{', '}', '<', '>', '|', '^', ':':
		t.kind, t.text, t.end = kind(c), "", i+1
	case '%', '@', '#', '$':
		t.kind = kind(c)
		p.name(i + 1)
	case '!':
		t.kind, t.text, t.end = '!', "", i+1
		if i+1 < len(src) && inName[src[i+1]] {
			t.kind = metadata
			p.name(i + 1)
		}
	case '"':
		t.kind = quoted
		p.name(i)
		p.maybeLabel()
	case ';', '\t', '\r', '/':
		p.seek(p.afterSpace(i))
	default:
		p.bare(i)
	}
}

// afterSpace skips white space and comments.
func (p *parser) afterSpace(i int) int {
	for i < len(p.src) {
		switch p.src[i] {
		case ' ', '\n', '\t', '\r':
			i++
		case ';':
			i = p.lineEnd(i)
		case '/':
			if !strings.HasPrefix(p.src[i:], "/*") || !strings.Contains(p.src[i+2:], "*/") {
				p.failAt(i, "a stray / or a comment that does not end")
			}
			i = p.after(i+2, "*/")
		default:
			return i
		}
	}
	return i
}

// lineEnd returns where a line ends, by either character. It looks a little way at a time, as one may never come.
func (p *parser) lineEnd(i int) int {
	const step = 128
	for ; i < len(p.src); i += step {
		ahead := p.src[i:min(i+step, len(p.src))]
		feed := strings.IndexByte(ahead, '\n')
		if feed >= 0 {
			ahead = ahead[:feed]
		}
		if n := strings.IndexByte(ahead, '\r'); n >= 0 || feed >= 0 {
			return i + int(min(uint(n), uint(feed)))
		}
	}
	return len(p.src)
}

// after returns the offset that follows the next s, or the end of the source.
func (p *parser) after(i int, s string) int {
	if n := strings.Index(p.src[i:], s); n >= 0 {
		return i + n + len(s)
	}
	return len(p.src)
}

func (p *parser) nameEnd(i int) int {
	src := p.src
	for i < len(src) && inName[src[i]] {
		i++
	}
	return i
}

// name reads what follows a sigil.
func (p *parser) name(i int) {
	t := &p.tok
	if i < len(p.src) && p.src[i] == '"' {
		n := strings.IndexByte(p.src[i+1:], '"')
		if n < 0 {
			p.failAt(i, "a string does not end")
		}
		t.text, t.end = p.src[i+1:i+1+n], i+n+2
		if t.kind != quoted {
			t.text = unescape(t.text)
		}
		return
	}
	t.end = p.nameEnd(i)
	for t.kind == metadata && t.end < len(p.src) && p.src[t.end] == '\\' {
		t.end = p.nameEnd(t.end + 1)
	}
	if t.text = p.src[i:t.end]; t.text == "" {
		p.failAt(i-1, "a name must follow "+p.src[i-1:i])
	}
	t.numbered = allDigits(t.text)
}

func (p *parser) maybeLabel() bool {
	t := &p.tok
	if t.end == len(p.src) || p.src[t.end] != ':' {
		return false
	}
	if t.kind == quoted {
		t.text = unescape(t.text)
	}
	t.kind, t.numbered = label, t.kind != quoted && allDigits(t.text)
	t.end++
	return true
}

// bare reads a word, a number or a label.
func (p *parser) bare(i int) {
	t, c := &p.tok, p.src[i]
	if !inName[c] && c != '+' {
		r, _ := utf8.DecodeRuneInString(p.src[i:])
		p.Pos = ssa.Pos(i + 1)
		p.Refuse(fmt.Sprintf("the character %#U cannot stand here", r), "if it is part of a name, put the name in quotes")
	}
	t.kind, t.end = word, p.nameEnd(i+1)
	t.text = p.src[i:t.end]
	if p.maybeLabel() || !isDigit(c) && c != '-' && c != '+' {
		return
	}
	if allDigits(strings.TrimPrefix(t.text, "-")) {
		t.kind = integer
		return
	}
	if strings.HasPrefix(p.src[t.end:], "+") { // in an exponent
		t.end = p.nameEnd(t.end + 1)
	}
	t.kind, t.text = float, p.src[i:t.end]
}

// unescape replaces \\ and \XX.
func unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if x, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(x), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// skipGroup passes the opening bracket that is the current token, and all up to
// its match. It looks only at brackets, quotes and comments, which is many times
// faster than reading tokens.
func (p *parser) skipGroup() {
	open := byte(p.tok.kind)
	closer := ")]}>"[strings.IndexByte("([{<", open)]
	var matters [256]bool
	matters[open], matters[closer], matters['"'], matters[';'], matters['/'] = true, true, true, true, true
	src, depth := p.src, 0
	for i := p.tok.start; i < len(src); i++ {
		for i+8 < len(src) {
			s := src[i : i+8]
			if matters[s[0]] || matters[s[1]] || matters[s[2]] || matters[s[3]] || matters[s[4]] || matters[s[5]] || matters[s[6]] || matters[s[7]] {
				break
			}
			i += 8
		}
		for i+1 < len(src) && !matters[src[i]] {
			i++
		}
		switch src[i] {
		case open:
			depth++
		case closer:
			if depth--; depth == 0 {
				p.seek(i + 1)
				return
			}
		case '"':
			i = p.after(i+1, `"`) - 1
		case ';', '/':
			i = p.afterSpace(i) - 1
		}
	}
	p.fail("this " + string(open) + " is never closed")
}

func (p *parser) pos() ssa.Pos { return ssa.Pos(p.tok.start + 1) }

func (p *parser) failAt(offset int, cause string) {
	p.Pos = ssa.Pos(offset + 1)
	p.Fail("%s", cause)
}

func (p *parser) fail(cause string) { p.failAt(p.tok.start, cause) }

// spelling returns the current token as it was written, for an error.
func (p *parser) spelling() string {
	const longest = 80
	if p.tok.kind == end {
		return "the end of the file"
	}
	return strconv.Quote(p.src[p.tok.start:min(p.tok.end, p.tok.start+longest)])
}

func (p *parser) expected(what string) { p.fail("expected " + what + ", found " + p.spelling()) }

func (p *parser) accept(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

// expect passes a punctuation mark.
func (p *parser) expect(k kind) {
	if p.tok.kind != k {
		p.expected(strconv.Quote(string(k)))
	}
	p.next()
}

func (p *parser) at(keyword string) bool { return p.tok.kind == word && p.tok.text == keyword }

func (p *parser) acceptWord(keyword string) bool { return p.at(keyword) && p.accept(word) }

func (p *parser) expectWord(keyword string) {
	if !p.acceptWord(keyword) {
		p.expected(strconv.Quote(keyword))
	}
}

// take passes a token of a kind, and returns its text.
func (p *parser) take(k kind, what string) string {
	text := p.tok.text
	if !p.accept(k) {
		p.expected(what)
	}
	return text
}

func (p *parser) str() string { return unescape(p.take(quoted, "a string")) }

// decimal returns the number that digits spell, if they are few enough to be sure that it fits.
func decimal(digits string) (n uint64, ok bool) {
	for i := range len(digits) {
		n = n*10 + uint64(digits[i]-'0')
	}
	return n, len(digits) <= 19
}

func (p *parser) count() uint64 {
	n, ok := decimal(p.tok.text)
	if p.tok.kind != integer || !ok || p.tok.text[0] == '-' {
		p.expected("a count")
	}
	p.next()
	return n
}

// more steps through a list that closer ends. It is given how many items have been read.
func (p *parser) more(read int, closer kind) bool {
	if p.accept(closer) {
		return false
	}
	if read > 0 && !p.accept(',') {
		p.expected(`"," or ` + strconv.Quote(string(closer)))
	}
	return true
}
