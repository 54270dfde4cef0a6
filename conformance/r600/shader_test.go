package r600_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// shader is the body of a function of %a and %b, whose channels lie from -1 to 1. If it defines %r, that is exported.
type shader struct {
	name, body  string
	modern      string // what llc is given, where it no longer knows body's spelling
	opcode      byte   // that the fetch in llc's object is given
	vertex      bool
	kills       bool
	needsTriple bool // without one, body is read as it is for GCN
}

// In a body, V stands for four floats and I for four integers.
var shorthand = strings.NewReplacer("V ", "<4 x float> ", "V,", "<4 x float>,", "I ", "<4 x i32> ")

func (s shader) define(name, body string) string {
	conv, export := "amdgpu_ps", "i32 0, i32 0"
	if s.vertex {
		conv, export = "amdgpu_vs", "i32 60, i32 1"
	}
	if strings.Contains(body, "%r =") {
		body += "\ncall void @llvm.r600.store.swizzle(V %r, " + export + ")"
	}
	return shorthand.Replace(fmt.Sprintf("define %s void @%s(V inreg %%a, V inreg %%b) {\n%s\nret void\n}\n", conv, name, body))
}

func shuffle(result, x, y string, lanes [4]int) string {
	return fmt.Sprintf("%s = shufflevector V %s, V %s, I <i32 %d, i32 %d, i32 %d, i32 %d>\n", result, x, y, lanes[0], lanes[1], lanes[2], lanes[3])
}

func constant(buffer, index int) string {
	return fmt.Sprintf("load V, ptr addrspace(%d) getelementptr (V, ptr addrspace(%[1]d) null, i32 %d)\n", 8+buffer, index)
}

// operands has ways to make a vector %v that reach the hardware differently.
var operands = []struct{ name, code string }{
	{"input", shuffle("%v", "%a", "%b", [4]int{0, 1, 2, 3})},
	{"swizzled", shuffle("%v", "%a", "%b", [4]int{3, 2, 0, 1})},
	{"repeated", shuffle("%v", "%a", "%b", [4]int{1, 1, 2, 1})},
	{"mixed", shuffle("%v", "%a", "%b", [4]int{4, 0, 6, 2})},
	{"literals", shuffle("%v", "%a", "<float 0.0, float 1.0, float 0.375, float 0.0>", [4]int{6, 2, 5, 4})},
	{"negated", "%v = fneg V %a\n"},
	{"absolute", "%v = call V @llvm.fabs.v4f32(V %b)\n"},
	{"computed", "%v = fmul V %a, %b\n"},
	{"cached", "%v = " + constant(1, 37)},
}

const (
	splat     = "\n%one = insertelement V %b, float %x, i32 0\n%r = insertelement V %one, float %x, i32 3"
	firstLane = "%x = extractelement V %v, i32 0\n"
	exportB   = "\n%r = fadd V %a, %b"
)

