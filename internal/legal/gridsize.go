package legal

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/ssa"
)

// gridSize reads the word at this offset in the arguments' prefix or, where there is none, works it out from the
// dispatch packet.
func (p *Pass) gridSize(offset int) val {
	load := func(base ssa.Op, offset int) val {
		return p.loadWords(p.placeAt(p.op(base, p.plain(ssa.Pointer(ssa.Constant))), ssa.Constant, alignedTo(16), 0).plus(offset), 4)[0]
	}
	if p.caps.GridPrefix {
		return load(ssa.KernargPtr, offset)
	}
	axis := offset / 4 % 3
	if offset-4*axis == abi.PrefixGridSize {
		return load(ssa.DispatchPtr, abi.PacketGridSize+4*axis)
	}
	pair := load(ssa.DispatchPtr, abi.PacketGroupSize+axis/2*4)
	group := p.and(p.shiftBy(ssa.LShr, pair, axis%2*16), p.word(0xffff))
	if offset >= abi.PrefixGroupSize {
		return group
	}
	// The last workgroup may be partial.
	others, _ := p.divideUnsigned(p.sub(load(ssa.DispatchPtr, abi.PacketGridSize+4*axis), p.word(1)), group)
	return p.add(others, p.word(1))
}
