package isel

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// inputs are the registers with which the function starts.
type inputs struct {
	arrivesIn [abi.NumPreloads]abi.Register
	raw       [abi.NumPreloads]mir.Operand
	tailCall  ssa.Value   // a call that the return will make
	arguments mir.Operand // the preloaded dwords of the kernarg segment
}

// CalleeInputs are the inputs that a callable function can be given. In place of
// the kernarg segment it gets the address of the hidden arguments.
const CalleeInputs abi.Preloads = 1<<abi.DispatchPtr | 1<<abi.QueuePtr | 1<<abi.KernargPtr | 1<<abi.DispatchID |
	1<<abi.WorkgroupIDX | 1<<abi.WorkgroupIDY | 1<<abi.WorkgroupIDZ | 1<<abi.WorkItemIDX | 1<<abi.WorkItemIDY | 1<<abi.WorkItemIDZ

// calleeRegisters is where the calling convention passes those inputs.
var calleeRegisters = [abi.NumPreloads]abi.Register{
	abi.DispatchPtr:  {File: abi.SGPR, Index: 4, Count: 2},
	abi.QueuePtr:     {File: abi.SGPR, Index: 6, Count: 2},
	abi.KernargPtr:   {File: abi.SGPR, Index: 8, Count: 2},
	abi.DispatchID:   {File: abi.SGPR, Index: 10, Count: 2},
	abi.WorkgroupIDX: {File: abi.SGPR, Index: 12, Count: 1},
	abi.WorkgroupIDY: {File: abi.SGPR, Index: 13, Count: 1},
	abi.WorkgroupIDZ: {File: abi.SGPR, Index: 14, Count: 1},
	abi.WorkItemIDX:  {File: abi.VGPR, Index: 31, Count: 1, Bits: 10},
	abi.WorkItemIDY:  {File: abi.VGPR, Index: 31, Count: 1, Shift: 10, Bits: 10},
	abi.WorkItemIDZ:  {File: abi.VGPR, Index: 31, Count: 1, Shift: 20, Bits: 10},
}

// trapRegisters is where a chip with architected SGPRs keeps the workgroup IDs, for callees too.
var trapRegisters = [...]abi.Register{
	{File: abi.TTMP, Index: 9, Count: 1},
	{File: abi.TTMP, Index: 7, Count: 1, Bits: 16},
	{File: abi.TTMP, Index: 7, Count: 1, Shift: 16, Bits: 16},
}

// ApertureInput returns the input from which a chip without aperture registers reads the apertures.
func ApertureInput(c *chip.GCN, v abi.Version) abi.Preloads {
	switch {
	case c.Has(chip.ApertureRegs):
		return 0
	case v < abi.V5:
		return 1 << abi.QueuePtr
	}
	return 1 << abi.KernargPtr
}

// inputOf returns the input that an instruction reads directly.
func inputOf(in *ssa.Inst) (p abi.Preload, ok bool) {
	switch in.Op {
	case ssa.WorkItemID:
		return abi.WorkItemIDX + abi.Preload(in.Aux), true
	case ssa.WorkGroupID:
		return abi.WorkgroupIDX + abi.Preload(in.Aux), true
	case ssa.DispatchPtr:
		return abi.DispatchPtr, true
	case ssa.QueuePtr:
		return abi.QueuePtr, true
	case ssa.DispatchID:
		return abi.DispatchID, true
	case ssa.KernargPtr, ssa.ImplicitArgPtr:
		return abi.KernargPtr, true
	}
	return 0, false
}

// neededInputs finds the inputs that the code and its callees read.
func (s *Selector) neededInputs() (needed abi.Preloads) {
	for v := range s.f.Insts {
		switch in := &s.f.Insts[v]; in.Op {
		case ssa.Aperture:
			needed |= ApertureInput(s.Chip, s.Version)
		case ssa.Call:
			needed |= s.calleeNeeds(ssa.Value(v))
		case ssa.Trap:
			if s.trapNeedsQueue() {
				needed |= ApertureInput(s.Chip, s.Version)
			}
		default:
			if p, ok := inputOf(in); ok {
				needed = needed.With(p)
			}
		}
	}
	return needed
}

