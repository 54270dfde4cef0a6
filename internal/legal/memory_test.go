package legal_test

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
)

var (
	memoryChips = []string{"tahiti", "gfx803", "gfx1100"}
	// spaces gives where the evaluator keeps address 0 of each.
	spaces = map[int]uint64{1: 0, 3: localAperture << 32, 5: privateAperture << 32}
)

func (p *program) fill(base uint64, n int) []byte {
	for i := range n {
		p.memory[base+uint64(i)] = byte(p.random.Uint32())
	}
	return p.bytes(base, n)
}

func (p *program) bytes(base uint64, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = p.memory[base+uint64(i)]
	}
	return data
}

func (p *program) expectMemory(base uint64, want []byte) {
	p.t.Helper()
	if got := p.bytes(base, len(want)); !bytes.Equal(got, want) {
		p.t.Fatalf("memory holds\n%x, want\n%x\n%s", got, want, p.text)
	}
}

// dataTypes have no padding.
var dataTypes = map[string]int{
	"i8": 1, "i16": 2, "i24": 3, "half": 2, "bfloat": 2, "float": 4, "i40": 5, "double": 8, "i96": 12, "i136": 17,
	"<3 x i8>": 3, "<7 x i8>": 7, "<3 x half>": 6, "<4 x i16>": 8, "<3 x bfloat>": 6, "<3 x float>": 12, "<16 x i32>": 64,
	"<3 x double>": 24, "<8 x i1>": 1, "<8 x i5>": 5, "<3 x i24>": 9, "<2 x i48>": 12, "<2 x ptr addrspace(3)>": 8,
	"{i8, i8, i16, float, ptr}": 16, "<{i8, i64, [3 x i16], {}}>": 15, "[40 x i32]": 160,
}

func TestLoadsAndStores(t *testing.T) {
	for _, chip := range memoryChips {
		for typ, size := range dataTypes {
			for space, base := range spaces {
				for _, align := range []int{1, 2, 4, 8, 16} {
					p := compile(t, chip, `define i32 @f(ptr addrspace(%d) %%to, ptr addrspace(%[1]d) %%from) {
						%%x = load %s, ptr addrspace(%[1]d) %%from, align %[3]d
						store %[2]s %%x, ptr addrspace(%[1]d) %%to, align %[3]d
						ret i32 0 }`, space, typ, align)
					want := p.fill(base, 400)
					copy(want[align:], want[224+align:][:size])
					p.call64(uint64(align), uint64(224+align))
					p.expectMemory(base, want)
				}
			}
		}
	}
}

func TestBufferPointers(t *testing.T) {
	for typ, size := range dataTypes {
		p := compile(t, "gfx900", `define i32 @f(ptr addrspace(8) %%resource, i32 %%i) {
			%%to = addrspacecast ptr addrspace(8) %%resource to ptr addrspace(7)
			%%from = getelementptr [2 x i32], ptr addrspace(7) %%to, i32 %%i, i32 1
			%%x = load %s, ptr addrspace(7) %%from, align 4
			store %[1]s %%x, ptr addrspace(7) %%to, align 4
			ret i32 0 }`, typ)
		want := p.fill(1000, 400)
		copy(want, want[204:][:size])
		p.call64(1000, 25)
		p.expectMemory(1000, want)
	}
}

func TestAccessesStayWide(t *testing.T) {
	for _, c := range []struct {
		chip, typ          string
		space, align, want int
	}{
		{"gfx900", "<16 x float>", 1, 4, 4}, {"gfx900", "<16 x float>", 4, 4, 1}, {"gfx900", "<16 x i8>", 1, 1, 1},
		{"gfx900", "<3 x i32>", 1, 4, 1}, {"tahiti", "<3 x i32>", 1, 4, 2}, {"gfx900", "<4 x i32>", 3, 4, 2},
		{"gfx900", "<4 x i32>", 5, 16, 4}, {"gfx1100", "<4 x i32>", 5, 4, 1}, {"gfx803", "i64", 0, 8, 2},
	} {
		p := compile(t, c.chip, "define %s @f(ptr addrspace(%d) %%p) {\n%%x = load %[1]s, ptr addrspace(%[2]d) %%p, align %d\nret %[1]s %%x\n}", c.typ, c.space, c.align)
		if got := p.count(ssa.Load); got != c.want {
			t.Errorf("%d loads, want %d\n%s", got, c.want, p.text)
		}
	}
}

