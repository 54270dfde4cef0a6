package isel

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

var packedOps = [ssa.NumOps]isa.Op{
	ssa.FAdd: isa.VPkAddF16, ssa.FSub: isa.VPkAddF16, ssa.FMul: isa.VPkMulF16, ssa.FMA: isa.VPkFmaF16,
	ssa.MinNum: isa.VPkMinF16, ssa.MaxNum: isa.VPkMaxF16, ssa.Canonicalize: isa.VPkMaxF16,
	ssa.Minimum: isa.VPkMinimumF16, ssa.Maximum: isa.VPkMaximumF16,
	ssa.Add: isa.VPkAddU16, ssa.Sub: isa.VPkSubU16, ssa.Mul: isa.VPkMulLoU16,
	ssa.UAddSat: isa.VPkAddU16, ssa.USubSat: isa.VPkSubU16, ssa.SAddSat: isa.VPkAddI16, ssa.SSubSat: isa.VPkSubI16,
	ssa.Shl: isa.VPkLshlrevB16, ssa.LShr: isa.VPkLshrrevB16, ssa.AShr: isa.VPkAshrrevI16,
	ssa.SMin: isa.VPkMinI16, ssa.SMax: isa.VPkMaxI16, ssa.UMin: isa.VPkMinU16, ssa.UMax: isa.VPkMaxU16,
}

const packedSigns = 0x80008000

// packed selects arithmetic on a pair of 16-bit values.
func (s *Selector) packed(in *ssa.Inst) {
	var buf [3]mir.Operand
	src := s.words(&buf)
	switch in.Op {
	case ssa.FNeg:
		s.define(s.alu(isa.SXorB32, isa.VXorB32, src[0], mir.Imm(packedSigns)))
		return
	case ssa.FAbs:
		s.define(s.alu(isa.SAndB32, isa.VAndB32, src[0], mir.Imm(^uint32(packedSigns))))
		return
	case ssa.And, ssa.Or, ssa.Xor:
		s.define(s.plainInteger(in))
		return
	}
	for i, v := range s.f.Args(s.v) {
		if s.is(v, ssa.FNeg) {
			src[i] = s.word(s.f.Arg(v, 0))
			src[i].Mods = isa.Neg | isa.NegHi
		}
	}
	op := packedOps[in.Op]
	switch in.Op {
	case ssa.FSub:
		src[1].Mods ^= isa.Neg | isa.NegHi
	case ssa.Canonicalize:
		src = append(src, src[0])
	case ssa.Shl, ssa.LShr, ssa.AShr:
		src[0], src[1] = src[1], src[0]
	case ssa.UAddSat, ssa.USubSat, ssa.SAddSat, ssa.SSubSat:
		s.define(s.clamped(op, src))
		return
	}
	if op == 0 || s.size(in.Type) != 1 {
		s.lacks()
		return
	}
	s.define(s.valu(op, src...))
}

// packHalves selects a Build of two 16-bit values.
func (s *Selector) packHalves() {
	const lowHalves = 0x05040100 // the selector of v_perm_b32
	switch lo, hi := s.word(s.arg(0)), s.word(s.arg(1)); {
	case lo.IsConst() && hi.IsConst():
		s.define(mir.Imm(lo.N&0xffff | hi.N<<16))
	case s.is(s.arg(1), ssa.Undef):
		s.define(lo)
	case s.scalarArgs() && s.set.Has(isa.SPackLlB32B16):
		s.define(s.salu(isa.SPackLlB32B16, lo, hi))
	default:
		s.define(s.valu(isa.VPermB32, hi, lo, mir.Imm(lowHalves)))
	}
}
