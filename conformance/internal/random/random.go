// Package random generates kernels in LLVM IR whose results are fully defined, and the same on the CPU.
//
// A function is a set of variables and an arbitrary graph of blocks, often irreducible. Each block assigns random
// expressions to variables. Half the variables are assigned only uniform values, so they diverge, if at all, through
// control flow. Each backward edge has a counter that bounds its uses. A work-item writes only to its own rows of
// memory, apart from atomic sums whose old values it ignores.
package random

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

const (
	groupSize = 80 // two or three waves, the last one partly filled
	rowBytes  = 64 // of each work-item's memory in each address space
)

// Programs returns the programs of the seeds from first to end-1.
func Programs(first, end int) (programs []suite.Program) {
	for seed := first; seed < end; seed++ {
		programs = append(programs, suite.Program{
			Name:      fmt.Sprint("seed", seed),
			Module:    func() ([]byte, error) { return module(seed) },
			MakeCases: func() ([]suite.Case, error) { return cases(seed) },
		})
	}
	return programs
}

// module varies how much of LLVM's optimiser a program goes through, since each gives the IR other shapes.
func module(seed int) ([]byte, error) {
	text := []byte(generate(seed))
	if passes := []string{"", "mem2reg", "mem2reg", "default<O2>"}[seed%4]; passes != "" {
		return llvm.Cached(text, llvm.Opt, "-S", "-passes="+passes)
	}
	return text, nil
}

func generate(seed int) string {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	g.module()
	return g.text.String()
}

type variable struct {
	typ     typ
	address string
	uniform bool
}

