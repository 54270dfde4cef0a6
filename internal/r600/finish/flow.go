package finish

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
)

// An If pushes the mask, and its last ALU clause narrows it. A Jump then skips
// the arm if no lane is left, and a Pop restores the mask. A Break is an If
// around a LoopBreak, which sets its lanes aside until the loop ends.

type flow struct {
	opened   []int // the instruction of each open bracket whose target is not known yet
	breaks   []int // of the open loops
	depth    isa.Depth
	farthest int // of the targets so far
}

func (p *Pass) control(kind vir.Kind) {
	switch kind {
	case vir.Else:
		p.close(0)
		p.begin(isa.Else)
	case vir.EndIf:
		p.pop()
	case vir.Loop:
		p.depth.Loops++
		p.begin(isa.LoopStart)
	case vir.Break:
		p.push()
		p.breaks = append(p.breaks, len(p.Program.Flow))
		p.add(isa.CF{Op: isa.LoopBreak})
		p.pop()
	case vir.EndLoop:
		start := p.opened[len(p.opened)-1]
		for n := len(p.breaks) - 1; n >= 0 && p.breaks[n] > start; n-- {
			p.Program.Flow[p.breaks[n]].Target, p.breaks = uint32(len(p.Program.Flow)), p.breaks[:n]
		}
		p.add(isa.CF{Op: isa.LoopEnd, Target: uint32(start + 1)})
		p.close(0)
		p.depth.Loops--
	}
}

func (p *Pass) begin(op isa.CFOp) {
	p.opened = append(p.opened, len(p.Program.Flow))
	p.add(isa.CF{Op: op})
	p.StackSize = max(p.StackSize, p.set.StackSize(p.depth))
}

// close aims the innermost open instruction at the next one.
func (p *Pass) close(pops uint8) {
	n := len(p.opened) - 1
	cf := &p.Program.Flow[p.opened[n]]
	p.opened, p.farthest = p.opened[:n], len(p.Program.Flow)
	cf.Target, cf.PopCount = uint32(p.farthest), pops
}

// isTarget reports whether something leads to the next instruction from elsewhere than the last.
func (p *Pass) isTarget() bool { return p.farthest == len(p.Program.Flow) }

func (p *Pass) push() {
	if at := len(p.Program.Flow) - 1; p.set.SplitsPush(p.depth) {
		p.Program.Flow = slices.Insert(p.Program.Flow, at, isa.CF{Op: isa.Push, Target: uint32(at + 1)})
	} else {
		p.last().Op = isa.ALUPushBefore
	}
	p.depth.Pushes++
	p.begin(isa.Jump)
}

func (p *Pass) pop() {
	if p.last().Op == isa.RunALU && !p.isTarget() {
		p.last().Op = isa.ALUPopAfter
	} else {
		p.add(isa.CF{Op: isa.Pop, PopCount: 1, Target: uint32(len(p.Program.Flow) + 1)})
	}
	p.close(1)
	p.depth.Pushes--
}

// end marks the last export of each type, and ends the program.
func (p *Pass) end() {
	var done [isa.ToParameter + 1]bool
	for i, cf := range slices.Backward(p.Program.Flow) {
		if cf.Op == isa.Export && !done[cf.Mem.Type] {
			p.Program.Flow[i].Op, done[cf.Mem.Type] = isa.ExportDone, true
		}
	}
	switch {
	case p.set.Family() == isa.Cayman:
		p.add(isa.CF{Op: isa.End})
	case !p.isTarget() && p.last().Op.Kind() >= isa.Exporting:
		p.last().EndOfProgram = true
	default:
		p.add(isa.CF{Op: isa.CFNop, EndOfProgram: true})
	}
}
