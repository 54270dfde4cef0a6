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
	marks []mark
}

type mark uint8

const (
	needsBits      mark = 1 << iota // a float has a user that cannot negate it for nothing
	outsideAddress                  // it has a use other than as a term of an address
	altered                         // its new value may differ in the bits that are not demanded
)

const allBits = ^uint64(0)

func (d *demands) findDemands(s *build.Source, whole []ssa.Value) {
	f := s.Src
	d.bits, d.marks = scratch.Zeroed(d.bits, len(f.Insts)), scratch.Zeroed(d.marks, len(f.Insts))
	for _, v := range whole {
		d.bits[v] = allBits
	}
	for _, block := range s.Graph.Order {
		for v := f.Blocks[block].First; f.Insts[v].Op == ssa.Phi || f.Insts[v].Op.Is(ssa.Floating); v++ {
			if f.Insts[v].Op != ssa.Phi || !s.Live(v) {
				continue
			}
			for i, from := range f.EdgesOf(v) {
				if s.Graph.Index(from) >= s.Graph.Index(block) {
					d.bits[f.Arg(v, i)] |= allBits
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

func isInteger(t ssa.Type) bool { return t == ssa.I32 || t == ssa.I64 || t == ssa.I16 }

// pass hands the demands on v to its operands.
func (d *demands) pass(f *ssa.Body, v ssa.Value) {
	in, args := &f.Insts[v], f.Args(v)
	d.markAddressTerms(in, v, args)
	uses := needsBits
	switch in.Op {
	case ssa.Store:
		if bytes := int(in.Access().Bytes); bytes < 4 {
			d.bits[args[1]] |= build.Mask(8 * bytes)
			args = args[:1]
		}
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMad, ssa.FCmp, ssa.MinNum, ssa.MaxNum, ssa.FAbs, ssa.Floor, ssa.Ceil,
		ssa.FTrunc, ssa.RoundEven, ssa.Rcp, ssa.Rsq, ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.Fract, ssa.FPExt, ssa.FPTrunc,
		ssa.FPToSI, ssa.FPToUI, ssa.DivFmas, ssa.DivFixup, ssa.Ldexp:
		uses = 0
	default:
		if isInteger(in.Type) && d.passInteger(f, v) {
			return
		}
	}
	for _, a := range args {
		d.bits[a] = allBits
		d.marks[a] |= uses
	}
}

func (d *demands) markAddressTerms(in *ssa.Inst, v ssa.Value, args []ssa.Value) {
	switch in.Op {
	case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
		args = args[1:]
	case ssa.Add, ssa.Shl, ssa.Mul:
		if d.marks[v]&outsideAddress == 0 {
			return
		}
	}
	for _, a := range args {
		d.marks[a] |= outsideAddress
	}
}

func (d *demands) passInteger(f *ssa.Body, v ssa.Value) bool {
	in, args := &f.Insts[v], f.Args(v)
	width := in.Type.Bits()
	want := d.bits[v] & build.Mask(width)
	below := build.Mask(bits.Len64(want)) // carries only move up
	c, isConst := f.Const(args[len(args)-1])
	switch in.Op {
	case ssa.Add, ssa.Sub, ssa.Mul:
		d.bits[args[0]] |= below
		d.bits[args[1]] |= below
	case ssa.And, ssa.Or, ssa.Xor:
		d.bits[args[1]] |= want
		if isConst && in.Op == ssa.And {
			want &= c
		}
		d.bits[args[0]] |= want
	case ssa.Shl, ssa.LShr, ssa.AShr:
		d.bits[args[0]] |= shiftDemand(in.Op, want, c%uint64(width), isConst, width)
		d.bits[args[1]] |= uint64(width - 1)
	case ssa.ZExt, ssa.SExt, ssa.Trunc:
		if from := f.Type(args[0]).Bits(); in.Op == ssa.SExt && want>>from != 0 {
			want |= 1 << (from - 1)
		}
		d.bits[args[0]] |= want
	case ssa.Extract:
		if f.Type(args[0]) != ssa.I64 {
			return false
		}
		d.bits[args[0]] |= want << (32 * in.Aux)
	case ssa.Build:
		d.bits[args[0]] |= want
		d.bits[args[1]] |= want >> 32
	case ssa.Select, ssa.Phi:
		for _, a := range args {
			d.bits[a] |= want | 1
		}
	case ssa.FShr:
		d.bits[args[0]] |= allBits
		d.bits[args[1]] |= allBits
		d.bits[args[2]] |= uint64(width - 1)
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
