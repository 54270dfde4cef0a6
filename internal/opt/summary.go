package opt

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// summary is what one look at a function's body, or at a variable's initialiser, finds.
type summary struct {
	bulk
	calls  []call       // the direct ones, in the order of their instructions
	refs   []ssa.Symbol // whose addresses it takes other than to call them
	inputs Inputs
	has    traits
}

// bulk measures code.
type bulk struct {
	size  int // instructions
	work  int // those that are likely to remain
	forks int // edges beyond one from each block
}

type call struct {
	inst        ssa.Value
	callee      ssa.Symbol
	possible    bool // nothing about the call itself forbids inlining
	inline      bool
	constants   bool // it has arguments, and all are constant
	passesStack bool // an argument points to memory that inlining may promote
}

// traits say which passes have anything to do.
type traits uint8

const (
	hasAllocas traits = 1 << iota
	hasDynamicStack
	hasFlatPointers
	hasIndirectCalls
	hasSpilledParams // as in a front end's own output
	hasCycles        // an edge leads to an earlier block
	hasRawBranches   // promotion or inlining may have left branches on phis of constants
)

var flatPointer = ssa.Pointer(ssa.Flat)

func (s *summary) scan(m *ssa.Module, g *ssa.Global) {
	if g.Var != nil {
		for i := range g.Var.Init.Insts {
			if in := &g.Var.Init.Insts[i]; in.Op == ssa.Addr {
				s.refs = append(s.refs, ssa.Symbol(in.Aux))
			}
		}
		return
	}
	f := &g.Func.Body
	s.size = len(f.Insts)
	for b := range f.Blocks {
		succs := f.Succs(ssa.Block(b))
		if s.forks += max(0, len(succs)-1); len(succs) > 0 && int(slices.Min(succs)) <= b {
			s.has |= hasCycles
		}
	}
	namesFuncs := false
	for i := range f.Insts {
		in := &f.Insts[i]
		if in.Type.Elem() == flatPointer && in.Op != ssa.Addr {
			s.has |= hasFlatPointers
		}
		if !in.Op.Is(ssa.Floating) && !vanishes(f, ssa.Value(i)) {
			s.work++
		}
		switch in.Op {
		case ssa.Addr:
			if m.Symbols[in.Aux].Func != nil {
				namesFuncs = true
			} else {
				s.refs = append(s.refs, ssa.Symbol(in.Aux))
			}
		case ssa.Call:
			s.scanCall(m, f, ssa.Value(i))
		case ssa.Store:
			if args := f.Args(ssa.Value(i)); f.Insts[args[1]].Op == ssa.Param && vanishes(f, ssa.Value(i)) {
				s.has |= hasSpilledParams
			}
		case ssa.Alloca:
			s.has |= hasAllocas
			if !isFixedAlloca(f, ssa.Value(i)) {
				s.has |= hasDynamicStack
			}
		default:
			s.inputs |= inputsOf(f, ssa.Value(i))
		}
	}
	if namesFuncs {
		s.scanFuncAddresses(m, f)
	}
}

// vanishes reports whether v is of the kinds that bloat unoptimised code.
func vanishes(f *ssa.Body, v ssa.Value) bool {
	switch f.Insts[v].Op {
	case ssa.Load, ssa.Store:
		pointer := f.Arg(v, 0)
		if f.Insts[pointer].Op == ssa.AddrSpaceCast {
			pointer = f.Arg(pointer, 0)
		}
		return f.Insts[pointer].Op == ssa.Alloca
	case ssa.Alloca, ssa.Jump, ssa.Bitcast, ssa.GEP:
		return true
	}
	return false
}

func isFixedAlloca(f *ssa.Body, v ssa.Value) bool {
	entry := f.Blocks[ssa.Entry]
	return f.Insts[v].Op == ssa.Alloca && entry.First <= v && v < entry.End && f.Insts[f.Arg(v, 0)].Op == ssa.Const
}

func inputsOf(f *ssa.Body, v ssa.Value) Inputs {
	switch in := &f.Insts[v]; in.Op {
	case ssa.WorkItemID:
		return WorkItemX << in.Aux
	case ssa.WorkGroupID:
		return WorkGroupX << in.Aux
	case ssa.DispatchPtr, ssa.GridSize:
		return DispatchPtr
	case ssa.QueuePtr:
		return QueuePtr
	case ssa.ImplicitArgPtr:
		return ImplicitArgPtr
	case ssa.DispatchID:
		return DispatchID
	case ssa.Trap, ssa.DebugTrap:
		return Traps
	case ssa.Aperture, ssa.IsShared, ssa.IsPrivate:
		return Apertures
	case ssa.AtomicRMW, ssa.CmpXchg:
		// The expansion of a flat atomic may ask which space its address is in.
		if f.Type(f.Arg(v, 0)) == flatPointer {
			return Apertures
		}
	case ssa.AddrSpaceCast:
		if from := f.Type(f.Arg(v, 0)).Space(); from == ssa.Local || from == ssa.Private {
			return Apertures
		}
	}
	return 0
}

func (s *summary) scanCall(m *ssa.Module, f *ssa.Body, v ssa.Value) {
	target := &f.Insts[f.Arg(v, 0)]
	if target.Op != ssa.Addr || m.Symbols[target.Aux].Func == nil {
		s.has |= hasIndirectCalls
		return
	}
	callee, site, args := m.Symbols[target.Aux].Func, &f.Calls[f.Insts[v].Aux], f.Args(v)[1:]
	possible := !site.NoInline && callee.Result.Type == f.Type(v) && len(callee.Params) == len(args)
	for i := 0; possible && i < len(args); i++ {
		possible = callee.Params[i].Type == f.Type(args[i])
	}
	c := call{inst: v, callee: ssa.Symbol(target.Aux), possible: possible, constants: len(args) > 0}
	for _, a := range args {
		c.constants = c.constants && f.Insts[a].Op == ssa.Const
		c.passesStack = c.passesStack || f.Type(a) == ssa.Pointer(ssa.Private) || f.Type(a) == flatPointer
	}
	s.calls = append(s.calls, c)
}

func (s *summary) scanFuncAddresses(m *ssa.Module, f *ssa.Body) {
	for v := range f.Insts {
		args := f.Args(ssa.Value(v))
		if f.Insts[v].Op == ssa.Call {
			args = args[1:]
		}
		for _, a := range args {
			if in := &f.Insts[a]; in.Op == ssa.Addr && m.Symbols[in.Aux].Func != nil {
				s.refs = append(s.refs, ssa.Symbol(in.Aux))
			}
		}
	}
}
