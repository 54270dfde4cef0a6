package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// One LDS instruction can reach two places near one base: each of its offsets
// counts up to 255 elements, or 255 rows of 64.

// pairWindow is how many instructions ahead a partner is sought.
const pairWindow = 24

// pairOps is indexed by whether it stores, whether elements have 8 bytes, and whether offsets count rows.
var pairOps = [2][2][2]isa.Op{
	{{isa.DsRead2B32, isa.DsRead2st64B32}, {isa.DsRead2B64, isa.DsRead2st64B64}},
	{{isa.DsWrite2B32, isa.DsWrite2st64B32}, {isa.DsWrite2B64, isa.DsWrite2st64B64}},
}

// pairable returns the base and offset of a plain access to one aligned element of LDS. A constant address has no base.
func (s *Selector) pairable(v ssa.Value) (base ssa.Value, offset int64, ok bool) {
	in := &s.f.Insts[v]
	a := in.Access()
	if ssa.AddrSpace(a.Space) != ssa.Local || a.Ordering != ssa.NotAtomic || in.Flags&ssa.Volatile != 0 ||
		a.Bytes != 4 && a.Bytes != 8 || 1<<min(a.AlignLog2, 3) < a.Bytes || !s.has(chip.CIInsts) {
		return 0, 0, false
	}
	if bits, ok := s.f.Const(s.f.Arg(v, 0)); ok {
		return 0, int64(bits), true
	}
	base, offset, _ = s.f.SplitOffset(s.f.Arg(v, 0))
	return base, offset, offset >= 0 && offset%int64(a.Bytes) == 0
}

// pairing returns the instruction and its offsets for two accesses, or 0.
func (s *Selector) pairing(first, second ssa.Value) (op isa.Op, offsets int32) {
	base, a, ok := s.pairable(first)
	otherBase, b, otherOK := s.pairable(second)
	size := int64(s.f.Insts[first].Access().Bytes)
	if !ok || !otherOK || base != otherBase || a == b || int64(s.f.Insts[second].Access().Bytes) != size {
		return 0, 0
	}
	ops := &pairOps[0]
	if s.is(first, ssa.Store) {
		ops = &pairOps[1]
	}
	for rows, unit := range [...]int64{size, 64 * size} {
		if a%unit == 0 && b%unit == 0 && max(a, b)/unit <= 255 {
			return ops[size/8][rows], int32(a/unit | b/unit<<8)
		}
	}
	return 0, 0
}

// findPartner returns a later access of the same kind that may share an instruction with the one being selected.
func (s *Selector) findPartner(in *ssa.Inst) ssa.Value {
	if _, _, ok := s.pairable(s.v); !ok {
		return 0
	}
	for v := s.v + 1; v < min(s.v+pairWindow, s.span.End); v++ {
		other := &s.f.Insts[v]
		if other.Op == in.Op && s.locs[v].size == 0 {
			if op, _ := s.pairing(s.v, v); op != 0 {
				return v
			}
		}
		// A load moves up to its partner, and a store down.
		if other.Op.Is(ssa.Writes) || in.Op == ssa.Store && other.Op.Is(ssa.Reads) && other.Flags&ssa.Invariant == 0 {
			break
		}
	}
	return 0
}

func (s *Selector) pairAddress(first, second ssa.Value) (isa.Op, address) {
	op, offsets := s.pairing(first, second)
	a := address{family: viaDS, offset: offsets, vector: zero}
	if base, _, _ := s.pairable(first); base != 0 {
		a.vector = s.word(base)
	}
	a.vector = s.inVGPRs(a.vector)
	s.openLDS()
	return op, a
}

// pairLoads selects the load together with a later one, if there is one.
func (s *Selector) pairLoads(in *ssa.Inst) bool {
	partner := s.findPartner(in)
	if partner == 0 {
		return false
	}
	size := s.size(in.Type)
	op, addr := s.pairAddress(s.v, partner)
	result := s.newVGPRs(2 * size)
	s.access(op, addr, result, mir.Operand{}, mir.Operand{})
	s.bind(s.v, mir.Virtual(mir.VReg(result.N), size))
	s.bind(partner, mir.Virtual(mir.VReg(result.N)+mir.VReg(size), size))
	return true
}

// pairStores holds the store back for a partner, or selects it with the one that was held.
func (s *Selector) pairStores(in *ssa.Inst) bool {
	if s.partner != s.v {
		s.heldStore, s.partner = s.v, s.findPartner(in)
		return s.partner != 0
	}
	data, data2 := s.tuple(s.parts(s.f.Arg(s.heldStore, 1)), mir.VGPR), s.tuple(s.parts(s.arg(1)), mir.VGPR)
	op, addr := s.pairAddress(s.heldStore, s.v)
	s.access(op, addr, mir.Operand{}, data, data2).Traits = mir.Pinned
	return true
}
