package mirtest

import (
	"math/rand/v2"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// Shape steers Random.
type Shape struct {
	Steps  int // about how many instructions there are
	Window int // how many of the latest values a source is drawn from, which sets the pressure
	Kernel bool
	Calls  bool
	Frame  uint32 // bytes of allocas
	// Tame makes code like a selector's, whose tuples are mostly whole results.
	Tame bool
}

// scope is the values of each class whose definitions dominate the current point.
type scope [mir.NumClasses][]mir.VReg

func (s scope) clipped() scope { return scope{slices.Clip(s[0]), slices.Clip(s[1]), slices.Clip(s[2])} }

type generator struct {
	*Builder
	Shape
	scope
	rand *rand.Rand
	chip *chip.GCN
	mask int // dwords
}

// Random returns a well-formed function with every kind of operand constraint and of control flow. It is not fit to run.
func Random(seed uint64, c *chip.GCN, shape Shape) *mir.Func {
	g := &generator{Builder: New(shape.Kernel), Shape: shape, rand: rand.New(rand.NewPCG(seed, 0)), chip: c, mask: c.WaveSize() / 32}
	g.F.Frame = mir.Frame{Size: shape.Frame, Align: 4, Calls: shape.Calls, UsesFrame: shape.Frame > 0 && !shape.Kernel}
	s, v := g.F.NewRegs(mir.SGPR, 2), g.F.NewRegs(mir.VGPR, 1)
	if g.Kernel {
		g.F.Preloads = []mir.Preloaded{{Preload: abi.KernargPtr, Value: s}, {Preload: abi.WorkItemIDX, Value: v}}
	} else {
		s, v = s.In(isa.SGPR(4)), v.In(isa.VGPR0)
	}
	g.Inst(mir.Entry, []mir.Operand{s, v})
	g.offer(s, v)
	g.Do(mir.LanesBegin)
	for len(g.F.Insts) < g.Steps {
		g.region(4)
	}
	g.Do(mir.LanesEnd)
	if g.Kernel {
		g.Do(isa.SEndpgm)
	} else {
		g.Do(mir.Return, g.source(mir.VGPR, 1).In(isa.VGPR0), g.source(mir.VGPR, 2).In(isa.VGPR(1)))
	}
	return g.Finish()
}

func (g *generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

func (g *generator) offer(results ...mir.Operand) {
	for _, o := range results {
		for i := range int(o.Size) {
			v := g.F.Member(o, i)
			g.scope[g.F.Classes[v]] = append(g.scope[g.F.Classes[v]], v)
		}
	}
}

func (g *generator) source(class mir.Class, size int) mir.Operand {
	list := g.scope[class]
	pick := func() int { return len(list) - 1 - g.rand.IntN(min(len(list), g.Window)) }
	parts, at := make([]mir.Operand, size), pick()
	scattered := !g.Tame && g.oneIn(2)
	for i := range parts {
		if scattered || at == len(list) {
			at = pick()
		}
		parts[i] = mir.Virtual(list[at], 1)
		if at++; i > 0 && !g.Tame && g.oneIn(10) {
			parts[i].N = uint32(mir.Undefined)
		}
	}
	if size == 1 {
		return parts[0]
	}
	return g.Tuple(parts...)
}

func (g *generator) def(class mir.Class, size int, op isa.Op, uses ...mir.Operand) {
	g.offer(g.Def(class, size, op, uses...))
}

func (g *generator) region(depth int) {
	for n := g.rand.IntN(12); n > 0 && len(g.F.Insts) < g.Steps; n-- {
		switch k := g.rand.IntN(40); {
		case depth > 0 && k == 0:
			g.branch(depth-1, false)
		case depth > 0 && k == 1:
			g.branch(depth-1, true)
		case depth > 0 && k == 2:
			g.loop(depth - 1)
		case k < 14 && !g.Tame || k < 6:
			g.constrained()
		default:
			g.plain()
		}
	}
}

func (g *generator) plain() {
	v := func(size int) mir.Operand { return g.source(mir.VGPR, size) }
	s := func(size int) mir.Operand { return g.source(mir.SGPR, size) }
	switch g.rand.IntN(12) {
	case 0:
		g.def(mir.SGPR, 1, isa.SAndB32, s(1), s(1))
	case 1:
		g.def(mir.SGPR, 2, isa.SOrB64, s(2), s(2))
	case 2:
		g.def(mir.Class(g.rand.IntN(2)), 1, mir.Copy, mir.Imm(g.rand.Uint32()>>g.rand.IntN(32)))
	case 3:
		g.def(mir.VGPR, 1, mir.Copy, g.source(mir.Class(g.rand.IntN(2)), 1))
	case 4:
		g.def(mir.VGPR, 1, isa.VCndmaskB32, v(1), v(1), g.Def(mir.SGPR, g.mask, isa.VCmpLtF32, v(1), v(1)))
	case 5:
		g.def(mir.VGPR, 2, isa.FlatLoadDwordx2, v(2))
	case 6:
		g.Do(isa.FlatStoreDword, v(2), v(1))
	case 7, 8:
		g.def(mir.VGPR, 1, isa.VFmaF32, v(1), v(1), v(1))
	default:
		g.def(mir.VGPR, 1, isa.VMulF32, s(1), v(1))
	}
}

func (g *generator) constrained() {
	v := func(size int) mir.Operand { return g.source(mir.VGPR, size) }
	s := func(size int) mir.Operand { return g.source(mir.SGPR, size) }
	tied := func(o mir.Operand) mir.Operand { o.Constraint |= mir.Tied; return o }
	switch k := g.rand.IntN(11); {
	case k == 0:
		g.def(mir.SGPR, 8, isa.SLoadDwordx8, s(2))
	case k == 1:
		g.def(mir.SGPR, 4, isa.SBufferLoadDwordx4, s(4), s(1))
	case k == 2:
		g.Do(isa.FlatStoreDwordx4, v(2), v(4))
	case k == 3:
		g.def(mir.VGPR, 3, isa.FlatLoadDwordx3, v(2))
		g.F.Defs(g.Last())[0].Constraint |= mir.EarlyClobber
	case k == 4:
		g.def(mir.VGPR, 1, isa.VDivFmasF32, v(1), v(1), v(1), s(g.mask).In(isa.VCC))
	case k == 5:
		sum, carry := g.F.NewRegs(mir.VGPR, 2), g.F.NewRegs(mir.SGPR, g.mask)
		g.Inst(isa.VMadU64U32, []mir.Operand{sum, carry}, v(1), v(1), v(2))
		g.offer(sum, carry)
	case k == 6:
		g.def(mir.VGPR, 1, isa.VWritelaneB32, s(1), mir.Imm(1), v(1))
	case k == 7:
		g.def(mir.VGPR, 2, isa.BufferAtomicCmpswap, mir.Operand{}, tied(v(2)), s(4), s(1))
	case k == 8 && g.Calls:
		result := g.F.NewRegs(mir.VGPR, 2)
		g.Inst(mir.Call, []mir.Operand{result.In(isa.VGPR0)}, s(2), v(1).In(isa.VGPR0), v(3).In(isa.VGPR(1)), s(2).In(isa.SGPR(4)))
		g.offer(result)
	case k == 9 && g.chip.Has(chip.MAI):
		if len(g.scope[mir.AGPR]) == 0 || g.oneIn(3) {
			g.def(mir.AGPR, 1, mir.Copy, g.source(mir.Class(g.rand.IntN(2)), 1))
		}
		g.def(mir.AGPR, 4, isa.VMfmaF3216x16x16f16, v(2), v(2), g.source(mir.AGPR, 4))
		g.def(mir.VGPR, 1, mir.Copy, g.source(mir.AGPR, 1))
	default:
		g.def(mir.VGPR, 2, isa.VFmaF64, v(2), s(2), v(2))
	}
}

func (g *generator) jump() mir.BlockID {
	g.Do(mir.LanesEnd)
	g.Do(mir.Jump)
	return g.Current()
}

// fork ends the current block with a conditional branch.
func (g *generator) fork() mir.BlockID {
	g.Do(mir.LanesEnd)
	if g.oneIn(2) {
		g.Do(isa.SCbranchVccnz, g.source(mir.SGPR, g.mask).In(isa.VCC))
	} else {
		g.Do(isa.SCbranchExecz)
	}
	return g.Current()
}

// follow opens a block that comes after from in both graphs.
func (g *generator) follow(from mir.BlockID) {
	g.Edge(from, g.Block())
	g.Do(mir.LanesBegin)
}

// phiSource returns a source, for a phi of a class, from the values in s.
func (g *generator) phiSource(class mir.Class, s scope) mir.Operand {
	s, g.scope = g.scope, s
	defer func() { g.scope = s }()
	switch k := g.rand.IntN(12); {
	case k == 0:
		return mir.Virtual(mir.Undefined, 1)
	case k == 1 || len(g.scope[class]) == 0:
		return mir.Imm(g.rand.Uint32() >> g.rand.IntN(32))
	case k == 2:
		return g.source(mir.SGPR, 1)
	}
	return g.source(class, 1)
}

// phis adds phis of the classes from first to last, with a source from each scope, and returns their instructions' indices.
func (g *generator) phis(first, last mir.Class, from ...scope) (list []int) {
	if last == mir.AGPR && !g.chip.Has(chip.MAI) {
		last--
	}
	for class := first; class <= last; class++ {
		for range g.rand.IntN(min(g.Window/2, 24) + 1) {
			var sources []mir.Operand
			for _, s := range from {
				sources = append(sources, g.phiSource(class, s))
			}
			list = append(list, len(g.F.Insts))
			g.def(class, 1, mir.Phi, sources...)
		}
	}
	return list
}

// branch adds an if. If it is divergent, the lanes that skip it wait for the others in a block between two Flips.
func (g *generator) branch(depth int, divergent bool) {
	head, before := g.fork(), g.clipped()
	g.scope = before
	g.follow(head)
	g.region(depth)
	thenEnd, afterThen := g.jump(), g.scope
	g.scope = before
	if !divergent {
		g.follow(head)
		if g.oneIn(2) {
			g.region(depth)
		}
		elseEnd, afterElse := g.jump(), g.scope
		g.Edge(thenEnd, g.Block())
		g.Edge(elseEnd, g.Current())
		g.scope = before
		g.phis(mir.SGPR, mir.AGPR, afterThen, afterElse)
		g.Do(mir.LanesBegin)
		return
	}
	skip := g.Block()
	g.Edge(head, skip, mir.WaveGraph)
	g.Do(mir.Jump)
	waiting := g.Block()
	g.Edge(thenEnd, waiting, mir.WaveGraph)
	g.Edge(skip, waiting, mir.WaveGraph)
	g.Edge(head, waiting, mir.LaneGraph)
	g.phis(mir.SGPR, mir.SGPR, afterThen, before)
	mask := g.source(mir.SGPR, g.mask)
	g.Do(mir.Flip, mask)
	g.Do(mir.LanesBegin)
	g.Do(mir.LanesEnd)
	g.Do(mir.Flip, mask)
	g.Do(mir.Jump)
	g.Edge(thenEnd, g.Block(), mir.LaneGraph)
	g.Edge(waiting, g.Current())
	g.phis(mir.VGPR, mir.AGPR, afterThen, g.scope)
	g.Do(mir.LanesBegin)
}

func (g *generator) loop(depth int) {
	entry := g.jump()
	g.depth++
	header := g.Block()
	g.Edge(entry, header)
	phis := g.phis(mir.SGPR, mir.AGPR, g.scope, g.scope)
	g.Do(mir.LanesBegin)
	g.region(depth)
	latch := g.fork()
	g.follow(latch)
	g.Edge(g.jump(), header)
	for _, i := range phis {
		phi := &g.F.Insts[i]
		g.F.Uses(phi)[1] = g.phiSource(g.F.Classes[g.F.Result(phi)], g.scope)
	}
	g.depth--
	g.Edge(latch, g.Block())
	if g.oneIn(3) {
		g.phis(mir.SGPR, mir.AGPR, g.scope)
	}
	g.Do(mir.LanesBegin)
}
