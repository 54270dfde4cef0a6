package sim

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/memory"
)

// Wave is the state in which a shader starts. Whatever it leaves out is undefined.
type Wave struct {
	// Size is the number of lanes that the code was compiled for, which its object does not record.
	// Zero means 64 before gfx10, and 32 from then on.
	Size int
	// Lanes is the EXEC mask. Zero means all. For a pixel shader it has the live pixels: give VGPRs
	// for the other lanes of their quads too, which derivatives need.
	Lanes uint64
	// SGPRs holds s0 and up. If the shader has scratch, the wave's offset in it follows them,
	// or takes the place of s[ScratchOffsetSGPR] if that is not zero.
	SGPRs             []uint32
	ScratchOffsetSGPR int
	// VGPRs holds v0 and up, each by lane. On R600 they are T0.x, T0.y and so on.
	VGPRs [][]uint32
	// Primitives holds the attributes of each primitive that a pixel shader interpolates.
	// Bit 15+q of M0 says that quad q starts the next one.
	Primitives [][]Attribute
	// Float is the mode that the driver sets. Nil keeps denormals and clamps NaN to zero, with IEEE mode off.
	Float *abi.FloatMode
	// Prolog and Epilog are objects of one function each, whose code is joined to the shader's.
	Prolog, Epilog []byte
	// Constants, Textures and Samplers are what an R600 shader names by number. The last two come
	// from Buffer.ImageResource and Device.SamplerResource.
	Constants [][]byte
	Textures  [][8]uint32
	Samplers  [][4]uint32
	// StepLimit is as in Dispatch.
	StepLimit uint64
}

// Attribute is four channels whose value at a pixel is P0 + i×P10 + j×P20.
type Attribute struct{ P0, P10, P20 [4]float32 }

// Register is a value for each lane.
type Register struct {
	Values []uint32
	// Undefined has a bit for each lane whose value is not wholly defined.
	Undefined uint64
}

// Export is what one export instruction sent.
type Export struct {
	// Target is 0 to 7 for a colour, 8 for depth, 9 for nothing, 12 and up for a position, and 32 and up for a parameter.
	// On R600, 64 and up are the buffers of stream output, where Offset counts dwords within the vertex.
	Target, Offset int
	Lanes          uint64
	// Channels has no Values for one that is off. A compressed export has two, with two halves in each.
	Channels                    [4]Register
	Done, ValidMask, Compressed bool
}

// Message is an s_sendmsg: its operand, and the defined bits of M0.
type Message struct{ ID, M0 uint32 }

// ShaderResult is what a shader did, apart from its stores.
type ShaderResult struct {
	Stats
	Exports  []Export
	Messages []Message
	// Pixels has the lanes that were not killed: those of the last export with the valid mask, or from gfx11 on with done.
	Pixels uint64
	// SGPRs and VGPRs are the registers of a shader that returns to an epilog which is not there, and else nil.
	// Each SGPR has one value.
	SGPRs, VGPRs []Register
}

// RunShader runs one wave of a graphics or compute shader. An empty name stands for the only function
// of the object. If the shader breaks a rule, the error is a *Fault.
func (d *Device) RunShader(ctx context.Context, name string, wave Wave) (*ShaderResult, error) {
	if d.vliw != nil {
		return d.runShaderR600(ctx, name, &wave)
	}
	c := (*chip.GCN)(d.subtarget).WithWaveSize(cmp.Or(wave.Size, (*chip.GCN)(d.subtarget).WaveSize()))
	if wave.Size != 0 && wave.Size != c.WaveSize() {
		return nil, fmt.Errorf("%s has no waves of %d lanes", c.Name(), wave.Size)
	}
	shader, err := wave.inputs(c)
	if err != nil {
		return nil, err
	}
	fields := abi.DescriptorFields{WaveSize: c.WaveSize(), Rsrc1: modeBits(wave.Float)}
	for i, object := range [][]byte{wave.Prolog, nil, wave.Epilog} {
		part, function := d.object, name
		if i != 1 && object == nil {
			continue
		} else if i != 1 {
			if part, err = d.loadPart(object); err != nil {
				return nil, err
			}
			defer part.unload(&d.space)
			function = ""
		}
		symbol, err := part.function(function)
		if err != nil {
			return nil, err
		}
		if i == 1 {
			name = symbol.Name
		}
		shader.Parts = append(shader.Parts, [2]uint64{part.base + symbol.Offset, part.base + symbol.Offset + symbol.Size})
		addNeeds(&fields, c, part.config(symbol.Name))
	}
	launch := machine.Launch{
		Packet:    abi.Packet{Scratch: uint32(fields.Scratch), LDS: uint32(c.MaxLDS())},
		StepLimit: cmp.Or(wave.StepLimit, defaultStepLimit),
	}
	counts, err := machine.NewKernel(c, &d.space, fields, 0).RunShader(ctx, launch, shader)
	if err != nil {
		return nil, publicError(err, name)
	}
	return shaderResult(shader, counts, c), nil
}

