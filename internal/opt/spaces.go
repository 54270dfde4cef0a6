package opt

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
)

// A flat access is slower than one in a known space, and counts against two
// wait counters. inferSpaces finds the flat pointers whose every source is a
// cast from one space, and computes them in that space too. Such a value maps to
// two parts, the flat pointer and the specific one, and accesses use the second.
func (w *Workspace) inferSpaces() error {
	w.origins.trace(w.analyse(), w.spaceSource)
	r := w.rewrite()
	phis := w.origins.derived[:0] // whose casts must wait for the block's last phi
	for v := r.Next(); v != 0; v = r.Next() {
		in := &r.Src.Insts[v]
		if in.Op != ssa.Phi {
			for _, phi := range phis {
				w.setSpecific(phi, r.Get(phi))
			}
			phis = phis[:0]
		}
		switch t := w.specificType(v); {
		case t == ssa.Void:
			w.useSpecific(v)
		case in.Op == ssa.Phi:
			phi := r.PhiPart(v, 1, t)
			r.SetParts(v, phi, phi)
			phis = append(phis, v)
		case in.Op == ssa.AddrSpaceCast:
			w.setSpecific(v, r.Arg(v, 0))
		case pointerOperands(r.Src, v) == nil:
			flat := r.Copy(v)
			r.SetParts(v, flat, r.Op(ssa.AddrSpaceCast, t, flat))
		default:
			args, specific := r.Args(v), *in
			for i, a := range r.Src.Args(v) {
				if r.Src.Type(a) == flatPointer {
					args[i] = r.Parts(a)[1]
				}
			}
			specific.Type = t
			w.setSpecific(v, r.Emit(specific, args...))
		}
	}
	r.Finish()
	return nil
}

// spaceSource gives the set of spaces that a pointer may be in, for origins.trace.
func (w *Workspace) spaceSource(v ssa.Value) uint64 {
	f := w.rewriter.Src
	switch in := &f.Insts[v]; {
	case in.Type != flatPointer:
		return anyOrigin
	case in.Op == ssa.AddrSpaceCast:
		if from := f.Type(f.Arg(v, 0)).Space(); from == ssa.GlobalSpace || from == ssa.Constant || from == ssa.Local || from == ssa.Private {
			return 1 << from
		}
		return anyOrigin
	case in.Op == ssa.Addr, w.source.Conv == ssa.Kernel && isKernelArgument(f, v):
		// The host can name no memory but global.
		return 1 << ssa.GlobalSpace
	}
	return 0
}

// isKernelArgument reports whether v is a parameter, a member of one, or loaded
// from constant memory that a parameter points to.
func isKernelArgument(f *ssa.Body, v ssa.Value) bool {
	const farthest = 8
	for range farthest {
		switch in := &f.Insts[v]; {
		case in.Op == ssa.Param:
			return true
		case in.Op == ssa.Extract, in.Op == ssa.Load && f.Type(f.Arg(v, 0)).Space() == ssa.Constant,
			(in.Op == ssa.GEP || in.Op == ssa.PtrAdd || in.Op == ssa.Bitcast) && in.Type == ssa.Pointer(ssa.Constant):
			v = f.Arg(v, 0)
		default:
			return false
		}
	}
	return false
}

// specificType returns the type that the flat pointer v could have, or Void.
func (w *Workspace) specificType(v ssa.Value) ssa.Type {
	if set := w.origins.of[v]; bits.OnesCount64(set) == 1 {
		return ssa.Pointer(ssa.AddrSpace(bits.TrailingZeros64(set)))
	}
	return ssa.Void
}

func (w *Workspace) setSpecific(v, specific ssa.Value) {
	r := &w.rewriter
	r.SetParts(v, r.Op(ssa.AddrSpaceCast, flatPointer, specific), specific)
}

// useSpecific copies v, with specific pointers wherever they mean the same.
func (w *Workspace) useSpecific(v ssa.Value) {
	r := &w.rewriter
	op, sources := r.Src.Insts[v].Op, r.Src.Args(v)
	addresses := 0
	switch op {
	case ssa.Load:
		addresses = 1
	case ssa.Store, ssa.AtomicRMW, ssa.CmpXchg, ssa.MemSet, ssa.MemCopy, ssa.MemMove:
		if w.specificType(sources[0]) != ssa.Pointer(ssa.Constant) {
			addresses = 1
		}
		if addresses == 1 && (op == ssa.MemCopy || op == ssa.MemMove) {
			addresses = 2
		}
	case ssa.ICmp:
		if t := w.specificType(sources[0]); t != ssa.Void && t == w.specificType(sources[1]) {
			addresses = 2
		}
	}
	if addresses == 0 {
		r.Copy(v)
		return
	}
	args := r.Args(v)
	for i, a := range sources[:addresses] {
		if w.specificType(a) != ssa.Void {
			args[i] = r.Parts(a)[1]
		}
	}
	r.Set(v, r.Like(v, args...))
}
