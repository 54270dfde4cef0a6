package compiler

import (
	"debug/elf"
	"fmt"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// Describe returns wavec's description of a chip.
func Describe(c llvm.Chip) *chip.GCN { return chip.MustGCN(c.Processor, c.Features()) }

// A Function is the decoded code of a kernel or of a callable function.
type Function struct {
	Ops   []isa.Op
	Bytes int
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
	set, functions := isa.For(Describe(c)), map[string]Function{}
	for _, symbol := range file.Symbols {
		if symbol.Type != elf.STT_FUNC {
			continue
		}
		f := Function{Bytes: int(symbol.Size)}
		for code := image[symbol.Offset:][:symbol.Size]; len(code) > 0; {
			var in isa.Inst
			size, err := set.Decode(code, &in)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", symbol.Name, err)
			}
			f.Ops, code = append(f.Ops, in.Op), code[size:]
		}
		functions[symbol.Name] = f
	}
	return file, functions, nil
}
