package main

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// A rule is what one slot takes on one chip. The names of extras are package isa's.
type rule struct {
	isa.Slot
	extras []string
}

// An instruction is one operation on one chip.
type instruction struct {
	name        string // this chip's mnemonic
	op          string // the operation's
	short, long *sample
	format      isa.Format
	slots       [isa.NumSlots]rule
	forms       uint8
	flags, must isa.Flags
	traits      []string
	imm         string
	opSel       uint8 // the bits that may be set
	opSelListed uint8 // the bits that its text lists
	opSelHi     uint8 // by default
}

// sample returns the most general form.
func (in *instruction) sample() *sample {
	if in.long != nil {
		return in.long
	}
	return in.short
}

var formats = [isa.NumEncodings]isa.Format{
	isa.EncSOP1: isa.SOP1, isa.EncSOPC: isa.SOPC, isa.EncSOPP: isa.SOPP, isa.EncSOPK: isa.SOPK, isa.EncSOP2: isa.SOP2,
	isa.EncSMEM: isa.SMEM, isa.EncVOP1: isa.VALU, isa.EncVOPC: isa.VALU, isa.EncVOP2: isa.VALU, isa.EncVOP3: isa.VALU,
	isa.EncVOP3P: isa.VOP3P, isa.EncVINTRP: isa.VINTRP, isa.EncVINTERP: isa.VINTRP, isa.EncLDSDIR: isa.LDSDIR,
	isa.EncDS: isa.DS, isa.EncFLAT: isa.FLAT, isa.EncGLOBAL: isa.GLOBAL, isa.EncSCRATCH: isa.SCRATCH,
	isa.EncMTBUF: isa.MTBUF, isa.EncMUBUF: isa.MUBUF, isa.EncMIMG: isa.MIMG, isa.EncVSAMPLE: isa.MIMG, isa.EncEXP: isa.EXP,
}

// instructions joins the forms of each mnemonic, and describes it as far as its samples and name tell.
func instructions(v variant, samples []sample) []*instruction {
	var insts []*instruction
	byName := map[string]*instruction{}
	for i := range samples {
		s := &samples[i]
		in := byName[s.name]
		if in == nil {
			in = &instruction{name: s.name, op: canonical(v.family, s.name), format: formats[s.enc]}
			byName[s.name], insts = in, append(insts, in)
		}
		if s.enc == isa.EncVOP3 || s.enc == isa.EncVOP3P || s.enc == isa.EncVINTERP {
			in.long, in.forms = s, in.forms|1<<isa.Long
		} else {
			in.short, in.forms = s, in.forms|1<<isa.Short
		}
	}
	for _, in := range insts {
		in.describe(v)
	}
	return insts
}

func (in *instruction) describe(v variant) {
	if strings.HasPrefix(in.op, "v_interp") {
		in.format = isa.VINTRP
		if s := in.long; s != nil && s.enc == isa.EncVOP3 { // the attribute takes the first source's field
			copy(s.operands[isa.Src0:], s.operands[isa.Src1:])
		}
	}
	for _, r := range traits {
		if matches(in.op, r.pattern) {
			in.traits = append(in.traits, r.trait)
		}
	}
	if in.short != nil && in.short.suffix != "" {
		in.traits = append(in.traits, "suffixE32")
	}
	if in.long != nil && (in.long.suffix != "" || in.short != nil) {
		in.traits = append(in.traits, "suffixE64")
	}
	in.imm = immediateOf(in)
	if in.format.IsSALU() || in.format.IsVALU() {
		in.describeALU(v)
	} else {
		in.describeMemory(v)
	}
}

func immediateOf(in *instruction) string {
	for _, r := range immediates {
		if matches(in.op, r.pattern) {
			return r.kind
		}
	}
	switch f := in.format; {
	case f == isa.SOPP || f == isa.SOPK:
		return "ImmUnsigned"
	case f == isa.SMEM || f >= isa.DS && f <= isa.MTBUF:
		return "ImmOffset"
	}
	return "NoImm"
}

var files = map[byte]isa.Files{'s': isa.InSGPR, 'v': isa.InVGPR, 'a': isa.InAGPR}

