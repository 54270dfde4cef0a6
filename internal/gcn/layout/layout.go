// Package layout brings a program into the form that the later passes expect.
//
// It threads jumps through empty blocks, drops the blocks that nothing reaches
// and the skips that cost more than they save, and joins blocks that always run
// together. It keeps the order of the rest. Afterwards the blocks lie in Insts
// in order and without gaps, a conditional branch's Next is the block after it,
// nothing branches to block 0, and no code.Address is left.
package layout

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
)

// Pass keeps its storage between programs. The zero value is ready.
type Pass struct {
	p      *code.Program
	number []code.BlockID // where each block's jumps should lead
	preds  []uint32       // how many edges lead to each block
	stack  []code.BlockID
	blocks []code.Block
	spare  []isa.Inst
	editor code.Editor
}

const unknown = ^code.BlockID(0)

// Run tidies p.
func (l *Pass) Run(p *code.Program, c *chip.GCN) {
	l.p = p
	l.freeEntry()
	l.joinSeams()
	l.thread()
	l.dropUnreached()
	l.dropSkips()
	l.pack()
	l.arrange()
	l.expandAddresses(c)
	l.p = nil
}

// freeEntry puts an empty block before an entry that is also the target of a branch.
func (l *Pass) freeEntry() {
	l.countPreds()
	if l.preds[0] == 1 {
		return
	}
	l.blocks = append(append(l.blocks[:0], code.Block{Branch: isa.SBranch}), l.p.Blocks...)
	for i := range l.blocks {
		l.blocks[i].Taken++
		l.blocks[i].Next++
	}
	l.p.Blocks = append(l.p.Blocks[:0], l.blocks...)
}

// joinSeams leads every way into the next part of a shader through one last block.
func (l *Pass) joinSeams() {
	p, last := l.p, code.BlockID(len(l.p.Blocks))
	if !p.Shader {
		return
	}
	for b := range last {
		if p.RunsOn(b) {
			p.Blocks[b].Branch, p.Blocks[b].Taken = isa.SBranch, last
		}
	}
	p.Blocks = append(p.Blocks, code.Block{})
}

// thread points each branch past the empty blocks that it would jump through.
func (l *Pass) thread() {
	l.number = scratch.Filled(l.number, len(l.p.Blocks), unknown)
	for i := range l.p.Blocks {
		b := &l.p.Blocks[i]
		if b.Branch != 0 {
			b.Taken = l.destination(b.Taken)
		}
		if conditional(b) {
			if b.Next = l.destination(b.Next); b.Next == b.Taken {
				b.Branch = isa.SBranch
			}
		}
	}
}

func conditional(b *code.Block) bool { return b.Branch != 0 && b.Branch != isa.SBranch }

func (l *Pass) destination(b code.BlockID) code.BlockID {
	l.stack = l.stack[:0]
	for l.number[b] == unknown {
		l.number[b], l.stack = b, append(l.stack, b) // so that a cycle of empty blocks ends the search
		if block := &l.p.Blocks[b]; block.First == block.End && block.Branch == isa.SBranch {
			b = block.Taken
		}
	}
	for _, passed := range l.stack {
		l.number[passed] = l.number[b]
	}
	return l.number[b]
}

// countPreds counts the edges from reachable blocks, and one into the entry.
func (l *Pass) countPreds() {
	l.preds = scratch.Zeroed(l.preds, len(l.p.Blocks))
	l.preds[0] = 1
	for l.stack = append(l.stack[:0], 0); len(l.stack) > 0; {
		succs, n := l.p.Blocks[l.stack[len(l.stack)-1]].Succs()
		l.stack = l.stack[:len(l.stack)-1]
		for _, to := range succs[:n] {
			if l.preds[to]++; l.preds[to] == 1 {
				l.stack = append(l.stack, to)
			}
		}
	}
}

func (l *Pass) dropUnreached() {
	l.countPreds()
	l.blocks = scratch.Room(l.blocks[:0], len(l.p.Blocks))
	for i, b := range l.p.Blocks {
		if l.preds[i] > 0 {
			l.number[i], l.blocks = code.BlockID(len(l.blocks)), append(l.blocks, b)
		}
	}
	l.install()
}

