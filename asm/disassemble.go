package asm

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// Disassemble returns the text of a loadable or relocatable code object: its instructions, data, symbols,
// kernel descriptors and metadata. Assembling the text gives an object that does the same. A malformed
// object is a *codeobj.Error. The text of an R600 object is only for reading.
func Disassemble(object []byte) ([]byte, error) { return disassemble(object, false) }

// Listing is Disassemble with each instruction's address and encoding in a comment.
func Listing(object []byte) ([]byte, error) { return disassemble(object, true) }

func disassemble(object []byte, annotate bool) ([]byte, error) {
	f, err := codeobj.Read(object)
	if err != nil {
		return nil, err
	}
	if st, ok := f.Target.Subtarget().(*amdgpu.R600Subtarget); ok {
		return listR600(f, (*chip.R600)(st)), nil
	}
	c, err := gcnOf(f.Target)
	if err != nil {
		return nil, err
	}
	d := disassembler{File: f, chip: c, descriptors: map[uint64]*codeobj.Kernel{}, data: map[uint64]int{}}
	d.listing = listing{set: isa.For(c), annotate: annotate, labels: map[uint64][]string{}, exprs: map[uint64]string{}}
	if f.Version == abi.V2 {
		d.nameTargetV2()
	} else if d.printf("\t.amdgcn_target %q\n", f.Target.String()); f.Target.OS() == amdgpu.AMDHSA {
		d.printf("\t.amdhsa_code_object_version %d\n", f.Version)
	}
	d.regions = slices.DeleteFunc(slices.Clone(f.Regions), d.isBookkeeping)
	d.out = slices.Grow(d.out, textPerByte*len(object))
	d.nameSymbols()
	d.nameRelocations()
	for _, r := range d.regions {
		if r.Kind == codeobj.Text {
			d.nameTargets(d.split(r.Bytes, r.Offset))
		}
		if r.Kind == codeobj.Text && d.Loadable {
			d.nameAddresses(r)
		}
	}
	for kind := codeobj.Text; kind <= codeobj.BSS; kind++ {
		for _, r := range d.regions {
			if r.Kind == kind {
				d.region(r)
			}
		}
	}
	d.appendConfig()
	for _, note := range f.Metadata[:min(len(f.Metadata), 1)] {
		if f.Version == abi.V2 {
			d.appendMetadataV2(note)
		} else if d.out, err = directive.AppendMetadata(append(d.out, '\n'), note); err != nil {
			return nil, err
		}
	}
	return d.out, nil
}

// textPerByte is about how much text a byte of an object makes.
const textPerByte = 8

type disassembler struct {
	*codeobj.File
	listing
	chip        *chip.GCN
	regions     []codeobj.Region // those that the text shows
	named       []bool           // for each symbol, whether the text has it under its name
	descriptors map[uint64]*codeobj.Kernel
	headers     []*codeobj.Kernel // by offset
	data        map[uint64]int    // the size of each relocated field
}

// isBookkeeping reports whether a region is one that writing the object makes anew.
func (d *disassembler) isBookkeeping(r codeobj.Region) bool {
	made := []string{".note", ".dynsym", ".dynstr", ".dynamic", ".hash", ".gnu.hash", ".rela.dyn", ".rel.dyn", ".relro_padding", ".eh_frame"}
	return slices.Contains(made, r.Name) || r.Size == 0 || r.Name == ".got" && !d.Loadable
}

// regionAt returns the region that holds an address or, failing that, ends at it.
func (d *disassembler) regionAt(at uint64) *codeobj.Region {
	i, _ := slices.BinarySearchFunc(d.regions, at+1, func(r codeobj.Region, at uint64) int { return cmp.Compare(r.Offset, at) })
	if i > 0 && at <= d.regions[i-1].Offset+d.regions[i-1].Size {
		return &d.regions[i-1]
	}
	return nil
}

