package legal_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
)

var floatNames = map[ssa.Type][2]string{
	ssa.F16: {"half", "f16"}, ssa.BF16: {"bfloat", "bf16"}, ssa.F32: {"float", "f32"}, ssa.F64: {"double", "f64"},
}

var floatTypes = []ssa.Type{ssa.F16, ssa.BF16, ssa.F32, ssa.F64}

// floatFunction wraps code that computes %r from %x, %y and %z, so that floats cross the call as their bits.
func floatFunction(t ssa.Type, code string, flush bool) string {
	text := `define INT @f(INT %a, INT %b, INT %c) "denormal-fp-math-f32"="MODE" {
%x = bitcast INT %a to TYPE
%y = bitcast INT %b to TYPE
%z = bitcast INT %c to TYPE
` + code + `
%bits = bitcast TYPE %r to INT
ret INT %bits
}
!0 = !{float 2.5}
!1 = !{float 1.0}`
	return strings.NewReplacer("INT", fmt.Sprint("i", t.Bits()), "TYPE", floatNames[t][0], "SUFFIX", floatNames[t][1],
		"MODE", choose(flush, "preserve-sign", "ieee")).Replace(text)
}

// float returns the bits of a float: often a special one, or one with few bits, or one of middling size.
func (p *program) float(t ssa.Type) uint64 {
	fraction, bias := format(t)
	r := p.random
	exponent := [...]int{0, 2*bias + 1, r.IntN(2*bias + 1), r.IntN(2*bias + 1), bias - 2 + r.IntN(8), bias - 8 + r.IntN(min(bias, 80))}[r.IntN(6)]
	mantissa := choose(r.IntN(6) == 0, 0, p.integer(fraction).Uint64()<<r.IntN(2)&(1<<fraction-1))
	return r.Uint64N(2)<<(t.Bits()-1) | uint64(exponent)<<fraction | choose(r.IntN(3) == 0, r.Uint64N(1<<fraction), mantissa)
}

// distance counts the floats between two, or is huge if only one is a NaN or their signs differ.
func distance(t ssa.Type, a, b uint64) uint64 {
	if x, y := decode(t, a), decode(t, b); math.IsNaN(x) || math.IsNaN(y) {
		return choose[uint64](math.IsNaN(x) && math.IsNaN(y), 0, math.MaxUint64)
	}
	return max(a, b) - min(a, b)
}

func unary(name string) string { return "%r = call TYPE @llvm." + name + ".SUFFIX(TYPE %x)" }
func dyadic(name string) string {
	return "%r = call TYPE @llvm." + name + ".SUFFIX(TYPE %x, TYPE %y)"
}
func ofX(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}
func quotient(x, y float64) float64 { return x / y }
func preferNumbers(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return choose(math.IsNaN(x), y, choose(math.IsNaN(y), x, f(x, y))) }
}
func least(x, y float64) float64    { return min(x, y) }
func greatest(x, y float64) float64 { return max(x, y) }

var floatCases = []struct {
	code string
	want func(x, y float64) float64
	ulps uint64 // if not 0, the case is not for f64
}{
	{"%r = fadd TYPE %x, %y", func(x, y float64) float64 { return x + y }, 0},
	{"%r = fmul TYPE %x, %y", func(x, y float64) float64 { return x * y }, 0},
	{"%r = fdiv TYPE %x, %y", quotient, 0},
	{"%r = fdiv TYPE %x, 4.0", ofX(func(x float64) float64 { return x / 4 }), 0},
	{"%r = fdiv TYPE %x, 3.0, !fpmath !0", ofX(func(x float64) float64 { return x / 3 }), 2},
	{"%r = fdiv TYPE %x, %y, !fpmath !0", quotient, 2},
	{"%r = fdiv TYPE -1.0, %x, !fpmath !1", ofX(func(x float64) float64 { return -1 / x }), 1},
	{"%r = frem TYPE %x, %y", math.Mod, 0},
	{"%r = fneg TYPE %x", ofX(func(x float64) float64 { return -x }), 0},
	{unary("sqrt"), ofX(math.Sqrt), 0},
	{unary("sqrt") + ", !fpmath !0", ofX(math.Sqrt), 1},
	{unary("floor"), ofX(math.Floor), 0},
	{unary("ceil"), ofX(math.Ceil), 0},
	{unary("trunc"), ofX(math.Trunc), 0},
	{unary("rint"), ofX(math.RoundToEven), 0},
	{unary("round"), ofX(math.Round), 0},
	{unary("exp"), ofX(math.Exp), 1},
	{unary("exp2"), ofX(math.Exp2), 1},
	{unary("exp10"), ofX(func(x float64) float64 { return math.Pow(10, x) }), 1},
	{unary("log"), ofX(math.Log), 2},
	{unary("log2"), ofX(approximations[ssa.HWLog2]), 1},
	{unary("log10"), ofX(math.Log10), 2},
	{dyadic("pow"), math.Pow, 200},
	{dyadic("minnum"), preferNumbers(least), 0},
	{dyadic("maximumnum"), preferNumbers(greatest), 0},
	{dyadic("minimum"), least, 0},
	{dyadic("maximum"), greatest, 0},
	{"%r = call TYPE @llvm.ldexp.SUFFIX.i32(TYPE %x, i32 -13)", ofX(func(x float64) float64 { return math.Ldexp(x, -13) }), 0},
	{"%p = call {TYPE, i32} @llvm.frexp.SUFFIX.i32(TYPE %x)\n%r = extractvalue {TYPE, i32} %p, 0",
		ofX(func(x float64) float64 { m, _ := math.Frexp(x); return m }), 0},
}

