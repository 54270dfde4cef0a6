package hazards

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// sgprs is a set of the scalar registers up to EXEC.
type sgprs struct{ low, high uint64 }

func (s sgprs) or(t sgprs) sgprs      { return sgprs{s.low | t.low, s.high | t.high} }
func (s sgprs) and(t sgprs) sgprs     { return sgprs{s.low & t.low, s.high & t.high} }
func (s sgprs) without(t sgprs) sgprs { return sgprs{s.low &^ t.low, s.high &^ t.high} }
func (s sgprs) meets(t sgprs) bool    { return s.and(t) != sgprs{} }

// pairs returns the aligned pairs that have a member in s.
func (s sgprs) pairs() sgprs {
	const even = 0x5555555555555555
	return sgprs{(s.low | s.low>>1) & even * 3, (s.high | s.high>>1) & even * 3}
}

func sgprsOf(list ...code.Regs) (s sgprs) {
	for _, r := range list {
		switch ones := uint64(1)<<(r.End-r.First) - 1; {
		case r.First < 64:
			s = s.or(sgprs{ones << r.First, ones >> (64 - r.First)})
		case r.First <= isa.ExecHi:
			s.high |= ones << (r.First - 64)
		}
	}
	return s
}

// ordinary returns the SGPRs and VCC.
func ordinary() sgprs { return sgprs{^uint64(0), 1<<(isa.M0-64) - 1} }

// events are the first steps of hazards that time alone does not end.
type events struct {
	memoryReads sgprs // by vector memory and LDS instructions
	scalarReads sgprs // by scalar memory instructions
	valuReads   sgprs // on gfx11, as lane masks only
	saluWrites  sgprs // of those, that may not have been committed
	valuWrites  sgprs
	seen        seen
}

type seen uint8

const (
	execRead seen = 1 << iota // by anything but the vector ALU
	compareWroteExec
	ldsAccess
	vectorAccess
	ldsThenBranch
	vectorThenBranch
	separateAddresses // in the last instruction
	vectorAtomic

	accesses = ldsAccess | vectorAccess | ldsThenBranch | vectorThenBranch
)

func (e *events) join(f *events) bool {
	old := *e
	*e = events{
		e.memoryReads.or(f.memoryReads), e.scalarReads.or(f.scalarReads), e.valuReads.or(f.valuReads),
		e.saluWrites.or(f.saluWrites), e.valuWrites.or(f.valuWrites), e.seen | f.seen,
	}
	return *e != old
}

func (h *Pass) unknownEvents() events {
	e := events{valuReads: ordinary(), seen: execRead | compareWroteExec | accesses}
	e.memoryReads = sgprs{^uint64(0), ^uint64(0)}
	return e
}

// hasLateSGPRs reports whether an SGPR that the vector ALU has read may later be read before a write to it lands.
func (h *Pass) hasLateSGPRs() bool { return h.chip.Gen() >= chip.GFX12 || h.forwardsPartly() }

// forwardsPartly reports whether the chip has the hazards of running 64 lanes in two halves.
func (h *Pass) forwardsPartly() bool { return h.chip.Gen() == chip.GFX11 && h.chip.WaveSize() == 64 }

func (h *Pass) stepRDNA(at uint32, in *isa.Inst, info *isa.Info) {
	firstGeneration := h.chip.Has(chip.VMEMToScalarWriteHazard)
	var drain code.Drain
	var reads, writes sgprs
	if firstGeneration || h.hasLateSGPRs() {
		h.touched.Find(h.set, in)
		reads, writes = sgprsOf(h.touched.Reads...), sgprsOf(h.touched.Writes...)
	}
	if h.chip.Has(chip.VcmpxPermlaneHazard) && info.Format.IsVALU() && in.Op != isa.VNop {
		h.permlaneAfterCompare(at, in, info)
	}
	if firstGeneration {
		drain |= h.beforeOnRDNA1(at, in, info, writes)
	}
	if h.hasLateSGPRs() {
		drain |= h.beforeLateSGPRs(in, info, reads)
	}
	if len(h.now.recent) > 0 {
		drain |= h.beforeVectorReads(at, in, info)
	}
	if info.Format == isa.LDSDIR {
		drain |= code.MemoryReads | code.VALUWritesVector
	}
	if h.chip.Gen() == chip.GFX10 {
		h.denormAfterAtomic(at, in, info)
	}
	if drain != 0 {
		wait := drain.Inst()
		h.editor.Insert(at, wait)
		h.drained(&wait)
	}
	if in.Op == isa.SWaitcntDepctr {
		h.drained(in)
	}
	if firstGeneration {
		h.afterOnRDNA1(in, info, reads, writes)
	}
	if h.hasLateSGPRs() {
		h.afterLateSGPRs(in, info, reads, writes)
	}
	if h.chip.Gen() >= chip.GFX11 {
		h.afterVectorWrites(in, info, writes)
	}
}

