package assign

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// window is the registers for a source, a result, or a source and the result that is tied to it.
type window struct {
	source, result     mir.Operand // of Kind None if there is none
	sourceAt, resultAt int         // their indices among the instruction's operands
	size               int
	class              mir.Class
	early, fixed       bool
	reg                isa.Reg
}

// arrangement is the windows of one instruction. Only they constrain each other: any other value can be moved or dropped.
type arrangement struct {
	windows []window
	read    regset.Set
	wanted  [isa.NumRegs]mir.VReg // in each register that is read
	written regset.Set
	early   regset.Set // written before the sources are read
	lost    regset.Set // destroyed by a call or by inline assembly

	displaced []displaced
}

// The costs that steer the choice of a window.
const (
	copyCost     = 4
	displaceCost = 5
	breakCost    = 2 // more, for displacing a member of a tuple
)

// arrange places the operands of in and emits the moves that this takes. It reports whether the budget allows it.
func (a *Assigner) arrange(in *mir.Inst) bool {
	a.listWindows(in)
	for {
		// The cheapest windows can leave no room for the last ones, which packing them from the bottom avoids.
		stuck := a.placeWindows(in, false)
		if stuck != nil {
			stuck = a.placeWindows(in, true)
		}
		if stuck == nil {
			a.clearWindows(in)
			return true
		}
		if stuck.fixed || a.grow(stuck.class) == none {
			a.err = &TooFewError{Class: stuck.class, Inst: a.f.InstString(in)}
			return false
		}
	}
}

func (a *Assigner) listWindows(in *mir.Inst) {
	f, list := a.f, a.arranged.windows[:0]
	for k, o := range f.Uses(in) {
		if o.IsVirtual() {
			list = append(list, window{source: o, sourceAt: int(in.NumDefs) + k, class: f.SourceClass(in, k)})
		}
	}
	for d, o := range f.Defs(in) {
		if o.Kind != mir.Run {
			continue
		}
		i := len(list)
		if k := a.tiedSource(in, d); k >= 0 {
			i = slices.IndexFunc(list, func(w window) bool { return w.sourceAt == int(in.NumDefs)+k })
		} else {
			list = append(list, window{class: f.Classes[o.N]})
		}
		list[i].result, list[i].resultAt, list[i].early = o, d, f.IsEarly(in, d, a.chip)
	}
	for i := range list {
		w := &list[i]
		w.size = int(max(w.source.Size, w.result.Size))
		for _, o := range [...]*mir.Operand{&w.source, &w.result} {
			if o.Constraint&mir.Fixed != 0 {
				w.fixed, w.reg = true, o.Reg
			}
		}
	}
	rank := func(w *window) int {
		if w.fixed {
			return 0
		}
		return 256 - w.size
	}
	for i := 1; i < len(list); i++ {
		for j := i; j > 0 && rank(&list[j]) < rank(&list[j-1]); j-- {
			list[j], list[j-1] = list[j-1], list[j]
		}
	}
	a.arranged.windows = list
}

// placeWindows chooses the registers of every window, and returns the first for which there are none.
func (a *Assigner) placeWindows(in *mir.Inst, packed bool) *window {
	ar := &a.arranged
	ar.read, ar.written, ar.early, ar.lost, a.clause = regset.Set{}, regset.Set{}, regset.Set{}, regset.Set{}, regset.Set{}
	switch in.Op {
	case mir.Call:
		for i := range ar.lost {
			ar.lost[i] = ^a.calleeSaved[i]
		}
	case mir.Asm:
		for _, o := range a.f.Asms[in.Imm].Clobbers {
			ar.lost.AddRun(o.Reg, int(o.Size))
		}
	}
	for i := range ar.windows {
		w := &ar.windows[i]
		switch twin := a.twin(i); {
		case w.fixed:
		case twin != nil && a.admits(in, w, twin.reg):
			w.reg = twin.reg
		case packed:
			w.reg = a.scan(in, w, true)
		default:
			w.reg = a.cheapest(in, w)
		}
		if w.reg == none || w.fixed && !a.admits(in, w, w.reg) {
			return w
		}
		a.pin(in, w)
	}
	return nil
}