// needsDivScale reports whether a correctly rounded division is beyond the evaluator, whose DivScale scales nothing.
func needsDivScale(t ssa.Type, x, y float64) bool {
	extreme := func(x float64) bool {
		_, e := math.Frexp(x)
		return max(e, -e) > choose(t == ssa.F64, 400, 40)
	}
	return t != ssa.F16 && (extreme(x) || extreme(y))
}

func TestFloats(t *testing.T) {
	for _, c := range floatCases {
		for _, typ := range floatTypes {
			if typ == ssa.F64 && c.ulps != 0 || typ != ssa.F32 && strings.Contains(c.code, "fpmath") {
				continue
			}
			for i := range 4 {
				flush := i >= 2
				if flush && (typ != ssa.F32 || strings.Contains(c.code, "fneg")) {
					continue
				}
				p := compile(t, chips[i%2], "%s", floatFunction(typ, c.code, flush))
				for range 400 {
					a, b := p.float(typ), p.float(typ)
					if flush {
						a, b = flushed(typ, a), flushed(typ, b)
					}
					x, y := decode(typ, a), decode(typ, b)
					if p.count(ssa.DivScale) != 0 && needsDivScale(typ, x, y) || c.ulps > 2 && (math.IsNaN(x) || math.IsNaN(y)) {
						continue
					}
					got, want := p.call64(a, b, 0), encode(typ, c.want(x, y))
					if distance(typ, got, want) > c.ulps && (!flush || got != flushed(typ, want-min(want&0xffffff, c.ulps))) {
						t.Fatalf("f(%#x, %#x) = %#x, want %#x\n%s", a, b, got, want, p.text)
					}
				}
			}
		}
	}
}

func TestSineAndPowersOfIntegers(t *testing.T) {
	for _, chip := range chips {
		sin := compile(t, chip, "%s", floatFunction(ssa.F32, unary("sin"), false))
		powi := compile(t, chip, "%s", floatFunction(ssa.F32, "%r = call float @llvm.powi.f32.i32(float %x, i32 %b)", false))
		for n := -9; n < 10; n++ {
			if got := decode(ssa.F32, sin.call64(encode(ssa.F32, float64(n)), 0, 0)); math.Abs(got-math.Sin(float64(n))) > 1e-6 {
				t.Errorf("sin(%d) = %v", n, got)
			}
			fixed := compile(t, chip, "%s", floatFunction(ssa.F32, fmt.Sprintf("%%r = call float @llvm.powi.f32.i32(float %%x, i32 %d)", n), false))
			for _, p := range []*program{powi, fixed} {
				if got := p.call64(encode(ssa.F32, -3), uint64(n), 0); got != encode(ssa.F32, math.Pow(-3, float64(n))) {
					t.Errorf("powi(-3, %d) = %v", n, decode(ssa.F32, got))
				}
			}
		}
	}
}

func TestFusedAndClassOfHalves(t *testing.T) {
	for _, chip := range chips {
		for _, typ := range []ssa.Type{ssa.F16, ssa.BF16} {
			fma := compile(t, chip, "%s", floatFunction(typ, "%r = call TYPE @llvm.fma.SUFFIX(TYPE %x, TYPE %y, TYPE %z)", false))
			for bit := range 10 {
				is := compile(t, chip, "%s", floatFunction(typ, fmt.Sprintf(
					"%%is = call i1 @llvm.is.fpclass.SUFFIX(TYPE %%x, i32 %d)\n%%i = zext i1 %%is to i16\n%%r = bitcast i16 %%i to TYPE", 1<<bit), false))
				for i := range 100 {
					a, b, c := is.float(typ), is.float(typ), is.float(typ)
					if i == 0 {
						a, b, c = 0x51de, 0x3fc0, 0x1ed0 // as bfloats, a tie that a tiny addend breaks
					}
					if got := is.call64(a, 0, 0); got != class(typ, a)>>bit&1 {
						t.Fatalf("f(%#x) = %d\n%s", a, got, is.text)
					}
					if got, want := fma.call64(a, b, c), fused(typ, decode(typ, a), decode(typ, b), decode(typ, c)); distance(typ, got, want) != 0 {
						t.Fatalf("f(%#x, %#x, %#x) = %#x, want %#x\n%s", a, b, c, got, want, fma.text)
					}
				}
			}
		}
	}
}

