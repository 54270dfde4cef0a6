package machine

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/fp"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/texture"
)

// imageOperation is an image instruction. Its mnemonic says which addresses it takes.
type imageOperation struct {
	vectorAccess
	channels
	words     []string
	addresses []isa.Operand
}

func (op *imageOperation) has(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(op.words, word) })
}

func (k *Kernel) bindImage(in *isa.Inst) action {
	info := in.Op.Info()
	op := &imageOperation{
		vectorAccess: vectorAccess{in: in, stream: inflight.Load, access: &access{writes: info.Has(isa.Store), dst: in.Dst[0], data: in.Src[1]}},
		channels:     k.newChannels(in, max(in.Control.Get(isa.DMask), 1), in.Flags&isa.D16 != 0),
		words:        strings.Split(info.Name, "_")[1:], addresses: k.set.AppendAddresses(nil, in),
	}
	if info.Has(isa.Atomic) {
		words := op.words[1:]
		if op.has("flt") {
			words = []string{"add", "f32"}
		} else if in.Src[1].Size>>bit(op.has("cmpswap", "fcmpswap")) == 2 {
			words = append(slices.Clone(words), "x2")
		}
		op.access = k.newVectorAtomic(in, words)
	}
	if op.access == nil || op.has("ray", "gather4h") {
		return nil
	}
	switch {
	case op.writes && !op.dst.IsReg():
		op.stream = inflight.Store
	case info.Has(isa.Sampler) || op.has("msaa"):
		op.stream = inflight.Sample
	}
	return func(w *wave) {
		if w.exec != 0 {
			op.run(w)
		}
		op.count(w)
	}
}

// descriptor reads up to eight dwords.
func (w *wave) descriptor(o isa.Operand, role string) (d [8]uint32) {
	for i := range isa.Reg(o.Size) {
		d[i] = uint32(w.defined(isa.R(o.Reg+i, 1), role))
	}
	return d
}

func (op *imageOperation) run(w *wave) {
	descriptor := w.descriptor(op.in.Src[2], "image descriptor")
	if op.in.Flags&isa.R128 != 0 {
		clear(descriptor[4:])
	}
	image, known := texture.DecodeImage(descriptor, w.chip.Gen())
	if !known && descriptor != [8]uint32{} {
		w.fail(fault.Instruction, "%08x is no image descriptor that the emulator knows", descriptor)
	}
	// All lanes' addresses are read first: a result may overwrite them, and derivatives need a neighbour's.
	addresses := op.readAddresses(w, image.Kind)
	t, c := w.begin(op.access), op.channels
	if op.has("gather4", "msaa") && (op.has("gather4") || w.chip.Gen() >= chip.GFX11) {
		c.mask = 15
	}
	for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
		lane, f := lowest(lanes), image.Format
		var result texture.Texel
		switch a := &addresses[lane]; {
		case !known: // a descriptor of zeros reads zeros
		case op.in.Op.Info().Has(isa.Sampler):
			result = op.sample(w, image, addresses, lane)
		case a.undefined && op.writes:
			w.failAt(lane, 0, fault.Poison, "a coordinate is undefined")
		case a.undefined:
			result = texture.Texel{undefinedWord, undefinedWord, undefinedWord, undefinedWord}
		case op.has("resinfo"):
			result, f = imageSize(&image, int(a.level)), wholeDwords
		default:
			result = op.accessTexel(w, &t, &image, a, lane)
		}
		if op.has("pck") {
			f = wholeDwords
		}
		if !op.writes {
			c.write(t.dst, lane, f, result)
		}
	}
}

var wholeDwords, _ = texture.FormatNamed("32_32_32_32_UINT", chip.GFX6)

func imageSize(image *texture.Image, level int) texture.Texel {
	size := image.LevelSize(image.FirstLevel + min(level, 31))
	if size[2] -= image.FirstSlice; image.Kind == texture.LineArray {
		size[1] = size[2]
	}
	return texture.Texel{{Bits: uint32(size[0])}, {Bits: uint32(size[1])}, {Bits: uint32(size[2])}, {Bits: uint32(image.LastLevel - image.FirstLevel + 1)}}
}

// accessTexel is a load, a store or an atomic.
func (op *imageOperation) accessTexel(w *wave, t *transfer, image *texture.Image, a *imageAddress, lane int) (result texture.Texel) {
	f, size := image.Format, image.Format.Size()
	locate := func(sample int) place {
		at := [3]int{int(a.At[0]), int(a.At[1]), int(a.At[2] + a.Slice)}
		if address, inside := image.Address(texture.Position{At: at, Level: int(a.level), Sample: sample}); inside {
			return w.global(lane, address, size, op.writes)
		}
		return place{}
	}
	load := func(sample int) (texel texture.Texel) {
		if at := locate(sample); at.Region != nil {
			texel = f.Unpack(at.loadElement(size))
		}
		return f.Select(image.Selectors, texel)
	}
	switch sample := int(a.sample); {
	case t.atomic != nil && size != t.size:
		w.fail(fault.Instruction, "an atomic of %d bytes on texels of %d", t.size, size)
	case t.atomic != nil:
		w.carryOut(t, lane, locate(sample), 0, size)
	case op.writes && op.has("pck"):
		w.storeElement(locate(sample), size, op.read(t.data, lane, wholeDwords))
	case op.writes:
		w.storeElement(locate(sample), size, f.Pack(image.Selectors.Unselect(op.read(t.data, lane, f))))
	case op.has("pck"):
		result = locate(sample).loadElement(size)
		result[0] = result[0].Extract(0, uint8(8*min(size, 4)), op.has("sgn"))
	case op.has("msaa"):
		for i := range result {
			result[i] = load(sample&^3 + i)[bits.TrailingZeros32(op.mask)]
		}
	default:
		return load(sample)
	}
	return result
}

