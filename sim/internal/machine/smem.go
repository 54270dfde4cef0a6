package machine

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/inflight"
)

func (k *Kernel) bindScalarMemory(in *isa.Inst) action {
	answer := func(of func(*wave) uint64) action {
		return func(w *wave) {
			w.setScalar(in.Dst[0], value{bits: of(w)})
			w.issue(inflight.Scalar, in.Dst[0])
		}
	}
	switch in.Op {
	case isa.SMemtime, isa.SMemrealtime:
		return answer((*wave).clock)
	case isa.SGetWaveidInWorkgroup:
		return answer(func(w *wave) uint64 { return uint64(w.index) })
	case isa.SDcacheInv, isa.SDcacheInvVol:
		return func(w *wave) { w.stores.group = w.stores.newStamp(); w.stamp = w.stores.newStamp() }
	case isa.SDcacheWb, isa.SDcacheWbVol, isa.SGl1Inv, isa.SAtcProbe, isa.SAtcProbeBuffer,
		isa.SPrefetchData, isa.SPrefetchDataPcRel, isa.SPrefetchInst, isa.SPrefetchInstPcRel, isa.SBufferPrefetchData:
		return nothing
	}
	space, typeName, _ := strings.Cut(in.Op.String(), "load_")
	size, signed := transferSize(typeName)
	if size == 0 || space == "s_scratch_" {
		return nil
	}
	return func(w *wave) {
		offset := uint64(int64(in.Imm)) + w.defined(in.Src[1], "offset")
		var at place
		have := size // the bytes that are in range; the others read as zero
		if space == "s_" {
			// The hardware drops the low bits of each part of the address, not of their sum.
			w.needAligned(0, offset, min(size, 4))
			w.needAligned(0, uint64(in.Imm), min(size, 4))
			at = w.scalarPlace(w.defined(in.Src[0], "base address")+offset, size)
		} else if r := w.resource(in.Src[0]); offset < r.records*max(r.stride, 1) {
			have = int(min(uint64(size), r.records*max(r.stride, 1)-offset))
			at = w.scalarPlace(r.base+offset, have)
		}
		for i := 0; i < size; i += 4 {
			var x word
			if n := min(size, 4); i+n <= have && at.Region != nil {
				x = at.load(i, n)
				stale := w.stores.stale(place{at.Region, at.offset + i}, w.stamp) >> (at.offset % 4 * 8)
				x = word{Bits: x.Bits&^stale | undefinedWord.Bits&stale, Poison: x.Poison | stale}.Extract(0, uint8(8*n), signed)
			}
			if in.Dst[0].IsReg() {
				w.scalars[int(in.Dst[0].Reg)+i/4] = x
			}
		}
		w.issue(inflight.Scalar, in.Dst[0])
	}
}

func (w *wave) scalarPlace(address uint64, size int) place {
	w.needAligned(0, address, min(size, 4)) // the hardware would drop the low bits
	return w.global(0, address, size, false)
}
