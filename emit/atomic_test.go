package emit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/sim"
)

// pointersTo defines %p0, %p1, %p7 and %p9, which all point to the third qword of %data.
// The strided one gets there by an index of 1, a stride of 12 and an offset of 4.
func pointersTo(chip string) string {
	flags := 0x27000 // 32-bit data
	if len(chip) == len("gfx1010") && strings.HasPrefix(chip, "gfx") {
		flags = 0x21016000 // and no check of bounds
	}
	return fmt.Sprintf(`
  %%p1 = getelementptr i8, ptr addrspace(1) %%data, i32 16
  %%p0 = addrspacecast ptr addrspace(1) %%p1 to ptr
  %%raw = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %%data, i16 0, i64 64, i32 %d)
  %%p7 = getelementptr i8, ptr addrspace(7) %%raw, i32 16
  %%first = call ptr addrspace(9) @llvm.amdgcn.make.buffer.rsrc.p9.p1(ptr addrspace(1) %%data, i16 12, i64 64, i32 %[1]d)
  %%bits = ptrtoint ptr addrspace(9) %%first to i192
  %%indexed = or i192 %%bits, 4294967296
  %%second = inttoptr i192 %%indexed to ptr addrspace(9)
  %%p9 = getelementptr i8, ptr addrspace(9) %%second, i32 4
`, flags)
}

// Three lanes each apply an operation to one place. One of them must see its first value.
func TestAtomicsThroughEveryPointer(t *testing.T) {
	const coarse = ` syncscope("agent") acq_rel, !amdgpu.no.fine.grained.memory !0`
	f32 := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	tests := []struct {
		op, typ, operand string
		from, want       uint64
		instruction      string
		native           []string // chip/space
	}{
		{"add", "i32", "5", 1, 16, "buffer_atomic_add", []string{"tahiti/7", "gfx1201/9"}},
		{"sub", "i64", "1", 1 << 32, 1<<32 - 3, "buffer_atomic_sub", []string{"gfx900/7"}},
		{"xchg", "i64", "-2", 7, 1<<64 - 2, "", nil},
		{"and", "i32", "6", 12, 4, "", nil},
		{"or", "i32", "6", 12, 14, "", nil},
		{"xor", "i32", "6", 12, 10, "", nil},
		{"nand", "i32", "6", 12, 1<<32 - 5, "", nil},
		{"max", "i32", "-1", 3, 3, "", nil},
		{"min", "i32", "-1", 3, 1<<32 - 1, "", nil},
		{"umax", "i32", "-1", 3, 1<<32 - 1, "", nil},
		{"umin", "i32", "-1", 3, 3, "", nil},
		{"uinc_wrap", "i32", "4", 3, 1, "", nil},
		{"udec_wrap", "i32", "9", 1, 8, "", nil},
		{"add", "i8", "100", 0x1101, 0x112d, "", nil},
		{"usub_cond", "i32", "4", 9, 1, "cond_sub", []string{"gfx1201/0", "gfx1201/1", "gfx1201/7"}},
		{"usub_sat", "i32", "4", 9, 0, "sub_clamp", []string{"gfx1201/0", "gfx1201/1", "gfx1201/9"}},
		{"usub_sat", "i32", "2", 9, 3, "csub", []string{"gfx1030/1", "gfx1100/1", "gfx1100/7"}},
		{"usub_sat", "i64", "2", 9, 3, "", nil},
		{"fadd", "float", "1.5", f32(1), f32(5.5), "buffer_atomic_add_f32", []string{"gfx942/7"}},
		{"fmax", "float", "1.5", f32(1), f32(1.5), "", nil},
		{"fmin", "double", "1.5", math.Float64bits(2), math.Float64bits(1.5), "", nil},
		{"fadd", "<2 x half>", "<half 1.0, half 2.0>", 0x3c00, 0x46004400, "", nil},
		{"fadd", "<2 x bfloat>", "<bfloat 1.0, bfloat 2.0>", 0x3f80, 0x40c04080, "pk_add_bf16",
			[]string{"gfx942/0", "gfx942/1", "gfx950/7", "gfx1201/1", "gfx1201/9"}},
	}
	for _, chip := range []string{"tahiti", "gfx900", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"} {
		for _, test := range tests {
			for _, space := range []int{0, 1, 7, 9} {
				if space == 0 && chip == "tahiti" {
					continue
				}
				name := fmt.Sprint(chip, "/", space)
				obj := build{chip: chip}.compile(t, fmt.Sprintf(`define amdgpu_kernel void @k(ptr addrspace(1) %%data, ptr addrspace(1) %%out) {%s
  %%old = atomicrmw %s ptr addrspace(%d) %%p%[3]d, %s %s%s
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%at = getelementptr i64, ptr addrspace(1) %%out, i32 %%id
  store %[4]s %%old, ptr addrspace(1) %%at
  ret void
}
!0 = !{}`, pointersTo(chip), test.op, space, test.typ, test.operand, coarse))
				data, olds, first := []uint64{0, 0, test.from, 0}, make([]uint64, 3), test.from
				launch(t, obj, 3, 3, sim.Slice(data), sim.Slice(olds))
				if test.typ == "i8" {
					first &= 0xff
				}
				if !slices.Equal(data, []uint64{0, 0, test.want, 0}) || !slices.Contains(olds, first) {
					t.Errorf("%s: %s %s leaves %#x and gives %#x, want %#x", name, test.op, test.typ, data, olds, test.want)
				}
				if slices.Contains(test.native, name) && !strings.Contains(obj.Assembly(), test.instruction) {
					t.Errorf("%s lacks %s\n%s", name, test.instruction, obj.Assembly())
				}
			}
		}
	}
}