func (op *imageOperation) sample(w *wave, image texture.Image, addresses []imageAddress, lane int) texture.Texel {
	d := w.descriptor(op.in.Src[3], "sampler descriptor")
	unit := texture.Unit{Image: image, Sampler: texture.DecodeSampler([4]uint32(d[:4]), w.chip.Gen())}
	unit.Unnormalized = unit.Unnormalized || op.in.Flags&isa.Unorm != 0
	unit.Read = func(address uint64) texture.Texel {
		return w.global(lane, address, image.Format.Size(), false).loadElement(image.Format.Size())
	}
	a := addresses[lane]
	if !op.has("l", "lz", "d", "cd") {
		// The hardware takes differences across the quad, from inactive lanes too.
		quad := addresses[lane&^3:]
		for direction := range a.derivatives {
			a.undefined = a.undefined || quad[0].positionUndefined || quad[direction+1].positionUndefined
			for axis := range a.At {
				a.derivatives[direction][axis] = quad[direction+1].At[axis] - quad[0].At[axis]
			}
		}
	}
	switch {
	case a.undefined:
		return texture.Texel{undefinedWord, undefinedWord, undefinedWord, undefinedWord}
	case op.has("l"):
		a.LOD = a.level + unit.Bias
	case !op.has("lz"):
		a.LOD = unit.LOD(a.derivatives) + a.bias + unit.Bias
	}
	if op.has("cl") {
		a.LOD = max(a.LOD, a.level)
	}
	switch {
	case op.has("lod"):
		return texture.Texel{{Bits: math.Float32bits(float32(unit.Clamp(a.LOD)))}, {Bits: math.Float32bits(float32(a.LOD))}}
	case op.has("gather4"):
		return unit.Gather(&a.Request, bits.TrailingZeros32(op.mask))
	}
	return unit.Sample(&a.Request)
}

// imageAddress is one lane's addresses.
type imageAddress struct {
	texture.Request
	bias, level, sample          float64 // level is a mip level, a level of detail or a clamp
	derivatives                  [2][3]float64
	undefined, positionUndefined bool
}

// addressReader takes the fields of an address, one after another.
type addressReader struct {
	w       *wave
	op      *imageOperation
	lane    int
	halves  int // that have been read
	poisons bool
}

// register returns dword n of the addresses. Before gfx10 the instruction does not say how many there are.
func (r *addressReader) register(n int) word {
	for _, o := range r.op.addresses {
		if n < int(o.Size) {
			return r.w.vectorsOf(o)[n].at(r.lane)
		}
		n -= int(o.Size)
	}
	last := r.op.addresses[len(r.op.addresses)-1]
	o := r.w.relative(isa.R(last.Reg, 1), uint32(int(last.Size)+n), false)
	if o.Kind == isa.None {
		r.w.fail(fault.Limit, "the addresses run past the last VGPR")
	}
	return r.w.vectorsOf(o)[0].at(r.lane)
}

func (r *addressReader) align() { r.halves += r.halves % 2 }

func (r *addressReader) next(narrow, float bool) float64 {
	x, f := r.register(r.halves/2), fp.Single
	if r.halves++; narrow {
		x, f = x.Extract(uint8((r.halves-1)%2*16), 16, false), fp.Half
	} else {
		r.halves++
	}
	r.poisons = r.poisons || x.Poison != 0
	if float {
		return f.Decode(uint64(x.Bits))
	}
	return float64(x.Bits)
}

func (op *imageOperation) readAddresses(w *wave, kind texture.Kind) []imageAddress {
	layered := op.in.Flags&isa.DA != 0 && kind != texture.Volume || kind == texture.Cube
	if w.chip.Gen() >= chip.GFX10 {
		kind = texture.Kind(op.in.Control.Get(isa.Dim))
		layered = kind.Layered()
	}
	addresses := make([]imageAddress, w.fields.WaveSize)
	for lane := range (span(w.exec) + 3) &^ 3 {
		addresses[lane] = op.readAddress(&addressReader{w: w, op: op, lane: lane}, kind, layered)
	}
	return addresses
}

func (op *imageOperation) readAddress(r *addressReader, kind texture.Kind, layered bool) (a imageAddress) {
	narrow, floats := op.in.Flags&isa.A16 != 0, op.in.Op.Info().Has(isa.Sampler)
	if op.has("o") {
		offsets := uint32(r.next(false, false))
		for axis := range a.Offset {
			a.Offset[axis] = int(int8(offsets>>(8*axis)<<2) >> 2)
		}
	}
	if op.has("b") {
		a.bias = r.next(narrow, true)
		r.align()
	}
	if a.Compares = op.has("c"); a.Compares {
		a.Reference = r.next(false, true)
	}
	for direction := 0; direction < 2 && op.has("d", "cd"); direction++ {
		for axis := range kind.Axes() {
			a.derivatives[direction][axis] = r.next(op.has("g16") || narrow && r.w.chip.Gen() == chip.GFX9, true)
		}
		r.align()
	}
	a.undefined, r.poisons = r.poisons, false
	if !op.has("resinfo") {
		for axis := range kind.Axes() {
			a.At[axis] = r.next(narrow, floats)
		}
		if a.positionUndefined = r.poisons; layered {
			a.Slice = r.next(narrow, floats)
		}
		if kind >= texture.Multisampled {
			a.sample = r.next(narrow, false)
		}
	}
	if op.has("l", "cl", "mip", "resinfo") {
		a.level = r.next(narrow, floats)
	}
	a.undefined = a.undefined || r.poisons
	return a
}
