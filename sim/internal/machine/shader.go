package machine

import (
	"context"
	"math"
	"math/bits"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/fp"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// Shader is one wave that starts from given registers, and what it leaves.
type Shader struct {
	// Parts are the addresses at which its pieces of code start and end. Each runs on into the next.
	Parts [][2]uint64
	Lanes alu.LaneMask
	SGPRs []uint32
	VGPRs [][]uint32
	// ScratchOffsetSGPR gets the wave's offset in scratch memory, if it has any.
	ScratchOffsetSGPR int
	// Parameters is indexed by primitive, attribute, P0, P10 or P20, and channel.
	Parameters [][][3][4]float32

	Exports  []Export
	Messages [][2]uint32 // the immediate and M0
	// Results are the registers of a shader that ran off the end of its last part. Its SGPRs count as lanes.
	ResultSGPRs []word
	ResultVGPRs [][]word
}

// Export is one export instruction.
type Export struct {
	Target int
	Lanes  alu.LaneMask
	Flags  isa.Flags
	Values [4][]word
}

// RunShader runs a shader, in a kernel that describes only its limits and its mode.
func (k *Kernel) RunShader(ctx context.Context, l Launch, s *Shader) (Counts, error) {
	size := uint32(k.fields.WaveSize)
	l.Grid, l.Group, l.shader = [3]uint32{size, 1, 1}, [3]uint32{size, 1, 1}, s
	k.entry = s.Parts[0][0]
	return k.Run(ctx, l)
}

func (w *wave) loadInputs(s *Shader) {
	w.setScalar(isa.R(isa.Exec, 2), value{bits: uint64(s.Lanes & w.exec)})
	for i, x := range s.SGPRs {
		w.scalars[i] = word{Bits: x}
	}
	for i, lanes := range s.VGPRs[:min(len(s.VGPRs), w.limits.vgprs)] {
		for lane, x := range lanes {
			w.vectors[i].set(lane, word{Bits: x})
		}
	}
	if w.fields.Preloads.Has(abi.ScratchWaveOffset) && !w.chip.Has(chip.ArchitectedFlatScratch) {
		w.scalars[s.ScratchOffsetSGPR] = word{Bits: uint32(w.scratchOffset())}
	}
}

// finished is where execution goes after the last part of a shader.
const finished = ^uint64(0)

// seam returns where execution goes on from an address, which differs from it at the end of a part.
func (s *Shader) seam(address uint64) uint64 {
	for i := 0; s != nil && i < len(s.Parts); i++ {
		switch {
		case address != s.Parts[i][1]:
		case i+1 == len(s.Parts):
			return finished
		default:
			address = s.Parts[i+1][0]
		}
	}
	return address
}

// lanesOf returns a copy of a register.
func (w *wave) lanesOf(v *vector) []word {
	lanes := make([]word, w.fields.WaveSize)
	for lane := range lanes {
		lanes[lane] = v.at(lane)
	}
	return lanes
}

// returnFromShader keeps the registers. One that a load has yet to fill is undefined.
func (w *wave) returnFromShader() {
	s := w.shader
	pending := func(r isa.Reg) bool { return w.board.Check(isa.R(r, 1), inflight.Use{}) != nil }
	for i, x := range w.scalars[:isa.NumSGPRs] {
		if pending(isa.SGPR(i)) {
			x = undefinedWord
		}
		s.ResultSGPRs = append(s.ResultSGPRs, x)
	}
	for i := range w.limits.vgprs {
		if pending(isa.VGPR(i)) {
			w.vectors[i].fill(w.fields.WaveSize, undefinedWord)
		}
		s.ResultVGPRs = append(s.ResultVGPRs, w.lanesOf(&w.vectors[i]))
	}
	w.counts.Steps-- // this was no instruction
	w.end()
}

// graphics returns the wave's shader, for an instruction that a kernel cannot run.
func (w *wave) graphics() *Shader {
	if w.shader == nil {
		w.fail(fault.Instruction, "only a graphics shader can run it")
	}
	return w.shader
}

func (k *Kernel) bindExport(in *isa.Inst) action {
	const firstPosition, firstParameter, dualSource = 12, 32, 21
	stream := inflight.ExportColor
	if in.Imm >= firstParameter {
		stream = inflight.ExportParameter
	} else if in.Imm >= firstPosition && in.Imm < dualSource {
		stream = inflight.ExportPosition
	}
	return func(w *wave) {
		s, ticket := w.graphics(), w.issue(stream, w.laneMask(isa.Exec))
		export := Export{Target: int(in.Imm), Lanes: w.exec, Flags: in.Flags}
		for i, o := range in.Src {
			if o.IsReg() {
				export.Values[i] = w.lanesOf(&w.vectorsOf(o)[0])
				w.board.Claim(o, w.current.PC, ticket, inflight.Ticket{})
			}
		}
		s.Exports = append(s.Exports, export)
	}
}

// The parameters of an attribute.
const p0, p10, p20 = 0, 1, 2

// parameter returns one for the primitive that a lane's quad belongs to. M0 has a bit for each quad that starts one.
func (w *wave) parameter(in *isa.Inst, lane, which int) word {
	all := w.graphics().Parameters
	primitive := bits.OnesCount32(w.m0() >> 16 & (1<<(lane/4) - 1))
	attribute := int(in.Control.Get(isa.Attr))
	if primitive >= len(all) || attribute >= len(all[primitive]) {
		w.failAt(lane, 0, fault.Limit, "the wave has no attribute %d of primitive %d", attribute, primitive)
	}
	return word{Bits: math.Float32bits(all[primitive][attribute][which][in.Control.Get(isa.AttrChan)])}
}

// bindParameterLoad returns gfx11's loads, which write whole quads.
func (k *Kernel) bindParameterLoad(in *isa.Inst) action {
	return func(w *wave) {
		dst := &w.vectorsOf(in.Dst[0])[0]
		for lane := range w.fields.WaveSize {
			switch {
			case w.exec>>(lane&^3)&15 == 0:
			case in.Op == isa.LdsDirectLoad:
				const signed = 4
				kind := w.m0() >> 16 & 7
				size := min(1<<(kind&3), 4)
				dst.set(lane, w.local(lane, w.m0()&0xffff, size, false).load(0, size).Extract(0, uint8(8*size), kind&signed != 0))
			case lane%4 == 3:
				dst.set(lane, word{})
			default:
				dst.set(lane, w.parameter(in, lane, lane%4))
			}
		}
		w.issue(inflight.ParameterLoad, in.Dst[0])
	}
}

// bindInterpolation returns a fused multiply-add of a parameter, a coordinate and an addend. The parameters
// come from LDS, through two registers past the wave's own, or from gfx11 on from the lanes of a quad.
func (k *Kernel) bindInterpolation(in *isa.Inst) action {
	name := in.Op.String()
	second, halves := strings.Contains(name, "_p2"), strings.Contains(name, "f16")
	fused, slope := *in, p10+int(bit(second))
	fused.Op, fused.Form = isa.VFmaF32, isa.Long
	fromLDS := in.Op.Info().Has(isa.ReadsM0)
	if fromLDS {
		fused.Src = [4]isa.Operand{isa.R(spare, 1), in.Src[0], isa.R(spare+1, 1)}
		if in.Src[1].IsReg() {
			fused.Src[2] = in.Src[1]
		}
		fused.OpSel = in.OpSel&isa.OpSelDst | 5*uint8(bit(in.Flags&isa.High != 0))
	}
	if halves {
		fused.Op, fused.OpSelHi = isa.VFmaMixF32, 1|4*uint8(bit(!second))
	}
	if halves && second {
		fused.Op = [...]isa.Op{isa.VFmaMixloF16, isa.VFmaMixhiF16}[fused.OpSel>>3&1]
	}
	if in.Op == isa.VInterpMovF32 {
		fused, slope = isa.Inst{Op: isa.VMovB32, Dst: in.Dst, Src: [4]isa.Operand{fused.Src[0]}}, [...]int{p10, p20, p0, p0}[in.Imm&3]
	}
	ops := k.operations(&fused)
	if halves && second && (in.Op == isa.VInterpP2LegacyF16 || k.chip.Gen() == chip.GFX8) {
		ops[0].dst.rest = isa.UnusedPad
	}
	for i, lane := range [3]int{slope, noLane, p0} {
		if !fromLDS && lane != noLane && (i == 0 || !second) {
			ops[0].src[i].moves = newLaneMoves(func(l int) int { return l&^3 | lane })
			ops[0].src[i].moves.readsInactive = true
		}
	}
	towardZero := strings.Contains(name, "rtz")
	return func(w *wave) {
		for lanes := w.exec; fromLDS && lanes != 0; lanes &= lanes - 1 {
			for i, which := range [2]int{slope, p0} {
				w.vectors[w.limits.slot(spare)+i].set(lowest(lanes), w.parameter(in, lowest(lanes), which))
			}
		}
		mode := w.mode
		if towardZero {
			w.mode |= alu.Mode(fp.TowardZero) * 5
		}
		w.runOperations(ops)
		w.mode = mode
	}
}
