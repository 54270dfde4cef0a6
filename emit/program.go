package emit

import (
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
)

// A Program is one kernel, shader or callable function of an object, for a driver that would rather not parse ELF.
type Program struct {
	Name   string
	Code   []byte     // under mesa3d and in code object v2, a kernel's starts with its abi.Header
	Config abi.Config // the registers to set; nil under amdhsa
	// Relocations are the fields of Code that the driver has to fill. A program that has any but the scratch
	// descriptor's refers to data or to other functions, and needs the whole object loaded.
	Relocations []Relocation

	Kernel *abi.Kernel // or nil
	Shader *abi.Shader // or nil
}

// A Relocation is a field in a program's code that depends on a symbol's address.
type Relocation struct {
	Symbol string // such as abi.ScratchDescriptorWord0
	Type   codeobj.RelocType
	Offset int
	Addend int64
}

// Programs returns the object's code, in the order of its addresses. The caller must change neither the code nor the
// descriptions.
func (o *Object) Programs() []Program {
	b := &o.contents
	defined := b.Programs()
	list := make([]Program, len(defined))
	// Kernels, shaders and the relocations of code are all in the order of the code.
	kernels, shaders, relocs := b.Kernels, b.Shaders, b.Relocs
	for i, d := range defined {
		p := &list[i]
		*p = Program{Name: d.Name, Code: slices.Clip(b.Sections[codeobj.Text].Bytes[d.Offset:][:d.Size]), Config: d.Config}
		if len(kernels) > 0 && kernels[0].Name == p.Name {
			p.Kernel, kernels = kernels[0], kernels[1:]
		} else if len(shaders) > 0 && shaders[0].Name == p.Name {
			p.Shader, shaders = shaders[0], shaders[1:]
		}
		for ; len(relocs) > 0 && (relocs[0].Section != codeobj.Text || relocs[0].Offset < d.Offset+d.Size); relocs = relocs[1:] {
			if r := relocs[0]; r.Section == codeobj.Text {
				p.Relocations = append(p.Relocations, Relocation{b.Symbols[r.Symbol].Name, r.Type, int(r.Offset - d.Offset), r.Addend})
			}
		}
	}
	return list
}
