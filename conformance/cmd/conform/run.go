package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

// timeLimit ends the work on one program if the compiler or the emulator hangs.
const timeLimit = 2 * time.Minute

const unsupportedByLLVM = "LLVM does not compile it"

var errStaleException = errors.New("it passes, but is listed as an exception")

// An outcome is the result of one case, or of compiling one program.
type outcome struct {
	program, name string
	stats         sim.Stats
	err           error
	excuse        string // why LLVM's object fails too
}

// A check is the work that a command does with one compiler on one program.
type check func(context.Context, *suite.Program, llvm.Chip, compiler.Compiler) []outcome

func run(flags *flag.FlagSet) func(selection) error { return checkAll(flags, "cases", runCases) }

func compile(flags *flag.FlagSet) func(selection) error {
	return checkAll(flags, "modules", func(ctx context.Context, p *suite.Program, chip llvm.Chip, c compiler.Compiler) []outcome {
		_, err := build(ctx, p, chip, c)
		return []outcome{{program: p.Name, err: err}}
	})
}

func checkAll(flags *flag.FlagSet, unit string, do check) func(selection) error {
	with := flags.String("with", "wavec", "a `list` of compilers: "+strings.Join(compiler.Names(), ","))
	least := flags.Float64("least", 100, "succeed if this `percentage` passes and the rest are refused with a clear error")
	first := flags.Bool("first", false, "stop at the first failure")
	return func(s selection) error {
		if *first {
			s.stopped = new(atomic.Bool)
		}
		compilers, err := compiler.Parse(*with)
		if err != nil {
			return err
		}
		r := report{least: *least}
		for _, chip := range s.chips {
			for _, c := range compilers {
				r.add(fmt.Sprint(chip, " ", c.Name), unit, s.outcomes(chip, c, do))
			}
		}
		return r.finish(s.verbose)
	}
}

func (s selection) outcomes(chip llvm.Chip, c compiler.Compiler, do check) []outcome {
	return slices.Concat(forEach(s, func(p *suite.Program) []outcome {
		if s.stopped != nil && s.stopped.Load() {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
		defer cancel()
		outcomes := do(ctx, p, p.On(chip), c)
		if s.stopped != nil && slices.ContainsFunc(outcomes, func(o outcome) bool { return o.err != nil }) {
			s.stopped.Store(true)
		}
		return outcomes
	})...)
}

func build(ctx context.Context, p *suite.Program, chip llvm.Chip, c compiler.Compiler) ([]byte, error) {
	if p.Dialect == suite.Raw && c.Name == compiler.LLVM.Name { // llc leaves to opt what wavec does itself
		optimised := *p
		p, optimised.Dialect = &optimised, suite.Optimised
	}
	ir, err := p.IR(chip)
	if err != nil {
		return nil, err
	}
	return c.Compile(ctx, chip, ir)
}

func runCases(ctx context.Context, p *suite.Program, chip llvm.Chip, c compiler.Compiler) (outcomes []outcome) {
	cases, err := p.AllCases()
	if err != nil {
		return []outcome{{program: p.Name, err: err}}
	}
	object, buildErr := build(ctx, p, chip, c)
	_, crashed := errors.AsType[*emit.InternalError](buildErr)
	unsupported := buildErr != nil && !crashed && isUnsupportedByLLVM(p, chip)
	for _, test := range cases {
		o := outcome{program: p.Name, name: test.Name, err: buildErr}
		if buildErr == nil {
			o.stats, o.err = test.Run(ctx, object)
		}
		if unsupported {
			o.err, o.excuse = nil, unsupportedByLLVM
		} else if test.Excused(chip) && (c.Name == compiler.LLVM.Name || !test.Exception.Miscompiled) {
			if o.err != nil {
				o.err, o.excuse = nil, test.Exception.Cause
			} else if c.Name == compiler.LLVM.Name {
				o.err = errStaleException
			}
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// isUnsupportedByLLVM excuses programs only outside amdhsa, where libclc and llc lack a good deal.
func isUnsupportedByLLVM(p *suite.Program, chip llvm.Chip) bool {
	if chip.OtherTriple == "" {
		return false
	}
	_, err := build(context.Background(), p, chip, compiler.LLVM)
	return err != nil && !errors.Is(err, exec.ErrNotFound)
}
