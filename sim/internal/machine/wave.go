package machine

import (
	"math/bits"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/hazard"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/memory"
)

type word = memory.Word

// undefinedWord is what a register holds before its first write.
var undefinedWord = word{Bits: 0xCDCDCDCD, Poison: ^uint32(0)}

// value is up to 64 bits, with a mask of those that are undefined.
type value struct{ bits, poison uint64 }

func join(lo, hi word) value {
	return value{uint64(lo.Bits) | uint64(hi.Bits)<<32, uint64(lo.Poison) | uint64(hi.Poison)<<32}
}

func (v value) dword(i int) word {
	return word{Bits: uint32(v.bits >> (32 * i)), Poison: uint32(v.poison >> (32 * i))}
}

// vector is one dword for each lane.
type vector struct {
	bits alu.Lanes
	// undefined has the lanes with any undefined bit. Only for those is poison kept up.
	undefined alu.LaneMask
	poison    alu.Lanes
}

func (v *vector) at(lane int) word {
	lane &= alu.MaxLanes - 1
	return word{Bits: v.bits[lane], Poison: v.poison[lane] & -uint32(v.undefined>>lane&1)}
}

func (v *vector) set(lane int, w word) {
	lane &= alu.MaxLanes - 1
	v.bits[lane] = w.Bits
	v.undefined &^= 1 << lane
	if w.Poison != 0 {
		v.poison[lane] = w.Poison
		v.undefined |= 1 << lane
	}
}

// fill sets the first n lanes.
func (v *vector) fill(n int, w word) {
	fillLanes(v.bits[:n], w.Bits)
	v.undefined = 0
	if w.Poison != 0 {
		fillLanes(v.poison[:n], w.Poison)
		v.undefined = firstLanes(n)
	}
}

func fillLanes(lanes []uint32, x uint32) {
	four := [4]uint32{x, x, x, x}
	for ; len(lanes) >= 8; lanes = lanes[8:] {
		*(*[4]uint32)(lanes), *(*[4]uint32)(lanes[4:]) = four, four
	}
	for i := range lanes {
		lanes[i] = x
	}
}

// merge copies the given lanes of src.
func (v *vector) merge(src *vector, lanes alu.LaneMask) {
	if lanes&(lanes+1) == 0 {
		copy(v.bits[:], src.bits[:span(lanes)])
	} else {
		for m := lanes; m != 0; m &= m - 1 {
			v.bits[lowest(m)] = src.bits[lowest(m)]
		}
	}
	for m := lanes & src.undefined; m != 0; m &= m - 1 {
		v.poison[lowest(m)] = src.poison[lowest(m)]
	}
	v.undefined = v.undefined&^lanes | src.undefined&lanes
}

func firstLanes(n int) alu.LaneMask { return 1<<n - 1 }

func lowest(m alu.LaneMask) int { return bits.TrailingZeros64(uint64(m)) & (alu.MaxLanes - 1) }

// span returns the number of lanes up to the last one in m.
func span(m alu.LaneMask) int { return bits.Len64(uint64(m)) }

// wave is one wavefront.
type wave struct {
	*dispatch
	index  int // within the workgroup
	traced int // a lane, or noLane

	current, next *step
	ended, yields bool
	// signaled and awaits are numbers of barriers.
	signaled, awaits int
	released         func() bool // ends any other wait

	exec    alu.LaneMask // a copy of EXEC
	mode    alu.Mode
	scalars [isa.VGPR0]word
	vectors []vector // VGPRs, then AGPRs
	scratch *memory.Region

	board  inflight.Board
	recent hazard.State
	// toLDS lists the loads to LDS that may be outstanding.
	toLDS []ldsTransfer
	stamp storeStamp
}

// scalar returns a scalar operand of up to 64 bits, which has been through Kernel.resolve.
func (w *wave) scalar(o isa.Operand) value {
	switch {
	case o.Kind != isa.Register:
		return value{bits: o.Bits}
	case o.Reg == isa.VCCZ:
		return w.isZero(isa.VCC)
	case o.Reg == isa.ExecZ:
		return w.isZero(isa.Exec)
	case o.Size > 1 && o.Reg != isa.SCC:
		return join(w.scalars[uint8(o.Reg)], w.scalars[uint8(o.Reg+1)])
	}
	return join(w.scalars[uint8(o.Reg)], word{})
}

func (w *wave) isZero(mask isa.Reg) value {
	v := w.scalar(w.laneMask(mask))
	if v.bits&^v.poison != 0 {
		return value{}
	}
	return value{bit(v.bits == 0), bit(v.poison != 0)}
}

// laneMask returns the operand for a lane mask that starts at r.
func (k *Kernel) laneMask(r isa.Reg) isa.Operand { return isa.R(r, k.fields.WaveSize/32) }

// setScalar writes a result of up to 64 bits, unless o is no register.
func (w *wave) setScalar(o isa.Operand, v value) {
	if o.Kind != isa.Register {
		return
	}
	w.scalars[uint8(o.Reg)] = v.dword(0)
	if o.Size > 1 {
		w.scalars[uint8(o.Reg+1)] = v.dword(1)
	}
	if o.Reg == isa.Exec || o.Reg == isa.ExecHi {
		exec := w.scalar(w.laneMask(isa.Exec))
		if exec.poison != 0 {
			w.failAt(lowest(alu.LaneMask(exec.poison)), 0, fault.Poison, "whether the work-item runs depends on an undefined value")
		}
		w.exec = alu.LaneMask(exec.bits)
	}
}

// defined returns the bits of a scalar operand that must have no poison.
func (w *wave) defined(o isa.Operand, role string) uint64 {
	v := w.scalar(o)
	if v.poison != 0 {
		w.fail(fault.Poison, "%s, the %s, is undefined", o.Reg.AppendText(nil, int(o.Size)), role)
	}
	return v.bits
}

func (w *wave) m0() uint32 { return uint32(w.defined(isa.R(isa.M0, 1), "implicit operand")) }

func (w *wave) undefineVectors() {
	w.vectors[0].fill(w.fields.WaveSize, undefinedWord)
	for done := 1; done < len(w.vectors); done *= 2 {
		copy(w.vectors[done:], w.vectors[:done])
	}
}

// broadcast writes x to the active lanes of a register.
func (w *wave) broadcast(dst isa.Operand, x word) {
	w.trial[0].fill(span(w.exec), x)
	w.vectorsOf(dst)[0].merge(&w.trial[0], w.exec)
}

// vectorsOf returns the registers of a vector operand, which are none if it is absent.
func (w *wave) vectorsOf(o isa.Operand) []vector {
	if !o.IsVector() {
		return nil
	}
	return w.vectors[w.limits.slot(o.Reg):][:o.Size]
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
