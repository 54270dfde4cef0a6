package emit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// groupKernel stores 1000*group + n + item at out[item].
const groupKernel = `
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %scaled = mul i32 %group, 1000
  %base = add i32 %scaled, %n
  %value = add i32 %base, %item
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %value, ptr addrspace(1) %at
  ret void
}`

// driver overrides some of a Lowering's answers.
type driver struct {
	lower.Lowering
	inputs map[abi.Preload]abi.Placement
	args   map[int]abi.Placement
	forced abi.Preloads
}

func (d driver) Input(p abi.Preload) abi.Placement {
	if at, ok := d.inputs[p]; ok {
		return at
	}
	return d.Lowering.Input(p)
}

func (d driver) Argument(i int) abi.Placement {
	if at, ok := d.args[i]; ok {
		return at
	}
	return d.Lowering.Argument(i)
}

func (d driver) Forced() abi.Preloads { return d.forced }

func (d driver) wrap(base lower.Lowering) lower.Lowering {
	d.Lowering = base
	return d
}

func groupFrom(at abi.Placement) map[abi.Preload]abi.Placement {
	return map[abi.Preload]abi.Placement{abi.WorkgroupIDX: at}
}

func TestOnlyUsedPreloadsAreOn(t *testing.T) {
	eachChip(t, func(t *testing.T, b build) {
		want := abi.Preloads(0).With(abi.KernargPtr, abi.WorkgroupIDX, abi.WorkItemIDX)
		if got := b.compile(t, groupKernel).Kernel("k").Preloads; got != want {
			t.Errorf("preloads are %v, want %v", got, want)
		}
	})
}

func TestWrappedLowering(t *testing.T) {
	plain := abi.Preloads(0).With(abi.KernargPtr, abi.WorkgroupIDX, abi.WorkItemIDX)
	noGroup := abi.Preloads(0).With(abi.KernargPtr, abi.WorkItemIDX)
	forced := abi.Preloads(0).With(abi.DispatchPtr, abi.QueuePtr, abi.WorkgroupIDZ, abi.WorkItemIDY)
	for _, test := range []struct {
		name     string
		driver   driver
		extra    []sim.Arg
		preloads abi.Preloads
		kernarg  int
		first    uint32
	}{
		{"forced preloads", driver{forced: forced}, nil, plain | forced, 12, 7},
		{"moved argument", driver{args: map[int]abi.Placement{1: abi.FromKernarg(40)}}, nil, plain, 44, 7},
		{"constant input", driver{inputs: groupFrom(abi.FromConstant(3))}, nil, noGroup, 12, 3007},
		{"input from a new slot", driver{inputs: groupFrom(abi.FromKernarg(16))}, []sim.Arg{sim.Value(uint32(5))}, noGroup, 20, 5007},
		{"input from an argument", driver{inputs: groupFrom(abi.FromKernarg(8))}, nil, noGroup, 12, 7007},
		{"input from another preload", driver{inputs: groupFrom(abi.FromPreload(abi.WorkgroupIDY))}, nil, noGroup.With(abi.WorkgroupIDY), 12, 7},
	} {
		t.Run(test.name, func(t *testing.T) {
			eachChip(t, func(t *testing.T, b build) {
				instructions := func(text string) string { return text[:strings.Index(text, "s_endpgm")] }
				before := instructions(b.compile(t, groupKernel).Assembly())
				b.Lowering = test.driver.wrap
				obj := b.compile(t, groupKernel)
				if k := obj.Kernel("k"); k.Preloads != test.preloads || k.KernargSize != test.kernarg {
					t.Errorf("got preloads %v and %d bytes of arguments, want %v and %d", k.Preloads, k.KernargSize, test.preloads, test.kernarg)
				}
				// The ID of the next axis may well arrive in the same register.
				if instructions(obj.Assembly()) == before && !test.preloads.Has(abi.WorkgroupIDY) {
					t.Errorf("the code has not changed:\n%s", before)
				}
				got := make([]uint32, 3)
				launch(t, obj, 3, 3, append([]sim.Arg{sim.Slice(got), sim.Value(uint32(7))}, test.extra...)...)
				if diff := cmp.Diff([]uint32{test.first, test.first + 1, test.first + 2}, got); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}

func TestImpossiblePlacements(t *testing.T) {
	for want, d := range map[string]driver{
		"of another kind":           {inputs: groupFrom(abi.FromPreload(abi.WorkItemIDX))},
		"does not fit":              {inputs: groupFrom(abi.FromConstant(1 << 32))},
		"at byte 2":                 {inputs: groupFrom(abi.FromKernarg(2))},
		"cannot place kernarg_ptr":  {inputs: map[abi.Preload]abi.Placement{abi.KernargPtr: abi.FromKernarg(16)}},
		"only the hardware":         {inputs: map[abi.Preload]abi.Placement{abi.ScratchWaveOffset: abi.FromConstant(0)}},
		"overlap":                   {args: map[int]abi.Placement{1: abi.FromKernarg(4)}},
		"multiple of 8":             {args: map[int]abi.Placement{0: abi.FromKernarg(20)}},
		"in the kernarg segment":    {args: map[int]abi.Placement{1: abi.FromPreload(abi.DispatchID)}},
		"sets up scratch itself, a": {forced: abi.Preloads(0).With(abi.ScratchDescriptor)},
	} {
		b := build{chip: "gfx1100"}
		b.Lowering = d.wrap
		_, err := b.try(groupKernel)
		if _, typed := errors.AsType[*lower.Error](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %T %v, want a *lower.Error with %q", err, err, want)
		}
	}
}
