// Growth checks that compiling is linear: for each of several shapes of module, ten times the input may cost at most
// 13 times the CPU time and the memory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"regexp"
	"runtime"
	"time"

	"github.com/wavec/wavec/conformance/internal/clock"
	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

const limit = 13

var (
	size    = flag.Int("size", 100_000, "about how many instructions the larger input has")
	match   = flag.String("match", "", "take only the shapes whose names match this `regexp`")
	chip    = flag.String("chip", "gfx900", "the chip to compile for")
	runs    = flag.Int("runs", 3, "take the best of `n` times")
	timeout = flag.Duration("timeout", 30*time.Second, "give up on a compile after this long")
	show    = flag.Bool("print", false, "print the larger input, and measure nothing")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	pattern, err := regexp.Compile(*match)
	if err != nil {
		log.Fatal(err)
	}
	runtime.GOMAXPROCS(1)
	var failures error
	for _, s := range shapes {
		if !pattern.MatchString(s.name) {
			continue
		}
		if *show {
			fmt.Printf("%s", s.module(*size))
		} else if err := check(s); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %.300w", s.name, err))
		}
	}
	if failures != nil {
		log.Fatal(failures)
	}
}

type cost struct{ instructions, micros, bytes float64 }

func check(s shape) error {
	small, err := measure(s.module(*size / 10))
	if err != nil {
		return err
	}
	large, err := measure(s.module(*size))
	if err != nil {
		return err
	}
	slower, larger := large.micros/small.micros, large.bytes/small.bytes
	fmt.Printf("%-12s %8.0f instructions %7.0f ms %5.1f× %6.0f MiB %5.1f×\n", s.name, large.instructions, large.micros/1e3, slower, large.bytes/(1<<20), larger)
	if max(slower, larger) > limit {
		return fmt.Errorf("the cost grows more than %d times", limit)
	}
	return nil
}

// measure compiles from cold, and counts all the bytes allocated, since a warm workspace would hide them.
func measure(ir []byte) (cost, error) {
	c := cost{instructions: float64(llvm.CountInstructions(ir)), micros: math.Inf(1)}
	for range *runs {
		runtime.GC()
		runtime.GC() // the second empties sync.Pool
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := clock.Micros()
		if err := compile(ir); err != nil {
			return c, err
		}
		c.micros = min(c.micros, clock.Micros()-start)
		runtime.ReadMemStats(&after)
		c.bytes = float64(after.TotalAlloc - before.TotalAlloc)
	}
	return c, nil
}

func compile(ir []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	target, err := compiler.Target(llvm.ParseChip(*chip))
	if err != nil {
		return err
	}
	m, err := lower.Parse("shape", ir)
	if err == nil {
		_, err = emit.Emit(ctx, target, m, emit.Options{})
	}
	return err
}
