package mir_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/mir/mirtest"
)

// diamond is a kernel with a uniform if, whose parts a test may fill.
type diamond struct {
	*mirtest.Builder
	x, inThen mir.Operand
}

func (d *diamond) build(then, tail, join func(*diamond)) *mir.Func {
	run := func(part func(*diamond)) {
		if part != nil {
			part(d)
		}
	}
	d.Builder = mirtest.New(true)
	d.Do(mir.Entry)
	d.Do(mir.LanesBegin)
	d.x = d.Def(mir.VGPR, 1, mir.Copy, mir.Imm(7))
	d.Do(isa.SCmpEqU32, mir.Imm(1), mir.Imm(2))
	d.Do(mir.LanesEnd)
	d.Do(isa.SCbranchScc1)
	d.Edge(0, d.Block())
	d.Do(mir.LanesBegin)
	d.inThen = d.Def(mir.VGPR, 1, isa.VMulF32, d.x, d.x)
	run(then)
	d.Do(mir.LanesEnd)
	run(tail)
	d.Do(mir.Jump)
	d.Edge(0, d.Block())
	d.Do(mir.LanesBegin)
	d.Do(mir.LanesEnd)
	d.Do(mir.Jump)
	d.Edge(1, d.Block())
	d.Edge(2, 3)
	d.Def(mir.VGPR, 1, mir.Phi, d.inThen, mir.Imm(0))
	d.Do(mir.LanesBegin)
	run(join)
	d.Do(mir.LanesEnd)
	d.Do(isa.SEndpgm)
	return d.Finish()
}

func TestVerify(t *testing.T) {
	for _, test := range []struct {
		want             string
		then, tail, join func(*diamond)
	}{
		{want: ""},
		{want: "%v2 does not dominate", join: func(d *diamond) { d.Def(mir.VGPR, 1, mir.Copy, d.inThen) }},
		{want: "defined twice", then: func(d *diamond) { d.Inst(mir.Copy, []mir.Operand{d.x}, mir.Imm(0)) }},
		{want: "outside the markers", tail: func(d *diamond) { d.Def(mir.VGPR, 1, mir.Copy, d.x) }},
		{want: "copied from a vector register", then: func(d *diamond) { d.Def(mir.SGPR, 1, mir.Copy, d.x) }},
		{want: "%v1 cannot be in the VGPRs", then: func(d *diamond) { d.Def(mir.SGPR, 1, isa.SAndB32, d.x, mir.Imm(1)) }},
		{want: "should have 2 dwords", then: func(d *diamond) { d.Def(mir.SGPR, 1, isa.VCmpLtF32, d.x, d.x) }},
		{want: "SCC has no value", then: func(d *diamond) { d.Def(mir.SGPR, 1, isa.SCselectB32, mir.Imm(0), mir.Imm(1)) }},
		{want: "chip lacks", then: func(d *diamond) { d.Def(mir.VGPR, 1, isa.VFmacF32, d.x, d.x, d.x) }},
		{want: "a phi follows", join: func(d *diamond) { d.Def(mir.VGPR, 1, mir.Phi, d.x, d.x) }},
		{want: "a terminator must end", then: func(d *diamond) { d.Do(mir.Jump) }},
		{want: "markers are out of order", then: func(d *diamond) { d.Do(mir.LanesBegin) }},
		{want: "critical edge", join: func(d *diamond) { d.Edge(0, 3, mir.LaneGraph) }},
		{want: "mixes classes", then: func(d *diamond) {
			d.Def(mir.VGPR, 1, isa.FlatLoadDword, d.Tuple(d.x, d.Def(mir.SGPR, 1, mir.Copy, mir.Imm(0))))
		}},
	} {
		var v mir.Verifier
		err := v.Verify(new(diamond).build(test.then, test.tail, test.join), chip.MustGCN("gfx900", ""))
		if test.want == "" && err != nil || test.want != "" && (!errors.Is(err, mir.ErrMalformed) || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestString(t *testing.T) {
	const want = `b1: wave [0] -> [3], lane [0] -> [3]
	lanes_begin
	%v2 = v_mul_f32 %v1, %v1
	%v3 = v_div_fmas_f32 -%v1, %v2, 0x0, {undef undef}@vcc
	lanes_end
	jump
`
	f := new(diamond).build(func(d *diamond) {
		undefined, negated := mir.Virtual(mir.Undefined, 1), d.x
		negated.Mods = isa.Neg
		d.Def(mir.VGPR, 1, isa.VDivFmasF32, negated, d.inThen, mir.Imm(0), d.Tuple(undefined, undefined).In(isa.VCC))
	}, nil, nil)
	if got := f.String(); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant a part\n%s", got, want)
	}
}