func arithmeticShaders() (list []shader) {
	for _, v := range operands {
		add := func(s shader) {
			s.name, s.body = s.name+"/"+v.name, v.code+s.body
			if list = append(list, s); strings.Contains(s.name, "dot4") || strings.Contains(s.name, "cube") || s.kills || s.vertex {
				s.name, s.modern, s.body = "2015/"+s.name, s.body, oldSpellings.Replace(s.body)
				list = append(list, s)
			}
		}
		add(shader{name: "cube", body: "%r = call V @llvm.r600.cube(V %v)"})
		add(shader{name: "cube-part", body: "%c = call V @llvm.r600.cube(V %v)\n%d = fmul V %c, %a\n" + shuffle("%r", "%d", "%v", [4]int{3, 0, 5, 6})})
		add(shader{name: "dot4", body: "%x = call float @llvm.r600.dot4(V %v, V %b)" + splat})
		add(shader{name: "dot4-self", body: "%y = call float @llvm.r600.dot4(V %v, V %v)\n%x = fmul float %y, 3.0" + splat})
		add(shader{name: "dot4-cached", body: "%c = " + constant(0, 3) + "%x = call float @llvm.r600.dot4(V %c, V %v)" + splat})
		add(shader{name: "kill", kills: true, body: firstLane + "%y = fsub float %x, 0.25\ncall void @llvm.r600.kill(float %y)" + exportB})
		if v.name != "cached" { // llc leaves the constant out of such a kill, which then reads T0.x
			add(shader{name: "kill-direct", kills: true, body: firstLane + "call void @llvm.r600.kill(float %x)" + exportB})
		}
		add(shader{name: "exports", vertex: true, body: `call void @llvm.r600.store.swizzle(V %v, i32 60, i32 1)
call void @llvm.r600.store.swizzle(V %b, i32 0, i32 2)
call void @llvm.r600.store.swizzle(V %a, i32 61, i32 1)
call void @llvm.r600.store.swizzle(V %v, i32 5, i32 2)`})
		var streams string
		for buffer, mask := range []int{15, 1, 6, 8} {
			streams += fmt.Sprintf("call void @llvm.r600.store.stream.output(V %%v, i32 %d, i32 %d, i32 %d)\n", 4*buffer+4, buffer, mask)
		}
		add(shader{name: "stream", vertex: true, body: streams + exportB})
	}
	const guarded = `%x = extractelement V %a, i32 0
%c = fcmp olt float %x, 0.25
br i1 %c, label %dies, label %lives
dies:
KILL
br label %lives
lives:` + exportB
	const nan = "%bits = bitcast V %a to I \n%low = extractelement I %bits, i32 0\n%nan = or i32 %low, 2143289344\n%x = bitcast i32 %nan to float\n" +
		"call void @llvm.r600.kill(float %x)" + exportB
	list = append(list, shader{name: "kill/nan", kills: true, body: nan}, shader{name: "2015/kill/nan", kills: true, body: oldSpellings.Replace(nan), modern: nan, needsTriple: true})
	kill := strings.Replace(guarded, "KILL", "call void @llvm.r600.kill(float -1.0)", 1)
	return append(list, shader{name: "kill/guarded", kills: true, body: kill},
		shader{name: "2015/kilp", kills: true, body: strings.Replace(guarded, "KILL", "call void @llvm.AMDGPU.kilp()", 1), modern: kill})
}

var oldSpellings = strings.NewReplacer("r600.cube", "AMDGPU.cube", "r600.dot4", "AMDGPU.dp4", "r600.kill", "AMDGPU.kill", "r600.", "R600.")

// textureOpcodes has the hardware's opcode for each intrinsic. llc selects only the first two, so for the others it is
// given tex, and the opcode in its object is changed.
var textureOpcodes = map[string]byte{
	"tex": 0x10, "texc": 0x18, "txl": 0x11, "txlc": 0x19, "txb": 0x12, "txbc": 0x1a, "txf": 3, "txq": 4, "ddx": 7, "ddy": 8,
}

// withTexture has llc follow code by a fetch, at the coordinates %at.
func (s shader) withTexture(code, op, typ, operands string) shader {
	if op != "tex" && op != "texc" {
		op, s.opcode = "tex", textureOpcodes[op]
	}
	s.modern = code + "%f = bitcast " + typ + "%at to V \n%r = call V @llvm.r600." + op + "(V %f, " + operands + ")"
	return s
}

// setOpcodes changes the one fetch of each shader that asks for it.
func setOpcodes(object []byte, shaders []shader) []byte {
	file, object := must(codeobj.Read(object)), slices.Clone(object)
	text := object[must(elf.NewFile(bytes.NewReader(object))).Section(".text").Offset:]
	for i, s := range shaders {
		if s.opcode != 0 {
			function, p := decode(file, fmt.Sprint("s", i))
			code, clause := text[function.Offset:], slices.IndexFunc(p.Flow, func(cf isa.CF) bool { return cf.Op == isa.RunTexture })
			first := &code[8*binary.LittleEndian.Uint32(code[8*clause:])]
			*first = *first&^31 | s.opcode
		}
	}
	return object
}

func decode(file *codeobj.File, name string) (codeobj.Program, *isa.Program) {
	function := file.Programs[slices.IndexFunc(file.Programs, func(p codeobj.Program) bool { return p.Name == name })]
	set := isa.For((*chip.R600)(file.Target.Subtarget().(*amdgpu.R600Subtarget)))
	return function, must(set.Decode(file.Regions[0].Bytes[function.Offset:][:function.Size]))
}

// coordinates makes %at from a vector, and returns its type.
func coordinates(op, from string) (code, typ string) {
	if op == "txf" || op == "txq" {
		return "%m = call V @llvm.fabs.v4f32(V " + from + ")\n%s = fmul V %m, splat (float 2.5)\n%at = fptosi V %s to I \n", "I "
	}
	return "%at = bitcast V " + from + " to V \n", "V "
}

func textureOperands(offsets [3]int, resource, sampler int, normalised string) string {
	return fmt.Sprintf("i32 %d, i32 %d, i32 %d, i32 %d, i32 %d, i32 %s",
		offsets[0], offsets[1], offsets[2], resource, sampler, strings.Join(strings.Split(normalised, ""), ", i32 "))
}

