package machine

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// vectorAccess is a flat, global, scratch or buffer instruction.
type vectorAccess struct {
	*access
	in     *isa.Inst
	stream inflight.Stream
	// byLane says that the address is four times the lane number, and toLDS that the data goes to LDS.
	byLane, toLDS bool
}

func (k *Kernel) bindVectorMemory(in *isa.Inst) action {
	switch in.Op {
	case isa.BufferWbinvl1, isa.BufferWbinvl1Vol, isa.BufferWbinvl1Sc, isa.BufferGl0Inv, isa.BufferGl1Inv, isa.BufferInv, isa.BufferInvl2:
		return nothing
	case isa.GlobalInv:
		return func(w *wave) { w.board.Issue(inflight.Load) }
	case isa.BufferWbl2, isa.GlobalWb, isa.GlobalWbinv:
		return func(w *wave) { w.board.Issue(inflight.Store) }
	}
	info := in.Op.Info()
	words := strings.Split(info.Name, "_")[1:]
	if info.Format == isa.MIMG {
		return k.bindImage(in)
	}
	if slices.Contains(words, "format") {
		return k.bindFormatted(in)
	}
	v := &vectorAccess{in: in, stream: inflight.Load, byLane: slices.Contains(words, "addtid")}
	v.toLDS = in.Flags&isa.LDS != 0 || slices.Contains(words, "lds")
	switch words[0] {
	case "load":
		v.access = k.newTransfer(in, words[1:], false)
	case "store":
		v.access = k.newTransfer(in, words[1:], true)
	case "atomic":
		v.access = k.newVectorAtomic(in, words[1:])
	}
	if v.access == nil || v.toLDS && v.writes {
		return nil
	}
	if v.writes && !in.Dst[0].IsReg() {
		v.stream = inflight.Store
	}
	switch info.Format {
	case isa.FLAT:
		return v.flat
	case isa.GLOBAL:
		return v.global
	case isa.SCRATCH:
		return v.scratch
	case isa.MUBUF:
		return v.buffer
	}
	return nil
}

// newVectorAtomic reads mnemonics that end as in smax_x2, fmin and pk_add_f16.
func (k *Kernel) newVectorAtomic(in *isa.Inst, words []string) *access {
	last := words[len(words)-1]
	stem, typeName := strings.Join(words[:len(words)-1], "_"), last
	if len(words) == 1 || last == "x2" {
		stem, typeName = words[0], "u32"
		if last == "x2" {
			typeName = "u64"
		}
		if slices.Contains([]string{"smin", "smax", "umin", "umax", "fmin", "fmax", "fcmpswap"}, stem) {
			stem, typeName = stem[1:], strings.Replace(stem[:1], "s", "i", 1)+typeName[1:]
		}
	}
	a := k.newAtomic(in, stem, typeName)
	if a != nil {
		a.extra = isa.Operand{}
		if stem == "cmpswap" {
			a.extra = isa.R(a.data.Reg+isa.Reg(a.size/4), a.size/4)
		}
	}
	return a
}

// forLanes performs the access of each active lane at the place that locate gives, and counts it.
func (v *vectorAccess) forLanes(w *wave, locate func(lane int) place) {
	t := w.begin(v.access)
	for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
		if lane := lowest(lanes); v.toLDS {
			v.copyToLDS(w, lane, locate(lane), 0, v.size)
		} else {
			w.carryOut(&t, lane, locate(lane), 0, v.size)
		}
	}
}

// ldsSlot returns the LDS address that a lane loads to: 4 bytes for each, or 16 for more than a dword.
func (v *vectorAccess) ldsSlot(w *wave, lane int) uint32 {
	return w.m0()&(1<<18-1) + uint32(v.in.Imm) + uint32(lane)<<(2+2*bit(v.size > 4))
}

func (v *vectorAccess) copyToLDS(w *wave, lane int, from place, first, size int) {
	to := w.local(lane, v.ldsSlot(w, lane)+uint32(4*first), max(size, 4), true)
	for i := 0; i < size; i += 4 {
		n := min(size, 4)
		to.Store(to.offset+i, 4, from.load(i, n).Extract(0, uint8(8*n), v.signed))
	}
}

// count issues an access that does not go through the flat apertures.
func (v *vectorAccess) count(w *wave) {
	ticket := w.issue(v.stream, v.dst)
	if v.toLDS && w.exec != 0 {
		w.toLDS = slices.DeleteFunc(w.toLDS, func(t ldsTransfer) bool { return w.board.Done(t.ticket) })
		w.toLDS = append(w.toLDS, ldsTransfer{v.ldsSlot(w, lowest(w.exec)), v.ldsSlot(w, span(w.exec)), ticket})
	}
	if v.writes && w.chip.Gen() == chip.GFX6 && !v.dst.IsReg() {
		w.issue(inflight.StoreData, v.data)
	}
}

func (v *vectorAccess) global(w *wave) {
	if w.exec != 0 {
		regs := w.addressLanes(v.in.Src[0])
		base := w.defined(v.in.Src[2], "base address") + uint64(int64(v.in.Imm))
		stride := 4 * bit(v.byLane)
		if !w.loadAll(v.access, regs, base, w.unclaimed) {
			v.forLanes(w, func(lane int) place {
				return w.global(lane, base+laneAddress(regs, lane)+uint64(lane)*stride, v.size, v.writes)
			})
		}
	}
	v.count(w)
}

