package strict

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim"
)

// A product is a matrix operation on one chip.
type product struct {
	name                  string
	wmma, sparse          bool
	result, first, second string // element types
	depth                 int
	factorSize, sumSize   int // in dwords
}

var productName = regexp.MustCompile(`^v_(mfma|wmma|smfmac|swmmac)_(\w+?)_\d+x\d+x(\d+)_?(x?b?f\d+|fp8|iu?\d)(?:_(bf8|fp8))?(?:_1k)?$`)

func products(c *chip.GCN) (list []product) {
	set := isa.For(c)
	for op := range isa.NumOps {
		if m := productName.FindStringSubmatch(op.String()); m != nil && set.Has(op) {
			slots := set.Slots(op)
			p := product{op.String(), strings.Contains(m[1], "wmma"), m[1][0] == 's', m[2], m[4], m[5], must(strconv.Atoi(m[3])), int(slots[isa.Src0].Size), int(slots[isa.Dst0].Size)}
			if p.second == "" {
				p.second = p.first
			}
			list = append(list, p)
		}
	}
	return list
}

func (p product) otherSize() int {
	if p.sparse {
		return 2 * p.factorSize
	}
	return p.factorSize
}

// irType returns the type that the intrinsic takes for so many dwords of elements.
func (p product) irType(element string, dwords int) string {
	scalar, count := "i32", dwords
	switch {
	case element == "f32" || element == "xf32":
		scalar = "float"
	case element == "f64":
		scalar, count = "double", dwords/2
	case element == "f16":
		scalar, count = "half", 2*dwords
	case element == "bf16" && !p.wmma && p.factorSize == 4:
		scalar, count = "bfloat", 2*dwords
	case element == "bf16":
		scalar, count = "i16", 2*dwords
	case !p.wmma && !p.sparse && dwords == 2:
		scalar, count = "i64", 1
	}
	if count == 1 {
		return scalar
	}
	return fmt.Sprintf("<%d x %s>", count, scalar)
}

// kernel returns IR that stores A×B + A×B, and then uses a result in each way that has a hazard.
func (p product) kernel() string {
	factor, other, sum := p.irType(p.first, p.factorSize), p.irType(p.first, p.otherSize()), p.irType(p.result, p.sumSize)
	call := func(a, c string) string {
		a, b, c := factor+" "+a, other+" %b", sum+" "+c
		if p.wmma && p.result == "i32" {
			a, b = "i1 true, "+a, "i1 true, "+b
		}
		operands := a + ", " + b + ", " + c
		if p.sparse && p.wmma && p.depth < 64 {
			operands += ", i16 17476" // each pair of indices is 0 and 1
		} else if p.sparse {
			operands += ", i32 1145324612"
		}
		switch {
		case !p.wmma && p.sparse:
			operands += ", i32 0, i32 0"
		case !p.wmma:
			operands += ", i32 0, i32 0, i32 0"
		case p.result == "i32" || p.result != "f32" && !p.sparse:
			operands += ", i1 false"
		}
		return fmt.Sprintf("call %s @llvm.amdgcn.%s(%s)", sum, strings.ReplaceAll(p.name[2:], "_", "."), operands)
	}
	return strings.NewReplacer("FACTOR", factor, "OTHER", other, "SUM", sum, "WIDE", fmt.Sprint("i", 32*p.sumSize), "NARROW", fmt.Sprint("i", 32*p.factorSize)).Replace(`
define amdgpu_kernel void @` + p.name + `(ptr addrspace(1) %out, ptr addrspace(1) %pa, ptr addrspace(1) %pb, ptr addrspace(1) %junk) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %qa = getelementptr FACTOR, ptr addrspace(1) %pa, i32 %id
  %qb = getelementptr OTHER, ptr addrspace(1) %pb, i32 %id
  %a = load FACTOR, ptr addrspace(1) %qa
  %b = load OTHER, ptr addrspace(1) %qb
  %once = ` + call("%a", "zeroinitializer") + `
  %twice = ` + call("%a", "%once") + `
  %q = getelementptr SUM, ptr addrspace(1) %out, i32 %id
  store SUM %twice, ptr addrspace(1) %q
  %third = ` + call("%a", "%twice") + `
  %bits = bitcast SUM %third to WIDE
  %extended = zext WIDE %bits to i2048
  %part = trunc i2048 %extended to NARROW
  %factor = bitcast NARROW %part to FACTOR
  %fourth = ` + call("%factor", "zeroinitializer") + `
  %more = bitcast SUM %fourth to WIDE
  %low = trunc WIDE %more to i16
  %scaled = mul i16 %low, 77
  store i16 %scaled, ptr addrspace(1) %junk
  ret void
}`)
}

