package hazards

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// hazard is a set of the ways in which an instruction can begin a hazard.
type hazard uint16

const (
	scalarResult hazard = 1 << iota // the vector ALU writes an SGPR, VCC or EXEC
	vectorResult                    // or a VGPR
	lateResult                      // by a route that is not forwarded at once
	wideStore                       // it stores more than 64 bits
	setsM0                          // on the scalar ALU
	setsResource                    // the scalar ALU writes an SGPR, on gfx6
	setsHardware                    // s_setreg
	dotProduct
	matrixProduct
	accumulatorMove // on gfx908

	// From gfx11 on.
	transResult
	beforeExecWrite // a vector result, after which the scalar ALU wrote EXEC
	afterExecWrite  // one that closely follows such a result
)

const longestCommonGap = 5

// longestNop returns the most wait states that one s_nop gives.
func (h *Pass) longestNop() int { return 8 + when(h.chip.Gen() >= chip.GFX9, 8) }

func (h *Pass) nops(at uint32, waitStates int) {
	for ; waitStates > 0; waitStates -= h.longestNop() {
		h.editor.Insert(at, isa.Inst{Op: isa.SNop, Imm: int32(min(waitStates, h.longestNop()) - 1)})
	}
}

func (h *Pass) stepGCN(at uint32, in *isa.Inst, info *isa.Info) {
	if len(h.now.recent) > 0 {
		need, ends := 0, h.ends(in, info)
		for i := range h.now.recent {
			r := &h.now.recent[i]
			if r.begins&ends != 0 {
				need = max(need, h.gap(r, in, info)-int(r.age))
			}
			if r.begins&^(scalarResult|vectorResult) != 0 && leaves(in, info) {
				need = max(need, int(r.until-r.age)-1)
			}
		}
		h.nops(at, need)
		if in.Op == isa.SNop {
			need += int(in.Imm) % h.longestNop()
		}
		h.pass(need + 1)
	}
	if begins, until := h.begins(in, info); begins != 0 {
		h.now.recent = append(h.now.recent, recent{in: in, begins: begins, until: until})
	}
}

// begins returns the hazards that in can begin, and the longest gap that any of them needs.
func (h *Pass) begins(in *isa.Inst, info *isa.Info) (set hazard, until uint8) {
	switch {
	case info.Has(isa.Matrix):
		return matrixProduct, longestMatrixGap
	case info.Format.IsVALU():
		if in.Dst[0].IsVector() {
			set, until = vectorResult, 2
			if h.chip.Has(chip.MAI) {
				set, until = h.beginsOnCDNA(in, info)
			}
		}
		if in.Dst[0].IsScalar() || in.Dst[1].IsScalar() || info.Has(isa.WritesExec) {
			set, until = set|scalarResult, longestCommonGap
		}
	case info.Format.IsVMEM():
		if info.Has(isa.Store) && in.Src[1].Size > 2 && h.chip.Gen() > chip.GFX6 {
			return wideStore, 2
		}
	case in.Op == isa.SSetregB32, in.Op == isa.SSetregImm32B32, in.Op == isa.SSetvskip:
		return setsHardware, 2
	case info.Format.IsSALU():
		if code.RegsOf(&in.Dst[0]).Overlaps(code.M0Regs()) || info.Has(isa.WritesM0) {
			set, until = setsM0, 1
		}
		if h.chip.Gen() == chip.GFX6 && in.Dst[0].IsReg() {
			set, until = set|setsResource, 4
		}
	}
	return set, until
}

func (h *Pass) beginsOnCDNA(in *isa.Inst, info *isa.Info) (set hazard, until uint8) {
	set = vectorResult
	if h.chip.Has(chip.GFX940Insts) && (info.Has(isa.Transcendental) || movesResult(in, info)) {
		set |= lateResult
	}
	switch unified := h.chip.Has(chip.GFX90AInsts); {
	case unified && info.Has(isa.Dot):
		return set | dotProduct, 3
	case !unified && (in.Op == isa.VAccvgprReadB32 || in.Op == isa.VAccvgprWriteB32):
		return set | accumulatorMove, 3
	}
	return set, 2
}

