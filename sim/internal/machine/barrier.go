package machine

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
)

// barrier is a workgroup's barrier. A wave that has ended no longer counts.
type barrier struct{ members, arrived, completed int }

func (w *wave) end() {
	w.ended, w.yields = true, true
	w.barrier.members--
	if w.signaled > w.barrier.completed {
		w.barrier.arrived--
	}
	w.completeBarrier()
}

func (w *wave) completeBarrier() {
	b := &w.barrier
	if b.arrived == 0 || b.arrived < b.members {
		return
	}
	b.arrived = 0
	b.completed++
	w.stores.startPhase()
	for _, other := range w.waves {
		other.stamp = w.stores.newStamp()
	}
}

func (w *wave) signal() {
	if w.signaled > w.awaits {
		w.fail(fault.Barrier, "the wave signals again without having waited")
	}
	w.signaled++
	w.barrier.arrived++
	w.completeBarrier()
}

func (w *wave) waitAtBarrier() {
	w.awaits++
	w.yields = true
}

func (k *Kernel) bindBarrier(_ *step, in *isa.Inst) action {
	const workgroup = -1
	switch {
	case in.Op == isa.SBarrier:
		return func(w *wave) {
			w.signal()
			w.waitAtBarrier()
		}
	case in.Op == isa.SBarrierWait && int16(in.Imm) == workgroup:
		return (*wave).waitAtBarrier
	case int32(in.Src[0].Bits) != workgroup:
	case in.Op == isa.SBarrierSignal:
		return (*wave).signal
	case in.Op == isa.SBarrierSignalIsfirst:
		return func(w *wave) {
			w.scalars[isa.SCC] = word{Bits: uint32(bit(w.barrier.arrived == 0))}
			w.signal()
		}
	}
	return nil
}