// nameSymbols makes the lines that define the symbols, each name once.
func (d *disassembler) nameSymbols() {
	seen := map[string]*codeobj.Symbol{}
	for _, k := range d.Kernels {
		if k.RawHeader != nil {
			d.headers = append(d.headers, k)
		} else if d.Target.OS() == amdgpu.AMDHSA {
			d.descriptors[k.DescriptorOffset] = k
			seen[k.Name+descriptorSuffix] = &codeobj.Symbol{Offset: k.DescriptorOffset}
		}
	}
	slices.SortFunc(d.headers, func(a, b *codeobj.Kernel) int { return cmp.Compare(a.DescriptorOffset, b.DescriptorOffset) })
	defaults := map[string]bool{}
	for _, s := range d.Symbols {
		defaults[s.Name] = s.Visibility == elf.STV_DEFAULT
	}
	d.named = make([]bool, len(d.Symbols))
	for i := range d.Symbols {
		s := &d.Symbols[i]
		placed := s.Section != codeobj.Undefined && s.Section != codeobj.Absolute
		if first := seen[s.Name]; first != nil {
			d.named[i] = first.Offset == s.Offset
			continue
		} else if s.Name == "" || strings.HasPrefix(s.Name, ".L") || s.Type == elf.STT_FILE || placed && d.regionAt(s.Offset) == nil {
			continue
		}
		seen[s.Name], d.named[i] = s, true
		name := string(directive.AppendName(nil, s.Name))
		lines := symbolLines(*s, name, defaults[s.Name+descriptorSuffix])
		if placed {
			d.labels[s.Offset] = append(d.labels[s.Offset], "\n"+lines+name+":")
		} else if d.printf("%s", lines); s.Section == codeobj.Absolute {
			d.printf("\t.set %s, %d\n", name, int64(s.Offset))
		}
	}
}

// symbolLines returns the directives that describe a symbol. A descriptor takes its kernel's visibility, so a
// kernel whose descriptor has the default leaves it to the assembler to become protected.
func symbolLines(s codeobj.Symbol, name string, defaultDescriptor bool) string {
	var lines strings.Builder
	add := func(has bool, directive, rest string) {
		if has {
			lines.WriteString("\t" + directive + " " + name + rest + "\n")
		}
	}
	add(s.Binding == elf.STB_GLOBAL, ".globl", "")
	add(s.Binding == elf.STB_WEAK, ".weak", "")
	add(s.Visibility == elf.STV_HIDDEN, ".hidden", "")
	add(s.Visibility == elf.STV_PROTECTED && !defaultDescriptor, ".protected", "")
	add(s.Type == elf.STT_FUNC, ".type", ",@function")
	add(s.Type == codeobj.KernelSymbol, ".amdgpu_hsa_kernel", "")
	add(s.Type == elf.STT_OBJECT, ".type", ",@object")
	add(s.Size > 0, ".size", fmt.Sprint(", ", s.Size))
	return lines.String()
}

// place returns a label and a distance from it that give an address, if that is in or at the end of a region.
func (d *disassembler) place(at uint64) (label string, distance int64, ok bool) {
	if d.regionAt(at) == nil {
		return "", 0, false
	}
	// A label within a relocated field or a descriptor could not be written.
	for back := range min(uint64(descriptorSize), at+1) {
		if uint64(d.data[at-back]) > back || d.descriptors[at-back] != nil {
			return d.label(at - back), int64(back), true
		}
	}
	return d.label(at), 0, true
}

// nameRelocations writes each relocation as an expression.
func (d *disassembler) nameRelocations() {
	for _, r := range d.Relocs {
		d.data[r.Offset] = r.Type.Size()
	}
	for _, r := range d.Relocs {
		s := d.Symbols[r.Symbol]
		if r.Type == codeobj.Relative64 {
			s, r.Type, r.Addend = codeobj.Symbol{Section: codeobj.Data, Offset: uint64(r.Addend)}, codeobj.Abs64, 0
		} else if d.named[r.Symbol] {
			d.exprs[r.Offset] = string(directive.AppendReloc(nil, d.Symbols, r))
			continue
		}
		if label, distance, ok := d.place(s.Offset); ok && s.Section != codeobj.Undefined {
			r.Symbol, r.Addend = 0, r.Addend+distance
			d.exprs[r.Offset] = string(directive.AppendReloc(nil, []codeobj.Symbol{{Name: label}}, r))
		}
	}
}

