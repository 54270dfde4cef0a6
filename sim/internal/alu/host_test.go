package alu

import (
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/sim/internal/fp"
)

func TestFastPathsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range []fp.Format{fp.Single, fp.Double} {
		for _, stem := range []string{"add", "sub", "subrev", "mul", "fma", "mad"} {
			fn := rounded(stem, f)
			if fn == nil {
				fn = unfused(stem, f)
			}
			o := Operands{N: 1, Dst: Wide{new(Lanes), new(Lanes)}}
			for i := range o.Src {
				o.Src[i] = Wide{new(Lanes), new(Lanes)}
			}
			fast := withFastPath(stem, f, values(fn))
			for range 20000 {
				for _, s := range o.Src { // few bits, so that ties and denormals are common
					s.set(0, (random.Uint64()&random.Uint64()&random.Uint64()|one(f)*random.Uint64N(2))&(f.Sign()<<1-1))
				}
				fast(&o)
				a, b, c := o.Src[0].at(0), o.Src[1].at(0), o.Src[2].at(0)
				if got, want := o.Dst.at(0)&(f.Sign()<<1-1), fn(a, b, c, 0); got != want {
					t.Fatalf("%s of %#x, %#x, %#x: got %#x, want %#x", stem, a, b, c, got, want)
				}
			}
		}
	}
}
