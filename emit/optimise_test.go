package emit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

// sameAsPlain runs the kernel k on one group and the same data, with and without the optional passes.
func sameAsPlain(t *testing.T, b build, text string, group sim.Dim) *emit.Object {
	t.Helper()
	input, random := make([]uint32, 256), rand.New(rand.NewPCG(1, 2))
	for i := range input {
		input[i] = random.Uint32()
	}
	run := func(plain bool) (*emit.Object, []uint32) {
		b.NoOptimize = plain
		obj, data := b.compile(t, text), slices.Clone(input)
		device, err := sim.Load(obj.Bytes())
		if err == nil {
			_, err = device.Launch(context.Background(), "k", sim.Dispatch{Grid: group, Group: group}, sim.Slice(data))
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, obj.Assembly())
		}
		return obj, data
	}
	_, want := run(true)
	obj, got := run(false)
	if !slices.Equal(got, want) || slices.Equal(got, input) {
		t.Fatalf("got  %x\nwant %x\n%s\n%s", got, want, text, obj.Assembly())
	}
	return obj
}

// ownWord loads the word %x at %p, for a work-item of a group that is 5 by 3 by any, or one row.
const ownWord = `
  %ix = call i32 @llvm.amdgcn.workitem.id.x()
  %iy = call i32 @llvm.amdgcn.workitem.id.y()
  %iz = call i32 @llvm.amdgcn.workitem.id.z()
  %row = mul i32 %iy, 5
  %plane = mul i32 %iz, 15
  %xy = add i32 %ix, %row
  %id = add i32 %xy, %plane
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %p
`

func TestPrivateArraysInLDS(t *testing.T) {
	const text = `
@shared = internal addrspace(3) global [4400 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,64" REQUIRED {
  %a = alloca [SIZE x i8], align 4, addrspace(5)
  %b = alloca [36 x i8], align 4, addrspace(5)` + ownWord + `
  %s = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %x, ptr addrspace(3) %s
  %low = trunc i32 %x to i8
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %a, i8 %low, i32 36, i1 false)
  %i = urem i32 %x, 36
  %at = getelementptr inbounds i8, ptr addrspace(5) %a, i32 %i
  store i8 7, ptr addrspace(5) %at
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 4 %b, ptr addrspace(5) align 4 %a, i32 36, i1 false)
  %end = getelementptr inbounds i8, ptr addrspace(5) %b, i32 %i
  EXTRA
  br label %loop
loop:
  %q = phi ptr addrspace(5) [%b, %0], [%next, %loop]
  %sum = phi i32 [0, %0], [%more, %loop]
  %byte = load i8, ptr addrspace(5) %q
  %wide = zext i8 %byte to i32
  %more = add i32 %sum, %wide
  %next = getelementptr inbounds i8, ptr addrspace(5) %q, i32 1
  %done = icmp eq ptr addrspace(5) %q, %end
  br i1 %done, label %exit, label %loop
exit:
  %back = load volatile i32, ptr addrspace(3) %s
  %r = xor i32 %more, %back
  store i32 %r, ptr addrspace(1) %p
  ret void
}
!0 = !{i32 5, i32 3, i32 4}`
	const mixes = `%odd = trunc i32 %x to i1
  %either = select i1 %odd, ptr addrspace(5) %at, ptr addrspace(5) %end
  store i8 9, ptr addrspace(5) %either`
	const escapes = `%n = ptrtoint ptr addrspace(5) %end to i32
  %again = inttoptr i32 %n to ptr addrspace(5)
  store volatile i8 9, ptr addrspace(5) %again`
	for _, c := range []struct {
		name, size, required, extra string
		moved                       int // bytes on gfx900, where three groups fit with up to 21,504 each
	}{
		{name: "one of two fits", size: "36", moved: 36 * 64},
		{name: "required size", size: "36", required: "!reqd_work_group_size !0", moved: 36 * 60},
		{name: "the second fits", size: "400", moved: 36 * 64},
		{name: "escapes", size: "400", extra: escapes},
		{name: "mixed", size: "36", extra: mixes},
		{name: "size is read", size: "36", extra: "%n = call i32 @llvm.amdgcn.groupstaticsize()\n store volatile i32 %n, ptr addrspace(1) %p"},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachChip(t, func(t *testing.T, b build) {
				text := strings.NewReplacer("SIZE", c.size, "REQUIRED", c.required, "EXTRA", c.extra).Replace(text)
				obj := sameAsPlain(t, b, text, sim.Dim{5, 3, 4})
				if moved := obj.Kernel("k").LDS - 4*4400; moved != c.moved && (b.chip == "gfx900" || c.name == "mixed") {
					t.Errorf("%d bytes have moved to LDS, want %d", moved, c.moved)
				}
			})
		})
	}
}

