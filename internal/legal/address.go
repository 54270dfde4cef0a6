package legal

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// address is a pointer with its constant part apart, so that an instruction's offset field can take it.
type address struct {
	base   val
	offset int64
	// sure holds NUW if base + offset cannot wrap, unless offset is negative,
	// and InBounds if base points into the same object.
	sure ssa.Flags
}

const exactly = ssa.NUW | ssa.InBounds

// spaceOf returns the address space of operand i of a source instruction.
func (p *Pass) spaceOf(in *ssa.Inst, i int) ssa.AddrSpace {
	return p.src.Type(p.src.Operands[int(in.First)+i]).Space()
}

// split takes the constant part off a pointer.
func (p *Pass) split(pointer val) address {
	if !isWide(pointer.t) && p.def(pointer).Op == ssa.Add {
		if c, ok := p.constantOf(p.operand(pointer, 1)); ok {
			offset := build.Signed(c, pointer.t.Bits())
			return address{p.operand(pointer, 0), offset, p.def(pointer).Flags & pick(offset < 0, ssa.InBounds, exactly)}
		}
	}
	return address{pointer, 0, exactly}
}

// pointerTo is the inverse of split.
func (p *Pass) pointerTo(a address) val {
	t := a.base.t
	if a.offset == 0 {
		return a.base
	}
	if in := p.def(a.base); in.Op == ssa.FrameAddr && uint64(int64(in.Aux)+a.offset) <= uint64(p.result.FrameSize) {
		return p.emit(ssa.Inst{Op: in.Op, Type: t, Aux: in.Aux + uint64(a.offset)})
	}
	flags := a.sure & ssa.InBounds
	if build.Signed(uint64(a.offset), t.Bits()) > 0 && (a.sure&ssa.NUW != 0 || p.b.NonNegative(a.base.v)) {
		// No object in LDS or on the stack reaches 2^31, and the base lies below one.
		flags |= ssa.NUW | pick(t == ssa.I32, ssa.NonNeg, 0)
	}
	return p.emit(ssa.Inst{Op: ssa.Add, Type: t, Flags: flags}, a.base, p.number(t, a.offset))
}

// gep computes one lane of a GEP or a PtrAdd. It adds the constants last.
func (p *Pass) gep(in *ssa.Inst, xs []val) val {
	space := in.Type.Space()
	if isWide(xs[0].t) {
		buffer, offset := p.splitFat(xs[0], space)
		xs[0] = offset
		return p.joinFat(buffer, p.gep(in, xs))
	}
	a, t := p.split(xs[0]), pick(in.Op == ssa.GEP, ssa.Type(in.Aux), ssa.I8)
	if c, ok := p.constantOf(a.base); ok && a.base.t == ssa.I32 {
		a = address{p.word(0), int64(c), ssa.NUW}
	}
	a.sure &= pick(in.Flags&ssa.InBounds != 0, exactly, in.Flags&ssa.NUW)
	for i, index := range xs[1:] {
		if isWide(index.t) {
			index = p.resize(index, a.base.t, true)
		}
		c, isConst := p.constantOf(index)
		var stride uint64
		switch {
		case i == 0:
			stride = p.layout.Size(t)
		case p.layout.IsStruct(t):
			var offset uint64
			t, offset = p.layout.Member(t, c)
			a.offset += int64(offset)
			continue
		default:
			t, stride = p.layout.Member(t, 1)
		}
		if isConst {
			a.offset += build.Signed(uint64(build.Signed(c, index.t.Bits()))*stride, a.base.t.Bits())
			continue
		}
		promised := in.Flags&ssa.NUW != 0
		if inner, c, ok := p.peelIndex(p.src.Operands[int(in.First)+1+i], a.base.t, stride, space); ok {
			index, promised = inner, false
			a.offset += c
		}
		index = p.resize(index, a.base.t, true)
		// A constant that moves past a negative term may leave a base outside the object.
		if a.offset < 0 || a.offset > 0 && !promised && !p.b.NonNegative(index.v) {
			a.sure = 0
		}
		if bits.OnesCount64(stride) == 1 && stride < 1<<32 {
			index = p.shiftBy(ssa.Shl, index, bits.TrailingZeros64(stride))
		} else {
			index = p.mul(index, p.number(index.t, int64(stride)))
		}
		a.base = p.add(a.base, index)
	}
	return p.pointerTo(a)
}

// nearOffset bounds the constants that are worth taking out of an index.
const nearOffset = 2048

