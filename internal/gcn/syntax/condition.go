package syntax

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// A condition is an .if that has not ended.
type condition struct {
	place  scan.Place
	active bool // its lines are being assembled
	done   bool // no later branch may be
}

// comparisons gives the operator with which each directive compares its expression to zero.
var comparisons = [...][2]string{
	{".if", "!="}, {".elseif", "!="}, {".ifne", "!="}, {".ifeq", "=="}, {".ifgt", ">"}, {".ifge", ">="}, {".iflt", "<"}, {".ifle", "<="},
}

// conditional reports whether the line at c is a conditional directive or is switched off by one.
func (r *Reader) conditional(c *scan.Cursor) bool {
	start, word, n := c.Pos(), c.PeekWord(), len(r.conditions)
	skipping := n > 0 && !r.conditions[n-1].active
	switch {
	case strings.HasPrefix(word, ".if") && !strings.HasPrefix(c.Rest()[len(word):], ":"):
		active := !skipping && r.test(c)
		r.conditions = append(r.conditions, condition{c.Place(start), active, active || skipping})
	case word != ".else" && word != ".elseif" && word != ".endif":
		if !skipping {
			return false
		}
	case n == 0:
		c.Fail(start, "%s has no .if", word)
	case word == ".endif":
		r.conditions = r.conditions[:n-1]
	default:
		top := &r.conditions[n-1]
		top.active = !top.done && (word == ".else" || r.test(c))
		top.done = top.done || top.active
	}
	c.Skip(len(c.Rest()))
	return true
}

func (r *Reader) test(c *scan.Cursor) bool {
	defer c.ExpectEnd()
	start, word := c.Pos(), c.Word()
	if i := slices.IndexFunc(comparisons[:], func(pair [2]string) bool { return pair[0] == word }); i >= 0 {
		result, _ := scan.Compute(comparisons[i][1], r.Now(c), 0)
		return result != 0
	}
	switch word {
	case ".ifdef", ".ifndef":
		return r.Defined(c.Name()) == (word == ".ifdef")
	case ".ifb", ".ifnb":
		return (len(splitArguments(c, false)) == 0) == (word == ".ifb")
	case ".ifc", ".ifnc":
		texts := append(splitArguments(c, false), "", "")
		return (texts[0] == texts[1]) == (word == ".ifc")
	}
	c.Fail(start, "unknown directive %.60s", word)
	return false
}

// Now reads an expression that must be a number with the symbols defined so far.
func (r *Reader) Now(c *scan.Cursor) int64 {
	e := c.Expr()
	if c.Failed() {
		return 0
	}
	n, err := r.Int(e)
	r.Fail(err)
	return n
}
