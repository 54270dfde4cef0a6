package opt

import (
	"encoding/binary"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// Memory instructions add a constant for nothing, and accesses that differ only
// in it can share an address or merge. So each term of an address passes its
// constant on to its user. That is done where the term is defined, so no work
// moves into a loop.

// maxIndexOffset bounds a constant taken out of a 32-bit index. A larger one
// fits no offset field, and would cost a 64-bit sum.
const maxIndexOffset = 2048

// term is rest + constant, with the promises of that sum.
type term struct {
	rest     ssa.Value
	constant uint64
	flags    ssa.Flags
}

const noWrap = ssa.NUW | ssa.NSW

func (s *simplifier) term(v ssa.Value) term {
	if x, c, ok := s.MatchConst(v, ssa.Add); ok {
		flags, width := s.F.Insts[v].Flags, s.F.Type(v).Bits()
		if most := s.Known(x).Max(); most <= build.Mask(width)-c {
			flags |= ssa.NUW
		}
		if s.SignedWidth(x) < width && s.SignedWidth(s.F.Arg(v, 1)) < width {
			flags |= ssa.NSW
		}
		if flags&ssa.NSW != 0 && s.NonNegative(x) && c>>(width-1) == 0 {
			flags |= ssa.NUW
		}
		return term{x, c, flags}
	}
	if x, c, ok := s.MatchConst(v, ssa.Or); ok && (s.Known(x).Max()&c == 0 || s.F.Insts[v].Flags&ssa.Disjoint != 0) {
		return term{x, c, noWrap}
	}
	return term{v, 0, noWrap | ssa.InBounds}
}

// addressTerm returns in as a sum that ends with a constant, or 0 if it has none to move.
func (s *simplifier) addressTerm(in ssa.Inst, args []ssa.Value) ssa.Value {
	x := s.term(args[0])
	var y term
	if len(args) == 2 {
		y = s.term(args[1])
	}
	if x.constant|y.constant == 0 {
		return 0
	}
	// Only without unsigned wrapping does the rest lie between the base and the whole.
	flags := in.Flags & x.flags & ssa.NUW
	c, isConst := s.F.Const(args[len(args)-1])
	switch {
	case in.Op == ssa.Add && isConst:
		return s.Flagged(ssa.Add, flags|in.Flags&x.flags&ssa.InBounds, x.rest, x.constant+c)
	case in.Op == ssa.Add:
		if flags &= y.flags; flags != 0 {
			flags |= in.Flags & ssa.InBounds
		}
		in.Flags = flags
		return s.Flagged(ssa.Add, flags, s.Emit(in, x.rest, y.rest), x.constant+y.constant)
	case in.Op == ssa.Sub:
		return s.WithConst(ssa.Add, s.Binary(ssa.Sub, x.rest, y.rest), x.constant-y.constant)
	case in.Op == ssa.Shl && isConst:
		return s.Flagged(ssa.Add, flags, s.Flagged(ssa.Shl, flags, x.rest, c), x.constant<<(c%uint64(in.Type.Bits())))
	case in.Op == ssa.Mul && isConst:
		return s.Flagged(ssa.Add, flags, s.shorten(s.Flagged(ssa.Mul, flags, x.rest, c)), x.constant*c)
	case in.Op == ssa.ZExt || in.Op == ssa.SExt:
		return s.extendTerm(in, x)
	}
	return 0
}

func (s *simplifier) extendTerm(in ssa.Inst, x term) ssa.Value {
	c := build.Signed(x.constant, s.F.Type(x.rest).Bits())
	switch {
	case c < -maxIndexOffset || c > maxIndexOffset:
	case in.Op == ssa.ZExt && x.flags&ssa.NUW != 0 && c > 0:
		return s.Flagged(ssa.Add, noWrap, s.Op(ssa.ZExt, in.Type, x.rest), uint64(c))
	case x.flags&ssa.NSW != 0 && (in.Op == ssa.SExt || in.Flags&ssa.NonNeg != 0):
		return s.Flagged(ssa.Add, ssa.NSW, s.Op(ssa.SExt, in.Type, x.rest), uint64(c))
	}
	return 0
}

// access emits a memory operation, with all that is known of its address.
func (s *simplifier) access(in ssa.Inst, args []ssa.Value) ssa.Value {
	if t := s.term(args[0]); t.constant != 0 {
		if args[0] = s.Flagged(ssa.Add, t.flags, t.rest, t.constant); s.is(args[0], ssa.Add) {
			s.markOffset(args[0])
		}
	}
	a := in.Access()
	a.AlignLog2 = max(a.AlignLog2, uint8(min(4, s.Known(args[0]).TrailingZeros())))
	in.Aux = a.Aux()
	if in.Op == ssa.Load && build.IsPlain(&in) {
		if data := s.constantBytes(args[0], uint64(a.Bytes)); data != nil {
			return s.decode(&in, data)
		}
	}
	return s.Emit(in, args...)
}

// markOffset gives the last sum of an address the flags that the facts prove.
func (s *simplifier) markOffset(sum ssa.Value) {
	t := s.term(sum)
	if s.NonNegative(t.rest) {
		t.flags |= ssa.NonNeg
	}
	s.F.Insts[sum].Flags |= t.flags & (ssa.NUW | ssa.NonNeg)
}

var zeroBytes [64]byte

// constantBytes returns the bytes at an address, if they belong to a constant variable.
func (s *simplifier) constantBytes(address ssa.Value, size uint64) []byte {
	t := s.term(address)
	base := &s.F.Insts[t.rest]
	if base.Op != ssa.Addr {
		return nil
	}
	symbol, offset := ssa.Symbol(base.Aux), uint64(int64(base.Aux)>>32)+t.constant
	g, v := &s.w.plan.Module.Symbols[symbol], s.w.plan.VarOf(symbol)
	switch {
	case v == nil || !g.Var.Constant || !isFinal(g) || len(v.Relocs) > 0 || offset > v.Size || size > v.Size-offset:
		return nil
	case v.Data == nil:
		return zeroBytes[:size]
	}
	return v.Data[offset:][:size]
}

// decode returns the constant that a load gives for data.
func (s *simplifier) decode(load *ssa.Inst, data []byte) ssa.Value {
	var dwords [16]ssa.Value
	if len(data) < 4 {
		var padded [4]byte
		copy(padded[:], data)
		return narrowLoad(s.Builder, load, s.Const(ssa.I32, uint64(binary.LittleEndian.Uint32(padded[:]))), 0)
	}
	for i := range len(data) / 4 {
		dwords[i] = s.Const(ssa.I32, uint64(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return joinDwords(s.Builder, load.Type, dwords[:len(data)/4])
}
