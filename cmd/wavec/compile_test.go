package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestCompileAndRun(t *testing.T) {
	inTempDir(t)
	mustRun(t, "", "compile scale.ll")
	mustRun(t, "", "compile scale.ll -O0 -filetype=obj -mcpu gfx942")
	mustRun(t, "", "compile -mtriple=amdgcn--amdhsa -mcpu=fiji -filetype asm scale.ll")
	mustRun(t, "", "asm scale.s -o assembled.o")
	asSavedOnWindows := "\ufeff" + strings.ReplaceAll(readFile(t, "scale.ll"), "\n", "\r\n")
	if mustRun(t, asSavedOnWindows, "compile -") != readFile(t, "scale.hsaco") {
		t.Error("a byte order mark and CRLF changed the object")
	}
	for file, want := range map[string]string{
		"scale.hsaco": "gfx1100\nformat  loadable", "scale.o": "gfx942\nformat  relocatable", "assembled.o": "gfx803",
	} {
		if got := mustRun(t, "", "info "+file); !strings.Contains(got, want) {
			t.Errorf("%s is not %q:\n%s", file, want, got)
		}
	}
	for _, file := range []string{"scale.hsaco", "scale.o", "assembled.o", "scale.ll", "scale.ll -mcpu gfx900 -O0"} {
		if got := mustRun(t, "", "run -grid 2 -group 2 "+file+" out=-:8 in=y.bin local=8 u8=100"); got != words(100, 200) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestLinkAndTrace(t *testing.T) {
	inTempDir(t)
	writeFile(t, "main.ll", `target triple = "amdgcn-amd-amdhsa"
declare i32 @answer()
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @answer()
  store i32 %x, ptr addrspace(1) %out
  ret void
}`)
	writeFile(t, "lib.ll", "define i32 @answer() {\n  ret i32 42\n}")
	checkFailures(t, []failure{
		{exitBadInput, "compile -mcpu gfx900 main.ll", "answer"},
		{exitBadInput, "compile -mcpu gfx900 main.ll -link missing.bc", "missing.bc"},
		{exitBadInput, "compile -mcpu gfx900 main.ll -link lib.ll -o lib.ll", "would replace the input"},
		{exitBadUsage, "compile main.ll -address-spaces 1999", "choose modern"},
		{exitBadUsage, "compile main.ll -amdhsa-code-object-version 3", "choose 2"},
	})
	mustRun(t, "", "compile -mcpu gfx900 main.ll -link lib.ll --amdhsa-code-object-version=2")
	status, stdout, stderr := wavec(t, "", "run -grid 4 -group 2 -trace 3 -races main.hsaco out=-:4")
	if status != exitOK || stdout != words(42) || !strings.Contains(stderr, "global_store_dword") {
		t.Errorf("status %d, output %q, trace:\n%s", status, stdout, stderr)
	}
}

func TestRunOnEveryConvention(t *testing.T) {
	inTempDir(t)
	for _, target := range []string{"amdgcn-- -mcpu tahiti", "amdgcn-mesa-mesa3d -mcpu fiji", "r600-- -mcpu cypress"} {
		mustRun(t, "", "compile scale.ll -mtriple "+target)
		if got := mustRun(t, "", "run -grid 2 -group 2 scale.o out=-:8 in=y.bin local=8 u8=100"); got != words(100, 200) {
			t.Errorf("%s: got %q", target, got)
		}
		if got := mustRun(t, "", "info scale.o"); !strings.Contains(got, "registers to set") {
			t.Errorf("%s: wavec info prints\n%s", target, got)
		}
	}
}

func TestCompileStats(t *testing.T) {
	inTempDir(t)
	var stats struct {
		Target  string
		Kernels []struct {
			Name     string
			VGPRs    int
			WaveSize int `json:"wave_size"`
		}
	}
	check(t, json.Unmarshal([]byte(mustRun(t, "", "compile -stats -mattr +wavefrontsize64 -mattr +cumode scale.ll")), &stats))
	if k := stats.Kernels; stats.Target != "amdgcn-amd-amdhsa--gfx1100" || len(k) != 1 || k[0].Name != "scale" || k[0].VGPRs < 2 || k[0].WaveSize != 64 {
		t.Errorf("got %+v", stats)
	}
}

func TestCompileFailures(t *testing.T) {
	inTempDir(t)
	source := readFile(t, "scale.ll")
	for name, change := range map[string][2]string{
		"typo.ll":      {"mul i32", "mull i32"},
		"illtyped.ll":  {"i32 %value, %wide", "i32 %value, %a"},
		"intrinsic.ll": {"workitem.id.x", "workitem.id.w"},
		"notriple.ll":  {"target triple", "; "},
		"nocpu.ll":     {"target-cpu", "colour"},
	} {
		writeFile(t, name, strings.ReplaceAll(source, change[0], change[1]))
	}
	const kernel = "target triple = \"amdgcn-amd-amdhsa\"\n%s\ndefine amdgpu_kernel void @k() {\n  %s\n  ret void\n}\n"
	writeFile(t, "lds.ll", fmt.Sprintf(kernel, "@big = addrspace(3) global [65537 x i8] poison", "store volatile i8 0, ptr addrspace(3) @big"))
	writeFile(t, "extern.ll", fmt.Sprintf(kernel, "@elsewhere = external addrspace(1) global i32", "store i32 0, ptr addrspace(1) @elsewhere"))
	writeFile(t, "old.hsaco", "what an earlier compile left")
	const compile = "compile -o old.hsaco "
	checkFailures(t, []failure{
		{exitBadUsage, "compile", "one file"},
		{exitBadUsage, "compile scale.ll -filetype exe", "choose one of"},
		{exitBadUsage, "compile scale.ll -O7", "-O7"},
		{exitBadUsage, "compile scale.ll -stats -o -", "give -o"},
		{exitBadInput, compile + "typo.ll", "typo.ll:13:14"},
		{exitBadInput, compile + "illtyped.ll", "illtyped.ll:13:"},
		{exitBadInput, compile + "intrinsic.ll", "llvm.amdgcn.workitem.id.w"},
		{exitBadInput, compile + "notriple.ll", "-mtriple"},
		{exitBadInput, compile + "nocpu.ll", "-mcpu"},
		{exitBadInput, compile + "add.o", "add.o"},
		{exitBadInput, compile + "-mcpu gfx900 lds.ll", "65536"},
		{exitBadInput, compile + "-mcpu gfx900 extern.ll", "elsewhere"},
		{exitBadInput, compile + "-mcpu gfx11000 scale.ll", `did you mean "gfx1100"`},
		{exitBadInput, compile + "-mattr +colour scale.ll", "no such feature"},
		{exitBadInput, "compile scale.ll -o ./scale.ll", "would replace the input"},
		{exitBadInput, "run -grid 1 -group 1 typo.ll", "typo.ll:13:14"},
	})
	if got := mustRun(t, "", "compile -mcpu gfx900 -filetype asm -o - extern.ll"); !strings.Contains(got, "elsewhere@") {
		t.Errorf("the assembly has no relocation:\n%s", got)
	}
}
