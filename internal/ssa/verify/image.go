package verify

import "github.com/wavec/wavec/internal/ssa"

// fitsImage checks the operands of an image operation, and its result of type t.
func (c *Verifier) fitsImage(image ssa.Image, t ssa.Type, args []ssa.Value) bool {
	o := image.Operands()
	if len(args) != o.CachePolicy+1 {
		return false
	}
	for i, arg := range args {
		in, ok := &c.f.Insts[arg], false
		switch {
		case i < o.NumData:
			ok = isPlain(in.Type) && (t == ssa.Void || t == in.Type)
		case i == o.Resource:
			ok = in.Type == ssa.Vector(ssa.I32, 8) || in.Type == ssa.Vector(ssa.I32, 4)
		case i == o.Sampler:
			ok = in.Type == ssa.Vector(ssa.I32, 4)
		case i < o.Address || i > o.Resource:
			ok = in.Op == ssa.Const
		case i == o.Offset:
			ok = in.Type == ssa.I32
		case image.Samples():
			ok = in.Type == ssa.F32 || in.Type == ssa.F16
		default:
			ok = in.Type == ssa.I32 || in.Type == ssa.I16
		}
		if !ok {
			return false
		}
	}
	if t.Kind() == ssa.KindAggregate { // with the flag that says whether the fetch failed
		fields := c.m.Aggregates[t.Index()].Fields
		return len(fields) == 2 && isPlain(fields[0]) && fields[1] == ssa.I32
	}
	return (t == ssa.Void) == (image.Intrinsic == ssa.IntrImageStore) && t.Lanes() <= 4
}
