package ssa

// Type is an IR type. Scalars and vectors are spelled out in its bits, so that
// passes make them without a table; aggregates index Module.Aggregates.
type Type uint32

// Kind classifies a type. A vector has the kind of its elements.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindFloat
	KindBFloat
	KindPointer
	KindAggregate
)

// AddrSpace numbers an address space as LLVM does today.
type AddrSpace uint16

// The address spaces.
const (
	Flat AddrSpace = iota
	GlobalSpace
	Region
	Local
	Constant
	Private
	Constant32
	BufferFat
	BufferResource
	BufferStrided
)

const (
	kindBits   = 3
	widthBits  = 15
	lanesShift = kindBits + widthBits

	// MaxIntBits and MaxLanes bound the integer and vector types.
	MaxIntBits = 1<<widthBits - 1
	MaxLanes   = 1<<(32-lanesShift) - 1
)

// The common types.
const (
	Void Type = 0
	I1        = Type(KindInt) | 1<<kindBits
	I8        = Type(KindInt) | 8<<kindBits
	I16       = Type(KindInt) | 16<<kindBits
	I32       = Type(KindInt) | 32<<kindBits
	I64       = Type(KindInt) | 64<<kindBits
	F16       = Type(KindFloat) | 16<<kindBits
	F32       = Type(KindFloat) | 32<<kindBits
	F64       = Type(KindFloat) | 64<<kindBits
	BF16      = Type(KindBFloat) | 16<<kindBits

	V2I16 = I16 | 2<<lanesShift
	V2F16 = F16 | 2<<lanesShift
)

// Int returns the integer type of the given width.
func Int(bits int) Type { return Type(KindInt) | Type(bits)<<kindBits }

// Pointer returns the type of pointers into space.
func Pointer(space AddrSpace) Type { return Type(KindPointer) | Type(space)<<kindBits }

// Vector returns the type of vectors of a scalar type.
func Vector(elem Type, lanes int) Type { return elem | Type(lanes)<<lanesShift }

// AggregateType names Module.Aggregates[index].
func AggregateType(index int) Type { return Type(KindAggregate) | Type(index)<<kindBits }

// Kind returns the kind of t, or of its elements.
func (t Type) Kind() Kind { return Kind(t & (1<<kindBits - 1)) }

// IsVector reports whether t is a vector.
func (t Type) IsVector() bool { return t>>lanesShift != 0 && t.Kind() != KindAggregate }

// IsFloat reports whether t, or its element type, is a float of any format.
func (t Type) IsFloat() bool { return t.Kind() == KindFloat || t.Kind() == KindBFloat }

// Lanes returns a vector's length, and 1 for a scalar.
func (t Type) Lanes() int { return max(1, int(t>>lanesShift)) }

// Elem returns a vector's element type, or a scalar itself.
func (t Type) Elem() Type { return t & (1<<lanesShift - 1) }

// Bits returns the width of an integer or a float, or of a vector's elements.
func (t Type) Bits() int { return int(t.Elem() >> kindBits) }

// Space returns the address space of a pointer, or of a vector's pointers.
func (t Type) Space() AddrSpace { return AddrSpace(t.Elem() >> kindBits) }

// Index returns an aggregate's place in Module.Aggregates.
func (t Type) Index() int { return int(t >> kindBits) }

// Aggregate describes a struct or an array. Equal types have equal indices,
// but as in LLVM a named struct equals only itself.
type Aggregate struct {
	Fields []Type // a struct's members, or an array's one element type
	Length uint64 // of an array
	Array  bool
	Packed bool
	Opaque bool // a struct with no body, which has no size
}

// WithElem returns the scalar elem, or a vector of it as long as t.
func (t Type) WithElem(elem Type) Type { return t&^(1<<lanesShift-1) | elem }

// Members returns the number of fields or elements.
func (a *Aggregate) Members() uint64 {
	if a.Array {
		return a.Length
	}
	return uint64(len(a.Fields))
}

// Member returns the type of field or element i.
func (a *Aggregate) Member(i uint64) Type {
	if a.Array {
		return a.Fields[0]
	}
	return a.Fields[i]
}
