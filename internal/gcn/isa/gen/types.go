package main

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// typeNames spells each type as package isa does.
var typeNames = [...]string{
	isa.NoType: "NoType", isa.I16: "I16", isa.I32: "I32", isa.I64: "I64", isa.F16: "F16", isa.BF16: "BF16",
	isa.F32: "F32", isa.F64: "F64", isa.PkI16: "PkI16", isa.PkF16: "PkF16", isa.PkBF16: "PkBF16",
	isa.PkI32: "PkI32", isa.PkF32: "PkF32", isa.Mask: "Mask",
}

// suffixTypes are the parts of a mnemonic that name a type, alone and in a v_pk_ operation.
var suffixTypes = map[string][2]isa.Type{
	"f16": {isa.F16, isa.PkF16}, "bf16": {isa.BF16, isa.PkBF16}, "f32": {isa.F32, isa.PkF32}, "f64": {isa.F64},
	"b16": {isa.I16, isa.PkI16}, "i16": {isa.I16, isa.PkI16}, "u16": {isa.I16, isa.PkI16},
	"b32": {isa.I32, isa.PkI32}, "i32": {isa.I32}, "u32": {isa.I32},
	"b64": {isa.I64}, "i64": {isa.I64}, "u64": {isa.I64},
	"i24": {isa.I32}, "u24": {isa.I32}, "i8": {isa.I32}, "u8": {isa.I32}, "iu8": {isa.I32},
	"i4": {isa.I32}, "u4": {isa.I32}, "iu4": {isa.I32},
	"fp8": {isa.I32}, "bf8": {isa.I32}, "fp6": {isa.I32}, "bf6": {isa.I32}, "fp4": {isa.I32},
	"ubyte0": {isa.I32}, "ubyte1": {isa.I32}, "ubyte2": {isa.I32}, "ubyte3": {isa.I32},
}

