package emit_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

const debuggerFeatures = "+amdgpu-debugger-emit-prologue,+amdgpu-debugger-reserve-regs"

// The kernel fills an array of its own, and then reads the start of scratch as a debugger would. Each output keeps the
// largest value that any work-item saw.
const readsScratch = `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %zero) {
entry:
  %own = alloca [64 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %slot = getelementptr i32, ptr addrspace(5) %own, i32 %i
  store volatile i32 -1, ptr addrspace(5) %slot
  %gap = icmp uge i32 %i, 3
  %skip = zext i1 %gap to i32
  %word = add i32 %i, %skip
  %start = inttoptr i32 %zero to ptr addrspace(5)
  %from = getelementptr i32, ptr addrspace(5) %start, i32 %word
  %id = load volatile i32, ptr addrspace(5) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  %old = atomicrmw umax ptr addrspace(1) %to, i32 %id monotonic
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}`

func TestDebuggerPrologueStoresIDs(t *testing.T) {
	eachChip(t, func(t *testing.T, b build) {
		b.features = debuggerFeatures
		obj := b.compile(t, readsScratch)
		device, err := sim.Load(obj.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		got := make([]uint32, 6)
		dispatch := sim.Dispatch{Grid: sim.Dim{10, 18, 28}, Group: sim.Dim{5, 6, 7}}
		_, err = device.Launch(t.Context(), "k", dispatch, sim.Slice(got), sim.Value(int32(0)))
		if want := []uint32{1, 2, 3, 4, 5, 6}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v\n%s", got, err, want, obj.Assembly())
		}
	})
}

func TestDebuggerNops(t *testing.T) {
	const threeLines = `define amdgpu_kernel void @k(ptr addrspace(1) %out) !dbg !1 {
  store volatile i32 1, ptr addrspace(1) %out, !dbg !3
  store volatile i32 2, ptr addrspace(1) %out, !dbg !3
  store volatile i32 3, ptr addrspace(1) %out, !dbg !4
  ret void, !dbg !5
}
!1 = distinct !DISubprogram(name: "k", file: !2)
!2 = !DIFile(filename: "k.cl", directory: "/")
!3 = !DILocation(line: 2, scope: !1)
!4 = !DILocation(line: 3, scope: !1)
!5 = !DILocation(line: 4, scope: !1)`
	for features, supported := range map[string]bool{"": false, debuggerFeatures: true} {
		b := build{chip: "gfx900", features: features + ",+amdgpu-debugger-insert-nops", Options: emit.Options{Version: abi.V2}}
		obj := b.compile(t, threeLines)
		launch(t, obj, 1, 1, sim.Slice(make([]int32, 1)))
		text := obj.Assembly()
		// One more marks the loading of the arguments.
		if strings.Count(text, "\ts_nop 0") != 3+1 || strings.Contains(text, "is_debug_enabled = 1") != supported {
			t.Errorf("with %q:\n%s", features, text)
		}
	}
}

func TestDebuggerHeaderFields(t *testing.T) {
	b := build{chip: "fiji", features: debuggerFeatures, Options: emit.Options{Version: abi.V2}}
	obj := b.compile(t, "define amdgpu_kernel void @k() { ret void }")
	launch(t, obj, 1, 1)
	header, k := obj.Programs()[0].Code, obj.Kernel("k")
	field := func(offset int) int { return int(binary.LittleEndian.Uint16(header[offset:])) }
	got := []int{field(60), field(86), field(88), field(90), field(96), field(98)}
	if want := []int{abi.DebuggerScratch, 8, 4, 4, 33, 0}; !slices.Equal(got, want) || k.SGPRs < 34 {
		t.Errorf("got %v and %d SGPRs, want %v", got, k.SGPRs, want)
	}
}
