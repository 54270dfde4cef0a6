// Package codeobj writes and reads AMDGPU code objects: ELF files with code, data, kernel descriptors and metadata.
//
// A Builder gives either a relocatable object, for a linker, or one that the HSA runtime loads as it is. Read takes
// both kinds, from any compiler.
package codeobj

import (
	"debug/elf"
	"fmt"
)

// A Section says where a symbol lives.
type Section uint8

// The sections.
const (
	Undefined Section = iota // another object defines the symbol
	Text
	ROData
	Data
	BSS      // writable, and zero at the start
	Absolute // the symbol's Offset is a number, not a place
	LDS      // only for writing: the driver allocates it, with Offset as its alignment. It reads back as Undefined.
)

var sectionNames = [...]string{"undefined", ".text", ".rodata", ".data", ".bss", "absolute", "LDS"}

// String returns a name such as ".text".
func (s Section) String() string { return sectionNames[min(s, LDS)] }

func (s Section) holdsBytes() bool { return s >= Text && s <= Data }
func (s Section) takesRoom() bool  { return s >= Text && s <= BSS }

// A SymbolID is an index into the Symbols of a Builder or a File.
type SymbolID int32

// KernelSymbol is the type of a kernel's symbol if an abi.Header precedes its code.
const KernelSymbol elf.SymType = 10

// A Symbol names a function or a variable.
type Symbol struct {
	Name       string
	Type       elf.SymType // STT_FUNC, STT_OBJECT, STT_NOTYPE or KernelSymbol
	Binding    elf.SymBind // STB_LOCAL, STB_GLOBAL or STB_WEAK
	Visibility elf.SymVis
	Section    Section
	Offset     uint64 // from the start of the section in a Builder, and of the image in a File
	Size       uint64
}

// An Error reports a malformed code object, or contents that cannot be made into one.
type Error struct {
	Symbol string // the symbol concerned, or ""
	Reason string
}

func (e *Error) Error() string {
	if e.Symbol == "" {
		return "code object: " + e.Reason
	}
	return fmt.Sprintf("code object: symbol %.200q: %s", e.Symbol, e.Reason)
}

func errorf(format string, args ...any) error { return &Error{Reason: fmt.Sprintf(format, args...)} }

func (s *Symbol) errorf(format string, args ...any) error {
	return &Error{Symbol: s.Name, Reason: fmt.Sprintf(format, args...)}
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
