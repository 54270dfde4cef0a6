// Wavec compiles LLVM IR to AMD GPU code objects, and assembles, inspects and runs them. docs/cli.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Exit statuses.
const (
	exitOK       = 0
	exitBadInput = 1
	exitBadUsage = 2
)

// A command declares its flags, and returns the function that does its work once they are parsed.
type command struct {
	name, operands, summary string
	setUp                   func(*flag.FlagSet) action
}

type action func(ctx context.Context, std *streams, operands []string) error

var commands = []command{
	{"compile", "FILE", "compile LLVM IR to a code object or to assembly", setUpCompile},
	{"run", "-grid X[,Y,Z] -group X[,Y,Z] FILE ARG...", "run a kernel of a code object or of LLVM IR on the emulator", setUpRun},
	{"asm", "FILE", "assemble text in LLVM's syntax", setUpAsm},
	{"disasm", "FILE", "disassemble a code object, or bare instructions", setUpDisasm},
	{"info", "FILE", "describe a code object's target, kernels and symbols", setUpInfo},
	{"targets", "", "list the processors", setUpTargets},
}

// A usageError is a mistake in the command line, as opposed to one in a file.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	os.Exit(execute(context.Background(), &streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}, os.Args[1:]))
}

func execute(ctx context.Context, std *streams, args []string) int {
	help := "wavec help"
	err := dispatch(ctx, std, args, &help)
	if err == nil {
		return exitOK
	}
	std.notef("%v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		std.notef("see %q", help)
		return exitBadUsage
	}
	return exitBadInput
}

// dispatch runs the command that args name, and points help at its page.
func dispatch(ctx context.Context, std *streams, args []string, help *string) error {
	if len(args) == 0 {
		return usagef("no command is given\n%s", overview())
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			return std.write(stdio, []byte(overview()+"\n"))
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		return usagef("there is no command %q", args[0])
	}
	c := commands[i]
	*help += " " + c.name
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.setUp(flags)
	operands, err := parseFlags(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		return std.write(stdio, []byte(c.page(flags)))
	case err != nil:
		return usageError{err}
	}
	return act(ctx, std, operands)
}

// parseFlags takes flags before, between and after the operands, up to a "--".
func parseFlags(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return append(operands, literal...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

func overview() string {
	text := "usage: wavec COMMAND [FLAGS] [OPERANDS]\n"
	for _, c := range commands {
		text += fmt.Sprintf("\n  %-8s %s", c.name, c.summary)
	}
	return text
}

func (c command) page(flags *flag.FlagSet) string {
	var page strings.Builder
	flags.SetOutput(&page)
	flags.PrintDefaults()
	return fmt.Sprintf("usage: wavec %s [FLAGS] %s\n\n%s\n\n%s", c.name, c.operands, c.summary, &page)
}

// oneFile returns the only operand.
func oneFile(operands []string) (string, error) {
	if len(operands) != 1 {
		return "", usagef("it takes one file, or - for standard input, and was given %d", len(operands))
	}
	return operands[0], nil
}
