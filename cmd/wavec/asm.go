package main

import (
	"context"
	"errors"
	"flag"

	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
)

func setUpAsm(flags *flag.FlagSet) action {
	var targetFlags targetFlags
	output := outputFlags{typ: relocatable}
	targetFlags.declare(flags)
	output.declare(flags, "the output's `type`: obj (relocatable, the default) or hsaco (loadable)", relocatable, loadable)
	return func(_ context.Context, std *streams, operands []string) error {
		target, err := targetFlags.optional()
		if err != nil {
			return err
		}
		name, text, err := std.readOperand(operands)
		if err != nil {
			return err
		}
		contents, err := asm.Assemble(target, displayName(name), text)
		if err != nil {
			return err
		}
		write := contents.Relocatable
		if output.typ == loadable {
			write = contents.Loadable
		}
		object, err := write()
		if err != nil {
			return inFile(name, err)
		}
		return std.writeResult(output.pathFor(name), object, name)
	}
}

func setUpDisasm(flags *flag.FlagSet) action {
	var targetFlags targetFlags
	targetFlags.declare(flags)
	output := flags.String("o", stdio, "the output `file`, or - for standard output")
	return func(_ context.Context, std *streams, operands []string) error {
		target, err := targetFlags.optional()
		if err != nil {
			return err
		}
		name, data, err := std.readOperand(operands)
		if err != nil {
			return err
		}
		var text []byte
		switch {
		case codeobj.IsObject(data):
			text, err = asm.Listing(data)
		case target != nil:
			text, err = asm.DisassembleCode(target, data)
		default:
			err = errors.New("it is no code object; to read it as bare instructions, give -mcpu")
		}
		if err != nil {
			return inFile(name, err)
		}
		return std.writeResult(*output, text, name)
	}
}
