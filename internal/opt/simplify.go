package opt

import (
	"math/bits"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// simplifier cleans up after legalisation. On top of the Builder's rules it has
// those that need to know a value's users: it drops work on bits that nobody
// needs, merges accesses, moves work out of loops, flattens short branches, and
// joins operations into the ones that GPUs have. All of it is decided on the
// source and done in one rewrite.
type simplifier struct {
	*build.Rewriter
	demands
	merger
	loops
	w *Workspace

	inductions []induction // the first is a placeholder
	whole      []ssa.Value // that induction variables are made from, so all their bits count
	packet     [8]byte
	guard      guard
	operands   []ssa.Value
}

func (w *Workspace) simplify() error {
	s, source := &w.simplifier, w.analyse()
	s.w, s.inductions, s.whole = w, append(s.inductions[:0], induction{}), s.whole[:0]
	if s.findLoops(&source.Graph, len(w.body.Blocks)) {
		s.hoist(source)
		s.findInductions()
	}
	s.findDemands(source, s.whole)
	s.findGroups(source, &w.target.Caps)
	s.Rewriter, s.guard = w.rewrite(), guard{}
	for v := s.Next(); v != 0; v = s.Next() {
		switch op := s.Src.Insts[v].Op; {
		case op == ssa.Phi:
			s.phi(v)
		case op.Is(ssa.Terminates):
			if s.beforeTerminator(); op == ssa.Branch {
				s.branch(v)
			} else {
				s.Copy(v)
			}
		case s.Get(v) != 0: // it was hoisted, or has become an induction variable
		case op.Is(ssa.Floating), op == ssa.Call, op == ssa.InlineAsm:
			s.Copy(v)
		default:
			s.Set(v, s.instruction(v))
		}
	}
	s.closeInductions()
	s.Finish()
	return nil
}

func (s *simplifier) phi(v ssa.Value) {
	if s.openInductions(); s.Get(v) == 0 {
		s.Copy(v)
	}
	if t := s.Src.Type(v); isInteger(t) && ^s.bits[v]&build.Mask(t.Bits()) != 0 {
		s.marks[v] |= altered
	}
}

func (s *simplifier) instruction(v ssa.Value) ssa.Value {
	in, args := s.Src.Insts[v], s.Args(v)
	switch {
	case in.Op == ssa.Load || in.Op == ssa.Store:
		if s.place[v] != 0 {
			return s.merged(v)
		}
		return s.access(in, args...)
	case isInteger(in.Type) && len(args) > 0:
		return s.integer(v, in, args)
	case in.Type.IsFloat():
		if out := s.float(v, in, args); out != 0 {
			return out
		}
	case in.Op == ssa.Xor && in.Type == ssa.I1:
		if x := s.F.Insts[args[0]]; (x.Op == ssa.ICmp || x.Op == ssa.FCmp) && args[1] == s.Bool(true) && s.sole(v, 0) {
			x.Aux = uint64(x.Pred().Inverse())
			return s.Emit(x, s.F.Args(args[0])...)
		}
	}
	return s.Emit(in, args...)
}

// sole reports whether the source instruction v is the only user of its operand i.
func (s *simplifier) sole(v ssa.Value, i int) bool { return s.Uses(s.Src.Arg(v, i)) == 1 }

func (s *simplifier) is(v ssa.Value, op ssa.Op) bool { return s.F.Insts[v].Op == op }

func (s *simplifier) integer(v ssa.Value, in ssa.Inst, args []ssa.Value) ssa.Value {
	all := build.Mask(in.Type.Bits())
	want, differs := s.bits[v]&all, false
	for _, a := range s.Src.Args(v) {
		differs = differs || s.marks[a]&altered != 0
	}
	if differs {
		in.Flags &^= build.WrapFlags
	}
	if want != all {
		out := s.partly(v, in, args, want)
		if out != 0 || differs {
			s.marks[v] |= altered
		}
		if out != 0 {
			return out
		}
	}
	if in.Op == ssa.Add || in.Op == ssa.Shl || in.Op == ssa.Mul {
		if out := s.regroup(v, in.Op, args[0], args[1]); out != 0 {
			return out
		}
	}
	if in.Op == ssa.Or && in.Type == ssa.I32 && s.w.target.Caps.Perm {
		if out := s.permute(v); out != 0 {
			if want != all {
				s.marks[v] |= altered
			}
			return out
		}
	}
	if in.Type == ssa.I32 && len(args) == 2 {
		if out := s.combine(v, in.Op, args[0], args[1]); out != 0 {
			return out
		}
	}
	return s.shorten(s.Emit(in, args...))
}

// partly returns a simpler value that agrees with in on the wanted bits, or 0.
func (s *simplifier) partly(v ssa.Value, in ssa.Inst, args []ssa.Value, want uint64) ssa.Value {
	if in.Type == ssa.I64 && want>>32 == 0 {
		return s.lowHalf(v, in, args)
	}
	if len(args) != 2 {
		return 0
	}
	x, kx, ky := args[0], s.Known(args[0]), s.Known(args[1])
	switch in.Op {
	case ssa.And:
		if want&kx.Max()&^ky.One == 0 {
			return x
		}
	case ssa.Or, ssa.Xor, ssa.Add:
		if in.Op == ssa.Add {
			want = build.Mask(bits.Len64(want))
		}
		if want&ky.Max() == 0 {
			return x
		}
		if want&kx.Max() == 0 {
			return args[1]
		}
	case ssa.AShr, ssa.LShr:
		n, ok := s.F.Const(args[1])
		if !ok || want&^build.Mask(in.Type.Bits()-int(n%uint64(in.Type.Bits()))) != 0 {
			break
		}
		if inner, n0, ok := s.MatchConst(x, ssa.Shl); ok && n0 == n {
			return inner
		}
		return s.Binary(ssa.LShr, x, args[1])
	}
	return 0
}

// lowHalf does in 32 bits an i64 operation whose upper half nobody needs.
func (s *simplifier) lowHalf(v ssa.Value, in ssa.Inst, args []ssa.Value) ssa.Value {
	var low ssa.Value
	switch in.Op {
	case ssa.Add, ssa.Sub, ssa.Mul:
		x, y := s.Low(args[0]), s.Low(args[1])
		if low = s.regroup(v, in.Op, x, y); low == 0 {
			low = s.shorten(s.Binary(in.Op, x, y))
		}
	case ssa.Select:
		low = s.Select(args[0], s.Low(args[1]), s.Low(args[2]))
	case ssa.Shl, ssa.LShr, ssa.AShr:
		switch {
		case s.Known(args[1]).Max() >= 32:
			return 0
		case in.Op == ssa.Shl:
			low = s.Binary(in.Op, s.Low(args[0]), args[1])
		default:
			low = s.Op(ssa.FShr, ssa.I32, s.High(args[0]), s.Low(args[0]), args[1])
		}
	default:
		return 0
	}
	return s.Op(ssa.ZExt, ssa.I64, low)
}

// shorten turns a product of 24-bit numbers into the multiplication that runs at
// full rate. Exact says that the operands have no more bits than it reads.
func (s *simplifier) shorten(v ssa.Value) ssa.Value {
	if in := &s.F.Insts[v]; in.Op != ssa.Mul || in.Type != ssa.I32 {
		return v
	}
	x, y := s.F.Arg(v, 0), s.F.Arg(v, 1)
	switch {
	case max(s.Known(x).Width(), s.Known(y).Width()) <= 24:
		return s.Emit(ssa.Inst{Op: ssa.MulU24, Type: ssa.I32, Flags: ssa.Exact}, x, y)
	case max(s.SignedWidth(x), s.SignedWidth(y)) <= 24:
		return s.Emit(ssa.Inst{Op: ssa.MulI24, Type: ssa.I32, Flags: ssa.Exact}, x, y)
	}
	return v
}

// combine finds bit fields and funnel shifts in an operation on i32 and its operands.
func (s *simplifier) combine(v ssa.Value, op ssa.Op, x, y ssa.Value) ssa.Value {
	c, isConst := s.F.Const(y)
	switch {
	case op == ssa.Or || op == ssa.Xor || op == ssa.Add:
		if s.is(x, ssa.LShr) {
			x, y = y, x
		}
		high, left, isLeft := s.MatchConst(x, ssa.Shl)
		low, right, isRight := s.MatchConst(y, ssa.LShr)
		if isLeft && isRight && left+right == 32 {
			return s.Op(ssa.FShr, ssa.I32, high, low, s.F.Arg(y, 1))
		}
	case !isConst || c == 0:
	case op == ssa.And && c&(c+1) == 0 && s.Known(x).Max()&^c != 0:
		for _, shift := range [...]ssa.Op{ssa.LShr, ssa.AShr} {
			if whole, n, ok := s.MatchConst(x, shift); ok && n+uint64(bits.Len64(c)) < 32 {
				return s.field(ssa.UBfe, whole, n, uint64(bits.Len64(c)))
			}
		}
	case (op == ssa.LShr || op == ssa.AShr) && c < 32 && s.sole(v, 0):
		if whole, n, ok := s.MatchConst(x, ssa.Shl); ok && n <= c {
			return s.shiftPair(op, whole, n, c)
		}
		if whole, mask, ok := s.MatchConst(x, ssa.And); ok && mask>>31 == 0 && mask>>c != 0 && mask>>c&(mask>>c+1) == 0 {
			return s.field(ssa.UBfe, whole, c, uint64(bits.Len64(mask>>c)))
		}
	}
	return 0
}

// shiftPair gives whole << left >> right as a bit field, unless it is simpler still.
func (s *simplifier) shiftPair(op ssa.Op, whole ssa.Value, left, right uint64) ssa.Value {
	switch {
	case op == ssa.AShr && uint64(s.SignedWidth(whole))+left > 32:
		return s.field(ssa.SBfe, whole, right-left, 32-right)
	case op == ssa.LShr && left < right && uint64(s.Known(whole).Width())+left > 32:
		return s.field(ssa.UBfe, whole, right-left, 32-right)
	}
	return 0
}

func (s *simplifier) field(op ssa.Op, whole ssa.Value, offset, width uint64) ssa.Value {
	return s.Op(op, ssa.I32, whole, s.Const(ssa.I32, offset), s.Const(ssa.I32, width))
}
