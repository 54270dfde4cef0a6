package main

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// effects lists the operations that have each effect, by its name in package isa.
var effects = []struct{ effect, pattern string }{
	{"ReadsSCC", `s_(addc|subb)_u32|s_cselect_.*|s_cmovk?_.*|s_cbranch_scc.|s_barrier_signal_isfirst`},
	{"WritesSCC", `s_(add|sub|addc|subb|addk|min|max|abs|absdiff|lshl._add)_[iu]32|s_(cmp|cmpk|bitcmp.)_.*|
		s_(and|or|xor|andn2|orn2|nand|nor|xnor|not|wqm|quadmask|lshl|lshr|ashr|bfe|bcnt._i32)_[biu](32|64)|
		s_.*_(save|wr)exec_b..|s_barrier_signal_isfirst|s_barrier_leave|s_alloc_vgpr`},
	{"ReadsExec", `s_.*_(save|wr)exec_b..|s_cbranch_(execn?z|._fork|join)|s_subvector_loop_.*|v_readfirstlane_b32`},
	{"WritesExec", `s_.*_(save|wr)exec_b..|s_cbranch_(._fork|join)|s_subvector_loop_.*|v_cmps?x_.*`},
	{"ReadsVCC", `v_div_fmas_.*|s_cbranch_vccn?z`},
	{"ReadsM0", `[sv]_movrel.*|v_swaprel_b32|s_sendmsg(halt)?|s_ttracedata|s_set_gpr_idx_(on|idx|mode)|lds_.*|
		v_interp_(p1_f32|p2_f32|mov_f32|p1l._f16|p2_f16|p2_legacy_f16)|.*_(load|store)_lds_.*|
		ds_(gws_.*|append|consume|ordered_count|.*_addtid_b32)`},
	{"WritesM0", `s_set_gpr_idx_(on|idx|mode)`},
	{"Load", `.*_load(_.*)?|ds_read.*|image_(sample|gather4|bvh).*|buffer_store_lds_dword|ds_write_src2_.*|` + atomics},
	{"Store", `.*_store(_.*)?|ds_write.*|.*_load_lds_.*|` + atomics},
	{"Atomic", atomics},
	{"Branch", `s_branch|s_cbranch_(scc.|vccn?z|execn?z|cdbg.*|i_fork)|s_call_b64|s_subvector_loop_.*`},
	{"Terminator", `s_branch|s_cbranch_.*|s_endpgm.*|s_setpc_b64|s_rfe_.*|s_subvector_loop_.*|s_code_end`},
	{"Call", `s_swappc_b64|s_call_b64`},
	{"Transcendental", `v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos)_.*`},
	{"Compare", `v_cmp.*|s_(cmp|cmpk|bitcmp.)_.*`},
	{"Matrix", `v_(mfma|smfmac|wmma|swmmac)_(b?f|i).*`},
	{"Dot", `v_dot.*`},
	{"IgnoresExec", `v_(read|write)lane_b32`},
	{"PartialWrite", `(ds_read|.*_load)_.*_d16(_hi)?|buffer_load_format_d16_hi_x|v_(mad|fma)_mix(lo|hi)_f16|
		v_cvt_(pk|sr)_(fp8|bf8)_f32|v_cvt_sr_b?f16_f32|v_cvt_scalef32_((sr_)?(pk_)?(fp8|bf8|fp4)|f16)_.*`},
	{"EarlyClobber", `v_m?qsad_.*|v_(wmma|swmmac)_.*|v_cvt_scalef32_(sr_)?(pk32|2xpk16)_.*|v_cvt_scalef32_sr_pk_fp4_.*`},
	{"SideEffects", `s_(nop|wait.*|barrier.*|get_barrier_state|wakeup.*|set(kill|halt|prio|vskip|reg.*|_gpr_idx.*)|getreg_b32|
		sleep.*|sendmsg.*|trap|[id]cache.*|gl1_inv|..cperflevel|ttracedata.*|mem(real)?time|atc_probe.*|.*prefetch.*|
		clause|delay_alu|round_mode|denorm_mode|version|alloc_vgpr|endpgm.*|rfe.*|code_end|get_waveid.*)|
		v_(nop|clrexcp|pipeflush|illegal|mfma_ld_scale_b32)|ds_(nop|gws_.*|ordered_count)|(buffer|global)_(wb.*|inv.*|gl._inv)|exp`},
	{"Paired", `ds_(read|write|wrxchg)2.*`},
	{"Sampler", `image_(sample.*|gather4.*|get_lod)`},
	{"Gather", `image_(gather4.*|msaa_load)`},
	{"WritesSrc", `v_swap(rel)?_b..|v_permlane.._swap_b32|ds_bvh_stack_.*|image_bvh(8|_dual)_.*`},
}

const atomics = `.*_atomic_.*|ds_(add|sub|rsub|inc|dec|min|max|and|or|xor|mskor|cmpst|wrxchg|wrap|cond|pk_add|
	append|consume|ordered_count|bvh_stack).*`

