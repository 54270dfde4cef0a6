// Cycles compares wavec's code with LLVM's by MGPUSim's cycle counts, on the realistic kernels that MGPUSim runs
// correctly from both compilers. It also compares the speed of wavec's emulator with MGPUSim's functional model.
//
// MGPUSim ends its process at an opcode that it lacks, so each run happens in a child: cycles GPU KERNEL COMPILER MODEL DIR.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/wavec/wavec/conformance/internal/clock"
	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/kernels"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/mgpusim"
	"github.com/wavec/wavec/conformance/internal/suite"
)

const timeLimit = 15 * time.Second

func main() {
	log.SetFlags(0)
	programs, err := kernels.Programs()
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range mgpusim.GPUs {
		if len(os.Args) == 1 {
			err = compare(g, programs)
		} else if args := os.Args[1:]; len(args) == 5 && args[0] == g.Processor {
			at := slices.IndexFunc(programs, func(p suite.Program) bool { return p.Name == args[1] })
			err = child(g, &programs[at], args[2], mgpusim.Model(args[3]), args[4])
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func build(g mgpusim.GPU, p *suite.Program, compilerName string) ([]byte, error) {
	chip := llvm.ParseChip(g.Processor)
	ir, err := p.IR(chip)
	if err != nil {
		return nil, err
	}
	compilers, err := compiler.Parse(compilerName)
	if err != nil {
		return nil, err
	}
	return compilers[0].Compile(context.Background(), chip, ir)
}

func child(g mgpusim.GPU, p *suite.Program, compilerName string, model mgpusim.Model, dir string) error {
	object, err := build(g, p, compilerName)
	if err != nil {
		return err
	}
	cost, err := g.Run(object, &p.Cases[0], model, dir)
	fmt.Println(cost)
	return err
}

func inChild(g mgpusim.GPU, p *suite.Program, c compiler.Compiler, model mgpusim.Model) (cost float64, err error) {
	dir, err := os.MkdirTemp("", "cycles")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	out, err := exec.CommandContext(ctx, os.Args[0], g.Processor, p.Name, c.Name, string(model), dir).Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &cost)
	}
	return cost, err
}

// A mean is a geometric mean.
type mean struct{ logs, count float64 }

func (m *mean) add(x float64) { m.logs, m.count = m.logs+math.Log(x), m.count+1 }
func (m mean) String() string {
	return fmt.Sprintf("%.3f over %.0f kernels", math.Exp(m.logs/m.count), m.count)
}

func compare(g mgpusim.GPU, programs []suite.Program) error {
	var cycles, speed mean
	for _, p := range programs {
		micros, err := inChild(g, &p, compiler.LLVM, mgpusim.Functional)
		if err != nil {
			continue
		}
		ourMicros, err := emulate(g, &p)
		if err != nil {
			return err
		}
		speed.add(micros / ourMicros)
		if ours, theirs, err := bothCycles(g, &p); err == nil {
			cycles.add(ours / theirs)
			fmt.Printf("%s %-16s %8.0f cycles against %8.0f  %.2f\n", g.Processor, p.Name, ours, theirs, ours/theirs)
		}
	}
	fmt.Printf("%s: cycles, ours/LLVM's: %v; emulator speed, ours/MGPUSim's: %v\n", g.Processor, cycles, speed)
	return nil
}

func bothCycles(g mgpusim.GPU, p *suite.Program) (ours, theirs float64, err error) {
	if _, err = inChild(g, p, compiler.Wavec, mgpusim.Functional); err != nil { // the timing model would hang
		return 0, 0, err
	}
	if ours, err = inChild(g, p, compiler.Wavec, mgpusim.Timing); err != nil {
		return 0, 0, err
	}
	theirs, err = inChild(g, p, compiler.LLVM, mgpusim.Timing)
	return ours, theirs, err
}

// emulate returns the CPU time of wavec's emulator for LLVM's object, loading and checking included.
func emulate(g mgpusim.GPU, p *suite.Program) (float64, error) {
	object, err := build(g, p, compiler.LLVM.Name)
	if err != nil {
		return 0, err
	}
	return clock.Batch(clock.Micros, func() error {
		_, err := p.Cases[0].Run(context.Background(), object)
		return err
	})
}
