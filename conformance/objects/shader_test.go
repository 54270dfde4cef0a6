package objects

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim"
)

// The rows' own shaders run from made-up inputs. Whatever LLVM's code returns, exports or stores as a defined value,
// ours must too.
func TestShadersOfLLVMsTests(t *testing.T) {
	counts := map[string]int{}
	for _, r := range rowsOfLLVMsTests(t) {
		source := must(os.ReadFile(r.path))
		if !shaderConvention.Match(source) {
			continue
		}
		shaders := slices.DeleteFunc(entriesOf(source), func(e entry) bool { return e.convention == "amdgpu_kernel" })
		compiled, err := compile(t, r.chip, source)
		if err != nil {
			counts["in rows that we refuse"] += len(shaders)
			continue
		}
		theirs := must(llvm.Compile(r.chip, source))
		for _, e := range shaders {
			want, err := runShader(t, theirs, r.chip, e, compiled)
			if err != nil {
				counts["whose code from LLVM does not load or faults"]++
				continue
			}
			got, err := runShader(t, compiled.Bytes(), r.chip, e, compiled)
			difference := fmt.Sprint(err)
			if err == nil {
				difference = firstDifference(got, want)
			}
			switch reason := excuse(r, e); {
			case difference == "" && len(want) == 0:
				counts["with nothing defined to compare"]++
			case difference == "":
				counts["that agree"]++
			case reason != "":
				counts["excused: "+reason]++
			default:
				t.Errorf("%v @%s: %s", r, e.name, difference)
			}
		}
	}
	if t.Logf("shaders: %#v", counts); counts["that agree"] < 20 {
		t.Error("too few run for the comparison to mean much")
	}
}

var shaderConvention = regexp.MustCompile(`amdgpu_[vpgchel]s `)

// excuses names the shaders whose IR leaves something undefined that the two compilers then fill differently.
var excuses = []struct{ pattern, reason string }{
	{`^amdgcn-ieee.ll@ps_ieee_mode_|^else.ll@else_execfix_leave_wqm$|^fp-min-max-buffer-(ptr-)?atomics.ll@raw_.*_rtn_f32$`, "an undef address"},
	{`^i1-copy-from-loop.ll@|^smrd.ll@smrd_(imm|vgpr)_merged$`, "an export of undef"},
	{`^llvm.amdgcn.image.sample.d16.dim.ll@image_sample_b_2d_v[34]f16_tfe$`, "a result that is partly undef"},
	{`^llvm.amdgcn.image.msaa.load.x.ll@load_2dmsaa_tfe_V[24]_dmask[12]$`, "a result with more channels than its mask"},
	{`^llvm.amdgcn.wqm.demote.ll@wqm_demote_1$`, "the result in a demoted lane"},
}

func excuse(r row, e entry) string {
	for _, x := range excuses {
		if regexp.MustCompile(x.pattern).MatchString(filepath.Base(r.path) + "@" + e.name) {
			return x.reason
		}
	}
	return ""
}

// An output is one defined dword that a shader leaves.
type output struct {
	place       string
	index, lane int
}

func firstDifference(got, want map[output]uint32) (first string) {
	for at, x := range want {
		y, ok := got[at]
		if ok && x == y {
			continue
		}
		text := fmt.Sprintf("%s %d, lane %d is %#x (defined: %t), and in LLVM %#x", at.place, at.index, at.lane, y, ok, x)
		if first == "" || text < first {
			first = text
		}
	}
	return first
}

// resultsOf returns the registers that hold a shader's result, without the bits that are no part of it.
func resultsOf(r *sim.ShaderResult, e entry, c llvm.Chip) (results []sim.Register) {
	sgprs, vgprs := r.SGPRs, r.VGPRs
	for _, scalar := range scalarsOf(e.result, packs(c)) {
		file := &vgprs
		if scalar[0] == 'i' || scalar[0] == 'p' || scalar == "double" {
			file = &sgprs
		}
		for _, mask := range masksOf(scalar) {
			if len(*file) == 0 {
				return results // it ended without returning
			}
			register := (*file)[0]
			for lane := range register.Values {
				register.Values[lane] &= mask
			}
			results, *file = append(results, register), (*file)[1:]
		}
	}
	return results
}

func packs(c llvm.Chip) bool { return chipOf(targetOf(c)).Gen() >= chip.GFX8 }

const (
	memorySize = 1 << 14
	liveLanes  = 0xff
)

// runShader gives the shader one buffer, which all its pointers and descriptors refer to.
func runShader(t *testing.T, object []byte, c llvm.Chip, e entry, compiled *emit.Object) (map[output]uint32, error) {
	device, err := sim.Load(object)
	if err != nil || compiled.Shader(e.name) == nil {
		return nil, fmt.Errorf("no shader to run: %w", err)
	}
	initial := make([]byte, 0, memorySize)
	for i := range memorySize / 4 {
		initial = binary.LittleEndian.AppendUint32(initial, math.Float32bits(float32(i%61+1)/8))
	}
	buffer := device.Upload(initial)
	result, err := device.RunShader(t.Context(), e.name, madeUpWave(device, buffer, c, e, compiled.Shader(e.name)))
	if err != nil {
		return nil, err
	}
	outputs := map[output]uint32{}
	add := func(place string, index int, r sim.Register, lanes uint64) {
		for lane, x := range r.Values {
			if lanes&^r.Undefined>>lane&1 != 0 {
				outputs[output{place, index, lane}] = x
			}
		}
	}
	for i, r := range resultsOf(result, e, c) {
		add("result", i, r, liveLanes)
	}
	for _, export := range result.Exports {
		for i, r := range export.Channels {
			add(fmt.Sprintf("export %d, channel", export.Target), i, r, export.Lanes)
		}
	}
	stored, _ := buffer.Bytes()
	for at := 0; at < memorySize; at += 4 {
		if x := binary.LittleEndian.Uint32(stored[at:]); x != binary.LittleEndian.Uint32(initial[at:]) && buffer.Defined(at, 4) {
			outputs[output{"memory at", at, 0}] = x
		}
	}
	return outputs, nil
}