// settleRDNA is settle from gfx10 on. The waits before it have ended the scalar loads.
func (h *Pass) settleRDNA(at uint32) {
	e := &h.now.events
	if e.seen&compareWroteExec != 0 || len(h.now.recent) > 0 && h.now.recent[len(h.now.recent)-1].begins&matrixProduct != 0 {
		v0 := isa.R(isa.VGPR0, 1)
		h.editor.Insert(at, code.Scalar(isa.VMovB32, v0, v0))
	}
	if e.seen&accesses != 0 {
		h.editor.Insert(at, isa.Inst{Op: isa.SWaitcntVscnt, Src: [4]isa.Operand{isa.R(isa.Null, 1)}})
	}
	if len(h.now.recent) > 0 || e.seen&execRead != 0 || e.memoryReads.or(e.saluWrites).or(e.valuWrites) != (sgprs{}) || h.forwardsPartly() {
		h.editor.Insert(at, (code.SALUWrites | code.VALUWritesVCC | code.MemoryReads | code.VALUWritesSGPR | code.VALUWritesVector).Inst())
	}
}

func (h *Pass) drained(wait *isa.Inst) {
	e, vcc := &h.now.events, sgprsOf(code.VCCRegs())
	if code.Drains(wait, code.MemoryReads) {
		e.memoryReads = sgprs{}
	}
	if code.Drains(wait, code.SALUWrites) {
		e.saluWrites, e.seen = sgprs{}, e.seen&^execRead
	}
	if code.Drains(wait, code.VALUWritesVCC) {
		e.valuWrites = e.valuWrites.without(vcc)
	}
	if code.Drains(wait, code.VALUWritesSGPR) {
		e.valuWrites = e.valuWrites.and(vcc)
	}
	if code.Drains(wait, code.VALUWritesVector) {
		h.vectorResultsLanded()
	}
}

// vectorResultsLanded forgets all but a matrix product, which only another vector instruction settles.
func (h *Pass) vectorResultsLanded() {
	h.now.recent = slices.DeleteFunc(h.now.recent, func(r recent) bool { return r.begins&matrixProduct == 0 })
}

func (h *Pass) permlaneAfterCompare(at uint32, in *isa.Inst, info *isa.Info) {
	switch in.Op {
	case isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane64B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32:
		if h.now.seen&compareWroteExec != 0 { // v_nop will not do, as it never reaches the ALU
			h.editor.Insert(at, code.Scalar(isa.VMovB32, in.Src[0], in.Src[0]))
		}
	}
	if h.now.seen &^= compareWroteExec; info.Has(isa.Compare) && info.Has(isa.WritesExec) {
		h.now.seen |= compareWroteExec
	}
}

func (h *Pass) denormAfterAtomic(at uint32, in *isa.Inst, info *isa.Info) {
	switch {
	case info.Format.IsVMEM() && info.Has(isa.Atomic):
		h.now.seen |= vectorAtomic
	case in.Op == isa.SDenormMode && h.now.seen&vectorAtomic != 0:
		h.editor.Insert(at, isa.Inst{Op: isa.SNop, Imm: 2})
		fallthrough
	case info.Format.IsVALU(), in.Op == isa.SWaitcnt:
		h.now.seen &^= vectorAtomic
	}
}

