package emit_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// The addresses are aligned although neither their base nor their offset is.
func TestScalarLoadsFromOddBases(t *testing.T) {
	const text = `define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(4) %in, i64 %one, i32 %three) {
  %base = getelementptr i8, ptr addrspace(4) %in, i64 %one
  %fixed = getelementptr i8, ptr addrspace(4) %base, i64 7
  %index = zext i32 %three to i64
  %indexed = getelementptr i8, ptr addrspace(4) %base, i64 %index
  %a = load i32, ptr addrspace(4) %fixed, align 4
  %b = load i32, ptr addrspace(4) %indexed, align 4
  %v0 = insertelement <2 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <2 x i32> %v0, i32 %b, i32 1
  store <2 x i32> %v1, ptr addrspace(1) %out
  ret void
}`
	eachChip(t, func(t *testing.T, b build) {
		got := make([]uint32, 2)
		launch(t, b.compile(t, text), 1, 1, sim.Slice(got), sim.Slice([]uint32{10, 20, 30}), sim.Value(uint64(1)), sim.Value(uint32(3)))
		if diff := cmp.Diff([]uint32{30, 20}, got); diff != "" {
			t.Error(diff)
		}
	})
}
