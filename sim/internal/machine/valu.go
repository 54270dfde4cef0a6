package machine

import (
	"math"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/fp"
)

// operation is one pass through the vector ALU. A packed or a dual instruction has two,
// which both read their sources before either writes.
type operation struct {
	alu.Function
	src             [3]source
	dst             destination
	maskIn, maskOut isa.Operand
	writesExec      bool
	// uniform says that it runs once, whatever EXEC is, and has a scalar result.
	uniform  bool
	compares bool

	// format is that of the result, where output modifiers apply to it.
	format fp.Format
	omod   isa.Omod
	clamp  bool
	toHalf bool // converts the result from single to half precision
}

// result is the output of an operation.
type result struct {
	value [2]vector
	mask  value
	lanes alu.LaneMask // those to write
}

// bindOperations returns an instruction, or a pair of them, whose lanes are computed each by itself.
func (k *Kernel) bindOperations(parts ...*isa.Inst) action {
	ops := k.operations(parts[0])
	for _, in := range parts[1:] {
		ops = append(ops, k.operations(in)...)
	}
	for i := range ops {
		if ops[i].Run == nil {
			return nil
		}
	}
	name := parts[0].Op.String()[2:]
	isRelative := parts[0].Op.Info().Has(isa.ReadsM0)
	return func(w *wave) {
		switch {
		case isRelative:
			from, to := w.relativeOffsets(name)
			w.runOperations(w.indexed(ops, [4]uint32{from, 0, 0, to}))
		case w.mode&indexing != 0 && w.chip.Has(chip.VGPRIndexMode):
			w.runOperations(w.indexed(ops, w.indexOffsets()))
		default:
			w.runOperations(ops)
		}
	}
}

// indexOffsets returns what VGPR indexing adds to the three sources and to the destination.
func (w *wave) indexOffsets() (offsets [4]uint32) {
	m0 := w.scalars[isa.M0]
	if m0.Poison&0xf0ff != 0 {
		w.fail(fault.Poison, "the VGPR index in m0 is undefined")
	}
	for i := range offsets {
		offsets[i] = m0.Bits & 0xff * (m0.Bits >> (12 + i) & 1)
	}
	return offsets
}

func (w *wave) indexed(ops []operation, offsets [4]uint32) []operation {
	ops = append([]operation(nil), ops...)
	for i := range ops {
		op := &ops[i]
		for j := range op.src {
			if s := &op.src[j]; s.IsVGPR() {
				s.Operand = w.relative(s.Operand, offsets[j], false)
			}
		}
		if op.dst.IsVGPR() && w.exec != 0 {
			op.dst.Operand = w.relative(op.dst.Operand, offsets[3], true)
		}
	}
	return ops
}

func (w *wave) runOperations(ops []operation) {
	for i := range ops {
		w.compute(&ops[i], &w.results[i])
	}
	for i := range ops {
		op, r := &ops[i], &w.results[i]
		if op.dst.dwords > 0 {
			w.store(&op.dst, &r.value, r.lanes)
		}
		mask := value{r.mask.bits & uint64(r.lanes), r.mask.poison & uint64(r.lanes)}
		if op.maskOut.Kind != isa.None {
			w.setScalar(op.maskOut, mask)
		}
		if op.writesExec {
			w.setScalar(w.laneMask(isa.Exec), mask)
		}
	}
}

func (w *wave) compute(op *operation, r *result) {
	r.lanes = w.exec
	if op.uniform {
		r.lanes = 1
	} else if moves := op.src[0].moves; moves != nil {
		r.lanes = moves.written(w.exec)
	}
	n := span(r.lanes)
	if n == 0 {
		return
	}
	o := &w.operands
	var maskIn value
	if op.maskIn.Kind != isa.None {
		maskIn = w.scalar(op.maskIn)
	}
	o.N, o.Mode, o.MaskIn = n, w.mode, alu.LaneMask(maskIn.bits)
	undefined := alu.LaneMask(maskIn.poison)
	var in [3]wide
	for i := range in {
		s := &op.src[i]
		if in[i] = (wide{&w.zero, &w.zero}); s.dwords > 0 {
			in[i].lo = w.fetchDword(s, 0, &w.sources[i][0], n)
		}
		if s.dwords > 1 {
			in[i].hi = w.fetchDword(s, 1, &w.sources[i][1], n)
		}
		if s.format != fp.None && (op.Denormals == alu.Flushed || op.Denormals == alu.ByMode && w.mode.FlushesInput(s.format)) {
			in[i] = flush(in[i], s.format, &w.sources[i], n)
		}
		in[i].pointTo(&o.Src[i])
		undefined |= in[i].undefined()
	}
	out := wide{&r.value[0], &r.value[1]}
	out.pointTo(&o.Dst)
	op.Run(o)
	r.mask, out.lo.undefined, out.hi.undefined = value{bits: uint64(o.MaskOut)}, 0, 0
	if undefined &= r.lanes; undefined != 0 {
		w.spreadPoison(op, &in, maskIn, r, undefined)
	}
	if op.format != fp.None {
		w.modifyOutput(op, r, n)
	}
}

