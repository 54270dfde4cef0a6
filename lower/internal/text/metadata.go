package text

import (
	"math"
	"slices"
	"strconv"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

func (p *parser) metadataDefinition(name token) {
	p.expect('=')
	p.acceptWord("distinct")
	if name.numbered {
		p.nodes[name.text] = p.tok.start
	} else if front.WantsNamedMetadata(name.text) {
		name.end = p.tok.start
		p.lists = append(p.lists, name)
	}
	p.skipMetadata()
}

// skipMetadata passes a reference, a string, a tuple or a specialised node.
func (p *parser) skipMetadata() {
	numbered := p.tok.numbered
	switch {
	case p.accept(metadata):
		if !numbered && !p.skipArguments() {
			p.expected(`"("`)
		}
	case !p.accept('!'):
		p.expected("metadata")
	case !p.accept(quoted):
		p.skipBraces()
	}
}

// leadingString reads metadata, and returns the string that it is or starts with, if any.
func (p *parser) leadingString() (s string) {
	start, ok := p.tok.start, p.tok.kind == '!'
	if p.tok.numbered {
		start, ok = p.nodes[p.tok.text]
	}
	if p.skipMetadata(); ok {
		resume := p.tok
		if p.seek(start); p.accept('!') && (!p.accept('{') || p.accept('!')) && p.tok.kind == quoted {
			s = p.str()
		}
		p.resume(resume, start)
	}
	return s
}

// nodeReference reads a node or a reference to one, and returns where the node starts.
func (p *parser) nodeReference() int {
	start := p.tok.start
	if p.tok.kind == metadata && p.tok.numbered {
		var ok bool
		if start, ok = p.nodes[p.tok.text]; !ok {
			p.fail("the metadata " + p.spelling() + " is not defined")
		}
	}
	p.skipMetadata()
	return start
}

// nodeAt returns the fields of a node, if it is a tuple. They last until the next one is read.
func (p *parser) nodeAt(start int) []front.Field {
	resume := p.tok
	p.node = p.node[:0]
	if p.seek(start); p.accept('!') && p.accept('{') {
		for p.more(len(p.node), '}') {
			p.node = append(p.node, p.field())
		}
	}
	p.resume(resume, start)
	return p.node
}

func (p *parser) field() (f front.Field) {
	start := p.tok
	switch {
	case p.acceptWord("null"):
	case p.accept('!') && p.tok.kind == quoted:
		f.Text = p.str()
	case start.kind == '!' || start.kind == metadata:
		if p.tok = start; start.numbered {
			f.Node = p.nodes[start.text]
		} else {
			f.Node = start.start
		}
		p.skipMetadata()
	default:
		if f.Type = p.valueType(); p.tok.kind == integer {
			f.Number, _ = strconv.ParseFloat(p.tok.text, 64) // digits always give the nearest value
		} else if p.tok.kind == float {
			f.Number = math.Float64frombits(p.double())
		} else if p.tok.kind == global {
			f.Global = p.tok.text
		}
		p.skipConstant()
	}
	return f
}

func (p *parser) namedMetadata(name token) {
	p.Pos = ssa.Pos(name.start + 1)
	p.seek(name.end)
	p.expect('!')
	p.expect('{')
	for n := 0; p.more(n, '}'); n++ {
		p.NamedMetadata(name.text, slices.Clone(p.nodeAt(p.nodeReference())), p.nodeAt)
	}
}

// attachments reads the metadata after an instruction, and returns what it means.
func (p *parser) attachments() (flags ssa.Flags) {
	for p.tok.kind == metadata || p.accept(',') {
		kind := p.take(metadata, "metadata")
		if kind == "dbg" {
			p.location(p.nodeReference())
			continue
		}
		if !front.ReadsNode(kind) {
			flags |= front.AttachedFlags(kind)
			p.skipMetadata()
			continue
		}
		start := p.nodeReference()
		meaning, ok := p.meanings[start]
		if !ok {
			meaning = front.NodeFlags(kind, slices.Clone(p.nodeAt(start)), p.nodeAt)
			p.meanings[start] = meaning
		}
		flags |= meaning
	}
	return flags
}
