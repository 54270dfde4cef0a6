package opt

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// gepOffset returns the bytes that the constant indices of a scalar GEP or
// PtrAdd add, and whether there are no others. It passes each other index to
// variable, with the bytes that it counts in.
func gepOffset(l *layout.Layout, f *ssa.Body, v ssa.Value, variable func(index ssa.Value, stride uint64)) (offset uint64, constant bool) {
	t := ssa.I8
	if f.Insts[v].Op == ssa.GEP {
		t = ssa.Type(f.Insts[v].Aux)
	}
	constant = true
	for i, index := range f.Args(v)[1:] {
		n, known := f.Const(index)
		stride := l.Size(t)
		if i > 0 && l.IsStruct(t) {
			t, stride = l.Member(t, n)
			offset += stride
			continue
		}
		if i > 0 {
			t, stride = l.Member(t, 1)
		}
		if known {
			offset += stride * uint64(build.Signed(n, f.Type(index).Bits()))
		} else if stride != 0 {
			constant = false
			variable(index, stride)
		}
	}
	return offset, constant
}
