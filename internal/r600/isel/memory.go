package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// origin is the buffer into which a pointer is an offset. The address space
// does not tell: a constant may be an argument, lie beside the code, or be in
// global memory.
type origin uint8

const (
	inGlobal origin = iota // or no pointer at all
	inCode
	inArguments
)

// findOrigins follows the addresses of symbols and arguments through the arithmetic that keeps a pointer one.
func (s *Selector) findOrigins() {
	f := s.f
	s.origins = scratch.Zeroed(s.origins, len(f.Insts))
	for changed := true; changed; {
		changed = false
		for v := range ssa.Value(len(f.Insts)) {
			if o := s.originOf(v); o > s.origins[v] {
				s.origins[v], changed = o, true
			}
		}
	}
}

func (s *Selector) originOf(v ssa.Value) (o origin) {
	args := s.f.Args(v)
	switch s.f.Insts[v].Op {
	case ssa.Addr:
		return inCode
	case ssa.KernargPtr, ssa.ImplicitArgPtr:
		return inArguments
	case ssa.Sub:
		return pick(s.origins[args[1]] == inGlobal, s.origins[args[0]], inGlobal)
	case ssa.Add, ssa.And, ssa.Or, ssa.Phi, ssa.Select, ssa.LeaveLoop, ssa.ZExt, ssa.Extract, ssa.Build:
		for _, a := range args {
			o = max(o, s.origins[a])
		}
	}
	return o
}

// checkOrigin refuses a choice between pointers into different buffers, and the storing of one that is not global.
func (s *Selector) checkOrigin(v ssa.Value) {
	args, want := s.f.Args(v), s.origins[v]
	switch s.f.Insts[v].Op {
	case ssa.Phi:
	case ssa.Select, ssa.Store:
		args = args[1:]
	default:
		return
	}
	for _, a := range args {
		if s.origins[a] != want && !s.is(a, ssa.Const) && !s.is(a, ssa.Undef) {
			s.refuse("on this processor a pointer to a constant variable cannot be stored, nor mixed with other pointers")
		}
	}
}

// address splits a pointer into a register and what an instruction's field of so many values adds to it.
func (s *Selector) address(v ssa.Value, limit uint32) (base vir.Operand, offset uint32) {
	base = s.of(v)[0]
	switch {
	case base.Where == vir.Literal && base.N < limit:
		return word(0), base.N
	case s.is(v, ssa.Add) && s.f.Insts[v].Flags&ssa.NUW != 0:
		if c := s.arg(v, 1); c.Where == vir.Literal && c.N < limit {
			return s.arg(v, 0), c.N
		}
	}
	return base, 0
}

// cached returns the dword at a byte offset of a constant buffer.
func (s *Selector) cached(buffer uint8, offset uint32) vir.Operand {
	const bufferSize = 1 << 16
	if offset >= bufferSize {
		s.refuse("byte %d is beyond the %d of a constant buffer", offset, bufferSize)
	}
	return vir.Operand{Where: vir.Cached, Bank: buffer, N: offset / 4}
}

func (s *Selector) load(v ssa.Value, a ssa.Access) {
	var storage [16]vir.Operand
	words, pointer, space := storage[:(a.Bytes+3)/4], s.f.Arg(v, 0), ssa.AddrSpace(a.Space)
	at := s.of(pointer)[0]
	arguments := space == legal.ParamSpace || space == legal.DirectParamSpace || s.origins[pointer] == inArguments
	switch {
	case space == ssa.Local:
		ops := [...]isa.Op{1: pick(a.Signed, isa.LDSByteRead, isa.LDSUByteRead), 2: pick(a.Signed, isa.LDSShortRead, isa.LDSUShortRead), 4: isa.LDSRead}
		s.set(v, s.lds(ops[a.Bytes], at))
		return
	case space == ssa.Region:
		s.unsupported("the region address space")
	case space == ssa.Private:
		s.readFrame(words, at, a.AlignLog2)
	case at.Where == vir.Literal && (arguments || space >= legal.FirstConstantBuffer):
		for i := range words {
			words[i] = s.cached(uint8(pick(arguments, 0, space-legal.FirstConstantBuffer)), at.N+uint32(4*i))
		}
	case !arguments && space >= legal.FirstConstantBuffer:
		s.readConstants(words, uint8(space-legal.FirstConstantBuffer), at, a.AlignLog2)
	default:
		buffer := pick[uint8](arguments, isa.ArgumentBuffer, pick[uint8](s.origins[pointer] == inCode, isa.CodeBuffer, isa.GlobalBuffer))
		s.readBuffer(words, buffer, v, int(a.Bytes))
		if a.Bytes < 4 && a.Signed {
			words[0] = s.field(words[0], word(0), word(8*int(a.Bytes)), true)
		}
		s.set(v, words...)
		return
	}
	if a.Bytes < 4 {
		words[0] = s.field(words[0], s.shift(isa.LShl, at, 3), word(8*int(a.Bytes)), a.Signed)
	}
	s.set(v, words...)
}

