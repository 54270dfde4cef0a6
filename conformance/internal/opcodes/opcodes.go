// Package opcodes finds out which opcodes the compiler's source names, and which the emulator's tests cover.
// It runs the go command, so it works only inside the repository.
package opcodes

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/gcn/isa"
)

const module = "github.com/wavec/wavec"

var (
	reference   = regexp.MustCompile(`\bisa\.(\w+)`)
	witnessLine = regexp.MustCompile(`witness (\S+) (\w+)`)
)

// NamedByCompiler returns the opcodes that the compiler's packages name. It leaves out the packages that name opcodes
// mainly to recognise them, whose few own ones every object shows.
func NamedByCompiler() ([]isa.Op, error) {
	files, err := llvm.Run(nil, "go", "list", "-deps", "-f",
		`{{if and .Module (eq .Module.Path "`+module+`")}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, module+"/emit")
	if err != nil {
		return nil, err
	}
	byIdentifier := map[string]isa.Op{}
	for op := isa.Op(1); op < isa.NumOps; op++ {
		byIdentifier[strings.ReplaceAll(op.String(), "_", "")] = op
	}
	var ops []isa.Op
	for file := range strings.Lines(string(files)) {
		if slices.Contains([]string{"asm", "hazards", "waits"}, path.Base(path.Dir(file))) {
			continue
		}
		source, err := os.ReadFile(strings.TrimSpace(file))
		if err != nil {
			return nil, err
		}
		for _, match := range reference.FindAllSubmatch(source, -1) {
			if op, ok := byIdentifier[strings.ToLower(string(match[1]))]; ok {
				ops = append(ops, op)
			}
		}
	}
	return ops, nil
}

// A Test says that an opcode gave the values of AMD's manual on a chip.
type Test struct {
	Chip   llvm.Chip
	Opcode string
}

// TestedByManual runs the emulator's tests whose values come from the manuals, and returns what they log as passed.
func TestedByManual() (tests []Test, err error) {
	log, err := llvm.Run(nil, "go", "test", "-v", "-run", "Manual|Witness|EveryMatrixProduct", module+"/sim/...", module+"/conformance/strict")
	if err != nil {
		return nil, fmt.Errorf("the emulator's tests fail: %w", err)
	}
	for _, match := range witnessLine.FindAllStringSubmatch(string(log), -1) {
		tests = append(tests, Test{llvm.ParseChip(match[1]), match[2]})
	}
	return tests, nil
}
