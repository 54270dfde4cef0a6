package opt

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// reshaper gives control flow that has not been through an optimiser the shape
// that it would have had. It unrolls loops of a constant length, and in part
// those whose metadata asks, moves a loop's test
// from its top to its bottom, and takes an edge straight past a branch
// whose outcome that edge decides.
//
// Each only copies blocks, and leaves it to the Builder to fold the branches,
// so a wrong guess here costs speed but never correctness.
type reshaper struct {
	loops
	src    *build.Source
	d      *duplicator
	w      *Workspace
	peeled []bool // for each loop: it, or one inside it, is unrolled in this round
	blocks []ssa.Block
	copyOf []ssa.Block
	drawn  bool // the skeleton has been begun
	growth int  // instructions that unrolling has added to the function
}

// Limits in instructions. Unrolling is worth more where it makes indices constant.
const (
	maxUnrolled        = 300
	maxUnrolledTable   = 1200
	maxUnrolledPrivate = 2700
	maxUnrolledAsked   = 16_000
	maxReplicated      = 1200
	maxUnrollGrowth    = 100_000
	maxTrips           = 1024
	maxRotatedHeader   = 16
	maxThreadedBlock   = 3
	maxReshapings      = 8
	maxFedPhiOperands  = 4096
)

func (w *Workspace) reshape() error {
	s := &w.reshaper
	s.w, s.d, s.growth = w, &w.duplicator, 0
	for range maxReshapings {
		s.src, s.drawn = w.analyse(), false
		s.findLoops(&s.src.Graph, len(w.body.Blocks))
		s.planLoops()
		if w.has&hasRawBranches != 0 {
			s.planThreading()
		}
		if !s.drawn || !s.narrowJoins() || !w.duplicate() {
			break
		}
	}
	return nil
}

func (s *reshaper) skeleton() *duplicator {
	if !s.drawn {
		s.drawn = true
		s.d.begin(s.src)
	}
	return s.d
}

// narrowJoins reports whether the duplicator can afford to search phis for each edge.
func (s *reshaper) narrowJoins() bool {
	g := &s.src.Graph
	return !slices.ContainsFunc(g.Order, func(b ssa.Block) bool { return len(g.Preds(b)) > maxFedPhiOperands })
}

// weigh returns about how many machine instructions a block makes, and whether any must not be copied onto another path.
func (s *reshaper) weigh(b ssa.Block) (size int, pinned bool) {
	f := s.src.Src
	for v := f.Blocks[b].First; v < f.Terminator(b); v++ {
		if in := &f.Insts[v]; s.src.Live(v) && !in.Op.Is(ssa.Floating) {
			size += weight(in)
			pinned = pinned || in.Op.Is(ssa.Convergent) || in.Op == ssa.Alloca
		}
	}
	return size, pinned
}

func weight(in *ssa.Inst) int {
	switch in.Op {
	case ssa.Phi, ssa.Bitcast, ssa.Trunc, ssa.Extract, ssa.Insert, ssa.Build, ssa.Shuffle, ssa.Freeze, ssa.FNeg, ssa.FAbs:
		return 0
	case ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem, ssa.FDiv, ssa.FRem, ssa.Call, ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		return 10
	}
	if in.Type.IsVector() && in.Op != ssa.Load {
		return in.Type.Lanes()
	}
	return 1
}

// contains reports whether b lies in the loop. It may say no of a very deep block.
func (l *loops) contains(id int32, b ssa.Block) bool {
	inner := l.loopOf[b]
	for i := 0; i < maxLoopSteps && l.all[inner].depth > l.all[id].depth; i++ {
		inner = l.all[inner].parent
	}
	return inner == id
}

// exit returns which target of b's branch leaves the loop, or -1.
func (s *reshaper) exit(id int32, b ssa.Block) int {
	f := s.src.Src
	if f.Insts[f.Terminator(b)].Op != ssa.Branch {
		return -1
	}
	return slices.IndexFunc(f.Succs(b), func(succ ssa.Block) bool { return !s.contains(id, succ) })
}

func (s *reshaper) planLoops() {
	g := &s.src.Graph
	s.peeled = scratch.Zeroed(s.peeled, len(s.all))
	for id := int32(1); int(id) < len(s.all); id++ {
		lp := &s.all[id]
		if len(g.Preds(lp.header)) == 2 && !s.peeled[id] {
			if s.peeled[id] = s.unroll(id) || s.replicate(id); !s.peeled[id] {
				s.rotate(id)
			}
		}
		s.peeled[lp.parent] = s.peeled[lp.parent] || s.peeled[id]
	}
}