func textureShaders() (list []shader) {
	for _, op := range slices.Sorted(maps.Keys(textureOpcodes)) {
		for i, v := range operands {
			code, typ := coordinates(op, "%v")
			offsets := [][3]int{{}, {2, 4, 0}, {30, 0, 2}, {0, -2, 0}}[i%4]
			rest := textureOperands(offsets, i%len(images), i%2, []string{"1111", "1101", "0011"}[i%3])
			body := v.code + code + fmt.Sprintf("%%t = call %[1]s@llvm.r600.%s(%[1]s%%at, %[3]s)\n%%r = bitcast %[1]s%%t to V ", typ, op, rest)
			s := shader{name: op + "/" + v.name, body: body}.withTexture(v.code+code, op, typ, rest)
			if list = append(list, s); i == 1 {
				s.name, s.body = "2015/"+op, oldSpellings.Replace(body)
				list = append(list, s)
			}
		}
	}
	return list
}

// targets has what each texture target of 2015, from 1 on, stood for: the coordinates taken and which are normalised.
// Those with a level are for txl and txb, where they differ.
var targets = []struct {
	image                                        sim.ImageKind
	shadow                                       bool
	from, normalised, levelFrom, levelNormalised string
}{
	{sim.Image1D, false, "xyzw", "1111", "", ""},
	{sim.Image2D, false, "xyzw", "1111", "", ""},
	{sim.Image3D, false, "xyzw", "1111", "", ""},
	{sim.ImageCube, false, "xyzw", "1111", "", ""},
	{sim.Image2D, false, "xyzw", "0011", "", ""},
	{sim.Image1D, true, "xyzz", "1111", "xyzw", "1111"},
	{sim.Image2D, true, "xyzz", "1111", "xyzw", "1111"},
	{sim.Image2D, true, "xyzz", "0011", "xyzw", "0011"},
	{sim.Image1DArray, false, "xyyw", "1101", "", ""},
	{sim.Image2DArray, false, "xyzw", "1101", "", ""},
	{sim.Image1DArray, true, "xyyz", "1101", "xyzw", "1011"},
	{sim.Image2DArray, true, "xyzw", "1101", "", ""},
	{sim.ImageCube, true, "xyzw", "1111", "", ""},
	{sim.Image2D, false, "xyzw", "1111", "", ""},
	{sim.Image2DArray, false, "xyzw", "1111", "", ""},
	{sim.ImageCube, false, "xyzw", "1101", "", ""},
	{sim.ImageCube, true, "xyzw", "1101", "", ""},
}

func targetShaders() (list []shader) {
	for _, op := range []string{"tex", "txl", "txb", "txf", "txq", "ddx", "ddy"} {
		for i, target := range targets {
			from, normalised, modernOp, offsets, oldOffsets := target.from, target.normalised, op, [3]int{}, ""
			hasLevel := op == "txl" || op == "txb"
			if hasLevel && target.levelFrom != "" {
				from, normalised = target.levelFrom, target.levelNormalised
			}
			if target.shadow && (hasLevel || op == "tex") {
				modernOp += "c"
			}
			if op == "txf" {
				offsets, oldOffsets = [3]int{2, 0, 0}, "i32 2, i32 0, i32 0, "
			}
			var lanes [4]int
			for c := range lanes {
				lanes[c] = strings.IndexByte("xyzw", from[c])
			}
			old, typ := coordinates(op, "%a")
			modern, _ := coordinates(op, "%v")
			list = append(list, shader{
				name: fmt.Sprint("2015/", op, "/", i+1),
				body: old + fmt.Sprintf("%%r = call V @llvm.AMDGPU.%s(%s%%at, %si32 %d, i32 1, i32 %d)", op, typ, oldOffsets, target.image, i+1),
			}.withTexture(shuffle("%v", "%a", "%a", lanes)+modern, modernOp, typ, textureOperands(offsets, int(target.image), 1, normalised)))
		}
	}
	return list
}

// images has one of each kind, at the index of that kind.
var images = []sim.Image{
	{Kind: sim.Image1D, Size: sim.Dim{8}}, {Kind: sim.Image2D, Size: sim.Dim{8, 4}}, {Kind: sim.Image3D, Size: sim.Dim{8, 4, 4}},
	{Kind: sim.ImageCube, Size: sim.Dim{4, 4, 6}}, {Kind: sim.Image1DArray, Size: sim.Dim{8, 1, 3}}, {Kind: sim.Image2DArray, Size: sim.Dim{8, 4, 3}},
}

