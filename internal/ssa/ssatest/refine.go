package ssatest

import (
	"fmt"
	"math/rand/v2"

	"github.com/wavec/wavec/internal/ssa"
)

// Refines checks on random parameters that after returns what before does,
// wherever that is not poison. Any NaN may stand for another. If visit is not
// nil, it sees the machine after each run of after.
func Refines(rng *rand.Rand, before, after *ssa.Body, visit func(*Machine) error) error {
	for range 6 {
		var m Machine
		for range NumParams {
			m.Params = append(m.Params, RandomBits(rng, choose(rng, ssa.I8, ssa.I32, ssa.I32, ssa.I64, ssa.F32, ssa.F64)))
		}
		want, err := m.Run(before)
		if err != nil {
			return err
		}
		got, err := m.Run(after)
		if err == nil && visit != nil {
			err = visit(&m)
		}
		if err != nil {
			return err
		}
		for i, v := range before.Args(before.Terminator(ssa.Entry)) {
			same := got[i].Bits == want[i].Bits || isNaN(before.Type(v), got[i].Bits) && isNaN(before.Type(v), want[i].Bits)
			if !want[i].Poison && (got[i].Poison || !same) {
				return fmt.Errorf("with parameters %#x, result %d is %+x, not %#x", m.Params, i, got[i].Bits, want[i].Bits)
			}
		}
	}
	return nil
}

func isNaN(t ssa.Type, bits uint64) bool {
	return t == ssa.F32 && uint32(bits)<<1 > 0xff<<24 || t == ssa.F64 && bits<<1 > 0x7ff<<53
}
