package finish

import (
	"fmt"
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
			f.Add(vir.Inst{Kind: alu, Op: isa.Nop, Flags: vir.EndsBundle}, make([]vir.Operand, 1))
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
