package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/opcodes"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// evidence is what is known of the opcodes on one hardware generation, by name.
type evidence struct{ emitted, ranFromLLVM, testedByManual map[string]bool }

// witness reports, for each opcode that the compiler can emit, why the emulator's behaviour for it can be trusted.
func witness(*flag.FlagSet) func(selection) error {
	return func(s selection) error {
		named, err := opcodes.NamedByCompiler()
		if err != nil {
			return err
		}
		generations := map[chip.Gen]evidence{}
		for _, c := range s.chips {
			gcn := compiler.Describe(c)
			if _, ok := generations[gcn.Gen()]; !ok {
				generations[gcn.Gen()] = evidence{map[string]bool{}, map[string]bool{}, map[string]bool{}}
			}
			e := generations[gcn.Gen()]
			for _, op := range slices.Concat(named, s.opsInOurObjects(c)) {
				if isa.For(gcn).Has(op) {
					e.emitted[op.String()] = true
				}
			}
			s.runLLVM(c, e.ranFromLLVM)
		}
		tests, err := opcodes.TestedByManual()
		if err != nil {
			return err
		}
		for _, test := range tests {
			if e, ok := generations[compiler.Describe(test.Chip).Gen()]; ok {
				e.testedByManual[test.Opcode] = true
			}
		}
		return printEvidence(generations, s.verbose)
	}
}

// opsInOurObjects catches the opcodes that the compiler derives from others, and so does not name.
func (s selection) opsInOurObjects(c llvm.Chip) []isa.Op {
	return slices.Concat(forEach(s, func(p *suite.Program) (ops []isa.Op) {
		object, err := build(context.Background(), p, c, compiler.Wavec)
		if err != nil {
			return nil // the run command reports these
		}
		_, functions, _ := compiler.Functions(c, object)
		for _, f := range functions {
			ops = append(ops, f.Ops...)
		}
		slices.Sort(ops)
		return slices.Compact(ops)
	})...)
}

// runLLVM adds the opcodes that LLVM's objects execute on the way to a right result.
func (s selection) runLLVM(c llvm.Chip, ran map[string]bool) {
	for _, o := range s.outcomes(c, compiler.LLVM, runCases) {
		if o.err == nil && o.excuse == "" {
			for name := range o.stats.Opcodes {
				ran[name] = true
			}
		}
	}
}

func printEvidence(generations map[chip.Gen]evidence, verbose bool) error {
	const byLLVM, byManual, none = "an LLVM run", "a test from the manual", "nothing"
	missing := 0
	for _, generation := range slices.Sorted(maps.Keys(generations)) {
		e, by := generations[generation], map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(e.emitted)) {
			witness := none
			if e.ranFromLLVM[name] {
				witness = byLLVM
			} else if e.testedByManual[name] {
				witness = byManual
			}
			by[witness] = append(by[witness], name)
		}
		fmt.Printf("%v: the compiler can emit %d opcodes\n", generation, len(e.emitted))
		for _, witness := range []string{byLLVM, byManual, none} {
			fmt.Printf("  %4d witnessed by %s", len(by[witness]), witness)
			if len(by[witness]) > 0 && (verbose || witness == none) {
				fmt.Print(": ", strings.Join(by[witness], " "))
			}
			fmt.Println()
		}
		missing += len(by[none])
	}
	if missing > 0 {
		return fmt.Errorf("%d opcodes have no witness", missing)
	}
	return nil
}