func TestContraction(t *testing.T) {
	const one, justOver = 0x3f800000, 0x3f800800 // the square of 1 + 2^-12 needs 25 bits
	for _, c := range []struct {
		code  string
		flush bool
		op    ssa.Op
		want  float64
	}{
		{"%p = fmul float %x, %y\n%r = fsub float %p, %z", false, ssa.FSub, 0x1p-11},
		{"%p = fmul float %x, %y\n%r = fsub float %z, %p", true, ssa.FMad, -0x1p-11},
		{"%p = fmul contract float %x, %y\n%r = fsub contract float %p, %z", false, ssa.FMA, 0x1p-11 + 0x1p-24},
	} {
		p := compile(t, "gfx900", "%s", floatFunction(ssa.F32, c.code, c.flush))
		if got := decode(ssa.F32, p.call64(justOver, justOver, one)); got != c.want || p.count(c.op) != 1 {
			t.Errorf("got %v, want %v by %v\n%s", got, c.want, c.op, p.text)
		}
	}
}

func TestFloatToFloat(t *testing.T) {
	for _, chip := range chips {
		for _, from := range floatTypes {
			for _, to := range floatTypes {
				if from.Bits() == to.Bits() {
					continue
				}
				p := compile(t, chip, "define i%d @f(i%d %%a) {\n%%x = bitcast i%[2]d %%a to %s\n%%y = %s %[3]s %%x to %[5]s\n%%r = bitcast %[5]s %%y to i%[1]d\nret i%[1]d %%r\n}",
					to.Bits(), from.Bits(), floatNames[from][0], choose(to.Bits() < from.Bits(), "fptrunc", "fpext"), floatNames[to][0])
				for i := range 600 {
					a := p.float(from)
					if i%2 == 0 { // around a tie
						near := p.float(to)
						a = (encode(from, (decode(to, near)+decode(to, near+1))/2) + uint64(i%3) - 1) & (1<<from.Bits() - 1)
					}
					if got, want := p.call64(a), encode(to, decode(from, a)); distance(to, got, want) != 0 {
						t.Fatalf("f(%#x) = %#x, want %#x\n%s", a, got, want, p.text)
					}
				}
			}
		}
	}
}

func TestIntegerToFloat(t *testing.T) {
	for i := range 4 {
		for _, n := range widths {
			for _, typ := range floatTypes {
				isSigned := i >= 2
				p := compile(t, chips[i%2], "define i%d @f(i%d %%x) {\n%%y = %s i%[2]d %%x to %[4]s\n%%r = bitcast %[4]s %%y to i%[1]d\nret i%[1]d %%r\n}",
					typ.Bits(), n, choose(isSigned, "sitofp", "uitofp"), floatNames[typ][0])
				fraction, _ := format(typ)
				for j := range 60 {
					x := p.integer(n)
					if tie := x.BitLen() - fraction - 2; j%2 == 0 && tie > 0 {
						x = wrap(x.Sub(x, wrap(x, tie+1)).Add(x, power(tie)).Add(x, number(j%3-1)), n)
					}
					if got, want := p.call(x).Uint64(), encodeExact(typ, new(big.Float).SetInt(choose(isSigned, signed(x, n), x))); got != want {
						t.Fatalf("f(%#x) = %#x, want %#x\n%s", x, got, want, p.text)
					}
				}
			}
		}
	}
}

func TestFloatToInteger(t *testing.T) {
	for i, op := range []string{"fptoui", "fptosi", "fptoui.sat", "fptosi.sat"} {
		for _, n := range widths {
			for _, typ := range floatTypes {
				name, isSigned, saturates := floatNames[typ], i%2 == 1, i >= 2
				code := choose(saturates, fmt.Sprintf("call i%d @llvm.%s.i%[1]d.%[3]s(%s %%x)", n, op, name[1], name[0]), fmt.Sprintf("%s %s %%x to i%d", op, name[0], n))
				p := compile(t, chips[n%2], "define i%d @f(i%d %%a) {\n%%x = bitcast i%[2]d %%a to %s\n%%r = %s\nret i%[1]d %%r\n}", n, typ.Bits(), name[0], code)
				for j := range 80 {
					a := choose(j%2 == 0, p.float(typ), encodeExact(typ, new(big.Float).SetInt(signed(p.integer(n+1), n+1))))
					x := decode(typ, a)
					whole, _ := big.NewFloat(choose(math.IsNaN(x), 0, max(-1e300, min(x, 1e300)))).Int(nil)
					want := clamp(whole, n, isSigned)
					if !saturates && (want.Cmp(whole) != 0 || math.IsNaN(x)) {
						continue
					}
					if got := p.call(z().SetUint64(a)); got.Cmp(wrap(want, n)) != 0 {
						t.Fatalf("f(%v) = %#x, want %#x\n%s", x, got, want, p.text)
					}
				}
			}
		}
	}
}
