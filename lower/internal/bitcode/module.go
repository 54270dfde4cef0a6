// Package bitcode reads LLVM's bitcode, as versions 14 to 22 write it.
//
// Opening a file reads its tables and declares its symbols, and only notes where
// each function's block lies. Types, attributes and constants stay records until
// something uses them, so a large library costs little beyond what is loaded.
package bitcode

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// The blocks.
const (
	moduleBlock     = 8
	attrListBlock   = 9
	attrGroupBlock  = 10
	constantsBlock  = 11
	functionBlock   = 12
	namesBlock      = 14
	metadataBlock   = 15
	attachmentBlock = 16
	typeBlock       = 17
	kindBlock       = 22
	stringsBlock    = 23
	scopeBlock      = 26
)

// The records of a module.
const (
	moduleVersion  = 1
	moduleTriple   = 2
	moduleLayout   = 3
	moduleAsm      = 4
	moduleSection  = 5
	moduleVariable = 7
	moduleFunction = 8
	moduleAlias    = 14
	moduleIFunc    = 18
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"
)

// Is reports whether src starts as bitcode does.
func Is(src []byte) bool {
	head := string(src[:min(len(src), len(magic))])
	return head == magic || head == wrapperMagic
}

// File is an open module. It is not safe for concurrent use.
type File struct {
	stream
	builder front.Builder
	names   string // the string table
	depth   int

	pool       []uint64 // the operands of kept records
	types      []typeEntry
	attrGroups map[uint64]span
	attrLists  []attrList
	values     []value
	nodes      []node
	kinds      map[uint64]string
	scopes     []string
	sections   []string
	lists      []namedList

	globals     []global
	bySymbol    []int // indexes globals
	bodies      []int // the globals that still wait for a function block
	unnamed     int
	allocaSpace uint64
	fn          function
}

// span is a record's operands in File.pool.
type span struct{ first, end uint32 }

// global is a function, a variable or an alias.
type global struct {
	name   string
	code   uint64
	record span
	pos    ssa.Pos
	index  int // of the symbol or the alias; -1 for LLVM's own names
	body   block
	start  uint64 // of the body's records
	loaded bool
}

// Parse reads a whole module. Errors are of type *ssa.Error.
func Parse(name string, src []byte, era front.Era) (*ssa.Module, error) {
	f, err := Open(name, src, era)
	if err != nil {
		return nil, err
	}
	err = f.Try(func() {
		for i := range f.globals {
			f.load(&f.globals[i])
		}
		f.Finish()
	})
	if err != nil {
		return nil, err
	}
	return f.Module, nil
}

// Open declares a module's symbols. Until Load, a symbol has only its name, linkage and address space.
func Open(name string, src []byte, era front.Era) (*File, error) {
	f := &File{attrGroups: map[uint64]span{}, kinds: map[uint64]string{}}
	f.stream = stream{Builder: &f.builder, shared: map[uint64][]abbreviation{}}
	f.fn.forwards = map[uint32]ssa.Value{}
	f.Begin(&ssa.Module{Name: name}, era, len(src))
	if err := f.Try(func() { f.open(src) }); err != nil {
		return nil, err
	}
	return f, nil
}

// Defines reports whether a symbol has a body or an initialiser to load.
func (f *File) Defines(s ssa.Symbol) bool {
	g := &f.globals[f.bySymbol[s]]
	return g.start != 0 || g.code == moduleVariable && f.pool[g.record.first+variableInit] != 0
}

// Load completes a symbol of f.Module. After an error, f must not be used again.
func (f *File) Load(s ssa.Symbol) error { return f.Try(func() { f.load(&f.globals[f.bySymbol[s]]) }) }