// machine is an object with the same inputs as every other.
type machine struct {
	device *sim.Device
	file   *codeobj.File
	wave   sim.Wave
}

const shaderLanes = 16

func load(object []byte) (m machine) {
	m.device, m.file = must(sim.Load(object)), must(codeobj.Read(object))
	r := rand.New(rand.NewPCG(6, 0))
	// So few bits make every product and sum exact.
	number := func() uint32 { return math.Float32bits(float32(2*r.IntN(64)-63) / 64) }
	numbers := func(n int) (data []byte) {
		for range n {
			data = binary.LittleEndian.AppendUint32(data, number())
		}
		return data
	}
	m.wave = sim.Wave{Lanes: 1<<shaderLanes - 1, VGPRs: make([][]uint32, 8), Constants: [][]byte{numbers(256), numbers(256)}}
	for i := range 8 * shaderLanes {
		m.wave.VGPRs[i%8] = append(m.wave.VGPRs[i%8], number())
	}
	for _, image := range images {
		image.Levels = 3
		m.wave.Textures = append(m.wave.Textures, must(m.device.Upload(numbers(1024)).ImageResource(image)))
	}
	for _, sampler := range []sim.Sampler{{PassLess: true}, {Linear: true, LinearLevels: true, PassGreater: true}} {
		m.wave.Samplers = append(m.wave.Samplers, m.device.SamplerResource(sampler))
	}
	return m
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// outcome is what a shader did, with the fields of its instructions that the emulator does not wholly heed.
type outcome struct {
	Exports []sim.Export
	Pixels  uint64
	Fetches []isa.Fetch
	Writes  []isa.Mem
	Kills   bool
}

func (m machine) run(t *testing.T, who, name string) outcome {
	result, err := m.device.RunShader(t.Context(), name, m.wave)
	if err != nil {
		t.Fatalf("%s: %v", who, err)
	}
	o := outcome{Exports: result.Exports, Pixels: result.Pixels}
	for _, e := range o.Exports {
		for _, channel := range e.Channels {
			if channel.Undefined&e.Lanes != 0 {
				t.Errorf("%s exports undefined values: %+v", who, e)
			}
		}
	}
	function, p := decode(m.file, name)
	o.Kills = config.Decode(function.Config).Kills
	for _, f := range p.Fetches {
		f.Src, f.Dst, f.SrcSel, f.DstSel = 0, 0, [4]isa.Chan{}, [4]isa.Chan{}
		o.Fetches = append(o.Fetches, f)
	}
	for _, cf := range p.Flow {
		if cf.Op.Kind() >= isa.Exporting {
			cf.Mem.GPR, cf.Mem.Select = 0, [4]isa.Chan{}
			o.Writes = append(o.Writes, cf.Mem)
		}
	}
	return o
}

// Our shaders and llc's export the same bits and kill the same pixels.
func TestShadersAgreeWithLLVM(t *testing.T) {
	shaders := slices.Concat(arithmeticShaders(), textureShaders(), targetShaders())
	var ours, theirs strings.Builder
	for i, s := range shaders {
		if s.modern == "" {
			s.modern = s.body
		}
		ours.WriteString(s.define(fmt.Sprint("s", i), s.body))
		theirs.WriteString(s.define(fmt.Sprint("s", i), s.modern))
	}
	t.Log(len(shaders), "shaders")
	for _, processor := range []string{"r600", "rv770", "cypress", "cayman"} {
		llc := load(setOpcodes(must(llvm.Compile(llvm.ParseChip(processor), []byte(theirs.String()))), shaders))
		for kind, header := range map[string]string{"triple": "target triple = \"r600--\"\n", "bare": ""} {
			module := must(lower.Parse("shaders.ll", []byte(header+ours.String())))
			wavec := load(must(emit.Emit(t.Context(), must(amdgpu.NewTarget("r600--", processor, "")), module, emit.Options{})).Bytes())
			for i, s := range shaders {
				if s.needsTriple && header == "" {
					continue
				}
				t.Run(processor+"/"+kind+"/"+s.name, func(t *testing.T) {
					got, want := wavec.run(t, "wavec", fmt.Sprint("s", i)), llc.run(t, "llc", fmt.Sprint("s", i))
					if diff := cmp.Diff(want, got); diff != "" || len(got.Exports) == 0 || got.Kills != s.kills {
						t.Errorf("(-llc +ours):\n%s\n%s", diff, s.body)
					}
				})
			}
		}
	}
}