// enterFunction adds the Entry instruction.
func (s *Selector) enterFunction() {
	s.inputs, s.memoryState, s.operands = inputs{}, memoryState{}, s.operands[:0]
	s.Preloads, s.Hidden, s.HiddenArgs = s.neededInputs(), false, 0
	switch {
	case s.Kernel:
		s.placePreloads()
	case s.Conv != ssa.Callable:
		s.arrivesIn = [abi.NumPreloads]abi.Register{}
		if s.has(chip.ArchitectedSGPRs) {
			copy(s.arrivesIn[abi.WorkgroupIDX:], trapRegisters[:])
		}
	default:
		s.arrivesIn = calleeRegisters
		if s.has(chip.ArchitectedSGPRs) {
			copy(s.arrivesIn[abi.WorkgroupIDX:], trapRegisters[:])
		}
	}
	for p := range abi.NumPreloads {
		if s.Preloads.Has(p) {
			s.receive(p)
		}
	}
	if s.PreloadedArgs > 0 {
		s.arguments = s.newSGPRs(s.PreloadedArgs)
		s.Out.Preloads = append(s.Out.Preloads, mir.Preloaded{Preload: abi.NumPreloads, Value: s.arguments})
		s.operands = append(s.operands, s.arguments)
	}
	s.receiveRegisterArgs()
	if s.BufferPointer {
		s.bufferPointer = s.newSGPRs(2)
		s.operands = append(s.operands, s.bufferPointer.In(isa.SGPR0))
	}
	s.add(mir.Entry, len(s.operands), s.operands...).Traits = mir.Pinned
	if s.Conv.IsShader() {
		s.initExec()
		s.addHelpers()
	}
	s.beginLanes()
	s.prepareTickets()
	s.receiveStackArgs()
	s.hoistAddresses()
}

// placePreloads turns the inputs that a kernel needs into the preloads that deliver them.
func (s *Selector) placePreloads() {
	k := abi.Kernel{Preloads: s.Forced}
	for p := range abi.NumPreloads {
		switch from := s.Inputs[p]; {
		case !s.Preloads.Has(p):
		case from.Kind == abi.Preloaded:
			k.Preloads = k.Preloads.With(from.Preload)
		case from.Kind == abi.InKernarg && s.Inputs[abi.KernargPtr].Kind == abi.Preloaded:
			k.Preloads = k.Preloads.With(s.Inputs[abi.KernargPtr].Preload)
		}
	}
	regs, err := k.PreloadRegisters((*amdgpu.GCNSubtarget)(s.Chip))
	if err != nil {
		s.fail("%v", err)
	}
	s.Preloads, s.arrivesIn = k.Preloads, regs.Of
}

// receive gives the register in which p arrives a name.
func (s *Selector) receive(p abi.Preload) {
	switch r := s.arrivesIn[p]; {
	case r.File == abi.NoRegister || s.Kernel && (p == abi.ScratchDescriptor || p == abi.FlatScratchInit || p == abi.ScratchWaveOffset):
	case r.File == abi.TTMP:
		s.raw[p] = mir.Phys(isa.TTMP(int(r.Index)), 1)
	case r.File == abi.VGPR && r.Bits != 0:
		// The three IDs share a register, which goes by the first.
		if s.raw[abi.WorkItemIDX].Kind == mir.None {
			s.receiveIn(abi.WorkItemIDX, s.newVGPRs(1), isa.VGPR(int(r.Index)))
		}
		s.raw[p] = s.raw[abi.WorkItemIDX]
	case r.File == abi.VGPR:
		s.receiveIn(p, s.newVGPRs(1), isa.VGPR(int(r.Index)))
	default:
		s.receiveIn(p, s.newSGPRs(int(r.Count)), isa.SGPR(int(r.Index)))
	}
}

func (s *Selector) receiveIn(p abi.Preload, value mir.Operand, reg isa.Reg) {
	s.raw[p] = value
	if s.Kernel {
		s.Out.Preloads = append(s.Out.Preloads, mir.Preloaded{Preload: p, Value: value})
	} else {
		value = value.In(reg)
	}
	s.operands = append(s.operands, value)
}

