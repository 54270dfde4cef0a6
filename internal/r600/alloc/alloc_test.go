package alloc

import (
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/r600/vir/virtest"
)

// define appends a bundle that writes a register in a channel.
func define(f *virtest.Func, c vir.Chan) vir.Operand {
	x := f.ALU(isa.Mov, vir.Bits(0))
	f.Regs[x.Reg()].Chan, f.Insts[len(f.Insts)-1].Flags = c, vir.EndsBundle
	return x
}

func TestGPRs(t *testing.T) {
	for name, c := range map[string]struct {
		write func(f *virtest.Func)
		want  int
	}{
		"one after another": {func(f *virtest.Func) { f.Use(define(f, 0)); f.Use(define(f, 0)) }, 1},
		"side by side":      {func(f *virtest.Func) { f.Use(define(f, 0), define(f, 1)) }, 1},
		"at once":           {func(f *virtest.Func) { f.Use(define(f, 0), define(f, 0)) }, 2},
		"needed in the next turn": {func(f *virtest.Func) {
			x := define(f, 0)
			f.Mark(vir.Loop)
			f.Use(x)
			f.Use(define(f, 0))
			f.Mark(vir.EndLoop)
		}, 2},
		"a group goes where all of it fits": {func(f *virtest.Func) {
			other, x, y := define(f, 1), define(f, 0), define(f, 1)
			f.Join(x.Reg(), x.Reg())
			f.Join(x.Reg(), y.Reg())
			f.Use(other, x, y, define(f, 0), define(f, 0))
		}, 3},
		"private arrays": {func(f *virtest.Func) { f.FrameEnd = 10; f.Use(define(f, 0)) }, 11},
		"too many":       {func(f *virtest.Func) { f.FrameEnd = MaxGPRs; f.Use(define(f, 0)) }, MaxGPRs + 1},
	} {
		f := virtest.New()
		c.write(f)
		if got, ok := new(Pass).Run(&f.Func); got != c.want || ok != (c.want <= MaxGPRs) {
			t.Errorf("%s: %d GPRs and %v, want %d", name, got, ok, c.want)
		}
	}
}
