// Package compiler names the ways in which the checks turn a module into a code object.
package compiler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/testhook"
)

// A Compiler is LLVM or wavec, with its settings.
type Compiler struct {
	Name    string
	Compile func(ctx context.Context, chip llvm.Chip, ir []byte) ([]byte, error)
}

var (
	// LLVM is llc at -O2, then lld: the baseline.
	LLVM = Compiler{"llvm", llc()}
	// Wavec is wavec with its default options.
	Wavec = Compiler{"wavec", Settings{}.Compile}
)

var all = []Compiler{
	LLVM,
	{"llvm-O0", llc("-O0")},
	Wavec,
	{"wavec-O0", Settings{Options: emit.Options{NoOptimize: true}}.Compile},
	{"min-registers", Settings{Switches: testhook.Switches{MinRegisters: true}}.Compile},
	{"no-inline", Settings{Switches: testhook.Switches{NoInline: true}}.Compile},
	{"short-branches", Settings{Switches: testhook.Switches{BranchRange: 32}}.Compile},
	{"llir", Settings{ViaLLIR: true}.Compile},
}

// Names returns the names that Parse accepts.
func Names() (names []string) {
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

// Parse reads a list of names, separated by commas.
func Parse(list string) (compilers []Compiler, err error) {
	for name := range strings.SplitSeq(list, ",") {
		at := slices.Index(Names(), name)
		if at < 0 {
			return nil, fmt.Errorf("unknown compiler %q: choose from %s", name, strings.Join(Names(), ", "))
		}
		compilers = append(compilers, all[at])
	}
	return compilers, nil
}

func llc(flags ...string) func(context.Context, llvm.Chip, []byte) ([]byte, error) {
	return func(_ context.Context, chip llvm.Chip, ir []byte) ([]byte, error) {
		if chip.OtherTriple == llvm.Mesa {
			ir = readSizesFromPacket(ir)
		}
		return llvm.CodeObject(chip, ir, flags...)
	}
}
