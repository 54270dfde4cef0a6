// Package calls checks that wavec's objects and LLVM's can call each other: each compiles the callers and the callees,
// lld links the four pairings, and the emulator runs them.
package calls

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim"
)

var (
	//go:embed testdata/callers.ll
	callers []byte
	//go:embed testdata/callees.ll
	callees []byte
)

// LLVM gives a kernel that calls outside its module only as many registers as the module's own functions use.
const reserveRegisters = `
define weak void @reserve() {
  call void asm sideeffect "", "~{v191},~{a63},~{s99}"()
  ret void
}`

// sides give relocatable objects.
var sides = []compiler.Compiler{
	{Name: "llvm", Compile: func(_ context.Context, chip llvm.Chip, ir []byte) ([]byte, error) {
		return llvm.Compile(chip, slices.Concat(ir, []byte(reserveRegisters)))
	}},
	{Name: "wavec", Compile: compiler.Settings{Options: emit.Options{Format: emit.Relocatable}}.Compile},
}

func TestCalls(t *testing.T) {
	for _, chip := range llvm.AllChips() {
		for _, caller := range sides {
			for _, callee := range sides {
				t.Run(fmt.Sprintf("%s/%s-calls-%s", chip, caller.Name, callee.Name), func(t *testing.T) {
					device := link(t, chip, caller, callee)
					for _, k := range kernels {
						if k.name == "scalars" && caller.Name == "llvm" && llvmMisplacesScalars(chip) {
							continue
						}
						t.Run(k.name, func(t *testing.T) { k.check(t, device) })
					}
					t.Run("ids", func(t *testing.T) { checkIDs(t, device) })
				})
			}
		}
	}
}

// Where s[0:3] hold the scratch descriptor, LLVM 22's callees read inreg arguments from s16 on, as they should, but its
// callers write them over the descriptor.
func llvmMisplacesScalars(c llvm.Chip) bool {
	return !compiler.Describe(c).Has(chip.ArchitectedFlatScratch)
}

func link(t *testing.T, chip llvm.Chip, caller, callee compiler.Compiler) *sim.Device {
	must := func(object []byte, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return object
	}
	object := must(llvm.Link(must(caller.Compile(t.Context(), chip, callers)), must(callee.Compile(t.Context(), chip, callees))))
	device, err := sim.Load(object)
	if err != nil {
		t.Fatal(err)
	}
	return device
}

// A kernel is the CPU's version of one in callers.ll.
type kernel struct {
	name string
	want func(table []uint32, x uint32) uint64
}

func (k kernel) check(t *testing.T, device *sim.Device) {
	const items = 100 // the last wave is not full
	random := rand.New(rand.NewPCG(1, 2))
	table, want := make([]uint32, items+64), make([]uint64, items)
	for i := range table {
		table[i] = random.Uint32()
	}
	for x := range want {
		want[x] = k.want(table, uint32(x))
	}
	launch(t, device, k.name, sim.Dispatch{Grid: sim.Dim{items}, Group: sim.Dim{items}}, want, sim.Slice(table))
}

func checkIDs(t *testing.T, device *sim.Device) {
	want := make([]uint64, 12*24)
	for i := range uint64(len(want)) {
		item, group := i%24, i/24
		want[i] = item%4 + item/4%2*10 + item/8*100 + group%2*1e3 + group/2%3*1e4 + group/6*1e5 + 6e6 + 2e7
	}
	launch(t, device, "ids", sim.Dispatch{Grid: sim.Dim{8, 6, 6}, Group: sim.Dim{4, 2, 3}}, want)
}

func launch(t *testing.T, device *sim.Device, name string, dispatch sim.Dispatch, want []uint64, args ...sim.Arg) {
	got := make([]uint64, len(want))
	dispatch.StepLimit = 1e6
	if _, err := device.Launch(t.Context(), "test_"+name, dispatch, slices.Insert(args, 0, sim.Slice(got))...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%.600s", diff)
	}
}

func pair(words []uint32) uint64 { return uint64(words[0]) | uint64(words[1])<<32 }

var kernels = []kernel{
	{"mixed", func(table []uint32, x uint32) uint64 {
		b := pair(table[x:])
		return (uint64(int8(b))*b + uint64(uint16(b)) + uint64(x+300-x%2*200)) ^ uint64(int16(b))
	}},
	{"packed", func(table []uint32, x uint32) uint64 {
		a := pair(table[x:])
		lane := func(i, fromByte int) uint64 {
			return uint64(uint16(a>>(16*i))+uint16(uint8(a>>(8*fromByte)))) << (16 * i)
		}
		return (lane(0, 3) | lane(1, 1) | lane(2, 0)) ^ 0x3c00<<32
	}},
	{"scalars", func(_ []uint32, x uint32) uint64 { return uint64(1001*x - 0x56789abc) }},
	{"on_stack", func(table []uint32, x uint32) uint64 {
		a, b := table[x:], table[x+16:]
		sum := a[0]&0xff*b[0] + b[1]*b[1]
		for i := range 16 {
			sum += (a[i]*b[i] - a[i]) * b[i]
		}
		return uint64(sum)
	}},
	{"by_value", func(table []uint32, x uint32) uint64 { return uint64(1000-table[x+1+x%20]) ^ pair(table[x+22:]) }},
	{"pressure", func(table []uint32, x uint32) uint64 {
		state, sum := x, uint32(0)
		for range 3 * (x % 2) {
			index := state & 63
			state = 0
			for _, v := range table[index:][:16] {
				state += (v^9*index)*v ^ v
			}
		}
		for _, v := range table[x:][:32] {
			sum += v ^ state
		}
		for _, v := range table[:16] {
			sum += v * v * v * v * v * v * v * v
		}
		return uint64(sum)
	}},
	{"indirect", func(_ []uint32, x uint32) uint64 {
		n, factorial := uint64(x%11), uint64(1)
		if x%2 == 1 {
			return 3 * (n + 5)
		}
		for i := range n {
			factorial *= i + 1
		}
		return factorial
	}},
}