// A value of each type goes through a kernel's arguments, a phi, the stack
// part of a call's arguments, the registers of another's, and their results.
func TestCallsAndKernelArguments(t *testing.T) {
	for _, chip := range memoryChips {
		for typ, size := range dataTypes {
			if chip == "tahiti" && (strings.Contains(typ, "half") || strings.Contains(typ, "bfloat")) {
				continue // converted on the way, so a NaN changes
			}
			p := compile(t, chip, "%s", strings.ReplaceAll(`
				define T @inner(i32 inreg %unused, T inreg %x) { ret T %x }
				define T @outer(<29 x i32> %unused, T %x) {
					%r = call T @inner(i32 inreg 0, T inreg %x)
					ret T %r }
				define amdgpu_kernel void @k(i8 %n, T %x, ptr addrspace(1) %out) {
				entry:
					%zero = icmp eq i8 %n, 0
					br i1 %zero, label %join, label %other
				other:
					%y = call T @outer(<29 x i32> poison, T %x)
					br label %join
				join:
					%z = phi T [zeroinitializer, %entry], [%y, %other]
					store T %z, ptr addrspace(1) %out
					ret void }`, "T", typ))
			offsets := configFor(p.module, p.module.Symbols[p.main].Func, p.caps).ArgOffsets
			segment, want := p.fill(kernargBase, 256), p.fill(0, 256)
			p.write(kernargBase, 1, 1)
			p.write(kernargBase+uint64(offsets[2]), 8, 0, 0)
			copy(want, segment[offsets[1]:][:size])
			p.run(p.main, nil)
			p.expectMemory(0, want)
		}
	}
}

func TestByValue(t *testing.T) {
	p := compile(t, "gfx900", `
		define i32 @callee(ptr addrspace(5) byval([3 x i8]) align 1 %%a, ptr addrspace(5) byval({i64, i32}) align 16 %%b) {
			%%x = load i24, ptr addrspace(5) %%a, align 1
			%%field = getelementptr inbounds {i64, i32}, ptr addrspace(5) %%b, i32 0, i32 1
			%%y = load i32, ptr addrspace(5) %%field
			store i32 0, ptr addrspace(5) %%field
			%%wide = zext i24 %%x to i32
			%%r = add i32 %%wide, %%y
			ret i32 %%r }
		define i32 @f(ptr addrspace(5) %%p) {
			%%r = call i32 @callee(ptr addrspace(5) byval([3 x i8]) align 1 %%p, ptr addrspace(5) byval({i64, i32}) align 16 %%p)
			ret i32 %%r }`)
	p.write(spaces[5], 12, 0x11223344, 0, 5)
	before := p.bytes(spaces[5], 16)
	if got := p.call64(0); got != 0x223349 || p.funcs[p.main].Calls[0].StackBytes != 32 {
		t.Errorf("got %#x, with %d bytes of arguments", got, p.funcs[p.main].Calls[0].StackBytes)
	}
	p.expectMemory(spaces[5], before)
}

// The slots are those in which llc-22 passes these arguments.
func TestArgumentSlots(t *testing.T) {
	for _, c := range []struct{ chip, params, want string }{
		{"gfx900", "<3 x i16> poison, <3 x i8> poison, i65 poison", "v0 v1 v2 v3 v4 v5 v6 v7"},
		{"bonaire", "<3 x i16> poison", "v0 v1 v2"},
		{"gfx900", "<30 x i32> poison, i64 poison, i8 poison", "v30 m0 m4"},
		{"gfx900", "<15 x i32> inreg poison", "s28 s29 v0"},
		{"gfx1100", "i32 poison, <5 x i32> inreg poison", "v0 s0 s1 s2 s3 s16"},
	} {
		p := compile(t, c.chip, "define void @f(ptr %%g) {\ncall void %%g(%s)\nret void\n}", c.params)
		got := ""
		for _, slot := range p.funcs[p.main].Calls[0].ArgSlots {
			got += fmt.Sprintf(" %c%d", "vsm"[slot.Kind()], slot.N())
		}
		if !strings.HasSuffix(got, " "+c.want) {
			t.Errorf("%s on %s: got%s, want it to end in %s", c.params, c.chip, got, c.want)
		}
	}
}

