// Package cli runs piglit's tests through the wavec command, as a user would.
package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/piglit"
	"github.com/wavec/wavec/conformance/internal/suite"
)

func TestRunPassesPiglit(t *testing.T) {
	wavec := filepath.Join(t.TempDir(), "wavec")
	check(t, compiler.BuildCommand(wavec))
	programs, err := piglit.Programs()
	check(t, err)
	for _, name := range []string{"scalar-arithmetic-int", "for-loop", "local-memory", "pyrit-wpa-psk"} {
		at := slices.IndexFunc(programs, func(p suite.Program) bool { return p.Name == name })
		if at < 0 || len(programs[at].Cases) == 0 {
			t.Fatalf("piglit lacks %s", name)
		}
		for _, chip := range llvm.CoreChips() {
			ir, err := programs[at].IR(chip)
			check(t, err)
			for _, c := range programs[at].Cases {
				t.Run(fmt.Sprint(chip, "/", name, "/", c.Name), func(t *testing.T) { run(t, wavec, ir, c) })
			}
		}
	}
}

func run(t *testing.T, wavec string, ir []byte, c suite.Case) {
	dir := t.TempDir()
	file := func(arg int) string { return filepath.Join(dir, fmt.Sprint(arg)) }
	sizes := func(s [3]int) string { return fmt.Sprintf("%d,%d,%d", s[0], s[1], s[2]) }
	words := []string{"run", "-kernel", c.Kernel, "-grid", sizes(c.Grid), "-group", sizes(c.GroupSize()), "-"}
	for i, arg := range c.Args {
		switch arg.Kind {
		case suite.Value:
			words = append(words, fmt.Sprintf("bytes=%x", arg.Data))
		case suite.Local:
			words = append(words, fmt.Sprint("local=", arg.Size))
		case suite.Buffer:
			check(t, os.WriteFile(file(i), arg.Initial(), 0o666))
			words = append(words, "inout="+file(i))
		}
	}
	_, err := llvm.Run(ir, wavec, words...)
	check(t, err)
	for i, arg := range c.Args {
		if arg.Want != nil {
			got, err := os.ReadFile(file(i))
			check(t, err)
			check(t, arg.Want.Check(got))
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
