// Package text reads LLVM's assembly language, as LLVM 7 to 22 print it.
//
// It makes two passes. The first reads the types and the heads of variables and
// functions, and notes where everything else starts, skipping it by its
// brackets. The second reads initialisers and bodies, and looks up attribute
// groups and metadata as they are needed. So only local names are ever used
// before they are known, and metadata that does not matter is never read.
package text

import (
	"math"
	"strings"
	"sync"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

type parser struct {
	front.Builder
	src   string
	tok   token
	depth int

	types    map[string]namedType
	groups   map[string]int // where each attribute group starts
	nodes    map[string]int // and each numbered metadata node
	attrs    map[string]*ssa.Attrs
	meanings map[int]ssa.Flags // of the attached nodes read so far
	files    map[int]string    // of the debugging scopes read so far
	later    []definition
	lists    []token // named metadata
	params   []token // the names of all definitions' parameters

	pointee  ssa.Type // of the latest type, if it was a typed pointer
	variadic bool     // the latest function type ended in ...
	locals   locals

	// Stacks of the operands being read.
	values []ssa.Value
	fields []ssa.Type
	blocks []ssa.Block
	path   []uint64
	args   []ssa.Parameter
	node   []front.Field
}

// definition is what the first pass leaves for the second.
type definition struct {
	pass       pass
	name       string
	index      int  // of the symbol or the alias
	special    bool // it is no symbol
	typ        ssa.Type
	start      int // of the initialiser, or of the function's attributes
	firstParam int
	hasBody    bool
}

type pass uint8

const (
	aliases pass = iota
	variables
	functions
)

var parsers = sync.Pool{New: func() any {
	return &parser{
		types: map[string]namedType{}, groups: map[string]int{}, nodes: map[string]int{},
		files: map[int]string{}, attrs: map[string]*ssa.Attrs{}, meanings: map[int]ssa.Flags{}, locals: locals{named: map[string]binding{}},
	}
}}

// Parse reads a module. Errors are of type *ssa.Error.
func Parse(name string, src []byte, era front.Era) (*ssa.Module, error) {
	m := &ssa.Module{Name: name}
	if len(src) >= math.MaxInt32 {
		return nil, m.Errorf(0, "the source is over the limit of 2 GiB")
	}
	m.Source = strings.TrimPrefix(string(src), "\ufeff")
	if strings.HasPrefix(m.Source, "\xff\xfe") || strings.HasPrefix(m.Source, "\xfe\xff") {
		return nil, m.Errorf(0, "this text is in UTF-16").WithRemedy("save it as UTF-8")
	}
	m.LastPos = ssa.Pos(len(m.Source) + 1)
	p := parsers.Get().(*parser)
	p.src = m.Source
	err := p.Run(m, era, len(src), p.module)
	if p.reset(); err != nil {
		return nil, err
	}
	if p.Reusable() && len(p.locals.numbered) < 1<<20 {
		parsers.Put(p)
	}
	return m, nil
}

func (p *parser) reset() {
	clear(p.types)
	clear(p.groups)
	clear(p.nodes)
	clear(p.attrs)
	clear(p.files)
	clear(p.meanings)
	clear(p.locals.named)
	p.src, p.later, p.lists, p.params = "", p.later[:0], p.lists[:0], p.params[:0]
	p.locals.active = false
}

func (p *parser) module() {
	for p.seek(0); p.tok.kind != end; {
		p.Pos = p.pos()
		p.entity()
	}
	p.checkTypes()
	for _, list := range p.lists {
		p.namedMetadata(list)
	}
	for pass := aliases; pass <= functions; pass++ {
		for i := range p.later {
			if d := &p.later[i]; d.pass == pass {
				p.seek(d.start)
				p.Pos = p.pos()
				p.define(d)
			}
		}
	}
}

func (p *parser) entity() {
	first := p.tok
	p.next()
	switch keyword := first.text; {
	case first.kind == local:
		p.typeDefinition(keyword)
	case first.kind == global:
		p.variable(keyword)
	case first.kind == metadata:
		p.metadataDefinition(first)
	case first.kind == comdat:
		p.expect('=')
		p.expectWord("comdat")
		p.take(word, "a kind of comdat")
	case first.kind == '^': // a summary for link-time optimisation
		p.count()
		p.expect('=')
		if p.take(label, "a kind of summary"); !p.skipArguments() {
			p.count()
		}
	case first.kind != word || !p.statement(keyword):
		p.tok = first
		p.expected("a definition or a declaration of LLVM IR")
	}
}

func (p *parser) statement(keyword string) bool {
	switch keyword {
	case "define", "declare":
		p.functionHead(keyword == "define")
	case "attributes":
		id := p.take(attrGroup, "the number of an attribute group")
		p.expect('=')
		p.groups[id] = p.tok.end
		p.skipBraces()
	case "source_filename":
		p.expect('=')
		p.str()
	case "target":
		isTriple := p.acceptWord("triple")
		if !isTriple {
			p.expectWord("datalayout")
		}
		if p.expect('='); isTriple {
			p.Module.Triple = p.str()
		} else {
			p.SetDataLayout(p.str())
		}
	case "module":
		p.expectWord("asm")
		p.Module.Asm += p.str() + "\n"
	case "uselistorder", "uselistorder_bb":
		p.skipUseListOrder()
	default:
		return false
	}
	return true
}

func (p *parser) skipUseListOrder() {
	for comma := false; p.tok.kind != end && (!comma || p.tok.kind != '{'); p.next() {
		comma = p.tok.kind == ','
	}
	p.skipBraces()
}

func (p *parser) skipBraces() {
	if p.tok.kind != '{' {
		p.expected(`"{"`)
	}
	p.skipGroup()
}

// skipArguments skips a list in parentheses, if there is one.
func (p *parser) skipArguments() bool {
	found := p.tok.kind == '('
	if found {
		p.skipGroup()
	}
	return found
}

// globalWords reads linkage, visibility and the like, and reports whether they mark a declaration.
func (p *parser) globalWords(g *ssa.Global) (external bool) {
	for p.tok.kind == word && p.GlobalWord(g, p.tok.text) {
		external = external || p.at("external") || p.at("extern_weak")
		p.next()
	}
	return external
}

func (p *parser) variable(name string) {
	g := ssa.Global{Name: name, Pos: p.Pos}
	p.expect('=')
	external := p.globalWords(&g)
	g.Space = p.addrSpace()
	hostWrites := p.acceptWord("externally_initialized")
	if p.acceptWord("alias") {
		p.alias(g)
		return
	}
	constant := p.acceptWord("constant")
	if !constant && !p.acceptWord("global") {
		p.expected(`"global", "constant" or "alias"`)
	}
	g.Var = &ssa.Var{Type: p.valueType(), Constant: constant && !hostWrites}
	start := p.tok.start
	if !external {
		p.skipConstant()
	}
	p.variableProperties(&g)
	if s, ok := p.Declare(g); !external {
		p.later = append(p.later, definition{pass: variables, name: name, index: int(s), special: !ok, typ: g.Var.Type, start: start})
	}
}

func (p *parser) variableProperties(g *ssa.Global) {
	for p.accept(',') {
		switch {
		case p.accept(metadata):
			p.skipMetadata()
		case p.globalProperty(g):
		default: // a sanitiser's marks, or a code model
			p.take(word, "a property of the variable")
			p.accept(quoted)
		}
	}
	for p.tok.kind == attrGroup || p.tok.kind == quoted {
		if p.next(); p.accept('=') {
			p.str()
		}
	}
}

// globalProperty reads one of the properties that variables and functions share.
func (p *parser) globalProperty(g *ssa.Global) bool {
	switch {
	case p.acceptWord("align"):
		g.Align = p.Alignment(p.count())
	case p.acceptWord("section"):
		g.Section = p.str()
	case p.acceptWord("partition"):
		p.str()
	case p.acceptWord("comdat"):
		p.skipArguments()
	default:
		return false
	}
	return true
}

func (p *parser) alias(g ssa.Global) {
	p.typ()
	p.expect(',')
	p.later = append(p.later, definition{pass: aliases, index: p.DeclareAlias(g), start: p.tok.start})
	if !p.atExpression() {
		p.valueType()
	}
	p.skipConstant()
	p.variableProperties(&g)
}

// atExpression reports whether an aliasee is an expression, which has no type before it.
func (p *parser) atExpression() bool {
	return p.at("bitcast") || p.at("getelementptr") || p.at("addrspacecast") || p.at("inttoptr")
}

func (p *parser) skipConstant() {
	switch p.tok.kind {
	case '[', '{', '<':
		p.skipGroup()
	case word:
		keyword := p.tok.text
		switch p.next(); keyword {
		case "c":
			p.take(quoted, "a string")
		case "getelementptr", "icmp", "fcmp", "add", "sub", "mul", "shl", "lshr", "ashr", "udiv", "sdiv":
			for p.tok.kind == word {
				if p.acceptWord("inrange") {
					p.skipArguments()
				} else {
					p.next()
				}
			}
		}
		p.skipArguments()
	case global, integer, float:
		p.next()
	default:
		p.expected("a constant")
	}
}

func (p *parser) define(d *definition) {
	if d.pass == functions {
		p.function(d)
		return
	}
	p.BeginInitialiser()
	switch {
	case d.pass == aliases && p.atExpression():
		p.ResolveAlias(d.index, p.expression())
	case d.pass == aliases:
		p.ResolveAlias(d.index, p.typedValue())
	case d.special:
		p.EndSpecial(d.name, p.value(d.typ))
	default:
		p.EndInitialiser(ssa.Symbol(d.index), p.value(d.typ))
	}
}
