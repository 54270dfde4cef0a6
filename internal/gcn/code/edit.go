package code

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Editor collects instructions to insert, and then makes room for all of them
// in one sweep. The program's blocks must lie in Insts in order, without gaps.
type Editor struct {
	edits []edit
	runs  []run // of each block
	block BlockID
}

type edit struct {
	inst isa.Inst
	at   uint32
}

type run struct{ first, end uint32 }

// Reset forgets all insertions.
func (e *Editor) Reset(p *Program) {
	e.edits, e.runs = e.edits[:0], scratch.Zeroed(e.runs, len(p.Blocks))
}

// Begin starts the insertions into b, in place of any earlier ones.
func (e *Editor) Begin(b BlockID) {
	e.block, e.runs[b] = b, run{uint32(len(e.edits)), uint32(len(e.edits))}
}

// Insert puts in before Insts[at], or last in the block if at is its End. Places must not descend.
func (e *Editor) Insert(at uint32, in isa.Inst) {
	e.edits = scratch.Push(e.edits, edit{in, at})
	e.runs[e.block].end++
}

// Apply makes the insertions.
func (e *Editor) Apply(p *Program) {
	var shift uint32
	for _, r := range e.runs {
		shift += r.end - r.first
	}
	p.Insts = slices.Grow(p.Insts, int(shift))[:len(p.Insts)+int(shift)]
	for b := len(p.Blocks) - 1; shift > 0; b-- {
		block, r := &p.Blocks[b], e.runs[b]
		end := block.End
		block.End += shift
		for i := r.end; i > r.first; i-- {
			ed := &e.edits[i-1]
			copy(p.Insts[ed.at+shift:], p.Insts[ed.at:end])
			shift--
			p.Insts[ed.at+shift], end = ed.inst, ed.at
		}
		if shift > 0 {
			copy(p.Insts[block.First+shift:], p.Insts[block.First:end])
			block.First += shift
		}
	}
}
