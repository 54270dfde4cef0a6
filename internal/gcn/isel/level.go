package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/ssa"
)

// Least returns the level of v if all its operands are scalar. Divergence must
// be exact. The rest is a forecast: a scalar value that the vector unit turns
// out to compute is read back from its first lane.
func (s *Selector) Least(v ssa.Value) flow.Level {
	in := &s.f.Insts[v]
	switch in.Op {
	case ssa.Const, ssa.Undef, ssa.Phi, ssa.Select, ssa.Build, ssa.Extract, ssa.Bitcast, ssa.Trunc, ssa.Widen,
		ssa.ICmp, ssa.FNeg, ssa.FAbs, ssa.CopySign, ssa.Alloca, ssa.Freeze:
		return flow.Scalar
	case ssa.Param:
		if ssa.Slot(in.Aux).Kind() == ssa.InSGPR {
			return flow.Scalar
		}
		return flow.Divergent
	case ssa.Load:
		return s.loadLevel(in)
	case ssa.Machine, ssa.MachineLanes, ssa.MachineEffect:
		return s.intrinsicLevel(v)
	case ssa.InlineAsm:
		return s.asmLevel(in)
	case ssa.UMulHi, ssa.SMulHi:
		return scalarIf(s.has(chip.GFX9Insts))
	case ssa.Mul:
		return scalarIf(in.Type == ssa.I32 || s.has(chip.GFX9Insts))
	case ssa.Perm:
		return flow.Uniform
	}
	switch {
	case in.Op.Is(ssa.Divergent):
		return flow.Divergent
	case in.Op.Is(ssa.Uniform | ssa.Floating):
		return flow.Scalar
	case in.Type.IsVector():
		return flow.Uniform
	case in.Type.IsFloat() || in.Count > 0 && s.f.Type(s.f.Arg(v, 0)).IsFloat():
		return scalarIf(s.set.Has(s.floatOps(v).scalar))
	}
	return flow.Scalar
}

func scalarIf(scalar bool) flow.Level {
	if scalar {
		return flow.Scalar
	}
	return flow.Uniform
}

func (s *Selector) loadLevel(in *ssa.Inst) flow.Level {
	a := in.Access()
	// One private address names different memory in each lane, and a wave of 64
	// may read memory that others are writing in two passes.
	if space := ssa.AddrSpace(a.Space); space == ssa.Private || space == ssa.Flat ||
		a.Ordering != ssa.NotAtomic || in.Flags&ssa.Volatile != 0 {
		return flow.Divergent
	}
	return scalarIf(scalarLoadable(in))
}

func (s *Selector) divergent(v ssa.Value) bool { return s.graph.Levels[v] == flow.Divergent }
