package text

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// form is the syntax of an operation that may be an instruction or a constant expression.
type form uint8

const (
	other form = iota
	binary
	comparison
	cast
	listed // its operands are typed values, in a syntax of its own
)

func opcode(keyword string) (ssa.Op, form) {
	switch keyword {
	case "add":
		return ssa.Add, binary
	case "sub":
		return ssa.Sub, binary
	case "mul":
		return ssa.Mul, binary
	case "udiv":
		return ssa.UDiv, binary
	case "sdiv":
		return ssa.SDiv, binary
	case "urem":
		return ssa.URem, binary
	case "srem":
		return ssa.SRem, binary
	case "shl":
		return ssa.Shl, binary
	case "lshr":
		return ssa.LShr, binary
	case "ashr":
		return ssa.AShr, binary
	case "and":
		return ssa.And, binary
	case "or":
		return ssa.Or, binary
	case "xor":
		return ssa.Xor, binary
	case "fadd":
		return ssa.FAdd, binary
	case "fsub":
		return ssa.FSub, binary
	case "fmul":
		return ssa.FMul, binary
	case "fdiv":
		return ssa.FDiv, binary
	case "frem":
		return ssa.FRem, binary
	case "icmp":
		return ssa.ICmp, comparison
	case "fcmp":
		return ssa.FCmp, comparison
	case "trunc":
		return ssa.Trunc, cast
	case "zext":
		return ssa.ZExt, cast
	case "sext":
		return ssa.SExt, cast
	case "fptrunc":
		return ssa.FPTrunc, cast
	case "fpext":
		return ssa.FPExt, cast
	case "fptoui":
		return ssa.FPToUI, cast
	case "fptosi":
		return ssa.FPToSI, cast
	case "uitofp":
		return ssa.UIToFP, cast
	case "sitofp":
		return ssa.SIToFP, cast
	case "ptrtoint", "ptrtoaddr":
		return ssa.PtrToInt, cast
	case "inttoptr":
		return ssa.IntToPtr, cast
	case "bitcast":
		return ssa.Bitcast, cast
	case "addrspacecast":
		return ssa.AddrSpaceCast, cast
	case "getelementptr":
		return ssa.GEP, listed
	case "select":
		return ssa.Select, listed
	case "fneg":
		return ssa.FNeg, listed
	case "freeze":
		return ssa.Freeze, listed
	case "extractvalue":
		return ssa.Extract, listed
	case "insertvalue":
		return ssa.Insert, listed
	case "extractelement":
		return ssa.ExtractElement, listed
	case "insertelement":
		return ssa.InsertElement, listed
	case "shufflevector":
		return ssa.Shuffle, listed
	}
	return ssa.Invalid, other
}

func (p *parser) instruction() {
	var result token
	if p.tok.kind == local {
		result = p.tok
		p.next()
		p.expect('=')
	}
	mark := p.Mark()
	v := p.unnamedInstruction()
	if flags := p.attachments(); flags != 0 {
		p.AddFlags(mark, p.Mark(), flags)
	}
	if v != 0 && p.Type(v) != ssa.Void {
		p.defineValue(&result, v)
	} else if result.kind == local {
		p.Fail("an instruction that gives no value cannot have a name")
	}
}

func (p *parser) unnamedInstruction() ssa.Value {
	start := p.tok.start
	keyword := p.take(word, "an instruction")
	op, form := opcode(keyword)
	if form == other {
		return p.otherInstruction(keyword, start)
	}
	flags := p.flags()
	var pred ssa.Pred
	switch form {
	case cast, listed:
		return p.operation(op, form, flags)
	case comparison:
		pred = p.predicate(op)
	}
	t := p.valueType()
	x := p.value(t)
	p.expect(',')
	if form == comparison {
		return p.Compare(op, flags, pred, x, p.value(t))
	}
	return p.Emit(op, t, flags, 0, x, p.value(t))
}

func (p *parser) flags() (all ssa.Flags) {
	for p.tok.kind == word {
		flags, ok := front.Flag(p.tok.text)
		if !ok {
			break
		}
		all |= flags
		p.next()
	}
	return all
}

func (p *parser) predicate(op ssa.Op) ssa.Pred { return p.Pred(op, p.take(word, "a predicate")) }

// comma passes a comma, and reports whether more operands follow it, rather than metadata.
func (p *parser) comma() bool { return p.accept(',') && p.tok.kind != metadata }

// operation reads the operands that instructions and constant expressions spell alike.
func (p *parser) operation(op ssa.Op, form form, flags ssa.Flags) ssa.Value {
	if op == ssa.GEP {
		elem, base := p.typ(), len(p.values)
		for p.push(p.nextValue()); p.comma(); p.push(p.typedValue()) {
			p.acceptWord("inrange")
		}
		return p.GEP(flags, elem, p.pop(base))
	}
	x := p.typedValue()
	if form == cast {
		p.expectWord("to")
		return p.Cast(op, flags, x, p.valueType())
	}
	switch op {
	case ssa.FNeg, ssa.Freeze:
		return p.Emit(op, p.Type(x), flags, 0, x)
	case ssa.Extract:
		return p.ExtractValue(x, p.indices())
	}
	y := p.nextValue()
	switch op {
	case ssa.Insert:
		return p.InsertValue(x, y, p.indices())
	case ssa.ExtractElement:
		return p.ExtractElement(x, y)
	case ssa.Shuffle:
		return p.Shuffle(x, y, p.nextValue())
	case ssa.Select:
		return p.Emit(op, p.Type(y), flags, 0, x, y, p.nextValue())
	}
	return p.Emit(ssa.InsertElement, p.Type(x), 0, 0, x, y, p.nextValue())
}

