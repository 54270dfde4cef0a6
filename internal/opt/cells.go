package opt

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Limits on the allocas that become values.
const (
	maxPromotedBytes = 4096
	maxCopiedBytes   = 128 // that are only ever copied, and would sit in registers for nothing
	maxPieces        = 1 << 21
	maxCellBytes     = 8
	// An access with a variable index becomes a select for each scalar that it may touch.
	maxSelectsPerAccess = 32
	maxSelectsPerAlloca = 512
	maxNestedTypes      = 16
)

// survey finds the allocas whose addresses do not escape, and cuts each into
// cells: the scalars that will live in values. Cuts fall where no load or store
// of a scalar straddles them.
type survey struct {
	layout   *layout.Layout
	src      *build.Source
	places   []place // of each value
	allocas  []allocation
	accesses []access
	pieces   []cell // the scalars that accesses touch
	cells    []cell
	indexed  bool // variable indices are allowed
	stored   bool // an alloca escaped into another
}

// place is where a pointer points: offset bytes into an alloca, plus any multiple of stride.
type place struct {
	alloca int32 // its index plus one, or 0
	stride uint32
	offset int64
}

type allocation struct {
	size           int64
	selects        int
	copied         int32 // bytes in cells that no load or store touches
	escapes        bool
	first, numCell int // in cells
}

// access is a range of bytes that an instruction reads or writes. A copy makes two.
type access struct {
	place
	size  int64
	inst  ssa.Value
	block ssa.Block
	t     ssa.Type // Void for a copy or a fill
	write bool
}

type cell struct {
	alloca     int32
	start, end int32
	t          ssa.Type // Void for bytes that are only copied or filled
}

// run reports whether any alloca can be promoted.
func (s *survey) run(src *build.Source, l *layout.Layout) bool {
	f := src.Src
	s.src, s.layout, s.stored = src, l, false
	s.places = scratch.Zeroed(s.places, len(f.Insts))
	s.allocas, s.accesses, s.pieces, s.cells = s.allocas[:0], s.accesses[:0], s.pieces[:0], s.cells[:0]
	for _, block := range src.Graph.TreeOrder {
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			if src.Live(v) && f.Insts[v].Op != ssa.Phi {
				s.visit(v, block)
			}
		}
		if len(s.allocas) == 0 {
			return false
		}
	}
	for v := range f.Insts {
		if f.Insts[v].Op == ssa.Phi && src.Live(ssa.Value(v)) {
			s.escape(f.Args(ssa.Value(v)))
		}
	}
	for i := range s.accesses {
		if a := &s.accesses[i]; s.promoted(a.place) {
			s.addPieces(a)
		}
		if len(s.pieces) > maxPieces {
			return false
		}
	}
	s.cut()
	return slices.ContainsFunc(s.allocas, func(a allocation) bool { return !a.escapes })
}

func (s *survey) promoted(p place) bool { return p.alloca != 0 && !s.allocas[p.alloca-1].escapes }

func (s *survey) escape(pointers []ssa.Value) {
	for _, v := range pointers {
		if a := s.places[v].alloca; a != 0 {
			s.allocas[a-1].escapes = true
		}
	}
}

