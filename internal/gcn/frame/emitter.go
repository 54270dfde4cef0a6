package frame

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// An Emitter appends moves, spills, reloads, prologues and epilogues to Insts. The first three keep SCC, M0 and exec.
type Emitter struct {
	Layout
	Inputs Inputs // of a kernel
	Insts  []isa.Inst
	// Missing has the helpers that the code needed and the layout lacks. The code is then of no use.
	Missing Helpers

	set      isa.Set
	lastMove int // the length of Insts just after a move that a second one may widen
	offset   int // what the Offset helper adds to the base, or -1
}

// Begin starts a function in the storage of buf, once the layout is arranged.
func (e *Emitter) Begin(buf []isa.Inst) {
	e.Insts, e.Missing, e.set = buf[:0], 0, isa.For(e.chip)
	e.Forget()
}

// Forget tells the emitter that other code may have run since its last instruction.
func (e *Emitter) Forget() { e.lastMove, e.offset = -1, -1 }

// Helper returns the first register of h.
func (e *Emitter) Helper(h Helper) isa.Reg {
	if e.helpers[h] != regset.None {
		return e.helpers[h]
	}
	e.Missing = e.Missing.With(h)
	if h == Carrier {
		return isa.VGPR0
	}
	return isa.SGPR0
}

func one(r isa.Reg) isa.Operand { return isa.R(r, 1) }

func (e *Emitter) op(op isa.Op, dst isa.Operand, src ...isa.Operand) *isa.Inst {
	e.Insts = append(e.Insts, isa.Inst{Op: op})
	in := &e.Insts[len(e.Insts)-1]
	in.Dst[0] = dst
	copy(in.Src[:], src)
	return in
}

func (e *Emitter) long(op isa.Op, dst isa.Operand, src ...isa.Operand) {
	e.op(op, dst, src...).Form = isa.Long
}

// mask returns the lane mask that starts at r.
func (e *Emitter) mask(r isa.Reg) isa.Operand { return isa.R(r, e.set.MaskSize()) }

// maskOp emits the one of two operations that fits a lane mask.
func (e *Emitter) maskOp(op32, op64 isa.Op, dst isa.Reg, src ...isa.Operand) {
	e.op([...]isa.Op{1: op32, 2: op64}[e.set.MaskSize()], e.mask(dst), src...)
}

// Flip emits exec ^= mask, which destroys SCC.
func (e *Emitter) Flip(mask isa.Operand) {
	e.maskOp(isa.SXorB32, isa.SXorB64, isa.Exec, e.mask(isa.Exec), mask)
}

func (e *Emitter) isInline(o isa.Operand) bool { return o.IsConst() && e.set.IsInline(isa.I32, o.Bits) }

// Move copies one dword, from a register or a constant. A scalar register cannot take a vector one.
func (e *Emitter) Move(dst isa.Reg, src isa.Operand) {
	unified := e.chip.Has(chip.GFX90AInsts)
	switch {
	case src == one(dst):
	case dst.IsScalar():
		e.plainMove(isa.SMovB32, isa.SMovB64, dst, src)
	case dst.IsVGPR() && src.IsAGPR():
		e.long(isa.VAccvgprReadB32, one(dst), src)
	case dst.IsVGPR():
		e.plainMove(isa.VMovB32, isa.VMovB64, dst, src)
	case src.IsAGPR() && unified:
		e.op(isa.VAccvgprMovB32, one(dst), src)
	case src.IsVGPR() || e.isInline(src) || src.IsScalar() && unified:
		e.long(isa.VAccvgprWriteB32, one(dst), src)
	default:
		carrier := e.Helper(Carrier)
		e.Move(carrier, src)
		e.Move(dst, one(carrier))
	}
}

