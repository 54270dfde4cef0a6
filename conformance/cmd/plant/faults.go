package main

// A fault forces the condition between « and » to a value. The text around it only helps to find it.
type fault struct {
	name, file, code string
	forced           bool
}

const isel = "internal/gcn/isel/"

var faults = []fault{
	{"a mask phi is not kept for the lanes that wait", isel + "phi.go", "return «n.Waits» && s.f.Type(phi) == ssa.I1", false},
	{"a scalar is folded across a divergent loop exit", isel + "phi.go", "o == undefined || «s.class(o) == s.phiClass(phi)»", true},
	{"a vector copy runs under the wrong edge's mask", isel + "control.go", "«s.graph.Nodes[later.To].Preds > 1»", false},
	{"exec is not saved for a join", isel + "control.go", "«n.Saves» || records || copies", false},
	{"a negative private offset is folded", isel + "address.go", "|| «checked && flags&ssa.NonNeg == 0»", false},
	{"a flat offset may leave its aperture", isel + "address.go", "if «flags&ssa.InBounds == 0 || offset < 0»", false},
	{"a 64-bit index is taken for 32 bits", isel + "address.go", "«x.hi == zero» && !x.lo.IsConst()", true},
	{"M0 is not set for LDS", isel + "address.go", "if «s.has(chip.LDSNeedsM0)»", false},
	{"a fused operation overloads the constant bus", isel + "fuse.go", "«s.busReads(sources[:]) <= s.set.BusLimit(rule.op)»", true},
	{"a clamp's bounds may be crossed", isel + "fuse.go", "|| «signed && int32(lo.N) > int32(hi.N) || !signed && lo.N > hi.N»", false},
	{"a load moves above a store to its memory", "internal/gcn/sched/sched.go", "«touches(in)&written != 0»", false},
	{"a moved instruction destroys a live SCC", "internal/gcn/sched/sched.go", "if «p.insts[i].sccAfter» &&", false},
	{"a register is overwritten before its load returns", "internal/gcn/waits/waits.go", "|| «w.claimed.HasAny(w.touched.Writes)»", false},
	{"a callee does not wait for its caller's loads", "internal/gcn/waits/waits.go", "if «b == 0 && !w.p.Kernel»", false},
	{"a flat load is counted on one counter", "internal/gcn/waits/waits.go", "if «info.Format == isa.FLAT» {", false},
	{"a literal move is cut to 16 bits", "internal/gcn/frame/emitter.go", "«n == int32(int16(n))»", true},
	{"a division is narrowed although its operands are wide", "internal/legal/divide.go", "case «p.width(x) <= floatDivisionBits»", true},
	{"a signed division by a constant drops its high half", "internal/legal/divide.go", "«p.signedWidth(x) <= 32» && magnitude", true},
	{"a store does not stop a later scalar load", "internal/opt/invariant.go", "if «written&^m.written[succ] != 0»", false},
	{"a memory access is speculated", "internal/opt/flatten.go", "«in.Op.Is(ssa.Reads|ssa.Writes|ssa.Convergent|ssa.Terminates)»", false},
}