func TestMemoryFunctions(t *testing.T) {
	for _, chip := range chips {
		for space, base := range spaces {
			for _, name := range []string{"memcpy", "memmove", "memset"} {
				for _, length := range []int{0, 1, 7, 16, 100, 256, 301} {
					for i := range 4 {
						align, from, to := choose(i%2 == 0, 1, 4), 400, choose(name == "memmove", 400+4*(length%3-1), 12)
						source := fmt.Sprintf("p%d.i64(ptr addrspace(%[1]d) align %d %%to, i8 %%byte", space, align)
						if name != "memset" {
							source = fmt.Sprintf("p%d.p%[1]d.i64(ptr addrspace(%[1]d) align %d %%to, ptr addrspace(%[1]d) align %d %%from", space, align)
						}
						p := compile(t, chip, `define i32 @f(ptr addrspace(%d) %%to, ptr addrspace(%[1]d) %%from, i64 %%n, i8 %%byte) {
							call void @llvm.%s.%s, i64 %s, i1 false)
							ret i32 0 }`, space, name, source, choose(i < 2, "%n", fmt.Sprint(length)))
						want := p.fill(base, 720)
						copy(want[to:], choose(name == "memset", bytes.Repeat([]byte{0xa5}, length), want[from:from+length]))
						p.call64(uint64(to), uint64(from), uint64(length), 0xa5)
						p.expectMemory(base, want)
					}
				}
			}
		}
	}
}

func TestAddresses(t *testing.T) {
	const flat, local = "ptr", "ptr addrspace(3)"
	for _, c := range []struct {
		pointer, code string
		p, i, want    uint64
	}{
		{flat, "%q = getelementptr {i8, [5 x i16]}, ptr %p, i32 %i, i32 1, i64 3", 1000, 1<<32 - 2, 1000 - 24 + 2 + 6},
		{flat, "%j = add nsw i32 %i, 3\n%k = sext i32 %j to i64\n%q = getelementptr i32, ptr %p, i64 %k", 1000, 1<<32 - 5, 992},
		{flat, "%j = add i32 %i, 3\n%k = zext i32 %j to i64\n%q = getelementptr i32, ptr %p, i64 %k", 1000, 1<<32 - 1, 1008},
		{flat, "%j = add i32 %i, 1\n%q = getelementptr i8, ptr %p, i32 %j", 1 << 32, 1<<31 - 1, 1 << 31},
		{flat, "%q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)", 1<<40 + 31, 0, 1<<40 + 16},
		{local, "%j = zext i32 %i to i64\n%q = getelementptr <3 x float>, ptr addrspace(3) %p, i64 %j, i8 -1", 64, 2, 92},
		{flat, "%l = inttoptr i32 %i to ptr addrspace(3)\n%q = addrspacecast ptr addrspace(3) %l to ptr", 0, 0, localAperture << 32},
		{flat, "%l = inttoptr i32 %i to ptr addrspace(5)\n%q = addrspacecast ptr addrspace(5) %l to ptr", 0, 1<<32 - 1, 0},
		{local, "%f = inttoptr i32 %i to ptr\n%q = addrspacecast ptr %f to ptr addrspace(3)", 0, 0, 1<<32 - 1},
	} {
		p := compile(t, "gfx900", "define %s @f(%[1]s %%p, i32 %%i) {\n%s\nret %[1]s %%q\n}", c.pointer, c.code)
		if got := p.call64(c.p, c.i); got != c.want {
			t.Errorf("got %#x, want %#x\n%s", got, c.want, p.text)
		}
	}
}

// An offset may join an instruction only if the base is sure to be a valid address.
func TestOffsetPromises(t *testing.T) {
	for code, want := range map[string]bool{
		"getelementptr inbounds {i32, i32}, ptr addrspace(5) %p, i32 %i, i32 1":  true,
		"getelementptr {i32, i32}, ptr addrspace(5) %p, i32 %i, i32 1":           false,
		"getelementptr inbounds [9 x i32], ptr addrspace(5) %p, i32 1, i32 %i":   false,
		"getelementptr inbounds [9 x i32], ptr addrspace(5) %p, i32 1, i32 %low": true,
	} {
		p := compile(t, "gfx803", "define i32 @f(ptr addrspace(5) %%p, i32 %%i) {\n%%low = and i32 %%i, 7\n%%q = %s\n%%x = load i32, ptr addrspace(5) %%q\nret i32 %%x\n}", code)
		f := p.funcs[p.main]
		sum := f.Insts[f.Arg(f.Arg(f.Terminator(ssa.Entry), 0), 0)]
		if sum.Op != ssa.Add || (sum.Flags&(ssa.NUW|ssa.NonNeg) != 0) != want {
			t.Errorf("%s gives\n%s", code, p.module.PrintLegal(&f))
		}
	}
}

