package hazard

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/inflight"
)

type gfx11State struct {
	// trans are the last two transcendental operations, with the VALUs that may yet follow each before it is safe.
	trans [2]struct {
		step *Step
		left int
	}
	// forwarded are the last VALUs, newest first.
	forwarded [8]struct {
		step *Step
		// afterExecWrite says that an SALU wrote EXEC between the previous VALU and this one.
		afterExecWrite bool
	}
	execWritten bool
	lastVALU    *Step
	// inFlight is a ring of the VALUs that may not have finished, of which valus have run since all had.
	inFlight [16]*Step
	valus    uint
	// unread are the memory accesses that may have yet to read their VGPRs.
	unread []*Step
}

// drainsVALU reports whether the instruction waits for all VGPR results.
func (s *Step) drainsVALU() bool {
	return s.unit == vmem || s.unit == ds || s.Info.Format == isa.EXP || s.drains(vaVdst)
}

// transThenUse keeps a transcendental result from VALUs until six VALUs or two other transcendentals have passed.
func transThenUse(s *State, step *Step) *Violation {
	g := &s.gfx11
	if step.unit != valu {
		if step.drainsVALU() {
			clear(g.trans[:])
		}
		return nil
	}
	for i := range g.trans {
		t := &g.trans[i]
		if t.left == 0 {
			continue
		}
		if overlap(step.Reads, t.step.Dst[0]) {
			return violated("the result of `%s` at %#x is read too soon; it needs va_vdst(0)", t.step.Text(), t.step.PC)
		}
		t.left--
	}
	if isTrans(step) {
		g.trans[1] = g.trans[0]
		g.trans[0].step, g.trans[0].left = step, 6
	}
	return nil
}

// partialForwarding forbids, in wave64, reading two fresh VGPRs that were written on either side of a change of EXEC.
func partialForwarding(s *State, step *Step) *Violation {
	g := &s.gfx11
	switch {
	case step.drainsVALU():
		clear(g.forwarded[:])
	case step.unit == salu:
		g.execWritten = g.execWritten || step.writes.meets(execSet)
	case step.unit == valu:
		if g.straddlesExecWrite(step) {
			return violated("two VGPRs that were just written on either side of a write of EXEC are read together; it needs va_vdst(0)")
		}
		copy(g.forwarded[1:], g.forwarded[:])
		g.forwarded[0].step, g.forwarded[0].afterExecWrite, g.execWritten = step, g.execWritten, false
	}
	return nil
}

func (g *gfx11State) straddlesExecWrite(step *Step) bool {
	const maxSinceNewer, maxBetween = 4, 2
	var seen uint // the sources whose writer has been found
	newer, crossed := -1, false
	for age, f := range g.forwarded {
		if f.step == nil || newer < 0 && age > maxSinceNewer || newer >= 0 && age-newer-1 > maxBetween {
			return false
		}
		before := seen
		for i, r := range step.Reads {
			if r.IsVGPR() && overlap(f.step.Writes, r) {
				seen |= 1 << i
			}
		}
		if seen != before && crossed {
			return true
		}
		if seen != 0 && newer < 0 {
			newer = age
		}
		crossed = crossed || newer >= 0 && f.afterExecWrite
	}
	return false
}

// parameterLoad checks that such a load, which takes a path of its own, cannot overtake a user of its register.
func parameterLoad(s *State, step *Step) *Violation {
	g := &s.gfx11
	switch {
	case step.unit == valu:
		g.inFlight[g.valus%16], g.valus, g.unread = step, g.valus+1, g.unread[:0]
	case step.unit == vmem || step.unit == ds:
		g.valus, g.unread = 0, append(g.unread[max(len(g.unread)-15, 0):], step)
	case step.Info.Format == isa.LDSDIR:
		return g.checkParameterLoad(step, s.rules.chip.Gen() >= chip.GFX12)
	case step.Info.Format == isa.EXP, step.drains(vmVsrc), step.waitsForZero(inflight.LoadCount) && step.waitsForZero(inflight.DSCount):
		g.unread = g.unread[:0]
	}
	if step.drainsVALU() {
		g.valus = 0
	}
	return nil
}

