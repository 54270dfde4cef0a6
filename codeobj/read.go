package codeobj

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// A reader decodes debug/elf's records itself, because elf.NewFile inflates compressed sections and copies names
// without limit. Here every table and name is paid for from a budget that is proportional to the file's size.
type reader struct {
	*File
	data     []byte
	class    class
	header   elf.Header64
	sections []section
	budget   int
	textEnds map[uint64]bool
}

type section struct {
	elf.Section64
	kind        Section // Undefined if it takes no room in the image
	offset      uint64  // in the image
	bytes       []byte
	firstSymbol int // of a symbol table, in File.Symbols
}

func (s *section) is(t elf.SectionType) bool { return elf.SectionType(s.Type) == t }

// IsObject reports whether data starts as an ELF file does.
func IsObject(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Read decodes a loadable or relocatable code object. The File refers to data. Every error is an *Error.
func Read(data []byte) (*File, error) {
	r := &reader{File: &File{align: 1}, data: data, textEnds: map[uint64]bool{}, budget: 8*len(data) + 1<<20}
	for _, step := range []func() error{r.readHeader, r.readSections, r.layOut, r.readSymbols, r.readRelocs, r.readConfigs, r.readKernels} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r.File, nil
}

func (r *reader) readHeader() error {
	h := &r.header
	if !IsObject(r.data) {
		return errorf("it is not an ELF file")
	}
	if len(r.data) < fileHeaderSize {
		return errorf("it is cut short in its header")
	}
	if r.class = class64; elf.Class(r.data[elf.EI_CLASS]) == elf.ELFCLASS32 {
		r.class = class32
	}
	headers, err := table(r, r.data[:r.class.fileHeader], widenHeader)
	if err != nil {
		return err
	}
	*h = headers[0]
	os := amdgpu.OS(slices.Index(osABIs[:], elf.OSABI(h.Ident[elf.EI_OSABI])))
	p := chip.LookupMach(uint8(h.Flags))
	switch typ := elf.Type(h.Type); {
	case elf.Machine(h.Machine) != elf.EM_AMDGPU || elf.Data(h.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB:
		return errorf("it is for %v, not for an AMD GPU", elf.Machine(h.Machine))
	case typ != elf.ET_REL && typ != elf.ET_DYN:
		return errorf("it is of type %v, and neither relocatable nor loadable", typ)
	case int(os) >= len(osABIs):
		return errorf("its OS/ABI, %d, is unknown", h.Ident[elf.EI_OSABI])
	case p == nil || p.IsGCN() != (r.class == class64):
		return errorf("its processor, number %#x, is unknown", uint8(h.Flags))
	}
	if os == amdgpu.AMDHSA {
		v := int(h.Ident[elf.EI_ABIVERSION]) + abiVersionBias
		if v > int(abi.V6) {
			return errorf("it is of version %d; versions 2 to 6 can be read", v)
		}
		r.Version = abi.Version(v)
	}
	r.Loadable = elf.Type(h.Type) == elf.ET_DYN
	arch, features := "r600", ""
	if p.IsGCN() {
		arch, features = "amdgcn", headerFeatures(h.Flags, r.Version)
	}
	if r.Target, err = amdgpu.NewTarget(arch+"--"+os.String(), p.Name, features); err != nil {
		return errorf("its flags: %v", err)
	}
	return nil
}

func (r *reader) spend(bytes int) error {
	if r.budget -= bytes; r.budget < 0 {
		return errorf("its tables or names overlap far too much")
	}
	return nil
}

// table decodes the records that fill data. widen turns one of ELF32 into one of ELF64.
func table[Narrow, T any](r *reader, data []byte, widen func(Narrow) T) ([]T, error) {
	if err := r.spend(len(data)); err != nil {
		return nil, err
	}
	if r.class == class64 {
		return records[T](data)
	}
	narrow, err := records[Narrow](data)
	list := make([]T, len(narrow))
	for i := range narrow {
		list[i] = widen(narrow[i])
	}
	return list, err
}

func widenHeader(h elf.Header32) elf.Header64 {
	return elf.Header64{Ident: h.Ident, Type: h.Type, Machine: h.Machine, Shoff: uint64(h.Shoff), Flags: h.Flags,
		Shentsize: h.Shentsize, Shnum: h.Shnum, Shstrndx: h.Shstrndx}
}

func widenSection(s elf.Section32) elf.Section64 {
	return elf.Section64{Name: s.Name, Type: s.Type, Flags: uint64(s.Flags), Addr: uint64(s.Addr), Off: uint64(s.Off),
		Size: uint64(s.Size), Link: s.Link, Info: s.Info, Addralign: uint64(s.Addralign)}
}

func widenSymbol(s elf.Sym32) elf.Sym64 {
	return elf.Sym64{Name: s.Name, Info: s.Info, Other: s.Other, Shndx: s.Shndx, Value: uint64(s.Value), Size: uint64(s.Size)}
}

func widenRel(r elf.Rel32) elf.Rel64 {
	return elf.Rel64{Off: uint64(r.Off), Info: elf.R_INFO(elf.R_SYM32(r.Info), elf.R_TYPE32(r.Info))}
}

func records[T any](data []byte) ([]T, error) {
	list := make([]T, len(data)/binary.Size(new(T)))
	if _, err := binary.Decode(data, le, list); err != nil {
		return nil, errorf("a table: %v", err)
	}
	return list, nil
}

func (r *reader) readSections() error {
	h := &r.header
	size := uint64(h.Shnum) * r.class.sectionHeader
	if uint64(h.Shentsize) != r.class.sectionHeader || h.Shnum == 0 || !within(h.Shoff, size, uint64(len(r.data))) {
		return errorf("its section table is missing or cut short")
	}
	headers, err := table(r, r.data[h.Shoff:][:size], widenSection)
	if err != nil {
		return err
	}
	r.sections = make([]section, len(headers))
	for i, header := range headers {
		s := &r.sections[i]
		s.Section64, s.kind = header, sectionKind(&header)
		if s.is(elf.SHT_NOBITS) || s.is(elf.SHT_NULL) {
			continue
		}
		if !within(s.Off, s.Size, uint64(len(r.data))) {
			return errorf("section %d lies outside the file", i)
		}
		s.bytes = r.data[s.Off:][:s.Size:s.Size]
	}
	return nil
}

func sectionKind(s *elf.Section64) Section {
	switch flags := elf.SectionFlag(s.Flags); {
	case flags&elf.SHF_ALLOC == 0:
		return Undefined
	case elf.SectionType(s.Type) == elf.SHT_NOBITS:
		return BSS
	case flags&elf.SHF_EXECINSTR != 0:
		return Text
	case flags&elf.SHF_WRITE != 0:
		return Data
	}
	return ROData
}

func (r *reader) name(table, offset uint32) (string, error) {
	if int64(table) < int64(len(r.sections)) && uint64(offset) < uint64(len(r.sections[table].bytes)) {
		if name, _, ok := bytes.Cut(r.sections[table].bytes[offset:], []byte{0}); ok {
			return string(name), r.spend(len(name))
		}
	}
	return "", errorf("a name lies outside its string table")
}

// layOut gives each section that takes memory its place in the image.
func (r *reader) layOut() error {
	for i := range r.sections {
		s := &r.sections[i]
		if s.kind == Undefined {
			continue
		}
		name, err := r.name(uint32(r.header.Shstrndx), s.Name)
		if err != nil {
			return err
		}
		align := max(s.Addralign, 1)
		if !validAlign(align) {
			return errorf("section %.64q has an alignment of %d", name, align)
		}
		if s.offset = s.Addr; !r.Loadable {
			s.offset = alignUp(r.size, align)
		}
		if !within(s.offset, s.Size, MaxImageSize) {
			return errorf("section %.64q takes it past the limit of %d bytes of memory", name, MaxImageSize)
		}
		r.size, r.align = max(r.size, s.offset+s.Size), max(r.align, align)
		if s.kind == Text {
			r.textEnds[s.offset+s.Size] = true
		}
		r.Regions = append(r.Regions, Region{name, s.kind, s.offset, s.Size, align, s.bytes})
		if err := r.spend(len(s.bytes)); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.Regions, func(a, b Region) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size))
	})
	return nil
}

