package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/sim"
)

// A report prints a line for each configuration, and then the failures, grouped by cause.
type report struct {
	checked  int
	failures map[string][]failure // by cause
	excused  map[string]int       // by excuse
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
	for _, group := range slices.SortedFunc(maps.Values(r.failures), commonestFirst) {
		printGroup(group, verbose)
	}
	switch {
	case r.checked == 0:
		return errors.New("nothing was checked: these programs have no cases")
	case len(r.failures) > 0:
		return fmt.Errorf("failures with %d causes", len(r.failures))
	}
	return nil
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
