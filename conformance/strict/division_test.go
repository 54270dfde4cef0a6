package strict

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/sim"
)

const elementwise = `
define amdgpu_kernel void @f(ptr addrspace(1) %as, ptr addrspace(1) %bs) "denormal-fp-math-f32"="ieee,ieee" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 256
  %i = add i32 %first, %item
  %pa = getelementptr i64, ptr addrspace(1) %as, i32 %i
  %pb = getelementptr i64, ptr addrspace(1) %bs, i32 %i
  %a = load TYPE, ptr addrspace(1) %pa
  %b = load TYPE, ptr addrspace(1) %pb
  %r = OPERATION
  store TYPE %r, ptr addrspace(1) %pa
  ret void
}`

func onSingles(f func(a, b float32) float32) func(a, b uint64) uint64 {
	return func(a, b uint64) uint64 {
		return uint64(math.Float32bits(f(math.Float32frombits(uint32(a)), math.Float32frombits(uint32(b)))))
	}
}

func onDoubles(f func(a, b float64) float64) func(a, b uint64) uint64 {
	return func(a, b uint64) uint64 { return math.Float64bits(f(math.Float64frombits(a), math.Float64frombits(b))) }
}

// operand returns bits that often have an extreme exponent, or few bits set.
func operand(random *rand.Rand, width int) uint64 {
	x, exponent := random.Uint64(), uint64(0x7f8)<<52
	switch random.IntN(6) {
	case 0:
		x &^= exponent
	case 1:
		x |= exponent &^ (1 << 55)
	case 2:
		x = x >> random.IntN(64) << random.IntN(64)
	case 3:
		x >>= random.IntN(64)
	}
	return x >> (64 - width)
}

// The manuals' pseudocode for the steps of a division is incomplete. LLVM's sequences are exact on hardware,
// so they must be on the emulator, near overflow and among denormals too.
func TestDivisionAndSquareRootAreExact(t *testing.T) {
	for _, test := range []struct {
		typ, operation string
		width          int
		infinity       uint64
		want           func(a, b uint64) uint64
	}{
		{"float", "fdiv float %a, %b", 32, 0x7f800000, onSingles(func(a, b float32) float32 { return a / b })},
		{"double", "fdiv double %a, %b", 64, 0x7ff << 52, onDoubles(func(a, b float64) float64 { return a / b })},
		{"float", "call float @llvm.sqrt.f32(float %a)", 32, 0x7f800000, onSingles(func(a, _ float32) float32 { return float32(math.Sqrt(float64(a))) })},
		{"double", "call double @llvm.sqrt.f64(double %a)", 64, 0x7ff << 52, onDoubles(func(a, _ float64) float64 { return math.Sqrt(a) })},
		{"i32", "udiv i32 %a, %b", 32, math.MaxUint64, func(a, b uint64) uint64 { return a / b }},
		{"i64", "urem i64 %a, %b", 64, math.MaxUint64, func(a, b uint64) uint64 { return a % b }},
	} {
		const count = 1 << 16
		random := rand.New(rand.NewPCG(1, 2))
		as, bs := make([]uint64, count), make([]uint64, count)
		for i := range count {
			if as[i], bs[i] = operand(random, test.width), operand(random, test.width); test.typ[0] == 'i' {
				bs[i] = max(bs[i], 1)
			}
		}
		isNaN := func(x uint64) bool { return x&^(1<<(test.width-1)) > test.infinity }
		ir := strings.NewReplacer("TYPE", test.typ, "OPERATION", test.operation).Replace(elementwise)
		for _, c := range llvm.ParseChips("tahiti,bonaire,gfx900,gfx1100") {
			got := append([]uint64(nil), as...)
			device := must(sim.Load(must(llvm.CodeObject(c, []byte(ir)))))
			must(device.Launch(t.Context(), "", sim.Dispatch{Grid: sim.Dim{count}, Group: sim.Dim{256}}, sim.Slice(got), sim.Slice(bs)))
			wrong := 0
			for i := range count {
				if want := test.want(as[i], bs[i]); got[i] != want && (!isNaN(got[i]) || !isNaN(want)) {
					if wrong++; wrong <= 3 {
						t.Errorf("%s, %s with %#x and %#x: got %#x, want %#x", c, test.operation, as[i], bs[i], got[i], want)
					}
				}
			}
		}
	}
}
