package directive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/codeobj"
)

func isIdentifier(s string) bool {
	for i := range len(s) {
		c := s[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	// A dot alone is the current address, and a dot before a digit starts a number.
	return s != "" && s != "." && (s[0] != '.' || s[1] < '0' || s[1] > '9')
}

// operandWords are what an assembler takes for a register or a keyword where an operand starts, less any number.
var operandWords = [...]string{
	"v", "s", "a", "acc", "ttmp", "m", "vcc", "exec", "scc", "vccz", "execz", "null", "off", "pc", "tba", "tma",
	"flat_scratch", "xnack_mask", "lds_direct", "shared_base", "shared_limit", "private_base", "private_limit",
	"pops_exiting_wave_id", "abs", "neg", "sext", "lit",
}

func looksLikeOperand(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "_lo"), "_hi")
	return strings.HasPrefix(name, "src_") || slices.Contains(operandWords[:], name)
}

// AppendName appends a symbol's name, in quotes if it could be read as anything else.
func AppendName(dst []byte, name string) []byte {
	if isIdentifier(name) && !looksLikeOperand(name) {
		return append(dst, name...)
	}
	dst = append(dst, '"')
	for i := range len(name) {
		switch c := name[i]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

var relocSuffixes = [...]string{
	codeobj.Abs32Lo: "@abs32@lo", codeobj.Abs32Hi: "@abs32@hi", codeobj.Rel32Lo: "@rel32@lo", codeobj.Rel32Hi: "@rel32@hi",
	codeobj.Rel64: "@rel64", codeobj.GOTPCRel: "@gotpcrel", codeobj.GOTPCRel32Lo: "@gotpcrel32@lo",
	codeobj.GOTPCRel32Hi: "@gotpcrel32@hi", codeobj.Rel16: "",
}

// AppendReloc appends the expression that assembles to a relocation, such as "table@rel32@lo+4".
func AppendReloc(dst []byte, symbols []codeobj.Symbol, r codeobj.Reloc) []byte {
	dst = append(AppendName(dst, symbols[r.Symbol].Name), relocSuffixes[r.Type]...)
	if r.Type == codeobj.Rel32 && r.Section != codeobj.Text { // in a literal, a bare symbol is already relative
		dst = append(dst, "-."...)
	}
	if r.Addend != 0 {
		dst = fmt.Appendf(dst, "%+d", r.Addend)
	}
	return dst
}
