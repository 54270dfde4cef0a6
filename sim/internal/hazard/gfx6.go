package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// gapRule asks for wait states between two kinds of instruction.
type gapRule struct {
	name          string
	first, second func(*Step) bool
	// gap returns how many this pair needs.
	gap func(first, second *Step) int
}

func when(condition bool, waitStates int) int {
	if condition {
		return waitStates
	}
	return 0
}

func fixed(waitStates int) func(_, _ *Step) int { return func(_, _ *Step) int { return waitStates } }

// onRead asks for a gap if the second reads what the first wrote.
func onRead(waitStates int) func(a, b *Step) int {
	return func(a, b *Step) int { return when(overlap(a.Writes, b.Reads...), waitStates) }
}

func onUnit(u unit) func(*Step) bool { return func(s *Step) bool { return s.unit == u } }

func isOp(ops ...isa.Op) func(*Step) bool {
	return func(s *Step) bool { return slices.Contains(ops, s.Op) }
}

func valuWrites(set scalarSet) func(*Step) bool {
	return func(s *Step) bool { return s.unit == valu && s.writes.meets(set) }
}

func valuWritesScalar(s *Step) bool {
	return s.unit == valu && slices.ContainsFunc(s.Writes, isa.Operand.IsScalar)
}

func valuWritesVector(s *Step) bool {
	return s.unit == valu && slices.ContainsFunc(s.Writes, isa.Operand.IsVector)
}

func isDPP(s *Step) bool { return s.Form == isa.DPP }

func isTrans(s *Step) bool { return s.Info.Has(isa.Transcendental) }

func isSetreg(s *Step) bool { return s.Op == isa.SSetregB32 || s.Op == isa.SSetregImm32B32 }

func onSameHardwareRegister(waitStates int) func(a, b *Step) int {
	return func(a, b *Step) int { return when(a.Imm&63 == b.Imm&63, waitStates) }
}

func waitStateRules(c *chip.GCN) []gapRule {
	if c.Has(chip.NoDataDepHazard) {
		return nil
	}
	gen := c.Gen()
	rules := []gapRule{
		{"s_setreg, then s_getreg", isSetreg, isOp(isa.SGetregB32), onSameHardwareRegister(2)},
		{"s_setreg, then s_setreg", isSetreg, isSetreg, onSameHardwareRegister(1 + when(gen >= chip.GFX8, 1))},
		{"VALU writes VCC, then v_div_fmas", valuWrites(vccSet), isOp(isa.VDivFmasF32, isa.VDivFmasF64), fixed(4)},
		{"VALU writes an SGPR, then it selects a lane", valuWritesScalar, isOp(isa.VReadlaneB32, isa.VWritelaneB32),
			func(a, b *Step) int { return when(overlap(a.Writes, b.Src[1]), 4) }},
		{"VALU writes VCC or EXEC, then VALU reads VCCZ or EXECZ", valuWrites(vccSet.or(execSet)),
			func(s *Step) bool { return s.unit == valu && overlap(s.Reads, isa.R(isa.VCCZ, 2)) }, fixed(5)},
		{"SALU writes M0, then an instruction that reads it early", func(s *Step) bool { return s.unit == salu && s.writes.meets(m0Set) },
			func(s *Step) bool { return readsM0Early(s, gen) }, fixed(1)},
		{"VALU writes a VGPR, then DPP reads it", valuWritesVector, isDPP,
			func(a, b *Step) int { return when(overlap(a.Writes, b.Src[0]), 2) }},
		{"VALU writes EXEC, then DPP", valuWrites(execSet), isDPP, fixed(5)},
	}
	if gen == chip.GFX6 {
		rules = append(rules, gapRule{"VALU writes an SGPR, then a scalar load reads it", valuWritesScalar, onUnit(smem), onRead(4)})
	} else {
		storeGap := 1 + when(c.Has(chip.GFX940Insts), 1)
		rules = append(rules, gapRule{"a store of over 64 bits, then VALU overwrites its data", isWideStore, valuWritesVector,
			func(a, b *Step) int { return when(overlap(b.Writes, a.Src[1]), storeGap) }})
	}
	if gen >= chip.GFX8 {
		rules = append(rules, gapRule{"VALU writes an SGPR, then a vector memory access reads it", valuWritesScalar, onUnit(vmem),
			func(a, b *Step) int { return when(a.writes.meets(b.reads.or(execSet)), 5) }})
	}
	if c.Has(chip.GFX940Insts) {
		rules = append(rules, forwardingRules()...)
	}
	return rules
}

