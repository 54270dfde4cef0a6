package r600

import (
	"math/bits"

	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/memory"
)

// returned is an element of the return buffer.
type returned struct {
	value   word
	pending bool
}

func (w *wave) failAt(kind fault.Kind, lane int, address uint64, format string, args ...any) {
	f := w.newFault(kind, lane, format, args...)
	f.Address = address
	panic(stop{f})
}

// global returns the buffer that holds size bytes at an address, and their offset in it.
func (w *wave) global(address uint64, size, lane int) (*memory.Region, int) {
	r := w.Global.Find(address, size)
	if r == nil {
		w.failAt(fault.Address, lane, address, "no buffer holds the %d bytes at %#x", size, address)
	}
	return r, int(address - r.Base)
}

func (w *wave) constantBuffer(n, lane int) *memory.Region {
	if n >= len(w.Constants) || w.Constants[n] == nil {
		w.failf(fault.Address, lane, "constant buffer %d is not bound", n)
	}
	return w.Constants[n]
}

// update returns what an atomic operation leaves in place of old. other is the mask, or the value to compare with.
func update(op isa.RATOp, old, data, other word) (word, bool) {
	simple := [isa.RATReturn]isa.Op{
		isa.RATAdd: isa.AddInt, isa.RATSub: isa.SubInt, isa.RATAnd: isa.And, isa.RATOr: isa.Or, isa.RATXor: isa.Xor,
		isa.RATMinInt: isa.MinInt, isa.RATMaxInt: isa.MaxInt, isa.RATMinUint: isa.MinUint, isa.RATMaxUint: isa.MaxUint,
	}
	switch op {
	case isa.RATStoreRaw:
		return data, true
	case isa.RATRSub:
		return arithmetic(isa.SubInt, data, old, word{})
	case isa.RATMaskOr:
		return or(and(old, not(other)), data), true
	case isa.RATCmpXchg:
		return choose(old.Bits == other.Bits, old.Poison|other.Poison, data, old), true
	case isa.RATInc:
		return whole(truth(old.Bits < data.Bits, old.Bits+1), old.Poison|data.Poison), true
	case isa.RATDec:
		return choose(old.Bits == 0 || old.Bits > data.Bits, old.Poison|data.Poison, data, word{Bits: old.Bits - 1}), true
	}
	return evaluate(simple[op], isa.Evergreen, old, data, word{})
}

// ldsAtomics has the like of each LDS operation from LDSAdd on, and from LDSAddRet on.
var ldsAtomics = [...]isa.RATOp{
	isa.RATAdd, isa.RATSub, isa.RATRSub, isa.RATInc, isa.RATDec, isa.RATMinInt, isa.RATMaxInt, isa.RATMinUint, isa.RATMaxUint,
	isa.RATAnd, isa.RATOr, isa.RATXor, isa.RATMaskOr, isa.RATStoreRaw, isa.RATCmpXchg,
}

// ldsAccess returns how many bytes an LDS operation reaches, and how it changes them, if it does.
func ldsAccess(op isa.Op) (size int, change isa.RATOp) {
	switch op {
	case isa.LDSByteWrite:
		return 1, isa.RATStoreRaw
	case isa.LDSShortWrite:
		return 2, isa.RATStoreRaw
	case isa.LDSByteRead, isa.LDSUByteRead:
		return 1, 0
	case isa.LDSShortRead, isa.LDSUShortRead:
		return 2, 0
	case isa.LDSRead:
		return 4, 0
	}
	if op.Has(isa.Returns) {
		return 4, ldsAtomics[op-isa.LDSAddRet]
	}
	return 4, ldsAtomics[op-isa.LDSAdd]
}

