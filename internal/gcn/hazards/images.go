package hazards

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// trimImageData gives packed 16-bit image data its true size. Selection asks for more registers on chips that miscount them.
func trimImageData(p *code.Program, c *chip.GCN) {
	if !c.Has(chip.ImageGather4D16Bug) && !c.Has(chip.ImageStoreD16Bug) {
		return
	}
	for i := range p.Insts {
		switch in := &p.Insts[i]; {
		case in.Flags&isa.D16 == 0 || in.Op.Info().Format != isa.MIMG:
		case in.Op.Info().Has(isa.Gather):
			size := isa.For(c).OperandSize(in, isa.Dst0) + when(in.Flags&(isa.TFE|isa.LWE) == isa.LWE, 1)
			in.Dst[0].Size = min(in.Dst[0].Size, uint8(size))
		case in.Src[1].IsReg():
			in.Src[1].Size = uint8(isa.For(c).OperandSize(in, isa.Src1))
		}
	}
}
