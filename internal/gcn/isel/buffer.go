package isel

import (
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// The raw and the struct buffer intrinsics come in the same order, and differ by an index before the offset.
const structShift = ssa.IntrStructBufferLoad - ssa.IntrRawBufferLoad

// bufferAtomics is indexed from IntrRawBufferAtomicAdd on.
var bufferAtomics = [...]ssa.RMW{
	ssa.RMWAdd, ssa.RMWSub, ssa.RMWMin, ssa.RMWUMin, ssa.RMWMax, ssa.RMWUMax, ssa.RMWAnd, ssa.RMWOr, ssa.RMWXor,
	ssa.RMWUIncWrap, ssa.RMWUDecWrap, ssa.RMWFAdd, ssa.RMWFMin, ssa.RMWFMax, ssa.RMWUSubCond, ssa.RMWUSubSat,
}

// formatOps is indexed by whether the instruction has the format, stores, and has 16-bit components; then by their count.
var formatOps = [2][2][2][4]isa.Op{{{
	{isa.BufferLoadFormatX, isa.BufferLoadFormatXy, isa.BufferLoadFormatXyz, isa.BufferLoadFormatXyzw},
	{isa.BufferLoadFormatD16X, isa.BufferLoadFormatD16Xy, isa.BufferLoadFormatD16Xyz, isa.BufferLoadFormatD16Xyzw},
}, {
	{isa.BufferStoreFormatX, isa.BufferStoreFormatXy, isa.BufferStoreFormatXyz, isa.BufferStoreFormatXyzw},
	{isa.BufferStoreFormatD16X, isa.BufferStoreFormatD16Xy, isa.BufferStoreFormatD16Xyz, isa.BufferStoreFormatD16Xyzw},
}}, {{
	{isa.TbufferLoadFormatX, isa.TbufferLoadFormatXy, isa.TbufferLoadFormatXyz, isa.TbufferLoadFormatXyzw},
	{isa.TbufferLoadFormatD16X, isa.TbufferLoadFormatD16Xy, isa.TbufferLoadFormatD16Xyz, isa.TbufferLoadFormatD16Xyzw},
}, {
	{isa.TbufferStoreFormatX, isa.TbufferStoreFormatXy, isa.TbufferStoreFormatXyz, isa.TbufferStoreFormatXyzw},
	{isa.TbufferStoreFormatD16X, isa.TbufferStoreFormatD16Xy, isa.TbufferStoreFormatD16Xyz, isa.TbufferStoreFormatD16Xyzw},
}}}

// A bufferAccess is the operands of a buffer intrinsic other than its data. index is 0 if there is none.
type bufferAccess struct {
	resource, index, offset, scalarOffset ssa.Value
	policy                                uint32
}

const volatilePolicy = 1 << 31

func (s *Selector) bufferIntrinsic(in *ssa.Inst) {
	id, last := ssa.Intrinsic(in.Aux), int(in.Count)-1
	indexed := id >= ssa.IntrStructBufferLoad
	if indexed {
		id -= structShift
	}
	// The data come before the resource, and a load to LDS has two operands after it.
	at := b2i(id != ssa.IntrRawBufferLoad && id != ssa.IntrRawBufferLoadFormat && id != ssa.IntrRawTbufferLoad && id != ssa.IntrRawBufferLoadLDS)
	at += b2i(id == ssa.IntrRawBufferAtomicCmpswap)
	b := bufferAccess{resource: s.arg(at), policy: s.immediate(last)}
	if at += 1 + 2*b2i(id == ssa.IntrRawBufferLoadLDS); indexed {
		b.index, at = s.arg(at), at+1
	}
	b.offset, b.scalarOffset = s.arg(at), s.arg(at+1)
	switch id {
	case ssa.IntrRawBufferLoad:
		s.bufferLoad(&b, dataBytes(in))
	case ssa.IntrRawBufferStore:
		s.bufferStore(&b, dataBytes(in))
	case ssa.IntrRawBufferLoadFormat, ssa.IntrRawBufferStoreFormat:
		s.formatted(in, &b, false, 0)
	case ssa.IntrRawTbufferLoad, ssa.IntrRawTbufferStore:
		s.formatted(in, &b, true, s.bounded(last-1, isa.BufferFormat.Max()))
	case ssa.IntrRawBufferLoadLDS:
		s.bufferToLDS(&b, s.bounded(last-1, uint32(s.Chip.BufferOffsets().Max)))
	default:
		s.bufferAtomic(in, id, &b)
	}
}

func dataBytes(in *ssa.Inst) int {
	t := dataType(in)
	return (t.Bits()*t.Lanes() + 7) / 8
}

// bufferAddress returns the vector part of an address, with room to add up to room to its offset. A constant
// moves into the instruction only if the rest cannot be negative, since the hardware checks the sum unwrapped.
func (s *Selector) bufferAddress(b *bufferAccess, room int) address {
	a := address{family: viaBuffer}
	limit := int64(s.Chip.BufferOffsets().Max) - int64(room)
	vector := s.word(b.offset)
	base, offset, flags := s.f.SplitOffset(b.offset)
	switch {
	case vector.IsConst() && int64(vector.N) <= limit:
		vector, a.offset = zero, int32(vector.N)
	case offset >= 0 && offset <= limit && flags&(ssa.NUW|ssa.NonNeg) != 0:
		vector, a.offset = s.word(base), int32(offset)
	}
	s.setBufferVector(&a, b, vector)
	return a
}

func (s *Selector) setBufferVector(a *address, b *bufferAccess, offset mir.Operand) {
	var buf [2]mir.Operand
	parts := buf[:0]
	if b.index != 0 {
		parts, a.flags = append(parts, s.word(b.index)), a.flags|isa.Idxen
	}
	if offset != zero {
		parts, a.flags = append(parts, offset), a.flags|isa.Offen
	}
	if len(parts) > 0 {
		a.vector = s.tuple(parts, mir.VGPR)
	}
}

// withBuffer runs body with the address's resource and scalar offset in SGPRs, for each value that lanes have of them.
func (s *Selector) withBuffer(b *bufferAccess, a *address, body func()) {
	s.withScalars(b.resource, b.scalarOffset, func(resource, offset mir.Operand) {
		switch a.resource, a.scalar = resource, offset; {
		case offset.Kind == mir.None:
			a.scalar = zero
		case offset != zero && (!s.inline(isa.BufferLoadDword.Info().Src[3], offset) || s.has(chip.RestrictedSOffset)):
			a.scalar = s.inSGPRs(offset)
		}
		body()
	})
}

// applyPolicy gives the last instruction the cache bits of an intrinsic's last operand, as far as it takes them.
func (s *Selector) applyPolicy(policy uint32) {
	in := s.last()
	info := in.Op.Info()
	if info.Has(isa.Atomic) {
		policy &^= 1 // whether it returns a value is not the policy's to say
	}
	if s.has(chip.GFX12Insts) {
		in.Control = in.Control.With(isa.TH, policy).With(isa.Scope, policy>>3)
	} else {
		flags := isa.Flags(policy&7) | isa.SC1*isa.Flags(policy>>4&1) // GLC, SLC and DLC have these values
		in.Flags |= flags & s.set.Modifiers(in.Op).Flags
	}
	if info.Has(isa.Store) {
		in.Traits = mir.Pinned
	}
	access, events := ssa.Load, code.VectorLoads
	if info.Has(isa.Atomic) {
		access = ssa.AtomicRMW
	} else if !info.Has(isa.Load) {
		access, events = ssa.Store, code.VectorStores
	}
	if policy&volatilePolicy != 0 && access != ssa.AtomicRMW && info.Format != isa.SMEM {
		in.Traits = mir.Pinned
		s.setAtomicPolicy(in, access, ssa.System)
		s.pinned(code.Wait, int32(events))
	} else if scope, ok := s.f.Insts[s.v].AtomicScope(); ok {
		in.Traits = mir.Pinned
		s.setAtomicPolicy(in, access, scope)
	}
}

// piece returns how many of the bytes that are left one instruction moves.
func (s *Selector) piece(left int) int {
	if left >= 12 && left < 16 && s.set.Has(isa.BufferLoadDwordx3) {
		return 12
	} else if left == 3 {
		s.lacks()
	}
	return 1 << (bits.Len(uint(min(left, widestVectorAccess))) - 1)
}

func (s *Selector) bufferLoad(b *bufferAccess, bytes int) {
	a, result := s.bufferAddress(b, bytes-1), s.newVGPRs((bytes+3)/4)
	s.withBuffer(b, &a, func() {
		for done, n := 0, 0; done < bytes && s.err == nil; done, a.offset = done+n, a.offset+int32(n) {
			n = s.piece(bytes - done)
			s.access(loads[n][viaBuffer], a, mir.Virtual(s.Out.Member(result, done/4), (n+3)/4), mir.Operand{}, mir.Operand{})
			s.applyPolicy(b.policy)
		}
	})
	s.define(result)
}

func (s *Selector) bufferStore(b *bufferAccess, bytes int) {
	a := s.bufferAddress(b, bytes-1)
	data := s.tuple(s.parts(s.arg(0)), mir.VGPR)
	s.drainScalarLoads()
	s.withBuffer(b, &a, func() {
		for done, n := 0, 0; done < bytes && s.err == nil; done, a.offset = done+n, a.offset+int32(n) {
			n = s.piece(bytes - done)
			part := data
			part.N, part.Size = part.N+uint32(done/4), uint8((n+3)/4)
			s.access(stores[n][viaBuffer], a, mir.Operand{}, part, mir.Operand{})
			s.applyPolicy(b.policy)
		}
	})
}

// formatted selects a load or store that converts its components by the resource's format or, if typed, by its own.
func (s *Selector) formatted(in *ssa.Inst, b *bufferAccess, typed bool, format uint32) {
	t, store := dataType(in), in.Type == ssa.Void
	if t.Bits() != 16 && t.Bits() != 32 || t.Lanes() > 4 {
		s.lacks()
		return
	}
	op := formatOps[b2i(typed)][b2i(store)][b2i(t.Bits() == 16)][t.Lanes()-1]
	var data, result mir.Operand
	if store {
		data = s.tuple(s.components(s.arg(0), t), mir.VGPR)
		s.drainScalarLoads()
	} else {
		result = s.newVGPRs(max(s.size(t), t.Lanes()*b2i(s.spreads(t))))
	}
	a := s.bufferAddress(b, 0)
	s.withBuffer(b, &a, func() {
		if out := s.access(op, a, result, data, mir.Operand{}); typed {
			out.Control = out.Control.With(isa.BufferFormat, format)
		}
		s.applyPolicy(b.policy)
	})
	if !store && s.spreads(t) {
		s.define(s.appendPairs(nil, s.dwordsOf(result, t.Lanes()))...)
	} else if !store {
		s.define(result)
	}
}

func (s *Selector) bufferAtomic(in *ssa.Inst, id ssa.Intrinsic, b *bufferAccess) {
	t, size := dataType(in), dataBytes(in)/4
	if dataBytes(in) != 4 && dataBytes(in) != 8 {
		s.lacks()
		return
	}
	parts, ops := s.parts(s.arg(0)), &atomics[ssa.RMWXchg][size-1]
	switch {
	case id == ssa.IntrRawBufferAtomicCmpswap:
		parts, ops = slices.Concat(parts, s.parts(s.arg(1))), &compareSwaps[size-1]
	case id == ssa.IntrRawBufferAtomicFadd && t == ssa.Vector(ssa.F16, 2):
		ops = &packedHalfAdd
	case id == ssa.IntrRawBufferAtomicFadd && t == ssa.Vector(ssa.BF16, 2):
		ops = &packedBFloatAdd
	case id != ssa.IntrRawBufferAtomicSwap && t.IsVector():
		ops = &atomicOps{}
	case id != ssa.IntrRawBufferAtomicSwap:
		ops = &atomics[bufferAtomics[id-ssa.IntrRawBufferAtomicAdd]][size-1]
	}
	returns := s.uses[s.v] > 0 || id == ssa.IntrRawBufferAtomicSubClampU32
	if !s.set.Has(ops.buffer) || returns && s.set.Slots(ops.buffer)[isa.Dst0].Type == isa.NoType {
		s.lacks()
		return
	}
	a := s.bufferAddress(b, 0)
	var result mir.Operand
	s.drainScalarLoads()
	s.withBuffer(b, &a, func() {
		result = s.atomicAccess(ops.buffer, a, returns, size, s.tuple(parts, mir.VGPR), mir.Operand{})
		s.applyPolicy(b.policy)
	})
	if returns {
		s.define(result)
	}
}

// scalarBufferLoad reads memory that does not change, by the scalar unit if that can.
func (s *Selector) scalarBufferLoad(in *ssa.Inst) {
	b := bufferAccess{resource: s.arg(0), offset: s.arg(1), policy: s.immediate(2)}
	bytes := dataBytes(in)
	if s.divergent(b.resource) || s.divergent(b.offset) || bytes < 4 || bytes > 64 {
		s.bufferLoad(&b, bytes)
		return
	}
	ops := [...]isa.Op{isa.SBufferLoadDword, isa.SBufferLoadDwordx2, isa.SBufferLoadDwordx4, isa.SBufferLoadDwordx8, isa.SBufferLoadDwordx16}
	dwords := (bytes + 3) / 4
	log := bits.Len(uint(dwords - 1))
	offset, imm := s.word(b.offset), int32(0)
	if offset.IsConst() && s.Chip.SMEMOffsets().Fits(int64(offset.N)) {
		offset, imm = mir.Operand{}, int32(offset.N)
	} else {
		offset = s.inSGPRs(offset)
	}
	result := s.newSGPRs(1 << log)
	out := s.add(ops[log], 1, result, s.tuple(s.parts(b.resource), mir.SGPR), offset)
	out.Imm, out.Traits = imm, mir.Invariant
	s.applyPolicy(b.policy)
	result.Size = uint8(dwords)
	s.define(result)
}
