package opt

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// An address like base + 4*sext(i) takes five instructions, and a pointer that
// moves with the loop takes two. So an address or a product that is linear in a
// loop's counter becomes an induction variable of its own.
//
// Under an extension every step must promise not to wrap. The start and the
// stride are then worked out in 64 bits, so the new variable equals the old
// value whenever that is not poison.

type induction struct {
	value         ssa.Value // in the source
	start, stride ssa.Value
	phi, next     ssa.Value
	previous      int // of the same loop
}

// maxLinearDepth bounds the chain from a counter to an address.
const maxLinearDepth = 8

// linearity follows a value back to a counter of one loop.
type linearity struct {
	*loops
	f  *ssa.Body
	id int32
}

// step returns the operand through which v depends on the loop, and the other one if any.
// need is the promise that v must make, if it lies under an extension.
func (l *linearity) step(v ssa.Value, need ssa.Flags) (moving, fixed ssa.Value, next ssa.Flags) {
	in, args := &l.f.Insts[v], l.f.Args(v)
	switch in.Op {
	case ssa.SExt, ssa.ZExt:
		if in.Type != ssa.I64 {
			break
		}
		if in.Op == ssa.ZExt && in.Flags&ssa.NonNeg == 0 {
			return args[0], 0, ssa.NUW
		}
		return args[0], 0, ssa.NSW
	case ssa.Add, ssa.Mul, ssa.Shl:
		moving, fixed = args[0], args[1]
		if in.Op != ssa.Shl && !l.varies(moving, l.id) {
			moving, fixed = fixed, moving
		}
		if in.Flags&need == need && !l.varies(fixed, l.id) && (in.Op != ssa.Shl || l.f.Insts[fixed].Op == ssa.Const) {
			return moving, fixed, need
		}
	}
	return 0, 0, 0
}

// counter returns the start and the stride of a phi that counts in the loop.
func (l *linearity) counter(phi ssa.Value, need ssa.Flags) (start, stride ssa.Value) {
	lp, in := &l.all[l.id], &l.f.Insts[phi]
	if span := l.f.Blocks[lp.header]; in.Op != ssa.Phi || in.Count != 2 || phi < span.First || phi >= span.End {
		return 0, 0
	}
	start, next := l.f.Arg(phi, 0), l.f.Arg(phi, 1)
	if l.f.EdgesOf(phi)[0] == lp.latch {
		start, next = next, start
	}
	if moving, stride, _ := l.step(next, need); moving == phi && l.f.Insts[next].Op == ssa.Add {
		return start, stride
	}
	return 0, 0
}

// saving returns about how many instructions an iteration would save if v were
// an induction variable, and appends the values that it would be made from.
func (l *linearity) saving(v ssa.Value, from []ssa.Value) (int, []ssa.Value) {
	saved, need, mark := -dwordsOf(l.f.Type(v)), ssa.Flags(0), len(from)
	for range maxLinearDepth {
		if start, stride := l.counter(v, need); start != 0 {
			return saved, append(from, start, stride)
		}
		in := &l.f.Insts[v]
		var fixed ssa.Value
		if v, fixed, need = l.step(v, need); v == 0 {
			break
		}
		switch from = append(from, fixed); in.Op {
		case ssa.Mul, ssa.Add:
			saved += speculationCost(in)
		case ssa.SExt, ssa.Shl:
			saved++
		}
	}
	return 0, from[:mark]
}

func (s *simplifier) findInductions() {
	src := &s.w.rewriter.Source
	f := src.Src
	for _, block := range src.Graph.TreeOrder {
		id := s.loopOf[block]
		if lp := &s.all[id]; id == 0 || len(src.Graph.Preds(lp.header)) != 2 || !src.Graph.Dominates(block, lp.latch) || !s.entersOnce(id) {
			continue
		}
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			switch in := &f.Insts[v]; {
			case !src.Live(v):
			case in.Op == ssa.Mul:
				s.tryInduction(src, v, id)
			case in.Op == ssa.Load || in.Op == ssa.Store || in.Op == ssa.AtomicRMW:
				if base, _ := build.SplitAddress(f, f.Arg(v, 0)); f.Type(base) == ssa.I64 && f.Insts[base].Op == ssa.Add {
					s.tryInduction(src, base, id)
				}
			}
		}
	}
}

