// Package virtest writes small functions for the tests of the R600 passes.
package virtest

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
)

// Func is a function in the making.
type Func struct{ vir.Func }

// New returns an empty function.
func New() *Func {
	f := new(Func)
	f.Reset()
	return f
}

// Set returns the instruction set of a processor.
func Set(name string) isa.Set {
	c, err := chip.NewR600(chip.Lookup(name), "")
	if err != nil {
		panic(err)
	}
	return isa.For(&c)
}

// Add appends an instruction, and counts the uses of its sources.
func (f *Func) Add(in vir.Inst, dsts []vir.Operand, srcs ...vir.Operand) {
	for _, o := range srcs {
		f.Regs[o.Reg()].Uses++
	}
	f.Insts = append(f.Insts, f.With(in, dsts, srcs...))
}

// ALU appends an operation, and returns its result.
func (f *Func) ALU(op isa.Op, srcs ...vir.Operand) vir.Operand {
	dst := f.NewReg().Operand()
	f.Add(vir.Inst{Kind: vir.ALU, Op: op}, []vir.Operand{dst}, srcs...)
	return dst
}

// Use appends an output that reads the operands.
func (f *Func) Use(srcs ...vir.Operand) {
	f.Add(vir.Inst{Kind: vir.Output, Writes: vir.Global}, nil, srcs...)
}

// Mark appends a bracket, or the start of a clause.
func (f *Func) Mark(kind vir.Kind) { f.Add(vir.Inst{Kind: kind}, nil) }

// Count returns how many instructions match.
func (f *Func) Count(match func(*vir.Inst) bool) (n int) {
	for i := range f.Insts {
		if match(&f.Insts[i]) {
			n++
		}
	}
	return n
}
