package opt

import (
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Scratch memory is far slower than LDS. relocate moves the allocas that are
// left in a kernel to LDS that would lie idle, with a copy for each work-item.
// Both spaces have 32-bit addresses, so pointers keep their type and their
// arithmetic, and only an access converts its own. That is right as long as each
// pointer is known to come from one alloca, and nothing else sees its value.

// SpareLDS is the room that a kernel has for its private arrays. The zero value gives none.
type SpareLDS struct {
	Limit     uint32 // the bytes that it may have in all, its variables included
	GroupSize uint32 // the most work-items in a group
}

// tenant is an alloca that may move. Its index is its bit in a set of origins.
type tenant struct {
	alloca        ssa.Value
	stride, align uint64
	address       uint64 // of the first work-item's copy
}

const (
	maxTenants  = 63
	otherOrigin = uint64(1) << maxTenants
	// packetGroupSize is the offset of the three 16-bit sizes of a workgroup in HSA's dispatch packet.
	packetGroupSize = 4
)

var privatePointer, localPointer = ssa.Pointer(ssa.Private), ssa.Pointer(ssa.Local)

// LDSSize returns the bytes of LDS that the function last compiled takes, with the private arrays that have moved there.
func (w *Workspace) LDSSize() uint32 { return w.ldsSize }

func (w *Workspace) mayRelocate() bool {
	return w.hasAllocas() && w.target.SpareLDS.Limit > w.fn.LDSSize && !w.fn.DynamicLDS && len(w.fn.Callees) == 0 && !w.fn.UnknownCallee &&
		!slices.ContainsFunc(w.source.Params, func(p ssa.Parameter) bool { return p.Type.Elem() == localPointer })
}

func (w *Workspace) relocate() error {
	if w.findTenants(); len(w.tenants) == 0 {
		return nil
	}
	w.origins.trace(w.analyse(), w.tenantSource)
	moved := w.placeTenants(w.escapingTenants())
	if moved == 0 {
		return nil
	}
	r := w.rewrite()
	for v := r.Next(); v != 0; v = r.Next() {
		if set := w.origins.of[v] & moved; set != 0 && r.Src.Insts[v].Op == ssa.Alloca {
			t := &w.tenants[bits.TrailingZeros64(set)]
			offset := r.Flagged(ssa.Mul, ssa.NUW|ssa.NSW, w.flatID(), t.stride)
			r.Set(v, r.Op(ssa.IntToPtr, privatePointer, r.Flagged(ssa.Add, ssa.NUW|ssa.NSW, offset, t.address)))
			continue
		}
		n := addressCount(&r.Src.Insts[v])
		if n == 0 {
			r.Copy(v)
			continue
		}
		args := r.Args(v)
		for i, a := range r.Src.Args(v)[:n] {
			if w.origins.of[a]&moved != 0 {
				args[i] = r.Op(ssa.IntToPtr, localPointer, r.Op(ssa.PtrToInt, ssa.I32, args[i]))
			}
		}
		r.Set(v, r.Like(v, args...))
	}
	r.Finish()
	return nil
}

// findTenants lists the allocas that would each fit alone.
func (w *Workspace) findTenants() {
	f, spare := w.body, w.target.SpareLDS
	room := uint64(spare.Limit-w.fn.LDSSize) / uint64(spare.GroupSize)
	w.tenants = w.tenants[:0]
	for v := f.Blocks[ssa.Entry].First; v < f.Blocks[ssa.Entry].End && len(w.tenants) < maxTenants; v++ {
		if in := &f.Insts[v]; in.Type == privatePointer && isFixedAlloca(f, v) {
			count, size, align := f.Insts[f.Arg(v, 0)].Aux, w.plan.Layout.Size(ssa.Type(in.Aux)), uint64(4)
			align = max(align, 1<<(in.Aux>>32))
			if stride := layout.AlignUp(count*size, align); max(count, size, stride) <= room && stride != 0 {
				w.tenants = append(w.tenants, tenant{alloca: v, stride: stride, align: align})
			}
		}
	}
}

func (w *Workspace) tenantSource(v ssa.Value) uint64 {
	f := w.body
	if f.Insts[v].Op == ssa.Alloca {
		if i := slices.IndexFunc(w.tenants, func(t tenant) bool { return t.alloca == v }); i >= 0 {
			return 1 << i
		}
	}
	if derivesPrivate(f, v) {
		return 0
	}
	return otherOrigin
}

// derivesPrivate reports whether v makes a private pointer from others.
func derivesPrivate(f *ssa.Body, v ssa.Value) bool {
	from := pointerOperands(f, v)
	return f.Type(v) == privatePointer && len(from) > 0 && f.Type(from[0]) == privatePointer
}

// addressCount returns how many of its first operands an instruction uses as addresses that could as well be in LDS.
func addressCount(in *ssa.Inst) int {
	switch {
	case in.Flags&(ssa.Volatile|ssa.Invariant) != 0:
	case in.Op == ssa.MemCopy:
		return 2
	case in.Op == ssa.MemSet, (in.Op == ssa.Load || in.Op == ssa.Store) && build.IsPlain(in):
		return 1
	}
	return 0
}

// escapingTenants returns the set of those that must stay on the stack.
func (w *Workspace) escapingTenants() (escaping uint64) {
	s, f, of := w.analyse(), w.body, w.origins.of
	for v := ssa.Value(1); int(v) < len(f.Insts); v++ {
		if !s.Live(v) {
			continue
		}
		in, args := &f.Insts[v], f.Args(v)
		switch {
		case in.Op == ssa.GroupStaticSize, in.Op == ssa.InlineAsm, in.Op == ssa.IntToPtr && in.Type.Elem() == localPointer:
			return anyOrigin // the kernel may use LDS beyond its variables
		case bits.OnesCount64(of[v]) > 1:
			escaping |= of[v]
		case derivesPrivate(f, v), in.Op == ssa.ICmp && of[args[0]] == of[args[1]]:
		default:
			for _, a := range args[addressCount(in):] {
				escaping |= of[a]
			}
		}
	}
	return escaping
}

// placeTenants gives addresses to as many as fit, and returns the set of them.
func (w *Workspace) placeTenants(escaping uint64) (moved uint64) {
	spare := w.target.SpareLDS
	for i := range w.tenants {
		t := &w.tenants[i]
		t.address = layout.AlignUp(uint64(w.ldsSize), t.align)
		end := t.address + t.stride*uint64(spare.GroupSize)
		if escaping>>i&1 == 0 && w.analyse().Uses(t.alloca) > 0 && end <= uint64(spare.Limit) {
			moved, w.ldsSize = moved|1<<i, uint32(end)
		}
	}
	return moved
}

// flatID emits the work-item's number in its group.
func (w *Workspace) flatID() ssa.Value {
	r := &w.rewriter
	id := r.Emit(ssa.Inst{Op: ssa.WorkItemID, Type: ssa.I32, Aux: 2})
	for axis := 1; axis >= 0; axis-- {
		rows := r.Binary(ssa.Mul, id, w.groupExtent(axis))
		id = r.Binary(ssa.Add, rows, r.Emit(ssa.Inst{Op: ssa.WorkItemID, Type: ssa.I32, Aux: uint64(axis)}))
	}
	return id
}

// groupExtent emits the size of a full workgroup along x or y.
func (w *Workspace) groupExtent(axis int) ssa.Value {
	r := &w.rewriter
	if size := w.source.RequiredGroupSize[axis]; size != 0 {
		return r.Const(ssa.I32, uint64(size))
	}
	t := ssa.Pointer(ssa.Constant)
	at := r.Op(ssa.PtrAdd, t, r.Op(ssa.DispatchPtr, t), r.Const(ssa.I64, packetGroupSize))
	both := r.Emit(ssa.Inst{Op: ssa.Load, Type: ssa.I32, Flags: ssa.Invariant, Aux: ssa.Access{AlignLog2: 2}.Aux()}, at)
	return r.WithConst(ssa.And, r.WithConst(ssa.LShr, both, uint64(16*axis)), 0x7ff) // no size is over 1,024
}
