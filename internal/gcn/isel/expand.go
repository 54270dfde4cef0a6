package isel

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/gcn/syntax"
	"github.com/wavec/wavec/internal/mir"
)

// ExpandAsm appends the instructions of inline assembly, given its results and then its sources.
func ExpandAsm(set isa.Set, out []isa.Inst, asm *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error) {
	text, err := substitute(asm.Text, func(n int, _ string) (string, bool) {
		if n >= len(operands) || !operands[n].IsReg() {
			return "", false
		}
		return string(operands[n].Reg.AppendText(nil, int(operands[n].Size))), true
	})
	if err != nil {
		return nil, err
	}
	block, err := syntax.Inline(set, strings.ReplaceAll(text, "$$", "$"))
	if fault, ok := errors.AsType[*scan.Error](err); ok {
		lines := strings.Split(text, "\n")
		line := lines[min(max(fault.Line, 1), len(lines))-1]
		return nil, fmt.Errorf("line %d, column %d: %s, in %.200q", fault.Line, fault.Column, fault.Reason, line)
	}
	// A label's number is its place in out, which no other has.
	first := len(out)
	label := func(target int) isa.Control { return isa.Control(first + target + 1) }
	targets := slices.Clone(block.Targets)
	slices.Sort(targets)
	for i := range len(block.Insts) + 1 {
		if _, found := slices.BinarySearch(targets, i); found {
			out = append(out, code.LocalLabel(label(i)))
		}
		if i < len(block.Insts) {
			if block.Targets[i] >= 0 {
				block.Insts[i].Control = label(block.Targets[i])
			}
			out = append(out, block.Insts[i])
		}
	}
	return out, nil
}

// substitute replaces each $N and ${N:modifier} by what operand returns for it, and leaves $$ as it is.
func substitute(text string, operand func(n int, modifier string) (string, bool)) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return out.String(), nil
		}
		end := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		name := rest[:end]
		if inner, _, closed := strings.Cut(rest, "}"); closed && rest[0] == '{' {
			name, end = inner[1:], len(inner)+1
		}
		number, modifier, _ := strings.Cut(name, ":")
		n, err := strconv.ParseUint(number, 10, 16)
		switch {
		case strings.HasPrefix(rest, "$"):
			out.WriteString("$$")
			end = 1
		case name == ":uid": // labels are local to each copy anyway
			out.WriteString("0")
		case name == ":comment":
			out.WriteString(";")
		case err != nil:
			return "", fmt.Errorf("%.12q is no operand: write $$ for a dollar sign", "$"+rest)
		default:
			replacement, ok := operand(int(n), modifier)
			if !ok {
				return "", fmt.Errorf("there is no operand %s that can be written so", "$"+rest[:end])
			}
			out.WriteString(replacement)
		}
		text = rest[end:]
	}
}
