package opt

import (
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// promoter turns allocas into values, since scratch memory is slow. Each cell
// of the survey is a variable, and an access takes its bytes from whichever
// cells hold them. A pointer with a variable part maps to that part, an i32
// count of its strides, and an access through it selects among the cells.
type promoter struct {
	*build.Rewriter
	survey
	variables
	stack []ssa.Value
}

// maxPromotions bounds the rounds: one that promotes a stored pointer frees another alloca.
const maxPromotions = 6

// promoteAllocas leaves the arrays with variable indices, which unrolling may make constant.
func (w *Workspace) promoteAllocas() error { return w.promote(false) }

func (w *Workspace) promoteArrays() error { return w.promote(true) }

func (w *Workspace) promote(indexed bool) error {
	p := &w.promoter
	p.indexed = indexed
	for range maxPromotions {
		if !p.run(w.analyse(), w.plan.Layout) || !p.noteAccesses() {
			break
		}
		p.Rewriter = w.rewrite()
		p.rewriteAll()
		if w.has |= hasRawBranches; !p.stored {
			break
		}
	}
	if !slices.ContainsFunc(p.allocas, func(a allocation) bool { return a.escapes && a.selects > 0 }) {
		w.has &^= hasAllocas
	}
	return nil
}

// noteAccesses places the phis, and reports whether it could.
func (p *promoter) noteAccesses() bool {
	p.reset(len(p.cells))
	for i, c := range p.cells {
		p.vars[i].t = c.t
	}
	for _, a := range p.accesses {
		if !p.promoted(a.place) {
			continue
		}
		start, count := p.positions(a.place, a.size)
		end := start + int64(count-1)*int64(a.stride) + a.size
		first, last := p.overlapping(a.alloca, start, end)
		for i := first; i < last; i++ {
			c := p.cells[i]
			// A store of an aggregate leaves its padding alone.
			if !a.write || a.stride != 0 || int64(c.start) < start || int64(c.end) > end || a.t.Kind() == ssa.KindAggregate || a.t.IsVector() && c.t != a.t.Elem() {
				p.noteRead(i, a.block)
			}
			if a.write {
				p.noteWrite(i, a.block)
			}
		}
	}
	return p.placePhis(p.src)
}

func (p *promoter) rewriteAll() {
	f := p.Src
	for v := p.Next(); v != 0; v = p.Next() {
		p.enter(p.Rewriter)
		in, args := &f.Insts[v], f.Args(v)
		switch {
		case p.promoted(p.places[v]):
			p.Set(v, p.strides(v))
		case in.Op == ssa.Load && p.promoted(p.places[args[0]]):
			p.Set(v, p.load(args[0], in.Type))
		case in.Op == ssa.Store && p.promoted(p.places[args[0]]):
			p.store(args[0], p.Get(args[1]))
		case in.Op == ssa.MemSet && p.promoted(p.places[args[0]]):
			p.fill(p.places[args[0]], p.Get(args[1]), int64(f.Insts[args[2]].Aux))
		case (in.Op == ssa.MemCopy || in.Op == ssa.MemMove) && (p.promoted(p.places[args[0]]) || p.promoted(p.places[args[1]])):
			p.copyBytes(args[0], args[1], int64(f.Insts[args[2]].Aux), in.Aux)
		default:
			if in.Op.Is(ssa.Terminates) {
				p.leave(p.Rewriter)
			}
			p.Copy(v)
		}
	}
	p.finish(p.Rewriter)
	p.Finish()
}

// strides returns how many strides the variable part of the pointer v is, or 0 if it has none.
func (p *promoter) strides(v ssa.Value) ssa.Value {
	stride := uint64(p.places[v].stride)
	if stride == 0 {
		return 0
	}
	base, op := p.Src.Arg(v, 0), p.Src.Insts[v].Op
	sum := p.Const(ssa.I32, 0)
	if before := uint64(p.places[base].stride); before != 0 {
		sum = p.WithConst(ssa.Mul, p.Get(base), before/stride)
	}
	if op == ssa.GEP || op == ssa.PtrAdd {
		gepOffset(p.layout, p.Src, v, func(index ssa.Value, size uint64) {
			index, scale := scaledIndex(p.Src, index)
			sum = p.Binary(ssa.Add, sum, p.WithConst(ssa.Mul, p.resize(p.Get(index), ssa.I32, ssa.SExt), size*scale/stride))
		})
	}
	return sum
}

// pointsAt returns whether a pointer with a variable part is at offset.
func (p *promoter) pointsAt(pointer ssa.Value, offset int64) ssa.Value {
	at := p.places[pointer]
	return p.Cmp(ssa.EQ, p.Get(pointer), p.Const(ssa.I32, uint64((offset-at.offset)/int64(at.stride))))
}

func (p *promoter) load(pointer ssa.Value, t ssa.Type) ssa.Value {
	first, count := p.positions(p.places[pointer], int64(p.layout.StoreSize(t)))
	return p.loadMembers(pointer, t, first, count, 0)
}

// loadMembers reads the member of type t that lies offset bytes into each of count positions.
func (p *promoter) loadMembers(pointer ssa.Value, t ssa.Type, first int64, count int, offset int64) ssa.Value {
	at := p.places[pointer]
	if isWhole(t) {
		v := p.read(at.alloca, first+offset, t)
		for i := 1; i < count; i++ {
			first += int64(at.stride)
			v = p.Select(p.pointsAt(pointer, first), p.read(at.alloca, first+offset, t), v)
		}
		return v
	}
	base := len(p.stack)
	for i := range p.layout.Members(t) {
		member, within := p.layout.Member(t, i)
		v := p.loadMembers(pointer, member, first, count, offset+int64(within))
		p.stack = append(p.stack, v)
	}
	whole := p.Op(ssa.Build, t, p.stack[base:]...)
	p.stack = p.stack[:base]
	return whole
}

func (p *promoter) store(pointer, v ssa.Value) {
	at := p.places[pointer]
	first, count := p.positions(at, int64(p.layout.StoreSize(p.F.Type(v))))
	for i := range int64(count) {
		offset, cond := first+i*int64(at.stride), p.Bool(true)
		if count > 1 {
			cond = p.pointsAt(pointer, offset)
		}
		p.storeMembers(at.alloca, offset, v, cond)
	}
}

func (p *promoter) storeMembers(alloca int32, offset int64, v, cond ssa.Value) {
	t := p.F.Type(v)
	if isWhole(t) {
		p.write(alloca, offset, v, cond)
		return
	}
	for i := range p.layout.Members(t) {
		member, within := p.layout.Member(t, i)
		p.storeMembers(alloca, offset+int64(within), p.Extract(member, v, int(i)), cond)
	}
}

// read returns the scalar of type t at offset. Bytes that no cell holds are zero.
func (p *promoter) read(alloca int32, offset int64, t ssa.Type) ssa.Value {
	size := int64(p.layout.StoreSize(t))
	first, last := p.overlapping(alloca, offset, offset+size)
	if last == first+1 && p.cells[first].t == t && int64(p.cells[first].start) == offset {
		return p.get(p.Builder, first)
	}
	whole := ssa.Int(8 * int(size))
	v := p.ZeroOf(whole)
	for i := first; i < last; i++ {
		part := p.shift(p.toInt(p.defined(i, last-first > 1)), int64(p.cells[i].start)-offset, whole)
		if i > first {
			part = p.Binary(ssa.Or, v, part)
		}
		v = part
	}
	return p.fromInt(v, t)
}

// defined returns a cell's value. If it is to be mixed with other bytes, an undefined one is zero.
func (p *promoter) defined(i int, mixed bool) ssa.Value {
	v := p.get(p.Builder, i)
	if mixed && p.F.Insts[v].Op == ssa.Undef {
		return p.ZeroOf(p.cells[i].t)
	}
	return v
}

// write puts the scalar v at offset, if cond holds.
func (p *promoter) write(alloca int32, offset int64, v, cond ssa.Value) {
	t := p.F.Type(v)
	end := offset + int64(p.layout.StoreSize(t))
	first, last := p.overlapping(alloca, offset, end)
	for i := first; i < last; i++ {
		c, next := p.cells[i], v
		if start := int64(c.start); c.t != t || start != offset {
			whole := ssa.Int(8 * int(c.end-c.start))
			next = p.shift(p.toInt(v), offset-start, whole)
			if offset > start || end < int64(c.end) {
				kept := build.Mask(8*int(max(0, offset-start))) | ^build.Mask(8*int(end-start))
				next = p.Binary(ssa.Or, p.WithConst(ssa.And, p.toInt(p.defined(i, true)), kept), next)
			}
			next = p.fromInt(next, c.t)
		}
		p.set(i, p.Select(cond, next, p.get(p.Builder, i)))
	}
}

// shift moves the integer v up by a number of bytes, which may be negative, within type t.
func (p *promoter) shift(v ssa.Value, bytes int64, t ssa.Type) ssa.Value {
	if bytes < 0 {
		v = p.Binary(ssa.LShr, v, p.resize(p.Const(ssa.I32, uint64(-8*bytes)), p.F.Type(v), ssa.ZExt))
	}
	if v = p.resize(v, t, ssa.ZExt); bytes > 0 {
		v = p.Binary(ssa.Shl, v, p.resize(p.Const(ssa.I32, uint64(8*bytes)), t, ssa.ZExt))
	}
	return v
}

func (p *promoter) resize(v ssa.Value, t ssa.Type, extend ssa.Op) ssa.Value {
	switch from := p.F.Type(v); {
	case from == t:
		return v
	case from.Bits() > t.Bits():
		return p.Op(ssa.Trunc, t, v)
	}
	return p.Op(extend, t, v)
}

// toInt returns the bytes of a scalar as an integer.
func (p *promoter) toInt(v ssa.Value) ssa.Value {
	t, op := p.F.Type(v), ssa.Bitcast
	if t.Kind() == ssa.KindPointer {
		op = ssa.PtrToInt
	}
	return p.resize(p.Op(op, ssa.Int(p.layout.Bits(t)), v), ssa.Int(8*int(p.layout.StoreSize(t))), ssa.ZExt)
}

func (p *promoter) fromInt(v ssa.Value, t ssa.Type) ssa.Value {
	v = p.resize(v, ssa.Int(p.layout.Bits(t)), ssa.ZExt)
	if t.Kind() != ssa.KindPointer {
		return p.Op(ssa.Bitcast, t, v)
	}
	if p.F.Insts[v].Op == ssa.PtrToInt && p.F.Type(p.F.Arg(v, 0)) == t {
		return p.F.Arg(v, 0)
	}
	return p.Op(ssa.IntToPtr, t, v)
}

// clip returns the offset and type of the part of cell i that lies in size bytes at offset.
func (p *promoter) clip(i int, offset, size int64) (int64, ssa.Type) {
	c := p.cells[i]
	start, end := max(offset, int64(c.start)), min(offset+size, int64(c.end))
	if end-start == int64(c.end-c.start) {
		return start, c.t
	}
	return start, ssa.Int(8 * int(end-start))
}

func (p *promoter) fill(at place, byteValue ssa.Value, size int64) {
	first, last := p.overlapping(at.alloca, at.offset, at.offset+size)
	for i := first; i < last && size > 0; i++ {
		start, t := p.clip(i, at.offset, size)
		const everyByte = 0x0101010101010101
		repeated := p.WithConst(ssa.Mul, p.resize(byteValue, ssa.Int(p.layout.Bits(t)), ssa.ZExt), everyByte)
		p.write(at.alloca, start, repeated, p.Bool(true))
	}
}

// copyBytes copies cell by cell. It reads all before it writes any, as the ranges may overlap.
func (p *promoter) copyBytes(to, from ssa.Value, size int64, aligns uint64) {
	dst, src := p.places[to], p.places[from]
	guide := dst
	if !p.promoted(dst) {
		guide = src
	}
	first, last := p.overlapping(guide.alloca, guide.offset, guide.offset+size)
	p.stack = p.stack[:0]
	for i := first; i < last && size > 0; i++ {
		start, t := p.clip(i, guide.offset, size)
		if start -= guide.offset; p.promoted(src) {
			p.stack = append(p.stack, p.read(src.alloca, src.offset+start, t))
		} else {
			p.stack = append(p.stack, p.memoryOp(ssa.Load, t, from, start, uint8(aligns>>8), 0))
		}
	}
	for i, v := range p.stack {
		start, _ := p.clip(first+i, guide.offset, size)
		if p.promoted(dst) {
			p.write(dst.alloca, start, v, p.Bool(true))
		} else {
			p.memoryOp(ssa.Store, ssa.Void, to, start-guide.offset, uint8(aligns), v)
		}
	}
	p.stack = p.stack[:0]
}

// memoryOp emits a load, or a store of v, offset bytes from a pointer that stays in memory.
func (p *promoter) memoryOp(op ssa.Op, t ssa.Type, pointer ssa.Value, offset int64, alignLog2 uint8, v ssa.Value) ssa.Value {
	pointerType := p.Src.Type(pointer)
	address := p.Emit(ssa.Inst{Op: ssa.PtrAdd, Type: pointerType, Flags: ssa.InBounds | ssa.NUW},
		p.Get(pointer), p.Const(p.layout.IndexType(pointerType.Space()), uint64(offset)))
	in := ssa.Inst{Op: op, Type: t, Aux: ssa.Access{AlignLog2: min(alignLog2, uint8(bits.TrailingZeros64(uint64(offset))))}.Aux()}
	if op == ssa.Load {
		return p.Emit(in, address)
	}
	return p.Emit(in, address, v)
}