func (p *parser) indices() []uint64 {
	p.expect(',')
	for p.path = append(p.path[:0], p.count()); p.comma(); {
		p.path = append(p.path, p.count())
	}
	return p.path
}

func (p *parser) otherInstruction(keyword string, start int) ssa.Value {
	switch keyword {
	case "load", "store", "atomicrmw", "cmpxchg":
		return p.memory(keyword)
	case "phi":
		return p.phi()
	case "call":
		return p.call(0, false)
	case "tail", "musttail":
		p.expectWord("call")
		return p.call(ssa.Tail, keyword == "musttail")
	case "notail":
		p.expectWord("call")
		return p.call(0, false)
	case "alloca":
		return p.alloca()
	case "fence":
		var m front.Memory
		p.ordering(&m)
		p.Fence(m)
	case "br":
		p.branch()
	case "switch":
		p.cases()
	case "ret":
		if t := p.typ(); t == ssa.Void {
			p.Terminate(ssa.Return, nil)
		} else {
			p.Terminate(ssa.Return, nil, p.value(t))
		}
	case "unreachable":
		p.Terminate(ssa.Unreachable, nil)
	case "invoke", "resume", "landingpad", "catchswitch", "catchret", "catchpad", "cleanupret", "cleanuppad":
		p.Refuse("exceptions are not supported", "compile with -fno-exceptions")
	case "indirectbr", "callbr", "va_arg":
		p.Fail("%s is not supported", keyword)
	default:
		p.seek(start)
		p.expected("an instruction")
	}
	return 0
}

func (p *parser) branch() {
	if p.at("label") {
		p.Terminate(ssa.Jump, []ssa.Block{p.target()})
		return
	}
	condition := p.typedValue()
	p.expect(',')
	taken := p.target()
	p.expect(',')
	p.Terminate(ssa.Branch, []ssa.Block{taken, p.target()}, condition)
}

func (p *parser) cases() {
	base := len(p.values)
	p.push(p.typedValue())
	p.expect(',')
	p.blocks = append(p.blocks[:0], p.target())
	for p.expect('['); !p.accept(']'); {
		p.push(p.constant())
		p.expect(',')
		p.blocks = append(p.blocks, p.target())
	}
	p.Terminate(ssa.Switch, p.blocks, p.pop(base)...)
}

func (p *parser) phi() ssa.Value {
	flags, t, base := p.flags(), p.valueType(), len(p.values)
	p.blocks = p.blocks[:0]
	p.BeginPhi()
	for more := p.tok.kind == '['; more; more = p.comma() {
		p.expect('[')
		p.push(p.value(t))
		p.expect(',')
		p.blocks = append(p.blocks, p.block())
		p.expect(']')
	}
	return p.EndPhi(t, flags, p.pop(base), p.blocks)
}

func (p *parser) alloca() ssa.Value {
	elem := p.valueType()
	var count ssa.Value
	var align uint64
	space := p.Space(0)
	for p.comma() {
		switch {
		case p.acceptWord("align"):
			align = p.count()
		case p.at("addrspace"):
			space = p.addrSpace()
		default:
			count = p.typedValue()
		}
	}
	return p.Alloca(elem, count, align, space)
}

func (p *parser) memory(keyword string) ssa.Value {
	var m front.Memory
	atomic := keyword == "atomicrmw" || keyword == "cmpxchg" || p.acceptWord("atomic")
	if keyword == "cmpxchg" && p.acceptWord("weak") {
		m.Flags |= ssa.WeakCmpXchg
	}
	if p.acceptWord("volatile") {
		m.Flags |= ssa.Volatile
	}
	switch keyword {
	case "load":
		t, pointer := p.valueType(), p.nextValue()
		p.orderingAndAlign(&m, atomic)
		return p.Load(t, pointer, m)
	case "store":
		value, pointer := p.typedValue(), p.nextValue()
		p.orderingAndAlign(&m, atomic)
		p.Store(pointer, value, m)
		return 0
	case "atomicrmw":
		m.RMW = p.RMW(p.take(word, "an operation"))
		pointer, value := p.typedValue(), p.nextValue()
		p.orderingAndAlign(&m, true)
		return p.AtomicRMW(pointer, value, m)
	}
	pointer, expected, value := p.typedValue(), p.nextValue(), p.nextValue()
	p.ordering(&m)
	m.Failure = p.Ordering(p.take(word, "an ordering"))
	p.orderingAndAlign(&m, false)
	return p.CmpXchg(pointer, expected, value, m)
}

func (p *parser) orderingAndAlign(m *front.Memory, atomic bool) {
	if atomic {
		p.ordering(m)
	}
	if p.comma() {
		p.expectWord("align")
		m.Align = p.count()
	}
}

func (p *parser) ordering(m *front.Memory) {
	scope := ""
	if p.acceptWord("syncscope") {
		p.expect('(')
		scope = p.str()
		p.expect(')')
	}
	m.Scope, m.OneSpace = p.Scope(scope)
	m.Ordering = p.Ordering(p.take(word, "an ordering"))
}
