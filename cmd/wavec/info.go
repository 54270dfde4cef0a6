package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/report"
)

func setUpTargets(*flag.FlagSet) action {
	return func(_ context.Context, std *streams, operands []string) error {
		if len(operands) > 0 {
			return usagef("it takes no operands")
		}
		return std.write(stdio, report.Targets())
	}
}

func setUpInfo(*flag.FlagSet) action {
	return func(_ context.Context, std *streams, operands []string) error {
		name, data, err := std.readOperand(operands)
		if err != nil {
			return err
		}
		f, err := codeobj.Read(data)
		if err != nil {
			return inFile(name, err)
		}
		return std.write(stdio, report.Info(f))
	}
}

// readOperand reads the file that is a command's only operand.
func (std *streams) readOperand(operands []string) (name string, data []byte, err error) {
	if name, err = oneFile(operands); err == nil {
		data, err = std.read(name)
	}
	return name, data, err
}

func inFile(name string, err error) error { return fmt.Errorf("%s: %w", displayName(name), err) }
