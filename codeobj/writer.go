package codeobj

import (
	"debug/elf"
	"slices"
	"sync"

	"github.com/wavec/wavec/amdgpu"
)

// A part is one of the sections that a written file can have. They are declared in the order of the file.
type part uint8

const (
	partNull part = iota
	partNote
	partDynSym
	partGNUHash
	partHash
	partDynStr
	partRelaDyn
	partROData
	partText
	partDynamic
	partGOT
	partData
	partBSS
	partRelaText
	partRelaROData
	partRelaData
	partRelText
	partRelROData
	partRelData
	partConfig
	partDebugAbbrev
	partDebugInfo
	partDebugLine
	partRelaDebugInfo
	partRelaDebugLine
	partSymTab
	partStrTab
	partShStrTab
	numParts
)

const (
	readOnly   = elf.SHF_ALLOC
	executable = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	writable   = elf.SHF_ALLOC | elf.SHF_WRITE
)

var parts = [numParts]struct {
	name             string
	typ              elf.SectionType
	flags            elf.SectionFlag
	align, entrySize uint64
	link, info       part
}{
	partNote:          {".note", elf.SHT_NOTE, readOnly, 4, 0, 0, 0},
	partDynSym:        {".dynsym", elf.SHT_DYNSYM, readOnly, 8, symbolSize, partDynStr, 0},
	partGNUHash:       {".gnu.hash", elf.SHT_GNU_HASH, readOnly, 8, 0, partDynSym, 0},
	partHash:          {".hash", elf.SHT_HASH, readOnly, 4, 4, partDynSym, 0},
	partDynStr:        {".dynstr", elf.SHT_STRTAB, readOnly, 1, 0, 0, 0},
	partRelaDyn:       {".rela.dyn", elf.SHT_RELA, readOnly, 8, relaSize, partDynSym, 0},
	partROData:        {".rodata", elf.SHT_PROGBITS, readOnly, 1, 0, 0, 0},
	partText:          {".text", elf.SHT_PROGBITS, executable, 4, 0, 0, 0},
	partDynamic:       {".dynamic", elf.SHT_DYNAMIC, writable, 8, dynamicEntrySize, partDynStr, 0},
	partGOT:           {".got", elf.SHT_PROGBITS, writable, 8, 0, 0, 0},
	partData:          {".data", elf.SHT_PROGBITS, writable, 1, 0, 0, 0},
	partBSS:           {".bss", elf.SHT_NOBITS, writable, 1, 0, 0, 0},
	partRelaText:      {".rela.text", elf.SHT_RELA, elf.SHF_INFO_LINK, 8, relaSize, partSymTab, partText},
	partRelaROData:    {".rela.rodata", elf.SHT_RELA, elf.SHF_INFO_LINK, 8, relaSize, partSymTab, partROData},
	partRelaData:      {".rela.data", elf.SHT_RELA, elf.SHF_INFO_LINK, 8, relaSize, partSymTab, partData},
	partRelText:       {".rel.text", elf.SHT_REL, elf.SHF_INFO_LINK, 8, 0, partSymTab, partText},
	partRelROData:     {".rel.rodata", elf.SHT_REL, elf.SHF_INFO_LINK, 8, 0, partSymTab, partROData},
	partRelData:       {".rel.data", elf.SHT_REL, elf.SHF_INFO_LINK, 8, 0, partSymTab, partData},
	partConfig:        {configSection, elf.SHT_PROGBITS, 0, 4, 0, 0, 0},
	partDebugAbbrev:   {".debug_abbrev", elf.SHT_PROGBITS, 0, 1, 0, 0, 0},
	partDebugInfo:     {".debug_info", elf.SHT_PROGBITS, 0, 1, 0, 0, 0},
	partDebugLine:     {".debug_line", elf.SHT_PROGBITS, 0, 1, 0, 0, 0},
	partRelaDebugInfo: {".rela.debug_info", elf.SHT_RELA, elf.SHF_INFO_LINK, 8, relaSize, partSymTab, partDebugInfo},
	partRelaDebugLine: {".rela.debug_line", elf.SHT_RELA, elf.SHF_INFO_LINK, 8, relaSize, partSymTab, partDebugLine},
	partSymTab:        {".symtab", elf.SHT_SYMTAB, 0, 8, 0, partStrTab, 0},
	partStrTab:        {".strtab", elf.SHT_STRTAB, 0, 1, 0, 0, 0},
	partShStrTab:      {".shstrtab", elf.SHT_STRTAB, 0, 1, 0, 0, 0},
}

