package machine

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/memory"
)

// The apertures through which flat addresses reach LDS and scratch. Each spans 4 GiB.
const (
	SharedAperture  = 0x1000_0000_0000_0000
	PrivateAperture = 0x2000_0000_0000_0000
)

// scratchOrigin is the address from which gfx7 and gfx8 count their flat scratch base. A wave's
// offset carries into the high half of an address near it, and no region of memory lies there.
const (
	scratchOrigin = 0x6000_0000_0000 - 0x10400
	scratchSpan   = 1 << 36
)

// ScratchBase is the start of the queue's scratch memory.
const ScratchBase = scratchOrigin + 0x10000

// ScratchResource is the first two dwords of its buffer descriptor, which say that it is swizzled.
const ScratchResource = ScratchBase | 1<<63

// startGroup returns the waves of a new workgroup.
func (d *dispatch) startGroup(id [3]uint32) []*wave {
	d.group = id
	items := 1
	for dim, size := range d.Group {
		d.shape[dim] = min(size, d.Grid[dim]-id[dim]*size)
		items *= int(d.shape[dim])
	}
	size := d.fields.WaveSize
	count := (items + size - 1) / size
	for len(d.waves) < count {
		d.waves = append(d.waves, &wave{dispatch: d, index: len(d.waves), vectors: make([]vector, d.limits.slots())})
	}
	d.lds.Undefine(0, len(d.lds.Data))
	clear(d.ldsHistory)
	d.barrier = barrier{members: count}
	d.stores.startGroup()
	for i, w := range d.waves[:count] {
		w.start(min(size, items-i*size))
	}
	d.counts.Waves += uint64(count)
	return d.waves[:count]
}

func (w *wave) start(lanes int) {
	w.current, w.ended, w.signaled, w.awaits, w.toLDS = nil, false, 0, 0, nil
	w.stamp, w.traced = w.stores.newStamp(), w.tracedLane()
	w.board.Reset(w.counters)
	w.recent.Reset(w.hazards)
	for i := range w.scalars {
		w.scalars[i] = undefinedWord
	}
	w.scalars[isa.SCC] = word{Poison: 1}
	w.undefineVectors()
	w.setScalar(isa.R(isa.Exec, 2), value{bits: uint64(firstLanes(lanes))})

	const floatMode, dx10Clamp, ieee, halfOverflow = 12, 21, 23, 26 // bits of COMPUTE_PGM_RSRC1
	rsrc1 := alu.Mode(w.fields.Rsrc1)
	w.mode = rsrc1>>floatMode&0xff | rsrc1>>halfOverflow&1*alu.HalfOverflow
	if w.chip.Gen() < chip.GFX12 {
		w.mode |= rsrc1>>dx10Clamp&1*alu.DX10Clamp | rsrc1>>ieee&1*alu.IEEE
	}

	if w.scratch != nil {
		w.scratch.Undefine(0, len(w.scratch.Data))
	}
	if w.chip.Has(chip.ArchitectedFlatScratch) && w.fields.Preloads.Has(abi.ScratchWaveOffset) {
		w.setScalar(isa.R(isa.FlatScratch, 2), value{bits: ScratchBase + w.scratchOffset()})
	}
	if w.shader != nil {
		w.loadInputs(w.shader)
	} else {
		w.preload()
	}
	w.next = w.fetch(w.entry)
}

// itemID returns the position in its workgroup of the work-item in a lane.
func (w *wave) itemID(lane int) [3]uint32 {
	n := uint32(w.index*w.fields.WaveSize + lane)
	return [3]uint32{n % w.shape[0], n / w.shape[0] % w.shape[1], n / w.shape[0] / w.shape[1]}
}

// scratchPerLane returns the bytes of scratch that each work-item has.
func (d *dispatch) scratchPerLane() uint64 {
	if !d.fields.Preloads.Has(abi.ScratchWaveOffset) {
		return 0
	}
	return (uint64(d.Scratch) + 3) &^ 3
}

// scratchOffset returns where the wave's scratch lies in the queue's. It is never 0, so that code must add it.
func (w *wave) scratchOffset() uint64 {
	const granule = 1024
	return uint64(w.index+1) * ((w.scratchPerLane()*uint64(w.fields.WaveSize))/granule + 1) * granule
}