// peelIndex splits a source index into a variable of type t and a constant,
// which it gives in bytes, so that neighbouring accesses share their base.
func (p *Pass) peelIndex(v ssa.Value, t ssa.Type, stride uint64, space ssa.AddrSpace) (val, int64, bool) {
	in, signed := &p.src.Insts[v], true
	if in.Op == ssa.SExt || in.Op == ssa.ZExt {
		signed = in.Op == ssa.SExt || in.Flags&ssa.NonNeg != 0 && p.src.Insts[p.src.Arg(v, 0)].Flags&ssa.NSW != 0
		v = p.src.Arg(v, 0)
		in = &p.src.Insts[v]
	}
	distributes := in.Op == ssa.Or && in.Flags&ssa.Disjoint != 0 ||
		in.Op == ssa.Add && (in.Type >= t || in.Flags&pick(signed, ssa.NSW, ssa.NUW) != 0)
	if !distributes || in.Type > ssa.I64 || !p.caps.Memory(space).Offsets {
		return val{}, 0, false
	}
	c, ok := p.src.Const(p.src.Arg(v, 1))
	if signed {
		c = uint64(build.Signed(c, in.Type.Bits()))
	}
	offset := int64(c * stride)
	// The offsets of LDS and of the stack are unsigned, and reach further.
	near := pick(t == ssa.I32, offset > 0 && offset < 32*nearOffset, offset > -nearOffset && offset < nearOffset)
	if !ok || !near {
		return val{}, 0, false
	}
	return p.resize(p.arg(in, 0), t, signed), offset, true
}

// symbol returns the address of a function or a variable.
func (p *Pass) symbol(s ssa.Symbol, t ssa.Type) val {
	global := &p.cfg.Module.Symbols[s]
	switch global.Space {
	case ssa.Local, ssa.Region:
		addr, ok := p.cfg.LDSAddress(s)
		if !ok {
			p.refuse("the LDS variable %q has no address here", global.Name)
		}
		return p.number(t, int64(addr))
	case ssa.Private:
		p.refuse("the variable %q cannot lie in the private address space", global.Name)
	}
	return p.resize(p.emit(ssa.Inst{Op: ssa.Addr, Type: p.plain(ssa.Pointer(ssa.GlobalSpace)), Aux: uint64(s)}), t, false)
}

func hasAperture(space ssa.AddrSpace) bool { return space == ssa.Local || space == ssa.Private }

func (p *Pass) aperture(space ssa.AddrSpace) val {
	if p.caps.ConstantBuffers {
		p.refuse("this processor has no flat address space")
	}
	return p.emit(ssa.Inst{Op: ssa.Aperture, Type: ssa.I32, Aux: uint64(space)})
}

// isIn reports whether a flat pointer points into LDS or the stack.
func (p *Pass) isIn(space ssa.AddrSpace, pointer val) val {
	return p.icmp(ssa.EQ, p.limb(pointer, 1), p.aperture(space))
}

// castSpace converts a pointer. In LDS and on the stack, where 0 is an address, the flat null is -1.
func (p *Pass) castSpace(x val, from, to ssa.AddrSpace) val {
	t := p.plain(ssa.Pointer(to))
	switch {
	case from == to:
		return x
	case from == ssa.BufferResource && to == ssa.BufferFat:
		return p.joinFat(x, p.word(0))
	case from == ssa.BufferResource && to == ssa.BufferStrided:
		return p.joinFat(p.joinFat(x, p.word(0)), p.word(0))
	case isWide(x.t) || isWide(t):
		p.refuse("a cast from address space %d to %d is not supported", from, to)
	case hasAperture(from) && to == ssa.Flat:
		flat := p.join(t, x, p.aperture(from))
		if p.def(x).Op == ssa.FrameAddr {
			return flat
		}
		return p.choose(p.icmp(ssa.NE, x, p.word(-1)), flat, p.zero(t))
	case from == ssa.Flat && (hasAperture(to) || to == ssa.Region):
		return p.choose(p.icmp(ssa.NE, x, p.zero(x.t)), p.limb(x, 0), p.word(-1))
	case hasAperture(from) || hasAperture(to) || from == ssa.Region || to == ssa.Region:
		return p.blank(t, true) // the spaces share no address
	}
	return p.resize(x, t, false)
}

// maxFrame bounds a function's fixed allocas. No chip has this much stack for a work-item.
const maxFrame = 1 << 30

func (p *Pass) alloca(in *ssa.Inst) val {
	t, count := ssa.Type(in.Aux), p.arg(in, 0)
	size, align := p.layout.Size(t), uint64(1)<<(in.Aux>>32)
	if n, ok := p.constantOf(count); ok && p.r.Block() == ssa.Entry {
		over, total := bits.Mul64(n, size)
		return p.reserve(pick(over != 0, layout.Huge, total), align)
	}
	bytes := p.mul(p.resize(count, ssa.I32, false), p.word(int(size)))
	return p.emit(ssa.Inst{Op: ssa.Alloca, Type: ssa.I32, Aux: in.Aux>>32<<32 | uint64(ssa.I8)}, bytes)
}

// reserve returns the address of new room in the frame.
func (p *Pass) reserve(size, align uint64) val {
	start := layout.AlignUp(uint64(p.result.FrameSize), align)
	if size > maxFrame || align > maxFrame || start+size > maxFrame {
		p.refuse("the function's stack frame is larger than %d bytes", maxFrame)
	}
	p.result.FrameSize, p.result.FrameAlign = uint32(start+max(size, 1)), max(p.result.FrameAlign, uint32(align))
	return p.emit(ssa.Inst{Op: ssa.FrameAddr, Type: ssa.I32, Aux: start})
}
