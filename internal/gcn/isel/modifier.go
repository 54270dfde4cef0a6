package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

const (
	floatHalf = 0x3f000000
	floatUnit = 0x3f800000
	floatTwo  = 0x40000000
	floatFour = 0x40800000
)

// producer returns the instruction that has just computed the f32 v for one use, if it can take an output modifier.
func (s *Selector) producer(v ssa.Value) *mir.Inst {
	const reach = 3 // past what a pattern has left behind
	if op := s.f.Insts[v].Op; !s.foldable(v, op) || op != ssa.FAdd && op != ssa.FSub && op != ssa.FMul && op != ssa.FMA && op != ssa.FMad {
		return nil
	}
	out := &s.Out
	for i := len(out.Insts) - 1; i >= max(len(out.Insts)-reach, int(s.lanesBegin)); i-- {
		in := &out.Insts[i]
		if in.NumDefs != 1 || out.Defs(in)[0] != s.word(v) || in.Op.Info().Format != isa.VALU || in.Form != isa.Long || in.Flags != 0 {
			continue
		}
		for _, o := range out.Uses(in) {
			if o.IsConst() && !s.has(chip.VOP3Literal) && !s.set.IsInline(isa.F32, o.Bits()) {
				return nil // it needs its short form
			}
		}
		return in
	}
	return nil
}

// saturate clamps v to [0, 1], and NaN to 0.
func (s *Selector) saturate(v ssa.Value) mir.Operand {
	if in := s.producer(v); in != nil {
		in.Flags |= isa.Clamp
		return s.word(v)
	}
	x := s.floatSource(v)
	return s.clamped(isa.VMaxF32, []mir.Operand{x, x})
}

// clampsNaN reports whether the clamp modifier turns NaN into zero.
func (s *Selector) clampsNaN() bool { return s.Float.DX10Clamp || s.has(chip.GFX12Insts) }

// outputMultiplier folds a product by 0.5, 2 or 4 into its operand's instruction. The
// hardware ignores that modifier unless it flushes denormals and is out of IEEE
// mode, and it loses the sign of zero.
func (s *Selector) outputMultiplier(in *ssa.Inst) mir.Operand {
	if s.Float.IEEE || s.Float.Denormals32 == 0 || in.Flags&ssa.NoSignedZeros == 0 {
		return mir.Operand{}
	}
	omod := isa.Mul1
	switch s.word(s.arg(1)) {
	case mir.Imm(floatHalf):
		omod = isa.Div2
	case mir.Imm(floatTwo):
		omod = isa.Mul2
	case mir.Imm(floatFour):
		omod = isa.Mul4
	}
	if made := s.producer(s.arg(0)); made != nil && omod != isa.Mul1 && made.Omod == isa.Mul1 {
		made.Omod = omod
		return s.word(s.arg(0))
	}
	return mir.Operand{}
}

// mixedPrecision selects a multiply-add that reads halves without converting them first.
func (s *Selector) mixedPrecision(in *ssa.Inst) mir.Operand {
	op := isa.VFmaMixF32
	if in.Op == ssa.FMad {
		op = isa.VMadMixF32
	}
	if !s.set.Has(op) {
		return mir.Operand{}
	}
	var buf [3]mir.Operand
	var halves, upper uint8
	for i, v := range s.f.Args(s.v) {
		inner, mods := s.stripModifiers(v)
		if buf[i] = s.floatSource(v); !s.is(inner, ssa.FPExt) || s.f.Type(s.f.Arg(inner, 0)) != ssa.F16 {
			continue
		}
		half := s.f.Arg(inner, 0)
		if !s.inVector(s.word(half)) {
			continue
		}
		for s.is(half, ssa.Bitcast) || s.is(half, ssa.Trunc) {
			half = s.f.Arg(half, 0)
		}
		if whole, ok := s.upperHalfOf(half); ok {
			half, upper = whole, upper|1<<i
		}
		buf[i], halves = s.word(half), halves|1<<i
		buf[i].Mods = mods
	}
	if halves == 0 {
		return mir.Operand{}
	}
	for i, o := range buf {
		// An inline constant's value depends on the precision, and not in the same way on all chips.
		if o.IsConst() {
			buf[i] = s.inSGPRs(o)
		}
	}
	result := s.valu(op, buf[:]...)
	s.last().OpSel, s.last().OpSelHi = upper, halves
	return result
}
