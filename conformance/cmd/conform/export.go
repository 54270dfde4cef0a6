package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

func export(flags *flag.FlagSet) func(selection) error {
	out := flags.String("o", "corpus", "write to `dir`/SET/CHIP")
	objects := flags.Bool("objects", true, "write LLVM's code objects too")
	return func(s selection) (failures error) {
		for _, chip := range s.chips {
			dir := filepath.Join(*out, s.set, chip.String())
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			for _, p := range s.programs {
				if err := exportProgram(&p, chip, filepath.Join(dir, p.Name), *objects); err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s %s: %.300w", chip, p.Name, err))
				}
			}
		}
		return failures
	}
}

func exportProgram(p *suite.Program, chip llvm.Chip, stem string, withObject bool) error {
	ir, err := p.IR(chip)
	if err != nil {
		return err
	}
	if err := os.WriteFile(stem+".ll", ir, 0o666); err != nil || !withObject {
		return err
	}
	object, err := llvm.CodeObject(chip, ir)
	if err != nil {
		return err
	}
	return os.WriteFile(stem+".hsaco", object, 0o666)
}
