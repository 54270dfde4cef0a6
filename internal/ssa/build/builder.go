// Package build writes function bodies, improving them as it goes.
//
// A Builder folds constants, applies algebraic rules, keeps what is known of
// each integer's bits, and reuses an equal instruction that dominates the new
// one. A Rewriter walks one body and writes another through a Builder; it is
// the skeleton of every pass.
//
// Unless General is set, the rules keep legal code legal. Shift amounts are
// taken modulo the width, as the hardware takes them.
package build

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Builder appends instructions to a body. The zero value is ready for Start,
// which reuses its storage. An operand slice passed to it is never kept or changed.
type Builder struct {
	F     *ssa.Body // the body being written
	Pos   ssa.Pos   // given to new instructions
	Hints ssa.Flags // of which new terminators take those about unrolling
	// GroupSize bounds the work-item IDs on each axis; 0 means 1024. Start keeps it.
	GroupSize [3]uint32
	// General says that the body is not in legal form. Start keeps it.
	General bool

	values []valueInfo
	table  []slot // open addressing; its length is a power of two
	spare  []slot
	filled int
	memory memoryState // changes with every instruction that may write
	clock  memoryState // the last value of memory handed out
	nested int         // how many rules are in progress

	blocks  []blockInfo
	edges   []edge
	path    []ssa.Block // the dominators of the current block, by depth
	current ssa.Block
	origin  ssa.Block // the source block that is being rewritten
	opened  uint32
	spans   []ssa.Span
}

type valueInfo struct {
	facts  Facts
	block  ssa.Block
	memory memoryState // before it
	varies bool
}

type slot struct {
	hash  uint32
	value ssa.Value
}

// maxNesting bounds how deep rules may call on further rules.
const maxNesting = 12

// Start empties f and opens its entry block. About size instructions are expected.
func (b *Builder) Start(f *ssa.Body, size int) {
	f.Reset()
	b.F, b.Pos, b.Hints = f, 0, 0
	Reserve(f, size+size/4)
	b.values = scratch.Sized(b.values, size+1)[:1]
	b.values[0] = valueInfo{}
	slots := 64
	for slots < 2*size {
		slots *= 2
	}
	b.table, b.filled = scratch.Zeroed(b.table, slots), 0
	b.memory, b.clock, b.nested, b.opened = 0, 0, 0, 0
	b.blocks, b.edges, b.path = b.blocks[:0], append(b.edges[:0], edge{}), b.path[:0]
	b.Open(b.NewBlock())
}

// Reserve makes room in an empty body, which is cheaper than growing it step by step.
func Reserve(f *ssa.Body, insts int) {
	f.Insts, f.Operands = scratch.Room(f.Insts, insts), scratch.Room(f.Operands, 2*insts)
}

// Emit returns a value that computes in, which is no phi or terminator. Its
// Op, Type, Aux and Flags count. The result may be an older or a simpler value.
func (b *Builder) Emit(in ssa.Inst, args ...ssa.Value) ssa.Value {
	if in.Op.Is(ssa.Writes) || in.Op == ssa.Load && !IsPlain(&in) {
		v := b.append(&in, args)
		if in.Op == ssa.Store && IsPlain(&in) && !b.General {
			b.memory = memoryState(v)
		} else if !OnlyReads(&in) {
			b.clobber()
		}
		return v
	}
	if in.Op == ssa.Build {
		if v := b.simplifyBuild(in.Type, args); v != 0 {
			return v
		}
	}
	if n := len(args); n == 0 || n > 3 || b.nested >= maxNesting {
		return b.number(&in, args)
	}
	var own [3]ssa.Value
	n := copy(own[:], args)
	b.nested++
	v := b.simplify(&in, own[:n])
	b.nested--
	if v != 0 {
		return v
	}
	return b.number(&in, own[:n])
}

// EmitFrom emits the instruction v of another body, with new operands.
func (b *Builder) EmitFrom(src *ssa.Body, v ssa.Value, args ...ssa.Value) ssa.Value {
	in := src.Insts[v]
	if in.Op == ssa.Call || in.Op == ssa.InlineAsm {
		in.Aux = b.AddCall(src.Calls[in.Aux])
	}
	return b.Emit(in, args...)
}

// Op emits an operation that has no flags and no Aux.
func (b *Builder) Op(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	return b.Emit(ssa.Inst{Op: op, Type: t}, args...)
}

// Binary emits an operation of the type of x.
func (b *Builder) Binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	return b.Op(op, b.F.Type(x), x, y)
}

// WithConst emits an integer operation on x and a constant. In legal form
// a shift of an i64 is given an i32 amount.
func (b *Builder) WithConst(op ssa.Op, x ssa.Value, c uint64) ssa.Value {
	return b.Flagged(op, 0, x, c)
}

// Flagged is WithConst for an operation that has flags.
func (b *Builder) Flagged(op ssa.Op, flags ssa.Flags, x ssa.Value, c uint64) ssa.Value {
	t, amount := b.F.Type(x), b.F.Type(x)
	if t == ssa.I64 && !b.General && (op == ssa.Shl || op == ssa.LShr || op == ssa.AShr) {
		amount = ssa.I32
	}
	return b.Emit(ssa.Inst{Op: op, Type: t, Flags: flags}, x, b.Const(amount, c))
}

// Const returns the scalar constant with the low bits of bits.
func (b *Builder) Const(t ssa.Type, bits uint64) ssa.Value {
	if t.Kind() != ssa.KindPointer {
		bits &= Mask(t.Bits())
	}
	return b.number(&ssa.Inst{Op: ssa.Const, Type: t, Aux: bits}, nil)
}

