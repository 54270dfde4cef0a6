// Package hazard checks, as a wave runs, the dependencies that the hardware leaves to software.
//
// Up to gfx9 each is a number of wait states between two instructions, and the rules form
// a table. From gfx10 on, a hazard lasts until some event clears it, and each rule is a small
// state machine. The sources are the "Manually Inserted Wait States" and "Required Independent
// Instructions" tables of AMD's ISA manuals, and the errata that LLVM and Mesa work around.
package hazard

import (
	"fmt"
	"math/bits"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/code"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// Violation is a broken rule.
type Violation struct {
	Kind   fault.Kind
	Detail string
}

func violated(format string, args ...any) *Violation {
	return &Violation{fault.Hazard, fmt.Sprintf(format, args...)}
}

// Rules are the hazards of one chip.
type Rules struct {
	chip *chip.GCN
	gaps []gapRule
	// long is the set of gaps that may exceed shortGap.
	long     ruleSet
	machines []stateMachine
}

// ruleSet has a bit for each of Rules.gaps.
type ruleSet uint64

// stateMachine sees every instruction before it runs.
type stateMachine func(*State, *Step) *Violation

// NewRules returns the hazards of c.
func NewRules(c *chip.GCN) *Rules {
	r := &Rules{chip: c, gaps: waitStateRules(c), machines: stateMachines(c)}
	matrix := matrixRules(c)
	r.long = (1<<len(matrix) - 1) << len(r.gaps)
	r.gaps = append(r.gaps, matrix...)
	return r
}

// Step is an instruction, with what the rules need to know of it.
type Step struct {
	*code.Inst
	starts, ends ruleSet
	waitStates   uint64
	// The scalar registers among the operands.
	reads, writes scalarSet
	waits         []inflight.Wait
	unit          unit
	// cleared is how far back, in wait states, the code straight above it is known to leave enough gaps.
	cleared uint64
}

// unit is the part of the hardware that runs an instruction.
type unit uint8

const (
	otherUnit unit = iota
	salu
	smem
	valu
	ds
	vmem
)

func unitOf(f isa.Format) unit {
	switch {
	case f.IsSALU():
		return salu
	case f.IsVALU():
		return valu
	case f.IsVMEM():
		return vmem
	case f == isa.SMEM:
		return smem
	case f == isa.DS:
		return ds
	}
	return otherUnit
}

// Prepare analyses an instruction once, however often it runs.
func (r *Rules) Prepare(s *Step, in *code.Inst) {
	*s = Step{Inst: in, waitStates: 1, reads: scalars(in.Reads...), writes: scalars(in.Writes...), unit: unitOf(in.Info.Format)}
	s.waits, _ = inflight.Waits(&in.Inst, r.chip.Gen())
	if in.Op == isa.SNop {
		s.waitStates += uint64(in.Imm) & longestNop(r.chip)
	}
	for i := range r.gaps {
		if r.gaps[i].first(s) {
			s.starts |= 1 << i
		}
		if r.gaps[i].second(s) {
			s.ends |= 1 << i
		}
	}
}

// longestNop returns the bits of s_nop's operand that count.
func longestNop(c *chip.GCN) uint64 {
	if c.Gen() < chip.GFX8 {
		return 7
	}
	return 15
}

// The longest gaps, without and with the matrix rules.
const (
	shortGap = 5
	longGap  = 20
)

// State is the recent past of one wave.
type State struct {
	rules *Rules
	// history is a ring of the last instructions, of which count have run.
	history [32]struct {
		step *Step
		end  uint64 // the time just after it
	}
	count   uint
	now     uint64 // in wait states
	started ruleSet
	// The wave has run straight down to nextPC since the time straightSince.
	nextPC, straightSince uint64

	vccz  vcczState
	gfx10 gfx10State
	gfx11 gfx11State
	sgprs sgprState
}

// Reset starts a wave.
func (s *State) Reset(r *Rules) { *s = State{rules: r, now: longGap, straightSince: longGap} }

// Check returns the rule that step breaks by running now, or nil.
func (s *State) Check(step *Step) *Violation {
	if step.PC != s.nextPC {
		s.straightSince = s.now
	}
	s.nextPC = step.PC + step.Size
	if open := step.ends & s.started; open != 0 {
		if v := s.checkGaps(step, open); v != nil {
			return v
		}
	}
	for _, machine := range s.rules.machines {
		if v := machine(s, step); v != nil {
			return v
		}
	}
	s.now += step.waitStates
	s.started |= step.starts
	slot := &s.history[s.count%uint(len(s.history))]
	slot.step, slot.end = step, s.now
	s.count++
	return nil
}

func (s *State) checkGaps(step *Step, open ruleSet) *Violation {
	window := uint64(shortGap)
	if open&s.rules.long != 0 {
		window = longGap
	}
	straight := s.now-s.straightSince >= window
	if straight && step.cleared >= window {
		return nil
	}
	for i := s.count - 1; ; i-- {
		past := &s.history[i%uint(len(s.history))]
		elapsed := s.now - past.end
		if elapsed >= window {
			if straight {
				step.cleared = window
			}
			return nil
		}
		for set := past.step.starts & open; set != 0; set &= set - 1 {
			rule := &s.rules.gaps[bits.TrailingZeros64(uint64(set))]
			if need := rule.gap(past.step, step); uint64(need) > elapsed {
				return violated("%s: %d wait states must follow `%s` at %#x, and there are %d", rule.name, need, past.step.Text(), past.step.PC, elapsed)
			}
		}
	}
}

// scalarSet is a set of the scalar registers up to EXEC.
type scalarSet [2]uint64

func scalars(operands ...isa.Operand) (set scalarSet) {
	for _, o := range operands {
		for r := o.Reg; o.IsReg() && r < o.Reg+isa.Reg(o.Size) && r <= isa.ExecHi; r++ {
			set[r/64] |= 1 << (r % 64)
		}
	}
	return set
}

func (s scalarSet) and(t scalarSet) scalarSet     { return scalarSet{s[0] & t[0], s[1] & t[1]} }
func (s scalarSet) or(t scalarSet) scalarSet      { return scalarSet{s[0] | t[0], s[1] | t[1]} }
func (s scalarSet) without(t scalarSet) scalarSet { return scalarSet{s[0] &^ t[0], s[1] &^ t[1]} }
func (s scalarSet) any() bool                     { return s[0]|s[1] != 0 }
func (s scalarSet) meets(t scalarSet) bool        { return s.and(t).any() }

func (s scalarSet) first() isa.Reg {
	if s[0] != 0 {
		return isa.Reg(bits.TrailingZeros64(s[0]))
	}
	return isa.Reg(64 + bits.TrailingZeros64(s[1]))
}

var (
	vccSet  = scalarSet{1: 3 << (isa.VCC - 64)}
	execSet = scalarSet{1: 3 << (isa.Exec - 64)}
	m0Set   = scalarSet{1: 1 << (isa.M0 - 64)}
)

// overlap reports whether any of the operands shares a register with any of the others.
func overlap(operands []isa.Operand, others ...isa.Operand) bool {
	for _, o := range operands {
		for _, p := range others {
			if o.Overlaps(p) {
				return true
			}
		}
	}
	return false
}

func (s *Step) waitsForZero(c inflight.Counter) bool {
	for _, w := range s.waits {
		if w.Counter == c && w.Count == 0 {
			return true
		}
	}
	return false
}
