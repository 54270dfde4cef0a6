package main

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"flag"
	"fmt"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/emit"
)

// assemble checks that wavec's text and its bytes say the same to an assembler that shares no code with it.
func assemble(flags *flag.FlagSet) func(selection) error {
	return checkAll(flags, "modules", func(ctx context.Context, p *suite.Program, chip llvm.Chip, _ compiler.Compiler) []outcome {
		o := outcome{program: p.Name}
		o.excuse, o.err = roundTrip(ctx, p, chip)
		return []outcome{o}
	})
}

func roundTrip(ctx context.Context, p *suite.Program, chip llvm.Chip) (excuse string, err error) {
	ir, err := p.IR(chip)
	if err != nil {
		return "", err
	}
	object, err := compiler.Settings{Options: emit.Options{Format: emit.Relocatable}}.Emit(ctx, chip, ir)
	if err != nil {
		return "", err
	}
	assembled, err := llvm.Assemble(chip, []byte(object.Assembly()))
	if err != nil {
		if text, llcErr := llvm.Assembly(chip, ir); llcErr == nil {
			if _, mcErr := llvm.Assemble(chip, text); mcErr != nil {
				return "llvm-mc refuses llc's text too", nil
			}
		}
		return "", err
	}
	ours, oursErr := codeOf(object.Bytes())
	theirs, theirsErr := codeOf(assembled)
	if err := errors.Join(oursErr, theirsErr); err != nil || bytes.Equal(ours, theirs) {
		return "", err
	}
	at := 0
	for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
		at++
	}
	return "", fmt.Errorf("the code differs from llvm-mc's\nat %#x: % .12x, want % .12x", at&^3, ours[at&^3:], theirs[at&^3:])
}

func codeOf(object []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || file.Section(".text") == nil {
		return nil, err
	}
	return file.Section(".text").Data()
}