func (s *Selector) readBuffer(words []vir.Operand, buffer uint8, load ssa.Value, bytes int) {
	base, offset := s.address(s.f.Arg(load, 0), 1<<16-uint32(bytes))
	base = s.inReg(base)
	changes := buffer == isa.GlobalBuffer && s.f.Insts[load].Flags&ssa.Invariant == 0
	format := [...]isa.Format{1: isa.Format8, 2: isa.Format16, 4: isa.Format32, 8: isa.Format32x2, 16: isa.Format32x4}[min(bytes, 16)]
	for part := range slices.Chunk(words, 4) {
		x := s.fetch(s.Set.Load(buffer, 0, 0, uint16(offset), format, 0, [4]isa.Chan{}), pick(changes, vir.Global, 0), len(part), base)
		copy(part, x[:])
		offset += 16
	}
}

// readConstants fetches from a constant buffer, which is indexed by whole constants of four dwords.
func (s *Selector) readConstants(words []vir.Operand, buffer uint8, at vir.Operand, alignLog2 uint8) {
	const scaled = 2 // as LLVM fetches constants
	f := s.Set.Load(buffer, 0, 0, 0, isa.Format32x4Float, 0, [4]isa.Chan{})
	f.NumFormat, f.Signed, f.NoZero = scaled, true, true
	s.readVectors(words, at, alignLog2, func(index vir.Operand, c int) vector {
		return s.fetch(f, 0, 4, s.inReg(s.add(index, word(c))))
	}, vir.Inst{})
}

// readVectors reads dwords from an array of vectors, of which element gives number index + c.
func (s *Selector) readVectors(words []vir.Operand, at vir.Operand, alignLog2 uint8, element func(index vir.Operand, c int) vector, reads vir.Inst) {
	if alignLog2 >= 4 {
		index := s.shift(isa.LShr, at, 4)
		for i := 0; i < len(words); i += 4 {
			x := element(index, i/4)
			copy(words[i:], x[:])
		}
		return
	}
	for i := range words {
		here := s.add(at, word(4*i))
		index := s.shift(isa.LShr, here, 4)
		x, odd := element(index, 0), s.alu(isa.And, here, word(4))
		if reads.Op = isa.CndEInt; reads.Reads != 0 {
			reads.Index = index.Reg()
		}
		words[i] = s.alu(isa.CndEInt, s.alu(isa.And, here, word(8)), s.compute(reads, odd, x[0], x[1]), s.compute(reads, odd, x[2], x[3]))
	}
}

// lds emits an access to LDS, and returns its result, if it has one.
func (s *Selector) lds(op isa.Op, srcs ...vir.Operand) (result vir.Operand) {
	in := vir.Inst{Op: op, Flags: vir.UsesQueue, Writes: vir.Local}
	if !op.Has(isa.Returns) {
		s.aluTo(in, nil, srcs...)
		return result
	}
	in.Flags |= vir.FillsQueue
	s.aluTo(in, nil, srcs...)
	in.Op, in.Flags = isa.Mov, vir.UsesQueue
	return s.compute(in, vir.Operand{Where: vir.Hardware, N: uint32(isa.QueuePop)})
}

// atomics has each operation for LDS, without and with a result, and for global memory.
var atomics = [...]struct {
	lds, ldsResult isa.Op
	rat            isa.RATOp
}{
	ssa.RMWXchg: {isa.LDSWrite, isa.LDSXchgRet, isa.RATStoreRaw},
	ssa.RMWAdd:  {isa.LDSAdd, isa.LDSAddRet, isa.RATAdd}, ssa.RMWSub: {isa.LDSSub, isa.LDSSubRet, isa.RATSub},
	ssa.RMWAnd: {isa.LDSAnd, isa.LDSAndRet, isa.RATAnd}, ssa.RMWOr: {isa.LDSOr, isa.LDSOrRet, isa.RATOr},
	ssa.RMWXor: {isa.LDSXor, isa.LDSXorRet, isa.RATXor},
	ssa.RMWMax: {isa.LDSMaxInt, isa.LDSMaxIntRet, isa.RATMaxInt}, ssa.RMWMin: {isa.LDSMinInt, isa.LDSMinIntRet, isa.RATMinInt},
	ssa.RMWUMax: {isa.LDSMaxUint, isa.LDSMaxUintRet, isa.RATMaxUint}, ssa.RMWUMin: {isa.LDSMinUint, isa.LDSMinUintRet, isa.RATMinUint},
	ssa.RMWUIncWrap: {isa.LDSInc, isa.LDSIncRet, isa.RATInc}, ssa.RMWUDecWrap: {isa.LDSDec, isa.LDSDecRet, isa.RATDec},
}