func (w *wave) accessLDS(op isa.Op, src *[3]vector, lanes laneMask) {
	size, change := ldsAccess(op)
	var old vector
	old.fill(undefined, w.active)
	for lane := range lanes.all() {
		at := uint64(w.defined(src[0][lane], lane, "the address"))
		if !w.lds.Holds(at, size) {
			w.failAt(fault.Limit, lane, at, "it reaches byte %d of LDS, and the workgroup has %d", at+uint64(size)-1, len(w.lds.Data))
		}
		w.checkAlignment(at, size, lane)
		old[lane] = w.lds.Load(int(at), size).Extract(0, uint8(8*size), op == isa.LDSByteRead || op == isa.LDSShortRead)
		if change != 0 {
			// With three sources, the mask or the value to compare with comes before the data.
			x, _ := update(change, old[lane], src[op.Info().Sources-1][lane], src[1][lane])
			w.lds.Store(int(at), size, x)
		}
	}
	if op.Has(isa.Returns) {
		w.queue = append(w.queue, old)
	}
}

func (w *wave) checkAlignment(address uint64, size, lane int) {
	if address%uint64(size) != 0 {
		w.failAt(fault.Address, lane, address, "the address %#x is not a multiple of %d", address, size)
	}
}

// store runs an operation on a random access target. A kernel's global memory is the first.
func (w *wave) store(cf *isa.CF) {
	m := &cf.Mem
	plain := isa.RATStoreRaw
	if w.set.Family() == isa.Cayman {
		plain = isa.RATStoreDword
	}
	_, atomic := update(m.Op%isa.RATReturn, word{}, word{}, word{})
	if m.RAT != 0 || m.Type&isa.Indexed == 0 || m.Burst != 0 || m.Op != plain && (!atomic || m.Op == isa.RATStoreRaw) {
		w.failf(fault.Instruction, 0, "only indexed %v and atomic operations on RAT 0 are emulated", plain)
	}
	data, index := w.gpr(int(m.GPR), 0), &w.gpr(int(m.Index), 0)[isa.X]
	for lane := range (w.active & w.valid).all() {
		at := 4 * uint64(w.defined(index[lane], lane, "the address"))
		if m.Op != plain {
			w.atomic(m, at, data, lane)
			continue
		}
		for c := range data {
			if m.Mask>>c&1 != 0 {
				r, offset := w.global(at+4*uint64(c), 4, lane)
				r.Store(offset, 4, data[c][lane])
			}
		}
	}
}

func (w *wave) atomic(m *isa.Mem, at uint64, data *[4]vector, lane int) {
	op, other := m.Op%isa.RATReturn, data[isa.W][lane]
	if op == isa.RATCmpXchg && w.set.Family() == isa.Cayman {
		other = data[isa.Z][lane]
	}
	size := 4
	if op == isa.RATMaskOr { // which may change the last bytes of a buffer alone
		size = max(bits.Len32(other.Bits|other.Poison|data[isa.X][lane].Bits)+7, 8) / 8
	}
	r, offset := w.global(at, size, lane)
	old := r.Load(offset, size)
	x, _ := update(op, old, data[isa.X][lane], other)
	r.Store(offset, size, x)
	// LLVM asks for the old value even where it has no use for it, with no place for it and no acknowledgement.
	if m.Op >= isa.RATReturn && m.Type == isa.IndexedAck {
		place := w.defined(data[isa.Y][lane], lane, "the place in the return buffer")
		w.returned[place] = returned{old, true}
		if m.Mark {
			w.unacknowledged = append(w.unacknowledged, place)
		}
	}
}

func (w *wave) acknowledge() {
	for _, place := range w.unacknowledged {
		w.returned[place] = returned{value: w.returned[place].value}
	}
	w.unacknowledged = w.unacknowledged[:0]
}

func (w *wave) fetchClause(cf *isa.CF) {
	var gradients [2][4]vector
	list := w.FetchesOf(cf)
	for i := range list {
		f := &list[i]
		w.current.fetch = f
		w.step()
		w.flow[f.Op.String()]++
		var values [4]vector
		if f.Op == isa.FetchVertex {
			w.fetchVertex(f, &values)
		} else {
			w.fetchTexture(f, &values, &gradients)
		}
		for c, sel := range f.DstSel {
			for lane := range w.active.all() {
				if sel != isa.Masked {
					w.gpr(int(f.Dst), lane)[c][lane] = selected(&values, sel, lane, f.Op == isa.FetchVertex && f.NumFormat == isa.AsInteger)
				}
			}
		}
	}
	w.current.fetch = nil
}

