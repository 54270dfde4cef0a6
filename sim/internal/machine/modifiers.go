package machine

import (
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fp"
)

// operations works out, from an instruction's form and modifiers, the passes that it makes through the ALU.
func (k *Kernel) operations(in *isa.Inst) []operation {
	name := strings.TrimPrefix(in.Op.String()[2:], "s_")
	if element, ok := strings.CutPrefix(name, "pk_"); ok {
		return []operation{k.packedHalf(in, element, 0), k.packedHalf(in, element, 1)}
	}
	if in.Op == isa.VMqsadU32U8 {
		return k.quarters(in, name)
	}
	if strings.Contains(name, "_mix") {
		return []operation{k.mixed(in, name)}
	}
	return []operation{k.plain(in, name)}
}

// newOperation sets up what all forms share.
func (k *Kernel) newOperation(in *isa.Inst, name string) operation {
	info, v := in.Op.Info(), k.variant()
	v.Saturate, v.Table = in.Flags&isa.Clamp != 0, uint8(in.Control.Get(isa.BitOp3))
	v.Signed = [2]bool{in.Src[0].Mods&isa.Neg != 0, in.Src[1].Mods&isa.Neg != 0}
	op := operation{
		Function: alu.Vector(name, v), format: formatOf(info.Dst[0].Type), omod: in.Omod, clamp: v.Saturate,
		writesExec: info.Has(isa.WritesExec), compares: info.Has(isa.Compare), maskOut: in.Dst[1],
		uniform: info.Format.IsSALU() || strings.HasPrefix(info.Name, "v_s_"),
	}
	for i := range op.src {
		op.src[i] = newSource(in.Src[i], info.Src[i])
	}
	op.src[0].moves = k.dpp(in)
	switch {
	case info.Src[2].Type == isa.Mask:
		op.maskIn = in.Src[2]
	case info.Has(isa.ReadsVCC):
		op.maskIn = k.laneMask(isa.VCC)
	}
	switch {
	case info.Has(isa.WritesSCC):
		op.maskOut = isa.R(isa.SCC, 1)
	case info.Dst[0].Type == isa.Mask:
		op.maskOut = in.Dst[0]
	case info.Dst[0].Size > 2:
		op.Run = nil
	default:
		op.dst = destination{Operand: in.Dst[0], dwords: int(info.Dst[0].Size), bits: 32, width: 32}
	}
	return op
}

// quarters returns an operation for each of the four dwords of a sum.
func (k *Kernel) quarters(in *isa.Inst, name string) (ops []operation) {
	for part := range isa.Reg(4) {
		op := k.newOperation(in, name)
		op.Function = alu.Vector(name, alu.Variant{Chip: k.chip, Saturate: op.clamp, Part: uint8(part)})
		op.src[2].Operand, op.src[2].dwords = isa.R(in.Src[2].Reg+part, 1), 1
		op.dst = destination{Operand: isa.R(in.Dst[0].Reg+part, 1), dwords: 1, bits: 32, width: 32}
		ops = append(ops, op)
	}
	return ops
}

// writeField sends a narrow result to part of its register, and keeps the rest.
func (d *destination) writeField(index, bits uint8) {
	d.bits, d.shift, d.width, d.rest = bits, index*bits, bits, isa.UnusedPreserve
}

func (k *Kernel) plain(in *isa.Inst, name string) operation {
	info := in.Op.Info()
	switch in.Op {
	case isa.SCvtHiF32F16:
		name = "cvt_f32_f16"
	case isa.SCvtPkRtzF16F32:
		name = "cvt_pkrtz_f16_f32"
	}
	op := k.newOperation(in, name)
	for i := range op.src {
		s := &op.src[i]
		if s.bits == 16 {
			s.shift = 16 * (in.OpSel >> i & 1)
		}
		if t := info.Src[i].Type; info.Format == isa.VOP3P && (t == isa.PkF16 || t == isa.PkBF16 || t == isa.PkI16) {
			s.paired, s.width, s.shift, s.upperShift = true, 16, 16*(in.OpSel>>i&1), 16*(in.OpSelHi>>i&1)
			if k.set.Modifiers(in.Op).OpSel == 0 { // gfx942's dot products have no selectors
				s.upperShift = 16
			}
			s.flip = uint32(bit(s.Mods&isa.Neg != 0)<<15 | bit(s.Mods&isa.NegHi != 0)<<31)
			s.Mods = 0
		}
	}
	if info.Dst[0].Type.Is16() {
		op.dst.writeField(in.OpSel>>3&1, 16)
		if op.uniform || k.zeroesUpperHalf(in.Op) {
			op.dst.rest = isa.UnusedPad
		}
	}
	selectBytes(in, &op)
	if in.Form == isa.SDWA {
		selectSDWA(in, &op)
	}
	signBits := strings.Contains(name, "_iu") // where neg says that a source is signed
	for i := range op.src {
		s := &op.src[i]
		s.finish(s.Mods&isa.Abs != 0, s.Mods&isa.Neg != 0 && !signBits)
	}
	return op
}

// zeroesUpperHalf reports whether a 16-bit result clears the other half of its register.
// From gfx10 on none does, and on gfx9 those do that gfx8 had with no op_sel.
func (k *Kernel) zeroesUpperHalf(op isa.Op) bool {
	if gen := k.chip.Gen(); gen != chip.GFX9 {
		return gen < chip.GFX9
	}
	switch op {
	case isa.VMadF16, isa.VMacF16, isa.VMadakF16, isa.VMadmkF16, isa.VFmaF16, isa.VDivFixupF16,
		isa.VMadU16, isa.VMadI16, isa.VAddI16, isa.VSubI16, isa.VBitop3B16, isa.VAshrPkI8I32, isa.VAshrPkU8I32,
		isa.VCvtScalef32F16Fp8, isa.VCvtScalef32F16Bf8,
		isa.VMin3F16, isa.VMin3I16, isa.VMin3U16, isa.VMax3F16, isa.VMax3I16, isa.VMax3U16, isa.VMed3F16, isa.VMed3I16, isa.VMed3U16:
		return false
	}
	return true
}

