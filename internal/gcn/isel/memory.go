package isel

import (
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// byFamily holds one operation's instruction in each family.
type byFamily [numFamilies]isa.Op

// loads and stores are indexed by size in bytes.
var loads = [...]byFamily{
	1:  {isa.FlatLoadUbyte, isa.GlobalLoadUbyte, isa.ScratchLoadUbyte, isa.BufferLoadUbyte, isa.DsReadU8},
	2:  {isa.FlatLoadUshort, isa.GlobalLoadUshort, isa.ScratchLoadUshort, isa.BufferLoadUshort, isa.DsReadU16},
	4:  {isa.FlatLoadDword, isa.GlobalLoadDword, isa.ScratchLoadDword, isa.BufferLoadDword, isa.DsReadB32},
	8:  {isa.FlatLoadDwordx2, isa.GlobalLoadDwordx2, isa.ScratchLoadDwordx2, isa.BufferLoadDwordx2, isa.DsReadB64},
	12: {isa.FlatLoadDwordx3, isa.GlobalLoadDwordx3, isa.ScratchLoadDwordx3, isa.BufferLoadDwordx3, isa.DsReadB96},
	16: {isa.FlatLoadDwordx4, isa.GlobalLoadDwordx4, isa.ScratchLoadDwordx4, isa.BufferLoadDwordx4, isa.DsReadB128},
}

var signedLoads = [...]byFamily{
	1: {isa.FlatLoadSbyte, isa.GlobalLoadSbyte, isa.ScratchLoadSbyte, isa.BufferLoadSbyte, isa.DsReadI8},
	2: {isa.FlatLoadSshort, isa.GlobalLoadSshort, isa.ScratchLoadSshort, isa.BufferLoadSshort, isa.DsReadI16},
}

var stores = [...]byFamily{
	1:  {isa.FlatStoreByte, isa.GlobalStoreByte, isa.ScratchStoreByte, isa.BufferStoreByte, isa.DsWriteB8},
	2:  {isa.FlatStoreShort, isa.GlobalStoreShort, isa.ScratchStoreShort, isa.BufferStoreShort, isa.DsWriteB16},
	4:  {isa.FlatStoreDword, isa.GlobalStoreDword, isa.ScratchStoreDword, isa.BufferStoreDword, isa.DsWriteB32},
	8:  {isa.FlatStoreDwordx2, isa.GlobalStoreDwordx2, isa.ScratchStoreDwordx2, isa.BufferStoreDwordx2, isa.DsWriteB64},
	12: {isa.FlatStoreDwordx3, isa.GlobalStoreDwordx3, isa.ScratchStoreDwordx3, isa.BufferStoreDwordx3, isa.DsWriteB96},
	16: {isa.FlatStoreDwordx4, isa.GlobalStoreDwordx4, isa.ScratchStoreDwordx4, isa.BufferStoreDwordx4, isa.DsWriteB128},
}

// highStores store from the upper half of a register.
var highStores = [...]byFamily{
	1: {isa.FlatStoreByteD16Hi, isa.GlobalStoreByteD16Hi, isa.ScratchStoreByteD16Hi, isa.BufferStoreByteD16Hi, isa.DsWriteB8D16Hi},
	2: {isa.FlatStoreShortD16Hi, isa.GlobalStoreShortD16Hi, isa.ScratchStoreShortD16Hi, isa.BufferStoreShortD16Hi, isa.DsWriteB16D16Hi},
}

// scalarLoads is indexed by size in dwords.
var scalarLoads = [...]isa.Op{
	1: isa.SLoadDword, 2: isa.SLoadDwordx2, 3: isa.SLoadDwordx3, 4: isa.SLoadDwordx4, 8: isa.SLoadDwordx8, 16: isa.SLoadDwordx16,
}

const widestVectorAccess = 16

// scalarLoadable reports whether a load may go through the scalar cache, which stores do not update.
func scalarLoadable(in *ssa.Inst) bool {
	a := in.Access()
	space := ssa.AddrSpace(a.Space)
	return in.Flags&(ssa.Invariant|ssa.Volatile) == ssa.Invariant && a.Ordering == ssa.NotAtomic && a.AlignLog2 >= 2 &&
		a.Bytes >= 4 && (space == ssa.GlobalSpace || space == ssa.Constant || space == ssa.Constant32)
}

func (s *Selector) load(in *ssa.Inst) {
	a := in.Access()
	if scalarLoadable(in) && !s.divergent(s.arg(0)) && (s.onScalarSide(s.arg(0)) || a.Bytes > widestVectorAccess) {
		s.scalarLoad(int(a.Bytes) / 4)
		if ssa.AddrSpace(a.Space) == ssa.GlobalSpace {
			s.scalarReads, s.drained = true, 0
		}
		return
	}
	if s.locs[s.v].size != 0 || s.pairLoads(in) {
		return
	}
	var results [4]mir.Operand
	n := 0
	s.release(in, a)
	for done := 0; done < int(a.Bytes); done, n = done+widestVectorAccess, n+1 {
		bytes := min(int(a.Bytes)-done, widestVectorAccess)
		results[n] = s.newVGPRs((bytes + 3) / 4)
		op, addr := s.accessOp(&loads, a, bytes, int64(done))
		if a.Signed && bytes < 4 {
			op = signedLoads[bytes][addr.family]
		}
		s.setPolicy(s.access(op, addr, results[n], mir.Operand{}, mir.Operand{}), in, a)
	}
	s.acquire(in, a)
	s.define(results[:n]...)
}

// accessOp returns the instruction and the address for bytes at extra past the access's pointer.
func (s *Selector) accessOp(ops *[17]byFamily, a ssa.Access, bytes int, extra int64) (isa.Op, address) {
	space := ssa.AddrSpace(a.Space)
	if !s.inHalves(a) {
		addr := s.address(space, s.arg(0), extra)
		return ops[bytes][addr.family], addr
	}
	half := int32(bytes / 2)
	addr := s.ldsAddress(space, s.arg(0), chip.Offsets{Max: 254 * half, Align: half})
	addr.offset = addr.offset/half*0x101 + 0x100
	paired := [...]isa.Op{isa.DsRead2B32, isa.DsRead2B64}
	if ops == &stores {
		paired = [...]isa.Op{isa.DsWrite2B32, isa.DsWrite2B64}
	}
	return paired[bytes/16], addr
}

// inHalves reports whether an LDS access takes the instructions with two addresses.
func (s *Selector) inHalves(a ssa.Access) bool {
	if space := ssa.AddrSpace(a.Space); space != ssa.Local && space != ssa.Region || a.Bytes != 8 && a.Bytes != 16 {
		return false
	}
	align := 1 << min(a.AlignLog2, 4)
	return align == int(a.Bytes)/2 || a.Bytes == 16 && !s.has(chip.CIInsts)
}

// scalarLoad takes an address apart only into multiples of four, since the
// hardware drops the two low bits of each part, not of their sum.
func (s *Selector) scalarLoad(dwords int) {
	base, offset, _ := s.f.SplitOffset(s.arg(0))
	if offset%4 != 0 {
		base, offset = s.arg(0), 0
	}
	var index mir.Operand
	if scalar, i, ok := s.scalarPlusIndex(base); ok && offset >= 0 && (offset == 0 && s.set.Has(scalarLoads[dwords]) || s.has(chip.GFX9Insts)) &&
		(s.multipleOfFour(s.f.Arg(base, 0), 0, 4) || s.multipleOfFour(s.f.Arg(base, 1), 0, 4)) {
		base, index = scalar, s.inSGPRs(i)
	}
	var results [8]mir.Operand
	n := 0
	if first := int(offset / 4); s.is(base, ssa.KernargPtr) && index.Kind == mir.None && offset >= 0 && first < s.PreloadedArgs {
		size := min(dwords, s.PreloadedArgs-first)
		results[0], n = mir.Virtual(mir.VReg(s.arguments.N)+mir.VReg(first), size), 1
		dwords, offset = dwords-size, offset+4*int64(size)
	}
	for ; dwords > 0; n++ {
		size := dwords
		if !s.set.Has(scalarLoads[size]) {
			size = 1 << (bits.Len(uint(size)) - 1)
		}
		sum, low := s.rebase(base, offset, s.Chip.SMEMOffsets())
		results[n] = s.loadScalars(s.joined(sum), index, low, size)
		dwords, offset = dwords-size, offset+4*int64(size)
	}
	s.define(results[:n]...)
}

// multipleOfFour looks a few instructions deep for proof. It takes the value assumed, a loop's phi, to be one.
func (s *Selector) multipleOfFour(v, assumed ssa.Value, depth int) bool {
	in := &s.f.Insts[v]
	if v == assumed || in.Op == ssa.Const || depth == 0 {
		return v == assumed || in.Op == ssa.Const && in.Aux%4 == 0
	}
	operand := func(i int) bool { return s.multipleOfFour(s.f.Arg(v, i), assumed, depth-1) }
	switch in.Op {
	case ssa.ZExt, ssa.Build:
		return operand(0)
	case ssa.Add, ssa.Sub, ssa.Or:
		return operand(0) && operand(1)
	case ssa.Mul, ssa.MulU24, ssa.MulI24, ssa.And:
		return operand(0) || operand(1)
	case ssa.Shl:
		amount, _ := s.f.Const(s.f.Arg(v, 1))
		return s.is(s.f.Arg(v, 1), ssa.Const) && amount%32 >= 2
	case ssa.Phi:
		assumed = v
		return in.Count == 2 && operand(0) && operand(1)
	}
	return false
}

// loadScalars loads from memory that does not change.
func (s *Selector) loadScalars(base, index mir.Operand, offset int32, dwords int) mir.Operand {
	base = s.inSGPRs(base)
	result := s.newSGPRs(dwords)
	in := s.add(scalarLoads[dwords], 1, result, base, index)
	in.Imm, in.Traits = offset, mir.Invariant
	return result
}

func (s *Selector) store(in *ssa.Inst) {
	if s.pairStores(in) {
		return
	}
	a, value := in.Access(), s.arg(1)
	high, fromHigh := s.upperHalfOf(value)
	fromHigh = fromHigh && a.Bytes < 4 && s.has(chip.GFX9Insts)
	parts := s.parts(value)
	if fromHigh {
		parts = s.parts(high)
	}
	parts = parts[:(a.Bytes+3)/4]
	var data, data2 mir.Operand
	if s.inHalves(a) {
		data, data2 = s.tuple(parts[:len(parts)/2], mir.VGPR), s.tuple(parts[len(parts)/2:], mir.VGPR)
	} else {
		data = s.storeData(value, parts)
	}
	op, addr := s.accessOp(&stores, a, int(a.Bytes), 0)
	if fromHigh {
		op = highStores[a.Bytes][addr.family]
	}
	s.release(in, a)
	s.setPolicy(s.access(op, addr, mir.Operand{}, data, data2), in, a)
	s.acquire(in, a)
}

// storeData puts the dwords of v together, once for a run of stores that fill memory with it.
func (s *Selector) storeData(v ssa.Value, parts []mir.Operand) mir.Operand {
	if last := &s.stored; s.storedValue != v || int(last.to.Size) != len(parts) || len(parts) == 1 || !s.reusable(last) {
		s.storedValue, last.to = v, s.tuple(parts, mir.VGPR)
	}
	s.stored.at = uint32(len(s.Out.Insts))
	return s.stored.to
}

// upperHalfOf matches the upper half of a VGPR, shifted down.
func (s *Selector) upperHalfOf(v ssa.Value) (ssa.Value, bool) {
	if s.f.Type(v) != ssa.I32 || !s.is(v, ssa.LShr) && !s.is(v, ssa.AShr) || s.word(s.f.Arg(v, 1)) != mir.Imm(16) {
		return 0, false
	}
	return s.f.Arg(v, 0), s.inVector(s.word(s.f.Arg(v, 0)))
}