func TestOrderedBufferAccesses(t *testing.T) {
	eachChip(t, func(t *testing.T, b build) {
		obj := b.compile(t, `define amdgpu_kernel void @k(ptr addrspace(1) %data) {`+pointersTo(b.chip)+`
  store atomic i64 5, ptr addrspace(7) %p7 release, align 8
  %hit = cmpxchg ptr addrspace(7) %p7, i64 5, i64 6 seq_cst seq_cst
  %miss = cmpxchg ptr addrspace(9) %p9, i32 5, i32 7 monotonic acquire
  %x = load atomic i32, ptr addrspace(9) %p9 acquire, align 4
  %a = extractvalue { i64, i1 } %hit, 1
  %b = extractvalue { i32, i1 } %miss, 0
  %wide = zext i1 %a to i32
  %v0 = insertelement <3 x i32> poison, i32 %wide, i32 0
  %v1 = insertelement <3 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <3 x i32> %v1, i32 %x, i32 2
  store <3 x i32> %v2, ptr addrspace(9) %first, align 4
  ret void
}`)
		got := make([]uint32, 6)
		launch(t, obj, 1, 1, sim.Slice(got))
		if want := []uint32{1, 6, 6, 0, 6, 0}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for _, want := range map[string][]string{
			"gfx900": {"idxen offset:4 glc", "buffer_wbinvl1_vol"},
			"gfx942": {"buffer_wbl2 sc0 sc1", "idxen offset:4 sc0 sc1", "buffer_inv sc0 sc1"},
		}[b.chip] {
			if !strings.Contains(obj.Assembly(), want) {
				t.Errorf("no %q in\n%s", want, obj.Assembly())
			}
		}
	})
}

func TestNewerAtomicsInLDS(t *testing.T) {
	const text = `@shared = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store i32 u0x3f89, ptr addrspace(3) @shared
  %a = atomicrmw usub_cond ptr addrspace(3) @shared, i32 4 monotonic
  %b = atomicrmw usub_sat ptr addrspace(3) @shared, i32 5 monotonic
  %c = atomicrmw fadd ptr addrspace(3) @shared, <2 x bfloat> <bfloat 1.0, bfloat 3.0> monotonic
  %x = load i32, ptr addrspace(3) @shared
  store i32 %x, ptr addrspace(1) %out
  ret void
}`
	eachChip(t, func(t *testing.T, b build) {
		obj, got := b.compile(t, text), make([]uint32, 1)
		launch(t, obj, 1, 1, sim.Slice(got))
		if got[0] != 0x40404000 || b.chip == "gfx1201" && strings.Contains(obj.Assembly(), "ds_cmp") {
			t.Errorf("got %#x\n%s", got[0], obj.Assembly())
		}
	})
}
