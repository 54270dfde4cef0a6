package opt

import (
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// demands tells what the users of each value of legal form ask of it. One
// backward sweep finds it, since what flows round a loop is taken as wholly needed.
type demands struct {
	bits  []uint64 // that can affect a result
	roles []role
}

// role is a set of the ways in which a value is used.
type role uint8

const (
	inAddress  role = 1 << iota // as a term of an address, so a constant added to it can become an offset
	asSource                    // by float arithmetic, which negates for nothing
	otherwise                   // in any other way
	hasAltered                  // not a use: its new value may differ in the bits that are not demanded
)

const allBits = ^uint64(0)

func (d *demands) find(s *build.Source) {
	f := s.Src
	d.bits, d.roles = scratch.Zeroed(d.bits, len(f.Insts)), scratch.Zeroed(d.roles, len(f.Insts))
	for _, block := range s.Graph.Order {
		for v := f.Blocks[block].First; f.Insts[v].Op == ssa.Phi || f.Insts[v].Op.Is(ssa.Floating); v++ {
			if f.Insts[v].Op != ssa.Phi || !s.Live(v) {
				continue
			}
			for i, from := range f.EdgesOf(v) {
				if s.Graph.Index(from) >= s.Graph.Index(block) {
					d.ask(f.Arg(v, i), allBits, otherwise)
				}
			}
		}
	}
	for _, block := range slices.Backward(s.Graph.Order) {
		for v := f.Blocks[block].End - 1; v >= f.Blocks[block].First; v-- {
			if f.Insts[v].Count != 0 && s.Live(v) {
				d.pass(f, v)
			}
		}
	}
}

func (d *demands) ask(v ssa.Value, bits uint64, r role) {
	d.bits[v] |= bits
	d.roles[v] |= r
}

// only reports whether all the uses of v are in role r.
func (d *demands) only(v ssa.Value, r role) bool { return d.roles[v]&^hasAltered == r }

func isInteger(t ssa.Type) bool { return t == ssa.I32 || t == ssa.I64 || t == ssa.I16 }

// pass hands the demands on v to its operands.
func (d *demands) pass(f *ssa.Body, v ssa.Value) {
	in, args := &f.Insts[v], f.Args(v)
	r := otherwise
	switch in.Op {
	case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
		d.ask(args[0], allBits, inAddress)
		if args = args[1:]; in.Op == ssa.Store && in.Access().Bytes < 4 {
			d.ask(args[0], build.Mask(8*int(in.Access().Bytes)), otherwise)
			return
		}
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMad, ssa.FCmp, ssa.MinNum, ssa.MaxNum, ssa.FAbs, ssa.Floor, ssa.Ceil,
		ssa.FTrunc, ssa.RoundEven, ssa.Rcp, ssa.Rsq, ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.Fract, ssa.FPExt, ssa.FPTrunc,
		ssa.FPToSI, ssa.FPToUI, ssa.DivFmas, ssa.DivFixup, ssa.Ldexp:
		r = asSource
	default:
		if isInteger(in.Type) && d.passInteger(f, v) {
			return
		}
	}
	for _, a := range args {
		d.ask(a, allBits, r)
	}
}

func (d *demands) passInteger(f *ssa.Body, v ssa.Value) bool {
	in, args := &f.Insts[v], f.Args(v)
	width := in.Type.Bits()
	want, term := d.bits[v]&build.Mask(width), d.roles[v]
	below := build.Mask(bits.Len64(want)) // carries only move up
	c, isConst := f.Const(args[len(args)-1])
	if term != inAddress {
		term = otherwise
	}
	switch in.Op {
	case ssa.Add, ssa.Sub, ssa.Mul:
		if in.Op == ssa.Mul && !isConst {
			term = otherwise
		}
		d.ask(args[0], below, term)
		d.ask(args[1], below, term)
	case ssa.And, ssa.Or, ssa.Xor:
		d.ask(args[1], want, otherwise)
		if isConst && in.Op == ssa.And {
			want &= c
		}
		d.ask(args[0], want, otherwise)
	case ssa.Shl, ssa.LShr, ssa.AShr:
		if in.Op != ssa.Shl || !isConst {
			term = otherwise
		}
		d.ask(args[0], shiftDemand(in.Op, want, c%uint64(width), isConst, width), term)
		d.ask(args[1], uint64(width-1), otherwise)
	case ssa.ZExt, ssa.SExt, ssa.Trunc:
		if from := f.Type(args[0]).Bits(); in.Op == ssa.SExt && want>>from != 0 {
			want |= 1 << (from - 1)
		}
		d.ask(args[0], want, term)
	case ssa.Extract:
		if f.Type(args[0]) != ssa.I64 {
			return false
		}
		d.ask(args[0], want<<(32*in.Aux), otherwise)
	case ssa.Build:
		d.ask(args[0], want, otherwise)
		d.ask(args[1], want>>32, otherwise)
	case ssa.Select, ssa.Phi:
		for _, a := range args {
			d.ask(a, want|1, otherwise)
		}
	case ssa.FShr:
		d.ask(args[0], allBits, otherwise)
		d.ask(args[1], allBits, otherwise)
		d.ask(args[2], uint64(width-1), otherwise)
	default:
		return false
	}
	return true
}

func shiftDemand(op ssa.Op, want, n uint64, isConst bool, width int) uint64 {
	switch {
	case !isConst && op == ssa.Shl:
		return build.Mask(bits.Len64(want))
	case !isConst:
		return allBits
	case op == ssa.Shl:
		return want >> n
	case op == ssa.AShr && want>>(uint64(width)-n) != 0:
		return want<<n | 1<<(width-1)
	}
	return want << n
}
