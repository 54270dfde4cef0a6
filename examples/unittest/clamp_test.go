package unittest

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

func load(t *testing.T, processor string) *sim.Device {
	t.Helper()
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, "")
	if err != nil {
		t.Fatal(err)
	}
	obj, err := emit.Compile(t.Context(), target, Clamp(), emit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	device, err := sim.Load(obj.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return device
}

func clamp(t *testing.T, device *sim.Device, items int, x []float32) error {
	_, err := device.Launch(t.Context(), "clamp", sim.Dispatch{Grid: sim.Dim{uint32(items)}, Group: sim.Dim{64}},
		sim.Slice(x), sim.Value(float32(0)), sim.Value(float32(1)))
	return err
}

func TestClamp(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	for _, processor := range []string{"gfx803", "gfx942", "gfx1201"} {
		device := load(t, processor)
		for _, c := range []struct {
			name    string
			x, want []float32
		}{
			{"inside", []float32{0, 0.5, 1}, []float32{0, 0.5, 1}},
			{"outside", []float32{-3, 7}, []float32{0, 1}},
			{"not finite", []float32{-inf, inf, nan}, []float32{0, 1, 0}},
		} {
			t.Run(processor+"/"+c.name, func(t *testing.T) {
				if err := clamp(t, device, len(c.x), c.x); err != nil || !slices.Equal(c.x, c.want) {
					t.Errorf("got %v, %v; want %v", c.x, err, c.want)
				}
			})
		}
	}
}

// The kernel has no bounds check. Where a GPU would corrupt memory, the emulator names the work-item.
func TestGridBeyondTheBuffer(t *testing.T) {
	err := clamp(t, load(t, "gfx1100"), 4, make([]float32, 3))
	if fault, ok := errors.AsType[*sim.Fault](err); !ok || fault.Kind != sim.FaultAddress || fault.Item[0] != 3 {
		t.Errorf("got %v", err)
	}
}
