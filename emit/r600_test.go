package emit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// r600Compute has the chips that run kernels: with and without the stack's erratum, with short waves, and with four slots.
var r600Compute = []string{"cypress", "cedar", "barts", "cayman"}

func r600(chip string) build { return build{triple: "r600--", chip: chip} }

func TestR600ControlFlow(t *testing.T) {
	const items = 70
	for seed := range uint32(400) {
		r := rand.New(rand.NewPCG(uint64(seed), 6))
		m, b := newMaze(r), r600(r600Compute[r.IntN(len(r600Compute))])
		text := m.ir([]string{mazeKernel, mazeCallee}[r.IntN(2)])
		got, want := make([]uint32, items), make([]uint32, items)
		launch(t, b.compile(t, text), items, items, sim.Slice(got), sim.Value(seed))
		for id := range want {
			want[id] = m.walk(uint32(id), seed)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d on %s: (-want +got)\n%s\n%s", seed, b.chip, diff, text)
		}
	}
}

// mixer writes a random loop over i64 values, whose result depends on nothing that a chip may choose.
type mixer struct {
	irWriter
	r    *rand.Rand
	live []string
}

const mixerWords = 16 // of memory of each kind, for each work-item

func (m *mixer) one(options ...string) string { return options[m.r.IntN(len(options))] }

// operand returns a recent value or a constant, of an integer type.
func (m *mixer) operand(t string) string {
	if m.r.IntN(5) == 0 {
		return m.one("0", "1", "-1", "5", "31", "-128", "100")
	}
	return m.as(m.live[len(m.live)-1-m.r.IntN(min(len(m.live), 10))], "i64", t)
}

func (m *mixer) as(v, from, to string) string {
	switch from {
	case to:
		return v
	case "i64":
		return m.value("trunc i64 %s to %s", v, to)
	}
	return m.value("%s %s %s to i64", m.one("zext", "sext"), from, v)
}

// pointer returns a pointer, aligned to size, into one of the work-item's arrays.
func (m *mixer) pointer(array string, size int) string {
	offset := m.value("and i32 %s, %d", m.operand("i32"), 4*mixerWords-size)
	return array[:strings.Index(array, ")")+2] + m.value("getelementptr inbounds i8, %s, i32 %s", array, offset)
}

func (m *mixer) step() {
	const global, local, private, table = "ptr addrspace(1) %global", "ptr addrspace(3) %local", "ptr addrspace(5) %private", "ptr addrspace(4) @table"
	size := 1 << m.r.IntN(4)
	t := fmt.Sprint("i", 8*size)
	x, y := m.operand(t), m.operand(t)
	float := func() string { return m.value("sitofp i16 %s to float", m.operand("i16")) }
	var v string
	switch m.r.IntN(12) {
	case 0, 1, 2:
		v = m.value("%s %s %s, %s", m.one("add", "sub", "mul", "and", "or", "xor"), t, x, y)
	case 3:
		v = m.value("%s %s %s, %s", m.one("shl", "lshr", "ashr"), t, x, m.value("and %s %s, %d", t, y, 8*size-1))
	case 4:
		divisor := m.value("or %s %s, 1", t, m.value("lshr %s %s, 1", t, y))
		v = m.value("%s %s %s, %s", m.one("udiv", "urem", "sdiv", "srem"), t, x, divisor)
	case 5:
		cond := m.value("icmp %s %s %s, %s", m.one("eq", "ne", "ult", "uge", "slt", "sle", "sgt"), t, x, y)
		v = m.value("select i1 %s, %s %s, %[2]s %[4]s", cond, t, m.operand(t), m.operand(t))
	case 6:
		v = m.value(m.one("call %[1]s @llvm.fshl.%[1]s(%[1]s %s, %[1]s %[3]s, %[1]s %[2]s)", "call %[1]s @llvm.sadd.sat.%[1]s(%[1]s %s, %[1]s %[3]s)",
			"call %[1]s @llvm.ctlz.%[1]s(%[1]s %s, i1 false)", "call %[1]s @llvm.ctpop.%[1]s(%[1]s %s)", "call %[1]s @llvm.bitreverse.%[1]s(%[1]s %s)"), t, x, y)
	case 7:
		a := m.value("%s float %s, %s", m.one("fsub", "fmul", "frem"), m.value("fneg float %s", float()), m.value("fadd float %s, 0.5", float()))
		b := m.value("%s %s %s to float", m.one("sitofp", "uitofp"), t, x)
		cond := m.value("fcmp %s float %s, %s", m.one("olt", "ugt", "one", "oge"), m.value("call float @llvm.fabs.f32(float %s)", a), b)
		v = m.value("call %s @llvm.fptosi.sat.%[1]s.f32(float %s)", t, m.value("select i1 %s, float %s, float %s", cond, a, b))
	case 8:
		m.line("  store volatile %s %s, %s", t, x, m.pointer(m.one(global, local, private), size))
		return
	case 9:
		v = m.value("load volatile %s, %s", t, m.pointer(m.one(global, local, private, table), size))
	case 10:
		vector := m.value("load volatile <4 x i32>, %s", m.pointer(m.one(global, private, table), 16))
		vector = m.value("shufflevector <4 x i32> %s, <4 x i32> splat (i32 7), <4 x i32> <i32 %s>", vector, m.one("0, i32 1, i32 2, i32 3", "3, i32 3, i32 4, i32 0"))
		m.line("  store volatile <4 x i32> %s, %s", vector, m.pointer(m.one(global, local, private), 16))
		return
	default:
		size = min(size, 4)
		t = fmt.Sprint("i", 8*size)
		op := m.one("xchg", "add", "sub", "nand", "xor", "min", "umax", "uinc_wrap", "udec_wrap")
		v = m.value("atomicrmw %s %s, %s %s monotonic", op, m.pointer(m.one(global, local), size), t, m.operand(t))
	}
	m.live = append(m.live, m.as(v, t, "i64"))
}

