package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// floatRow holds an operation's vector instructions for f16, f32 and f64, and its scalar ones for f16 and f32.
type floatRow struct{ v16, v32, v64, s16, s32 isa.Op }

// floatRows is indexed by operation, and read at the width of the first operand.
var floatRows = [ssa.NumOps]floatRow{
	ssa.FAdd:       {isa.VAddF16, isa.VAddF32, isa.VAddF64, isa.SAddF16, isa.SAddF32},
	ssa.FSub:       {isa.VSubF16, isa.VSubF32, isa.VAddF64, isa.SSubF16, isa.SSubF32},
	ssa.FMul:       {isa.VMulF16, isa.VMulF32, isa.VMulF64, isa.SMulF16, isa.SMulF32},
	ssa.FMA:        {isa.VFmaF16, isa.VFmaF32, isa.VFmaF64, isa.SFmacF16, isa.SFmacF32},
	ssa.FMad:       {isa.VMadF16, isa.VMadF32, 0, 0, 0},
	ssa.MinNum:     {isa.VMinF16, isa.VMinF32, isa.VMinF64, isa.SMinF16, isa.SMinF32},
	ssa.MaxNum:     {isa.VMaxF16, isa.VMaxF32, isa.VMaxF64, isa.SMaxF16, isa.SMaxF32},
	ssa.Minimum:    {isa.VMinimumF16, isa.VMinimumF32, isa.VMinimumF64, isa.SMinimumF16, isa.SMinimumF32},
	ssa.Maximum:    {isa.VMaximumF16, isa.VMaximumF32, isa.VMaximumF64, isa.SMaximumF16, isa.SMaximumF32},
	ssa.Floor:      {isa.VFloorF16, isa.VFloorF32, isa.VFloorF64, isa.SFloorF16, isa.SFloorF32},
	ssa.Ceil:       {isa.VCeilF16, isa.VCeilF32, isa.VCeilF64, isa.SCeilF16, isa.SCeilF32},
	ssa.FTrunc:     {isa.VTruncF16, isa.VTruncF32, isa.VTruncF64, isa.STruncF16, isa.STruncF32},
	ssa.RoundEven:  {isa.VRndneF16, isa.VRndneF32, isa.VRndneF64, isa.SRndneF16, isa.SRndneF32},
	ssa.Ldexp:      {isa.VLdexpF16, isa.VLdexpF32, isa.VLdexpF64, 0, 0},
	ssa.Rcp:        {isa.VRcpF16, isa.VRcpF32, isa.VRcpF64, 0, 0},
	ssa.RcpIFlag:   {0, isa.VRcpIflagF32, 0, 0, 0},
	ssa.Rsq:        {isa.VRsqF16, isa.VRsqF32, isa.VRsqF64, 0, 0},
	ssa.RsqClamp:   {0, isa.VRsqClampF32, isa.VRsqClampF64, 0, 0},
	ssa.HWSqrt:     {isa.VSqrtF16, isa.VSqrtF32, isa.VSqrtF64, 0, 0},
	ssa.HWExp2:     {isa.VExpF16, isa.VExpF32, 0, 0, 0},
	ssa.HWLog2:     {isa.VLogF16, isa.VLogF32, 0, 0, 0},
	ssa.HWSin:      {isa.VSinF16, isa.VSinF32, 0, 0, 0},
	ssa.HWCos:      {isa.VCosF16, isa.VCosF32, 0, 0, 0},
	ssa.Fract:      {isa.VFractF16, isa.VFractF32, isa.VFractF64, 0, 0},
	ssa.FrexpMant:  {isa.VFrexpMantF16, isa.VFrexpMantF32, isa.VFrexpMantF64, 0, 0},
	ssa.FrexpExp:   {isa.VFrexpExpI16F16, isa.VFrexpExpI32F32, isa.VFrexpExpI32F64, 0, 0},
	ssa.DivScale:   {0, isa.VDivScaleF32, isa.VDivScaleF64, 0, 0},
	ssa.DivFmas:    {0, isa.VDivFmasF32, isa.VDivFmasF64, 0, 0},
	ssa.DivFixup:   {isa.VDivFixupF16, isa.VDivFixupF32, isa.VDivFixupF64, 0, 0},
	ssa.TrigPreop:  {0, 0, isa.VTrigPreopF64, 0, 0},
	ssa.FMed3:      {isa.VMed3F16, isa.VMed3F32, 0, 0, 0},
	ssa.FMulLegacy: {0, isa.VMulLegacyF32, 0, 0, 0},
	ssa.FPToSI:     {0, isa.VCvtI32F32, isa.VCvtI32F64, 0, isa.SCvtI32F32},
	ssa.FPToUI:     {0, isa.VCvtU32F32, isa.VCvtU32F64, 0, isa.SCvtU32F32},
	ssa.FPToSISat:  {0, isa.VCvtI32F32, isa.VCvtI32F64, 0, isa.SCvtI32F32},
	ssa.FPToUISat:  {0, isa.VCvtU32F32, isa.VCvtU32F64, 0, isa.SCvtU32F32},
	ssa.FPTrunc:    {0, isa.VCvtF16F32, isa.VCvtF32F64, 0, isa.SCvtF16F32},

	// These are read at the width of the result.
	ssa.FPExt:  {0, isa.VCvtF32F16, isa.VCvtF64F32, 0, isa.SCvtF32F16},
	ssa.SIToFP: {0, isa.VCvtF32I32, isa.VCvtF64I32, 0, isa.SCvtF32I32},
	ssa.UIToFP: {0, isa.VCvtF32U32, isa.VCvtF64U32, 0, isa.SCvtF32U32},
}

