package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// A shape is a module made of pieces that each stand once, or n times with {i} counting up from 1, or down to it.
// {i-1}, {i+1}, {n} and {n+1} stand for those numbers.
type shape struct {
	name   string
	pieces []piece
}

type piece struct {
	text string
	step int // 0, 1 or -1
}

func once(text string) piece { return piece{text, 0} }
func up(text string) piece   { return piece{text, 1} }
func down(text string) piece { return piece{text, -1} }

const (
	// start leaves a pointer %p and a value %x0, which differ in each lane.
	start = `define amdgpu_kernel void @k{i}(ptr addrspace(1) %base, i32 %u) {
b0:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %base, i32 %id
  %x0 = load i32, ptr addrspace(1) %p`
	end = `  store i32 %x{n}, ptr addrspace(1) %p
  ret void
}`
)

var shapes = []shape{
	{"block", []piece{once(start), up(`  %a{i} = mul i32 %x{i-1}, %u
  %s{i} = lshr i32 %a{i}, 7
  %x{i} = xor i32 %s{i}, %x{i-1}`), once(end)}},

	{"branches", []piece{once(start), up(`  %c{i} = icmp ult i32 %x{i-1}, {i}
  br i1 %c{i}, label %t{i}, label %b{i}
t{i}:
  %y{i} = load volatile i32, ptr addrspace(1) %p
  br label %b{i}
b{i}:
  %x{i} = phi i32 [ %y{i}, %t{i} ], [ %x{i-1}, %b{i-1} ]`), once(end)}},

	{"loops", []piece{once(start), up(`  br label %b{i}
b{i}:
  %x{i} = phi i32 [ %x{i-1}, %b{i-1} ], [ %y{i}, %e{i} ]
  store volatile i32 %x{i}, ptr addrspace(1) %p`), once("  br label %e{n}"), down(`e{i}:
  %y{i} = load volatile i32, ptr addrspace(1) %p
  %c{i} = icmp ult i32 %y{i}, %u
  br i1 %c{i}, label %b{i}, label %e{i-1}`), once("e0:\n  ret void\n}")}},

	{"switch", []piece{once(start + "\n  switch i32 %x0, label %join ["), up("i32 {i}, label %b{i}"), once("]"), up(`b{i}:
  %y{i} = load volatile i32, ptr addrspace(1) %p
  %z{i} = add i32 %y{i}, {i}
  br label %join`), once("join:\n  %x{n} = phi i32 [ 0, %b0 ]"), up(", [ %z{i}, %b{i} ]"), once(end)}},

	// One value in four stays live. Scratch memory holds about 32,000 of them.
	{"live", []piece{once(start), up(`  %y{i} = load volatile i32, ptr addrspace(1) %p
  %z{i} = xor i32 %y{i}, {i}`), down(`  %w{i} = mul i32 %z{i}, %u
  store volatile i32 %w{i}, ptr addrspace(1) %p`), once("  ret void\n}")}},

	{"memory", []piece{once(start), up(`  %p{i} = getelementptr i32, ptr addrspace(1) %p, i32 {i}
  %y{i} = load i32, ptr addrspace(1) %p{i}
  %x{i} = add i32 %y{i}, %x{i-1}
  %q{i} = getelementptr i64, ptr addrspace(1) %p, i32 -{i}
  store i32 %x{i}, ptr addrspace(1) %q{i}`), once(end)}},

	{"kernels", []piece{up(start + "\n  %x{n} = mul i32 %x0, {i}\n" + end)}},

	{"calls", []piece{up(`define internal i32 @f{i}(i32 %x) {
  %y = call i32 @f{i+1}(i32 %x)
  %a = mul i32 %y, %x
  %z = xor i32 %a, {i}
  ret i32 %z
}`), once("define internal i32 @f{n+1}(i32 %x) {\n  ret i32 %x\n}"), once(start + "\n  %x{n} = call i32 @f1(i32 %x0)"), once(end)}},
}

func (s shape) module(instructions int) []byte {
	perStep := 0
	for _, p := range s.pieces {
		perStep += p.step * p.step * llvm.CountInstructions([]byte(p.text))
	}
	n := max(instructions/perStep, 1)
	var text []byte
	for _, p := range s.pieces {
		first, count := map[int]int{1: 1, -1: n}[p.step], max(n*p.step*p.step, 1)
		template := strings.NewReplacer("{n}", strconv.Itoa(n), "{n+1}", strconv.Itoa(n+1)).Replace(p.text)
		for k := range count {
			i := first + k*p.step
			line := strings.ReplaceAll(template, "{i}", strconv.Itoa(i))
			line = strings.ReplaceAll(line, "{i-1}", strconv.Itoa(i-1))
			text = fmt.Appendln(text, strings.ReplaceAll(line, "{i+1}", strconv.Itoa(i+1)))
		}
	}
	return text
}