func (s *survey) visit(v ssa.Value, block ssa.Block) {
	f := s.src.Src
	in, args := &f.Insts[v], f.Args(v)
	if isFixedAlloca(f, v) {
		count, size := f.Insts[args[0]].Aux, s.layout.Size(ssa.Type(in.Aux))
		s.allocas = append(s.allocas, allocation{size: int64(count * size), escapes: count > maxPromotedBytes || count*size > maxPromotedBytes})
		s.places[v].alloca = int32(len(s.allocas))
		return
	}
	if !slices.ContainsFunc(args, func(a ssa.Value) bool { return s.places[a].alloca != 0 }) {
		return
	}
	a := access{place: s.places[args[0]], inst: v, block: block, write: in.Op != ssa.Load}
	length, fixed := f.Const(args[len(args)-1])
	switch {
	case (in.Op == ssa.GEP || in.Op == ssa.PtrAdd) && isPointer(in.Type):
		s.places[v] = s.step(v, a.place)
	case (in.Op == ssa.Bitcast || in.Op == ssa.AddrSpaceCast) && isPointer(in.Type):
		s.places[v] = a.place
	case in.Op == ssa.Load && build.IsPlain(in):
		s.addTyped(a, in.Type)
	case in.Op == ssa.Store && build.IsPlain(in):
		s.stored = s.stored || a.alloca != 0 && s.places[args[1]].alloca != 0
		s.escape(args[1:])
		s.addTyped(a, f.Type(args[1]))
	case (in.Op == ssa.MemCopy || in.Op == ssa.MemMove || in.Op == ssa.MemSet) &&
		in.Flags&ssa.Volatile == 0 && fixed && length <= maxPromotedBytes && a.stride|s.places[args[1]].stride == 0:
		a.size = int64(length)
		s.add(access{place: s.places[args[1]], size: a.size, inst: v, block: block})
		s.add(a)
	default:
		s.escape(args)
	}
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// step returns where the GEP or PtrAdd v leads from p.
func (s *survey) step(v ssa.Value, p place) place {
	f := s.src.Src
	stride := uint64(p.stride)
	offset, _ := gepOffset(s.layout, f, v, func(index ssa.Value, size uint64) {
		_, scale := scaledIndex(f, index)
		stride = gcd(stride, size*scale)
		if f.Type(index).Bits() > 64 || size*scale > maxPromotedBytes {
			s.allocas[p.alloca-1].escapes = true
		}
	})
	return place{p.alloca, uint32(stride), int64(int32(p.offset + int64(offset)))}
}

// scaledIndex sees an index as another times a power of two, as far as its low 32 bits go.
func scaledIndex(f *ssa.Body, index ssa.Value) (ssa.Value, uint64) {
	if in := &f.Insts[index]; in.Op == ssa.Shl && in.Type.Bits() >= 32 {
		if n, ok := f.Const(f.Arg(index, 1)); ok && n < 8 {
			return f.Arg(index, 0), 1 << n
		}
	}
	return index, 1
}

func (s *survey) addTyped(a access, t ssa.Type) {
	a.t, a.size = t, int64(s.layout.StoreSize(t))
	s.add(a)
}

func (s *survey) add(a access) {
	if a.alloca == 0 {
		return
	}
	s.accesses = append(s.accesses, a)
	home := &s.allocas[a.alloca-1]
	_, count := s.positions(a.place, a.size)
	scalars := 1
	if a.t != ssa.Void && count > 0 {
		scalars = s.countScalars(a.t, 0)
	}
	if a.stride != 0 {
		home.selects += count * scalars
	}
	home.escapes = home.escapes || count == 0 || scalars > maxPromotedBytes ||
		a.stride != 0 && (!s.indexed || count*scalars > maxSelectsPerAccess) || home.selects > maxSelectsPerAlloca
}

// positions returns the first offset at which size bytes at p lie within the
// alloca, and how many there are, a stride apart.
func (s *survey) positions(p place, size int64) (first int64, count int) {
	last, stride := s.allocas[p.alloca-1].size-size, int64(p.stride)
	if first = p.offset; stride != 0 {
		first = (first%stride + stride) % stride
	}
	if first < 0 || first > last {
		return 0, 0
	}
	if stride == 0 {
		return first, 1
	}
	return first, int((last-first)/stride) + 1
}

// isWhole reports whether values of type t are taken as one scalar.
func isWhole(t ssa.Type) bool {
	return t.Kind() != ssa.KindAggregate && (!t.IsVector() || t.Kind() == ssa.KindInt && t.Bits()%8 != 0)
}

// countScalars returns how many scalars t has, or too many if it cannot be promoted.
func (s *survey) countScalars(t ssa.Type, depth int) (n int) {
	const tooMany = maxPromotedBytes + 1
	if isWhole(t) {
		if t.Kind() == ssa.KindPointer && s.layout.Bits(t) > 64 {
			return tooMany
		}
		return 1
	}
	members := s.layout.Members(t)
	if members == 0 || depth > maxNestedTypes {
		return tooMany
	}
	for i := uint64(0); i < members && n < tooMany; i++ {
		member, _ := s.layout.Member(t, i)
		n += s.countScalars(member, depth+1)
	}
	return n
}

func (s *survey) addPieces(a *access) {
	first, count := s.positions(a.place, a.size)
	if a.t == ssa.Void {
		for at, end := first, first+a.size; at < end; {
			size := int64(4)
			for at%size != 0 || at+size > end {
				size /= 2
			}
			s.pieces = append(s.pieces, cell{a.alloca, int32(at), int32(at + size), ssa.Void})
			at += size
		}
		return
	}
	for i := range int64(count) {
		s.addScalars(a.alloca, first+i*int64(a.stride), a.t)
	}
}

func (s *survey) addScalars(alloca int32, at int64, t ssa.Type) {
	if isWhole(t) {
		s.pieces = append(s.pieces, cell{alloca, int32(at), int32(at + int64(s.layout.StoreSize(t))), t})
		return
	}
	for i := range s.layout.Members(t) {
		member, offset := s.layout.Member(t, i)
		s.addScalars(alloca, at+int64(offset), member)
	}
}

// cut joins overlapping pieces into cells. The pieces of copies and fills only
// cover the bytes that the others leave.
func (s *survey) cut() {
	slices.SortFunc(s.pieces, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.alloca, b.alloca), cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end), cmp.Compare(b.t, a.t))
	})
	var open cell  // typed, and not yet in cells
	var loose cell // untyped bytes that are not yet in cells
	for _, p := range slices.Compact(s.pieces) {
		if p.alloca != open.alloca {
			s.addCells(open)
			s.addLoose(loose, open.end, loose.end)
			open, loose = cell{alloca: p.alloca}, cell{alloca: p.alloca}
		}
		switch {
		case p.t == ssa.Void && p.start <= loose.end:
			loose.end = max(loose.end, p.end)
		case p.t != ssa.Void && p.start < open.end:
			if p.end > open.end {
				open.end, open.t = p.end, ssa.Void
			}
		default:
			s.addCells(open)
			s.addLoose(loose, open.end, min(loose.end, p.start))
			if open.start = open.end; p.t == ssa.Void {
				loose = p
			} else {
				open = p
			}
		}
	}
	s.addCells(open)
	s.addLoose(loose, open.end, loose.end)
}

