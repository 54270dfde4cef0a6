package legal

import "github.com/wavec/wavec/internal/ssa"

func (p *Pass) checkAtomic(at *place, bytes int) {
	switch {
	case bytes > pick(p.caps.BasicAtomics, 4, 8) || bytes&(bytes-1) != 0:
		p.refuse("an atomic access of %d bytes is not supported", bytes)
	case at.align() < bytes:
		p.refuse("an atomic access of %d bytes must be aligned to its size", bytes)
	}
}

// atomic is an AtomicRMW or a CmpXchg. used says whether anything reads its result.
func (p *Pass) atomic(in *ssa.Inst, t ssa.Type, used bool) val {
	at, x, y := p.placeOf(in), p.arg(in, 1), p.arg(in, int(in.Count)-1)
	update := func(old val) val {
		if in.Op == ssa.CmpXchg {
			return p.choose(p.icmp(ssa.EQ, old, x), y, old)
		}
		return p.modify(at.access.RMW, old, x)
	}
	alone := func(at place) val {
		old := p.load(at, x.t, false)
		p.store(at, update(old))
		return old
	}
	bytes := (p.bitSize(x.t) + 7) / 8
	shared := func() val {
		p.checkAtomic(&at, bytes)
		switch {
		case in.Op == ssa.CmpXchg && bytes >= 4:
			return p.access(ssa.CmpXchg, x.t, at, bytes, x, y)
		case in.Op == ssa.AtomicRMW && bytes >= 4:
			if old, ok := p.nativeAtomic(at, x, used); ok {
				return old
			}
		}
		return p.compareAndSwap(at, x.t, update)
	}
	var old val
	switch {
	case at.space() == ssa.Private:
		old = alone(at)
	case at.space() == ssa.Flat && bytes == 8 && p.usesStack:
		// The two halves of a value on the stack are not neighbours in memory.
		pointer := p.arg(in, 0)
		old = p.either(p.isIn(ssa.Private, pointer), func() val { return alone(p.stackPlace(p.limb(pointer, 0), 8)) }, shared)
	default:
		old = shared()
	}
	if in.Op == ssa.CmpXchg {
		return p.list(t, old, p.icmp(ssa.EQ, old, x))
	}
	return old
}

var rmwOps = [...]ssa.Op{
	ssa.RMWAdd: ssa.Add, ssa.RMWSub: ssa.Sub, ssa.RMWAnd: ssa.And, ssa.RMWOr: ssa.Or, ssa.RMWXor: ssa.Xor,
	ssa.RMWMax: ssa.SMax, ssa.RMWMin: ssa.SMin, ssa.RMWUMax: ssa.UMax, ssa.RMWUMin: ssa.UMin,
	ssa.RMWFAdd: ssa.FAdd, ssa.RMWFSub: ssa.FSub, ssa.RMWFMax: ssa.MaxNum, ssa.RMWFMin: ssa.MinNum,
	ssa.RMWFMaximum: ssa.Maximum, ssa.RMWFMinimum: ssa.Minimum, ssa.RMWUSubSat: ssa.USubSat,
}

// modify returns what a read-modify-write operation stores.
func (p *Pass) modify(rmw ssa.RMW, old, x val) val {
	switch t := x.t; rmw {
	case ssa.RMWXchg:
		return x
	case ssa.RMWNand:
		return p.not(p.and(old, x))
	case ssa.RMWUIncWrap:
		return p.choose(p.icmp(ssa.UGE, old, x), p.zero(t), p.add(old, p.number(t, 1)))
	case ssa.RMWUDecWrap:
		return p.extreme(ssa.UMin, p.sub(old, p.number(t, 1)), x)
	case ssa.RMWUSubCond:
		return p.choose(p.icmp(ssa.UGE, old, x), p.sub(old, x), old)
	}
	return p.lanewise(&ssa.Inst{Op: rmwOps[rmw]}, x.t, []val{old, x})
}

