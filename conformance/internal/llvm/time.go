package llvm

import (
	_ "embed"
	"fmt"
	"strconv"

	"github.com/wavec/wavec/conformance/internal/cache"
)

//go:embed native/llvmtime.c
var timerSource []byte

// A Timing is what LLVM takes for one module as a library, with no process start-up and no linking.
type Timing struct {
	Instructions int     // of IR
	Parse, Emit  float64 // CPU time in microseconds
}

// Time measures LLVM now, and returns the best of several runs.
func Time(chip Chip, ir []byte, runs int) (t Timing, err error) {
	build, err := Identity(LLC)
	if err != nil {
		return t, err
	}
	timer, err := cache.Path("llvmtime", []string{build, string(timerSource)}, func() ([]byte, error) {
		return Run(timerSource, "sh", "-ec", `out=$(mktemp); trap 'rm -f "$out"' EXIT
			cc -O2 -x c - -o "$out" $(llvm-config-22 --cflags --ldflags --libs) -lm; cat "$out"`)
	})
	if err != nil {
		return t, err
	}
	out, err := Run(ir, timer, chip.Triple(), chip.Processor, chip.Features(), strconv.Itoa(runs))
	if err != nil {
		return t, err
	}
	_, err = fmt.Sscan(string(out), &t.Instructions, &t.Parse, &t.Emit)
	return t, err
}
