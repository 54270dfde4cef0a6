package build

import "github.com/wavec/wavec/internal/ssa"

// The state of memory is named by the last plain store, which remembers the
// state before it, or else by a number that stands for anything at all. A load
// looks back along that chain for its own bytes.

type memoryState uint32

const (
	unknownMemory memoryState = 1 << 31 // plus a serial number
	// maxLookBack bounds the stores that a load looks past.
	maxLookBack = 24
)

func (b *Builder) clobber() {
	b.clock++
	b.memory = unknownMemory | b.clock
}

// IsPlain reports whether a load or a store is neither volatile nor atomic.
func IsPlain(in *ssa.Inst) bool {
	return in.Flags&ssa.Volatile == 0 && in.Access().Ordering == ssa.NotAtomic
}

// HasEffect reports whether an instruction must stay even if nothing uses it.
func HasEffect(in *ssa.Inst) bool {
	switch {
	case in.Op == ssa.Load:
		return !IsPlain(in)
	case !in.Op.Is(ssa.Writes | ssa.Terminates):
		return false
	}
	return in.Op != ssa.Alloca && !OnlyReads(in)
}

// OnlyReads reports whether in is a MachineEffect that changes nothing.
func OnlyReads(in *ssa.Inst) bool {
	return in.Op == ssa.MachineEffect && ssa.Intrinsic(in.Aux).OnlyReads() && in.Flags&ssa.Volatile == 0
}

// IsSegment reports whether addresses in space are offsets into a window of its own.
func IsSegment(space ssa.AddrSpace) bool {
	return space == ssa.Local || space == ssa.Private || space == ssa.Region
}

// SpacesOverlap reports whether an address in one space can name memory of the other.
func SpacesOverlap(a, b ssa.AddrSpace) bool {
	return a == b || a == ssa.Flat || b == ssa.Flat || !IsSegment(a) && !IsSegment(b)
}

// SplitAddress takes the constant off an address of legal form. The base of a constant address is 0.
func SplitAddress(f *ssa.Body, address ssa.Value) (base ssa.Value, offset int64) {
	in := &f.Insts[address]
	if in.Op == ssa.Const {
		return 0, int64(in.Aux)
	}
	if in.Op == ssa.Add {
		if c, ok := f.Const(f.Arg(address, 1)); ok {
			return f.Arg(address, 0), Signed(c, in.Type.Bits())
		}
	}
	return address, 0
}

// distance returns how far the address y lies beyond x, if that is known.
func (b *Builder) distance(x, y ssa.Value) (int64, bool) {
	xBase, xOffset := SplitAddress(b.F, x)
	yBase, yOffset := SplitAddress(b.F, y)
	if b.is(xBase, ssa.FrameAddr) && b.is(yBase, ssa.FrameAddr) {
		xBase, yBase, yOffset = 0, 0, yOffset+int64(b.F.Insts[yBase].Aux-b.F.Insts[xBase].Aux)
	}
	return Signed(uint64(yOffset-xOffset), b.F.Type(x).Bits()), xBase == yBase
}

// lookBack returns the nearest state of memory that a load of legal form can
// tell from those before it, or goal if it comes to that first.
func (b *Builder) lookBack(load *ssa.Inst, address ssa.Value, goal memoryState) memoryState {
	state, a := b.memory, load.Access()
	for i := 0; i < maxLookBack && state != goal && state < unknownMemory; i++ {
		store := ssa.Value(state)
		if s := b.F.Insts[store].Access(); SpacesOverlap(ssa.AddrSpace(a.Space), ssa.AddrSpace(s.Space)) {
			if s.Space != a.Space {
				break
			}
			if d, known := b.distance(address, b.F.Arg(store, 0)); !known || -int64(s.Bytes) < d && d < int64(a.Bytes) {
				break
			}
		}
		state = b.values[store].memory
	}
	return state
}

// forward returns the dwords that a load would find in the store before it, or 0.
func (b *Builder) forward(load *ssa.Inst, address ssa.Value) ssa.Value {
	if b.General || load.Flags&ssa.Invariant != 0 {
		return 0
	}
	state := b.lookBack(load, address, 0)
	if state >= unknownMemory {
		return 0
	}
	store, a := ssa.Value(state), load.Access()
	s, data := b.F.Insts[store].Access(), b.F.Arg(store, 1)
	switch d, known := b.distance(b.F.Arg(store, 0), address); {
	case !known || s.Space != a.Space || a.Bytes < 4:
	case d == 0 && s.Bytes == a.Bytes:
		return b.Op(ssa.Bitcast, load.Type, data)
	case a.Bytes == 4 && d%4 == 0 && d >= 0 && d+4 <= int64(s.Bytes) && b.F.Type(data) != ssa.F64:
		return b.Op(ssa.Bitcast, load.Type, b.Extract(ssa.I32, data, int(d/4)))
	}
	return 0
}
