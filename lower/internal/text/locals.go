package text

import (
	"strconv"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// locals are the names of a function's values and blocks. An entry counts only
// if it has the current epoch, so nothing is cleared between functions.
type locals struct {
	active   bool // a body is being read
	epoch    uint32
	numbered []binding
	named    map[string]binding
	next     uint64  // the number of the next value or block that has no name
	early    []token // the first uses of names that were not yet defined
}

type binding struct {
	epoch   uint32
	index   uint32 // an ssa.Value or an ssa.Block
	isBlock bool
	defined bool
}

func (l *locals) begin() {
	if l.epoch++; l.epoch == 0 {
		clear(l.numbered)
		l.epoch++
	}
	l.active, l.next, l.early = true, 0, l.early[:0]
}

// name is a local name: a number, unless it has text.
type name struct {
	text   string
	number uint64
}

// mostNumbered bounds the table of numbers, which may have gaps. Greater ones are looked up as text.
const mostNumbered = 1 << 22

func nameOf(t *token) name {
	if !t.numbered {
		return name{text: t.text}
	}
	n, ok := decimal(t.text)
	if !ok {
		n = 1 << 63
	}
	return numberName(n)
}

func numberName(n uint64) name {
	if n >= mostNumbered {
		return name{"\x00" + strconv.FormatUint(n, 10), n}
	}
	return name{number: n}
}

func (l *locals) get(n name) (b binding, ok bool) {
	if n.text != "" {
		b = l.named[n.text]
	} else if n.number < uint64(len(l.numbered)) {
		b = l.numbered[n.number]
	}
	return b, b.epoch == l.epoch
}

func (l *locals) set(n name, b binding) {
	b.epoch = l.epoch
	if n.text != "" {
		l.named[n.text] = b
		return
	}
	if missing := int(n.number) + 1 - len(l.numbered); missing > 0 {
		l.numbered = append(scratch.Room(l.numbered, missing), make([]binding, missing)...)
	}
	l.numbered[n.number] = b
}

// use returns the value that the current token names.
func (p *parser) use(t ssa.Type) ssa.Value {
	if !p.locals.active {
		p.expected("a constant")
	}
	n := nameOf(&p.tok)
	b, ok := p.locals.get(n)
	if !ok {
		b = binding{index: uint32(p.Forward(t))}
		p.locals.set(n, b)
		p.locals.early = scratch.Push(p.locals.early, p.tok)
	} else if b.isBlock {
		p.fail(p.spelling() + " is a block, not a value")
	}
	return ssa.Value(b.index)
}

// block reads the name of a block.
func (p *parser) block() ssa.Block {
	if p.tok.kind != local {
		p.expected("the name of a block")
	}
	n := nameOf(&p.tok)
	b, ok := p.locals.get(n)
	if !ok {
		b = binding{index: uint32(p.NewBlock()), isBlock: true}
		p.locals.set(n, b)
		p.locals.early = scratch.Push(p.locals.early, p.tok)
	} else if !b.isBlock {
		p.fail(p.spelling() + " is a value, not a block")
	}
	p.next()
	return ssa.Block(b.index)
}

func (p *parser) target() ssa.Block {
	p.expectWord("label")
	return p.block()
}

// claim returns the name that a definition takes: t's, or the next number if t is the zero token.
// It also returns what earlier uses of that name were given.
func (p *parser) claim(t *token, isBlock bool) (n name, early binding, used bool) {
	l := &p.locals
	if n = nameOf(t); t.text == "" && !t.numbered {
		n = numberName(l.next)
		l.next++
	} else if t.numbered {
		if n.number < l.next {
			p.Fail("numbered values must ascend: this one must be at least %%%d", l.next)
		}
		l.next = n.number + 1
	}
	early, used = l.get(n)
	if used && early.defined {
		p.Fail("%%%.200s is defined twice", t.text)
	}
	if used && early.isBlock != isBlock {
		p.Fail("this name is used both for a block and for a value")
	}
	return n, early, used
}

func (p *parser) defineValue(t *token, v ssa.Value) {
	n, early, used := p.claim(t, false)
	if used {
		p.Resolve(ssa.Value(early.index), v)
	}
	p.locals.set(n, binding{index: uint32(v), defined: true})
}

func (p *parser) defineBlock(t *token) {
	n, b, used := p.claim(t, true)
	if !used {
		b = binding{index: uint32(p.NewBlock()), isBlock: true}
	}
	b.defined = true
	p.locals.set(n, b)
	p.OpenBlock(ssa.Block(b.index))
}

func (p *parser) checkLocals() {
	for i := range p.locals.early {
		if b, _ := p.locals.get(nameOf(&p.locals.early[i])); !b.defined {
			p.tok = p.locals.early[i]
			p.fail(p.spelling() + " is not defined")
		}
	}
	p.locals.active = false
}