// tiedSource returns the slot in which an operation reads the old value of its result, or 0.
func tiedSource(name string) int {
	switch {
	case matches(name, `s_(addk|mulk|cmovk)_i32|s_subvector_loop_.*`):
		return isa.Src0
	case matches(name, `s_(cmov|bitset.)_b..|v_interp_p2_f32`):
		return isa.Src1
	case matches(name, `[sv]_(pk_)?f?mac_.*|v_dot.c_.*|v_writelane_b32|v_cvt_pkaccum_u8_f32`):
		return isa.Src2
	case matches(name, `v_(smfmac|swmmac)_.*`):
		return isa.Src3
	}
	return 0
}

// commutative lists the operations whose first two sources may be exchanged. The minimum and maximum of
// floats are among them, although which NaN results may depend on the order.
const commutative = `s_(add|addc|add_nc|min|max|minimum|maximum|and|or|xor|nand|nor|xnor|mul|mul_hi|absdiff|fmac|fmaak)_[biuf]\d\d|
	v_(pk_)?(add|addc|min|max|minimum|maximum|and|or|xor|xnor|xad|add3|or3|xor3|and_or|add_lshl|minmax|maxmin)(_co)?_[biuf]\d\d|
	v_(pk_)?(mul|mad|mac|fma|fmac|madak|fmaak)_.*|v_(min3|max3|med3)_[iu]\d\d|v_dot.c?_.*_(b?f16|[iu]\d+)|
	v_sad_.*|(v_cmps?x?|s_cmp)_(f|t|tru|eq|ne|lg|o|u|neq|nlg)_.*`

// mirrored pairs the parts of mnemonics that differ only in the order of the first two sources.
var mirrored = [][2]string{
	{"_lt_", "_gt_"}, {"_le_", "_ge_"}, {"_nlt_", "_ngt_"}, {"_nle_", "_nge_"},
	{"v_sub_", "v_subrev_"}, {"v_subb_", "v_subbrev_"},
	{"v_lshl_", "v_lshlrev_"}, {"v_lshr_", "v_lshrrev_"}, {"v_ashr_", "v_ashrrev_"},
}

// swapped returns the name that the operation with name's first two sources exchanged would have.
func swapped(name string) string {
	if matches(name, commutative) {
		return name
	}
	for _, pair := range mirrored {
		for i, part := range pair {
			if strings.Contains(name, part) && !strings.HasPrefix(name, "s_cmpk") {
				return strings.Replace(name, part, pair[1-i], 1)
			}
		}
	}
	return ""
}

// traits lists the operations that have each peculiarity of encoding or syntax, by its name in package isa.
var traits = []struct{ trait, pattern string }{
	{"constSrc1", `[sv]_(mad|fma)mk_f..`},
	{"constSrc2", `[sv]_(mad|fma)ak_f..`},
	{"mixed", `v_(mad|fma)_mix.*`},
	{"noBus", `v_writelane_b32`},
	{"narrowBus", `v_(lshl|lshr|ashr)(rev)?_[bi]64`},
	{"sizedByFormat", `v_mfma_.*_f8f6f4`},
	{"noPolicy", `s_.*prefetch_(inst|data).*|s_atc_probe.*|s_dcache_.*|image_bvh.*`},
	{"evenAddress", `ds_gws_.*`},
	{"prefetch", `s_.*prefetch_(inst|data).*`},
	{"imageOffset", `image_(sample|gather4).*_o(_g16)?`},
	{"imageBias", `image_(sample|gather4)(_c)?_b(_.*)?`},
	{"imageCompare", `image_(sample|gather4)_c(_.*)?`},
	{"imageGradients", `image_sample(_c)?_c?d(_.*)?`},
	{"imageG16", `image_.*_g16`},
	{"imageLevel", `image_.*_(l|cl|mip)(_.*)?|image_get_resinfo`},
	{"imageNoCoords", `image_get_resinfo`},
	{"imageRay", `image_bvh.*`},
}

// immediates says how the Imm of an operation is written; the first rule that matches decides.
var immediates = []struct{ kind, pattern string }{
	{"NoImm", `s_(barrier|wakeup|icache_inv|ttracedata|endpgm_.*|set_gpr_idx_off|code_end|wait_idle|barrier_leave)|
		s_(.*cache_(inv|wb).*|gl1_inv|mem(real)?time|get_waveid.*)|ds_nop|(buffer|global)_(wb.*|inv.*|gl._inv)`},
	{"ImmOptional", `s_endpgm`},
	{"ImmBranch", `s_branch|s_cbranch_(scc.|vccn?z|execn?z|cdbg.*|i_fork)|s_call_b64|s_subvector_loop_.*`},
	{"ImmWaitcnt", `s_waitcnt`},
	{"ImmDepctr", `s_waitcnt_depctr`},
	{"ImmDelay", `s_delay_alu`},
	{"ImmMessage", `s_sendmsg.*`},
	{"ImmHwreg", `s_[gs]etreg_.*`},
	{"ImmGPRIndex", `s_set_gpr_idx_(on|mode)`},
	{"ImmSigned", `s_(movk|cmovk|addk|mulk|cmpk_..)_i32`},
	{"ImmSwizzle", `ds_swizzle_b32`},
	{"ImmPair", `ds_(read|write|wrxchg)2.*`},
	{"ImmParam", `v_interp_mov_f32`},
	{"ImmTarget", `exp`},
}
