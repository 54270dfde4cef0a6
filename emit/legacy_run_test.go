package emit_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// oldChips are of the generations that the old IR was written for.
var oldChips = []string{"tahiti", "fiji", "gfx900"}

const mesaTriple = "amdgcn-mesa-mesa3d"

// An outcome is all that a run leaves behind.
type outcome struct {
	Out, Buffer []byte
	Exports     []sim.Export
	Messages    []sim.Message
	Pixels      uint64
}

func succeeded[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// sameOutcome also checks that the pair does more than the code that is idle.
func sameOutcome(t *testing.T, old, modern, idle outcome) {
	t.Helper()
	if diff := cmp.Diff(modern, old); diff != "" {
		t.Errorf("-modern +old:\n%s", diff)
	}
	if cmp.Equal(old, idle) {
		t.Error("the code has no effect to compare")
	}
}

// expand returns a row's code, which stores its result in %slot.
func expand(result, code string) string {
	lines := strings.Split(strings.ReplaceAll(code, "@A.", "@llvm.amdgcn."), "; ")
	if result != "void" {
		lines[len(lines)-1] = "%r = " + lines[len(lines)-1] + "\nstore " + result + " %r, ptr addrspace(1) %slot"
	}
	return strings.Join(lines, "\n") + "\nret void\n}"
}

func rowName(row [3]string) string {
	_, name, _ := strings.Cut(row[1], "@")
	return name[:strings.Index(name, "(")]
}

const oldShader = `define amdgpu_ps void @k(<8 x i32> inreg %img, <4 x i32> inreg %res, <4 x i32> inreg %smp, ptr addrspace(1) inreg %out, i32 inreg %s,
	<2 x i32> %ij, <2 x i32> %at, float %x, float %y, i32 %i) "InitialPSInputAddr"="31" {
	%slot = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %i
`

// runOldShader runs two quads, with a buffer and an image whose values all differ.
func runOldShader(t *testing.T, chip, body string, kind sim.ImageKind) outcome {
	t.Helper()
	const lanes = 8
	obj := build{chip: chip, triple: noOS}.compile(t, oldShader+body)
	device := succeeded(sim.Load(obj.Bytes()))
	var ramp []byte
	for i := range 1024 {
		ramp = binary.LittleEndian.AppendUint32(ramp, math.Float32bits(float32(i+1)))
	}
	size, stride := sim.Dim{8, 8, 1}, 0
	if kind == sim.Image1DArray {
		size = sim.Dim{8, 1, 8}
	}
	if strings.Contains(body, "struct.") || strings.Contains(body, "load.input") || strings.Contains(body, "tbuffer") || strings.Contains(body, "atomic") {
		stride = 32
	}
	out, buffer := device.Alloc(16*lanes), device.Upload(ramp)
	image := succeeded(device.Upload(ramp).ImageResource(sim.Image{Kind: kind, Size: size, Levels: 2}))
	resource, sampler := succeeded(buffer.BufferResource(stride, "")), device.SamplerResource(sim.Sampler{})
	wave := sim.Wave{Lanes: 1<<lanes - 1, VGPRs: make([][]uint32, 7), Primitives: [][]sim.Attribute{make([]sim.Attribute, 4)}}
	wave.SGPRs = append(append(append(image[:], resource[:]...), sampler[:]...), uint32(out.Address()), uint32(out.Address()>>32), 4)
	for a := range wave.Primitives[0] {
		n := float32(a)
		wave.Primitives[0][a] = sim.Attribute{P0: [4]float32{n, n + 10, n + 20}, P10: [4]float32{1, 2, 3}, P20: [4]float32{5, 7, 9}}
	}
	bits := math.Float32bits
	for lane := range uint32(lanes) {
		n := float32(lane)
		for r, v := range []uint32{bits(0.125 + float32(lane%2)/4), bits(0.25 + float32(lane/2)/8), lane % 4, lane / 2, bits(n/2 - 1.25), bits(n + 0.5), lane} {
			wave.VGPRs[r] = append(wave.VGPRs[r], v)
		}
	}
	result, err := device.RunShader(t.Context(), "k", wave)
	if err != nil {
		t.Fatalf("%s: %v\n%s", chip, err, obj.Assembly())
	}
	return outcome{succeeded(out.Bytes()), succeeded(buffer.Bytes()), result.Exports, result.Messages, result.Pixels}
}

// A dot product's sums may be made in any order, so its values are exact.
var oldDot = [3]string{
	"float", "%v = insertelement <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>, float %x, i32 0; " +
		"%w = insertelement <4 x float> <float 5.0, float 6.0, float 7.0, float 8.0>, float %y, i32 3; " +
		"call float @llvm.AMDGPU.dp4(<4 x float> %v, <4 x float> %w)",
	"%a = fmul float %x, 5.0; %b = fmul float %y, 4.0; %c = fadd float %a, %b; fadd float %c, 33.0",
}

func TestOldShadersRun(t *testing.T) {
	for _, row := range append([][3]string{oldDot}, oldIntrinsics...) {
		kind := sim.Image2D
		if strings.Contains(row[2], ".1darray") {
			kind = sim.Image1DArray
		}
		t.Run(rowName(row), func(t *testing.T) {
			for _, chip := range oldChips {
				run := func(result, code string) outcome { return runOldShader(t, chip, expand(result, code), kind) }
				sameOutcome(t, run(row[0], row[1]), run(row[0], row[2]), run("void", ""))
			}
		})
	}
}

// oldKernel gives each work-item of runOldKernel's grid a slot.
const oldKernel = `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
	%lx = call i32 @llvm.amdgcn.workitem.id.x()
	%ly = call i32 @llvm.amdgcn.workitem.id.y()
	%lz = call i32 @llvm.amdgcn.workitem.id.z()
	%gx = call i32 @llvm.amdgcn.workgroup.id.x()
	%gy = call i32 @llvm.amdgcn.workgroup.id.y()
	%gz = call i32 @llvm.amdgcn.workgroup.id.z()
	%slot = getelementptr [3 x [2 x [7 x [5 x [6 x i32]]]]], ptr addrspace(1) %out, i32 %gz, i32 %gy, i32 %gx, i32 %lz, i32 %ly, i32 %lx
`

func runOldKernel(t *testing.T, b build, text string) outcome {
	t.Helper()
	obj := b.compile(t, text)
	device := succeeded(sim.Load(obj.Bytes()))
	out := device.Alloc(4 * 12 * 15 * 28)
	if _, err := device.Launch(t.Context(), "k", sim.Dispatch{Grid: sim.Dim{12, 15, 28}, Group: sim.Dim{6, 5, 7}}, out); err != nil {
		t.Fatalf("%s: %v\n%s", b.chip, err, obj.Assembly())
	}
	return outcome{Out: succeeded(out.Bytes())}
}

// oldSizes has rows like oldInputs, whose old forms need not use the dispatch packet.
func oldSizes() (rows [][3]string) {
	for i, axis := range []string{"x", "y", "z"} {
		packet := fmt.Sprintf("%%p = call ptr addrspace(4) @A.dispatch.ptr(); "+
			"%%l = getelementptr i8, ptr addrspace(4) %%p, i32 %d; %%short = load i16, ptr addrspace(4) %%l; %%local = zext i16 %%short to i32; "+
			"%%g = getelementptr i8, ptr addrspace(4) %%p, i32 %d; %%global = load i32, ptr addrspace(4) %%g; ", 4+2*i, 12+4*i)
		for _, form := range [][2]string{{"local.size", "add i32 %local, 0"}, {"global.size", "add i32 %global, 0"}, {"ngroups", "udiv i32 %global, %local"}} {
			rows = append(rows, [3]string{"i32", "call i32 @llvm.r600.read." + form[0] + "." + axis + "()", packet + form[1]})
		}
	}
	return rows
}

func TestOldKernelsRun(t *testing.T) {
	for _, row := range append(oldSizes(), oldInputs...) {
		t.Run(rowName(row), func(t *testing.T) {
			for _, chip := range oldChips {
				run := func(triple, result, code string) outcome {
					return runOldKernel(t, build{chip: chip, triple: triple}, oldKernel+expand(result, code))
				}
				modern, idle := run(mesaTriple, row[0], row[2]), run(mesaTriple, "void", "")
				sameOutcome(t, run(mesaTriple, row[0], row[1]), modern, idle)
				sameOutcome(t, run(noOS, row[0], row[1]), modern, idle)
			}
		})
	}
}

func TestOldDotProductOnR600(t *testing.T) {
	const inputs = "define amdgpu_kernel void @k(ptr addrspace(1) %slot, float %x, float %y) {\n"
	for _, code := range []string{oldDot[1], strings.Replace(oldDot[1], "AMDGPU.dp4", "r600.dot4", 1)} {
		got := []float32{0}
		launch(t, build{chip: "cypress", triple: "r600--"}.compile(t, inputs+expand("float", code)), 1, 1, sim.Slice(got), sim.Value(float32(2)), sim.Value(float32(3)))
		if got[0] != 55 {
			t.Errorf("%s gives %v, want 55", code, got[0])
		}
	}
}
