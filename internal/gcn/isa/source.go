package isa

import "slices"

// This file translates registers and constants to and from the codes of a source field.

// minSGPRs is how many SGPRs every chip has.
const minSGPRs = 102

// NumSGPRs returns how many SGPRs an instruction can name.
func (s Set) NumSGPRs() int {
	switch {
	case s.family <= GFX7:
		return 104
	case s.family < GFX10:
		return minSGPRs
	}
	return NumSGPRs
}

// A registerRun places consecutive special registers among the source codes of some families.
type registerRun struct {
	first, last Family
	reg         Reg
	code, count uint8
}

var registerRuns = [...]registerRun{
	{GFX6, GFX12, VCC, 106, 2},
	{GFX6, GFX12, Exec, 126, 2},
	{GFX6, GFX10, M0, 124, 1},
	{GFX11, GFX12, M0, 125, 1},
	{GFX10, GFX10, Null, 125, 1},
	{GFX11, GFX12, Null, 124, 1},
	{GFX6, GFX8, TTMP0, 112, 12},
	{GFX9, GFX12, TTMP0, 108, 16},
	{GFX7, GFX7, FlatScratch, 104, 2},
	{GFX8, GFX942, FlatScratch, 102, 2},
	{GFX8, GFX942, XnackMask, 104, 2},
	{GFX6, GFX8, TBA, 108, 4},
	{GFX9, GFX12, SharedBase, 235, 4},
	{GFX9, GFX10, PopsExitingWaveID, 239, 1},
	{GFX6, GFX10, VCCZ, 251, 2},
	{GFX6, GFX12, SCC, 253, 1},
	{GFX6, GFX9, LDSDirect, 254, 1},
	{GFX10, GFX10, LDSDirect, 254, 1},
}

func (s Set) hasRun(r *registerRun) bool {
	return s.family >= r.first && s.family <= r.last && (r.reg != XnackMask || s.xnack)
}

// scalarCode returns the code of the size scalar registers that start at reg, or else why there is none.
func (s Set) scalarCode(reg Reg, size int) (code uint32, problem string) {
	misaligned := size > 1 && reg&1 != 0 || size > 2 && reg&3 != 0
	if reg.IsSGPR() {
		if int(reg)+size > s.NumSGPRs() {
			return 0, "this chip has no such SGPR"
		} else if misaligned {
			return 0, "a pair of SGPRs must start at a multiple of 2, and a longer tuple at a multiple of 4"
		}
		return uint32(reg), ""
	}
	for i := range registerRuns {
		run := &registerRuns[i]
		at := int(reg) - int(run.reg)
		if at < 0 || at >= int(run.count) || !s.hasRun(run) {
			continue
		}
		switch {
		case reg.IsTTMP() && (misaligned || at+size > int(run.count) || size == 3):
			return 0, "the tuple of trap temporaries is misaligned or too long"
		case !reg.IsTTMP() && reg != Null && size > 1 && (size > 2 || specialNames[reg].pair == ""):
			return 0, "the register is too small for this operand"
		}
		return uint32(int(run.code) + at), ""
	}
	return 0, "this chip has no such register"
}

// scalarReg returns the register with a code below 256.
func (s Set) scalarReg(code uint32) (Reg, bool) {
	if int(code) < s.NumSGPRs() {
		return Reg(code), true
	}
	for i := range registerRuns {
		run := &registerRuns[i]
		if at := code - uint32(run.code); at < uint32(run.count) && s.hasRun(run) {
			return run.reg + Reg(at), true
		}
	}
	return 0, false
}

func (s Set) nullCode() uint32 { return 125 - uint32(count(s.family >= GFX11)) }

// The inline constants are the integers from -16 to 64 and a few floats.
const (
	codeZero     = 128
	codeMinusOne = 193
	codeFloats   = 240
)

