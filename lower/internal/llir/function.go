package llir

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// body is the state of the function being read.
type body struct {
	values   map[value.Value]ssa.Value
	index    map[*ir.Block]int
	blocks   []block
	order    []int // the reachable blocks, each after one of its predecessors
	forwards []forward
	targets  []ssa.Block
	leadsTo  []value.Value
}

type block struct {
	id      ssa.Block
	first   ssa.Pos
	reached bool
}

// forward is an operand of a phi that comes later.
type forward struct {
	source   value.Value
	standsIn ssa.Value
	pos      ssa.Pos
}

func (r *importer) define(g *ssa.Global, source *ir.Func) {
	r.BeginFunction(g)
	for i, p := range source.Params {
		r.values[p] = r.Param(i)
	}
	r.blocks, r.forwards = scratch.Zeroed(r.blocks, len(source.Blocks)), r.forwards[:0]
	for i, b := range source.Blocks {
		if _, twice := r.index[b]; b == nil || twice {
			r.Fail("a block is nil, or is listed twice")
		}
		r.index[b], r.blocks[i].first = i, r.Positions(ssa.Mark{Global: g.Name, Label: b.LocalName, Block: i + 1, IsFunc: true}, len(b.Insts)+1)
	}
	r.findOrder(source)
	for _, i := range r.order {
		r.block(source.Blocks[i], r.blocks[i])
	}
	for _, fw := range r.forwards {
		r.Pos = fw.pos
		r.Resolve(fw.standsIn, r.value(fw.source))
	}
	r.EndFunction()
	clear(r.values)
	clear(r.index)
	clear(r.forwards)
	clear(r.leadsTo[:cap(r.leadsTo)])
}

// findOrder keeps the blocks' own order, but puts off each until a predecessor
// has come. Then only phis use a value before its definition has given it a type.
func (r *importer) findOrder(f *ir.Func) {
	r.order, r.blocks[0].reached = r.order[:0], true
	for turn, done := 0, 0; turn < len(f.Blocks); turn++ {
		if r.blocks[turn].reached {
			r.order = append(r.order, turn)
		}
		for ; done < len(r.order); done++ {
			b := &r.blocks[r.order[done]]
			source := f.Blocks[r.order[done]]
			b.id, r.Pos = r.NewBlock(), b.first+ssa.Pos(len(source.Insts))
			for _, target := range r.successors(source.Term) {
				if i := r.indexOf(target); !r.blocks[i].reached {
					if r.blocks[i].reached = true; i < turn {
						r.order = append(r.order, i)
					}
				}
			}
		}
	}
}

func (r *importer) indexOf(target value.Value) int {
	b, _ := target.(*ir.Block)
	i, ok := r.index[b]
	if !ok {
		r.Fail("this refers to a block that is not in the function")
	}
	return i
}

func (r *importer) successors(term ir.Terminator) []value.Value {
	list := r.leadsTo[:0]
	if term == nil {
		r.Refuse("the block has no terminator", "end it with NewRet, NewBr or the like")
	}
	r.need(term, "the terminator")
	switch t := term.(type) {
	case *ir.TermRet, *ir.TermUnreachable:
	case *ir.TermBr:
		list = append(list, t.Target)
	case *ir.TermCondBr:
		list = append(list, t.TargetTrue, t.TargetFalse)
	case *ir.TermSwitch:
		list = append(list, t.TargetDefault)
		for _, c := range t.Cases {
			r.need(c, "a case")
			list = append(list, c.Target)
		}
	default:
		r.Fail("%T is not supported", t)
	}
	r.leadsTo = list
	return list
}

func (r *importer) block(source *ir.Block, b block) {
	r.OpenBlock(b.id)
	for i, inst := range source.Insts {
		r.Pos = b.first + ssa.Pos(i)
		mark := r.Mark()
		v := r.instruction(inst)
		if result, ok := inst.(value.Value); ok && v != 0 && r.Type(v) != ssa.Void {
			r.values[result] = v
		}
		r.attachments(inst, mark)
	}
	r.Pos = b.first + ssa.Pos(len(source.Insts))
	mark := r.Mark()
	r.terminator(source.Term)
	r.attachments(source.Term, mark)
}

