package opt_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/ssatest"
)

// program writes IR as an unoptimising front end does: every variable is an
// alloca, and any block may branch to any other until its fuel runs out.
type program struct {
	*rand.Rand
	strings.Builder
	names   int
	areas   []area
	callees int
	nesting int
}

// area is 32 bytes of memory, aligned to 16.
type area struct{ pointer, ptrType string }

type memoryType struct {
	name string
	size int
}

var memoryTypes = []memoryType{
	{"i32", 4}, {"i32", 4}, {"i32", 4}, {"i8", 1}, {"i16", 2}, {"i64", 8}, {"float", 4}, {"i24", 3}, {"i128", 16},
	{"<2 x i32>", 8}, {"<4 x i8>", 4}, {"<3 x i32>", 12}, {"{i16, i16, i32}", 8}, {"ptr addrspace(1)", 8},
}

func (p *program) line(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

func (p *program) value(format string, args ...any) string {
	p.names++
	name := fmt.Sprintf("%%v%d", p.names)
	p.line("  %s = "+format, append([]any{name}, args...)...)
	return name
}

func (p *program) variable() string { return fmt.Sprintf("%%var%d", p.IntN(3)) }

func (p *program) number() string {
	if p.IntN(5) == 0 {
		return fmt.Sprint(p.IntN(9))
	}
	return p.value("load i32, ptr addrspace(5) %s", p.variable())
}

func (p *program) assign(x string) { p.line("  store i32 %s, ptr addrspace(5) %s", x, p.variable()) }

// address returns the operand of an access to size bytes, and its alignment.
func (p *program) address(size int) (string, int) {
	a := p.areas[p.IntN(len(p.areas))]
	align := 1 << p.IntN(4)
	if p.IntN(3) != 0 {
		align = min(4, size&-size)
	}
	pointer, room := a.pointer, 32-size
	switch other := p.areas[p.IntN(len(p.areas))]; p.IntN(12) {
	case 0:
		if other.ptrType == a.ptrType {
			cond := p.value("icmp ult i32 %s, %s", p.number(), p.number())
			pointer = p.value("select i1 %s, %s %s, %[3]s %[5]s", cond, a.ptrType, pointer, other.pointer)
		}
	case 1:
		p.line("  store %s %s, ptr addrspace(5) %%pointer", a.ptrType, pointer)
		pointer = p.value("load %s, ptr addrspace(5) %%pointer", a.ptrType)
	case 2: // a sum of uniform and other terms that comes to zero
		id := p.value("zext i32 %s to i64", p.value("call i32 @llvm.amdgcn.workitem.id.x()"))
		x := p.value("zext i32 %%x to i64")
		sum := p.value("add i64 %s, %s", p.value("add i64 %s, %s", id, x), p.value("sub i64 %d, %s", -ssatest.WorkItem, x))
		pointer = p.value("getelementptr [%d x i32], %s %s, i64 %s", 1+p.IntN(3), a.ptrType, pointer, sum)
	}
	if p.IntN(4) == 0 && room >= align+1 {
		index := p.value("and i32 %s, 1", p.number())
		if room -= align; room >= align && p.IntN(2) == 0 {
			index, room = p.value("add nuw nsw i32 %s, 1", index), room-align
		}
		pointer = p.value("getelementptr inbounds [%d x i8], %s %s, i32 %s", align, a.ptrType, pointer, index)
	}
	pointer = p.value("getelementptr inbounds i8, %s %s, i32 %d", a.ptrType, pointer, p.IntN(room/align+1)*align)
	return a.ptrType + " " + pointer, align
}

func (p *program) statement() {
	t := memoryTypes[p.IntN(len(memoryTypes))]
	switch p.IntN(12) {
	case 0, 1:
		from, align := p.address(t.size)
		x := p.value("load %s, %s, align %d", t.name, from, align)
		to, align := p.address(t.size)
		p.line("  store %s %s, %s, align %d", t.name, x, to, align)
	case 2, 3:
		from, align := p.address(4)
		p.assign(p.value("load i32, %s, align %d", from, align))
	case 4:
		to, align := p.address(4)
		p.line("  store i32 %s, %s, align %d", p.number(), to, align)
	case 8:
		p.countedLoop()
	case 5:
		p.neighbours()
	case 6:
		size := p.IntN(20)
		to, _ := p.address(max(1, size))
		if from, _ := p.address(max(1, size)); p.IntN(3) != 0 {
			p.line("  call void @llvm.memmove(%s, %s, i32 %d, i1 false)", to, from, size)
		} else {
			p.line("  call void @llvm.memset(%s, i8 %s, i32 %d, i1 false)", to, p.value("trunc i32 %s to i8", p.number()), size)
		}
	case 7:
		if p.callees > 0 {
			a := p.areas[p.IntN(len(p.areas))]
			if a.ptrType != "ptr" {
				a.pointer = p.value("addrspacecast %s %s to ptr", a.ptrType, a.pointer)
			}
			p.assign(p.value("call i32 @f%d(ptr %s, i32 %s)", p.IntN(p.callees), a.pointer, p.number()))
		}
	default:
		p.assign(p.value("%s i32 %s, %s", []string{"add", "xor", "mul", "sub"}[p.IntN(4)], p.number(), p.number()))
	}
}

// neighbours writes a run of accesses that could merge, with others among them.
func (p *program) neighbours() {
	size := 1 << p.IntN(3)
	base, align := p.address(4 * size)
	ptrType := base[:strings.LastIndexByte(base, ' ')]
	store := p.IntN(2) == 0
	for _, i := range p.Perm(4) {
		at := p.value("getelementptr inbounds i8, %s, i32 %d", base, i*size)
		offset := align | i*size
		if store {
			wide := p.value("zext i32 %s to i64", p.number())
			p.line("  store i%d %s, %s %s, align %d", 8*size, p.value("trunc i64 %s to i%d", wide, 8*size), ptrType, at, offset&-offset)
		} else {
			x := p.value("load i%d, %s %s, align %d", 8*size, ptrType, at, offset&-offset)
			p.assign(p.value("trunc i64 %s to i32", p.value("%cext i%d %s to i64", "sz"[p.IntN(2)], 8*size, x)))
		}
		if p.IntN(6) == 0 {
			p.statement()
		}
	}
}

// countedLoop writes a for loop that walks memory, with a test like a && b and perhaps a break.
func (p *program) countedLoop() {
	if p.nesting == 2 {
		return
	}
	counter, name, a := fmt.Sprintf("%%counter%d", p.nesting), "l"+p.value("add i32 0, 0")[1:], p.areas[p.IntN(len(p.areas))]
	p.nesting++
	first, last := p.IntN(3)-1, fmt.Sprint(p.IntN(4))
	if p.IntN(2) == 0 {
		last = p.value("and i32 %s, 3", p.number())
	}
	shift := p.value("add i32 %s, 1", p.value("and i32 %s, 1", p.number()))
	p.line("  store i32 %d, ptr addrspace(5) %s\n  br label %%%s.test\n%[3]s.test:", first, counter, name)
	i := p.value("load i32, ptr addrspace(5) %s", counter)
	more := p.value("icmp slt i32 %s, %s", i, last)
	if p.IntN(3) == 0 {
		p.line("  br i1 %s, label %%%s.and, label %%%[2]s.both\n%[2]s.and:", more, name)
		second := p.value("icmp ne i32 %s, 4", p.number())
		p.line("  br label %%%s.both\n%[1]s.both:", name)
		more = p.value("phi i1 [false, %%%s.test], [%s, %%%[2]s.and]", name, second)
	}
	p.line("  br i1 %s, label %%%s.body, label %%%[2]s.end\n%[2]s.body:", more, name)
	index := p.value("mul nsw i32 %s, %s", p.value("add nsw i32 %s, %s", i, shift), p.value("sub i32 3, %s", shift))
	at := p.value("getelementptr inbounds i32, %s %s, i64 %s", a.ptrType, a.pointer, p.value("sext i32 %s to i64", index))
	p.assign(p.value("add i32 %s, %s", p.number(), p.value("load i32, %s %s", a.ptrType, at)))
	for range p.IntN(3) {
		p.statement()
	}
	target := []string{"end", "next", "next"}[p.IntN(3)]
	p.line("  br i1 %s, label %%%s.%s, label %%%[2]s.next\n%[2]s.next:", p.value("icmp eq i32 %s, 2", p.number()), name, target)
	p.line("  store i32 %s, ptr addrspace(5) %s\n  br label %%%s.test\n%[3]s.end:", p.value("add nsw i32 %s, 1", i), counter, name)
	p.nesting--
}

func (p *program) body(result string) {
	p.line("  %%fuel = alloca i32, addrspace(5)\n  store i32 5, ptr addrspace(5) %%fuel")
	p.line("  %%pointer = alloca i64, addrspace(5)\n  %%counter0 = alloca i32, addrspace(5)\n  %%counter1 = alloca i32, addrspace(5)")
	for i := range 3 {
		p.line("  %%var%d = alloca i32, addrspace(5)\n  store i32 %%x, ptr addrspace(5) %%var%[1]d", i)
	}
	for range 1 + p.IntN(2) {
		a := area{p.value("alloca [8 x i32], align 16, addrspace(5)"), "ptr addrspace(5)"}
		p.line("  call void @llvm.memset(ptr addrspace(5) %s, i8 %d, i32 32, i1 false)", a.pointer, p.IntN(100))
		p.areas = append(p.areas, a)
	}
	blocks := 1 + p.IntN(6)
	p.line("  br label %%b0")
	for b := range blocks {
		p.line("b%d:", b)
		for range p.IntN(4) {
			p.statement()
		}
		cond, target := p.value("icmp ult i32 %s, %s", p.number(), p.number()), p.IntN(blocks+1)
		if target <= b {
			fuel := p.value("add i32 %s, -1", p.value("load i32, ptr addrspace(5) %%fuel"))
			p.line("  store i32 %s, ptr addrspace(5) %%fuel", fuel)
			cond = p.value("and i1 %s, %s", cond, p.value("icmp sgt i32 %s, 0", fuel))
		}
		p.line("  br i1 %s, label %%b%d, label %%b%d", cond, target, b+1+p.IntN(min(2, blocks-b)))
	}
	p.line("b%d:", blocks)
	for _, a := range p.areas[1:] {
		for i := range 4 {
			part := p.value("load i64, %s %s", a.ptrType, p.value("getelementptr i64, %s %s, i32 %d", a.ptrType, a.pointer, i))
			to := p.value("getelementptr i64, %s %s, i32 %d", p.areas[0].ptrType, p.areas[0].pointer, i)
			sum := p.value("add i64 %s, %s", part, p.value("load i64, %s %s", p.areas[0].ptrType, to))
			p.line("  store i64 %s, %s %s", sum, p.areas[0].ptrType, to)
		}
	}
	p.line(result+"\n}", p.value("add i32 %s, %s", p.number(), p.number()))
}

func randomProgram(rng *rand.Rand) string {
	p := program{Rand: rng}
	p.line("@lds = internal addrspace(3) global [8 x i32] undef, align 16")
	p.line("declare i32 @llvm.amdgcn.workitem.id.x()")
	p.line("declare void @llvm.memset(ptr, i8, i32, i1)\ndeclare void @llvm.memmove(ptr, ptr, i32, i1)")
	for n := rng.IntN(3); p.callees < n; p.callees++ {
		p.areas = []area{{"%p", "ptr"}}
		p.line("define internal i32 @f%d(ptr %%p, i32 %%x) alwaysinline {", p.callees)
		p.body("  ret i32 %s")
	}
	p.areas = []area{{"%a", "ptr addrspace(1)"}, {"%b", "ptr"}, {"%c", "ptr addrspace(1)"}, {"@lds", "ptr addrspace(3)"}}
	p.line("define amdgpu_kernel void @k(ptr addrspace(1) %%a, ptr %%b, ptr addrspace(1) noalias %%c, i32 %%x) {")
	p.body("  store i32 %s, ptr addrspace(1) %%c\n  ret void")
	return p.String()
}

// memoryAfter runs the kernel, whose first two pointers overlap, and returns what it leaves outside its stack.
func memoryAfter(code ssa.Legal, x uint64) (map[ssatest.Address]byte, error) {
	arguments := [...]uint64{0x1000, 0x1010, 0x2000, x}
	m := ssatest.Machine{Initial: func(a ssatest.Address) byte {
		if i := a.At - ssatest.KernargAddress; i < 32 {
			return byte(arguments[i/8] >> (i % 8 * 8))
		}
		return byte(a.At*37 + a.At>>8)
	}}
	_, err := m.Run(code.Body)
	maps.DeleteFunc(m.Written, func(a ssatest.Address, _ byte) bool { return a.Space == ssa.Private })
	return m.Written, err
}

func TestOptimisingKeepsBehaviour(t *testing.T) {
	var plain, optimising opt.Workspace
	for seed := range *opt.Seeds {
		rng := rand.New(rand.NewPCG(seed, 2))
		text, processor := randomProgram(rng), []string{"gfx900", "gfx1100", "gfx803"}[seed%3]
		m := parse(t, text)
		run := func(w *opt.Workspace, optimize bool) map[ssatest.Address]byte {
			p := plan(t, m, optimize)
			code, err := compile(w, p, &p.Funcs[0], processor)
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
			memory, err := memoryAfter(code, seed%11)
			if err != nil {
				t.Fatalf("seed %d, optimize %v: %v\n%s\n%s", seed, optimize, err, text, m.PrintLegal(&code))
			}
			return memory
		}
		if !maps.Equal(run(&plain, false), run(&optimising, true)) {
			t.Fatalf("seed %d: the results differ\n%s", seed, text)
		}
	}
}

// BenchmarkUnoptimised takes front-end output, the costliest kind, through the plan and every pass.
func BenchmarkUnoptimised(b *testing.B) {
	var modules []*ssa.Module
	instructions := 0
	for seed := range uint64(50) {
		m := parse(b, randomProgram(rand.New(rand.NewPCG(seed, 2))))
		modules = append(modules, m)
		for _, g := range m.Symbols {
			if g.Func != nil {
				instructions += len(g.Func.Insts)
			}
		}
	}
	var w opt.Workspace
	to := target("gfx900")
	b.ReportAllocs()
	for b.Loop() {
		for _, m := range modules {
			p := plan(b, m, true)
			if _, err := w.Run(p, &p.Funcs[0], to); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instructions), "ns/instruction")
}