func (in *instruction) describeALU(v variant) {
	s := in.sample()
	if matches(in.op, `s_(cmpk_.*|setreg_b32|waitcnt_.*cnt|cbranch_i_fork)`) {
		s.operands[isa.Dst0], s.operands[isa.Src0] = operand{}, s.operands[isa.Dst0]
	}
	if slices.Contains(in.traits, "constSrc1") {
		s.operands[isa.Src1], s.operands[isa.Src2] = operand{}, s.operands[isa.Src1]
	}
	for slot, o := range s.operands {
		if o.file == 0 {
			continue
		}
		r := &in.slots[slot]
		r.Slot = isa.Slot{Type: aluType(in.op, slot, o.size), Size: uint8(o.size), Files: files[o.file]}
		if r.Type == isa.Mask {
			r.Size = 0
		}
		if s.text[o.start:o.end] == "m0" && in.format.IsSALU() {
			r.extras = append(r.extras, "onlyM0")
		}
		if slot == isa.Src0 && v.family == isa.GFX12 && matches(in.op, `v_cvt_pk_f32_(fp8|bf8)`) {
			r.Type = isa.I16
		}
		if o.half {
			r.extras = append(r.extras, "half")
		}
		if r.Type == isa.I64 && slot >= isa.Src0 && matches(in.op, signedLiteral) {
			r.extras = append(r.extras, "signed")
		}
	}
	constant := rule{Slot: isa.Slot{Type: aluType(in.op, isa.Src0, 1), Size: 1, Files: isa.InConst}, extras: []string{"literal"}}
	switch {
	case slices.Contains(in.traits, "constSrc1"):
		in.slots[isa.Src1] = constant
	case slices.Contains(in.traits, "constSrc2"):
		in.slots[isa.Src2] = constant
	case v.family == isa.GFX11 && matches(in.op, `s_waitcnt_.*cnt`):
		in.slots[isa.Src0] = rule{Slot: dwords(1, isa.InSGPR).Slot, extras: []string{"onlyNull"}}
	case in.op == "s_setreg_imm32_b32":
		in.slots[isa.Src0] = constant
	}
	if slot := tiedSource(in.op); slot != 0 {
		in.slots[slot] = rule{Slot: in.slots[isa.Dst0].Slot}
	}
}

func dwords(size int, files isa.Files) rule {
	return rule{Slot: isa.Slot{Type: isa.I32, Size: uint8(size), Files: files}}
}

func (in *instruction) describeMemory(v variant) {
	s, f := in.short, in.format
	for slot, o := range s.operands {
		if o.file != 0 {
			in.slots[slot] = dwords(o.size, files[o.file])
		}
	}
	dst, data := &in.slots[isa.Dst0], &in.slots[isa.Src1]
	atomic, store := strings.Contains(in.op, "_atomic_"), strings.Contains(in.op, "_store")
	if f == isa.SMEM {
		data = &in.slots[isa.Src2]
	}
	if f == isa.MIMG {
		dst.Size = 0
	}
	// These formats have one field for data in and out.
	if (f == isa.SMEM || f >= isa.MUBUF && f <= isa.MIMG) && (store || atomic) {
		if *data = *dst; store {
			*dst = rule{}
		}
	}
	if atomic && dst.Type != isa.NoType {
		dst.Files |= isa.Optional
	}
	if isa.LayoutOf(v.family, s.enc).Acc.Width > 0 {
		for _, r := range []*rule{dst, data, &in.slots[isa.Src2]} {
			if r.Files&isa.InVGPR != 0 {
				r.Files |= isa.InAGPR
			}
		}
		if matches(in.op, `ds_gws_(init|sema_br|barrier)`) {
			in.slots[isa.Src0].Files |= isa.InAGPR
		}
	}
	if in.imm != "NoImm" || f == isa.MIMG {
		in.describeAddress(v)
	}
}

func (in *instruction) describeAddress(v variant) {
	switch in.format {
	case isa.SMEM:
		in.slots[isa.Src1] = dwords(1, isa.InSGPR|isa.Optional)
		if matches(in.op, `s_atc_probe.*|s_.*prefetch.*`) {
			in.slots[isa.Src2] = dwords(1, isa.InConst)
		}
	case isa.GLOBAL:
		in.slots[isa.Src2] = dwords(2, isa.InSGPR|isa.Optional)
	case isa.SCRATCH:
		in.slots[isa.Src0] = dwords(1, isa.InVGPR|isa.Optional)
		in.slots[isa.Src2] = dwords(1, isa.InSGPR|isa.Optional)
	case isa.MUBUF, isa.MTBUF:
		if in.op != "buffer_store_lds_dword" {
			in.slots[isa.Src0] = dwords(0, isa.InVGPR|isa.Optional)
		}
		if v.family < isa.GFX12 {
			in.slots[isa.Src3].Files |= isa.InConst
		}
	case isa.MIMG:
		in.slots[isa.Src0].Size = 0
	case isa.EXP:
		for slot := isa.Src0; slot <= isa.Src3; slot++ {
			in.slots[slot].Files |= isa.Optional
		}
	}
}