// gfx8Names are gfx8's versions of the 16-bit instructions that gfx9 redefined.
var gfx8Names = [ssa.NumOps]isa.Op{ssa.FMA: isa.VFmaLegacyF16, ssa.FMad: isa.VMadLegacyF16, ssa.DivFixup: isa.VDivFixupLegacyF16}

// floatOps returns the instructions for v. The chip may lack either.
func (s *Selector) floatOps(v ssa.Value) aluOps {
	in := &s.f.Insts[v]
	t := in.Type
	if in.Op != ssa.FPExt && in.Op != ssa.SIToFP && in.Op != ssa.UIToFP && in.Count > 0 {
		t = s.f.Type(s.f.Arg(v, 0))
	}
	row := &floatRows[in.Op]
	ops := aluOps{byWidth(t, row.s16, row.s32, 0), byWidth(t, row.v16, row.v32, row.v64)}
	if t == ssa.F16 && !s.set.Has(ops.vector) {
		ops.vector = gfx8Names[in.Op]
	}
	return ops
}

// source returns v as the source of a vector instruction.
func (s *Selector) source(v ssa.Value) mir.Operand {
	if s.f.Type(v).IsFloat() {
		return s.floatSource(v)
	}
	return s.whole(v)
}

// floatSource returns v with its negation and absolute value as modifiers.
func (s *Selector) floatSource(v ssa.Value) mir.Operand {
	v, mods := s.stripModifiers(v)
	o := s.whole(v)
	o.Mods = mods
	return o
}

func (s *Selector) stripModifiers(v ssa.Value) (inner ssa.Value, mods isa.Mods) {
	for s.is(v, ssa.FNeg) || s.is(v, ssa.FAbs) {
		if s.is(v, ssa.FAbs) {
			mods |= isa.Abs
		} else if mods&isa.Abs == 0 {
			mods ^= isa.Neg
		}
		v = s.f.Arg(v, 0)
	}
	return v, mods
}

