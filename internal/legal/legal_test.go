package legal_test

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// lane returns lane i of a vector that is given as an integer.
func lane(x *big.Int, bits, i int) *big.Int { return wrap(z().Rsh(x, uint(bits*i)), bits) }

func lanes(bits, n int, f func(i int) *big.Int) *big.Int {
	x := z()
	for i := range n {
		x.Or(x, z().Lsh(wrap(f(i), bits), uint(bits*i)))
	}
	return x
}

func TestVectors(t *testing.T) {
	for _, shape := range [][2]int{{1, 9}, {8, 5}, {16, 1}, {16, 4}, {16, 3}, {24, 3}, {32, 7}, {64, 3}, {72, 2}} {
		bits, n := shape[0], shape[1]
		each := func(f func(x, y *big.Int) *big.Int) func(x, y *big.Int, _ int) *big.Int {
			return func(x, y *big.Int, _ int) *big.Int {
				return lanes(bits, n, func(i int) *big.Int { return f(lane(x, bits, i), lane(y, bits, i)) })
			}
		}
		const scalar = "\n%r = insertelement V zeroinitializer, E %e, i32 0"
		for code, want := range map[string]func(x, y *big.Int, index int) *big.Int{
			"%r = mul V %x, %y": each(func(x, y *big.Int) *big.Int { return z().Mul(x, y) }),
			"%r = xor V %x, %y": each(func(x, y *big.Int) *big.Int { return z().Xor(x, y) }),
			"%c = icmp ult V %x, %y\n%r = select <N x i1> %c, V %x, V %y": each(func(x, y *big.Int) *big.Int { return choose(x.Cmp(y) < 0, x, y) }),
			"%p = call {V, <N x i1>} @llvm.uadd.with.overflow.vNE(V %x, V %y)\n%r = extractvalue {V, <N x i1>} %p, 0": each(
				func(x, y *big.Int) *big.Int { return z().Add(x, y) }),
			"%c = icmp eq i8 %i, 0\n%r = select i1 %c, V %x, V %y": func(x, y *big.Int, i int) *big.Int { return choose(i == 0, x, y) },
			"%e = extractelement V %x, i8 %i" + scalar:             func(x, _ *big.Int, i int) *big.Int { return lane(x, bits, i) },
			"%r = insertelement V %x, E 1, i8 %i": func(x, _ *big.Int, at int) *big.Int {
				return lanes(bits, n, func(i int) *big.Int { return choose(i == at, number(1), lane(x, bits, i)) })
			},
			"%r = shufflevector V %x, V %y, <N x i32> splat (i32 N)": func(_, y *big.Int, _ int) *big.Int {
				return lanes(bits, n, func(int) *big.Int { return y })
			},
			"%e = call E @llvm.vector.reduce.add.vNE(V %x)" + scalar: func(x, _ *big.Int, _ int) *big.Int {
				sum := z()
				for i := range n {
					sum.Add(sum, lane(x, bits, i))
				}
				return wrap(sum, bits)
			},
			"%r = call V @llvm.amdgcn.readfirstlane.vNE(V %x)": func(x, _ *big.Int, _ int) *big.Int { return x },
		} {
			text := strings.NewReplacer("V", fmt.Sprintf("<%d x i%d>", n, bits), "E", fmt.Sprint("i", bits), "N", fmt.Sprint(n), "W", fmt.Sprint("i", n*bits)).
				Replace("define W @f(W %a, W %b, i8 %i) {\n%x = bitcast W %a to V\n%y = bitcast W %b to V\n" + code + "\n%w = bitcast V %r to W\nret W %w\n}")
			for _, chip := range chips {
				p := compile(t, chip, "%s", text)
				for i := range 3 * n {
					x, y := p.integer(n*bits), p.integer(n*bits)
					if got, want := p.call(x, y, number(i%n)), want(x, y, i%n); got.Cmp(want) != 0 {
						t.Fatalf("f(%#x, %#x, %d) = %#x, want %#x\n%s", x, y, i%n, got, want, p.text)
					}
				}
			}
		}
	}
}

func TestPackedHalves(t *testing.T) {
	p := compile(t, "gfx900", `define i64 @f(i64 %%a, i64 %%b) {
		%%x = bitcast i64 %%a to <4 x half>
		%%y = bitcast i64 %%b to <4 x half>
		%%d = fsub <4 x half> %%x, %%y
		%%m = fmul <4 x half> %%d, <half 1.0, half 2.0, half 3.0, half 4.0>
		%%r = bitcast <4 x half> %%m to i64
		ret i64 %%r }`)
	halves := func(xs ...float64) *big.Int {
		return lanes(16, 4, func(i int) *big.Int { return number(encode(ssa.F16, xs[i])) })
	}
	if got := p.call(halves(5, 6, 7, 8), halves(1, 1, 9, 0.5)); got.Cmp(halves(4, 10, -6, 30)) != 0 || p.count(ssa.FMul) != 2 || p.count(ssa.Widen) != 0 {
		f := p.funcs[p.main]
		t.Errorf("got %#x from\n%s", got, p.module.PrintLegal(&f))
	}
}

