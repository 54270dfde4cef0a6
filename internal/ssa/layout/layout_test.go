package layout

import (
	"testing"

	"github.com/wavec/wavec/internal/ssa"
)

func TestSizesAndOffsets(t *testing.T) {
	agg := ssa.AggregateType
	l := New(&ssa.Module{Aggregates: []ssa.Aggregate{
		{Fields: []ssa.Type{ssa.I8, agg(1), ssa.I16}},
		{Fields: []ssa.Type{ssa.Vector(ssa.F32, 3)}, Length: 2, Array: true},
		{Fields: []ssa.Type{ssa.I8, ssa.I64}, Packed: true},
		{Fields: []ssa.Type{agg(0)}, Length: 1 << 62, Array: true},
	}})
	for _, c := range []struct {
		t                  ssa.Type
		store, size, align uint64
	}{
		{ssa.I1, 1, 1, 1}, {ssa.Int(24), 3, 4, 4}, {ssa.Int(65), 9, 16, 8}, {ssa.Int(128), 16, 16, 8},
		{ssa.Vector(ssa.I1, 9), 2, 2, 2}, {ssa.Vector(ssa.I16, 3), 6, 8, 8},
		{ssa.Pointer(ssa.Local), 4, 4, 4}, {ssa.Pointer(ssa.BufferFat), 20, 32, 32},
		{agg(0), 64, 64, 16}, {agg(2), 9, 9, 1}, {agg(3), Huge, Huge, 16},
	} {
		if store, size, align := l.StoreSize(c.t), l.Size(c.t), l.Align(c.t); store != c.store || size != c.size || align != c.align {
			t.Errorf("%+v: got %d, %d, %d", c, store, size, align)
		}
	}
	if _, offset := l.Member(agg(0), 2); offset != 48 {
		t.Errorf("the last field is at %d, want 48", offset)
	}
}