// input returns the value of an input, from wherever it has been placed.
func (s *Selector) input(p abi.Preload) mir.Operand {
	if s.Kernel {
		switch from := s.Inputs[p]; from.Kind {
		case abi.Known:
			if p.Size() == 8 {
				return s.joined(constLong(int64(from.Value)))
			}
			return mir.Imm(uint32(from.Value))
		case abi.InKernarg:
			return s.loadConstant(s.input(abi.KernargPtr), from.Offset, p.Size()/4)
		default:
			p = from.Preload
		}
	}
	value := s.raw[p]
	if value.Kind == mir.None {
		if !s.is(s.v, ssa.Call) {
			s.fail("a function of this calling convention is not given %v", p)
		}
		return mir.Operand{Kind: mir.Const, Size: uint8(p.Size() / 4)}
	}
	if r := s.arrivesIn[p]; r.Bits != 0 {
		return s.field(ssa.UBfe, value, uint32(r.Shift), uint32(r.Bits))
	}
	if value.Kind == mir.Physical {
		return s.copyTo(value, mir.SGPR)
	}
	return value
}

// loadConstant loads dwords from a structure that the runtime has filled in.
func (s *Selector) loadConstant(base mir.Operand, offset, dwords int) mir.Operand {
	if !s.Chip.SMEMOffsets().Fits(int64(offset)) {
		base, offset = s.joined(s.wideSum(s.split(base), constLong(int64(offset)))), 0
	}
	return s.loadScalars(base, mir.Operand{}, int32(offset), dwords)
}

// hiddenArgs returns the address of the hidden arguments.
func (s *Selector) hiddenArgs() mir.Operand {
	s.Hidden = true
	if !s.Kernel {
		return s.input(abi.KernargPtr)
	}
	return s.joined(s.wideSum(s.split(s.input(abi.KernargPtr)), constLong(int64(s.HiddenOffset))))
}

// loadHidden loads a hidden argument.
func (s *Selector) loadHidden(kind abi.ArgKind) mir.Operand {
	offset, size, _ := kind.HiddenSlot(s.Version)
	s.Hidden, s.HiddenArgs = true, s.HiddenArgs.With(kind)
	if s.Kernel {
		offset += s.HiddenOffset
	}
	return s.loadConstant(s.input(abi.KernargPtr), offset, size/4)
}

func (s *Selector) readInput(in *ssa.Inst) {
	switch {
	case in.Op == ssa.Aperture:
		s.define(s.aperture(ssa.AddrSpace(in.Aux)))
	case in.Op == ssa.ImplicitArgPtr:
		s.define(s.hiddenArgs())
		s.noteHiddenUses()
	case in.Op == ssa.KernargPtr && !s.Kernel:
		s.define(zero, zero)
	default:
		p, _ := inputOf(in)
		s.define(s.input(p))
	}
}

// aperture returns the upper half of the flat addresses of a space.
func (s *Selector) aperture(space ssa.AddrSpace) mir.Operand {
	const queueShared, queuePrivate = 0x40, 0x44 // in amd_queue_t
	reg, hidden, inQueue := isa.SharedBase, abi.HiddenSharedBase, queueShared
	if space == ssa.Private {
		reg, hidden, inQueue = isa.PrivateBase, abi.HiddenPrivateBase, queuePrivate
		s.Out.Frame.Flat = true
	}
	switch {
	case s.has(chip.ApertureRegs):
		return s.part(s.salu(isa.SMovB64, mir.Phys(reg, 2)), 1)
	case s.Version < abi.V5:
		return s.loadConstant(s.input(abi.QueuePtr), inQueue, 1)
	}
	return s.loadHidden(hidden)
}

// noteHiddenUses finds which hidden arguments are read through the address
// being selected. Any use but a load at a known offset may read them all.
func (s *Selector) noteHiddenUses() {
	for v := range ssa.Value(len(s.f.Insts)) {
		for i, arg := range s.f.Args(v) {
			base, offset, _ := s.f.SplitOffset(arg)
			switch own, _, _ := s.f.SplitOffset(v); {
			case base != s.v || own == s.v && arg == s.v:
			case s.is(v, ssa.Load) && i == 0:
				s.HiddenArgs |= abi.HiddenArgsIn(s.Version, int(offset), int(s.f.Insts[v].Access().Bytes))
			default:
				s.HiddenArgs = ^abi.ArgKinds(0)
			}
		}
	}
}
