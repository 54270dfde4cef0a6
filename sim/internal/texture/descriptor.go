package texture

import (
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
)

// field is a range of a descriptor's bits.
type field struct{ first, width int }

func (f field) get(dwords []uint32) (x uint64) {
	for i := range f.width {
		x |= uint64(dwords[(f.first+i)/32]>>((f.first+i)%32)&1) << i
	}
	return x
}

func (f field) put(dwords []uint32, x uint64) {
	for i := range f.width {
		dwords[(f.first+i)/32] |= uint32(x>>i&1) << ((f.first + i) % 32)
	}
}

// Kind is the shape of an image, in the order of the instructions' dim field.
type Kind uint8

// The kinds of image.
const (
	Line Kind = iota
	Plane
	Volume
	Cube
	LineArray
	PlaneArray
	Multisampled
	MultisampledArray
)

// Axes returns how many coordinates are filtered.
func (k Kind) Axes() int { return [...]int{1, 2, 3, 2, 1, 2, 2, 2}[k] }

// Layered reports whether a slice or a face follows those coordinates.
func (k Kind) Layered() bool {
	return k == Cube || k == LineArray || k == PlaneArray || k == MultisampledArray
}

// Image is an image descriptor.
type Image struct {
	Base      uint64
	Kind      Kind
	Format    Format
	Selectors Selectors
	// Size is that of level 0. Its third number counts the slices of a layered image.
	Size                  [3]int
	FirstLevel, LastLevel int
	FirstSlice, Samples   int
}

type imageFields struct{ data, number, width, height, firstLevel, lastLevel, firstSlice field }

var (
	imageBase      = field{0, 40}
	imageSelectors = field{96, 12}
	imageKind      = field{124, 4}
	imageDepth     = field{128, 13}
)

const firstKind = 8

func fieldsOf(gen chip.Gen) imageFields {
	f := imageFields{field{52, 6}, field{58, 4}, field{64, 14}, field{78, 14}, field{108, 4}, field{112, 4}, field{160, 13}}
	if gen >= chip.GFX10 {
		f.data, f.number, f.width, f.firstSlice = field{52, 8}, field{}, field{62, 14}, field{144, 13}
	}
	if gen >= chip.GFX12 {
		f.data, f.firstLevel, f.lastLevel = field{49, 8}, field{57, 5}, field{111, 5}
	}
	return f
}

// DecodeImage reports false for a descriptor that is no image, or has a format that is not modelled.
func DecodeImage(d [8]uint32, gen chip.Gen) (Image, bool) {
	f, get := fieldsOf(gen), func(f field) int { return int(f.get(d[:])) }
	format, known := FormatCoded(uint32(get(f.data)|get(f.number)<<4), gen)
	im := Image{
		Base: imageBase.get(d[:]) << 8, Kind: Kind(get(imageKind) % firstKind), Format: format, Selectors: Selectors(get(imageSelectors)),
		Size: [3]int{get(f.width) + 1, 1, 1}, FirstLevel: get(f.firstLevel), LastLevel: get(f.lastLevel), Samples: 1,
	}
	if im.Kind.Axes() > 1 {
		im.Size[1] += get(f.height)
	}
	if im.Kind == Volume || im.Kind.Layered() {
		im.Size[2], im.FirstSlice = get(imageDepth)+1, get(f.firstSlice)
	}
	if im.Kind >= Multisampled {
		im.Samples, im.FirstLevel, im.LastLevel = 1<<min(im.LastLevel, 4), 0, 0
	}
	return im, known && get(imageKind) >= firstKind && (gen >= chip.GFX10 || get(f.data) < 16) && im.FirstLevel <= im.LastLevel
}

// Encode is the inverse of DecodeImage.
func (im Image) Encode(gen chip.Gen) (d [8]uint32) {
	f, put := fieldsOf(gen), func(f field, x int) { f.put(d[:], uint64(x)) }
	code := int(im.Format.Code(gen))
	if gen < chip.GFX10 {
		put(f.number, code>>4)
		code &= 15
	}
	put(f.data, code)
	imageBase.put(d[:], im.Base>>8)
	put(imageKind, firstKind+int(im.Kind))
	put(imageSelectors, int(im.Selectors))
	put(f.width, im.Size[0]-1)
	put(f.height, im.Size[1]-1)
	put(imageDepth, im.Size[2]-1)
	put(f.firstSlice, im.FirstSlice)
	put(f.firstLevel, im.FirstLevel)
	put(f.lastLevel, im.LastLevel+bits.Len(uint(im.Samples))-1)
	return d
}

