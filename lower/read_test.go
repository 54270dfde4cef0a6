package lower_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

var update = flag.Bool("update", false, "rewrite the expected outputs")

func sample(t testing.TB, name string) []byte {
	t.Helper()
	src, err := os.ReadFile(filepath.Join("testdata", "read", name))
	if err != nil {
		t.Fatal(err)
	}
	return src
}

var samples = []string{"syntax.ll", "intrinsics.ll", "typed.ll", "legacy.ll"}

func parse(t testing.TB, src []byte) *ssa.Module {
	t.Helper()
	m, err := lower.Parse("in.ll", src)
	if err != nil {
		t.Fatal(err)
	}
	return (*ssa.Module)(m)
}

func TestParse(t *testing.T) {
	for _, name := range samples {
		src := sample(t, name)
		got, golden := parse(t, src).String(), strings.TrimSuffix(name, ".ll")+".ssa"
		if *update {
			if err := os.WriteFile(filepath.Join("testdata", "read", golden), []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(sample(t, golden)), got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
		for _, ending := range []string{"\r\n", "\r"} {
			saved := append([]byte("\ufeff"), bytes.ReplaceAll(src, []byte("\n"), []byte(ending))...)
			if diff := cmp.Diff(got, parse(t, saved).String()); diff != "" {
				t.Errorf("%s with a byte order mark and %q:\n%s", name, ending, diff)
			}
		}
	}
}

var bitcodeSamples = []string{"syntax.bc", "typed.bc"}

func TestParseBitcode(t *testing.T) {
	for _, name := range bitcodeSamples {
		if diff := cmp.Diff(string(sample(t, strings.TrimSuffix(name, ".bc")+".ssa")), parse(t, sample(t, name)).String()); diff != "" {
			t.Errorf("%s: -text +bitcode:\n%s", name, diff)
		}
	}
}

func TestParseKeepsAttributes(t *testing.T) {
	keepsAttributes(t, parse(t, sample(t, "syntax.ll")))
	keepsAttributes(t, parse(t, sample(t, "syntax.bc")))
}

func keepsAttributes(t *testing.T, m *ssa.Module) {
	helper, kernel := m.Symbols[5], m.Symbols[6]
	triple, processor := (*lower.Module)(m).Target()
	got := []any{
		triple, processor, m.CodeObjectVersion, m.Aliases[0].Target, helper.Used, helper.Linkage, helper.Func.Attrs.NoInline,
		kernel.Visibility, kernel.Func.RequiredGroupSize, kernel.Func.KernelArgs[1].Name, kernel.Func.Params[0],
		kernel.Func.Attrs.FlatGroupSize, kernel.Func.Attrs.FlushF32, kernel.Func.Attrs.FlushF64, kernel.Func.Calls[0].NoInline,
	}
	want := []any{
		"amdgcn-amd-amdhsa", "gfx900", 6, ssa.Symbol(5), true, ssa.Internal, true,
		ssa.Protected, [3]uint32{8, 4, 2}, "n", ssa.Parameter{Name: "in", Type: ssa.Pointer(1), Align: 4, Flags: ssa.NoAlias | ssa.ReadOnly},
		[2]uint32{1, 64}, true, false, true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseErrors(t *testing.T) {
	body := func(text string) string { return "define void @f(i32 %n, ptr %p) {\n" + text + "\nret void\n}" }
	for _, test := range []struct{ src, want string }{
		{"int main() {}", `1:1: expected a definition or a declaration of LLVM IR, found "int"`},
		{"; a\r\n; b\r\u00a0", "3:1: the character U+00A0"},
		{"BC\xc0\xde", "it has no module"},
		{"define void @f() {\n ret void", "1:18: this { is never closed"},
		{"define void @f() {\n}", "needs a block"},
		{"@a = global i8 0\n@a = global i8 0", "2:1: @a is defined twice"},
		{"@a = global ptr @b", "@b is not declared"},
		{"@a = global [2 x i8] [i8 0]", "build cannot take (i8) and give [2 x i8]"},
		{"@a = global float 0.1", `1:19: "0.1" is not exactly a value of type f32`},
		{"@a = global %t zeroinitializer", `1:13: the type "%t" is not defined`},
		{"%t = type { [1 x %t] }", "contains itself"},
		{"@a = external global " + strings.Repeat("[1 x ", 1e5), "nest too deeply"},
		{"@a = global i99999 0", "from 1 to 32767 bits"},
		{"@a = thread_local global i8 0", "not supported; use an alloca"},
		{"define amdgpu_kernel i8 @f() { ret i8 0 }", "a kernel must return void"},
		{"define i8 @f() { ret i32 0 }", "the function returns i8"},
		{`declare void @f() "amdgpu-num-vgpr"="many"`, `cannot have the value "many"`},
		{body("%é = add i32 1, 1"), "a name must follow %"},
		{body(`%"é" = add i32 %n, %m`), `2:20: in function "f": "%m" is not defined`},
		{body("%a = add i64 %n, 1"), "2:14: in function \"f\": the value has type i32, but is used as i64"},
		{body("%a = fadd i32 %n, %n"), "2:1: in function \"f\": fadd cannot take (i32, i32)"},
		{body("%a = add i32 %a, 1"), "does not dominate"},
		{body("%a = bitcast i32 %a to i32"), "defined by itself"},
		{body("%n = add i32 1, 1"), "%n is defined twice"},
		{body("%a = frobnicate i32 1"), `expected an instruction, found "frobnicate"`},
		{body("%a = zext i32 %n to i16"), "zext cannot take (i32) and give i16"},
		{body("%a = load i32, ptr %p, align 3"), "power of two"},
		{body(`fence syncscope("galaxy") acquire`), "unknown syncscope"},
		{body("%a = getelementptr {i8}, ptr %p, i32 0, i32 1"), "lead into {i8}"},
		{body("%a = call float @llvm.sqrt.f32(i32 %n)"), "sqrt cannot take (i32)"},
		{body("call void @llvm.amdgcn.s.sleep(i32 %n)"), "# marks a constant"},
		{body("call void @llvm.memcpy(ptr %p)"), "takes 4 operands"},
		{body("br label %0"), "cannot lead to the entry"},
		{body("%a = add i32 1, 1\nb:"), "does not end with a terminator"},
		{body("br i1 true, label %a, label %b\na:\nbr label %b\nb:\n%x = phi i32 [0, %a]"), "one value for each block"},
		{body("br i1 true, label %a, label %b\na:\n%x = add i32 1, 1\nbr label %b\nb:\n%y = add i32 %x, 1"), "7:1: in function \"f\": the definition of operand 1"},
		{body("switch i32 %n, label %a [i32 1, label %a i32 1, label %a]\na:"), "distinct constants"},
	} {
		_, err := lower.Parse("in.ll", []byte(test.src))
		var typed *lower.Error
		if !errors.As(err, &typed) || typed.File != "in.ll" || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.100s\ngot  %v\nwant %s", test.src, err, test.want)
		}
	}
}

func TestParseFloatsExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		bits := rng.Uint32() >> rng.IntN(32) // so that many are denormal
		x := float64(math.Float32frombits(bits))
		if math.IsNaN(x) {
			continue
		}
		v := parse(t, fmt.Appendf(nil, "@a = global float 0x%016X", math.Float64bits(x))).Symbols[0].Var
		if got, _ := v.Init.Const(v.Value); got != uint64(bits) {
			t.Fatalf("%g: got %#x, want %#x", x, got, bits)
		}
	}
}

// mustNotCrash fails unless src is read, or refused for a reason that the reader foresaw.
func mustNotCrash(t *testing.T, src []byte) {
	m, err := lower.Parse("in.ll", src)
	if err == nil {
		_ = (*ssa.Module)(m).String()
	} else if strings.Contains(err.Error(), "cannot read this") {
		t.Fatalf("%v\n%.5000q", err, src)
	}
}

func TestParseDamagedInput(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, name := range samples {
		words := bytes.SplitAfter(sample(t, name), []byte(" "))
		for range 3000 {
			i, j := rng.IntN(len(words)), rng.IntN(len(words))
			old := words[i]
			words[i] = words[j][:len(words[j])*rng.IntN(2)]
			mustNotCrash(t, bytes.Join(words, nil))
			words[i] = old
		}
	}
}

func TestParseDamagedBitcode(t *testing.T) {
	for _, name := range bitcodeSamples {
		src := sample(t, name)
		for bit := 0; bit < 8*len(src); bit += 7 {
			src[bit/8] ^= 1 << (bit % 8)
			mustNotCrash(t, src)
			src[bit/8] ^= 1 << (bit % 8)
		}
		for end := range src {
			mustNotCrash(t, src[:end])
		}
	}
}

func FuzzParseBitcode(f *testing.F) {
	for _, name := range bitcodeSamples {
		f.Add(sample(f, name))
	}
	f.Fuzz(mustNotCrash)
}

func FuzzParse(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(mustNotCrash)
}

func BenchmarkParse(b *testing.B) {
	const steps = 1000
	src := []byte("define void @f(ptr addrspace(1) %0, i64 %1) {\n")
	for i := 3; i < 4*steps; i += 4 {
		src = fmt.Appendf(src, `  %%%d = getelementptr inbounds nuw float, ptr addrspace(1) %%0, i64 %%1
  %%%d = load float, ptr addrspace(1) %%%[1]d, align 4, !tbaa !7
  %%%[3]d = fmul contract float %%%[2]d, 2.500000e-01
  %%%[4]d = tail call float @llvm.fmuladd.f32(float %%%[3]d, float %%%[2]d, float %%%[3]d)
`, i, i+1, i+2, i+3)
	}
	src = append(src, "ret void }"...)
	b.ReportAllocs()
	for b.Loop() {
		parse(b, src)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*4*steps), "ns/inst")
}

func TestDigest(t *testing.T) {
	const src = `define void @f(ptr %p) "k"="v" { store i8 1, ptr %p ret void }`
	digest := func(old, changed string) [32]byte {
		return parse(t, []byte(strings.Replace(src, old, changed, 1))).Digest()
	}
	if digest("", "") != digest("store", "; a comment\nstore") {
		t.Error("a comment changed it")
	}
	for old, changed := range map[string]string{"@f": "@g", `"v"`: `"w"`, "i8 1": "i8 2", "store": "store volatile", "ptr %p)": "ptr noalias %p)"} {
		if digest("", "") == digest(old, changed) {
			t.Errorf("%s in place of %s did not change it", changed, old)
		}
	}
}

func TestParseRefusesWhatExpandsTooFar(t *testing.T) {
	numbered := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for name, src := range map[string]string{
		"splats":     numbered(2000, "@g%d = global <16000 x i8> splat (i8 1)\n"),
		"attributes": numbered(2000, "declare void @f%[1]d() #0 \"%[1]d\"\n") + "attributes #0 = {" + strings.Repeat(`"a" `, 2000) + "}",
	} {
		if _, err := lower.Parse("in.ll", []byte(src)); err == nil || !strings.Contains(err.Error(), "expands beyond the limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
