package isel

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// family is a kind of vector memory instruction.
type family uint8

const (
	viaFlat family = iota
	viaGlobal
	viaScratch
	viaBuffer
	viaDS
	numFamilies
)

// address is an address as the instructions of one family take it.
type address struct {
	vector   mir.Operand
	scalar   mir.Operand // saddr, or a buffer's soffset
	resource mir.Operand
	offset   int32
	flags    isa.Flags
	family   family
}

// memoryState is what selection remembers between memory operations.
type memoryState struct {
	rebased [8]rebase
	// stored is the data of the last store.
	stored      cachedCopy
	storedValue ssa.Value
	// scalarReads says that a scalar load has read memory which the kernel may
	// write later. drained is 1 + the block that last waited for all such loads.
	scalarReads bool
	drained     mir.BlockID
	// heldStore is a store to LDS that waits for partner, with which it shares an instruction.
	heldStore, partner ssa.Value
}

// rebase is a base address plus the part of an offset that no instruction holds.
type rebase struct {
	base  ssa.Value
	block mir.BlockID
	high  int64
	sum   long
}

// rebase returns base plus as much of offset as the field cannot hold, and the
// rest. Neighbouring accesses share the sum.
func (s *Selector) rebase(base ssa.Value, offset int64, field chip.Offsets) (long, int32) {
	if s.Kernel && s.is(base, ssa.ImplicitArgPtr) && field.Fits(offset+int64(s.HiddenOffset)) {
		return s.split(s.input(abi.KernargPtr)), int32(offset) + int32(s.HiddenOffset)
	}
	if field.Fits(offset) {
		return s.long(base), int32(offset)
	}
	low := offset & int64(field.Max) &^ int64(field.Align-1)
	if !field.Fits(low) {
		low = 0
	}
	key := rebase{base: base, block: s.current + 1, high: offset - low}
	slot := &s.rebased[(uint64(base)+uint64(key.high)>>9*0x9e3779b1>>20)%uint64(len(s.rebased))]
	if key.sum = slot.sum; key != *slot {
		key.sum = s.wideSum(s.long(base), constLong(key.high))
		*slot = key
	}
	return slot.sum, int32(low)
}

// scalarPlusIndex matches a scalar base plus an unsigned 32-bit index.
func (s *Selector) scalarPlusIndex(v ssa.Value) (base ssa.Value, index mir.Operand, ok bool) {
	if !s.is(v, ssa.Add) {
		return 0, index, false
	}
	for i := range 2 {
		if x := s.long(s.f.Arg(v, i)); x.hi == zero && !x.lo.IsConst() && s.onScalarSide(s.f.Arg(v, 1-i)) {
			return s.f.Arg(v, 1-i), x.lo, true
		}
	}
	return 0, index, false
}

// address returns the address v plus extra bytes, for vector instructions.
func (s *Selector) address(space ssa.AddrSpace, v ssa.Value, extra int64) address {
	switch space {
	case ssa.Local, ssa.Region:
		return s.ldsAddress(space, v, s.Chip.DSOffsets())
	case ssa.Private:
		return s.privateAddress(v)
	}
	base, offset, flags := s.f.SplitOffset(v)
	switch {
	case space == ssa.Flat:
		s.Out.Frame.Flat = true
		s.openLDS()
		// The hardware chooses the aperture before it adds the offset.
		if flags&ssa.InBounds == 0 || offset < 0 {
			base, offset = v, 0
		}
	case s.has(chip.FlatGlobalInsts):
		return s.globalAddress(base, offset+extra)
	case s.has(chip.Addr64) && !s.has(chip.FlatForGlobal):
		return s.addr64(base, offset+extra)
	}
	field := s.Chip.FlatOffsets()
	if field.Max == 0 {
		base, offset = v, 0
	}
	sum, low := s.rebase(base, offset+extra, field)
	return address{family: viaFlat, vector: s.vectorPair(sum), offset: low}
}

func (s *Selector) vectorPair(x long) mir.Operand {
	if s.scalarLong(x) && x.lo.IsVirtual() && x.hi.IsVirtual() {
		return s.inVGPRs(s.joined(x))
	}
	return s.tuple([]mir.Operand{x.lo, x.hi}, mir.VGPR)
}

func (s *Selector) globalAddress(base ssa.Value, offset int64) address {
	a, field := address{family: viaGlobal}, s.Chip.GlobalOffsets()
	index := zero
	if scalar, i, ok := s.scalarPlusIndex(base); ok {
		base, index = scalar, i
	}
	sum, low := s.rebase(base, offset, field)
	if a.offset = low; s.scalarLong(sum) {
		a.scalar, a.vector = s.inSGPRs(s.joined(sum)), s.inVGPRs(index)
	} else {
		a.vector = s.vectorPair(sum)
	}
	return a
}

