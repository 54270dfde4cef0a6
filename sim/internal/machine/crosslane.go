package machine

import (
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/inflight"
)

const noLane = -1

// laneMoves is a permutation of lanes, as DPP and its relatives make.
type laneMoves struct {
	from    [alu.MaxLanes]int8
	enabled alu.LaneMask
	// readsInactive lets a lane read from one that EXEC has turned off. readsZero gives
	// zero to a lane that has nothing to read, which otherwise keeps its old value.
	readsInactive, readsZero bool
}

func newLaneMoves(from func(lane int) int) *laneMoves {
	m := &laneMoves{enabled: ^alu.LaneMask(0)}
	for lane := range m.from {
		m.from[lane] = int8(from(lane))
	}
	return m
}

func (m *laneMoves) canRead(lane int, exec alu.LaneMask) bool {
	return m.from[lane] != noLane && (m.readsInactive || exec.Has(int(m.from[lane])))
}

// written returns the lanes that get a result.
func (m *laneMoves) written(exec alu.LaneMask) alu.LaneMask {
	lanes := exec & m.enabled
	for lane := range span(lanes) {
		if !m.readsZero && !m.canRead(lane, exec) {
			lanes &^= 1 << lane
		}
	}
	return lanes
}

func (m *laneMoves) gather(dst, src *vector, exec alu.LaneMask) {
	dst.undefined = 0
	for lane := range span(exec) {
		var x word
		if m.canRead(lane, exec) {
			x = src.at(int(m.from[lane]))
		}
		dst.set(lane, x)
	}
}

// move writes a permutation of src to dst.
func (w *wave) move(dst, src isa.Operand, m *laneMoves) {
	m.gather(&w.trial[0], &w.vectorsOf(src)[0], w.exec)
	w.vectorsOf(dst)[0].merge(&w.trial[0], m.written(w.exec))
}

// dpp returns the permutation of an instruction's first source, or nil.
func (k *Kernel) dpp(in *isa.Inst) (m *laneMoves) {
	c := in.Control
	switch in.Form {
	case isa.DPP8, isa.LongDPP8:
		m = newLaneMoves(func(lane int) int { return lane&^7 | int(c.Get(isa.LaneSel)>>(lane&7*3)&7) })
		m.readsZero = true
	case isa.DPP, isa.LongDPP:
		m = newLaneMoves(func(lane int) int { return dppSource(int(c.Get(isa.DPPCtrl)), lane) })
		m.readsZero = in.Flags&isa.BoundCtrl != 0
		for lane := range alu.MaxLanes {
			if c.Get(isa.RowMask)>>(lane/16)&(c.Get(isa.BankMask)>>(lane/4%4))&1 == 0 {
				m.enabled &^= 1 << lane
			}
		}
	default:
		return nil
	}
	m.readsInactive = in.Flags&isa.FetchInactive != 0
	return m
}

func dppSource(control, lane int) int {
	within := func(first, size, from int) int {
		if from < first || from >= first+size {
			return noLane
		}
		return from
	}
	row, count := lane&^15, control&15
	switch control &^ 15 {
	case isa.RowShl:
		return within(row, 16, lane+count)
	case isa.RowShr:
		return within(row, 16, lane-count)
	case isa.RowRor:
		return row | (lane-count)&15
	case isa.RowShare:
		return row | count
	case isa.RowXmask:
		return lane ^ count
	}
	switch control {
	case isa.WaveShl1:
		return within(0, 64, lane+1)
	case isa.WaveRol1:
		return (lane + 1) & 63
	case isa.WaveShr1:
		return within(0, 64, lane-1)
	case isa.WaveRor1:
		return (lane - 1) & 63
	case isa.RowMirror:
		return lane ^ 15
	case isa.RowHalfMirror:
		return lane ^ 7
	case isa.RowBcast15:
		return within(0, 64, row-1)
	case isa.RowBcast31:
		return within(0, 64, lane&32-1)
	}
	return quadSource(control, lane)
}

func quadSource(selectors, lane int) int { return lane&^3 | selectors>>(lane&3*2)&3 }

// bindCrossLane returns the vector instructions that only move data, between lanes or registers.
func (k *Kernel) bindCrossLane(in *isa.Inst) action {
	dst, src := in.Dst[0], in.Src[0]
	selected := func(w *wave) int { return int(w.defined(in.Src[1], "lane number")) & (k.fields.WaveSize - 1) }
	switch in.Op {
	case isa.VNop, isa.VPipeflush, isa.VClrexcp:
		return nothing
	case isa.VReadlaneB32:
		return func(w *wave) { w.setScalar(dst, join(w.vectorsOf(src)[0].at(selected(w)), word{})) }
	case isa.VReadfirstlaneB32:
		return func(w *wave) { w.setScalar(dst, join(w.vectorsOf(src)[0].at(lowest(w.exec)), word{})) }
	case isa.VWritelaneB32:
		return func(w *wave) { w.vectorsOf(dst)[0].set(selected(w), w.scalar(src).dword(0)) }
	case isa.VSwapB32:
		return func(w *wave) { w.swap(dst, src, 0, 32, 0, 0) }
	case isa.VSwaprelB32:
		return func(w *wave) {
			from, to := w.relativeOffsets("movrelsd_2")
			w.swap(w.relative(dst, to, true), w.relative(src, from, true), 0, 32, 0, 0)
		}
	case isa.VSwapB16:
		return func(w *wave) { w.swap(dst, src, 0, 16, in.OpSel>>3&1*16, in.OpSel&1*16) }
	case isa.VPermlane16SwapB32:
		return func(w *wave) { w.swap(dst, src, 16, 32, 0, 0) }
	case isa.VPermlane32SwapB32:
		return func(w *wave) { w.swap(dst, src, 32, 32, 0, 0) }
	case isa.VPermlane64B32:
		m := newLaneMoves(func(lane int) int { return lane ^ 32 })
		m.readsInactive, m.enabled = true, alu.LaneMask(-bit(k.fields.WaveSize == 64))
		return func(w *wave) { w.move(dst, src, m) }
	case isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32:
		return func(w *wave) { w.move(dst, src, w.rowPermutation(in)) }
	}
	return nil
}