// nameAddresses finds where linked code adds a distance to the program counter to reach another region, and
// writes the distance as an expression: it changes when the text is assembled.
func (d *disassembler) nameAddresses(r codeobj.Region) {
	var pc [isa.NumSGPRs]struct{ value, literalAt, low uint64 }
	for p := range d.split(r.Bytes, r.Offset) {
		in := &p.in
		reg := in.Dst[0].Reg
		if !p.decoded || !in.Dst[0].IsReg() || !reg.IsSGPR() {
			continue
		}
		adds := len(p.code) == 8 && in.Src[0] == in.Dst[0] && in.Src[1].IsConst()
		switch base := &pc[reg&^1]; {
		case in.Op == isa.SGetpcB64:
			base.value, base.literalAt = p.end(), 0
		case in.Op == isa.SAddU32 && adds && reg&1 == 0 && base.value != 0:
			base.literalAt, base.low = p.end()-4, in.Src[1].Bits
		case in.Op == isa.SAddcU32 && adds && reg&1 == 1 && base.literalAt != 0:
			target := base.value + (in.Src[1].Bits<<32 | base.low)
			if home := d.regionAt(target); home != nil && home.Offset != r.Offset {
				label, distance, _ := d.place(target)
				d.exprs[base.literalAt] = fmt.Sprintf("%s@rel32@lo+%d", label, distance+int64(base.literalAt-base.value))
				d.exprs[p.end()-4] = fmt.Sprintf("%s@rel32@hi+%d", label, distance+int64(p.end()-4-base.value))
			}
			base.value, base.literalAt = 0, 0
		}
	}
}

func (d *disassembler) region(r codeobj.Region) {
	flags := [...]string{codeobj.Text: `"ax",@progbits`, codeobj.ROData: `"a",@progbits`, codeobj.Data: `"aw",@progbits`, codeobj.BSS: `"aw",@nobits`}
	if r.Name == r.Kind.String() && r.Kind != codeobj.ROData {
		d.printf("\n\t%s\n", r.Name)
	} else {
		d.printf("\n\t.section %s,%s\n", directive.AppendName(nil, cmp.Or(r.Name, r.Kind.String())), flags[r.Kind])
	}
	if r.Align > 1 {
		d.printf("\t.p2align %d\n", bits.TrailingZeros64(r.Align))
	}
	if !d.Loadable {
		d.origin = r.Offset
	}
	if r.Kind == codeobj.Text {
		d.appendCodeWithHeaders(r)
	} else {
		d.appendData(r)
	}
	if end := r.Offset + r.Size; d.regionAt(end).Offset == r.Offset {
		d.appendLabels(end)
	}
}

func (d *disassembler) appendData(r codeobj.Region) {
	end := r.Offset + r.Size
	stops := slices.Concat(slices.Collect(maps.Keys(d.labels)), slices.Collect(maps.Keys(d.exprs)), slices.Collect(maps.Keys(d.descriptors)))
	stops = append(slices.DeleteFunc(stops, func(at uint64) bool { return at < r.Offset || at >= end }), end)
	slices.Sort(stops)
	at := r.Offset
	for _, stop := range stops {
		if stop < at {
			continue
		} else if r.Bytes != nil {
			d.out = directive.AppendBytes(d.out, r.Bytes[at-r.Offset:stop-r.Offset])
		} else if stop > at {
			d.printf("\t.zero %d\n", stop-at)
		}
		if at = stop; at == end {
			break
		}
		d.appendLabels(at)
		if k := d.descriptors[at]; k != nil {
			d.out = directive.AppendKernel(d.out, d.chip, &k.Kernel, &k.RawDescriptor)
			at += uint64(descriptorSize)
		} else if expr := d.exprs[at]; expr != "" {
			d.printf("\t.%dbyte %s\n", d.data[at], expr)
			at += uint64(d.data[at])
		}
	}
}
