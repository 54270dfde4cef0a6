package hazards

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// endExports follows gfx11.5's rule that a wave exports at a raised priority, and then lowers it for a moment.
func (h *Pass) endExports(at uint32, stops bool) {
	h.editor.Insert(at, isa.Inst{Op: isa.SSetprio})
	if !stops {
		h.editor.Insert(at, isa.Inst{Op: isa.SWaitcntExpcnt, Src: [4]isa.Operand{isa.R(isa.Null, 1)}})
	}
	h.editor.Insert(at, isa.Inst{Op: isa.SNop})
	h.editor.Insert(at, isa.Inst{Op: isa.SNop})
	if !stops {
		h.editor.Insert(at, isa.Inst{Op: isa.SSetprio, Imm: exportPriority})
	}
}

const exportPriority, highestPriority = 2, 3

// prioritiseExports applies that rule to a program that exports, or that calls a function which may.
func (h *Pass) prioritiseExports() {
	p := h.p
	if !slices.ContainsFunc(p.Insts, func(in isa.Inst) bool { return in.Op == isa.Exp || p.Shader && in.Op.Info().Has(isa.Call) }) {
		return
	}
	h.editor.Reset(p)
	for b, block := range p.Blocks {
		if h.editor.Begin(code.BlockID(b)); b == 0 && p.Kernel {
			h.editor.Insert(0, isa.Inst{Op: isa.SSetprio, Imm: exportPriority})
		}
		for at := block.First; at < block.End; at++ {
			var next isa.Op
			if at+1 < block.End {
				next = p.Insts[at+1].Op
			}
			if in := &p.Insts[at]; in.Op == isa.Exp && next != isa.Exp {
				h.endExports(at+1, next == isa.SEndpgm)
			} else if in.Op == isa.SSetprio && in.Imm < exportPriority {
				in.Imm = min(in.Imm+exportPriority, highestPriority)
			}
		}
	}
	h.editor.Apply(p)
}
