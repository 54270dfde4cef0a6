package main

import (
	"regexp"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// matches reports whether the whole of name matches pattern, in which white space means nothing.
func matches(name, pattern string) bool { return compiled(pattern).MatchString(name) }

var patternCache = map[string]*regexp.Regexp{}

func compiled(pattern string) *regexp.Regexp {
	if patternCache[pattern] == nil {
		patternCache[pattern] = regexp.MustCompile("^(?:" + strings.Join(strings.Fields(pattern), "") + ")$")
	}
	return patternCache[pattern]
}

const memory = `(s|s_buffer|buffer|flat|global|scratch)`

// renames leads from the mnemonics of some families to gfx9's, or to the oldest. Every rule that matches
// is applied, in order. ds_cmpstore is not ds_cmpst: it takes its two values in the other order.
var renames = []struct {
	first, last isa.Family
	from, to    string
}{
	{isa.GFX6, isa.GFX7, `v_(add|sub|subrev)_i32`, "v_${1}_co_u32"},
	{isa.GFX6, isa.GFX8, `v_(add|sub|subrev|addc|subb|subbrev)_u32`, "v_${1}_co_u32"},
	{isa.GFX942, isa.GFX942, `(v_mfma_.32_\d+x\d+x\d+)_\d+b_(f32|f16|i8)`, "$1$2"},
	{isa.GFX942, isa.GFX942, `(v_mfma_f32_(?:32x32x2|16x16x4))_f32`, "${1}f32"},
	{isa.GFX942, isa.GFX942, `(v_mfma_f32_(?:32x32x8|16x16x16))_f16`, "${1}f16"},
	{isa.GFX942, isa.GFX942, `(v_mfma_f32_(?:\d+x\d+x4|32x32x8|16x16x16))(?:_\d+b)?_bf16`, "${1}bf16_1k"},
	{isa.GFX942, isa.GFX942, `(v_mfma_f64_\d+x\d+x4)(?:_4b)?_f64`, "${1}f64"},

	{isa.GFX12, isa.GFX12, `(.*)_num_(.*)`, "${1}_$2"},
	{isa.GFX12, isa.GFX12, `s_(add|sub|addk)_co_(.32)`, "s_${1}_$2"},
	{isa.GFX12, isa.GFX12, `s_add_co_ci_u32`, "s_addc_u32"},
	{isa.GFX12, isa.GFX12, `s_sub_co_ci_u32`, "s_subb_u32"},
	{isa.GFX12, isa.GFX12, `v_mad_co_(.*)`, "v_mad_$1"},
	{isa.GFX12, isa.GFX12, `s_wait_alu`, "s_waitcnt_depctr"},
	{isa.GFX12, isa.GFX12, `ds_(param|direct)_load`, "lds_${1}_load"},
	{isa.GFX12, isa.GFX12, `export`, "exp"},
	{isa.GFX12, isa.GFX12, `(.*_atomic)_sub_clamp_u32`, "${1}_csub"},
	{isa.GFX12, isa.GFX12, `(image_atomic_m..)_flt`, "${1}_f32"},
	{isa.GFX12, isa.GFX12, `(image_atomic_.*)_int`, "${1}_i32"},
	{isa.GFX12, isa.GFX12, `(image_atomic_.*)_uint`, "${1}_u32"},

	{isa.GFX11, isa.GFX12, `s_ctz_(.*)`, "s_ff1_$1"},
	{isa.GFX11, isa.GFX12, `s_clz_i32_u(..)`, "s_flbit_i32_b$1"},
	{isa.GFX11, isa.GFX12, `s_cls_(.*)`, "s_flbit_$1"},
	{isa.GFX11, isa.GFX12, `s_(and|or)_not0_(.*)`, "s_${1}n1_$2"},
	{isa.GFX11, isa.GFX12, `s_(and|or)_not1_(.*)`, "s_${1}n2_$2"},
	{isa.GFX11, isa.GFX12, `s_set_inst_prefetch_distance`, "s_inst_prefetch"},
	{isa.GFX11, isa.GFX12, `v_cvt_nearest_i32_f32`, "v_cvt_rpi_i32_f32"},
	{isa.GFX11, isa.GFX12, `v_cvt_floor_i32_f32`, "v_cvt_flr_i32_f32"},
	{isa.GFX11, isa.GFX12, `v_clz_i32_u32`, "v_ffbh_u32"},
	{isa.GFX11, isa.GFX12, `v_ctz_i32_b32`, "v_ffbl_b32"},
	{isa.GFX11, isa.GFX12, `v_cls_i32`, "v_ffbh_i32"},
	{isa.GFX11, isa.GFX12, `(v_cmpx?)_t_(f..)`, "${1}_tru_$2"},
	{isa.GFX11, isa.GFX12, `v_dot2acc_(.*)`, "v_dot2c_$1"},
	{isa.GFX11, isa.GFX12, `(.*)_dx9_zero_f32`, "${1}_legacy_f32"},
	{isa.GFX11, isa.GFX12, `v_cvt_pk_(rtz|norm)_(.*)`, "v_cvt_pk${1}_$2"},
	{isa.GFX11, isa.GFX12, `v_interp_p2_f32`, "v_interp_p2_f32_inreg"},
	{isa.GFX11, isa.GFX12, `(ds_.*)_2addr_stride64(.*)`, "${1}2st64$2"},
	{isa.GFX11, isa.GFX12, `(ds_.*)_2addr(.*)`, "${1}2$2"},
	{isa.GFX11, isa.GFX12, `ds_storexchg(.*)`, "ds_wrxchg$1"},
	{isa.GFX11, isa.GFX12, `ds_store(.*)`, "ds_write$1"},
	{isa.GFX11, isa.GFX12, `ds_load(.*)`, "ds_read$1"},
	{isa.GFX11, isa.GFX12, `(.*)_(d16_hi|d16)_format(.*)`, "${1}_format_$2$3"},
	{isa.GFX11, isa.GFX12, `(.*)_addtid_b32`, "${1}_b32_addtid"},
	{isa.GFX11, isa.GFX12, `(ds_.*)_b32_addtid`, "${1}_addtid_b32"},
	{isa.GFX11, isa.GFX12, `(.*_(?:load|store))_(d16_hi|d16)_(.*)`, "${1}_${3}_$2"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b32(.*)`, "${1}_${2}_dword$3"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b64`, "${1}_${2}_dwordx2"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b96`, "${1}_${2}_dwordx3"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b128`, "${1}_${2}_dwordx4"},
	{isa.GFX11, isa.GFX12, memory + `_load_b256`, "${1}_load_dwordx8"},
	{isa.GFX11, isa.GFX12, memory + `_load_b512`, "${1}_load_dwordx16"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b8(.*)`, "${1}_${2}_byte$3"},
	{isa.GFX11, isa.GFX12, memory + `_(load|store)_b16(.*)`, "${1}_${2}_short$3"},
	{isa.GFX11, isa.GFX12, `(buffer|flat|global|scratch)_load_u8(.*)`, "${1}_load_ubyte$2"},
	{isa.GFX11, isa.GFX12, `(buffer|flat|global|scratch)_load_i8(.*)`, "${1}_load_sbyte$2"},
	{isa.GFX11, isa.GFX12, `(buffer|flat|global|scratch)_load_u16`, "${1}_load_ushort"},
	{isa.GFX11, isa.GFX12, `(buffer|flat|global|scratch)_load_i16`, "${1}_load_sshort"},
	{isa.GFX11, isa.GFX12, `(.*_atomic)_(min|max)_i(..)`, "${1}_s${2}_b$3"},
	{isa.GFX11, isa.GFX12, `(.*_atomic)_(min|max)_u(..)`, "${1}_u${2}_b$3"},
	{isa.GFX11, isa.GFX12, `(.*_atomic)_(min|max|cmpswap)_f32`, "${1}_f$2"},
	{isa.GFX11, isa.GFX12, `(.*_atomic_[a-z]+)_[bu]32`, "$1"},
	{isa.GFX11, isa.GFX12, `(.*_atomic_[a-z]+)_[bu]64`, "${1}_x2"},

	{isa.GFX10, isa.GFX12, `v_(add|sub|subrev)_nc_(.*)`, "v_${1}_$2"},
	{isa.GFX10, isa.GFX12, `v_add_co_ci_u32`, "v_addc_co_u32"},
	{isa.GFX10, isa.GFX12, `v_sub(rev)?_co_ci_u32`, "v_subb${1}_co_u32"},
	{isa.GFX6, isa.GFX12, `((?:buffer|flat|global)_atomic)_f(min|max)_x2`, "${1}_${2}_f64"},
}

// canonical returns the name of the operation that family f calls name.
func canonical(f isa.Family, name string) string {
	for _, r := range renames {
		if f >= r.first && f <= r.last {
			name = compiled(r.from).ReplaceAllString(name, r.to)
		}
	}
	return name
}

// goName returns the name of an operation's constant.
func goName(name string) string {
	var b strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		b.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return b.String()
}
