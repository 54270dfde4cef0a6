package code

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Succs returns the n blocks to which the wave may go from b.
func (b *Block) Succs() (succs [2]BlockID, n int) {
	switch b.Branch {
	case 0:
		return succs, 0
	case isa.SBranch:
		return [2]BlockID{b.Taken}, 1
	}
	return [2]BlockID{b.Taken, b.Next}, 2
}

// Exit returns the branch that ends b in the machine code, or 0 if the wave falls through or stops.
func (p *Program) Exit(b BlockID) isa.Op {
	if block := &p.Blocks[b]; block.Branch != isa.SBranch || block.Taken != b+1 {
		return block.Branch
	}
	return 0
}

// RunsOn reports whether b ends a part of a shader, and the wave goes on to the next part.
func (p *Program) RunsOn(b BlockID) bool {
	block := &p.Blocks[b]
	return p.Shader && block.Branch == 0 && (block.First == block.End || !p.Insts[block.End-1].Op.Info().Has(isa.Terminator))
}

// Opposite returns the branch that is taken exactly when op is not, or 0.
func Opposite(op isa.Op) isa.Op {
	for _, pair := range [...][2]isa.Op{
		{isa.SCbranchScc0, isa.SCbranchScc1}, {isa.SCbranchVccz, isa.SCbranchVccnz}, {isa.SCbranchExecz, isa.SCbranchExecnz},
	} {
		if op == pair[0] || op == pair[1] {
			return pair[0] + pair[1] - op
		}
	}
	return 0
}

// Analysis is a forward data flow problem over the wave's graph.
type Analysis interface {
	// Walk takes the state at the top of b through the block.
	Walk(b BlockID)
	// Join adds the state that Walk left to that at the top of b, and reports whether this grew.
	Join(b BlockID) bool
}

// Solver finds fixed points, and keeps its storage.
type Solver struct{ status []status }

type status uint8

const (
	unreached status = iota
	stale
	current
)

// Solve walks blocks until each has been walked from its final state. It always
// takes the first block that needs it, so a loop settles before what follows it is seen.
func (s *Solver) Solve(p *Program, a Analysis) {
	s.status = scratch.Zeroed(s.status, len(p.Blocks))
	s.status[0] = stale
	for b := BlockID(0); int(b) < len(p.Blocks); {
		next := b + 1
		if s.status[b] == stale {
			s.status[b] = current
			a.Walk(b)
			succs, n := p.Blocks[b].Succs()
			for _, to := range succs[:n] {
				if a.Join(to) || s.status[to] == unreached {
					s.status[to], next = stale, min(next, to)
				}
			}
		}
		b = next
	}
}
