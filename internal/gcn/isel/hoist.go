package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// loopConstants are the constants that the current innermost loop finds in
// SGPRs, so that it need not load them in each iteration. Those that turn out
// to fit in their instructions are pruned.
type loopConstants struct {
	hoisted      []hoistedConstant
	hoistedUntil flow.Place
}

type hoistedConstant struct {
	bits uint64
	regs mir.Operand
}

// hoistConstants runs at the end of the block before p.
func (s *Selector) hoistConstants(p flow.Place) {
	const mostSGPRs = 16
	l := &s.graph.Loops[s.graph.Nodes[p].Loop]
	if l.Header != p || !l.Innermost {
		return
	}
	s.hoisted, s.hoistedUntil = s.hoisted[:0], l.Latch
	room := mostSGPRs
	for _, n := range s.graph.Nodes[l.Header : l.Latch+1] {
		for v := s.f.Blocks[n.Block].First; v < s.f.Blocks[n.Block].End && room > 0; v++ {
			switch s.f.Insts[v].Op {
			case ssa.Call:
				return
			case ssa.Phi, ssa.Store, ssa.Load, ssa.Build:
				continue
			}
			for _, arg := range s.f.Args(v) {
				room -= s.hoistConstant(arg)
			}
		}
	}
}

// hoistConstant returns how many registers it has taken.
func (s *Selector) hoistConstant(v ssa.Value) int {
	bits, ok := s.f.Const(v)
	t, size := isa.I32, s.size(s.f.Type(v))
	switch s.f.Type(v) {
	case ssa.I64:
		// Integers are mostly taken apart.
		bits, size = uint64(uint32(bits)), 1
	case ssa.F64:
		t = isa.F64
	case ssa.I1:
		return 0
	}
	if _, known := s.hoistedRegs(bits, size); !ok || known || s.set.IsInline(t, bits) {
		return 0
	}
	regs := s.newSGPRs(size)
	for i := range size {
		s.add(mir.Copy, 1, s.part(regs, i), mir.Imm(uint32(bits>>(32*i))))
	}
	s.hoisted = append(s.hoisted, hoistedConstant{bits, regs})
	return size
}

func (s *Selector) hoistedRegs(bits uint64, size int) (mir.Operand, bool) {
	if s.here > s.hoistedUntil {
		return mir.Operand{}, false
	}
	i := slices.IndexFunc(s.hoisted, func(c hoistedConstant) bool { return c.bits == bits && int(c.regs.Size) == size })
	if i < 0 {
		return mir.Operand{}, false
	}
	return s.hoisted[i].regs, true
}
