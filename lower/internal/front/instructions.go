package front

import "github.com/wavec/wavec/internal/ssa"

// Mark is a point in the function being built.
type Mark ssa.Value

// Mark returns the point after the last instruction.
func (b *Builder) Mark() Mark { return Mark(len(b.function.Insts)) }

// AddFlags applies what attached metadata says to the last instruction
// between two marks, if there is one and the flags suit it.
func (b *Builder) AddFlags(from, to Mark, flags ssa.Flags) {
	f := &b.function
	if to <= from {
		return
	}
	const accuracy = ssa.Within1ULP | ssa.Within2ULP | ssa.Within3ULP
	switch in := &f.Insts[to-1]; {
	case in.Op.Is(ssa.Terminates):
		in.Flags |= flags & ssa.LoopHints
	case in.Op == ssa.Load && in.Flags&ssa.Volatile == 0 && in.Access().Ordering == ssa.NotAtomic:
		in.Flags |= flags & (ssa.Invariant | ssa.NonTemporal)
	case in.Op == ssa.Load, in.Op == ssa.Store:
		in.Flags |= flags & ssa.NonTemporal
	case in.Op == ssa.AtomicRMW, in.Op == ssa.CmpXchg:
		in.Flags |= flags & (ssa.NoFineGrained | ssa.NoRemoteMemory | ssa.IgnoreDenormal)
	case in.Type.IsFloat() && !in.Op.Is(ssa.Floating):
		in.Flags |= flags & accuracy
	}
}

// Compare returns an icmp or an fcmp.
func (b *Builder) Compare(op ssa.Op, flags ssa.Flags, pred ssa.Pred, x, y ssa.Value) ssa.Value {
	return b.Emit(op, b.Type(x).WithElem(ssa.I1), flags, uint64(pred), x, y)
}

// Cast returns a conversion. A bitcast to the same type, as between typed pointers, vanishes.
func (b *Builder) Cast(op ssa.Op, flags ssa.Flags, v ssa.Value, to ssa.Type) ssa.Value {
	if op == ssa.Bitcast && b.Type(v) == to {
		return v
	}
	return b.Emit(op, to, flags, 0, v)
}

// GEP returns a getelementptr. args are the pointer and the indices.
func (b *Builder) GEP(flags ssa.Flags, elem ssa.Type, args []ssa.Value) ssa.Value {
	if len(args) == 1 && b.Type(args[0]).Kind() == ssa.KindPointer {
		return args[0]
	}
	b.Sized(elem)
	t := b.Type(args[0])
	for _, index := range args[1:] {
		if it := b.Type(index); it.IsVector() && t.Kind() == ssa.KindPointer {
			t = it.WithElem(t.Elem())
		}
	}
	return b.Emit(ssa.GEP, t, flags, uint64(elem), args...)
}

// ExtractElement returns one lane of a vector.
func (b *Builder) ExtractElement(vector, index ssa.Value) ssa.Value {
	return b.Emit(ssa.ExtractElement, b.Type(vector).Elem(), 0, 0, vector, index)
}

// Shuffle returns a shufflevector. The mask must be the latest constant built.
func (b *Builder) Shuffle(x, y, mask ssa.Value) ssa.Value {
	f := &b.function
	in := f.Insts[mask]
	if !in.Type.IsVector() || in.Type.Elem() != ssa.I32 {
		b.Fail("a shuffle's mask must be a vector of i32")
	}
	f.args = append(f.args[:0], x, y)
	switch {
	case in.Op == ssa.Build && mask == ssa.Value(len(f.Insts)-1):
		f.args = append(f.args, f.Args(mask)...)
		f.Insts, f.Operands = f.Insts[:mask], f.Operands[:in.First]
		if f.hoisting {
			f.hoisted = f.hoisted[:len(f.hoisted)-1]
		}
	case in.Op == ssa.Zero, in.Op == ssa.Undef:
		lane := b.Undef(ssa.I32)
		if in.Op == ssa.Zero {
			lane = b.Zero(ssa.I32)
		}
		for range in.Type.Lanes() {
			f.args = append(f.args, lane)
		}
	default:
		b.Fail("a shuffle's mask must be a constant")
	}
	return b.Emit(ssa.Shuffle, in.Type.WithElem(b.Type(x).Elem()), 0, 0, f.args...)
}

// ExtractValue returns the member of an aggregate that a path of indices leads to.
func (b *Builder) ExtractValue(v ssa.Value, path []uint64) ssa.Value {
	for _, index := range path {
		a := b.Aggregate(b.Type(v))
		if index >= a.Members() {
			b.Fail("%s has no member %d", b.TypeName(b.Type(v)), index)
		}
		v = b.Emit(ssa.Extract, a.Member(index), 0, index, v)
	}
	return v
}

// InsertValue returns an aggregate with one member replaced. The path is not empty.
func (b *Builder) InsertValue(whole, member ssa.Value, path []uint64) ssa.Value {
	if len(path) > MaxDepth {
		b.Fail("insertvalue has more indices than types can nest")
	}
	if len(path) > 1 {
		member = b.InsertValue(b.ExtractValue(whole, path[:1]), member, path[1:])
	}
	b.Aggregate(b.Type(whole))
	return b.Emit(ssa.Insert, b.Type(whole), 0, path[0], whole, member)
}

