package isel

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// atomicOps are the instructions for one atomic operation. Only LDS has one of its own that returns the old value.
type atomicOps struct{ flat, global, buffer, ds, dsReturn isa.Op }

// atomics is indexed by operation, and then by size in dwords less one.
var atomics = [ssa.RMWUSubSat + 1][2]atomicOps{
	ssa.RMWXchg: {
		{isa.FlatAtomicSwap, isa.GlobalAtomicSwap, isa.BufferAtomicSwap, 0, isa.DsWrxchgRtnB32},
		{isa.FlatAtomicSwapX2, isa.GlobalAtomicSwapX2, isa.BufferAtomicSwapX2, 0, isa.DsWrxchgRtnB64},
	},
	ssa.RMWAdd: {
		{isa.FlatAtomicAdd, isa.GlobalAtomicAdd, isa.BufferAtomicAdd, isa.DsAddU32, isa.DsAddRtnU32},
		{isa.FlatAtomicAddX2, isa.GlobalAtomicAddX2, isa.BufferAtomicAddX2, isa.DsAddU64, isa.DsAddRtnU64},
	},
	ssa.RMWSub: {
		{isa.FlatAtomicSub, isa.GlobalAtomicSub, isa.BufferAtomicSub, isa.DsSubU32, isa.DsSubRtnU32},
		{isa.FlatAtomicSubX2, isa.GlobalAtomicSubX2, isa.BufferAtomicSubX2, isa.DsSubU64, isa.DsSubRtnU64},
	},
	ssa.RMWAnd: {
		{isa.FlatAtomicAnd, isa.GlobalAtomicAnd, isa.BufferAtomicAnd, isa.DsAndB32, isa.DsAndRtnB32},
		{isa.FlatAtomicAndX2, isa.GlobalAtomicAndX2, isa.BufferAtomicAndX2, isa.DsAndB64, isa.DsAndRtnB64},
	},
	ssa.RMWOr: {
		{isa.FlatAtomicOr, isa.GlobalAtomicOr, isa.BufferAtomicOr, isa.DsOrB32, isa.DsOrRtnB32},
		{isa.FlatAtomicOrX2, isa.GlobalAtomicOrX2, isa.BufferAtomicOrX2, isa.DsOrB64, isa.DsOrRtnB64},
	},
	ssa.RMWXor: {
		{isa.FlatAtomicXor, isa.GlobalAtomicXor, isa.BufferAtomicXor, isa.DsXorB32, isa.DsXorRtnB32},
		{isa.FlatAtomicXorX2, isa.GlobalAtomicXorX2, isa.BufferAtomicXorX2, isa.DsXorB64, isa.DsXorRtnB64},
	},
	ssa.RMWMax: {
		{isa.FlatAtomicSmax, isa.GlobalAtomicSmax, isa.BufferAtomicSmax, isa.DsMaxI32, isa.DsMaxRtnI32},
		{isa.FlatAtomicSmaxX2, isa.GlobalAtomicSmaxX2, isa.BufferAtomicSmaxX2, isa.DsMaxI64, isa.DsMaxRtnI64},
	},
	ssa.RMWMin: {
		{isa.FlatAtomicSmin, isa.GlobalAtomicSmin, isa.BufferAtomicSmin, isa.DsMinI32, isa.DsMinRtnI32},
		{isa.FlatAtomicSminX2, isa.GlobalAtomicSminX2, isa.BufferAtomicSminX2, isa.DsMinI64, isa.DsMinRtnI64},
	},
	ssa.RMWUMax: {
		{isa.FlatAtomicUmax, isa.GlobalAtomicUmax, isa.BufferAtomicUmax, isa.DsMaxU32, isa.DsMaxRtnU32},
		{isa.FlatAtomicUmaxX2, isa.GlobalAtomicUmaxX2, isa.BufferAtomicUmaxX2, isa.DsMaxU64, isa.DsMaxRtnU64},
	},
	ssa.RMWUMin: {
		{isa.FlatAtomicUmin, isa.GlobalAtomicUmin, isa.BufferAtomicUmin, isa.DsMinU32, isa.DsMinRtnU32},
		{isa.FlatAtomicUminX2, isa.GlobalAtomicUminX2, isa.BufferAtomicUminX2, isa.DsMinU64, isa.DsMinRtnU64},
	},
	ssa.RMWUIncWrap: {
		{isa.FlatAtomicInc, isa.GlobalAtomicInc, isa.BufferAtomicInc, isa.DsIncU32, isa.DsIncRtnU32},
		{isa.FlatAtomicIncX2, isa.GlobalAtomicIncX2, isa.BufferAtomicIncX2, isa.DsIncU64, isa.DsIncRtnU64},
	},
	ssa.RMWUDecWrap: {
		{isa.FlatAtomicDec, isa.GlobalAtomicDec, isa.BufferAtomicDec, isa.DsDecU32, isa.DsDecRtnU32},
		{isa.FlatAtomicDecX2, isa.GlobalAtomicDecX2, isa.BufferAtomicDecX2, isa.DsDecU64, isa.DsDecRtnU64},
	},
	ssa.RMWFAdd: {
		{isa.FlatAtomicAddF32, isa.GlobalAtomicAddF32, isa.BufferAtomicAddF32, isa.DsAddF32, isa.DsAddRtnF32},
		{isa.FlatAtomicAddF64, isa.GlobalAtomicAddF64, isa.BufferAtomicAddF64, isa.DsAddF64, isa.DsAddRtnF64},
	},
	ssa.RMWFMax: {
		{isa.FlatAtomicFmax, isa.GlobalAtomicFmax, isa.BufferAtomicFmax, isa.DsMaxF32, isa.DsMaxRtnF32},
		{isa.FlatAtomicMaxF64, isa.GlobalAtomicMaxF64, isa.BufferAtomicMaxF64, isa.DsMaxF64, isa.DsMaxRtnF64},
	},
	ssa.RMWFMin: {
		{isa.FlatAtomicFmin, isa.GlobalAtomicFmin, isa.BufferAtomicFmin, isa.DsMinF32, isa.DsMinRtnF32},
		{isa.FlatAtomicMinF64, isa.GlobalAtomicMinF64, isa.BufferAtomicMinF64, isa.DsMinF64, isa.DsMinRtnF64},
	},
	ssa.RMWUSubCond: {{isa.FlatAtomicCondSubU32, isa.GlobalAtomicCondSubU32, isa.BufferAtomicCondSubU32, isa.DsCondSubU32, isa.DsCondSubRtnU32}},
	ssa.RMWUSubSat:  {{isa.FlatAtomicCsub, isa.GlobalAtomicCsub, isa.BufferAtomicCsub, isa.DsSubClampU32, isa.DsSubClampRtnU32}},
}

