package opt

import (
	"iter"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// duplicator rewrites a body along a new graph in which a block may stand
// several times. Any graph will do in which each copy's successors are copies
// of its original's, so unrolling, rotation and threading only draw one.
//
// The graph is a skeleton body of bare terminators, which the Rewriter walks.
// Each value of a duplicated block that another block uses becomes a variable,
// and so does the operand that each phi is about to take.
type duplicator struct {
	skeleton ssa.Body
	origin   []ssa.Block // of each block of the skeleton
	copied   []bool      // for each original
	unrolled []bool      // for each original: it closes a loop whose request to be unrolled has been met

	walk build.Rewriter
	variables
	src      *build.Source
	mapped   []ssa.Value
	variable []int32 // of each value, plus one, if it has one
	arriving []int32 // of each phi: the variable of its next value
	args     []ssa.Value
}

// noOrigin marks a block of the skeleton that only jumps.
const noOrigin = ^ssa.Block(0)

// begin makes the skeleton equal to the graph of src.
func (d *duplicator) begin(src *build.Source) {
	f := src.Src
	d.src, d.origin, d.copied = src, d.origin[:0], scratch.Zeroed(d.copied, len(f.Blocks))
	d.unrolled = scratch.Zeroed(d.unrolled, len(f.Blocks))
	d.skeleton.Reset()
	for b := range ssa.Block(len(f.Blocks)) {
		d.add(b, f.Insts[f.Terminator(b)].Op, f.Succs(b)...)
	}
}

func (d *duplicator) add(origin ssa.Block, op ssa.Op, succs ...ssa.Block) ssa.Block {
	s := &d.skeleton
	b := s.NewBlock()
	s.Open(b)
	s.Append(ssa.Inst{Op: op, Aux: s.AddEdges(succs...)})
	s.Close(b)
	d.origin = append(d.origin, origin)
	return b
}

// clone adds a copy of an original block, with the successors that it has by now.
func (d *duplicator) clone(b ssa.Block) ssa.Block {
	d.copied[b] = true
	return d.add(b, d.skeleton.Insts[d.skeleton.Terminator(b)].Op, d.skeleton.Succs(b)...)
}

func (d *duplicator) redirect(from, old, to ssa.Block) {
	succs := d.skeleton.Succs(from)
	for i := range succs {
		if succs[i] == old {
			succs[i] = to
		}
	}
}

// findVariables reports whether they need few enough phis.
func (d *duplicator) findVariables() bool {
	f, count := d.src.Src, int32(0)
	home := scratch.Filled(d.mapped, len(f.Insts), ssa.Value(0)) // the first instruction of a duplicated block
	d.variable, d.arriving = scratch.Zeroed(d.variable, len(f.Insts)), scratch.Zeroed(d.arriving, len(f.Insts))
	for b, span := range f.Blocks {
		for v := span.First; v < span.End && d.copied[b]; v++ {
			if !f.Insts[v].Op.Is(ssa.Floating) {
				home[v] = span.First
			}
		}
	}
	for _, b := range d.src.Graph.Order {
		for v := f.Blocks[b].First; v < f.Blocks[b].End; v++ {
			if !d.src.Live(v) {
				continue
			}
			isPhi := f.Insts[v].Op == ssa.Phi
			if isPhi {
				count++
				d.arriving[v] = count
			}
			for i, a := range f.Args(v) {
				user := b
				if isPhi {
					user = f.EdgesOf(v)[i]
				}
				if home[a] != 0 && home[a] != f.Blocks[user].First && d.variable[a] == 0 {
					count++
					d.variable[a] = count
				}
			}
		}
	}
	d.mapped = home
	d.reset(int(count))
	for _, b := range d.walk.Graph.Order {
		if d.origin[b] != noOrigin {
			d.noteBlock(b, f.Blocks[d.origin[b]])
		}
	}
	return d.placePhis(&d.walk.Source)
}

func (d *duplicator) noteBlock(b ssa.Block, span ssa.Span) {
	for v := span.First; v < span.End; v++ {
		if i := int(d.variable[v]) - 1; i >= 0 {
			d.vars[i].t, d.vars[i].crosses = d.src.Src.Type(v), true
			d.noteWrite(i, b)
		}
		if i := d.arriving[v] - 1; i >= 0 {
			d.vars[i].t = d.src.Src.Type(v)
			d.phis = append(d.phis, site{i, b})
		}
	}
}

// duplicate rewrites the body along the skeleton, and reports whether it could.
func (w *Workspace) duplicate() bool {
	d := &w.duplicator
	r, f := &d.walk, d.src.Src
	if r.Analyse(&d.skeleton); !d.findVariables() {
		return false
	}
	w.builder.Start(w.nextBody(), len(f.Insts))
	r.Begin(&w.builder)
	for _, v := range d.src.Floating() {
		d.mapped[v] = r.Emit(f.Insts[v], d.operands(v)...)
	}
	for end := r.Next(); end != 0; end = r.Next() {
		d.enter(r)
		origin := d.origin[r.Block()]
		if origin == noOrigin {
			d.leave(r)
			r.Terminate(end)
			continue
		}
		last := f.Terminator(origin)
		for v := f.Blocks[origin].First; v < last; v++ {
			if d.src.Live(v) && !f.Insts[v].Op.Is(ssa.Floating) {
				d.copy(v)
			}
		}
		d.feedPhis(origin)
		d.leave(r)
		r.Pos, r.Hints = f.Insts[last].Pos, f.Insts[last].Flags
		if d.unrolled[origin] {
			r.Hints = ssa.NoUnroll
		}
		r.Terminate(end, d.operands(last)...)
	}
	d.finish(r)
	r.Finish()
	return true
}

func (d *duplicator) current(v ssa.Value) ssa.Value {
	if i := d.variable[v]; i != 0 {
		return d.get(d.walk.Builder, int(i-1))
	}
	return d.mapped[v]
}

func (d *duplicator) operands(v ssa.Value) []ssa.Value {
	d.args = d.args[:0]
	for _, a := range d.src.Src.Args(v) {
		d.args = append(d.args, d.current(a))
	}
	return d.args
}

func (d *duplicator) copy(v ssa.Value) {
	r, f := &d.walk, d.src.Src
	if r.Pos = f.Insts[v].Pos; f.Insts[v].Op == ssa.Phi {
		d.mapped[v] = d.get(r.Builder, int(d.arriving[v]-1))
	} else {
		d.mapped[v] = r.EmitFrom(f, v, d.operands(v)...)
	}
	if i := d.variable[v]; i != 0 {
		d.set(int(i-1), d.mapped[v])
	}
}

func (d *duplicator) feedPhis(from ssa.Block) {
	f := d.src.Src
	for _, succ := range f.Succs(from) {
		at := -1 // the phis of a block tend to list its predecessors alike
		for phi := range phisOf(d.src, succ) {
			if edges := f.EdgesOf(phi); at < 0 || edges[at] != from {
				at = slices.Index(edges, from)
			}
			d.set(int(d.arriving[phi]-1), d.current(f.Arg(phi, at)))
		}
	}
}

// phisOf yields the live phis of a block.
func phisOf(s *build.Source, block ssa.Block) iter.Seq[ssa.Value] {
	return func(yield func(ssa.Value) bool) {
		for v := s.Src.Blocks[block].First; ; v++ {
			if op := s.Src.Insts[v].Op; op == ssa.Phi && s.Live(v) && !yield(v) || op != ssa.Phi && !op.Is(ssa.Floating) {
				return
			}
		}
	}
}
