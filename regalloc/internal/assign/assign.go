// Package assign gives every value a register, in one walk over the blocks in order.
//
// The walk knows which value each register holds. Most instructions find their sources in place and take free registers for
// their results, which hints steer towards where a later tuple or phi wants them (survey.go, plan.go, choose.go). For the others it
// picks a window of registers for each operand, and then moves whatever was in the way (arrange.go). A value with nowhere
// to go is dropped. That is always possible: it is a constant, or is stored once, just after its definition, to a slot that
// then holds it for life (spill.go). So only an instruction whose own operands exceed the budget can fail.
//
// The first predecessor to finish decides where a block finds its values, and the others move theirs to match (edge.go).
// SGPRs pass along the wave's edges, and the other registers along a lane's.
package assign

import (
	"fmt"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/place"
	"github.com/wavec/wavec/regalloc/internal/web"
)

const none = regset.None

// Budget says which registers may hold values, besides those that the code names.
type Budget struct {
	Soft regset.Set // those that cost nothing
	Hard regset.Set // all of them
	// Tight spills rather than take one more register, unless an instruction cannot do without it.
	Tight bool
}

// TooFewError says that the operands of one instruction do not fit the budget.
type TooFewError struct {
	Class mir.Class
	Inst  string
}

func (e *TooFewError) Error() string { return fmt.Sprintf("too few %vs for %s", e.Class, e.Inst) }

// value is the state of one VReg.
type value struct {
	dies uint32 // its last use in the current block, or live.Forever

	home   isa.Reg // where it is now
	shadow isa.Reg // a free register that may still hold a copy
	born   isa.Reg // where its definition put it
	plan   isa.Reg // where it would best be

	hints
	due      uint32 // its next use, as found in the block before dueBlock
	dueBlock mir.BlockID
}

// An Assigner makes allocations.
type Assigner struct {
	place.Result
	Fixed regset.Set // the registers that the code names

	f     *mir.Func
	chip  *chip.GCN
	set   isa.Set
	live  *live.Info
	webs  *web.Webs
	block mir.BlockID
	pos   uint32
	err   error

	budget      Budget
	allowed     regset.Set // the soft budget, and what has been added to it
	calleeSaved regset.Set

	values []value
	// holder is the value last put in each register during this block, even if the register is free again.
	holder [isa.NumRegs]mir.VReg
	free   regset.Set
	open   regset.Set // the registers that the result or phi being placed may take
	clause regset.Set // the sources of the run of memory instructions that ends here

	plans    plans
	traffic  []traffic
	decided  [mir.NumGraphs][]bool
	arranged arrangement
	parallel parallelMove
	spills   spills
}

// Run allocates f. inputs has the register of each of Entry's results.
func (a *Assigner) Run(f *mir.Func, c *chip.GCN, l *live.Info, webs *web.Webs, budget *Budget, inputs []isa.Reg) error {
	a.f, a.chip, a.set, a.live, a.webs, a.budget, a.err = f, c, isa.For(c), l, webs, *budget, nil
	a.reset()
	a.survey()
	a.admitInputs(inputs)
	for b := 0; b < len(f.Blocks) && a.err == nil; b++ {
		a.walk(mir.BlockID(b))
	}
	if a.err == nil {
		a.assignSlots()
	}
	return a.err
}

func (a *Assigner) reset() {
	f := a.f
	a.Regs = scratch.Filled(a.Regs, len(f.Operands), none)
	a.Ins = scratch.Filled(a.Ins, len(a.live.Ins), none)
	a.Backing = scratch.Zeroed(a.Backing, len(f.Classes))
	a.values = scratch.Filled(a.values, len(f.Classes), value{home: none, shadow: none, born: none, plan: none})
	a.parallel.cells = scratch.Zeroed(a.parallel.cells, isa.NumRegs+len(f.Classes))
	for g := range mir.NumGraphs {
		a.Forwarded[g] = scratch.Zeroed(a.Forwarded[g], len(f.Blocks))
		a.decided[g] = scratch.Zeroed(a.decided[g], len(f.Blocks))
	}
	a.Moves, a.spills.values, a.spills.spare = a.Moves[:0], a.spills.values[:0], [mir.NumGraphs]bool{}
	a.Used, a.Fixed, a.clause, a.calleeSaved = regset.Set{}, regset.Set{}, regset.Set{}, frame.KeptByCalls(f, a.chip)
	for i := range a.free {
		a.free[i] = ^uint64(0)
	}
	a.plans.reset(a.webs)
	clear(a.holder[:])
}

// admitInputs puts Entry's results where they arrive, and settles which registers may be handed out.
func (a *Assigner) admitInputs(inputs []isa.Reg) {
	entry := &a.f.Insts[0]
	for d, o := range a.f.Defs(entry) {
		a.Regs[int(entry.First)+d] = inputs[d]
		a.Fixed.AddRun(inputs[d], int(o.Size))
	}
	a.allowed = a.budget.Soft
	if !a.budget.Tight {
		a.allowed.Union(&a.Fixed)
	}
	for i := range a.allowed {
		a.allowed[i] &= a.budget.Hard[i]
	}
}

