package sim_test

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim"
)

func device(p *program, text string) *sim.Device {
	p.assemble(text)
	return must(sim.Load(p.object()))
}

func oneGroup(items uint32) sim.Dispatch {
	return sim.Dispatch{Grid: sim.Dim{items}, Group: sim.Dim{items}}
}

// TestEveryWorkItemRunsOnce has each work-item of a ragged grid add one to its own cell.
func TestEveryWorkItemRunsOnce(t *testing.T) {
	for name, ids := range map[string]string{
		"gfx900":  "s_mov_b32 s10, s2; s_mov_b32 s11, s3; s_mov_b32 s12, s4",
		"gfx1100": "s_mov_b32 s10, s13; s_mov_b32 s11, s14; s_mov_b32 s12, s15; v_bfe_u32 v1, v0, 10, 10; v_bfe_u32 v2, v0, 20, 10; v_and_b32 v0, 1023, v0",
		"gfx1201": "s_mov_b32 s10, ttmp9; s_and_b32 s11, ttmp7, 0xffff; s_lshr_b32 s12, ttmp7, 16; v_bfe_u32 v1, v0, 10, 10; v_bfe_u32 v2, v0, 20, 10; v_and_b32 v0, 1023, v0",
	} {
		p := newProgram(name)
		prologue := p.code
		p.code, p.kernel.Preloads = nil, p.kernel.Preloads.With(abi.WorkgroupIDX, abi.WorkgroupIDY, abi.WorkgroupIDZ, abi.WorkItemIDZ)
		p.assemble(ids)
		p.code = append(p.code, prologue...)
		d := device(p, `settle; v_mad_u32_u24 v0, s10, 7, v0; v_mad_u32_u24 v1, s11, 5, v1; v_mad_u32_u24 v2, s12, 3, v2
			; v_mad_u32_u24 v1, v2, 11, v1; v_mad_u32_u24 v0, v1, 10, v0; v_lshlrev_b32 v0, 2, v0; v_mov_b32 v1, 1
			; buffer_atomic_add v1, v0, s[4:7], ZERO offen`)
		cells := make([]int32, 10*11*4)
		stats, err := d.Launch(t.Context(), "test", sim.Dispatch{Grid: sim.Dim{10, 11, 4}, Group: sim.Dim{7, 5, 3}}, sim.Slice(cells))
		if err != nil || !slices.Equal(cells, slices.Repeat([]int32{1}, len(cells))) {
			t.Errorf("%s: %v, %v", name, err, cells)
		}
		if stats.Opcodes["buffer_atomic_add"] != stats.Waves || stats.Waves < 12 || stats.WaveInstructions%stats.Waves != 0 {
			t.Errorf("%s: %+v", name, stats)
		}
	}
}

