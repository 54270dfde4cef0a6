package live

import (
	"slices"

	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

const (
	// LoopExit is the distance that leaving a loop adds to a next use.
	LoopExit = 1 << 22
	// maxExits bounds how many loops around a position NextUse looks at.
	maxExits = 8
)

// useIndex has the positions of each value's uses, in order. Only functions that spill need it.
type useIndex struct {
	built     bool
	starts    []uint32
	positions []uint32
}

// eachUse calls visit for every use. A phi uses a source at the end of the predecessor.
func (l *Info) eachUse(visit func(v mir.VReg, pos uint32)) {
	f := l.f
	for b := range f.Blocks {
		for pos := f.Blocks[b].First; pos < f.Blocks[b].End; pos++ {
			in := &f.Insts[pos]
			for k, o := range f.Uses(in) {
				at := pos
				if in.Op == mir.Phi {
					g := f.Classes[f.Result(in)].Graph()
					at = l.Blocks[f.Preds(g, mir.BlockID(b))[k]].Exit[g]
				}
				for i := 0; o.IsVirtual() && i < int(o.Size); i++ {
					visit(f.Member(o, i), at)
				}
			}
		}
	}
}

func (l *Info) indexUses() {
	u := &l.uses
	u.built, u.starts = true, scratch.Zeroed(u.starts, len(l.Values)+2)
	l.eachUse(func(v mir.VReg, _ uint32) { u.starts[v+2]++ })
	for i := 2; i < len(u.starts); i++ {
		u.starts[i] += u.starts[i-1]
	}
	u.positions = scratch.Sized(u.positions, int(u.starts[len(u.starts)-1]))
	l.eachUse(func(v mir.VReg, pos uint32) {
		u.positions[u.starts[v+1]] = pos
		u.starts[v+1]++
	})
	for v := range l.Values {
		slices.Sort(u.positions[u.starts[v]:u.starts[v+1]])
	}
}

// NextUse estimates the position at which v is next used, from pos in b on, as if the code ran straight through, each loop
// went round again, and leaving one took LoopExit instructions.
func (l *Info) NextUse(v mir.VReg, b mir.BlockID, pos uint32) uint32 {
	if !l.uses.built {
		l.indexUses()
	}
	uses := l.uses.positions[l.uses.starts[v]:l.uses.starts[v+1]]
	next, _ := slices.BinarySearch(uses, pos)
	exits := uint32(0)
	for loop := l.Blocks[b].Loop; loop != 0 && exits < maxExits; loop, exits = l.Blocks[loop].Outer, exits+1 {
		first, end := l.f.Blocks[loop].First, l.f.Blocks[l.f.Blocks[loop].LoopEnd].End
		if next < len(uses) && uses[next] < end {
			break
		}
		if again, _ := slices.BinarySearch(uses, first); again < next && l.Values[v].Def < first {
			return end + uses[again] - first + exits*LoopExit
		}
	}
	if next == len(uses) {
		return pos + (maxExits+1)*LoopExit
	}
	return uses[next] + exits*LoopExit
}
