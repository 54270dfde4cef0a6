// Package encoding_test compares the instruction table, the assembler and the disassembler with LLVM's.
package encoding_test

import (
	"bytes"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/isa/isatest"
	"github.com/wavec/wavec/internal/gcn/scan"
)

var seed = flag.Uint64("seed", 1, "of the random instructions")

// llvmFaults are the instructions that the manuals allow but llvm-mc 22 gets wrong.
var llvmFaults = []struct {
	chips, text *regexp.Regexp
}{
	// It drops sc1 from these when their data are in AGPRs.
	{regexp.MustCompile(`gfx9(-4|42|50)`), regexp.MustCompile(`_atomic_\w+_f64 .*a\[.* sc1`)},
	// It does not know 1/(2π) for an inline constant here.
	{regexp.MustCompile(`gfx1`), regexp.MustCompile(`^v_wmma_.*0\.15915494`)},
	// It has no AGPR form of these two that returns a value, as it has of every other atomic.
	{regexp.MustCompile(`gfx9(0a|-4|42|50)`), regexp.MustCompile(`^global_atomic_(add_f32|pk_add_f16) a\d+, .* (sc0|glc)`)},
}

func isLLVMFault(processor, text string) bool {
	for _, f := range llvmFaults {
		if f.chips.MatchString(processor) && f.text.MatchString(text) {
			return true
		}
	}
	return false
}

// TestTable gives random operands to every operation, in every form and on every instruction set. llvm-mc
// must assemble our text to our bytes, and we must read the text that it prints in turn.
func TestTable(t *testing.T) {
	rounds := 1
	if *all {
		rounds = 20
	}
	for _, c := range isatest.Chips {
		t.Run(c.Name+c.Features, func(t *testing.T) {
			set := isa.For(chip.MustGCN(c.Name, c.Features))
			var lines []string
			var codes [][]byte
			isatest.New(set, *seed).Each(rounds, func(in isa.Inst) {
				code, err := set.Append(nil, &in)
				if err != nil {
					t.Errorf("no encoding in form %d: %v", in.Form, err)
				} else if text := string(set.AppendText(nil, &in)); !isLLVMFault(c.Name, text) {
					lines, codes = append(lines, text), append(codes, code)
				}
			})
			theirs := make([]string, len(lines))
			for i, r := range assembleEach(t, c.Name, c.Features, lines) {
				if theirs[i] = r.text; r.complaint != "" {
					t.Errorf("%s: %s", r.complaint, lines[i])
				} else if !bytes.Equal(r.code, codes[i]) {
					t.Errorf("bytes differ: %s: ours %x, llvm-mc's %x", lines[i], codes[i], r.code)
				}
			}
			// llvm-mc's text can lose bits, so its own reading of that is the measure.
			for i, r := range assembleEach(t, c.Name, c.Features, theirs) {
				cursor := scan.Cursor{Text: theirs[i]}
				in, _ := set.Parse(&cursor)
				if got, _ := set.Append(nil, &in); bytes.Equal(r.code, codes[i]) && !bytes.Equal(got, r.code) {
					t.Errorf("misread: %s: ours %x (%v), llvm-mc's %x", theirs[i], got, cursor.Err(), r.code)
				}
			}
			if !t.Failed() {
				t.Logf("%d instructions agree", len(lines))
			}
		})
	}
}

// TestMnemonics looks for instructions that the table lacks: of the mnemonics of all chips, each processor
// must have every one that llvm-mc knows there.
func TestMnemonics(t *testing.T) {
	var names []string
	for _, c := range isatest.Chips {
		set := isa.For(chip.MustGCN(c.Name, c.Features))
		for op := range isa.NumOps {
			names = append(names, set.Name(op))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)[1:]
	for _, p := range sample(chip.Processors(), 5) {
		if !p.IsGCN() {
			continue
		}
		set := isa.For(chip.MustGCN(p.Name, ""))
		for i, r := range assembleEach(t, p.Name, "", names) {
			c := scan.Cursor{Text: names[i]}
			set.Parse(&c)
			ours := !c.Failed() || !strings.Contains(c.Err().Reason, "does not have")
			if theirs := r.complaint == "" || strings.Contains(r.complaint, "too few"); theirs && !ours {
				t.Errorf("missing: %s lacks %s", p.Name, names[i])
			}
		}
	}
}
