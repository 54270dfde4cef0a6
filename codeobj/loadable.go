package codeobj

import (
	"debug/elf"

	"github.com/wavec/wavec/amdgpu"
)

// A loadable object is what a linker would make of this one object: three segments (read-only, code, writable) from
// address zero on. AMD's loader copies them into one allocation, takes kernels and variables from the symbols of .symtab
// that are not local, and applies .rela.dyn. No symbol can be preempted, so every relative reference is resolved here,
// and the loader only adds its base address to absolute ones.

// Loadable returns an ET_DYN object that the HSA runtime loads as it is. A reference to an undefined symbol is an
// *Error that names it, unless the symbol is weak: then its address is null.
func (b *Builder) Loadable() ([]byte, error) { return b.write(true, (*writer).writeLoadable) }

func (w *writer) writeLoadable() error {
	if w.Target.OS() != amdgpu.AMDHSA {
		return errorf("only amdhsa has loadable objects; %v takes a relocatable one", w.Target.OS())
	}
	table := newGOT(w.Relocs)
	if err := w.measureDynamic(&table); err != nil {
		return err
	}
	w.segments = 5
	if w.place[partNote].wanted {
		w.segments++
	}
	w.layOut()
	w.writeProgramHeaders()
	w.writeContents()
	w.writeSymbols(partDynSym, w.exported)
	w.writeHashTables()
	w.writeDynamic()
	return w.link(&table)
}

// measureDynamic sizes the parts that only a loadable file has, and rejects the relocations that it cannot express.
func (w *writer) measureDynamic(table *got) error {
	for _, r := range w.Relocs {
		s := &w.Symbols[r.Symbol]
		switch {
		case s.Section == Undefined && s.Binding != elf.STB_WEAK, s.Section == LDS:
			return s.errorf("it is not defined; link the library that has it, or ask for a relocatable object")
		case r.Type.viaGOT():
		case r.Type.pcRelative() && !s.Section.takesRoom():
			return s.errorf("it does not move with the code, so %v cannot reach it", r.Type)
		case r.Type.pcRelative() || !s.Section.takesRoom():
		case r.Type == Abs64:
			w.grow(partRelaDyn, relaSize)
		default:
			return s.errorf("%v cannot hold its address, which is chosen on loading and has 64 bits", r.Type)
		}
	}
	for _, id := range table.symbols {
		w.grow(partGOT, gotSlotSize)
		if w.Symbols[id].Section.takesRoom() {
			w.grow(partRelaDyn, relaSize)
		}
	}

	w.exported = append(w.exported, w.order[w.place[partSymTab].info-1:]...)
	w.grow(partDynSym, uint64(len(w.exported)+1)*symbolSize)
	w.place[partDynSym].info = 1
	w.grow(partDynStr, 1)
	for _, id := range w.exported {
		w.grow(partDynStr, uint64(len(w.Symbols[id].Name)+1))
	}
	w.measureHashTables()

	entries := uint64(7)
	if w.place[partRelaDyn].wanted {
		entries += 4
	}
	w.grow(partDynamic, entries*dynamicEntrySize)
	return nil
}

// link applies the relocations that do not depend on the base address, and writes dynamic ones for the rest.
func (w *writer) link(table *got) error {
	dynamic := w.bytes(partRelaDyn)
	relative := func(place, target uint64) {
		dynamic = dynamic.u64(place).u64(uint64(Relative64)).u64(target)
	}
	gotAddress := w.place[partGOT].address
	for _, id := range table.symbols {
		if s := &w.Symbols[id]; s.Section.takesRoom() {
			relative(gotAddress+table.slots[id], w.address(s.Section, s.Offset))
		} else {
			w.bytes(partGOT)[table.slots[id]:].u64(s.Offset)
		}
	}
	for _, r := range w.Relocs {
		s := &w.Symbols[r.Symbol]
		place, target := w.address(r.Section, r.Offset), w.address(s.Section, s.Offset)
		if r.Type.viaGOT() {
			target = gotAddress + table.slots[r.Symbol]
		}
		if r.Type == Abs64 && s.Section.takesRoom() {
			relative(place, target+uint64(r.Addend))
		} else if !r.apply(w.bytes(partOf[r.Section])[r.Offset:], place, target) {
			return s.errorf("it is out of the reach of %v", r.Type)
		}
	}
	return nil
}

func (w *writer) writeDynamic() {
	r := w.bytes(partDynamic)
	entry := func(tag elf.DynTag, value uint64) { r = r.u64(uint64(tag)).u64(value) }
	if rela := &w.place[partRelaDyn]; rela.wanted {
		entry(elf.DT_RELA, rela.address)
		entry(elf.DT_RELASZ, rela.size)
		entry(elf.DT_RELAENT, relaSize)
		entry(elf.DT_RELACOUNT, rela.size/relaSize)
	}
	entry(elf.DT_SYMTAB, w.place[partDynSym].address)
	entry(elf.DT_SYMENT, symbolSize)
	entry(elf.DT_STRTAB, w.place[partDynStr].address)
	entry(elf.DT_STRSZ, w.place[partDynStr].size)
	entry(elf.DT_GNU_HASH, w.place[partGNUHash].address)
	entry(elf.DT_HASH, w.place[partHash].address)
	entry(elf.DT_NULL, 0)
}

func (w *writer) writeProgramHeaders() {
	r := record(w.out[fileHeaderSize:])
	segment := func(typ elf.ProgType, flags elf.ProgFlag, pl placement, memory uint64) {
		r = r.u32(uint32(typ)).u32(uint32(flags)).u64(pl.offset).u64(pl.address).u64(pl.address).
			u64(pl.size).u64(memory).u64(pl.align)
	}
	table := placement{offset: fileHeaderSize, address: fileHeaderSize, size: uint64(w.segments) * programHeaderSize, align: 8}
	segment(elf.PT_PHDR, elf.PF_R, table, table.size)
	for _, load := range [...]struct {
		first, last part
		flags       elf.ProgFlag
	}{{partNull, partROData, elf.PF_R}, {partText, partText, elf.PF_R | elf.PF_X}, {partDynamic, partBSS, elf.PF_R | elf.PF_W}} {
		span, memory := w.place[load.first], uint64(0)
		for p := load.first; p <= load.last; p++ {
			if pl := &w.place[p]; pl.wanted {
				memory = pl.address + pl.size - span.address
				if p != partBSS {
					span.size = memory
				}
			}
		}
		span.align = w.segmentAlign(parts[load.last].flags)
		segment(elf.PT_LOAD, load.flags, span, memory)
	}
	segment(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, w.place[partDynamic], w.place[partDynamic].size)
	if note := w.place[partNote]; note.wanted {
		segment(elf.PT_NOTE, elf.PF_R, note, note.size)
	}
}
