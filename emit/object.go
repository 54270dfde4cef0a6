package emit

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
)

// An Object is a compiled module. Goroutines may share it.
type Object struct {
	elf      []byte
	contents codeobj.Builder
}

// Bytes returns the ELF file. The caller must not change it.
func (o *Object) Bytes() []byte { return o.elf }

// Assembly returns the object as text in LLVM's syntax. It is made anew on each call.
func (o *Object) Assembly() string {
	// The relocatable form still says which symbol each address belongs to.
	elf, err := o.contents.Relocatable()
	var text []byte
	if err == nil {
		text, err = asm.Disassemble(elf)
	}
	if err != nil {
		// Neither fails on an object that has been written. If one does, so will whoever assembles this.
		return "\t.err ; " + err.Error() + "\n"
	}
	// The object knows only the canonical triple.
	target := o.contents.Target
	for _, directive := range [...]string{"\t.amdgcn_target ", "\t.amd_amdgpu_isa "} {
		text = bytes.Replace(text, strconv.AppendQuote([]byte(directive), target.String()), strconv.AppendQuote([]byte(directive), target.AssemblerName()), 1)
	}
	return string(text)
}

// Kernel returns the description of a kernel, or nil if there is none of that
// name. The caller must not change it.
func (o *Object) Kernel(name string) *abi.Kernel {
	if i := slices.IndexFunc(o.contents.Kernels, func(k *abi.Kernel) bool { return k.Name == name }); i >= 0 {
		return o.contents.Kernels[i]
	}
	return nil
}

// Kernels returns the descriptions of all kernels. The caller must not change them.
func (o *Object) Kernels() []*abi.Kernel { return slices.Clip(o.contents.Kernels) }

// Shader returns the description of a graphics or compute shader, or nil if
// there is none of that name. The caller must not change it.
func (o *Object) Shader(name string) *abi.Shader {
	if i := slices.IndexFunc(o.contents.Shaders, func(s *abi.Shader) bool { return s.Name == name }); i >= 0 {
		return o.contents.Shaders[i]
	}
	return nil
}
