package sdwa_test

import (
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/sdwa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/mir/mirtest"
)

func TestFolding(t *testing.T) {
	const none = isa.SelDword
	x, n := mir.Virtual(1, 1), mir.Imm // the first register that a builder makes
	type sources = []mir.Operand
	for _, c := range []struct {
		chip    string
		extract isa.Op
		from    sources
		user    isa.Op
		other   mir.Operand
		sel     uint32
		mods    isa.Mods
	}{
		{"gfx803", isa.VAndB32, sources{x, n(0xff)}, isa.VXorB32, x, isa.SelByte0, 0},
		{"gfx900", isa.VAndB32, sources{n(0xffff), x}, isa.VXorB32, n(3), isa.SelWord0, 0},
		{"gfx900", isa.VLshrrevB32, sources{n(24), x}, isa.VCmpEqU32, x, isa.SelByte3, 0},
		{"gfx900", isa.VAshrrevI32, sources{n(16), x}, isa.VMaxI32, x, isa.SelWord1, isa.Sext},
		{"gfx1030", isa.VBfeI32, sources{x, n(8), n(8)}, isa.VAddU32, x, isa.SelByte1, isa.Sext},
		{"gfx900", isa.VLshrrevB32, sources{x, n(16)}, isa.VXorB32, x, none, 0},
		{"gfx900", isa.VLshrrevB32, sources{n(8), x}, isa.VXorB32, x, none, 0},
		{"gfx900", isa.VBfeU32, sources{x, n(8), n(16)}, isa.VXorB32, x, none, 0},
		{"gfx900", isa.VBfeI32, sources{x, n(8), n(8)}, isa.VAddF32, x, none, 0},
		{"gfx900", isa.VAndB32, sources{x, n(0xff)}, isa.VXorB32, n(1000), none, 0},
		{"gfx803", isa.VAndB32, sources{x, n(0xff)}, isa.VXorB32, n(3), none, 0},
		{"gfx1100", isa.VAndB32, sources{x, n(0xff)}, isa.VXorB32, x, none, 0},
	} {
		b := mirtest.New(true)
		b.Def(mir.VGPR, 1, isa.VMovB32, n(0))
		b.Def(mir.VGPR, 1, c.user, c.other, b.Def(mir.VGPR, 1, c.extract, c.from...))
		f := b.Finish()
		changed := new(sdwa.Pass).Run(f, chip.MustGCN(c.chip, ""))
		in := &f.Insts[len(f.Insts)-1]
		source := f.Uses(in)[1]
		if changed != (c.sel != none) || changed && (in.Form != isa.SDWA || in.Control.Get(isa.Src1Sel) != c.sel || source.N != x.N || source.Mods != c.mods) {
			t.Errorf("%s: %v into %v gives %+v with %+v", c.chip, c.extract, c.user, *in, source)
		}
	}
}