func (w *Wave) inputs(c *chip.GCN) (*machine.Shader, error) {
	s := &machine.Shader{
		Lanes: alu.LaneMask(cmp.Or(w.Lanes, ^uint64(0))), SGPRs: w.SGPRs, VGPRs: w.VGPRs,
		ScratchOffsetSGPR: cmp.Or(w.ScratchOffsetSGPR, len(w.SGPRs)),
	}
	tooLong := func(lanes []uint32) bool { return len(lanes) > c.WaveSize() }
	if len(w.SGPRs) >= isa.NumSGPRs || uint(s.ScratchOffsetSGPR) >= isa.NumSGPRs || slices.ContainsFunc(w.VGPRs, tooLong) || w.Lanes>>c.WaveSize() != 0 {
		return nil, fmt.Errorf("the inputs do not fit a wave of %d lanes and %d SGPRs", c.WaveSize(), isa.NumSGPRs)
	}
	for _, attributes := range w.Primitives {
		parameters := make([][3][4]float32, len(attributes))
		for i, a := range attributes {
			parameters[i] = [3][4]float32{a.P0, a.P10, a.P20}
		}
		s.Parameters = append(s.Parameters, parameters)
	}
	return s, nil
}

// modeBits returns a mode as COMPUTE_PGM_RSRC1 holds it.
func modeBits(mode *abi.FloatMode) uint32 {
	m := cmp.Or(mode, &abi.FloatMode{DX10Clamp: true})
	bits := uint32(m.Denormals32^abi.FlushDenormals)<<16 | uint32(m.Denormals64^abi.FlushDenormals)<<18
	if m.DX10Clamp {
		bits |= 1 << 21
	}
	if m.IEEE {
		bits |= 1 << 23
	}
	return bits
}

func (d *Device) loadPart(data []byte) (*object, error) {
	file, err := codeobj.Read(data)
	if err != nil {
		return nil, err
	}
	st, _ := file.Target.Subtarget().(*amdgpu.GCNSubtarget)
	if want := (*chip.GCN)(d.subtarget).Name(); st == nil || (*chip.GCN)(st).Name() != want {
		return nil, fmt.Errorf("a part of the shader is for %v, not for %s", file.Target, want)
	}
	return load(&d.space, file)
}

func (o *object) function(name string) (found *codeobj.Symbol, err error) {
	for i, s := range o.Symbols {
		if s.Type != elf.STT_FUNC || s.Section != codeobj.Text || name != "" && s.Name != name {
			continue
		}
		if found != nil && found.Offset != s.Offset {
			return nil, fmt.Errorf("the object has several functions, such as %s and %s: name one", found.Name, s.Name)
		}
		found = &o.Symbols[i]
	}
	if found == nil {
		return nil, fmt.Errorf("the object has no function %q", name)
	}
	return found, nil
}

// config returns what a function declares, which for a callable one is nothing.
func (o *object) config(name string) abi.Config {
	for _, p := range o.Programs {
		if p.Name == name && !slices.Equal(p.Config, abi.FunctionConfig()) {
			return p.Config
		}
	}
	return nil
}

// addNeeds raises a wave's registers and scratch to what a part declares. One that declares nothing may use all registers.
func addNeeds(fields *abi.DescriptorFields, c *chip.GCN, config abi.Config) {
	asCompute := abi.Config{{Register: abi.ComputeRsrc1, Value: 0x3ff}, {Register: abi.ComputeTmpRingSize}}
	for _, s := range config {
		switch s.Register {
		case abi.ComputeRsrc1, abi.PixelRsrc1, abi.VertexRsrc1, abi.GeometryRsrc1, abi.ExportRsrc1, abi.HullRsrc1, abi.LocalRsrc1:
			asCompute[0].Value = s.Value
		case abi.ComputeTmpRingSize, abi.SPITmpRingSize:
			asCompute[1].Value = s.Value
		}
	}
	st := (*amdgpu.GCNSubtarget)(c)
	descriptor, _ := asCompute.Descriptor(st)
	needs := descriptor.Decode(st)
	fields.SGPRs, fields.VGPRs = max(fields.SGPRs, needs.SGPRs), max(fields.VGPRs, needs.VGPRs)
	fields.AccumOffset, fields.Scratch = max(fields.AccumOffset, needs.AccumOffset), max(fields.Scratch, needs.Scratch)
	if fields.Scratch > 0 {
		fields.Preloads = fields.Preloads.With(abi.ScratchWaveOffset)
	}
}

func registerOf(words ...memory.Word) (r Register) {
	for lane, w := range words {
		if r.Values = append(r.Values, w.Bits); w.Poison != 0 {
			r.Undefined |= 1 << lane
		}
	}
	return r
}

func shaderResult(s *machine.Shader, counts machine.Counts, c *chip.GCN) *ShaderResult {
	r := &ShaderResult{Stats: statsOf(counts)}
	for _, e := range s.Exports {
		export := Export{
			Target: e.Target, Lanes: uint64(e.Lanes),
			Done: e.Flags&isa.Done != 0, ValidMask: e.Flags&isa.ValidMask != 0, Compressed: e.Flags&isa.Compr != 0,
		}
		for i, lanes := range e.Values {
			export.Channels[i] = registerOf(lanes...)
		}
		if export.ValidMask || export.Done && c.Gen() >= chip.GFX11 {
			r.Pixels = export.Lanes
		}
		r.Exports = append(r.Exports, export)
	}
	for _, m := range s.Messages {
		r.Messages = append(r.Messages, Message{m[0], m[1]})
	}
	for _, w := range s.ResultSGPRs {
		r.SGPRs = append(r.SGPRs, registerOf(w))
	}
	for _, lanes := range s.ResultVGPRs {
		r.VGPRs = append(r.VGPRs, registerOf(lanes...))
	}
	return r
}