var partOf = [...]part{Text: partText, ROData: partROData, Data: partData, BSS: partBSS}

// A placement is where a part ends up. Its index is zero if the file does not have it.
type placement struct {
	wanted                       bool
	index                        uint16
	info                         uint32
	size, align, offset, address uint64
}

// A writer makes one file in three steps: it measures every part, lays the parts out, and fills a buffer of the exact size.
type writer struct {
	*Builder
	class    class
	loadable bool
	place    [numParts]placement
	segments int
	out      []byte

	debug    debugInfo
	notes    []byte
	order    []SymbolID // of .symtab: the local symbols come first
	exported []SymbolID // of .dynsym
	index    []uint32   // of each symbol in .symtab
}

var writers = sync.Pool{New: func() any { return new(writer) }}

func (b *Builder) write(loadable bool, steps func(*writer) error) ([]byte, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	w := writers.Get().(*writer)
	defer func() {
		*w = writer{notes: w.notes[:0], order: w.order[:0], exported: w.exported[:0], index: w.index[:0]}
		writers.Put(w)
	}()
	if w.Builder, w.loadable, w.class = b, loadable, class64; b.chip() == nil {
		w.class = class32
	}
	w.measureContents()
	if err := steps(w); err != nil {
		return nil, err
	}
	return w.out, nil
}

// Relocatable returns an ET_REL object, for a linker.
func (b *Builder) Relocatable() ([]byte, error) {
	if b.Target != nil && b.Target.OS() != amdgpu.AMDHSA && len(b.Relocs) > 0 {
		if err := b.check(); err != nil {
			return nil, err
		}
		b = b.withSectionSymbols()
	}
	return b.write(false, (*writer).writeRelocatable)
}

// withSectionSymbols returns a copy whose references to local symbols count from the start of their sections, as LLVM's
// do. It shows where the addend is kept in the field, and a driver that applies no relocations relies on it.
func (b *Builder) withSectionSymbols() *Builder {
	c := *b
	c.Symbols, c.Relocs = slices.Clip(b.Symbols), slices.Clone(b.Relocs)
	var starts [BSS + 1]SymbolID
	for i := range c.Relocs {
		r := &c.Relocs[i]
		if s := b.Symbols[r.Symbol]; s.isLocal() && s.Section.takesRoom() && !r.Type.viaGOT() {
			if starts[s.Section] == 0 {
				starts[s.Section] = SymbolID(len(c.Symbols))
				c.Symbols = append(c.Symbols, Symbol{Type: elf.STT_SECTION, Section: s.Section})
			}
			r.Symbol, r.Addend = starts[s.Section], r.Addend+int64(s.Offset)
		}
	}
	return &c
}

func (w *writer) writeRelocatable() error {
	first := partRelaText
	if w.Target.OS() != amdgpu.AMDHSA {
		first = partRelText // Mesa and PAL find the addend in the field
	}
	for _, r := range w.Relocs {
		w.grow(first+part(r.Section-Text), w.entrySize(first))
	}
	w.layOut()
	w.writeContents()
	var next [Data + 1]record
	for s := Text; s <= Data; s++ {
		next[s] = w.bytes(first + part(s-Text))
	}
	for _, r := range w.Relocs {
		info := elf.R_INFO(w.index[r.Symbol], uint32(r.Type))
		if w.class == class32 {
			info = uint64(elf.R_INFO32(w.index[r.Symbol], uint32(r.Type)))
		}
		next[r.Section] = w.class.word(next[r.Section], r.Offset, info)
		if first == partRelaText {
			next[r.Section] = next[r.Section].u64(uint64(r.Addend))
			continue
		}
		field := w.bytes(partOf[r.Section])[r.Offset:]
		if r.Type.store(field, r.Addend); r.Type.load(field) != r.Addend {
			return w.Symbols[r.Symbol].errorf("the addend %d does not fit the field of %v", r.Addend, r.Type)
		}
	}
	return nil
}

