package legal

import "github.com/wavec/wavec/internal/ssa"

// A fat pointer is a buffer's 128-bit resource above a 32-bit offset, and a
// strided one has a 32-bit index between the two. An access through the first
// is a raw buffer intrinsic, and through the second a struct one.

// splitFat returns the offset of a buffer pointer, and the buffer, which is all that lies above it.
func (p *Pass) splitFat(pointer val, space ssa.AddrSpace) (buffer, offset val) {
	if space == ssa.BufferResource {
		p.refuse("pointers into address space %d can only be passed to the buffer intrinsics", space)
	}
	return p.join(ssa.Int(pointer.t.Bits()-32), p.members(pointer)[1:]...), p.limb(pointer, 0)
}

// joinFat puts a dword below a wide integer.
func (p *Pass) joinFat(high, low val) val {
	return p.fromLimbs(ssa.Int(high.t.Bits()+32), func(i int) val {
		if i == 0 {
			return low
		}
		return p.limb(high, i-1)
	})
}

var bufferAtomics = [...]ssa.Intrinsic{
	ssa.RMWXchg: ssa.IntrRawBufferAtomicSwap, ssa.RMWAdd: ssa.IntrRawBufferAtomicAdd, ssa.RMWSub: ssa.IntrRawBufferAtomicSub,
	ssa.RMWAnd: ssa.IntrRawBufferAtomicAnd, ssa.RMWOr: ssa.IntrRawBufferAtomicOr, ssa.RMWXor: ssa.IntrRawBufferAtomicXor,
	ssa.RMWMax: ssa.IntrRawBufferAtomicSmax, ssa.RMWMin: ssa.IntrRawBufferAtomicSmin,
	ssa.RMWUMax: ssa.IntrRawBufferAtomicUmax, ssa.RMWUMin: ssa.IntrRawBufferAtomicUmin,
	ssa.RMWUIncWrap: ssa.IntrRawBufferAtomicInc, ssa.RMWUDecWrap: ssa.IntrRawBufferAtomicDec,
	ssa.RMWFAdd: ssa.IntrRawBufferAtomicFadd, ssa.RMWFMax: ssa.IntrRawBufferAtomicFmax, ssa.RMWFMin: ssa.IntrRawBufferAtomicFmin,
	ssa.RMWUSubCond: ssa.IntrRawBufferAtomicCondSubU32, ssa.RMWUSubSat: ssa.IntrRawBufferAtomicSubClampU32,
}

// bufferAccess is access for a place in a buffer. The intrinsics order nothing, so fences do.
func (p *Pass) bufferAccess(op ssa.Op, t ssa.Type, at place, bytes int, data []val) val {
	const volatile = 1 << 31 // in the intrinsics' last operand
	a, xs := at.access, append(p.temp(7)[:0], data...)
	moved, intrinsic := ssa.Int(8*bytes), pick(op == ssa.Load, ssa.IntrRawBufferLoad, ssa.IntrRawBufferStore)
	switch {
	case op == ssa.CmpXchg:
		intrinsic, xs[0], xs[1] = ssa.IntrRawBufferAtomicCmpswap, xs[1], xs[0]
	case op == ssa.AtomicRMW:
		intrinsic, moved = bufferAtomics[a.RMW], t
	case bytes > 8:
		moved = p.tupleType(bytes / 4)
	}
	limbs := p.members(at.buffer)
	xs = append(xs, p.tuple(limbs[len(limbs)-4:]))
	if at.space() == ssa.BufferStrided {
		intrinsic, xs = intrinsic+ssa.IntrStructBufferLoad-ssa.IntrRawBufferLoad, append(xs, limbs[0])
	}
	xs = append(xs, p.pointerTo(at.address), p.word(0), p.bitPattern(ssa.I32, pick[uint64](at.flags&ssa.Volatile != 0, volatile, 0)))
	aux := uint64(intrinsic) | uint64(moved)<<32
	if a.Ordering >= ssa.Monotonic {
		aux |= ssa.AtomicAt(a.Scope)
	}
	if a.Ordering >= ssa.Release || a.Failure == ssa.SeqCst {
		p.fence(ssa.Release, a)
	}
	result := p.emit(ssa.Inst{Op: ssa.MachineEffect, Type: t, Aux: aux}, xs...)
	if op != ssa.Store && max(failureOrdering(a.Ordering), a.Failure) >= ssa.Acquire {
		p.fence(ssa.Acquire, a)
	}
	return result
}

// fence emits a fence with the scope of an access.
func (p *Pass) fence(ordering ssa.Ordering, of ssa.Access) {
	p.emit(ssa.Inst{Op: ssa.Fence, Aux: ssa.Access{Ordering: ordering, Scope: of.Scope, OneSpace: of.OneSpace}.Aux()})
}