func TestAtomics(t *testing.T) {
	ops := map[string]func(o operands) *big.Int{
		"xchg": func(o operands) *big.Int { return o.y },
		"sub":  func(o operands) *big.Int { return z().Sub(o.x, o.y) },
		"nand": func(o operands) *big.Int { return z().Not(z().And(o.x, o.y)) },
		"min":  func(o operands) *big.Int { return choose(o.sx.Cmp(o.sy) < 0, o.x, o.y) },
		"uinc_wrap": func(o operands) *big.Int {
			return choose(o.x.Cmp(o.y) >= 0, z(), z().Add(o.x, number(1)))
		},
		"udec_wrap": func(o operands) *big.Int {
			return choose(o.x.Sign() == 0 || o.x.Cmp(o.y) > 0, o.y, z().Sub(o.x, number(1)))
		},
		"usub_cond": func(o operands) *big.Int { return choose(o.x.Cmp(o.y) >= 0, z().Sub(o.x, o.y), o.x) },
		"cmpxchg":   func(o operands) *big.Int { return choose(o.x.Cmp(number(1)) == 0, o.y, o.x) },
	}
	for name, op := range ops {
		for _, n := range []int{8, 16, 32, 64} {
			for _, space := range []int{1, 5} {
				code := "%old = atomicrmw " + name + " P %p, T %y seq_cst"
				if name == "cmpxchg" {
					code = "%pair = cmpxchg P %p, T 1, T %y seq_cst seq_cst\n%old = extractvalue {T, i1} %pair, 0"
				}
				p := compile(t, "gfx900", "%s", strings.NewReplacer("T", fmt.Sprint("i", n), "P", fmt.Sprintf("ptr addrspace(%d)", space)).
					Replace("define T @f(P %p, T %y) {\n"+code+"\nret T %old\n}"))
				for i := range 16 {
					x, y, base, at := choose(i%3 == 0, number(1), p.integer(n)), p.integer(n), spaces[space], i*n/8%8
					put := func(x *big.Int) {
						p.write(base+uint64(at), n/8, uint32(wrap(x, 32).Uint64()), uint32(wrap(x, 64).Uint64()>>32))
					}
					// Another thread gets in between the load and the first swap.
					p.fill(base, 8)
					put(op(operands{n, x, y, signed(x, n), signed(y, n)}))
					want := p.bytes(base, 8)
					put(choose(p.count(ssa.CmpXchg) != 0, p.integer(n), x))
					p.meddler = func() { put(x); p.meddler = nil }
					if got := p.call(number(at), y); got.Cmp(x) != 0 {
						t.Fatalf("got %#x, want %#x\n%s", got, x, p.text)
					}
					p.expectMemory(base, want)
				}
			}
		}
	}
}

// Which atomics are instructions is as in LLVM 22.
func TestNativeAtomics(t *testing.T) {
	const agent, coarse, local = ` syncscope("agent") monotonic`, ", !amdgpu.no.fine.grained.memory !0", ", !amdgpu.no.remote.memory !0"
	const fadd, umax = "fadd ptr addrspace(1) null, float 1.0", "umax ptr addrspace(1) null, i32 1"
	for _, c := range []struct {
		chip, code string
		want       bool
	}{
		{"gfx900", umax + agent, false}, {"gfx900", umax + agent + local, true}, {"gfx942", umax + agent, true},
		{"gfx942", umax + " monotonic", false}, {"gfx900", fadd + agent + coarse, false}, {"gfx942", fadd + agent, true},
		{"gfx942", fadd + " monotonic", false}, {"gfx942", fadd + " monotonic" + local, true},
		{"gfx1100", fadd + agent + local, false}, {"gfx1100", fadd + agent + coarse, true},
		{"gfx90a", fadd + agent + coarse, false}, {"gfx90a", fadd + agent + coarse + ", !amdgpu.ignore.denormal.mode !0", true},
		{"gfx803", "fadd ptr addrspace(3) null, float 1.0 monotonic", true},
		{"gfx942", "fadd ptr addrspace(1) null, <2 x half> zeroinitializer" + agent, true},
		{"gfx942", "fmax ptr addrspace(1) null, bfloat 1.0" + agent, false},
	} {
		p := compile(t, c.chip, "define void @f() {\n%%x = atomicrmw %s\nret void\n}\n!0 = !{}", c.code)
		if got := p.count(ssa.AtomicRMW) == 1; got != c.want {
			t.Errorf("native is %v\n%s", got, p.text)
		}
	}
}

func TestFrame(t *testing.T) {
	p := compile(t, "gfx900", `define i32 @f() {
		%%a = alloca i8, addrspace(5)
		%%b = alloca i64, i32 3, align 32, addrspace(5)
		%%x = ptrtoint ptr addrspace(5) %%a to i32
		%%y = ptrtoint ptr addrspace(5) %%b to i32
		%%r = sub i32 %%y, %%x
		ret i32 %%r }`)
	if f := p.funcs[p.main]; p.call64() != 32 || f.FrameSize != 56 || f.FrameAlign != 32 {
		t.Errorf("got\n%s", p.module.PrintLegal(&f))
	}
}