// plainMove emits a move, as the other half of the move before it if the two make an aligned pair.
func (e *Emitter) plainMove(op, wide isa.Op, dst isa.Reg, src isa.Operand) {
	if e.lastMove == len(e.Insts) {
		last := &e.Insts[e.lastMove-1]
		if last.Dst[0].Reg == dst^1 && e.set.Has(wide) {
			halves := [2]isa.Operand{last.Src[0], last.Src[0]}
			halves[dst&1] = src
			if both, ok := joinHalves(halves[0], halves[1]); ok {
				last.Op, last.Dst[0], last.Src[0] = wide, isa.R(dst&^1, 2), both
				e.lastMove = -1
				return
			}
		}
	}
	if n := int32(src.Bits); op == isa.SMovB32 && src.IsConst() && n == int32(int16(n)) && !e.isInline(src) {
		e.op(isa.SMovkI32, one(dst)).Imm = n
		return
	}
	e.op(op, one(dst), src)
	e.lastMove = len(e.Insts)
}

// joinHalves returns the 64-bit source that has these halves, if it is an aligned pair or a small integer.
func joinHalves(lo, hi isa.Operand) (isa.Operand, bool) {
	if lo.IsConst() && hi.IsConst() {
		n := int64(hi.Bits<<32 | lo.Bits)
		return isa.C(uint64(n)), n >= -16 && n <= 64
	}
	paired := lo.IsReg() && hi.IsReg() && lo.Reg&1 == 0 && hi.Reg == lo.Reg+1
	return isa.R(lo.Reg, 2), paired && (lo.Reg <= isa.VCC || lo.Reg == isa.Exec || lo.Reg.IsVGPR())
}

// Swap exchanges two VGPRs.
func (e *Emitter) Swap(a, b isa.Reg) {
	if e.set.Has(isa.VSwapB32) {
		e.op(isa.VSwapB32, one(a), one(b))
		return
	}
	for _, dst := range [...]isa.Reg{a, b, a} {
		e.op(isa.VXorB32, one(dst), one(a), one(b))
	}
}

// Spill copies a register or a constant to a slot of the values that live along g.
func (e *Emitter) Spill(g mir.Graph, slot int, src isa.Operand) {
	switch {
	case g == mir.WaveGraph:
		e.spillScalar(slot, src)
	case slot < e.agprSlots:
		e.Move(e.firstAGPR+isa.Reg(slot), src)
	default:
		e.store(e.vectorAt+dword*(slot-e.agprSlots), src)
	}
}

// Reload copies a slot of the values that live along g to a register.
func (e *Emitter) Reload(dst isa.Reg, g mir.Graph, slot int) {
	switch {
	case g == mir.WaveGraph && dst.IsVector():
		transit := e.Helper(Transit)
		e.reloadScalar(transit, slot)
		e.Move(dst, one(transit))
	case g == mir.WaveGraph:
		e.reloadScalar(dst, slot)
	case slot < e.agprSlots:
		e.Move(dst, one(e.firstAGPR+isa.Reg(slot)))
	default:
		e.load(dst, e.vectorAt+dword*(slot-e.agprSlots))
	}
}

// scalarPlace returns the lane that holds a scalar slot, and its VGPR or else its offset in the frame.
func (e *Emitter) scalarPlace(slot int) (lane int, vgpr isa.Reg, offset int) {
	n := e.chip.WaveSize()
	if slot/n < len(e.lanes) {
		return slot % n, e.lanes[slot/n], 0
	}
	slot -= len(e.lanes) * n
	return slot % sgprsPerDword, regset.None, e.scalarAt + slot/sgprsPerDword*dword
}

func (e *Emitter) spillScalar(slot int, src isa.Operand) {
	lane, vgpr, offset := e.scalarPlace(slot)
	if vgpr == regset.None {
		e.enterLane(lane)
		e.store(offset, src)
		e.leaveLane()
		return
	}
	if src.IsConst() && !e.isInline(src) {
		transit := e.Helper(Transit)
		e.Move(transit, src)
		src = one(transit)
	}
	e.long(isa.VWritelaneB32, one(vgpr), src, isa.C(uint64(lane)), one(vgpr))
}

