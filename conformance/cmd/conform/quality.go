package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// figures describe one kernel's code.
type figures struct{ instructions, bytes, executed, sgprs, vgprs, occupancy, scratch float64 }

// A comparison is one kernel from two compilers.
type comparison struct {
	name         string
	ours, theirs figures
}

// metrics are the figures whose ratios are averaged. Lower is better, so occupancy is turned over.
var metrics = []struct {
	name string
	of   func(figures) float64
}{
	{"instructions", func(f figures) float64 { return f.instructions }},
	{"bytes", func(f figures) float64 { return f.bytes }},
	{"executed", func(f figures) float64 { return f.executed }},
	{"SGPRs", func(f figures) float64 { return f.sgprs }},
	{"VGPRs", func(f figures) float64 { return f.vgprs }},
	{"1/occupancy", func(f figures) float64 { return 1 / f.occupancy }},
}

func quality(flags *flag.FlagSet) func(selection) error {
	with := flags.String("with", "wavec", "the `compiler` to compare with llc -O2")
	return func(s selection) error {
		compilers, err := compiler.Parse(*with)
		if err != nil {
			return err
		}
		var r report
		for _, chip := range s.chips {
			var all []comparison
			var outcomes []outcome
			for i := range s.programs {
				comparisons, err := compare(&s.programs[i], chip, compilers[0])
				o := outcome{program: s.programs[i].Name, err: err}
				if err != nil && isUnsupportedByLLVM(&s.programs[i], chip) {
					o.err, o.excuse = nil, unsupportedByLLVM
				}
				all, outcomes = append(all, comparisons...), append(outcomes, o)
			}
			r.add(fmt.Sprint(chip, " ", compilers[0].Name), "modules", outcomes)
			printComparisons(all, s.verbose)
		}
		return r.finish(false)
	}
}

func compare(p *suite.Program, chip llvm.Chip, c compiler.Compiler) (comparisons []comparison, err error) {
	theirs, err := measure(p, chip, compiler.LLVM)
	if err != nil {
		return nil, err
	}
	ours, err := measure(p, chip, c)
	if err != nil {
		return nil, err
	}
	for _, kernel := range slices.Sorted(maps.Keys(theirs)) {
		if ours[kernel] == nil {
			return nil, fmt.Errorf("kernel %s is missing", kernel)
		}
		name := p.Name
		if kernel != name {
			name += "/" + kernel
		}
		comparisons = append(comparisons, comparison{name, *ours[kernel], *theirs[kernel]})
	}
	return comparisons, nil
}

// measure shares the code of functions that were not inlined equally among the module's kernels.
func measure(p *suite.Program, chip llvm.Chip, c compiler.Compiler) (map[string]*figures, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	object, err := build(ctx, p, chip, c)
	if err != nil {
		return nil, err
	}
	file, functions, err := compiler.Functions(chip, object)
	if err != nil {
		return nil, err
	}
	var shared figures
	for name, f := range functions {
		if file.Kernel(name) == nil {
			shared.instructions += float64(f.Instructions) / float64(len(file.Kernels))
			shared.bytes += float64(f.Bytes) / float64(len(file.Kernels))
		}
	}
	kernels := map[string]*figures{}
	for _, k := range file.Kernels {
		kernels[k.Name] = &figures{
			instructions: shared.instructions + float64(functions[k.Name].Instructions),
			bytes:        shared.bytes + float64(functions[k.Name].Bytes),
			sgprs:        float64(k.SGPRs), vgprs: float64(k.VGPRs + k.AGPRs), occupancy: float64(k.Occupancy), scratch: float64(k.Scratch),
		}
	}
	for _, test := range p.Cases {
		if test.Excused(chip) {
			continue
		}
		stats, err := test.Run(ctx, object)
		if err != nil {
			return nil, err
		}
		kernels[test.Kernel].executed += float64(stats.WaveInstructions)
	}
	return kernels, nil
}

func printComparisons(all []comparison, verbose bool) {
	if verbose {
		fmt.Printf("  %-13s%-15s%-15s%-9s%-9s%-7s%-11s(ours/LLVM's)\n", "instructions", "bytes", "executed", "SGPRs", "VGPRs", "waves", "scratch")
		for _, c := range all {
			o, t := c.ours, c.theirs
			both := func(ours, theirs float64) string { return fmt.Sprintf("%.0f/%.0f", ours, theirs) }
			fmt.Printf("  %-13s%-15s%-15s%-9s%-9s%-7s%-11s%s\n", both(o.instructions, t.instructions), both(o.bytes, t.bytes),
				both(o.executed, t.executed), both(o.sgprs, t.sgprs), both(o.vgprs, t.vgprs), both(o.occupancy, t.occupancy),
				both(o.scratch, t.scratch), c.name)
		}
	}
	fmt.Printf("  ours/LLVM's over %d kernels, geometric mean and worst:\n", len(all))
	for _, metric := range metrics {
		var rs ratios
		for _, c := range all {
			if ours, theirs := metric.of(c.ours), metric.of(c.theirs); ours > 0 && theirs > 0 && !math.IsInf(ours+theirs, 0) {
				rs.add(c.name, ours, theirs)
			}
		}
		if len(rs) > 0 {
			fmt.Printf("  %-13s%.3f  %v\n", metric.name, rs.mean(), rs.highest(3))
		}
	}
	printScratch(all)
	share := func(bad func(comparison) bool) float64 {
		return 100 - 100*float64(len(slices.DeleteFunc(slices.Clone(all), bad)))/float64(len(all))
	}
	fmt.Printf("  %.1f%% have lower occupancy than LLVM's, and %.1f%% over 1.25 times its instructions\n",
		share(func(c comparison) bool { return c.ours.occupancy < c.theirs.occupancy }),
		share(func(c comparison) bool { return c.ours.instructions > 1.25*c.theirs.instructions }))
}

// printScratch gives totals, since most kernels have none.
func printScratch(all []comparison) {
	var ours, theirs float64
	var excess ratios
	for _, c := range all {
		ours, theirs = ours+c.ours.scratch, theirs+c.theirs.scratch
		if c.ours.scratch > c.theirs.scratch {
			excess = append(excess, ratio{c.name, c.ours.scratch - c.theirs.scratch})
		}
	}
	fmt.Printf("  %-13s%.0f/%.0f bytes in all; more than LLVM in %d kernels, by %v\n", "scratch", ours, theirs, len(excess), excess.highest(3))
}
