package opt_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/verify"
	"github.com/wavec/wavec/lower"
)

var update = flag.Bool("update", false, "rewrite the expected outputs")

func parse(t testing.TB, text string) *ssa.Module {
	t.Helper()
	m, err := lower.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%.20000s", err, text)
	}
	return (*ssa.Module)(m)
}

func plan(t testing.TB, m *ssa.Module, optimize bool) *opt.Plan {
	t.Helper()
	p, err := opt.NewPlan(m, opt.Config{MaxLDS: 1 << 16, Optimize: optimize})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// target gives each kernel argument eight bytes.
func target(processor string) opt.Target {
	return opt.Target{Caps: legal.CapsOf(chip.MustGCN(processor, "")), ArgOffsets: []uint32{0, 8, 16, 24, 32, 40, 48, 56}}
}

// compile runs the passes with the verifier between them.
func compile(w *opt.Workspace, p *opt.Plan, f *opt.Func, processor string) (ssa.Legal, error) {
	var verifier verify.Verifier
	to := target(processor)
	to.After = func(pass string, code ssa.Legal, isLegal bool) error {
		check := verifier.Body
		if isLegal {
			check = verifier.Legal
		}
		if err := check(p.Module, code.Body); err != nil {
			return fmt.Errorf("after %s: %w", pass, err)
		}
		return nil
	}
	return w.Run(p, f, to)
}

func TestExamples(t *testing.T) {
	inputs, err := filepath.Glob("testdata/*.ll")
	if len(inputs) == 0 {
		t.Fatal("no examples", err)
	}
	var w opt.Workspace
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			text, err := os.ReadFile(input)
			if err != nil {
				t.Fatal(err)
			}
			p := plan(t, parse(t, string(text)), true)
			var got strings.Builder
			for i := range p.Funcs {
				code, err := compile(&w, p, &p.Funcs[i], "gfx900")
				if err != nil {
					t.Fatal(err)
				}
				fmt.Fprintf(&got, "@%s:\n%s\n", p.Module.Symbols[p.Funcs[i].Symbol].Name, p.Module.PrintLegal(&code))
			}
			path := strings.TrimSuffix(input, ".ll") + ".golden"
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}
