package build

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/ssatest"
)

var seeds = flag.Uint64("seeds", 3000, "how many random bodies to try")

func rewrite(b *Builder, src *ssa.Body) *ssa.Body {
	var r Rewriter
	dst := new(ssa.Body)
	r.Start(b, src, dst)
	for v := r.Next(); v != 0; v = r.Next() {
		r.Copy(v)
	}
	r.Finish()
	return dst
}

// checkFacts compares what b knows with the values that m has computed.
func checkFacts(b *Builder, m *ssatest.Machine) error {
	for i, d := range m.Values {
		v := ssa.Value(i)
		t, k := b.F.Type(v), b.Known(v)
		if !isWord(t) || d.Poison {
			continue
		}
		if d.Bits&k.Zero != 0 || ^d.Bits&k.One != 0 || Signed(d.Bits, b.SignedWidth(v)) != Signed(d.Bits, t.Bits()) {
			return fmt.Errorf("the %v at %d is %#x, against the facts %#x", b.F.Insts[v].Op, v, d.Bits, k)
		}
	}
	return nil
}

func TestRulesKeepResults(t *testing.T) {
	var b Builder
	var module *ssa.Module
	for seed := range *seeds {
		rng := rand.New(rand.NewPCG(seed, 0))
		b.General = seed%2 == 0
		before := ssatest.RandomCode(rng, 4+rng.IntN(30), !b.General)
		after := rewrite(&b, before)
		if err := ssatest.Refines(rng, before, after, func(m *ssatest.Machine) error { return checkFacts(&b, m) }); err != nil {
			t.Fatalf("seed %d: %v\n%s\nbecame\n%s", seed, err, module.Print(before), module.Print(after))
		}
	}
}

func TestLaneOperationsAreReusedOnlyForTheSameLanes(t *testing.T) {
	var b Builder
	b.Start(new(ssa.Body), 0)
	cond := b.Op(ssa.Param, ssa.I1)
	ballot := func() ssa.Value { return b.Op(ssa.Ballot, ssa.I64, cond) }
	first := ballot()
	if ballot() != first {
		t.Error("a ballot is not reused")
	}
	b.Emit(ssa.Inst{Op: ssa.MachineEffect, Aux: uint64(ssa.IntrKill)}, cond)
	afterKill := ballot()
	taken, notTaken := b.NewBlock(), b.NewBlock()
	b.Branch(cond, taken, notTaken)
	b.Join(taken)
	if afterKill == first || ballot() == afterKill {
		t.Error("a ballot is reused after a kill or a branch")
	}
}