func mixerKernel(seed uint64) string {
	m := mixer{r: rand.New(rand.NewPCG(seed, 7)), live: []string{"%a", "%b", "%c"}}
	m.line(`@table = internal addrspace(4) constant [64 x i8] c"%s", align 16
@shared = internal addrspace(3) global [64 x [%d x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %%out, i8 %%turns, i64 %%seed) {
entry:
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%global = getelementptr inbounds [%[2]d x i32], ptr addrspace(1) %%out, i32 %%id
  %%local = getelementptr inbounds [%[2]d x i32], ptr addrspace(3) @shared, i32 %%id
  %%private = alloca [%[2]d x i32], align 16, addrspace(5)
  store [%[2]d x i32] zeroinitializer, ptr addrspace(5) %%private
  store [%[2]d x i32] zeroinitializer, ptr addrspace(3) %%local
  %%wide = zext i32 %%id to i64
  %%first = mul i64 %%wide, %%seed
  br label %%loop
loop:
  %%a = phi i64 [%%first, %%entry], [%%sum, %%loop]
  %%b = phi i64 [%%seed, %%entry], [%%c, %%loop]
  %%c = phi i64 [%%wide, %%entry], [%%b, %%loop]
  %%turn = phi i8 [%%turns, %%entry], [%%left, %%loop]`, strings.Repeat("Sphinx of black quartz, judge my vow!", 2)[:64], mixerWords)
	for range 5 + m.r.IntN(60) {
		m.step()
	}
	sum := "0"
	for _, v := range m.live {
		sum = m.value("add i64 %s, %s", m.value("mul i64 %s, 3", sum), v)
	}
	m.line(`  %%sum = xor i64 %s, %%first
  %%left = sub i8 %%turn, 1
  %%again = icmp ne i8 %%turn, 0
  br i1 %%again, label %%loop, label %%done
done:
  %%result = add i64 %%sum, %%b
  store i64 %%result, ptr addrspace(1) %%global
  ret void
}`, sum)
	return m.String()
}

func TestR600AgreesWithGCN(t *testing.T) {
	const items = 8
	for seed := range uint64(150) {
		text := mixerKernel(seed)
		run := func(b build) []uint32 {
			out := make([]uint32, items*mixerWords)
			launch(t, b.compile(t, text), items, items, sim.Slice(out), sim.Value(uint8(2)), sim.Value(0x9e3779b97f4a7c15*(seed+1)))
			return out
		}
		chip := r600Compute[seed%uint64(len(r600Compute))]
		if diff := cmp.Diff(run(build{chip: "gfx900"}), run(r600(chip))); diff != "" {
			t.Fatalf("seed %d: (-gfx900 +%s)\n%s\n%s", seed, chip, diff, text)
		}
	}
}

