package emit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wavec/wavec/sim"
)

// floatFormat describes float or double. Values travel as their bits.
type floatFormat struct {
	name               string
	exponent, mantissa int
	flush              bool
}

func (f floatFormat) decode(bits uint64) float64 {
	if f.name == "double" {
		return math.Float64frombits(bits)
	}
	x := float64(math.Float32frombits(uint32(bits)))
	if f.flush && math.Abs(x) < 0x1p-126 {
		return math.Copysign(0, x)
	}
	return x
}

// rounds reports whether got is x in this format. A double has bits enough that a float's quotient or root may round twice.
func (f floatFormat) rounds(x float64, got uint64) bool {
	switch {
	case math.IsNaN(x):
		return math.IsNaN(f.decode(got))
	case f.name == "double":
		return got == math.Float64bits(x)
	}
	want := f.decode(uint64(math.Float32bits(float32(x))))
	return got == uint64(math.Float32bits(float32(want)))
}

// extremes returns pairs of operands: all pairs of edge values, and random ones whose quotient is often near an end of the range.
func (f floatFormat) extremes() (pairs [][2]uint64) {
	top, ones := 1<<f.exponent-1, uint64(1)<<f.mantissa-1
	random := rand.New(rand.NewPCG(1, 2))
	join := func(e int, m uint64) uint64 {
		return random.Uint64N(2)<<(f.exponent+f.mantissa) | uint64(min(max(e, 0), top))<<f.mantissa | m
	}
	exponents := []int{0, 1, 2, f.mantissa, f.mantissa + 1, top / 2, top/2 + 1, top - 2, top - 1, top}
	mantissas := []uint64{0, 1, ones/2 + 1, ones >> 20, ones - 1, ones}
	n := len(exponents) * len(mantissas)
	edge := func(i int) uint64 { return join(exponents[i/len(mantissas)], mantissas[i%len(mantissas)]) }
	for i := range n * n {
		pairs = append(pairs, [2]uint64{edge(i / n), edge(i % n)})
	}
	mantissa := func() uint64 { return random.Uint64() & ones >> (random.IntN(2) * random.IntN(f.mantissa)) }
	for len(pairs) < 8192 {
		e := random.IntN(top+top/8) - top/16
		gap := [...]int{top/2 + random.IntN(5) - 2, -top/2 - random.IntN(f.mantissa+4) + 2, random.IntN(2*top) - top}[len(pairs)%3]
		if e-gap < top && e < top {
			pairs = append(pairs, [2]uint64{join(e, mantissa()), join(e-gap, mantissa())})
		}
	}
	return pairs
}

func TestExtremeQuotientsAndRoots(t *testing.T) {
	for _, f := range []floatFormat{{"float", 8, 23, false}, {"float", 8, 23, true}, {"double", 11, 52, false}} {
		text := fmt.Sprintf(`define amdgpu_kernel void @k(ptr addrspace(1) %%data) "denormal-fp-math-f32"=%q {
  %%item = call i32 @llvm.amdgcn.workitem.id.x()
  %%group = call i32 @llvm.amdgcn.workgroup.id.x()
  %%a = getelementptr [64 x [2 x i64]], ptr addrspace(1) %%data, i32 %%group, i32 %%item
  %%b = getelementptr i64, ptr addrspace(1) %%a, i32 1
  %%x = load %s, ptr addrspace(1) %%a
  %%y = load %[2]s, ptr addrspace(1) %%b
  %%q = fdiv %[2]s %%x, %%y
  %%r = call %[2]s @llvm.sqrt.f%d(%[2]s %%x)
  store %[2]s %%q, ptr addrspace(1) %%a
  store %[2]s %%r, ptr addrspace(1) %%b
  ret void
}`, map[bool]string{false: "ieee,ieee", true: "preserve-sign,preserve-sign"}[f.flush], f.name, 1+f.exponent+f.mantissa)
		pairs := f.extremes()
		for _, chip := range []string{"tahiti", "gfx803", "gfx900", "gfx1100"} {
			got := append([][2]uint64(nil), pairs...)
			launch(t, build{chip: chip}.compile(t, text), uint32(len(got)), 64, sim.Slice(got))
			var wrong []string
			for i, pair := range pairs {
				x, y := f.decode(pair[0]), f.decode(pair[1])
				if !f.rounds(x/y, got[i][0]) {
					wrong = append(wrong, fmt.Sprintf("%x / %x = %x, want %x", x, y, f.decode(got[i][0]), x/y))
				}
				if !f.rounds(math.Sqrt(x), got[i][1]) {
					wrong = append(wrong, fmt.Sprintf("sqrt %x = %x, want %x", x, f.decode(got[i][1]), math.Sqrt(x)))
				}
			}
			if len(wrong) != 0 {
				t.Errorf("%s, %+v: %d are wrong\n%s", chip, f, len(wrong), strings.Join(wrong[:min(len(wrong), 8)], "\n"))
			}
		}
	}
}

func TestRoundingToBFloat(t *testing.T) {
	const text = `define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load <7 x float>, ptr addrspace(1) %in, align 4
  %r = fptrunc <7 x float> %x to <7 x bfloat>
  store <7 x bfloat> %r, ptr addrspace(1) %out, align 4
  ret void
}`
	// Ties both ways, just over a tie, an overflow, a denormal, a zero and a NaN.
	in := []uint32{0x3f808000, 0x3f818000, 0xbf808001, 0x7f7fffff, 0x00018000, 0x80000000, 0x7fc00001}
	for chip, instructions := range map[string]int{"gfx942": 0, "gfx950": 4} {
		obj, got := build{chip: chip}.compile(t, text), [7]uint16{}
		launch(t, obj, 1, 1, sim.Slice(in), sim.Slice(got[:]))
		want := [7]uint16{0x3f80, 0x3f82, 0xbf81, 0x7f80, 2, 0x8000, 0x7fc0}
		if got != want || strings.Count(obj.Assembly(), "v_cvt_pk_bf16_f32") != instructions {
			t.Errorf("%s gives %#x, want %#x by %d conversions\n%s", chip, got, want, instructions, obj.Assembly())
		}
	}
}