func readsM0Early(s *Step, gen chip.Gen) bool {
	switch {
	case s.Op == isa.SSendmsg || s.Op == isa.SSendmsghalt || s.Op == isa.STtracedata || s.Flags&isa.GDS != 0:
		return gen >= chip.GFX8
	case s.Info.Format == isa.VINTRP:
		return gen == chip.GFX9 && strings.HasSuffix(s.Info.Name, "f32")
	case s.unit == salu || s.unit == vmem || s.unit == ds:
		return gen == chip.GFX9 && (s.LoadsToLDS() || isOp(isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovreldB32, isa.SMovreldB64,
			isa.DsReadAddtidB32, isa.DsWriteAddtidB32)(s))
	}
	return false
}

func isWideStore(s *Step) bool {
	return s.unit == vmem && s.Info.Format != isa.MIMG && s.Info.Has(isa.Store) && s.Src[1].Size > 2 && !s.Src[3].IsReg()
}

// forwardingRules are the paths that gfx942 and gfx950 leave out of their vector ALU.
func forwardingRules() []gapRule {
	isSwap := isOp(isa.VPermlane16SwapB32, isa.VPermlane32SwapB32)
	return []gapRule{
		{"a transcendental result, then another VALU reads it", isTrans,
			func(s *Step) bool { return s.unit == valu && !isTrans(s) }, onRead(1)},
		{"a result moved within its register, then VALU uses the register", movesResult, onUnit(valu),
			func(a, b *Step) int { return when(overlap(b.Reads, a.Dst[0]) || overlap(b.Writes, a.Dst[0]), 1) }},
		{"VALU writes an SGPR, then VALU reads it", valuWritesScalar, func(s *Step) bool { return s.unit == valu && s.reads.any() },
			func(a, b *Step) int { return when(a.writes.meets(b.reads), 2) }},
		{"VALU writes a VGPR, then v_readlane reads it", valuWritesVector, isOp(isa.VReadlaneB32, isa.VReadfirstlaneB32), onRead(1)},
		{"VALU writes EXEC, then a lane access", valuWrites(execSet), isOp(isa.VReadlaneB32, isa.VReadfirstlaneB32, isa.VWritelaneB32,
			isa.VPermlane16SwapB32, isa.VPermlane32SwapB32), fixed(4)},
		{"VALU writes a VGPR, then v_permlane reads it", valuWritesVector, isSwap, onRead(2)},
	}
}

func movesResult(s *Step) bool {
	switch {
	case s.unit != valu || !s.Dst[0].IsVector():
		return false
	case s.Form == isa.SDWA:
		return s.Control.Get(isa.DstSel) != isa.SelDword
	case s.Op == isa.VCvtSrFp8F32 || s.Op == isa.VCvtSrBf8F32:
		return s.OpSel>>2 != 0
	}
	return s.Info.Format == isa.VALU && s.OpSel&isa.OpSelDst != 0
}

// replayReach is how far back in a clause the replay check looks. LLVM looks no further, and
// its longer clauses do overwrite their first addresses.
const replayReach = 5

// replay checks that a clause, which is a run of memory instructions of one kind, can
// run twice, as it does when XNACK retries a page fault.
func replay(s *State, step *Step) *Violation {
	if step.unit != smem && (step.unit != vmem || s.rules.chip.Gen() >= chip.GFX10) {
		return nil
	}
	clause, loads := append(make([]*Step, 0, replayReach+1), step), false
	for age := range min(s.count, replayReach) {
		past := s.history[(s.count-1-age)%uint(len(s.history))].step
		if past.unit != step.unit {
			break
		}
		clause, loads = append(clause, past), loads || len(past.Writes) > 0
	}
	for _, other := range clause {
		for _, pair := range [...][2]*Step{{step, other}, {other, step}, {other, other}} {
			if loads && overlap(pair[0].Writes, pair[1].Reads...) {
				return &Violation{fault.Replay, fmt.Sprintf("in one clause, the access at %#x overwrites an input of the one at %#x, and XNACK may be on", pair[0].PC, pair[1].PC)}
			}
		}
	}
	return nil
}

// vcczState says whether the VCCZ bit may disagree with VCC.
type vcczState struct{ stale, loading bool }

// vccz follows the bit that s_cbranch_vccz tests. Only a write of the whole of VCC by an ALU
// refreshes it before gfx10, and on gfx6 and gfx7 any scalar load that returns spoils it.
func vccz(s *State, step *Step) *Violation {
	z := &s.vccz
	switch {
	case step.unit == smem && s.rules.chip.Gen() < chip.GFX8:
		z.stale, z.loading = true, true
	case step.writes.meets(vccSet):
		z.stale = z.loading || step.unit == smem || step.writes.and(vccSet) != vccSet
	case z.loading && step.waitsForZero(inflight.DSCount):
		z.loading = false
	case z.stale && (step.Op == isa.SCbranchVccz || step.Op == isa.SCbranchVccnz):
		return violated("VCCZ is stale: VCC must be written whole, with no scalar load outstanding on gfx6 and gfx7")
	}
	return nil
}
