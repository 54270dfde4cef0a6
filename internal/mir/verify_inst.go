package mir

import (
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/ssa"
)

func (v *Verifier) recordResults(b BlockID) {
	f := v.f
	for pos := f.Blocks[b].First; pos < f.Blocks[b].End; pos++ {
		v.inst = &f.Insts[pos]
		for _, o := range f.Defs(v.inst) {
			v.require(o.Kind == Run || o.Kind == Physical || o.Kind == None, "a result is a list or a constant")
			for i := 0; o.Kind == Run && i < int(o.Size); i++ {
				reg := f.Member(o, i)
				if reg == Undefined || int(reg) >= len(v.defs) || v.defs[reg].after != 0 {
					v.failf("%s does not exist, or is defined twice", f.RegName(reg))
					return
				}
				v.defs[reg] = definition{b, pos + 1}
			}
		}
	}
}

// blockState is what holds at a point in a block.
type blockState struct {
	inLanes bool
	scc, m0 bool // they have a value
}

func (v *Verifier) checkCode(b BlockID) {
	f := v.f
	var state blockState
	for pos := f.Blocks[b].First; pos < f.Blocks[b].End && v.err == nil; pos++ {
		in := &f.Insts[pos]
		if v.inst = in; in.Op == Phi {
			v.checkPhi(in)
			continue
		}
		for k, o := range f.Operands[in.First:][:uint32(in.NumDefs)+in.NumUses] {
			for i := 0; o.IsVirtual() && i < int(o.Size) && k >= int(in.NumDefs); i++ {
				v.checkUse(f.Member(o, i), b, pos)
			}
			if v.err == nil && o.IsVirtual() {
				v.checkVirtual(in, k, &state)
			}
		}
		if v.err == nil {
			v.checkOperation(in)
		}
		v.step(in, &state)
	}
}

func (v *Verifier) checkUse(reg VReg, b BlockID, pos uint32) {
	if reg != Undefined && (int(reg) >= len(v.defs) || !v.reaches(reg, b, pos)) {
		v.failf("the definition of %s does not dominate this use", v.f.RegName(reg))
	}
}

func (v *Verifier) checkPhi(in *Inst) {
	f := v.f
	if in.NumDefs != 1 || f.Defs(in)[0].Kind != Run || f.Defs(in)[0].Size != 1 {
		v.failf("a phi defines one VReg")
		return
	}
	class := f.Classes[f.Result(in)]
	preds := f.Preds(class.Graph(), v.block)
	if int(in.NumUses) != len(preds) || len(preds) == 0 {
		v.failf("it has %d sources for %d predecessors", in.NumUses, len(preds))
		return
	}
	for k, o := range f.Uses(in) {
		v.require(o.Kind == None || o.Size == 1 && (o.Kind == Const || o.IsVirtual()), "a source is no VReg or constant")
		if o.IsVirtual() {
			reg := f.Member(o, 0)
			v.checkUse(reg, preds[k], f.Blocks[preds[k]].End)
			v.require(v.err != nil || reg == Undefined || class != SGPR || f.Classes[reg] == SGPR, "an SGPR takes a vector register")
		}
	}
}

// classAt returns the class of virtual operand k of in, counting results first.
func (v *Verifier) classAt(in *Inst, k int) Class {
	if k < int(in.NumDefs) {
		return v.f.Classes[v.f.Defs(in)[k].N]
	}
	return v.f.SourceClass(in, k-int(in.NumDefs))
}

