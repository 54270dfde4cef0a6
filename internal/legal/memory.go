package legal

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// place is where and how memory is accessed.
type place struct {
	address
	access ssa.Access
	flags  ssa.Flags
	// buffer is the rest of a fat or strided pointer whose offset is address.
	buffer val
}

func (at *place) space() ssa.AddrSpace { return ssa.AddrSpace(at.access.Space) }

func (at *place) inBuffer() bool { return at.buffer.t != ssa.Void }

func (at *place) align() int { return 1 << min(at.access.AlignLog2, 8) }

// plus returns the place so many bytes on.
func (at place) plus(bytes int) place {
	at.offset += int64(bytes)
	at.access.AlignLog2 = min(at.access.AlignLog2, uint8(bits.TrailingZeros(uint(bytes))))
	return at
}

// Memory returns what the instructions for an address space can do.
func (caps *Caps) Memory(space ssa.AddrSpace) *Memory {
	switch space {
	case ssa.Flat:
		return &caps.Flat
	case ssa.Local, ssa.Region:
		return &caps.Local
	case ssa.Private:
		return &caps.Private
	}
	return &caps.Global
}

// Piece returns how many of the given bytes one instruction can move. invariant
// marks such a load from global memory, and stack says whether a flat pointer
// may point to the stack.
func (caps *Caps) Piece(space ssa.AddrSpace, bytes, align int, invariant, stack bool) int {
	m := caps.Memory(space)
	most := m.MaxBytes
	switch {
	case align < 4 && !m.Unaligned:
		most = align
	case invariant && align >= 4:
		most = 64
	case space == ssa.Flat && caps.NarrowFlatStack && stack:
		most = 4
	case m.Natural:
		most = min(most, max(4, pick(m.Paired, 2*align, align)))
	}
	if bytes >= 12 && bytes < 16 && most >= 16 && m.Triples && (!m.Natural || align >= 16) {
		return 12
	}
	return 1 << (bits.Len(uint(min(bytes, most))) - 1)
}

// placeOf returns the place that a source memory operation accesses.
func (p *Pass) placeOf(in *ssa.Inst) place {
	return p.placeAt(p.arg(in, 0), p.spaceOf(in, 0), in.Access(), in.Flags)
}

func (p *Pass) placeAt(pointer val, space ssa.AddrSpace, access ssa.Access, flags ssa.Flags) place {
	var buffer val
	switch {
	case isWide(pointer.t):
		buffer, pointer = p.splitFat(pointer, space)
		flags &^= ssa.Invariant
	case p.caps.Memory(space).MaxBytes == 0:
		p.refuse("this processor has no flat address space")
	case p.caps.ConstantBuffers && space >= DirectParamSpace && space < FirstConstantBuffer+16:
		flags |= ssa.Invariant
	case space == ssa.Constant32:
		pointer, space = p.toI64(pointer), ssa.Constant
	case space > ssa.BufferStrided:
		space = ssa.GlobalSpace
	case space == ssa.Private:
		access.Ordering, access.Failure = ssa.NotAtomic, ssa.NotAtomic // no other thread sees it
	}
	if space == ssa.Constant {
		flags |= ssa.Invariant
	}
	if flags&ssa.Volatile != 0 || access.Ordering != ssa.NotAtomic || p.caps.Memory(space) != &p.caps.Global {
		flags &^= ssa.Invariant
	}
	access.Space = uint8(space)
	return place{p.split(pointer), access, flags, buffer}
}

// stackPlace returns a place on the stack.
func (p *Pass) stackPlace(pointer val, align uint64) place {
	return p.placeAt(pointer, ssa.Private, alignedTo(align), 0)
}

func alignedTo(align uint64) ssa.Access {
	return ssa.Access{AlignLog2: uint8(bits.TrailingZeros64(align))}
}

// access emits one memory instruction, which moves so many bytes.
func (p *Pass) access(op ssa.Op, t ssa.Type, at place, bytes int, data ...val) val {
	if at.inBuffer() {
		return p.bufferAccess(op, t, at, bytes, data)
	}
	at.access.Bytes = uint8(bytes)
	var xs [3]val
	xs[0] = p.pointerTo(at.address)
	return p.emit(ssa.Inst{Op: op, Type: t, Aux: at.access.Aux(), Flags: at.flags}, xs[:1+copy(xs[1:], data)]...)
}

