package isa_test

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
)

func setOf(name string) isa.Set { return isa.For(chip.MustGCN(name, "")) }

func parse(t testing.TB, set isa.Set, text string) isa.Inst {
	t.Helper()
	c := scan.Cursor{Text: text}
	in, _ := set.Parse(&c)
	if c.Failed() {
		t.Fatalf("%s: %v", text, c.Err())
	}
	return in
}

// The bytes are those of llvm-mc 22.
var encodings = []struct{ chip, text, code string }{
	{"gfx600", "s_load_dwordx2 s[0:1], s[4:5], 0x9", "090540c0"},
	{"gfx700", "s_load_dword s0, s[4:5], 0x1000", "ff0400c000100000"},
	{"gfx600", "v_add_i32 v0, vcc, s0, v1", "0002004a"},
	{"gfx600", "v_div_scale_f32 v6, vcc, -1.0, v4, -1.0", "066adad2f308ce03"},
	{"gfx700", "buffer_load_dword v0, v[0:1], s[4:7], 0 addr64 offset:4", "048030e000000180"},
	{"gfx803", "flat_atomic_cmpswap v0, v[0:1], v[2:3] glc", "000005dd00020000"},
	{"gfx803", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", "fa02007e011109ff"},
	{"gfx803", "v_cmp_eq_u32 v0, v1", "0003947d"},
	{"gfx900", "v_add_f32 v0, -|1.5|, v1", "ff0200020000c0bf"},
	{"gfx900", "v_add_u16 v0, -17, v1", "ff02004cefffffff"},
	{"gfx900", "v_or_b32 v0, sext(v1), v2 src0_sel:BYTE_1", "f904002801160906"},
	{"gfx900", "v_pk_mul_f16 v0, v1, v2 op_sel_hi:[1,0] neg_lo:[0,1]", "004090d301050248"},
	{"gfx900", "s_waitcnt vmcnt(17) & lgkmcnt(0)", "71408cbf"},
	{"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)", "010980b8"},
	{"gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", "220190bf"},
	{"gfx900", `ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")`, "07097ad801000000"},
	{"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 8, 3)", "78007ad801000000"},
	{"gfx900", "s_mov_b64 [s2, s3], exec", "7e0182be"},
	{"gfx900", "exp mrt0 v0, v0, v1, v1 done compr vm", "0f1c00c400010000"},
	{"gfx900", "v_interp_p2_f32 v0, v1, attr2.y", "010901d4"},
	{"gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], 0 cbsz:1", "0081ccd300050202"},
	{"gfx942", "scratch_store_dwordx2 v1, a[2:3], s0 offset:-8 sc0 nt", "f87f77dc01028000"},
	{"gfx950", "v_cvt_f32_bf16 v0, 0.15915494", "f8b6007e"},
	{"gfx1030", "image_sample v[0:3], [v4, v9], s[0:7], s[8:11] dmask:0xf dim:2D", "0a0f80f00400400009000000"},
	{"gfx1030", "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]", "0000b0e800000080"},
	{"gfx1100", "global_load_dword v0, v1, s[0:1]", "000052dc01000000"},
	{"gfx1100", "s_waitcnt_vscnt null, 0x0", "00007cbc"},
	{"gfx1100", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)", "910487bf"},
	{"gfx1100", "v_dual_mov_b32 v0, s1 :: v_dual_fmaak_f32 v1, v2, v3, 0x40400000", "010002ca0207000000004040"},
	{"gfx1100", "v_add_f16 v0.h, v1.l, v2.h", "01050165"},
	{"gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", "004040cc0821021c"},
	{"gfx1201", "global_atomic_add_u32 v0, v1, v2, s[0:1] th:TH_ATOMIC_RETURN scope:SCOPE_DEV", "00400dee0000180101000000"},
	{"gfx1201", "s_wait_alu depctr_sa_sdst(0)", "9eff88bf"},
	{"gfx1201", "s_barrier_signal -1", "c14e80be"},
}

func TestEncodings(t *testing.T) {
	for _, e := range encodings {
		set := setOf(e.chip)
		in := parse(t, set, e.text)
		if code, err := set.Append(nil, &in); hex.EncodeToString(code) != e.code {
			t.Errorf("%s on %s is %x (%v), want %s", e.text, e.chip, code, err, e.code)
		}
	}
}

func TestRenamedOperationsAreOne(t *testing.T) {
	for op, names := range map[isa.Op]map[string]string{
		isa.VAddCoU32:          {"gfx600": "v_add_i32", "gfx803": "v_add_u32", "gfx900": "v_add_co_u32", "gfx1201": "v_add_co_u32"},
		isa.VAddU32:            {"gfx803": "", "gfx900": "v_add_u32", "gfx1030": "v_add_nc_u32"},
		isa.GlobalLoadDwordx2:  {"gfx803": "", "gfx1100": "global_load_b64"},
		isa.SAndn1SaveexecB64:  {"gfx1100": "s_and_not0_saveexec_b64"},
		isa.FlatLoadShortD16Hi: {"gfx1100": "flat_load_d16_hi_b16"},
		isa.VMinF32:            {"gfx1201": "v_min_num_f32"},
		isa.VMfmaF3232x32x8f16: {"gfx908": "v_mfma_f32_32x32x8f16", "gfx942": "v_mfma_f32_32x32x8_f16"},
		isa.DsCmpstRtnB32:      {"gfx1100": ""}, // ds_cmpstore takes its values in the other order
		isa.BufferAtomicUminX2: {"gfx1100": "buffer_atomic_min_u64"},
	} {
		for processor, want := range names {
			if got := setOf(processor).Name(op); got != want {
				t.Errorf("%s calls %v %q, want %q", processor, op, got, want)
			}
		}
	}
}

func TestSwappedIsMutual(t *testing.T) {
	for op := range isa.NumOps {
		info := op.Info()
		if other := info.Swapped.Info(); info.Swapped != 0 && (other.Swapped != op || other.Src[0].Type != info.Src[1].Type) {
			t.Errorf("%v swaps to %v, which swaps to %v", op, info.Swapped, other.Swapped)
		}
	}
}

func TestDecodedConstants(t *testing.T) {
	for _, c := range []struct {
		chip, text string
		want       uint64
	}{
		{"gfx900", "v_add_f32 v0, -1, v0", 0xffffffff},
		{"gfx900", "v_add_f16 v0, 1.0, v0", 0x3c00},
		{"gfx900", "v_add_u16 v0, -2, v0", 0xfffe},
		{"gfx900", "v_pk_add_f16 v0, 2.0, v0", 0x4000},
		{"gfx900", "v_fract_f64 v[0:1], 1.5", 0x3ff8 << 48},
		{"gfx900", "s_mov_b64 s[0:1], -3", 1<<64 - 3},
		{"gfx900", "s_mov_b64 s[0:1], 0x80000000", 0x80000000},
		{"gfx900", "s_ashr_i64 s[0:1], 0x80000000, 1", 0xffffffff80000000},
		{"gfx1100", "v_fma_mix_f32 v0, 1.0, v0, v0", 0x3f800000},
		{"gfx1100", "v_fma_mix_f32 v0, 1.0, v0, v0 op_sel_hi:[1,0,0]", 0x3c00},
	} {
		set := setOf(c.chip)
		in := parse(t, set, c.text)
		code, _ := set.Append(nil, &in)
		if _, err := set.Decode(code, &in); err != nil || in.Src[0] != isa.C(c.want) {
			t.Errorf("%s reads %+v (%v), want %#x", c.text, in.Src[0], err, c.want)
		}
	}
}

func TestShrink(t *testing.T) {
	for _, c := range []struct{ chip, long, want string }{
		{"gfx900", "v_add_f32_e64 v0, s1, v2", "v_add_f32_e32 v0, s1, v2"},
		{"gfx900", "v_sub_f32_e64 v0, v2, s1", "v_subrev_f32_e32 v0, s1, v2"},
		{"gfx900", "v_cmp_lt_i32_e64 vcc, v2, 5", "v_cmp_gt_i32_e32 vcc, 5, v2"},
		{"gfx900", "v_cmp_lt_i32_e64 s[0:1], 5, v2", ""},
		{"gfx900", "v_add_f32_e64 v0, -v1, v2", ""},
		{"gfx900", "v_lshlrev_b32_e64 v0, v1, s2", ""},
		{"gfx700", "v_lshlrev_b32_e64 v0, v1, s2", "v_lshl_b32_e32 v0, s2, v1"},
		{"gfx900", "v_cndmask_b32_e64 v0, v1, 0, vcc", ""},
		{"gfx900", "v_fma_f32 v0, v1, v2, v0", ""},
		{"gfx1100", "v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1"},
		{"gfx1100", "v_fma_f32 v0, v1, v2, 0x40400000", "v_fmaak_f32 v0, v1, v2, 0x40400000"},
		{"gfx1100", "v_fma_f32 v0, 0x40400000, v1, v2", "v_fmamk_f32 v0, v1, 0x40400000, v2"},
		{"gfx1100", "v_fma_f32 v0, 0x40400000, 0, v2", "v_fmamk_f32 v0, 0, 0x40400000, v2"},
		{"gfx1100", "v_add_f16_e64 v0.l, v1.h, s2", "v_add_f16_e32 v0.l, s2, v1.h"},
		{"gfx1100", "v_add_f16_e64 v0.l, v128.l, v1.l", ""},
		{"gfx1201", "v_add_f16_e64 v0, v128, v1", ""},
	} {
		set := setOf(c.chip)
		in, got := parse(t, set, c.long), ""
		if set.Shrink(&in) {
			got = string(set.AppendText(nil, &in))
		}
		if got != c.want {
			t.Errorf("%s on %s shrinks to %q, want %q", c.long, c.chip, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	v, s := func(n int) isa.Operand { return isa.R(isa.VGPR(n), 1) }, func(n int) isa.Operand { return isa.R(isa.SGPR(n), 1) }
	type dst = [2]isa.Operand
	type src = [4]isa.Operand
	for _, c := range []struct {
		chip   string
		in     isa.Inst
		reason string
	}{
		{"gfx900", isa.Inst{}, "no such instruction"},
		{"gfx900", isa.Inst{Op: isa.NumOps + 1}, "no such instruction"},
		{"gfx900", isa.Inst{Op: isa.VAddF32, Form: isa.Long, Dst: dst{v(0)}, Src: src{s(0), s(1)}}, "constant bus"},
		{"gfx900", isa.Inst{Op: isa.VAddF32, Form: isa.Long, Dst: dst{v(0)}, Src: src{isa.C(99), v(1)}}, "no room for a literal"},
		{"gfx900", isa.Inst{Op: isa.VAddF32, Dst: dst{v(0)}, Src: src{v(0).With(isa.Neg), v(1)}}, "modifier"},
		{"gfx900", isa.Inst{Op: isa.VMacF32, Dst: dst{v(0)}, Src: src{v(1), v(2), v(3)}}, "same register"},
		{"gfx900", isa.Inst{Op: isa.SMovB32, Dst: dst{s(102)}, Src: src{s(0)}}, "no such SGPR"},
		{"gfx900", isa.Inst{Op: isa.SMovB64, Dst: dst{isa.R(0, 2)}, Src: src{isa.C(1<<64 - 17)}}, "does not fit"},
		{"gfx900", isa.Inst{Op: isa.DsReadB32, Dst: dst{v(0)}, Src: src{v(0)}, Imm: -4}, "out of range"},
		{"gfx900", isa.Inst{Op: isa.SBranch, Imm: 1 << 15}, "out of range"},
		{"gfx942", isa.Inst{Op: isa.DsReadB64, Dst: dst{isa.R(isa.VGPR(1), 2)}, Src: src{v(0)}}, "even register"},
		{"gfx1100", isa.Inst{Op: isa.SAddU32, Dst: dst{s(0)}, Src: src{isa.C(100), isa.C(101)}}, "one literal"},
		{"gfx1201", isa.Inst{Op: isa.GlobalLoadDword, Dst: dst{v(0)}, Src: src{isa.R(isa.VGPR0, 2)}, Flags: isa.GLC}, "modifier"},
	} {
		buf, err := setOf(c.chip).Append([]byte{1}, &c.in)
		if e, ok := errors.AsType[*isa.Error](err); !ok || !strings.Contains(e.Reason, c.reason) || len(buf) != 1 {
			t.Errorf("%v on %s gives %x, %v; want an error with %q", c.in.Op, c.chip, buf, err, c.reason)
		}
	}
}

func TestWaitcnt(t *testing.T) {
	for processor, want := range map[string]isa.Waitcnt{
		"gfx803": {VM: 15, Exp: 7, LGKM: 15}, "gfx942": {VM: 63, Exp: 7, LGKM: 15}, "gfx1030": {VM: 63, Exp: 7, LGKM: 63}, "gfx1100": {VM: 63, Exp: 7, LGKM: 63},
	} {
		set := setOf(processor)
		if got := set.UnpackWaitcnt(set.PackWaitcnt(isa.Waitcnt{VM: 100, Exp: 100, LGKM: 100})); got != want || set.MaxWaitcnt() != want {
			t.Errorf("%s counts to %v, want %v", processor, got, want)
		}
	}
}

// everyday is a mix like a compiler's.
func everyday(b testing.TB) (isa.Set, []isa.Inst) {
	set := setOf("gfx900")
	var insts []isa.Inst
	for _, text := range []string{
		"s_load_dwordx2 s[0:1], s[4:5], 0x10", "s_waitcnt lgkmcnt(0)", "s_add_u32 s0, s0, 0x1234", "v_mov_b32 v1, s1",
		"v_add_co_u32 v0, vcc, s0, v0", "global_load_dword v2, v[0:1], off offset:16", "v_fma_f32 v2, v2, s2, -v3",
		"v_xor_b32 v3, v4, v5", "v_cmp_lt_u32 vcc, 5, v3", "v_lshlrev_b32 v3, 2, v3",
	} {
		insts = append(insts, parse(b, set, text))
	}
	return set, insts
}

func TestNoAllocation(t *testing.T) {
	set, insts := everyday(t)
	buf := make([]byte, 0, isa.MaxSize)
	var back isa.Inst
	if n := testing.AllocsPerRun(10, func() {
		for _, in := range insts {
			set.Shrink(&in)
			code, _ := set.Append(buf, &in)
			if size, err := set.Decode(code, &back); err != nil || size != set.Size(&in) {
				t.Fatal(size, err)
			}
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAppend(b *testing.B) {
	set, insts := everyday(b)
	buf := make([]byte, 0, isa.MaxSize)
	for i := 0; b.Loop(); i++ {
		if _, err := set.Append(buf, &insts[i%len(insts)]); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSize(b *testing.B) {
	set, insts := everyday(b)
	for i := 0; b.Loop(); i++ {
		set.Size(&insts[i%len(insts)])
	}
}
