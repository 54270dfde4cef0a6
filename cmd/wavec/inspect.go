package main

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wavec/wavec/emit"
)

// inspection holds the flags that look into a compile, and what they have gathered.
type inspection struct {
	textAfter, graphAfter string
	timed                 bool

	passes []string
	times  map[string]time.Duration
	report []byte
}

func (i *inspection) declare(flags *flag.FlagSet) {
	flags.StringVar(&i.textAfter, "print-after", "", "print each function on standard error after this `pass`, or after all")
	flags.StringVar(&i.graphAfter, "dot-cfg-after", "", "likewise its control flow graph, for Graphviz, after this `pass`")
	flags.BoolVar(&i.timed, "time-passes", false, "print the time of each pass on standard error")
}

// observer returns nil if nothing is asked for.
func (i *inspection) observer() func(emit.Step) {
	if i.textAfter == "" && i.graphAfter == "" && !i.timed {
		return nil
	}
	i.times = map[string]time.Duration{}
	return func(s emit.Step) {
		if _, seen := i.times[s.Pass]; !seen {
			i.passes = append(i.passes, s.Pass)
		}
		i.times[s.Pass] += s.Time
		if i.textAfter == s.Pass || i.textAfter == "all" {
			i.report = fmt.Appendf(i.report, "; %q after %s\n%s\n", s.Function, s.Pass, s.Text())
		}
		if i.graphAfter == s.Pass || i.graphAfter == "all" {
			i.report = append(i.report, s.Graph()...)
		}
	}
}

// text returns all that was asked for.
func (i *inspection) text() []byte {
	for _, pass := range i.passes {
		if i.timed {
			i.report = fmt.Appendf(i.report, "%10.3f ms  %s\n", i.times[pass].Seconds()*1000, pass)
		}
	}
	for _, pass := range [...]string{i.textAfter, i.graphAfter} {
		if cmp.Or(pass, "all") != "all" && !slices.Contains(i.passes, pass) {
			i.report = fmt.Appendf(i.report, "wavec: no pass %q ran; these did: %s\n", pass, strings.Join(i.passes, ", "))
		}
	}
	return i.report
}