// Bool returns an i1 constant.
func (b *Builder) Bool(truth bool) ssa.Value {
	if truth {
		return b.Const(ssa.I1, 1)
	}
	return b.Const(ssa.I1, 0)
}

// Undef returns the undefined value of a type.
func (b *Builder) Undef(t ssa.Type) ssa.Value { return b.Op(ssa.Undef, t) }

// Not emits the complement of a scalar integer.
func (b *Builder) Not(x ssa.Value) ssa.Value { return b.WithConst(ssa.Xor, x, ^uint64(0)) }

// Cmp emits an ICmp or an FCmp of scalars, whichever p belongs to.
func (b *Builder) Cmp(p ssa.Pred, x, y ssa.Value) ssa.Value {
	in := ssa.Inst{Op: ssa.ICmp, Type: ssa.I1, Aux: uint64(p)}
	if p < ssa.EQ {
		in.Op = ssa.FCmp
	}
	return b.Emit(in, x, y)
}

// Select emits a choice between x, if cond holds, and y.
func (b *Builder) Select(cond, x, y ssa.Value) ssa.Value {
	return b.Op(ssa.Select, b.F.Type(x), cond, x, y)
}

// Extract emits member i of whole, whose type is t.
func (b *Builder) Extract(t ssa.Type, whole ssa.Value, i int) ssa.Value {
	return b.Emit(ssa.Inst{Op: ssa.Extract, Type: t, Aux: uint64(i)}, whole)
}

// AddCall stores a call site, and returns the Aux of the instruction that refers to it.
func (b *Builder) AddCall(site ssa.CallSite) uint64 {
	b.F.Calls = scratch.Push(b.F.Calls, site)
	return uint64(len(b.F.Calls) - 1)
}

// Mask returns the word whose low bits are set.
func Mask(bits int) uint64 { return 1<<uint(bits) - 1 }

// Signed sign-extends the low bits of x.
func Signed(x uint64, bits int) int64 { return int64(x<<uint(64-bits)) >> uint(64-bits) }

func (b *Builder) append(in *ssa.Inst, args []ssa.Value) ssa.Value {
	return b.appendKnown(in, args, b.derive(in, args))
}

func (b *Builder) appendKnown(in *ssa.Inst, args []ssa.Value, facts Facts) ssa.Value {
	info := valueInfo{facts: facts, block: b.current, memory: b.memory}
	info.varies = b.mayVary(in, args)
	in.Pos = b.Pos
	if in.Op.Is(ssa.Floating) {
		info.block = ssa.Entry
	}
	b.values = scratch.Push(b.values, info)
	return b.F.Append(*in, args...)
}

// number returns an equal instruction that may stand for in, or else appends in.
func (b *Builder) number(in *ssa.Inst, args []ssa.Value) ssa.Value {
	const odd = 0x9e3779b97f4a7c15
	h := (uint64(in.Op) | uint64(in.Type)<<8 + in.Aux*odd) * odd
	for _, a := range args {
		h = (h>>29 ^ h + uint64(a)) * odd
	}
	hash := uint32(h >> 32)
	mask := uint32(len(b.table) - 1)
	i := hash & mask
	for ; b.table[i].value != 0; i = (i + 1) & mask {
		s := b.table[i]
		if s.hash != hash || !b.equal(s.value, in, args) {
			continue
		}
		if b.reusable(s.value, in) {
			return s.value
		}
		break
	}
	facts := b.derive(in, args)
	if in.Op != ssa.Const && facts.Zero|facts.One == ^uint64(0) {
		return b.Const(in.Type, facts.One)
	}
	v := b.appendKnown(in, args, facts)
	if b.table[i].value == 0 {
		b.filled++
	}
	b.table[i] = slot{hash, v}
	if 3*b.filled > 2*len(b.table) {
		b.grow()
	}
	return v
}

func (b *Builder) equal(v ssa.Value, in *ssa.Inst, args []ssa.Value) bool {
	old := &b.F.Insts[v]
	if old.Op != in.Op || old.Type != in.Type || old.Aux != in.Aux || int(old.Count) != len(args) {
		return false
	}
	for i, a := range args {
		if b.F.Operands[int(old.First)+i] != a {
			return false
		}
	}
	return true
}

// reusable reports whether v may stand for the equal instruction in, and if so
// takes from v the promises that in does not make.
func (b *Builder) reusable(v ssa.Value, in *ssa.Inst) bool {
	old, info := &b.F.Insts[v], &b.values[v]
	switch {
	case !b.onPath(info.block), in.Op.Is(ssa.Convergent) && (info.block != b.current || info.memory != b.memory):
		return false // an effect in between, such as a kill, may have changed the active lanes
	case in.Op.Is(ssa.Reads):
		return old.Flags&in.Flags&ssa.Invariant != 0 || b.lookBack(in, b.F.Arg(v, 0), info.memory) == info.memory
	}
	old.Flags &= in.Flags
	return true
}

func (b *Builder) grow() {
	b.spare = append(b.spare[:0], b.table...)
	b.table = scratch.Zeroed(b.table, 2*len(b.table))
	mask := uint32(len(b.table) - 1)
	for _, s := range b.spare {
		if s.value != 0 {
			i := s.hash & mask
			for b.table[i].value != 0 {
				i = (i + 1) & mask
			}
			b.table[i] = s
		}
	}
}