func (h *Pass) beforeOnRDNA1(at uint32, in *isa.Inst, info *isa.Info, writes sgprs) (drain code.Drain) {
	e := &h.now.events
	switch f := info.Format; {
	case f.IsSALU(), f == isa.SMEM:
		if writes.meets(e.memoryReads) {
			return code.MemoryReads
		}
	case f.IsVALU():
		if writes.meets(e.scalarReads) {
			h.editor.Insert(at, code.Scalar(isa.SMovB32, isa.R(isa.Null, 1), isa.C(0)))
			e.scalarReads = sgprs{}
		}
		if e.seen&execRead != 0 && writes.meets(sgprsOf(code.ExecRegs())) {
			return code.SALUWrites
		}
	case e.seen&vectorThenBranch != 0 && accessOf(in, info)&ldsAccess != 0, e.seen&ldsThenBranch != 0 && f.IsVMEM():
		h.editor.Insert(at, isa.Inst{Op: isa.SWaitcntVscnt, Src: [4]isa.Operand{isa.R(isa.Null, 1)}})
		e.seen &^= accesses
	case e.seen&separateAddresses != 0 && (f == isa.MUBUF || f == isa.MTBUF) && in.Imm&6 != 0:
		h.editor.Insert(at, isa.Inst{Op: isa.SNop})
	}
	return 0
}

func accessOf(in *isa.Inst, info *isa.Info) seen {
	switch {
	case info.Format == isa.DS:
		return ldsAccess
	case code.LoadsToLDS(in):
		return ldsAccess | vectorAccess
	case info.Format.IsVMEM():
		return vectorAccess
	}
	return 0
}

func (h *Pass) afterOnRDNA1(in *isa.Inst, info *isa.Info, reads, writes sgprs) {
	e, exec := &h.now.events, sgprsOf(code.ExecRegs())
	e.seen &^= separateAddresses
	switch f := info.Format; {
	case f.IsVALU():
		if e.memoryReads = (sgprs{}); writes != (sgprs{}) {
			e.seen &^= execRead
		}
		return
	case f == isa.DS, f.IsVMEM():
		reads = reads.or(exec)
		e.memoryReads = e.memoryReads.or(reads)
		e.seen = e.seen&^accesses | accessOf(in, info)
		if in.Src[0].Kind == isa.List {
			e.seen |= separateAddresses
		}
	case f == isa.EXP:
		reads = exec
	case f == isa.SMEM:
		e.scalarReads = e.scalarReads.or(reads)
	case in.Op == isa.SWaitcnt:
		if in.Imm == 0 {
			e.memoryReads = sgprs{}
		}
		if h.set.UnpackWaitcnt(in.Imm).LGKM == 0 {
			e.scalarReads = sgprs{}
		}
	case in.Op == isa.SWaitcntVscnt && in.Imm == 0 && in.Src[0].Reg == isa.Null:
		e.seen &^= accesses
	case info.Has(isa.Branch):
		e.seen |= e.seen & (ldsAccess | vectorAccess) * (ldsThenBranch / ldsAccess)
	case f != isa.SOPP && !info.Has(isa.SideEffects):
		e.scalarReads = sgprs{}
	}
	if reads.meets(exec) {
		e.seen |= execRead
	}
}

func (h *Pass) beforeLateSGPRs(in *isa.Inst, info *isa.Info, reads sgprs) (drain code.Drain) {
	e, vcc, isVALU := &h.now.events, sgprsOf(code.VCCRegs()), info.Format.IsVALU()
	switch {
	case leaves(in, info):
		reads, isVALU = ordinary(), true
	case !isVALU && !info.Format.IsSALU() && h.chip.Gen() >= chip.GFX12:
		return 0
	}
	if reads.meets(e.saluWrites) {
		drain |= code.SALUWrites
	}
	if isVALU && reads.and(vcc).meets(e.valuWrites) {
		drain |= code.VALUWritesVCC
	}
	if isVALU && reads.without(vcc).meets(e.valuWrites) {
		drain |= code.VALUWritesSGPR
	}
	return drain
}