// write is a store or an atomic.
func (s *Selector) write(v ssa.Value, a ssa.Access) {
	op, at, data, used := s.f.Insts[v].Op, s.arg(v, 0), s.of(s.f.Arg(v, 1)), s.used[v]
	switch space := ssa.AddrSpace(a.Space); {
	case space == ssa.Private:
		s.writeFrame(at, data, a)
	case space == ssa.Local && op == ssa.Store:
		s.lds([...]isa.Op{1: isa.LDSByteWrite, 2: isa.LDSShortWrite, 4: isa.LDSWrite}[a.Bytes], at, data[0])
	case space == ssa.Local && op == ssa.CmpXchg:
		s.set(v, s.lds(pick(used, isa.LDSCmpXchgRet, isa.LDSCmpStore), at, data[0], s.arg(v, 2)))
	case space == ssa.Local:
		s.set(v, s.lds(pick(used, atomics[a.RMW].ldsResult, atomics[a.RMW].lds), at, data[0]))
	case space != ssa.GlobalSpace || s.origins[s.f.Arg(v, 0)] != inGlobal:
		s.refuse("this processor cannot write there, in address space %d", space)
	case op == ssa.Store, op == ssa.AtomicRMW && a.RMW == ssa.RMWXchg && !used:
		s.storeGlobal(at, data, int(a.Bytes))
	case op == ssa.AtomicRMW:
		s.atomicGlobal(v, atomics[a.RMW].rat, vectorOf(data[0]))
	default:
		x := vectorOf(s.arg(v, 2))
		x[pick(s.Set.Family() == isa.Cayman, isa.Z, isa.W)] = data[0]
		s.atomicGlobal(v, isa.RATCmpXchg, x)
	}
}

// narrowField returns the mask of a byte or a short within its dword, and x moved there.
func (s *Selector) narrowField(at, x vir.Operand, bytes int) (mask, moved vir.Operand) {
	shift, ones := s.shift(isa.LShl, at, 3), word(1<<(8*bytes)-1)
	if x.Where == vir.Literal {
		x.N &= ones.N
	} else {
		x = s.alu(isa.And, x, ones)
	}
	return s.alu(isa.LShl, ones, shift), s.alu(isa.LShl, x, shift)
}

func (s *Selector) storeGlobal(at vir.Operand, data []vir.Operand, bytes int) {
	index := vectorOf(s.shift(isa.LShr, at, 2))
	if bytes < 4 {
		mask, moved := s.narrowField(at, data[0], bytes)
		s.toRAT(isa.MemRAT, isa.Mem{Op: isa.RATMaskOr, Mask: 0b1111}, vector{isa.X: moved, isa.W: mask}, index)
		return
	}
	op := pick(s.Set.Family() == isa.Cayman, isa.RATStoreDword, isa.RATStoreRaw)
	s.toRAT(isa.MemRATCacheless, isa.Mem{Op: op, Mask: 1<<len(data) - 1}, vectorOf(data...), index)
}

// atomicGlobal has the old value put in the work-item's slot of the return buffer, and fetches it from there.
func (s *Selector) atomicGlobal(v ssa.Value, op isa.RATOp, data vector) {
	if s.used[v] {
		op, data[isa.Y] = op+isa.RATReturn, s.returnSlot
	}
	s.toRAT(isa.MemRAT, isa.Mem{Op: op, Mask: 0b1111}, data, vectorOf(s.shift(isa.LShr, s.arg(v, 0), 2)))
	if s.used[v] {
		s.set(v, s.fetch(s.Set.Load(isa.ReturnBuffer, 0, 0, 0, isa.Format32, 0, [4]isa.Chan{}), vir.Global, 1, s.returnSlot)[0])
	}
}

// findReturnSlot numbers the work-item among all that the chip runs, if an atomic needs that.
func (s *Selector) findReturnSlot() {
	const wavesPerEngine, lanes = 256, 64
	for v, in := range s.f.Insts {
		if (in.Op == ssa.AtomicRMW || in.Op == ssa.CmpXchg) && s.used[v] && ssa.AddrSpace(in.Access().Space) == ssa.GlobalSpace {
			s.pos = in.Pos
			hardware := func(sel isa.Sel) vir.Operand { return vir.Operand{Where: vir.Hardware, N: uint32(sel)} }
			wave := s.alu(isa.MulAddUint24, hardware(isa.EngineID), word(wavesPerEngine), hardware(isa.WaveID))
			s.returnSlot = s.alu(isa.MulAddUint24, wave, word(lanes), s.alu(isa.LanesBelowLoPlusNext, word(-1)))
			return
		}
	}
}
