package machine

import (
	"math/bits"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/memory"
)

// access is what a vector memory or LDS instruction does at each lane's address.
type access struct {
	size   int // in bytes
	writes bool
	signed bool
	// halfWide says that the data is the half of a register that starts at bit shift.
	halfWide, keepsOtherHalf bool
	shift                    uint8
	// atomic finds the operation for a denormal mode.
	atomic           func(alu.Mode) alu.AtomicFunc
	dst, data, extra isa.Operand
}

// transferSize returns the bytes of the type that a mnemonic spells as name, or 0.
func transferSize(name string) (size int, signed bool) {
	signed = strings.HasPrefix(name, "i") || name == "sbyte" || name == "sshort"
	switch name {
	case "byte", "ubyte", "sbyte", "b8", "u8", "i8":
		return 1, signed
	case "short", "ushort", "sshort", "b16", "u16", "i16":
		return 2, signed
	case "dword", "b32":
		return 4, false
	case "dwordx2", "b64":
		return 8, false
	case "dwordx3", "b96":
		return 12, false
	case "dwordx4", "b128":
		return 16, false
	case "dwordx8":
		return 32, false
	case "dwordx16":
		return 64, false
	}
	return 0, false
}

// newTransfer returns the load or store whose mnemonic ends in words, or nil.
func (k *Kernel) newTransfer(in *isa.Inst, words []string, writes bool) *access {
	a := &access{writes: writes, dst: in.Dst[0], data: in.Src[1], keepsOtherHalf: k.chip.SRAMECC() != chip.On}
	for _, word := range words {
		switch word {
		case "d16":
			a.halfWide = true
		case "hi":
			a.shift = 16
		case "lds", "addtid":
		default:
			if a.size, a.signed = transferSize(word); a.size == 0 {
				return nil
			}
		}
	}
	return a
}

// newAtomic returns the atomic with the given stem and type, or nil.
func (k *Kernel) newAtomic(in *isa.Inst, stem, typeName string) *access {
	v := k.variant()
	if v.Atomic(stem, typeName, 0) == nil {
		return nil
	}
	a := &access{size: 4, writes: true, dst: in.Dst[0], data: in.Src[1], extra: in.Src[2]}
	if strings.HasSuffix(typeName, "64") {
		a.size = 8
	}
	a.atomic = func(m alu.Mode) alu.AtomicFunc { return v.Atomic(stem, typeName, m) }
	return a
}

// transfer is an access that is under way, with its registers at hand.
type transfer struct {
	*access
	dst, data, extra []vector
	atomic           alu.AtomicFunc
}

func (w *wave) begin(a *access) transfer {
	t := transfer{access: a, dst: w.vectorsOf(a.dst), data: w.vectorsOf(a.data), extra: w.vectorsOf(a.extra)}
	if a.atomic != nil {
		t.atomic = a.atomic(w.mode)
	}
	return t
}

func (w *wave) noteStore(at place, size int) {
	if isGlobal := at.Region != nil && at.Base != 0; isGlobal {
		w.stores.record(at, size, w.stamp)
	}
}

// carryOut performs size bytes of one lane's access, starting with the given dword of its registers.
func (w *wave) carryOut(t *transfer, lane int, at place, first, size int) {
	if t.writes {
		w.noteStore(at, size)
	}
	switch {
	case t.atomic != nil:
		w.update(t, lane, at)
	case t.writes:
		for i := 0; i < size && at.Region != nil; i += 4 {
			at.Store(at.offset+i, min(size, 4), t.data[first+i/4].at(lane).Extract(t.shift, 32-t.shift, false))
		}
	case size < 4:
		t.dst[0].set(lane, t.widen(t.dst[0].at(lane), at.load(0, size)))
	default:
		for i := 0; i < size; i += 4 {
			t.dst[first+i/4].set(lane, at.load(i, 4))
		}
	}
}

// loadAll is the short way for the usual load: whole dwords, from aligned addresses in one region, none
// below the first lane's. It reports false, having done nothing, for any other.
func (w *wave) loadAll(a *access, regs []vector, offset uint64, region func(address uint64, size int) *memory.Region) bool {
	if a.writes || a.size < 4 || w.exec == 0 || len(regs) == 0 || !a.dst.IsReg() {
		return false
	}
	n, lo, hi := span(w.exec), &regs[0].bits, &w.zero.bits
	if len(regs) > 1 {
		hi = &regs[1].bits
	}
	first, distances := laneAddress(regs, lowest(w.exec)), &w.trial[0].bits
	var all, most uint64
	for lane := range distances[:n] {
		distance := (uint64(hi[lane])<<32 | uint64(lo[lane]) - first) & -uint64(w.exec>>lane&1)
		distances[lane], all, most = uint32(distance), all|distance, max(most, distance)
	}
	first += offset
	if all>>31 != 0 || (all|first)&(1<<bits.Len(uint(a.size-1))-1) != 0 {
		return false
	}
	r := region(first, int(most)+a.size)
	if r == nil {
		return false
	}
	loaded, dst := &w.trial[1], w.vectorsOf(a.dst)
	for i := range dst {
		loaded.undefined = alu.LaneMask(r.Gather(loaded.bits[:], loaded.poison[:], int(first-r.Base)+4*i, distances[:n]))
		dst[i].merge(loaded, w.exec)
	}
	return true
}

func (p place) load(offset, size int) word {
	if p.Region == nil {
		return word{}
	}
	return p.Load(p.offset+offset, size)
}

// widen returns a register's value after a load of less than a dword.
func (a *access) widen(old, loaded word) word {
	loaded = loaded.Extract(0, uint8(8*a.size), a.signed)
	if !a.halfWide {
		return loaded
	}
	if !a.keepsOtherHalf {
		old = word{}
	}
	old.Insert(a.shift, 16, loaded)
	return old
}

func laneValue(regs []vector, lane, dwords int) value {
	switch {
	case len(regs) == 0:
		return value{}
	case dwords == 1:
		return join(regs[0].at(lane), word{})
	}
	return join(regs[0].at(lane), regs[1].at(lane))
}

func (w *wave) update(t *transfer, lane int, at place) {
	dwords := t.size / 4
	w.needAligned(lane, uint64(at.offset), t.size)
	old := join(at.load(0, 4), at.load(4, t.size-4))
	data, extra := laneValue(t.data, lane, dwords), laneValue(t.extra, lane, dwords)
	updated := value{bits: t.atomic(old.bits, data.bits, extra.bits)}
	for fill := uint64(0); fill < 8 && old.poison|data.poison|extra.poison != 0; fill++ {
		updated.poison |= updated.bits ^ t.atomic(old.filled(fill), data.filled(fill>>1), extra.filled(fill>>2))
	}
	for i := range dwords {
		if at.Region != nil {
			at.Store(at.offset+4*i, 4, updated.dword(i))
		}
		if i < len(t.dst) {
			t.dst[i].set(lane, old.dword(i))
		}
	}
}

// addressLanes returns the registers of an address, which must be defined in every active lane.
func (w *wave) addressLanes(o isa.Operand) []vector {
	regs := w.vectorsOf(o)
	for i := range regs {
		if lanes := regs[i].undefined & w.exec; lanes != 0 {
			w.failAt(lowest(lanes), 0, fault.Poison, "%v, in the address, is undefined", o.Reg+isa.Reg(i))
		}
	}
	return regs
}

// laneAddress returns the zero, one or two dwords of an address.
func laneAddress(regs []vector, lane int) (address uint64) {
	for i := range regs {
		address |= uint64(regs[i].bits[lane]) << (32 * i)
	}
	return address
}
