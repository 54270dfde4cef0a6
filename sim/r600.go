package sim

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/memory"
	"github.com/wavec/wavec/sim/internal/r600"
)

// vliw is what a Device has if its processor is of the R600 family.
type vliw struct {
	chip     *chip.R600
	code     *memory.Region
	programs map[string]*r600.Program
}

func loadR600(c *chip.R600, file *codeobj.File) (*Device, error) {
	// The code is a buffer of its own, so the addresses in it count from 0.
	image, err := file.Image(0, nil)
	if err != nil {
		return nil, err
	}
	v := &vliw{chip: c, code: &memory.Region{Name: "the code", Data: image}, programs: map[string]*r600.Program{}}
	return &Device{object: &object{File: file}, vliw: v}, nil
}

// allocR600 maps a buffer some way above all others, since addresses have only 32 bits.
func (d *Device) allocR600(name string, size int) *memory.Region {
	const gap = 1 << 16
	r := memory.NewRegion(name, size)
	r.Base = (d.space.End()/gap + 2) * gap
	d.space.Map(r)
	return r
}

// pointer returns an address as a kernel takes it.
func (d *Device) pointer(address uint64, size int) (boundArg, error) {
	bytes := binary.LittleEndian.AppendUint64(nil, address)
	if d.vliw != nil {
		if bytes = bytes[:4]; address+uint64(size) > math.MaxUint32 {
			return boundArg{}, fmt.Errorf("the buffer lies beyond the 4 GiB that %s can reach", d.vliw.chip.Name())
		}
	}
	return boundArg{value: abi.Value{Bytes: bytes}}, nil
}

func (d *Device) r600Program(name string) (p *r600.Program, err error) {
	v := d.vliw
	if p = v.programs[name]; p != nil {
		return p, nil
	}
	i := slices.IndexFunc(d.object.Programs, func(p codeobj.Program) bool { return p.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("the object has no configuration for %s", name)
	}
	found := &d.object.Programs[i]
	v.programs[name], err = r600.Load(v.chip, v.code, found.Offset, found.Size, config.Decode(found.Config))
	return v.programs[name], publicError(err, name)
}

func (d *Device) launchR600(ctx context.Context, k *codeobj.Kernel, dispatch Dispatch, values []abi.Value) (Stats, error) {
	prepared, err := k.Prepare(dispatch.launch(), values...)
	if err != nil {
		return Stats{}, err
	}
	c, packet := d.vliw.chip, &prepared.Packet
	if dispatch.Trace != nil || dispatch.DetectRaces {
		return Stats{}, &abi.KernelError{Kernel: k.Name, Reason: "Trace and DetectRaces are not supported for " + c.Name()}
	}
	for axis, group := range packet.Group {
		if packet.Grid[axis]%group != 0 {
			return Stats{}, &abi.KernelError{Kernel: k.Name, Reason: c.Name() + " runs only whole workgroups"}
		}
	}
	if int(packet.LDS) > c.MaxLDS() {
		return Stats{}, tooMuch(k, "LDS", uint64(packet.LDS), c.Name(), c.MaxLDS())
	}
	p, err := d.r600Program(k.Name)
	if err != nil {
		return Stats{}, err
	}
	resources := r600.Resources{Global: &d.space, Constants: []*memory.Region{{Name: "the arguments", Data: prepared.Kernarg}}}
	counts, err := p.Launch(ctx, resources, packet, cmp.Or(dispatch.StepLimit, defaultStepLimit))
	return statsOf(counts), publicError(err, k.Name)
}

func (d *Device) runShaderR600(ctx context.Context, name string, wave *Wave) (*ShaderResult, error) {
	c := d.vliw.chip
	size := c.WaveSize()
	tooLong := func(lanes []uint32) bool { return len(lanes) > size }
	if cmp.Or(wave.Size, size) != size || wave.Lanes>>size != 0 || slices.ContainsFunc(wave.VGPRs, tooLong) {
		return nil, fmt.Errorf("the inputs do not fit a wave of %d lanes", size)
	}
	if wave.SGPRs != nil || wave.Primitives != nil || wave.Prolog != nil || wave.Epilog != nil {
		return nil, fmt.Errorf("a shader for %s takes no SGPRs, primitives, prolog or epilog", c.Name())
	}
	symbol, err := d.object.function(name)
	if err != nil {
		return nil, err
	}
	p, err := d.r600Program(symbol.Name)
	if err != nil {
		return nil, err
	}
	resources := r600.Resources{Global: &d.space, Textures: wave.Textures, Samplers: wave.Samplers}
	for i, data := range wave.Constants {
		resources.Constants = append(resources.Constants, &memory.Region{Name: fmt.Sprint("constant buffer ", i), Data: data})
	}
	shader := r600.Shader{Lanes: cmp.Or(wave.Lanes, 1<<size-1), Inputs: wave.VGPRs}
	counts, err := p.RunShader(ctx, resources, &shader, cmp.Or(wave.StepLimit, defaultStepLimit))
	if err != nil {
		return nil, publicError(err, symbol.Name)
	}
	result := &ShaderResult{Stats: statsOf(counts), Pixels: shader.Pixels}
	for _, e := range shader.Exports {
		result.Exports = append(result.Exports, exportOfR600(&e))
	}
	return result, nil
}

// exportOfR600 numbers the targets as GCN does.
func exportOfR600(e *r600.Export) Export {
	const r600Position, r600Depth, depth, position, parameter, stream = 60, 61, 8, 12, 32, 64
	export := Export{Target: e.Base, Lanes: e.Lanes, Done: e.Op == isa.ExportDone}
	switch {
	case e.Op.Kind() == isa.Streaming:
		export.Target, export.Offset = stream+int(e.Op-isa.StreamOut0), e.Base
	case e.Type == isa.ToPosition:
		export.Target += position - r600Position
	case e.Type == isa.ToParameter:
		export.Target += parameter
	case e.Base == r600Depth:
		export.Target = depth
	}
	for i, lanes := range e.Values {
		export.Channels[i] = registerOf(lanes...)
	}
	return export
}
