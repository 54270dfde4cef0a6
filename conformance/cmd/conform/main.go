// Conform compares wavec with LLVM on sets of programs. docs/conformance.md describes it.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// A command declares its own flags, and returns the function that does its work.
type command struct {
	name, summary string
	setUp         func(*flag.FlagSet) func(selection) error
}

var commands = []command{
	{"run", "run the programs' cases on the emulator, and check their results", run},
	{"compile", "compile the programs, with the verifiers on", compile},
	{"assemble", "compile the programs, and check that llvm-mc assembles the text to the same code", assemble},
	{"diff", "run the kernels on made-up inputs, and compare the results with those of LLVM's objects", diff},
	{"quality", "compare the code with llc's, kernel by kernel", quality},
	{"bench", "time wavec and LLVM as libraries, on one core", bench},
	{"witness", "report what vouches for the emulation of each opcode that wavec can emit", witness},
	{"export", "write each program's IR and LLVM's code object to a folder", export},
}

// A selection is what a command works on.
type selection struct {
	set      string
	programs []suite.Program
	chips    []llvm.Chip
	jobs     int
	verbose  bool
	stopped  *atomic.Bool // if not nil, the first failure sets it, and no more programs start
}

// forEach calls f for each program, with s.jobs calls at a time, and returns the results in order.
func forEach[T any](s selection, f func(*suite.Program) T) []T {
	results := make([]T, len(s.programs))
	var group errgroup.Group
	group.SetLimit(s.jobs)
	for i := range s.programs {
		group.Go(func() error {
			results[i] = f(&s.programs[i])
			return nil
		})
	}
	_ = group.Wait() // no call fails
	return results
}

func main() {
	log.SetOutput(io.Discard) // llir's parser warns of each index into a vector
	if len(os.Args) < 3 {
		usage()
	}
	at := slices.IndexFunc(commands, func(c command) bool { return c.name == os.Args[1] })
	if at < 0 {
		usage()
	}
	if err := commands[at].run(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, "conform:", err)
		os.Exit(1)
	}
}

func usage() {
	var text strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprintf(os.Stderr, "usage: conform COMMAND SET[,SET] [flags]\n\n%s\nA set is kernels, typed, raw, matrix, piglit, raw-piglit, execute, apps, image-apps,\nrandom[FIRST-]END, or a pattern of .ll or .tsv files.\nAdd -h to see a command's flags.\n", &text)
	os.Exit(2)
}

func (c command) run(set string, args []string) error {
	flags := flag.NewFlagSet(c.name, flag.ExitOnError)
	chips := flags.String("chips", "gfx900", "a `list` such as gfx900,gfx1100-w64, or core, or all")
	match := flags.String("match", "", "take only the programs whose names match this `regexp`")
	every := flags.Int("every", 1, "take only every `n`th program")
	jobs := flags.Int("j", runtime.GOMAXPROCS(0), "work on `n` programs at a time")
	verbose := flags.Bool("v", false, "list every failure or measurement")
	work := c.setUp(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 || *every < 1 || *jobs < 1 {
		usage()
	}
	pattern, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	programs, err := load(set)
	if err != nil {
		return err
	}
	s := selection{set: set, chips: llvm.ParseChips(*chips), jobs: *jobs, verbose: *verbose}
	for i, p := range programs {
		if pattern.MatchString(p.Name) && i%*every == 0 {
			s.programs = append(s.programs, p)
		}
	}
	if len(s.programs) == 0 {
		return fmt.Errorf("no program of %s matches %q", set, *match)
	}
	return work(s)
}
