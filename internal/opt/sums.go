package opt

import "github.com/wavec/wavec/internal/ssa"

// The scalar unit works beside the vector unit, and a global access adds a
// 32-bit index to a scalar base for nothing. So the terms of a sum that are
// the same in all lanes are gathered, and the one that differs is added last.

// mixed splits a sum into a term that seems uniform and one that does not.
func (s *simplifier) mixed(v ssa.Value) (uniform, varying ssa.Value, ok bool) {
	if !s.is(v, ssa.Add) {
		return 0, 0, false
	}
	uniform, varying = s.F.Arg(v, 0), s.F.Arg(v, 1)
	if s.is(varying, ssa.Const) {
		return 0, 0, false
	}
	if s.SeemsUniform(varying) {
		uniform, varying = varying, uniform
	}
	return uniform, varying, s.SeemsUniform(uniform) && !s.SeemsUniform(varying)
}

// isIndex reports whether an i64, times a scale, could be the index of a global access.
func (s *simplifier) isIndex(v ssa.Value, scale uint64) bool {
	most := s.Known(v).Max()
	return s.w.target.Caps.Flat.Offsets && s.F.Type(v) == ssa.I64 && (most|scale)>>32 == 0 && most*scale>>32 == 0
}

// regroup returns the source instruction v, which is op of x and y, with its uniform terms gathered, or 0.
func (s *simplifier) regroup(v ssa.Value, op ssa.Op, x, y ssa.Value) ssa.Value {
	inAddress := s.marks[v]&outsideAddress == 0
	if n, ok := s.F.Const(y); ok {
		if op == ssa.Shl {
			n = 1 << (n % 64)
		}
		if uniform, varying, ok := s.mixed(x); ok && (op == ssa.Shl || op == ssa.Mul) && inAddress && s.isIndex(varying, n) {
			index := s.shorten(s.WithConst(ssa.Mul, s.Low(varying), n))
			return s.Binary(ssa.Add, s.Binary(op, uniform, y), s.Op(ssa.ZExt, ssa.I64, index))
		}
		return 0
	}
	for i := 0; i < 2 && op == ssa.Add; i++ {
		if uniform, varying, ok := s.mixed(x); ok && s.SeemsUniform(y) &&
			(s.sole(v, i) && s.InBlock(x) || inAddress && s.isIndex(varying, 1)) {
			return s.Binary(ssa.Add, s.Binary(ssa.Add, uniform, y), varying)
		}
		x, y = y, x
	}
	return 0
}