func (s *reshaper) rotate(id int32) {
	lp := &s.all[id]
	exit := s.exit(id, lp.header)
	if exit < 0 || s.exit(id, lp.latch) >= 0 {
		return
	}
	body := s.src.Src.Succs(lp.header)[1-exit]
	if size, pinned := s.weigh(lp.header); pinned || size > maxRotatedHeader || len(s.src.Graph.Preds(body)) != 1 {
		return
	}
	d := s.skeleton()
	d.redirect(lp.latch, lp.header, d.clone(lp.header))
	d.redirect(lp.header, body, d.add(noOrigin, ssa.Jump, body)) // a place for what is hoisted
}

// unroll peels off as many iterations as the loop has, if they are few.
func (s *reshaper) unroll(id int32) bool {
	lp, f := &s.all[id], s.src.Src
	hints := f.Insts[f.Terminator(lp.latch)].Flags
	trips := s.trips(id)
	if trips == 0 || hints&ssa.NoUnroll != 0 {
		return false
	}
	size, limit := s.gatherBlocks(id)
	if hints&ssa.Unroll != 0 {
		limit = maxUnrolledAsked
	}
	// The counter's sum and comparison fold away.
	if size = trips * max(1, size-2); size > limit || s.growth+size > maxUnrollGrowth {
		return false
	}
	s.growth += size
	s.peel(id, trips)
	return true
}

// replicate makes each round of an innermost loop run several iterations, each with
// its own exit tests, if the metadata asks. Lanes would no longer meet at the same
// convergent operation, so a loop that has one is left alone.
func (s *reshaper) replicate(id int32) bool {
	lp, f := &s.all[id], s.src.Src
	copies := f.Insts[f.Terminator(lp.latch)].Flags.UnrollCount()
	if copies == 1 {
		return false
	}
	size, _ := s.gatherBlocks(id)
	for copies > 1 && (copies*size > maxReplicated || s.growth+copies*size > maxUnrollGrowth) {
		copies /= 2
	}
	if copies == 1 || slices.ContainsFunc(s.blocks, func(b ssa.Block) bool {
		_, pinned := s.weigh(b)
		return pinned || s.loopOf[b] != id
	}) {
		return false
	}
	s.growth += copies * size
	first := s.peel(id, copies-1)
	s.d.redirect(lp.latch, lp.header, first)
	s.d.unrolled[lp.latch] = true
	return true
}

// peel puts copies of the gathered blocks before a loop, and returns the first copy of its header.
func (s *reshaper) peel(id int32, trips int) (first ssa.Block) {
	lp, f := &s.all[id], s.src.Src
	d, from := s.skeleton(), s.src.Graph.Preds(lp.header)[0]
	s.copyOf = scratch.Sized(s.copyOf, len(f.Blocks))
	for range trips {
		for _, b := range s.blocks {
			s.copyOf[b] = d.clone(b)
		}
		for _, b := range s.blocks {
			for i, succ := range f.Succs(b) {
				if succ != lp.header && s.contains(id, succ) {
					d.skeleton.Succs(s.copyOf[b])[i] = s.copyOf[succ]
				}
			}
		}
		d.redirect(from, lp.header, s.copyOf[lp.header])
		from, first = s.copyOf[lp.latch], cmp.Or(first, s.copyOf[lp.header])
	}
	return first
}

// gatherBlocks lists a loop's blocks, and returns their size and how large they may grow.
func (s *reshaper) gatherBlocks(id int32) (size, limit int) {
	f, g := s.src.Src, &s.src.Graph
	s.blocks, limit = s.blocks[:0], maxUnrolled
	for rest := g.Subtree(s.all[id].header); len(rest) > 0 && size <= maxUnrolledAsked; {
		b := rest[0]
		if !s.contains(id, b) {
			rest = rest[len(g.Subtree(b)):]
			continue
		}
		s.blocks, rest = append(s.blocks, b), rest[1:]
		n, _ := s.weigh(b)
		size += n + len(f.Succs(b)) - 1
		for v := f.Blocks[b].First; v < f.Blocks[b].End; v++ {
			if f.Insts[v].Op == ssa.GEP && s.src.Live(v) {
				limit = max(limit, s.indexingLimit(v))
			}
		}
	}
	return size, limit
}

