package machine

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/memory"
)

const gdsSize = 64 << 10

// globalShare is the global data share, with the semaphores and barriers of the global wave sync.
type globalShare struct {
	data      *memory.Region
	streamOut [16]uint64
	resources [64]struct{ counter, waiting, generation int }
}

func (d *dispatch) globalShare() *globalShare {
	if d.needOrder(); d.gds == nil {
		d.gds = &globalShare{data: memory.NewRegion("GDS", gdsSize)}
	}
	return d.gds
}

// bindWaveSync returns the instructions of the global wave sync. Workgroups run one after another,
// so a wave that waits for a later one waits for ever.
func (k *Kernel) bindWaveSync(in *isa.Inst) action {
	return func(w *wave) {
		r := &w.globalShare().resources[(w.m0()>>16+uint32(in.Imm))%64]
		var operand int
		if regs := w.addressLanes(in.Src[0]); len(regs) > 0 {
			operand = int(regs[0].bits[lowest(w.exec)] & 0xffff)
		}
		switch in.Op {
		case isa.DsGwsInit:
			r.counter = operand
		case isa.DsGwsSemaV:
			r.counter++
		case isa.DsGwsSemaBr:
			r.counter += operand
		case isa.DsGwsSemaReleaseAll:
			r.counter = r.waiting
		case isa.DsGwsSemaP:
			r.waiting++
			w.block(func() bool {
				if r.counter == 0 {
					return false
				}
				r.counter, r.waiting = r.counter-1, r.waiting-1
				return true
			})
		case isa.DsGwsBarrier:
			generation := r.generation
			if r.counter--; r.counter < 0 {
				r.counter, r.generation = operand, generation+1
			}
			w.block(func() bool { return r.generation != generation })
		}
		w.issueShared(in)
	}
}

// orderedCount adds to a counter in GDS, or swaps it. Waves run in order anyway.
func (w *wave) orderedCount(in *isa.Inst) {
	gds, at := w.globalShare().data, int(w.m0()>>16&^3+uint32(in.Imm)&0xfc)%gdsSize
	old, operand := gds.Load(at, 4), word{}
	if w.exec != 0 {
		operand.Bits = w.addressLanes(in.Src[0])[0].bits[lowest(w.exec)]
	}
	if swaps := in.Imm>>12&1 != 0; !swaps {
		operand.Bits += old.Bits
	}
	gds.Store(at, 4, operand)
	w.broadcast(in.Dst[0], old)
	w.issueShared(in)
}

// streamOutCounter changes one of the geometry stage's counters, of which the first eight have 32 bits.
func (w *wave) streamOutCounter(in *isa.Inst) {
	index := in.Imm >> 2 & 15
	counter := &w.globalShare().streamOut[index]
	old, operand := *counter, uint64(w.addressLanes(in.Src[1])[0].bits[lowest(w.exec)])
	if in.Op == isa.DsSubGsRegRtn {
		operand = -operand
	}
	*counter += operand * bit(w.exec != 0)
	for i := range 1 + int(index/8) {
		w.broadcast(isa.R(in.Dst[0].Reg+isa.Reg(i), 1), value{bits: old}.dword(i))
	}
	w.issueShared(in)
}