// twin returns an earlier window with the same source as window i. They must share, or the constant bus would carry both.
func (a *Assigner) twin(i int) *window {
	list := a.arranged.windows
	o := list[i].source
	for j := 0; j < i && o.IsVirtual() && !list[i].fixed; j++ {
		same := list[j].source.Size == o.Size && list[j].class == list[i].class
		for m := 0; same && m < int(o.Size); m++ {
			same = a.f.Member(o, m) == a.f.Member(list[j].source, m)
		}
		if same {
			return &list[j]
		}
	}
	return nil
}

// memberOf returns the value that dword i of w must hold before the instruction.
func (a *Assigner) memberOf(w *window, i int) mir.VReg {
	if i >= int(w.source.Size) {
		return mir.Undefined
	}
	return a.f.Member(w.source, i)
}

// admits reports whether w may start at base, given the windows placed so far.
func (a *Assigner) admits(in *mir.Inst, w *window, base isa.Reg) bool {
	if !w.fixed && (!a.isWindow(base, w.size) || mir.ClassOfReg(base) != w.class) {
		return false
	}
	ar := &a.arranged
	for i := range w.size {
		r, m := base+isa.Reg(i), a.memberOf(w, i)
		reads, writes := i < int(w.source.Size), i < int(w.result.Size)
		stays := w.result.Kind == mir.None && m != mir.Undefined && a.values[m].home == r
		switch {
		case !w.fixed && (!a.allowed.Has(r) && !stays || in.Op == mir.Asm && ar.lost.Has(r)),
			reads && ar.early.Has(r),
			m != mir.Undefined && ar.read.Has(r) && ar.wanted[r] != m && ar.wanted[r] != mir.Undefined,
			writes && (ar.written.Has(r) || w.early && ar.read.Has(r)):
			return false
		}
	}
	return true
}

// cost estimates the moves that w takes at base, and reports whether it displaces another value.
func (a *Assigner) cost(w *window, base isa.Reg) (cost int, displaces bool) {
	ar := &a.arranged
	for i := range w.size {
		r, m := base+isa.Reg(i), a.memberOf(w, i)
		there := a.occupant(r)
		if ar.read.Has(r) && ar.wanted[r] != mir.Undefined {
			there = ar.wanted[r]
		}
		if m != mir.Undefined && m != there && m != a.holder[r] {
			cost += copyCost
		}
		writes := i < int(w.result.Size)
		switch {
		case there == mir.Undefined:
		case there == m:
			if writes && a.livesOn(m) {
				cost += copyCost + 1
			}
		case m != mir.Undefined, writes && (w.early || a.livesOn(there)):
			cost, displaces = cost+displaceCost, true
			if a.values[there].tuple != 0 {
				cost += breakCost
			}
		}
	}
	return cost, displaces
}

// cheapest returns the start for w that takes the fewest moves, or none.
func (a *Assigner) cheapest(in *mir.Inst, w *window) isa.Reg {
	best, least, displaces := none, 0, false
	try := func(base isa.Reg) {
		if base != best && a.admits(in, w, base) {
			if cost, d := a.cost(w, base); best == none || cost < least {
				best, least, displaces = base, cost, d
			}
		}
	}
	for i := range int(w.source.Size) {
		m := a.memberOf(w, i)
		for _, r := range [...]isa.Reg{a.values[m].home, a.values[m].shadow} {
			if r != none && a.holder[r] == m {
				try(r - isa.Reg(i))
			}
		}
	}
	if best != none && !displaces && least <= copyCost*w.size {
		return best
	}
	vacant := a.vacant(in, w)
	if w.source.Kind == mir.None && vacant != none {
		return vacant
	}
	try(vacant)
	if vacant == none && w.size == 1 && best == none {
		try(a.makeRoom(w.class))
	}
	if best == none || vacant == none && w.size > 1 {
		try(a.scan(in, w, false))
	}
	return best
}

