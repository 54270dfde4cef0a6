package asm

import (
	"cmp"
	"debug/elf"
	"strings"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/gcn/syntax"
)

// A fixup is a field whose value was not known when it was written.
type fixup struct {
	section *section
	offset  int64
	size    int
	kind    fixupKind
	expr    *scan.Expr
}

type fixupKind uint8

const (
	datum fixupKind = iota
	literal
	branch // the field is the whole instruction
)

// finish fills in descriptors, symbols and fixups, now that every label is known.
func (a *assembler) finish() {
	for i := range a.kernels {
		a.encodeKernel(&a.kernels[i])
	}
	a.finishMesa()
	a.join()
	a.ids = map[*syntax.Symbol]codeobj.SymbolID{}
	for _, s := range a.All() {
		if !s.Temporary() && !strings.HasPrefix(s.Name, predefined) && (s.Defined() || a.attributes[s] != nil) {
			a.symbolID(s)
		}
	}
	for i := 0; i < len(a.fixups) && a.Err() == nil; i++ {
		a.apply(&a.fixups[i])
	}
}

// symbolID returns the object's symbol for s, which it adds if need be.
func (a *assembler) symbolID(s *syntax.Symbol) codeobj.SymbolID {
	if id, ok := a.ids[s]; ok {
		return id
	}
	attrs := *a.attributesOf(s.Name)
	v, err := a.ValueOf(s)
	if named := a.attributes[v.Symbol]; named != nil && v.Number == 0 {
		attrs.typ, attrs.size = cmp.Or(attrs.typ, named.typ), cmp.Or(attrs.size, named.size)
	}
	out := codeobj.Symbol{Type: attrs.typ, Binding: attrs.binding, Visibility: attrs.visibility}
	if !s.Temporary() {
		out.Name = s.Name
	}
	if attrs.size != nil {
		size, err := a.Int(attrs.size)
		a.Fail(err)
		out.Size = uint64(size)
	}
	switch {
	case err != nil:
		a.Fail(err)
	case v.Symbol == nil:
		out.Section, out.Offset = codeobj.Absolute, uint64(v.Number)
	case !s.Defined():
		if out.Binding == elf.STB_LOCAL {
			out.Binding = elf.STB_GLOBAL
		}
		if attrs.ldsAlign != 0 {
			out.Section, out.Offset = codeobj.LDS, uint64(attrs.ldsAlign)
		}
	case v.From != nil || v.Spec != "" || !v.Symbol.Defined():
		a.Fail(s.Place.Errorf("%.60q must stand for a number or a place in this file", s.Name))
	default:
		home := a.sections[v.Symbol.Address.Section-1]
		if home.kind == codeobj.Undefined {
			return -1
		}
		out.Section, out.Offset = home.kind, uint64(home.start+v.Symbol.Address.Offset+v.Number)
	}
	a.ids[s] = codeobj.SymbolID(len(a.out.Symbols))
	a.out.Symbols = append(a.out.Symbols, out)
	return a.ids[s]
}

func (a *assembler) apply(f *fixup) {
	field := a.out.Sections[f.section.kind].Bytes[f.section.start+f.offset:][:f.size]
	end := syntax.Address{Section: f.section.number, Offset: f.offset + int64(f.size)}
	v, err := a.Eval(f.expr)
	switch {
	case err != nil:
		a.Fail(err)
	case f.kind == branch && (v.Symbol == nil || v.Symbol.Address.Section == f.section.number || !a.isExternal(v.Symbol)):
		distance, err := a.Field(f.expr, true, end)
		a.Fail(err)
		syntax.Patch(field, true, distance)
	case v.Symbol != nil:
		a.relocate(f, v, field)
	case v.Spec != "" && !strings.HasPrefix(v.Spec, "abs"):
		a.Fail(f.expr.Place.Errorf("@%.20s needs an address, not a number", v.Spec))
	default:
		switch v.Spec {
		case "abs32@lo":
			v.Number = int64(uint32(v.Number))
		case "abs32@hi":
			v.Number >>= 32
		}
		if !fits(v.Number, f.size) {
			a.Fail(f.expr.Place.Errorf("%d does not fit in %d bits", v.Number, 8*f.size))
		}
		copy(field, littleEndian(v.Number, f.size))
	}
}

func (a *assembler) isExternal(s *syntax.Symbol) bool {
	return a.attributes[s] != nil && a.attributes[s].binding != elf.STB_LOCAL
}

// relocationType returns the relocation that puts v into the field of f, or 0.
func relocationType(f *fixup, v syntax.Value) codeobj.RelocType {
	switch v.Spec {
	case "abs32@lo":
		return codeobj.Abs32Lo
	case "abs32@hi":
		return codeobj.Abs32Hi
	case "abs64":
		return codeobj.Abs64
	case "rel32@lo":
		return codeobj.Rel32Lo
	case "rel32@hi":
		return codeobj.Rel32Hi
	case "rel64":
		return codeobj.Rel64
	case "gotpcrel":
		return codeobj.GOTPCRel
	case "gotpcrel32@lo":
		return codeobj.GOTPCRel32Lo
	case "gotpcrel32@hi":
		return codeobj.GOTPCRel32Hi
	}
	// In a literal, a bare symbol counts from the literal's own address.
	switch relative := v.From != nil || f.kind == literal; {
	case v.Spec != "":
		return 0
	case f.kind == branch:
		return codeobj.Rel16
	case f.size == 8 && relative:
		return codeobj.Rel64
	case f.size == 8:
		return codeobj.Abs64
	case relative:
		return codeobj.Rel32
	}
	return codeobj.Abs32
}

func (a *assembler) relocate(f *fixup, v syntax.Value, field []byte) {
	r := codeobj.Reloc{Section: f.section.kind, Type: relocationType(f, v), Offset: uint64(f.section.start + f.offset), Addend: v.Number}
	fail := func(format string, args ...any) { a.Fail(f.expr.Place.Errorf(format, args...)) }
	if v.From != nil {
		r.Addend += f.offset - v.From.Address.Offset
	}
	// Another object may replace a visible alias apart from what it names.
	if v.Alias != nil && a.isExternal(v.Alias) {
		named, _ := a.ValueOf(v.Alias)
		v.Symbol, r.Addend = v.Alias, r.Addend-named.Number
	}
	switch s := v.Symbol; {
	case r.Type == 0:
		fail("unknown relocation @%.20s", v.Spec)
	case r.Type.Size() != f.size && f.kind != branch || f.kind == branch && r.Type != codeobj.Rel16:
		fail("the address does not suit a field of %d bits", 8*f.size)
	case s.Temporary() && !s.Defined():
		fail("the label %.60q is not defined", s.Written())
	case v.From != nil && v.From.Address.Section != f.section.number:
		fail("only an address in this section can be subtracted here")
	case r.Type == codeobj.Rel32 && s.Address.Section == f.section.number && !a.isExternal(s):
		copy(field, littleEndian(s.Address.Offset+r.Addend-f.offset, f.size))
	default:
		if r.Symbol = a.symbolID(s); r.Symbol < 0 {
			fail("%.60q is in a section that is not loaded", s.Written())
		}
		a.out.Relocs = append(a.out.Relocs, r)
	}
}