func (r *importer) attachments(inst any, mark front.Mark) {
	attached, ok := inst.(interface{ MDAttachments() []*metadata.Attachment })
	if !ok {
		return
	}
	for _, a := range attached.MDAttachments() {
		r.need(a, "an attachment")
		r.need(a.Node, "an attachment's node")
		if at, ok := a.Node.(*metadata.DILocation); ok && a.Name == "dbg" {
			r.location(at)
		}
		flags := front.AttachedFlags(a.Name)
		if tuple, ok := a.Node.(*metadata.Tuple); ok && front.ReadsNode(a.Name) {
			flags = front.NodeFlags(a.Name, r.fieldsOf(tuple), func(node int) []front.Field { return r.innerFields(tuple, node) })
		}
		r.AddFlags(mark, r.Mark(), flags)
	}
}

func (r *importer) terminator(term ir.Terminator) {
	r.targets = r.targets[:0]
	for _, target := range r.successors(term) {
		r.targets = append(r.targets, r.blocks[r.indexOf(target)].id)
	}
	op, base := ssa.Unreachable, len(r.stack)
	switch t := term.(type) {
	case *ir.TermRet:
		if op = ssa.Return; t.X != nil {
			r.push(t.X)
		}
	case *ir.TermBr:
		op = ssa.Jump
	case *ir.TermCondBr:
		op = ssa.Branch
		r.push(t.Cond)
	case *ir.TermSwitch:
		op = ssa.Switch
		r.push(t.X)
		for _, c := range t.Cases {
			r.push(c.X)
		}
	}
	r.Terminate(op, r.targets, r.pop(base)...)
}

func (r *importer) instruction(inst ir.Instruction) ssa.Value {
	r.need(inst, "an instruction")
	switch in := inst.(type) {
	case *ir.InstPhi:
		return r.phi(in)
	case *ir.InstCall:
		return r.call(in)
	case *ir.InstAlloca:
		var count ssa.Value
		if in.NElems != nil {
			count = r.value(in.NElems)
		}
		return r.Alloca(r.typ(in.ElemType), count, uint64(in.Align), r.Space(uint64(in.AddrSpace)))
	case *ir.InstLoad:
		return r.Load(r.typ(in.ElemType), r.value(in.Src), r.memory(in.Atomic, in.Ordering, in.SyncScope, in.Volatile, in.Align))
	case *ir.InstStore:
		v := r.value(in.Src)
		r.Store(r.value(in.Dst), v, r.memory(in.Atomic, in.Ordering, in.SyncScope, in.Volatile, in.Align))
	case *ir.InstFence:
		r.Fence(r.memory(true, in.Ordering, in.SyncScope, false, 0))
	case *ir.InstAtomicRMW:
		m := r.memory(true, in.Ordering, in.SyncScope, in.Volatile, 0)
		m.RMW = r.RMW(in.Op.String())
		return r.AtomicRMW(r.value(in.Dst), r.value(in.X), m)
	case *ir.InstCmpXchg:
		m := r.memory(true, in.SuccessOrdering, in.SyncScope, in.Volatile, 0)
		m.Failure, m.Flags = r.Ordering(in.FailureOrdering.String()), m.Flags|flagIf(in.Weak, ssa.WeakCmpXchg)
		return r.CmpXchg(r.value(in.Ptr), r.value(in.Cmp), r.value(in.New), m)
	case *ir.InstFreeze:
		return r.like(ssa.Freeze, 0, in.X)
	default:
		if v := r.operation(inst); v != 0 {
			return v
		}
		r.Fail("%T is not supported", inst)
	}
	return 0
}

func (r *importer) memory(atomic bool, ordering enum.AtomicOrdering, scope string, volatile bool, align ir.Align) front.Memory {
	m := front.Memory{Flags: flagIf(volatile, ssa.Volatile), Align: uint64(align)}
	if atomic || ordering != enum.AtomicOrderingNone {
		m.Ordering = r.Ordering(ordering.String())
		m.Scope, m.OneSpace = r.Scope(scope)
	}
	return m
}

