package r600

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
)

// frame is an entry of the control flow stack.
type frame struct {
	active            laneMask
	broken, continued laneMask // of the loop around, for a loop
	loop              bool
}

// resume runs the wave until it meets a barrier, or ends, which it reports.
func (w *wave) resume() bool {
	for !w.ended {
		if w.pc >= len(w.Flow) {
			w.failf(fault.Instruction, 0, "the program runs past its last control flow instruction")
		}
		cf := &w.Flow[w.pc]
		if w.bundle == 0 {
			w.step()
			w.flow[cf.Op.String()]++
		}
		next := w.pc + 1
		switch cf.Op.Kind() {
		case isa.ALUClause:
			if !w.aluClause(cf) {
				return false
			}
		case isa.FetchClause:
			w.fetchClause(cf)
		case isa.Branch:
			if w.branch(cf) {
				next = int(cf.Target)
			}
		case isa.Storing:
			w.store(cf)
		case isa.Exporting, isa.Streaming:
			w.export(cf)
		default:
			if cf.Op == isa.WaitAck && cf.Target == 0 {
				w.acknowledge()
			}
		}
		if w.ended = w.set.Ends(cf); w.ended && len(w.stack) > 0 {
			w.failf(fault.Instruction, 0, "the program ends with %d entries on its stack", len(w.stack))
		}
		w.pc = next
	}
	return true
}

// branch runs an instruction of kind Branch, and reports whether it goes to its target.
func (w *wave) branch(cf *isa.CF) bool {
	switch cf.Op {
	case isa.Push:
		w.push(false)
	case isa.Pop:
		w.pop(int(cf.PopCount))
	case isa.Else, isa.Jump:
		if cf.Op == isa.Else {
			w.invert()
		}
		if w.active == 0 {
			w.pop(int(cf.PopCount))
			return true
		}
	case isa.LoopStart:
		if w.active == 0 {
			return true
		}
		w.push(true)
		w.broken, w.continued = 0, 0
	case isa.LoopEnd:
		return w.endTurn()
	default:
		return w.leaveTurn(cf.Op == isa.LoopBreak)
	}
	return false
}

func (w *wave) top(loop bool) *frame {
	if n := len(w.stack); n == 0 || w.stack[n-1].loop != loop {
		w.failf(fault.Instruction, 0, "the top of the stack is not the entry that it needs")
	}
	return &w.stack[len(w.stack)-1]
}

func (w *wave) push(loop bool) {
	w.stack = append(w.stack, frame{w.active, w.broken, w.continued, loop})
	if loop {
		w.depth.Loops++
	} else {
		w.depth.Pushes++
	}
	if need := w.depth.Loops + (w.subEntries()+3)/4; need > w.needs.Stack {
		w.failf(fault.Limit, 0, "%d loops and %d pushes need a stack of %d entries, and it declares %d",
			w.depth.Loops, w.depth.Pushes, need, w.needs.Stack)
	}
}

// subEntries returns the quarters of an entry that the pushes take, by the lower of Mesa's and LLVM's rules.
func (w *wave) subEntries() int {
	switch family := w.set.Family(); {
	case w.depth.Pushes == 0 || family == isa.Cayman:
		return w.depth.Pushes
	case family == isa.Evergreen:
		return w.depth.Pushes + 1
	}
	return w.depth.Pushes + 2
}

// pushBefore is the push of ALU_PUSH_BEFORE, which some chips get wrong at some depths.
func (w *wave) pushBefore() {
	row := 4
	if w.chip.WaveSize() < maxLanes {
		row = 8
	}
	n := w.subEntries()
	if w.set.Family() == isa.Cayman && w.depth.Loops > 1 || w.chip.Has(chip.CFALUBug) && n >= row && (n+1)%row <= 1 {
		w.failf(fault.Hazard, 0, "under %d loops and %d pushes, %s needs a PUSH of its own", w.depth.Loops, w.depth.Pushes, w.chip.Name())
	}
	w.push(false)
}

func (w *wave) pop(n int) {
	for range n {
		w.active = w.top(false).active &^ (w.broken | w.continued)
		w.stack = w.stack[:len(w.stack)-1]
		w.depth.Pushes--
	}
}

func (w *wave) invert() { w.active = w.top(false).active &^ (w.active | w.broken | w.continued) }

// leaveTurn sets the active lanes aside, and once no lane is left in this turn of the loop, unwinds the stack to it.
func (w *wave) leaveTurn(forGood bool) bool {
	if w.depth.Loops == 0 {
		w.failf(fault.Instruction, 0, "it is in no loop")
	}
	if forGood {
		w.broken |= w.active
	} else {
		w.continued |= w.active
	}
	w.active = 0
	pushes := 0
	for !w.stack[len(w.stack)-1-pushes].loop {
		pushes++
	}
	if w.stack[len(w.stack)-1-pushes].active&^(w.broken|w.continued) != 0 {
		return false
	}
	w.pop(pushes)
	return true
}

func (w *wave) endTurn() (again bool) {
	loop := *w.top(true)
	if w.active, w.continued = w.active|w.continued, 0; w.active != 0 {
		return true
	}
	w.active, w.broken, w.continued = loop.active, loop.broken, loop.continued
	w.stack = w.stack[:len(w.stack)-1]
	w.depth.Loops--
	return false
}