func (s *Selector) float(in *ssa.Inst) {
	switch in.Op {
	case ssa.FNeg, ssa.FAbs, ssa.CopySign:
		s.changeSign(in)
	case ssa.Canonicalize:
		s.canonicalise(in.Type)
	case ssa.DivScale:
		s.divScale()
	case ssa.DivScaleFlag:
		scale := s.locs[s.arg(0)]
		s.locs[s.v] = location{first: scale.first + uint32(scale.size), size: uint8(s.mask.size)}
	case ssa.DivFmas:
		s.divFmas()
	default:
		if s.pairFloats(in) {
			return
		}
		result := s.fusedFloat(in)
		if result.Kind == mir.None {
			result = s.plainFloat(in)
		}
		s.define(result)
	}
}

func (s *Selector) plainFloat(in *ssa.Inst) mir.Operand {
	ops := s.floatOps(s.v)
	var buf [3]mir.Operand
	if s.set.Has(ops.scalar) && s.scalarArgs() {
		src := s.words(&buf)
		if in.Op == ssa.FMA {
			src[2] = s.inSGPRs(src[2])
		}
		return s.salu(ops.scalar, src...)
	}
	if ops.vector == 0 {
		s.lacks()
		return zero
	}
	src := s.sourcesOf(s.v, &buf)
	if in.Op == ssa.FSub && in.Type == ssa.F64 {
		src[1].Mods ^= isa.Neg
	}
	return s.valu(ops.vector, src...)
}

func (s *Selector) sourcesOf(v ssa.Value, into *[3]mir.Operand) []mir.Operand {
	args := s.f.Args(v)
	n := min(len(args), len(into))
	for i, arg := range args[:n] {
		into[i] = s.source(arg)
	}
	return into[:n]
}

// changeSign works on the bits, in the dword that holds the sign.
func (s *Selector) changeSign(in *ssa.Inst) {
	var result [2]mir.Operand
	top := copy(result[:], s.parts(s.arg(0))) - 1
	x, sign := defined(result[top]), uint32(1)<<((in.Type.Bits()-1)%32)
	switch in.Op {
	case ssa.FNeg:
		x = s.alu(isa.SXorB32, isa.VXorB32, x, mir.Imm(sign))
	case ssa.FAbs:
		x = s.alu(isa.SAndB32, isa.VAndB32, x, mir.Imm(sign-1))
	default:
		from := defined(s.parts(s.arg(1))[top])
		if s.inVector(x) || s.inVector(from) {
			x = s.valu(isa.VBfiB32, mir.Imm(sign-1), x, from)
		} else {
			x = s.salu(isa.SOrB32, s.salu(isa.SAndB32, x, mir.Imm(sign-1)), s.salu(isa.SAndB32, from, mir.Imm(sign)))
		}
	}
	result[top] = x
	s.define(result[:top+1]...)
}

// canonicalise quiets a NaN and flushes a denormal. Before gfx9 a maximum does
// not flush, and without IEEE mode it does not quiet.
func (s *Selector) canonicalise(t ssa.Type) {
	x := s.floatSource(s.arg(0))
	if s.has(chip.GFX9Insts) && (s.Float.IEEE || s.has(chip.GFX12Insts)) {
		s.define(s.valu(byWidth(t, isa.VMaxF16, isa.VMaxF32, isa.VMaxF64), x, x))
		return
	}
	s.define(s.valu(byWidth(t, isa.VMulF16, isa.VMulF32, isa.VMulF64), floatOne(t), x))
}

func floatOne(t ssa.Type) mir.Operand {
	switch t {
	case ssa.F16:
		return mir.Imm(0x3c00)
	case ssa.F32:
		return mir.Imm(floatUnit)
	}
	return mir.Operand{Kind: mir.HighConst, N: 0x3ff00000, Size: 2}
}

// divScale keeps its flag after its result, where DivScaleFlag finds it. The
// first source must be the very register of one of the others.
func (s *Selector) divScale() {
	op := s.floatOps(s.v).vector
	src := [...]mir.Operand{{}, s.whole(s.arg(1)), s.whole(s.arg(2))}
	for i := 1; i < len(src); i++ {
		if src[i].IsConst() && !s.inline(op.Info().Src[i], src[i]) {
			src[i] = s.inSGPRs(src[i])
		}
	}
	if s.busReads(src[1:]) > s.set.BusLimit(op) {
		src[2] = s.inVGPRs(src[2])
	}
	src[0] = src[2]
	if s.arg(0) == s.arg(1) {
		src[0] = src[1]
	}
	result, flag := s.valuCarry(op, src[:]...)
	s.bind(s.v, result, flag)
	s.locs[s.v].size = result.Size
}

