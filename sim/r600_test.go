package sim_test

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/isa/isatest"
	"github.com/wavec/wavec/sim"
)

// vliwKernel is an R600 kernel that leaves its result in T2.x, to be stored in its work-item's element of the first argument.
type vliwKernel struct{ *isatest.Builder }

var (
	itemID, vliwResult = isatest.T(0, isa.X), isatest.T(2, isa.X)
	vliwOne, vliwZero  = isa.Src{Sel: isa.OneInt}, isa.Src{Sel: isa.Zero}
)

// address puts the dword address of the first argument, plus index, in T3.x.
func (k vliwKernel) address(index isa.Src) {
	at := isatest.T(3, isa.X)
	k.Serial(isa.RunALU, isatest.Op(isa.LShr, at, isatest.Arg(0), vliwOne), isatest.Op(isa.LShr, at, at, vliwOne), isatest.Op(isa.AddInt, at, at, index))
}

func (k vliwKernel) load(t *testing.T) *sim.Device {
	t.Helper()
	k.End()
	object, err := k.Object()
	if err != nil {
		t.Fatal(err)
	}
	if text, err := asm.Disassemble(object); err != nil || !strings.Contains(string(text), "\nmain:\n\t; "+k.Needs.String()+"\n   0\t") {
		t.Fatalf("%v\n%s", err, text)
	}
	device, err := sim.Load(object)
	if err != nil {
		t.Fatal(err)
	}
	return device
}

func (k vliwKernel) run(t *testing.T, items int) ([]uint32, error) {
	t.Helper()
	k.address(itemID)
	store := isa.Mem{Op: isa.RATStoreRaw, Type: isa.Indexed, GPR: 2, Index: 3, Mask: 1}
	if k.Set.Family() == isa.Cayman {
		store.Op = isa.RATStoreDword
	}
	k.Add(isa.CF{Op: isa.MemRATCacheless, Mem: store})
	out, size := make([]uint32, items+1), sim.Dim{uint32(items)}
	_, err := k.load(t).Launch(t.Context(), "", sim.Dispatch{Grid: size, Group: size, StepLimit: 1e5}, sim.Slice(out))
	return out, err
}

// sumBelow adds up the numbers below the work-item's ID, in a loop that lanes leave one by one.
func (k vliwKernel) sumBelow() {
	n := isatest.T(2, isa.Y)
	k.Serial(isa.RunALU, isatest.Op(isa.Mov, n, vliwZero), isatest.Op(isa.Mov, vliwResult, vliwZero))
	k.Add(isa.CF{Op: isa.LoopStart, Target: 8})
	k.Serial(isa.ALUPushBefore, isatest.If(isa.PredSetEInt, n, itemID))
	k.Add(isa.CF{Op: isa.Jump, Target: 5}, isa.CF{Op: isa.LoopBreak, Target: 7}, isa.CF{Op: isa.Else, Target: 7, PopCount: 1})
	k.Serial(isa.ALUPopAfter, isatest.Op(isa.AddInt, vliwResult, vliwResult, n), isatest.Op(isa.AddInt, n, n, vliwOne))
	k.Add(isa.CF{Op: isa.LoopEnd, Target: 2})
}

// mirror passes each work-item's ID through LDS to the one 64 away, which is in another wave.
func (k vliwKernel) mirror(barrier bool) {
	at, nowhere := isatest.T(4, isa.X), isatest.T(0, isa.X)
	flip := k.Bundle(isatest.Op(isa.Xor, at, at, isa.Src{Sel: isa.Literal}))
	flip.Literals[0] = 4 * 64
	k.Serial(isa.RunALU, isatest.Op(isa.AddInt, at, itemID, itemID), isatest.Op(isa.LShl, at, at, vliwOne), isatest.Op(isa.LDSWrite, nowhere, at, itemID))
	bundles := []isa.Bundle{
		k.Bundle(isatest.Op(isa.GroupBarrier, nowhere)), flip, k.Bundle(isatest.Op(isa.LDSRead, nowhere, at)),
		k.Bundle(isatest.Op(isa.Mov, vliwResult, isa.Src{Sel: isa.QueuePop})),
	}
	if !barrier {
		bundles = bundles[1:]
	}
	k.Clause(isa.RunALU, bundles...)
}

// ticket adds 1 to the element after the results, and takes the old value.
func (k vliwKernel) ticket(items uint32, wait bool) {
	count := k.Bundle(isatest.Op(isa.Mov, isatest.T(5, isa.Z), isa.Src{Sel: isa.Literal}), isatest.Op(isa.Mov, isatest.T(4, isa.X), vliwOne),
		isatest.Op(isa.Mov, isatest.T(4, isa.Y), itemID))
	count.Literals[0] = items
	k.Clause(isa.RunALU, count)
	k.address(isatest.T(5, isa.Z))
	k.Add(isa.CF{Op: isa.MemRAT, Mem: isa.Mem{Op: isa.RATAdd + isa.RATReturn, Type: isa.IndexedAck, GPR: 4, Index: 3, Mask: 15, Mark: true}})
	if wait {
		k.Add(isa.CF{Op: isa.WaitAck})
	}
	k.Fetch(k.Set.Load(isa.ReturnBuffer, 4, isa.Y, 0, isa.Format32, 2, [4]isa.Chan{isa.X, isa.Masked, isa.Masked, isa.Masked}))
}

