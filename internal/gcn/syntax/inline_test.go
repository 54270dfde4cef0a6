package syntax_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/syntax"
)

var gfx900 = isa.For(chip.MustGCN("gfx900", ""))

func TestInline(t *testing.T) {
	block, err := syntax.Inline(gfx900, `
again:	s_mov_b32 s0, size  ; known only below
	s_cbranch_scc0 done
	.long 0xbf800003
	s_branch again
done:	size = done - again`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i := range block.Insts {
		got = append(got, string(gfx900.AppendText(nil, &block.Insts[i])))
	}
	want := []string{"s_mov_b32 s0, lit(0x14)", "s_cbranch_scc0 2", "s_nop 3", "s_branch -5"}
	if diff := cmp.Diff(want, got) + cmp.Diff([]int{-1, 4, -1, 0}, block.Targets); diff != "" {
		t.Error(diff)
	}
}

func TestInlineErrors(t *testing.T) {
	for text, want := range map[string]string{
		"s_mov_b32 s0, outside": `1:15: "outside" is not defined`,
		"s_nop 0\n s_branch 5":  "2:2: the branch does not go to an instruction",
		".long 0xd1cb0000":      "do not make whole instructions",
		".data":                 "1:1: inline assembly cannot have the directive .data",
	} {
		if _, err := syntax.Inline(gfx900, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
