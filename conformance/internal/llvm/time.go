package llvm

import (
	_ "embed"
	"fmt"
	"regexp"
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
func Time(chip Chip, ir []byte, runs int) (Timing, error) {
	return runTimer(ir, strconv.Itoa(runs), chip.Triple(), chip.Processor, chip.Features())
}

// TimeParse is Time for reading alone, of text or bitcode.
func TimeParse(ir []byte) (float64, error) {
	t, err := runTimer(ir, "5")
	return t.Parse, err
}

// CountInstructions counts the instructions in a module that is indented as LLVM prints it.
func CountInstructions(ir []byte) int { return len(instruction.FindAllIndex(ir, -1)) }

var instruction = regexp.MustCompile(`(?m)^  [%a-z]`)

func runTimer(ir []byte, args ...string) (t Timing, err error) {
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
	out, err := Run(ir, timer, args...)
	if err != nil {
		return t, err
	}
	_, err = fmt.Sscan(string(out), &t.Instructions, &t.Parse, &t.Emit)
	return t, err
}