// install makes l.blocks the program's, with their targets renumbered.
func (l *Pass) install() {
	for i := range l.blocks {
		b := &l.blocks[i]
		if b.Branch != 0 {
			b.Taken = l.number[b.Taken]
		}
		if conditional(b) {
			b.Next = l.number[b.Next]
		}
	}
	l.p.Blocks = append(l.p.Blocks[:0], l.blocks...)
}

// pack closes the gaps between the blocks' instructions.
func (l *Pass) pack() {
	p, from := l.p, l.p.Insts
	var end uint32
	for _, b := range p.Blocks {
		if b.First == b.End {
			continue
		}
		if b.First < end {
			l.spare = append(l.spare[:0], p.Insts...)
			from = l.spare
			break
		}
		end = b.End
	}
	end = 0
	for i := range p.Blocks {
		b := &p.Blocks[i]
		first := end
		if end += b.End - b.First; b.First != b.End && &p.Insts[first] != &from[b.First] {
			copy(p.Insts[first:], from[b.First:b.End])
		}
		b.First, b.End = first, end
	}
	p.Insts = p.Insts[:end]
}

// arrange joins blocks, and lets every conditional branch fall through.
func (l *Pass) arrange() {
	l.countPreds()
	l.blocks = scratch.Room(l.blocks[:0], len(l.p.Blocks))
	old := l.p.Blocks
	l.number = scratch.Sized(l.number, len(old))
	for i, b := range old {
		id, next := code.BlockID(i), code.BlockID(i+1)
		if i > 0 && old[i-1].Branch == isa.SBranch && old[i-1].Taken == id && l.preds[i] == 1 {
			b.First = l.blocks[len(l.blocks)-1].First
			l.blocks = l.blocks[:len(l.blocks)-1]
		}
		l.number[i] = code.BlockID(len(l.blocks))
		// If neither way falls through, the one that closes a loop should take a single branch.
		if opposite := code.Opposite(b.Branch); opposite != 0 && b.Next != next && (b.Taken == next || b.Next <= id && b.Taken > id) {
			b.Branch, b.Taken, b.Next = opposite, b.Next, b.Taken
		}
		l.blocks = append(l.blocks, b)
		if conditional(&b) && b.Next != next {
			l.blocks[len(l.blocks)-1].Next = code.BlockID(len(l.number))
			l.number = append(l.number, code.BlockID(len(l.blocks)))
			l.blocks = append(l.blocks, code.Block{First: b.End, End: b.End, Branch: isa.SBranch, Taken: b.Next, LoopDepth: b.LoopDepth})
		}
	}
	l.install()
}

// expandAddresses turns each code.Address into s_getpc_b64 and two additions, whose Imm names the relocation.
func (l *Pass) expandAddresses(c *chip.GCN) {
	p := l.p
	if len(p.Relocs) == 0 {
		return
	}
	l.editor.Reset(p)
	for b, block := range p.Blocks {
		l.editor.Begin(code.BlockID(b))
		for i := block.First; i < block.End; i++ {
			in := &p.Insts[i]
			if in.Op != code.Address {
				continue
			}
			low, high, reloc := isa.R(in.Dst[0].Reg, 1), isa.R(in.Dst[0].Reg+1, 1), in.Imm+1
			*in = isa.Inst{Op: isa.SGetpcB64, Dst: [2]isa.Operand{in.Dst[0]}}
			if c.Gen() >= chip.GFX12 { // where s_getpc_b64 fills the top 16 bits with zeros
				l.editor.Insert(i+1, code.Scalar(isa.SSextI32I16, high, high))
			}
			for _, add := range [...]isa.Inst{
				code.Scalar(isa.SAddU32, low, low, isa.C(0).With(isa.Literal)),
				code.Scalar(isa.SAddcU32, high, high, isa.C(0).With(isa.Literal)),
			} {
				add.Imm = reloc
				l.editor.Insert(i+1, add)
			}
		}
	}
	l.editor.Apply(p)
}
