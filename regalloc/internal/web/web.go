// Package web groups the values that need no copies if they share a register.
//
// A phi joins its sources, a copy its source, and a result the source that is tied to it, unless that would put two values
// that are live at once in one web. The links that would cost most as copies are tried first. A web is only advice:
// assignment may still part its members.
package web

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/live"
)

// maxSegments bounds the work of one merge, and so keeps the whole linear.
const maxSegments = 512

// ID names a web. The zero ID stands for a value that has no link.
type ID uint32

// Segment is the positions from Start up to End, at which some member is live.
type Segment struct{ Start, End uint32 }

type node struct {
	parent           ID
	first, len, room uint32 // of its segments
}

type link struct {
	a, b   mir.VReg
	weight uint32
}

// Webs is the webs of a function.
type Webs struct {
	Of []ID // for each value

	nodes    []node
	segments []Segment
	merged   []Segment
	links    []link
	members  []mir.VReg // the first of each node
}

// Count returns one more than the highest ID.
func (w *Webs) Count() int { return len(w.nodes) }

// Segments returns where a web is live, in order.
func (w *Webs) Segments(id ID) []Segment {
	n := &w.nodes[id]
	return w.segments[n.first:][:n.len]
}

// Compute finds the webs of f.
func (w *Webs) Compute(f *mir.Func, l *live.Info) {
	w.Of = scratch.Zeroed(w.Of, len(f.Classes))
	w.nodes, w.members, w.links = append(w.nodes[:0], node{}), append(w.members[:0], mir.Undefined), w.links[:0]
	for b := range f.Blocks {
		for pos := f.Blocks[b].First; pos < f.Blocks[b].End; pos++ {
			if in := &f.Insts[pos]; in.Op == mir.Phi {
				w.linkPhi(f, mir.BlockID(b), in)
			} else if in.NumDefs > 0 {
				w.linkOperands(f, l, pos, f.Blocks[b].LoopDepth)
			}
		}
	}
	if len(w.links) == 0 {
		return
	}
	w.findSegments(f, l)
	slices.SortStableFunc(w.links, func(x, y link) int { return cmp.Compare(y.weight, x.weight) })
	for _, k := range w.links {
		w.merge(w.root(w.Of[k.a]), w.root(w.Of[k.b]))
	}
	for _, v := range w.members {
		w.Of[v] = w.root(w.Of[v])
	}
}

func (w *Webs) link(f *mir.Func, a, b mir.VReg, weight uint32) {
	if a == mir.Undefined || f.Classes[a] != f.Classes[b] {
		return
	}
	for _, v := range [...]mir.VReg{a, b} {
		if w.Of[v] == 0 {
			w.Of[v] = ID(len(w.nodes))
			w.nodes, w.members = scratch.Push(w.nodes, node{parent: w.Of[v], room: 1}), scratch.Push(w.members, v)
		}
	}
	w.links = scratch.Push(w.links, link{a, b, weight})
}

// linkPhi weighs an edge by its loop depth, and more if a copy would cost a block that is otherwise empty.
func (w *Webs) linkPhi(f *mir.Func, b mir.BlockID, phi *mir.Inst) {
	v := f.Result(phi)
	for edge, pred := range f.Preds(f.Classes[v].Graph(), b) {
		weight := 2 * f.Blocks[pred].LoopDepth
		if pred >= b || f.Code(pred)[0].Op == mir.Flip {
			weight++
		}
		w.link(f, live.PhiSource(f, phi, edge), v, weight)
	}
}

func (w *Webs) linkOperands(f *mir.Func, l *live.Info, pos, depth uint32) {
	in := &f.Insts[pos]
	info := in.Op.Info()
	for k, o := range f.Uses(in) {
		d := -1
		switch {
		case !o.IsVirtual():
		case in.Op == mir.Copy, k == mir.MatrixAddend && info.Has(isa.Matrix):
			d = 0
		case o.Constraint&mir.Tied != 0 || info.Has(isa.Tied|isa.Atomic):
			d = f.TiedResult(in, k)
		}
		if d < 0 || f.Defs(in)[d].Kind != mir.Run {
			continue
		}
		result := f.Defs(in)[d]
		for i := range int(min(o.Size, result.Size)) {
			if v := f.Member(o, i); l.Values[v].Until != live.Forever || in.Op != mir.Copy {
				w.link(f, v, f.Member(result, i), 2*depth)
			}
		}
	}
}

// findSegments gives each linked value its segments: one in the block that defines it, and one for each that it enters.
func (w *Webs) findSegments(f *mir.Func, l *live.Info) {
	for _, in := range l.Ins {
		w.nodes[w.Of[in.Value]].room++
	}
	total := uint32(0)
	for id := 1; id < len(w.nodes); id++ {
		w.nodes[id].first, total = total, total+w.nodes[id].room
	}
	w.segments = scratch.Sized(w.segments, int(total))
	for id := 1; id < len(w.nodes); id++ {
		life := &l.Values[w.members[id]]
		block, start := &f.Blocks[life.Block], life.Def
		if f.Insts[start].Op == mir.Phi {
			start = block.First
		}
		w.extend(ID(id), Segment{start, min(max(life.Until, life.Def+1), block.End)})
	}
	for b := range f.Blocks {
		first, _ := l.Span(mir.WaveGraph, mir.BlockID(b))
		_, end := l.Span(mir.LaneGraph, mir.BlockID(b))
		for _, in := range l.Ins[first:end] {
			if id := w.Of[in.Value]; id != 0 {
				w.extend(id, Segment{f.Blocks[b].First, min(in.Until, f.Blocks[b].End)})
			}
		}
	}
}

func (w *Webs) extend(id ID, s Segment) {
	w.nodes[id].len = uint32(len(appendSegment(w.Segments(id), s)))
}

func appendSegment(list []Segment, s Segment) []Segment {
	if n := len(list); n > 0 && list[n-1].End == s.Start {
		list[n-1].End = s.End
		return list
	}
	return append(list, s)
}

func (w *Webs) root(id ID) ID {
	for w.nodes[id].parent != id {
		w.nodes[id].parent = w.nodes[w.nodes[id].parent].parent
		id = w.nodes[id].parent
	}
	return id
}

// merge makes two webs one, unless they are live at once.
func (w *Webs) merge(a, b ID) {
	x, y := w.Segments(a), w.Segments(b)
	if a == b || len(x)+len(y) > maxSegments {
		return
	}
	w.merged = w.merged[:0]
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].Start < x[0].Start {
			x, y = y, x
		}
		if n := len(w.merged); n > 0 && w.merged[n-1].End > x[0].Start {
			return
		}
		w.merged, x = appendSegment(w.merged, x[0]), x[1:]
	}
	if w.nodes[a].room < w.nodes[b].room {
		a, b = b, a
	}
	n := &w.nodes[a]
	if w.nodes[b].parent, n.len = a, uint32(len(w.merged)); n.len > n.room {
		n.first, n.room = uint32(len(w.segments)), 2*n.len
		w.segments = scratch.Room(w.segments, int(n.room))[:n.first+n.room]
	}
	copy(w.segments[n.first:], w.merged)
}