func (a *Assigner) walk(b mir.BlockID) {
	f := a.f
	a.block = b
	if b != 0 {
		a.enter(mir.WaveGraph)
	}
	if f.Blocks[b].LanePreds.Count > 0 {
		a.enter(mir.LaneGraph)
	}
	for a.pos = f.Blocks[b].First; ; a.pos++ {
		switch in := &f.Insts[a.pos]; in.Op {
		case mir.Phi, mir.LanesBegin, mir.Jump:
		case mir.LanesEnd:
			a.leave(mir.LaneGraph)
		case mir.Entry:
			a.finish(in)
		default:
			if !a.fitsAsIs(in) && !a.arrange(in) {
				return
			}
			a.finish(in)
		}
		if a.pos == f.Blocks[b].End-1 {
			a.leave(mir.WaveGraph)
			return
		}
	}
}

// fitsAsIs places the operands of in if that takes no move.
func (a *Assigner) fitsAsIs(in *mir.Inst) bool {
	if in.Op == mir.Call || in.Op == mir.Asm {
		return false
	}
	regs := a.Regs[in.First:]
	a.open = a.free
	uses := a.f.Uses(in)
	for k := range uses {
		o := &uses[k]
		if !o.IsVirtual() {
			continue
		}
		r := a.restingPlace(o)
		if r == none || o.Constraint&mir.Fixed != 0 && r != o.Reg {
			return false
		}
		regs[int(in.NumDefs)+k] = r
	}
	a.noteClause(in)
	for d, o := range a.f.Defs(in) {
		if o.Kind != mir.Run {
			continue
		}
		if regs[d] = a.freeResult(in, d); regs[d] == none {
			return false
		}
		a.open.RemoveRun(regs[d], int(o.Size))
	}
	return true
}

// restingPlace returns where the members of a source already stand in a row, and opens the registers of those that die.
func (a *Assigner) restingPlace(o *mir.Operand) isa.Reg {
	base := a.values[a.f.Member(*o, 0)].home
	if base == none || o.Size > 1 && !a.isWindow(base, int(o.Size)) {
		return none
	}
	for i := range int(o.Size) {
		v := &a.values[a.f.Member(*o, i)]
		if v.home != base+isa.Reg(i) {
			return none
		}
		if v.dies == a.pos {
			a.open.Add(v.home)
		}
	}
	return base
}

// isWindow reports whether an instruction can name size registers from r on.
func (a *Assigner) isWindow(r isa.Reg, size int) bool {
	if r >= none {
		return false
	}
	class := mir.ClassOfReg(r)
	end := int(r-class.First()) + size
	return int(r)&(class.Alignment(size, a.chip)-1) == 0 && end <= isa.NumVGPRs &&
		(class != mir.SGPR || r >= isa.VCC || end <= isa.NumSGPRs)
}

// finish frees the sources that die at in, and gives its results their registers.
func (a *Assigner) finish(in *mir.Inst) {
	for _, o := range a.f.Uses(in) {
		for i := 0; o.IsVirtual() && i < int(o.Size); i++ {
			if v := a.f.Member(o, i); a.values[v].dies == a.pos {
				a.release(v)
			}
		}
	}
	for d, o := range a.f.Defs(in) {
		r := a.Regs[int(in.First)+d]
		if o.Kind != mir.Run || r == isa.Null {
			continue
		}
		for i := range isa.Reg(o.Size) {
			v := mir.VReg(o.N) + mir.VReg(i)
			a.occupy(v, r+i)
			a.values[v].born, a.values[v].dies = r+i, a.live.Values[v].Until
			if a.isDead(v) {
				a.release(v)
			} else if a.webs.Of[v] != 0 && a.suitsTuple(v, r+i, false) {
				a.planWeb(v, r+i)
			}
		}
	}
}

func (a *Assigner) occupy(v mir.VReg, r isa.Reg) {
	a.values[v].home, a.holder[r] = r, v
	a.free.Remove(r)
	a.Used.Add(r)
}

func (a *Assigner) release(v mir.VReg) {
	if state := &a.values[v]; state.home != none {
		a.free.Add(state.home)
		state.home, state.shadow = none, state.home
	}
}

// occupant returns the value whose home is r, or Undefined.
func (a *Assigner) occupant(r isa.Reg) mir.VReg {
	if a.free.Has(r) {
		return mir.Undefined
	}
	return a.holder[r]
}

func (a *Assigner) isDead(v mir.VReg) bool { return a.live.Values[v].Until == a.live.Values[v].Def }

// livesOn reports whether v, which is live before the current instruction, is live after it.
func (a *Assigner) livesOn(v mir.VReg) bool { return v != mir.Undefined && a.values[v].dies > a.pos }

// grow allows one more register of a class, if the budget has one.
func (a *Assigner) grow(class mir.Class) isa.Reg {
	first := class.First()
	more := a.budget.Hard.File(first).Without(a.allowed.File(first))
	if more.Empty() {
		return none
	}
	r := first + more.Lowest()
	a.allowed.Add(r)
	return r
}

// classesOf returns the range of classes that live along g.
func classesOf(g mir.Graph) (first, end mir.Class) {
	if g == mir.WaveGraph {
		return mir.SGPR, mir.VGPR
	}
	return mir.VGPR, mir.NumClasses
}

// everything is all the registers of a file.
func everything() regset.File { return regset.Repeat(^uint64(0)) }