// swap exchanges a field of each lane of b with one of the lane of a that lies distance above it.
func (w *wave) swap(a, b isa.Operand, distance int, width, shiftA, shiftB uint8) {
	va, vb := &w.vectorsOf(a)[0], &w.vectorsOf(b)[0]
	insert := func(v *vector, lane int, shift uint8, field word) {
		if x := v.at(lane); w.exec.Has(lane) {
			x.Insert(shift, width, field)
			v.set(lane, x)
		}
	}
	for lane := range w.fields.WaveSize {
		if lane&distance == 0 {
			x, y := va.at(lane+distance).Extract(shiftA, width, false), vb.at(lane).Extract(shiftB, width, false)
			insert(va, lane+distance, shiftA, y)
			insert(vb, lane, shiftB, x)
		}
	}
}

func (w *wave) rowPermutation(in *isa.Inst) *laneMoves {
	across := 16 * int(bit(in.Op == isa.VPermlanex16B32 || in.Op == isa.VPermlanex16VarB32))
	m := newLaneMoves(func(lane int) int {
		var selector uint64
		if in.Src[1].IsVector() {
			selector = uint64(w.vectorsOf(in.Src[1])[0].bits[lane])
		} else {
			selector = w.defined(in.Src[1+lane/8%2], "lane selector") >> (lane % 8 * 4)
		}
		return lane&^15 ^ across | int(selector&15)
	})
	m.readsInactive, m.readsZero = in.OpSel&1 != 0, in.OpSel&2 != 0
	return m
}

// bindShuffle returns the LDS instructions that exchange data between lanes and touch no memory.
func (k *Kernel) bindShuffle(in *isa.Inst) action {
	dst, offset := in.Dst[0], int(uint16(in.Imm))
	// gfx10 and gfx11 treat a wave64 as two halves.
	reach := k.fields.WaveSize - 1
	if gen := k.chip.Gen(); gen == chip.GFX10 || gen == chip.GFX11 {
		reach = 31
	}
	addressed := func(w *wave, lane int) int {
		return lane&^reach | (int(w.vectorsOf(in.Src[0])[0].bits[lane])+offset)/4&reach
	}
	var plan func(w *wave) *laneMoves
	src := in.Src[1]
	switch in.Op {
	case isa.DsSwizzleB32:
		m := newLaneMoves(func(lane int) int { return swizzleSource(offset, lane, k.chip.Gen()) })
		plan, src = func(*wave) *laneMoves { return m }, in.Src[0]
	case isa.DsBpermuteB32, isa.DsBpermuteFiB32:
		plan = func(w *wave) *laneMoves { return newLaneMoves(func(lane int) int { return addressed(w, lane) }) }
	case isa.DsPermuteB32:
		plan = func(w *wave) *laneMoves {
			m := newLaneMoves(func(int) int { return noLane })
			for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
				m.from[addressed(w, lowest(lanes))] = int8(lowest(lanes))
			}
			return m
		}
	default:
		return nil
	}
	return func(w *wave) {
		m := plan(w)
		m.readsZero, m.readsInactive = true, in.Op == isa.DsBpermuteFiB32
		lost := w.vectorsOf(in.Src[0])[0].undefined & w.exec * alu.LaneMask(bit(in.Op != isa.DsSwizzleB32))
		w.move(dst, src, m)
		for ; lost != 0; lost &= lost - 1 { // lanes whose address is undefined
			w.vectorsOf(dst)[0].set(lowest(lost), undefinedWord)
		}
		w.issue(inflight.LDS, dst)
	}
}

func swizzleSource(offset, lane int, gen chip.Gen) int {
	half, mask := lane&32, offset&31
	switch {
	case offset >= 0xe000 && gen >= chip.GFX9:
		return half | lane&mask | int(bits.Reverse8(uint8(lane&31)))>>3>>bits.OnesCount(uint(mask))
	case offset >= 0xc000 && gen >= chip.GFX9:
		rotation := offset >> 5 & 31 * (1 - offset>>10&1*2)
		return half | lane&mask | (lane+rotation)&31&^mask
	case offset >= 0x8000:
		return quadSource(offset, lane)
	}
	return half | (lane&mask | offset>>5&31) ^ offset>>10&31
}