// LevelSize returns the size of a mip level.
func (im *Image) LevelSize(level int) [3]int {
	size := im.Size
	for axis := range im.Kind.Axes() {
		size[axis] = max(size[axis]>>level, 1)
	}
	return size
}

// LevelOffset returns the bytes that precede a mip level.
func (im *Image) LevelOffset(level int) (offset uint64) {
	for l := range level {
		size := im.LevelSize(l)
		offset += uint64(size[0]) * uint64(size[1]) * uint64(size[2]) * uint64(im.Samples*im.Format.Size())
	}
	return offset
}

// Position is a texel. Its level and its slice count from the descriptor's first.
type Position struct {
	At            [3]int
	Level, Sample int
}

// Address reports false for a position outside the image.
func (im *Image) Address(p Position) (uint64, bool) {
	level := im.FirstLevel + p.Level
	if p.Level < 0 || level > im.LastLevel || p.Sample < 0 || p.Sample >= im.Samples {
		return 0, false
	}
	p.At[2] += im.FirstSlice
	size, index := im.LevelSize(level), uint64(0)
	for axis := 2; axis >= 0; axis-- {
		if p.At[axis] < 0 || p.At[axis] >= size[axis] {
			return 0, false
		}
		index = index*uint64(size[axis]) + uint64(p.At[axis])
	}
	return im.Base + im.LevelOffset(level) + (index*uint64(im.Samples)+uint64(p.Sample))*uint64(im.Format.Size()), true
}

// Sampler is a sampler descriptor.
type Sampler struct {
	Wrap                 [3]uint8
	Compare              uint8 // a bit each for less, equal and greater
	Unnormalized         bool
	MinLOD, MaxLOD, Bias float64
	MagLinear, MinLinear bool
	Mip                  uint8 // none, nearest or linear
	Border               uint8 // transparent black, black or white
}

var (
	samplerCompare      = field{12, 3}
	samplerUnnormalized = field{15, 1}
	samplerBias         = field{64, 14}
	samplerMagLinear    = field{84, 1}
	samplerMinLinear    = field{86, 1}
	samplerMip          = field{90, 2}
	samplerBorder       = field{126, 2}
)

func lodFields(gen chip.Gen) (lo, hi field) {
	if gen >= chip.GFX12 {
		return field{32, 13}, field{45, 13}
	}
	return field{32, 12}, field{44, 12}
}

// DecodeSampler returns the fields that the model knows.
func DecodeSampler(d [4]uint32, gen chip.Gen) Sampler {
	lo, hi := lodFields(gen)
	s := Sampler{
		Compare: uint8(samplerCompare.get(d[:])), Unnormalized: samplerUnnormalized.get(d[:]) != 0,
		MinLOD: float64(lo.get(d[:])) / 256, MaxLOD: float64(hi.get(d[:])) / 256, Bias: float64(int16(samplerBias.get(d[:])<<2)>>2) / 256,
		MagLinear: samplerMagLinear.get(d[:]) != 0, MinLinear: samplerMinLinear.get(d[:]) != 0,
		Mip: uint8(samplerMip.get(d[:])), Border: uint8(samplerBorder.get(d[:])),
	}
	for axis := range s.Wrap {
		s.Wrap[axis] = uint8(field{3 * axis, 3}.get(d[:]))
	}
	return s
}

// Encode is the inverse of DecodeSampler.
func (s Sampler) Encode(gen chip.Gen) (d [4]uint32) {
	lo, hi := lodFields(gen)
	for axis, wrap := range s.Wrap {
		field{3 * axis, 3}.put(d[:], uint64(wrap))
	}
	for f, x := range map[field]float64{
		samplerCompare: float64(s.Compare), lo: s.MinLOD * 256, hi: s.MaxLOD * 256, samplerBias: s.Bias * 256,
		samplerMip: float64(s.Mip), samplerBorder: float64(s.Border),
	} {
		f.put(d[:], uint64(int64(x)))
	}
	for f, set := range map[field]bool{samplerUnnormalized: s.Unnormalized, samplerMagLinear: s.MagLinear, samplerMinLinear: s.MinLinear} {
		if set {
			f.put(d[:], 1)
		}
	}
	return d
}