// preload writes the registers that the descriptor asks for. LLVM asks for more than it allocates when it has
// no use for them, so that is no fault until an instruction names one.
func (w *wave) preload() {
	regs := &w.fields.Registers
	if w.chip.Has(chip.UserSGPRInit16Bug) && w.fields.WaveSize == 32 && regs.SGPRs < chip.MaxUserSGPRs {
		w.fail(fault.Limit, "the descriptor preloads %d SGPRs, and this chip needs at least 16 in wave32", regs.SGPRs)
	}
	for p := range abi.WorkItemIDX {
		switch r := regs.Of[p]; r.File {
		case abi.SGPR:
			for i, x := range w.preloadValue(p) {
				w.scalars[int(r.Index)+i] = word{Bits: x}
			}
		case abi.TTMP:
			w.scalars[isa.TTMP(int(r.Index))].Insert(r.Shift, bitsOr32(r.Bits), word{Bits: w.preloadValue(p)[0]})
		}
	}
	if w.chip.Has(chip.ArchitectedSGPRs) {
		w.scalars[isa.TTMP(8)].Insert(25, 5, word{Bits: uint32(w.index)})
		if w.fields.Preloads.Has(abi.WorkgroupIDY) && !w.fields.Preloads.Has(abi.WorkgroupIDZ) {
			w.scalars[isa.TTMP(7)] = word{Bits: w.group[1]}
		}
	}
	for i := range w.fields.PreloadedKernarg.Length {
		address := w.Kernarg + uint64(w.fields.PreloadedKernarg.Offset+i)*4
		at := w.global(0, address, 4, false)
		w.scalars[int(regs.Kernarg.Index)+i] = at.Load(at.offset, 4)
	}
	w.preloadItemIDs()
}

func bitsOr32(n uint8) uint8 { return (n-1)%32 + 1 }

func (w *wave) preloadItemIDs() {
	regs, n := w.fields.Registers.Of[abi.WorkItemIDX:], span(w.exec)
	for _, r := range regs {
		if r.File == abi.VGPR {
			clear(w.vectors[r.Index].bits[:n])
			w.vectors[r.Index].undefined &^= w.exec
		}
	}
	id := w.itemID(0)
	for lane := range n {
		for dim, r := range regs {
			if r.File == abi.VGPR {
				w.vectors[r.Index].bits[lane] |= id[dim] << r.Shift
			}
		}
		for dim := range id { // on to the next work-item
			if id[dim]++; id[dim] < w.shape[dim] {
				break
			}
			id[dim] = 0
		}
	}
}

func (w *wave) preloadValue(p abi.Preload) []uint32 {
	pair := func(x uint64) []uint32 { return []uint32{uint32(x), uint32(x >> 32)} }
	switch p {
	case abi.ScratchDescriptor:
		return w.scratchDescriptor()
	case abi.DispatchPtr:
		return pair(w.Address)
	case abi.QueuePtr:
		return pair(w.Queue)
	case abi.KernargPtr:
		return pair(w.Kernarg)
	case abi.DispatchID:
		return pair(w.ID)
	case abi.FlatScratchInit:
		if w.chip.Gen() < chip.GFX9 {
			return []uint32{uint32(ScratchBase - scratchOrigin), uint32(w.scratchPerLane())}
		}
		return pair(ScratchBase)
	case abi.PrivateSegmentSize:
		return []uint32{(w.Scratch + 3) &^ 3}
	case abi.WorkgroupInfo:
		return []uint32{uint32(bit(w.index == 0))<<31 | uint32(w.barrier.members)}
	case abi.ScratchWaveOffset:
		return []uint32{uint32(w.scratchOffset())}
	}
	return []uint32{w.group[p-abi.WorkgroupIDX]}
}

// scratchDescriptor returns the buffer resource that the runtime keeps for a queue's scratch:
// swizzled in dwords across the lanes of a wave64, with the lane number added to the index.
func (w *wave) scratchDescriptor() []uint32 {
	const addLane, stride64, dwordElements, rawChecks = 1 << 23, 3 << 21, 1 << 19, 2 << 28
	flags := uint32(addLane | stride64)
	if w.chip.Gen() < chip.GFX9 {
		flags |= dwordElements
	}
	if w.chip.Gen() >= chip.GFX10 {
		flags |= rawChecks
	}
	if w.fields.WaveSize == 32 {
		flags -= 1 << 21
	}
	return []uint32{ScratchResource & 0xffffffff, ScratchResource >> 32, ^uint32(0), flags}
}

// privateRegion returns the wave's scratch, one lane's after another's. The swizzle
// of the hardware shows only in how addresses are worked out.
func (w *wave) privateRegion() *memory.Region {
	if w.scratch == nil {
		w.scratch = memory.NewRegion("scratch", int(w.scratchPerLane())*w.fields.WaveSize)
		w.scratch.Undefine(0, len(w.scratch.Data))
	}
	return w.scratch
}
