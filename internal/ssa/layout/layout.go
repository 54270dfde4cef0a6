// Package layout gives the sizes, alignments and field offsets of types on AMD
// GPUs, as LLVM's data layouts for amdgcn and r600 do.
package layout

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// Huge is the size at which sizes and offsets saturate. No memory holds it.
const Huge = 1 << 48

// Layout is the layout of one module's types. It does not change once made.
type Layout struct {
	aggregates []ssa.Aggregate
	shapes     []shape
	offsets    []uint64
	narrow     bool
}

type shape struct {
	size, align uint64
	firstOffset int
	started     bool
}

// New lays out the types of m for amdgcn.
func New(m *ssa.Module) *Layout { return newLayout(m, false) }

// NewR600 lays out the types of m for r600, whose pointers all have 32 bits.
func NewR600(m *ssa.Module) *Layout { return newLayout(m, true) }

func newLayout(m *ssa.Module, narrow bool) *Layout {
	l := &Layout{aggregates: m.Aggregates, shapes: make([]shape, len(m.Aggregates)), narrow: narrow}
	var stack []int
	for root := range l.shapes {
		for stack = append(stack, root); len(stack) > 0; {
			i := stack[len(stack)-1]
			if l.shapes[i].started {
				stack = stack[:len(stack)-1]
				if l.shapes[i].align == 0 {
					l.measure(i)
				}
				continue
			}
			l.shapes[i].started = true
			for _, t := range l.aggregates[i].Fields {
				if t.Kind() == ssa.KindAggregate && !l.shapes[t.Index()].started {
					stack = append(stack, t.Index())
				}
			}
		}
	}
	return l
}

func (l *Layout) measure(i int) {
	a, s := &l.aggregates[i], &l.shapes[i]
	if a.Array {
		over, size := bits.Mul64(a.Length, l.Size(a.Fields[0]))
		if over != 0 {
			size = Huge
		}
		s.size, s.align = min(size, Huge), l.Align(a.Fields[0])
		return
	}
	s.firstOffset = len(l.offsets)
	size, align := uint64(0), uint64(1)
	for _, t := range a.Fields {
		if !a.Packed {
			size, align = AlignUp(size, l.Align(t)), max(align, l.Align(t))
		}
		l.offsets = append(l.offsets, size)
		size = min(size+l.Size(t), Huge)
	}
	s.size, s.align = AlignUp(size, align), align
}

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// PointerBits returns the width of pointers into space.
func (l *Layout) PointerBits(space ssa.AddrSpace) int {
	if l.narrow {
		return 32
	}
	switch space {
	case ssa.Region, ssa.Local, ssa.Private, ssa.Constant32:
		return 32
	case ssa.BufferFat:
		return 160
	case ssa.BufferResource:
		return 128
	case ssa.BufferStrided:
		return 192
	}
	return 64
}

// IndexType returns the integer type in which offsets into space are summed.
func (l *Layout) IndexType(space ssa.AddrSpace) ssa.Type {
	if l.PointerBits(space) == 64 {
		return ssa.I64
	}
	return ssa.I32
}

// Bits returns the width of a scalar or of a whole vector, whose lanes have no padding.
func (l *Layout) Bits(t ssa.Type) int {
	if t.Kind() == ssa.KindPointer {
		return l.PointerBits(t.Space()) * t.Lanes()
	}
	return t.Bits() * t.Lanes()
}

// StoreSize returns how many bytes a store of t writes.
func (l *Layout) StoreSize(t ssa.Type) uint64 {
	if t.Kind() == ssa.KindAggregate {
		return l.shapes[t.Index()].size
	}
	return uint64(l.Bits(t)+7) / 8
}

// Size returns the distance in bytes between the elements of an array of t.
func (l *Layout) Size(t ssa.Type) uint64 { return AlignUp(l.StoreSize(t), l.Align(t)) }

// Align returns the ABI alignment of t in bytes.
func (l *Layout) Align(t ssa.Type) uint64 {
	if t.Kind() == ssa.KindAggregate {
		return max(1, l.shapes[t.Index()].align)
	}
	align := uint64(1) << bits.Len64(max(1, l.StoreSize(t))-1)
	if t.Kind() == ssa.KindInt && !t.IsVector() {
		return min(align, 8)
	}
	return align
}

// Members returns how many members an aggregate or a vector has.
func (l *Layout) Members(t ssa.Type) uint64 {
	if t.Kind() != ssa.KindAggregate {
		return uint64(t.Lanes())
	}
	a := &l.aggregates[t.Index()]
	if a.Array {
		return a.Length
	}
	return uint64(len(a.Fields))
}

// IsStruct reports whether t is a struct, whose members only constants may index.
func (l *Layout) IsStruct(t ssa.Type) bool {
	return t.Kind() == ssa.KindAggregate && !l.aggregates[t.Index()].Array
}

// Member returns the type and byte offset of member i of an aggregate, or of a
// vector of whole bytes. For an array or a vector, member 1 gives the stride.
func (l *Layout) Member(t ssa.Type, i uint64) (ssa.Type, uint64) {
	if t.Kind() != ssa.KindAggregate {
		return t.Elem(), i * l.StoreSize(t.Elem())
	}
	a := &l.aggregates[t.Index()]
	if a.Array {
		return a.Fields[0], i * l.Size(a.Fields[0])
	}
	return a.Fields[i], l.offsets[l.shapes[t.Index()].firstOffset+int(i)]
}
