package intrinsics_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/sim"
)

// A pixel is the body of a pixel shader, which leaves a <4 x float> in %out, and the kind of image that it takes.
type pixel struct {
	name, body string
	kind       sim.ImageKind
}

// pixelFrame gives a body two images and one that is either, by lane; a sampler; the barycentrics %i and %j;
// small numbers of four types that differ between lanes; and a texel's index %own that no other lane has.
const pixelFrame = `
define amdgpu_ps void @main(<8 x i32> inreg %%image, <8 x i32> inreg %%other, <4 x i32> inreg %%sampler, i32 inreg %%m0, <2 x float> %%ij) {
  %%i = extractelement <2 x float> %%ij, i32 0
  %%j = extractelement <2 x float> %%ij, i32 1
  %%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %%own = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %%low)
  %%bit = and i32 %%own, 4
  %%odd = icmp ne i32 %%bit, 0
  %%either = select i1 %%odd, <8 x i32> %%image, <8 x i32> %%other
%s%s
  %%x = extractelement <4 x float> %%out, i32 0
  %%y = extractelement <4 x float> %%out, i32 1
  %%z = extractelement <4 x float> %%out, i32 2
  %%w = extractelement <4 x float> %%out, i32 3
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %%x, float %%y, float %%z, float %%w, i1 true, i1 true)
  ret void
}`

func (p pixel) module() []byte {
	var numbers strings.Builder
	for n := range 16 {
		fmt.Fprintf(&numbers, `  %%s%[1]d = fmul float %%%[2]c, %[3]f
  %%float%[1]d = fadd float %%s%[1]d, 0.125
  %%half%[1]d = fptrunc float %%float%[1]d to half
  %%r%[1]d = lshr i32 %%own, %[4]d
  %%i32%[1]d = and i32 %%r%[1]d, 1
  %%i16%[1]d = trunc i32 %%i32%[1]d to i16
`, n, "ij"[n%2], 0.25+float64(n)/32, n%5)
	}
	return fmt.Appendf(nil, pixelFrame, numbers.String(), p.body)
}

// imageCall returns a call whose addresses are of the types coord and, for derivatives, slope.
func imageCall(image ssa.Image, result, data, coord, slope, resource string, dmask, status int) string {
	at := image.Operands()
	operands := make([]string, at.CachePolicy+1)
	for i := range operands {
		t := coord
		switch {
		case i < at.NumData:
			operands[i] = data
		case i == at.DMask:
			operands[i] = fmt.Sprint("i32 ", dmask)
		case i == at.Offset:
			operands[i] = "i32 257"
		case i == at.Resource:
			operands[i] = "<8 x i32> " + resource
		case i == at.Sampler:
			operands[i] = "<4 x i32> %sampler"
		case i == at.Unorm:
			operands[i] = "i1 false"
		case i == at.TexFail:
			operands[i] = fmt.Sprint("i32 ", status)
		case i == at.CachePolicy:
			operands[i] = "i32 0"
		case i == at.Coords && at.NumData > 0:
			operands[i] = "i32 %own"
		default:
			if i == at.Compare {
				t = "float"
			} else if at.Gradients >= 0 && i >= at.Gradients && i < at.Coords {
				t = slope
			}
			operands[i] = fmt.Sprintf("%[1]s %%%[1]s%d", t, i)
		}
	}
	return fmt.Sprintf("call %s @%v(%s)\n", result, image, strings.Join(operands, ", "))
}

