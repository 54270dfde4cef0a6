package r600

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/texture"
)

// DescriptorGen is the generation in whose layout the emulator takes descriptors. On the hardware they lie in registers that
// only the driver sees.
const DescriptorGen = chip.GFX6

func (w *wave) fetchTexture(f *isa.Fetch, values *[4]vector, gradients *[2][4]vector) {
	var at [4]vector
	for c, sel := range f.SrcSel {
		for lane := range w.active.quads().all() {
			at[c][lane] = selected(w.gpr(int(f.Src), lane), sel, lane, false)
		}
	}
	switch f.Op {
	case isa.SetGradientsH, isa.SetGradientsV:
		gradients[f.Op-isa.SetGradientsH] = at
		return
	case isa.GetGradientsH, isa.GetGradientsV:
		*values = w.differences(&at, int(f.Op-isa.GetGradientsH))
		return
	case isa.Sample, isa.SampleLB, isa.SampleC, isa.SampleCLB:
		gradients = &[2][4]vector{w.differences(&at, 0), w.differences(&at, 1)}
	}
	unit := w.textureUnit(f)
	for lane := range w.active.all() {
		unit.Read = func(address uint64) (t texture.Texel) {
			size := unit.Format.Size()
			r, offset := w.global(address, size, lane)
			for i := 0; 4*i < size; i++ {
				t[i] = r.Load(offset+4*i, min(size-4*i, 4))
			}
			return t
		}
		request := request{unit: &unit, f: f, at: &at, gradients: gradients, lane: lane}
		for c, x := range request.run() {
			values[c][lane] = choose(true, request.poison, x, x)
		}
	}
}

// differences returns how at changes across each quad, or with direction 1 down it.
func (w *wave) differences(at *[4]vector, direction int) (d [4]vector) {
	for c := range d {
		for lane := range w.active.all() {
			from, to := at[c][lane&^3], at[c][lane&^3+1+direction]
			d[c][lane] = whole(rounded(float(to)-float(from)), to.Poison|from.Poison)
		}
	}
	return d
}

func (w *wave) textureUnit(f *isa.Fetch) (unit texture.Unit) {
	ok := int(f.Resource) < len(w.Textures)
	if ok {
		unit.Image, ok = texture.DecodeImage(w.Textures[f.Resource], DescriptorGen)
	}
	if !ok || f.Op >= isa.Sample && int(f.Sampler) >= len(w.Samplers) {
		w.failf(fault.Address, 0, "texture %d or its sampler is not bound", f.Resource)
	}
	if f.Op >= isa.Sample {
		unit.Sampler = texture.DecodeSampler(w.Samplers[f.Sampler], DescriptorGen)
		unit.Unnormalized = !f.Normalized[0]
	}
	return unit
}

// request is one lane's texture fetch. Its coordinates come first, a slice or a face is in Z, and a level or a bias in W.
type request struct {
	unit      *texture.Unit
	f         *isa.Fetch
	at        *[4]vector
	gradients *[2][4]vector
	lane      int
	poison    uint32 // of the inputs that were read
}

func (r *request) input(v *vector) word {
	r.poison |= v[r.lane].Poison
	return v[r.lane]
}

func (r *request) integer(c isa.Chan) int  { return int(int32(r.input(&r.at[c]).Bits)) }
func (r *request) real(c isa.Chan) float64 { return float(r.input(&r.at[c])) }

// offset returns the whole texels that the fetch adds along an axis.
func (r *request) offset(axis int) int { return int(int8(r.f.Offsets[axis]<<3) >> 4) }

func (r *request) run() (t texture.Texel) {
	u := r.unit
	switch r.f.Op {
	case isa.ResourceInfo:
		for axis, size := range u.LevelSize(u.FirstLevel + max(r.integer(isa.X), 0)) {
			t[axis].Bits = uint32(size)
		}
		t[3].Bits = uint32(u.LastLevel - u.FirstLevel + 1)
		return t
	case isa.LoadTexel:
		p := texture.Position{Level: r.integer(isa.W)}
		for axis := range u.Kind.Axes() {
			p.At[axis] = r.integer(isa.Chan(axis)) + r.offset(axis)
		}
		if u.Kind.Layered() {
			p.At[2] = r.integer(isa.Z)
		}
		if address, inside := u.Address(p); inside {
			t = u.Format.Select(u.Selectors, u.Format.Unpack(u.Read(address)))
		}
		return t
	}
	return r.sample()
}

func (r *request) sample() texture.Texel {
	u := r.unit
	q := texture.Request{Compares: r.f.Op >= isa.SampleC}
	op := isa.Sample + (r.f.Op-isa.Sample)%(isa.SampleC-isa.Sample)
	var derivatives [2][3]float64
	for axis := range u.Kind.Axes() {
		q.At[axis], q.Offset[axis] = r.real(isa.Chan(axis)), r.offset(axis)
		for direction := 0; direction < 2 && op != isa.SampleL && op != isa.SampleLZ; direction++ {
			derivatives[direction][axis] = float(r.input(&r.gradients[direction][axis]))
		}
	}
	// Where W holds a level or a bias, the reference takes Z, and the slice of a line moves to Y.
	reference, slice := isa.W, isa.Z
	if op == isa.SampleL || op == isa.SampleLB {
		if reference = isa.Z; q.Compares && u.Kind == texture.LineArray {
			slice = isa.Y
		}
	}
	if q.Compares {
		q.Reference = r.real(reference)
	}
	if u.Kind.Layered() {
		q.Slice = r.real(slice)
	}
	switch op {
	case isa.SampleL:
		q.LOD = r.real(isa.W) + u.Bias
	case isa.SampleLB:
		q.LOD = u.LOD(derivatives) + r.real(isa.W) + u.Bias
	case isa.Sample, isa.SampleG:
		q.LOD = u.LOD(derivatives) + u.Bias
	}
	return u.Sample(&q)
}
