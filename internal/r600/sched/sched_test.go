package sched

import (
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/r600/vir/virtest"
)

func TestLimitsOfBundlesAndClauses(t *testing.T) {
	one := func(int) vir.Operand { return vir.Bits(1) }
	constant := func(stride int) func(int) vir.Operand {
		return func(i int) vir.Operand { return vir.Operand{Where: vir.Cached, N: uint32(stride * i)} }
	}
	for _, c := range []struct {
		name, chip              string
		op                      isa.Op
		source                  func(i int) vir.Operand
		count, bundles, clauses int
	}{
		{"five slots", "cypress", isa.AddInt, one, 5, 1, 1},
		{"four slots", "cayman", isa.AddInt, one, 5, 2, 1},
		{"one multiplier", "cypress", isa.MulLoInt, one, 3, 3, 1},
		{"a multiplier of all slots", "cayman", isa.MulLoInt, one, 3, 3, 1},
		{"four literals", "cypress", isa.AddInt, func(i int) vir.Operand { return vir.Bits(uint32(100 + i)) }, 5, 2, 1},
		{"two halves of constants", "cypress", isa.AddInt, constant(2), 3, 2, 1},
		{"two locks", "cypress", isa.AddInt, constant(4 * 32), 3, 2, 2},
	} {
		f := virtest.New()
		var results []vir.Operand
		for i := range c.count {
			results = append(results, f.ALU(c.op, c.source(i), vir.Bits(1)))
		}
		f.Use(results...)
		new(Pass).Run(&f.Func, virtest.Set(c.chip))
		bundles := f.Count(func(in *vir.Inst) bool { return in.Flags&vir.EndsBundle != 0 })
		if bundles != c.bundles || len(f.Locks) != c.clauses {
			t.Errorf("%s: %d bundles in %d clauses, want %d in %d", c.name, bundles, len(f.Locks), c.bundles, c.clauses)
		}
	}
}

func TestChainNeedsNoRegisterWithinAClause(t *testing.T) {
	f := virtest.New()
	x := vir.Bits(1)
	for range 150 {
		x = f.ALU(isa.Not, x)
	}
	f.Use(x)
	new(Pass).Run(&f.Func, virtest.Set("cypress"))
	if writes := f.Count(func(in *vir.Inst) bool { return in.Kind == vir.ALU && f.Dsts(in)[0].InGPR() }); len(f.Locks) != 2 || writes != 2 {
		t.Errorf("%d writes in %d clauses, want one at the end of each of two", writes, len(f.Locks))
	}
}