// Alloca returns a stack slot for count elements, or for one if count is 0. It
// is in private memory even where the input asks for a flat pointer to it.
func (b *Builder) Alloca(elem ssa.Type, count ssa.Value, align uint64, space ssa.AddrSpace) ssa.Value {
	if space != ssa.Private && space != ssa.Flat {
		b.Refuse("an alloca must be in private memory", "give it addrspace(5)")
	}
	if count == 0 {
		count = b.Integer(ssa.I32, 1)
	}
	aux := uint64(elem) | uint64(b.alignLog2(align, b.Sized(elem)))<<32
	slot := b.Emit(ssa.Alloca, ssa.Pointer(ssa.Private), 0, aux, count)
	if space == ssa.Flat {
		return b.Emit(ssa.AddrSpaceCast, ssa.Pointer(ssa.Flat), 0, 0, slot)
	}
	return slot
}

// Memory says how an instruction accesses memory.
type Memory struct {
	ssa.Access
	Flags ssa.Flags
	Align uint64 // in bytes; 0 if not stated
}

// Load returns a load.
func (b *Builder) Load(t ssa.Type, pointer ssa.Value, m Memory) ssa.Value {
	if m.Ordering == ssa.Release || m.Ordering == ssa.AcqRel {
		b.Fail("a load cannot have the ordering %v", m.Ordering)
	}
	return b.access(ssa.Load, t, t, m, pointer)
}

// Store adds a store.
func (b *Builder) Store(pointer, value ssa.Value, m Memory) {
	if m.Ordering == ssa.Acquire || m.Ordering == ssa.AcqRel {
		b.Fail("a store cannot have the ordering %v", m.Ordering)
	}
	b.access(ssa.Store, ssa.Void, b.Type(value), m, pointer, value)
}

// AtomicRMW returns an atomicrmw.
func (b *Builder) AtomicRMW(pointer, value ssa.Value, m Memory) ssa.Value {
	if m.Ordering < ssa.Monotonic {
		b.Fail("an atomicrmw must be at least monotonic")
	}
	if b.function.unsafeAtomics && b.Type(value).IsFloat() {
		m.Flags |= ssa.NoFineGrained | ssa.NoRemoteMemory | ssa.IgnoreDenormal
	}
	return b.access(ssa.AtomicRMW, b.Type(value), b.Type(value), m, pointer, value)
}

// CmpXchg returns a cmpxchg.
func (b *Builder) CmpXchg(pointer, expected, value ssa.Value, m Memory) ssa.Value {
	if m.Ordering < ssa.Monotonic || m.Failure < ssa.Monotonic || m.Failure == ssa.Release || m.Failure == ssa.AcqRel {
		b.Fail("a cmpxchg cannot have the orderings %v and %v", m.Ordering, m.Failure)
	}
	t := b.Type(value)
	return b.access(ssa.CmpXchg, b.Struct([]ssa.Type{t, ssa.I1}, false), t, m, pointer, expected, value)
}

// Fence adds a fence.
func (b *Builder) Fence(m Memory) {
	if m.Ordering < ssa.Acquire {
		b.Fail("a fence cannot have the ordering %v", m.Ordering)
	}
	b.Emit(ssa.Fence, ssa.Void, 0, m.Aux())
}

func (b *Builder) access(op ssa.Op, result, moved ssa.Type, m Memory, args ...ssa.Value) ssa.Value {
	usual := b.Sized(moved)
	if m.Ordering != ssa.NotAtomic {
		if moved.Kind() == ssa.KindAggregate {
			b.Fail("an atomic operation cannot move %s", b.TypeName(moved))
		}
		usual = b.sizeLog2(moved)
	}
	m.AlignLog2 = b.alignLog2(m.Align, usual)
	return b.Emit(op, result, m.Flags, m.Aux(), args...)
}

// Call returns a call. operands are the callee and the arguments; those of inline assembly have no callee.
func (b *Builder) Call(op ssa.Op, flags ssa.Flags, site ssa.CallSite, variadic bool, operands []ssa.Value) ssa.Value {
	f := &b.function
	for i, arg := range site.Args {
		if arg.Type == Metadata {
			b.Fail("only intrinsics take metadata")
		}
		if arg.Flags&ssa.ByVal != 0 {
			b.Sized(site.Args[i].Pointee)
		}
	}
	if site.Result.Type != ssa.Void {
		b.Sized(site.Result.Type)
	}
	if variadic {
		return b.unsupported(site.Result.Type, nil, "calls with a variable number of arguments, such as of printf, are not supported")
	}
	b.Spend(len(site.Text) + len(site.Constraints) + EntryBytes*len(site.Args))
	site.Args = own(site.Args)
	f.Calls = append(f.Calls, site)
	return b.Emit(op, site.Result.Type, flags, uint64(len(f.Calls)-1), operands...)
}

func (b *Builder) unsupported(t ssa.Type, args []ssa.Value, format string, values ...any) ssa.Value {
	return b.Emit(ssa.Unsupported, t, 0, b.text(format, values...), args...)
}
