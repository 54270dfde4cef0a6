// Package isatest makes random instructions for tests.
package isatest

import (
	"math/rand/v2"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// Chips has a processor, with its features, for each group that shares an instruction set, in each wave size.
var Chips = []struct{ Name, Features string }{
	{"gfx600", ""}, {"gfx700", ""}, {"gfx801", ""}, {"gfx803", ""}, {"gfx810", ""}, {"gfx9-generic", ""}, {"gfx900", ""},
	{"gfx904", ""}, {"gfx906", ""}, {"gfx908", ""}, {"gfx90a", ""}, {"gfx9-4-generic", ""}, {"gfx942", ""}, {"gfx950", ""},
	{"gfx1010", ""}, {"gfx1012", wave64}, {"gfx1013", ""}, {"gfx1030", ""}, {"gfx1030", wave64}, {"gfx1100", ""},
	{"gfx1100", wave64}, {"gfx1151", ""}, {"gfx1151", wave64}, {"gfx1201", ""}, {"gfx1201", wave64},
}

const wave64 = "+wavefrontsize64"

// A Generator makes instructions that a chip can encode. It knows little of the encodings: it changes
// things at random and keeps what the encoder accepts, so that it also finds what that wrongly accepts.
type Generator struct {
	set isa.Set
	rng *rand.Rand
}

// New returns a generator whose instructions depend only on set and seed.
func New(set isa.Set, seed uint64) *Generator {
	return &Generator{set: set, rng: rand.New(rand.NewPCG(seed, 0))}
}

// Each calls visit with n instructions for each operation and form of the chip. Where the encoder accepts
// none, it passes ones that it refuses.
func (g *Generator) Each(n int, visit func(isa.Inst)) {
	for op := range isa.NumOps {
		for form := range isa.NumForms {
			for i := 0; i < n && g.set.HasForm(op, form); i++ {
				visit(g.inst(op, form))
			}
		}
	}
}

func (g *Generator) inst(op isa.Op, form isa.Form) isa.Inst {
	if form == isa.VOPD {
		return g.pair(op)
	}
	in := isa.Inst{Op: op, Form: form}
	for try := 0; ; try++ {
		if g.plain(&in); g.set.Encodable(&in) {
			break
		} else if try == 1000 {
			return in
		}
	}
	for range g.rng.IntN(40) {
		next := in
		if g.change(&next); g.set.Encodable(&next) {
			in = next
		}
	}
	return in
}

func pick[T any](g *Generator, list ...T) T { return list[g.rng.IntN(len(list))] }

func (g *Generator) pair(op isa.Op) isa.Inst {
	half := func(op isa.Op) *isa.Inst {
		if !g.set.Has(op) { // the dot products that exist only in pairs
			in := g.inst(isa.VFmacF32, isa.Short)
			in.Op = op
			return &in
		}
		in := g.inst(op, isa.Short)
		return &in
	}
	for range 1000 {
		x, y := half(op), half(pick(g, isa.VMovB32, isa.VAddF32, isa.VFmacF32, isa.VFmaakF32, isa.VFmamkF32, isa.VCndmaskB32))
		if g.rng.IntN(2) == 0 {
			x, y = y, x
		}
		if in, ok := g.set.Pair(x, y); ok {
			return in
		}
	}
	return isa.Inst{Op: op, Form: isa.VOPD}
}

// plain gives every slot a register, or else a constant.
func (g *Generator) plain(in *isa.Inst) {
	switch {
	case in.Op.Info().Format == isa.MIMG:
		in.Control = in.Control.With(isa.DMask, pick[uint32](g, 1, 1, 3, 15))
		if in.Op == isa.ImageMsaaLoad {
			in.Control = in.Control.With(isa.Dim, 6)
		}
	case in.Form == isa.DPP:
		in.Control = in.Control.With(isa.DPPCtrl, pick[uint32](g, 0x1b, isa.RowShare))
	case in.Form == isa.SDWA:
		in.Control = in.Control.With(isa.DstSel, pick[uint32](g, 0, isa.SelDword))
	}
	file := pick(g, isa.InVGPR, isa.InAGPR)
	for slot, s := range g.set.Slots(in.Op) {
		o, size := in.Operand(slot), g.set.OperandSize(in, slot)
		switch {
		case s.Type == isa.NoType || size == 0 || s.Files&isa.Optional != 0 && g.rng.IntN(2) == 0:
			*o = isa.Operand{}
		case s.Type == isa.Mask:
			*o = isa.R(isa.VCC, size)
		case s.Files&file != 0:
			*o = g.register(file, size)
		case s.Files&(isa.InVGPR|isa.InAGPR) != 0:
			*o = g.register(s.Files&(isa.InVGPR|isa.InAGPR), size)
		case s.Files&isa.InConst != 0 && g.rng.IntN(2) == 0:
			*o = isa.C(uint64(g.rng.IntN(32)))
		case in.Op.Info().Format == isa.SOPK && g.rng.IntN(4) == 0:
			*o = isa.R(isa.Null, size)
		default:
			*o = g.register(isa.InSGPR, size)
		}
	}
	g.tie(in)
}

func (g *Generator) tie(in *isa.Inst) {
	info := in.Op.Info()
	if info.Has(isa.Tied) {
		in.Src[info.TiedSrc] = in.Dst[0]
	}
	if in.Dst[0].Kind != isa.None && info.Has(isa.Atomic) {
		if info.Format == isa.SMEM {
			in.Dst[0] = in.Src[2]
		} else if info.Format >= isa.MUBUF {
			in.Dst[0] = in.Src[1]
		}
	}
}

func (g *Generator) register(file isa.Files, size int) isa.Operand {
	n := g.rng.IntN(pick(g, 96, 256-size+1))
	if size > 1 && g.rng.IntN(2) == 0 {
		n &^= 3
	}
	switch file {
	case isa.InVGPR:
		return isa.R(isa.VGPR(n), size)
	case isa.InAGPR:
		return isa.R(isa.AGPR(n), size)
	}
	return isa.R(isa.SGPR(n%isa.NumSGPRs), size)
}

func (g *Generator) operand(size int) isa.Operand {
	switch g.rng.IntN(8) {
	case 0:
		return isa.Operand{}
	case 1:
		return isa.R(pick(g, isa.VCC, isa.VCCHi, isa.M0, isa.Null, isa.Exec, isa.ExecHi, isa.FlatScratch, isa.FlatScratchHi,
			isa.XnackMask, isa.TBA, isa.TMAHi, isa.TTMP(g.rng.IntN(16)), isa.TTMP(4), isa.SharedBase, isa.PrivateLimit,
			isa.PopsExitingWaveID, isa.VCCZ, isa.ExecZ, isa.SCC, isa.LDSDirect), size)
	case 2, 3:
		bits := g.rng.Uint64()
		return isa.C(pick(g, bits%65, ^(bits % 17), bits>>48, bits>>32, bits>>33, bits<<32, uint64(int32(bits)),
			0x3c00, 0xc400, 0x3118, 0x3f80, 0x3f800000, 0xbf000000, 0x3e22f983, 0x3ff<<52, 0xc01<<52, 0x3fc45f306dc9c882))
	}
	return g.register(pick(g, isa.InSGPR, isa.InSGPR, isa.InVGPR, isa.InAGPR), size)
}

var fields = []isa.Field{
	isa.DPPCtrl, isa.BankMask, isa.RowMask, isa.LaneSel, isa.DstSel, isa.DstUnused, isa.Src0Sel, isa.Src1Sel, isa.TH, isa.Scope,
	isa.BufferFormat, isa.DMask, isa.Dim, isa.CBSZ, isa.ABID, isa.BLGP, isa.IndexKey, isa.BitOp3, isa.Attr, isa.AttrChan,
	isa.WaitExp, isa.WaitVDst, isa.WaitVMVSrc,
}

// change alters one thing, and then the sizes that depend on it.
func (g *Generator) change(in *isa.Inst) {
	slots := g.set.Slots(in.Op)
	slot := g.rng.IntN(isa.NumSlots)
	switch o := in.Operand(slot); g.rng.IntN(12) {
	case 0, 1, 2, 3:
		if slots[slot].Type != isa.NoType {
			*o = g.operand(max(g.set.OperandSize(in, slot), 1))
		}
	case 4:
		if o.IsConst() || o.IsReg() {
			o.Mods ^= pick(g, isa.Neg, isa.Abs, isa.Sext, isa.NegHi)
		}
	case 5:
		in.Imm = pick(g, g.rng.Int32N(64), g.rng.Int32N(1024)*4, g.rng.Int32N(1<<16), -g.rng.Int32N(4096), g.rng.Int32N(1<<23))
	case 6, 7:
		in.Flags ^= 1 << g.rng.IntN(24)
	case 8, 9:
		in.Control = in.Control.With(pick(g, fields...), g.rng.Uint32())
	case 10:
		*pick(g, &in.OpSel, &in.OpSelHi) ^= 1 << g.rng.IntN(4)
	case 11:
		in.Omod = isa.Omod(g.rng.IntN(4))
		if in.Op.Info().Format == isa.MIMG {
			in.Omod = 0
			g.scatter(in)
		}
	}
	for slot := range isa.NumSlots {
		switch o, size := in.Operand(slot), g.set.OperandSize(in, slot); {
		case slots[slot].Type == isa.NoType || o.IsConst() || o.Kind == isa.List:
		case size == 0:
			*o = isa.Operand{}
		case o.IsReg():
			o.Size = uint8(size)
		case slot == isa.Src0 && in.Op.Info().Format >= isa.MUBUF && in.Op != isa.Exp:
			*o = g.register(isa.InVGPR, size)
		}
	}
	g.tie(in)
}

// scatter gives an image operation some number of separate addresses that it accepts, if there is one.
func (g *Generator) scatter(in *isa.Inst) {
	list := []isa.Operand{g.register(isa.InVGPR, 8)}
	for range 12 {
		list = append(list, g.register(isa.InVGPR, 8))
		if in.SetAddresses(list); g.set.Encodable(in) {
			return
		}
	}
}
