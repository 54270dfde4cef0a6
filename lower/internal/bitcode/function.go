package bitcode

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// The records of a function.
const (
	declareBlocks   = 1
	instBinary      = 2
	instCast        = 3
	instExtractElem = 6
	instInsertElem  = 7
	instShuffle     = 8
	instReturn      = 10
	instBranch      = 11
	instSwitch      = 12
	instUnreachable = 15
	instPhi         = 16
	instAlloca      = 19
	instLoad        = 20
	instExtract     = 26
	instInsert      = 27
	instCompare     = 28
	instSelect      = 29
	debugLocAgain   = 33
	instCall        = 34
	debugLoc        = 35
	instFence       = 36
	instAtomicLoad  = 41
	instGEP         = 43
	instStore       = 44
	instAtomicStore = 45
	instCmpXchg     = 46
	operandBundle   = 55
	instNegate      = 56
	instFreeze      = 58
	instAtomicRMW   = 59
	firstAnnotation = 60 // the users of block addresses, and debug records
	lastAnnotation  = 66

	nameOfValue = 1
)

// function is the state of the body being read.
type function struct {
	name     string
	slot     int // the next operand of the record
	blocks   uint64
	opened   uint64
	forwards map[uint32]ssa.Value
	built    [][2]front.Mark // by each instruction
	stack    []ssa.Value
	targets  []ssa.Block
	args     []ssa.Parameter
	noAttrs  attrList

	// The latest debugging location.
	file         string
	line, column uint64
}

func (f *File) function(g *global, r kept) {
	symbol := &f.Module.Symbols[g.index]
	decl, sig, attrs := symbol.Func, f.signature(r.op(globalType)), f.attributes(r.op(functionAttrs))
	decl.Attrs, decl.Conv, decl.Variadic = attrs.attrs, f.callConv(r.op(functionConv)), sig.variadic
	f.Spend(front.EntryBytes * len(sig.params))
	decl.Result, decl.Params = attrs.parameter(-1, f.typ(sig.result)), make([]ssa.Parameter, len(sig.params))
	for i, id := range sig.params {
		decl.Params[i] = attrs.parameter(i, f.typ(id))
	}
	if g.start == 0 {
		return
	}
	values, nodes, pool := len(f.values), len(f.nodes), len(f.pool)
	f.BeginFunction(symbol)
	for i := range decl.Params {
		f.define(f.Param(i))
	}
	f.fn.name, f.fn.blocks, f.fn.opened, f.fn.built = g.name, 0, 0, f.fn.built[:0]
	inner := func(b block) {
		switch b.id {
		case constantsBlock:
			f.constants(b)
		case metadataBlock:
			f.metadata(b)
		case attachmentBlock:
			f.attachments(b, decl)
		case namesBlock:
			for f.next(&b, nil) {
				if i := f.op(0) - uint64(values); f.code == nameOfValue && i < uint64(len(decl.Params)) {
					decl.Params[i].Name = textOf(f.ops[1:])
				}
			}
		}
	}
	body := g.body
	for f.at = g.start; f.next(&body, inner); {
		f.functionRecord()
	}
	if len(f.fn.forwards) > 0 {
		f.malformed("a value is used and never defined")
	}
	f.EndFunction()
	f.values, f.nodes, f.pool = f.values[:values], f.nodes[:nodes], f.pool[:pool]
}

func (f *File) functionRecord() {
	switch {
	case f.code == declareBlocks:
		if f.fn.blocks != 0 || f.op(0) > f.left()/topWidth {
			f.malformed("a bad count of blocks")
		}
		for f.fn.blocks < f.op(0) {
			f.NewBlock()
			f.fn.blocks++
		}
		return
	case f.code == debugLoc:
		f.fn.line, f.fn.column, f.fn.file = f.op(0), f.op(1), f.fileOf(f.op(2))
		fallthrough
	case f.code == debugLocAgain:
		f.SetLine(f.fn.file, f.fn.line, f.fn.column)
		return
	case f.code == operandBundle, f.code >= firstAnnotation && f.code <= lastAnnotation:
		return
	case f.InBlock():
		f.NextPosition()
	default:
		f.OpenBlock(f.block(f.fn.opened))
		f.Positions(ssa.Mark{Global: f.fn.name, IsFunc: true, Block: int(f.fn.opened) + 1}, 1)
		f.fn.opened++
	}
	f.fn.slot = 0
	mark := f.Mark()
	if v := f.instruction(); v != 0 && f.Type(v) != ssa.Void {
		f.define(v)
	}
	f.fn.built = append(f.fn.built, [2]front.Mark{mark, f.Mark()})
}

func (f *File) define(v ssa.Value) {
	if id := uint32(len(f.values)); len(f.fn.forwards) > 0 {
		if forward, ok := f.fn.forwards[id]; ok {
			f.Resolve(forward, v)
			delete(f.fn.forwards, id)
		}
	}
	f.values = append(f.values, value{kind: localValue, index: uint32(v)})
}

func (f *File) block(number uint64) ssa.Block {
	if number >= f.fn.blocks {
		f.malformed("a block is not declared")
	}
	return ssa.Block(number)
}