func (s *Selector) divFmas() {
	op := s.floatOps(s.v).vector
	var buf [3]mir.Operand
	src := s.sourcesOf(s.v, &buf)
	flag := s.inSGPRs(s.whole(s.arg(3)))
	s.fitSources(op, src)
	result := s.newResult(op.Info().Dst[0])
	s.add(op, 1, result, src[0], src[1], src[2], flag.In(isa.VCC))
	s.define(result)
}

// fusedFloat selects one instruction for an operation and its operand, or returns nothing.
func (s *Selector) fusedFloat(in *ssa.Inst) mir.Operand {
	switch {
	case in.Type != ssa.F32:
	case in.Op == ssa.UIToFP:
		if word, index, ok := s.byteOf(s.arg(0)); ok {
			return s.valu([...]isa.Op{isa.VCvtF32Ubyte0, isa.VCvtF32Ubyte1, isa.VCvtF32Ubyte2, isa.VCvtF32Ubyte3}[index], word)
		}
	case in.Op == ssa.MinNum || in.Op == ssa.MaxNum:
		return s.floatExtremum(in.Op)
	case in.Op == ssa.FMed3 && s.word(s.arg(1)) == zero && s.word(s.arg(2)) == mir.Imm(floatUnit) && s.clampsNaN() && !s.Float.IEEE:
		return s.saturate(s.arg(0))
	case in.Op == ssa.FMul:
		return s.outputMultiplier(in)
	case in.Op == ssa.FMA || in.Op == ssa.FMad:
		return s.mixedPrecision(in)
	}
	return mir.Operand{}
}

// byteOf matches one byte of a dword in a VGPR, zero-extended.
func (s *Selector) byteOf(v ssa.Value) (word mir.Operand, index uint64, ok bool) {
	in := &s.f.Insts[v]
	if in.Op != ssa.And && in.Op != ssa.LShr && in.Op != ssa.UBfe {
		return word, 0, false
	}
	n, _ := s.f.Const(s.f.Arg(v, 1))
	switch word = s.word(s.f.Arg(v, 0)); {
	case !s.is(s.f.Arg(v, 1), ssa.Const) || !s.inVector(word):
		return word, 0, false
	case in.Op == ssa.And:
		return word, 0, n == 0xff
	case in.Op == ssa.LShr:
		return word, 3, n == 24
	}
	return word, n / 8, n%8 == 0 && n < 32 && s.word(s.f.Arg(v, 2)) == mir.Imm(8)
}

func (s *Selector) floatExtremum(op ssa.Op) mir.Operand {
	opposite, three := ssa.MaxNum, isa.VMin3F32
	if op == ssa.MaxNum {
		opposite, three = ssa.MinNum, isa.VMax3F32
	}
	for i := range 2 {
		inner, other := s.arg(i), s.arg(1-i)
		if !s.absorbs(inner, op) && !s.absorbs(inner, opposite) {
			continue
		}
		a, b, c := s.floatSource(s.f.Arg(inner, 0)), s.floatSource(s.f.Arg(inner, 1)), s.floatSource(other)
		switch {
		case s.is(inner, op):
			return s.fuse(three, a, b, c)
		case op == ssa.MinNum && b == zero && c == mir.Imm(floatUnit) && s.clampsNaN():
			return s.saturate(s.f.Arg(inner, 0))
		case op == ssa.MinNum && b.IsConst() && c.IsConst() && b.Mods|c.Mods == 0 && b.N <= c.N && c.N <= 0x7f800000:
			// The median of a quiet NaN and two numbers is the lesser number, as here.
			return s.fuse(isa.VMed3F32, a, b, c)
		}
	}
	return mir.Operand{}
}
