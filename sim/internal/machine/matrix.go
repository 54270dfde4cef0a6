package machine

import (
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
)

func (k *Kernel) bindMatrix(in *isa.Inst, shape alu.Shape) action {
	m := &alu.Matrix{Shape: shape, Variant: k.variant(), UpperHalf: in.OpSel&4 != 0, AbsC: in.Src[2].Mods&isa.NegHi != 0}
	m.Saturate = in.Flags&isa.Clamp != 0
	for i := range m.Negate {
		m.Negate[i] = [2]bool{in.Src[i].Mods&isa.Neg != 0, in.Src[i].Mods&isa.NegHi != 0}
	}
	m.Negate[2][1], m.Signed = m.Negate[2][0], [2]bool{m.Negate[0][0], m.Negate[1][0]}
	switch blgp := in.Control.Get(isa.BLGP); {
	case shape.WMMA:
		m.IndexSet = int(in.Control.Get(isa.IndexKey))
	case shape.A == "f8f6f4":
		formats := [...]string{"fp8", "bf8", "fp6", "bf6", "fp4"}
		m.A, m.B = formats[in.Control.Get(isa.CBSZ)], formats[blgp]
	case shape.Sparse:
		m.IndexSet = int(in.Control.Get(isa.ABID)) * int(bit(in.Control.Get(isa.CBSZ)&3 == 0))
	case shape.D != "f64":
		m.CBSZ, m.ABID, m.BLGP = int(in.Control.Get(isa.CBSZ)), int(in.Control.Get(isa.ABID)), int(blgp)
	case k.chip.Has(chip.GFX940Insts):
		for i := range m.Negate {
			m.Negate[i] = [2]bool{blgp>>i&1 != 0, blgp>>i&1 != 0}
		}
	}
	if !m.Supported() {
		return nil
	}
	return func(w *wave) {
		size := int(in.Dst[0].Size)
		d := w.tile(in.Dst[0], size, shape.D)
		c, indices := w.tile(in.Src[2], size, shape.D), alu.Tile{}
		if shape.Sparse {
			c, indices = w.tile(in.Dst[0], size, shape.D), c
		}
		m.Run(d, w.tile(in.Src[0], 0, shape.A), w.tile(in.Src[1], 0, shape.B), c, indices)
		for i := range size { // in every lane, whatever EXEC is
			for lane := range w.fields.WaveSize {
				w.vectorsOf(in.Dst[0])[i].set(lane, word{Bits: d.Bits[i][lane], Poison: d.Poison[i][lane]})
			}
		}
	}
}

// tile returns a copy of a matrix operand. A constant stands for each element of a matrix of the given size.
func (w *wave) tile(o isa.Operand, size int, typeName string) alu.Tile {
	size = max(size, int(o.Size), 2)
	t := alu.Tile{Bits: make([]alu.Lanes, size), Poison: make([]alu.Lanes, size)}
	constant := o.Bits
	if strings.HasSuffix(typeName, "f16") {
		constant = constant & 0xffff * 0x10001
	}
	if typeName != "f64" {
		constant = uint64(uint32(constant)) * (1<<32 | 1)
	}
	regs := w.vectorsOf(o)
	for i := range size {
		for lane := range alu.MaxLanes {
			x := value{bits: constant}.dword(i % 2)
			if i < len(regs) {
				x = regs[i].at(lane)
			}
			t.Bits[i][lane], t.Poison[i][lane] = x.Bits, x.Poison
		}
	}
	return t
}
