package isa_test

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/isa/isatest"
)

var (
	reg = isatest.T
	op  = isatest.Op
)

// pixelShader is one shader as llc 22 encodes it for three families.
var pixelShader = map[string]string{
	"r600": "0600000000008080 08000000000004a0 03000000ff7f8090 000000c088062094 0000000000002080 0000000000000000" +
		"1004000000100dd0418c826800000000 0124808010022060 f8c09f81002d2060",
	"rv770": "0600000000008080 08000000000004a0 03000000ff7f8090 000000c088062094 0000000000002080 0000000000000000" +
		"1004000000100dd0418c826800000000 0124808010012060 f8c09f8180162060",
	"cypress": "0600000000004080 08000000000004a0 03000000ff7f4090 000000c088062095 0000000000002080 0000000000000000" +
		"1004000000100dd0418c826800000000 0124808010012060 f8c09f8180162060",
}

func TestDecodePrintEncode(t *testing.T) {
	const want = `   0	TEX
		TEX_SAMPLE T0.XYZW, T0.XYZW RID:4 SID:5 CT:NUNN OFFSET:1,2,3
   1	ALU
		w: MUL_IEEE * T1.W, T1.Y, T1.Y
		w: KILLGT * T1.W (MASKED), 0.0, PV.W
   2	MEM_STREAM0_BUF1 3, T0.XYZ
   3	EXPORT_DONE PIXEL 0, T0.XYZW END
   4	NOP END
   5	NOP
`
	for processor, words := range pixelShader {
		set := isatest.New(processor).Set
		code, _ := hex.DecodeString(strings.ReplaceAll(words, " ", ""))
		p, err := set.Decode(code)
		if err != nil {
			t.Fatal(processor, err)
		}
		if got := string(set.AppendText(nil, p, nil)); got != want {
			t.Errorf("%s:\n%s", processor, got)
		}
		if again, err := set.Append(nil, p); err != nil || !bytes.Equal(again, code) || set.Check(p) != nil {
			t.Errorf("%s: encoded as %x: %v", processor, again, err)
		}
	}
}

// Every operation of every chip has an encoding of its own.
func TestEveryOperation(t *testing.T) {
	for _, processor := range []string{"r600", "rv770", "cedar", "cypress", "cayman"} {
		for o := isa.Op(1); o < isa.NumOps; o++ {
			b := isatest.New(processor)
			in := op(o, reg(0, isa.Y), []isa.Src{reg(3, isa.W), {Sel: isa.Literal, Chan: isa.Z}, reg(127, isa.X)}[:o.Info().Sources]...)
			b.Serial(isa.RunALU, in)
			code, err := b.Set.Append(nil, &b.Program)
			if (err == nil) != b.Set.Has(o) {
				t.Errorf("%s: %v: %v", processor, o, err)
			}
			if err != nil {
				continue
			}
			if p, err := b.Set.Decode(code); err != nil || p.Bundles[0] != b.Bundles[0] {
				t.Errorf("%s: %v decodes as %+v: %v", processor, o, p, err)
			}
		}
	}
}

func TestDecodeSurvivesDamage(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	set, refused := isatest.New("cypress").Set, 0
	for range 5000 {
		code, _ := hex.DecodeString(strings.ReplaceAll(pixelShader["cypress"], " ", ""))
		for range 1 + r.IntN(4) {
			code[r.IntN(len(code))] ^= 1 << r.IntN(8)
		}
		if p, err := set.Decode(code[:len(code)-r.IntN(2)*r.IntN(len(code))]); err != nil || set.Check(p) != nil {
			refused++
		} else if len(set.AppendText(nil, p, nil)) == 0 {
			t.Error("no text")
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}

func TestRules(t *testing.T) {
	x, y, one := reg(1, isa.X), reg(1, isa.Y), isa.Src{Sel: isa.One}
	relative := isa.Src{Sel: 2, Rel: true}
	cached := func(n isa.Sel) isa.Src { return isa.Src{Sel: isa.KC0 + n} }
	for _, test := range []struct {
		processor, want string
		bundles         [][]isa.ALU
	}{
		{"cypress", "", [][]isa.ALU{{op(isa.Add, x, x, y), op(isa.Add, y, x, y), op(isa.Sin, reg(2, isa.X), one)}}},
		{"cypress", "no read port", [][]isa.ALU{{op(isa.Mov, x, reg(2, isa.X)), op(isa.Mov, y, reg(3, isa.X))}}},
		{"cypress", "no read port", [][]isa.ALU{{op(isa.Mov, x, one), op(isa.CndE, reg(2, isa.X), one, one, one)}}},
		{"cypress", "too many cached", [][]isa.ALU{{op(isa.MulAdd, x, cached(0), cached(1), cached(2))}}},
		{"r600", "", [][]isa.ALU{{op(isa.MulAdd, x, cached(0), cached(1), cached(2))}}},
		{"cypress", "not locked", [][]isa.ALU{{op(isa.Mov, x, cached(16))}}},
		{"cypress", "twice", [][]isa.ALU{{op(isa.Mov, x, one), op(isa.Mov, x, one)}}},
		{"cypress", "cannot run", [][]isa.ALU{{op(isa.Mov, x, one), op(isa.BitCount, reg(2, isa.X), one)}}},
		{"cayman", "first 3 slots", [][]isa.ALU{{op(isa.Sin, x, one)}}},
		{"cypress", "did not make", [][]isa.ALU{{op(isa.Mov, x, one)}, {op(isa.Mov, x, isa.Src{Sel: isa.PS})}}},
		{"cypress", "has not set", [][]isa.ALU{{op(isa.Mov, x, relative)}}},
		{"cypress", "uses it again", [][]isa.ALU{{op(isa.MovAInt, x, y), op(isa.Mov, y, relative)}}},
		{"cypress", "leaves values", [][]isa.ALU{{op(isa.LDSRead, reg(0, isa.X), x)}}},
		{"cypress", "empty LDS output queue", [][]isa.ALU{{op(isa.Mov, x, isa.Src{Sel: isa.QueuePop})}}},
		{"cypress", "129 words", slices.Repeat([][]isa.ALU{{op(isa.Mov, x, y)}}, 129)},
	} {
		b := isatest.New(test.processor)
		var bundles []isa.Bundle
		for _, list := range test.bundles {
			bundles = append(bundles, b.Bundle(list...))
		}
		b.Clause(isa.RunALU, bundles...)
		b.End()
		if err := b.Set.Check(&b.Program); (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestFetchRules(t *testing.T) {
	for want, sources := range map[string][]uint8{"cannot have 9": make([]uint8, 9), "from an earlier one": {0, 1}} {
		b := isatest.New("r600")
		var list []isa.Fetch
		for _, src := range sources {
			list = append(list, b.Set.Load(1, src, isa.X, 0, isa.Format32, 1, [4]isa.Chan{}))
		}
		b.Fetch(list...)
		if err := b.Set.Check(&b.Program); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Three registers of one channel can be read in three cycles, and four cannot.
func TestChooseSwizzles(t *testing.T) {
	b := isatest.New("cypress")
	var list []isa.ALU
	for c := isa.X; c <= isa.W; c++ {
		list = append(list, op(isa.Mov, reg(0, c), reg(int(c), isa.Z)))
		bundle := b.Bundle(list...)
		if fits := b.Set.ChooseSwizzles(&bundle); fits != (c < isa.W) || fits && b.Set.CheckBundle(&bundle) != nil {
			t.Errorf("%d reads fit: %v", len(list), fits)
		}
	}
}
