package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// This file follows the memory model tables of LLVM's AMDGPUUsage: an ordered
// access is a release sequence, the access with a cache policy that reaches its
// scope, and an acquire sequence.

// ordered is what an atomic operation or a fence orders.
type ordered struct {
	scope       ssa.Scope
	global, lds bool
}

func releases(o ssa.Ordering) bool { return o >= ssa.Release }
func acquires(o ssa.Ordering) bool { return o == ssa.Acquire || o >= ssa.AcqRel }

// reaches says which memories an access may touch.
func reaches(a ssa.Access) (global, lds bool) {
	switch ssa.AddrSpace(a.Space) {
	case ssa.Flat:
		return true, true
	case ssa.Local, ssa.Region:
		return false, true
	case ssa.Private:
		return false, false
	}
	return true, false
}

func orderOf(a ssa.Access) ordered {
	o := ordered{scope: a.Scope, global: true, lds: true}
	global, lds := reaches(a)
	if a.OneSpace {
		o.global, o.lds = global, lds
	}
	// Only its own workgroup can see an operation on LDS.
	if ssa.AddrSpace(a.Space) == ssa.Local {
		o.scope = min(o.scope, ssa.Workgroup)
	} else if !global && !lds {
		o.scope = ssa.SingleThread
	}
	return o
}

// beyondL1 reports whether the threads of a scope may have different first-level caches.
func (s *Selector) beyondL1(scope ssa.Scope) bool {
	return scope > ssa.Workgroup || scope == ssa.Workgroup && (s.Chip.WGPMode() || s.has(chip.TgSplit))
}

// wait waits for the vector events that matter at a scope, and for LDS.
func (s *Selector) wait(o ordered, vector code.Events) {
	var events code.Events
	if o.global && (s.beyondL1(o.scope) || o.scope == ssa.Workgroup && s.has(chip.GFX10Insts)) {
		events |= vector
	}
	if o.lds && o.scope >= ssa.Workgroup {
		events |= code.LDSAccesses
	}
	if events != 0 {
		s.pinned(code.Wait, int32(events))
	}
}

const vectorEvents = code.VectorLoads | code.VectorStores

// release adds what must come before an access.
func (s *Selector) release(in *ssa.Inst, a ssa.Access) {
	if global, _ := reaches(a); in.Op != ssa.Load && (global || releases(a.Ordering)) {
		s.drainScalarLoads()
	}
	switch o := orderOf(a); {
	case in.Op == ssa.Load:
		if a.Ordering == ssa.SeqCst {
			s.wait(o, vectorEvents)
		}
	case releases(a.Ordering) || a.Failure == ssa.SeqCst:
		s.writeBack(o)
		s.wait(o, vectorEvents)
	case in.Op == ssa.Store && in.Flags&ssa.Volatile != 0 && s.has(chip.WaitsBeforeSystemStores) && ssa.AddrSpace(a.Space) != ssa.Local:
		s.pinned(code.Wait, int32(vectorEvents|code.ScalarLoads))
	}
}

// drainScalarLoads comes before a write, which could otherwise overtake a scalar load of the same memory.
func (s *Selector) drainScalarLoads() {
	if s.scalarReads && s.drained != s.current+1 {
		s.drained = s.current + 1
		s.pinned(code.Wait, int32(code.ScalarLoads))
	}
}

// acquire adds what must come after an access.
func (s *Selector) acquire(in *ssa.Inst, a ssa.Access) {
	global, lds := reaches(a)
	switch {
	case in.Op != ssa.Store && (acquires(a.Ordering) || acquires(a.Failure)):
		o := orderOf(a)
		s.wait(ordered{o.scope, global, lds}, vectorEvents)
		s.invalidate(o)
	// A volatile access completes before the next begins.
	case in.Flags&ssa.Volatile != 0 && a.Ordering == ssa.NotAtomic && (global || !lds):
		events := code.VectorLoads
		if in.Op == ssa.Store {
			events = code.VectorStores
		}
		s.pinned(code.Wait, int32(events))
	}
}

func (s *Selector) fence(a ssa.Access) {
	o := ordered{scope: a.Scope, global: true, lds: true}
	s.pinned(code.Wait, 0) // whatever its scope, no access moves across a fence
	if releases(a.Ordering) {
		s.drainScalarLoads()
		s.writeBack(o)
	}
	s.wait(o, vectorEvents)
	if acquires(a.Ordering) {
		s.invalidate(o)
	}
}

