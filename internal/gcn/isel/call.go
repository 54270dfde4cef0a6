package isel

import (
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// slotRegister returns the register of a slot that is not on the stack.
func slotRegister(slot ssa.Slot) (isa.Reg, mir.Class) {
	if slot.Kind() == ssa.InSGPR {
		return isa.SGPR(slot.N()), mir.SGPR
	}
	return isa.VGPR(slot.N()), mir.VGPR
}

// receiveRegisterArgs adds the parameters that come in registers to Entry's results.
func (s *Selector) receiveRegisterArgs() {
	for v := range s.f.Insts {
		if in := &s.f.Insts[v]; in.Op == ssa.Param && ssa.Slot(in.Aux).Kind() != ssa.OnStack {
			reg, class := slotRegister(ssa.Slot(in.Aux))
			value := s.Out.NewRegs(class, 1)
			s.bind(ssa.Value(v), value)
			s.operands = append(s.operands, value.In(reg))
		}
	}
}

func (s *Selector) receiveStackArgs() {
	for v := range s.f.Insts {
		if in := &s.f.Insts[v]; in.Op == ssa.Param && ssa.Slot(in.Aux).Kind() == ssa.OnStack {
			value, addr := s.newVGPRs(1), s.stackSlot(s.stackBase(ssa.StackArgAddr), int64(ssa.Slot(in.Aux).N()))
			s.access(loads[4][addr.family], addr, value, mir.Operand{}, mir.Operand{})
			s.bind(ssa.Value(v), value)
		}
	}
}

func (s *Selector) returnValues() {
	s.operands = s.operands[:0]
	if s.tailCall != 0 {
		s.v, s.tailCall = s.tailCall, 0
		s.passOperands(s.inSGPRs(s.whole(s.arg(0))).In(tailTarget))
		s.endLanes()
		s.terminate(mir.Return, s.operands...)
		s.last().Imm = mir.ToCallee
		return
	}
	for i, v := range s.f.Args(s.v) {
		if o := s.parts(v)[0]; o != undefined {
			s.operands = append(s.operands, s.inVGPRs(o).In(isa.VGPR(i)))
		}
	}
	s.endLanes()
	s.terminate(mir.Return, s.operands...)
}

func (s *Selector) calleeNeeds(call ssa.Value) abi.Preloads {
	if s.f.Calls[s.f.Insts[call].Aux].Conv == ssa.Gfx {
		return 0
	}
	if callee := &s.f.Insts[s.f.Arg(call, 0)]; callee.Op == ssa.Addr {
		return s.Linker.Needs(ssa.Symbol(callee.Aux))
	}
	return CalleeInputs
}

func (s *Selector) call(in *ssa.Inst) {
	site := &s.f.Calls[in.Aux]
	if s.isTailCall(in) {
		s.tailCall = s.v
		return
	}
	s.Out.Frame.Calls, s.Out.Frame.Scratch, s.Out.Frame.Flat = true, true, s.has(chip.FlatAddressSpace)
	s.Out.Frame.CallsGfx, s.Out.Frame.CallsC = s.Out.Frame.CallsGfx || site.Conv == ssa.Gfx, s.Out.Frame.CallsC || site.Conv != ssa.Gfx
	first := len(s.dwords)
	s.forEachValue(s.whole(s.arg(0)), func(callee mir.Operand) {
		s.operands = s.operands[:0]
		for _, slot := range site.ResultSlots {
			reg, class := slotRegister(slot)
			s.operands = append(s.operands, s.Out.NewRegs(class, 1).In(reg))
		}
		s.passOperands(s.inSGPRs(callee))
		s.add(mir.Call, len(site.ResultSlots), s.operands...).Traits = mir.Pinned
		s.m0, s.lanesBegin, first = mir.Operand{}, uint32(len(s.Out.Insts)), len(s.dwords)
		for _, result := range s.operands[:len(site.ResultSlots)] {
			s.dwords = append(s.dwords, s.part(result, 0))
		}
	})
	s.locs[s.v] = location{first: uint32(first), size: uint8(len(site.ResultSlots))}
}

// passOperands lists the sources of the call being selected.
func (s *Selector) passOperands(callee mir.Operand) {
	s.operands = append(s.operands, callee)
	s.passInputs(s.calleeNeeds(s.v))
	for i, slot := range s.f.Calls[s.f.Insts[s.v].Aux].ArgSlots {
		s.passArg(s.parts(s.arg(1 + i))[0], slot)
	}
}

// tailTarget holds a tail call's address while the epilogue runs.
const tailTarget = isa.SGPR0 + 28

// isTailCall reports whether all lanes can jump to one callee, which then returns in this function's stead.
func (s *Selector) isTailCall(in *ssa.Inst) bool {
	site, ret := &s.f.Calls[in.Aux], s.span.End-1
	if in.Flags&ssa.Tail == 0 || s.Conv != ssa.Callable || site.Conv != ssa.Callable || !s.is(ret, ssa.Return) || !s.onScalarSide(s.arg(0)) ||
		slices.ContainsFunc(site.ArgSlots, func(slot ssa.Slot) bool { return slot.Kind() != ssa.InVGPR }) {
		return false
	}
	for v := s.v + 1; v < ret; v++ {
		if op := s.f.Insts[v].Op; op != ssa.Extract && !op.Is(ssa.Floating) {
			return false
		}
	}
	for i, v := range s.f.Args(ret) {
		if v != s.v && (!s.is(v, ssa.Extract) || s.f.Arg(v, 0) != s.v || s.f.Insts[v].Aux != uint64(i)) || v == s.v && i > 0 {
			return false
		}
	}
	return true
}

func (s *Selector) passArg(value mir.Operand, slot ssa.Slot) {
	switch {
	case value == undefined:
	case slot.Kind() == ssa.OnStack:
		addr := s.stackSlot(mir.Phys(mir.StackPointer, 1), int64(slot.N()))
		s.access(stores[4][addr.family], addr, mir.Operand{}, s.inVGPRs(value), mir.Operand{}).Traits = mir.Pinned
	default:
		reg, class := slotRegister(slot)
		if value.IsConst() {
			value = s.copyTo(value, class)
		}
		s.operands = append(s.operands, s.inClass(value, class).In(reg))
	}
}

// passInputs hands a callee the inputs that it may read.
func (s *Selector) passInputs(needs abi.Preloads) {
	ids := zero
	for p, r := range calleeRegisters {
		switch p := abi.Preload(p); {
		case !needs.Has(p) || p >= abi.WorkgroupIDX && p <= abi.WorkgroupIDZ && s.has(chip.ArchitectedSGPRs):
		case p == abi.KernargPtr:
			s.HiddenArgs = ^abi.ArgKinds(0)
			s.operands = append(s.operands, s.inSGPRs(s.hiddenArgs()).In(isa.SGPR(int(r.Index))))
		case r.File == abi.SGPR:
			s.operands = append(s.operands, s.inSGPRs(s.input(p)).In(isa.SGPR(int(r.Index))))
		case s.Conv == ssa.Callable:
			ids = s.raw[p]
		case ids == zero && r.Shift == 0:
			ids = s.input(p)
		default:
			ids = s.alu(isa.SOrB32, isa.VOrB32, ids, s.shift(ssa.Shl, s.input(p), mir.Imm(uint32(r.Shift))))
		}
	}
	if needs>>abi.WorkItemIDX != 0 {
		s.operands = append(s.operands, s.inVGPRs(ids).In(isa.VGPR(int(calleeRegisters[abi.WorkItemIDX].Index))))
	}
}

// symbolAddress computes an Addr, through the global offset table if another object may define it.
func (s *Selector) symbolAddress(in *ssa.Inst) mir.Operand {
	reloc := code.Reloc{Symbol: ssa.Symbol(in.Aux), Addend: int32(in.Aux >> 32)}
	offset := int64(reloc.Addend)
	if !s.Linker.Local(reloc.Symbol) {
		reloc.Kind, reloc.Addend = code.GOT, 0
	}
	result := s.newSGPRs(2)
	s.add(code.Address, 1, result).Imm = int32(len(s.Out.Relocs))
	s.Out.Relocs = append(s.Out.Relocs, reloc)
	if reloc.Kind == code.GOT {
		return s.joined(s.wideSum(s.split(s.loadConstant(result, 0, 2)), constLong(offset)))
	}
	return result
}

// hoistAddresses computes the addresses of a few variables once, if there are loops that might repeat that.
func (s *Selector) hoistAddresses() {
	const few = 6
	if len(s.graph.Loops) == 1 {
		return
	}
	hoisted := 0
	for v := range s.f.Insts {
		if in := &s.f.Insts[v]; in.Op == ssa.Addr && hoisted < few && s.Module.Symbols[ssa.Symbol(in.Aux)].Var != nil {
			s.bind(ssa.Value(v), s.symbolAddress(in))
			hoisted++
		}
	}
}
