package verify_test

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/verify"
	"github.com/wavec/wavec/lower"
)

// The readers' tests cover the faults that input can have. These are those that only a pass can make.
func TestFaultsOfPasses(t *testing.T) {
	const param, sum, jump, quotient = 1, 2, 3, 4
	for want, damage := range map[string]func(*ssa.Body){
		"":                           func(*ssa.Body) {},
		"was never filled":           func(f *ssa.Body) { f.NewBlock() },
		"its only terminator":        func(f *ssa.Body) { f.Blocks[0].End-- },
		"is in two blocks":           func(f *ssa.Body) { f.Blocks = append(f.Blocks, f.Blocks[1]) },
		"there is no block 9":        func(f *ssa.Body) { f.Succs(0)[0] = 9 },
		"the wrong number of blocks": func(f *ssa.Body) { f.Insts[jump].Aux = 0 },
		"operand 2 is not a value":   func(f *ssa.Body) { f.Args(sum)[1] = 0 },
		"does not dominate":          func(f *ssa.Body) { f.Args(sum)[0] = quotient },
		"add cannot take (i64, i64)": func(f *ssa.Body) { f.Insts[param].Type = ssa.I64 },
	} {
		read, err := lower.Parse("", []byte("define i32 @f(i32 %x) {\n%s = add i32 %x, %x\nbr label %b\nb:\n%q = udiv i32 %s, %x\nret i32 %q\n}"))
		if err != nil {
			t.Fatal(err)
		}
		m := (*ssa.Module)(read)
		f := &m.Symbols[0].Func.Body
		damage(f)
		var v verify.Verifier
		if err := v.Body(m, f); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if v.Legal(m, f) == nil {
			t.Errorf("%q: a division passed for legal", want)
		}
	}
}
