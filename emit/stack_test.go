package emit_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// Each body computes the i32 %r from the lane's number %x and the argument %u, in a kernel and in a callee.
func TestStackAndGlobals(t *testing.T) {
	const u = 5
	for name, test := range map[string]struct {
		globals, body string
		want          func(x uint32) uint32
	}{
		"dynamic allocas of divergent and uniform size": {"", `
  %n = add i32 %x, 1
  %a = alloca i32, i32 %n, addrspace(5)
  %b = alloca i32, i32 %u, align 64, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %a, i32 %x
  store volatile i32 %x, ptr addrspace(5) %last
  store volatile i32 100, ptr addrspace(5) %b
  %v = load volatile i32, ptr addrspace(5) %last
  %w = load volatile i32, ptr addrspace(5) %b
  %r = add i32 %v, %w`, func(x uint32) uint32 { return x + 100 }},
		"a restored stack is used again": {`
declare ptr addrspace(5) @llvm.stacksave.p5()
declare void @llvm.stackrestore.p5(ptr addrspace(5))`, `
  %top = call ptr addrspace(5) @llvm.stacksave.p5()
  %a = alloca i32, i32 %u, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
  %b = alloca i32, i32 %u, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %b
  %first = ptrtoint ptr addrspace(5) %a to i32
  %second = ptrtoint ptr addrspace(5) %b to i32
  %r = sub i32 %second, %first`, func(uint32) uint32 { return 0 }},
		"a large, over-aligned frame": {`
@seen = addrspace(1) global i32 0`, `
  %a = alloca [3000 x i32], align 256, addrspace(5)
  %far = getelementptr i32, ptr addrspace(5) %a, i32 2999
  store volatile i32 %x, ptr addrspace(5) %far
  %v = load volatile i32, ptr addrspace(5) %far
  %address = ptrtoint ptr addrspace(5) %a to i32
  store volatile i32 %address, ptr addrspace(1) @seen
  %back = load volatile i32, ptr addrspace(1) @seen
  %low = and i32 %back, 255
  %r = add i32 %v, %low`, func(x uint32) uint32 { return x }},
		"LDS": {`
@shared = addrspace(3) global [4 x i32] poison`, `
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %x
  store volatile i32 %u, ptr addrspace(3) %slot
  %r = load volatile i32, ptr addrspace(3) %slot`, func(uint32) uint32 { return u }},
		"an alias, through a relocated pointer": {`
@table = addrspace(1) global [4 x i32] [i32 7, i32 8, i32 9, i32 10]
@other = alias [4 x i32], ptr addrspace(1) @table
@pointer = addrspace(1) global ptr addrspace(1) @other`, `
  %base = load volatile ptr addrspace(1), ptr addrspace(1) @pointer
  %slot = getelementptr i32, ptr addrspace(1) %base, i32 %x
  %r = load i32, ptr addrspace(1) %slot`, func(x uint32) uint32 { return 7 + x }},
		"the cycle counter runs forwards": {`
declare i64 @llvm.readcyclecounter()`, `
  %before = call i64 @llvm.readcyclecounter()
  %after = call i64 @llvm.readcyclecounter()
  %later = icmp ugt i64 %after, %before
  %r = zext i1 %later to i32`, func(uint32) uint32 { return 1 }},
	} {
		texts := map[string]string{"kernel": asmKernel(test.body)}
		for _, conv := range []string{"ccc", "amdgpu_gfx"} {
			texts[conv] = asmKernel("%r = call "+conv+" i32 @f(i32 %x, i32 %u)") +
				"\ndefine internal " + conv + " i32 @f(i32 %x, i32 %u) noinline {" + test.body + "\n  ret i32 %r\n}"
		}
		for where, text := range texts {
			t.Run(name+"/"+where, func(t *testing.T) {
				eachChip(t, func(t *testing.T, b build) {
					got := make([]uint32, 4)
					launch(t, b.compile(t, text+test.globals), 4, 4, sim.Slice(got), sim.Value(uint32(u)))
					if diff := cmp.Diff([]uint32{test.want(0), test.want(1), test.want(2), test.want(3)}, got); diff != "" {
						t.Error(diff)
					}
				})
			})
		}
	}
}

func TestOnlyALaneThatReachesATrapStopsTheKernel(t *testing.T) {
	text := asmKernel(`
  %hit = icmp eq i32 %x, %u
  br i1 %hit, label %trap, label %on
trap:
  call void @llvm.trap()
  unreachable
on:
  %r = add i32 %x, 1`) + "\ndeclare void @llvm.trap()"
	eachChip(t, func(t *testing.T, b build) {
		obj := b.compile(t, text)
		launch(t, obj, 4, 4, sim.Slice(make([]uint32, 4)), sim.Value(uint32(9)))
		device, err := sim.Load(obj.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		_, err = device.Launch(t.Context(), "k", sim.Dispatch{Grid: sim.Dim{4}, Group: sim.Dim{4}}, sim.Slice(make([]uint32, 4)), sim.Value(uint32(2)))
		if fault, ok := errors.AsType[*sim.Fault](err); !ok || fault.Instruction != "s_trap 2" {
			t.Errorf("got %v, want a fault at s_trap 2", err)
		}
	})
}