// The arms are too long to become selects.
func TestR600Predication(t *testing.T) {
	const items, steps = 70, 4
	var w irWriter
	w.line(`define amdgpu_kernel void @k(ptr addrspace(1) %%out, i32 %%n) {
  %%id = call i32 @llvm.r600.read.tidig.x()
  %%low = icmp ult i32 %%id, 37
  br i1 %%low, label %%add, label %%sub`)
	var results [2]string
	for arm, op := range []string{"add", "sub"} {
		w.line("%s:", op)
		var terms []string
		for i := range steps {
			terms = append(terms, w.value("xor i32 %s, %%n", w.value("%s i32 %%id, %d", op, i+2)))
		}
		for len(terms) > 1 {
			terms = append(terms[2:], w.value("add i32 %s, %s", terms[0], terms[1]))
		}
		results[arm] = terms[0]
		w.line("  br label %%done")
	}
	w.line(`done:
  %%r = phi i32 [%s, %%add], [%s, %%sub]
  %%at = getelementptr i32, ptr addrspace(1) %%out, i32 %%id
  store i32 %%r, ptr addrspace(1) %%at
  ret void
}`, results[0], results[1])
	want := make([]uint32, items)
	for id := range want {
		for i := 2; i < steps+2; i++ {
			if id < 37 {
				want[id] += uint32(id+i) ^ 0x55
			} else {
				want[id] += uint32(id-i) ^ 0x55
			}
		}
	}
	for _, chip := range r600Compute {
		obj, got := r600(chip).compile(t, w.String()), make([]uint32, items)
		launch(t, obj, items, items, sim.Slice(got), sim.Value(uint32(0x55)))
		if text := string(obj.Assembly()); !slices.Equal(got, want) || !strings.Contains(text, "PRED_SET") || strings.Contains(text, "JUMP") {
			t.Errorf("%s: got %v, want %v, with a predicate and no jump\n%s", chip, got, want, text)
		}
	}
}

func TestR600Barrier(t *testing.T) {
	const items = 200
	for _, chip := range r600Compute {
		obj := r600(chip).compile(t, `
@shared = internal addrspace(3) global [200 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.r600.group.barrier()
  %last = sub i32 %size, 1
  %other = sub i32 %last, %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %value = load i32, ptr addrspace(3) %theirs
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %at
  ret void
}`)
		got := make([]uint32, items)
		launch(t, obj, items, items, sim.Slice(got))
		for id, value := range got {
			if int(value) != items-1-id {
				t.Fatalf("%s: work-item %d read %d", chip, id, value)
			}
		}
		if k := obj.Kernel("k"); k.LDS != 800 || k.VGPRs == 0 || k.Args[0].Offset != 36 {
			t.Errorf("%s: %+v", chip, k)
		}
	}
}

func TestR600Lowering(t *testing.T) {
	with := func(d driver) build {
		b := r600("cypress")
		b.Lowering = func(l lower.Lowering) lower.Lowering { d.Lowering = l; return d }
		return b
	}
	got := make([]uint32, 2)
	fixed := with(driver{inputs: map[abi.Preload]abi.Placement{abi.WorkgroupIDX: {Kind: abi.Known, Value: 7}}})
	if launch(t, fixed.compile(t, groupKernel), 2, 2, sim.Slice(got), sim.Value(uint32(30))); !slices.Equal(got, []uint32{7030, 7031}) {
		t.Errorf("got %v", got)
	}
	if _, err := with(driver{forced: abi.Preloads(0).With(abi.QueuePtr)}).try(groupKernel); err == nil {
		t.Error("a queue pointer was forced on")
	}
}

