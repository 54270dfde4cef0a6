package hazard

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/inflight"
)

func stateMachines(c *chip.GCN) (list []stateMachine) {
	gen, wave64 := c.Gen(), c.WaveSize() == 64
	for _, m := range []struct {
		applies bool
		machine stateMachine
	}{
		{c.XNACK().MayBeOn(), replay},
		{gen < chip.GFX10, vccz},
		{c.Has(chip.VMEMToScalarWriteHazard), vmemThenScalarWrite},
		{c.Has(chip.SMEMToVectorWriteHazard), smemThenVectorWrite},
		{c.Has(chip.VcmpxExecWARHazard), execReadThenCmpx},
		{c.Has(chip.LDSBranchVMEMWARHazard), ldsBranchVMEM},
		{c.Has(chip.VcmpxPermlaneHazard), cmpxThenPermlane},
		{gen == chip.GFX10, floatAtomicThenDenormMode},
		{gen >= chip.GFX10, hardClause},
		{c.Has(chip.VALUTransUseHazard), transThenUse},
		{gen == chip.GFX11 && wave64, partialForwarding},
		{gen == chip.GFX11 && wave64, maskThenWrite},
		{gen >= chip.GFX11, wmmaThenWMMA},
		{gen >= chip.GFX11, parameterLoad},
		{c.Has(chip.NSAToVMEMBug), longImageThenBuffer},
		{gen == chip.GFX12, sgprReadThenWrite},
	} {
		if m.applies {
			list = append(list, m.machine)
		}
	}
	return list
}

// dependency is a field of s_waitcnt_depctr.
type dependency int32

const (
	saSdst dependency = 1
	vaVCC  dependency = 1 << 1
	vmVsrc dependency = 7 << 2
	vaSdst dependency = 7 << 9
	vaVdst dependency = 15 << 12
)

// drains reports whether the instruction waits until the dependency's counter is zero.
func (s *Step) drains(d dependency) bool {
	return s.Op == isa.SWaitcntDepctr && dependency(s.Imm)&d == 0
}

type gfx10State struct {
	// The scalar registers that accesses on each counter may have yet to read.
	byLoads, byStores, byDS scalarSet
	bySMEM                  scalarSet
	execRead                bool
	cmpx                    bool
	// lastAccess is the unit of the last LDS or vector memory access, and branched says whether a branch followed it.
	lastAccess unit
	branched   bool
	// atomicUntil is the time until which a float atomic reads the denormal mode.
	atomicUntil uint64
	// clauseLeft counts the instructions that an s_clause has yet to cover.
	clauseLeft int
	clauseUnit unit
}

func vmemThenScalarWrite(s *State, step *Step) *Violation {
	g := &s.gfx10
	reads := step.reads.or(execSet)
	switch {
	case step.unit == valu || step.drains(vmVsrc):
		g.byLoads, g.byStores, g.byDS = scalarSet{}, scalarSet{}, scalarSet{}
	case step.unit == ds:
		g.byDS = g.byDS.or(reads)
	case step.unit == vmem && len(step.Writes) > 0:
		g.byLoads = g.byLoads.or(reads)
	case step.unit == vmem && step.Info.Has(isa.Store):
		g.byStores = g.byStores.or(reads)
	case step.waits != nil:
		if step.waitsForZero(inflight.LoadCount) {
			g.byLoads = scalarSet{}
		}
		if step.waitsForZero(inflight.DSCount) {
			g.byDS = scalarSet{}
		}
		if step.waitsForZero(inflight.StoreCount) || step.Op == isa.SWaitcnt && step.Imm == 0 {
			g.byStores = scalarSet{}
		}
	default:
		if early := scalars(step.Dst[0]).and(g.byLoads.or(g.byStores).or(g.byDS)); early.any() {
			return violated("%v is written while a memory access may have yet to read it; it needs a VALU or vm_vsrc(0) first", early.first())
		}
	}
	return nil
}

