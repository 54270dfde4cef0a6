package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

type parameter struct {
	name, preset     string
	required, vararg bool
}

type macro struct {
	parameters []parameter
	body       []line
}

// expand reads a statement that defines or makes more lines, and reports whether c is at one.
func (r *Reader) expand(c *scan.Cursor) bool {
	ahead, start := *c, c.Pos()
	word := ahead.Word()
	m := r.macros[word]
	if m == nil && !slices.Contains([]string{".macro", ".purgem", ".exitm", ".rept", ".rep", ".irp", ".error", ".err"}, word) {
		return false
	}
	*c = ahead
	switch word {
	case ".macro":
		r.defineMacro(c, start)
	case ".purgem":
		delete(r.macros, c.Name())
	case ".exitm":
		if len(r.frames) == 1 {
			c.Fail(start, ".exitm must be within a macro")
		}
		r.conditions = r.conditions[:min(len(r.conditions), r.frames[len(r.frames)-1].conditions)]
		r.frames = r.frames[:len(r.frames)-1]
	case ".rept", ".rep":
		times := c.IntIn(0, maxExpandedLines)
		r.push(c, start, r.body(c, start, ".endr"), times)
	case ".irp":
		each := macro{parameters: []parameter{{name: c.Name()}}}
		c.Accept(",")
		values := splitArguments(c, false)
		each.body = r.body(c, start, ".endr")
		var lines []line
		for _, value := range values {
			lines = r.substitute(lines, &each, []string{value})
		}
		r.push(c, start, lines, 1)
	case ".error", ".err":
		c.Fail(start, "the source asks for an error: %s", c.Rest())
	default:
		r.push(c, start, r.substitute(nil, m, m.arguments(c, start)), 1)
		r.invocations++
	}
	return true
}

func (r *Reader) defineMacro(c *scan.Cursor, start int) {
	name, m := c.Name(), &macro{}
	for c.Accept(","); !c.AtEnd(); c.Accept(",") {
		p := parameter{name: c.Name()}
		if c.Accept(":") {
			if p.required, p.vararg = c.AcceptWord("req"), c.AcceptWord("vararg"); !p.required && !p.vararg {
				c.Unexpected("req or vararg")
			}
		}
		if c.Accept("=") {
			p.preset = argument(c, true)
		}
		m.parameters = append(m.parameters, p)
	}
	if r.macros[name] != nil {
		c.Fail(start, "the macro %.60q is already defined", name)
	} else if r.macros == nil {
		r.macros = map[string]*macro{}
	}
	m.body = r.body(c, start, ".endm")
	r.macros[name] = m
}

// body collects the lines up to the directive end, past blocks of the same kind.
func (r *Reader) body(c *scan.Cursor, start int, end string) (lines []line) {
	c.ExpectEnd()
	depth := 1
	for l, ok := r.line(); ok && !c.Failed(); l, ok = r.line() {
		l.text = r.uncomment(l)
		first := scan.Cursor{Text: l.text}
		switch word := first.PeekWord(); {
		case word == end || word == ".endmacro" && end == ".endm":
			if depth--; depth == 0 {
				return lines
			}
		case end == ".endm" && word == ".macro", end == ".endr" && (word == ".rept" || word == ".rep" || word == ".irp"):
			depth++
		}
		lines = append(lines, l)
	}
	c.Fail(start, "the block has no %s", end)
	return nil
}

func (r *Reader) push(c *scan.Cursor, start int, lines []line, times int64) {
	for _, l := range lines {
		r.expandedBytes += len(l.text) * int(times)
	}
	r.expandedLines += (len(lines) + 1) * int(times)
	switch {
	case len(r.frames) > maxNesting:
		c.Fail(start, "macros and repetitions are nested more than %d deep", maxNesting)
	case r.expandedLines > maxExpandedLines || r.expandedBytes > maxExpandedBytes:
		c.Fail(start, "macros and repetitions expand to more than %d lines or %d bytes", maxExpandedLines, maxExpandedBytes)
	case times > 0:
		r.frames = append(r.frames, frame{lines: lines, repeats: times - 1, conditions: len(r.conditions)})
	}
}

// argument reads up to a comma outside brackets and quotes, or if blanksEnd, a blank that no operator adjoins.
func argument(c *scan.Cursor, blanksEnd bool) string {
	const operators = "+-*/%&|^<>="
	rest, depth, quoted, n := c.Rest(), 0, false, 0
	for ; n < len(rest); n++ {
		b := rest[n]
		if b == '"' {
			quoted = !quoted
		}
		if quoted {
			continue
		}
		depth += strings.Count("([", string(b)) - strings.Count(")]", string(b))
		if depth > 0 {
			continue
		} else if b == ',' {
			break
		}
		if after := strings.TrimLeft(rest[n:], " \t"); blanksEnd && len(after) < len(rest)-n {
			if !strings.ContainsAny(rest[n-1:n]+after[:min(len(after), 1)], operators) {
				break
			}
			n = len(rest) - len(after) - 1
		}
	}
	c.Skip(n)
	text := strings.TrimSpace(rest[:n])
	if len(text) >= 2 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 {
		return text[1 : len(text)-1]
	}
	return text
}

func splitArguments(c *scan.Cursor, blanksEnd bool) (list []string) {
	for ; !c.AtEnd(); c.Accept(",") {
		list = append(list, argument(c, blanksEnd))
	}
	return list
}

// arguments reads the value of each parameter, by position or by name.
func (m *macro) arguments(c *scan.Cursor, start int) []string {
	values := make([]string, len(m.parameters))
	for i := 0; !c.AtEnd(); i++ {
		ahead := *c
		word := ahead.Word()
		if named := slices.IndexFunc(m.parameters, func(p parameter) bool { return p.name == word }); named >= 0 && !ahead.Sees("==") && ahead.Accept("=") {
			*c, i = ahead, named
		}
		switch {
		case i >= len(values):
			c.Fail(c.Pos(), "the macro takes only %d arguments", len(values))
		case m.parameters[i].vararg:
			values[i] = c.Rest()
			c.Skip(len(values[i]))
		default:
			values[i] = argument(c, true)
			c.Accept(",")
		}
	}
	for i, p := range m.parameters {
		if values[i] == "" && p.required {
			c.Fail(start, "the macro needs a value for %s", p.name)
		} else if values[i] == "" {
			values[i] = p.preset
		}
	}
	return values
}

// substitute appends the body of m to lines, with values for \parameter, a count for \@ and nothing for \().
func (r *Reader) substitute(lines []line, m *macro, values []string) []line {
	for _, l := range m.body {
		var out strings.Builder
		for rest := l.text; rest != "" && r.expandedBytes <= maxExpandedBytes; {
			before, after, found := strings.Cut(rest, `\`)
			out.WriteString(before)
			c := scan.Cursor{Text: after}
			word := c.PeekWord()
			i := slices.IndexFunc(m.parameters, func(p parameter) bool { return p.name == word })
			switch rest = after; {
			case i >= 0 && strings.HasPrefix(after, word):
				out.WriteString(values[i])
				rest, r.expandedBytes = after[len(word):], r.expandedBytes+len(values[i])
			case strings.HasPrefix(after, "@"):
				out.WriteString(strconv.Itoa(r.invocations))
				rest = after[1:]
			case strings.HasPrefix(after, "()"):
				rest = after[2:]
			case found:
				out.WriteByte('\\')
			}
		}
		if r.expandedBytes += len(l.text) + 1; r.expandedBytes > maxExpandedBytes {
			break // push reports it
		}
		lines = append(lines, line{out.String(), l.number})
	}
	return lines
}
