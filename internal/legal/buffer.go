package legal

import "github.com/wavec/wavec/internal/ssa"

// A fat pointer is a buffer's 128-bit resource above a 32-bit offset. An access
// through one is a raw buffer intrinsic.

func (p *Pass) splitFat(pointer val, space ssa.AddrSpace) (resource, offset val) {
	if space != ssa.BufferFat {
		p.refuse("pointers into address space %d can only be passed to the buffer intrinsics", space)
	}
	return p.join(ssa.Int(128), p.members(pointer)[1:]...), p.limb(pointer, 0)
}

func (p *Pass) joinFat(resource, offset val) val {
	return p.fromLimbs(ssa.Int(160), func(i int) val {
		if i == 0 {
			return offset
		}
		return p.limb(resource, i-1)
	})
}

// bufferAccess is access for a place in a buffer.
func (p *Pass) bufferAccess(op ssa.Op, t ssa.Type, at place, bytes int, data []val) val {
	const volatile = 1 << 31 // in the intrinsics' last operand
	if at.access.Ordering != ssa.NotAtomic {
		p.refuse("atomics through a buffer pointer are not supported; use the buffer intrinsics")
	}
	moved, intrinsic := ssa.Int(8*bytes), pick(op == ssa.Load, ssa.IntrRawBufferLoad, ssa.IntrRawBufferStore)
	if bytes > 8 {
		moved = p.tupleType(bytes / 4)
	}
	xs := append(p.temp(5)[:0], data...)
	xs = append(xs, p.tuple(p.members(at.resource)), p.pointerTo(at.address), p.word(0))
	xs = append(xs, p.bitPattern(ssa.I32, pick[uint64](at.flags&ssa.Volatile != 0, volatile, 0)))
	return p.emit(ssa.Inst{Op: ssa.MachineEffect, Type: t, Aux: uint64(intrinsic) | uint64(moved)<<32}, xs...)
}
