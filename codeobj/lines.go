package codeobj

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"slices"
)

// A LineTable ties a function's code to its source. It is written as one compilation unit of DWARF 4.
type LineTable struct {
	Function SymbolID
	Rows     []LineRow // by offset; at least one
}

// A LineRow says where the code from an offset into the function on came from.
type LineRow struct {
	File                 string
	Offset, Line, Column uint32
}

// In writer.order these stand for the symbols of the sections that a linker moves.
const (
	abbrevSymbol SymbolID = -1 - iota
	lineSymbol
)

// debugInfo is the contents of the DWARF sections, before they have addresses.
type debugInfo struct {
	info, line []byte
	fixups     []debugFixup
	symbols    uint32 // the index in .symtab of abbrevSymbol, which lineSymbol follows
}

type debugFixup struct {
	in     part
	offset int
	symbol SymbolID
	addend int
}

const (
	dwarfVersion = 4

	formAddr, formData4, formString, formSectionOffset = 0x01, 0x06, 0x08, 0x17

	// The opcodes of a line program.
	lineExtended, lineCopy, lineAdvancePC, lineAdvanceLine, lineSetFile, lineSetColumn = 0, 1, 2, 3, 4, 5
	lineEndSequence, lineSetAddress                                                    = 1, 2
)

var abbreviations = [...]byte{
	1, byte(dwarf.TagCompileUnit), 0,
	byte(dwarf.AttrName), formString, byte(dwarf.AttrStmtList), formSectionOffset,
	byte(dwarf.AttrLowpc), formAddr, byte(dwarf.AttrHighpc), formData4, 0, 0,
	0,
}

// field appends size bytes that will hold a symbol's address, or an offset into its section.
func (d *debugInfo) field(buf []byte, in part, symbol SymbolID, addend, size int) []byte {
	d.fixups = append(d.fixups, debugFixup{in, len(buf), symbol, addend})
	return append(buf, make([]byte, size)...)
}

// setLength fills in the 32-bit length at start with the number of bytes that follow it.
func setLength(buf []byte, start int) {
	binary.LittleEndian.PutUint32(buf[start:], uint32(len(buf)-start-4))
}

func (d *debugInfo) addUnit(t *LineTable, size uint64) {
	start := len(d.info)
	d.info = append(d.info, 0, 0, 0, 0, dwarfVersion, 0)
	d.info = append(d.field(d.info, partDebugInfo, abbrevSymbol, 0, 4), 8, 1) // the address size, and the abbreviation
	d.info = append(append(d.info, t.Rows[0].File...), 0)
	d.info = d.field(d.info, partDebugInfo, lineSymbol, len(d.line), 4)
	d.info = binary.LittleEndian.AppendUint32(d.field(d.info, partDebugInfo, t.Function, 0, 8), uint32(size))
	setLength(d.info, start)
	d.addProgram(t, size)
}

func (d *debugInfo) addProgram(t *LineTable, size uint64) {
	start := len(d.line)
	d.line = append(d.line, 0, 0, 0, 0, dwarfVersion, 0, 0, 0, 0, 0)
	// Offsets count bytes and every row is a statement. No special opcode is used. Then come the
	// operand counts of the twelve standard opcodes, and no directory.
	d.line = append(d.line, 1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0)
	var files []string
	for _, row := range t.Rows {
		if !slices.Contains(files, row.File) {
			files, d.line = append(files, row.File), append(append(d.line, row.File...), 0, 0, 0, 0)
		}
	}
	d.line = append(d.line, 0)
	setLength(d.line, start+6)

	d.line = d.field(append(d.line, lineExtended, 9, lineSetAddress), partDebugLine, t.Function, 0, 8)
	last := LineRow{File: files[0], Line: 1}
	for _, row := range t.Rows {
		if row.File != last.File {
			d.line = binary.AppendUvarint(append(d.line, lineSetFile), uint64(1+slices.Index(files, row.File)))
		}
		d.line = binary.AppendUvarint(append(d.line, lineAdvancePC), uint64(row.Offset-last.Offset))
		d.line = appendSLEB(append(d.line, lineAdvanceLine), int64(row.Line)-int64(last.Line))
		d.line, last = append(binary.AppendUvarint(append(d.line, lineSetColumn), uint64(row.Column)), lineCopy), row
	}
	d.line = append(binary.AppendUvarint(append(d.line, lineAdvancePC), size-uint64(last.Offset)), lineExtended, 1, lineEndSequence)
	setLength(d.line, start)
}

func appendSLEB(buf []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		buf = append(buf, byte(n)|0x80)
	}
	return append(buf, byte(n)&0x7f)
}

// measureLines sizes the DWARF sections. It runs between the local symbols and the others.
func (w *writer) measureLines() {
	if len(w.Lines) == 0 || w.class != class64 {
		return
	}
	d := &w.debug
	for i := range w.Lines {
		d.addUnit(&w.Lines[i], w.Symbols[w.Lines[i].Function].Size)
	}
	w.grow(partDebugAbbrev, uint64(len(abbreviations)))
	w.grow(partDebugInfo, uint64(len(d.info)))
	w.grow(partDebugLine, uint64(len(d.line)))
	if !w.loadable {
		d.symbols = uint32(len(w.order) + 1)
		w.order = append(w.order, abbrevSymbol, lineSymbol)
		w.grow(partSymTab, 2*symbolSize)
		for _, f := range d.fixups {
			w.grow(f.relocations(), relaSize)
		}
	}
}

func (f *debugFixup) relocations() part { return f.in - partDebugInfo + partRelaDebugInfo }

func (w *writer) writeSectionSymbol(r record, id SymbolID) record {
	section := [...]part{partDebugAbbrev, partDebugLine}[abbrevSymbol-id]
	return r.u32(0).u8(elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)).u8(0).u16(w.place[section].index).u64(0).u64(0)
}

func (w *writer) writeLines() {
	d := &w.debug
	copy(w.bytes(partDebugAbbrev), abbreviations[:])
	copy(w.bytes(partDebugInfo), d.info)
	copy(w.bytes(partDebugLine), d.line)
	next := [...]record{w.bytes(partRelaDebugInfo), w.bytes(partRelaDebugLine)}
	for _, f := range d.fixups {
		field, r := w.bytes(f.in)[f.offset:], &next[f.in-partDebugInfo]
		switch {
		case w.loadable && f.symbol < 0:
			field.u32(uint32(f.addend))
		case w.loadable:
			field.u64(w.address(Text, w.Symbols[f.symbol].Offset))
		case f.symbol < 0:
			*r = r.u64(uint64(f.offset)).u64(elf.R_INFO(d.symbols+uint32(abbrevSymbol-f.symbol), uint32(Abs32))).u64(uint64(f.addend))
		default:
			*r = r.u64(uint64(f.offset)).u64(elf.R_INFO(w.index[f.symbol], uint32(Abs64))).u64(0)
		}
	}
}
