// Package waits inserts the waits for memory operations, which the hardware leaves to software.
//
// The state at each point lists the registers that outstanding operations will
// write or have yet to read, each with its operation's age: how many later
// operations are sure to finish after it. An instruction that touches such a
// register waits until the counter has fallen to that age. Operations that may
// finish in any order never age, nor make others age, so they are awaited with
// a count of zero. States meet at joins by taking the least age, up to a fixed
// point over the wave's graph.
//
// Across calls it keeps LLVM's convention: a callee waits for everything on
// entry and before it returns, but for stores that have a counter of their own.
package waits

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Pass keeps its storage between programs. The zero value is ready.
type Pass struct {
	model
	p      *code.Program
	solver code.Solver
	editor code.Editor
	tops   []state // of each block

	loopEnds []code.BlockID // for the head of a loop, the last block that branches back to it

	now     state
	claimed code.RegSet // the registers of now's claims
	need    counts      // before the next instruction
	touched code.Touched

	endsOrder bool // the last instruction was one after which gfx11 may not stop at once
}

const allQueues = 1<<numQueues - 1

// ldsContents stands for what loads straight to LDS write. No instruction names this register.
func ldsContents() code.Regs { return code.Regs{First: isa.LDSDirect, End: isa.LDSDirect + 1} }

// Run inserts the waits that p needs. It must have been laid out. Each code.Wait stays, and means nothing afterwards.
func (w *Pass) Run(p *code.Program, c *chip.GCN) {
	w.p, w.model, w.endsOrder = p, modelOf(c), false
	w.tops = scratch.Room(w.tops, len(p.Blocks)-len(w.tops))
	for len(w.tops) < len(p.Blocks) {
		w.tops = append(w.tops, state{})
	}
	w.loopEnds = scratch.Zeroed(w.loopEnds, len(p.Blocks))
	for i, b := range p.Blocks {
		if w.tops[i].copyFrom(&state{}); b.Branch != 0 && int(b.Taken) <= i {
			w.loopEnds[b.Taken] = code.BlockID(i)
		}
	}
	w.editor.Reset(p)
	w.solver.Solve(p, w)
	w.editor.Apply(p)
	w.p = nil
}

// Join is for the solver.
func (w *Pass) Join(b code.BlockID) bool { return w.tops[b].join(&w.now) }

// Walk is for the solver.
func (w *Pass) Walk(b code.BlockID) {
	block := &w.p.Blocks[b]
	w.editor.Begin(b)
	w.now.copyFrom(&w.tops[b])
	w.findClaimed()
	w.need = noWait()
	if b == 0 && !w.p.Kernel {
		w.enterFunction()
	} else if b == 0 && w.p.Shader && w.counter[stores] == storeCnt {
		w.now.newest[stores] = 1 // of an earlier part
	}
	for at := block.First; at < block.End; at++ {
		if in := &w.p.Insts[at]; in.Op == code.Wait {
			w.await(queuesOf(code.Events(in.Imm)))
		} else {
			w.step(at, in)
		}
	}
	if len(w.now.claims) > 0 && int(b+1) < len(w.loopEnds) && w.loopEnds[b+1] != 0 && block.Branch != 0 && w.p.Exit(b) != isa.SBranch {
		w.beforeLoop(b + 1)
	}
	switch block.Branch {
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		w.branchOnVCC(block.End)
	case isa.SCbranchExecz, isa.SCbranchExecnz:
		w.step(block.End, &isa.Inst{Op: block.Branch})
	}
	if w.p.RunsOn(b) {
		w.leave()
	}
	w.flush(block.End)
}

// loopWindow bounds how much of a loop beforeLoop looks at.
const loopWindow = 256

// beforeLoop waits for the results that a loop only reads. Otherwise their wait
// would stand in the loop, and hold up each iteration's own memory operations.
func (w *Pass) beforeLoop(head code.BlockID) {
	var read, written code.RegSet
	first := w.p.Blocks[head].First
	for at := first; at < min(w.p.Blocks[w.loopEnds[head]].End, first+loopWindow); at++ {
		w.touched.Find(w.set, &w.p.Insts[at])
		for _, r := range w.touched.Reads {
			read.Add(r)
		}
		if format := w.p.Insts[at].Op.Info().Format; !format.IsSALU() && !format.IsVALU() {
			for _, r := range w.touched.Writes {
				written.Add(r)
			}
		}
	}
	for _, c := range w.now.claims {
		if regs := []code.Regs{c.regs}; read.HasAny(regs) && !written.HasAny(regs) && !c.queue.readsLate() {
			w.require(c.queue, c.age)
		}
	}
}

func (w *Pass) findClaimed() {
	w.claimed = code.RegSet{}
	for _, c := range w.now.claims {
		w.claimed.Add(c.regs)
	}
}

func (w *Pass) enterFunction() {
	for q, c := range w.counter {
		if c != storeCnt {
			w.need[c] = 0
		} else {
			w.now.newest[q] = 1
		}
	}
	w.now.staleVCCZ = w.chip.Gen() < chip.GFX10
}

