// Package directive prints and parses what surrounds the instructions of an assembly file in LLVM's syntax: sections,
// symbols, data, .amdhsa_kernel blocks and .amdgpu_metadata blocks.
package directive

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
)

// Code appends the instructions of the function or kernel id, a line each. Its labels must be unique in the module.
type Code func(dst []byte, id codeobj.SymbolID) []byte

// Print returns the assembly file for an object that was built with the Define methods and has been written.
func Print(b *codeobj.Builder, code Code) ([]byte, error) {
	st, ok := b.Target.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return nil, fmt.Errorf("assembly for %s cannot be printed", b.Target.Processor())
	}
	p := printer{Builder: b, chip: (*chip.GCN)(st), code: code, kernels: map[string]*abi.Kernel{}, descriptors: map[string]*codeobj.Symbol{}}
	p.findKernels()
	p.printf("\t.amdgcn_target %q\n", b.Target.String())
	if b.Target.OS() == amdgpu.AMDHSA {
		p.printf("\t.amdhsa_code_object_version %d\n", b.CodeObjectVersion())
	}
	for s := codeobj.Undefined; s <= codeobj.Absolute; s++ {
		p.section(s)
	}
	if note := b.AppendMetadata(nil); len(note) > 0 {
		return AppendMetadata(append(p.out, '\n'), note)
	}
	return p.out, nil
}

type printer struct {
	*codeobj.Builder
	chip *chip.GCN
	code Code
	out  []byte

	// By the kernel's name.
	kernels     map[string]*abi.Kernel
	descriptors map[string]*codeobj.Symbol

	relocs []codeobj.Reloc // those of the current section that are yet to be printed, by offset
}

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) name(id codeobj.SymbolID) []byte { return AppendSymbol(nil, p.Symbols, id) }

func (p *printer) findKernels() {
	for _, k := range p.Kernels {
		p.kernels[k.Name] = k
	}
	for i := range p.Symbols {
		if k := p.kernelOf(&p.Symbols[i]); k != nil {
			p.descriptors[k.Name] = &p.Symbols[i]
		}
	}
}