func (g *gfx11State) checkParameterLoad(step *Step, canWaitForMemory bool) *Violation {
	uses := func(s *Step) bool { return overlap(s.Reads, step.Dst[0]) || overlap(s.Writes, step.Dst[0]) }
	if canWaitForMemory && step.Control.Get(isa.WaitVMVSrc) == 0 {
		g.unread = g.unread[:0]
	}
	if i := slices.IndexFunc(g.unread, uses); i >= 0 {
		return violated("the access at %#x may have yet to read %v; it needs a VALU or vm_vsrc(0) first", g.unread[i].PC, step.Dst[0].Reg)
	}
	// A transcendental finishes out of order, after which only a wait for all proves anything.
	allowed, unordered := uint(step.Control.Get(isa.WaitVDst)), false
	for age := uint(0); age < min(g.valus, 15) && allowed > 0; age++ {
		past := g.inFlight[(g.valus-1-age)%16]
		if unordered = unordered || isTrans(past); uses(past) && (age < allowed || unordered) {
			return violated("`%s` at %#x may have yet to use %v; wait_vdst is too large", past.Text(), past.PC, step.Dst[0].Reg)
		}
	}
	if allowed == 0 {
		g.valus = 0
	}
	return nil
}

func wmmaThenWMMA(s *State, step *Step) *Violation {
	if step.unit != valu {
		return nil
	}
	last := s.gfx11.lastVALU
	s.gfx11.lastVALU = step
	if last != nil && step.Info.Has(isa.Matrix) && last.Info.Has(isa.Matrix) && overlap(step.Src[:2], last.Dst[0]) {
		return violated("a matrix operation multiplies the result of the one at %#x, with no VALU between them", last.PC)
	}
	return nil
}

// sgprState follows SGPRs that a VALU has read, and that were then overwritten.
// Until a wait commits the new value, a reader may still get the old one.
type sgprState struct {
	cached         scalarSet
	bySALU, byVALU scalarSet
}

// numbered leaves out M0 and EXEC, which are not affected.
func numbered(set scalarSet) scalarSet { return set.without(m0Set.or(execSet)) }

func (t *sgprState) check(step *Step) *Violation {
	if step.drains(saSdst) {
		t.bySALU = scalarSet{}
	}
	// An SALU waits for the VALU's scalar results by itself.
	if step.drains(vaVCC) || step.unit == salu && step.reads.meets(vccSet) {
		t.byVALU = t.byVALU.without(vccSet)
	}
	if step.drains(vaSdst) || step.unit == salu && numbered(step.reads).without(vccSet).any() {
		t.byVALU = t.byVALU.and(vccSet)
	}
	if step.unit != salu && step.unit != valu {
		return nil
	}
	if early := step.reads.and(t.bySALU); early.any() {
		return violated("%v was read by a VALU and then written by an SALU; it needs sa_sdst(0) before it is read", early.first())
	}
	if early := step.reads.and(t.byVALU); early.any() {
		return violated("%v was read by a VALU and then written by one; it needs va_sdst(0) or va_vcc(0) before it is read", early.first())
	}
	return nil
}

func (t *sgprState) write(step *Step) {
	t.bySALU, t.byVALU = t.bySALU.without(step.writes.and(vccSet)), t.byVALU.without(step.writes.and(vccSet))
	switch written := step.writes.and(t.cached); {
	case step.Info.Has(isa.Call): // the jump takes long enough
	case step.unit == salu:
		t.bySALU = t.bySALU.or(written)
	case step.unit == valu:
		t.byVALU = t.byVALU.or(written)
	}
}

// maskThenWrite is gfx11's form, in wave64: only a read as a lane mask counts, until the next write.
func maskThenWrite(s *State, step *Step) *Violation {
	t := &s.sgprs
	if v := t.check(step); v != nil {
		return v
	}
	t.write(step)
	t.cached = t.cached.without(step.writes)
	switch {
	case step.Op == isa.SSetpcB64 || step.Info.Has(isa.Call): // LLVM looks no further than the function
		t.cached = scalarSet{}
	case step.unit != valu:
	case step.Info.Src[2].Type == isa.Mask:
		t.cached = t.cached.or(numbered(scalars(step.Src[2])))
	case step.Info.Has(isa.ReadsVCC):
		t.cached = t.cached.or(vccSet)
	}
	return nil
}

// sgprReadThenWrite is gfx12's form: any read by a VALU counts, for both registers of the pair and for good.
func sgprReadThenWrite(s *State, step *Step) *Violation {
	t := &s.sgprs
	if step.unit == smem || step.unit == vmem {
		t.bySALU, t.byVALU = scalarSet{}, scalarSet{}
		return nil
	}
	if v := t.check(step); v != nil {
		return v
	}
	if step.unit == valu {
		const even = 0x5555555555555555
		for i, read := range numbered(step.reads) {
			t.cached[i] |= (read | read>>1) & even * 3
		}
	}
	t.write(step)
	return nil
}
