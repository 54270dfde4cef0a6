package main

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// legacyOnly are the instructions that gfx8 dropped and gfx10 did not bring back, in each form.
const legacyOnly = `
v_readlane_b32 s8, v40, s56
v_writelane_b32 v8, s40, m0
v_lshl_b64 v[8:9], v[40:41], v56
v_lshr_b64 v[8:9], v[40:41], v56
v_ashr_i64 v[8:9], v[40:41], v56
buffer_wbinvl1_sc
buffer_atomic_rsub v8, off, s[72:75], s88 glc
buffer_atomic_rsub_x2 v[8:9], off, s[72:75], s88 glc
image_atomic_rsub v8, v40, s[72:79] dmask:0x1 unorm`

// legacyLike names instructions of gfx6 and gfx7 after a later one with the same operands.
var legacyLike = map[string][]string{
	"v_add_u32": {"v_add_i32", "v_sub_i32", "v_subrev_i32"},
	"v_and_b32": {"v_lshl_b32", "v_lshr_b32", "v_ashr_i32", "v_bfm_b32", "v_bcnt_u32_b32", "v_mbcnt_lo_u32_b32",
		"v_mbcnt_hi_u32_b32", "v_cvt_pk_u16_u32", "v_cvt_pk_i16_i32"},
	"v_add_f32": {"v_min_legacy_f32", "v_max_legacy_f32", "v_ldexp_f32", "v_cvt_pkaccum_u8_f32",
		"v_cvt_pknorm_i16_f32", "v_cvt_pknorm_u16_f32"},
	"v_rcp_f32": {"v_log_clamp_f32", "v_rcp_clamp_f32", "v_rcp_legacy_f32", "v_rsq_clamp_f32", "v_rsq_legacy_f32"},
	"v_rcp_f64": {"v_rcp_clamp_f64", "v_rsq_clamp_f64"},
}

// discoverLegacy finds the instructions of a chip that has no disassembler among those of later chips.
func discoverLegacy(v variant, later []sample) []sample {
	lines := strings.Split(strings.TrimSpace(legacyOnly), "\n")
	for _, s := range later {
		text := s.text
		if s.enc == isa.EncMIMG {
			text, _, _ = strings.Cut(text, " dim:")
		}
		lines = append(lines, text)
		for _, name := range legacyLike[s.name] {
			lines = append(lines, name+strings.TrimPrefix(text, s.name))
		}
		if strings.HasPrefix(text, "v_cmp") { // the signalling compares
			lines = append(lines, "v_cmps"+strings.TrimPrefix(text, "v_cmp"))
		}
	}
	return richest(assembleSamples(v, lines))
}

// unlisted returns samples of the instructions that the patterns of discover miss.
func unlisted(v variant) []sample {
	lines := []string{"exp mrt0 v40, v56, v72, v88", "v_illegal", "v_nop_e64", "v_clrexcp_e64", "v_pipeflush_e64",
		"v_mfma_ld_scale_b32 v40, v56"}
	if v.family == isa.GFX11 {
		for _, counter := range []string{"vs", "vm", "exp", "lgkm"} {
			lines = append(lines, "s_waitcnt_"+counter+"cnt null, 0")
		}
	}
	return assembleSamples(v, lines)
}

func assembleSamples(v variant, lines []string) []sample {
	var samples []sample
	for _, r := range v.assemble(lines) {
		if s, ok := sampleOf(v, r); ok {
			samples = append(samples, s)
		}
	}
	return samples
}
