// Package clock measures CPU time.
package clock

import (
	"runtime"
	"syscall"
)

// Micros returns the CPU time so far of all the process's threads, in the kernel too.
func Micros() float64 { return micros(syscall.RUSAGE_SELF) }

// ChildMicros returns the CPU time of all the child processes that have ended.
func ChildMicros() float64 { return micros(syscall.RUSAGE_CHILDREN) }

func micros(who int) float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // fails only on bad arguments
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e3
}

// batchMicros is long enough for the garbage collector to reach its steady state.
const batchMicros = 40_000

// Batch repeats work for a while, and returns its mean time by a clock, with the collection of all its garbage.
func Batch(now func() float64, work func() error) (float64, error) {
	runtime.GC()
	start, count := now(), 0.0
	for ; now()-start < batchMicros; count++ {
		if err := work(); err != nil {
			return 0, err
		}
	}
	runtime.GC()
	return (now() - start) / count, nil
}