func (f *File) take() uint64 {
	f.fn.slot++
	return f.op(f.fn.slot - 1)
}

// takeOptional gives 0 at the end of the record.
func (f *File) takeOptional() uint64 {
	f.fn.slot++
	return f.optional(f.fn.slot - 1)
}

func (f *File) more() bool { return f.fn.slot < len(f.ops) }

// takeID reads an operand, which counts back from the value being defined.
func (f *File) takeID() uint32 { return uint32(len(f.values)) - uint32(f.take()) }

func (f *File) valueWithID(id uint32, t ssa.Type) ssa.Value {
	v, ok := f.fn.forwards[id]
	switch {
	case int64(id) < int64(len(f.values)):
		v = f.absolute(uint64(id))
	case !ok:
		f.Sized(t)
		v = f.Forward(t)
		f.fn.forwards[id] = v
	}
	f.Expect(v, t)
	return v
}

// operandOf reads an operand whose type is known.
func (f *File) operandOf(t ssa.Type) ssa.Value { return f.valueWithID(f.takeID(), t) }

// operand reads an operand that its type follows if it is defined later.
func (f *File) operand() ssa.Value {
	id := f.takeID()
	if int64(id) < int64(len(f.values)) {
		return f.absolute(uint64(id))
	}
	return f.valueWithID(id, f.typ(f.take()))
}

// later passes an operand, for operandAt to read. Constants are thus built in the order that text has them.
func (f *File) later() (slot int) {
	slot = f.fn.slot
	if int64(f.takeID()) >= int64(len(f.values)) {
		f.take()
	}
	return slot
}

func (f *File) operandAt(slot int) ssa.Value {
	slot, f.fn.slot = f.fn.slot, slot
	v := f.operand()
	f.fn.slot = slot
	return v
}

func (f *File) path() []uint64 {
	if f.op(f.fn.slot); len(f.ops)-f.fn.slot > front.MaxDepth {
		f.malformed("too many indices")
	}
	return f.ops[f.fn.slot:]
}

func (f *File) instruction() ssa.Value {
	switch f.code {
	case instBinary, instCompare:
		x := f.operand()
		y := f.operandOf(f.Type(x))
		if f.code == instCompare {
			return f.compare(f.take(), f.takeOptional(), x, y)
		}
		return f.binary(f.take(), f.takeOptional(), x, y)
	case instCast:
		x, t := f.operand(), f.typ(f.take())
		return f.cast(f.take(), f.takeOptional(), x, t)
	case instNegate:
		x, _ := f.operand(), f.take()
		return f.Emit(ssa.FNeg, f.Type(x), fastMath(f.takeOptional()), 0, x)
	case instFreeze:
		x := f.operand()
		return f.Emit(ssa.Freeze, f.Type(x), 0, 0, x)
	case instSelect:
		first, second := f.later(), f.takeID()
		condition, x := f.operand(), f.operandAt(first)
		return f.Emit(ssa.Select, f.Type(x), fastMath(f.takeOptional()), 0, condition, x, f.valueWithID(second, f.Type(x)))
	case instGEP:
		flags, elem, base := gepFlags(f.take()), f.typ(f.take()), len(f.fn.stack)
		for f.push(f.operand()); f.more(); {
			f.push(f.operand())
		}
		return f.GEP(flags, elem, f.pop(base))
	case instExtract:
		return f.ExtractValue(f.operand(), f.path())
	case instInsert:
		return f.InsertValue(f.operand(), f.operand(), f.path())
	case instExtractElem:
		return f.ExtractElement(f.operand(), f.operand())
	case instInsertElem:
		x := f.operand()
		return f.Emit(ssa.InsertElement, f.Type(x), 0, 0, x, f.operandOf(f.Type(x).Elem()), f.operand())
	case instShuffle:
		x := f.operand()
		return f.Shuffle(x, f.operandOf(f.Type(x)), f.operand())
	case instPhi:
		return f.phi()
	case instCall:
		return f.call()
	case instAlloca:
		return f.alloca()
	case instReturn, instBranch, instSwitch, instUnreachable:
		f.terminator()
		return 0
	}
	return f.memory()
}

func (f *File) terminator() {
	op, base := ssa.Unreachable, len(f.fn.stack)
	f.fn.targets = f.fn.targets[:0]
	target := func() { f.fn.targets = append(f.fn.targets, f.block(f.take())) }
	switch f.code {
	case instReturn:
		if op = ssa.Return; f.more() {
			f.push(f.operand())
		}
	case instBranch:
		op = ssa.Jump
		if target(); f.more() {
			op = ssa.Branch
			target()
			f.push(f.operandOf(ssa.I1))
		}
	case instSwitch:
		op = ssa.Switch
		f.push(f.operandOf(f.typ(f.take())))
		for target(); f.more(); target() {
			f.push(f.absolute(f.take()))
		}
	}
	f.Terminate(op, f.fn.targets, f.pop(base)...)
}

