package build

import (
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/cfg"
)

// Source is what a pass knows of the body that it reads: its graph, and which
// instructions are live. The zero value is ready for Analyse.
type Source struct {
	Src   *ssa.Body
	Graph cfg.Graph

	uses     []uint32
	floating []ssa.Value
	work     []ssa.Value
}

// What an element of Source.uses sums.
const (
	passed = 1 << iota // the backward sweep found no use, so a phi that uses it must queue it
	effect
	oneUse
)

// Analyse studies src. What has an effect is live, and so is what the live use,
// which leaves out cycles of phis that only use each other.
func (s *Source) Analyse(src *ssa.Body) {
	s.Src = src
	s.Graph.Compute(src)
	s.uses = scratch.Zeroed(s.uses, len(src.Insts))
	s.floating = s.floating[:0]
	for _, block := range slices.Backward(s.Graph.Order) {
		span := src.Blocks[block]
		for v := span.End - 1; v >= span.First; v-- {
			switch in := &src.Insts[v]; {
			case in.Op.Is(ssa.Floating):
			case HasEffect(in):
				s.uses[v] |= effect
				s.useOperands(v)
			case s.uses[v] != 0:
				s.useOperands(v)
			default:
				s.uses[v] = passed
			}
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		s.useOperands(v)
	}
	slices.Sort(s.floating)
}

func (s *Source) useOperands(v ssa.Value) {
	src, uses := s.Src, s.uses
	in := &src.Insts[v]
	checkEdges := in.Op == ssa.Phi && len(s.Graph.Order) < len(src.Blocks)
	for i, a := range src.Operands[in.First : in.First+in.Count] {
		if checkEdges && !s.Graph.Reachable(src.EdgesOf(v)[i]) {
			continue
		}
		before := uses[a]
		uses[a] += oneUse
		if before == passed {
			s.work = append(s.work, a)
		} else if operand := &src.Insts[a]; before == 0 && operand.Op.Is(ssa.Floating) {
			if s.floating = append(s.floating, a); operand.Count != 0 {
				s.work = append(s.work, a)
			}
		}
	}
}

// Live reports whether v has an effect or a live use.
func (s *Source) Live(v ssa.Value) bool { return s.uses[v] > passed }

// Uses returns how many operands of live instructions name v.
func (s *Source) Uses(v ssa.Value) int { return int(s.uses[v] / oneUse) }

// Floating returns the live floating instructions, in order.
func (s *Source) Floating() []ssa.Value { return s.floating }
