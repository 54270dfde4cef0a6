// Package texture is the emulator's model of formatted memory: data formats, image and
// sampler descriptors, and filtering.
//
// The descriptors have the hardware's fields, but every image is linear and has no padding:
// rows, then slices, then mip levels, with the samples of a texel side by side.
package texture

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/fp"
	"github.com/wavec/wavec/sim/internal/memory"
)

// Format says how an element is stored. The zero Format is invalid.
type Format struct {
	data   uint8 // an index into layouts
	number numberFormat
}

type numberFormat uint8

const (
	unorm numberFormat = iota
	snorm
	uscaled
	sscaled
	uinteger
	sinteger
	_
	float
)

var numberNames = [...]string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", float: "FLOAT"}

// layouts has the widths of the channels, from the lowest bits up. A name gives them from the highest down.
var layouts = [...][]uint8{
	1: {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2},
	{8, 8, 8, 8}, {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32},
}

func (f Format) String() string {
	var name strings.Builder
	for _, width := range slices.Backward(layouts[f.data]) {
		name.WriteString(strconv.Itoa(int(width)) + "_")
	}
	return name.String() + numberNames[f.number]
}

// formats returns those of a generation. From gfx10 on, it numbers them in this order from 1.
func formats(gen chip.Gen) (list []Format) {
	for data := uint8(1); int(data) < len(layouts); data++ {
		first, smallFloats := layouts[data][0], slices.Contains(layouts[data], 11)
		for number := unorm; number <= float; number++ {
			switch {
			case numberNames[number] == "", number == float && first < 16 && !smallFloats, first == 32 && number < uinteger:
			case gen >= chip.GFX11 && (smallFloats && number != float || first == 2 && (number == uscaled || number == sscaled)):
			default:
				list = append(list, Format{data, number})
			}
		}
	}
	return list
}

// FormatNamed returns the format with a name such as "8_8_8_8_UNORM".
func FormatNamed(name string, gen chip.Gen) (Format, bool) {
	list := formats(gen)
	if i := slices.IndexFunc(list, func(f Format) bool { return f.String() == name }); i >= 0 {
		return list[i], true
	}
	return Format{}, false
}

// FormatCoded returns the format with a code: before gfx10, the data format plus 16 times the number format.
func FormatCoded(code uint32, gen chip.Gen) (Format, bool) {
	list := formats(gen)
	if gen < chip.GFX10 {
		f := Format{uint8(code & 15), numberFormat(code >> 4)}
		return f, slices.Contains(list, f)
	}
	if code-1 >= uint32(len(list)) {
		return Format{}, false
	}
	return list[code-1], true
}

// Code is the inverse of FormatCoded.
func (f Format) Code(gen chip.Gen) uint32 {
	if gen < chip.GFX10 {
		return uint32(f.data) | uint32(f.number)<<4
	}
	return uint32(slices.Index(formats(gen), f) + 1)
}

// Size returns the bytes of an element.
func (f Format) Size() (size int) {
	for _, width := range layouts[f.data] {
		size += int(width)
	}
	return size / 8
}

// Integer reports whether registers hold the channels as integers, and not as floats.
func (f Format) Integer() bool { return f.number == uinteger || f.number == sinteger }

func (f Format) signed() bool {
	return f.number == snorm || f.number == sscaled || f.number == sinteger
}

// Texel is four channels as registers hold them, or the dwords of an element in memory.
type Texel [4]memory.Word

func (f Format) one() memory.Word {
	if f.Integer() {
		return memory.Word{Bits: 1}
	}
	return floatWord(1)
}

func floatWord(x float64) memory.Word { return memory.Word{Bits: math.Float32bits(float32(x))} }

func floatOf(w memory.Word) float64 { return fp.Single.Decode(uint64(w.Bits)) }

// converted returns bits, all undefined if any of from is.
func converted(bits uint64, from memory.Word) memory.Word {
	if from.Poison != 0 {
		return memory.Word{Bits: uint32(bits), Poison: math.MaxUint32}
	}
	return memory.Word{Bits: uint32(bits)}
}

// limits returns the range of a channel's integers, and the one that stands for 1.0.
func (f Format) limits(width uint8) (lo, hi, unit float64) {
	hi = float64(uint64(1)<<width - 1)
	if f.signed() {
		lo, hi = -(hi+1)/2, (hi-1)/2
	}
	if f.number <= snorm {
		return max(lo, -hi), hi, hi
	}
	return lo, hi, 1
}

// Unpack returns the channels of an element. Missing ones are 0, or 1 for the fourth.
func (f Format) Unpack(raw Texel) Texel {
	t, at := Texel{3: f.one()}, uint8(0)
	for i, width := range layouts[f.data] {
		x := raw[at/32].Extract(at%32, width, f.signed())
		switch lo, _, unit := f.limits(width); {
		case f.Integer() || width == 32:
			t[i] = x
		case f.number == float: // the unsigned small floats are the upper bits of a half
			t[i] = converted(fp.Single.Encode(fp.Half.Decode(uint64(x.Bits)<<(15-min(width, 15))), fp.Nearest), x)
		default:
			t[i] = converted(fp.Single.Encode(max(float64(int32(x.Bits)), lo)/unit, fp.Nearest), x)
		}
		at += width
	}
	return t
}

// Pack is the inverse of Unpack. It saturates.
func (f Format) Pack(t Texel) (raw Texel) {
	at := uint8(0)
	for i, width := range layouts[f.data] {
		x, value := t[i], floatOf(t[i])
		switch lo, hi, unit := f.limits(width); {
		case width == 32:
		case f.number == float && width < 16:
			x = converted(fp.Half.Encode(max(value, 0), fp.TowardZero)>>(15-width), x)
		case f.number == float:
			x = converted(fp.Half.Encode(value, fp.Nearest), x)
		default:
			if f.number == uinteger {
				value = float64(x.Bits)
			} else if f.number == sinteger {
				value = float64(int32(x.Bits))
			} else if value != value {
				value = 0
			}
			x = converted(uint64(int64(min(max(math.RoundToEven(value*unit), lo), hi))), x)
		}
		raw[at/32].Insert(at%32, width, x)
		at += width
	}
	return raw
}

// Narrow returns a channel as a 16-bit register holds it.
func (f Format) Narrow(x memory.Word) memory.Word {
	if !f.Integer() {
		x = converted(fp.Half.Encode(floatOf(x), fp.Nearest), x)
	}
	return x.Extract(0, 16, false)
}

// Widen is the inverse of Narrow.
func (f Format) Widen(x memory.Word) memory.Word {
	if x = x.Extract(0, 16, f.number == sinteger); !f.Integer() {
		return converted(fp.Single.Encode(fp.Half.Decode(uint64(x.Bits)), fp.Nearest), x)
	}
	return x
}

// Selectors has three bits for each channel of a result: 0 or 1 for that constant, or 4 to 7 for a channel of memory.
type Selectors uint16

// Identity leaves the channels as they are.
const Identity Selectors = 4 | 5<<3 | 6<<6 | 7<<9

// Select arranges the channels of a load.
func (f Format) Select(s Selectors, t Texel) (result Texel) {
	for i := range result {
		if selector := s >> (3 * i) & 7; selector >= 4 {
			result[i] = t[selector-4]
		} else if selector == 1 {
			result[i] = f.one()
		}
	}
	return result
}

// Unselect arranges the channels of a store.
func (s Selectors) Unselect(t Texel) (result Texel) {
	for i := 3; i >= 0; i-- {
		if selector := s >> (3 * i) & 7; selector >= 4 {
			result[selector-4] = t[i]
		}
	}
	return result
}