// The inline floats: 0.5, -0.5, 1, -1, 2, -2, 4, -4 and, from gfx8 on, 1/(2π).
var (
	inlineF16  = [9]uint64{0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118}
	inlineBF16 = [9]uint64{0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22}
	inlineF32  = [9]uint64{0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983}
	inlineF64  = [9]uint64{0x3fe << 52, 0xbfe << 52, 0x3ff << 52, 0xbff << 52, 0x400 << 52, 0xc00 << 52, 0x401 << 52, 0xc01 << 52, 0x3fc45f306dc9c882}
)

// inlineFloats returns the bits that each inline float gives an operand of type t. A pair of halves gets
// the value in its low half alone, and 16-bit integers get the bits of a 32-bit float.
func (s Set) inlineFloats(t Type) []uint64 {
	table := &inlineF32
	switch t {
	case F16, PkF16:
		table = &inlineF16
	case BF16, PkBF16:
		table = &inlineBF16
	case I64, F64:
		table = &inlineF64
	}
	return table[:8+count(s.family >= GFX8)]
}

// Width returns how many bits a constant of type t has.
func (t Type) Width() int {
	switch t {
	case I16, F16, BF16:
		return 16
	case I64, F64:
		return 64
	}
	return 32
}

func (t Type) truncate(bits uint64) uint64 { return bits << (64 - t.Width()) >> (64 - t.Width()) }

func signExtend(bits uint64, width int) int64 { return int64(bits) << (64 - width) >> (64 - width) }

// holds reports whether bits is a value of type t, extended either with zeros or with its sign.
func (t Type) holds(bits uint64) bool {
	return t.truncate(bits) == bits || uint64(signExtend(bits, t.Width())) == bits && t != PkF32 && t != PkI32
}

// inlineCode returns the code of a constant, or codeLiteral.
func (s Set) inlineCode(t Type, bits uint64) uint32 {
	if !t.holds(bits) {
		return codeLiteral
	}
	switch n := signExtend(bits, t.Width()); {
	case n >= 0 && n <= 64:
		return codeZero + uint32(n)
	case n >= -16 && n < 0:
		return codeMinusOne - 1 + uint32(-n)
	}
	if i := slices.Index(s.inlineFloats(t), t.truncate(bits)); i >= 0 {
		return codeFloats + uint32(i)
	}
	return codeLiteral
}

// inlineValue returns what an operand of type t reads from a code, if that is an inline constant.
func (s Set) inlineValue(t Type, code uint32) (uint64, bool) {
	switch floats := s.inlineFloats(t); {
	case code >= codeZero && code < codeMinusOne:
		return uint64(code - codeZero), true
	case code >= codeMinusOne && code < codeMinusOne+16:
		return t.truncate(^uint64(code - codeMinusOne)), true
	case code >= codeFloats && int(code-codeFloats) < len(floats):
		return t.truncate(floats[code-codeFloats]), true
	}
	return 0, false
}

// IsInline reports whether an operand of type t can be the constant bits at no cost.
func (s Set) IsInline(t Type, bits uint64) bool { return s.inlineCode(t, bits) != codeLiteral }

// FitsLiteral reports whether a 32-bit literal can give any operand of type t the constant bits. The
// hardware extends a literal to a 64-bit integer with zeros or with its sign, as the operation is
// unsigned or signed, so this is true of such an integer only where both agree.
func (s Set) FitsLiteral(t Type, bits uint64) bool {
	_, unsigned := literalOf(t, false, bits)
	_, signed := literalOf(t, true, bits)
	return unsigned && signed
}

func literalOf(t Type, signed bool, bits uint64) (uint32, bool) {
	word := uint32(t.truncate(bits))
	if t == F64 {
		word = uint32(bits >> 32)
	}
	return word, t.holds(bits) && literalValue(t, signed, word) == t.truncate(bits)
}

// literalValue returns what an operand of type t reads from a literal.
func literalValue(t Type, signed bool, word uint32) uint64 {
	switch {
	case t == F64:
		return uint64(word) << 32
	case t == I64 && signed:
		return uint64(int32(word))
	}
	return t.truncate(uint64(word))
}
