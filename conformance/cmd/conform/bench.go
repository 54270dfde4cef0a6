package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/contest"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// A race is one module's result.
type race struct {
	name         string
	instructions int
	ours, theirs float64
}

type benchmark struct {
	contest contest.Contest
	runs    int
	dir     string
}

func bench(flags *flag.FlagSet) func(selection) error {
	work := flags.String("work", "text", "what to measure: "+strings.Join(slices.Sorted(maps.Keys(contest.All)), ", "))
	runs := flags.Int("runs", 3, "take the best of `n` measurements")
	least := flags.Float64("least", 0, "fail if the geometric mean of the ratios is below `x`")
	return func(s selection) (err error) {
		b := benchmark{contest: contest.All[*work], runs: max(*runs, 1)}
		if b.contest.SetUp == nil {
			return fmt.Errorf("unknown work %q", *work)
		}
		if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
		runtime.GOMAXPROCS(1)
		for _, chip := range s.chips {
			races, err := b.races(s.programs, chip)
			if err != nil {
				return err
			}
			if mean := b.print(chip, races, s.verbose); !(mean >= *least) {
				return fmt.Errorf("a ratio of %.1f is less than %g", mean, *least)
			}
		}
		return nil
	}
}

func (b benchmark) races(programs []suite.Program, chip llvm.Chip) (races []race, err error) {
	for _, p := range programs {
		r, err := b.race(&p, p.On(chip))
		if err == nil {
			races = append(races, r)
		} else if !isUnsupportedByLLVM(&p, p.On(chip)) {
			return nil, fmt.Errorf("%s %s: %w", chip, p.Name, err)
		}
	}
	return races, nil
}

func (b benchmark) race(p *suite.Program, chip llvm.Chip) (race, error) {
	r := race{name: p.Name, ours: math.Inf(1), theirs: math.Inf(1)}
	ir, err := p.IR(chip)
	if err != nil {
		return r, err
	}
	r.instructions = llvm.CountInstructions(ir)
	ours, theirs, err := b.contest.SetUp(contest.Input{Chip: chip, IR: ir, Dir: b.dir})
	if err != nil {
		return r, err
	}
	for range b.runs { // in turns, so that both meet the same load on the machine
		x, oursErr := ours()
		y, theirsErr := theirs()
		if err := cmp.Or(oursErr, theirsErr); err != nil {
			return r, err
		}
		r.ours, r.theirs = min(r.ours, x), min(r.theirs, y)
	}
	return r, nil
}

func (b benchmark) print(chip llvm.Chip, races []race, verbose bool) float64 {
	var cost, ours, theirs ratios
	var most race
	for _, r := range races {
		cost.add(r.name, r.ours, r.theirs)
		ours.add(r.name, r.ours, float64(r.instructions))
		theirs.add(r.name, r.theirs, float64(r.instructions))
		most.ours, most.theirs = max(most.ours, r.ours), max(most.theirs, r.theirs)
		if verbose {
			fmt.Printf("%-28s %6d instructions %9.1f against %9.1f %s %6.1f×\n", r.name, r.instructions, r.ours, r.theirs, b.contest.Unit, r.theirs/r.ours)
		}
	}
	fmt.Printf("%s, %s: %.1f× over %d modules (geometric mean); the worst:", chip, b.contest.Title, 1/cost.mean(), len(races))
	for _, r := range cost.highest(3) {
		fmt.Printf(" %s %.1f×", r.name, 1/r.value)
	}
	fmt.Printf("\n  %s: %.3g against %.3g for each IR instruction, at most %.0f against %.0f for a module\n",
		b.contest.Unit, ours.mean(), theirs.mean(), most.ours, most.theirs)
	return 1 / cost.mean()
}