// movesResult reports whether in puts its result anywhere but at the bottom of the register.
func movesResult(in *isa.Inst, info *isa.Info) bool {
	if in.Form == isa.SDWA {
		return in.Control.Get(isa.DstSel) != isa.SelDword
	}
	// No manual names packed arithmetic here, but LLVM treats it so, and the chips have run little other code.
	if info.Format == isa.VOP3P && in.OpSelHi&1 != 0 {
		return in.Op != isa.VAccvgprReadB32 && in.Op != isa.VAccvgprWriteB32
	}
	// The conversions to 8 and 4 bits choose their byte with one more bit.
	return info.Has(isa.PartialWrite) || info.Format == isa.VALU && in.OpSel&(isa.OpSelDst|isa.OpSelDst>>1) != 0
}

// ends returns the hazards that in may complete. It only saves time.
func (h *Pass) ends(in *isa.Inst, info *isa.Info) hazard {
	switch {
	case info.Format.IsSALU():
		return setsM0 | setsHardware
	case info.Format == isa.SMEM:
		return scalarResult | setsResource
	case !info.Format.IsVALU():
		return ^hazard(0)
	case in.Form == isa.DPP || info.Has(isa.Matrix|isa.WritesSrc) || crossesLanes(in) || in.Op == isa.VAccvgprWriteB32:
		return ^hazard(0)
	}
	return ^vectorResult
}

func crossesLanes(in *isa.Inst) bool {
	return in.Op == isa.VReadlaneB32 || in.Op == isa.VReadfirstlaneB32 || in.Op == isa.VWritelaneB32
}

// writes reports whether the instruction may have written one of regs.
func (r *recent) writes(regs code.Regs) bool {
	in := r.in
	if in == nil { // another function's
		return regs != code.Regs{} && !regs.Overlaps(code.ExecRegs()) && !regs.Overlaps(code.M0Regs())
	}
	info := in.Op.Info()
	return regs.Overlaps(code.RegsOf(&in.Dst[0])) || regs.Overlaps(code.RegsOf(&in.Dst[1])) ||
		info.Has(isa.WritesExec) && regs.Overlaps(code.ExecRegs()) || info.Has(isa.WritesSrc) && regs.Overlaps(code.RegsOf(&in.Src[0]))
}

// feeds reports whether the instruction may have written a source of in, among its scalar or its vector ones.
func (r *recent) feeds(in *isa.Inst, vector bool) bool {
	for i := range in.Src {
		if o := &in.Src[i]; o.IsReg() && o.IsVector() == vector && r.writes(code.RegsOf(o)) {
			return true
		}
	}
	return vector && in.Op.Info().Has(isa.Tied) && r.shares(in)
}

// shares reports whether the instruction may have written the vector result of in.
func (r *recent) shares(in *isa.Inst) bool {
	return in.Dst[0].IsVector() && r.writes(code.RegsOf(&in.Dst[0]))
}

func when(condition bool, gap int) int {
	if condition {
		return gap
	}
	return 0
}

// gap returns how many wait states must lie between a recent instruction and in.
func (h *Pass) gap(r *recent, in *isa.Inst, info *isa.Info) (gap int) {
	for rest := r.begins; rest != 0; rest &= rest - 1 {
		n := 0
		switch rest & -rest {
		case scalarResult:
			n = h.afterScalarResult(r, in, info)
		case vectorResult:
			n = h.afterVectorResult(r, in, info)
		case lateResult:
			n = afterLateResult(r, in, info)
		case wideStore:
			n = h.afterWideStore(r.in, in, info)
		case setsM0:
			n = when(info.Has(isa.ReadsM0) || in.Flags&(isa.GDS|isa.LDS) != 0 || in.Op == isa.STtracedata || reads(in, isa.LDSDirect), 1)
		case setsResource:
			n = when(info.Format == isa.SMEM && in.Src[0].Size == 4 && r.feeds(in, false), 4)
		case setsHardware:
			n = afterSetreg(r.in, in, info)
		case dotProduct:
			n = afterDot(r, in)
		case matrixProduct:
			n = h.afterMatrix(r, in, info)
		case accumulatorMove:
			n = afterAccumulatorMove(r, in, info)
		}
		gap = max(gap, n)
	}
	return gap
}

func reads(in *isa.Inst, reg isa.Reg) bool {
	for i := range in.Src {
		if in.Src[i].IsReg() && in.Src[i].Reg == reg {
			return true
		}
	}
	return false
}