// piece returns how many of the bytes at a place the next instruction moves.
func (p *Pass) piece(at *place, bytes int) int {
	if at.access.Ordering != ssa.NotAtomic {
		p.checkAtomic(at, bytes)
		return bytes
	}
	return p.caps.Piece(at.space(), bytes, at.align(), at.flags&ssa.Invariant != 0, p.usesStack)
}

// pieceType returns the register that holds a piece.
func (p *Pass) pieceType(bytes int) ssa.Type {
	if bytes == 8 {
		return ssa.I64
	}
	return p.tupleType(dwords(8 * bytes))
}

// movesWhole reports whether a value of type t is one register, and one instruction moves it.
func (p *Pass) movesWhole(at *place, t ssa.Type) bool {
	return (t == ssa.I32 || t == ssa.F32 || t == ssa.I64 || t == ssa.F64) && p.piece(at, t.Bits()/8) == t.Bits()/8
}

// load reads a value of any type. signed says that sign-extending it on the way would save work.
func (p *Pass) load(at place, t ssa.Type, signed bool) val {
	if p.movesWhole(&at, t) {
		return p.access(ssa.Load, t, at, t.Bits()/8)
	}
	bytes := (p.bitSize(t) + 7) / 8
	if skip, ok := p.withinDword(&at, bytes); ok {
		at.offset, at.access.AlignLog2 = at.offset-int64(skip), 2
		return p.unpack(t, []val{p.access(ssa.Load, ssa.I32, at, 4)}, 8*skip)
	}
	at.access.Signed = signed && (t == ssa.I8 || t == ssa.I16) && p.piece(&at, bytes) == bytes
	return p.unpack(t, p.loadWords(at, bytes), 0)
}

// withinDword reports whether a narrow load may read the aligned dword around
// it, as the scalar unit must, and at which byte of that it starts.
func (p *Pass) withinDword(at *place, bytes int) (skip int, ok bool) {
	if at.flags&ssa.Invariant == 0 || bytes == 0 || bytes >= 4 {
		return 0, false
	}
	switch p.def(at.base).Op {
	case ssa.KernargPtr, ssa.ImplicitArgPtr, ssa.DispatchPtr, ssa.QueuePtr:
		skip = int(at.offset & 3)
		return skip, skip+bytes <= 4
	}
	return 0, at.align() >= 4
}

// loadWords reads bytes into dwords, in temporary storage.
func (p *Pass) loadWords(at place, bytes int) []val {
	words := p.temp(dwords(8 * bytes))
	for done := 0; done < bytes; {
		here := at.plus(done)
		n := p.piece(&here, bytes-done)
		x := p.access(ssa.Load, p.pieceType(n), here, n)
		if done%4 == 0 {
			p.untuple(words[done/4:][:dwords(8*n)], x)
		} else {
			words[done/4] = p.or(words[done/4], p.shiftBy(ssa.Shl, x, done%4*8))
		}
		done += n
	}
	return words
}

// store writes a value of any type.
func (p *Pass) store(at place, x val) {
	at.flags &^= ssa.Invariant
	if p.movesWhole(&at, x.t) {
		p.access(ssa.Store, ssa.Void, at, x.t.Bits()/8, x)
		return
	}
	p.storeWords(at, (p.bitSize(x.t)+7)/8, p.pack(x))
}

// storeWords writes the first bytes of words.
func (p *Pass) storeWords(at place, bytes int, words []val) {
	at.flags &^= ssa.Invariant
	for done := 0; done < bytes; {
		here := at.plus(done)
		n := p.piece(&here, bytes-done)
		var x val
		switch rest := words[done/4:]; {
		case n <= 4:
			x = p.shiftBy(ssa.LShr, rest[0], done%4*8)
		case n == 8:
			x = p.join(ssa.I64, rest...)
		default:
			x = p.tuple(rest[:n/4])
		}
		p.access(ssa.Store, ssa.Void, here, n, x)
		done += n
	}
}
