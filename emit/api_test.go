package emit_test

import (
	"bytes"
	"context"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

func parse(t *testing.T, text string) *lower.Module {
	t.Helper()
	m, err := lower.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func hsaTarget(t *testing.T, chip, features string) *amdgpu.Target {
	t.Helper()
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", chip, features)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// manyMazes is large enough for its functions to compile in parallel.
func manyMazes() string {
	r := rand.New(rand.NewPCG(3, 3))
	text := "declare i32 @llvm.amdgcn.workitem.id.x()\n"
	for i := range 12 {
		_, one, _ := strings.Cut(newMaze(r).ir(mazeCallee), "\n")
		text += strings.NewReplacer("@k(", fmt.Sprintf("@k%d(", i), "@maze(", fmt.Sprintf("@maze%d(", i)).Replace(one)
	}
	return text
}

func TestGoroutinesShareAModule(t *testing.T) {
	m := parse(t, manyMazes())
	var group sync.WaitGroup
	for _, chip := range chips[:8] {
		target := hsaTarget(t, chip, "")
		// Observing makes one goroutine do all the work.
		want, err := emit.Emit(t.Context(), target, m, emit.Options{Observe: func(emit.Step) {}})
		if err != nil {
			t.Fatal(err)
		}
		for range 8 {
			group.Go(func() {
				if got, err := emit.Emit(t.Context(), target, m, emit.Options{}); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
					t.Errorf("%s: the object differs, or %v", chip, err)
				}
			})
		}
	}
	group.Wait()
}

func TestCancellingStopsAtTheNextPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	_, err := emit.Emit(ctx, hsaTarget(t, "gfx900", ""), parse(t, manyMazes()), emit.Options{Observe: func(emit.Step) {
		steps++
		cancel()
	}})
	if !errors.Is(err, context.Canceled) || steps != 1 {
		t.Errorf("got %v after %d passes, want to be cancelled after 1", err, steps)
	}
}

func TestObserve(t *testing.T) {
	var passes []string
	b := build{chip: "gfx900"}
	b.Observe = func(s emit.Step) {
		passes = append(passes, s.Pass)
		if text, graph := s.Text(), s.Graph(); !strings.Contains(text, "b0:") || !strings.Contains(graph, `b0 [label="b0:`) || !strings.Contains(graph, " -> ") {
			t.Errorf("after %s:\n%s\n%s", s.Pass, text, graph)
		}
	}
	b.compile(t, `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  br label %loop
loop:
  %x = load volatile i1, ptr addrspace(1) %p
  br i1 %x, label %loop, label %end
end:
  ret void
}`)
	for _, want := range []string{"legalise", "select", "allocate", "finish"} {
		if !slices.Contains(passes, want) {
			t.Errorf("no %s among %v", want, passes)
		}
	}
}

func TestKey(t *testing.T) {
	key := func(chip, features, text string, opts emit.Options) [32]byte {
		k, err := emit.Key(hsaTarget(t, chip, features), parse(t, text), opts)
		if err != nil {
			t.Fatal(err)
		}
		return k
	}
	keys := [][32]byte{
		key("gfx1100", "", groupKernel, emit.Options{}),
		key("gfx1101", "", groupKernel, emit.Options{}),
		key("gfx1100", "+wavefrontsize64", groupKernel, emit.Options{}),
		key("gfx1100", "+wavefrontsize32", groupKernel, emit.Options{}), // a function can no longer choose
		key("gfx1100", "", strings.Replace(groupKernel, "1000", "1001", 1), emit.Options{}),
		key("gfx1100", "", groupKernel, emit.Options{NoOptimize: true}),
		key("gfx1100", "", groupKernel, emit.Options{Constants: map[string]uint64{"n": 1}}),
		key("gfx1100", "", groupKernel, emit.Options{Lowering: driver{}.wrap, LoweringKey: "a"}),
	}
	for i, k := range keys {
		if slices.Index(keys, k) != i {
			t.Errorf("keys %d and %d are equal", slices.Index(keys, k), i)
		}
	}
	if key("gfx1100", "", groupKernel, emit.Options{}) != keys[0] {
		t.Error("the same input has another key")
	}
	if _, err := emit.Key(hsaTarget(t, "gfx900", ""), parse(t, groupKernel), emit.Options{Lowering: driver{}.wrap}); err == nil {
		t.Error("a Lowering with no LoweringKey has a key")
	}
}

const kernelWithLines = `
define amdgpu_kernel void @k(ptr addrspace(1) %p) !dbg !3 {
  %x = load volatile i32, ptr addrspace(1) %p, !dbg !4
  %y = mul i32 %x, %x, !dbg !5
  store i32 %y, ptr addrspace(1) %p, !dbg !6
  ret void, !dbg !6
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "square.cl", directory: "/src")
!3 = distinct !DISubprogram(name: "k", scope: !2, file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 200, column: 9, scope: !3)
!5 = !DILocation(line: 3, column: 5, scope: !3)
!6 = !DILocation(line: 4, column: 1, scope: !3)`

func TestLineTable(t *testing.T) {
	file, err := elf.NewFile(bytes.NewReader(build{chip: "gfx900"}.compile(t, kernelWithLines).Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	data, err := file.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	unit, err := data.Reader().Next()
	if err != nil {
		t.Fatal(err)
	}
	lines, err := data.LineReader(unit)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for row := (dwarf.LineEntry{}); lines.Next(&row) == nil && !row.EndSequence; {
		if got = append(got, fmt.Sprintf("%s:%d:%d", row.File.Name, row.Line, row.Column)); len(got) == 1 && row.Address != file.Section(".text").Addr {
			t.Errorf("the first row is at %#x, and the code at %#x", row.Address, file.Section(".text").Addr)
		}
	}
	if diff := cmp.Diff([]string{"/src/square.cl:200:9", "/src/square.cl:3:5", "/src/square.cl:4:1"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	const attributed = "define amdgpu_kernel void @k() %s {\n  ret void\n}"
	for want, text := range map[string]string{
		"test.ll:3:3: in function \"k\": the intrinsic llvm.amdgcn.nonsense": "declare void @llvm.amdgcn.nonsense()\ndefine amdgpu_kernel void @k() {\n  call void @llvm.amdgcn.nonsense()\n  ret void\n}",
		"LDS":                       "@big = addrspace(3) global [70000 x i8] undef\ndefine amdgpu_kernel void @k() {\n  store volatile i8 0, ptr addrspace(3) @big\n  ret void\n}",
		"not allowed on amdhsa":     "define amdgpu_ps void @k() {\n  ret void\n}",
		"a workgroup has 1 to 1024": fmt.Sprintf(attributed, `"amdgpu-flat-work-group-size"="1,2048"`),
		"at most 10 are possible":   fmt.Sprintf(attributed, `"amdgpu-waves-per-eu"="11"`),
		"amdgpu-num-sgpr allows 2":  fmt.Sprintf(attributed, `"amdgpu-num-sgpr"="2"`),
	} {
		_, err := build{chip: "gfx900"}.try(text)
		if _, typed := errors.AsType[*lower.Error](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %T %v, want a *lower.Error with %q", err, err, want)
		}
	}
}

// Two hundred values are live at once, so the attribute alone decides how many registers the kernel takes.
func TestAttributesBoundRegisters(t *testing.T) {
	var w irWriter
	var values []string
	for range 200 {
		values = append(values, w.value("load volatile i32, ptr addrspace(1) %%p"))
	}
	for _, v := range values {
		w.line("  store volatile i32 %s, ptr addrspace(1) %%p", v)
	}
	for attribute, most := range map[string]int{
		"": 64, `"amdgpu-flat-work-group-size"="1,256"`: 256, `"amdgpu-waves-per-eu"="8"`: 32, `"amdgpu-num-vgpr"="20"`: 20,
	} {
		k := build{chip: "gfx803"}.compile(t, "define amdgpu_kernel void @k(ptr addrspace(1) %p) "+attribute+" {\n"+w.String()+"  ret void\n}").Kernel("k")
		if spills := most < 200; k.VGPRs > most || spills != (k.VGPRSpills > 0) || spills != (k.Scratch > 0) {
			t.Errorf("%q: %d VGPRs, %d spills and %d bytes of scratch, with a bound of %d", attribute, k.VGPRs, k.VGPRSpills, k.Scratch, most)
		}
	}
}

func TestPerformanceHints(t *testing.T) {
	const load = "  %%x%d = load volatile i32, ptr addrspace(1) %%p\n"
	for _, test := range []struct {
		body                     string
		memoryBound, waveLimited bool
	}{
		{"  %a = mul i32 %n, %n\n  %b = mul i32 %a, %a\n  store i32 %b, ptr addrspace(1) %p\n", false, false},
		{fmt.Sprintf(strings.Repeat(load, 6), 1, 2, 3, 4, 5, 6), true, true},
		{"  %q = load ptr addrspace(1), ptr addrspace(1) %p\n  %a = mul i32 %n, %n\n  %b = mul i32 %a, %a\n  store i32 %b, ptr addrspace(1) %q\n", false, true},
	} {
		k := build{chip: "gfx900"}.compile(t, "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {\n"+test.body+"  ret void\n}").Kernel("k")
		if k.MemoryBound != test.memoryBound || k.WaveLimited != test.waveLimited {
			t.Errorf("memory-bound %t and wave-limited %t, want %t and %t for\n%s", k.MemoryBound, k.WaveLimited, test.memoryBound, test.waveLimited, test.body)
		}
	}
}