func (r *importer) phi(in *ir.InstPhi) ssa.Value {
	if slices.Contains(in.Incs, nil) {
		r.Fail("an incoming value of the phi is nil")
	}
	r.BeginPhi()
	t, base, firstForward := ssa.Void, len(r.stack), len(r.forwards)
	r.targets = r.targets[:0]
	for _, inc := range in.Incs {
		from := r.blocks[r.indexOf(inc.Pred)]
		if !from.reached {
			continue
		}
		r.targets = append(r.targets, from.id)
		if _, isInst := inc.X.(ir.Instruction); isInst && r.values[inc.X] == 0 {
			r.forwards, r.stack = append(r.forwards, forward{source: inc.X, pos: r.Pos}), append(r.stack, 0)
		} else {
			r.push(inc.X)
			t = r.Type(r.stack[len(r.stack)-1])
		}
	}
	if t == ssa.Void {
		r.Fail("the phi has no value for the way into its block")
	}
	values := r.pop(base)
	for i, v := range values {
		if v == 0 {
			values[i] = r.Forward(t)
			r.forwards[firstForward].standsIn = values[i]
			firstForward++
		}
	}
	return r.EndPhi(t, flagsOf(in.FastMathFlags), values, r.targets)
}

func (r *importer) call(in *ir.InstCall) ssa.Value {
	var attrs ssa.Attrs
	r.funcAttrs(&attrs, in.FuncAttrs)
	site := ssa.CallSite{Conv: r.callConv(in.CallingConv), NoInline: attrs.NoInline, MustTail: in.Tail == enum.TailMustTail}
	flags := flagsOf(in.FastMathFlags) | flagIf(site.MustTail || in.Tail == enum.TailTail, ssa.Tail)
	op, result, variadic, base := ssa.Call, in.Typ, false, len(r.stack)
	var name front.Name
	r.need(in.Callee, "the callee")
	switch callee := in.Callee.(type) {
	case *ir.InlineAsm:
		op, site.Text, site.Constraints = ssa.InlineAsm, callee.Asm, callee.Constraint
	case *ir.Func:
		r.need(callee.Sig, "the callee's signature")
		name, result, variadic = r.Lookup(r.name(&callee.GlobalIdent)), callee.Sig.RetType, callee.Sig.Variadic
		if in.CallingConv == enum.CallingConvNone { // NewCall does not copy it
			site.Conv = r.callConv(callee.CallingConv)
		}
	}
	if op == ssa.Call && !name.IsIntrinsic() {
		r.push(in.Callee)
	}
	if signature, ok := result.(*types.FuncType); ok {
		result, variadic = signature.RetType, signature.Variadic
	}
	site.Result, site.Args = parameter(r, r.typ(result), nil, in.ReturnAttrs), r.arguments(in.Args)
	if name.IsIntrinsic() {
		return r.CallIntrinsic(name, flags, &site, r.pop(base))
	}
	if callee, ok := in.Callee.(*ir.Func); ok && !variadic {
		r.matchParameters(callee, site.Args)
	}
	return r.Call(op, flags, site, variadic, r.pop(base))
}

// matchParameters checks a direct call, and gives its arguments the attributes that decide how they are passed.
func (r *importer) matchParameters(callee *ir.Func, args []ssa.Parameter) {
	if len(args) != len(callee.Params) {
		r.Fail("@%s takes %d arguments, not %d", r.name(&callee.GlobalIdent), len(callee.Params), len(args))
	}
	for i, p := range callee.Params {
		r.need(p, "a parameter")
		declared := parameter(r, r.typ(p.Typ), p.Typ, p.Attrs)
		if declared.Type != args[i].Type {
			r.Fail("argument %d has type %s, not %s", i+1, r.TypeName(args[i].Type), r.TypeName(declared.Type))
		}
		args[i] = declared
	}
}

func (r *importer) arguments(args []value.Value) []ssa.Parameter {
	r.args = r.args[:0]
	for _, arg := range args {
		var attrs []ir.ParamAttribute
		r.need(arg, "an argument")
		if wrapped, ok := arg.(*ir.Arg); ok {
			arg, attrs = wrapped.Value, wrapped.Attrs
		}
		if md, ok := arg.(*metadata.Value); ok {
			r.stack, r.args = append(r.stack, 0), append(r.args, ssa.Parameter{Type: front.Metadata, Name: r.leadingString(md.Value)})
			continue
		}
		r.push(arg)
		r.args = append(r.args, parameter(r, r.Type(r.stack[len(r.stack)-1]), nil, attrs))
	}
	return r.args
}

// leadingString returns the string that metadata is or starts with, if any.
func (r *importer) leadingString(md metadata.Metadata) string {
	if s, ok := md.(*metadata.String); ok {
		return s.Value
	}
	if fields := r.fieldsOf(md); len(fields) > 0 {
		return fields[0].Text
	}
	return ""
}