// spreadPoison finds the bits of a result that depend on undefined ones. lanes have an undefined source.
func (w *wave) spreadPoison(op *operation, in *[3]wide, maskIn value, r *result, lanes alu.LaneMask) {
	o := &w.operands
	o.N, o.Dst = span(lanes), wide{&w.trial[0], &w.trial[1]}.lanes()
	tainted := bit(maskIn.poison&uint64(lanes) != 0) << len(in) // a bit for each source
	for i, v := range in {
		tainted |= bit(v.undefined()&lanes != 0) << i
	}
	for fill := tainted; ; fill = (fill - 1) & tainted { // every subset
		for i, v := range in {
			if tainted>>i&1 == 0 {
				continue
			}
			o.Src[i] = wide{&w.refilled[i][0], &w.refilled[i][1]}.lanes()
			for lane := range o.N {
				x := join(v.lo.at(lane), v.hi.at(lane)).filled(fill >> i)
				o.Src[i].Lo[lane], o.Src[i].Hi[lane] = uint32(x), uint32(x>>32)
			}
		}
		o.MaskIn = alu.LaneMask(maskIn.filled(fill >> len(in)))
		op.Run(o)
		r.mask.poison |= (r.mask.bits ^ uint64(o.MaskOut)) & uint64(lanes)
		for half := range op.dst.dwords {
			for m := lanes; m != 0; m &= m - 1 {
				x := r.value[half].at(lowest(m))
				x.Poison |= x.Bits ^ w.trial[half].bits[lowest(m)]
				r.value[half].set(lowest(m), x)
			}
		}
		if fill == 0 {
			break
		}
	}
	// A few samples rarely hit the value that a wholly undefined one is compared with.
	for i := 0; i < 2 && op.compares; i++ {
		for m := lanes & in[i].lo.undefined; m != 0; m &= m - 1 {
			if in[i].lo.at(lowest(m)).Poison|op.src[i].clear == ^uint32(0) {
				r.mask.poison |= 1 << lowest(m)
			}
		}
	}
}

// modifyOutput applies the output multiplier, the clamp and the denormal mode.
func (w *wave) modifyOutput(op *operation, r *result, n int) {
	f, gfx12 := op.format, w.chip.Gen() >= chip.GFX12
	flushes := op.Denormals == alu.Flushed || op.Denormals != alu.Kept && w.mode.FlushesOutput(f)
	scales := op.omod != isa.Mul1 && (gfx12 || w.mode&alu.IEEE == 0 && (flushes || w.mode.FlushesOutput(f)))
	if w.mode&alu.HalfOverflow != 0 && (f == fp.Half || op.toHalf) {
		w.fail(fault.Instruction, "the emulator does not implement FP16_OVFL for results in half precision")
	}
	if flushes && f == fp.Single && !scales {
		flushes = hasDenormals(r.value[0].bits[:n])
	}
	if !flushes && !scales && !op.clamp && !op.toHalf {
		return
	}
	lo, hi := &r.value[0].bits, &r.value[1].bits
	for lane := range n {
		x := uint64(lo[lane]) | uint64(hi[lane])<<32
		x &= f.Sign()<<1 - 1
		if scales {
			if x = f.Flush(f.FMA(f.Decode(x), [...]float64{1, 2, 4, 0.5}[op.omod], 0, 0, w.mode.Rounding(f))); f.Abs(x) == 0 {
				x = 0
			}
		}
		if flushes {
			x = f.Flush(x)
		}
		if op.clamp {
			x = clamp(f, x, gfx12 || w.mode&alu.DX10Clamp != 0)
		}
		if op.toHalf {
			x = fp.Half.Encode(f.Decode(x), w.mode.Rounding(fp.Half))
			if y := r.value[0].at(lane); y.Poison != 0 {
				r.value[0].poison[lane] = ^uint32(0)
			}
		}
		lo[lane], hi[lane] = uint32(x), uint32(x>>32)
	}
}

func clamp(f fp.Format, bits uint64, nanToZero bool) uint64 {
	x := f.Decode(bits)
	if math.IsNaN(x) {
		return bits * bit(!nanToZero)
	}
	return f.Encode(min(max(x, 0), 1), fp.Nearest)
}