// leave waits for all that other code cannot know of.
func (w *Pass) leave() {
	for q, c := range w.counter {
		if c != storeCnt {
			w.await(1 << q)
		}
	}
}

// await asks that the operations of a set of queues finish before the next instruction.
func (w *Pass) await(queues uint32) {
	for q, n := range w.now.newest {
		if n != 0 && queues>>q&1 != 0 {
			w.require(queue(q), n-1)
		}
	}
}

func (w *Pass) require(q queue, age uint8) { w.need[w.counter[q]] = min(w.need[w.counter[q]], age) }

func (w *Pass) flush(at uint32) {
	if w.need != noWait() {
		w.emit(&w.editor, at, w.need)
		w.retire(w.need)
		w.need = noWait()
	}
}

func (w *Pass) retire(waited counts) {
	w.now.retire(&w.model, waited)
	w.findClaimed()
}

func (w *Pass) step(at uint32, in *isa.Inst) {
	info := in.Op.Info()
	isALU := (info.Format.IsSALU() || info.Format.IsVALU()) && !info.Has(isa.SideEffects|isa.Call|isa.Terminator|isa.ReadsM0)
	if !isALU || len(w.now.claims) > 0 {
		w.touched.Find(w.set, in)
		if !isALU {
			w.beforeSpecial(in, info)
		}
		if w.claimed.HasAny(w.touched.Reads) || w.claimed.HasAny(w.touched.Writes) {
			w.awaitRegisters(in, info)
		}
	}
	w.flush(at)
	if w.endsOrder && in.Op != isa.SWaitcnt {
		if w.endsOrder = false; in.Op == isa.SEndpgm {
			w.editor.Insert(at, isa.Inst{Op: isa.SNop})
		}
	}
	if !isALU {
		w.record(in, info)
	}
	if w.chip.Gen() < chip.GFX10 {
		w.trackVCCZ(in, info)
	}
}

func (w *Pass) awaitRegisters(in *isa.Inst, info *isa.Info) {
	// A load may overwrite the result of an earlier one of its kind, as they write in order.
	overtakes := !info.Format.IsVMEM() || w.vectorQueue(in, info) != loads || !w.chip.Has(chip.VMEMWritesInOrder) ||
		info.Format == isa.FLAT
	for _, c := range w.now.claims {
		if !c.queue.readsLate() && code.AnyOverlaps(w.touched.Reads, c.regs) ||
			(overtakes || c.queue != loads) && code.AnyOverlaps(w.touched.Writes, c.regs) {
			w.require(c.queue, c.age)
		}
	}
}

// beforeSpecial asks for the waits that do not follow from an instruction's operands.
func (w *Pass) beforeSpecial(in *isa.Inst, info *isa.Info) {
	if (info.Format == isa.DS || info.Format == isa.FLAT) && info.Has(isa.Load|isa.Store) || in.Op == isa.BufferStoreLdsDword {
		w.touched.Reads = append(w.touched.Reads, ldsContents())
	}
	if info.Has(isa.SideEffects) && w.need != noWait() {
		for c, n := range w.awaited(in) { // what the program waits for itself need not be said twice
			if n <= w.need[c] {
				w.need[c] = none
			}
		}
	}
	switch in.Op {
	case isa.SSetpcB64:
		w.leave()
	case isa.SBarrier:
		if !w.chip.Has(chip.BackOffBarrier) && !w.chip.Has(chip.AutoWaitBeforeBarrier) {
			w.await(allQueues)
		}
	case isa.VMovreldB32, isa.VMovrelsB32, isa.VMovrelsdB32, isa.VMovrelsd2B32, isa.VSwaprelB32, isa.SSetGprIdxOn,
		isa.SMovreldB32, isa.SMovreldB64, isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovrelsd2B32:
		for _, c := range w.now.claims { // any register may be meant
			w.require(c.queue, c.age)
		}
	}
	if w.chip.Has(chip.WaitsBeforeSystemStores) && info.Format.IsVMEM() && info.Has(isa.Store) && !info.Has(isa.Atomic) &&
		in.Control.Get(isa.Scope) == isa.ScopeSys {
		w.await(queuesOf(code.VectorLoads | code.VectorStores | code.ScalarLoads))
	}
}

// vectorQueue returns the queue of a vector memory operation.
func (w *Pass) vectorQueue(in *isa.Inst, info *isa.Info) queue {
	returns := in.Dst[0].IsReg() || code.LoadsToLDS(in)
	switch unordered := info.Format == isa.FLAT && w.chip.Gen() < chip.GFX10; {
	case in.Op == isa.BufferWbl2, in.Op == isa.GlobalWb, in.Op == isa.GlobalWbinv:
		return writeBacks
	case info.Has(isa.SideEffects) && !info.Has(isa.Load|isa.Store):
		return invalidations
	case unordered && returns:
		return flatLoads
	case unordered:
		return flatStores
	case !returns:
		return stores
	case info.Format != isa.MIMG:
		return loads
	case info.Has(isa.Sampler) || in.Op == isa.ImageMsaaLoad:
		return samples
	case in.Op == isa.ImageBvhIntersectRay, in.Op == isa.ImageBvh64IntersectRay, in.Op == isa.ImageBvh8IntersectRay, in.Op == isa.ImageBvhDualIntersectRay:
		return rays
	}
	return loads
}

