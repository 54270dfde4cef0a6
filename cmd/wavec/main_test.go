package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// inTempDir moves the test into a copy of testdata, to which it adds y.bin (the words 1 and 2) and add.o.
func inTempDir(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	t.Chdir(dir)
	writeFile(t, "y.bin", words(1, 2))
	mustRun(t, "", "asm add.s")
}

func words(list ...byte) string {
	var b []byte
	for _, low := range list {
		b = append(b, low, 0, 0, 0)
	}
	return string(b)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func writeFile(t *testing.T, name, contents string) {
	t.Helper()
	check(t, os.WriteFile(name, []byte(contents), 0o666))
}

func files(t *testing.T) map[string]string {
	entries, err := os.ReadDir(".")
	check(t, err)
	contents := map[string]string{}
	for _, e := range entries {
		contents[e.Name()] = readFile(t, e.Name())
	}
	return contents
}

func wavec(t *testing.T, stdin, commandLine string) (status int, stdout, stderr string) {
	var out, errOut bytes.Buffer
	status = execute(t.Context(), &streams{in: strings.NewReader(stdin), out: &out, err: &errOut}, strings.Fields(commandLine))
	return status, out.String(), errOut.String()
}

func mustRun(t *testing.T, stdin, commandLine string) string {
	t.Helper()
	status, stdout, stderr := wavec(t, stdin, commandLine)
	if status != exitOK || stderr != "" {
		t.Fatalf("wavec %s: status %d: %s", commandLine, status, stderr)
	}
	return stdout
}

// assembleChanged assembles add.s, with one piece of text replaced, to changed.o.
func assembleChanged(t *testing.T, old, replacement string) {
	mustRun(t, strings.Replace(readFile(t, "add.s"), old, replacement, 1), "asm - -o changed.o")
}

type failure struct {
	status            int
	commandLine, want string
}

// checkFailures also requires that a command which fails prints nothing on standard output, and changes no file.
func checkFailures(t *testing.T, failures []failure) {
	before := files(t)
	for _, f := range failures {
		status, stdout, stderr := wavec(t, "", f.commandLine)
		if status != f.status || stdout != "" || !strings.Contains(stderr, f.want) {
			t.Errorf("wavec %s: status %d, output %.100q, message %q; want status %d and %q", f.commandLine, status, stdout, stderr, f.status, f.want)
		}
		if !maps.Equal(before, files(t)) {
			t.Fatalf("wavec %s changed the files", f.commandLine)
		}
	}
}

func TestFailures(t *testing.T) {
	inTempDir(t)
	assembleChanged(t, "s_waitcnt vmcnt(0)", "")
	writeFile(t, "cut.o", readFile(t, "add.o")[:200])
	writeFile(t, "bad.s", "s_nop 0\n  s_nop 100000\n")
	const run = "run -grid 2 -group 2 "
	checkFailures(t, []failure{
		{exitBadUsage, "", "no command"},
		{exitBadUsage, "frobnicate", `no command "frobnicate"`},
		{exitBadUsage, "help frobnicate", `no command "frobnicate"`},
		{exitBadUsage, "targets gfx900", "no operands"},
		{exitBadUsage, "info", "one file"},
		{exitBadUsage, "info add.o add.o", "one file"},
		{exitBadUsage, "info -x add.o", "wavec help info"},
		{exitBadUsage, "asm add.s -o", "needs an argument"},
		{exitBadUsage, "asm add.s -filetype=asm", "choose one of"},
		{exitBadUsage, "asm add.s -mattr=+xnack", "need -mcpu"},
		{exitBadUsage, "run add.o", "-grid and -group"},
		{exitBadUsage, run, "needs a file"},
		{exitBadUsage, "run -grid 0 -group 1 add.o", "numbers from 1"},
		{exitBadUsage, run + "add.o inout=y.bin u32=-1", "is no u32"},
		{exitBadUsage, run + "add.o inout=y.bin out=./y.bin:4", "two outputs"},
		{exitBadUsage, run + "-stats add.o out=-:8 u32=1", "two outputs"},

		{exitBadInput, "info missing.o", "missing.o"},
		{exitBadInput, "info -- -x", "open -x"},
		{exitBadInput, "info .", "is a directory"},
		{exitBadInput, "info add.s", "add.s: code object: it is not an ELF file"},
		{exitBadInput, "info cut.o", "cut short"},
		{exitBadInput, "disasm y.bin", "give -mcpu"},
		{exitBadInput, "disasm add.o -o add.o", "would replace the input"},
		{exitBadInput, "asm -mcpu gfx900 bad.s -o add.o", "bad.s:2:9"},
		{exitBadInput, "asm -mcpu gfx9000 add.s", `did you mean "gfx900"`},
		{exitBadInput, "asm add.s -o nowhere/add.o", "no directory nowhere"},
		{exitBadInput, "asm add.s -o .", "is a directory"},
		{exitBadInput, run + "cut.o", "cut short"},
		{exitBadInput, run + "-kernel sub add.o inout=y.bin u32=1", `"sub"`},
		{exitBadInput, run + "add.o inout=y.bin", "2 arguments"},
		{exitBadInput, run + "add.o inout=y.bin u64=1", "4 bytes"},
		{exitBadInput, run + "add.o inout=missing.bin u32=1", "missing.bin"},
		{exitBadInput, run + "add.o inout=y.bin out=nowhere/z:4", "no directory nowhere"},
		{exitBadInput, run + "add.o out=add.o:8 u32=1", "would replace the input"},
		{exitBadInput, run + "add.o null u32=1", "address"},
		{exitBadInput, run + "add.o out=z.bin:4 u32=1", "address"},
		{exitBadInput, run + "-steps 3 add.o inout=y.bin u32=1", "step"},
		{exitBadInput, run + "changed.o inout=y.bin u32=1", "wait"},
		{exitBadInput, "run -grid 512 -group 512 add.o inout=y.bin u32=1", "256"},
	})
}

func TestRun(t *testing.T) {
	inTempDir(t)
	var stats struct {
		WaveInstructions int `json:"wave_instructions"`
	}
	check(t, json.Unmarshal([]byte(mustRun(t, "", "run add.o -grid=2 inout=y.bin -group 2 -stats i32=40 --kernel add")), &stats))
	if got := readFile(t, "y.bin"); got != words(41, 42) || stats.WaveInstructions != 9 {
		t.Errorf("got %q after %d instructions", got, stats.WaveInstructions)
	}
	mustRun(t, readFile(t, "add.o"), "run -grid 2 -group 2 - out=z.bin:12 bytes=07000000")
	if got := readFile(t, "z.bin"); got != words(7, 7, 0) {
		t.Errorf("got %q", got)
	}
	if got := mustRun(t, words(5), "run -grid 1 -group 1 add.o inout=- u32=1"); got != words(6) {
		t.Errorf("through pipes, got %q", got)
	}
	mustRun(t, "", "run -grid 2 -group 2 add.o in=y.bin u32=1")
	if got := readFile(t, "y.bin"); got != words(41, 42) {
		t.Errorf("an input became %q", got)
	}
}

// The struct follows %n at once, where a vector of its size would come after padding.
func TestRunPlacesStructsWithoutMetadata(t *testing.T) {
	inTempDir(t)
	writeFile(t, "k.ll", `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n, {i32, i32} %pair) {
  %second = extractvalue {i32, i32} %pair, 1
  %sum = add i32 %n, %second
  store i32 %sum, ptr addrspace(1) %out
  ret void
}`)
	const run, pair = "run -grid 1 -group 1 ", " out=-:4 u32=1 bytes=1000000020000000"
	for _, target := range []string{"-mtriple amdgcn-- -mcpu tahiti", "-mtriple amdgcn-mesa-mesa3d -mcpu fiji"} {
		mustRun(t, "", "compile k.ll -o k.o "+target)
		for _, operands := range []string{target + " k.ll" + pair, "k.o out=-:4 u32=1 u32=16 u32=32", "k.o out=-:4 bytes=0100000010000000 bytes=20000000"} {
			if got := mustRun(t, "", run+operands); got != words(33) {
				t.Errorf("%s: got %q", operands, got)
			}
		}
		checkFailures(t, []failure{{1, run + "k.o" + pair, "argument 3 may start at byte 12 or as late as byte 16"}})
	}
}

func TestUndefinedResults(t *testing.T) {
	inTempDir(t)
	const run = "run -grid 1 -group 1 changed.o inout=y.bin u32=1"
	assembleChanged(t, "global_store_dword v0, v1,", "global_store_dword v0, v2,")
	checkFailures(t, []failure{{exitBadInput, run, "undefined"}})
	assembleChanged(t, "global_store_dword v0, v1,", "global_store_dwordx2 v0, v[1:2],")
	if status, _, stderr := wavec(t, "", run); status != exitOK || !strings.Contains(stderr, "at byte 4") || readFile(t, "y.bin")[0] != 2 {
		t.Errorf("undefined padding: status %d: %s", status, stderr)
	}
}

func TestAssembleAndInspect(t *testing.T) {
	inTempDir(t)
	mustRun(t, "", "asm -filetype hsaco add.s")
	for commandLine, want := range map[string]string{
		"info add.o":     "relocatable",
		"info add.hsaco": "loadable",
		"info -":         "addend",
		"disasm add.o":   "global_store_dword v0, v1, s[2:3]",
		"targets":        "fiji polaris10",
		"help":           "disasm",
		"run -h":         "-grid X[,Y,Z]",
	} {
		if got := mustRun(t, readFile(t, "add.o"), commandLine); !strings.Contains(got, want) {
			t.Errorf("wavec %s does not print %q:\n%s", commandLine, want, got)
		}
	}
	again := mustRun(t, mustRun(t, "", "disasm add.o"), "asm -")
	if diff := cmp.Diff(mustRun(t, "", "info add.o"), mustRun(t, again, "info -")); diff != "" {
		t.Errorf("disassembling and assembling changed the object:\n%s", diff)
	}
	if got := mustRun(t, "\x00\x00\x81\xbf", "disasm -mcpu gfx900 -"); !strings.Contains(got, "s_endpgm") {
		t.Errorf("bare instructions: got %q", got)
	}
}

func TestOutputKeepsLinksAndPermissions(t *testing.T) {
	inTempDir(t)
	check(t, os.Chmod("y.bin", 0o600))
	check(t, os.Symlink("y.bin", "link"))
	mustRun(t, "", "asm add.s -o link")
	info, err := os.Stat("y.bin")
	check(t, err)
	if readFile(t, "y.bin") != readFile(t, "add.o") || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target has %d bytes and mode %v", info.Size(), info.Mode())
	}
}
