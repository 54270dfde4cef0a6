package hazards

import (
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

const longestMatrixGap = 20

// product describes an MFMA instruction.
type product struct {
	passes int  // through the matrix unit, of four cycles each
	double bool // it works on f64
	xdl    bool // it runs on the unit for narrow inputs, which from gfx942 on f32 does not
	sum    code.Regs
}

func (h *Pass) productOf(in *isa.Inst) product {
	info := in.Op.Info()
	name := info.Name
	p := product{double: info.Dst[0].Type == isa.F64, sum: code.RegsOf(&in.Src[2])}
	if info.Has(isa.Tied) {
		p.sum = code.RegsOf(&in.Dst[0])
	}
	wideInputs := strings.HasSuffix(name, "f32") && !strings.HasSuffix(name, "xf32")
	p.xdl = !p.double && (!wideInputs || !h.chip.Has(chip.GFX940Insts))
	oneBlock := false
	switch {
	case strings.Contains(name, "_4x4"):
		p.passes = 2 + when(p.double, 2)
	case strings.Contains(name, "_16x16"):
		p.passes, oneBlock = 8+when(p.double && h.chip.Has(chip.GFX950Insts), 8), info.Dst[0].Size == 4
	default:
		p.passes, oneBlock = 16, info.Dst[0].Size == 16
	}
	// With inputs of mixed formats the time depends on them, and this is the longest.
	if oneBlock && p.xdl && h.chip.Has(chip.GFX940Insts) && !strings.HasSuffix(name, "f8f6f4") {
		p.passes /= 2
	}
	return p
}

// resultGap is how long the result takes to be ready for the vector ALU.
func (h *Pass) resultGap(p product) int {
	if p.xdl {
		return p.passes + 3 + when(p.passes > 2 && h.chip.Has(chip.GFX950Insts), 1)
	}
	return p.passes + 2 + when(p.double && p.passes > 4, 1)
}

func (h *Pass) afterMatrix(r *recent, in *isa.Inst, info *isa.Info) int {
	first := h.productOf(r.in)
	overwritesSum := in.Dst[0].IsVector() && first.sum.Overlaps(code.RegsOf(&in.Dst[0]))
	switch {
	case info.Has(isa.Matrix):
		return h.betweenProducts(r, first, in)
	case !h.chip.Has(chip.GFX90AInsts):
		return max(when(r.feeds(in, true), first.passes+2), when(r.shares(in), first.passes-1), when(overwritesSum, first.passes-3))
	}
	gap := when(overwritesSum && first.xdl, first.passes-1)
	if r.feeds(in, true) || r.shares(in) {
		gap = h.resultGap(first)
	}
	if !first.double {
		return gap
	}
	if info.Format.IsVALU() {
		return max(gap, when(in.Op == isa.VFmaF64 || in.Op == isa.VFmacF64, 2))
	}
	// On gfx90a the instruction hides an earlier vector result from a memory access that follows it.
	return max(gap, when(r.feeds(in, true), 9+when(first.passes > 4, 9)), when(!h.chip.Has(chip.GFX940Insts), 1))
}

func (h *Pass) betweenProducts(r *recent, first product, in *isa.Inst) int {
	second, result := h.productOf(in), code.RegsOf(&r.in.Dst[0])
	factor := r.writes(code.RegsOf(&in.Src[0])) || r.writes(code.RegsOf(&in.Src[1])) ||
		in.Op.Info().Has(isa.Tied) && r.writes(code.RegsOf(&in.Src[2]))
	switch {
	case !h.chip.Has(chip.GFX90AInsts):
		return max(when(factor, 4), when(result.Overlaps(second.sum) && result != second.sum, 2))
	case factor:
		return h.resultGap(first)
	case !result.Overlaps(second.sum):
		return 0
	case result == second.sum && r.in.Op == in.Op: // a chain of sums is forwarded
		return max(when(first.double && first.passes == 4, 4), when(first.passes == 2 && h.chip.Has(chip.GFX940Insts), 2))
	case first.double:
		return first.passes + when(first.passes > 4, 1)
	case !h.chip.Has(chip.GFX940Insts):
		return first.passes + when(second.double, 1)
	}
	return first.passes + when(first.xdl, 1+when(h.chip.Has(chip.GFX950Insts), 1))
}

// afterAccumulatorMove covers gfx908's v_accvgpr_read and v_accvgpr_write.
func afterAccumulatorMove(r *recent, in *isa.Inst, info *isa.Info) int {
	switch {
	case info.Format.IsVMEM() || info.Format == isa.DS:
		return 1 + when(r.feeds(in, true), 1)
	case r.in.Op == isa.VAccvgprReadB32:
		return 0
	case info.Has(isa.Matrix) && !r.writes(code.RegsOf(&in.Src[0])) && !r.writes(code.RegsOf(&in.Src[1])):
		return when(r.feeds(in, true), 1)
	}
	return when(r.feeds(in, true), 3)
}
