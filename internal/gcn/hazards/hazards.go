// Package hazards separates the instructions that the hardware does not interlock.
//
// Up to gfx9 a hazard is a number of wait states that must pass between two
// instructions (gaps.go, matrix.go). From gfx10 on it is a sequence of events
// that a particular instruction must break (rdna.go). Either way the pass
// carries what has happened lately through each block, joins that over all of
// the wave's edges up to a fixed point, and puts the remedy just before the
// instruction that completes a hazard. docs/hardware.md lists the rules.
package hazards

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Pass keeps its storage between programs. The zero value is ready.
type Pass struct {
	p      *code.Program
	chip   *chip.GCN
	set    isa.Set
	solver code.Solver
	editor code.Editor
	tops   []state // of each block

	now     state
	touched code.Touched

	exit isa.Inst // the branch that ends the block
}

// state is what has happened lately, on any path.
type state struct {
	recent []recent
	events
}

// recent is an instruction that may still begin a hazard.
type recent struct {
	in     *isa.Inst
	begins hazard
	age    uint8 // in wait states up to gfx9, and after that in vector ALU instructions
	until  uint8 // the age at which it no longer matters
	trans  uint8 // transcendental instructions since
}

// Run inserts what p needs. It must have been laid out, and have its waits.
func (h *Pass) Run(p *code.Program, c *chip.GCN) {
	h.p, h.chip, h.set = p, c, isa.For(c)
	if c.XNACK().MayBeOn() {
		h.breakClauses()
	}
	if c.Has(chip.RequiredExportPriority) {
		h.prioritiseExports()
	}
	h.tops = scratch.Room(h.tops, len(p.Blocks)-len(h.tops))
	for len(h.tops) < len(p.Blocks) {
		h.tops = append(h.tops, state{})
	}
	for i := range p.Blocks {
		h.tops[i] = state{recent: h.tops[i].recent[:0]}
	}
	h.editor.Reset(p)
	h.solver.Solve(p, h)
	h.editor.Apply(p)
	h.p = nil
}

// Walk is for the solver.
func (h *Pass) Walk(b code.BlockID) {
	block, top := &h.p.Blocks[b], &h.tops[b]
	h.editor.Begin(b)
	h.now = state{append(h.now.recent[:0], top.recent...), top.events}
	if b == 0 && !h.p.Kernel {
		h.arriveFromElsewhere()
	} else if b == 0 && h.p.Shader {
		h.now.valuReads = ordinary() // which an earlier part cannot undo
	}
	for at := block.First; at < block.End; at++ {
		if in := &h.p.Insts[at]; in.Op != code.Wait {
			h.step(at, in)
		}
	}
	if exit := h.p.Exit(b); exit != 0 {
		h.exit = isa.Inst{Op: exit}
		h.step(block.End, &h.exit)
	}
	if h.p.RunsOn(b) {
		h.settle(block.End)
	}
}

// settle ends every hazard that has begun, so that any code may follow.
func (h *Pass) settle(at uint32) {
	if h.chip.Has(chip.NoDataDepHazard) {
		h.settleRDNA(at)
		return
	}
	need := 0
	for _, r := range h.now.recent {
		need = max(need, int(r.until-r.age))
	}
	h.nops(at, need)
}

func (h *Pass) step(at uint32, in *isa.Inst) {
	info := in.Op.Info()
	if h.chip.Has(chip.NoDataDepHazard) {
		h.stepRDNA(at, in, info)
	} else {
		h.stepGCN(at, in, info)
	}
	if info.Has(isa.Call) {
		h.arriveFromElsewhere()
	}
}

// arriveFromElsewhere assumes the worst of the common hazards, as code from
// another compiler does nothing about them. The rare ones are settled on leaving.
func (h *Pass) arriveFromElsewhere() {
	if h.chip.Has(chip.NoDataDepHazard) {
		h.now = state{h.now.recent[:0], h.unknownEvents()}
	} else {
		h.now.recent = append(h.now.recent[:0], recent{begins: scalarResult | vectorResult, age: 1, until: longestCommonGap})
	}
}

func leaves(in *isa.Inst, info *isa.Info) bool { return info.Has(isa.Call) || in.Op == isa.SSetpcB64 }

// crowded is how many recent instructions a block may start with, before further ones
// count as writing every register. It keeps a join of very many paths linear.
const crowded = 32

// canBeAnyone reports whether the rules need no more of r's instruction than which registers it writes.
func (h *Pass) canBeAnyone(r *recent) bool {
	return h.chip.Has(chip.NoDataDepHazard) ||
		r.begins&^(scalarResult|vectorResult) == 0 && !r.writes(code.ExecRegs()) && !r.writes(code.M0Regs()) && h.chip.Gen() > chip.GFX6
}

// Join is for the solver.
func (h *Pass) Join(b code.BlockID) bool {
	top := &h.tops[b]
	grew := top.join(&h.now.events)
	for _, r := range h.now.recent {
		if len(top.recent) >= crowded && h.canBeAnyone(&r) {
			r.in = nil
		}
		i := slices.IndexFunc(top.recent, func(old recent) bool { return old.in == r.in && old.begins == r.begins })
		if i < 0 {
			top.recent, grew = append(top.recent, r), true
		} else if old := &top.recent[i]; r.age < old.age || r.trans < old.trans {
			old.age, old.trans, grew = min(old.age, r.age), min(old.trans, r.trans), true
		}
	}
	return grew
}

// pass ages the recent instructions.
func (h *Pass) pass(time int) {
	kept := h.now.recent[:0]
	for _, r := range h.now.recent {
		if int(r.age)+time < int(r.until) {
			r.age += uint8(time)
			kept = append(kept, r)
		}
	}
	h.now.recent = kept
}