func (f *File) open(src []byte) {
	const wrapperSize = 20
	if len(src) >= wrapperSize && string(src[:len(magic)]) == wrapperMagic {
		src = src[min(uint64(len(src)), uint64(binary.LittleEndian.Uint32(src[8:]))):]
	}
	if f.data = string(src); !strings.HasPrefix(f.data, magic) {
		f.malformed("it lacks the magic number")
	}
	var module block
	var start uint64
	for f.at = uint64(len(magic)) * 8; f.left() >= 64 && f.bits(topWidth) == enterBlock; {
		b := f.stream.open()
		switch {
		case b.id == moduleBlock && start != 0:
			f.Refuse("the file holds more than one module", "join them with llvm-link")
		case b.id == moduleBlock:
			module, start = b, f.at
		case b.id == stringsBlock && f.next(&b, nil):
			f.names = f.blob
		}
		f.at = b.end
	}
	if f.at = start; start == 0 {
		f.malformed("it has no module")
	}
	for f.next(&module, f.moduleBlock) {
		f.moduleRecord()
	}
	for i := range f.globals {
		if g := &f.globals[i]; g.code == moduleAlias {
			f.load(g)
		}
	}
	f.namedMetadata()
}

// keep stores the latest record's operands.
func (f *File) keep() span {
	f.Spend(front.EntryBytes)
	first := uint32(len(f.pool))
	f.pool = append(f.pool, f.ops...)
	return span{first, uint32(len(f.pool))}
}

// kept is a stored record.
type kept struct {
	*stream
	ops []uint64
}

func (f *File) recall(s span) kept {
	f.Spend(8 * int(s.end-s.first))
	return kept{&f.stream, f.pool[s.first:s.end]}
}

func (k kept) op(i int) uint64 { return *item(k.stream, k.ops, uint64(i)) }

func (k kept) from(i int) []uint64 {
	if i > 0 {
		k.op(i - 1)
	}
	return k.ops[i:]
}

func (f *File) moduleBlock(b block) {
	switch b.id {
	case typeBlock:
		f.typeTable(b)
	case attrGroupBlock:
		for f.next(&b, nil) {
			f.attrGroups[f.op(0)] = f.keep()
		}
	case attrListBlock:
		for f.next(&b, nil) {
			f.attrLists = append(f.attrLists, attrList{groups: f.keep()})
		}
	case constantsBlock:
		f.constants(b)
	case metadataBlock, kindBlock:
		f.metadata(b)
	case scopeBlock:
		for f.next(&b, nil) {
			f.scopes = append(f.scopes, textOf(f.ops))
		}
	case functionBlock:
		g := &f.globals[*item(&f.stream, f.bodies, 0)]
		g.body, g.start, f.bodies = b, f.at, f.bodies[1:]
	}
}

func (f *File) moduleRecord() {
	switch f.code {
	case moduleVersion:
		if f.op(0) != 2 {
			f.Refuse("this bitcode is from before LLVM 5, or from after LLVM 22", "convert it to text with its own llvm-dis")
		}
	case moduleTriple:
		f.Module.Triple = textOf(f.ops)
	case moduleLayout:
		layout := textOf(f.ops)
		if f.SetDataLayout(layout); strings.Contains("-"+layout, "-A5") {
			f.allocaSpace = uint64(ssa.Private)
		}
	case moduleAsm:
		f.Module.Asm += textOf(f.ops)
	case moduleSection:
		f.sections = append(f.sections, textOf(f.ops))
	case moduleVariable, moduleFunction, moduleAlias:
		f.declare()
	case moduleIFunc:
		f.Fail("ifuncs are not supported")
	}
}

// The places of operands in the records of globals, which start with their name's offset and size.
const (
	globalType    = 2
	globalLinkage = 5

	variableFlags, variableInit, variableAlign, variableSection = 3, 4, 6, 7
	variableVisibility, variableTLS, variableHostWrites         = 8, 9, 11
	variableDSOLocal                                            = 15
	functionConv, functionIsProto, functionAttrs, functionAlign = 3, 4, 6, 7
	functionSection, functionVisibility                         = 8, 9
	functionDSOLocal, functionSpace                             = 17, 18
	aliasTarget, aliasVisibility, aliasDSOLocal                 = 4, 6, 10
)

func (f *File) globalName() string {
	offset, size := f.op(0), f.op(1)
	if offset > uint64(len(f.names)) || size > uint64(len(f.names))-offset {
		f.malformed("a name is outside the string table")
	}
	if size == 0 {
		f.unnamed++
		return strconv.Itoa(f.unnamed - 1)
	}
	return f.names[offset:][:size]
}

