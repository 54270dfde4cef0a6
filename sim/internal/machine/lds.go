package machine

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/memory"
)

// ldsPart is an access at one of the addresses of a DS instruction.
type ldsPart struct {
	*access
	offset uint32
}

func (k *Kernel) bindLDS(in *isa.Inst) action {
	switch in.Op {
	case isa.DsNop:
		return nothing
	case isa.DsAppend, isa.DsConsume:
		return func(w *wave) { w.countLanes(in) }
	case isa.DsAddGsRegRtn, isa.DsSubGsRegRtn:
		return func(w *wave) { w.streamOutCounter(in) }
	case isa.DsOrderedCount:
		return func(w *wave) { w.orderedCount(in) }
	case isa.DsGwsInit, isa.DsGwsBarrier, isa.DsGwsSemaV, isa.DsGwsSemaBr, isa.DsGwsSemaP, isa.DsGwsSemaReleaseAll:
		return k.bindWaveSync(in)
	}
	if run := k.bindShuffle(in); run != nil {
		return run
	}
	parts := k.ldsParts(in)
	if parts == nil {
		return nil
	}
	byLane := strings.Contains(in.Op.String(), "addtid")
	return func(w *wave) {
		regs := w.refilled[0][:1] // a copy, since the result may overwrite the address
		if !byLane {
			regs[0].bits = w.addressLanes(in.Src[0])[0].bits
		}
		for lane := 0; byLane && lane < span(w.exec); lane++ {
			regs[0].bits[lane] = w.m0()&0xffff + uint32(4*lane)
		}
		for _, part := range parts {
			if in.Flags&isa.GDS == 0 && w.loadAll(part.access, regs, uint64(part.offset), w.plainLDS) {
				continue
			}
			t := w.begin(part.access)
			for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
				lane := lowest(lanes)
				w.carryOut(&t, lane, w.shared(in, lane, regs[0].bits[lane], part), 0, t.size)
			}
		}
		w.issueShared(in)
	}
}

// plainLDS returns the LDS if no check can object to a load from this range of it, and else nil.
func (w *wave) plainLDS(address uint64, size int) *memory.Region {
	if !w.lds.Holds(address, size) || len(w.toLDS) > 0 || w.DetectRaces || w.chip.Has(chip.LDSNeedsM0) && address+uint64(size) > uint64(w.m0()) {
		return nil
	}
	return w.lds
}

func (w *wave) issueShared(in *isa.Inst) {
	if in.Flags&isa.GDS != 0 {
		w.issue(inflight.GDS, in.Dst[0])
	} else {
		w.issue(inflight.LDS, in.Dst[0])
	}
}

// ldsParts reads mnemonics such as ds_read2st64_b32, ds_write_b8_d16_hi and ds_max_rtn_i64.
func (k *Kernel) ldsParts(in *isa.Inst) []ldsPart {
	words := slices.DeleteFunc(strings.Split(in.Op.String(), "_")[1:], func(w string) bool { return w == "rtn" })
	verb, wideStride := strings.CutSuffix(words[0], "st64")
	verb, paired := strings.CutSuffix(verb, "2")
	stem, typeName := strings.Join(words[:len(words)-1], "_"), words[len(words)-1]
	var a *access
	switch verb {
	case "read", "write":
		a = k.newTransfer(in, words[1:], verb == "write")
	case "wrxchg":
		a = k.newAtomic(in, "swap", typeName)
	case "cmpst", "cmpstore":
		if a = k.newAtomic(in, "cmpswap", typeName); verb == "cmpst" {
			a.data, a.extra = a.extra, a.data
		}
	default:
		a = k.newAtomic(in, stem, typeName)
	}
	if a == nil {
		return nil
	}
	if !paired {
		return []ldsPart{{a, uint32(uint16(in.Imm))}}
	}
	second, unit := *a, uint32(a.size)<<(6*bit(wideStride))
	second.data = in.Src[2]
	if a.dst.IsReg() {
		a.dst.Size /= 2
		second.dst = isa.R(a.dst.Reg+isa.Reg(a.dst.Size), int(a.dst.Size))
	}
	return []ldsPart{{a, uint32(in.Imm) & 0xff * unit}, {&second, uint32(in.Imm) >> 8 & 0xff * unit}}
}

// shared returns the place in LDS or GDS of one lane's access.
func (w *wave) shared(in *isa.Inst, lane int, base uint32, part ldsPart) place {
	address := base + part.offset
	if address < base && w.chip.Gen() == chip.GFX6 {
		w.failAt(lane, uint64(address), fault.Address, "this chip cannot add an offset to the negative LDS address %#x", base)
	}
	if address&uint32(part.size-1) != 0 || part.size == 12 {
		w.needAlignedLDS(lane, address, part.size)
	}
	if in.Flags&isa.GDS == 0 {
		return w.local(lane, address, part.size, part.writes)
	}
	start, size := uint64(w.m0()>>16), uint64(w.m0()&0xffff)
	if end := uint64(address) + uint64(part.size); end > size || start+end > gdsSize {
		w.failAt(lane, uint64(address), fault.Limit, "%d bytes at GDS address %#x, and m0 limits GDS to %d", part.size, address, size)
	}
	return place{w.globalShare().data, int(start) + int(address)}
}

// needAlignedLDS checks the alignment on the chips that do not allow any.
func (w *wave) needAlignedLDS(lane int, address uint32, size int) {
	c := w.chip
	if !c.Has(chip.UnalignedDSAccess) || c.Has(chip.LDSMisalignedBug) && c.WGPMode() && size > 4 {
		if w.current.Info.Format == isa.FLAT && !c.Has(chip.LDSMisalignedBug) {
			size = min(size, 4)
		}
		w.needAligned(lane, uint64(address), 1<<bits.Len(uint(size-1)))
	}
}

// countLanes is ds_append and ds_consume, which move a counter by the number of active lanes.
func (w *wave) countLanes(in *isa.Inst) {
	if w.exec != 0 {
		base := w.m0()
		if in.Flags&isa.GDS != 0 {
			base = 0
		}
		at := w.shared(in, lowest(w.exec), base, ldsPart{&access{size: 4, writes: true}, uint32(uint16(in.Imm))})
		old, count := at.load(0, 4), uint32(bits.OnesCount64(uint64(w.exec)))
		if in.Op == isa.DsConsume {
			count = -count
		}
		at.Store(at.offset, 4, word{Bits: old.Bits + count, Poison: old.Poison})
		w.broadcast(in.Dst[0], old)
	}
	w.issueShared(in)
}
