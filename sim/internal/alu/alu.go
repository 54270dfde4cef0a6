// Package alu holds what each arithmetic instruction computes, as pure functions.
//
// Mnemonics are regular: v_min_u16 is the stem "min" at the type "u16". So a function is
// found by its mnemonic, and one definition serves every type of a stem. Fetching operands,
// modifiers, the EXEC mask and undefined values are the caller's business.
package alu

import (
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/fp"
)

// MaxLanes is the size of the largest wave.
const MaxLanes = 64

// Lanes is one dword for each lane.
type Lanes [MaxLanes]uint32

// LaneMask is one bit for each lane.
type LaneMask uint64

// Has reports whether the lane's bit is set.
func (m LaneMask) Has(lane int) bool { return m>>(lane&63)&1 != 0 }

// Wide is a value of up to 64 bits for each lane: its low and its high dwords.
type Wide struct{ Lo, Hi *Lanes }

func (w Wide) at(i int) uint64 { return uint64(w.Lo[i&63]) | uint64(w.Hi[i&63])<<32 }

func (w Wide) set(i int, x uint64) { w.Lo[i&63], w.Hi[i&63] = uint32(x), uint32(x>>32) }

// Operands is the input and output of a Kernel. A narrow source is zero-extended, and
// the bits of a result beyond its width mean nothing, nor do those of MaskOut beyond N.
type Operands struct {
	Src             [3]Wide
	Dst             Wide
	MaskIn, MaskOut LaneMask
	// N is the number of lanes to compute.
	N    int
	Mode Mode
}

// Kernel computes an operation for a whole wave.
type Kernel func(*Operands)

// Mode is the MODE register.
type Mode uint32

// The single bits of Mode.
const (
	DX10Clamp    Mode = 1 << 8
	IEEE         Mode = 1 << 9
	HalfOverflow Mode = 1 << 23
)

func (m Mode) field(f fp.Format) Mode {
	if f == fp.Half || f == fp.Double {
		return m >> 2
	}
	return m
}

// Rounding returns the rounding direction of results in format f.
func (m Mode) Rounding(f fp.Format) fp.Rounding { return fp.Rounding(m.field(f) & 3) }

// FlushesInput reports whether denormal sources in format f count as zero.
func (m Mode) FlushesInput(f fp.Format) bool { return m.field(f)&0x10 == 0 }

// FlushesOutput reports whether denormal results in format f become zero.
func (m Mode) FlushesOutput(f fp.Format) bool { return m.field(f)&0x20 == 0 }

// Denormals says what an operation does with denormal sources and results.
type Denormals uint8

// The treatments of denormals.
const (
	Kept Denormals = iota
	ByMode
	OutputByMode
	Flushed
)

// Function is a vector operation.
type Function struct {
	Run       Kernel
	Denormals Denormals
}

// Variant holds what an operation depends on, beyond its mnemonic and its operands.
type Variant struct {
	Chip *chip.GCN
	// Saturate is the clamp bit, for operations on integers.
	Saturate bool
	// Table is the truth table of v_bitop3.
	Table uint8
	// Part is which dword to compute of a result that has four.
	Part uint8
	// Signed says which sources of an "iu" dot product are signed.
	Signed [2]bool
}

// Vector returns the operation whose mnemonic, without its "v_", is name.
// Its Run is nil if there is none.
func Vector(name string, v Variant) Function {
	if f := conversion(name, v); f.Run != nil {
		return f
	}
	if k := bitwise(name, v); k != nil {
		return Function{Run: k}
	}
	if k := dot(name, v); k != nil {
		return Function{Run: k}
	}
	stem, suffix := cutSuffix(name)
	if f := v.FormatNamed(suffix); f != fp.None {
		return float(stem, f, v)
	}
	if t := intNamed(suffix); t.bits != 0 {
		return Function{Run: integer(stem, t, v)}
	}
	return Function{}
}

func cutSuffix(name string) (stem, suffix string) {
	i := strings.LastIndexByte(name, '_')
	return name[:max(i, 0)], name[i+1:]
}

// FormatNamed returns the format that a mnemonic spells as name, or fp.None.
func (v Variant) FormatNamed(name string) fp.Format {
	noNegZero := v.Chip.Has(chip.GFX940Insts) && !v.Chip.Has(chip.GFX950Insts)
	switch {
	case name == "f16":
		return fp.Half
	case name == "bf16":
		return fp.BFloat
	case name == "f32":
		return fp.Single
	case name == "f64":
		return fp.Double
	case name == "fp8" && noNegZero:
		return fp.FP8NoNegZero
	case name == "bf8" && noNegZero:
		return fp.BF8NoNegZero
	case name == "fp6":
		return fp.FP6
	case name == "bf6":
		return fp.BF6
	case name == "fp4":
		return fp.FP4
	case name == "fp8":
		return fp.FP8
	case name == "bf8":
		return fp.BF8
	}
	return fp.None
}

// intType is an integer type that a mnemonic names, such as i16, u24 or b64.
type intType struct {
	bits   uint8
	signed bool
}

func intNamed(name string) intType {
	if name == "" || !strings.Contains("iub", name[:1]) {
		return intType{}
	}
	bits, _ := strconv.ParseUint(name[1:], 10, 7) // zero, for a name that is no type
	return intType{uint8(bits), name[0] == 'i'}
}

func (t intType) mask() uint64 { return 1<<t.bits - 1 }

// extend returns the value of the low bits of x.
func (t intType) extend(x uint64) int64 {
	shift := (64 - t.bits) & 63
	if t.signed {
		return int64(x<<shift) >> shift
	}
	return int64(x << shift >> shift)
}

// limits returns the range of a type of less than 64 bits.
func (t intType) limits() (lo, hi int64) {
	if t.signed {
		return -1 << (t.bits - 1), 1<<(t.bits-1) - 1
	}
	return 0, int64(t.mask())
}

func (t intType) saturate(x int64) int64 {
	lo, hi := t.limits()
	return min(max(x, lo), hi)
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// each32 is small enough to be inlined along with f, which makes an operation one tight loop.
// The commonest operations call it so; the others go through dwords, values or flagged.
func each32(o *Operands, f func(a, b, c uint32) uint32) {
	a, b, c, d := o.Src[0].Lo, o.Src[1].Lo, o.Src[2].Lo, o.Dst.Lo
	for i := range d[:o.N] {
		d[i] = f(a[i], b[i], c[i])
	}
}

func dwords(f func(a, b, c uint32) uint32) Kernel {
	return func(o *Operands) { each32(o, f) }
}

func values(f func(a, b, c uint64, m Mode) uint64) Kernel {
	return func(o *Operands) {
		a, b, c, d := o.Src[0], o.Src[1], o.Src[2], o.Dst
		for i := range o.N {
			d.set(i, f(a.at(i), b.at(i), c.at(i), o.Mode))
		}
	}
}

// flagged is for operations that read or write a lane mask.
func flagged(f func(a, b, c uint64, in bool, m Mode) (uint64, bool)) Kernel {
	return func(o *Operands) {
		var mask LaneMask
		a, b, c, d := o.Src[0], o.Src[1], o.Src[2], o.Dst
		for i := range o.N {
			x, out := f(a.at(i), b.at(i), c.at(i), o.MaskIn.Has(i), o.Mode)
			d.set(i, x)
			mask |= LaneMask(bit(out)) << (i & 63)
		}
		o.MaskOut = mask
	}
}