// kernelOf returns the kernel whose descriptor s is, or nil. LLVM does not undo the escapes in a name that follows
// .amdhsa_kernel, so a descriptor whose name needs any is printed as plain data.
func (p *printer) kernelOf(s *codeobj.Symbol) *abi.Kernel {
	name, ok := strings.CutSuffix(s.Name, abi.DescriptorSuffix)
	if ok && s.Section == codeobj.ROData && !strings.ContainsAny(name, `"\`) {
		return p.kernels[name]
	}
	return nil
}

// symbolsIn returns a section's symbols by offset, each before those that it contains.
func (p *printer) symbolsIn(section codeobj.Section) (list []codeobj.SymbolID) {
	for id := range p.Symbols {
		if p.Symbols[id].Section == section {
			list = append(list, codeobj.SymbolID(id))
		}
	}
	slices.SortStableFunc(list, func(a, b codeobj.SymbolID) int {
		x, y := &p.Symbols[a], &p.Symbols[b]
		return cmp.Or(cmp.Compare(x.Offset, y.Offset), cmp.Compare(y.Size, x.Size), cmp.Compare(p.rank(x), p.rank(y)))
	})
	return list
}

// rank puts a kernel before its aliases.
func (p *printer) rank(s *codeobj.Symbol) int {
	if p.kernels[s.Name] != nil {
		return 0
	}
	return 1
}

var sectionDirectives = [...]string{
	codeobj.Text: ".text", codeobj.ROData: `.section .rodata,"a",@progbits`, codeobj.Data: ".data",
	codeobj.BSS: `.section .bss,"aw",@nobits`,
}

func (p *printer) section(section codeobj.Section) {
	list := p.symbolsIn(section)
	if section == codeobj.Undefined || section == codeobj.Absolute {
		for _, id := range list {
			if p.attributes(id); section == codeobj.Absolute {
				p.printf("\t.set %s, %d\n", p.name(id), p.Symbols[id].Offset)
			}
		}
		return
	}
	if len(list) == 0 {
		return
	}
	p.printf("\n\t%s\n", sectionDirectives[section])
	if align := p.Sections[section].Align; section != codeobj.Text && align > 1 {
		p.printf("\t.p2align %d\n", bits.TrailingZeros64(align))
	}
	p.relocs = slices.DeleteFunc(slices.Clone(p.Relocs), func(r codeobj.Reloc) bool { return r.Section != section })
	slices.SortFunc(p.relocs, func(a, b codeobj.Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	end, last := uint64(0), codeobj.SymbolID(0)
	for _, id := range list {
		s := &p.Symbols[id]
		if s.Offset < end {
			p.attributes(id)
			p.printf("\t.set %[1]s, %[2]s+%[3]d\n\t.size %[1]s, %[4]d\n", p.name(id), p.name(last), s.Offset-p.Symbols[last].Offset, s.Size)
			continue
		}
		p.definition(id, s.Offset-end)
		end, last = s.Offset+s.Size, id
	}
	if word, align, size := p.CodePadding(); section == codeobj.Text && size > 0 {
		p.printf("\t.p2alignl %d, %#x\n\t.fill %d, 4, %#[2]x\n", bits.TrailingZeros64(align), word, size/4)
	}
}

// definition prints a symbol and what it holds, after a gap of so many bytes.
func (p *printer) definition(id codeobj.SymbolID, gap uint64) {
	s := &p.Symbols[id]
	if s.Section == codeobj.Text {
		align := 2
		if p.kernels[s.Name] != nil {
			align = 8
		}
		p.printf("\t.p2align %d\n", align)
	} else if gap > 0 {
		p.printf("\t.zero %d\n", gap)
	}
	if k := p.kernelOf(s); k != nil {
		d := abi.Descriptor(p.Sections[s.Section].Bytes[s.Offset:])
		p.out = AppendKernel(p.out, p.chip, k, &d)
		return
	}
	p.attributes(id)
	p.printf("%s:\n", p.name(id))
	switch s.Section {
	case codeobj.Text:
		p.out = p.code(p.out, id)
	case codeobj.BSS:
		p.printf("\t.zero %d\n", s.Size)
	default:
		p.data(p.Sections[s.Section].Bytes, s.Offset, s.Offset+s.Size)
	}
	p.printf("\t.size %s, %d\n", p.name(id), s.Size)
}

func (p *printer) attributes(id codeobj.SymbolID) {
	s, name := p.Symbols[id], p.name(id)
	if descriptor := p.descriptors[s.Name]; descriptor != nil {
		s.Visibility = descriptor.Visibility // which the assembler copies, before it protects the kernel
	}
	if visibility := [...]string{"", "internal", "hidden", "protected"}[s.Visibility&3]; visibility != "" {
		p.printf("\t.%s %s\n", visibility, name)
	}
	switch s.Binding {
	case elf.STB_WEAK:
		p.printf("\t.weak %s\n", name)
	case elf.STB_GLOBAL:
		p.printf("\t.globl %s\n", name)
	}
	switch s.Type {
	case elf.STT_FUNC:
		p.printf("\t.type %s,@function\n", name)
	case elf.STT_OBJECT:
		p.printf("\t.type %s,@object\n", name)
	}
}

// data prints a part of a section, with an expression for each relocated field.
func (p *printer) data(section []byte, from, to uint64) {
	for ; len(p.relocs) > 0 && p.relocs[0].Offset < to; p.relocs = p.relocs[1:] {
		if r := p.relocs[0]; r.Offset >= from {
			p.out = AppendBytes(p.out, section[from:r.Offset])
			p.printf("\t%s %s\n", [...]string{2: ".short", 4: ".long", 8: ".quad"}[r.Type.Size()], AppendReloc(nil, p.Symbols, r))
			from = r.Offset + uint64(r.Type.Size())
		}
	}
	p.out = AppendBytes(p.out, section[min(from, to):to])
}

// AppendBytes appends .long, .byte and .zero lines that assemble to data.
func AppendBytes(dst, data []byte) []byte {
	const perLine = 16
	for len(data) > 0 {
		n := slices.IndexFunc(data, func(b byte) bool { return b != 0 })
		switch {
		case n < 0:
			return fmt.Appendf(dst, "\t.zero %d\n", len(data))
		case n >= perLine:
			n -= n % 4
			dst = fmt.Appendf(dst, "\t.zero %d\n", n)
		case len(data) < 4:
			n = 1
			dst = fmt.Appendf(dst, "\t.byte %#02x\n", data[0])
		default:
			n = min(len(data)/4*4, perLine)
			separator := "\t.long "
			for word := range slices.Chunk(data[:n], 4) {
				dst, separator = fmt.Appendf(dst, "%s%#08x", separator, binary.LittleEndian.Uint32(word)), ", "
			}
			dst = append(dst, '\n')
		}
		data = data[n:]
	}
	return dst
}
