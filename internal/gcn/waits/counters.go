package waits

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// counter is one of the hardware's counts of outstanding operations, by gfx12's names.
type counter uint8

const (
	loadCnt  counter = iota // vmcnt
	storeCnt                // vscnt
	dsCnt                   // lgkmcnt
	expCnt
	kmCnt
	sampleCnt
	bvhCnt
	numCounters
)

// counts says how far each counter must fall.
type counts [8]uint8

// none is the count that waits for nothing, and the age of what is not outstanding.
const none = 0xff

func noWait() counts { return counts{none, none, none, none, none, none, none, none} }

// queue is a kind of operation. Those of one queue share a counter, and finish
// in the order of their issue unless the queue is unordered.
type queue uint8

const (
	loads queue = iota
	stores
	samples
	rays
	lds
	storeData // on gfx6, a store's reading of its data

	flatLoads // the first of the unordered ones
	flatStores
	flatLDS
	invalidations
	writeBacks
	gds
	scalars // and messages
	exportData
	ldsParams
	numQueues
)

func (q queue) ordered() bool { return q < flatLoads }

// readsLate reports whether q's operations read their registers after issue, rather than write them.
func (q queue) readsLate() bool { return q == storeData || q == exportData }

// model is what a chip's counters are like.
type model struct {
	chip    *chip.GCN
	set     isa.Set
	counter [numQueues]counter
	limit   counts // the greatest count that still waits
}

func modelOf(c *chip.GCN) model {
	m := model{chip: c, set: isa.For(c), counter: [numQueues]counter{
		stores: storeCnt, flatStores: storeCnt, writeBacks: storeCnt, samples: sampleCnt, rays: bvhCnt,
		lds: dsCnt, flatLDS: dsCnt, gds: dsCnt, scalars: kmCnt, storeData: expCnt, exportData: expCnt, ldsParams: expCnt,
	}}
	m.limit = counts{loadCnt: 62, storeCnt: 62, dsCnt: 62, expCnt: 6, kmCnt: 30, sampleCnt: 62, bvhCnt: 6}
	if m.split() {
		return m
	}
	most := m.set.MaxWaitcnt()
	m.limit[loadCnt], m.limit[dsCnt] = uint8(most.VM-1), uint8(most.LGKM-1)
	m.counter[samples], m.counter[rays], m.counter[scalars] = loadCnt, loadCnt, dsCnt
	if !c.Has(chip.Vscnt) {
		m.counter[stores], m.counter[flatStores], m.counter[writeBacks] = loadCnt, loadCnt, loadCnt
	}
	return m
}

// split reports whether each counter has a wait instruction of its own.
func (m *model) split() bool { return m.chip.Gen() >= chip.GFX12 }

// inStep reports whether the operations of two ordered queues finish in the order of their issue.
func (m *model) inStep(a, b queue) bool {
	return a.ordered() && b.ordered() && m.counter[a] == m.counter[b]
}

// queuesOf returns the queues that a code.Wait names, as a set.
func queuesOf(events code.Events) (set uint32) {
	if events&code.VectorLoads != 0 {
		set |= 1<<loads | 1<<flatLoads | 1<<samples | 1<<rays | 1<<invalidations
	}
	if events&code.VectorStores != 0 {
		set |= 1<<stores | 1<<flatStores | 1<<writeBacks
	}
	if events&code.LDSAccesses != 0 {
		set |= 1<<lds | 1<<flatLDS | 1<<gds
	}
	if events&code.ScalarLoads != 0 {
		set |= 1 << scalars
	}
	return set
}

var splitWaits = [numCounters]isa.Op{
	loadCnt: isa.SWaitLoadcnt, storeCnt: isa.SWaitStorecnt, dsCnt: isa.SWaitDscnt, expCnt: isa.SWaitExpcnt,
	kmCnt: isa.SWaitKmcnt, sampleCnt: isa.SWaitSamplecnt, bvhCnt: isa.SWaitBvhcnt,
}

// emit inserts the instructions that wait for w.
func (m *model) emit(e *code.Editor, at uint32, w counts) {
	if !m.split() {
		if w[loadCnt]&w[expCnt]&w[dsCnt] != none {
			e.Insert(at, isa.Inst{Op: isa.SWaitcnt, Imm: m.set.PackWaitcnt(isa.Waitcnt{VM: int(w[loadCnt]), Exp: int(w[expCnt]), LGKM: int(w[dsCnt])})})
		}
		if w[storeCnt] != none {
			e.Insert(at, isa.Inst{Op: isa.SWaitcntVscnt, Src: [4]isa.Operand{isa.R(isa.Null, 1)}, Imm: int32(w[storeCnt])})
		}
		return
	}
	for c, op := range splitWaits {
		switch {
		case w[c] == none:
		case counter(c) < dsCnt && w[dsCnt] != none:
			op = [...]isa.Op{loadCnt: isa.SWaitLoadcntDscnt, storeCnt: isa.SWaitStorecntDscnt}[c]
			e.Insert(at, isa.Inst{Op: op, Imm: int32(w[c])<<8 | int32(w[dsCnt])})
			w[dsCnt] = none
		default:
			e.Insert(at, isa.Inst{Op: op, Imm: int32(w[c])})
		}
	}
}

// awaited returns what an instruction that the program already has waits for.
func (m *model) awaited(in *isa.Inst) counts {
	w := noWait()
	set := func(c counter, n int) {
		if n <= int(m.limit[c]) {
			w[c] = uint8(n)
		}
	}
	switch imm := int(uint16(in.Imm)); in.Op {
	case isa.SWaitcnt:
		if n := m.set.UnpackWaitcnt(in.Imm); !m.split() {
			set(loadCnt, n.VM)
			set(expCnt, n.Exp)
			set(dsCnt, n.LGKM)
		}
	case isa.SWaitcntVscnt:
		if in.Src[0].Reg == isa.Null {
			set(storeCnt, imm)
		}
	case isa.SWaitLoadcntDscnt:
		set(loadCnt, imm>>8)
		set(dsCnt, imm&0xff)
	case isa.SWaitStorecntDscnt:
		set(storeCnt, imm>>8)
		set(dsCnt, imm&0xff)
	default:
		for c, op := range splitWaits {
			if in.Op == op {
				set(counter(c), imm)
			}
		}
	}
	return w
}
