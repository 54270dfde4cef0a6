package opt

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/ssatest"
)

// Seeds is shared with the tests that need the reader, which are outside the package.
var Seeds = flag.Uint64("seeds", 400, "how many random programs to try")

func TestSimplifyKeepsResults(t *testing.T) {
	w := Workspace{plan: &Plan{Module: new(ssa.Module)}}
	for seed := range 8 * *Seeds {
		rng := rand.New(rand.NewPCG(seed, 1))
		before := ssatest.RandomCode(rng, 4+rng.IntN(30), true)
		w.body, w.analysed = before, false
		if err := w.simplify(); err != nil {
			t.Fatal(err)
		}
		if err := ssatest.Refines(rng, before, w.body, nil); err != nil {
			t.Fatalf("seed %d: %v\n%s\nbecame\n%s", seed, err, w.plan.Module.Print(before), w.plan.Module.Print(w.body))
		}
	}
}
