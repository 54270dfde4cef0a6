package emit_test

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/sim"
)

func TestTailCall(t *testing.T) {
	const text = `
define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %r = call i64 @outer(i64 %x)
  store i64 %r, ptr addrspace(1) %out
  ret void
}
define internal i64 @outer(i64 %x) noinline {
  %a = call i64 @inner(i64 %x, i64 3)
  %r = tail call i64 @inner(i64 %a, i64 %x)
  ret i64 %r
}
define internal i64 @inner(i64 %x, i64 %y) noinline {
  %r = mul i64 %x, %y
  ret i64 %r
}`
	eachChip(t, func(t *testing.T, b build) {
		obj, got := b.compile(t, text), make([]uint64, 1)
		launch(t, obj, 1, 1, sim.Slice(got), sim.Value(uint64(1<<20)))
		if calls := strings.Count(obj.Assembly(), "s_swappc"); got[0] != 3<<40 || calls != 2 {
			t.Errorf("got %#x with %d calls, want %#x with 2\n%s", got[0], calls, 3<<40, obj.Assembly())
		}
	})
}

// The callee is called as if it took dwords, which shows the layout: LLVM's, with the low dwords first.
func TestOddLanesInCalls(t *testing.T) {
	const text = `
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca ptr, addrspace(5)
  store volatile ptr @double, ptr addrspace(5) %slot
  %f = load volatile ptr, ptr addrspace(5) %slot
  %r = call <4 x i32> %f(<4 x i32> <i32 u0x80000001, i32 2, i32 3, i32 4>)
  %defined = and <4 x i32> %r, <i32 -1, i32 -1, i32 65535, i32 65535>
  store <4 x i32> %defined, ptr addrspace(1) %out
  ret void
}
define <2 x i48> @double(<2 x i48> %x) {
  %r = add <2 x i48> %x, %x
  ret <2 x i48> %r
}`
	eachChip(t, func(t *testing.T, b build) {
		var got [4]uint32
		launch(t, b.compile(t, text), 1, 1, sim.Slice(got[:]))
		if want := [4]uint32{2, 4, 7, 8}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
