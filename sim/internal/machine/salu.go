package machine

import (
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// scalarOperation is an integer operation of the scalar ALU.
type scalarOperation struct {
	compute             alu.ScalarFunc
	a, b, dst           isa.Operand
	readsSCC, writesSCC bool
	// ordersValues says that the operation compares a and b as numbers.
	ordersValues bool
}

func (k *Kernel) bindScalar(in *isa.Inst) action {
	info := in.Op.Info()
	name := strings.TrimPrefix(info.Name, "s_")
	op := &scalarOperation{
		compute: alu.Scalar(name), a: in.Src[0], b: in.Src[1], dst: in.Dst[0],
		readsSCC: info.Has(isa.ReadsSCC), writesSCC: info.Has(isa.WritesSCC), ordersValues: strings.HasPrefix(name, "cmp"),
	}
	switch {
	case op.compute == nil && (info.Dst[0].Type.IsFloat() || info.Src[0].Type.IsFloat()):
		return k.bindOperations(in)
	case op.compute == nil:
		return nil
	case info.Format == isa.SOPK && strings.HasSuffix(name, "_u32"):
		op.b = isa.C(uint64(uint16(in.Imm)))
	case info.Format == isa.SOPK:
		op.b = isa.C(uint64(uint32(int16(in.Imm))))
	case info.Has(isa.WritesExec):
		exec, saves := isa.R(isa.Exec, int(info.Dst[0].Size)), strings.Contains(name, "saveexec")
		op.b, op.dst = exec, exec
		return func(w *wave) {
			result := w.scalar(exec)
			if op.run(w); !saves {
				result = w.scalar(exec)
			}
			w.setScalar(in.Dst[0], result)
		}
	case strings.HasPrefix(name, "movrel"):
		return func(w *wave) {
			moved := *op
			from, to := w.relativeOffsets(name)
			moved.a, moved.dst = w.relative(op.a, from, false), w.relative(op.dst, to, true)
			if moved.a.Kind == isa.None {
				w.setScalar(moved.dst, join(undefinedWord, undefinedWord))
				return
			}
			moved.run(w)
		}
	}
	return op.run
}

func (op *scalarOperation) run(w *wave) {
	a, b := w.scalar(op.a), w.scalar(op.b)
	var scc word
	if op.readsSCC {
		scc = w.scalars[isa.SCC]
	}
	x, flag := op.compute(a.bits, b.bits, scc.Bits != 0)
	result, newSCC := value{bits: x}, word{Bits: uint32(bit(flag))}
	if a.poison|b.poison|uint64(scc.Poison) != 0 {
		for fill := range uint64(8) {
			y, other := op.compute(a.filled(fill), b.filled(fill>>1), join(scc, word{}).filled(fill>>2) != 0)
			result.poison |= x ^ y
			newSCC.Poison |= uint32(bit(flag != other))
		}
		if op.ordersValues && (uint32(a.poison) == ^uint32(0) || uint32(b.poison) == ^uint32(0)) {
			newSCC.Poison = 1
		}
	}
	if op.writesSCC {
		w.scalars[isa.SCC] = newSCC
	}
	w.setScalar(op.dst, result)
}

// filled returns v with each undefined bit set to the lowest bit of fill.
func (v value) filled(fill uint64) uint64 { return v.bits&^v.poison | v.poison&-(fill&1) }

// relativeOffsets returns what a movrel instruction adds to the numbers of its source and its destination.
func (w *wave) relativeOffsets(name string) (from, to uint32) {
	switch m0 := w.m0(); {
	case strings.HasPrefix(name, "movrelsd_2"):
		return m0 & 0x3ff, m0 >> 16 & 0x3ff
	case strings.HasPrefix(name, "movrelsd"):
		return m0, m0
	case strings.HasPrefix(name, "movrels"):
		return m0, 0
	default:
		return 0, m0
	}
}

// relative returns the registers that lie offset beyond o. Where the wave has no such registers, a
// write is a fault, and a read gives no operand, since an index out of range makes only poison.
func (w *wave) relative(o isa.Operand, offset uint32, writes bool) isa.Operand {
	if offset == 0 {
		return o
	}
	have := w.limits.vgprs
	if !o.IsVGPR() {
		have = min(w.limits.sgprs-w.limits.usedExtra, isa.NumSGPRs)
	}
	if uint64(o.Reg.Index())+uint64(o.Size)+uint64(offset) > uint64(have) {
		if writes {
			w.fail(fault.Limit, "the index %d leads from %v past the %d registers that the descriptor allocates", offset, o.Reg, have)
		}
		return isa.Operand{}
	}
	o.Reg += isa.Reg(offset)
	w.await(o, inflight.Use{Writes: writes})
	return o
}