func smemThenVectorWrite(s *State, step *Step) *Violation {
	g := &s.gfx10
	switch {
	case step.unit == smem:
		g.bySMEM = g.bySMEM.or(step.reads)
	case step.waitsForZero(inflight.DSCount), step.unit == salu && step.Info.Format != isa.SOPP && step.waits == nil:
		g.bySMEM = scalarSet{}
	case step.unit == valu && step.writes.meets(g.bySMEM):
		return violated("VALU writes %v while a scalar load may have yet to read it; it needs an SALU instruction first", step.writes.and(g.bySMEM).first())
	}
	return nil
}

func execReadThenCmpx(s *State, step *Step) *Violation {
	g := &s.gfx10
	switch {
	case step.unit != valu:
		g.execRead = g.execRead && !step.drains(saSdst) || step.reads.meets(execSet) || step.Info.Has(isa.ReadsExec)
	case g.execRead && step.writes.meets(execSet):
		return violated("VALU writes EXEC while an earlier instruction may have yet to read it; it needs sa_sdst(0) first")
	case step.writes.any():
		g.execRead = false
	}
	return nil
}

func ldsBranchVMEM(s *State, step *Step) *Violation {
	g := &s.gfx10
	switch {
	case step.waitsForZero(inflight.StoreCount):
		g.lastAccess = otherUnit
	case step.Info.Has(isa.Branch) && !step.Info.Has(isa.Call):
		g.branched = true
	case step.unit == ds, step.unit == vmem && step.Info.Format != isa.FLAT:
		if g.branched && g.lastAccess != otherUnit && g.lastAccess != step.unit {
			return violated("an LDS and a vector memory access with a branch between them need vscnt(0)")
		}
		g.lastAccess, g.branched = step.unit, false
	case step.unit == vmem:
		g.lastAccess = otherUnit
	}
	return nil
}

func cmpxThenPermlane(s *State, step *Step) *Violation {
	g := &s.gfx10
	if step.unit != valu || step.Op == isa.VNop {
		return nil
	}
	if g.cmpx && strings.HasPrefix(step.Info.Name, "v_permlane") {
		return violated("v_permlane follows v_cmpx with no other VALU between them")
	}
	g.cmpx = step.Info.Has(isa.WritesExec)
	return nil
}

func floatAtomicThenDenormMode(s *State, step *Step) *Violation {
	g := &s.gfx10
	switch {
	case step.unit == valu || step.waits != nil:
		g.atomicUntil = 0
	case step.unit == vmem && step.Info.Has(isa.Atomic) && (strings.Contains(step.Info.Name, "atomic_f") || slices.Contains([]string{"f32", "f64"}, step.Info.Name[len(step.Info.Name)-3:])):
		g.atomicUntil = s.now + 4
	case step.Op == isa.SDenormMode && s.now < g.atomicUntil:
		return violated("s_denorm_mode needs 3 wait states after a float atomic")
	}
	return nil
}

// longImageThenBuffer is the erratum that corrupts the low bits of a buffer's offset.
func longImageThenBuffer(s *State, step *Step) *Violation {
	if f := step.Info.Format; f != isa.MUBUF && f != isa.MTBUF || step.Imm&6 == 0 || s.count == 0 {
		return nil
	}
	if last := s.history[(s.count-1)%uint(len(s.history))].step; last.Info.Format == isa.MIMG && last.Size >= 16 {
		return violated("a buffer access with this offset needs a wait state after an image instruction of 16 bytes or more")
	}
	return nil
}

// hardClause checks that s_clause covers instructions of one unit only.
func hardClause(s *State, step *Step) *Violation {
	g := &s.gfx10
	switch {
	case g.clauseLeft == 0:
		if step.Op == isa.SClause {
			g.clauseLeft, g.clauseUnit = int(step.Imm&63)+1, otherUnit
		}
		return nil
	case step.Op == isa.SNop || step.Op == isa.SDelayAlu || step.Op == isa.SWaitcntDepctr:
	case step.unit == salu || g.clauseUnit != otherUnit && g.clauseUnit != step.unit:
		return violated("s_clause covers instructions of different kinds")
	default:
		g.clauseUnit = step.unit
	}
	g.clauseLeft--
	return nil
}
