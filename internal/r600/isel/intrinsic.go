package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

// immediate returns operand i of v, which must lie from least to most.
func (s *Selector) immediate(v ssa.Value, i, least, most int) int {
	n := int(int32(s.arg(v, i).N))
	if n < least || n > most {
		s.refuse("operand %d is %d, and must lie from %d to %d", i+1, n, least, most)
	}
	return n
}

func (s *Selector) vectorArg(v ssa.Value, i int) vector { return vectorOf(s.of(s.f.Arg(v, i))...) }

func (s *Selector) intrinsic(v ssa.Value, intrinsic ssa.Intrinsic) {
	const mostBase = 1<<13 - 1
	switch intrinsic {
	case ssa.IntrR600Dot4:
		s.set(v, s.dot4(s.vectorArg(v, 0), s.vectorArg(v, 1)))
	case ssa.IntrR600Cube:
		result := s.cube(s.vectorArg(v, 0))
		s.set(v, result[:]...)
	case ssa.IntrCubetc, ssa.IntrCubesc, ssa.IntrCubema, ssa.IntrCubeid: // llvm.AMDGPU.cube, in a module that names no triple
		channel := slices.Index([]ssa.Intrinsic{ssa.IntrCubetc, ssa.IntrCubesc, ssa.IntrCubema, ssa.IntrCubeid}, intrinsic)
		s.set(v, s.cube(vectorOf(s.arg(v, 0), s.arg(v, 1), s.arg(v, 2)))[channel])
	case ssa.IntrR600Kill:
		s.kill(isa.KillGT, word(0), s.signed(s.f.Arg(v, 0)))
	case ssa.IntrKill:
		s.kill(isa.KillEInt, s.arg(v, 0), word(0))
	case ssa.IntrR600StoreSwizzle:
		mem := isa.Mem{Base: uint16(s.immediate(v, 1, 0, mostBase)), Type: isa.MemType(s.immediate(v, 2, 0, 2)), ElemSize: 3}
		x := s.swizzled(s.vectorArg(v, 0))
		s.output(vir.Inst{}, isa.CF{Op: isa.Export, Mem: mem}, x[:]...)
	case ssa.IntrR600StoreStreamOutput:
		const unbounded = 1<<12 - 1
		mem := isa.Mem{Base: uint16(s.immediate(v, 1, 0, mostBase)), Mask: uint8(s.immediate(v, 3, 0, 15)), ArraySize: unbounded}
		x := s.inOrder(s.vectorArg(v, 0))
		s.output(vir.Inst{}, isa.CF{Op: isa.StreamOut0 + isa.CFOp(s.immediate(v, 2, 0, 3)), Mem: mem}, x[:]...)
	case ssa.IntrR600RATStoreTyped:
		mem := isa.Mem{Op: isa.RATStoreTyped, RAT: uint8(s.immediate(v, 2, 0, 11)), Mask: 0b1111}
		s.toRAT(isa.MemRAT, mem, s.vectorArg(v, 0), s.vectorArg(v, 1))
	default:
		s.sample(v, intrinsic)
	}
}

func (s *Selector) cube(x vector) vector {
	x[isa.W] = vir.Operand{}
	x, result := s.inOrder(x), s.inOrder(s.newVector(4))
	s.append(vir.Inst{Kind: vir.ALU, Op: isa.Cube}, result[:], x[2], x[1], x[2], x[0], x[0], x[2], x[1], x[2])
	return result
}

// dot4 gives each slot a product. A bundle has few reads, so what is not sure to fit goes through one GPR.
func (s *Selector) dot4(x, y vector) vir.Operand {
	fits := func(x vector) bool {
		for i, o := range x {
			if o.Where != vir.Cached || o.Bank != x[0].Bank || o.N != x[0].N&^3+uint32(i) {
				return false
			}
		}
		return true
	}
	if fits(x) {
		x, y = y, x
	}
	if x = s.inOrder(x); !fits(y) {
		y = s.inOrder(y)
	}
	sum := s.Out.NewReg().Operand()
	s.append(vir.Inst{Kind: vir.ALU, Op: isa.Dot4}, []vir.Operand{sum}, x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3])
	return sum
}

func (s *Selector) kill(op isa.Op, x, y vir.Operand) {
	s.Out.Kills = true
	s.aluTo(vir.Inst{Op: op, Flags: vir.EndsClause, Writes: vir.Global}, nil, x, y)
}

var samplers = [...]struct {
	intrinsic ssa.Intrinsic
	op        isa.FetchOp
}{
	{ssa.IntrR600Tex, isa.Sample}, {ssa.IntrR600Texc, isa.SampleC}, {ssa.IntrR600Txl, isa.SampleL},
	{ssa.IntrR600Txlc, isa.SampleCL}, {ssa.IntrR600Txb, isa.SampleLB}, {ssa.IntrR600Txbc, isa.SampleCLB},
	{ssa.IntrR600Txf, isa.LoadTexel}, {ssa.IntrR600Txq, isa.ResourceInfo},
	{ssa.IntrR600Ddx, isa.GetGradientsH}, {ssa.IntrR600Ddy, isa.GetGradientsV},
}

// sample takes coordinates, three offsets, a resource, a sampler, and whether each coordinate is normalised.
func (s *Selector) sample(v ssa.Value, intrinsic ssa.Intrinsic) {
	var f isa.Fetch
	for _, sampler := range samplers {
		if sampler.intrinsic == intrinsic {
			f.Op = sampler.op
		}
	}
	if f.Op == isa.FetchVertex || dwords(s.f.Type(v)) != 4 {
		s.unsupported(intrinsic)
	}
	for i := range f.Offsets {
		f.Offsets[i] = uint8(s.immediate(v, 1+i, -16, 31)) & 31
	}
	f.Resource, f.Sampler = uint8(s.immediate(v, 4, 0, 255)), uint8(s.immediate(v, 5, 0, 31))
	for i := range f.Normalized {
		f.Normalized[i] = s.arg(v, 6+i) != word(0)
	}
	coordinates := s.vectorArg(v, 0)
	for i, o := range coordinates {
		coordinates[i] = pick(o == undefined || o.Where == vir.Nowhere, word(0), o)
	}
	coordinates = s.swizzled(coordinates)
	result := s.fetch(f, 0, 4, coordinates[:]...)
	s.set(v, result[:]...)
}
