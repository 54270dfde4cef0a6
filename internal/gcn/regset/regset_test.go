package regset

import (
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// Every operation on a file is compared with a plain loop over its registers.
func TestFile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var s Set
		for range r.IntN(12) {
			s.AddRun(isa.VGPR(r.IntN(200)), 1+r.IntN(56))
			s.RemoveRun(isa.VGPR(r.IntN(250)), r.IntN(4))
		}
		f, size, align := s.File(isa.VGPR0), 1+r.IntN(32), 1<<r.IntN(3)
		runs, rest, count, end := f.Runs(size, align), f, 0, 0
		for i := range isa.NumVGPRs {
			if got, want := runs.Has(isa.Reg(i)), i%align == 0 && s.HasRun(isa.VGPR(i), size); got != want {
				t.Fatalf("Runs(%d, %d) of %x has %d: %v", size, align, f, i, got)
			}
			if s.Has(isa.VGPR(i)) {
				if rest.Lowest() != isa.Reg(i) {
					t.Fatalf("the lowest of %x is not %d", rest, i)
				}
				rest, count, end = rest.Rest(), count+1, i+1
			}
		}
		if !rest.Empty() || f.Count() != count || f.End() != end || f.And(Below(end)) != f || Below(end).Count() != end {
			t.Fatalf("%x: count %d, end %d", f, f.Count(), f.End())
		}
	}
}