// addLoose adds the cells for the bytes of loose between start and end.
func (s *survey) addLoose(loose cell, start, end int32) {
	for at := max(start, loose.start); at < end; {
		next := min(end, at&^3+4)
		s.addCells(cell{loose.alloca, at, next, ssa.Void})
		if home := &s.allocas[loose.alloca-1]; loose.t == ssa.Void {
			home.copied += next - at
			home.escapes = home.escapes || home.copied > maxCopiedBytes
		}
		at = next
	}
}

func (s *survey) addCells(c cell) {
	switch {
	case c.start == c.end:
		return
	case c.end-c.start > maxCellBytes:
		s.addLoose(c, c.start, c.end)
		return
	case c.t == ssa.Void || s.layout.Bits(c.t) != 8*int(c.end-c.start):
		c.t = ssa.Int(8 * int(c.end-c.start))
	}
	home := &s.allocas[c.alloca-1]
	if home.numCell == 0 {
		home.first = len(s.cells)
	}
	home.numCell++
	s.cells = append(s.cells, c)
}

// overlapping returns the range of the cells that hold any of an alloca's bytes from start up to end.
func (s *survey) overlapping(alloca int32, start, end int64) (first, last int) {
	home := &s.allocas[alloca-1]
	first, _ = slices.BinarySearchFunc(s.cells[home.first:home.first+home.numCell], start+1,
		func(c cell, at int64) int { return cmp.Compare(int64(c.end), at) })
	first += home.first
	for last = first; last < home.first+home.numCell && int64(s.cells[last].start) < end; {
		last++
	}
	return first, last
}
