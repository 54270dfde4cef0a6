package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/ssa"
)

// intrinsic selects a Machine, MachineLanes or MachineEffect.
func (s *Selector) intrinsic(*ssa.Inst) { s.fail("%s is not supported yet", s.describe(s.v)) }

func (s *Selector) intrinsicLevel(ssa.Value) flow.Level { return flow.Divergent }
