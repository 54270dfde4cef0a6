package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"runtime"
	"syscall"

	"github.com/llir/llvm/asm"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// batchMicros is how long wavec repeats a compile for, so that the garbage collector reaches its steady state.
const batchMicros = 40_000

type benchmark struct {
	runs     int
	fromLLIR bool
}

// A race is one module's result. The times are microseconds of CPU.
type race struct {
	name         string
	instructions int
	llvm, wavec  float64
}

func bench(flags *flag.FlagSet) func(selection) error {
	var b benchmark
	flags.IntVar(&b.runs, "runs", 3, "take the best of `n` measurements")
	flags.BoolVar(&b.fromLLIR, "llir", false, "start from a module in memory, for both compilers (needs the typed set)")
	least := flags.Float64("least", 0, "fail if the geometric mean of the speed-ups is below `x`")
	return func(s selection) error {
		runtime.GOMAXPROCS(1)
		for _, chip := range s.chips {
			var races []race
			for i := range s.programs {
				r, err := b.race(&s.programs[i], s.programs[i].On(chip))
				if err != nil {
					return fmt.Errorf("%s %s: %w", chip, s.programs[i].Name, err)
				}
				races = append(races, r)
			}
			if mean := printRaces(chip, races, s.verbose); mean < *least {
				return fmt.Errorf("%.1f times LLVM's speed is less than %g", mean, *least)
			}
		}
		return nil
	}
}

func (b benchmark) race(p *suite.Program, chip llvm.Chip) (race, error) {
	ir, err := p.IR(chip)
	if err != nil {
		return race{}, err
	}
	compile, err := b.prepare(chip, ir)
	if err != nil {
		return race{}, err
	}
	r := race{name: p.Name, llvm: math.Inf(1), wavec: math.Inf(1)}
	for range b.runs { // in turns, so that both meet the same load on the machine
		micros, err := timeBatch(compile)
		if err != nil {
			return r, err
		}
		timing, err := llvm.Time(chip, ir, warmRuns(ir))
		if err != nil {
			return r, err
		}
		if b.fromLLIR {
			timing.Parse = 0
		}
		r.instructions, r.wavec, r.llvm = timing.Instructions, min(r.wavec, micros), min(r.llvm, timing.Parse+timing.Emit)
	}
	return r, nil
}

// warmRuns is how often LLVM compiles a module in one process. Its first run is slower by some milliseconds.
func warmRuns(ir []byte) int {
	if len(ir) > 256<<10 {
		return 1
	}
	return 3
}

// prepare does what is not timed, and returns what is.
func (b benchmark) prepare(chip llvm.Chip, ir []byte) (func() (*emit.Object, error), error) {
	ctx := context.Background()
	target, err := compiler.Target(chip)
	if err != nil {
		return nil, err
	}
	if b.fromLLIR {
		m, err := asm.ParseBytes("module", ir)
		return func() (*emit.Object, error) { return emit.Compile(ctx, target, m, emit.Options{}) }, err
	}
	return func() (*emit.Object, error) {
		m, err := lower.Parse("module", ir)
		if err != nil {
			return nil, err
		}
		return emit.Emit(ctx, target, m, emit.Options{})
	}, nil
}

// timeBatch returns the mean CPU time of a compile, with the collection of all its garbage.
func timeBatch(compile func() (*emit.Object, error)) (float64, error) {
	runtime.GC()
	start, count := cpuMicros(), 0.0
	for ; cpuMicros()-start < batchMicros; count++ {
		object, err := compile()
		if err != nil {
			return 0, err
		}
		_ = object.Bytes()
	}
	runtime.GC()
	return (cpuMicros() - start) / count, nil
}

// cpuMicros returns the CPU time of all the process's threads, in the kernel too.
func cpuMicros() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e3
}

func printRaces(chip llvm.Chip, races []race, verbose bool) float64 {
	var slowness, ours, theirs ratios
	for _, r := range races {
		slowness.add(r.name, r.wavec, r.llvm)
		ours.add(r.name, r.wavec, float64(r.instructions))
		theirs.add(r.name, r.llvm, float64(r.instructions))
		if verbose {
			fmt.Printf("%-28s %6d instructions  LLVM %9.0f µs  wavec %8.0f µs  %5.1f×\n", r.name, r.instructions, r.llvm, r.wavec, r.llvm/r.wavec)
		}
	}
	fmt.Printf("%s: %.1f times LLVM's speed over %d modules; µs per IR instruction: wavec %.2f, LLVM %.1f (geometric means)\n  worst:",
		chip, 1/slowness.mean(), len(races), ours.mean(), theirs.mean())
	for _, r := range slowness.highest(4) {
		fmt.Printf(" %s %.1f×", r.name, 1/r.value)
	}
	fmt.Println()
	return 1 / slowness.mean()
}