// nativeAtomic emits one instruction on 4 or 8 bytes, if the chip has one that is safe.
func (p *Pass) nativeAtomic(at place, x val, used bool) (val, bool) {
	t, rmw := x.t, at.access.RMW
	register := ssa.Int(p.bitSize(t))
	switch {
	case rmw == ssa.RMWXchg || rmw == ssa.RMWAdd:
	case t.IsFloat():
		if !p.hasFloatAtomic(&at, t, used) || !p.worksAnywhere(&at, true) {
			return val{}, false
		}
		register = t
	case rmw == ssa.RMWNand,
		rmw == ssa.RMWUSubCond && (t != ssa.I32 || p.atomicsAt(&at)&SubCond == 0),
		rmw == ssa.RMWUSubSat && (t != ssa.I32 || p.atomicsAt(&at)&SubSat == 0):
		return val{}, false
	case p.worksAnywhere(&at, false):
	case rmw == ssa.RMWSub:
		at.access.RMW, x = ssa.RMWAdd, p.neg(x)
	default:
		return val{}, false
	}
	bits := ssa.Int(p.bitSize(t))
	old := p.access(ssa.AtomicRMW, register, at, bits.Bits()/8, p.reinterpret(p.bitcast(x, bits), register))
	return p.bitcast(p.reinterpret(old, bits), t), true
}

func (p *Pass) atomicsAt(at *place) Atomics {
	return pick(at.inBuffer(), p.caps.BufferAtomics, p.caps.Memory(at.space()).Atomics)
}

func (p *Pass) hasFloatAtomic(at *place, t ssa.Type, used bool) bool {
	var want Atomics
	m := p.caps.Memory(at.space())
	switch rmw := at.access.RMW; {
	case rmw == ssa.RMWFAdd && t == ssa.F32:
		if m == &p.caps.Local || p.caps.AtomicDenormals || p.attrs.FlushF32 || at.flags&ssa.IgnoreDenormal != 0 {
			want = AddF32 | pick(used, 0, AddF32Blind)
		}
	case rmw == ssa.RMWFAdd && t == ssa.V2F16:
		want = AddV2F16 | pick(used, 0, AddV2F16Blind)
	case rmw == ssa.RMWFAdd && t == ssa.Vector(ssa.BF16, 2):
		want = AddV2BF16
	case rmw == ssa.RMWFAdd && t == ssa.F64:
		want = AddF64
	case (rmw == ssa.RMWFMin || rmw == ssa.RMWFMax) && !t.IsVector():
		want = pick(t == ssa.F32, MinMaxF32, MinMaxF64)
	}
	return p.atomicsAt(at)&want != 0
}

// worksAnywhere reports whether an atomic instruction works on whatever memory
// the place may be. PCIe carries only sums, exchanges and compare-and-swap, and
// on older chips the float instructions fail on all fine-grained memory.
func (p *Pass) worksAnywhere(at *place, float bool) bool {
	switch {
	case p.caps.Memory(at.space()) == &p.caps.Local, p.caps.BasicAtomics, at.flags&ssa.NoFineGrained != 0:
		return true
	case at.flags&ssa.NoRemoteMemory != 0:
		return !float || p.caps.RemoteAtomics
	}
	return p.caps.RemoteAtomics && at.access.Scope != ssa.System
}

// compareAndSwap retries until it has replaced a value with its update, and
// returns the value. A narrow one is swapped with the rest of its dword.
func (p *Pass) compareAndSwap(at place, t ssa.Type, update func(old val) val) val {
	field := ssa.Int(p.bitSize(t))
	whole, shift := max(field, ssa.I32), p.word(0)
	if at.align() < 4 {
		pointer := p.pointerTo(at.address)
		shift = p.shiftBy(ssa.Shl, p.and(p.limb(pointer, 0), p.word(3)), 3)
		at.address, at.access.AlignLog2 = p.split(p.and(pointer, p.number(pointer.t, -4))), 2
	}
	first := at
	first.access = ssa.Access{AlignLog2: at.access.AlignLog2, Space: at.access.Space}
	at.access.RMW, at.access.Failure = 0, max(at.access.Failure, failureOrdering(at.access.Ordering))
	bytes := whole.Bits() / 8
	seen := p.access(ssa.Load, whole, first, bytes)
	var old val
	p.loop(func() val {
		expected := seen
		old = p.bitcast(p.resize(p.shift(ssa.LShr, expected, shift), field, false), t)
		updated := p.resize(p.bitcast(update(old), field), whole, false)
		if field != whole {
			others := p.not(p.shift(ssa.Shl, p.full(p.number(field, -1), false), shift))
			updated = p.or(p.and(expected, others), p.shift(ssa.Shl, updated, shift))
		}
		seen = p.access(ssa.CmpXchg, whole, at, bytes, expected, updated)
		return p.icmp(ssa.NE, seen, expected)
	}, &seen)
	return old
}

// failureOrdering returns the part of an ordering that applies to a load.
func failureOrdering(o ssa.Ordering) ssa.Ordering {
	switch o {
	case ssa.Release:
		return ssa.Monotonic
	case ssa.AcqRel:
		return ssa.Acquire
	}
	return o
}
