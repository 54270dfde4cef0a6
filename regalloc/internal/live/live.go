// Package live finds where values are live: SGPRs on the wave's graph, and the others on a lane's.
//
// One scan collects the blocks that use each value from outside. Each such value is then followed from those blocks up to
// its definition, so the work is that of writing down the answer. A position is an index in Func.Insts.
package live

import (
	"math"
	"slices"

	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

// Forever is the last use in a block of a value that outlives the block.
const Forever = math.MaxUint32

// MaxIns bounds the sum over all blocks of the values live as each begins, which can be quadratic in a function's size.
const MaxIns = 1 << 24

// Range is what is known of one value.
type Range struct {
	Def   uint32 // the position of its definition
	Until uint32 // its last use in the block that defines it; Def if it has none
	End   uint32 // no later position has it live

	Block mir.BlockID // the block that defines it
	last  uint32      // the index+1 of the latest of its exposures
}

// In is a value that is live as a block begins. A block's own phis are not.
type In struct {
	Value mir.VReg
	Until uint32 // its last use in the block
}

// Pressure counts the live values of each class.
type Pressure [mir.NumClasses]int32

// Max returns the greater count of each class.
func (p Pressure) Max(q Pressure) Pressure {
	return Pressure{max(p[0], q[0]), max(p[1], q[1]), max(p[2], q[2])}
}

// Block is what is known of one block.
type Block struct {
	// Begin is the position of the first instruction that may use VGPRs. Exit is, for each graph, the position before which
	// the moves for a successor go.
	Begin uint32
	Exit  [mir.NumGraphs]uint32
	Loop  mir.BlockID // the header of the innermost loop that it is in, or 0
	Outer mir.BlockID // for a header, that of the loop around its own
	Peak  Pressure    // for a header, of the whole loop
}

// exposure is a block that uses a value from outside.
type exposure struct {
	In
	block    mir.BlockID
	previous uint32 // the index+1 of the value's one before
}

// passage is a value with the number of blocks that it is live all through, but that do not use it.
type passage struct {
	value  mir.VReg
	blocks uint32
}

// visit says that a value is known to be live as a block begins.
type visit struct {
	value    mir.VReg
	exposure uint32 // its index+1, if the block uses the value
}

// Info is the liveness of a function.
type Info struct {
	Values []Range
	Blocks []Block
	Ins    []In // grouped by block and graph
	Peak   Pressure

	f         *mir.Func
	starts    []uint32 // of the groups in Ins
	exposures []exposure
	passages  []passage
	passed    []mir.BlockID // the blocks of each passage in turn
	visits    []visit       // the latest of each block
	stack     []mir.BlockID
	change    []Pressure
	uses      useIndex
}

// Span returns the range of Ins that holds the values live along g as b begins.
func (l *Info) Span(g mir.Graph, b mir.BlockID) (first, end uint32) {
	i := 2*int(b) + int(g)
	return l.starts[i], l.starts[i+1]
}

// Compute analyses f. It gives up, and returns false, if the answer is larger than MaxIns.
func (l *Info) Compute(f *mir.Func) bool {
	l.f, l.uses.built = f, false
	l.Values = scratch.Zeroed(l.Values, len(f.Classes))
	l.Blocks = scratch.Zeroed(l.Blocks, len(f.Blocks))
	l.exposures, l.passages, l.passed = l.exposures[:0], l.passages[:0], l.passed[:0]
	l.findLoops()
	for b := range f.Blocks {
		l.scan(mir.BlockID(b))
	}
	l.visits = scratch.Zeroed(l.visits, len(f.Blocks))
	for v := 1; v < len(l.Values); v++ {
		if l.Values[v].last != 0 {
			l.follow(mir.VReg(v))
		}
		if len(l.exposures)+len(l.passed) > MaxIns {
			*l = Info{}
			return false
		}
	}
	l.group()
	l.measure()
	return true
}

func (l *Info) findLoops() {
	loop := mir.BlockID(0)
	for id := range l.f.Blocks {
		b := mir.BlockID(id)
		for loop != 0 && l.f.Blocks[loop].LoopEnd < b {
			loop = l.Blocks[loop].Outer
		}
		if l.f.Blocks[b].LoopEnd != 0 {
			l.Blocks[b].Outer, loop = loop, b
		}
		l.Blocks[b].Loop = loop
	}
}

func (l *Info) scan(b mir.BlockID) {
	f, block := l.f, &l.Blocks[b]
	first, end := f.Blocks[b].First, f.Blocks[b].End
	block.Begin, block.Exit = end-1, [mir.NumGraphs]uint32{end - 1, end - 1}
	for pos := first; pos < end; pos++ {
		in := &f.Insts[pos]
		switch in.Op {
		case mir.LanesBegin:
			block.Begin = pos + 1
		case mir.LanesEnd:
			block.Exit[mir.LaneGraph] = pos
			l.phiSources(mir.LaneGraph, b)
		case mir.Phi:
		default:
			for _, o := range f.Uses(in) {
				for i := 0; o.IsVirtual() && i < int(o.Size); i++ {
					l.use(f.Member(o, i), b, pos)
				}
			}
		}
		for _, o := range f.Defs(in) {
			for i := uint32(0); o.Kind == mir.Run && i < uint32(o.Size); i++ {
				l.Values[o.N+i] = Range{Def: pos, Until: pos, Block: b}
			}
		}
	}
	l.phiSources(mir.WaveGraph, b)
}

// phiSources records what the phis of b's successors in g take from b.
func (l *Info) phiSources(g mir.Graph, b mir.BlockID) {
	f := l.f
	for _, succ := range f.Succs(g, b) {
		phis := f.Phis(succ)
		if len(phis) == 0 {
			continue
		}
		edge := EdgeIndex(f, g, b, succ)
		for i := range phis {
			if f.Classes[f.Result(&phis[i])].Graph() != g {
				continue
			}
			switch v := PhiSource(f, &phis[i], edge); {
			case v == mir.Undefined:
			case f.Classes[v].Graph() == g:
				l.use(v, b, Forever)
			default: // an SGPR, which must outlast the moves before LanesEnd
				l.use(v, b, l.Blocks[b].Exit[g])
			}
		}
	}
}

// EdgeIndex returns the place of pred among the predecessors of succ in g.
func EdgeIndex(f *mir.Func, g mir.Graph, pred, succ mir.BlockID) int {
	// A wide switch joins thousands, which selection lists in order.
	if i, found := slices.BinarySearch(f.Preds(g, succ), pred); found {
		return i
	}
	return slices.Index(f.Preds(g, succ), pred)
}

// PhiSource returns the value that a phi takes on an edge, or Undefined if it takes none or a constant.
func PhiSource(f *mir.Func, phi *mir.Inst, edge int) mir.VReg {
	if o := f.Uses(phi)[edge]; o.IsVirtual() {
		return f.Member(o, 0)
	}
	return mir.Undefined
}

func (l *Info) use(v mir.VReg, b mir.BlockID, pos uint32) {
	switch r := &l.Values[v]; {
	case v == mir.Undefined:
	case r.Block == b:
		r.Until = max(r.Until, pos)
	case r.last != 0 && l.exposures[r.last-1].block == b:
		e := &l.exposures[r.last-1]
		e.Until = max(e.Until, pos)
	default:
		l.exposures = scratch.Push(l.exposures, exposure{In{v, pos}, b, r.last})
		r.last = uint32(len(l.exposures))
	}
}

// follow makes v live on every path from its definition to the blocks that use it. Until measure, the Peak of a block
// counts the values that only pass through it.
func (l *Info) follow(v mir.VReg) {
	r, class, before := &l.Values[v], l.f.Classes[v], len(l.passed)
	g := class.Graph()
	for i := r.last; i != 0; i = l.exposures[i-1].previous {
		b := l.exposures[i-1].block
		l.visits[b] = visit{v, i}
		l.stack = append(l.stack, b)
	}
	for len(l.stack) > 0 {
		b := l.stack[len(l.stack)-1]
		l.stack = l.stack[:len(l.stack)-1]
		for _, pred := range l.f.Preds(g, b) {
			switch seen := &l.visits[pred]; {
			case pred == r.Block:
				r.Until = Forever
			case seen.value != v:
				*seen, r.End = visit{value: v}, max(r.End, l.f.Blocks[pred].End-1)
				l.Blocks[pred].Peak[class]++
				l.passed, l.stack = scratch.Push(l.passed, pred), append(l.stack, pred)
			case seen.exposure != 0:
				l.exposures[seen.exposure-1].Until = Forever
			}
		}
	}
	if n := len(l.passed) - before; n > 0 {
		l.passages = scratch.Push(l.passages, passage{v, uint32(n)})
	}
}

// group sorts the exposures and passages into Ins.
func (l *Info) group() {
	key := func(e *exposure) int { return 2*int(e.block) + int(l.f.Classes[e.Value].Graph()) }
	l.starts = scratch.Zeroed(l.starts, 2*len(l.Blocks)+2)
	for i := range l.exposures {
		l.starts[key(&l.exposures[i])+2]++
	}
	for b := range l.Blocks {
		for class, passing := range l.Blocks[b].Peak {
			l.starts[2*b+int(mir.Class(class).Graph())+2] += uint32(passing)
		}
	}
	for i := 2; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	l.Ins = scratch.Sized(l.Ins, len(l.exposures)+len(l.passed))
	add := func(key int, in In) {
		l.Ins[l.starts[key+1]] = in
		l.starts[key+1]++
	}
	for i := range l.exposures {
		add(key(&l.exposures[i]), l.exposures[i].In)
	}
	passed := l.passed
	for _, p := range l.passages {
		g := l.f.Classes[p.value].Graph()
		for _, b := range passed[:p.blocks] {
			add(2*int(b)+int(g), In{p.value, Forever})
		}
		passed = passed[p.blocks:]
	}
}

// measure finds the end of each value and the pressure in each block.
func (l *Info) measure() {
	f := l.f
	l.change = scratch.Zeroed(l.change, len(f.Insts)+1)
	span := func(v mir.VReg, b mir.BlockID, from, until uint32) {
		end := f.Blocks[b].End
		l.Values[v].End = max(l.Values[v].End, min(until, end-1))
		l.change[from][f.Classes[v]]++
		l.change[max(min(until, end), from+1)][f.Classes[v]]--
	}
	for v := 1; v < len(l.Values); v++ {
		// A VReg that nothing defines has the zero Range, as has only an unused input besides.
		if r := &l.Values[v]; r.Until != 0 {
			span(mir.VReg(v), r.Block, r.Def, r.Until)
		}
	}
	for _, e := range l.exposures {
		span(e.Value, e.block, f.Blocks[e.block].First, e.Until)
	}
	var now Pressure
	l.Peak = now
	for b := range f.Blocks {
		var peak Pressure
		for _, c := range l.change[f.Blocks[b].First:f.Blocks[b].End] {
			now = Pressure{now[0] + c[0], now[1] + c[1], now[2] + c[2]}
			peak = peak.Max(now)
		}
		for class, passing := range l.Blocks[b].Peak {
			peak[class] += passing
		}
		l.Blocks[b].Peak, l.Peak = peak, l.Peak.Max(peak)
	}
	for b := len(l.Blocks) - 1; b > 0; b-- {
		loop := l.Blocks[b].Loop
		if int(loop) == b {
			loop = l.Blocks[b].Outer
		}
		if loop != 0 {
			l.Blocks[loop].Peak = l.Blocks[loop].Peak.Max(l.Blocks[b].Peak)
		}
	}
}
