package main

import (
	"context"
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// The inputs that diff makes up, a word at a time.
var inputs = []struct {
	name string
	word func(*rand.Rand) uint32
}{
	{"small", func(r *rand.Rand) uint32 { return r.Uint32N(8) }}, // good as sizes and indices
	{"bits", (*rand.Rand).Uint32},
	{"floats", func(r *rand.Rand) uint32 { return r.Uint32()&0x83ffffff | 0x40000000 - 0x02000000 }}, // ±1/8 to 32
}

// diff tests kernels that come with no inputs. It makes some up, and where LLVM's object runs on them without a fault,
// the other compiler's must leave the same bytes in every buffer.
func diff(flags *flag.FlagSet) func(selection) error {
	return checkAll(flags, "launches", func(ctx context.Context, p *suite.Program, chip llvm.Chip, c compiler.Compiler) (outcomes []outcome) {
		reference, err := build(ctx, p, chip, compiler.LLVM)
		if err != nil {
			return []outcome{{program: p.Name, excuse: unsupportedByLLVM}}
		}
		file, err := codeobj.Read(reference)
		if err != nil {
			return []outcome{{program: p.Name, err: err}}
		}
		object, err := build(ctx, p, chip, c)
		if err != nil {
			return []outcome{{program: p.Name, err: err}}
		}
		for _, k := range file.Kernels {
			for _, input := range inputs {
				test := makeUpCase(&k.Kernel, input.word)
				o := outcome{program: p.Name, name: k.Name + "/" + input.name}
				if err := test.Record(ctx, reference); err != nil {
					o.excuse = "LLVM's object faults on the inputs"
				} else {
					o.stats, o.err = test.Run(ctx, object)
				}
				outcomes = append(outcomes, o)
			}
		}
		return outcomes
	})
}

// makeUpCase launches one workgroup, of one wave if the kernel allows, so that its races end the same way each time.
func makeUpCase(k *abi.Kernel, word func(*rand.Rand) uint32) suite.Case {
	const bufferSize, localSize = 16 << 10, 2 << 10
	random := rand.New(rand.NewPCG(1, 2))
	data := func(size int) (data []byte) {
		for len(data) < size {
			data = binary.LittleEndian.AppendUint32(data, word(random))
		}
		return data[:size]
	}
	c := suite.Case{Kernel: k.Name, Dimensions: 3, Group: k.RequiredGroupSize, StepLimit: 200_000}
	if slices.Contains(c.Group[:], 0) {
		c.Group = [3]int{min(k.MaxGroupSize, 32), 1, 1}
	}
	c.Grid = c.Group
	for _, arg := range k.ExplicitArgs() {
		switch arg.Kind {
		case abi.GlobalBuffer:
			c.Args = append(c.Args, suite.Arg{Kind: suite.Buffer, Size: bufferSize, Data: data(bufferSize)})
		case abi.DynamicSharedPointer:
			c.Args = append(c.Args, suite.Arg{Kind: suite.Local, Size: localSize})
		default:
			c.Args = append(c.Args, suite.Arg{Kind: suite.Value, Data: data(arg.Size)})
		}
	}
	return c
}
