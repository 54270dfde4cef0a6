package regalloc

import (
	"errors"
	"slices"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/mir/mirtest"
	"github.com/wavec/wavec/regalloc/internal/check"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// Each way to damage an allocation must be caught. A damaged move is now and then harmless, as when its destination holds
// the value already, so for those a share is demanded.
func TestCheckerCatchesDamage(t *testing.T) {
	middle := func(n int) int { return n / 2 }
	for _, test := range []struct {
		name    string
		percent int
		damage  func(f *mir.Func, r *place.Result)
	}{
		{"lost move", 85, func(_ *mir.Func, r *place.Result) {
			i := middle(len(r.Moves))
			r.Moves = slices.Delete(r.Moves, i, i+1)
		}},
		{"move from the wrong place", 85, func(_ *mir.Func, r *place.Result) { r.Moves[middle(len(r.Moves))].Src.N ^= 1 }},
		{"one slot for all", 100, func(_ *mir.Func, r *place.Result) {
			zero := func(l *place.Loc) {
				if l.IsSlot() {
					l.N = 0
				}
			}
			for i := range r.Moves {
				zero(&r.Moves[i].Dst)
				zero(&r.Moves[i].Src)
			}
			for i := range r.Backing {
				zero(&r.Backing[i])
			}
		}},
		{"source in the wrong register", 95, func(f *mir.Func, r *place.Result) {
			for _, in := range f.Insts[middle(len(f.Insts)):] {
				if in.Op != mir.Phi && in.NumUses > 0 && f.Uses(&in)[0].IsVirtual() {
					r.Regs[in.First+uint32(in.NumDefs)] ^= 1
					return
				}
			}
		}},
		{"uncounted registers", 100, func(_ *mir.Func, r *place.Result) { r.Used = regset.Set{} }},
	} {
		t.Run(test.name, func(t *testing.T) {
			const runs = 100
			c, caught := chip.MustGCN("gfx900", ""), 0
			var a Allocator
			for seed := range uint64(runs) {
				f := mirtest.Random(seed, c, mirtest.Shape{Steps: 300, Window: 60, Kernel: true})
				if _, err := a.Allocate(new(code.Program), f, c, &Options{SGPRs: 24, VGPRs: 16}); err != nil {
					t.Fatal(err)
				}
				test.damage(f, &a.assigner.Result)
				if errors.Is(a.checker.Check(f, c, &a.live, &a.assigner.Result, &regset.Set{}), check.ErrWrong) {
					caught++
				}
			}
			if caught*100 < test.percent*runs {
				t.Errorf("caught %d of %d", caught, runs)
			}
		})
	}
}
