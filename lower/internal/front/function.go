package front

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// function is the body being built.
type function struct {
	ssa.Body
	decl     *ssa.Func   // nil in an initialiser
	order    []ssa.Block // the blocks as they were opened
	open     bool
	forwards []ssa.Value
	hoisting bool
	hoisted  []ssa.Value
	recent   [256]ssa.Value // floating instructions, by their hash
	lastPhi  []ssa.Value    // for each block, the latest phi that named it
	number   []ssa.Value
	place    []ssa.Block
	args     []ssa.Value

	unsafeAtomics bool
}

func (f *function) reset(decl *ssa.Func) {
	f.Reset()
	f.decl, f.open, f.hoisting = decl, false, false
	f.order, f.forwards, f.hoisted, f.lastPhi = f.order[:0], f.forwards[:0], f.hoisted[:0], f.lastPhi[:0]
}

// take returns the body in storage of its own.
func (f *function) take() ssa.Body {
	body := ssa.Body{Insts: own(f.Insts), Operands: own(f.Operands), Edges: own(f.Edges), Blocks: own(f.Blocks), Calls: own(f.Calls)}
	clear(f.Calls)
	f.decl = nil
	return body
}

func own[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return slices.Clip(slices.Clone(s))
}

// BeginFunction starts the body of a function whose attributes have been set.
func (b *Builder) BeginFunction(g *ssa.Global) {
	decl := g.Func
	b.upgradeConvention(g)
	if decl.Conv == ssa.Kernel && (decl.Result.Type != ssa.Void || decl.Variadic) {
		b.Fail("a kernel must return void and take a fixed number of arguments")
	}
	b.function.reset(decl)
	unsafe, _ := decl.Attrs.Lookup("amdgpu-unsafe-fp-atomics")
	b.function.unsafeAtomics = unsafe == "true"
	for i, p := range decl.Params {
		if b.Sized(p.Type); p.Flags&(ssa.ByVal|ssa.ByRef) != 0 {
			b.Sized(p.Pointee)
		}
		b.function.Append(ssa.Inst{Op: ssa.Param, Type: p.Type, Aux: uint64(i), Pos: b.Pos})
	}
}

// Param returns the value of a parameter.
func (b *Builder) Param(i int) ssa.Value { return ssa.Value(i + 1) }

// EndFunction checks the body, and gives it to the function.
func (b *Builder) EndFunction() {
	f := &b.function
	if len(f.order) == 0 {
		b.Fail("a function's body needs a block")
	}
	b.needClosed()
	if len(f.order) != len(f.Blocks) {
		b.Fail("a block is referred to, but is not in the function")
	}
	f.replaceForwards()
	f.sortBlocks()
	f.hoist()
	decl := f.decl
	decl.Body = f.take()
	b.check(b.verifier.Func(b.Module, decl))
}

// NewBlock names a block that OpenBlock starts later.
func (b *Builder) NewBlock() ssa.Block {
	b.Spend(EntryBytes)
	b.function.lastPhi = append(b.function.lastPhi, 0)
	return b.function.NewBlock()
}

// OpenBlock starts a block. The first is the entry.
func (b *Builder) OpenBlock(block ssa.Block) {
	b.needClosed()
	f := &b.function
	f.Open(block)
	f.order, f.open = append(f.order, block), true
}

// InBlock reports whether a block is still waiting for its terminator.
func (b *Builder) InBlock() bool { return b.function.open }

func (b *Builder) needClosed() {
	if b.function.open {
		b.Fail("the block before this point does not end with a terminator")
	}
}

// Terminate ends the block.
func (b *Builder) Terminate(op ssa.Op, targets []ssa.Block, args ...ssa.Value) {
	f := &b.function
	b.Emit(op, ssa.Void, 0, f.AddEdges(targets...), args...)
	f.Close(f.order[len(f.order)-1])
	f.open = false
}

// Emit adds an instruction. Its operands' types are checked when the function ends.
func (b *Builder) Emit(op ssa.Op, t ssa.Type, flags ssa.Flags, aux uint64, args ...ssa.Value) ssa.Value {
	f := &b.function
	b.Spend(EntryBytes + operandBytes*len(args))
	f.Insts, f.Operands = scratch.Room(f.Insts, 1), scratch.Room(f.Operands, len(args))
	v := f.Append(ssa.Inst{Op: op, Type: t, Flags: flags, Aux: aux, Pos: b.Pos}, args...)
	if f.hoisting && !op.Is(ssa.Floating) {
		f.hoisted = append(f.hoisted, v)
	}
	return v
}

