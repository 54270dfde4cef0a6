package capi

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, tool string, args ...string) string {
	t.Helper()
	out, err := llvm.Run(nil, tool, args...)
	check(t, err)
	return string(out)
}

// A library is a folder in which the C library is installed.
type library string

func install(t testing.TB) library {
	dir := t.TempDir()
	run(t, "make", "-C", "../../capi", "install", "BUILD="+filepath.Join(dir, "build"), "PREFIX="+dir)
	return library(dir)
}

// link builds a program with the flags that pkg-config gives, and returns its path.
func (l library) link(t testing.TB, source string, static bool, flags ...string) string {
	program, lib := filepath.Join(t.TempDir(), "program"), filepath.Join(string(l), "lib")
	given := strings.Fields(run(t, "pkg-config", "--cflags", "--libs", "--static", filepath.Join(lib, "pkgconfig", "wavec.pc")))
	if static {
		given[slices.Index(given, "-lwavec")] = "-l:libwavec.a"
	}
	run(t, "gcc", slices.Concat([]string{"-O2", "-Wall", "-Wextra", "-Werror", source, "-o", program, "-Wl,-rpath," + lib}, flags, given)...)
	return program
}

func TestLibrary(t *testing.T) {
	lib := install(t)
	run(t, "gcc", "-std=c99", "-pedantic", "-Werror", "-fsyntax-only", "../../capi/include/wavec.h")
	run(t, "clang++-22", "-x", "c++", "-Werror", "-fsyntax-only", "../../capi/include/wavec.h")

	// LeakSanitizer makes a program fail that leaves C memory behind, as a handle that is not destroyed does.
	for name, static := range map[string]bool{"driver/shared": false, "driver/static": true} {
		t.Run(name, func(t *testing.T) {
			out := run(t, lib.link(t, "../../examples/driver/driver.c", static, "-fsanitize=leak"), "8")
			for _, want := range []string{"register 0x0b128", "register 0x286cc = 0x00000002", "1024 bytes of scratch",
				"SCRATCH_RSRC_DWORD0 = 0x56789000", "SCRATCH_RSRC_DWORD1 = 0x80001234", "8 threads made the same code"} {
				if !strings.Contains(out, want) {
					t.Errorf("the driver does not print %q:\n%s", want, out)
				}
			}
		})
	}
	host := lib.link(t, "testdata/host.c", false, "-fsanitize=leak")
	t.Run("guards", func(t *testing.T) { run(t, host, "checks") })
	t.Run("operations", func(t *testing.T) {
		device, err := sim.Load([]byte(run(t, host, "kernel")))
		check(t, err)
		want := []int32{
			-7, -11, -18, math.MaxInt32 - 4, -4, 1, -1, -36, 1<<30 - 3, -3, 2, -9, -11, // integers
			-7, -11, -18, -4, // floats
			0, 1, 0, 0, 1, 1, 0, 1, 1, 1, // comparisons
			9, 0x3dccc000, 0x3dcccccd, -16, -9, 2,
		}
		got := make([]int32, len(want))
		_, err = device.Launch(t.Context(), "k", sim.Dispatch{Grid: sim.Dim{1}, Group: sim.Dim{1}},
			sim.Value(int32(-9)), sim.Value(int32(2)), sim.Slice(got))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

// cpuTime returns the nanoseconds that the process has run for, its garbage collector too.
func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkShader times a small shader from text to object: through Go, through C, and by LLVM. Run it with -benchtime 1x.
func BenchmarkShader(b *testing.B) {
	const path, batch = "testdata/shader.ll", 500
	host := install(b).link(b, "testdata/host.c", false)
	ir, err := os.ReadFile(path)
	check(b, err)
	c := llvm.Chip{Processor: "gfx1030", OtherTriple: "amdgcn-mesa-mesa3d"}
	target, err := amdgpu.NewTarget(c.Triple(), c.Processor, "")
	check(b, err)
	inGo, inC := math.Inf(1), math.Inf(1)
	for range 3 { // in turns, so that both meet the same machine
		for range 20 {
			start := cpuTime(b)
			for range batch {
				module, err := lower.Parse(path, ir)
				check(b, err)
				object, err := emit.Emit(b.Context(), target, module, emit.Options{})
				check(b, err)
				object.Programs()
			}
			inGo = min(inGo, float64(cpuTime(b)-start)/batch)
		}
		each, err := strconv.ParseFloat(run(b, host, "time", path, fmt.Sprint(batch)), 64)
		check(b, err)
		inC = min(inC, each)
	}
	theirs, err := llvm.Time(c, ir, 20)
	check(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(inGo/1000, "Go-µs")
	b.ReportMetric(inC/1000, "C-µs")
	b.ReportMetric(inC/inGo, "C/Go")
	b.ReportMetric(theirs.Parse+theirs.Emit, "LLVM-µs")
}
