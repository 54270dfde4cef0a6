package emit_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// Lanes 0 and 2 of four take part, with the values -1 and 1.
func TestWaveReductions(t *testing.T) {
	for name, want := range map[string]int32{"add": 0, "xor": -2, "min": -1, "max": 1, "umin": 1, "umax": -1} {
		for _, width := range []string{"32", "64"} {
			body := strings.NewReplacer("NAME", name, "N", width).Replace(`%odd = trunc i32 %x to i1
				br i1 %odd, label %join, label %even
			even:
				%wide = zext i32 %x to i128
				%less = add i128 %wide, -1
				%value = trunc i128 %less to iN
				%reduced = call iN @llvm.amdgcn.wave.reduce.NAME.iN(iN %value, i32 0)
				%long = sext iN %reduced to i128
				%low = trunc i128 %long to i32
				br label %join
			join:
				%r = phi i32 [7, %0], [%low, %even]`)
			for _, chip := range []string{"gfx803", "gfx1201"} {
				got := make([]int32, 4)
				launch(t, build{chip: chip}.compile(t, asmKernel(body)), 4, 4, sim.Slice(got), sim.Value(uint32(0)))
				if diff := cmp.Diff([]int32{want, 7, want, 7}, got); diff != "" {
					t.Errorf("%s of i%s on %s: %s", name, width, chip, diff)
				}
			}
		}
	}
}

// Each lane has a resource of its own, which starts at its element and is empty in lane 0.
func TestDivergentBufferResource(t *testing.T) {
	const body = `%own = getelementptr i32, ptr addrspace(1) %out, i32 %x
		%address = ptrtoint ptr addrspace(1) %own to i64
		%halves = bitcast i64 %address to <2 x i32>
		%some = shufflevector <2 x i32> %halves, <2 x i32> <i32 0, i32 822243244>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
		%bytes = shl i32 %x, 2
		%resource = insertelement <4 x i32> %some, i32 %bytes, i32 2
		%old = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %resource, i32 0, i32 0, i32 0)
		%r = add i32 %old, 100`
	eachChip(t, func(t *testing.T, b build) {
		got := []uint32{1, 2, 3, 4}
		launch(t, b.compile(t, asmKernel(body)), 4, 4, sim.Slice(got), sim.Value(uint32(0)))
		if diff := cmp.Diff([]uint32{100, 102, 103, 104}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestImageMaskIsTrimmed(t *testing.T) {
	text := build{chip: "gfx1030"}.compile(t, asmKernel(`%v = call <4 x i32> @llvm.amdgcn.image.load.1d.v4i32.i32(i32 14, i32 %x, <8 x i32> zeroinitializer, i32 0, i32 0)
		%r = extractelement <4 x i32> %v, i32 1`)).Assembly()
	if !strings.Contains(string(text), "dmask:0x4 ") {
		t.Errorf("the second of the channels y, z and w is z alone:\n%s", text)
	}
}

func TestLoneImageAddressIsEvenOnGFX90A(t *testing.T) {
	text := build{chip: "gfx90a"}.compile(t, asmKernel(`%y = add i32 %x, 1
		%z = add i32 %x, 2
		%a = call i32 @llvm.amdgcn.image.load.1d.i32.i32(i32 1, i32 %y, <8 x i32> zeroinitializer, i32 0, i32 0)
		%b = call i32 @llvm.amdgcn.image.load.1d.i32.i32(i32 1, i32 %z, <8 x i32> zeroinitializer, i32 0, i32 0)
		%c = call i32 @llvm.amdgcn.image.load.1d.i32.i32(i32 1, i32 %x, <8 x i32> zeroinitializer, i32 0, i32 0)
		%ab = mul i32 %a, %b
		%r = mul i32 %ab, %c`)).Assembly()
	if even := regexp.MustCompile(`image_load \S+ v\d*[02468],`).FindAllString(text, -1); len(even) != 3 {
		t.Errorf("%d of 3 addresses are in even registers:\n%s", len(even), text)
	}
}

func TestIntrinsicTheChipLacks(t *testing.T) {
	_, err := build{chip: "gfx900"}.try(asmKernel(`%r = call i32 @llvm.amdgcn.sdot4(i32 %x, i32 %x, i32 0, i1 false)`))
	if want := "gfx900 has no instruction for llvm.amdgcn.sdot4"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
