package isel

import (
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// A constraint is one entry of inline assembly's list, such as "=&v", "{s[4:5]}", "0" or "~{vcc}".
type constraint struct {
	text                   string
	output, early, clobber bool
	codes                  string      // the letters, of which any may be chosen
	fixed                  isa.Operand // a register named in braces
	tied                   int         // the output whose register an input shares, or -1
}

func parseConstraint(text string) constraint {
	c := constraint{text: text, tied: -1}
	c.codes, c.clobber = strings.CutPrefix(text, "~")
	c.codes, c.output = strings.CutPrefix(c.codes, "=")
	c.codes, c.early = strings.CutPrefix(c.codes, "&")
	c.codes = strings.TrimPrefix(c.codes, "%")
	if n, err := strconv.ParseUint(c.codes, 10, 16); err == nil {
		c.tied, c.codes = int(n), ""
	} else if name, ok := strings.CutPrefix(c.codes, "{"); ok {
		c.fixed, c.codes = isa.ParseRegister(registerName(strings.TrimSuffix(name, "}"))), ""
	}
	return c
}

// registerName turns LLVM's own names, such as VGPR4_VGPR5, into those of assembly text.
func registerName(name string) string {
	name = strings.ToLower(name)
	if !strings.Contains(name, "gpr") {
		return name
	}
	return "[" + strings.NewReplacer("gpr", "", "_", ",").Replace(name) + "]"
}

func parseConstraints(list string) (constraints []constraint) {
	for text := range strings.SplitSeq(list, ",") {
		if text != "" {
			constraints = append(constraints, parseConstraint(text))
		}
	}
	return constraints
}

// class returns the register file for an operand, which is in vector registers now if inVector is set.
func (c *constraint) class(inVector bool) (mir.Class, bool) {
	if c.fixed.IsReg() {
		return mir.ClassOfReg(c.fixed.Reg), true
	}
	scalar, vector := strings.ContainsAny(c.codes, "sr"), strings.Contains(c.codes, "v") || strings.Contains(c.codes, "^VA")
	switch {
	case strings.Contains(c.codes, "*"):
		return 0, false
	case vector && (inVector || !scalar):
		return mir.VGPR, true
	case scalar:
		return mir.SGPR, true
	}
	return mir.AGPR, strings.Contains(c.codes, "a")
}

// admits reports whether the constraint takes the constant n, of the given width, as an immediate.
func (c *constraint) admits(set isa.Set, n int64, width int) bool {
	inline := func(n int64, t isa.Type) bool { return set.IsInline(t, uint64(n)) }
	codes := strings.NewReplacer("^DA", "1", "^DB", "2", "^VA", "").Replace(c.codes)
	return strings.ContainsFunc(codes, func(code rune) bool {
		switch code {
		case 'i', 'n', 'X', '2':
			return true
		case 'I':
			return n >= -16 && n <= 64
		case 'J':
			return int64(int16(n)) == n
		case 'A':
			return inline(n, [...]isa.Type{isa.F16, isa.F32, isa.F64}[min(width/32, 2)])
		case 'B':
			return int64(int32(n)) == n
		case 'C':
			return width <= 32 || n >= -16 && n < 1<<32
		case '1':
			return inline(int64(int32(n)), isa.F32) && inline(n>>32, isa.F32)
		}
		return false
	})
}