func TestR600ImageArguments(t *testing.T) {
	obj := r600("juniper").compile(t, `
define amdgpu_kernel void @k(ptr addrspace(1) %first, ptr addrspace(1) %written, ptr addrspace(1) %second, ptr addrspace(1) %out) {
  %size = call [3 x i32] @llvm.OpenCL.image.get.size.2d(ptr addrspace(1) %written)
  %format = call [2 x i32] @llvm.OpenCL.image.get.format.3d(ptr addrspace(1) %second)
  %id = call i32 @llvm.OpenCL.image.get.resource.id.3d(ptr addrspace(1) %second)
  %a = insertvalue {[3 x i32], [2 x i32], i32} poison, [3 x i32] %size, 0
  %b = insertvalue {[3 x i32], [2 x i32], i32} %a, [2 x i32] %format, 1
  %c = insertvalue {[3 x i32], [2 x i32], i32} %b, i32 %id, 2
  store {[3 x i32], [2 x i32], i32} %c, ptr addrspace(1) %out
  ret void
}
!opencl.kernels = !{!0}
!0 = !{ptr @k, !1, !2, !3, !4, !5}
!1 = !{!"kernel_arg_addr_space", i32 1, i32 1, i32 1, i32 1}
!2 = !{!"kernel_arg_access_qual", !"read_only", !"write_only", !"read_only", !"none"}
!3 = !{!"kernel_arg_type", !"image2d_t", !"image2d_t", !"image3d_t", !"int*"}
!4 = !{!"kernel_arg_base_type", !"image2d_t", !"image2d_t", !"image3d_t", !"int*"}
!5 = !{!"kernel_arg_type_qual", !"", !"", !"", !""}`)
	var args []sim.Arg
	for word := range uint32(3 * (1 + 3 + 2)) {
		args = append(args, sim.Value(word))
	}
	got := make([]uint32, 6)
	if launch(t, obj, 1, 1, append(args, sim.Slice(got))...); !slices.Equal(got, []uint32{7, 8, 9, 16, 17, 1}) {
		t.Errorf("got %v", got)
	}
}

func laneBits(xs ...float32) (words []uint32) {
	for _, x := range xs {
		words = append(words, math.Float32bits(x))
	}
	return words
}

