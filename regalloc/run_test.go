package regalloc_test

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// A crowd is a function that keeps many values live through a loop that lanes leave one by one, and through a call. In each
// turn its VGPRs trade places, and so do its SGPRs.
type crowd struct {
	vgprs, sgprs int
	array        int  // dwords of stack, which put the spill slots out of an offset's reach
	callable     bool // a kernel calls it
	attributes   string
}

const crowdTurns = 3

func (c crowd) module() string {
	var w strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&w, format+"\n", args...) }
	line(`define internal i32 @leaf(i32 %%x) noinline #0 { %%y = mul i32 %%x, 3  ret i32 %%y }`)
	line(`define internal i32 @crowd(i32 %%id, i32 inreg %%seed) %s #0 {`, map[bool]string{true: "noinline", false: "alwaysinline"}[c.callable])
	line("entry:\n%%array = alloca [%d x i32], align 64, addrspace(5)\n%%turns = urem i32 %%id, %d", c.array+1, crowdTurns)
	line("%%last = getelementptr i32, ptr addrspace(5) %%array, i32 %d\nstore volatile i32 %%id, ptr addrspace(5) %%last", c.array)
	groups := []struct {
		name, from string
		n          int
	}{{"v", "%id", c.vgprs}, {"s", "%seed", c.sgprs}}
	for _, g := range groups {
		for i := range g.n {
			line("%%%s%d.in = xor i32 %s, %d", g.name, i, g.from, 1000*i+1)
		}
	}
	line("br label %%loop\nloop:\n%%n = phi i32 [0, %%entry], [%%next, %%loop]")
	for _, g := range groups {
		for i := range g.n {
			line("%%%[1]s%[2]d = phi i32 [%%%[1]s%[2]d.in, %%entry], [%%%[1]s%[3]d, %%loop]", g.name, i, (i+1)%g.n)
		}
	}
	line("%%next = add i32 %%n, 1\n%%more = icmp ult i32 %%n, %%turns")
	line("%%s.0 = add i32 %%n, 0")
	for i := range c.sgprs {
		line("%%s.%[1]dr = call i32 @llvm.fshl.i32(i32 %%s.%[1]d, i32 %%s.%[1]d, i32 1)\n%%s.%[2]d = add i32 %%s.%[1]dr, %%s%[1]d", i, i+1)
	}
	line("br i1 %%more, label %%loop, label %%exit\nexit:\n%%kept = load volatile i32, ptr addrspace(5) %%last")
	line("%%tripled = call i32 @leaf(i32 %%kept)\n%%v.0 = add i32 %%tripled, %%s.%d", c.sgprs)
	for i := range c.vgprs {
		line("%%v.%[1]dr = call i32 @llvm.fshl.i32(i32 %%v.%[1]d, i32 %%v.%[1]d, i32 1)\n%%v.%[2]d = add i32 %%v.%[1]dr, %%v%[1]d", i, i+1)
	}
	line("ret i32 %%v.%d\n}", c.vgprs)
	line(`define amdgpu_kernel void @k(ptr addrspace(1) %%out, i32 %%seed) #0 {
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%x = call i32 @crowd(i32 %%id, i32 inreg %%seed)
  %%p = getelementptr i32, ptr addrspace(1) %%out, i32 %%id
  store i32 %%x, ptr addrspace(1) %%p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.fshl.i32(i32, i32, i32)
attributes #0 = { nounwind %s }`, c.attributes)
	return w.String()
}

func (c crowd) want(id, seed uint32) uint32 {
	turns := id % crowdTurns
	mix := func(sum, from uint32, n int) uint32 {
		for i := range uint32(n) {
			sum = bits.RotateLeft32(sum, 1) + (from ^ (1000*((i+turns)%uint32(n)) + 1))
		}
		return sum
	}
	return mix(3*id+mix(turns, seed, c.sgprs), id, c.vgprs)
}

func (c crowd) compile(t *testing.T, processor string, switches testhook.Switches) (*emit.Object, error) {
	t.Helper()
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, "")
	if err != nil {
		t.Fatal(err)
	}
	m, err := lower.Parse("crowd.ll", []byte(c.module()))
	if err != nil {
		t.Fatal(err)
	}
	return emit.Emit(testhook.With(t.Context(), switches), target, m, emit.Options{})
}

func TestSpilledCodeRuns(t *testing.T) {
	const items, seed = 70, 0x9e3779b9
	limits := `"amdgpu-num-vgpr"="48" "amdgpu-num-sgpr"="48"`
	for _, c := range []crowd{
		{vgprs: 5, sgprs: 5, callable: true},
		{vgprs: 120, sgprs: 130, attributes: limits},
		{vgprs: 120, sgprs: 130, attributes: limits, array: 3000},
		{vgprs: 120, sgprs: 130, callable: true, array: 3000},
	} {
		for _, processor := range []string{"gfx700", "gfx803", "gfx908", "gfx942", "gfx1010", "gfx1100", "gfx1201"} {
			for _, tight := range []bool{false, true} {
				name := fmt.Sprintf("%s, %+v, tight %v", processor, c, tight)
				object, err := c.compile(t, processor, testhook.Switches{Verify: true, MinRegisters: tight})
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				if k := object.Kernel("k"); c.attributes != "" && (k.SGPRSpills == 0 || k.VGPRSpills == 0) {
					t.Errorf("%s: %d SGPRs and %d VGPRs are spilled", name, k.SGPRSpills, k.VGPRSpills)
				}
				device, err := sim.Load(object.Bytes())
				if err != nil {
					t.Fatal(err)
				}
				got := make([]uint32, items)
				_, err = device.Launch(t.Context(), "k", sim.Dispatch{Grid: sim.Dim{items}, Group: sim.Dim{items}}, sim.Slice(got), sim.Value(uint32(seed)))
				for id := range uint32(items) {
					if want := c.want(id, seed); err != nil || got[id] != want {
						t.Fatalf("%s: element %d is %#x, want %#x: %v", name, id, got[id], want, err)
					}
				}
			}
		}
	}
}

func TestExceededLimits(t *testing.T) {
	for want, c := range map[string]crowd{
		"are not enough":        {vgprs: 2, sgprs: 2, attributes: `"amdgpu-num-sgpr"="20"`},
		"the stack frame takes": {vgprs: 200, sgprs: 2, array: 32740},
	} {
		_, err := c.compile(t, "gfx900", testhook.Switches{})
		if _, ok := errors.AsType[*lower.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
