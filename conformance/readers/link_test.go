package readers

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

const mathKernel = `
target triple = "amdgcn-amd-amdhsa"
declare float @__ocml_sin_f32(float)
declare float @__ocml_erf_f32(float)
declare double @__ocml_pow_f64(double, double)
declare i64 @__ockl_get_global_id(i32)

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %sin, ptr addrspace(1) %erf, ptr addrspace(1) %pow) {
  %i = call i64 @__ockl_get_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %s = call float @__ocml_sin_f32(float %x)
  %e = call float @__ocml_erf_f32(float %x)
  %wide = fpext float %x to double
  %square = fmul double %wide, %wide
  %p = call double @__ocml_pow_f64(double %square, double 1.75)
  %toSin = getelementptr float, ptr addrspace(1) %sin, i64 %i
  %toErf = getelementptr float, ptr addrspace(1) %erf, i64 %i
  %toPow = getelementptr double, ptr addrspace(1) %pow, i64 %i
  store float %s, ptr addrspace(1) %toSin
  store float %e, ptr addrspace(1) %toErf
  store double %p, ptr addrspace(1) %toPow
  ret void
}`

func deviceLibrary(t testing.TB, name string) string {
	found := must(filepath.Glob("/usr/lib/*/amdgcn/bitcode/" + name + ".bc"))
	if len(found) == 0 {
		t.Fatal("the package rocm-device-libs is not installed")
	}
	return found[0]
}

func library(path string) *lower.Library {
	return must(lower.ParseLibrary(path, must(os.ReadFile(path))))
}

func compileLinked(t testing.TB, text string, chip llvm.Chip, options emit.Options, libraries ...*lower.Library) []byte {
	m, err := lower.Link(must(lower.Parse("math.ll", []byte(text))), libraries...)
	if err != nil {
		t.Fatal(err)
	}
	obj, err := emit.Emit(t.Context(), must(compiler.Target(chip)), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return obj.Bytes()
}

// mathCase has inputs of both signs from 2^-20 to 2^43, and OpenCL's bounds on the errors.
func mathCase() suite.Case {
	const n = 512
	f32, f64 := suite.Scalar{Class: suite.Float, Size: 4}, suite.Scalar{Class: suite.Float, Size: 8}
	want := []*suite.Expected{{Type: f32, ULP: 4}, {Type: f32, ULP: 16}, {Type: f64, ULP: 16}}
	var in []byte
	for i := range n {
		x := float64(float32(math.Exp2(float64(i)/8.1-20) * float64(1-i%2*2)))
		in = binary.LittleEndian.AppendUint32(in, math.Float32bits(float32(x)))
		square := x * x
		for j, y := range []float64{math.Sin(x), math.Erf(x), square * math.Sqrt(square) * math.Sqrt(math.Sqrt(square))} {
			want[j].Data = want[j].Type.Append(want[j].Data, want[j].Type.FloatBits(y))
		}
	}
	args := []suite.Arg{{Kind: suite.Buffer, Size: len(in), Data: in}}
	for _, w := range want {
		args = append(args, suite.Arg{Kind: suite.Buffer, Size: len(w.Data), Want: w})
	}
	return suite.Case{Kernel: "k", Dimensions: 1, Grid: [3]int{n, 1, 1}, Group: [3]int{64, 1, 1}, Args: args}
}

func TestDeviceLibraries(t *testing.T) {
	ocml, ockl, c := library(deviceLibrary(t, "ocml")), library(deviceLibrary(t, "ockl")), mathCase()
	for _, chip := range llvm.AllChips() {
		for _, options := range []emit.Options{{}, {NoOptimize: true}} {
			if _, err := c.Run(t.Context(), compileLinked(t, mathKernel, chip, options, ocml, ockl)); err != nil {
				t.Errorf("%v, NoOptimize %v: %v", chip, options.NoOptimize, err)
			}
		}
	}
}

// TestWholeLibraries reads every function, which linking does not.
func TestWholeLibraries(t *testing.T) {
	for _, path := range []string{deviceLibrary(t, "ocml"), deviceLibrary(t, "ockl"), deviceLibrary(t, "opencl"), "/usr/lib/clc/amdgcn-amd-amdhsa.bc"} {
		if _, err := lower.Parse(path, must(os.ReadFile(path))); err != nil {
			t.Error(err)
		}
	}
}

// BenchmarkLink times the work from the libraries' files to an object, with nothing kept between runs.
func BenchmarkLink(b *testing.B) {
	ocml, ockl := deviceLibrary(b, "ocml"), deviceLibrary(b, "ockl")
	b.Run("wavec", func(b *testing.B) {
		for b.Loop() {
			compileLinked(b, mathKernel, gfx900, emit.Options{}, library(ocml), library(ockl))
		}
	})
	b.Run("llvm", func(b *testing.B) {
		args := []string{"-only-needed", "-internalize", "-o", "-", "-", ocml, ockl}
		for _, name := range []string{"abi_version_500", "correctly_rounded_sqrt_on", "daz_opt_off", "finite_only_off", "unsafe_math_off", "isa_version_900"} {
			args = append(args, deviceLibrary(b, "oclc_"+name))
		}
		for b.Loop() {
			linked := must(llvm.Run([]byte(mathKernel), "llvm-link-22", args...))
			optimised := must(llvm.Run(linked, llvm.Opt, "-O2", "-mcpu=gfx900", "-o", "-"))
			must(llvm.Run(optimised, llvm.LLC, "-O2", "-mcpu=gfx900", "-filetype=obj", "-o", "-"))
		}
	})
}
