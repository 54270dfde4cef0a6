package inflight

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// Counter is a hardware counter of outstanding operations, by gfx12's name. Older
// generations have fewer, and count several streams on one.
type Counter uint8

// The counters.
const (
	LoadCount Counter = iota // vmcnt
	StoreCount
	DSCount // lgkmcnt
	KMCount
	ExportCount
	SampleCount
	numCounters
)

// Stream is a class of operations whose order of completion is known, or known to be open.
type Stream uint8

// The streams.
const (
	NoStream Stream = iota
	Load
	Store
	LDS
	GDS
	Scalar
	Message
	// Sample is a load through a sampler. Before gfx12 it counts in order with the other loads, but
	// may write its result out of order with them.
	Sample
	ParameterLoad
	// StoreData is the reading of a store's data from VGPRs, which gfx6 counts on expcnt. It and the
	// exports only read their registers.
	StoreData
	ExportColor
	ExportPosition
	ExportParameter
	// SplitGlobal and SplitLDS are the halves of a flat access that reaches both kinds of
	// memory, before gfx10.
	SplitGlobal
	SplitLDS
	numStreams
)

func (s Stream) ordered() bool { return s != Scalar && s != Message && s < SplitGlobal }

func (s Stream) onlyReads() bool { return s >= StoreData && s <= ExportParameter }

// Layout is how a generation counts.
type Layout struct {
	gen     chip.Gen
	counter [numStreams]Counter
	// largest is a counter's capacity. The hardware stalls rather than count past it.
	largest [numCounters]uint32
}

// NewLayout returns the counters of a generation.
func NewLayout(gen chip.Gen) *Layout {
	l := &Layout{
		gen: gen,
		counter: [...]Counter{
			Load: LoadCount, Store: StoreCount, LDS: DSCount, GDS: DSCount, Scalar: KMCount, Message: KMCount,
			StoreData: ExportCount, SplitGlobal: LoadCount, SplitLDS: DSCount,
			Sample: SampleCount, ParameterLoad: ExportCount, ExportColor: ExportCount, ExportPosition: ExportCount, ExportParameter: ExportCount,
		},
		largest: [...]uint32{LoadCount: 63, StoreCount: 63, DSCount: 63, KMCount: 31, ExportCount: 7, SampleCount: 63},
	}
	if gen < chip.GFX12 {
		l.counter[Scalar], l.counter[Message] = DSCount, DSCount
	}
	if gen < chip.GFX10 {
		l.largest[DSCount] = 15
	}
	if gen < chip.GFX9 {
		l.largest[LoadCount] = 15
	}
	return l
}

func (l *Layout) name(c Counter) string {
	if l.gen >= chip.GFX12 {
		return [...]string{"loadcnt", "storecnt", "dscnt", "kmcnt", "expcnt", "samplecnt"}[c]
	}
	return [...]string{"vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "expcnt"}[c]
}

// Wait stalls until a counter is at most Count.
type Wait struct {
	Counter Counter
	Count   uint32
}

// Waits returns what in waits for, and whether it is a wait at all.
func Waits(in *isa.Inst, gen chip.Gen) ([]Wait, bool) {
	imm := uint32(uint16(in.Imm))
	switch in.Op {
	case isa.SWaitcnt:
		return packedWaits(imm, gen), true
	case isa.SWaitcntVmcnt, isa.SWaitLoadcnt:
		return []Wait{{LoadCount, imm & 63}}, true
	case isa.SWaitcntVscnt, isa.SWaitStorecnt:
		return []Wait{{StoreCount, imm & 63}}, true
	case isa.SWaitcntLgkmcnt, isa.SWaitDscnt:
		return []Wait{{DSCount, imm & 63}}, true
	case isa.SWaitcntExpcnt, isa.SWaitExpcnt:
		return []Wait{{ExportCount, imm & 7}}, true
	case isa.SWaitKmcnt:
		return []Wait{{KMCount, imm & 31}}, true
	case isa.SWaitLoadcntDscnt:
		return []Wait{{LoadCount, imm >> 8 & 63}, {DSCount, imm & 63}}, true
	case isa.SWaitStorecntDscnt:
		return []Wait{{StoreCount, imm >> 8 & 63}, {DSCount, imm & 63}}, true
	case isa.SWaitIdle:
		return everything(), true
	case isa.SWaitSamplecnt:
		return []Wait{{SampleCount, imm & 63}}, true
	case isa.SWaitBvhcnt:
		return nil, true
	}
	return nil, false
}

func everything() []Wait {
	return []Wait{{LoadCount, 0}, {StoreCount, 0}, {DSCount, 0}, {KMCount, 0}, {ExportCount, 0}, {SampleCount, 0}}
}

func packedWaits(imm uint32, gen chip.Gen) []Wait {
	vm, exp, lgkm := imm&15, imm>>4&7, imm>>8&15
	switch gen {
	case chip.GFX9:
		vm |= imm >> 14 << 4
	case chip.GFX10:
		vm, lgkm = vm|imm>>14<<4, imm>>8&63
	case chip.GFX11:
		vm, exp, lgkm = imm>>10, imm&7, imm>>4&63
	case chip.GFX12: // where the old instruction waits for all, whatever its operand
		return everything()
	}
	return []Wait{{LoadCount, vm}, {ExportCount, exp}, {DSCount, lgkm}}
}