func (w *writer) entrySize(p part) uint64 {
	switch parts[p].typ {
	case elf.SHT_REL:
		return w.class.rel
	case elf.SHT_SYMTAB:
		return w.class.symbol
	}
	return parts[p].entrySize
}

// grow adds a part to the file, or makes it larger.
func (w *writer) grow(p part, size uint64) {
	w.place[p].wanted = true
	w.place[p].size += size
}

func (w *writer) bytes(p part) record { return w.out[w.place[p].offset:][:w.place[p].size] }

// isLocal reports whether a symbol is local in the file. Linking makes a hidden symbol local.
func (w *writer) isLocal(s *Symbol) bool {
	hidden := s.Visibility == elf.STV_HIDDEN || s.Visibility == elf.STV_INTERNAL
	return s.isLocal() || w.loadable && hidden
}

// measureContents sizes the parts that both kinds of file have.
func (w *writer) measureContents() {
	if w.notes = w.appendNotes(w.notes); len(w.notes) > 0 {
		w.grow(partNote, uint64(len(w.notes)))
	}
	if len(w.Config) > 0 {
		w.grow(partConfig, uint64(len(w.Config)))
	}
	for s := Text; s <= BSS; s++ {
		if c := &w.Sections[s]; c.size() > 0 || s == Text {
			w.grow(partOf[s], c.size())
		}
		w.place[partOf[s]].align = w.Sections[s].Align
	}
	_, align, padding := w.codePadding()
	text := &w.place[partText]
	text.size, text.align = alignUp(text.size, align)+padding, max(text.align, align)

	w.index = append(w.index, make([]uint32, len(w.Symbols))...)
	w.grow(partSymTab, w.class.symbol)
	w.grow(partStrTab, 1)
	w.measureSymbols(true)
	w.measureLines()
	w.place[partSymTab].info = uint32(len(w.order) + 1)
	w.measureSymbols(false)
}

func (w *writer) measureSymbols(local bool) {
	for id := range w.Symbols {
		s := &w.Symbols[id]
		if w.isLocal(s) != local || w.loadable && (s.Section == Undefined || s.Section == LDS) {
			continue
		}
		w.order = append(w.order, SymbolID(id))
		w.index[id] = uint32(len(w.order))
		w.grow(partSymTab, w.class.symbol)
		w.grow(partStrTab, uint64(len(s.Name)+1))
		if s.Section.takesRoom() {
			w.grow(partOf[s.Section], 0)
		}
	}
}

const pageSize = 4096

// layOut places the parts, allocates the file, and writes its header and section table.
func (w *writer) layOut() {
	w.grow(partShStrTab, 1)
	sections := uint16(1)
	for p := range numParts {
		if pl := &w.place[p]; pl.wanted {
			pl.index, pl.align = sections, max(pl.align, parts[p].align)
			w.grow(partShStrTab, uint64(len(parts[p].name)+1))
			sections++
		}
	}
	offset := w.class.fileHeader + uint64(w.segments)*programHeaderSize
	access, shift := readOnly, uint64(0)
	for p := range numParts {
		pl, flags := &w.place[p], parts[p].flags
		if !pl.wanted {
			continue
		}
		if w.loadable && flags&elf.SHF_ALLOC != 0 {
			if flags != access { // a segment starts on a page of its own, without a gap in the file
				access, shift = flags, alignUp(shift+pageSize, w.segmentAlign(flags))
			}
			pl.address = alignUp(offset, pl.align) + shift
		}
		pl.offset = offset
		if p != partBSS {
			pl.offset = alignUp(offset, pl.align)
			offset = pl.offset + pl.size
		}
	}
	offset = alignUp(offset, 8)
	w.out = make([]byte, offset+uint64(sections)*w.class.sectionHeader)
	w.writeFileHeader(offset, sections)
	w.writeSectionHeaders(w.out[offset+w.class.sectionHeader:])
}

func (w *writer) segmentAlign(access elf.SectionFlag) uint64 {
	align := uint64(pageSize)
	for s := Text; s <= BSS; s++ {
		if parts[partOf[s]].flags == access {
			align = max(align, w.Sections[s].Align)
		}
	}
	return align
}