func TestUnrollingByMetadata(t *testing.T) {
	const text = `
define amdgpu_kernel void @k(ptr addrspace(1) %data) {` + ownWord + `
  %n = and i32 %x, 15
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %latch]
  %h = phi i32 [%x, %0], [%mixed, %latch]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %turned = call i32 @llvm.bitreverse.i32(i32 %h)
  %mixed = add i32 %turned, OPERAND
  %few = and i32 %mixed, 28
  %early = icmp eq i32 %few, 0
  br i1 %early, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop, !llvm.loop !0
exit:
  %r = phi i32 [%h, %loop], [%i, %body]
  %sum = add i32 %r, %h
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.HINT}`
	for _, c := range []struct {
		hint, operand string
		copies        int
	}{
		{`disable"`, "%x", 1}, {`full"`, "%x", 1}, {`enable"`, "%x", 4}, {`count", i32 2`, "%x", 2}, {`count", i32 100`, "%x", 8},
		{`enable"`, "0\n %first = call i32 @llvm.amdgcn.readfirstlane(i32 %h)\n store i32 %first, ptr addrspace(1) %p", 1},
	} {
		eachChip(t, func(t *testing.T, b build) {
			obj := sameAsPlain(t, b, strings.NewReplacer("HINT", c.hint, "OPERAND", c.operand).Replace(text), sim.Dim{100, 1, 1})
			if copies := strings.Count(obj.Assembly(), "v_bfrev_b32"); copies != c.copies {
				t.Errorf("%s: %d copies, want %d\n%s", c.hint, copies, c.copies, obj.Assembly())
			}
		})
	}
}

func TestSinking(t *testing.T) {
	const text = `
define amdgpu_kernel void @k(ptr addrspace(1) %data) {` + ownWord + `
  %turned = call i32 @llvm.bitreverse.i32(i32 %x)
  %r = add i32 %turned, 77
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %exit
then:
  USE
  br label %exit
exit:
  ret void
}`
	for use, sinks := range map[string]bool{
		"store i32 %r, ptr addrspace(1) %p": true,
		"%s = call i32 @llvm.amdgcn.readlane(i32 %r, i32 3)\n store i32 %s, ptr addrspace(1) %p": false,
	} {
		eachChip(t, func(t *testing.T, b build) {
			code := sameAsPlain(t, b, strings.Replace(text, "USE", use, 1), sim.Dim{100, 1, 1}).Assembly()
			if before, _, _ := strings.Cut(code, "v_bfrev_b32"); strings.Contains(before, "exec") != sinks {
				t.Errorf("sinking should be %v\n%s", sinks, code)
			}
		})
	}
}

func TestByteShuffles(t *testing.T) {
	random, perms := rand.New(rand.NewPCG(3, 4)), 0
	for range 100 {
		text := "define amdgpu_kernel void @k(ptr addrspace(1) %data) {" + ownWord + "%v0 = mul i32 %x, %x\n%v1 = mul i32 %v0, %x\n%v2 = lshr i32 %x, 13\n%r0 = add i32 0, 0\n"
		for i, to := range random.Perm(4) {
			from, mask := random.IntN(4), []int{0xff, 0xff, 0xff, 0xff, 0xff, 0, 0x7f, 0xffff}[random.IntN(8)]
			text += fmt.Sprintf("%%a%d = lshr i32 %%v%d, %d\n%%b%[1]d = and i32 %%a%[1]d, %[4]d\n%%c%[1]d = shl i32 %%b%[1]d, %[5]d\n%%r%[6]d = or i32 %%r%[1]d, %%c%[1]d\n",
				i, random.IntN(5)/2, 8*from, mask, 8*to, i+1)
		}
		text += fmt.Sprintf("%%r = and i32 %%r4, %d\nstore i32 %%r, ptr addrspace(1) %%p\nret void\n}", []int{-1, -1, 0x3ffff0}[random.IntN(3)])
		obj := sameAsPlain(t, build{chip: chips[random.IntN(len(chips))]}, text, sim.Dim{64, 1, 1})
		perms += strings.Count(obj.Assembly(), "v_perm_b32")
	}
	if perms < 30 {
		t.Errorf("only %d shuffles became v_perm_b32", perms)
	}
}