func (h *Pass) afterScalarResult(r *recent, in *isa.Inst, info *isa.Info) int {
	exec := r.writes(code.ExecRegs())
	switch {
	case info.Format.IsVMEM():
		return when(exec || r.feeds(in, false) || r.writes(code.M0Regs()) && code.LoadsToLDS(in), 5)
	case info.Format == isa.SMEM:
		return when(h.chip.Gen() == chip.GFX6 && r.feeds(in, false), 4)
	case !info.Format.IsVALU():
		return 0
	}
	vcc, coexecutes := r.writes(code.VCCRegs()), h.chip.Has(chip.GFX940Insts)
	return max(
		when(exec && in.Form == isa.DPP, 5),
		when(exec && reads(in, isa.ExecZ) || vcc && reads(in, isa.VCCZ), 5),
		when(vcc && info.Has(isa.ReadsVCC), 4),
		when(info.Has(isa.IgnoresExec) && r.writes(code.RegsOf(&in.Src[1])), 4),
		when(exec && (info.Has(isa.Matrix) || in.Op == isa.VAccvgprWriteB32 || swapsLanes(in)), 4),
		when(coexecutes && exec && crossesLanes(in), 4),
		when(coexecutes && r.feeds(in, false), 2),
	)
}

func swapsLanes(in *isa.Inst) bool {
	return in.Op == isa.VPermlane16SwapB32 || in.Op == isa.VPermlane32SwapB32
}

func (h *Pass) afterVectorResult(r *recent, in *isa.Inst, info *isa.Info) int {
	switch {
	case in.Form == isa.DPP, swapsLanes(in):
		return when(r.feeds(in, true) || r.shares(in), 2)
	case info.Has(isa.Matrix), in.Op == isa.VAccvgprWriteB32 && !h.chip.Has(chip.GFX90AInsts):
		return when(r.feeds(in, true), 2)
	case in.Op == isa.VReadlaneB32, in.Op == isa.VReadfirstlaneB32:
		interpolated := h.chip.Gen() == chip.GFX6 && r.in != nil && r.in.Op.Info().Format == isa.VINTRP
		return when((interpolated || h.chip.Has(chip.GFX940Insts)) && r.feeds(in, true), 1)
	}
	return 0
}

func afterLateResult(r *recent, in *isa.Inst, info *isa.Info) int {
	if movesResult(r.in, r.in.Op.Info()) {
		return when(info.Format.IsVALU() && (r.feeds(in, true) || r.shares(in)), 1)
	}
	return when(info.Format.IsVALU() && !info.Has(isa.Transcendental) && r.feeds(in, true), 1)
}

func (h *Pass) afterWideStore(store, in *isa.Inst, info *isa.Info) int {
	data := store.Src[1]
	if !data.Overlaps(in.Dst[0]) && (!info.Has(isa.WritesSrc) || !data.Overlaps(in.Src[0])) {
		return 0
	}
	// Reading an SGPR offset gives a buffer store the time of one wait state.
	gap := 1 + when(h.chip.Has(chip.GFX940Insts) && info.Format.IsVALU(), 1)
	return gap - when(store.Op.Info().Format != isa.MIMG && store.Src[3].IsReg(), 1)
}

func afterSetreg(set, in *isa.Inst, info *isa.Info) int {
	const mode, vskipBit = 1, 28
	id, offset, size := isa.UnpackHwreg(set.Imm)
	if set.Op == isa.SSetvskip {
		id, offset, size = mode, vskipBit, 1
	}
	switch in.Op {
	case isa.SGetregB32, isa.SSetregB32, isa.SSetregImm32B32:
		other, _, _ := isa.UnpackHwreg(in.Imm)
		return when(other == id, 2)
	case isa.SRfeB64, isa.SRfeRestoreB64:
		return 1
	}
	return when(!info.Format.IsSALU() && info.Format != isa.SMEM && id == mode && offset <= vskipBit && vskipBit < offset+size, 2)
}

// afterDot lets a chain of one kind of dot product pass on its sum at once.
func afterDot(r *recent, in *isa.Inst) int {
	if r.in.Op == in.Op {
		return when(r.writes(code.RegsOf(&in.Src[0])) || r.writes(code.RegsOf(&in.Src[1])), 3)
	}
	return when(r.feeds(in, true) || r.shares(in), 3)
}