// selectBytes handles the conversions in which op_sel picks a part of an untyped dword.
func selectBytes(in *isa.Inst, op *operation) {
	s := &op.src[0]
	switch in.Op {
	case isa.SCvtHiF32F16:
		s.shift, s.width, s.bits, s.format = 16, 16, 16, fp.Half
	case isa.VCvtF32Fp8, isa.VCvtF32Bf8:
		s.shift, s.width = 16*(in.OpSel&1)+8*(in.OpSel>>1&1), 8
	case isa.VCvtPkF32Fp8, isa.VCvtPkF32Bf8:
		s.shift, s.width, op.format = 16*(in.OpSel&1), 16, fp.None
	case isa.VCvtPkFp8F32, isa.VCvtPkBf8F32:
		op.dst.writeField(in.OpSel>>3&1, 16)
	case isa.VCvtSrFp8F32, isa.VCvtSrBf8F32:
		op.dst.writeField(in.OpSel>>2&3, 8)
	}
	if types, ok := strings.CutPrefix(in.Op.String(), "v_cvt_scalef32_"); ok {
		selectScaled(in, op, types)
	}
}

// selectScaled handles mnemonics that end as in pk_fp8_f32. op_sel numbers the bytes or the words of the tiny side.
func selectScaled(in *isa.Inst, op *operation, types string) {
	types, two := strings.CutPrefix(types, "pk_")
	to, from, _ := strings.Cut(types, "_")
	words := two && to != "fp4" && from != "fp4"
	widens := from == "fp8" || from == "bf8" || from == "fp4"
	switch s := &op.src[0]; {
	case widens && words:
		s.shift, s.width = 16*(in.OpSel&1), 16
	case widens:
		s.shift, s.width = 8*(in.OpSel&3), 8
	case words:
		op.dst.writeField(in.OpSel>>3&1, 16)
	default:
		op.dst.writeField(in.OpSel>>2&3, 8)
	}
	op.format = fp.None
}

func sdwaField(sel uint32) (shift, width uint8) {
	switch {
	case sel <= isa.SelByte3:
		return uint8(sel) * 8, 8
	case sel <= isa.SelWord1:
		return uint8(sel-isa.SelWord0) * 16, 16
	}
	return 0, 32
}

func selectSDWA(in *isa.Inst, op *operation) {
	for i, field := range [...]isa.Field{isa.Src0Sel, isa.Src1Sel} {
		s := &op.src[i]
		s.shift, s.width = sdwaField(in.Control.Get(field))
		s.signed = s.Mods&isa.Sext != 0
	}
	op.dst.shift, op.dst.width = sdwaField(in.Control.Get(isa.DstSel))
	op.dst.rest = uint8(in.Control.Get(isa.DstUnused))
}

// packedHalf returns the operation on the lower or the upper elements of packed operands.
func (k *Kernel) packedHalf(in *isa.Inst, element string, half uint8) operation {
	op := k.newOperation(in, element)
	opSel, neg := in.OpSel, isa.Neg
	if half == 1 {
		opSel, neg = in.OpSelHi, isa.NegHi
	}
	if in.Op.Info().Format != isa.VOP3P { // v_pk_fmac_f16 has no selectors
		opSel = 7 * half
	}
	_, typeName, _ := strings.Cut(element[len(element)-4:], "_")
	op.format = k.variant().FormatNamed(typeName)
	if in.Op == isa.VPkMovB32 { // each element comes from a source of its own
		op.src, opSel = [3]source{op.src[half]}, in.OpSel>>half
	}
	dwords := op.dst.dwords == 2
	for i := range op.src {
		s, upper := &op.src[i], opSel>>i&1
		switch {
		case s.dwords == 0:
			continue
		case !dwords:
			s.bits, s.width, s.shift = 16, 16, 16*upper
		case s.IsReg():
			s.Reg, s.Size = s.Reg+isa.Reg(upper), 1
		default:
			s.Bits >>= 32 * upper
		}
		s.dwords, s.format = 1, op.format
		s.finish(false, s.Mods&neg != 0)
	}
	if dwords {
		op.dst.Reg, op.dst.Size, op.dst.dwords = op.dst.Reg+isa.Reg(half), 1, 1
	} else {
		op.dst.writeField(half, 16)
	}
	return op
}

// mixed returns a single-precision multiply-add whose sources and result may be in half precision.
func (k *Kernel) mixed(in *isa.Inst, name string) operation {
	op := k.newOperation(in, name[:3]+"_f32")
	op.format = fp.Single
	for i := range op.src {
		s := &op.src[i]
		s.bits, s.width, s.format = 32, 32, fp.Single
		if in.OpSelHi>>i&1 != 0 {
			s.fromHalf, s.width, s.shift = true, 16, 16*(in.OpSel>>i&1)
		}
		s.finish(s.Mods&isa.Abs != 0, s.Mods&isa.Neg != 0)
	}
	if op.toHalf = strings.HasSuffix(name, "f16"); op.toHalf {
		op.dst.writeField(uint8(bit(strings.Contains(name, "mixhi"))), 16)
	}
	return op
}
