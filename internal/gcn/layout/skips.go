package layout

import (
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// longestUnskipped is how many instructions are cheaper to run for no lane than to branch over.
const longestUnskipped = 8

// dropSkips removes each s_cbranch_execz that only jumps over a little arithmetic. Inner ones go first.
func (l *Pass) dropSkips() {
	for i := len(l.p.Blocks) - 1; i >= 0; i-- {
		b, next := &l.p.Blocks[i], code.BlockID(i+1)
		if b.Branch == isa.SCbranchExecnz && b.Taken == next {
			b.Branch, b.Taken, b.Next = isa.SCbranchExecz, b.Next, next
		}
		if b.Branch == isa.SCbranchExecz && b.Next == next && b.Taken > next && l.cheap(next, b.Taken) {
			b.Branch, b.Taken = isa.SBranch, next
		}
	}
}

// cheap reports whether the blocks from first up to end fall through, and are short and harmless.
func (l *Pass) cheap(first, end code.BlockID) bool {
	count := uint32(0)
	for b := first; b < end; b++ {
		block := &l.p.Blocks[b]
		if count += max(1, block.End-block.First); count > longestUnskipped || block.Branch != isa.SBranch || block.Taken != b+1 {
			return false
		}
		for i := block.First; i < block.End; i++ {
			if !harmless(&l.p.Insts[i]) {
				return false
			}
		}
	}
	return true
}

// harmless reports whether in may run while no lane is active, and then takes little time.
func harmless(in *isa.Inst) bool {
	const effects = isa.SideEffects | isa.Call | isa.Terminator | isa.Branch | isa.WritesExec | isa.IgnoresExec | isa.ReadsM0 | isa.Matrix
	info := in.Op.Info()
	return (info.Format.IsSALU() || info.Format.IsVALU()) && !info.Has(effects) && in.Op != isa.VReadfirstlaneB32 &&
		!code.RegsOf(&in.Dst[0]).Overlaps(code.ExecRegs())
}
