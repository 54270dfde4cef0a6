package finish

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/r600/vir/virtest"
)

func TestBrackets(t *testing.T) {
	const alu = vir.ALU
	for _, c := range []struct {
		chip  string
		kinds []vir.Kind
		want  string
	}{
		{"cypress", []vir.Kind{alu, vir.If, alu, vir.Else, alu, vir.EndIf}, "ALU_PUSH_BEFORE JUMP@3 ALU ELSE@5-1 ALU_POP_AFTER NOP"},
		// The inner jump lands after the clause that pops, so the outer pop cannot join that.
		{"cypress", []vir.Kind{alu, vir.If, alu, vir.If, alu, vir.EndIf, vir.EndIf}, "ALU_PUSH_BEFORE JUMP@6-1 ALU_PUSH_BEFORE JUMP@5-1 ALU_POP_AFTER POP@6-1 NOP"},
		{"cayman", []vir.Kind{vir.Loop, vir.Loop, alu, vir.Break, vir.EndLoop, vir.EndLoop},
			"LOOP_START_DX10@9 LOOP_START_DX10@8 PUSH@3 ALU JUMP@7-1 LOOP_BREAK@7 POP@7-1 END_LOOP@2 END_LOOP@1 CF_END"},
	} {
		f := virtest.New()
		f.Locks = make([][2]isa.Lock, 1)
		for _, kind := range c.kinds {
			if kind != alu {
				f.Mark(kind)
				continue
			}
			f.Mark(vir.Clause)
			f.Add(vir.Inst{Kind: alu, Op: isa.Nop, Flags: vir.EndsBundle | vir.EndsClause}, make([]vir.Operand, 1)) // which takes no predicate
		}
		var p Pass
		p.Run(&f.Func, virtest.Set(c.chip), false)
		var got []string
		for _, cf := range p.Program.Flow {
			text := cf.Op.String()
			if cf.Op.Kind() == isa.Branch {
				text += strings.TrimSuffix(fmt.Sprintf("@%d-%d", cf.Target, cf.PopCount), "-0")
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != c.want || p.StackSize == 0 {
			t.Errorf("got  %s with a stack of %d\nwant %s", strings.Join(got, " "), p.StackSize, c.want)
		}
	}
}

func TestPredication(t *testing.T) {
	constant := func(bank uint8) vir.Operand { return vir.Operand{Where: vir.Cached, Bank: bank} }
	for name, c := range map[string]struct {
		before, arm int // bundles
		op          isa.Op
		src         vir.Operand
		predicated  bool
	}{
		"short":            {0, 2, isa.Mov, constant(0), true},
		"longest":          {0, mostPredicated - 1, isa.Mov, constant(1), true},
		"too long":         {0, mostPredicated, isa.Mov, constant(0), false},
		"a third lock":     {0, 1, isa.Mov, constant(2), false},
		"a full clause":    {isa.MaxALUSlots - 2, 1, isa.Mov, constant(0), false},
		"address register": {0, 1, isa.MovAInt, constant(0), false},
	} {
		f, set := virtest.New(), virtest.Set("cypress")
		clause := func(op isa.Op, src vir.Operand, n int) {
			f.Add(vir.Inst{Kind: vir.Clause, Detail: int32(len(f.Locks))}, nil)
			f.Locks = append(f.Locks, [2]isa.Lock{vir.LockOf(src)})
			for range n {
				f.Add(vir.Inst{Kind: vir.ALU, Op: op, Flags: vir.EndsBundle}, make([]vir.Operand, 1), src)
			}
		}
		clause(isa.Mov, constant(0), c.before)
		f.Add(vir.Inst{Kind: vir.ALU, Op: isa.PredSetEInt, Flags: vir.EndsBundle | vir.Predicate}, make([]vir.Operand, 1), constant(0), vir.Bits(0))
		f.Mark(vir.If)
		clause(c.op, c.src, c.arm)
		f.Mark(vir.Else)
		clause(isa.Mov, constant(1), 1)
		f.Mark(vir.EndIf)
		var p Pass
		p.Run(&f.Func, set, false)
		if err := set.Check(&p.Program); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		b := p.Program.Bundles[c.before:]
		got := [...]bool{p.StackSize == 0, len(p.Program.Flow) == 2, !b[0].Slots[0].UpdateExec, b[1].Slots[0].Pred == isa.IfSet, b[len(b)-1].Slots[0].Pred == isa.IfClear}
		if slices.Contains(got[:], !c.predicated) {
			t.Errorf("%s: %v, want all %v", name, got, c.predicated)
		}
	}
}