func (w *writer) writeFileHeader(sectionTable uint64, sections uint16) {
	os := w.Target.OS()
	copy(w.out, elf.ELFMAG)
	w.out[elf.EI_CLASS] = byte(w.class.Class)
	w.out[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	w.out[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	w.out[elf.EI_OSABI] = byte(osABIs[os])
	if os == amdgpu.AMDHSA {
		w.out[elf.EI_ABIVERSION] = byte(w.CodeObjectVersion()) - abiVersionBias
	}
	typ, programTable, programEntry := elf.ET_REL, uint64(0), uint16(0)
	if w.loadable {
		typ, programTable, programEntry = elf.ET_DYN, fileHeaderSize, programHeaderSize
	}
	r := record(w.out[elf.EI_NIDENT:]).u16(uint16(typ)).u16(uint16(elf.EM_AMDGPU)).u32(uint32(elf.EV_CURRENT))
	w.class.word(r, 0, programTable, sectionTable).u32(headerFlags(w.Target, w.CodeObjectVersion())).
		u16(uint16(w.class.fileHeader)).u16(programEntry).u16(uint16(w.segments)).
		u16(uint16(w.class.sectionHeader)).u16(sections).u16(w.place[partShStrTab].index)
}

func (w *writer) writeSectionHeaders(r record) {
	names := stringTable{bytes: w.bytes(partShStrTab)}
	for p := range numParts {
		pl, kind := &w.place[p], &parts[p]
		if pl.wanted {
			r = r.u32(names.add(kind.name)).u32(uint32(kind.typ))
			r = w.class.word(r, uint64(kind.flags), pl.address, pl.offset, pl.size)
			r = r.u32(uint32(w.place[kind.link].index)).u32(pl.info + uint32(w.place[kind.info].index))
			r = w.class.word(r, pl.align, w.entrySize(p))
		}
	}
}

// writeContents fills the parts that measureContents sized.
func (w *writer) writeContents() {
	copy(w.bytes(partNote), w.notes)
	copy(w.bytes(partConfig), w.Config)
	for s := Text; s <= Data; s++ {
		copy(w.bytes(partOf[s]), w.Sections[s].Bytes)
	}
	if word, _, padding := w.codePadding(); padding > 0 {
		fill(w.bytes(partText)[alignUp(w.Sections[Text].size(), 4):], word)
	}
	w.writeSymbols(partSymTab, w.order)
	w.writeLines()
}

func (w *writer) writeSymbols(table part, list []SymbolID) {
	r := w.bytes(table)[w.class.symbol:]
	names := stringTable{bytes: w.bytes(parts[table].link)}
	for _, id := range list {
		if id < 0 {
			r = w.writeSectionSymbol(r, id)
			continue
		}
		s := &w.Symbols[id]
		binding, section := max(s.Binding, elf.STB_GLOBAL), uint16(elf.SHN_UNDEF)
		if w.isLocal(s) {
			binding = elf.STB_LOCAL
		}
		switch {
		case s.Section == Absolute:
			section = uint16(elf.SHN_ABS)
		case s.Section == LDS:
			section = sectionIndexLDS
		case s.Section != Undefined:
			section = w.place[partOf[s.Section]].index
		}
		if r = r.u32(names.add(s.Name)); w.class == class32 {
			r = w.class.word(r, s.Offset, s.Size)
		}
		if r = r.u8(elf.ST_INFO(binding, s.Type)).u8(uint8(s.Visibility)).u16(section); w.class == class64 {
			r = w.class.word(r, w.address(s.Section, s.Offset), s.Size)
		}
	}
}

// address returns where an offset into a section lies in the image. In a relocatable file, each section starts at zero.
func (w *writer) address(s Section, offset uint64) uint64 {
	if s.takesRoom() {
		return w.place[partOf[s]].address + offset
	}
	return offset
}

// A stringTable fills zeroed bytes with terminated strings, after the empty one.
type stringTable struct {
	bytes []byte
	end   int
}

func (t *stringTable) add(s string) uint32 {
	start := t.end + 1
	t.end = start + copy(t.bytes[start:], s)
	return uint32(start)
}