func imagePixels() (list []pixel) {
	const four = "<4 x float>"
	add := func(image ssa.Image, variant, body string) {
		list = append(list, pixel{strings.TrimPrefix(image.String(), "llvm.amdgcn.") + variant, body, sim.ImageKind(image.Dim)})
	}
	read := func(image ssa.Image, coord, slope string) {
		dmask := 15
		if image.Intrinsic == ssa.IntrImageGather4 {
			dmask = 2
		}
		add(image, "/"+coord+"/"+slope, "%out = "+imageCall(image, four, "", coord, slope, "%image", dmask, 0))
	}
	for dim := ssa.Dim1D; dim <= ssa.Dim2DArrayMSAA; dim++ {
		for _, t := range []string{"i32", "i16"} {
			read(ssa.Image{Intrinsic: ssa.IntrImageLoad, Dim: dim}, t, t)
		}
		read(ssa.Image{Intrinsic: ssa.IntrImageGetresinfo, Dim: dim}, "i32", "i32")
		store := ssa.Image{Intrinsic: ssa.IntrImageStore, Dim: dim}
		add(store, "", "%out = insertelement <4 x float> splat (float 2.0), float %i, i32 1\n"+imageCall(store, "void", four+" %out", "i32", "", "%either", 15, 0))
		for _, t := range [][2]string{{"float", "float"}, {"half", "half"}, {"float", "half"}} {
			if dim < ssa.Dim2DMSAA {
				read(ssa.Image{Intrinsic: ssa.IntrImageSample, Dim: dim, Mods: ssa.ImageDerivatives | ssa.ImageClamp}, t[0], t[1])
			}
		}
	}
	flat := func(id ssa.Intrinsic, mods ssa.ImageMods) ssa.Image {
		return ssa.Image{Intrinsic: id, Dim: ssa.Dim2D, Mods: mods}
	}
	for _, mods := range []ssa.ImageMods{0, ssa.ImageBias, ssa.ImageLod, ssa.ImageLodZero | ssa.ImageOffset, ssa.ImageCompare | ssa.ImageLodZero} {
		for _, t := range []string{"float", "half"} {
			read(flat(ssa.IntrImageSample, mods), t, t)
			read(flat(ssa.IntrImageGather4, mods), t, t)
		}
	}
	read(flat(ssa.IntrImageLoad, ssa.ImageMip), "i32", "i32")
	load, sample := flat(ssa.IntrImageLoad, 0), flat(ssa.IntrImageSample, 0)
	add(sample, "/divergent", "%out = "+imageCall(sample, four, "", "float", "", "%either", 15, 0))
	add(load, "/trimmed", "%v = "+imageCall(load, "<3 x float>", "", "i32", "", "%image", 13, 0)+
		"%out = shufflevector <3 x float> %v, <3 x float> zeroinitializer, <4 x i32> <i32 2, i32 3, i32 0, i32 2>")
	add(load, "/d16", "%v = "+imageCall(load, "<3 x half>", "", "i32", "", "%image", 14, 0)+
		"%h = shufflevector <3 x half> %v, <3 x half> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 0>\n%out = fpext <4 x half> %h to <4 x float>")
	add(load, "/status", "%v = "+imageCall(load, "{<2 x float>, i32}", "", "i32", "", "%image", 6, 1)+`
		%texel = extractvalue {<2 x float>, i32} %v, 0
		%status = extractvalue {<2 x float>, i32} %v, 1
		%float = sitofp i32 %status to float
		%twice = shufflevector <2 x float> %texel, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
		%out = insertelement <4 x float> %twice, float %float, i32 3`)
	store := flat(ssa.IntrImageStore, 0)
	add(store, "/d16", "%h = insertelement <4 x half> splat (half 2.0), half %half0, i32 1\n%out = fpext <4 x half> %h to <4 x float>\n"+
		imageCall(store, "void", "<4 x half> %h", "i32", "", "%image", 15, 0))
	for id := ssa.IntrImageAtomicSwap; id <= ssa.IntrImageAtomicDec; id++ {
		add(flat(id, 0), "", "%v = "+imageCall(flat(id, 0), "i32", "i32 %own", "i32", "", "%either", 0, 0)+
			"%f = bitcast i32 %v to float\n%out = insertelement <4 x float> zeroinitializer, float %f, i32 0")
	}
	return list
}

func interpolationPixels() (list []pixel) {
	for name, compute := range map[string]string{
		"p1, p2": `%a = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 2, i32 %m0)
			%v = call float @llvm.amdgcn.interp.p2(float %a, float %j, i32 1, i32 2, i32 %m0)`,
		"flat": `%v = call float @llvm.amdgcn.interp.mov(i32 2, i32 3, i32 1, i32 %m0)`,
		"in registers": `%p = call float @llvm.amdgcn.lds.param.load(i32 1, i32 2, i32 %m0)
			%a = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
			%v = call float @llvm.amdgcn.interp.inreg.p2(float %p, float %j, float %a)`,
	} {
		const finish = "\n%out = insertelement <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>, float %r, i32 2"
		list = append(list, pixel{name: name, body: compute + "\n%r = fadd float %v, %i" + finish}, pixel{name: name + " in a branch", body: `
			%taken = icmp eq i32 %i320, 0
			br i1 %taken, label %then, label %join
		then:
			` + compute + `
			br label %join
		join:
			%r = phi float [%v, %then], [%j, %0]` + finish})
	}
	slices.SortFunc(list, func(a, b pixel) int { return strings.Compare(a.name, b.name) })
	return list
}