// indexingLimit returns how large a loop may grow so that the GEP v may become a constant address.
func (s *reshaper) indexingLimit(v ssa.Value) int {
	f := s.src.Src
	if _, constant := gepOffset(s.w.plan.Layout, f, v, func(ssa.Value, uint64) {}); constant {
		return 0
	}
	for i := 0; i < maxLinearDepth && len(pointerOperands(f, v)) == 1; i++ {
		v = f.Arg(v, 0)
	}
	switch in := &f.Insts[v]; {
	case in.Op == ssa.Alloca && s.w.plan.Layout.Size(ssa.Type(in.Aux)) <= maxUnrolledArray:
		return maxUnrolledPrivate
	case in.Op == ssa.Addr:
		return maxUnrolledTable
	}
	return 0
}

// maxUnrolledArray bounds the bytes of an array that is worth unrolling for, as it ends up in registers.
const maxUnrolledArray = 960

// trips returns how often a loop's header runs at most, or 0 if that is unknown or large.
func (s *reshaper) trips(id int32) int {
	lp, f := &s.all[id], s.src.Src
	for _, test := range [...]ssa.Block{lp.header, lp.latch} {
		exit := s.exit(id, test)
		if exit < 0 {
			continue
		}
		cond := f.Arg(f.Terminator(test), 0)
		counter := leadsTo(f, cond)
		if span := f.Blocks[lp.header]; counter < span.First || counter >= span.End {
			continue
		}
		back := slices.Index(f.EdgesOf(counter), lp.latch)
		x, known := f.Const(f.Arg(counter, 1-min(back, 1)))
		next := f.Arg(counter, back)
		if !known || f.Insts[counter].Count != 2 || leadsTo(f, next) != counter {
			continue
		}
		for n := 1; n <= maxTrips; n++ {
			if valueOf(f, cond, x) == uint64(1-exit) {
				return n
			}
			x = valueOf(f, next, x)
		}
	}
	return 0
}

// leadsTo returns the phi that v is a function of, by a short chain of operations with constants, or 0.
func leadsTo(f *ssa.Body, v ssa.Value) ssa.Value {
	const longest = 4
	for range longest {
		in := &f.Insts[v]
		switch {
		case in.Type.Kind() != ssa.KindInt || in.Type > ssa.I64:
			return 0
		case in.Op == ssa.Phi:
			return v
		case in.Op == ssa.ZExt, in.Op == ssa.SExt, in.Op == ssa.Trunc:
		case in.Op != ssa.ICmp && (in.Op < ssa.Add || in.Op > ssa.Xor) || f.Insts[f.Arg(v, 1)].Op != ssa.Const:
			return 0
		}
		v = f.Arg(v, 0)
	}
	return 0
}

// valueOf evaluates a chain that leadsTo has accepted, for one value of its phi.
func valueOf(f *ssa.Body, v ssa.Value, phi uint64) uint64 {
	in := &f.Insts[v]
	if in.Op == ssa.Phi {
		return phi
	}
	args := f.Args(v)
	result, _ := build.Evaluate(in, f.Type(args[0]).Bits(), valueOf(f, args[0], phi), f.Insts[args[len(args)-1]].Aux, 0)
	return result
}

// planThreading gives a small block that branches on a phi a copy for each edge that brings a constant.
func (s *reshaper) planThreading() {
	f, g := s.src.Src, &s.src.Graph
	for _, b := range g.Order {
		last, id := f.Terminator(b), s.loopOf[b]
		if op := f.Insts[last].Op; op != ssa.Branch && op != ssa.Switch || id != 0 && (s.all[id].header == b || s.peeled[id]) {
			continue
		}
		phi := leadsTo(f, f.Arg(last, 0))
		if phi < f.Blocks[b].First || phi >= last {
			continue
		}
		if size, pinned := s.weigh(b); pinned || size > maxThreadedBlock {
			continue
		}
		for i, from := range f.EdgesOf(phi) {
			if f.Insts[f.Arg(phi, i)].Op == ssa.Const {
				d := s.skeleton()
				d.redirect(from, b, d.clone(b))
			}
		}
	}
}