// vacant returns a start for w that displaces nothing, or none.
func (a *Assigner) vacant(in *mir.Inst, w *window) isa.Reg {
	ar := &a.arranged
	a.open = a.free
	if w.source.Kind == mir.None && !w.early {
		a.openAfterReads()
	} else {
		a.open.Subtract(&ar.read)
	}
	a.open.Subtract(&ar.early)
	if in.Op == mir.Asm {
		a.open.Subtract(&ar.lost)
	}
	if w.result.Kind != mir.None {
		a.open.Subtract(&ar.written)
	}
	switch {
	case w.source.Kind == mir.None:
		return a.chooseResult(in, w.resultAt)
	case int(w.result.Size) == w.size:
		return a.choose(mir.VReg(w.result.N), w.size, none)
	}
	first := w.class.First()
	starts := a.open.File(first).And(a.allowed.File(first)).Runs(w.size, w.class.Alignment(w.size, a.chip))
	if before := a.values[a.memberOf(w, 0)].shadow; starts.Has(before - first) {
		return before
	}
	if starts.Empty() {
		return none
	}
	return first + starts.Lowest()
}

// openAfterReads opens the registers of the sources that die, and closes those in which a reloaded one will stay.
func (a *Assigner) openAfterReads() {
	ar := &a.arranged
	for i := range ar.windows {
		w := &ar.windows[i]
		for m := range int(w.source.Size) {
			if v := a.memberOf(w, m); !a.livesOn(v) && a.values[v].home != none {
				a.open.Add(a.values[v].home)
			}
		}
	}
	for class := range mir.NumClasses {
		for s := ar.read.File(class.First()); !s.Empty(); s = s.Rest() {
			r := class.First() + s.Lowest()
			switch v := ar.wanted[r]; {
			case v == mir.Undefined:
			case !a.livesOn(v) || a.values[v].home != r && a.values[v].home != none:
				a.open.Add(r)
			default:
				a.open.Remove(r)
			}
		}
	}
}

// makeRoom returns one more register of a class, or else the one whose value is needed last.
func (a *Assigner) makeRoom(class mir.Class) isa.Reg {
	ar, first := &a.arranged, class.First()
	busy := ar.read.File(first).Or(ar.written.File(first))
	// Spilling around a call that runs once costs less than the occupancy that the sparse callee-saved VGPRs would take.
	once := class != mir.SGPR && a.f.Insts[a.pos].Op == mir.Call && a.f.Blocks[a.block].LoopDepth == 0
	for !a.budget.Tight && !once {
		r := a.grow(class)
		if r == none {
			break
		}
		if a.free.Has(r) && !busy.Has(r-first) && !ar.lost.Has(r) {
			return r
		}
	}
	return a.victim(class, busy.Or(ar.lost.File(first)))
}

// scan tries every start for w, and returns the cheapest or else the lowest that it may take, or none.
func (a *Assigner) scan(in *mir.Inst, w *window, lowest bool) isa.Reg {
	first := w.class.First()
	best, least := none, 0
	for s := a.allowed.File(first).Runs(w.size, w.class.Alignment(w.size, a.chip)); !s.Empty(); s = s.Rest() {
		base := first + s.Lowest()
		if cost, _ := a.cost(w, base); (best == none || cost < least) && a.admits(in, w, base) {
			if best, least = base, cost; lowest {
				break
			}
		}
	}
	return best
}

func (a *Assigner) pin(in *mir.Inst, w *window) {
	ar := &a.arranged
	if w.result.Kind != mir.None {
		a.Regs[int(in.First)+w.resultAt] = w.reg
		ar.written.AddRun(w.reg, int(w.result.Size))
		if w.early {
			ar.early.AddRun(w.reg, int(w.result.Size))
		}
	}
	if w.source.Kind != mir.None {
		a.Regs[int(in.First)+w.sourceAt] = w.reg
	}
	for i := range int(w.source.Size) {
		if r, m := w.reg+isa.Reg(i), a.memberOf(w, i); m != mir.Undefined || !ar.read.Has(r) {
			ar.read.Add(r)
			ar.wanted[r] = m
		}
	}
}
