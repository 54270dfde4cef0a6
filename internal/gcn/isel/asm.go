package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/ssa"
)

func (s *Selector) inlineAsm(*ssa.Inst) { s.fail("inline assembly is not supported yet") }

func (s *Selector) asmLevel(*ssa.Inst) flow.Level { return flow.Divergent }