func TestArguments(t *testing.T) {
	p := newProgram("gfx900")
	p.kernel.LDS, p.kernel.KernargSize = 6, 32
	p.kernel.Args = append(p.kernel.Args,
		abi.Arg{Offset: 8, Size: 4}, abi.Arg{Offset: 12, Size: 4},
		abi.Arg{Kind: abi.GlobalBuffer, Offset: 16, Size: 8, AddressSpace: amdgpu.Global},
		abi.Arg{Kind: abi.DynamicSharedPointer, Offset: 24, Size: 4, PointeeAlign: 16, AddressSpace: amdgpu.Local})
	p.assemble("s_load_dwordx8 s[8:15], s[0:1], 0; settle; v_mov_b32 v1, s14; ds_write_b32 v1, v0 offset:4")
	p.output(sgpr(10, 5), 0, 1)
	d := device(p, "")
	out := d.Alloc(20)
	args := []sim.Arg{out, sim.Value(float32(1)), sim.Bytes([]byte{1, 2, 0, 0}), sim.Null(), sim.Local(8)}
	if _, err := d.Launch(t.Context(), "", oneGroup(1), args...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]uint32{0x3f800000, 0x201, 0, 0, 16}, must(sim.Read[uint32](out))); diff != "" {
		t.Error(diff)
	}

	for want, change := range map[string]func(args []sim.Arg) []sim.Arg{
		"takes 5 arguments":  func(args []sim.Arg) []sim.Arg { return args[:4] },
		"4 bytes, not 8":     func(args []sim.Arg) []sim.Arg { args[1] = sim.Value(1.0); return args },
		"argument 2":         func(args []sim.Arg) []sim.Arg { args[1] = sim.Value(1); return args },
		"bytes of LDS":       func(args []sim.Arg) []sim.Arg { args[4] = sim.Local(1 << 16); return args },
		"belong to this dev": func(args []sim.Arg) []sim.Arg { args[0] = device(p, "").Alloc(20); return args },
	} {
		_, err := d.Launch(t.Context(), "", oneGroup(1), change(slices.Clone(args))...)
		if _, ok := errors.AsType[*abi.KernelError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
	if _, err := d.Launch(t.Context(), "tset", oneGroup(1), args...); err == nil || !strings.Contains(err.Error(), "it has test") {
		t.Errorf("an unknown kernel gave %v", err)
	}
}

func TestPreloadedArguments(t *testing.T) {
	p := newProgram("gfx942")
	p.kernel.PreloadedKernarg = abi.DwordRange{Length: 2}
	p.code = nil
	for len(p.code) < 256 { // for firmware that cannot preload
		p.emit(isa.Inst{Op: isa.STrap, Imm: 2})
	}
	out := []uint32{0}
	_, err := device(p, "v_mov_b32 v1, 7; global_store_dword v0, v1, s[2:3]").Launch(t.Context(), "", oneGroup(1), sim.Slice(out))
	if err != nil || out[0] != 7 {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestFaultNamesThePlace(t *testing.T) {
	d := device(newProgram("gfx900"), "v_lshlrev_b32 v1, 2, v0; global_store_dword v1, v0, s[2:3]")
	buffer := d.Alloc(4 * 70)
	_, err := d.Launch(t.Context(), "", oneGroup(128), buffer)
	f, ok := errors.AsType[*sim.Fault](err)
	if !ok {
		t.Fatal(err)
	}
	want := &sim.Fault{
		Kind: sim.FaultAddress, Kernel: "test", Item: sim.Dim{70}, PC: f.PC, Instruction: "global_store_dword v1, v0, s[2:3]",
		Address: buffer.Address() + 280, Detail: f.Detail,
	}
	if diff := cmp.Diff(want, f); diff != "" || !strings.Contains(f.Error(), "offset 280 of buffer 1, which has 280 bytes") {
		t.Error(diff, f)
	}
	buffer.Free()
	if _, err := d.Launch(t.Context(), "", oneGroup(1), buffer); faultOf(err) != sim.FaultAddress {
		t.Errorf("a freed buffer gave %v", err)
	}
}

func TestUndefinedResultIsReportedWhenRead(t *testing.T) {
	d := device(newProgram("gfx900"), "global_store_short v0, v9, s[2:3] offset:2")
	buffer := d.Upload([]byte{1, 2, 3, 4, 5})
	if _, err := d.Launch(t.Context(), "", oneGroup(1), buffer); err != nil {
		t.Fatal(err)
	}
	data, err := buffer.Bytes()
	if u, ok := errors.AsType[*sim.UndefinedError](err); !ok || u.Offset != 2 || data[4] != 5 {
		t.Errorf("got %v, %v", data, err)
	}
	if !buffer.Defined(0, 2) || buffer.Defined(3, 1) || !buffer.Defined(4, 1) || buffer.Defined(4, 2) || buffer.Defined(-1, 1) {
		t.Error("Defined is wrong")
	}
	if _, err := d.Launch(t.Context(), "", oneGroup(1), sim.Slice([]uint16{1, 2})); err == nil || !strings.Contains(err.Error(), "byte 2 of argument 1") {
		t.Errorf("a slice gave %v", err)
	}
}

func TestDynamicStack(t *testing.T) {
	p := newProgramWithScratch("gfx1100", 16)
	p.kernel.DynamicStack = true
	d := device(p, "v_mov_b32 v1, 1024; scratch_store_dword v1, v0, off")
	for size, want := range map[uint32]sim.FaultKind{0: "", 1012: "", 1008: sim.FaultLimit} {
		dispatch := oneGroup(32)
		dispatch.StackSize = size
		if _, err := d.Launch(t.Context(), "", dispatch, sim.Null()); faultOf(err) != want || want == "" && err != nil {
			t.Errorf("a stack of %d bytes gave %v", size, err)
		}
	}
}

func TestStepLimitAndCancellation(t *testing.T) {
	d := device(newProgram("gfx900"), "s_branch -1")
	dispatch := oneGroup(1)
	dispatch.StepLimit = 1000
	if stats, err := d.Launch(t.Context(), "", dispatch, sim.Null()); faultOf(err) != sim.FaultSteps || stats.WaveInstructions != 1000 {
		t.Errorf("got %+v, %v", stats, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := d.Launch(ctx, "", oneGroup(1), sim.Null()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// TestAnyCodeEndsInAFault runs random instructions, which must never break the emulator itself.
func TestAnyCodeEndsInAFault(t *testing.T) {
	for _, name := range testChips {
		p := newProgramWithScratch(name, 16)
		p.kernel.VGPRs, p.kernel.SGPRs = 256, 100
		prologue := p.code
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			var code []byte
			for in := new(isa.Inst); code == nil; {
				bytes := binary.LittleEndian.AppendUint64(nil, random.Uint64()&(random.Uint64()|0xffff0000))
				bytes = append(bytes, make([]byte, 12)...)
				if size, err := p.set.Decode(bytes, in); err == nil && p.set.Encodable(in) && (size > 4 || random.IntN(16) == 0) {
					code = bytes[:size]
				}
			}
			p.code = slices.Concat(prologue, code)
			if _, err := p.run(t, 64, make([]uint32, 64)); err != nil && faultOf(err) == "" && !errors.As(err, new(*sim.UndefinedError)) {
				t.Fatalf("%s, % x: %v", name, code, err)
			}
		}
	}
}
