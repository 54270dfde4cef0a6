package compiler

import (
	"debug/elf"
	"fmt"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	r600 "github.com/wavec/wavec/internal/r600/isa"
)

// Describe returns wavec's description of a chip.
func Describe(c llvm.Chip) *chip.GCN { return chip.MustGCN(c.Processor, c.Features()) }

// A Function is the decoded code of a kernel or of a callable function.
type Function struct {
	Ops          []isa.Op // none on R600
	Instructions int      // on R600, the ALU bundles
	Bytes        int
}

// Functions reads a loadable code object, and decodes its functions.
func Functions(c llvm.Chip, object []byte) (*codeobj.File, map[string]Function, error) {
	file, err := codeobj.Read(object)
	if err != nil {
		return nil, nil, err
	}
	image, err := file.Image(0, nil)
	if err != nil {
		return nil, nil, err
	}
	functions := map[string]Function{}
	for _, symbol := range file.Symbols {
		if symbol.Type != elf.STT_FUNC {
			continue
		}
		code := image[symbol.Offset:][:symbol.Size]
		f := Function{Bytes: len(code)}
		if st, ok := file.Target.Subtarget().(*amdgpu.R600Subtarget); ok {
			err = f.decodeR600((*chip.R600)(st), code)
		} else {
			err = f.decodeGCN(Describe(c), code)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", symbol.Name, err)
		}
		functions[symbol.Name] = f
	}
	return file, functions, nil
}

func (f *Function) decodeGCN(c *chip.GCN, code []byte) error {
	for set := isa.For(c); len(code) > 0; f.Instructions++ {
		var in isa.Inst
		size, err := set.Decode(code, &in)
		if err != nil {
			return err
		}
		f.Ops, code = append(f.Ops, in.Op), code[size:]
	}
	return nil
}

func (f *Function) decodeR600(c *chip.R600, code []byte) error {
	p, err := r600.For(c).Decode(code)
	if err == nil {
		f.Instructions = len(p.Bundles)
	}
	return err
}
