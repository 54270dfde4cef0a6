package sched

import "github.com/wavec/wavec/internal/ssa"

// Mix counts what a function's time goes into. Its two hints follow LLVM's
// formulas, but count instructions in legal form.
type Mix struct {
	insts, accesses int
	indirect        int // accesses to global memory at an address that was itself loaded
	strided         int // accesses far from the one before
}

// Add includes a callee.
func (m *Mix) Add(callee Mix) {
	const most = 1 << 40 // a call tree can double at each level
	*m = Mix{min(m.insts+callee.insts, most), min(m.accesses+callee.accesses, most), min(m.indirect+callee.indirect, most), min(m.strided+callee.strided, most)}
}

// MemoryBound reports whether most instructions access memory.
func (m Mix) MemoryBound() bool { return m.insts > 0 && 100*m.accesses/m.insts > 50 }

// WaveLimited reports whether the accesses are so scattered that more waves would only fight over the cache.
func (m Mix) WaveLimited() bool {
	const weight = 1000
	return m.insts > 0 && 100*(m.accesses+weight*(m.indirect+m.strided))/m.insts > 50
}

// Measure returns the mix of f.
func (p *Pass) Measure(f *ssa.Body) (m Mix) {
	const largeStride = 64
	p.loaded = append(p.loaded[:0], make([]bool, len(f.Insts))...)
	for _, span := range f.Blocks {
		var lastBase ssa.Value
		var lastOffset int64
		for v := span.First; v < span.End; v++ {
			in := &f.Insts[v]
			for _, arg := range f.Args(v) {
				p.loaded[v] = p.loaded[v] || p.loaded[arg] && in.Op != ssa.Phi
			}
			switch in.Op {
			case ssa.Build, ssa.Extract, ssa.Bitcast:
				continue
			case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
			default:
				if !in.Op.Is(ssa.Floating) {
					m.insts++
				}
				continue
			}
			space := ssa.AddrSpace(in.Access().Space)
			if space == ssa.Constant {
				continue // kernel arguments above all
			}
			m.insts, m.accesses = m.insts+1, m.accesses+1
			global := space == ssa.GlobalSpace || space == ssa.Flat
			if p.loaded[v] = global; global && p.loaded[f.Arg(v, 0)] {
				m.indirect++
			}
			if base, offset, _ := f.SplitOffset(f.Arg(v, 0)); space != ssa.Local {
				if base == lastBase && max(offset-lastOffset, lastOffset-offset) > largeStride {
					m.strided++
				}
				lastBase, lastOffset = base, offset
			}
		}
	}
	return m
}
