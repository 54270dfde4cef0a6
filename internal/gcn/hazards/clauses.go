package hazards

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// breakClauses keeps loads replayable. After a page fault the hardware issues a
// run of scalar or of vector memory instructions again from its start, so none
// of them may have overwritten an operand of any, or have changed what one read.
func (h *Pass) breakClauses() {
	type clause struct {
		reads, writes code.RegSet
		loads         bool
		spoilt        bool // its one instruction overwrites its own operand
	}
	var c clause
	last := isa.NoFormat
	h.editor.Reset(h.p)
	for b, block := range h.p.Blocks {
		h.editor.Begin(code.BlockID(b))
		for at := block.First; at < block.End; at++ {
			in := &h.p.Insts[at]
			if in.Op == code.Wait {
				continue
			}
			info := in.Op.Info()
			unit := info.Format
			if unit.IsVMEM() {
				unit = isa.MUBUF
			} else if unit != isa.SMEM {
				last = isa.NoFormat
				continue
			}
			h.touched.Find(h.set, in)
			reads, writes := h.touched.Reads, h.touched.Writes
			ownOperand := slices.ContainsFunc(writes, func(r code.Regs) bool { return code.AnyOverlaps(reads, r) })
			if unit != last {
				c = clause{}
			} else if ownOperand || c.spoilt || c.reads.HasAny(writes) || c.writes.HasAny(reads) || c.loads && info.Has(isa.Store) {
				h.editor.Insert(at, isa.Inst{Op: isa.SNop})
				c = clause{}
			}
			for _, r := range reads {
				c.reads.Add(r)
			}
			for _, r := range writes {
				c.writes.Add(r)
			}
			last, c.loads, c.spoilt = unit, c.loads || len(writes) > 0, ownOperand
		}
		if h.p.Exit(code.BlockID(b)) != 0 {
			last = isa.NoFormat
		}
	}
	h.editor.Apply(h.p)
}
