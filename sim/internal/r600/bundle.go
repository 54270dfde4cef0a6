package r600

import (
	"math/bits"

	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
)

// clause is the state that lasts for one ALU clause.
type clause struct {
	results   [2][isa.NumSlots]vector // of the even and the odd bundles, so that PV and PS outlast the next
	sources   [isa.NumSlots][3]vector
	index     vector // AR.x
	predicate laneMask
	staying   laneMask // active after the clause
	queue     []vector // LDS output
}

// aluClause runs or resumes a clause, and reports false if it stops at a barrier.
func (w *wave) aluClause(cf *isa.CF) bool {
	if w.bundle == 0 {
		if cf.Op == isa.ALUPushBefore {
			w.pushBefore()
		}
		w.staying, w.queue = w.active, w.queue[:0]
	}
	for list := w.BundlesOf(cf); w.bundle < len(list); {
		barrier := w.issue(cf, &list[w.bundle])
		if w.bundle++; barrier {
			return false
		}
	}
	w.bundle, w.current.bundle, w.active = 0, nil, w.staying
	switch cf.Op {
	case isa.ALUPopAfter:
		w.pop(1)
	case isa.ALUPop2After:
		w.pop(2)
	case isa.ALUElseAfter:
		w.invert()
	}
	return true
}

// issue runs a bundle, and reports whether it has a barrier.
func (w *wave) issue(cf *isa.CF, b *isa.Bundle) (barrier bool) {
	var lanes [isa.NumSlots]laneMask
	each := func(do func(slot int, in *isa.ALU)) {
		for slot := range b.Slots {
			if in := &b.Slots[slot]; in.Op != 0 {
				w.current.slot = slot
				do(slot, in)
			}
		}
	}
	w.current.bundle = b
	pops := false
	each(func(slot int, in *isa.ALU) {
		w.step()
		w.alu[in.Op]++
		lanes[slot] = w.lanesOf(in)
		for i, src := range in.Sources() {
			w.read(&w.sources[slot][i], cf, b, src, lanes[slot])
			pops = pops || src.Sel == isa.QueuePop
		}
	})
	if pops {
		w.queue = w.queue[:copy(w.queue, w.queue[1:])]
	}
	results := &w.results[w.bundle&1]
	each(func(slot int, in *isa.ALU) {
		barrier = barrier || in.Op == isa.GroupBarrier
		results[slot].fill(undefined, w.active&^lanes[slot])
		w.execute(&results[slot], b, slot, lanes[slot])
	})
	each(func(slot int, in *isa.ALU) { w.write(in, &results[slot], lanes[slot]) })
	return barrier
}

func (w *wave) lanesOf(in *isa.ALU) laneMask {
	switch in.Pred {
	case isa.IfSet:
		return w.active & w.predicate
	case isa.IfClear:
		return w.active &^ w.predicate
	}
	return w.active
}

// offset returns what a lane adds to a register's number, or a constant's.
func (w *wave) offset(relative bool, lane int) int {
	if !relative {
		return 0
	}
	return int(int32(w.defined(w.index[lane], lane, "the address register")))
}

func (w *wave) read(into *vector, cf *isa.CF, b *isa.Bundle, src isa.Src, lanes laneMask) {
	var from *vector
	previous := &w.results[w.bundle&1^1]
	switch sel := src.Sel; {
	case sel.IsGPR() && !src.Rel:
		from = &w.gpr(int(sel), 0)[src.Chan]
	case sel == isa.PV:
		from = &previous[src.Chan]
	case sel == isa.PS:
		from = &previous[isa.Trans]
	case sel == isa.Queue || sel == isa.QueuePop:
		from = &w.queue[0]
	}
	for lane := range lanes.all() {
		var x word
		switch {
		case from != nil:
			x = from[lane]
		case src.Sel.IsGPR():
			x = w.gpr(int(src.Sel)+w.offset(true, lane), lane)[src.Chan][lane]
		default:
			x = w.constant(cf, b, src, lane)
		}
		if src.Abs {
			x = word{Bits: x.Bits &^ signBit, Poison: x.Poison &^ signBit}
		}
		if src.Neg {
			x.Bits ^= signBit
		}
		into[lane] = x
	}
}