func (h *Pass) afterLateSGPRs(in *isa.Inst, info *isa.Info, reads, writes sgprs) {
	e, f, masksOnly := &h.now.events, info.Format, h.chip.Gen() == chip.GFX11
	switch {
	case f.IsVALU():
		if masksOnly {
			reads = sgprs{}
			if info.Has(isa.ReadsVCC) {
				reads = sgprsOf(code.VCCRegs())
			} else if info.Src[2].Type == isa.Mask {
				reads = sgprsOf(code.RegsOf(&in.Src[2]))
			}
		}
		e.valuReads = e.valuReads.or(reads.pairs().and(ordinary()))
		e.valuWrites = e.valuWrites.or(writes.and(e.valuReads))
	case f.IsSALU():
		e.saluWrites = e.saluWrites.or(writes.and(e.valuReads))
	}
}

// The ages, in vector ALU instructions, at which a result is safe from each hazard.
const (
	transUseWindow   = 6
	transUseTrans    = 2 // or in transcendental ones
	beforeExecWindow = 8
	afterExecWindow  = 5
	acrossExecWindow = 3
)

func (h *Pass) beforeVectorReads(at uint32, in *isa.Inst, info *isa.Info) (drain code.Drain) {
	isVALU, isLeaving := info.Format.IsVALU(), leaves(in, info)
	if !isVALU && !isLeaving {
		return 0
	}
	h.touched.Find(h.set, in)
	var read hazard
	separate := false
	for i := range h.now.recent {
		r := &h.now.recent[i]
		if r.begins&matrixProduct != 0 && (isLeaving || info.Has(isa.Matrix) && h.feedsFactor(r, in)) {
			separate = true
		}
		if !isLeaving && !slices.ContainsFunc(h.touched.Reads, func(regs code.Regs) bool { return regs.First.IsVector() && r.writes(regs) }) {
			continue
		}
		if r.age < transUseWindow && r.trans < transUseTrans {
			read |= r.begins & transResult
		}
		if read |= r.begins & beforeExecWrite; r.age < afterExecWindow {
			read |= r.begins & afterExecWrite
		}
	}
	if separate {
		h.editor.Insert(at, isa.Inst{Op: isa.VNop})
		h.pass(1)
	}
	if read&transResult != 0 || read&beforeExecWrite != 0 && (isLeaving || read&afterExecWrite != 0) {
		return code.VALUWritesVector
	}
	return 0
}

// feedsFactor reports whether a WMMA's result is an operand of the next other than its sum.
func (h *Pass) feedsFactor(r *recent, in *isa.Inst) bool {
	sparse := in.Op.Info().Has(isa.Tied) && in.Src[2].Size < in.Dst[0].Size
	return r.writes(code.RegsOf(&in.Src[0])) || r.writes(code.RegsOf(&in.Src[1])) || sparse && r.writes(code.RegsOf(&in.Src[2]))
}

func (h *Pass) afterVectorWrites(in *isa.Inst, info *isa.Info, writes sgprs) {
	switch f := info.Format; {
	case f.IsVALU():
		h.recordVectorWrite(in, info)
	case len(h.now.recent) == 0:
	case f == isa.DS, f.IsVMEM(), f == isa.EXP: // these wait for all vector results
		h.vectorResultsLanded()
	case writes.meets(sgprsOf(code.ExecRegs())):
		for i := range h.now.recent {
			if r := &h.now.recent[i]; r.begins&vectorResult != 0 {
				r.begins |= beforeExecWrite
			}
		}
	}
}

func (h *Pass) recordVectorWrite(in *isa.Inst, info *isa.Info) {
	next := recent{in: in}
	for i := range h.now.recent {
		r := &h.now.recent[i]
		if info.Has(isa.Transcendental) {
			r.trans++
		}
		if r.begins&beforeExecWrite != 0 && r.age < acrossExecWindow {
			next.begins = afterExecWrite
		}
	}
	h.pass(1)
	if info.Has(isa.Matrix) {
		h.now.recent = append(h.now.recent, recent{in: in, begins: matrixProduct, until: 1})
	}
	if info.Has(isa.Transcendental) && h.chip.Has(chip.VALUTransUseHazard) {
		next.begins, next.until = next.begins|transResult, transUseWindow
	}
	if h.forwardsPartly() {
		next.begins, next.until = next.begins|vectorResult, beforeExecWindow
	}
	if next.until != 0 && in.Dst[0].IsVector() {
		h.now.recent = append(h.now.recent, next)
	}
}
