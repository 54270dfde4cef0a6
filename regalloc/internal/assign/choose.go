package assign

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// freeResult returns open registers for result d of in, whose sources are placed, or none.
func (a *Assigner) freeResult(in *mir.Inst, d int) isa.Reg {
	f := a.f
	o, uses, regs := &f.Defs(in)[d], f.Uses(in), a.Regs[in.First+uint32(in.NumDefs):]
	tied := a.tiedSource(in, d)
	early := f.IsEarly(in, d, a.chip)
	if !early && tied < 0 && o.Constraint == 0 {
		return a.chooseResult(in, d)
	}
	before := a.open
	for k := range uses {
		if early && k != tied && uses[k].IsVirtual() {
			a.open.RemoveRun(regs[k], int(uses[k].Size))
		}
	}
	var r isa.Reg
	switch {
	case o.Constraint&mir.Fixed != 0:
		r = o.Reg
	case tied >= 0:
		r = regs[tied]
	default:
		r = a.chooseResult(in, d)
	}
	if tied >= 0 && (r != regs[tied] || o.Size > uses[tied].Size) || !a.open.HasRun(r, int(o.Size)) {
		r = none
	}
	a.open = before
	return r
}

// tiedSource returns the source whose registers result d of in takes, or -1. A matrix operation takes its addend's when it can.
func (a *Assigner) tiedSource(in *mir.Inst, d int) int {
	f, info := a.f, in.Op.Info()
	uses := f.Uses(in)
	for k := range uses {
		if (uses[k].Constraint&mir.Tied != 0 || info.Has(isa.Tied|isa.Atomic)) && f.TiedResult(in, k) == d {
			return k
		}
	}
	if !info.Has(isa.Matrix) || len(uses) <= mir.MatrixAddend {
		return -1
	}
	addend, result := uses[mir.MatrixAddend], f.Defs(in)[d]
	if !addend.IsVirtual() || addend.Size != result.Size || f.SourceClass(in, mir.MatrixAddend) != f.Classes[result.N] {
		return -1
	}
	for i := range int(addend.Size) {
		if a.livesOn(f.Member(addend, i)) {
			return -1
		}
	}
	return mir.MatrixAddend
}

// chooseResult returns the best open registers for a result that nothing constrains, or none.
func (a *Assigner) chooseResult(in *mir.Inst, d int) isa.Reg {
	o := &a.f.Defs(in)[d]
	v, size := mir.VReg(o.N), int(o.Size)
	if a.f.Classes[v] == mir.SGPR && size == a.set.MaskSize() {
		info := in.Op.Info()
		unusedCarry := d == 1 && info.Format.IsVALU() && a.isDead(v) && a.isDead(v+mir.VReg(size)-1)
		vccOpen := info.Format != isa.SMEM && in.Op < isa.NumOps && a.open.HasRun(isa.VCC, size)
		switch {
		case vccOpen && a.deservesVCC(v):
			return isa.VCC
		case unusedCarry && a.chip.Gen() >= chip.GFX10:
			return isa.Null
		}
	}
	return a.choose(v, size, a.reusable(in))
}

// reusable returns the register of a source that the result had best take, if it is free: that of a copy, or the addend
// of a multiply-add, which then has a short form.
func (a *Assigner) reusable(in *mir.Inst) isa.Reg {
	k := 0
	switch in.Op {
	case mir.Copy:
	case isa.VFmaF32, isa.VMadF32, isa.VFmaF64:
		k = 2
	default:
		return none
	}
	if o := a.f.Uses(in)[k]; o.IsVirtual() {
		return a.values[a.f.Member(o, 0)].home
	}
	return none
}

// noteClause keeps the sources of the current run of memory instructions. If XNACK replays them, their results must not
// have overwritten those, or else the run has to be broken.
func (a *Assigner) noteClause(in *mir.Inst) {
	isMemory := func(in *mir.Inst) bool { f := in.Op.Info().Format; return f == isa.SMEM || f.IsVMEM() }
	if !a.chip.XNACK().MayBeOn() {
		return
	}
	if !isMemory(in) || !isMemory(&a.f.Insts[a.pos-1]) && !isMemory(&a.f.Insts[a.pos+1]) {
		a.clause = regset.Set{}
		return
	}
	for k, o := range a.f.Uses(in) {
		if r := a.Regs[int(in.First)+int(in.NumDefs)+k]; o.IsVirtual() && r != none {
			a.clause.AddRun(r, int(o.Size))
		}
	}
}

// choose returns the best open registers for the size values from v on, or none. liked breaks ties.
func (a *Assigner) choose(v mir.VReg, size int, liked isa.Reg) isa.Reg {
	class := a.f.Classes[v]
	first, align := class.First(), class.Alignment(size, a.chip)
	starts := a.open.File(first).And(a.allowed.File(first)).Runs(size, align)
	if starts.Empty() {
		return none
	}
	prefer := func(regs regset.File) {
		if s := starts.And(regs.Runs(size, align)); !s.Empty() {
			starts = s
		}
	}
	crosses := a.crossesCallFrom(v, max(a.pos, a.live.Values[v].Def))
	if crosses {
		prefer(a.calleeSaved.File(first))
	}
	for i := range size {
		m := v + mir.VReg(i)
		if r := a.hint(m); r != none && starts.Has(r-isa.Reg(i)-first) && (a.isPromised(m) || a.suitsTuple(m, r, true)) {
			return r - isa.Reg(i)
		}
	}
	if !crosses && (!a.f.Kernel || a.f.Frame.Calls) {
		prefer(everything().Without(a.calleeSaved.File(first)))
	}
	if clause := a.clause.File(first); !clause.Empty() {
		prefer(everything().Without(clause))
	}
	for i := range size {
		if r := a.planTuple(v, size, i, starts); r != none {
			return r
		}
	}
	if starts.Has(liked-first) && !a.thwartsAny(liked, v, size) {
		return liked
	}
	best, latest := none, uint32(0)
	for s := starts; !s.Empty(); s = s.Rest() {
		r := first + s.Lowest()
		if !a.thwartsAny(r, v, size) {
			return r
		}
		if at := a.wantedAt(r); best == none || at > latest {
			best, latest = r, at
		}
	}
	return best
}

func (a *Assigner) thwartsAny(r isa.Reg, v mir.VReg, size int) bool {
	for i := range size {
		if a.thwarts(r+isa.Reg(i), a.end(v+mir.VReg(i))) {
			return true
		}
	}
	return false
}
