package ssa

import "strings"

// Image is an llvm.amdgcn.image intrinsic. Its Intrinsic is in the low 16 bits
// of Aux like any other, and the rest in the next 16.
type Image struct {
	Intrinsic
	Dim  Dim
	Mods ImageMods
}

// Dim is the shape of an image, numbered as the hardware does from gfx10 on.
type Dim uint8

// The shapes.
const (
	Dim1D Dim = iota
	Dim2D
	Dim3D
	DimCube
	Dim1DArray
	Dim2DArray
	Dim2DMSAA
	Dim2DArrayMSAA
)

func (d Dim) String() string {
	return nameIn([]string{"1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"}, int(d))
}

// Coordinates returns how many coordinates name a texel, with its face, layer and fragment.
func (d Dim) Coordinates() int { return [...]int{1, 2, 3, 3, 2, 3, 3, 4}[d] }

// Gradients returns how many derivatives there are, in both directions together.
func (d Dim) Gradients() int { return 2 * [...]int{1, 2, 3, 2, 1, 2, 2, 2}[d] }

// Layered reports whether the DA bit is set before gfx10.
func (d Dim) Layered() bool {
	return d == DimCube || d == Dim1DArray || d == Dim2DArray || d == Dim2DArrayMSAA
}

// ImageMods are the variants of an image operation.
type ImageMods uint16

// The variants, in the order of their suffixes.
const (
	ImageCompare ImageMods = 1 << iota
	ImageBias
	ImageDerivatives
	ImageCoarseDerivatives
	ImageLod
	ImageLodZero
	ImageMip
	ImageClamp
	ImageOffset
)

// String returns the suffixes, such as ".c.lz.o".
func (m ImageMods) String() string {
	var s strings.Builder
	for i, suffix := range [...]string{".c", ".b", ".d", ".cd", ".l", ".lz", ".mip", ".cl", ".o"} {
		if m>>i&1 != 0 {
			s.WriteString(suffix)
		}
	}
	return s.String()
}

// In legal form, these bits of Aux say that the coordinates or the derivatives had 16 bits.
const (
	NarrowAddresses = 1 << 31
	NarrowGradients = 1 << 30
)

// Aux packs the operation.
func (i Image) Aux() uint64 { return uint64(i.Intrinsic) | uint64(i.Dim)<<16 | uint64(i.Mods)<<19 }

// IsImage reports whether i needs a Dim.
func (i Intrinsic) IsImage() bool { return i >= IntrImageSample && i < IntrImageBVHIntersectRay }

// Image unpacks the Aux of an image operation, and reports whether in is one.
func (in *Inst) Image() (Image, bool) {
	i := Image{Intrinsic(in.Aux), Dim(in.Aux >> 16 & 7), ImageMods(uint32(in.Aux) &^ (NarrowAddresses | NarrowGradients) >> 19)}
	return i, in.Op == MachineEffect && i.IsImage()
}

func (i Image) String() string { return i.Intrinsic.String() + i.Mods.String() + "." + i.Dim.String() }

// Mnemonic returns the instruction's name on gfx9, such as "image_sample_c_lz".
func (i Image) Mnemonic() string {
	name := strings.TrimSuffix(i.Name(), ".x")
	if i.Intrinsic == IntrImageGetlod || i.Intrinsic == IntrImageGetresinfo {
		name = "image.get." + name[len("image.get"):]
	}
	return strings.ReplaceAll(name+i.Mods.String(), ".", "_")
}

// Samples reports whether the operation takes a sampler.
func (i Image) Samples() bool { return i.Intrinsic <= IntrImageGetlod }

// ImplicitDerivatives reports whether the operation needs its neighbours in the quad to run too.
func (i Image) ImplicitDerivatives() bool {
	return i.Samples() && i.Mods&(ImageDerivatives|ImageCoarseDerivatives|ImageLod|ImageLodZero) == 0
}

// ImageOperands says where an image operation has each of its operands, or -1.
// Data come first. The addresses run from Address up to Resource.
type ImageOperands struct {
	NumData, DMask                                 int
	Address                                        int
	Offset, Bias, Compare, Gradients, Coords       int
	Level                                          int // the level of detail, the mip level or the clamp
	Resource, Sampler, Unorm, TexFail, CachePolicy int
}

// Operands returns the order of the operands, which is LLVM's.
func (i Image) Operands() (o ImageOperands) {
	next := 0
	take := func(present bool, n int) int {
		if !present {
			return -1
		}
		next += n
		return next - n
	}
	take(i.Intrinsic >= IntrImageStore, 1)
	take(i.Intrinsic == IntrImageAtomicCmpswap, 1)
	o.NumData = next
	o.DMask = take(i.Intrinsic <= IntrImageStore, 1)
	o.Address = next
	o.Offset, o.Bias, o.Compare = take(i.Mods&ImageOffset != 0, 1), take(i.Mods&ImageBias != 0, 1), take(i.Mods&ImageCompare != 0, 1)
	o.Gradients = take(i.Mods&(ImageDerivatives|ImageCoarseDerivatives) != 0, i.Dim.Gradients())
	o.Coords = take(i.Intrinsic != IntrImageGetresinfo, i.Dim.Coordinates())
	o.Level = take(i.Mods&(ImageLod|ImageMip|ImageClamp) != 0 || i.Intrinsic == IntrImageGetresinfo, 1)
	o.Resource, o.Sampler, o.Unorm = take(true, 1), take(i.Samples(), 1), take(i.Samples(), 1)
	o.TexFail, o.CachePolicy = take(true, 1), take(true, 1)
	return o
}
