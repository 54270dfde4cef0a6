package suite

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"
)

// A Class is a family of number types.
type Class uint8

// The classes of number.
const (
	Signed Class = iota
	Unsigned
	Float
)

// A Scalar is a number type.
type Scalar struct {
	Class Class
	Size  int // in bytes
}

// Expected is what a buffer must begin with.
type Expected struct {
	Type     Scalar
	Data     []byte
	Padded   bool    // the elements are 3-vectors: every fourth value is padding
	ULP      uint64  // the greatest distance allowed, in units in the last place
	Absolute float64 // or as a difference, for floats
}

// Check returns an error that shows the first value of got that is out of tolerance.
// Any NaN matches any other, and the two zeros are equal.
func (e *Expected) Check(got []byte) error {
	if len(got) < len(e.Data) {
		return fmt.Errorf("got %d bytes, want %d", len(got), len(e.Data))
	}
	for i := range len(e.Data) / e.Type.Size {
		if e.isPadding(i) {
			continue
		}
		if g, w := e.Type.load(got, i), e.Type.load(e.Data, i); g != w && !e.close(g, w) {
			return fmt.Errorf("element %d is %s, want %s", i, e.Type.format(g), e.Type.format(w))
		}
	}
	return nil
}

func (e *Expected) isPadding(index int) bool { return e.Padded && index%4 == 3 }

func (e *Expected) close(got, want uint64) bool {
	if e.Type.Class == Float {
		g, w := e.Type.float(got), e.Type.float(want)
		switch {
		case math.IsNaN(g) || math.IsNaN(w):
			return math.IsNaN(g) && math.IsNaN(w)
		case math.IsInf(g, 0) || math.IsInf(w, 0):
			return g == w
		case math.Abs(g-w) <= e.Absolute:
			return true
		}
	}
	g, w := e.Type.rank(got), e.Type.rank(want)
	return max(g, w)-min(g, w) <= e.ULP
}

// Append appends the low bytes of a value's bits.
func (s Scalar) Append(data []byte, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+s.Size]
}

// FloatBits rounds x to a float type.
func (s Scalar) FloatBits(x float64) uint64 {
	switch s.Size {
	case 2:
		return uint64(float16.Fromfloat32(float32(x)))
	case 4:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (s Scalar) float(bits uint64) float64 {
	switch s.Size {
	case 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (s Scalar) load(data []byte, index int) uint64 {
	var word [8]byte
	copy(word[:], data[index*s.Size:][:s.Size])
	return binary.LittleEndian.Uint64(word[:])
}

// rank numbers a type's values in ascending order, so that neighbours differ by one.
func (s Scalar) rank(bits uint64) uint64 {
	sign := uint64(1) << (8*s.Size - 1)
	switch {
	case s.Class == Unsigned:
		return bits
	case s.Class == Float && bits&sign != 0:
		return sign - bits&^sign
	}
	return bits ^ sign
}

func (s Scalar) format(bits uint64) string {
	switch s.Class {
	case Float:
		return fmt.Sprintf("%.9g (%#x)", s.float(bits), bits)
	case Signed:
		unused := 64 - 8*s.Size
		return fmt.Sprintf("%d (%#x)", int64(bits<<unused)>>unused, bits)
	}
	return fmt.Sprintf("%d (%#x)", bits, bits)
}
