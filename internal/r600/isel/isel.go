// Package isel selects R600 instructions for a function in legal form, and gives its control flow the shape of nested brackets.
//
// Every value is a few operands, one for each dword; a boolean is 0 or -1.
// Constants and kernel arguments are operands that need no instruction. A
// pattern looks through to the operands of the value that it absorbs, and
// leaves that value's own instruction to be removed as dead.
package isel

import (
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Config is what selection needs beyond the code.
type Config struct {
	Module *ssa.Module
	Set    isa.Set
	// Inputs places the IDs of the work-item and the workgroup.
	Inputs *[abi.NumPreloads]abi.Placement
	// HiddenOffset is where the implicit arguments start.
	HiddenOffset int
}

// Selector keeps its storage between functions.
type Selector struct {
	Out vir.Func
	// Hidden says that the function reads the implicit arguments.
	Hidden bool

	Config
	f     ssa.Legal
	graph flow.Graph
	pos   ssa.Pos

	spans      []span // by value
	pool       []vir.Operand
	used       []bool   // by value
	origins    []origin // by value
	inputs     []vir.Reg
	returnSlot vir.Operand // of the work-item, for the results of atomics
	structure
}

// span is a value's operands in Selector.pool.
type span struct{ first, count int32 }

type refusal struct{ err error }

// Select fills s.Out, and reshapes the control flow of f on the way. An error is an *ssa.Error.
func (s *Selector) Select(f ssa.Legal, cfg Config) (err error) {
	defer func() {
		if r := recover(); r != nil {
			refused, ok := r.(refusal)
			if !ok {
				panic(r)
			}
			err = refused.err
		}
	}()
	s.Out.Reset()
	s.Config, s.f, s.Hidden, s.pool, s.inputs = cfg, f, false, s.pool[:0], s.inputs[:0]
	s.graph.Analyse(f.Body, ssa.Kernel, everyLane{})
	s.spans, s.used = scratch.Zeroed(s.spans, len(f.Insts)), scratch.Zeroed(s.used, len(f.Insts))
	for _, v := range f.Operands {
		s.used[v] = true
	}
	s.findOrigins()
	s.findReturnSlot()
	s.selectBlocks()
	if f.FrameSize != 0 {
		s.Out.FrameBase = (len(s.inputs) + 3) / 4
		s.Out.FrameEnd = s.Out.FrameBase + int(f.FrameSize+15)/16
	}
	return nil
}

// everyLane tells the flow analysis that there is no scalar unit.
type everyLane struct{}

func (everyLane) Least(ssa.Value) flow.Level { return flow.Divergent }

func (s *Selector) refuse(format string, args ...any) {
	panic(refusal{s.Module.Errorf(s.pos, format, args...)})
}

// undefined is a zero that an export or a store may leave out.
var undefined = vir.Operand{Where: vir.Hardware, N: uint32(isa.Zero)}

func word(c int) vir.Operand { return vir.Bits(uint32(c)) }

func dwords(t ssa.Type) int { return (t.Bits()*t.Lanes() + 31) / 32 }

// of returns the operands of v.
func (s *Selector) of(v ssa.Value) []vir.Operand {
	in := &s.f.Insts[v]
	switch {
	case in.Op == ssa.LeaveLoop:
		return s.of(s.f.Arg(v, 0))
	case s.spans[v].count == 0:
		first := len(s.pool)
		for i := range dwords(in.Type) {
			s.pool = append(s.pool, s.undefinedYet(in, i))
		}
		s.spans[v] = span{int32(first), int32(len(s.pool) - first)}
	}
	return s.pool[s.spans[v].first:][:s.spans[v].count]
}

// undefinedYet returns dword i of a value that no instruction defines.
func (s *Selector) undefinedYet(in *ssa.Inst, i int) vir.Operand {
	switch in.Op {
	case ssa.Phi:
		return s.variable()
	case ssa.Const, ssa.FrameAddr:
		if in.Type == ssa.I1 {
			return word(-int(in.Aux))
		}
		return vir.Bits(uint32(in.Aux >> (32 * i)))
	case ssa.Param:
		return s.input(ssa.Slot(in.Aux).N())
	case ssa.Addr:
		if g := &s.Module.Symbols[in.Aux]; g.Var == nil || !g.Var.Constant && g.Space != ssa.Constant {
			s.refuse("%q has no address on this processor, where only constants lie beside the code", g.Name)
		}
		return vir.Operand{Where: vir.Address, N: uint32(in.Aux)}
	}
	return undefined
}

// arg returns the only operand, or the lowest, of operand i of v.
func (s *Selector) arg(v ssa.Value, i int) vir.Operand { return s.of(s.f.Arg(v, i))[0] }

// set makes operands the value of v.
func (s *Selector) set(v ssa.Value, operands ...vir.Operand) {
	s.spans[v] = span{int32(len(s.pool)), int32(len(operands))}
	s.pool = append(s.pool, operands...)
}

// variable returns a register that several instructions write.
func (s *Selector) variable() vir.Operand {
	r := s.Out.NewReg()
	s.Out.Regs[r].Mutable = true
	return r.Operand()
}

// input returns channel n%4 of GPR n/4, as the hardware fills it.
func (s *Selector) input(n int) vir.Operand {
	const mostInputs = 33
	if n/4 >= mostInputs {
		s.refuse("a shader has at most %d parameters", mostInputs)
	}
	for len(s.inputs) <= n {
		s.inputs = append(s.inputs, 0)
	}
	if s.inputs[n] == 0 {
		s.inputs[n] = s.Out.NewReg()
		s.Out.Regs[s.inputs[n]] = vir.RegInfo{GPR: int16(n / 4), Chan: vir.Chan(n % 4)}
	}
	return s.inputs[n].Operand()
}

// id returns the ID of the work-item or the workgroup that p stands for.
func (s *Selector) id(p abi.Preload) vir.Operand {
	switch at := s.Inputs[p]; {
	case at.Kind == abi.Known:
		return vir.Bits(uint32(at.Value))
	case at.Kind == abi.InKernarg:
		return s.cached(0, uint32(at.Offset))
	case at.Preload >= abi.WorkItemIDX && at.Preload <= abi.WorkItemIDZ:
		return s.input(int(at.Preload - abi.WorkItemIDX))
	default:
		return s.input(4 + int(at.Preload-abi.WorkgroupIDX))
	}
}

func (s *Selector) append(in vir.Inst, dsts []vir.Operand, srcs ...vir.Operand) {
	s.Out.Insts = append(s.Out.Insts, s.Out.With(in, dsts, srcs...))
}

// aluTo emits an ALU instruction.
func (s *Selector) aluTo(in vir.Inst, dsts []vir.Operand, operands ...vir.Operand) {
	if !s.Set.Has(in.Op) {
		s.refuse("this needs the instruction %v, which the processor lacks", in.Op)
	}
	var storage [3]vir.Operand
	srcs := storage[:copy(storage[:], operands)]
	if len(srcs) == 3 {
		// The encoding has no room for Abs, and a bundle reads only two halves of constants.
		for i, o := range srcs {
			if o.Abs || i == 2 && differ(srcs[0], srcs[1]) && differ(srcs[0], o) && differ(srcs[1], o) {
				srcs[i] = s.alu(isa.Mov, o)
			}
		}
	}
	in.Kind = vir.ALU
	s.append(in, dsts, srcs...)
}

// differ reports whether two operands are cached constants that take a read each.
func differ(a, b vir.Operand) bool {
	return a.Where == vir.Cached && b.Where == vir.Cached && (a.Bank != b.Bank || a.N/2 != b.N/2)
}

// compute emits an ALU instruction, and returns its result.
func (s *Selector) compute(in vir.Inst, srcs ...vir.Operand) vir.Operand {
	dst := s.Out.NewReg().Operand()
	s.aluTo(in, []vir.Operand{dst}, srcs...)
	return dst
}

func (s *Selector) alu(op isa.Op, srcs ...vir.Operand) vir.Operand {
	return s.compute(vir.Inst{Op: op}, srcs...)
}

// inReg returns o in a register.
func (s *Selector) inReg(o vir.Operand) vir.Operand {
	if o.Reg() == 0 {
		return s.alu(isa.Mov, o)
	}
	return o
}

func (s *Selector) instruction(v ssa.Value) {
	switch in := &s.f.Insts[v]; in.Op {
	case ssa.Phi:
	case ssa.Bitcast:
		s.set(v, s.of(s.f.Arg(v, 0))...)
	case ssa.Extract:
		s.set(v, s.of(s.f.Arg(v, 0))[in.Aux])
	case ssa.Build:
		for _, member := range s.f.Args(v) {
			s.of(member)
		}
		first := len(s.pool)
		for _, member := range s.f.Args(v) {
			s.pool = append(s.pool, s.of(member)...)
		}
		s.spans[v] = span{int32(first), int32(len(s.pool) - first)}
	case ssa.Select:
		s.choice(v)
	case ssa.ICmp, ssa.FCmp:
		s.set(v, s.comparison(v, in.Pred()))
	case ssa.Load:
		s.load(v, in.Access())
	case ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
		s.write(v, in.Access())
	case ssa.Fence:
		s.output(vir.Inst{Reads: vir.Global, Writes: vir.Global | vir.Local}, isa.CF{})
	case ssa.Barrier:
		s.aluTo(vir.Inst{Op: isa.GroupBarrier, Flags: vir.EndsClause, Reads: vir.Global, Writes: vir.Global | vir.Local}, nil)
	case ssa.WorkItemID:
		s.set(v, s.id(abi.WorkItemIDX+abi.Preload(in.Aux)))
	case ssa.WorkGroupID:
		s.set(v, s.id(abi.WorkgroupIDX+abi.Preload(in.Aux)))
	case ssa.KernargPtr:
		s.set(v, word(0))
	case ssa.ImplicitArgPtr:
		s.Hidden = true
		s.set(v, word(s.HiddenOffset))
	case ssa.InlineAsm:
		if strings.TrimSpace(s.f.Calls[in.Aux].Text) != "" || in.Type != ssa.Void {
			s.unsupported("inline assembly")
		}
	case ssa.Machine, ssa.MachineLanes, ssa.MachineEffect:
		s.intrinsic(v, ssa.Intrinsic(in.Aux))
	default:
		s.arithmetic(v, in)
	}
}

func (s *Selector) arithmetic(v ssa.Value, in *ssa.Inst) {
	if in.Count == 0 {
		s.unsupported(in.Op)
	}
	switch from := s.f.Type(s.f.Arg(v, 0)); {
	case in.Type == ssa.F64 && (in.Op == ssa.FNeg || in.Op == ssa.FAbs):
		x := s.of(s.f.Arg(v, 0))
		s.set(v, x[0], s.sign(in.Op, x[1]))
	case in.Type == ssa.F64 || from == ssa.F64:
		s.refuse("this processor has no arithmetic on doubles")
	case in.Type == ssa.F32 || from == ssa.F32:
		s.set(v, s.float(v, in))
	case in.Type == ssa.I64:
		low, high := s.wide(v, in.Op)
		s.set(v, low, high)
	default:
		s.set(v, s.integer(v, in))
	}
}

func (s *Selector) unsupported(what any) {
	s.refuse("%v is not supported on processors of the R600 family", what)
}