// addr64 reaches global memory through a buffer that has no bounds.
func (s *Selector) addr64(base ssa.Value, offset int64) address {
	const dataFormat, addressTranslation = 0xf000, 1 << 24 // in the descriptor's last dword
	format := mir.Imm(dataFormat)
	if s.HSA {
		format.N |= addressTranslation
	}
	a := address{family: viaBuffer, flags: isa.Addr64, scalar: zero}
	sum, low := s.rebase(base, offset, s.Chip.BufferOffsets())
	a.offset, a.vector = low, s.vectorPair(sum)
	a.resource = s.tuple([]mir.Operand{zero, zero, zero, format}, mir.SGPR)
	return a
}

func (s *Selector) ldsAddress(space ssa.AddrSpace, v ssa.Value, field chip.Offsets) address {
	a := address{family: viaDS}
	base, offset, flags := s.f.SplitOffset(v)
	vector := s.word(v)
	switch {
	case vector.IsConst() && field.Fits(int64(vector.N)):
		vector, a.offset = zero, int32(vector.N)
	// gfx6 checks the base alone against the bounds.
	case field.Fits(offset) && (s.has(chip.CIInsts) || flags&ssa.NonNeg != 0):
		vector, a.offset = s.word(base), int32(offset)
	}
	a.vector = s.inVGPRs(vector)
	switch {
	case space == ssa.Region && !s.has(chip.GDS):
		s.fail("%s has no global data share, so nothing can be in address space 2", s.Chip.Name())
	case space == ssa.Region:
		const gdsSize = 0xffff // M0 holds the base and the size of the part that the wave may use
		a.flags = isa.GDS
		s.setM0(mir.Imm(gdsSize))
	default:
		s.openLDS()
	}
	return a
}

// openLDS lifts the bound that older chips put on LDS addresses.
func (s *Selector) openLDS() {
	if s.has(chip.LDSNeedsM0) {
		s.setM0(allOnes)
	}
}

// privateAddress folds an offset only where the base cannot be negative, on chips that check the base alone.
func (s *Selector) privateAddress(v ssa.Value) address {
	s.Out.Frame.Scratch = true
	base, offset, flags := s.f.SplitOffset(v)
	if op := s.f.Insts[base].Op; !s.Out.Kernel && (op == ssa.FrameAddr || op == ssa.StackArgAddr) && offset >= 0 {
		return s.stackSlot(s.stackBase(op), offset+int64(s.f.Insts[base].Aux))
	}
	if b := s.word(base); b.IsConst() && int64(b.N)+offset >= 0 {
		return s.stackSlot(zero, int64(b.N)+offset)
	}
	field, checked := s.Chip.BufferOffsets(), !s.has(chip.GFX9Insts)
	if s.has(chip.FlatScratch) {
		field, checked = s.Chip.ScratchOffsets(), !s.has(chip.GFX12Insts)
		if flags&ssa.NUW != 0 {
			checked = false
		}
	}
	if offset < 0 || !field.Fits(offset) || checked && flags&ssa.NonNeg == 0 {
		base, offset = v, 0
	}
	switch b := s.word(base); {
	case !s.has(chip.FlatScratch):
		return address{family: viaBuffer, flags: isa.Offen, vector: s.inVGPRs(b), scalar: zero,
			resource: mir.Phys(mir.ScratchDescriptor, 4), offset: int32(offset)}
	case s.inVector(b):
		return address{family: viaScratch, vector: b, offset: int32(offset)}
	default:
		return address{family: viaScratch, scalar: s.inSGPRs(b), offset: int32(offset)}
	}
}

// stackSlot returns the address that lies offset bytes past a stack register, or past zero.
func (s *Selector) stackSlot(pointer mir.Operand, offset int64) address {
	s.Out.Frame.Scratch = true
	if s.has(chip.FlatScratch) {
		low := offset & int64(s.Chip.ScratchOffsets().Max)
		a := address{family: viaScratch, offset: int32(low)}
		// From gfx10.3 on, an address may be its offset alone.
		if base := s.sum(pointer, mir.Imm(uint32(offset-low))); base != zero || !s.has(chip.GFX103Insts) && !s.has(chip.GFX940Insts) {
			a.scalar = s.inSGPRs(base)
		}
		return a
	}
	low := offset & int64(s.Chip.BufferOffsets().Max)
	a := address{family: viaBuffer, scalar: pointer, resource: mir.Phys(mir.ScratchDescriptor, 4), offset: int32(low)}
	if offset != low {
		a.vector, a.flags = s.inVGPRs(mir.Imm(uint32(offset-low))), isa.Offen
	}
	return a
}

// access adds a vector memory instruction. Result and data may be empty; only LDS takes data2.
func (s *Selector) access(op isa.Op, a address, result, data, data2 mir.Operand) *mir.Inst {
	operands := [...]mir.Operand{result, a.vector, data, a.scalar, {}}
	switch a.family {
	case viaDS:
		operands[3] = data2
	case viaBuffer:
		operands[3], operands[4] = a.resource, a.scalar
	}
	var in *mir.Inst
	if result.Kind == mir.None {
		in = s.add(op, 0, operands[1:]...)
	} else {
		in = s.add(op, 1, operands[:]...)
	}
	in.Imm, in.Flags = a.offset, a.flags
	return in
}