// Type returns the type of v.
func (b *Builder) Type(v ssa.Value) ssa.Type { return b.function.Insts[v].Type }

// Expect checks the type that the input states for a value.
func (b *Builder) Expect(v ssa.Value, t ssa.Type) {
	if b.Type(v) != t {
		b.Fail("the value has type %s, but is used as %s", b.TypeName(b.Type(v)), b.TypeName(t))
	}
}

// Forward stands for a value that is defined later. Resolve says which.
func (b *Builder) Forward(t ssa.Type) ssa.Value {
	v := b.function.Append(ssa.Inst{Op: ssa.Invalid, Type: t, Pos: b.Pos})
	b.function.forwards = append(b.function.forwards, v)
	return v
}

// Resolve replaces a Forward by its value.
func (b *Builder) Resolve(forward, v ssa.Value) {
	b.Expect(v, b.Type(forward))
	if v = b.function.resolved(v); v == forward {
		b.Fail("the value is defined by itself")
	}
	b.function.Insts[forward].Aux = uint64(v)
}

// resolved follows Forwards, which form chains where a cast that changes nothing is given one.
func (f *function) resolved(v ssa.Value) ssa.Value {
	end := v
	for f.Insts[end].Op == ssa.Invalid && f.Insts[end].Aux != 0 {
		end = ssa.Value(f.Insts[end].Aux)
	}
	for v != end {
		in := &f.Insts[v]
		v, in.Aux = ssa.Value(in.Aux), uint64(end)
	}
	return end
}

func (f *function) replaceForwards() {
	if len(f.forwards) == 0 {
		return
	}
	for i, v := range f.Operands {
		if f.Insts[v].Op == ssa.Invalid {
			f.Operands[i] = f.resolved(v)
		}
	}
	for _, v := range f.forwards {
		f.Insts[v].Op, f.Insts[v].Aux = ssa.Undef, 0
	}
}

// sortBlocks numbers the blocks in the order of the input, not of their first mention.
func (f *function) sortBlocks() {
	f.place = scratch.Sized(f.place, len(f.order))
	for i, block := range f.order {
		f.place[block] = ssa.Block(i)
	}
	for i, block := range f.Edges {
		f.Edges[i] = f.place[block]
	}
	slices.SortFunc(f.Blocks, func(x, y ssa.Span) int { return int(x.First) - int(y.First) })
}

// BeginPhi comes before the operands of a phi. Those that are vectors or
// constant expressions take instructions, which must go to the entry block.
func (b *Builder) BeginPhi() { b.function.hoisting = true }

// EndPhi adds a phi. LLVM repeats a block for each of its edges; here it appears once.
func (b *Builder) EndPhi(t ssa.Type, flags ssa.Flags, values []ssa.Value, from []ssa.Block) ssa.Value {
	f := &b.function
	f.hoisting = false
	phi, n := ssa.Value(len(f.Insts)), 0
	for i, block := range from {
		if f.lastPhi[block] != phi {
			f.lastPhi[block], values[n], from[n] = phi, values[i], block
			n++
		}
	}
	return b.Emit(ssa.Phi, t, flags, f.AddEdges(from[:n]...), values[:n]...)
}

// hoist moves the constants of phis to the top of the entry block.
func (f *function) hoist() {
	if len(f.hoisted) == 0 {
		return
	}
	top := f.Blocks[ssa.Entry].First
	f.number = scratch.Sized(f.number, len(f.Insts))
	moved := 0
	for v := range ssa.Value(len(f.Insts)) {
		switch {
		case v < top:
			f.number[v] = v
		case moved < len(f.hoisted) && f.hoisted[moved] == v:
			f.number[v] = top + ssa.Value(moved)
			moved++
		default:
			f.number[v] = v + ssa.Value(len(f.hoisted)-moved)
		}
	}
	for i, v := range f.Operands {
		f.Operands[i] = f.number[v]
	}
	for i := range f.Blocks {
		end := f.number[f.Blocks[i].End-1] + 1
		f.Blocks[i], top = ssa.Span{First: top, End: end}, end
	}
	for v, in := range slices.Clone(f.Insts) {
		f.Insts[f.number[v]] = in
	}
}
