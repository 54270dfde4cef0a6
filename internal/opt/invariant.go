package opt

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// marker finds the loads that nothing in the dispatch can precede with a write
// to their memory. Those may use the scalar cache, which stores do not update.
//
// Global memory is split into regions, a bit each: one for each noalias
// parameter, one for constants, and one for all else. The set of regions that
// may have been written flows forward through the kernel's graph.
type marker struct {
	written []uint64 // at the start of each block
	work    []ssa.Block
	marked  ssa.Body // stands in for the module's body, which must not change
	insts   []ssa.Inst
	// groupFences says that a fence within the workgroup may bring in a write. All
	// its work-items run this code, so that needs a write and then a release here.
	groupFences bool
}

const (
	commonRegion uint64 = 1 << iota
	constantRegion
	firstParamRegion = iota
)

func (w *Workspace) markInvariantLoads() error {
	m, source := &w.marker, w.analyse()
	w.origins.trace(source, w.regionSource)
	m.groupFences = false
	for w.spreadWrites() {
		m.groupFences = true
	}
	if w.body == &w.source.Body {
		m.insts = append(m.insts[:0], w.body.Insts...)
		m.marked = *w.body
		m.marked.Insts, w.body, source.Src = m.insts, &m.marked, &m.marked
	}
	f := w.body
	for _, block := range source.Graph.Order {
		written := m.written[block]
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			in := &f.Insts[v]
			if in.Op == ssa.Load && build.IsPlain(in) && source.Live(v) {
				pointer := f.Arg(v, 0)
				if space := f.Type(pointer).Space(); space == ssa.Constant || space == ssa.Constant32 ||
					space == ssa.GlobalSpace && w.origins.of[pointer]&written == 0 {
					in.Flags |= ssa.Invariant
				}
			} else if in.Op.Is(ssa.Reads | ssa.Writes) {
				written |= w.regionsWritten(v)
			}
		}
	}
	return nil
}

// regionSource gives the regions that a pointer may point into, for origins.trace.
func (w *Workspace) regionSource(v ssa.Value) uint64 {
	switch in := &w.body.Insts[v]; in.Op {
	case ssa.Addr:
		if g := &w.plan.Module.Symbols[in.Aux]; g.Var != nil && g.Var.Constant {
			return constantRegion
		}
		return commonRegion
	case ssa.Param:
		flags := w.source.Params[in.Aux].Flags
		switch {
		case w.source.Conv != ssa.Kernel:
			return anyOrigin
		case flags&ssa.NoAlias == 0:
			return commonRegion
		case flags&ssa.ReadOnly != 0:
			return constantRegion
		}
		return 1 << min(63, firstParamRegion+in.Aux)
	}
	return 0
}

// spreadWrites fills marker.written. It reports whether it found that group fences matter after all.
func (w *Workspace) spreadWrites() (again bool) {
	m, f, g := &w.marker, w.body, &w.rewriter.Graph
	m.written = scratch.Zeroed(m.written, len(f.Blocks))
	if w.source.Conv != ssa.Kernel {
		m.written = scratch.Filled(m.written, len(f.Blocks), ^constantRegion)
		return false
	}
	m.work = append(m.work[:0], g.Order...)
	for i := 0; i < len(m.work); i++ {
		block := m.work[i]
		written := m.written[block]
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			if in := &f.Insts[v]; in.Op.Is(ssa.Reads | ssa.Writes) {
				written |= w.regionsWritten(v)
				if written != 0 && !m.groupFences && (in.Op == ssa.Barrier || orderingOf(in) >= ssa.Release) {
					return true
				}
			}
		}
		for _, succ := range f.Succs(block) {
			if written&^m.written[succ] != 0 {
				m.written[succ] |= written
				if i >= g.Index(succ) {
					m.work = append(m.work, succ)
				}
			}
		}
	}
	return false
}

func orderingOf(in *ssa.Inst) ssa.Ordering {
	switch in.Op {
	case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg, ssa.Fence:
		return max(in.Access().Ordering, in.Access().Failure)
	}
	return ssa.NotAtomic
}

// regionsWritten returns the regions that v may write, or make another's writes to visible.
func (w *Workspace) regionsWritten(v ssa.Value) uint64 {
	f := w.body
	in := &f.Insts[v]
	if order := orderingOf(in); order >= ssa.Acquire && (order != ssa.Release || in.Access().Failure >= ssa.Acquire) &&
		(in.Access().Scope > ssa.Workgroup || w.marker.groupFences) {
		return ^constantRegion
	}
	switch in.Op {
	case ssa.Store, ssa.AtomicRMW, ssa.CmpXchg, ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		if pointer := f.Arg(v, 0); !build.IsSegment(f.Type(pointer).Space()) {
			return w.origins.of[pointer] &^ constantRegion
		}
	case ssa.Barrier:
		if w.marker.groupFences {
			return ^constantRegion
		}
	case ssa.Load, ssa.Fence, ssa.Alloca, ssa.StackSave, ssa.StackRestore, ssa.Trap, ssa.DebugTrap,
		ssa.ReadCycleCounter, ssa.WaveBarrier:
	default:
		if !build.OnlyReads(in) {
			return ^constantRegion
		}
	}
	return 0
}
