package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// asmKernel stores the i32 %r that body computes from the lane's number %x and the argument %u.
func asmKernel(body string) string {
	return `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
` + body + `
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %r, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()`
}

func TestInlineAssembly(t *testing.T) {
	const u = 5
	for _, c := range []struct {
		name, body string
		want       func(x uint32) uint32
	}{
		{"registers", `%r = call i32 asm "v_xor_b32 $0, $1, ${2}", "=v,s,v"(i32 %u, i32 %x)`, func(x uint32) uint32 { return x ^ u }},
		{"immediates", `%r = call i32 asm "v_lshlrev_b32 $0, $1, $3\0Av_and_b32 $0, ${2:n}, $0", "=v,I,i,v"(i32 3, i32 100, i32 %x)`,
			func(x uint32) uint32 { return x << 3 &^ 99 }},
		{"tied", `%a = call i32 asm "v_or_b32 $0, 64, $0", "=v,0"(i32 %x)
			%r = add i32 %a, %x`, func(x uint32) uint32 { return 64 + 2*x }},
		{"early clobber", `%r = call i32 asm "v_mov_b32 $0, 7\0Av_xor_b32 $0, $0, $1", "=&v,v"(i32 %x)`, func(x uint32) uint32 { return x ^ 7 }},
		{"fixed and clobbered", `%a = call i32 asm "v_mov_b32 v0, 1\0Av_or_b32 v9, s20, v0", "={v9},{s20},~{v0},~{vcc}"(i32 8)
			%r = add i32 %a, %x`, func(x uint32) uint32 { return 9 + x }},
		{"several results", `%pair = call {i64, i32} asm "s_mov_b64 $0, -2\0Av_mov_b32 $1, $2", "=s,=v,v"(i32 %x)
			%wide = extractvalue {i64, i32} %pair, 0
			%a = trunc i64 %wide to i32
			%b = extractvalue {i64, i32} %pair, 1
			%r = mul i32 %a, %b`, func(x uint32) uint32 { return -(2 * x) }},
		{"mask", `%less = call i1 asm "v_cmp_lt_u32_e64 $0, $1, 2", "=s,v"(i32 %x)
			%r = select i1 %less, i32 %u, i32 0`, func(x uint32) uint32 { return [...]uint32{u, u, 0, 0}[x] }},
		{"m0", `%r = call i32 asm "s_mov_b32 $0, m0", "=s,{m0}"(i32 %u)`, func(uint32) uint32 { return u }},
		// Waits and the gap before v_readlane_b32 land between a branch and its target.
		{"branches", `%pair = call {i32, i32} asm "s_mov_b32 $0, 0\0As_branch 1f\0Av_readfirstlane_b32 vcc_lo, $3\0A` +
			`v_readlane_b32 vcc_hi, $3, vcc_lo\0A1: s_cmp_eq_u32 $1, 0\0As_cbranch_scc1 2f\0As_add_u32 $0, $0, 3\0As_sub_u32 $1, $1, 1\0As_branch 1b\0A2:", "=&s,=s,1,v,~{vcc}"(i32 %u, i32 %x)
			%r = extractvalue {i32, i32} %pair, 0`, func(uint32) uint32 { return 3 * u }},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachChip(t, func(t *testing.T, b build) {
				got, want := make([]uint32, 4), make([]uint32, 4)
				for x := range want {
					want[x] = c.want(uint32(x))
				}
				launch(t, b.compile(t, asmKernel(c.body)), 4, 4, sim.Slice(got), sim.Value(uint32(u)))
				if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}

func TestInlineAssemblyInAGPRs(t *testing.T) {
	got := make([]uint32, 3)
	obj := build{chip: "gfx90a"}.compile(t, asmKernel(`%r = call i32 asm "v_accvgpr_mov_b32 $0, $1", "=a,a"(i32 %x)`))
	if launch(t, obj, 3, 3, sim.Slice(got), sim.Value(uint32(0))); fmt.Sprint(got) != "[0 1 2]" {
		t.Error(got)
	}
}

func TestInlineAssemblyErrors(t *testing.T) {
	for call, want := range map[string]string{
		`"v_mov_b32 $0, $2", "=v,v"(i32 %x)`:       "there is no operand $2",
		`"v_mov_b32 $0, $1", "=v,i"(i32 %x)`:       `the constraint "i"`,
		`"v_mov_b32 $0, $1", "=v,I"(i32 65)`:       `the constraint "I"`,
		`"v_mov_b32 $0, $1", "=a,v"(i32 %x)`:       `the constraint "=a"`,
		`"v_mov_b32 $0, $1", "=v,{s[2:3]}"(i32 1)`: "does not suit a value of 1 dwords",
		`"v_mov_b32 $0, $1", "=v"(i32 %x)`:         "do not match",
		`"s_nop 0\0As_mov_b32 $0, 1", "=v"()`:      "line 2, column 11: the operand must be a scalar register",
	} {
		if _, err := (build{chip: "gfx900"}).try(asmKernel("%r = call i32 asm " + call)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", call, err, want)
		}
	}
}