var compareSwaps = [2]atomicOps{
	{isa.FlatAtomicCmpswap, isa.GlobalAtomicCmpswap, isa.BufferAtomicCmpswap, isa.DsCmpstB32, isa.DsCmpstRtnB32},
	{isa.FlatAtomicCmpswapX2, isa.GlobalAtomicCmpswapX2, isa.BufferAtomicCmpswapX2, isa.DsCmpstB64, isa.DsCmpstRtnB64},
}

// compareStores are gfx11's compare-and-swap in LDS, which takes the new value first.
var compareStores = [2]atomicOps{
	{ds: isa.DsCmpstoreB32, dsReturn: isa.DsCmpstoreRtnB32},
	{ds: isa.DsCmpstoreB64, dsReturn: isa.DsCmpstoreRtnB64},
}

var (
	packedHalfAdd   = atomicOps{isa.FlatAtomicPkAddF16, isa.GlobalAtomicPkAddF16, isa.BufferAtomicPkAddF16, isa.DsPkAddF16, isa.DsPkAddRtnF16}
	packedBFloatAdd = atomicOps{isa.FlatAtomicPkAddBf16, isa.GlobalAtomicPkAddBf16, isa.BufferAtomicPkAddBf16, isa.DsPkAddBf16, isa.DsPkAddRtnBf16}
)

func (ops *atomicOps) in(f family, returns bool) isa.Op {
	switch {
	case f == viaFlat:
		return ops.flat
	case f == viaGlobal:
		return ops.global
	case f == viaBuffer:
		return ops.buffer
	case f == viaDS && returns:
		return ops.dsReturn
	case f == viaDS:
		return ops.ds
	}
	return 0
}

func (s *Selector) atomic(in *ssa.Inst) {
	a, size := in.Access(), s.size(in.Type)
	addr := s.address(ssa.AddrSpace(a.Space), s.arg(0), 0)
	var data, data2 mir.Operand
	ops := &atomics[a.RMW][size-1]
	switch {
	case in.Op == ssa.CmpXchg && addr.family == viaDS:
		ops, data, data2 = &compareSwaps[size-1], s.tuple(s.parts(s.arg(1)), mir.VGPR), s.tuple(s.parts(s.arg(2)), mir.VGPR)
		if !s.set.Has(ops.ds) {
			ops, data, data2 = &compareStores[size-1], data2, data
		}
	case in.Op == ssa.CmpXchg:
		var both [4]mir.Operand
		copy(both[:], s.parts(s.arg(2)))
		copy(both[size:], s.parts(s.arg(1)))
		ops, data = &compareSwaps[size-1], s.tuple(both[:2*size], mir.VGPR)
	default:
		if data = s.tuple(s.parts(s.arg(1)), mir.VGPR); in.Type.IsVector() && in.Type.Kind() == ssa.KindBFloat {
			ops = &packedBFloatAdd
		} else if in.Type.IsVector() {
			ops = &packedHalfAdd
		}
	}
	returns := s.uses[s.v] > 0 || ops.in(addr.family, false) == 0 || in.Op == ssa.AtomicRMW && a.RMW == ssa.RMWUSubSat
	op := ops.in(addr.family, returns)
	if op == 0 {
		s.lacks()
		return
	}
	s.release(in, a)
	result := s.atomicAccess(op, addr, returns, size, data, data2)
	s.setPolicy(s.last(), in, a)
	s.acquire(in, a)
	if returns {
		s.define(result)
	}
}

// atomicAccess adds an atomic instruction. A buffer's returns the old value over its data.
func (s *Selector) atomicAccess(op isa.Op, addr address, returns bool, size int, data, data2 mir.Operand) mir.Operand {
	var result mir.Operand
	switch {
	case returns && addr.family == viaBuffer:
		result, data.Constraint = s.newVGPRs(int(data.Size)), mir.Tied
	case returns:
		result = s.newVGPRs(size)
	}
	s.access(op, addr, result, data, data2).Traits = mir.Pinned
	result.Size = uint8(size)
	return result
}
