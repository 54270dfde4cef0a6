// Package codetest runs tests of the late passes from text.
//
// A file holds cases. Each starts with a line "== what it shows: chip", which
// may go on with a feature list and the word "callable" or "shader". Then come its blocks,
// as Program.Print writes them. A line that starts with + is one that the pass
// must add, and one that starts with - is one that it must remove.
package codetest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
)

// Run checks that pass makes the changes that each case in a file marks.
func Run(t *testing.T, file string, pass func(*code.Program, *chip.GCN)) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(text), "== ")[1:] {
		head, body, _ := strings.Cut(section, "\n")
		_, setting, _ := strings.Cut(head, ": ")
		setting, callable := strings.CutSuffix(setting, " callable")
		setting, shader := strings.CutSuffix(setting, " shader")
		name, features, _ := strings.Cut(setting, " ")
		t.Run(head, func(t *testing.T) {
			c := chip.MustGCN(name, features)
			got, want := Parse(t, c, side(body, "+", "-")), Parse(t, c, side(body, "-", "+"))
			got.Kernel, got.Shader = !callable, shader
			pass(got, c)
			if diff := cmp.Diff(want.Print(isa.For(c)), got.Print(isa.For(c))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func side(body, drop, keep string) string {
	lines := slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return strings.HasPrefix(line, drop) })
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], keep)
	}
	return strings.Join(lines, "\n")
}

// Parse reads a kernel whose blocks are labelled b1, b2 and so on, after the first.
func Parse(t testing.TB, c *chip.GCN, text string) *code.Program {
	t.Helper()
	p := &code.Program{Kernel: true, Blocks: []code.Block{{Branch: isa.SBranch, Taken: 1}}}
	for line := range strings.Lines(text) {
		n, end := code.BlockID(len(p.Blocks)), uint32(len(p.Insts))
		b := &p.Blocks[n-1]
		var target code.BlockID
		line = strings.TrimSpace(line)
		switch mnemonic, operand, _ := strings.Cut(line, " "); {
		case line == "":
		case line == fmt.Sprintf("b%d:", n):
			p.Blocks = append(p.Blocks, code.Block{First: end, End: end, Branch: isa.SBranch, Taken: n + 1})
		case scans(operand, "b%d", &target):
			if op := instruction(t, c, mnemonic+" 0").Op; op == isa.SBranch && b.Branch != op {
				b.Next = target
			} else {
				b.Branch, b.Taken, b.Next = op, target, n
			}
		default:
			in := instruction(t, c, line)
			if p.Insts, b.End = append(p.Insts, in), end+1; in.Op.Info().Has(isa.Terminator) {
				b.Branch = 0
			}
		}
	}
	if last := &p.Blocks[len(p.Blocks)-1]; int(last.Taken) == len(p.Blocks) {
		last.Branch = 0
	}
	return p
}

func scans(text, format string, args ...any) bool {
	_, err := fmt.Sscanf(text, format, args...)
	return err == nil
}

func instruction(t testing.TB, c *chip.GCN, line string) (in isa.Inst) {
	t.Helper()
	var sgpr int
	switch {
	case scans(line, "wait %d", &in.Imm):
		in.Op = code.Wait
	case scans(line, "address s%d, %d", &sgpr, &in.Imm):
		in.Op, in.Dst[0] = code.Address, isa.R(isa.SGPR(sgpr), 2)
	default:
		cursor := scan.Cursor{Text: line}
		if in, _ = isa.For(c).Parse(&cursor); cursor.Failed() {
			t.Fatalf("%s: %v", line, cursor.Err())
		}
	}
	return in
}
