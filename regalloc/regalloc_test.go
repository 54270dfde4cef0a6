package regalloc

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/mir/mirtest"
	"github.com/wavec/wavec/internal/testhook"
)

var update = flag.Bool("update", false, "rewrite the expected outputs")

// begin starts a kernel, and returns its work-item ID.
func begin() (*mirtest.Builder, mir.Operand) {
	b := mirtest.New(true)
	id := b.F.NewRegs(mir.VGPR, 1)
	b.F.Preloads = []mir.Preloaded{{Preload: abi.WorkItemIDX, Value: id}}
	b.Inst(mir.Entry, []mir.Operand{id})
	b.Do(mir.LanesBegin)
	return b, id
}

func end(b *mirtest.Builder, last isa.Op) {
	b.Do(mir.LanesEnd)
	b.Do(last)
}

// tuples needs no copy if its values are born in place, and has short forms if it gets VCC and the addend's register.
func tuples() *mir.Func {
	b, id := begin()
	var data [4]mir.Operand
	for _, i := range [...]int{2, 0, 3, 1} {
		data[i] = b.Def(mir.VGPR, 1, isa.VMulF32, mir.Imm(uint32(i)), id)
	}
	sum := b.Def(mir.VGPR, 1, isa.VFmaF32, id, data[0], b.Def(mir.VGPR, 1, isa.VAddF32, id, id))
	hi := b.Def(mir.VGPR, 1, isa.VCndmaskB32, id, sum, b.Def(mir.SGPR, 2, isa.VCmpLtF32, id, sum))
	b.Do(isa.FlatStoreDwordx4, b.Tuple(b.Def(mir.VGPR, 1, mir.Copy, mir.Imm(0)), hi), b.Tuple(data[:]...))
	end(b, isa.SEndpgm)
	return b.Finish()
}

// guardedLoop has a sum that passes through two phis, which must share a register for the loop to have no copy.
func guardedLoop() *mir.Func {
	b, id := begin()
	pass := func(from mir.BlockID) {
		b.Edge(from, b.Block())
		b.Do(mir.LanesBegin)
		end(b, mir.Jump)
	}
	b.Do(isa.SCmpEqU32, mir.Imm(0), mir.Imm(1))
	end(b, isa.SCbranchScc1)
	pass(0)
	pass(0)
	b.Edge(2, b.Block())
	next := b.F.NewRegs(mir.VGPR, 1)
	sum := b.Def(mir.VGPR, 1, mir.Phi, mir.Imm(1), next)
	b.Do(mir.LanesBegin)
	b.Inst(isa.VAddF32, []mir.Operand{next}, b.Def(mir.VGPR, 1, isa.VMulF32, sum, id), id)
	b.Do(isa.SCmpEqU32, mir.Imm(0), mir.Imm(1))
	end(b, isa.SCbranchScc1)
	pass(3)
	pass(3)
	b.Edge(5, 3)
	b.Edge(1, b.Block())
	b.Edge(4, 6)
	result := b.Def(mir.VGPR, 1, mir.Phi, mir.Imm(0), next)
	b.Do(mir.LanesBegin)
	b.Do(isa.DsWriteB32, id, result)
	end(b, isa.SEndpgm)
	b.F.Blocks[3].LoopDepth, b.F.Blocks[5].LoopDepth = 1, 1
	return b.Finish()
}

// assembly destroys the register of a live value, and has a tied source that lives on.
func assembly() *mir.Func {
	b, id := begin()
	b.F.Asms = []mir.InlineAsm{{Clobbers: []isa.Operand{isa.R(isa.VGPR0, 2)}}}
	tied := id
	tied.Constraint = mir.Tied
	b.Do(isa.DsWriteB32, id, b.Def(mir.VGPR, 1, mir.Asm, tied))
	end(b, isa.SEndpgm)
	return b.Finish()
}

func TestExamples(t *testing.T) {
	c := chip.MustGCN("gfx942", "")
	for name, f := range map[string]*mir.Func{"tuples": tuples(), "guarded_loop": guardedLoop(), "assembly": assembly()} {
		if err := new(mir.Verifier).Verify(f, c); err != nil {
			t.Fatal(name, err)
		}
		var text strings.Builder
		var p code.Program
		_, err := new(Allocator).Allocate(&p, f, c, &Options{
			Switches: testhook.Switches{Verify: true, Dump: &text},
			ExpandAsm: func(out []isa.Inst, _ *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error) {
				return append(out, isa.Inst{Op: isa.VNotB32, Dst: [2]isa.Operand{operands[0]}, Src: [4]isa.Operand{operands[1]}}), nil
			},
		})
		if err != nil {
			t.Fatal(name, err)
		}
		got, file := text.String()+"\n"+p.Print(isa.For(c)), filepath.Join("testdata", name+".txt")
		if *update {
			err = os.WriteFile(file, []byte(got), 0o644)
		}
		want, readErr := os.ReadFile(file)
		if diff := cmp.Diff(string(want), got); diff != "" || err != nil || readErr != nil {
			t.Errorf("%s: %v, %v (-want +got):\n%s", name, err, readErr, diff)
		}
	}
}

// The store of tuples takes six VGPRs, so six are enough and five are not.
func TestLeastBudget(t *testing.T) {
	c := chip.MustGCN("gfx1030", "+wavefrontsize64")
	opts := Options{VGPRs: 6, Switches: testhook.Switches{Verify: true}}
	if report, err := new(Allocator).Allocate(new(code.Program), tuples(), c, &opts); err != nil || report.VGPRs != 6 {
		t.Errorf("%+v: %v", report, err)
	}
	opts.VGPRs--
	_, err := new(Allocator).Allocate(new(code.Program), tuples(), c, &opts)
	if _, ok := errors.AsType[*BudgetError](err); !ok || !strings.Contains(err.Error(), "too few VGPRs for flat_store_dwordx4") {
		t.Errorf("got %v", err)
	}
}