// issue records an operation that holds some registers.
func (w *Pass) issue(q queue, held []code.Regs) {
	w.now.issue(&w.model, q)
	for _, r := range held {
		if !w.claimed.HasAny([]code.Regs{r}) {
			w.now.claims = append(w.now.claims, claim{regs: r, queue: q})
		} else {
			w.now.add(claim{regs: r, queue: q})
		}
		w.claimed.Add(r)
	}
}

// record notes what an instruction starts or finishes.
func (w *Pass) record(in *isa.Inst, info *isa.Info) {
	results := w.touched.Writes
	switch {
	case info.Format.IsVMEM():
		w.recordVector(in, info)
	case info.Format == isa.DS && in.Flags&isa.GDS == 0:
		w.issue(lds, results)
	case info.Format == isa.DS:
		w.issue(gds, results)
		w.afterGDS(in)
		w.issue(exportData, append(w.touched.Reads, code.ExecRegs()))
	case info.Format == isa.EXP:
		w.issue(exportData, append(w.touched.Reads, code.ExecRegs()))
	case info.Format == isa.LDSDIR:
		w.issue(ldsParams, results)
	case info.Format == isa.SMEM, in.Op == isa.SSendmsg, in.Op == isa.SSendmsghalt, in.Op == isa.SSendmsgRtnB32,
		in.Op == isa.SSendmsgRtnB64, in.Op == isa.SGetBarrierState:
		w.issue(scalars, results)
	case in.Op == isa.SBarrierSignalIsfirst, in.Op == isa.SBarrierLeave: // these write SCC late
		w.need[w.counter[scalars]] = 0
	case info.Has(isa.Call):
		w.enterFunction()
		w.retire(w.need)
		w.need = noWait()
	default:
		if waited := w.awaited(in); waited != noWait() {
			w.retire(waited)
		}
	}
	if w.chip.Has(chip.PreciseMemory) {
		w.await(allQueues)
	}
}

// afterGDS asks for the wait that must directly follow the operations which order waves.
func (w *Pass) afterGDS(in *isa.Inst) {
	switch in.Op {
	case isa.DsGwsInit, isa.DsGwsBarrier, isa.DsGwsSemaV, isa.DsGwsSemaBr, isa.DsGwsSemaP, isa.DsGwsSemaReleaseAll:
		w.need[loadCnt], w.need[expCnt], w.need[dsCnt] = 0, 0, 0
	case isa.DsOrderedCount, isa.DsAddGsRegRtn, isa.DsSubGsRegRtn:
		w.need[dsCnt], w.endsOrder = 0, w.chip.Gen() == chip.GFX11
	}
}

func (w *Pass) recordVector(in *isa.Inst, info *isa.Info) {
	q, results := w.vectorQueue(in, info), w.touched.Writes
	if q == invalidations && in.Op != isa.GlobalInv && in.Op != isa.BufferInv && in.Op != isa.BufferInvl2 {
		return // nothing ever waits for the others
	}
	if code.LoadsToLDS(in) {
		results = append(results, ldsContents())
	}
	w.issue(q, results)
	if info.Format == isa.FLAT {
		w.issue(flatLDS, results)
	}
	if w.chip.Gen() == chip.GFX6 && info.Has(isa.Store) {
		w.issue(storeData, []code.Regs{code.RegsOf(&in.Src[1])})
	}
}

// trackVCCZ follows two faults. Before gfx10, writing half of VCC or loading it leaves VCCZ as it was.
// Before gfx8, a scalar load that is outstanding may corrupt VCCZ.
func (w *Pass) trackVCCZ(in *isa.Inst, info *isa.Info) {
	loadsCorrupt := w.chip.Gen() < chip.GFX8 && w.now.newest[scalars] != 0
	for i := range in.Dst {
		if r := code.RegsOf(&in.Dst[i]); r.Overlaps(code.VCCRegs()) {
			w.now.staleVCCZ = r != code.VCCRegs() || info.Format == isa.SMEM
		}
	}
	w.now.staleVCCZ = w.now.staleVCCZ || loadsCorrupt
}

func (w *Pass) branchOnVCC(at uint32) {
	if w.now.staleVCCZ && w.chip.Gen() < chip.GFX8 {
		w.await(1 << scalars)
	}
	vcc := isa.R(isa.VCC, 2)
	rewrite := code.Scalar(isa.SMovB64, vcc, vcc)
	stale := w.now.staleVCCZ
	if w.step(at, &rewrite); stale { // either way, the branch waits for a load into VCC
		w.editor.Insert(at, rewrite)
	}
}
