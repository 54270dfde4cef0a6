package asm

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/gcn/scan"
)

// remarks are directives for debuggers and linkers, which change no code.
var remarks = []string{".file", ".loc", ".ident", ".addrsig", ".addrsig_sym", ".no_dead_strip"}

func (a *assembler) directive(c *scan.Cursor) {
	start, name := c.Pos(), c.Word()
	switch {
	case a.sectionDirective(c, name) || a.dataDirective(c, name) || a.symbolDirective(c, name) || a.mesaDirective(c, name):
	case name == ".amdgcn_target":
		a.target(c)
	case name == ".amdhsa_code_object_version":
		a.out.Version = abi.Version(c.IntIn(int64(abi.V4), int64(abi.V6)))
	case name == ".amdhsa_kernel":
		a.kernel(c)
	case name == ".amdgpu_metadata":
		a.metadata()
	case slices.Contains(remarks, name) || strings.HasPrefix(name, ".cfi_") || strings.HasSuffix(name, "leb128") && a.section.describesSource():
		c.Skip(len(c.Rest()))
	default:
		c.Fail(start, "unknown or unsupported directive %.60s", name)
	}
}

func (a *assembler) sectionDirective(c *scan.Cursor, name string) bool {
	for kind := codeobj.Text; kind <= codeobj.BSS; kind++ {
		if name == kind.String() {
			a.enter(name, kind)
			return true
		}
	}
	switch name {
	case ".section":
		a.namedSection(c)
	case ".pushsection":
		a.stack = append(a.stack, a.section)
		a.namedSection(c)
	case ".popsection":
		if n := len(a.stack); n > 0 {
			a.section, a.stack = a.stack[n-1], a.stack[:n-1]
		} else {
			a.failf(".popsection has no .pushsection")
		}
	case ".p2align":
		a.align(c, false, 1)
	case ".p2alignl":
		a.align(c, false, 4)
	case ".align", ".balign":
		a.align(c, true, 1)
	case ".balignl":
		a.align(c, true, 4)
	default:
		return false
	}
	return true
}

func (a *assembler) dataDirective(c *scan.Cursor, name string) bool {
	switch name {
	case ".byte":
		a.integers(c, 1)
	case ".short", ".2byte", ".value":
		a.integers(c, 2)
	case ".long", ".int", ".4byte":
		a.integers(c, 4)
	case ".quad", ".8byte":
		a.integers(c, 8)
	case ".float", ".single":
		a.floats(c, 4)
	case ".double":
		a.floats(c, 8)
	case ".ascii":
		a.strings(c, "")
	case ".asciz", ".string":
		a.strings(c, "\x00")
	case ".zero", ".skip", ".space":
		a.fill(c, false)
	case ".fill":
		a.fill(c, true)
	default:
		return false
	}
	return true
}

// attributes are what directives have said of a symbol.
type attributes struct {
	binding    elf.SymBind
	bound      bool // binding was given
	visibility elf.SymVis
	typ        elf.SymType
	size       *scan.Expr
	ldsAlign   int64 // not zero for a variable that the driver places in LDS
}

func (a *assembler) attributesOf(name string) *attributes {
	s := a.Lookup(name)
	if a.attributes[s] == nil {
		a.attributes[s] = &attributes{}
	}
	return a.attributes[s]
}

func (a *assembler) symbolDirective(c *scan.Cursor, name string) bool {
	each := func(set func(*attributes)) {
		for more := true; more; more = c.Accept(",") {
			set(a.attributesOf(c.Name()))
		}
	}
	bind := func(b elf.SymBind) { each(func(s *attributes) { s.binding, s.bound = b, true }) }
	show := func(v elf.SymVis) { each(func(s *attributes) { s.visibility = v }) }
	switch name {
	case ".globl", ".global":
		bind(elf.STB_GLOBAL)
	case ".weak":
		bind(elf.STB_WEAK)
	case ".local":
		bind(elf.STB_LOCAL)
	case ".hidden":
		show(elf.STV_HIDDEN)
	case ".protected":
		show(elf.STV_PROTECTED)
	case ".internal":
		show(elf.STV_INTERNAL)
	case ".type":
		a.symbolType(c)
	case ".size":
		s := a.attributesOf(c.Name())
		c.Expect(",")
		s.size = c.Expr()
	case ".comm", ".lcomm":
		a.common(c, name == ".comm")
	default:
		return false
	}
	return true
}

func (a *assembler) symbolType(c *scan.Cursor) {
	s := a.attributesOf(c.Name())
	c.Accept(",")
	if !c.Accept("@") {
		c.Accept("%")
	}
	switch {
	case c.AcceptWord("function") || c.AcceptWord("STT_FUNC"):
		s.typ = elf.STT_FUNC
	case c.AcceptWord("object") || c.AcceptWord("STT_OBJECT"):
		s.typ = elf.STT_OBJECT
	case !c.AcceptWord("notype"):
		c.Unexpected("@function, @object or @notype")
	}
}

// common defines a variable in BSS. One that other objects may define too becomes weak.
func (a *assembler) common(c *scan.Cursor, shared bool) {
	name, current := c.Name(), a.section
	c.Expect(",")
	size, align := a.count(c, 1<<40), int64(1)
	if c.Accept(",") {
		align = a.alignment(c, true)
	}
	s := a.attributesOf(name)
	if s.typ, s.size = elf.STT_OBJECT, (&scan.Expr{Number: size}); shared && (!s.bound || s.binding != elf.STB_LOCAL) {
		s.binding, s.bound = elf.STB_WEAK, true
	}
	a.enter(codeobj.BSS.String(), codeobj.BSS)
	a.pad(align, nil)
	a.Fail(a.Define(name, a.here(), a.place))
	a.emit([]byte{0}, size)
	a.section = current
}
