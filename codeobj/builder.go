package codeobj

import (
	"debug/elf"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// Alignments that the hardware requires, in bytes.
const (
	kernelAlign     = 256
	descriptorAlign = 64
	functionAlign   = 4
)

// A Builder holds the contents of a code object. A compiler fills it with Declare and the Define methods; an assembler
// may write the fields itself. Relocatable and Loadable leave it unchanged.
type Builder struct {
	Target  *amdgpu.Target
	Version abi.Version // under amdhsa; zero for the target's default

	Sections [BSS + 1]Contents // indexed by Section
	Symbols  []Symbol
	Relocs   []Reloc
	Lines    []LineTable

	Kernels     []*abi.Kernel // for the metadata note
	Printf      []string      // for the metadata note
	RawMetadata []byte        // MessagePack, or for version 2 YAML, that takes the place of Kernels and Printf

	Shaders []*abi.Shader
	Config  []byte // the section .AMDGPU.config, which every OS but amdhsa has

	// Verbatim leaves out what the contents do not spell out, as an assembler must: the filler after the code, and any
	// metadata but RawMetadata.
	Verbatim bool
}

// Contents is what a section holds.
type Contents struct {
	Bytes []byte
	Zeros uint64 // the size of BSS, which has no Bytes
	Align uint64 // a power of two, or zero
}

func (c *Contents) size() uint64 { return uint64(len(c.Bytes)) + c.Zeros }

// Declare adds a symbol, which stays undefined until a Define method is called on it.
func (b *Builder) Declare(name string, binding elf.SymBind, visibility elf.SymVis) SymbolID {
	if b.Symbols == nil {
		b.Symbols = make([]Symbol, 0, 4)
	}
	b.Symbols = append(b.Symbols, Symbol{Name: name, Binding: binding, Visibility: visibility})
	return SymbolID(len(b.Symbols) - 1)
}

// DefineFunction appends a callable function's code to Text. The relocations' offsets count from the start of code, and
// their Section is ignored.
func (b *Builder) DefineFunction(id SymbolID, code []byte, relocs []Reloc) {
	b.defineCallable(id, code, relocs, abi.FunctionConfig)
}

// DefineShaderFunction is DefineFunction for the convention amdgpu_gfx.
func (b *Builder) DefineShaderFunction(id SymbolID, code []byte, relocs []Reloc) {
	b.defineCallable(id, code, relocs, abi.ShaderFunctionConfig)
}

func (b *Builder) defineCallable(id SymbolID, code []byte, relocs []Reloc, config func() abi.Config) {
	b.define(id, elf.STT_FUNC, Text, functionAlign, code, relocs)
	if b.Target.OS() != amdgpu.AMDHSA {
		b.addConfig(config())
	}
}

func (b *Builder) addConfig(config abi.Config) {
	for _, s := range config {
		b.Config = le.AppendUint32(le.AppendUint32(b.Config, uint32(s.Register)), s.Value)
	}
}

// DefineR600 appends the code of an R600 kernel or shader, and its block of Config.
func (b *Builder) DefineR600(id SymbolID, code []byte, relocs []Reloc, config abi.Config) {
	b.define(id, elf.STT_FUNC, Text, kernelAlign, code, relocs)
	b.addConfig(config)
}

// DefineShader appends a shader's code and its block of Config. It completes and keeps s as DefineKernel does a kernel.
func (b *Builder) DefineShader(id SymbolID, code []byte, relocs []Reloc, s *abi.Shader, st *amdgpu.GCNSubtarget) error {
	if b.Target.OS() == amdgpu.AMDHSA {
		return b.Symbols[id].errorf("amdhsa does not run shaders")
	}
	s.Name, s.CodeSize = b.Symbols[id].Name, len(code)
	if err := s.Fit(st); err != nil {
		return err
	}
	b.Shaders = append(b.Shaders, s)
	b.define(id, elf.STT_FUNC, Text, kernelAlign, code, relocs)
	b.addConfig(s.Config(st))
	return nil
}

// DefineKernel appends a kernel's code as DefineFunction does, and whatever describes it to the OS. It completes k with its
// name, its code size and abi.Kernel.Fit, whose error it returns, and it keeps k. st may differ from the target's
// processor in its wave size and CU mode.
func (b *Builder) DefineKernel(id SymbolID, code []byte, relocs []Reloc, k *abi.Kernel, st *amdgpu.GCNSubtarget) error {
	k.Name, k.CodeSize = b.Symbols[id].Name, len(code)
	if err := k.Fit(st, b.CodeObjectVersion()); err != nil {
		return err
	}
	b.Kernels = append(b.Kernels, k)
	// Fit has found any error that encoding could give.
	os := b.Target.OS()
	if os != amdgpu.AMDHSA {
		config, _ := k.Config(st)
		b.addConfig(config)
	}
	if os == amdgpu.Mesa3D || os == amdgpu.AMDHSA && b.Version == abi.V2 {
		header, _ := k.Header(st)
		b.define(id, KernelSymbol, Text, kernelAlign, header[:], nil)
		symbol := b.Symbols[id]
		b.define(id, KernelSymbol, Text, functionAlign, code, relocs)
		b.Symbols[id].Offset, b.Symbols[id].Size = symbol.Offset, symbol.Size+uint64(len(code))
		return nil
	}
	b.define(id, elf.STT_FUNC, Text, kernelAlign, code, relocs)
	if os == amdgpu.AMDHSA {
		descriptor, _ := k.Descriptor(st)
		b.DefineDescriptor(b.Declare(k.Name+abi.DescriptorSuffix, 0, 0), id, ROData, &descriptor)
	}
	return nil
}

// DefineDescriptor appends the descriptor of the kernel whose code is at entry. Its symbol id takes entry's binding and
// visibility, and entry becomes protected, so that a linker can fix the distance between them.
func (b *Builder) DefineDescriptor(id, entry SymbolID, s Section, d *abi.Descriptor) {
	code := &b.Symbols[entry]
	b.Symbols[id].Binding, b.Symbols[id].Visibility = code.Binding, code.Visibility
	if code.Visibility == elf.STV_DEFAULT {
		code.Visibility = elf.STV_PROTECTED
	}
	b.define(id, elf.STT_OBJECT, s, descriptorAlign, d[:],
		[]Reloc{{Type: Rel64, Symbol: entry, Offset: kd.EntryOffset, Addend: kd.EntryOffset}})
}

// DefineAlias makes id another name for the place that lies offset bytes into a symbol that is already defined.
func (b *Builder) DefineAlias(id, of SymbolID, offset, size uint64) {
	alias, s := &b.Symbols[id], &b.Symbols[of]
	alias.Type, alias.Section, alias.Offset, alias.Size = s.Type, s.Section, s.Offset+offset, size
}

// A Variable is the definition of a global variable.
type Variable struct {
	Size     uint64
	Align    uint64  // a power of two, or zero
	Bytes    []byte  // the first bytes of its value; the rest are zero
	Relocs   []Reloc // with offsets from the start of the variable
	Constant bool
}

// MaxDataSize is the most bytes that one section can hold, BSS apart.
const MaxDataSize = 1 << 28

// DefineVariable appends a variable to the section that suits it. A constant that holds addresses goes to Data, since
// the loader has to write them.
func (b *Builder) DefineVariable(id SymbolID, v Variable) error {
	symbol, s, limit := &b.Symbols[id], Data, uint64(MaxDataSize)
	switch {
	case b.chip() == nil: // R600 fetches constants from the buffer that holds its code
		s = Text
	case len(v.Relocs) > 0:
	case v.Constant:
		s = ROData
	case !slices.ContainsFunc(v.Bytes, func(b byte) bool { return b != 0 }):
		s, limit = BSS, maxBSSSize
	}
	c := &b.Sections[s]
	align := max(v.Align, 1)
	switch {
	case !validAlign(align):
		return symbol.errorf("its alignment of %d is not a power of two up to %d", align, maxAlign)
	case uint64(len(v.Bytes)) > v.Size:
		return symbol.errorf("its value has %d bytes, and its size is %d", len(v.Bytes), v.Size)
	case v.Size > limit || alignUp(c.size(), align)+v.Size > limit:
		return symbol.errorf("its %d bytes take %v past the limit of %d", v.Size, s, limit)
	case s == BSS:
		b.define(id, elf.STT_OBJECT, s, align, nil, nil)
		c.Zeros += v.Size
	default:
		b.define(id, elf.STT_OBJECT, s, align, v.Bytes, v.Relocs)
		c.Bytes = append(c.Bytes, make([]byte, v.Size-uint64(len(v.Bytes)))...)
	}
	symbol.Size = v.Size
	return nil
}

const (
	maxAlign   = 1 << 24
	maxBSSSize = 1 << 40
)

func validAlign(align uint64) bool { return bits.OnesCount64(align) <= 1 && align <= maxAlign }

func (b *Builder) define(id SymbolID, typ elf.SymType, s Section, align uint64, bytes []byte, relocs []Reloc) {
	c := &b.Sections[s]
	c.Align = max(c.Align, align)
	offset := alignUp(c.size(), align)
	if s == BSS {
		c.Zeros = offset
	} else {
		end := len(c.Bytes)
		c.Bytes = slices.Grow(c.Bytes, int(offset)-end+len(bytes))
		c.Bytes = append(c.Bytes, make([]byte, int(offset)-end)...)
		if s == Text && b.chip() != nil {
			fill(c.Bytes[alignUp(uint64(end), 4):], sNop)
		}
		c.Bytes = append(c.Bytes, bytes...)
	}
	symbol := &b.Symbols[id]
	symbol.Type, symbol.Section, symbol.Offset, symbol.Size = typ, s, offset, uint64(len(bytes))
	for _, r := range relocs {
		r.Section, r.Offset = s, offset+r.Offset
		b.Relocs = append(b.Relocs, r)
	}
}

// Instructions that fill gaps in code.
const (
	sNop     = 0xbf800000
	sCodeEnd = 0xbf9f0000
)

func fill(b []byte, word uint32) {
	for ; len(b) >= 4; b = b[4:] {
		le.PutUint32(b, word)
	}
}

// codePadding returns the filler that follows the code: word up to a multiple of align bytes, and for size bytes more.
// Without it, the instruction prefetcher could run into unmapped memory or cache stale bytes.
func (b *Builder) codePadding() (word uint32, align, size uint64) {
	c := b.chip()
	switch {
	case b.Verbatim || c == nil || len(b.Sections[Text].Bytes) == 0:
	case b.Target.OS() != amdgpu.AMDHSA: // the driver pads, after it has joined a shader's parts
	case c.Has(chip.GFX90AInsts):
		return sNop, 64, 16 * 64
	case c.Gen() >= chip.GFX11:
		return sCodeEnd, 128, 3 * 128
	case c.Gen() == chip.GFX10:
		return sCodeEnd, 64, 3 * 64
	}
	return sNop, 1, 0
}

// chip returns nil for R600.
func (b *Builder) chip() *chip.GCN {
	st, _ := b.Target.Subtarget().(*amdgpu.GCNSubtarget)
	return (*chip.GCN)(st)
}

// CodeObjectVersion returns Version, or the target's default.
func (b *Builder) CodeObjectVersion() abi.Version {
	if b.Version == 0 {
		return abi.DefaultVersion(b.Target)
	}
	return b.Version
}

// check finds what would make a malformed file.
func (b *Builder) check() error {
	if b.Target == nil {
		return errorf("it has no target")
	}
	switch c, v := b.chip(), b.CodeObjectVersion(); {
	case v != abi.V2 && (v < abi.V4 || v > abi.V6):
		return errorf("version %d cannot be written; choose 2, 4, 5 or 6", v)
	case b.Target.OS() != amdgpu.AMDHSA:
	case v == abi.V2 && (c.Gen() > chip.GFX9 || c.Has(chip.MAI)):
		return errorf("version 2 does not know %s", c.Name())
	case v < abi.V6 && c.Has(chip.RequiresCOV6):
		return errorf("%s needs version 6, not %d", c.Name(), v)
	}
	for s := Text; s <= BSS; s++ {
		c := &b.Sections[s]
		if !validAlign(c.Align) || c.Zeros > maxBSSSize || len(c.Bytes) > MaxDataSize {
			return errorf("%v has %d bytes with an alignment of %d, which cannot be written", s, c.size(), c.Align)
		}
	}
	if err := b.checkSymbols(); err != nil {
		return err
	}
	for _, r := range b.Relocs {
		if r.Type.Size() == 0 || r.Type == Relative64 || uint(r.Symbol) >= uint(len(b.Symbols)) || !r.Section.holdsBytes() ||
			!within(r.Offset, uint64(r.Type.Size()), uint64(len(b.Sections[r.Section].Bytes))) {
			return errorf("%v at %v+%#x has no such type, symbol or place", r.Type, r.Section, r.Offset)
		}
	}
	return nil
}

func (b *Builder) checkSymbols() error {
	names := make(map[string]bool)
	for i := range b.Symbols {
		s := &b.Symbols[i]
		switch {
		case strings.IndexByte(s.Name, 0) >= 0:
			return s.errorf("a name in ELF cannot hold a zero byte")
		case s.Section > LDS || s.Section.takesRoom() && s.Offset > b.Sections[s.Section].size():
			return s.errorf("it lies outside its section")
		case s.isLocal():
		case s.Name == "":
			return s.errorf("a symbol that other objects can see needs a name")
		case names[s.Name]:
			return s.errorf("two symbols have this name")
		default:
			names[s.Name] = true
		}
	}
	return nil
}

// isLocal reports whether only its own object can refer to the symbol. An undefined symbol never is.
func (s *Symbol) isLocal() bool { return s.Binding == elf.STB_LOCAL && s.Section != Undefined }

// within reports whether size bytes at offset lie in the first limit bytes.
func within(offset, size, limit uint64) bool { return offset <= limit && size <= limit-offset }
