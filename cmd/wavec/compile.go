package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"strconv"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/report"
	"github.com/wavec/wavec/lower"
)

// A compiler holds the flags that the commands compile and run share.
type compiler struct {
	target    targetFlags
	options   emit.Options
	libraries []string
	read      []lower.ReadOption
	inspection
}

func (c *compiler) declare(flags *flag.FlagSet) {
	c.target.declare(flags)
	c.inspection.declare(flags)
	for level, usage := range []string{"skip the optional passes", "the same as -O2", "optimise (the default)", "the same as -O2"} {
		flags.BoolFunc("O"+strconv.Itoa(level), usage, func(value string) error {
			if c.options.NoOptimize = level == 0; value != "true" {
				return errors.New("it takes no value")
			}
			return nil
		})
	}
	flags.Func("link", "a `library` of bitcode or IR from which to take what the module needs; may be repeated", func(name string) error {
		c.libraries = append(c.libraries, name)
		return nil
	})
	flags.Func("address-spaces", "the `era` of a module without a data layout: modern (the default), early2018 or until2018", func(name string) error {
		era, ok := map[string]lower.Era{"modern": lower.Modern, "early2018": lower.Early2018, "until2018": lower.Until2018}[name]
		if c.read = append(c.read, lower.AddressSpaces(era)); !ok {
			return errors.New("choose modern, early2018 or until2018")
		}
		return nil
	})
}

// load parses a module, and links it with the libraries.
func (c *compiler) load(std *streams, name string, source []byte) (*lower.Module, error) {
	module, err := lower.Parse(displayName(name), source, c.read...)
	if err != nil || len(c.libraries) == 0 {
		return module, err
	}
	libraries := make([]*lower.Library, len(c.libraries))
	for i, path := range c.libraries {
		data, err := std.read(path)
		if err != nil {
			return nil, err
		}
		if libraries[i], err = lower.ParseLibrary(displayName(path), data); err != nil {
			return nil, err
		}
	}
	return lower.Link(module, libraries...)
}

// compile takes the triple and the processor from the module, unless the flags name them.
func (c *compiler) compile(ctx context.Context, std *streams, name string, source []byte) (*emit.Object, *amdgpu.Target, error) {
	module, err := c.load(std, name, source)
	if err != nil {
		return nil, nil, err
	}
	triple, processor := module.Target()
	triple, processor = cmp.Or(c.target.triple, triple), cmp.Or(c.target.processor, processor)
	switch {
	case triple == "":
		return nil, nil, inFile(name, errors.New("the module names no triple; give one, such as -mtriple amdgcn-amd-amdhsa"))
	case processor == "":
		return nil, nil, inFile(name, errors.New(`the module names no processor; give one of "wavec targets" with -mcpu`))
	}
	target, err := amdgpu.NewTarget(triple, processor, c.target.features)
	if err != nil {
		return nil, nil, err
	}
	c.options.Observe = c.observer()
	object, err := emit.Emit(ctx, target, module, c.options)
	if text := c.text(); len(text) > 0 {
		_, _ = std.err.Write(text) // there is nowhere to report a failure
	}
	if _, hasPlace := errors.AsType[*lower.Error](err); err != nil && !hasPlace {
		err = inFile(name, err)
	}
	return object, target, err
}

func setUpCompile(flags *flag.FlagSet) action {
	var c compiler
	var output outputFlags
	c.declare(flags)
	output.declare(flags, "the output's `type`: hsaco (loadable, the default for amdhsa), obj (relocatable) or asm",
		loadable, relocatable, assembly)
	flags.Func("amdhsa-code-object-version", "the code object `version`: 2, 4, 5 or 6 (default: the module's, or 5)", func(text string) error {
		if len(text) != 1 || !strings.Contains("2456", text) {
			return errors.New("choose 2, 4, 5 or 6")
		}
		c.options.Version = abi.Version(text[0] - '0')
		return nil
	})
	stats := flags.Bool("stats", false, "print each kernel's size and resources as JSON")
	return func(ctx context.Context, std *streams, operands []string) error {
		if *stats && len(operands) == 1 && output.pathFor(operands[0]) == stdio {
			return usagef("-stats prints on standard output, so the object needs a file: give -o")
		}
		name, source, err := std.readOperand(operands)
		if err != nil {
			return err
		}
		// Assembly may refer to symbols that it does not define.
		formats := map[fileType]emit.Format{loadable: emit.Loadable, relocatable: emit.Relocatable, assembly: emit.Relocatable}
		c.options.Format = formats[output.typ]
		object, target, err := c.compile(ctx, std, name, source)
		if err != nil {
			return err
		}
		result := object.Bytes()
		switch {
		case output.typ == assembly:
			result = []byte(object.Assembly())
		case output.typ == "" && target.OS() == amdgpu.AMDHSA:
			output.typ = loadable
		case output.typ == "":
			output.typ = relocatable
		}
		if err := std.writeResult(output.pathFor(name), result, append(c.libraries, name)...); err != nil || !*stats {
			return err
		}
		line, err := report.CompileStats(target, len(object.Bytes()), object.Kernels())
		if err != nil {
			return err
		}
		return std.write(stdio, line)
	}
}
