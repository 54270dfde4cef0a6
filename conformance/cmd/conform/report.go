package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// A report prints a line for each configuration, and then the failures, grouped by cause.
type report struct {
	least            float64 // the percentage that must pass, if the failures are all refusals; zero means 100
	checked, refused int
	failures         map[string][]failure // by cause
	excused          map[string]int       // by excuse
}

type failure struct {
	configuration string
	outcome
}

func (f failure) String() string {
	return fmt.Sprintf("%s %s/%s: %v", f.configuration, f.program, f.name, f.err)
}

func (r *report) add(configuration, unit string, outcomes []outcome) {
	if r.failures == nil {
		r.failures, r.excused = map[string][]failure{}, map[string]int{}
	}
	failed, excused := 0, 0
	for _, o := range outcomes {
		if o.err != nil {
			failed++
			if isRefusal(o.err) {
				r.refused++
			}
			why := cause(o.err)
			r.failures[why] = append(r.failures[why], failure{configuration, o})
		} else if o.excuse != "" {
			excused++
			r.excused[o.excuse]++
		}
	}
	r.checked += len(outcomes)
	fmt.Printf("%-27s %4d of %d %s pass, %d fail, %d are exceptions\n",
		configuration, len(outcomes)-failed-excused, len(outcomes), unit, failed, excused)
}

func (r *report) finish(verbose bool) error {
	if verbose {
		for _, excuse := range slices.Sorted(maps.Keys(r.excused)) {
			fmt.Printf("exception, %d times: %s\n", r.excused[excuse], excuse)
		}
	}
	commonestFirst := func(a, b []failure) int { return cmp.Or(len(b)-len(a), cmp.Compare(a[0].String(), b[0].String())) }
	failed := 0
	for _, group := range slices.SortedFunc(maps.Values(r.failures), commonestFirst) {
		printGroup(group, verbose)
		failed += len(group)
	}
	switch {
	case r.checked == 0:
		return errors.New("nothing was checked: these programs have no cases")
	case failed > r.refused:
		return fmt.Errorf("%d failures with %d causes", failed, len(r.failures))
	case float64(r.checked-failed) < cmp.Or(r.least, 100)/100*float64(r.checked):
		return fmt.Errorf("%d of %d refused, with %d causes", failed, r.checked, len(r.failures))
	}
	return nil
}

// isRefusal reports whether an error is the compiler's clear statement that it does not take the input.
func isRefusal(err error) bool {
	_, input := errors.AsType[*lower.Error](err)
	_, target := errors.AsType[*amdgpu.TargetError](err)
	_, object := errors.AsType[*codeobj.Error](err)
	_, kernel := errors.AsType[*abi.KernelError](err)
	return input || target || object || kernel
}

func printGroup(group []failure, verbose bool) {
	if verbose {
		for _, f := range group {
			fmt.Println("FAIL", f)
		}
		return
	}
	fmt.Printf("FAIL %4d× %.400s\n", len(group), group[0])
	var others []string
	for _, f := range group {
		if f.program != group[0].program && !slices.Contains(others, f.program) {
			others = append(others, f.program)
		}
	}
	if len(others) > 0 {
		fmt.Printf("           and in %d more: %.200s\n", len(others), strings.Join(others, " "))
	}
}

// particulars are the parts of a message that differ between failures with one cause.
var particulars = regexp.MustCompile(`(?s)\n.*|"[^"]*"|[@%][\w.$]+|(function|kernel) \S+|0x[0-9a-f]+|\d+`)

func cause(err error) string {
	if _, ok := errors.AsType[*suite.WrongResult](err); ok {
		_, undefined := errors.AsType[*sim.UndefinedError](err)
		return fmt.Sprint("wrong result, undefined: ", undefined)
	}
	text := err.Error()
	if fault, ok := errors.AsType[*sim.Fault](err); ok {
		text = string(fault.Kind) + fault.Detail
	}
	return particulars.ReplaceAllString(text, "")
}