// outcome is all that a shader leaves.
type outcome struct {
	Exports []sim.Export
	Images  [2][]byte
}

// shade runs a wave in which the last pixel of each of the first quads is not live.
func shade(t *testing.T, p pixel, lanes int, object []byte) (out outcome, err error) {
	device, err := sim.Load(object)
	if err != nil {
		return out, err
	}
	random := rand.New(rand.NewPCG(3, 4))
	wave := sim.Wave{Size: lanes, Lanes: (1<<lanes - 1) &^ 0x888, VGPRs: make([][]uint32, 2), Primitives: make([][]sim.Attribute, 1)}
	image := sim.Image{Kind: p.kind, Size: sim.Dim{64, 4, 6}, Levels: 2}
	switch p.kind {
	case sim.Image1D:
		image.Size = sim.Dim{64}
	case sim.Image2D, sim.Image2DMultisampled:
		image.Size[2] = 1
	case sim.Image1DArray:
		image.Size[1] = 1
	case sim.ImageCube:
		image.Size[1] = 64
	}
	if p.kind >= sim.Image2DMultisampled {
		image.Levels, image.Samples = 1, 2
	}
	if strings.Contains(p.name, "atomic") {
		image.Format = "32_UINT"
	}
	var buffers [2]*sim.Buffer
	for i := range buffers {
		var texels []byte
		for range 2 * 4 * image.Size[0] * max(image.Size[1], 1) * max(image.Size[2], 1) {
			texels = binary.LittleEndian.AppendUint32(texels, math.Float32bits(random.Float32()))
		}
		buffers[i] = device.Upload(texels)
		resource, err := buffers[i].ImageResource(image)
		if err != nil {
			t.Fatal(err)
		}
		wave.SGPRs = append(wave.SGPRs, resource[:]...)
	}
	sampler := device.SamplerResource(sim.Sampler{Linear: true, LinearLevels: true, PassLess: true})
	wave.SGPRs = append(append(wave.SGPRs, sampler[:]...), 0)
	for i := range 2 * lanes {
		wave.VGPRs[i%2] = append(wave.VGPRs[i%2], math.Float32bits(random.Float32()))
	}
	for range 3 {
		four := func() [4]float32 {
			return [4]float32{random.Float32(), random.Float32(), random.Float32(), random.Float32()}
		}
		wave.Primitives[0] = append(wave.Primitives[0], sim.Attribute{P0: four(), P10: four(), P20: four()})
	}
	result, err := device.RunShader(t.Context(), "main", wave)
	if err != nil {
		return out, err
	}
	for i, b := range buffers {
		if out.Images[i], err = b.Bytes(); err != nil {
			return out, err
		}
	}
	// What lanes that are not live hold is no part of the result.
	for _, e := range result.Exports {
		for i := range e.Channels {
			e.Channels[i].Undefined &= e.Lanes
			for lane := range e.Channels[i].Values {
				e.Channels[i].Values[lane] *= uint32(e.Lanes >> lane & 1)
			}
		}
		out.Exports = append(out.Exports, e)
	}
	return out, nil
}

// TestShadersAgainstLLVM compares image operations and interpolation.
func TestShadersAgainstLLVM(t *testing.T) {
	chips := llvm.ParseChips("gfx1100,gfx900,gfx1201,gfx1030-w64,gfx803,tahiti,gfx1010,gfx1100-w64")
	for i, p := range slices.Concat(imagePixels(), interpolationPixels()) {
		t.Run(p.name, func(t *testing.T) {
			compared := 0
			for n := 0; n < len(chips) && (*all || compared == 0); n++ {
				on := chips[(i+n)%len(chips)]
				on.OtherTriple = "amdgcn--"
				ours, theirs := compileBoth(t, on, p.module())
				if theirs == nil {
					continue
				}
				lanes := compiler.Describe(on).WaveSize()
				want, err := shade(t, p, lanes, theirs)
				if err != nil {
					t.Logf("%s: LLVM's object does not run: %v", on, err)
					continue
				}
				compared++
				if got, err := shade(t, p, lanes, ours); err != nil {
					t.Errorf("%s: %v", on, err)
				} else if !slices.EqualFunc(want.Images[:], got.Images[:], slices.Equal) || !cmp.Equal(want.Exports, got.Exports) {
					t.Errorf("%s: the images or exports differ (-LLVM +ours): %.600s", on, cmp.Diff(want.Exports, got.Exports))
				}
			}
			if compared == 0 {
				t.Error("LLVM's object runs on none of the chips")
			}
		})
	}
}
