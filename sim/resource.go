package sim

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/r600"
	"github.com/wavec/wavec/sim/internal/texture"
)

// Format names a data format as LLVM's assembler does, without the prefix: "8_8_8_8_UNORM",
// "32_UINT" or "16_16_FLOAT". The empty Format is "32_32_32_32_FLOAT".
type Format string

func (d *Device) gen() chip.Gen {
	if d.vliw != nil {
		return r600.DescriptorGen
	}
	return (*chip.GCN)(d.subtarget).Gen()
}

func (d *Device) format(name Format) (texture.Format, error) {
	f, ok := texture.FormatNamed(string(cmp.Or(name, "32_32_32_32_FLOAT")), d.gen())
	if !ok {
		return f, fmt.Errorf("%s has no data format %q", d.object.Target.Processor(), name)
	}
	return f, nil
}

// ScratchResource returns the first two dwords of the descriptor of scratch memory, which Mesa's shaders take as an input.
func (d *Device) ScratchResource() [2]uint32 {
	return [2]uint32{machine.ScratchResource & 0xffffffff, machine.ScratchResource >> 32}
}

// BufferResource returns a descriptor of the whole buffer. With a stride of 0 it is a raw one, which counts bytes.
func (b *Buffer) BufferResource(stride int, format Format) ([4]uint32, error) {
	const maxStride, checkIndex, checkBytes = 1<<14 - 1, 1 << 28, 3 << 28
	f, err := b.device.format(format)
	if stride < 0 || stride > maxStride {
		err = fmt.Errorf("a stride of %d is not from 0 to %d", stride, maxStride)
	}
	if err != nil {
		return [4]uint32{}, err
	}
	gen, records := b.device.gen(), len(b.region.Data)
	if stride != 0 && gen != chip.GFX8 {
		records /= stride
	}
	flags, code := uint32(texture.Identity), f.Code(gen)
	switch {
	case gen < chip.GFX10:
		flags |= code>>4<<12 | code&15<<15
	case stride == 0:
		flags |= code<<12 | checkBytes
	default:
		flags |= code<<12 | checkIndex
	}
	return [4]uint32{uint32(b.Address()), uint32(b.Address()>>32) | uint32(stride)<<16, uint32(records), flags}, nil
}

// ImageKind is the shape of an image.
type ImageKind uint8

// The kinds of image.
const (
	Image1D ImageKind = iota
	Image2D
	Image3D
	ImageCube
	Image1DArray
	Image2DArray
	Image2DMultisampled
	Image2DMultisampledArray
)

// Image describes texels that lie in a buffer with no padding: rows, then slices, then mip levels.
// The samples of a texel lie side by side.
type Image struct {
	Kind ImageKind
	// Size is that of the first level. Its third number is the depth, or counts slices or faces.
	Size   Dim
	Format Format
	// Levels and Samples are 1 if zero.
	Levels, Samples int
}

// ImageResource returns a descriptor of an image at the start of the buffer.
func (b *Buffer) ImageResource(image Image) ([8]uint32, error) {
	f, err := b.device.format(image.Format)
	if err != nil {
		return [8]uint32{}, err
	}
	im := texture.Image{
		Base: b.Address(), Kind: texture.Kind(image.Kind), Format: f, Selectors: texture.Identity,
		LastLevel: max(image.Levels, 1) - 1, Samples: max(image.Samples, 1),
	}
	for axis, size := range image.Size {
		im.Size[axis] = int(max(size, 1))
	}
	descriptor := im.Encode(b.device.gen())
	if decoded, _ := texture.DecodeImage(descriptor, b.device.gen()); decoded != im || bits.OnesCount(uint(im.Samples)) != 1 {
		return [8]uint32{}, fmt.Errorf("no descriptor can hold the image %+v", image)
	}
	if size := im.LevelOffset(im.LastLevel + 1); size > uint64(len(b.region.Data)) {
		return [8]uint32{}, fmt.Errorf("the image takes %d bytes, and %s has %d", size, b.region.Name, len(b.region.Data))
	}
	return descriptor, nil
}

// Wrap says what lies outside an image.
type Wrap uint8

// The ways to wrap. The border is transparent black.
const (
	WrapRepeat = Wrap(texture.Repeat)
	WrapMirror = Wrap(texture.Mirror)
	WrapEdge   = Wrap(texture.Edge)
	WrapBorder = Wrap(texture.Border)
)

// Sampler says how an image is read. The zero Sampler takes the nearest texel of the nearest level.
type Sampler struct {
	Wrap Wrap
	// Linear filters within a level, and LinearLevels between two.
	Linear, LinearLevels bool
	// Unnormalized coordinates count texels.
	Unnormalized bool
	// PassLess, PassEqual and PassGreater say for which reference values a depth comparison gives 1.
	PassLess, PassEqual, PassGreater bool
}

// SamplerResource returns a descriptor of a sampler.
func (d *Device) SamplerResource(s Sampler) [4]uint32 {
	sampler := texture.Sampler{
		Wrap: [3]uint8{uint8(s.Wrap), uint8(s.Wrap), uint8(s.Wrap)}, Unnormalized: s.Unnormalized,
		MaxLOD: 15, MagLinear: s.Linear, MinLinear: s.Linear, Mip: 1,
	}
	if s.LinearLevels {
		sampler.Mip = 2
	}
	for i, passes := range []bool{s.PassLess, s.PassEqual, s.PassGreater} {
		if passes {
			sampler.Compare |= 1 << i
		}
	}
	return sampler.Encode(d.gen())
}