func (v *vectorAccess) scratch(w *wave) {
	if w.exec != 0 {
		w.needFlatScratch()
		regs, gen := w.addressLanes(v.in.Src[0]), w.chip.Gen()
		base := w.defined(v.in.Src[2], "base address") + uint64(int64(v.in.Imm))
		v.forLanes(w, func(lane int) place {
			offset := laneAddress(regs, lane)
			if gen == chip.GFX11 && len(regs) > 0 && v.in.Src[2].IsReg() && offset&3+base&3 > 3 {
				w.failAt(lane, base+offset, fault.Address, "this chip swizzles wrongly when the VGPR and SGPR parts of an address carry out of their low two bits")
			}
			if offset += base; gen >= chip.GFX12 { // where the parts are signed
				offset = uint64(uint32(offset))
			}
			return w.private(lane, offset, v.size, v.writes)
		})
	}
	v.count(w)
}

func (v *vectorAccess) flat(w *wave) {
	regs := w.addressLanes(v.in.Src[0])
	var reachesLDS, reachesMemory bool
	locate := func(lane int) place {
		base := laneAddress(regs, lane)
		address := base + uint64(int64(v.in.Imm))
		if w.chip.Gen() >= chip.GFX12 { // before, the offset has no say in the aperture
			base = address
		}
		switch base >> 32 {
		case SharedAperture >> 32:
			reachesLDS = true
			w.needAlignedLDS(lane, uint32(address), v.size)
			return w.local(lane, uint32(address), v.size, v.writes)
		case PrivateAperture >> 32:
			reachesMemory = true
			w.needFlatScratch()
			return w.private(lane, address-PrivateAperture, v.size, v.writes)
		}
		reachesMemory = true
		return w.global(lane, address, v.size, v.writes)
	}
	if !w.loadAll(v.access, regs, uint64(int64(v.in.Imm)), w.unclaimed) {
		v.forLanes(w, locate)
	}
	// The access counts on both counters. Before gfx10, it keeps its order on a counter only if all of it goes that way.
	var memory, lds inflight.Ticket
	switch inOrder := w.chip.Gen() >= chip.GFX10; {
	case inOrder:
		memory, lds = w.board.Issue(v.stream), w.board.Issue(inflight.LDS)
	case reachesLDS && reachesMemory:
		memory, lds = w.board.Issue(inflight.SplitGlobal), w.board.Issue(inflight.SplitLDS)
	case reachesLDS:
		lds = w.board.Issue(inflight.LDS)
	default:
		memory = w.board.Issue(v.stream)
	}
	if !reachesLDS {
		lds = inflight.Ticket{}
	} else {
		w.await(v.dst, inflight.Use{Writes: true, After: inflight.LDS})
	}
	w.board.Claim(v.dst, w.current.PC, memory, lds)
}

func (v *vectorAccess) buffer(w *wave) {
	defer v.count(w)
	if w.exec == 0 {
		return
	}
	in, t := v.in, w.begin(v.access)
	r, regs := w.resource(in.Src[2]), w.addressLanes(in.Src[0])
	piece := min(v.size, 4) // each dword is checked and swizzled by itself
	if v.atomic != nil {
		piece = v.size
	}
	for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
		lane := lowest(lanes)
		var places [4]place // all found first, since the result may overwrite the address
		for i := range v.size / piece {
			places[i] = v.bufferPlace(w, &r, regs, lane, 4*uint64(i), piece)
		}
		for i, at := range places[:v.size/piece] {
			if v.toLDS {
				v.copyToLDS(w, lane, at, i, piece)
			} else {
				w.carryOut(&t, lane, at, i, piece)
			}
		}
	}
	if in.Flags&isa.TFE != 0 && v.dst.IsReg() { // all memory is resident
		w.broadcast(isa.R(v.dst.Reg+isa.Reg(v.dst.Size)-1, 1), word{})
	}
}

// bufferPlace returns the place of size bytes that lie offset beyond a lane's address.
func (v *vectorAccess) bufferPlace(w *wave, r *resource, regs []vector, lane int, offset uint64, size int) place {
	flags := v.in.Flags
	a := bufferAddress{offset: uint64(v.in.Imm), indexed: flags&isa.Idxen != 0, index: uint64(lane) * bit(r.addsLane)}
	a.scalarOffset = w.defined(v.in.Src[3], "scalar offset")
	if flags&isa.Addr64 != 0 {
		return w.global(lane, r.address(a)+laneAddress(regs, lane)+offset, size, v.writes)
	}
	if a.indexed {
		a.index += uint64(regs[0].bits[lane])
	}
	if flags&isa.Offen != 0 {
		a.offset += uint64(regs[len(regs)-1].bits[lane])
	}
	if w.chip.Gen() >= chip.GFX9 || !r.addsLane { // before, scratch cannot have a negative base
		a.offset = uint64(uint32(a.offset))
	}
	switch a.offset += offset; {
	case !r.inRange(a, uint64(size), w.chip.Gen()):
		return place{}
	case r.base-scratchOrigin < scratchSpan:
		return w.swizzled(lane, r.address(a), size, v.writes)
	}
	return w.global(lane, r.address(a), size, v.writes)
}
