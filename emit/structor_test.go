package emit_test

import (
	"testing"

	"github.com/wavec/wavec/sim"
)

// Each function appends its digit to a number, which so records their order.
const structors = `
@trail = addrspace(1) global i32 0
@llvm.global_ctors = appending addrspace(1) global [3 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 200, ptr @two, ptr null}, {i32, ptr, ptr} {i32 200, ptr @three, ptr null}, {i32, ptr, ptr} {i32 101, ptr @one, ptr null}]
@llvm.global_dtors = appending addrspace(1) global [2 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 101, ptr @one, ptr null}, {i32, ptr, ptr} {i32 200, ptr @two, ptr null}]

define internal void @append(i32 %digit) noinline {
  %old = load i32, ptr addrspace(1) @trail
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr addrspace(1) @trail
  ret void
}
define internal void @one() { call void @append(i32 1) ret void }
define internal void @two() { call void @append(i32 2) ret void }
define void @three() { call void @append(i32 3) ret void }
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %trail = load i32, ptr addrspace(1) @trail
  store i32 %trail, ptr addrspace(1) %out
  ret void
}`

func TestConstructorsAndDestructors(t *testing.T) {
	eachChip(t, func(t *testing.T, b build) {
		device, err := sim.Load(b.compile(t, structors).Bytes())
		if err != nil {
			t.Fatal(err)
		}
		one, got := sim.Dispatch{Grid: sim.Dim{1}, Group: sim.Dim{1}}, []uint32{0}
		for _, step := range []struct {
			kernel string
			want   uint32
		}{{"amdgcn.device.init", 123}, {"amdgcn.device.fini", 12321}} {
			if _, err := device.Launch(t.Context(), step.kernel, one); err != nil {
				t.Fatal(err)
			}
			if _, err := device.Launch(t.Context(), "k", one, sim.Slice(got)); err != nil || got[0] != step.want {
				t.Errorf("after %s: %d, %v; want %d", step.kernel, got[0], err, step.want)
			}
		}
	})
}
