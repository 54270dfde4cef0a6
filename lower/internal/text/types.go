package text

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

type namedType struct {
	ssa.Type
	firstUse int // 0 once it has been defined
}

func (p *parser) typeDefinition(name string) {
	p.expect('=')
	p.expectWord("type")
	named, used := p.types[name]
	if used && named.firstUse == 0 {
		p.Fail("the type %%%.200s is defined twice", name)
	}
	start := p.tok
	packed := p.accept('<')
	if p.tok.kind != '{' && !p.at("opaque") {
		if p.tok = start; used {
			p.Fail("the type %%%.200s is used before this definition, which only a struct may be", name)
		}
		p.types[name] = namedType{Type: p.typ()}
		return
	}
	if !used {
		named.Type = p.NamedStruct()
	}
	p.types[name] = namedType{Type: named.Type}
	if !p.acceptWord("opaque") {
		p.SetFields(named.Type, p.structFields(packed), packed)
	}
}

func (p *parser) checkTypes() {
	first := len(p.src)
	for _, named := range p.types {
		if named.firstUse != 0 {
			first = min(first, named.firstUse)
		}
	}
	if first < len(p.src) {
		p.seek(first)
		p.fail("the type " + p.spelling() + " is not defined")
	}
	p.Pos = 0
	p.CheckTypes()
}

// structFields reads a struct's body. The result lasts until the next type is read.
func (p *parser) structFields(packed bool) []ssa.Type {
	base := len(p.fields)
	for p.expect('{'); p.more(len(p.fields)-base, '}'); {
		field := p.typ()
		p.fields = append(p.fields, field)
	}
	if packed {
		p.expect('>')
	}
	fields := p.fields[base:]
	p.fields = p.fields[:base]
	return fields
}

func (p *parser) enter() {
	if p.depth++; p.depth > front.MaxDepth {
		p.fail("types or constants nest too deeply")
	}
}

// valueType reads the type of something that has a value.
func (p *parser) valueType() ssa.Type {
	start := p.tok.start
	t := p.typ()
	if t == ssa.Void || t == front.Metadata {
		p.failAt(start, "no value can have this type")
	}
	return t
}

// typ reads a type. For a function type it gives the result's.
func (p *parser) typ() ssa.Type {
	t := p.baseType()
	p.pointee = ssa.Void
	for {
		switch {
		case p.tok.kind == '*' || p.at("addrspace"):
			start := p.tok
			space := p.addrSpace()
			if !p.accept('*') {
				p.tok = start
				return t
			}
			t, p.pointee, p.variadic = ssa.Pointer(space), t, false
		case p.tok.kind == '(':
			if p.parameterTypes(); p.accept('*') {
				t, p.pointee, p.variadic = ssa.Pointer(ssa.Flat), ssa.Void, false
			}
		default:
			return t
		}
	}
}

func (p *parser) parameterTypes() {
	p.enter()
	p.next()
	variadic := false
	for n := 0; p.more(n, ')'); n++ {
		if variadic = p.acceptWord("..."); !variadic {
			p.typ()
		}
	}
	p.variadic = variadic
	p.depth--
}

func (p *parser) baseType() ssa.Type {
	if p.tok.kind == word {
		return p.scalarType()
	}
	p.enter()
	var t ssa.Type
	switch {
	case p.tok.kind == local:
		t = p.namedType()
	case p.tok.kind == '{':
		t = p.Struct(p.structFields(false), false)
	case p.accept('['):
		t = p.Array(p.sequence(']'))
	case !p.accept('<'):
		p.expected("a type")
	case p.tok.kind == '{':
		t = p.Struct(p.structFields(true), true)
	case p.at("vscale"):
		p.fail("scalable vectors are not supported")
	default:
		t = p.Vector(p.sequence('>'))
	}
	p.depth--
	return t
}

func (p *parser) sequence(closer kind) (length uint64, elem ssa.Type) {
	length = p.count()
	if len(p.tok.text) > 1 && p.tok.text[0] == 'x' { // as in <4 xfloat>
		p.seek(p.tok.start + 1)
	} else {
		p.expectWord("x")
	}
	elem = p.typ()
	p.expect(closer)
	return length, elem
}

func (p *parser) namedType() ssa.Type {
	named, ok := p.types[p.tok.text]
	if !ok {
		if p.locals.active {
			p.fail("the type " + p.spelling() + " is not defined")
		}
		named = namedType{p.NamedStruct(), p.tok.start}
		p.types[p.tok.text] = named
	}
	p.next()
	return named.Type
}

func (p *parser) scalarType() (t ssa.Type) {
	switch name := p.tok.text; name {
	case "i32":
		t = ssa.I32
	case "float":
		t = ssa.F32
	case "double":
		t = ssa.F64
	case "half":
		t = ssa.F16
	case "bfloat":
		t = ssa.BF16
	case "void":
		t = ssa.Void
	case "metadata":
		t = front.Metadata
	case "ptr":
		p.next()
		return ssa.Pointer(p.addrSpace())
	case "fp128", "x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "token", "target", "label":
		p.fail("the type " + name + " is not supported")
	default:
		digits := 1
		for digits < len(name) && isDigit(name[digits]) {
			digits++
		}
		width, ok := decimal(name[1:digits])
		if name[0] != 'i' || !ok || digits == 1 {
			p.expected("a type")
		}
		t, p.tok.end = p.Int(width), p.tok.start+digits // a word may follow with no space
	}
	p.next()
	return t
}

// codeSpace is addrSpace for a function, which is never in private memory.
func (p *parser) codeSpace() ssa.AddrSpace {
	if p.at("addrspace") {
		return p.addrSpace()
	}
	return ssa.Flat
}

// addrSpace reads addrspace(N), where N is 0 if that is not there.
func (p *parser) addrSpace() (space ssa.AddrSpace) {
	if !p.at("addrspace") {
		return p.Space(0)
	}
	// Nearly every pointer has this, so it is worth not making tokens of it.
	if rest := p.src[p.tok.end:]; len(rest) > 2 && rest[0] == '(' && isDigit(rest[1]) && rest[2] == ')' {
		p.seek(p.tok.end + 3)
		return p.Space(uint64(rest[1] - '0'))
	}
	p.next()
	if p.expect('('); p.tok.kind != quoted {
		space = p.Space(p.count())
	} else if name := p.str(); name == "A" {
		space = ssa.Private
	} else if name == "G" {
		space = ssa.GlobalSpace
	} else if name != "P" {
		p.Fail("%.40q does not name an address space", name)
	}
	p.expect(')')
	return space
}