func (w *wave) constant(cf *isa.CF, b *isa.Bundle, src isa.Src, lane int) word {
	const window, constantSize = 2 * isa.ConstantLine, 16
	// Waves are numbered far apart and over two engines, so that code which drops either number fails.
	id := uint32(w.first / w.chip.WaveSize())
	switch sel := src.Sel; {
	case sel == isa.Literal:
		return word{Bits: b.Literals[src.Chan]}
	case sel == isa.WaveID:
		return word{Bits: id/2*13 + 1}
	case sel == isa.EngineID:
		return word{Bits: id % 2}
	case sel.IsCached():
		lock, n := cf.Locks[(sel-isa.KC0)/window], int(sel-isa.KC0)%window+w.offset(src.Rel, lane)
		if n < 0 || n >= int(lock.Lines)*isa.ConstantLine {
			w.failf(fault.Limit, lane, "constant %d is outside the locked lines", n)
		}
		at := (int(lock.Line)*isa.ConstantLine+n)*constantSize + 4*int(src.Chan)
		return w.constantBuffer(int(lock.Buffer), lane).Load(at, 4)
	}
	bits, ok := src.Sel.Bits()
	if !ok {
		w.failf(fault.Instruction, lane, "the source %v is not emulated", src)
	}
	return word{Bits: bits}
}

func (w *wave) execute(out *vector, b *isa.Bundle, slot int, lanes laneMask) {
	in, src := &b.Slots[slot], &w.sources[slot]
	if in.Op.Has(isa.LDS) {
		out.fill(undefined, lanes)
		w.accessLDS(in.Op, src, lanes)
		return
	}
	if !in.Op.Has(isa.FloatOut) && (in.Clamp || in.Omod != 0) {
		w.failf(fault.Instruction, 0, "its result is no float, and takes no modifier")
	}
	reduces := w.set.Units(in.Op) == isa.Reduction
	for lane := range lanes.all() {
		var x word
		ok := true
		switch {
		case reduces:
			x, ok = w.reduce(in.Op, slot, lane)
		case in.Op == isa.LanesBelowHi || in.Op == isa.LanesBelowLoPlusNext:
			x = w.lanesBelow(b, slot, lane)
		default:
			x, ok = evaluate(in.Op, w.set.Family(), src[0][lane], src[1][lane], src[2][lane])
		}
		if !ok {
			w.failf(fault.Instruction, lane, "the operation is not emulated")
		}
		if in.Clamp || in.Omod != 0 {
			x = modify(x, in)
		}
		out[lane] = x
	}
}

// lanesBelow counts the bits of a half of a mask below the lane's own. The count for the low half adds the next slot's.
func (w *wave) lanesBelow(b *isa.Bundle, slot, lane int) word {
	mask, below := w.sources[slot][0][lane], uint64(lanesBelow(lane))
	if b.Slots[slot].Op == isa.LanesBelowHi {
		below >>= 32
	}
	n := whole(uint32(bits.OnesCount32(mask.Bits&uint32(below))), mask.Poison&uint32(below))
	if b.Slots[slot].Op == isa.LanesBelowHi {
		return n
	}
	if slot >= int(isa.W) || b.Slots[slot+1].Op != isa.LanesBelowHi {
		w.failf(fault.Instruction, lane, "it is only emulated with MBCNT_32HI_INT in the next slot")
	}
	high := w.lanesBelow(b, slot+1, lane)
	return whole(n.Bits+high.Bits, n.Poison|high.Poison)
}

func (w *wave) write(in *isa.ALU, result *vector, lanes laneMask) {
	if in.UpdateExec || in.UpdatePred || in.Op.Has(isa.Kill) {
		w.steer(in, result, lanes)
	}
	if in.Op == isa.MovAInt {
		w.index.fill(undefined, w.active)
	}
	for lane := range lanes.all() {
		if in.Op == isa.MovAInt {
			w.index[lane] = result[lane]
		}
		if in.Write {
			w.gpr(int(in.Dst)+w.offset(in.Rel, lane), lane)[in.Chan][lane] = result[lane]
		}
	}
}

// steer applies a predicate, whose result is 0 where it holds, or a kill, whose result is not.
func (w *wave) steer(in *isa.ALU, result *vector, lanes laneMask) {
	var zero laneMask
	for lane := range lanes.all() {
		// A pixel that only helps its quad may branch on anything.
		if w.valid.has(lane) {
			w.defined(result[lane], lane, "the condition")
		}
		if result[lane].Bits == 0 {
			zero |= 1 << lane
		}
	}
	if in.UpdatePred {
		w.predicate = w.predicate&^lanes | zero
	}
	if in.UpdateExec {
		w.staying = w.staying&^lanes | zero
	}
	if in.Op.Has(isa.Kill) {
		if w.needs.Stage == config.Pixel && !w.needs.Kills {
			w.failf(fault.Limit, 0, "the shader does not declare that it kills pixels")
		}
		w.valid &^= lanes &^ zero
	}
}