func (s *simplifier) tryInduction(src *build.Source, v ssa.Value, id int32) {
	lp, l := &s.all[id], linearity{&s.loops, src.Src, id}
	if s.home[v] != id || lp.held >= maxHeld || src.Src.Type(v).IsVector() {
		return
	}
	for i := lp.inductions; i != 0; i = s.inductions[i].previous {
		if s.inductions[i].value == v {
			return
		}
	}
	saved, whole := l.saving(v, s.whole)
	if saved < 2 {
		return
	}
	s.whole, s.inductions = whole, append(s.inductions, induction{value: v, previous: lp.inductions})
	lp.inductions = len(s.inductions) - 1
	lp.held += dwordsOf(src.Src.Type(v))
}

// linear emits the value of v in a loop's first iteration, and its change in each, as type t.
func (s *simplifier) linear(l *linearity, v ssa.Value, t ssa.Type, need ssa.Flags) (start, stride ssa.Value) {
	widened := func(x ssa.Value) ssa.Value {
		if need == ssa.NSW {
			return s.Op(ssa.SExt, t, s.Get(x))
		}
		return s.Op(ssa.ZExt, t, s.Get(x))
	}
	if start, stride = l.counter(v, need); start != 0 {
		return widened(start), widened(stride)
	}
	moving, fixed, next := l.step(v, need)
	start, stride = s.linear(l, moving, t, next)
	switch op := l.f.Insts[v].Op; op {
	case ssa.Add:
		start = s.Binary(op, start, widened(fixed))
	case ssa.Mul:
		start, stride = s.Binary(op, start, widened(fixed)), s.Binary(op, stride, widened(fixed))
	case ssa.Shl:
		n := l.f.Insts[fixed].Aux % uint64(l.f.Type(v).Bits())
		start, stride = s.WithConst(op, start, n), s.WithConst(op, stride, n)
	}
	return start, stride
}

func (s *simplifier) startInductions(id int32) {
	for i := s.all[id].inductions; i != 0; i = s.inductions[i].previous {
		iv := &s.inductions[i]
		iv.start, iv.stride = s.linear(&linearity{&s.loops, s.Src, id}, iv.value, s.Src.Type(iv.value), 0)
	}
}

// openInductions must be called at a block's first phi.
func (s *simplifier) openInductions() {
	if lp := &s.all[s.loopOf[s.Block()]]; lp.header == s.Block() {
		for i := lp.inductions; i != 0 && s.inductions[i].phi == 0; i = s.inductions[i].previous {
			iv := &s.inductions[i]
			iv.phi = s.OpenPhi(s.Src.Type(iv.value))
			s.Set(iv.value, iv.phi)
		}
	}
}

func (s *simplifier) stepInductions(lp *loop) {
	for i := lp.inductions; i != 0; i = s.inductions[i].previous {
		iv := &s.inductions[i]
		iv.next = s.Binary(ssa.Add, iv.phi, iv.stride)
	}
}

func (s *simplifier) closeInductions() {
	for _, lp := range s.all {
		for i := lp.inductions; i != 0 && s.inductions[i].phi != 0; i = s.inductions[i].previous {
			iv := &s.inductions[i]
			from, origins := s.Incoming(lp.header)
			s.operands = s.operands[:0]
			for _, origin := range origins {
				if origin == lp.latch {
					s.operands = append(s.operands, iv.next)
				} else {
					s.operands = append(s.operands, iv.start)
				}
			}
			s.SetPhi(iv.phi, from, s.operands)
		}
	}
}
