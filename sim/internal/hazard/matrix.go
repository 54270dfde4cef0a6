package hazard

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

func isMFMA(s *Step) bool { return s.Info.Has(isa.Matrix) }

func isDot(s *Step) bool { return s.Info.Has(isa.Dot) }

func isDouble(s *Step) bool { return isMFMA(s) && s.Shape.A == "f64" }

func isOtherVALU(s *Step) bool { return s.unit == valu && !isMFMA(s) }

func isMemory(s *Step) bool { return s.unit == vmem || s.unit == ds }

func usesVectors(s *Step) bool { return isOtherVALU(s) || isMemory(s) }

// accumulator returns the matrix C.
func accumulator(s *Step) isa.Operand {
	if s.Shape.Sparse {
		return s.Src[3]
	}
	return s.Src[2]
}

// factors returns the other sources of a matrix operation.
func factors(s *Step) []isa.Operand {
	if s.Shape.Sparse {
		return s.Src[:3]
	}
	return s.Src[:2]
}

// matrixCore gives the timing of one chip's MFMA instructions.
type matrixCore struct{ gfx940, gfx950 bool }

// isXDL reports whether s runs in the low-precision matrix pipeline of gfx942 and later.
func (m matrixCore) isXDL(s *Step) bool {
	return s.Shape.A != "f64" && (!m.gfx940 || s.Shape.A != "f32")
}

// passes returns how long s occupies the core, in wait states.
func (m matrixCore) passes(s *Step) int {
	switch {
	case isDouble(s) && s.Shape.M == 4:
		return 4
	case isDouble(s):
		return 8 + when(m.gfx950, 8)
	case s.Shape.A == "f8f6f4" && min(s.Control.Get(isa.CBSZ), s.Control.Get(isa.BLGP)) < 2: // with 8-bit elements
		return s.Shape.M / 2
	case m.gfx940 && m.isXDL(s) && s.Shape.Blocks == 1:
		return s.Shape.M / 4
	}
	return s.Shape.M / 2
}

// latency returns the wait states until the result of s is in its registers.
func (m matrixCore) latency(s *Step) int {
	passes := m.passes(s)
	switch {
	case isDouble(s) && passes == 4, !isDouble(s) && !m.isXDL(s):
		return passes + 2
	case isDouble(s):
		return passes + 3
	}
	return passes + 3 + when(m.gfx950 && passes > 2, 1)
}

// toAccumulator returns the gap before b may take the result of a for its matrix C.
func (m matrixCore) toAccumulator(a, b *Step) int {
	passes, c := m.passes(a), accumulator(b)
	switch {
	case !c.Overlaps(a.Dst[0]):
		return 0
	case c.Reg == a.Dst[0].Reg && c.Size == a.Dst[0].Size: // forwarded whole
		return when(isDouble(a) && isDouble(b) && passes == 4, 4) + when(m.gfx940 && passes == 2, 2)
	case m.isXDL(b) && !m.isXDL(a):
		return 0
	case isDouble(a):
		return passes + when(passes > 4, 1)
	case !m.gfx940:
		return passes + when(isDouble(b), 1)
	case !m.isXDL(a):
		return passes
	}
	return passes + 1 + when(m.gfx950 && (m.isXDL(b) || passes > 2), 1)
}

func (m matrixCore) toOther(a, b *Step) int {
	switch read := overlap(b.Reads, a.Dst[0]); {
	case read && isMemory(b) && isDouble(a):
		return min(m.passes(a), 8) * 9 / 4
	case read:
		return m.latency(a)
	case overlap(b.Writes, a.Dst[0]) && isDouble(a):
		return min(m.latency(a), 11)
	case overlap(b.Writes, a.Dst[0]):
		return m.latency(a)
	}
	return when(m.isXDL(a) && overlap(b.Writes, accumulator(a)), m.passes(a)-1)
}

func dotToOther(a, b *Step) int {
	if a.Op == b.Op {
		return when(overlap(b.Src[:2], a.Dst[0]), 3)
	}
	return when(overlap(b.Reads, a.Dst[0]) || overlap(b.Writes, a.Dst[0]), 3)
}

func matrixRules(c *chip.GCN) []gapRule {
	if !c.Has(chip.MAI) {
		return nil
	}
	if !c.Has(chip.GFX90AInsts) {
		return gfx908Rules()
	}
	m := matrixCore{c.Has(chip.GFX940Insts), c.Has(chip.GFX950Insts)}
	return []gapRule{
		{"VALU writes EXEC, then MFMA", valuWrites(execSet), isMFMA, fixed(4)},
		{"VALU writes a VGPR, then MFMA reads it", func(s *Step) bool { return isOtherVALU(s) && !isDot(s) }, isMFMA, onRead(2)},
		{"MFMA, then MFMA accumulates on its result", isMFMA, isMFMA, m.toAccumulator},
		{"MFMA, then MFMA multiplies its result", isMFMA, isMFMA,
			func(a, b *Step) int { return when(overlap(factors(b), a.Dst[0]), m.latency(a)) }},
		{"MFMA, then another instruction uses its registers", isMFMA, usesVectors, m.toOther},
		{"a dot product, then another instruction uses its result", isDot, usesVectors, dotToOther},
		{"a double MFMA, then v_fma_f64", isDouble, isOp(isa.VFmaF64, isa.VFmacF64), fixed(2)},
	}
}

// gfx908Rules are for the chip whose AGPRs only MFMA and two moves can reach.
func gfx908Rules() []gapRule {
	var m matrixCore
	isRead, isWrite := isOp(isa.VAccvgprReadB32), isOp(isa.VAccvgprWriteB32)
	takesVGPRs := func(s *Step) bool { return isMFMA(s) || isWrite(s) }
	return []gapRule{
		{"VALU writes EXEC, then MFMA or v_accvgpr_write", valuWrites(execSet), takesVGPRs, fixed(4)},
		{"VALU writes a VGPR, then MFMA or v_accvgpr_write reads it", func(s *Step) bool { return isOtherVALU(s) && s.Dst[0].IsVGPR() }, takesVGPRs, onRead(2)},
		{"MFMA, then MFMA reads its result", isMFMA, isMFMA, func(a, b *Step) int {
			return max(when(overlap(factors(b), a.Dst[0]), 4), when(b.Src[2].Overlaps(a.Dst[0]) && b.Src[2] != a.Dst[0], 2))
		}},
		{"MFMA, then v_accvgpr_read", isMFMA, isRead, func(a, b *Step) int { return onRead(m.passes(a)+2)(a, b) }},
		{"MFMA, then v_accvgpr_write", isMFMA, isWrite, func(a, b *Step) int {
			return max(when(b.Dst[0].Overlaps(a.Dst[0]), m.passes(a)-1), when(b.Dst[0].Overlaps(a.Src[2]), m.passes(a)-3), 0)
		}},
		{"v_accvgpr_write, then MFMA or v_accvgpr_read", isWrite, func(s *Step) bool { return isMFMA(s) || isRead(s) }, func(a, b *Step) int {
			return max(when(overlap(b.Src[:2], a.Dst[0]), 3), when(b.Src[2].Overlaps(a.Dst[0]), 1))
		}},
		{"v_accvgpr_read, then a memory access reads its result", isRead, isMemory, onRead(2)},
	}
}
