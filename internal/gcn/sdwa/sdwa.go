// Package sdwa lets a vector instruction pick a byte or a half out of its source itself, on the chips from
// gfx8 to gfx10, in place of an instruction that extracts it for that one use.
package sdwa

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
)

// Pass keeps its storage from one function to the next.
type Pass struct {
	f      *mir.Func
	chip   *chip.GCN
	set    isa.Set
	fields []field // by VReg
}

// A field says that a VReg is part of another.
type field struct {
	of     mir.VReg // Undefined if it is not
	block  mir.BlockID
	sel    uint8
	signed bool
	uses   uint8 // saturating
}

// Run folds extractions into their uses, and reports whether it has left any dead.
func (p *Pass) Run(f *mir.Func, c *chip.GCN) (changed bool) {
	if !c.Has(chip.SDWA) {
		return false
	}
	p.f, p.chip, p.set = f, c, isa.For(c)
	if !p.findFields() {
		return false
	}
	for i := range f.Insts {
		for _, o := range f.Uses(&f.Insts[i]) {
			for m := 0; o.IsVirtual() && m < int(o.Size); m++ {
				uses := &p.fields[f.Member(o, m)].uses
				*uses = min(*uses+1, 2)
			}
		}
	}
	for b := range mir.BlockID(len(f.Blocks)) {
		insts := f.Code(b)
		for i := range insts {
			changed = insts[i].Form == isa.Long && p.fold(&insts[i], b) || changed
		}
	}
	return changed
}

func (p *Pass) findFields() (found bool) {
	f := p.f
	for b := range mir.BlockID(len(f.Blocks)) {
		insts := f.Code(b)
		for i := range insts {
			if x := p.extraction(&insts[i]); x.of != mir.Undefined {
				if !found {
					p.fields, found = scratch.Zeroed(p.fields, len(f.Classes)), true
				}
				x.block = b
				p.fields[f.Result(&insts[i])] = x
			}
		}
	}
	return found
}

// extraction returns the field that in computes, if it computes one.
func (p *Pass) extraction(in *mir.Inst) field {
	if in.Op != isa.VAndB32 && in.Op != isa.VLshrrevB32 && in.Op != isa.VAshrrevI32 && in.Op != isa.VBfeU32 && in.Op != isa.VBfeI32 ||
		in.Form != isa.Long || p.f.Defs(in)[0].Kind != mir.Run {
		return field{}
	}
	src := p.f.Uses(in)
	value, n := src[0], src[1]
	if value.IsConst() && len(src) == 2 {
		value, n = n, value
	} else if in.Op != isa.VAndB32 && len(src) == 2 {
		return field{}
	}
	offset, width := n.N, 32-n.N
	switch {
	case in.Op == isa.VAndB32 && n.N == 0xff:
		offset, width = 0, 8
	case in.Op == isa.VAndB32 && n.N == 0xffff:
		offset, width = 0, 16
	case in.Op == isa.VAndB32, len(src) == 3 && !src[2].IsConst():
		return field{}
	case len(src) == 3:
		width = src[2].N
	}
	if !n.IsConst() || !p.inVGPR(value) || width != 8 && width != 16 || offset%width != 0 || offset >= 32 {
		return field{}
	}
	return field{of: mir.VReg(value.N), sel: uint8(offset/width + isa.SelWord0*(width/16)), signed: in.Op == isa.VAshrrevI32 || in.Op == isa.VBfeI32}
}

func (p *Pass) inVGPR(o mir.Operand) bool { return o.Kind == mir.Run && p.f.Classes[o.N] == mir.VGPR }

func (p *Pass) fold(in *mir.Inst, b mir.BlockID) bool {
	src, info := p.f.Uses(in), in.Op.Info()
	var picks [2]*field
	for i := 0; i < len(src) && len(src) <= len(picks); i++ {
		if src[i].Kind != mir.Run || src[i].Size != 1 {
			continue
		}
		// A float source has no sign extension, which changes nothing for a half that is read as 16 bits.
		x, t := &p.fields[src[i].N], info.Src[i].Type
		if x.of != mir.Undefined && x.uses == 1 && x.block == b && (!x.signed || !t.IsFloat() || t.Is16() && x.sel >= isa.SelWord0) {
			picks[i] = x
		}
	}
	if picks == [2]*field{} || !p.takesSDWA(in) {
		return false
	}
	if in.Form, in.Control = isa.SDWA, 0; !info.Has(isa.Compare) {
		in.Control = in.Control.With(isa.DstSel, isa.SelDword)
		p.fields[p.f.Result(in)].of = mir.Undefined // whatever it extracted, it now does more
	}
	for i := range src {
		sel := uint32(isa.SelDword)
		if x := picks[i]; x != nil {
			if sel, src[i].N = uint32(x.sel), uint32(x.of); x.signed && !info.Src[i].Type.IsFloat() {
				src[i].Mods |= isa.Sext
			}
		}
		in.Control = in.Control.With([...]isa.Field{isa.Src0Sel, isa.Src1Sel}[i], sel)
	}
	return true
}

// takesSDWA reports whether in can have that form, whatever registers it is given.
func (p *Pass) takesSDWA(in *mir.Inst) bool {
	info := in.Op.Info()
	if !p.set.HasForm(in.Op, isa.SDWA) || in.NumDefs != 1 || p.f.Defs(in)[0].Kind != mir.Run || in.Flags != 0 || in.Omod != 0 || in.OpSel != 0 ||
		info.Has(isa.Tied|isa.PartialWrite|isa.WritesExec|isa.ReadsM0) || info.Has(isa.Compare) && !p.chip.Has(chip.SDWASdst) {
		return false
	}
	for i, o := range p.f.Uses(in) {
		scalar := o.Kind == mir.Run || o.IsConst() && p.set.IsInline(info.Src[i].Type, o.Bits())
		if o.Constraint != 0 || !p.inVGPR(o) && (!scalar || !p.chip.Has(chip.SDWAScalar)) {
			return false
		}
	}
	return true
}
