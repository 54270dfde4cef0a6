package late

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/assemble"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/code/codetest"
	"github.com/wavec/wavec/internal/gcn/isa"
)

func finish(t *testing.T, c *chip.GCN, p *code.Program, branchRange int) *assemble.Output {
	t.Helper()
	out, err := new(Finisher).Run(p, c, Options{BranchRange: branchRange})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestRelocationsCountFromTheProgramCounter(t *testing.T) {
	c := chip.MustGCN("gfx1201", "")
	p := codetest.Parse(t, c, "s_cbranch_scc0 b2\nb1:\naddress s4, 0\nb2:\ns_endpgm")
	p.Relocs = []code.Reloc{{Symbol: 3, Addend: 100}}
	out := finish(t, c, p, 0)
	want := []assemble.Reloc{{Offset: 16, Symbol: 3, Addend: 108}, {Offset: 24, Symbol: 3, Addend: 116, High: true}}
	if diff := cmp.Diff(want, out.Relocs); diff != "" {
		t.Error(diff)
	}
}

func skipOver(n int) string {
	return "s_cbranch_scc0 b2\nb1:\n" + strings.Repeat("v_mov_b32 v0, 0\n", n) + "b2:\ns_endpgm"
}

func TestBranchOffset3F(t *testing.T) {
	for name, want := range map[string]uint16{"gfx1010": 0x40, "gfx1030": 0x3f} {
		c := chip.MustGCN(name, "")
		out := finish(t, c, codetest.Parse(t, c, skipOver(0x3f)), 0)
		if got := binary.LittleEndian.Uint16(out.Code); got != want || len(out.Code) != 4*int(want+2) {
			t.Errorf("%s: offset %#x in %d bytes", name, got, len(out.Code))
		}
	}
}

// longTargets returns where each long branch leads, and checks that the branch around it lands just after it.
func longTargets(t *testing.T, set isa.Set, bytes []byte) (targets []int) {
	around := 0
	for pc, base, add := 0, 0, 0; pc < len(bytes); {
		var in isa.Inst
		size, err := set.Decode(bytes[pc:], &in)
		if err != nil {
			t.Fatal(err)
		}
		switch pc += size; in.Op {
		case isa.SCbranchScc0, isa.SCbranchScc1:
			around = pc + 4*int(int16(in.Imm))
		case isa.SGetpcB64:
			base, add = pc, 0
		case isa.SAddcU32:
			base += int(in.Src[1].Bits) << add
			add += 32
		case isa.SSetpcB64:
			if targets = append(targets, base); around != pc {
				t.Errorf("the branch around leads to %d, not %d", around, pc)
			}
		}
	}
	return targets
}

func TestLongBranches(t *testing.T) {
	for _, name := range []string{"gfx803", "gfx1010", "gfx1201"} {
		c := chip.MustGCN(name, "")
		p := codetest.Parse(t, c, strings.Replace(skipOver(20), "b2:", "s_cbranch_scc1 b1\nb2:", 1))
		p.LongBranch = isa.R(isa.SGPR(8), 2)
		out := finish(t, c, p, 32)
		exit := (len(out.Code) - 21*4) / 2
		if diff := cmp.Diff([]int{len(out.Code) - 4, exit}, longTargets(t, isa.For(c), out.Code)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOutOfReachNeedsRegisters(t *testing.T) {
	c := chip.MustGCN("gfx900", "")
	finish(t, c, codetest.Parse(t, c, skipOver(1<<15-1)), 0)
	if _, err := new(Finisher).Run(codetest.Parse(t, c, skipOver(1<<15)), c, Options{}); err == nil {
		t.Error("no error")
	}
}

func BenchmarkRun(b *testing.B) {
	body := strings.Repeat(`global_load_dword v1, v0, s[0:1]
		s_load_dword s4, s[2:3], 0
		v_add_f32 v2, v2, v3
		v_mul_f32 v3, v2, v3
		s_add_i32 s5, s5, 1
		v_fma_f32 v2, v1, v2, s4
		v_cmp_lt_f32_e64 s[6:7], v2, v3
		v_cndmask_b32 v2, v2, v3, s[6:7]
		v_xor_b32 v4, v2, v3
		v_lshlrev_b32 v0, 2, v4
	`, 10)
	for _, name := range []string{"gfx900", "gfx942", "gfx1100"} {
		b.Run(name, func(b *testing.B) {
			c, text := chip.MustGCN(name, ""), body+"b1:\n"+body+"s_cbranch_execnz b1\nb2:\n"+body+"s_endpgm"
			if c.WaveSize() == 32 {
				text = strings.ReplaceAll(text, "s[6:7]", "s6")
			}
			source := codetest.Parse(b, c, text)
			var f Finisher
			p := &code.Program{Kernel: true}
			b.ReportAllocs()
			for b.Loop() {
				p.Insts, p.Blocks = append(p.Insts[:0], source.Insts...), append(p.Blocks[:0], source.Blocks...)
				if _, err := f.Run(p, c, Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(source.Insts)), "ns/inst")
		})
	}
}
