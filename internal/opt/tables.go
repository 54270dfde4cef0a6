package opt

import (
	"encoding/binary"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// access emits a load or a store, or folds a load from a constant table.
func (s *simplifier) access(in ssa.Inst, args ...ssa.Value) ssa.Value {
	a := in.Access()
	a.AlignLog2 = max(a.AlignLog2, uint8(min(4, s.Known(args[0]).TrailingZeros())))
	in.Aux = a.Aux()
	if in.Op == ssa.Load && build.IsPlain(&in) {
		if data := s.constantBytes(args[0], uint64(a.Bytes)); data != nil {
			return s.decode(&in, data)
		}
	}
	return s.Emit(in, args...)
}

var zeroBytes [64]byte

// constantBytes returns the bytes at an address, if they belong to a constant variable or are otherwise known.
func (s *simplifier) constantBytes(address ssa.Value, size uint64) []byte {
	rest, added := build.SplitAddress(s.F, address)
	base := &s.F.Insts[rest]
	if base.Op == ssa.DispatchPtr {
		return s.groupSizeBytes(added, int64(size))
	}
	if base.Op != ssa.Addr {
		return nil
	}
	symbol, offset := ssa.Symbol(base.Aux), uint64(int64(base.Aux)>>32+added)
	g, v := &s.w.plan.Module.Symbols[symbol], s.w.plan.VarOf(symbol)
	switch {
	case v == nil || !g.Var.Constant || !isFinal(g) || len(v.Relocs) > 0 || offset > v.Size || size > v.Size-offset:
		return nil
	case v.Data == nil:
		return zeroBytes[:size]
	}
	return v.Data[offset:][:size]
}

// groupSizeBytes returns part of the dispatch packet, if the kernel's required group size fixes it.
func (s *simplifier) groupSizeBytes(offset, size int64) []byte {
	const start = 4 // three 16-bit sizes lie here, and then a field that must be zero
	required := s.w.source.RequiredGroupSize
	if offset -= start; required[0] == 0 || offset < 0 || offset > int64(len(s.packet))-size {
		return nil
	}
	for axis, n := range required {
		binary.LittleEndian.PutUint16(s.packet[2*axis:], uint16(n))
	}
	return s.packet[offset:][:size]
}

// decode returns the constant that a load gives for data.
func (s *simplifier) decode(load *ssa.Inst, data []byte) ssa.Value {
	var dwords [16]ssa.Value
	if len(data) < 4 {
		var padded [4]byte
		copy(padded[:], data)
		return narrowLoad(s.Builder, load, s.Const(ssa.I32, uint64(binary.LittleEndian.Uint32(padded[:]))), 0)
	}
	for i := range len(data) / 4 {
		dwords[i] = s.Const(ssa.I32, uint64(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return joinDwords(s.Builder, load.Type, dwords[:len(data)/4])
}
