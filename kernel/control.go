package kernel

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// fill builds body from block on, and goes on to next unless body has ended the code by itself, as NewRet does.
func (b *Builder) fill(block *ir.Block, body func(), next *ir.Block) (continues bool) {
	b.Block = block
	block.NewBr(next)
	// Whichever block is current when body ends has inherited this terminator; see split.
	onward := block.Term
	body()
	return b.Term == onward
}

// split returns a new block that goes where the current one would have gone.
func (b *Builder) split() *ir.Block {
	next := b.newBlock()
	next.Term = b.Term
	return next
}

// If builds then, to run in the work-items for which condition, an i1, is true.
func (b *Builder) If(condition value.Value, then func()) { b.IfElse(condition, then, nil) }

// IfElse is If with code for the other work-items.
func (b *Builder) IfElse(condition value.Value, then, otherwise func()) {
	first, after := b.newBlock(), b.split()
	second := after
	if otherwise != nil {
		second = b.newBlock()
	}
	b.NewCondBr(condition, first, second)
	if b.fill(first, then, after); otherwise != nil {
		b.fill(second, otherwise, after)
	}
	b.Block = after
}

// While builds a loop that runs body for as long as what condition builds is true.
func (b *Builder) While(condition func() value.Value, body func()) {
	head, inside, after := b.newBlock(), b.newBlock(), b.split()
	b.NewBr(head)
	b.Block = head
	goOn := condition()
	b.NewCondBr(goOn, inside, after)
	b.fill(inside, body, head)
	b.Block = after
}

// For builds a loop over the signed integers from from up to, but without, to. The three share one type. To carry a
// value from round to round, keep it in Private memory, which the compiler turns into registers.
func (b *Builder) For(from, to value.Value, body func(i value.Value)) {
	head, inside, after := b.newBlock(), b.newBlock(), b.split()
	i := head.NewPhi(ir.NewIncoming(from, b.Block))
	next := head.NewAdd(i, constant.NewInt(from.Type().(*types.IntType), 1))
	b.NewBr(head)
	head.NewCondBr(head.NewICmp(enum.IPredSLT, i, to), inside, after)
	if b.fill(inside, func() { body(i) }, head) {
		i.Incs = append(i.Incs, ir.NewIncoming(next, b.Block))
	}
	b.Block = after
}