func TestPhisOfVectors(t *testing.T) {
	for _, chip := range chips {
		p := compile(t, chip, `define i48 @f(i32 %%n) {
			entry: br label %%loop
			loop:
				%%a = phi <3 x i16> [<i16 0, i16 1, i16 2>, %%entry], [%%b, %%loop]
				%%b = phi <3 x i16> [splat (i16 1), %%entry], [%%sum, %%loop]
				%%i = phi i32 [%%n, %%entry], [%%left, %%loop]
				%%sum = add <3 x i16> %%a, %%b
				%%left = sub i32 %%i, 1
				%%again = icmp ne i32 %%left, 0
				br i1 %%again, label %%loop, label %%done
			done:
				%%r = bitcast <3 x i16> %%sum to i48
				ret i48 %%r }`)
		if got := p.call64(5); got != 8|13<<16|18<<32 {
			t.Errorf("got %#x on %s", got, chip)
		}
	}
}

func TestSwitch(t *testing.T) {
	cases := map[int]int{-3: 1, 0: 0, 1: 0, 2: 0, 3: 1, 5: 2, 6: 3, 7: 2, 20: 1, 21: 1, 100: 0, 127: 2}
	for _, n := range []int{8, 32, 64, 100} {
		list := ""
		for value, target := range cases {
			list += fmt.Sprintf(" i%d %d, label %%b%d", n, value, target)
		}
		p := compile(t, "gfx900", `define i32 @f(i%d %%x) {
			entry: switch i%[1]d %%x, label %%b3 [%s]
			b0: br label %%b2
			b1: br label %%b3
			b2: %%two = phi i32 [2, %%entry], [0, %%b0]
				br label %%b3
			b3: %%r = phi i32 [3, %%entry], [1, %%b1], [%%two, %%b2]
				ret i32 %%r }`, n, list)
		for x := -128; x < 128; x++ {
			want, listed := cases[x]
			if got := p.call(number(x)); got.Int64() != int64(choose(listed, want, 3)) {
				t.Fatalf("f(%d) = %d\n%s", x, got, p.text)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for code, want := range map[string]string{
		"%x = call double @llvm.sin.f64(double 0.5)\nstore double %x, ptr addrspace(1) null": "needs a math library",
		"store i32 0, ptr null":                                                        "no flat address space",
		"store i32 0, ptr addrspace(8) null":                                           "address space 8",
		"store atomic i32 0, ptr addrspace(1) null seq_cst, align 2":                   "must be aligned",
		"store [99999999 x i32] zeroinitializer, ptr addrspace(1) null":                "too large",
		"%x = alloca [999999999 x i64], addrspace(5)\nstore i8 0, ptr addrspace(5) %x": "stack frame",
	} {
		_, err := legalise(t, "tahiti", "define void @f() {\n"+code+"\nret void\n}")
		if e, ok := errors.AsType[*ssa.Error](err); !ok || !strings.Contains(e.Cause, want) || e.Line != 2 {
			t.Errorf("%s: got %v, want %q on line 2", code, err, want)
		}
	}
}

// everyday returns a run of one pass over a kernel of common instructions.
func everyday(t testing.TB) (run func(), instructions int) {
	var text strings.Builder
	text.WriteString("define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %i0, float %x0) {\n")
	for i := range 100 {
		fmt.Fprintf(&text, `%%j%[1]d = xor i32 %%i%[1]d, %[1]d
			%%i%[2]d = add i32 %%j%[1]d, %%i0
			%%k%[1]d = sext i32 %%i%[2]d to i64
			%%q%[1]d = getelementptr inbounds float, ptr addrspace(1) %%p, i64 %%k%[1]d
			%%l%[1]d = load float, ptr addrspace(1) %%q%[1]d
			%%m%[1]d = call float @llvm.fmuladd.f32(float %%l%[1]d, float %%x%[1]d, float %%x0)
			%%c%[1]d = fcmp olt float %%m%[1]d, 1.0
			%%x%[2]d = select i1 %%c%[1]d, float %%m%[1]d, float %%l%[1]d
			`, i, i+1)
	}
	p := compile(t, "gfx900", "%sstore float %%x100, ptr addrspace(1) %%p\nret void\n}", &text)
	f := p.module.Symbols[p.main].Func
	cfg, pass, r := configFor(p.module, f, p.caps), new(legal.Pass), new(build.Rewriter)
	return func() {
		if _, err := pass.Run(begin(r, f), cfg); err != nil {
			t.Fatal(err)
		}
	}, len(f.Insts)
}

func TestWarmRunAllocatesNothing(t *testing.T) {
	run, _ := everyday(t)
	if n := testing.AllocsPerRun(5, run); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkEveryday(b *testing.B) {
	run, instructions := everyday(b)
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instructions), "ns/inst")
}