func floatBuffer(skip int, xs ...float32) []byte {
	data := make([]byte, skip)
	for _, w := range laneBits(xs...) {
		data = append(data, byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
	}
	return data
}

func TestR600Texture(t *testing.T) {
	const text = `
define amdgpu_vs void @k(<4 x float> inreg %in) {
  %at = shufflevector <4 x float> %in, <4 x float> zeroinitializer, <4 x i32> <i32 1, i32 4, i32 4, i32 4>
  %texel = call <4 x float> @llvm.r600.txl(<4 x float> %at, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1)
  %both = shufflevector <4 x float> %in, <4 x float> %texel, <4 x i32> <i32 0, i32 4, i32 poison, i32 poison>
  call void @llvm.r600.store.stream.output(<4 x float> %both, i32 8, i32 1, i32 3)
  call void @llvm.r600.store.swizzle(<4 x float> %both, i32 60, i32 1)
  ret void
}`
	for _, chip := range []string{"rv770", "redwood", "cayman"} {
		device, err := sim.Load(r600(chip).compile(t, text).Bytes())
		if err != nil {
			t.Fatal(err)
		}
		image, err := device.Upload(floatBuffer(0, 10, 20, 30, 40)).ImageResource(sim.Image{Size: sim.Dim{4}, Format: "32_FLOAT"})
		if err != nil {
			t.Fatal(err)
		}
		result, err := device.RunShader(context.Background(), "k", sim.Wave{
			Lanes: 0b11, VGPRs: [][]uint32{laneBits(5, 6), laneBits(0.9, 0.3)},
			Textures: [][8]uint32{image}, Samplers: [][4]uint32{device.SamplerResource(sim.Sampler{})},
		})
		if err != nil || len(result.Exports) != 2 || result.Exports[0].Offset != 8 {
			t.Fatalf("%s: %+v, %v", chip, result, err)
		}
		for _, export := range result.Exports {
			if c := export.Channels; !slices.Equal(c[0].Values[:2], laneBits(5, 6)) || !slices.Equal(c[1].Values[:2], laneBits(40, 20)) {
				t.Errorf("%s: %+v", chip, export)
			}
		}
	}
}

func TestR600Shaders(t *testing.T) {
	const text = `
define amdgpu_ps void @k(<4 x float> inreg %in) {
  %x = extractelement <4 x float> %in, i32 0
  %index = fptosi float %x to i32
  %field = lshr i32 %index, 1
  %row = and i32 %field, 1
  %at = getelementptr <4 x float>, ptr addrspace(9) null, i32 %row
  %chosen = load <4 x float>, ptr addrspace(9) %at
  %fixed = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 40)
  %dot = call float @llvm.r600.dot4(<4 x float> %chosen, <4 x float> %fixed)
  %cube = call <4 x float> @llvm.r600.cube(<4 x float> %in)
  %major = extractelement <4 x float> %cube, i32 2
  %sine = call float @llvm.sin.f32(float %x)
  %survives = fsub float 2.5, %x
  call void @llvm.r600.kill(float %survives)
  %a = insertelement <4 x float> <float poison, float poison, float poison, float 1.0>, float %dot, i32 0
  %b = insertelement <4 x float> %a, float %major, i32 1
  %c = insertelement <4 x float> %b, float %sine, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %c, i32 0, i32 0)
  ret void
}`
	wave := sim.Wave{
		Lanes: 0b111, VGPRs: [][]uint32{laneBits(1, 2, 3), laneBits(0, 9, 0), laneBits(0, 0, 0), laneBits(0, 0, 0)},
		Constants: [][]byte{floatBuffer(16*40, 1, 10, 100, 1000), floatBuffer(0, 1, 2, 3, 4, 5, 6, 7, 8)},
	}
	want := [][4]float64{{4321, 2, math.Sin(1), 1}, {8765, 18, math.Sin(2), 1}}
	for _, chip := range []string{"r600", "rv770", "redwood", "cayman"} {
		device, err := sim.Load(r600(chip).compile(t, text).Bytes())
		if err != nil {
			t.Fatal(err)
		}
		result, err := device.RunShader(context.Background(), "k", wave)
		if err != nil || len(result.Exports) != 1 || result.Exports[0].Lanes != 0b011 || !result.Exports[0].Done {
			t.Fatalf("%s: %+v, %v", chip, result, err)
		}
		for lane := range want {
			for c, channel := range result.Exports[0].Channels {
				if got := float64(math.Float32frombits(channel.Values[lane])); math.Abs(got-want[lane][c]) > 1e-5 {
					t.Errorf("%s: channel %d of lane %d is %v, want %v", chip, c, lane, got, want[lane][c])
				}
			}
		}
	}
}

func TestR600Refusals(t *testing.T) {
	const prelude = `@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]
@variable = addrspace(1) global i32 0
define internal i32 @forever(i32 %n) {
  %r = call i32 @forever(i32 %n)
  ret i32 %r
}`
	for _, c := range []struct{ chip, code, want string }{
		{"cypress", "%d = sitofp i32 %n to double\n%e = fmul double %d, %d\n%r = fptosi double %e to i32", "doubles"},
		{"cypress", "%r = load i32, ptr null", "flat address space"},
		{"cypress", "%r = call i32 @forever(i32 %n)", "recursive"},
		{"cypress", "%r = load i32, ptr addrspace(1) @variable", "has no address"},
		{"cypress", "%big = alloca [600 x i32], addrspace(5)\n%p = getelementptr i32, ptr addrspace(5) %big, i32 %n\n%r = load volatile i32, ptr addrspace(5) %p", "registers"},
		{"cypress", "store ptr addrspace(4) @table, ptr addrspace(1) null\n%r = add i32 0, 0", "cannot be stored"},
		{"cypress", "%old = atomicrmw add ptr addrspace(1) %out, i64 1 monotonic\n%r = add i32 0, 0", "8 bytes"},
		{"redwood", "%x = bitcast i32 %n to float\n%y = call float @llvm.fma.f32(float %x, float %x, float %x)\n%r = bitcast float %y to i32", "FMA"},
		{"rv770", "%r = add i32 %n, 1", "before Evergreen"},
	} {
		text := "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {\n" + c.code + "\nstore i32 %r, ptr addrspace(1) %out\nret void\n}\n"
		_, err := r600(c.chip).try(text + prelude)
		if e, ok := errors.AsType[*lower.Error](err); !ok || !strings.Contains(e.Cause, c.want) {
			t.Errorf("%s\ngave %v, want %q", c.code, err, c.want)
		}
	}
}
