package sim_test

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim"
)

var graphicsChips = []string{"gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1201"}

// shaderObject returns an object whose only function is the given instructions, or nil if the chip lacks one.
func shaderObject(name, text string, seen witness) []byte {
	p := &program{target: must(amdgpu.NewTarget("amdgcn--", name, ""))}
	p.chip = (*chip.GCN)(p.target.Subtarget().(*amdgpu.GCNSubtarget))
	if p.set = isa.For(p.chip); !p.assemble(text) {
		return nil
	}
	for _, op := range p.assembled {
		seen.add(p, op)
	}
	b := &codeobj.Builder{Target: p.target}
	b.DefineFunction(b.Declare("main", elf.STB_GLOBAL, elf.STV_DEFAULT), p.code, nil)
	return must(b.Relocatable())
}

func floats(values ...float32) (bits []uint32) {
	for _, x := range values {
		bits = append(bits, math.Float32bits(x))
	}
	return bits
}

// firstLanesOf returns so many lanes of a register, or nil if any is undefined.
func firstLanesOf(r sim.Register, n int) []uint32 {
	if r.Undefined&(1<<n-1) != 0 {
		return nil
	}
	return r.Values[:n]
}

func TestManualInterpolationAndExports(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	attributes := func(base float32) []sim.Attribute {
		return []sim.Attribute{{}, {P0: [4]float32{2: base}, P10: [4]float32{2: 10}, P20: [4]float32{2: 100}}}
	}
	for _, name := range graphicsChips {
		text := "v_interp_p1_f32 v2, v0, attr1.z; v_interp_p2_f32 v2, v1, attr1.z; v_interp_mov_f32 v3, p10, attr1.z"
		flags := "done vm"
		if chip.Lookup(name).Gen >= chip.GFX11 {
			text, flags = `lds_param_load v4, attr1.z; v_interp_p10_f32 v2, v4, v0, v4 wait_exp:0; v_interp_p2_f32_inreg v2, v4, v1, v2 wait_exp:7
				; v_mov_b32_dpp v3, v4 quad_perm:[1,1,1,1] row_mask:0xf bank_mask:0xf`, "done"
		}
		object := shaderObject(name, "s_mov_b32 m0, s0; settle;"+text+"; s_mov_b32 exec_lo, 0x1d; s_sendmsg 1; exp mrt1 v2, off, off, v3 "+flags+"; s_endpgm", seen)
		out, err := must(sim.Load(object)).RunShader(t.Context(), "", sim.Wave{
			Lanes: 0xff, SGPRs: []uint32{1 << 16}, VGPRs: [][]uint32{floats(0, 1, 0, 0.5, 1), floats(0, 0, 1, 0.5, 1)},
			Primitives: [][]sim.Attribute{attributes(1), attributes(2)},
		})
		if err != nil {
			t.Fatal(name, err)
		}
		e := out.Exports[0]
		got := []any{e.Target, e.Done, out.Pixels, firstLanesOf(e.Channels[0], 5), e.Channels[0].Undefined & 0xff, firstLanesOf(e.Channels[3], 1), e.Channels[1].Values, out.Messages, out.VGPRs}
		want := []any{1, true, uint64(0x1d), floats(1, 11, 101, 56, 112), uint64(0xe0), floats(10), []uint32(nil), []sim.Message{{ID: 1, M0: 1 << 16}}, []sim.Register(nil)}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestInterpolationKeepsSignsWhateverItWaitsFor(t *testing.T) {
	for _, wait := range "01234567" {
		text := "s_mov_b32 m0, 0; settle; lds_param_load v4, attr0.x; settle; s_waitcnt 0; v_interp_p10_f32 v2, v4, v0, v4 wait_exp:" + string(wait)
		out, err := must(sim.Load(shaderObject("gfx1100", text, witness{}))).RunShader(t.Context(), "", sim.Wave{
			Lanes: 1, VGPRs: [][]uint32{floats(-3)}, Primitives: [][]sim.Attribute{{{P0: [4]float32{-1}, P10: [4]float32{-2}}}},
		})
		if err != nil || !slices.Equal(firstLanesOf(out.VGPRs[2], 1), floats(5)) {
			t.Errorf("wait_exp:%c does not give -1 + -3×-2: %v", wait, err)
		}
	}
}

func TestManualHalfInterpolation(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	high := func(half uint32) [4]float32 { return [4]float32{math.Float32frombits(half << 16)} }
	const fromLDS = "v_interp_p1ll_f16 v2, v0, attr0.x high; "
	const fromQuad = "lds_param_load v4, attr0.x; v_interp_p10_f16_f32 v2, v4, v0, v4 op_sel:[1,0,1,0] wait_exp:0; v_interp_p2_f16_f32 v3, v4, v1, v2 op_sel:[1,0,0,0] wait_exp:7"
	for _, text := range []string{
		fromLDS + "v_interp_p2_f16 v3, v1, attr0.x, v2 high", fromLDS + "v_interp_p2_legacy_f16 v3, v1, attr0.x, v2 high",
		"v_interp_mov_f32 v4, p0, attr0.x; v_interp_p1lv_f16 v2, v0, attr0.x, v4 high; v_interp_p2_f16 v3, v1, attr0.x, v2 high",
		fromQuad, strings.ReplaceAll(fromQuad, "_f16", "_rtz_f16"),
		"v_mov_b32 v2, 0x4200; v_mov_b32 v4, 8; ds_write_b32 v4, v2; settle; s_mov_b32 m0, 0x10008; lds_direct_load v3; settle",
	} {
		for _, name := range graphicsChips {
			object := shaderObject(name, "s_mov_b32 m0, 0; v_mov_b32 v3, 0; settle;"+text, seen)
			if object == nil {
				continue
			}
			out, err := must(sim.Load(object)).RunShader(t.Context(), "", sim.Wave{
				Lanes: 1, VGPRs: [][]uint32{floats(0.5), floats(0.25)}, Primitives: [][]sim.Attribute{{{P0: high(0x3c00), P10: high(0x4000), P20: high(0x4400)}}},
			})
			if err != nil || !slices.Equal(firstLanesOf(out.VGPRs[3], 1), []uint32{0x4200}) { // 1 + 2×0.5 + 4×0.25
				t.Errorf("%s, %s: %v", name, text, err)
			}
		}
	}
}

// TestShaderGuards has, for each rule, code with the needed guard in braces. Without it the code must fault.
func TestShaderGuards(t *testing.T) {
	const sample, load = "image_sample_lz v1, v0, s[0:7], s[0:3] dmask:1", "buffer_load_dword v1, off, s[0:3], ZERO"
	for _, test := range []struct {
		chip, text string
		kind       sim.FaultKind
	}{
		{"gfx900", "exp mrt0 v0, off, off, off; {s_waitcnt expcnt(0),}; v_mov_b32 v0, 0", sim.FaultWait},
		{"gfx1100", "exp mrt0 v0, off, off, off; {s_waitcnt expcnt(0),}; s_mov_b32 exec_lo, 0", sim.FaultWait},
		{"gfx900", "exp pos0 v0, off, off, off; exp {pos1,param0} v1, off, off, off; s_waitcnt expcnt(1); v_mov_b32 v0, 0", sim.FaultWait},
		{"gfx900", "s_mov_b32 m0, 0; {s_nop 0,}; v_interp_mov_f32 v1, p0, attr0.x", sim.FaultHazard},
		{"gfx900", sample + "; {s_waitcnt vmcnt(0),s_nop 0};" + load, sim.FaultWait},
		{"gfx1201", sample + " dim:1D; s_wait_loadcnt 0; {s_wait_samplecnt 0,}; v_mov_b32 v2, v1", sim.FaultWait},
		{"gfx90a", "v_mov_b32 v0, 0; v_mov_b32 v1, 0; image_load v2, v{0,1}, s[0:7] dmask:1 unorm", sim.FaultInstruction},
		{"gfx1100", "s_mov_b32 m0, 0; lds_param_load v1, attr0.x; v_interp_p10_f32 v2, v1, v0, v1 wait_exp:{0,1}", sim.FaultWait},
		{"gfx1100", "s_mov_b32 m0, 0; v_mov_b32 v2, v0; v_nop; lds_param_load v0, attr0.x wait_vdst:{1,2}", sim.FaultHazard},
		{"gfx1100", "s_mov_b32 m0, 0; buffer_store_dword v0, off, s[0:3], 0; {v_nop,}; lds_param_load v0, attr0.x", sim.FaultHazard},
	} {
		for i, text := range expand(test.text) {
			wave := sim.Wave{SGPRs: make([]uint32, 8), Primitives: [][]sim.Attribute{{{}}}}
			_, err := must(sim.Load(shaderObject(test.chip, text, witness{}))).RunShader(t.Context(), "", wave)
			if i == 0 && err != nil || i == 1 && faultOf(err) != test.kind {
				t.Errorf("%s, %s: %v", test.chip, text, err)
			}
		}
	}
}

func TestJoinedParts(t *testing.T) {
	part := func(text string) []byte { return shaderObject("gfx900", text, witness{}) }
	d := must(sim.Load(part("v_add_u32 v0, s0, v0; s_branch 1; s_endpgm")))
	out, err := d.RunShader(t.Context(), "main", sim.Wave{
		VGPRs: [][]uint32{{1, 2}}, Prolog: part("s_mov_b32 s0, 10"), Epilog: part("v_lshlrev_b32 v0, 1, v0"),
	})
	if err != nil || !slices.Equal(firstLanesOf(out.VGPRs[0], 2), []uint32{22, 24}) || out.SGPRs[0].Values[0] != 10 || out.WaveInstructions != 4 {
		t.Errorf("got %+v, %v", out, err)
	}
	for prolog, kind := range map[string]sim.FaultKind{"s_memtime s[0:1]": sim.FaultWait, "s_mov_b32 s0, 0; v_readfirstlane_b32 s1, v0": sim.FaultHazard} {
		wave := sim.Wave{Prolog: part(prolog), Epilog: part("v_readlane_b32 s2, v0, s1")}
		if _, err := d.RunShader(t.Context(), "", wave); faultOf(err) != kind {
			t.Errorf("after `%s`: %v", prolog, err)
		}
	}
	for _, wave := range []sim.Wave{{Size: 32}, {Epilog: []byte("junk")}, {Prolog: shaderObject("gfx803", "s_nop 0", witness{})}, {VGPRs: [][]uint32{make([]uint32, 65)}}} {
		if _, err := d.RunShader(t.Context(), "", wave); err == nil || faultOf(err) != "" {
			t.Errorf("%+v gave %v", wave, err)
		}
	}
}

func TestManualBufferFormats(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	for _, test := range []struct {
		format  sim.Format
		element []byte
		want    []uint32
	}{
		{"8_8_8_8_UNORM", []byte{0, 51, 255, 102}, floats(0, 0.2, 1, 0.4)},
		{"8_8_SNORM", []byte{0x81, 0x7f}, floats(-1, 1, 0, 1)},
		{"16_16_SINT", []byte{0xfe, 0xff, 3, 0}, []uint32{0xfffffffe, 3, 0, 1}},
		{"16_SSCALED", []byte{0xfe, 0xff}, floats(-2, 0, 0, 1)},
		{"16_16_16_16_FLOAT", []byte{0, 0x3c, 0, 0xc0, 0, 0, 0, 0x38}, floats(1, -2, 0, 0.5)},
		{"2_10_10_10_UINT", binary.LittleEndian.AppendUint32(nil, 1|2<<10|1023<<20|2<<30), []uint32{1, 2, 1023, 2}},
		{"10_11_11_FLOAT", binary.LittleEndian.AppendUint32(nil, 0x3c0|0x420<<11|0x1c0<<22), floats(1, 3, 0.5, 1)},
		{"32_32_32_FLOAT", must(binary.Append(nil, binary.LittleEndian, []float32{1, 2, 3})), floats(1, 2, 3, 1)},
	} {
		for _, name := range graphicsChips {
			last := strings.LastIndex(string(test.format), "_")
			typed := string(" format:[BUF_DATA_FORMAT_" + test.format[:last] + ",BUF_NUM_FORMAT" + test.format[last:] + "]")
			for prefix, format := range map[string]string{"": "", "t": typed} {
				d := must(sim.Load(shaderObject(name, "v_mov_b32 v0, 1; v_mov_b32 v1, 2;"+
					prefix+"buffer_load_format_xyzw v[4:7], v0, s[0:3], ZERO"+format+" idxen; settle;"+
					prefix+"buffer_store_format_xyzw v[4:7], v1, s[0:3], ZERO"+format+" idxen", seen)))
				size := len(test.element)
				buffer := d.Upload(slices.Concat(make([]byte, size), test.element, make([]byte, size)))
				resource := must(buffer.BufferResource(size, map[string]sim.Format{"": test.format, "t": "32_UINT"}[prefix]))
				out := must(d.RunShader(t.Context(), "", sim.Wave{Lanes: 1, SGPRs: resource[:]}))
				var got []uint32
				for _, r := range out.VGPRs[4:8] {
					got = append(got, firstLanesOf(r, 1)...)
				}
				if stored := must(buffer.Bytes())[2*size:]; !slices.Equal(got, test.want) || !slices.Equal(stored, test.element) {
					t.Errorf("%s, %s%s: loaded %#x and stored %#x", name, prefix, test.format, got, stored)
				}
			}
		}
	}
}

// TestManualChannelCounts loads 1, 2, 3, 4 by each formatted load, and stores what it got by the matching store.
func TestManualChannelCounts(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	for _, name := range graphicsChips {
		for _, op := range expand("{,t}buffer_load_format_{,d16_}{x,xy,xyz,xyzw}") {
			count, narrow := len(op)-strings.LastIndex(op, "_")-1, strings.Contains(op, "d16")
			want := floats(1, 2, 3, 4)[:count]
			if narrow && name == "gfx803" {
				want = []uint32{0x3c00, 0x4000, 0x4200, 0x4400}[:count]
			} else if narrow {
				want = [][]uint32{1: {0x3c00}, {0x40003c00}, {0x40003c00, 0x4200}, {0x40003c00, 0x44004200}}[count]
			}
			operands := " " + string(isa.VGPR(4).AppendText(nil, len(want))) + ", off, s[0:3], ZERO"
			if op[0] == 't' {
				operands += " format:[BUF_DATA_FORMAT_32_32_32_32,BUF_NUM_FORMAT_FLOAT]"
			}
			object := shaderObject(name, "v_mov_b32 v4, 0; v_mov_b32 v5, 0;"+op+operands+"; settle;"+strings.Replace(op, "load", "store", 1)+operands+" offset:16", seen)
			if object == nil {
				continue
			}
			d := must(sim.Load(object))
			buffer := d.Upload(must(binary.Append(nil, binary.LittleEndian, []float32{1, 2, 3, 4, 9, 9, 9, 9})))
			resource := must(buffer.BufferResource(0, ""))
			var got []uint32
			for _, r := range must(d.RunShader(t.Context(), "", sim.Wave{Lanes: 1, SGPRs: resource[:]})).VGPRs[4:][:len(want)] {
				got = append(got, firstLanesOf(r, 1)...)
			}
			if stored := must(sim.Read[float32](buffer))[4:][:count]; !slices.Equal(got, want) || !slices.Equal(stored, []float32{1, 2, 3, 4}[:count]) {
				t.Errorf("%s, %s: loaded %#x and stored %v", name, op, got, stored)
			}
		}
	}
}

// TestManualImages reads a 4×2 image whose texels are x + 10y, with a second level of 100 + x.
func TestManualImages(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	nan := float32(math.NaN())
	for _, test := range []struct {
		op        string
		sampler   sim.Sampler
		addresses [][]uint32 // by register and lane
		want      []uint32   // the results of lane 0, or nil for undefined
	}{
		{"load", sim.Sampler{}, [][]uint32{{3}, {1}}, floats(13)},
		{"load", sim.Sampler{}, [][]uint32{{4}, {0}}, floats(0)},
		{"load_mip", sim.Sampler{}, [][]uint32{{1}, {0}, {1}}, floats(101)},
		{"get_resinfo", sim.Sampler{}, [][]uint32{{1}}, []uint32{2, 1, 1, 2}},
		{"sample_lz", sim.Sampler{}, [][]uint32{floats(1.3), floats(0.6)}, floats(11)},
		{"sample_lz", sim.Sampler{Wrap: sim.WrapMirror}, [][]uint32{floats(1.3), floats(0.6)}, floats(12)},
		{"sample_lz", sim.Sampler{Wrap: sim.WrapEdge}, [][]uint32{floats(1.3), floats(-7)}, floats(3)},
		{"sample_lz", sim.Sampler{Wrap: sim.WrapBorder}, [][]uint32{floats(1.3), floats(0.6)}, floats(0)},
		{"sample_lz", sim.Sampler{Linear: true, Unnormalized: true}, [][]uint32{floats(1.75), floats(1)}, floats(6.25)},
		{"sample_lz_o", sim.Sampler{}, [][]uint32{{0x013f}, floats(0.6), floats(0.1)}, floats(11)},
		{"sample_l", sim.Sampler{LinearLevels: true}, [][]uint32{floats(0.1), floats(0.1), floats(0.25)}, floats(25)},
		{"sample_c_lz", sim.Sampler{PassLess: true}, [][]uint32{floats(1.5), floats(0.6), floats(0.1)}, floats(1)},
		{"sample_d", sim.Sampler{}, [][]uint32{floats(0.5), {0}, {0}, {0}, floats(0.6), floats(0.1)}, floats(101)},
		{"sample", sim.Sampler{}, [][]uint32{floats(0.6, 0.7, 0.6), floats(0.1, 0.1, 0.2)}, floats(2)},
		{"sample", sim.Sampler{}, [][]uint32{floats(0.6, 0.6, 0.6), floats(0.1, 0.1, 1.1)}, floats(101)},
		{"sample", sim.Sampler{}, [][]uint32{floats(0.6), floats(0.1)}, nil},
		{"sample_b", sim.Sampler{}, [][]uint32{floats(2), floats(0.6, 0.7, 0.6), floats(0.1, 0.1, 0.2)}, floats(101)},
		{"sample_cl", sim.Sampler{}, [][]uint32{floats(0.6, 0.6, 0.6), floats(0.1, 0.1, 0.1), floats(1, nan, nan)}, floats(101)},
		{"get_lod", sim.Sampler{}, [][]uint32{floats(0, 2, 0), floats(0, 0, 0)}, floats(1, 3)},
		{"gather4_lz", sim.Sampler{}, [][]uint32{floats(0.5), floats(0.5)}, floats(11, 12, 2, 1)},
	} {
		for _, name := range graphicsChips {
			out, err := runImageOperation(t, name, test.op, max(len(test.want), 1), test.sampler, test.addresses, seen)
			if err != nil {
				t.Fatal(name, test.op, err)
			}
			var got []uint32
			for _, r := range out.VGPRs[20:][:max(len(test.want), 1)] {
				got = append(got, firstLanesOf(r, 1)...)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("%s, %s of %x: got %x, want %x", name, test.op, test.addresses, got, test.want)
			}
		}
	}
}

func runImageOperation(t *testing.T, name, op string, results int, sampler sim.Sampler, addresses [][]uint32, seen witness) (*sim.ShaderResult, error) {
	tuple := func(first, size int) string { return string(isa.VGPR(first).AppendText(nil, size)) }
	gen, address := chip.Lookup(name).Gen, tuple(0, len(addresses))
	if gen >= chip.GFX12 && len(addresses) > 1 {
		var list []string
		for i := range min(len(addresses), 4) {
			list = append(list, tuple(i, 1+i/3*(len(addresses)-4)))
		}
		address = "[" + strings.Join(list, ", ") + "]"
	}
	text, mask := "image_"+op+" "+tuple(20, results)+", "+address+", s[0:7]", []string{1: "1", 2: "3", 4: "15"}[results]
	if opsByName()["image_"+op].Info().Has(isa.Sampler) {
		text += ", s[8:11]"
	}
	if strings.HasPrefix(op, "gather") {
		mask = "1"
	}
	if text += " dmask:" + mask; gen >= chip.GFX10 {
		text += " dim:2D"
	}
	d := must(sim.Load(shaderObject(name, text+"; settle", seen)))
	texels := d.Upload(must(binary.Append(nil, binary.LittleEndian, []float32{0, 1, 2, 3, 10, 11, 12, 13, 100, 101})))
	image, filter := must(texels.ImageResource(sim.Image{Kind: sim.Image2D, Size: sim.Dim{4, 2}, Format: "32_FLOAT", Levels: 2})), d.SamplerResource(sampler)
	return d.RunShader(t.Context(), "", sim.Wave{Lanes: 1, SGPRs: append(image[:], filter[:]...), VGPRs: addresses})
}

// TestManualMultisampleLoad reads the second channel of each sample of the second texel.
func TestManualMultisampleLoad(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	for name, address := range map[string]string{"gfx1100": "v[0:2]", "gfx1201": "[v0, v1, v2]"} {
		d := must(sim.Load(shaderObject(name, "image_msaa_load v[4:7], "+address+", s[0:7] dmask:2 dim:2D_MSAA; settle", seen)))
		texels := d.Upload([]byte{8: 10, 11, 20, 21, 30, 31, 40, 41})
		image := must(texels.ImageResource(sim.Image{Kind: sim.Image2DMultisampled, Size: sim.Dim{2, 1}, Format: "8_8_UINT", Samples: 4}))
		var got []uint32
		for _, r := range must(d.RunShader(t.Context(), "", sim.Wave{Lanes: 1, SGPRs: image[:], VGPRs: [][]uint32{{1}, {0}, {0}}})).VGPRs[4:8] {
			got = append(got, firstLanesOf(r, 1)...)
		}
		if !slices.Equal(got, []uint32{11, 21, 31, 41}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestBadResources(t *testing.T) {
	buffer := must(sim.Load(shaderObject("gfx1100", "s_endpgm", witness{}))).Alloc(64)
	for _, image := range []sim.Image{
		{Kind: sim.Image2D, Size: sim.Dim{4, 2}}, {Size: sim.Dim{1 << 20}}, {Size: sim.Dim{1, 2}}, {Format: "RGBA"},
		{Format: "10_11_11_UNORM"}, {Samples: 2}, {Kind: 9}, {Levels: 99},
	} {
		if _, err := buffer.ImageResource(image); err == nil {
			t.Errorf("%+v was accepted", image)
		}
	}
	if _, err := buffer.BufferResource(1<<14, ""); err == nil {
		t.Error("a stride of 16384 was accepted")
	}
}