func (f *File) declare() {
	g := ssa.Global{Name: f.globalName()}
	g.Pos = f.Positions(ssa.Mark{Global: g.Name, IsFunc: f.code == moduleFunction}, 1)
	f.GlobalWord(&g, linkageWord(f.op(globalLinkage)))
	entry := global{name: g.Name, code: f.code, pos: g.Pos, index: -1}
	properties := func(visibility, dsoLocal, align, section int) {
		g.Visibility, g.DSOLocal = ssa.Visibility(min(f.optional(visibility), uint64(ssa.Protected))), f.optional(dsoLocal) != 0
		if g.Align = f.Alignment(f.alignment(f.optional(align))); f.optional(section) != 0 {
			g.Section = *item(&f.stream, f.sections, f.optional(section)-1)
		}
	}
	switch f.code {
	case moduleAlias:
		properties(aliasVisibility, aliasDSOLocal, len(f.ops), len(f.ops))
		entry.index = f.DeclareAlias(g)
	case moduleVariable:
		properties(variableVisibility, variableDSOLocal, variableAlign, variableSection)
		if f.optional(variableTLS) != 0 {
			f.GlobalWord(&g, "thread_local")
		}
		g.Space = f.Space(f.op(variableFlags) >> 2)
		g.Var = &ssa.Var{Constant: f.op(variableFlags)&1 != 0 && f.optional(variableHostWrites) == 0}
	case moduleFunction:
		properties(functionVisibility, functionDSOLocal, functionAlign, functionSection)
		if g.Func = new(ssa.Func); f.optional(functionSpace) != 0 {
			g.Space = f.Space(f.optional(functionSpace))
		}
		if convWord(f.op(functionConv)) == "amdgpu_kernel" {
			g.Func.Conv = ssa.Kernel
		}
		if f.op(functionIsProto) == 0 {
			f.bodies = append(f.bodies, len(f.globals))
		}
	}
	if f.code != moduleAlias {
		if s, ok := f.Declare(g); ok {
			entry.index, f.bySymbol = int(s), append(f.bySymbol, len(f.globals))
		}
	}
	entry.record = f.keep()
	f.values = append(f.values, value{kind: globalValue, index: uint32(len(f.globals))})
	f.globals = append(f.globals, entry)
}

// alignment decodes log2 of an alignment plus one, which is 0 for none.
func (f *File) alignment(code uint64) uint64 {
	if code > 33 {
		f.malformed("an alignment is too great")
	}
	return 1 << code >> 1
}

func linkageWord(code uint64) string {
	switch code {
	case 3, 9, 13, 14:
		return "internal"
	case 7:
		return "extern_weak"
	case 1, 8, 16:
		return "weak"
	case 10, 17:
		return "weak_odr"
	case 4, 18:
		return "linkonce"
	case 11, 19:
		return "linkonce_odr"
	case 12:
		return "available_externally"
	}
	return "external"
}

func convWord(code uint64) string {
	switch code {
	case 0, 8, 9, 75:
		return "ccc"
	case 76, 91:
		return "amdgpu_kernel"
	case 87, 88, 89, 90, 93, 95, 96:
		return "amdgpu_" + [...]string{"vs", "gs", "ps", "cs", 6: "hs", 8: "ls", "es"}[code-87]
	case 100:
		return "amdgpu_gfx"
	}
	return ""
}

func (f *File) callConv(code uint64) ssa.CallConv {
	conv, ok := f.CallConv(convWord(code))
	if !ok {
		f.Fail("calling convention %d is not supported", code)
	}
	return conv
}

func (f *File) load(g *global) {
	if g.loaded {
		return
	}
	g.loaded, f.Pos = true, g.pos
	switch r := f.recall(g.record); g.code {
	case moduleAlias:
		f.BeginInitialiser()
		f.ResolveAlias(g.index, f.absolute(r.op(aliasTarget)))
	case moduleVariable:
		if g.index >= 0 {
			f.Module.Symbols[g.index].Var.Type = f.typ(r.op(globalType))
		}
		if r.op(variableInit) == 0 {
			return
		}
		f.BeginInitialiser()
		if init := f.absolute(r.op(variableInit) - 1); g.index >= 0 {
			f.EndInitialiser(ssa.Symbol(g.index), init)
		} else {
			f.EndSpecial(g.name, init)
		}
	case moduleFunction:
		if g.index >= 0 {
			f.function(g, r)
		}
	}
}