func madeUpWave(device *sim.Device, buffer *sim.Buffer, c llvm.Chip, e entry, shader *abi.Shader) sim.Wave {
	r := rand.New(rand.NewPCG(5, 6))
	wave := sim.Wave{Size: shader.WaveSize, Lanes: liveLanes, StepLimit: 20000, Primitives: [][]sim.Attribute{make([]sim.Attribute, 33)}}
	if strings.Contains(e.name, "mma") {
		wave.Lanes = 0 // matrix instructions read every lane
	}
	for i := range wave.Primitives[0] {
		x := float32(i)
		wave.Primitives[0][i] = sim.Attribute{P0: [4]float32{x, 1, 2, 3}, P10: [4]float32{4, x, 5, 6}, P20: [4]float32{7, 8, x, 9}}
	}
	if scratch := device.ScratchResource(); strings.Contains(c.Triple(), "mesa3d") {
		if wave.SGPRs = scratch[:]; e.convention != "amdgpu_cs" {
			address := device.Upload(must(binary.Append(nil, binary.LittleEndian, scratch))).Address()
			wave.SGPRs = []uint32{uint32(address), uint32(address >> 32)}
		}
	}
	if e.convention == "amdgpu_ps" && shader.PSInputAddr&1 != 0 && !slices.ContainsFunc(e.params, func(p param) bool { return !p.inSGPRs() }) {
		wave.VGPRs = make([][]uint32, 2)
	}
	input, afterImage, image, packed := 0, false, imageFor(e), packs(c)
	for _, p := range e.params {
		dwords := func(lane int) []uint32 { return madeUpValue(r, device, buffer, p.typ, image, packed, afterImage, lane) }
		if p.inSGPRs() {
			wave.SGPRs = append(wave.SGPRs, dwords(0)...)
		} else if input++; e.convention != "amdgpu_ps" || input > 16 || shader.PSInputAddr>>(input-1)&1 != 0 {
			first := len(wave.VGPRs)
			wave.VGPRs = append(wave.VGPRs, make([][]uint32, len(dwords(0)))...)
			for lane := range shader.WaveSize {
				for i, x := range dwords(lane) {
					wave.VGPRs[first+i] = append(wave.VGPRs[first+i], x)
				}
			}
		}
		afterImage = p.typ == "<8 x i32>"
	}
	return wave
}

// imageFor returns an image that suits the shader's first image intrinsic.
func imageFor(e entry) sim.Image {
	shapes := map[string]sim.Image{
		"1d": {Kind: sim.Image1D, Size: sim.Dim{256}}, "1darray": {Kind: sim.Image1DArray, Size: sim.Dim{64, 1, 4}},
		"2d": {Kind: sim.Image2D, Size: sim.Dim{32, 32}}, "2darray": {Kind: sim.Image2DArray, Size: sim.Dim{16, 16, 4}},
		"3d": {Kind: sim.Image3D, Size: sim.Dim{16, 16, 4}}, "cube": {Kind: sim.ImageCube, Size: sim.Dim{8, 8, 6}},
		"2dmsaa":      {Kind: sim.Image2DMultisampled, Size: sim.Dim{16, 16}, Samples: 4},
		"2darraymsaa": {Kind: sim.Image2DMultisampledArray, Size: sim.Dim{8, 8, 4}, Samples: 4},
	}
	image := shapes["2d"]
	for word := range strings.SplitSeq(e.imageIntrinsic, ".") {
		if shape, ok := shapes[word]; ok {
			image = shape
		}
	}
	if strings.Contains(e.imageIntrinsic, ".atomic.") {
		image.Format = "32_UINT"
	}
	return image
}

func (p param) inSGPRs() bool { return strings.Contains(p.attributes, "inreg") }

func madeUpValue(r *rand.Rand, device *sim.Device, buffer *sim.Buffer, typ string, image sim.Image, packed, afterImage bool, lane int) (dwords []uint32) {
	switch descriptor := typ == "<4 x i32>" || typ == "ptr addrspace(8)"; {
	case typ == "<8 x i32>":
		resource := must(buffer.ImageResource(image))
		return resource[:]
	case descriptor && afterImage:
		sampler := device.SamplerResource(sim.Sampler{})
		return sampler[:]
	case descriptor:
		resource := must(buffer.BufferResource(0, ""))
		return resource[:]
	}
	for _, scalar := range scalarsOf(typ, packed) {
		value := make([]uint32, len(masksOf(scalar)))
		switch {
		case scalar[0] == 'p' && len(value) == 2:
			address := buffer.Address() + memorySize/2 + uint64(64*lane)
			value[0], value[1] = uint32(address), uint32(address>>32)
		case scalar[0] == 'p' || scalar[0] == 'i':
			value[0] = uint32(64*lane + 16*r.IntN(4))
		case scalar == "half" && packed:
			value[0] = 0x3800 + uint32(r.IntN(32))<<6
		default:
			value[len(value)-1] = math.Float32bits(float32(r.IntN(64)-16) / 16)
		}
		dwords = append(dwords, value...)
	}
	return dwords
}
