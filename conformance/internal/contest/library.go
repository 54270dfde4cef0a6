// Package contest holds the benchmarks. Each measures the cost of the same work done by wavec and by a rival.
package contest

import (
	"context"
	"runtime"
	"testing"
	"time"

	llir "github.com/llir/llvm/asm"

	"github.com/wavec/wavec/conformance/internal/clock"
	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// An Input is a module to work on.
type Input struct {
	Chip llvm.Chip
	IR   []byte
	Dir  string // for files; it lasts as long as the benchmark
}

// A Measure does some work, and returns its cost.
type Measure func() (float64, error)

// A Contest is one kind of work.
type Contest struct {
	Title, Unit string
	SetUp       func(Input) (ours, theirs Measure, err error) // does what is not measured
}

// All are the contests, by name.
var All = map[string]Contest{
	"text":        {"text to object against LLVM's library", "µs", fromText},
	"llir":        {"llir module to object against LLVM's code generation", "µs", fromLLIR},
	"read":        {"reading text against LLVM's reader", "µs", readText},
	"bitcode":     {"reading bitcode against LLVM's reader", "µs", readBitcode},
	"allocations": {"a warm compile from llir against one from text", "allocations", allocations},
	"cores":       {"two cores against one", "µs elapsed", twoCores},
	"command":     {"wavec compile against llc and lld", "µs", compileCommand},
	"asm":         {"wavec asm against llvm-mc", "µs", assembleCommand},
	"disasm":      {"wavec disasm against llvm-objdump", "µs", disassembleCommand},
	"memory":      {"peak memory of wavec compile against llc", "KiB", peakMemory},
}

func onCPU(work func() error) Measure {
	return func() (float64, error) { return clock.Batch(clock.Micros, work) }
}

// inLLVM times LLVM warm. Its first run in a process takes some milliseconds more, which only small modules notice.
func inLLVM(in Input, part func(llvm.Timing) float64) Measure {
	runs := 3
	if len(in.IR) > 256<<10 {
		runs = 1
	}
	return func() (float64, error) {
		timing, err := llvm.Time(in.Chip, in.IR, runs)
		return part(timing), err
	}
}

func finish(object *emit.Object, err error) error {
	if err == nil {
		_ = object.Bytes()
	}
	return err
}

func (in Input) textWork() (func() error, error) {
	target, err := compiler.Target(in.Chip)
	return func() error {
		m, err := lower.Parse("module", in.IR)
		if err != nil {
			return err
		}
		return finish(emit.Emit(context.Background(), target, m, emit.Options{}))
	}, err
}

func (in Input) llirWork() (func() error, error) {
	target, err := compiler.Target(in.Chip)
	if err != nil {
		return nil, err
	}
	m, err := llir.ParseBytes("module", in.IR)
	return func() error { return finish(emit.Compile(context.Background(), target, m, emit.Options{})) }, err
}

func fromText(in Input) (ours, theirs Measure, err error) {
	work, err := in.textWork()
	return onCPU(work), inLLVM(in, func(t llvm.Timing) float64 { return t.Parse + t.Emit }), err
}

func fromLLIR(in Input) (ours, theirs Measure, err error) {
	work, err := in.llirWork()
	return onCPU(work), inLLVM(in, func(t llvm.Timing) float64 { return t.Emit }), err
}

func readText(in Input) (ours, theirs Measure, err error) {
	ours = onCPU(func() error {
		_, err := lower.Parse("module", in.IR)
		return err
	})
	return ours, func() (float64, error) { return llvm.TimeParse(in.IR) }, nil
}

func readBitcode(in Input) (ours, theirs Measure, err error) {
	if in.IR, err = llvm.Cached(in.IR, "llvm-as-22", "-o", "-"); err != nil {
		return nil, nil, err
	}
	return readText(in)
}

func allocations(in Input) (ours, theirs Measure, err error) {
	count := func(work func() error, err error) Measure {
		return func() (float64, error) {
			if err != nil {
				return 0, err
			}
			n := testing.AllocsPerRun(20, func() { err = work() })
			return n, err
		}
	}
	return count(in.llirWork()), count(in.textWork()), nil
}

func twoCores(in Input) (ours, theirs Measure, err error) {
	work, err := in.textWork()
	start := time.Now()
	on := func(cores int) Measure {
		return func() (float64, error) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
			return clock.Batch(func() float64 { return float64(time.Since(start).Microseconds()) }, work)
		}
	}
	return on(2), on(1), err
}
