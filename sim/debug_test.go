package sim_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/sim"
)

func TestTrace(t *testing.T) {
	p := newProgram("gfx900")
	p.code = nil
	d := device(p, "v_lshlrev_b32 v1, 8, v9; v_cmpx_gt_u32 vcc, 66, v0; v_mov_b32 v2, 1; s_mov_b64 exec, -1; v_add_u32 v2, 1, v0")
	var text strings.Builder
	dispatch := oneGroup(128)
	dispatch.Trace = &sim.Trace{Item: sim.Dim{70}, Output: &text}
	must(d.Launch(t.Context(), "", dispatch, sim.Null()))
	var got []string
	for line := range strings.Lines(text.String()) {
		got = append(got, strings.Join(strings.Fields(line)[1:], " "))
	}
	want := []string{
		"v_lshlrev_b32_e32 v1, 8, v9 ; v1=0x??????00",
		"v_cmpx_gt_u32_e32 vcc, 0x42, v0 ; vcc_lo=0x00000003 vcc_hi=0x00000000 exec_lo=0x00000003 exec_hi=0x00000000",
		"s_mov_b64 exec, -1 ; exec_lo=0xffffffff exec_hi=0xffffffff",
		"v_add_u32_e32 v2, 1, v0 ; v2=0x00000047",
		"s_endpgm",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	reader, writer := io.Pipe()
	_ = reader.CloseWithError(os.ErrClosed) // always nil
	dispatch.Trace.Output = writer
	if _, err := d.Launch(t.Context(), "", dispatch, sim.Null()); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a closed output gave %v", err)
	}
}

func TestRaces(t *testing.T) {
	const addresses = "v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 0x100, v1; v_mov_b32 v3, 0;"
	for code, races := range map[string]bool{
		"ds_write_b32 v1, v0; ds_read_b32 v4, v2":                                        true,
		"ds_write_b32 v1, v0; settle; s_barrier; ds_read_b32 v4, v2":                     false,
		"s_barrier; ds_read_b32 v4, v2; ds_write_b32 v1, v0":                             true,
		"ds_read_b32 v4, v2; ds_read_b32 v5, v1; settle; s_barrier; ds_write_b32 v1, v0": false,
		"ds_write_b32 v3, v0":                         true,
		"ds_add_u32 v3, v0":                           false,
		"ds_add_u32 v3, v0; ds_read_b32 v4, v3":       true,
		"v_lshrrev_b32 v4, 6, v0; ds_write_b8 v4, v0": false,
	} {
		d, dispatch := device(newProgram("gfx900"), addresses+code), oneGroup(128)
		must(d.Launch(t.Context(), "", dispatch, sim.Null()))
		dispatch.DetectRaces = true
		if _, err := d.Launch(t.Context(), "", dispatch, sim.Null()); (faultOf(err) == sim.FaultRace) != races || !races && err != nil {
			t.Errorf("%s: %v", code, err)
		}
	}
}

// TestWorkersChangeNothing runs kernels whose workgroups are independent, and some whose are not.
func TestWorkersChangeNothing(t *testing.T) {
	const groups = 600
	const start = `s_lshl_b32 s8, s9, 2; v_mov_b32 v1, s8; v_mov_b32 v3, 0; v_mov_b32 v2, s9
		; s_movk_i32 s10, 150; v_add_u32 v2, 1, v2; s_sub_u32 s10, s10, 1; s_cbranch_scc0 -3;`
	for name, code := range map[string]string{
		"apart":            "global_load_dword v4, v1, s[2:3]; settle; v_add_u32 v2, v2, v4; global_store_dword v1, v2, s[2:3]",
		"the last wins":    "global_store_dword v1, v2, s[2:3]; global_store_dword v3, v2, s[2:3]",
		"a chain":          "global_load_dword v4, v1, s[2:3]; settle; v_add_u32 v2, v2, v4; global_store_dword v1, v2, s[2:3] offset:4",
		"reading ahead":    "global_load_dword v4, v1, s[2:3] offset:4; settle; v_add_u32 v2, v2, v4; global_store_dword v1, v2, s[2:3]",
		"tickets":          "global_atomic_add v4, v3, v2, s[2:3] glc; settle; global_store_dword v1, v4, s[2:3] offset:4",
		"a clock":          "s_memtime s[10:11]; settle; v_mov_b32 v2, s10; global_store_dword v1, v2, s[2:3]",
		"a late first use": "s_cmp_lt_u32 s9, 500; s_cbranch_scc1 2; global_store_dword v1, v2, s[2:3]",
		"a fault":          "global_store_dword v1, v2, s[2:3] offset:200",
	} {
		p := newProgram("gfx900")
		prologue := p.code
		p.code, p.kernel.Preloads = nil, p.kernel.Preloads.With(abi.WorkgroupIDX)
		p.assemble("s_mov_b32 s9, s2")
		p.code = append(p.code, prologue...)
		p.assemble(start + code)
		type outcome struct {
			Stats  sim.Stats
			Fault  sim.Dim
			Memory []uint32
		}
		run := func(workers int) (o outcome) {
			d := must(sim.Load(p.object()))
			buffer := d.Upload([]byte(strings.Repeat("data", groups+1)))
			stats, err := d.Launch(t.Context(), "", sim.Dispatch{Grid: sim.Dim{groups}, Group: sim.Dim{1}, Workers: workers}, buffer)
			if f, ok := errors.AsType[*sim.Fault](err); ok && name == "a fault" {
				o.Fault = f.Group
			} else if err != nil {
				t.Fatal(name, err)
			}
			o.Stats, o.Memory = stats, must(sim.Read[uint32](buffer))
			return o
		}
		if diff := cmp.Diff(run(1), run(4)); diff != "" {
			t.Errorf("%s: %.500s", name, diff)
		}
	}
}

func TestPrintedSurvivesAFault(t *testing.T) {
	p := newProgram("gfx900")
	p.printf, p.kernel.Args = []string{`7:1:4:item %d\n`}, []abi.Arg{{Kind: abi.HiddenPrintfBuffer, Size: 8, Align: 8}}
	d := device(p, `v_mov_b32 v1, 8; v_mov_b32 v2, 0; global_atomic_add v3, v2, v1, s[2:3] glc; settle
		; v_mov_b32 v4, 7; v_mov_b32 v5, v0; global_store_dwordx2 v3, v[4:5], s[2:3] offset:8; s_trap 2`)
	if stats, err := d.Launch(t.Context(), "", oneGroup(2)); stats.Printed != "item 0\nitem 1\n" || faultOf(err) != sim.FaultTrap {
		t.Errorf("printed %q, and %v", stats.Printed, err)
	}
}
