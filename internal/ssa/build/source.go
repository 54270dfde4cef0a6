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

	uses     []uint32 // twice the live uses, plus one for an effect
	floating []ssa.Value
	work     []ssa.Value
}

// Analyse studies src. What has an effect is live, and so is what the live use,
// which leaves out cycles of phis that only use each other.
func (s *Source) Analyse(src *ssa.Body) {
	s.Src = src
	s.Graph.Compute(src)
	s.uses = scratch.Zeroed(s.uses, len(src.Insts))
	s.floating = s.floating[:0]
	work := s.work[:0]
	for _, block := range s.Graph.Order {
		span := src.Blocks[block]
		for v := span.First; v < span.End; v++ {
			if HasEffect(&src.Insts[v]) {
				s.uses[v] = 1
				work = append(work, v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		in := &src.Insts[v]
		if in.Op.Is(ssa.Floating) {
			s.floating = append(s.floating, v)
		}
		for i, a := range src.Operands[in.First : in.First+in.Count] {
			if in.Op == ssa.Phi && !s.Graph.Reachable(src.EdgesOf(v)[i]) {
				continue
			}
			if s.uses[a] == 0 {
				work = append(work, a)
			}
			s.uses[a] += 2
		}
	}
	s.work = work
	slices.Sort(s.floating)
}

// Live reports whether v has an effect or a live use.
func (s *Source) Live(v ssa.Value) bool { return s.uses[v] != 0 }

// Uses returns how many operands of live instructions name v.
func (s *Source) Uses(v ssa.Value) int { return int(s.uses[v] / 2) }

// Floating returns the live floating instructions, in order.
func (s *Source) Floating() []ssa.Value { return s.floating }