func (v *Verifier) checkVirtual(in *Inst, k int, state *blockState) {
	f := v.f
	o, class := f.Operands[int(in.First)+k], v.classAt(in, k)
	for i := range int(o.Size) {
		reg := f.Member(o, i)
		v.require(reg == Undefined || f.Classes[reg] == class, "a tuple mixes classes")
	}
	v.require(o.Size > 0, "an operand is empty")
	v.require(o.Constraint&Fixed == 0 || ClassOfReg(o.Reg) == class, "an operand is fixed to a register of another class")
	v.require(class == SGPR || state.inLanes || in.Op == Entry || in.Op == Return, "a vector register is used outside the markers")
	if k < int(in.NumDefs) {
		return
	}
	if d := f.TiedResult(in, k-int(in.NumDefs)); d >= 0 {
		v.require(d < int(in.NumDefs) && f.Defs(in)[d].Kind == Run && v.classAt(in, d) == class, "a source is tied to no result of its class")
	}
}

func (v *Verifier) checkOperation(in *Inst) {
	f := v.f
	switch in.Op {
	case Copy:
		if in.NumDefs != 1 || in.NumUses != 1 || f.Defs(in)[0].Size != 1 || f.Uses(in)[0].Size != 1 {
			v.failf("a copy moves one dword")
		} else if f.Defs(in)[0].IsVirtual() && f.Uses(in)[0].IsVirtual() {
			v.require(v.classAt(in, 0) != SGPR || v.classAt(in, 1) == SGPR, "an SGPR is copied from a vector register")
		}
	case Call:
		v.require(f.Frame.Calls && in.NumUses > 0, "a call needs a target, and Frame.Calls")
	case Return:
		v.require(!f.Kernel || f.Shader.Conv != ssa.Callable, "a kernel returns")
	case Asm:
		v.require(uint32(in.Imm) < uint32(len(f.Asms)), "there is no such assembly")
	case code.Address:
		v.require(uint32(in.Imm) < uint32(len(f.Relocs)), "there is no such relocation")
	}
	if in.Op >= isa.NumOps {
		return
	}
	v.require(v.set.Has(in.Op), "the chip lacks this operation")
	info := in.Op.Info()
	for d := range min(int(in.NumDefs), len(info.Dst)) {
		v.checkSlot(in, d, info.Dst[d])
	}
	for k := range min(int(in.NumUses), len(info.Src)) {
		v.checkSlot(in, int(in.NumDefs)+k, info.Src[k])
	}
}

func (v *Verifier) checkSlot(in *Inst, k int, slot isa.Slot) {
	o := v.f.Operands[int(in.First)+k]
	if slot.Type == isa.NoType || !o.IsVirtual() {
		return
	}
	if class := v.classAt(in, k); slot.Files&(isa.InSGPR<<class) == 0 {
		v.failf("%s cannot be in the %vs", v.f.OperandString(o), class)
	}
	size := int(slot.Size)
	if slot.Type == isa.Mask {
		size = v.set.MaskSize()
	}
	// Elsewhere the size depends on the chip or on other operands.
	if info := in.Op.Info(); size != 0 && size != int(o.Size) && (info.Format.IsSALU() || info.Format == isa.VALU) {
		v.failf("%s should have %d dwords", v.f.OperandString(o), size)
	}
}

// step checks that in reads SCC and M0 only where they have a value, and applies its effects.
func (v *Verifier) step(in *Inst, state *blockState) {
	info := in.Op.Info()
	names := func(list []Operand, r isa.Reg) bool {
		for _, o := range list {
			if o.Kind == Physical && o.Reg == r {
				return true
			}
		}
		return false
	}
	v.require(state.scc || !info.Has(isa.ReadsSCC) && !names(v.f.Uses(in), isa.SCC), "SCC has no value here")
	v.require(state.m0 || !names(v.f.Uses(in), isa.M0), "M0 has no value here")
	switch in.Op {
	case LanesBegin, LanesEnd:
		state.inLanes = in.Op == LanesBegin
	case Flip, code.Address:
		state.scc = false
	case Call:
		state.scc, state.m0 = false, false
	}
	state.scc = state.scc || info.Has(isa.WritesSCC) || names(v.f.Defs(in), isa.SCC)
	state.m0 = state.m0 || info.Has(isa.WritesM0) || names(v.f.Defs(in), isa.M0)
}
