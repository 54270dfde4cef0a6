package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// inliner copies a function, and walks into each call that the plan has chosen,
// so that a whole tree of calls is inlined in one pass and constant arguments
// fold on the way.
//
// No inlined function is recursive, so two of its copies are never active at
// once. They therefore share its allocas, which move to the entry block.
type inliner struct {
	frames []*inlineFrame
	slots  []ssa.Value
	first  map[ssa.Symbol]int // where each function's byval copies and allocas start in slots
}

type inlineFrame struct {
	build.Rewriter
	symbol  ssa.Symbol
	call    ssa.Value // in the frame below
	args    []ssa.Value
	after   ssa.Block
	exits   []ssa.Block
	results []ssa.Value
}

func (w *Workspace) inline() error {
	in := &w.inliner
	top := in.frame(0)
	top.symbol = w.fn.Symbol
	top.Start(&w.builder, &w.source.Body, w.nextBody())
	w.makeInlineSlots()
	w.has |= hasRawBranches
	for depth := 0; ; {
		v := top.Next()
		switch op := top.Src.Insts[v].Op; {
		case v == 0 && depth == 0:
			top.Finish()
			return nil
		case v == 0:
			depth--
			top.leave(in.frames[depth])
			top = in.frames[depth]
		case op == ssa.Call && w.plan.inlines(top.symbol, v):
			depth++
			w.enterCall(top, in.frame(depth), v)
			top = in.frames[depth]
		case depth == 0:
			top.Copy(v)
		default:
			in.copyInlined(top, v)
		}
	}
}

func (p *Plan) inlines(caller ssa.Symbol, v ssa.Value) bool {
	calls := p.symbols[caller].calls
	i, ok := slices.BinarySearchFunc(calls, v, func(c call, v ssa.Value) int { return cmp.Compare(c.inst, v) })
	return ok && calls[i].inline
}

func (in *inliner) frame(depth int) *inlineFrame {
	if depth == len(in.frames) {
		in.frames = append(in.frames, new(inlineFrame))
	}
	return in.frames[depth]
}

func (w *Workspace) makeInlineSlots() {
	in, b := &w.inliner, &w.builder
	if in.first == nil {
		in.first = make(map[ssa.Symbol]int)
	}
	clear(in.first)
	in.slots = in.slots[:0]
	for _, s := range w.fn.inlined {
		f := w.plan.Module.Symbols[s].Func
		in.first[s] = len(in.slots)
		for _, p := range f.Params {
			if p.Flags&ssa.ByVal != 0 {
				w.has |= hasAllocas
				alignLog2 := bits.TrailingZeros64(max(uint64(p.Align), w.plan.Layout.Align(p.Pointee)))
				alloca := ssa.Inst{Op: ssa.Alloca, Type: ssa.Pointer(ssa.Private), Aux: uint64(p.Pointee) | uint64(alignLog2)<<32}
				in.slots = append(in.slots, b.Emit(alloca, b.Const(ssa.I32, 1)))
			}
		}
		for v := f.Blocks[ssa.Entry].First; v < f.Blocks[ssa.Entry].End; v++ {
			if f.Insts[v].Op == ssa.Alloca {
				count := &f.Insts[f.Arg(v, 0)]
				b.Pos = f.Insts[v].Pos
				in.slots = append(in.slots, b.Emit(f.Insts[v], b.Const(count.Type, count.Aux)))
			}
		}
	}
}

func (w *Workspace) enterCall(caller, callee *inlineFrame, v ssa.Value) {
	in, b := &w.inliner, &w.builder
	s := ssa.Symbol(caller.Src.Insts[caller.Src.Arg(v, 0)].Aux)
	f := w.plan.Module.Symbols[s].Func
	callee.symbol, callee.call, callee.after = s, v, b.NewBlock()
	callee.args = append(callee.args[:0], caller.Args(v)[1:]...)
	callee.exits, callee.results = callee.exits[:0], callee.results[:0]
	slot := in.first[s]
	for i, p := range f.Params {
		if p.Flags&ssa.ByVal != 0 {
			own := in.slots[slot]
			slot++
			aligns := b.F.Insts[own].Aux>>32 | uint64(bits.TrailingZeros32(max(1, p.Align)))<<8
			b.Emit(ssa.Inst{Op: ssa.MemCopy, Aux: aligns}, own, callee.args[i], b.Const(ssa.I64, w.plan.Layout.Size(p.Pointee)))
			callee.args[i] = b.Op(ssa.AddrSpaceCast, p.Type, own)
		}
	}
	callee.Analyse(&f.Body)
	callee.Begin(b)
	for a := f.Blocks[ssa.Entry].First; a < f.Blocks[ssa.Entry].End; a++ {
		if f.Insts[a].Op == ssa.Alloca {
			callee.Set(a, in.slots[slot])
			slot++
		}
	}
}

func (in *inliner) copyInlined(f *inlineFrame, v ssa.Value) {
	switch inst := &f.Src.Insts[v]; inst.Op {
	case ssa.Alloca:
	case ssa.Param:
		f.Set(v, f.args[inst.Aux])
	case ssa.Return:
		f.exits, f.results = append(f.exits, f.Current()), append(f.results, f.Args(v)...)
		f.Jump(f.after)
	case ssa.Call:
		call := &f.F.Insts[f.Copy(v)]
		call.Flags &^= ssa.Tail
		f.F.Calls[call.Aux].MustTail = false
	default:
		f.Copy(v)
	}
}

// leave ends an inlined call. If the callee never returns, the code after it is left unreachable.
func (f *inlineFrame) leave(caller *inlineFrame) {
	f.End()
	f.Join(f.after)
	if t := caller.Src.Type(f.call); t != ssa.Void {
		caller.Set(f.call, f.Phi(t, f.exits, f.results))
	}
}
