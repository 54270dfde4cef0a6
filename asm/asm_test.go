package asm_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/sim"
)

var update = flag.Bool("update", false, "rewrite the expected listing")

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func target(t testing.TB, processor string) *amdgpu.Target {
	return must[*amdgpu.Target](t)(amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, ""))
}

func assemble(t testing.TB, text []byte) *codeobj.Builder {
	t.Helper()
	return must[*codeobj.Builder](t)(asm.Assemble(nil, "test.s", text))
}

func scaleText(t testing.TB) []byte { return must[[]byte](t)(os.ReadFile("testdata/scale.s")) }

func runScale(t *testing.T, object []byte) {
	t.Helper()
	device := must[*sim.Device](t)(sim.Load(object))
	out := make([]uint32, 6)
	must[sim.Stats](t)(device.Launch(t.Context(), "scale", sim.Dispatch{Grid: sim.Dim{6}, Group: sim.Dim{6}}, sim.Slice(out), sim.Value(uint32(3))))
	if diff := cmp.Diff([]uint32{3, 12, 27, 48, 0, 0}, out); diff != "" {
		t.Error(diff)
	}
}

func TestKernelRuns(t *testing.T) { runScale(t, must[[]byte](t)(assemble(t, scaleText(t)).Loadable())) }

func TestDisassemblyRuns(t *testing.T) {
	get, b := must[[]byte](t), assemble(t, scaleText(t))
	for _, object := range [][]byte{get(b.Loadable()), get(b.Relocatable())} {
		// More code moves the data, as any edit of the text would.
		text := bytes.Replace(get(asm.Listing(object)), []byte("\ts_endpgm"), []byte("\t.fill 2000, 4, 0xbf800000\n\ts_endpgm"), 1)
		runScale(t, get(assemble(t, text).Loadable()))
	}
}

func TestDisassembly(t *testing.T) {
	const path = "testdata/scale.listing"
	get := must[[]byte](t)
	got := get(asm.Listing(get(assemble(t, scaleText(t)).Relocatable())))
	if *update {
		must[any](t)(nil, os.WriteFile(path, got, 0o644))
	}
	if diff := cmp.Diff(string(get(os.ReadFile(path))), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestLineEndingsAndMarks(t *testing.T) {
	get, text := must[[]byte](t), string(scaleText(t))
	want := get(assemble(t, []byte(text)).Relocatable())
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text) + " ; 終わり"} {
		if !bytes.Equal(get(assemble(t, []byte(saved)).Relocatable()), want) {
			t.Errorf("a text that starts with %q gives another object", saved[:80])
		}
	}
}

