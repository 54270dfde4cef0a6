package isel

import (
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// An imageAccess is an image instruction in the making.
type imageAccess struct {
	isa.Inst          // without operands
	address           []mir.Operand
	resource, sampler ssa.Value
	policy            uint32
}

func (s *Selector) image(in *ssa.Inst, image ssa.Image) {
	at := image.Operands()
	a := imageAccess{resource: s.arg(at.Resource), policy: s.immediate(at.CachePolicy)}
	if image.Samples() {
		a.sampler = s.arg(at.Sampler)
	}
	s.imageAddress(&a, image, &at)
	if !s.has(chip.GFX10Insts) {
		a.Flags |= isa.DA * isa.Flags(b2i(image.Dim.Layered()))
	} else {
		a.Control = a.Control.With(isa.Dim, uint32(image.Dim))
	}
	// Coordinates without a sampler count texels, which gfx12 does not need to be told.
	if image.Samples() && s.immediate(at.Unorm) != 0 || !image.Samples() && !s.has(chip.GFX12Insts) {
		a.Flags |= isa.Unorm
	}
	status := s.bounded(at.TexFail, 3)
	a.Flags |= isa.TFE*isa.Flags(status&1) | isa.LWE*isa.Flags(status>>1)
	t := dataType(in)
	if t.Kind() == ssa.KindAggregate {
		t = s.Module.Aggregates[t.Index()].Fields[0]
	}
	if at.DMask >= 0 {
		a.Control = a.Control.With(isa.DMask, s.immediate(at.DMask))
		a.Flags |= isa.D16 * isa.Flags(b2i(t.Bits() == 16))
	}
	switch {
	case a.Op == 0, at.DMask >= 0 && (t.Bits() != 16 && t.Bits() != 32 || t.Lanes() > 4):
		s.lacks()
	case at.DMask < 0:
		s.imageAtomic(&a, at.NumData)
	case at.NumData > 0:
		data := resized(s.components(s.arg(0), t), s.set.OperandSize(&a.Inst, isa.Src1))
		data = resized(data, len(data)+s.miscounted(&a, isa.Src1, chip.ImageStoreD16Bug))
		s.drainScalarLoads()
		s.issueImage(&a, 0, data)
	default:
		s.imageLoad(&a, in, t)
	}
}

// miscounted returns how many VGPRs must follow packed 16-bit data on a chip with the bug, which counts a register
// for each component. Once they are allocated, hazards.Prepare takes them off the operand.
func (s *Selector) miscounted(a *imageAccess, slot int, bug chip.Feature) int {
	if !s.has(bug) {
		return 0
	}
	unpacked := a.Inst
	unpacked.Flags &^= isa.D16
	return s.set.OperandSize(&unpacked, slot) - s.set.OperandSize(&a.Inst, slot)
}

// imageAddress chooses the instruction and lays out its addresses. Those of 16 bits go two to a dword:
// the derivatives in each direction, and the coordinates with the level.
func (s *Selector) imageAddress(a *imageAccess, image ssa.Image, at *ssa.ImageOperands) {
	narrow := func(i int) bool {
		if i >= at.Coords {
			return s.f.Insts[s.v].Aux&ssa.NarrowAddresses != 0
		}
		return at.Gradients >= 0 && i >= at.Gradients && s.f.Insts[s.v].Aux&ssa.NarrowGradients != 0
	}
	add := func(first, end int) {
		var dwords []mir.Operand
		for i := first; i < end; i++ {
			dwords = append(dwords, s.parts(s.arg(i))[0])
		}
		if narrow(first) {
			dwords = s.appendPairs(nil, dwords)
		}
		a.address = append(a.address, dwords...)
	}
	if s.f.Insts[s.v].Aux&(ssa.NarrowAddresses|ssa.NarrowGradients) != 0 && !s.has(chip.GFX9Insts) {
		s.lacks()
		return
	}
	for _, i := range [...]int{at.Offset, at.Bias, at.Compare} {
		if i >= 0 {
			add(i, i+1)
		}
	}
	name, coords := image.Mnemonic(), max(at.Coords, 0)
	if at.Coords < 0 {
		coords = at.Level
	}
	if at.Gradients >= 0 {
		middle := (at.Gradients + coords) / 2
		add(at.Gradients, middle)
		add(middle, coords)
		if narrow(middle) && s.has(chip.G16) {
			name += "_g16"
		} else if narrow(middle) != narrow(coords) && !s.has(chip.G16) {
			s.fail("%s needs the derivatives and the coordinates of %s to have one width", s.Chip.Name(), s.describe(s.v))
		}
	}
	add(coords, at.Resource)
	a.Op = s.set.Lookup(name)
	a.Flags |= isa.A16 * isa.Flags(b2i(narrow(coords)))
}

// issueImage adds the instruction, with a result of size dwords if that is not 0. A load's data are what
// its result holds where nothing is written.
func (s *Selector) issueImage(a *imageAccess, size int, data []mir.Operand) (result mir.Operand) {
	const resourceSize = 8
	short := a.Op.Info().Src[2].Size == resourceSize && len(s.parts(a.resource)) < resourceSize
	if a.Flags |= isa.R128 * isa.Flags(b2i(short)); a.Flags&^s.set.Modifiers(a.Op).Flags != 0 {
		s.fail("%s cannot do %s with these types and options", s.Chip.Name(), s.describe(s.v))
		return result
	}
	a.Src[0].Size = uint8(len(a.address))
	address := s.tuple(resized(a.address, s.set.OperandSize(&a.Inst, isa.Src0)), mir.VGPR)
	if address.Size == 1 && s.has(chip.AlignedVGPRs) {
		address = address.In(isa.VGPR0) // it must be even, as a longer one is; any such would do
	}
	s.withScalars(a.resource, a.sampler, func(resource, sampler mir.Operand) {
		if short {
			resource = s.tuple(resized(s.dwordsOf(resource, int(resource.Size)), resourceSize), mir.SGPR)
		}
		operands := []mir.Operand{{}, address, {}, resource, sampler}
		if data != nil {
			operands[2] = s.tuple(data, mir.VGPR)
		}
		if size > 0 {
			result = s.newVGPRs(size)
			operands[0], operands[2].Constraint = result, mir.Tied*mir.Constraint(b2i(data != nil))
		}
		in := s.add(a.Op, b2i(size > 0), operands[b2i(size == 0):]...)
		in.Flags, in.Control = a.Flags, a.Control
		s.applyPolicy(a.policy)
	})
	return result
}

func (s *Selector) imageAtomic(a *imageAccess, values int) {
	data := s.parts(s.arg(0))
	size := len(data)
	if values == 2 {
		data = slices.Concat(data, s.parts(s.arg(1)))
	}
	if size > 2 || a.Flags&(isa.TFE|isa.LWE) != 0 {
		s.lacks()
		return
	}
	a.Control = a.Control.With(isa.DMask, 1<<len(data)-1)
	s.drainScalarLoads()
	if result := s.issueImage(a, len(data)*b2i(s.uses[s.v] > 0), data); result.Kind != mir.None {
		s.define(s.dwordsOf(result, size)...)
	}
}

// imageLoad selects a load, sample, gather or query, whose result is components of type t and perhaps a status.
// Component i is the ith channel that the mask enables.
func (s *Selector) imageLoad(a *imageAccess, in *ssa.Inst, t ssa.Type) {
	dmask, hasStatus := a.Control.Get(isa.DMask), a.Flags&(isa.TFE|isa.LWE) != 0
	wanted := uint32(1)<<t.Lanes() - 1
	switch gathers := a.Op.Info().Has(isa.Gather); {
	case gathers && bits.OnesCount32(dmask) != 1 && a.Op != isa.ImageMsaaLoad:
		s.fail("the mask of %s must choose one channel", s.describe(s.v))
		return
	case gathers:
		wanted = 15
	default:
		if t.Bits() == 32 {
			wanted &= s.usedDwords()
		}
		dmask, wanted = trimChannels(dmask, wanted)
	}
	if dmask == 0 && !hasStatus {
		s.define(resized(nil, s.size(in.Type))...)
		return
	}
	a.Control = a.Control.With(isa.DMask, max(dmask, 1))
	size := s.set.OperandSize(&a.Inst, isa.Dst0) + b2i(a.Flags&(isa.TFE|isa.LWE) == isa.LWE)
	reserved := size
	if a.Op.Info().Has(isa.Gather) {
		reserved += s.miscounted(a, isa.Dst0, chip.ImageGather4D16Bug)
	}
	var zeros []mir.Operand
	if hasStatus {
		zeros = slices.Repeat([]mir.Operand{zero}, reserved)
	}
	result := s.issueImage(a, reserved, zeros)
	if s.err != nil {
		return
	}
	loaded := s.dwordsOf(result, size-b2i(hasStatus))
	if s.spreads(t) {
		loaded = s.appendPairs(nil, loaded)
	}
	dwords := resized(nil, s.size(in.Type))
	for i := range s.size(t) {
		if (wanted>>i&1 != 0 || t.Bits() == 16) && len(loaded) > 0 {
			dwords[i], loaded = loaded[0], loaded[1:]
		}
	}
	if hasStatus && len(dwords) > s.size(t) {
		dwords[s.size(t)] = s.part(result, size-1)
	}
	s.define(dwords...)
}

// trimChannels keeps those channels of dmask whose components are wanted, and returns which components remain.
func trimChannels(dmask, wanted uint32) (trimmed, present uint32) {
	for i := 0; dmask != 0; i, dmask = i+1, dmask&(dmask-1) {
		if wanted>>i&1 != 0 {
			trimmed, present = trimmed|dmask&-dmask, present|1<<i
		}
	}
	return trimmed, present
}

// usedDwords returns a bit for each dword of the value being selected that may be read. It looks for the
// extractions that follow it, and trusts them only if they are all its uses.
func (s *Selector) usedDwords() (used uint32) {
	const reach = 64
	found := 0
	for v := s.v + 1; v < min(s.span.End, s.v+reach); v++ {
		if in := &s.f.Insts[v]; in.Op == ssa.Extract && s.f.Arg(v, 0) == s.v && s.size(in.Type) == 1 {
			found, used = found+1, used|uint32(b2i(s.uses[v] > 0))<<in.Aux
		}
	}
	if found != int(s.uses[s.v]) {
		return 1<<32 - 1
	}
	return used
}

// intersectRay lays out the node, the extent, the origin, the direction and its inverse.
func (s *Selector) intersectRay() {
	a := imageAccess{resource: s.arg(5), address: slices.Concat(s.parts(s.arg(0)), s.parts(s.arg(1)), s.parts(s.arg(2))[:3])}
	a.Op = [...]isa.Op{isa.ImageBvhIntersectRay, isa.ImageBvh64IntersectRay}[b2i(len(s.parts(s.arg(0))) > 1)]
	if !s.set.Has(a.Op) {
		s.lacks()
		return
	}
	if direction, inverse := s.arg(3), s.arg(4); len(s.parts(direction)) >= 3 {
		a.address = slices.Concat(a.address, s.parts(direction)[:3], s.parts(inverse)[:3])
	} else {
		var halves [6]mir.Operand
		for i := range 3 {
			if s.has(chip.GFX11Insts) { // each coordinate beside its inverse
				halves[2*i], halves[2*i+1] = s.half(direction, i), s.half(inverse, i)
			} else {
				halves[i], halves[3+i] = s.half(direction, i), s.half(inverse, i)
			}
		}
		a.address, a.Flags = s.appendPairs(a.address, halves[:]), isa.A16
	}
	s.define(s.issueImage(&a, 4, nil))
}
