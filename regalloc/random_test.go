package regalloc

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/mir/mirtest"
)

var seeds = flag.Uint64("seeds", 1500, "how many random functions to allocate")

var chips = []*chip.GCN{
	chip.MustGCN("gfx700", ""), chip.MustGCN("gfx803", ""), chip.MustGCN("gfx900", ""), chip.MustGCN("gfx908", ""),
	chip.MustGCN("gfx942", ""), chip.MustGCN("gfx1010", ""), chip.MustGCN("gfx1100", "+wavefrontsize64"), chip.MustGCN("gfx1201", ""),
}

func randomCase(seed uint64) (*mir.Func, *chip.GCN, Options) {
	r := rand.New(rand.NewPCG(seed, 1))
	c := chips[r.IntN(len(chips))]
	shape := mirtest.Shape{
		Steps: 10 + r.IntN(1<<r.IntN(10)), Window: 2 + r.IntN(4<<r.IntN(7)), Kernel: r.IntN(3) > 0, Calls: r.IntN(4) == 0,
		Frame: [...]uint32{0, 0, 40, 9000}[r.IntN(4)], Tame: r.IntN(4) == 0,
	}
	var opts Options
	opts.Switches.Verify = true
	switch r.IntN(4) {
	case 0:
		opts.Switches.MinRegisters = true
	case 1, 2:
		opts.SGPRs, opts.VGPRs = 24+r.IntN(30), 20+r.IntN(50)
		if !shape.Kernel || shape.Calls {
			opts.SGPRs += 12
		}
	}
	return mirtest.Random(seed, c, shape), c, opts
}

// The checker proves each allocation, and the encoder that the chip has each instruction.
func TestRandomFunctions(t *testing.T) {
	var (
		a        Allocator
		verifier mir.Verifier
		p        code.Program
		buf      []byte
		spills   [2]int
	)
	for seed := range *seeds {
		f, c, opts := randomCase(seed)
		if err := verifier.Verify(f, c); err != nil {
			t.Fatalf("seed %d: %v\n%v", seed, err, f)
		}
		report, err := a.Allocate(&p, f, c, &opts)
		if err != nil {
			t.Fatalf("seed %d, %s, %+v: %v\n%v", seed, c.Name(), opts, err, f)
		}
		spills[0], spills[1] = spills[0]+report.SGPRSpills, spills[1]+report.VGPRSpills
		for i := range p.Insts {
			in := &p.Insts[i]
			if buf, err = isa.For(c).Append(buf[:0], in); err != nil {
				t.Fatalf("seed %d, %s: %v: %+v", seed, c.Name(), err, *in)
			}
			for slot := range isa.NumSlots {
				if o := in.Operand(slot); !report.covers(o) {
					t.Fatalf("seed %d, %s: %s exceeds %+v", seed, c.Name(), isa.For(c).AppendText(nil, in), report)
				}
			}
		}
	}
	if spills[0] == 0 || spills[1] == 0 {
		t.Errorf("spills: %v", spills)
	}
}

func (r *Report) covers(o *isa.Operand) bool {
	end := o.Reg.Index() + int(o.Size)
	switch {
	case o.IsVGPR():
		return end <= r.VGPRs
	case o.IsAGPR():
		return end <= r.AGPRs
	case o.IsReg() && o.Reg.IsSGPR():
		return end <= r.SGPRs
	}
	return r.VCC || !o.Overlaps(isa.R(isa.VCC, 2))
}

func BenchmarkAllocate(b *testing.B) {
	for _, bench := range []struct {
		name   string
		window int
		steps  int
	}{{"small", 6, 40}, {"large", 24, 20000}, {"spilling", 600, 20000}} {
		b.Run(bench.name, func(b *testing.B) {
			c := chip.MustGCN("gfx900", "")
			f := mirtest.Random(1, c, mirtest.Shape{Steps: bench.steps, Window: bench.window, Kernel: true, Tame: true})
			var a Allocator
			var p code.Program
			b.ReportAllocs()
			for b.Loop() {
				if _, err := a.Allocate(&p, f, c, &Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(f.Insts)), "ns/inst")
		})
	}
}