func (f *File) phi() ssa.Value {
	t, base := f.typ(f.take()), len(f.fn.stack)
	f.Sized(t)
	f.BeginPhi()
	for f.fn.targets = f.fn.targets[:0]; f.fn.slot+1 < len(f.ops); {
		f.push(f.valueWithID(uint32(int64(len(f.values))-signed(f.take())), t))
		f.fn.targets = append(f.fn.targets, f.block(f.take()))
	}
	return f.EndPhi(t, fastMath(f.takeOptional()), f.pop(base), f.fn.targets)
}

func (f *File) alloca() ssa.Value {
	elem, _, count, packed := f.typ(f.take()), f.take(), f.absolute(f.take()), f.take()
	space := f.allocaSpace
	if f.more() {
		space = f.take()
	}
	return f.Alloca(elem, count, f.alignment(packed&31|packed>>8&7<<5), f.Space(space))
}

func (f *File) call() ssa.Value {
	const tail, convShift, convMask, mustTail, hasFlags = 1, 1, 1<<13 - 1, 1 << 14, 1 << 17
	attrs, bits := f.attributes(f.take()), f.take()
	site := ssa.CallSite{Conv: f.callConv(bits >> convShift & convMask), MustTail: bits&mustTail != 0, NoInline: attrs.attrs.NoInline}
	flags := flagIf(bits&(tail|mustTail), ssa.Tail)
	if bits&hasFlags != 0 {
		flags |= fastMath(f.take())
	}
	sig, op, base := f.signature(f.take()), ssa.Call, len(f.fn.stack)
	var callee value
	var name front.Name
	if id := uint32(len(f.values)) - uint32(f.op(f.fn.slot)); int64(id) < int64(len(f.values)) {
		if callee = f.values[id]; callee.kind == globalValue {
			name = f.Lookup(f.globals[callee.index].name)
		}
	}
	switch {
	case name.IsIntrinsic():
		f.take()
	case callee.code == constAsm, callee.code == constOldAsm:
		f.take()
		op = ssa.InlineAsm
		site.Text, site.Constraints = f.inlineAsm(&callee)
	default:
		f.push(f.operand())
	}
	site.Result, site.Args = attrs.parameter(-1, f.typ(sig.result)), f.arguments(sig, attrs)
	if name.IsIntrinsic() {
		return f.CallIntrinsic(name, flags, &site, f.pop(base))
	}
	return f.Call(op, flags, site, sig.variadic, f.pop(base))
}

func (f *File) arguments(sig signature, attrs *attrList) []ssa.Parameter {
	args := f.fn.args[:0]
	for i, id := range sig.params {
		arg := attrs.parameter(i, f.typ(id))
		if arg.Type == front.Metadata {
			arg.Name = f.leadingString(uint64(f.takeID()))
			f.push(0)
		} else {
			f.push(f.operandOf(arg.Type))
		}
		args = append(args, arg)
	}
	for sig.variadic && f.more() {
		v := f.operand()
		f.push(v)
		args = append(args, attrs.parameter(len(args), f.Type(v)))
	}
	f.fn.args = args
	return args
}

func (f *File) ordering() ssa.Ordering {
	code := f.take()
	if code > uint64(ssa.SeqCst) {
		f.malformed("an unknown ordering")
	}
	return ssa.Ordering(code)
}

// atomicity reads an ordering and a scope.
func (f *File) atomicity(m *front.Memory) {
	m.Ordering = f.ordering()
	m.Scope, m.OneSpace = f.Scope(*item(&f.stream, f.scopes, f.take()))
}

func (f *File) plainAccess() (m front.Memory) {
	m.Align, m.Flags = f.alignment(f.take()), flagIf(f.take(), ssa.Volatile)
	if f.code == instAtomicLoad || f.code == instAtomicStore {
		f.atomicity(&m)
	}
	return m
}

func (f *File) memory() ssa.Value {
	var m front.Memory
	switch f.code {
	case instLoad, instAtomicLoad:
		pointer := f.operand()
		return f.Builder.Load(f.typ(f.take()), pointer, f.plainAccess())
	case instStore, instAtomicStore:
		pointer, v := f.later(), f.operand()
		f.Store(f.operandAt(pointer), v, f.plainAccess())
	case instFence:
		f.atomicity(&m)
		f.Fence(m)
	case instAtomicRMW:
		pointer, v := f.operand(), f.operand()
		m.RMW, m.Flags = *item(&f.stream, rmwOps[:], f.take()), flagIf(f.take(), ssa.Volatile)
		f.atomicity(&m)
		m.Align = f.alignment(f.takeOptional())
		return f.AtomicRMW(pointer, v, m)
	case instCmpXchg:
		pointer, expected := f.operand(), f.operand()
		v := f.operandOf(f.Type(expected))
		m.Flags = flagIf(f.take(), ssa.Volatile)
		f.atomicity(&m)
		m.Failure = f.ordering()
		m.Flags |= flagIf(f.take(), ssa.WeakCmpXchg)
		m.Align = f.alignment(f.takeOptional())
		return f.CmpXchg(pointer, expected, v, m)
	default:
		f.Fail("an instruction of this kind, such as invoke or va_arg, is not supported (record code %d)", f.code)
	}
	return 0
}