// regionAt returns the region that holds size bytes at an offset in the image, or nil.
func (r *reader) regionAt(offset, size uint64) *Region {
	i, _ := slices.BinarySearchFunc(r.Regions, offset, func(region Region, offset uint64) int {
		return cmp.Compare(region.Offset+region.Size, offset+1)
	})
	if i == len(r.Regions) || offset < r.Regions[i].Offset || !within(offset-r.Regions[i].Offset, size, r.Regions[i].Size) {
		return nil
	}
	return &r.Regions[i]
}

// readSymbols reads .dynsym, to which dynamic relocations refer, only if there are some or .symtab was stripped.
func (r *reader) readSymbols() error {
	needDynamic := !slices.ContainsFunc(r.sections, func(s section) bool { return s.is(elf.SHT_SYMTAB) }) ||
		slices.ContainsFunc(r.sections, func(s section) bool { return r.holdsRelocs(&s) })
	for i := range r.sections {
		s := &r.sections[i]
		if s.firstSymbol = len(r.Symbols); !s.is(elf.SHT_SYMTAB) && (!s.is(elf.SHT_DYNSYM) || !needDynamic) {
			continue
		}
		list, err := table(r, s.bytes, widenSymbol)
		if err != nil {
			return err
		}
		for _, raw := range list {
			if err := r.addSymbol(raw, s.Link); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) addSymbol(raw elf.Sym64, names uint32) error {
	name, err := r.name(names, raw.Name)
	if err != nil {
		return err
	}
	s := Symbol{
		Name: name, Type: elf.ST_TYPE(raw.Info), Binding: elf.ST_BIND(raw.Info), Visibility: elf.ST_VISIBILITY(raw.Other),
		Size: raw.Size,
	}
	// Symbols in LDS, common ones and those of debug sections have no place in the image, and count as undefined.
	if elf.SectionIndex(raw.Shndx) == elf.SHN_ABS {
		s.Section, s.Offset = Absolute, raw.Value
	} else if int(raw.Shndx) < len(r.sections) && r.sections[raw.Shndx].kind != Undefined {
		home := &r.sections[raw.Shndx]
		inside := raw.Value
		if r.Loadable {
			inside -= home.Addr
		}
		if !within(inside, s.Size, home.Size) {
			return s.errorf("it lies outside its section")
		}
		s.Section, s.Offset = home.kind, home.offset+inside
	}
	r.Symbols = append(r.Symbols, s)
	return nil
}

// holdsRelocs reports whether a section has relocations that remain to be applied to the image.
func (r *reader) holdsRelocs(s *section) bool {
	if !s.is(elf.SHT_RELA) && !s.is(elf.SHT_REL) {
		return false
	}
	if r.Loadable {
		return s.kind != Undefined
	}
	return int64(s.Info) < int64(len(r.sections)) && r.sections[s.Info].kind != Undefined
}

func (r *reader) readRelocs() error {
	for i := range r.sections {
		s := &r.sections[i]
		if !r.holdsRelocs(s) {
			continue
		}
		entries, err := r.relocEntries(s)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := r.addReloc(entry, s); err != nil {
				return err
			}
		}
	}
	if r.got = newGOT(r.Relocs); r.got.size() > 0 {
		r.gotOffset = alignUp(r.size, gotSlotSize)
		r.size = r.gotOffset + r.got.size()
		r.Regions = append(r.Regions, Region{".got", ROData, r.gotOffset, r.got.size(), gotSlotSize, nil})
	}
	return nil
}

func (r *reader) relocEntries(s *section) ([]elf.Rela64, error) {
	if s.is(elf.SHT_RELA) {
		return table(r, s.bytes, func(e elf.Rela32) elf.Rela64 {
			wide := widenRel(elf.Rel32{Off: e.Off, Info: e.Info})
			return elf.Rela64{Off: wide.Off, Info: wide.Info, Addend: int64(e.Addend)}
		})
	}
	list, err := table(r, s.bytes, widenRel)
	entries := make([]elf.Rela64, len(list))
	for i, e := range list {
		entries[i] = elf.Rela64{Off: e.Off, Info: e.Info}
	}
	return entries, err
}

func (r *reader) addReloc(entry elf.Rela64, in *section) error {
	offset, info := entry.Off, entry.Info
	typ, index := elf.R_TYPE64(info), uint64(elf.R_SYM64(info))
	if typ == 0 {
		return nil
	}
	reloc := Reloc{Type: RelocType(min(typ, 255)), Offset: offset}
	if reloc.Type.Size() == 0 {
		return errorf("relocation type %d is unknown", typ)
	}
	if !r.Loadable {
		reloc.Offset += r.sections[in.Info].offset
	}
	region := r.regionAt(reloc.Offset, uint64(reloc.Type.Size()))
	if region == nil || region.Bytes == nil {
		return errorf("%v at %#x lies outside the code and data", reloc.Type, offset)
	}
	if int64(in.Link) >= int64(len(r.sections)) {
		return errorf("its relocations have no symbol table")
	}
	symbols := &r.sections[in.Link]
	if !symbols.is(elf.SHT_SYMTAB) && !symbols.is(elf.SHT_DYNSYM) || index >= symbols.Size/r.class.symbol {
		return errorf("%v at %#x refers to symbol %d, which it does not have", reloc.Type, offset, index)
	}
	reloc.Section, reloc.Symbol = region.Kind, SymbolID(symbols.firstSymbol+int(index))
	if reloc.Addend = entry.Addend; in.is(elf.SHT_REL) {
		reloc.Addend = reloc.Type.load(region.Bytes[reloc.Offset-region.Offset:])
	}
	r.Relocs = append(r.Relocs, reloc)
	return nil
}
