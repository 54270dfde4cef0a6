// Package isel turns a function in legal form into GCN machine IR.
//
// It makes one pass in the order that package flow gives. Each value is
// selected where it is defined, as a list of dwords that are registers or
// constants. A pattern that swallows an operand's instruction just reads that
// one's operands, and leaves it for the dead code pass. Work whose operands
// are all in scalar registers goes to the scalar unit.
//
// A boolean is always a lane mask, whose bits mean nothing for inactive lanes.
// A value of 16 bits has anything in its register's upper half.
package isel

import (
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Config is what selection needs to know beyond a function's code.
type Config struct {
	Chip    *chip.GCN
	Module  *ssa.Module
	Conv    ssa.CallConv
	Kernel  bool // Conv is ssa.Kernel
	HSA     bool
	Version abi.Version
	Float   abi.FloatMode
	// OneWave says that a workgroup is a single wave, which needs no barrier.
	OneWave bool

	// NopPerLine puts an s_nop before the code of each source line.
	NopPerLine bool
	// FewMasks makes nearly all waiting lanes hold tickets, for tests.
	FewMasks bool
	// HasEpilog says that a shader has a result, and runs on into code that its driver appends.
	HasEpilog bool
	// BufferPointer says that s[0:1] holds what llvm.amdgcn.implicit.buffer.ptr gives.
	BufferPointer bool

	// Inputs says where a kernel finds each input.
	Inputs [abi.NumPreloads]abi.Placement
	// Forced are the preloads that are on whether or not the code reads them.
	Forced abi.Preloads
	// PreloadedArgs is how many dwords at the start of the kernarg segment may arrive in SGPRs.
	PreloadedArgs int
	// HiddenOffset is where a kernel's hidden arguments start in the kernarg segment.
	HiddenOffset int
	Linker       Linker
}

// Linker answers questions about the rest of the module.
type Linker interface {
	// Needs returns the inputs that a callee may read.
	Needs(callee ssa.Symbol) abi.Preloads
	// Local reports whether the symbol's address is fixed relative to the code.
	Local(sym ssa.Symbol) bool
}

// Selector keeps its storage from one function to the next.
type Selector struct {
	// Out is the selected function.
	Out mir.Func
	// Preloads are the preloads that a kernel needs, scratch apart.
	Preloads abi.Preloads
	// Hidden says that a kernel uses its hidden arguments, and HiddenArgs which it may read.
	Hidden     bool
	HiddenArgs abi.ArgKinds

	*Config
	f     *ssa.Body
	set   isa.Set
	mask  *maskOps
	graph flow.Graph
	uses  []uint8 // by Value, saturating
	v     ssa.Value
	span  ssa.Span       // of the block being selected
	line  ssa.SourceLine // of the code just selected
	err   error

	values
	blocks
	inputs
	memoryState
	shaderState
	quadState
	ticketState
	loopConstants
}

// Select fills s.Out with the code of f, whose control flow it may reshape.
func (s *Selector) Select(f ssa.Legal, cfg *Config) error {
	s.Config, s.f, s.err = cfg, f.Body, nil
	s.set, s.mask = isa.For(cfg.Chip), &waveOps[cfg.Chip.WaveSize()/64]
	s.Out.Reset()
	s.Out.Kernel, s.Out.Gfx = cfg.Kernel || cfg.Conv.IsShader(), cfg.Conv == ssa.Gfx
	s.shaderState, s.quadState = shaderState{resultSlots: f.ResultSlots, results: s.results}, quadState{}
	if cfg.Conv.IsShader() {
		s.Out.Shader = mir.Shader{Conv: cfg.Conv, InputSGPRs: f.InputSGPRs, InputVGPRs: f.InputVGPRs}
	}
	s.Out.Frame = mir.Frame{Size: f.FrameSize, Align: f.FrameAlign, ArgBytes: f.StackArgBytes}

	s.graph.Analyse(s.f, cfg.Conv, s)
	s.reserve()
	s.countUses()
	s.resetValues()
	s.resetBlocks()
	for p := range flow.Place(len(s.graph.Nodes)) {
		s.enter(p)
		s.selectBody()
		if s.err != nil {
			return s.err
		}
		s.leave(p)
	}
	s.finish()
	return s.err
}

// reserve makes room for typical output at once, since growing a large slice by steps copies it many times.
func (s *Selector) reserve() {
	out, blocks := &s.Out, 2*len(s.graph.Nodes)
	insts := len(s.f.Insts) + 4*blocks
	out.Insts, out.Operands = scratch.Room(out.Insts, insts), scratch.Room(out.Operands, 3*len(s.f.Insts)+3*blocks)
	out.Blocks, out.Edges = scratch.Room(out.Blocks, blocks), scratch.Room(out.Edges, 6*blocks)
	s.dwords, s.arrivals = scratch.Room(s.dwords[:0], len(s.f.Insts)*5/4), scratch.Room(s.arrivals[:0], 2*blocks)
}

func (s *Selector) countUses() {
	s.uses = scratch.Zeroed(s.uses, len(s.f.Insts))
	for _, v := range s.f.Operands {
		if s.uses[v] < 255 {
			s.uses[v]++
		}
	}
}

func (s *Selector) selectBody() {
	for v := s.span.First; v < s.span.End-1; v++ {
		in := &s.f.Insts[v]
		if in.Op.Is(ssa.Floating) {
			continue
		}
		if s.v = v; s.Module.HasLines && in.Op != ssa.Phi {
			s.markLine()
		}
		switch {
		case in.Op == ssa.Phi:
		case s.helpers:
			s.selectAmongHelpers(in)
		default:
			s.selectInst(in)
		}
		if leave := s.graph.Leaves[v]; leave != 0 {
			s.leaveLoop(v, leave)
		}
	}
	if s.v = s.span.End - 1; s.Module.HasLines && !s.is(s.v, ssa.Jump) {
		s.markLine()
	}
}

// markLine starts the code of a source line, if the instruction being selected is on a new one.
func (s *Selector) markLine() {
	pos := s.f.Insts[s.v].Pos
	line, ok := s.Module.SourceLine(pos)
	if !ok || line == s.line {
		return
	}
	s.pinned(code.Wait, 0).Control = isa.Control(pos)
	// A debugger turns this into a trap.
	if s.NopPerLine && (line.Line != s.line.Line || line.File != s.line.File) {
		s.pinned(isa.SNop, 0)
	}
	s.line = line
}

func (s *Selector) selectInst(in *ssa.Inst) {
	switch in.Op {
	case ssa.Build, ssa.Extract, ssa.Bitcast, ssa.Trunc, ssa.Widen, ssa.Freeze:
		s.regroup(in)
	case ssa.ZExt, ssa.SExt:
		s.extend(in)
	case ssa.ICmp, ssa.FCmp, ssa.IsFPClass:
		s.compare(in)
	case ssa.Select:
		s.choose(in)
	case ssa.Load:
		s.load(in)
	case ssa.Store:
		s.store(in)
	case ssa.AtomicRMW, ssa.CmpXchg:
		s.atomic(in)
	case ssa.Fence:
		s.fence(in.Access())
	case ssa.Call:
		s.call(in)
	case ssa.InlineAsm:
		s.inlineAsm(in)
	case ssa.Alloca, ssa.StackSave, ssa.StackRestore:
		s.moveStack(in)
	case ssa.WorkItemID, ssa.WorkGroupID, ssa.DispatchPtr, ssa.QueuePtr, ssa.KernargPtr,
		ssa.ImplicitArgPtr, ssa.DispatchID, ssa.Aperture:
		s.readInput(in)
	case ssa.ReadFirstLane, ssa.ReadLane, ssa.WriteLane, ssa.Ballot, ssa.InverseBallot, ssa.MbcntLo, ssa.MbcntHi,
		ssa.UpdateDPP, ssa.DSSwizzle, ssa.DSPermute, ssa.DSBpermute:
		s.crossLane(in)
	case ssa.Barrier, ssa.WaveBarrier, ssa.Trap, ssa.DebugTrap, ssa.ReadCycleCounter:
		s.waveControl(in)
	case ssa.Machine, ssa.MachineLanes, ssa.MachineEffect:
		if !s.shaderIntrinsic(in) {
			s.intrinsic(in)
		}
	case ssa.Unsupported:
		s.fail("%s", s.Module.Texts[in.Aux])
	default:
		s.arithmetic(in)
	}
}

func (s *Selector) arithmetic(in *ssa.Inst) {
	switch {
	case in.Type == ssa.I1 && in.Op != ssa.DivScaleFlag:
		s.logic(in)
	case in.Type == ssa.I64:
		s.wide(in)
	case in.Type.IsVector():
		s.packed(in)
	case in.Type == ssa.I32 && s.f.Type(s.arg(0)) == ssa.I32:
		s.integer(in)
	default:
		s.float(in)
	}
}

// arg returns operand i of the instruction being selected.
func (s *Selector) arg(i int) ssa.Value { return s.f.Arg(s.v, i) }

// is reports whether v is made by op.
func (s *Selector) is(v ssa.Value, op ssa.Op) bool { return s.f.Insts[v].Op == op }

// foldable reports whether v is made by op in this block, and for one use only.
func (s *Selector) foldable(v ssa.Value, op ssa.Op) bool {
	return s.f.Insts[v].Op == op && s.uses[v] == 1 && s.inBlock(v)
}

func (s *Selector) inBlock(v ssa.Value) bool { return s.span.First <= v && v < s.span.End }

func (s *Selector) has(f chip.Feature) bool { return s.Chip.Has(f) }

// fail records an error at the instruction being selected. Selection goes on to the end of the block.
func (s *Selector) fail(format string, args ...any) {
	if s.err == nil {
		s.err = s.Module.Errorf(s.f.Insts[s.v].Pos, "%s", fmt.Sprintf(format, args...))
	}
}

// lacks reports that the chip cannot do the instruction being selected.
func (s *Selector) lacks() {
	s.fail("%s has no instruction for %s", s.Chip.Name(), s.describe(s.v))
}

func (s *Selector) describe(v ssa.Value) string {
	if kind, ok := s.isIntrinsic(v); ok {
		return kind.String()
	}
	in := &s.f.Insts[v]
	return fmt.Sprintf("%v of type %s", in.Op, s.Module.TypeName(in.Type))
}