type generator struct {
	*rand.Rand
	text      strings.Builder
	names     int
	palette   []typ      // the types of this module
	callees   int        // how many functions are defined so far
	variables []variable // of the current function
	uniform   bool       // the current expression may use only uniform values
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

// value writes an instruction, and returns the name of its result.
func (g *generator) value(format string, args ...any) string {
	g.names++
	name := fmt.Sprintf("%%v%d", g.names)
	g.line("  %s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) module() {
	g.palette = []typ{i1, i32, i32}
	for range g.IntN(5) {
		g.palette = append(g.palette, pick(g, allTypes...))
	}
	g.line("target triple = %q", llvm.Triple)
	g.line("@lds = internal addrspace(3) global [%d x [%d x i8]] poison, align 16", groupSize, rowBytes)
	const parameters = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %sums"
	for range pick(g, 0, 0, 0, 1, 2) {
		g.line("define internal i64 @f%d(%s, i64 %%seed) %s {", g.callees, parameters, pick(g, "", "noinline"))
		g.body(func(hash string) { g.line("  ret i64 %s", hash) }, false)
		g.callees++
	}
	g.line(`define amdgpu_kernel void @kernel(%s, i64 %%seed, ptr addrspace(1) %%hashes) #0 !reqd_work_group_size !0 {`, parameters)
	g.body(func(hash string) {
		g.line("  store i64 %s, ptr addrspace(1) %s", hash, g.value("getelementptr i64, ptr addrspace(1) %%hashes, i32 %%id"))
		g.line("  ret void")
	}, true)
	g.line(`attributes #0 = { "amdgpu-flat-work-group-size"="%d,%[1]d" }`, groupSize)
	g.line("!0 = !{i32 %d, i32 1, i32 1}", groupSize)
}

func (g *generator) body(leave func(hash string), isKernel bool) {
	blocks := 1 + g.IntN(pick(g, 3, 8, 16))
	g.prologue(blocks, isKernel)
	for b := range blocks {
		g.line("b%d:", b)
		for range g.IntN(pick(g, 3, 6)) {
			g.statement()
		}
		if b == blocks-1 || b > 1 && g.IntN(12) == 0 {
			leave(g.hash())
		} else {
			g.branch(b, blocks)
		}
	}
	g.line("}")
}

func (g *generator) prologue(blocks int, isKernel bool) {
	g.line("  %%id = call i32 @llvm.amdgcn.workitem.id.x()")
	word := g.value("load i32, ptr addrspace(1) %%in")
	g.line("  %%zero = and i32 %s, 2", g.value("mul i32 %s, %s", word, g.value("load volatile i32, ptr addrspace(1) %%in"))) // no square has that bit
	g.line("  %%row1 = getelementptr [%d x i8], ptr addrspace(1) %%out, i32 %%id", rowBytes)
	g.line("  %%row3 = getelementptr [%d x i8], ptr addrspace(3) @lds, i32 %%id", rowBytes)
	g.line("  %%row5 = alloca [%d x i8], align 16, addrspace(5)", rowBytes)
	first := g.value("load <%d x i32>, ptr addrspace(1) %%row1, align 16", rowBytes/4)
	g.line("  store <%d x i32> %s, ptr addrspace(5) %%row5, align 16", rowBytes/4, first)
	if isKernel {
		g.line("  store <%d x i32> %s, ptr addrspace(3) %%row3, align 16", rowBytes/4, first)
	}
	for b := range blocks {
		g.line("  %%trips%d = alloca i32, addrspace(5)", b)
		g.line("  store i32 0, ptr addrspace(5) %%trips%d", b)
	}
	g.variables = nil
	for i := range 2 * len(g.palette) * pick(g, 1, 1, 2, 5) {
		v := variable{typ: g.palette[i/2%len(g.palette)], uniform: i%2 == 0}
		v.address, g.uniform = g.value("alloca %v, addrspace(5)", v.typ), v.uniform
		index := fmt.Sprint(i)
		if !v.uniform {
			index = g.value("add i32 %%id, %d", i)
		}
		g.assign(v, g.load(v.typ, 1, g.value("getelementptr <4 x i32>, ptr addrspace(1) %%in, i32 %s", index), 16))
		g.variables = append(g.variables, v)
	}
	g.line("  br label %%b0")
}

func (g *generator) assign(v variable, value string) {
	g.line("  store %v %s, ptr addrspace(5) %s", v.typ, value, v.address)
}

func (g *generator) statement() {
	v := pick(g, g.variables...)
	g.uniform = v.uniform
	switch choice := g.IntN(16); {
	case choice < 2 && v.typ.fillsBytes():
		space, address, align := g.rowAddress(v.typ)
		g.line("  store %v %s, ptr addrspace(%d) %s, align %d", v.typ.asInteger(), g.bitsOf(v.typ, g.expression(v.typ, 1)), space, address, align)
	case choice == 2:
		address := g.value("getelementptr i32, ptr addrspace(1) %%sums, i32 %s", g.index(4))
		g.value(`atomicrmw add ptr addrspace(1) %s, i32 %s syncscope("agent") monotonic`, address, g.expression(i32, 1))
	case choice < 5 && g.callees > 0 && !v.uniform:
		g.assign(v, g.convert(i64, v.typ, g.value("call i64 @f%d(ptr addrspace(1) %%out, ptr addrspace(1) %%in, ptr addrspace(1) %%sums, i64 %s)",
			g.IntN(g.callees), g.expression(i64, 1))))
	default:
		g.assign(v, g.expression(v.typ, 1+g.IntN(3)))
	}
}

// branch ends block b. One edge goes to the next block, so that all are reachable.
func (g *generator) branch(b, blocks int) {
	g.uniform = g.IntN(2) == 0
	forward := func() int { return b + 1 + g.IntN(blocks-b-1) }
	switch g.IntN(8) {
	case 0:
		g.line("  switch i32 %s, label %%b%d [i32 0, label %%b%d i32 1, label %%b%d i32 3, label %%b%d]", g.index(4), b+1, forward(), forward(), forward())
	case 1, 2, 3:
		trips := g.value("add i32 %s, 1", g.value("load i32, ptr addrspace(5) %%trips%d", b))
		g.line("  store i32 %s, ptr addrspace(5) %%trips%d", trips, b)
		again := g.value("icmp ult i32 %s, %s", trips, g.value("add i32 %s, 2", g.index(4)))
		if g.IntN(2) == 0 {
			again = g.value("and i1 %s, %s", again, g.expression(i1, 1))
		}
		g.line("  br i1 %s, label %%b%d, label %%b%d", again, g.IntN(b+1), b+1)
	default:
		targets := []int{b + 1, forward()}
		first := g.IntN(2)
		g.line("  br i1 %s, label %%b%d, label %%b%d", g.expression(i1, g.IntN(3)), targets[first], targets[1-first])
	}
}

// hash mixes the bits of all the variables.
func (g *generator) hash() string {
	hash := "%seed"
	for _, v := range g.variables {
		bits := g.resize(v.typ.asInteger(), i128, g.bitsOf(v.typ, g.read(v)))
		folded := g.value("trunc i128 %s to i64", g.value("xor i128 %s, %s", bits, g.value("lshr i128 %s, 64", bits)))
		hash = g.value("add i64 %s, %s", g.value("call i64 @llvm.fshl(i64 %s, i64 %[1]s, i64 7)", hash), folded)
	}
	return hash
}
