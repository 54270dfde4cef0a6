package machine

import (
	"fmt"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/memory"
	"github.com/wavec/wavec/sim/internal/texture"
)

// place is where an access lands. Without a Region it is out of a buffer's range: it
// reads zeros and writes nothing.
type place struct {
	*memory.Region
	offset int
}

// global returns the place of size bytes of global memory. A load that starts in a region may
// run on to the next multiple of its size, as compilers widen loads that cannot leave a page.
func (w *wave) global(lane int, address uint64, size int, writes bool) place {
	r := w.lastRegion
	if r == nil || !r.Holds(address, size) {
		r = w.space.Find(address, 1)
		if r == nil || !r.Holds(address, size) && (writes || !padded(address-r.Base, size, len(r.Data))) {
			w.failAt(lane, address, fault.Address, "%d bytes at %#x %s", size, address, w.describe(address))
		}
		w.lastRegion = r
	}
	if writes && r.ReadOnly {
		w.failAt(lane, address, fault.Address, "a store to %#x, in %s, which is read-only", address, r.Name)
	}
	if w.claims != nil {
		w.claim(r, int(address-r.Base), size, writes)
	}
	return place{r, int(address - r.Base)}
}

func padded(offset uint64, size, length int) bool {
	unit := 4
	for unit < size {
		unit *= 2
	}
	return offset < uint64(length) && int(offset)+size <= (length+unit-1)/unit*unit
}

func (w *wave) describe(address uint64) string {
	if r := w.space.Near(address); r != nil {
		return fmt.Sprintf("lie at offset %d of %s, which has %d bytes", int64(address-r.Base), r.Name, len(r.Data))
	}
	return "are not mapped"
}

// local returns the place of size bytes of LDS.
func (w *wave) local(lane int, address uint32, size int, writes bool) place {
	have := len(w.lds.Data)
	if !w.lds.Holds(uint64(address), size) && (writes || !padded(uint64(address), size, have)) {
		w.failAt(lane, uint64(address), fault.Limit, "%d bytes at LDS address %#x, and the workgroup has %d", size, address, have)
	}
	if w.boundedByM0() && uint64(address)+uint64(size) > uint64(w.m0()) {
		w.failAt(lane, uint64(address), fault.Limit, "%d bytes at LDS address %#x, and m0 limits LDS to %d", size, address, w.m0())
	}
	for _, t := range w.toLDS {
		if address < t.end && t.start < address+uint32(size) && !w.board.Done(t.ticket) && !w.current.LoadsToLDS() {
			w.failAt(lane, uint64(address), fault.Wait, "a load to LDS address %#x may be outstanding; it needs %s", address, w.board.Remedy(t.ticket))
		}
	}
	if w.ldsHistory != nil {
		w.detectRaces(lane, address, size, writes)
	}
	return place{w.lds, int(address)}
}

// boundedByM0 reports whether M0 limits the current access to LDS. It does not where it gives the address. The
// manuals have it limit flat accesses too, but LLVM never sets it for them, so there only a defined value counts.
func (w *wave) boundedByM0() bool {
	in := w.current
	return w.chip.Has(chip.LDSNeedsM0) && !in.Info.Has(isa.ReadsM0) && !in.LoadsToLDS() &&
		(in.Info.Format != isa.FLAT || w.scalars[isa.M0].Poison == 0)
}

// ldsTransfer is a load from global memory to a range of LDS.
type ldsTransfer struct {
	start, end uint32
	ticket     inflight.Ticket
}

// private returns the place of size bytes of a work-item's scratch.
func (w *wave) private(lane int, offset uint64, size int, writes bool) place {
	have := w.scratchPerLane()
	if offset >= have || offset+uint64(size) > have && (writes || !padded(offset, size, int(have))) {
		w.failAt(lane, offset, fault.Limit, "%d bytes at scratch address %#x, and a work-item has %d", size, offset, have)
	}
	if w.chip.Gen() < chip.GFX9 {
		w.needAligned(lane, offset, min(size, 4))
	}
	return place{w.privateRegion(), lane*int(have) + int(offset)}
}

func (w *wave) needAligned(lane int, address uint64, alignment int) {
	if address&uint64(alignment-1) != 0 {
		w.failAt(lane, address, fault.Address, "%#x is not aligned to %d bytes", address, alignment)
	}
}

// needFlatScratch checks that FLAT_SCRATCH describes this wave's scratch.
func (w *wave) needFlatScratch() {
	want := ScratchBase + w.scratchOffset()
	if w.chip.Gen() < chip.GFX9 {
		want = (want-scratchOrigin)>>8<<32 | w.scratchPerLane()
	}
	if have := w.defined(isa.R(isa.FlatScratch, 2), "base of scratch"); have != want {
		w.fail(fault.Address, "flat_scratch is %#x, and this wave's scratch needs %#x", have, want)
	}
}

// swizzled returns the place of an address within the queue's scratch memory, where the dwords of a wave's lanes alternate.
func (w *wave) swizzled(lane int, address uint64, size int, writes bool) place {
	offset, lanes := address-ScratchBase-w.scratchOffset(), uint64(w.fields.WaveSize)
	if offset >= scratchSpan || offset/4%lanes != uint64(lane) {
		w.failAt(lane, address, fault.Limit, "%#x is not in the work-item's own scratch", address)
	}
	return w.private(lane, offset/4/lanes*4+offset%4, size, writes)
}