// selected returns a channel of values, or a constant.
func selected(values *[4]vector, sel isa.Chan, lane int, integer bool) word {
	switch {
	case sel <= isa.W:
		return values[sel][lane]
	case sel == isa.SelectZero:
		return word{}
	case sel == isa.SelectOne && integer:
		return word{Bits: 1}
	case sel == isa.SelectOne:
		return word{Bits: rounded(1)}
	}
	return undefined
}

func (w *wave) fetchVertex(f *isa.Fetch, values *[4]vector) {
	size, count := f.Format.Shape()
	if size == 0 || f.FormatInBuffer || size < 4 && f.NumFormat != isa.AsInteger {
		w.failf(fault.Instruction, 0, "its format is not emulated")
	}
	for lane := range w.active.all() {
		index := w.gpr(int(f.Src), lane)[f.SrcSel[0]][lane]
		for c := range values {
			values[c][lane] = undefined
		}
		if index.Poison != 0 && !w.valid.has(lane) {
			continue
		}
		r, at := w.vertex(f, w.defined(index, lane, "the address"), lane)
		for c := range count {
			// A wide fetch may reach past the end, for channels that nothing uses.
			values[c][lane] = r.Load(at+c*size, size).Extract(0, uint8(8*size), f.Signed)
		}
	}
}

// vertex returns the memory that a vertex fetch starts in, and where.
func (w *wave) vertex(f *isa.Fetch, index uint32, lane int) (*memory.Region, int) {
	const constantSize = 16
	size, _ := f.Format.Shape()
	kernel, at := w.needs.Stage == config.Compute, uint64(index+uint32(f.Offset))
	var r *memory.Region
	switch {
	case f.Resource == isa.ReturnBuffer:
		element, ok := w.returned[index+uint32(f.Offset)/4]
		if !ok || element.pending {
			w.failf(fault.Wait, lane, "no acknowledged operation has written element %d of the return buffer", index)
		}
		r, at = memory.NewRegion("the return buffer", 4), 0
		r.Store(0, 4, element.value)
	case kernel && f.Resource == isa.GlobalBuffer:
		w.checkAlignment(at, size, lane)
		return w.global(at, 1, lane)
	case kernel && f.Resource == isa.CodeBuffer:
		r = w.code
	case kernel && f.Resource == isa.ArgumentBuffer:
		r = w.constantBuffer(0, lane)
	default:
		r, at = w.constantBuffer(int(f.Resource), lane), uint64(index)*constantSize+uint64(f.Offset)
	}
	if w.checkAlignment(at, size, lane); !r.Holds(at, 1) {
		w.failAt(fault.Address, lane, at, "%s has %d bytes, and it reads from byte %d", r.Name, len(r.Data), at)
	}
	return r, int(at)
}

func (w *wave) export(cf *isa.CF) {
	m := &cf.Mem
	streams := cf.Op.Kind() == isa.Streaming
	if streams && m.Type != isa.Direct {
		w.failf(fault.Instruction, 0, "indexed stream output is not emulated")
	}
	for n := range int(m.Burst) + 1 {
		e := Export{Op: cf.Op, Type: m.Type, Base: int(m.Base) + n, Lanes: uint64(w.active & w.valid)}
		for c, sel := range m.Select {
			if streams {
				sel = isa.Chan(c)
			}
			if sel == isa.Masked || streams && m.Mask>>c&1 == 0 {
				continue
			}
			var data *[4]vector
			if sel <= isa.W {
				data = w.gpr(int(m.GPR)+n, 0)
			}
			e.Values[c] = make([]word, w.chip.WaveSize())
			for lane := range laneMask(e.Lanes).all() {
				e.Values[c][lane] = selected(data, sel, lane, false)
			}
		}
		w.exports = append(w.exports, e)
	}
}