// ones returns dwords in which every element is 1.
func ones(element string, c *chip.GCN) []uint32 {
	if (element == "fp8" || element == "bf8") && c.Name() == "gfx942" {
		element = "fp8 with a larger bias"
	}
	return map[string][]uint32{
		"f16": {0x3c003c00}, "bf16": {0x3f803f80}, "f32": {0x3f800000}, "xf32": {0x3f800000}, "f64": {0, 0x3ff00000},
		"i8": {0x01010101}, "iu8": {0x01010101}, "iu4": {0x11111111}, "fp8": {0x38383838}, "bf8": {0x3c3c3c3c}, "fp8 with a larger bias": {0x40404040},
	}[element]
}

// want returns the bits of the first element of the result, and the dword and the mask that hold them.
func (p product) want() (bits uint32, dword int, mask uint32) {
	if p.sparse { // half of A is zeros
		p.depth /= 2
	}
	single := math.Float32bits(float32(2 * p.depth))
	switch p.result {
	case "f32":
		return single, 0, math.MaxUint32
	case "f64":
		return uint32(math.Float64bits(float64(2*p.depth)) >> 32), 1, math.MaxUint32
	case "bf16":
		return single >> 16, 0, 0xffff
	case "f16":
		return (single - (127-15)<<23) >> 13, 0, 0xffff
	}
	return uint32(2 * p.depth), 0, math.MaxUint32
}

func (p product) run(t *testing.T, c *chip.GCN, object []byte) error {
	device, lanes := must(sim.Load(object)), c.WaveSize()
	out, size := device.Alloc(uint32(4*lanes*p.sumSize)), sim.Dim{uint32(lanes)}
	a, b := slices.Repeat(ones(p.first, c), lanes*p.factorSize), slices.Repeat(ones(p.second, c), lanes*p.otherSize())
	if _, err := device.Launch(t.Context(), "", sim.Dispatch{Grid: size, Group: size}, out, sim.Slice(a), sim.Slice(b), device.Alloc(2)); err != nil {
		return err
	}
	got, _ := sim.Read[uint32](out) // gfx11 leaves every other half of a 16-bit result as it was
	want, first, mask := p.want()
	for i := first; i < len(got); i += first + 1 {
		if got[i]&mask != want {
			return fmt.Errorf("dword %d is %#x, want %#x", i, got[i], want)
		}
	}
	return nil
}

// The gaps must be exactly LLVM's: its code runs, and with any of them one wait state shorter it does not.
func TestEveryMatrixProduct(t *testing.T) {
	for _, name := range llvm.ParseChips("gfx908,gfx90a,gfx942,gfx950,gfx1100,gfx1201") {
		c := chip.MustGCN(name.Processor, "")
		var gaps score
		for _, p := range products(c) {
			object := must(llvm.CodeObject(name, []byte(p.kernel())))
			_, g := mutate(t, name.String()+" "+p.name, object, func(object []byte) error { return p.run(t, c, object) })
			gaps.add(g)
			t.Logf("witness %s %s", name, p.name)
		}
		t.Logf("%s: noticed %d of %d hazard gaps", name, gaps.noticed, gaps.ran)
		if gaps.noticed != gaps.ran && c.Has(chip.MAI) {
			t.Errorf("%s: some gaps are longer than the emulator asks for", name)
		}
	}
}