func TestBytes(t *testing.T) {
	for text, want := range map[string]string{
		".byte 1+2*3, 1|2+4, -1, 'a', 010, 0b11, 2 > 1":                         "0707ff610803ff",
		".short -2\n.p2align 3\n.byte 1":                                        "feff0000000080bf01",
		".byte 1\n.balign 4, 0xcc\n.zero 2, 7\n.fill 2, 2, 0x102":               "01cccccc070702010201",
		`.asciz "a;\n\x41\101" ; gone`:                                          "613b0a414100",
		".float 1.5, -2\n.double 1e0":                                           "0000c03f000000c0000000000000f03f",
		"a: .long b - a, max(1, c)\nb: c = 7":                                   "0800000007000000",
		".if 0\n.if 1\nbad\n.endif\n.elseif 1\n.byte 2\n.else\n.byte 3\n.endif": "02",
		".ifdef x\n.byte 1\n.endif\nx:\n.ifndef x\n.byte 2\n.endif\n.byte 3":    "03",
		".irp r, 1, 2\n.byte \\r\n.endr":                                        "0102",
		".macro m a, b=5\n.byte \\a, \\b\\()0, \\@\n.endm\nm 1 + 1\nm b=2 a=3":  "023200031401",
		".macro down n\n.if \\n\n.byte \\n\ndown \\n-1\n.endif\n.endm\ndown 3":  "030201",
		"s_branch 1f\n1: s_branch 1b\n1: s_branch .":                            "000082bfffff82bfffff82bf",
		"\"名 前\": s_mov_b32 s0, \"名 前\"":                                        "ff0080befcffffff",
		".section .text.b,\"ax\"\n.byte 2\n.text\n.byte 1":                      "0102",
		"s_mov_b32 s0, .amdgcn.gfx_generation_number":                           "890080be",
	} {
		b, err := asm.Assemble(target(t, "gfx900"), "test.s", []byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := hex.EncodeToString(b.Sections[codeobj.Text].Bytes); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\ns_movk_i32 s0, 0x10000":                            "2:16: 65536 is out of range",
		"s_mov_b32 s0, 0x100000000":                           "1:15: 4294967296 does not fit",
		"v_add_u16 v0, 65536, v0":                             "1:15: 65536 does not fit",
		"v_add_f16 v0, 1e9, v0":                               "1:15: the number does not fit",
		"v_fract_f64_e32 v[0:1], 0.1":                         "1:25: the constant does not fit",
		"s_mov_b64 s[0:1], -17":                               "1:19: the constant does not fit",
		"ds_read_b32 v0, v0 offset:65536":                     "1:27: 65536 is out of range",
		"global_load_dword v0, v[0:1], off offset:4096":       "1:42: 4096 is out of range",
		"s_waitcnt lgkmcnt(16)":                               "1:19: 16 is out of range",
		"v_fma_f32 v0, 1.5, v0, v0":                           "1:15: the operand must be an inline constant",
		"v_add_f32 v0, s0, s1":                                "1:1: too many scalar registers",
		"v_add_f32 v0, v[1:2], v1":                            "1:15: the operand must be one register",
		"s_mov_b64 s[1:2], 0":                                 "1:11: a pair of SGPRs must start",
		"v_mov_b32 v256, 0":                                   "1:11: there is no such register",
		"v_mov_b32 v0":                                        "1:13: expected an operand",
		"v_mov_b32 v0, v1, v2":                                "1:19: too many operands",
		"flat_load_dword v0, v[0:1] dlc":                      `1:28: the instruction has no modifier "dlc"`,
		"/* é */ v_frob v0":                                   "1:9: unknown instruction v_frob",
		"s_delay_alu 0":                                       "1:1: this chip does not have s_delay_alu",
		"s_branch nowhere":                                    `1:10: the label "nowhere" is not defined`,
		"s_branch far\n.zero 131072\nfar:":                    "1:10: a branch cannot reach 131072 bytes",
		"s_mov_b32 s0, big\nbig = 1 << 32":                    "1:15: 4294967296 does not fit",
		".byte 1\ns_nop 0":                                    "2:1: the instruction is not at a multiple of 4",
		".byte 256":                                           "1:7: 256 does not fit in 8 bits",
		".long 1 / 0":                                         "1:9: division by zero",
		"a:\na:":                                              `2:1: "a" is already defined, on line 1`,
		"a = b\nb = a\n.long a":                               "is defined in terms of itself",
		".bss\n.long 1":                                       "2:1: section \".bss\" can hold only zeros",
		".section .odd\n.long 1":                              "2:1: section \".odd\" would not be loaded",
		".include \"other.s\"":                                "1:1: unknown or unsupported directive .include",
		".zero 1 << 40":                                       "1:1: the code and data take more than",
		".macro m\nm\n.endm\nm":                               "nested more than 64 deep",
		".rept 4000\n.rept 4000\n.endr\n.endr":                "expand to more than",
		".if 1":                                               "1:1: the condition has no .endif",
		"/* open":                                             "1:1: the comment has no end",
		".long " + strings.Repeat("(", 1000):                  "nested too deeply",
		`.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"`:         "1:16: the text is for amdgcn-amd-amdhsa--gfx1100",
		".amdhsa_kernel k\n.amdhsa_odd 1\n.end_amdhsa_kernel": "2:1: ",
		".amdgpu_metadata\na: 1\na: 2\n.end_amdgpu_metadata":  "3:1: in the metadata",
	} {
		_, err := asm.Assemble(target(t, "gfx900"), "test.s", []byte(text))
		if e, ok := errors.AsType[*asm.Error](err); !ok || e.File != "test.s" || e.Line == 0 || !strings.Contains(e.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func TestNeedsTarget(t *testing.T) {
	if _, err := asm.Assemble(nil, "test.s", []byte("s_nop 0")); err == nil || !strings.Contains(err.Error(), "no processor") {
		t.Error(err)
	}
}

func BenchmarkAssemble(b *testing.B) {
	text := bytes.Repeat([]byte("\tv_add_co_u32_e32 v0, vcc, s0, v0\n\tglobal_load_dword v2, v[0:1], off offset:16\n"+
		"\ts_waitcnt vmcnt(0)\n\tv_fma_f32 v2, v2, s2, -v3\n"), 2500)
	b.SetBytes(int64(len(text)))
	for gfx900 := target(b, "gfx900"); b.Loop(); {
		must[*codeobj.Builder](b)(asm.Assemble(gfx900, "test.s", text))
	}
}