// writeBack makes dirty lines of a cache that the scope does not share reach memory.
func (s *Selector) writeBack(o ordered) {
	switch {
	case !o.global:
	case s.has(chip.GFX12Insts) && o.scope == ssa.System:
		s.wait(o, vectorEvents)
		s.setScope(s.pinned(isa.GlobalWb, 0), o.scope)
	case s.has(chip.GFX940Insts) && o.scope >= ssa.Agent:
		s.setScope(s.pinned(isa.BufferWbl2, 0), o.scope)
	case s.has(chip.GFX90AInsts) && o.scope == ssa.System:
		s.pinned(isa.BufferWbl2, 0)
	}
}

// invalidate drops the lines that may be stale from the caches that the scope does not share.
func (s *Selector) invalidate(o ordered) {
	switch {
	case !o.global || !s.beyondL1(o.scope):
	case s.has(chip.GFX12Insts):
		s.setScope(s.pinned(isa.GlobalInv, 0), o.scope)
	case s.has(chip.GFX10Insts):
		if o.scope > ssa.Workgroup {
			s.pinned(isa.BufferGl1Inv, 0)
		}
		s.pinned(isa.BufferGl0Inv, 0)
	case s.has(chip.GFX940Insts):
		s.setScope(s.pinned(isa.BufferInv, 0), o.scope)
	case s.has(chip.CIInsts) && s.HSA:
		if s.has(chip.GFX90AInsts) && o.scope == ssa.System {
			s.pinned(isa.BufferInvl2, 0)
		}
		s.pinned(isa.BufferWbinvl1Vol, 0)
	default:
		s.pinned(isa.BufferWbinvl1, 0)
	}
}

// setScope names a scope in an instruction, on the chips whose instructions can.
func (s *Selector) setScope(in *mir.Inst, scope ssa.Scope) {
	if !s.has(chip.GFX12Insts) {
		in.Flags |= [...]isa.Flags{ssa.Workgroup: isa.SC0, ssa.Agent: isa.SC1, ssa.System: isa.SC0 | isa.SC1}[scope]
	} else if s.beyondL1(scope) {
		in.Control = in.Control.With(isa.Scope, [...]uint32{ssa.Workgroup: isa.ScopeSE, ssa.Agent: isa.ScopeDev, ssa.System: isa.ScopeSys}[scope])
	}
}

// setPolicy gives a memory instruction its cache policy, and says how far it may move.
func (s *Selector) setPolicy(out *mir.Inst, in *ssa.Inst, a ssa.Access) {
	load, volatile := in.Op == ssa.Load, in.Flags&ssa.Volatile != 0
	switch {
	case !load || volatile || a.Ordering != ssa.NotAtomic:
		out.Traits = mir.Pinned
	case in.Flags&ssa.Invariant != 0:
		out.Traits = mir.Invariant
	}
	switch {
	case out.Op.Info().Format == isa.DS:
	case a.Ordering >= ssa.Monotonic:
		s.setAtomicPolicy(out, in.Op, orderOf(a).scope)
	case volatile:
		s.setAtomicPolicy(out, in.Op, ssa.System)
		if s.Chip.Gen() == chip.GFX11 {
			out.Flags |= isa.DLC
		}
	case in.Flags&ssa.NonTemporal != 0:
		s.setStreaming(out, load)
	}
}

func (s *Selector) setAtomicPolicy(out *mir.Inst, op ssa.Op, scope ssa.Scope) {
	switch {
	case s.has(chip.GFX12Insts), s.has(chip.GFX940Insts) && (op == ssa.Load || op == ssa.Store):
		s.setScope(out, scope)
	case s.has(chip.GFX940Insts) && scope == ssa.System:
		out.Flags |= isa.SC1
	case op == ssa.Load && s.beyondL1(scope):
		out.Flags |= isa.GLC
		if s.Chip.Gen() == chip.GFX10 && scope > ssa.Workgroup {
			out.Flags |= isa.DLC
		}
	}
}

func (s *Selector) setStreaming(out *mir.Inst, load bool) {
	switch {
	case s.has(chip.GFX12Insts):
		out.Control = out.Control.With(isa.TH, isa.THNonTemporal)
	case s.has(chip.GFX940Insts):
		out.Flags |= isa.NT
	case s.has(chip.GFX10Insts) && load:
		out.Flags |= isa.SLC
	default:
		out.Flags |= isa.GLC | isa.SLC
	}
	if s.Chip.Gen() == chip.GFX11 {
		out.Flags |= isa.DLC
	}
}