func TestR600Kernels(t *testing.T) {
	for _, processor := range []string{"cedar", "cypress", "cayman"} {
		for name, test := range map[string]struct {
			items int
			build func(vliwKernel)
			want  func(i uint32) uint32
		}{
			"loop":    {100, vliwKernel.sumBelow, func(i uint32) uint32 { return i * (i - 1) / 2 }},
			"barrier": {128, func(k vliwKernel) { k.mirror(true) }, func(i uint32) uint32 { return i ^ 64 }},
			"atomic":  {20, func(k vliwKernel) { k.ticket(20, true) }, func(i uint32) uint32 { return i }},
		} {
			k := vliwKernel{isatest.New(processor)}
			k.Needs.Stack, k.Needs.LDS = 2, 512
			test.build(k)
			got, err := k.run(t, test.items)
			for i := range uint32(test.items) {
				if err != nil || got[i] != test.want(i) {
					t.Fatalf("%s, %s: element %d is %d: %v", processor, name, i, got[i], err)
				}
			}
		}
	}
}

func TestR600Faults(t *testing.T) {
	for _, test := range []struct {
		processor string
		kind      sim.FaultKind
		detail    string
		build     func(vliwKernel)
	}{
		{"cypress", sim.FaultLimit, "stack of 2 entries", func(k vliwKernel) { k.Needs.Stack = 1; k.sumBelow() }},
		{"cypress", sim.FaultLimit, "uses T2", func(k vliwKernel) { k.Needs.GPRs = 2; k.sumBelow() }},
		{"cypress", sim.FaultLimit, "of LDS", func(k vliwKernel) { k.Needs.LDS = 508; k.mirror(true) }},
		{"cypress", sim.FaultWait, "return buffer", func(k vliwKernel) { k.ticket(128, false) }},
		{"cypress", sim.FaultAddress, "no buffer holds", func(k vliwKernel) { k.ticket(129, true) }},
		{"cypress", sim.FaultPoison, "condition", func(k vliwKernel) { k.Serial(isa.RunALU, isatest.If(isa.PredSetEInt, vliwResult, itemID)) }},
		{"cypress", sim.FaultSteps, "still running", func(k vliwKernel) { k.Add(isa.CF{Op: isa.LoopStart, Target: 2}, isa.CF{Op: isa.LoopEnd, Target: 1}) }},
		{"cypress", sim.FaultInstruction, "on its stack", func(k vliwKernel) { k.Add(isa.CF{Op: isa.Push, Target: 1}) }},
		{"cypress", sim.FaultInstruction, "read port", func(k vliwKernel) {
			k.Clause(isa.RunALU, k.Bundle(isatest.Op(isa.Mov, vliwResult, itemID), isatest.Op(isa.Mov, isatest.T(2, isa.Y), isatest.T(1, isa.X))))
		}},
		{"redwood", sim.FaultHazard, "PUSH of its own", func(k vliwKernel) {
			for range 4 {
				k.Serial(isa.ALUPushBefore, isatest.If(isa.PredSetEInt, itemID, itemID))
			}
		}},
	} {
		k := vliwKernel{isatest.New(test.processor)}
		k.Needs.Stack, k.Needs.LDS = 4, 512
		test.build(k)
		_, err := k.run(t, 128)
		if f, ok := errors.AsType[*sim.Fault](err); !ok || f.Kind != test.kind || !strings.Contains(f.Detail, test.detail) {
			t.Errorf("got %v, want %s: %s", err, test.kind, test.detail)
		}
	}
	k := vliwKernel{isatest.New("cypress")}
	k.Needs.LDS = 512
	k.mirror(false)
	if _, err := k.run(t, 128); !errors.As(err, new(*sim.UndefinedError)) {
		t.Errorf("without its barrier: %v", err)
	}
}

// A pixel shader kills the pixels below a constant, and exports a texel for each of the others.
func TestR600PixelShader(t *testing.T) {
	floats := func(list ...float32) (bits []uint32) {
		for _, x := range list {
			bits = append(bits, math.Float32bits(x))
		}
		return bits
	}
	for _, processor := range []string{"r600", "rv710", "barts", "cayman"} {
		k := vliwKernel{isatest.New(processor)}
		k.Needs.Stage, k.Needs.Kills = config.Pixel, true
		k.Fetch(isa.Fetch{Op: isa.Sample, Dst: 1, Normalized: [4]bool{true}, DstSel: [4]isa.Chan{isa.X, isa.Masked, isa.Masked, isa.Masked}})
		k.Serial(isa.RunALU, isatest.Op(isa.KillGT, vliwResult, isa.Src{Sel: isa.KC0}, isatest.T(0, isa.X)))
		k.Add(isa.CF{Op: isa.ExportDone, Mem: isa.Mem{GPR: 1, Select: [4]isa.Chan{isa.X, isa.SelectOne, isa.Masked, isa.Masked}}})
		device := k.load(t)
		texels, _ := binary.Append(nil, binary.LittleEndian, floats(10, 20, 30, 40))
		threshold, _ := binary.Append(nil, binary.LittleEndian, floats(0.2))
		image, err := device.Upload(texels).ImageResource(sim.Image{Size: sim.Dim{4}, Format: "32_FLOAT"})
		if err != nil {
			t.Fatal(err)
		}
		got, err := device.RunShader(t.Context(), "", sim.Wave{
			Lanes: 15, VGPRs: [][]uint32{floats(0.9, 0.1, 0.3, 0.6)}, Constants: [][]byte{threshold},
			Textures: [][8]uint32{image}, Samplers: [][4]uint32{device.SamplerResource(sim.Sampler{})},
		})
		if err != nil {
			t.Fatal(processor, err)
		}
		channels := got.Exports[0].Channels
		if got.Pixels != 0b1101 || !slices.Equal(channels[0].Values[:4], floats(40, 0, 20, 30)) ||
			!slices.Equal(channels[1].Values[:4], floats(1, 0, 1, 1)) || channels[2].Values != nil {
			t.Errorf("%s: %+v", processor, got)
		}
	}
}