func (e *Emitter) reloadScalar(dst isa.Reg, slot int) {
	lane, vgpr, offset := e.scalarPlace(slot)
	if vgpr == regset.None {
		vgpr = e.Helper(Carrier)
		e.enterLane(lane)
		e.load(vgpr, offset)
		e.leaveLane()
	}
	e.long(isa.VReadlaneB32, one(dst), one(vgpr), isa.C(uint64(lane)))
}

// enterLane makes one lane the only active one, until leaveLane.
func (e *Emitter) enterLane(lane int) {
	e.maskOp(isa.SMovB32, isa.SMovB64, e.Helper(Pair), e.mask(isa.Exec))
	e.maskOp(isa.SMovB32, isa.SMovB64, isa.Exec, isa.C(1<<lane))
}

func (e *Emitter) leaveLane() { e.maskOp(isa.SMovB32, isa.SMovB64, isa.Exec, e.mask(e.Helper(Pair))) }

// reachesMemory reports whether a load or a store can name r.
func (e *Emitter) reachesMemory(r isa.Operand) bool {
	return r.IsVGPR() || r.IsAGPR() && e.chip.Has(chip.GFX90AInsts)
}

func (e *Emitter) store(offset int, src isa.Operand) {
	if !e.reachesMemory(src) {
		carrier := e.Helper(Carrier)
		e.Move(carrier, src)
		src = one(carrier)
	}
	e.access(isa.BufferStoreDword, isa.ScratchStoreDword, offset).Src[1] = src
}

func (e *Emitter) load(dst isa.Reg, offset int) {
	through := dst
	if !e.reachesMemory(one(dst)) {
		through = e.Helper(Carrier)
	}
	e.access(isa.BufferLoadDword, isa.ScratchLoadDword, offset).Dst[0] = one(through)
	e.Move(dst, one(through))
}

// access emits the one of two instructions that reaches the frame on this chip, without its data.
func (e *Emitter) access(buffer, scratch isa.Op, offset int) *isa.Inst {
	var none isa.Operand
	if e.chip.Has(chip.FlatScratch) {
		// Only the chips that set up scratch themselves take an address that is all offset.
		base, rest := e.address(offset, e.chip.ScratchOffsets(), !e.chip.Has(chip.ArchitectedFlatScratch))
		in := e.op(scratch, none, none, none, base)
		in.Imm = rest
		return in
	}
	base, rest := e.address(offset, e.chip.BufferOffsets(), false)
	if base == none {
		base = isa.C(0)
	}
	in := e.op(buffer, none, none, none, isa.R(mir.ScratchDescriptor, 4), base)
	in.Imm = rest
	return in
}

// address splits an offset in the frame into an SGPR, which a kernel may do without, and an offset that fits.
func (e *Emitter) address(offset int, fits chip.Offsets, needBase bool) (base isa.Operand, rest int32) {
	if !e.f.Kernel {
		base = one(e.Pointer(mir.FramePointer))
	}
	rest = int32(offset) & fits.Max
	far := offset - int(rest)
	if far == 0 && (base.IsReg() || !needBase) {
		return base, rest
	}
	sum := one(e.Helper(Offset))
	switch {
	case e.offset == far:
	case e.f.Kernel:
		e.Move(sum.Reg, e.scaled(far))
	default:
		// The sum is even, so SCC can ride through the addition in its lowest bit.
		e.op(isa.SAddcU32, sum, base, e.scaled(far))
		e.op(isa.SBitcmp1B32, isa.Operand{}, sum, isa.C(0))
		e.op(isa.SBitset0B32, sum, isa.C(0), sum)
	}
	e.offset = far
	return sum, rest
}

// scaled returns the distance between stack pointers that are so many bytes apart for one lane.
func (e *Emitter) scaled(bytes int) isa.Operand {
	if !e.chip.Has(chip.FlatScratch) {
		bytes *= e.chip.WaveSize()
	}
	return isa.C(uint64(uint32(bytes)))
}