// irregularTypes gives the types of the result and the three sources where the mnemonic misleads.
// NoType keeps what it suggests. Every rule that matches is applied, in order.
var irregularTypes = []struct {
	pattern string
	types   [4]isa.Type
}{
	{`s_(sext|pack)_.*|v_sad_u16|v_m?qsad_.*|v_cvt_pk_[iu]16_[iu]32`, [4]isa.Type{isa.I32, isa.I32, isa.I32, isa.I32}},
	{`v_cmpx?_class_f(32|64)|v_ldexp_f(32|64)|v_trig_preop_f64`, [4]isa.Type{2: isa.I32}},
	{`v_cmpx?_class_f16|v_ldexp_f16`, [4]isa.Type{2: isa.I16}},
	{`v_cvt_pk(accum)?_u8_f32`, [4]isa.Type{2: isa.I32, 3: isa.I32}},
	{`v_mad_[iu]32_[iu]16`, [4]isa.Type{3: isa.I32}},
	{`v_sat_pk_u8_i16`, [4]isa.Type{isa.I16, isa.I32}},
	{`v_cvt_pk_f32_(fp8|bf8)`, [4]isa.Type{isa.PkF32}},
	{`v_ashr_pk_.*`, [4]isa.Type{isa.I16}},
	{`s_cvt_hi_f32_f16`, [4]isa.Type{1: isa.F32}},
	{`[sv]_cvt_pk(rtz|_rtz)?_f16_f32|v_pack_b32_f16`, [4]isa.Type{isa.PkF16}},
	{`v_cvt_pk_bf16_f32`, [4]isa.Type{isa.PkBF16}},
	{`v_cvt_pk(norm)?_[iu]16_f..`, [4]isa.Type{isa.PkI16}},
	{`v_(mad|fma)_mix.*`, [4]isa.Type{1: isa.F16, 2: isa.F16, 3: isa.F16}},
	{`v_dot2c?_f.._f16`, [4]isa.Type{1: isa.PkF16, 2: isa.PkF16}},
	{`v_dot2c?_b?f.._bf16`, [4]isa.Type{1: isa.PkBF16, 2: isa.PkBF16}},
	{`v_dot2c?_[iu]32_.16`, [4]isa.Type{1: isa.PkI16, 2: isa.PkI16}},
	{`v_cvt_sr_.*`, [4]isa.Type{2: isa.I32}},
	{`v_cvt_scalef32_.*`, [4]isa.Type{2: isa.F32, 3: isa.F32}},
	{`v_cvt_scalef32_sr_.*`, [4]isa.Type{2: isa.I32}},
	{`v_cvt_scalef32_(sr_)?pk_..._f16`, [4]isa.Type{1: isa.PkF16}},
	{`v_cvt_scalef32_(sr_)?pk_..._bf16`, [4]isa.Type{1: isa.PkBF16}},
	{`v_cvt_scalef32_sr_pk_fp4_f32`, [4]isa.Type{1: isa.PkF32}},
	{`v_cvt_scalef32_pk_f16_...`, [4]isa.Type{isa.PkF16}},
	{`v_cvt_scalef32_pk_bf16_...`, [4]isa.Type{isa.PkBF16}},
	{`v_interp_p1l._f16|v_interp_p2(_legacy)?_f16`, [4]isa.Type{1: isa.F32, 2: isa.F32}},
	{`v_interp_p1l._f16`, [4]isa.Type{isa.F32}},
	{`v_interp_p10(_rtz)?_f16_f32`, [4]isa.Type{isa.F32, isa.F16, isa.F32, isa.F16}},
	{`v_interp_p2(_rtz)?_f16_f32`, [4]isa.Type{isa.F16, isa.F16}},
	{`v_s?wmma.?_.*_f16`, [4]isa.Type{1: isa.PkF16, 2: isa.PkF16}},
	{`v_s?wmma.?_.*_bf16`, [4]isa.Type{1: isa.PkBF16, 2: isa.PkBF16}},
	{`v_s?wmma.?_f16_.*`, [4]isa.Type{isa.PkF16, 3: isa.PkF16}},
	{`v_s?wmma.?_bf16_.*`, [4]isa.Type{isa.PkBF16, 3: isa.PkBF16}},
	{`v_s?mfmac?_.*`, [4]isa.Type{1: isa.I32, 2: isa.I32}},
	{`v_mfma_f32_.*f32`, [4]isa.Type{1: isa.F32, 2: isa.F32}},
	{`v_mfma_f64_.*`, [4]isa.Type{1: isa.F64, 2: isa.F64}},
	{`v_(smfmac|swmmac)_.*`, [4]isa.Type{3: isa.I32}},
}

// aluType returns the type of one slot of an ALU operation, given its size. As a rule the first type in
// the mnemonic is the result's and the last is the sources'.
func aluType(name string, slot, size int) isa.Type {
	if slot == isa.Dst1 || slot == isa.Dst0 && strings.HasPrefix(name, "v_cmp") ||
		slot == isa.Src2 && matches(name, takesMask) {
		return isa.Mask
	}
	packed := 0
	if strings.HasPrefix(name, "v_pk_") {
		packed = 1
	}
	accumulates := slot == isa.Src2 && matches(name, `v_(dot|mfma|wmma).*`)
	t := isa.NoType
	for part := range strings.SplitSeq(name, "_") {
		if types, ok := suffixTypes[part]; ok && (t == isa.NoType || slot != isa.Dst0 && !accumulates) {
			t = types[packed]
		}
	}
	column := max(slot-isa.Dst1, 0)
	for _, r := range irregularTypes {
		if matches(name, r.pattern) && r.types[column] != isa.NoType {
			t = r.types[column]
		}
	}
	switch {
	case t == isa.NoType, t == isa.I64 && size != 2, t.Is16() && size > 1:
		t = isa.I32
	case t == isa.F64 && size == 1:
		t = isa.I32
	}
	if t == isa.I32 && size == 2 {
		t = isa.I64
	}
	return t
}

const takesMask = `v_cndmask_b..|v_(addc|subb|subbrev)_co_u32`

// signedLiteral lists the operations whose 64-bit sources are signed: the hardware sign-extends a literal
// for those, and zero-extends it for the rest.
const signedLiteral = `.*_i64|v_mad_i64_i32`
