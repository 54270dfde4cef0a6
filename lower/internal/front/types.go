package front

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// Metadata is the type of the operands that only intrinsics take. No value has it.
const Metadata = ssa.Type(7)

// maxAlign is the greatest alignment that the IR can hold.
const maxAlign = 1 << 31

// Int returns an integer type.
func (b *Builder) Int(width uint64) ssa.Type {
	if width == 0 || width > ssa.MaxIntBits {
		b.Fail("i%d: an integer has from 1 to %d bits", width, ssa.MaxIntBits)
	}
	return ssa.Int(int(width))
}

// Vector returns a vector type.
func (b *Builder) Vector(lanes uint64, elem ssa.Type) ssa.Type {
	if lanes == 0 || lanes > ssa.MaxLanes {
		b.Fail("a vector has from 1 to %d elements, not %d", ssa.MaxLanes, lanes)
	}
	if b.member(elem); elem.IsVector() || elem.Kind() == ssa.KindAggregate {
		b.Fail("a vector cannot hold %s", b.TypeName(elem))
	}
	return ssa.Vector(elem, int(lanes))
}

func (b *Builder) member(t ssa.Type) {
	if t == ssa.Void || t == Metadata {
		b.Fail("void, metadata and functions cannot be members of a type")
	}
}

// Array returns an array type.
func (b *Builder) Array(length uint64, elem ssa.Type) ssa.Type {
	return b.literal([]ssa.Type{elem}, length, 'a')
}

// Struct returns the type of a struct with no name.
func (b *Builder) Struct(fields []ssa.Type, packed bool) ssa.Type {
	if packed {
		return b.literal(fields, 0, 'p')
	}
	return b.literal(fields, 0, 's')
}

func (b *Builder) literal(fields []ssa.Type, length uint64, form byte) ssa.Type {
	b.key = binary.AppendUvarint(append(b.key[:0], form), length)
	for _, field := range fields {
		b.member(field)
		b.key = binary.LittleEndian.AppendUint32(b.key, uint32(field))
	}
	t, ok := b.literals[string(b.key)]
	if !ok {
		t = b.NamedStruct()
		*b.Aggregate(t) = ssa.Aggregate{Fields: slices.Clone(fields), Length: length, Array: form == 'a', Packed: form == 'p'}
		b.literals[string(b.key)] = t
	}
	return t
}

// NamedStruct returns a new struct type, which is opaque until SetFields.
func (b *Builder) NamedStruct() ssa.Type {
	b.Module.Aggregates = append(b.Module.Aggregates, ssa.Aggregate{Opaque: true})
	b.shapes = append(b.shapes, shape{})
	return ssa.AggregateType(len(b.Module.Aggregates) - 1)
}

// SetFields gives a named struct its body.
func (b *Builder) SetFields(t ssa.Type, fields []ssa.Type, packed bool) {
	for _, field := range fields {
		b.member(field)
	}
	*b.Aggregate(t) = ssa.Aggregate{Fields: slices.Clone(fields), Packed: packed}
}

// Aggregate describes t, which must be a struct or an array.
func (b *Builder) Aggregate(t ssa.Type) *ssa.Aggregate {
	if t.Kind() != ssa.KindAggregate {
		b.Fail("%s is not a struct or an array", b.TypeName(t))
	}
	return &b.Module.Aggregates[t.Index()]
}

// shape is what is known of an aggregate once all types have been declared.
type shape struct {
	depth     uint16 // 0 until it has been measured
	alignLog2 uint8
	unsized   bool
}

// CheckTypes refuses aggregates that contain themselves, or nest too deeply for the passes to walk.
func (b *Builder) CheckTypes() {
	for i := range b.shapes {
		b.shapeOf(ssa.AggregateType(i), 0)
	}
}

// shapeOf gives the alignments of LLVM's data layouts for AMD GPUs, which hold where the IR states none.
func (b *Builder) shapeOf(t ssa.Type, depth int) shape {
	if t.Kind() != ssa.KindAggregate {
		s := shape{alignLog2: b.sizeLog2(t), unsized: t == ssa.Void || t == Metadata}
		if !t.IsVector() && t.Kind() == ssa.KindInt {
			s.alignLog2 = min(s.alignLog2, 3)
		}
		return s
	}
	s := b.shapes[t.Index()]
	if depth+int(s.depth) > MaxDepth {
		b.Fail("a struct contains itself, or types nest more than %d deep", MaxDepth)
	}
	if s.depth == 0 {
		a := b.Aggregate(t)
		s = shape{depth: 1, unsized: a.Opaque}
		for _, field := range a.Fields {
			f := b.shapeOf(field, depth+1)
			s = shape{max(s.depth, f.depth+1), max(s.alignLog2, f.alignLog2), s.unsized || f.unsized}
		}
		if a.Packed {
			s.alignLog2 = 0
		}
		b.shapes[t.Index()] = s
	}
	return s
}

// sizeLog2 returns log2 of the bytes in a scalar or a vector, rounded up.
func (b *Builder) sizeLog2(t ssa.Type) uint8 {
	width := t.Bits()
	if t.Kind() == ssa.KindPointer {
		width = b.pointerBits(t.Space())
	}
	return uint8(bits.Len(uint(max(1, (width*t.Lanes()+7)/8) - 1)))
}

func (b *Builder) pointerBits(space ssa.AddrSpace) int {
	switch {
	case b.forR600(),
		space == ssa.Region, space == ssa.Local, space == ssa.Private, space == ssa.Constant32:
		return 32
	case space == ssa.BufferResource:
		return 128
	case space == ssa.BufferFat, space == ssa.BufferStrided:
		return 256
	}
	return 64
}

// Sized refuses a type that has no size, and returns log2 of its usual alignment.
func (b *Builder) Sized(t ssa.Type) uint8 {
	s := b.shapeOf(t, 0)
	if s.unsized {
		b.Fail("%s has no size", b.TypeName(t))
	}
	return s.alignLog2
}

// Alignment checks a stated alignment, which is 0 if there is none.
func (b *Builder) Alignment(bytes uint64) uint32 {
	if bytes&(bytes-1) != 0 || bytes > 2*maxAlign {
		b.Fail("an alignment must be a power of two up to 2^32, not %d", bytes)
	}
	return uint32(min(bytes, maxAlign))
}

func (b *Builder) alignLog2(stated uint64, usual uint8) uint8 {
	if stated == 0 {
		return usual
	}
	return uint8(bits.TrailingZeros32(b.Alignment(stated)))
}
