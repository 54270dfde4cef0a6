package opt

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Config steers the planning of a module.
type Config struct {
	Layout   *layout.Layout
	MaxLDS   int  // bytes that a workgroup may have
	Optimize bool // run the optional passes
	NoInline bool // inline only alwaysinline functions, as without Optimize
	// InlineAll inlines every call that can be, whatever the attributes, for chips that have no calls.
	InlineAll bool
}

// Plan holds the decisions that concern a whole module. It does not change once
// made, so functions may be compiled from it in parallel.
type Plan struct {
	Config
	Module *ssa.Module
	Funcs  []Func // to be emitted; a callee comes before its callers unless they share a cycle
	Vars   []Var  // to be emitted; none is in LDS

	symbols []symbolInfo
}

// Func is a function to be emitted. What it says of the function includes the code inlined into it.
type Func struct {
	Symbol       ssa.Symbol
	Inputs       Inputs       // that it or its callees may read
	KnownInputs  Inputs       // those of Inputs that the code of this module reads
	CalleeInputs Inputs       // that its callees may read
	Callees      []ssa.Symbol // of the direct calls that remain, each once
	// UnknownCallee says that it calls through a pointer, or calls code that is not in the module.
	UnknownCallee bool
	Recursive     bool // it may call itself, directly or not

	LDSSize    uint32 // of a kernel's variables, up to where its dynamic LDS starts
	DynamicLDS bool   // the kernel uses an LDS array whose size comes with the dispatch

	inlined []ssa.Symbol // each function that is inlined into it, once
	lds     []placement  // sorted by symbol
}

// Inputs is a set of the values that the hardware gives a kernel.
type Inputs uint16

// The inputs.
const (
	WorkItemX Inputs = 1 << iota
	WorkItemY
	WorkItemZ
	WorkGroupX
	WorkGroupY
	WorkGroupZ
	DispatchPtr
	QueuePtr
	ImplicitArgPtr
	DispatchID
	Apertures // of LDS and scratch, which some chips find through another input
	Traps     // a trap, whose handler may want the queue pointer

	AllInputs Inputs = 1<<iota - 1
)

// symbolInfo is what planning knows of a function or a variable.
type symbolInfo struct {
	summary
	scanned      bool
	recursive    bool
	callers      int // call sites that name it
	addressTaken bool
	grown        bulk // once its calls are inlined
	emitted      bool
	index        int32  // in Funcs or Vars, plus one
	low          int    // in the search for cycles
	mark         int32  // of the last search that met it
	address      uint32 // of an LDS variable, as callable functions see it
}

// NewPlan plans m.
func NewPlan(m *ssa.Module, config Config) (*Plan, error) {
	p := &Plan{Config: config, Module: m, symbols: make([]symbolInfo, len(m.Symbols))}
	if p.Layout == nil {
		p.Layout = layout.New(m)
	}
	n := len(m.Symbols)
	lists := make([]ssa.Symbol, 3*n)
	pl := planner{Plan: p, roots: lists[:0:n], order: lists[n : n : 2*n], work: lists[2*n : 2*n]}
	pl.findRoots()
	pl.orderCalls()
	pl.chooseInlining()
	pl.gatherInputs()
	if err := pl.placeLDS(); err != nil {
		return nil, err
	}
	return p, pl.flattenVars()
}

// FuncOf returns the plan of a function, or nil if it is not emitted.
func (p *Plan) FuncOf(s ssa.Symbol) *Func {
	if i := p.IndexOf(s); i >= 0 {
		return &p.Funcs[i]
	}
	return nil
}

// IndexOf returns the place of a function in Funcs, or -1 if it is not emitted.
func (p *Plan) IndexOf(s ssa.Symbol) int {
	if p.Module.Symbols[s].Func == nil {
		return -1
	}
	return int(p.symbols[s].index) - 1
}

// VarOf returns the contents of a variable, or nil if it is not emitted.
func (p *Plan) VarOf(s ssa.Symbol) *Var {
	if i := p.symbols[s].index; i != 0 && p.Module.Symbols[s].Var != nil {
		return &p.Vars[i-1]
	}
	return nil
}

// planner holds what only the making of a plan needs.
type planner struct {
	*Plan
	roots    []ssa.Symbol
	order    []ssa.Symbol // the functions with bodies, callees first
	work     []ssa.Symbol // storage for one search at a time
	searches int32
}

// newSearch forgets which symbols visit has met.
func (p *planner) newSearch() { p.searches++ }

// visit reports whether s is new to the current search.
func (p *planner) visit(s ssa.Symbol) bool {
	first := p.symbols[s].mark != p.searches
	p.symbols[s].mark = p.searches
	return first
}

func hasBody(g *ssa.Global) bool { return g.Func != nil && len(g.Func.Blocks) > 0 }

// isEntryPoint reports whether g is a kernel or a shader.
func isEntryPoint(g *ssa.Global) bool {
	return g.Func != nil && g.Func.Conv != ssa.Callable && g.Func.Conv != ssa.Gfx
}

// isDefined reports whether the object has code or data for g.
func isDefined(g *ssa.Global) bool {
	return g.Linkage != ssa.AvailableExternally && (hasBody(g) || g.Var != nil && g.Var.Value != 0)
}

// isFinal reports whether no other object's definition can make g behave differently.
func isFinal(g *ssa.Global) bool {
	return g.ODR || g.Linkage != ssa.Weak && g.Linkage != ssa.LinkOnce && g.Linkage != ssa.ExternWeak
}

func isExported(g *ssa.Global) bool {
	return g.Linkage == ssa.External || g.Linkage == ssa.Weak || g.Used
}

func (p *planner) findRoots() {
	m := p.Module
	for s := range m.Symbols {
		if g := &m.Symbols[s]; isDefined(g) && (isExported(g) || isEntryPoint(g)) {
			p.roots = append(p.roots, ssa.Symbol(s))
		}
	}
	for i := range m.Aliases {
		if a := &m.Aliases[i]; isExported(&a.Global) {
			p.roots = append(p.roots, a.Target)
		}
	}
	for work := append(p.work, p.roots...); len(work) > 0; work = work[1:] {
		info := &p.symbols[work[0]]
		if info.scanned {
			continue
		}
		info.scanned = true
		info.scan(m, &m.Symbols[work[0]])
		for _, c := range info.calls {
			p.symbols[c.callee].callers++
			work = append(work, c.callee)
		}
		for _, s := range info.refs {
			p.symbols[s].addressTaken = true
			work = append(work, s)
		}
	}
}

// gatherInputs passes inputs up the call graph. Only a cycle needs a further round.
func (p *planner) gatherInputs() {
	for again := true; again; {
		again = false
		for i := range p.Funcs {
			f := &p.Funcs[i]
			if f.UnknownCallee {
				f.CalleeInputs = AllInputs
			}
			for _, s := range f.Callees {
				if callee := p.FuncOf(s); callee != nil {
					f.CalleeInputs |= callee.Inputs
					again = again || f.Recursive && callee.KnownInputs&^f.KnownInputs != 0
					f.KnownInputs |= callee.KnownInputs
				}
			}
			again = again || f.Recursive && f.CalleeInputs&^f.Inputs != 0
			f.Inputs |= f.CalleeInputs
		}
	}
}
