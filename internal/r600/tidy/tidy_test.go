package tidy

import (
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/r600/vir/virtest"
)

func TestCopiesAndDeadCode(t *testing.T) {
	for name, c := range map[string]struct {
		between, after func(f *virtest.Func, phi, next vir.Operand)
		copies         int
	}{
		"plain":                   {copies: 0},
		"the old value is dead":   {between: func(f *virtest.Func, phi, _ vir.Operand) { f.ALU(isa.Not, f.ALU(isa.Not, phi)) }},
		"the old value is needed": {between: func(f *virtest.Func, phi, _ vir.Operand) { f.Use(phi) }, copies: 1},
		"a bracket intervenes":    {between: func(f *virtest.Func, _, _ vir.Operand) { f.Mark(vir.EndIf) }, copies: 1},
		"the new value lives on":  {after: func(f *virtest.Func, _, next vir.Operand) { f.Mark(vir.EndIf); f.Use(next) }, copies: 1},
	} {
		f := virtest.New()
		phi := f.NewReg().Operand()
		next := f.ALU(isa.AddInt, phi, vir.Bits(1))
		if c.between != nil {
			c.between(f, phi, next)
		}
		f.Add(vir.Inst{Kind: vir.ALU, Op: isa.Mov, Flags: vir.Copy}, []vir.Operand{phi}, next)
		if c.after != nil {
			c.after(f, phi, next)
		}
		for r := range f.Regs {
			f.Regs[r].Uses = 0
		}
		new(Pass).Run(&f.Func)
		if got := f.Count(func(in *vir.Inst) bool { return in.Kind == vir.ALU }); got != 1+c.copies || (f.Dsts(&f.Insts[0])[0] == phi) != (c.copies == 0) {
			t.Errorf("%s: %d ALU instructions, of which the first writes %v", name, got, f.Dsts(&f.Insts[0]))
		}
	}
}