// resource is a buffer descriptor.
type resource struct {
	base, stride, records uint64
	// elementSize is 0 unless the buffer is swizzled.
	elementSize, indexStride uint64
	addsLane                 bool
	rangeCheck               uint64 // from gfx10 on
	format                   uint32
	selectors                texture.Selectors
}

func (w *wave) resource(o isa.Operand) resource {
	const role = "buffer descriptor"
	lo, hi := w.defined(isa.R(o.Reg, 2), role), w.defined(isa.R(o.Reg+2, 2), role)
	flags := hi >> 32
	r := resource{
		base: lo & (1<<48 - 1), stride: lo >> 48 & 0x3fff, records: hi & 0xffffffff,
		indexStride: 8 << (flags >> 21 & 3), addsLane: flags>>23&1 != 0, rangeCheck: flags >> 28 & 3,
		format: uint32(flags >> 12 & 0x7f), selectors: texture.Selectors(flags & 0xfff),
	}
	if gen := w.chip.Gen(); gen < chip.GFX10 { // which has the number format below the data format
		r.format = r.format>>3 | r.format&7<<4
	} else if gen >= chip.GFX11 {
		r.format &= 0x3f
	}
	switch gen := w.chip.Gen(); {
	case gen >= chip.GFX11 && lo>>62 != 0:
		r.elementSize = 2 << (lo >> 62)
	case lo>>63 == 0:
	case gen >= chip.GFX9:
		r.elementSize = 4
	default:
		r.elementSize = 2 << (flags >> 19 & 3)
	}
	return r
}

// bufferAddress is what an access adds to a buffer's base.
type bufferAddress struct {
	index, offset, scalarOffset uint64
	indexed                     bool
}

func (r *resource) address(a bufferAddress) uint64 {
	if r.elementSize == 0 {
		return r.base + a.scalarOffset + a.index*r.stride + a.offset
	}
	line := a.index/r.indexStride*r.stride + a.offset/r.elementSize*r.elementSize
	return r.base + a.scalarOffset + line*r.indexStride + a.index%r.indexStride*r.elementSize + a.offset%r.elementSize
}

func (r *resource) inRange(a bufferAddress, size uint64, gen chip.Gen) bool {
	const structured, indexOnly, unchecked, raw = 0, 1, 2, 3
	check := r.rangeCheck
	switch {
	case gen >= chip.GFX10:
	case r.addsLane && !a.indexed:
		check = unchecked
	case gen == chip.GFX8 && r.elementSize == 0: // which counts bytes, whatever the stride
		return a.index*r.stride+a.offset+a.scalarOffset+size <= r.records
	case r.stride != 0 && a.indexed:
		check = indexOnly
	default:
		check = raw
	}
	switch {
	case check == unchecked:
		return r.records != 0
	case check == indexOnly:
		return a.index < r.records
	case check == structured || r.elementSize != 0 && r.stride != 0:
		return a.index < r.records && a.offset+size <= r.stride
	}
	return a.offset+a.scalarOffset+size <= r.records
}

// storeStamp stands for one wave between two barriers. Its low four bits are zero.
type storeStamp uint64

// storeLog remembers who last stored to each dword of global memory. The scalar cache does not see
// vector stores, so a scalar load of bytes that a store is known to precede gets undefined data.
type storeLog struct {
	// stamps has, for each dword, a stamp and a mask of the bytes written.
	stamps map[*memory.Region][]storeStamp
	// Stamps from group on belong to this workgroup, and those before phase precede its last barrier.
	last, group, phase storeStamp

	recentRegion *memory.Region
	recent       []storeStamp
}

func (l *storeLog) newStamp() storeStamp {
	l.last += 16
	return l.last
}

func (l *storeLog) startGroup() { l.startPhase(); l.group = l.phase }

func (l *storeLog) startPhase() { l.phase = l.newStamp() }

func (l *storeLog) record(at place, size int, by storeStamp) {
	if at.Region != l.recentRegion {
		if l.stamps == nil {
			l.stamps = map[*memory.Region][]storeStamp{}
		}
		if l.stamps[at.Region] == nil {
			l.stamps[at.Region] = make([]storeStamp, len(at.Data)/4+1)
		}
		l.recentRegion, l.recent = at.Region, l.stamps[at.Region]
	}
	for bytes, i := storeStamp(1<<size-1)<<(at.offset%4), at.offset/4; bytes != 0; bytes, i = bytes>>4, i+1 {
		if l.recent[i]&^15 != by {
			l.recent[i] = by
		}
		l.recent[i] |= bytes & 15
	}
}

// stale returns the bits of the dword that holds at which a scalar load may find out of date.
func (l *storeLog) stale(at place, reader storeStamp) (mask uint32) {
	stamps := l.stamps[at.Region]
	if at.offset/4 >= len(stamps) {
		return 0
	}
	s := stamps[at.offset/4]
	if s >= l.group && (s&^15 == reader || s < l.phase) {
		for b := range 4 {
			mask |= 0xff << (8 * b) * uint32(s>>b&1)
		}
	}
	return mask
}
