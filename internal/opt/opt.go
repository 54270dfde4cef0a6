// Package opt is the middle end: it takes a module as read, and gives each
// function in the legal form that instruction selection takes.
//
// NewPlan makes the decisions that concern the whole module. A Workspace then
// takes one function at a time through the passes in the table below. Most
// input has been through LLVM's optimiser, so a pass runs only when the
// function has something for it, and the effort goes into what legalisation
// exposes.
package opt

import (
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

var passes = [...]struct {
	name     string
	optional bool // skipped without Config.Optimize
	wanted   func(*Workspace) bool
	run      func(*Workspace) error
}{
	{"inline", false, (*Workspace).hasInlinedCalls, (*Workspace).inline},
	{"promote allocas", true, (*Workspace).hasAllocas, (*Workspace).promoteAllocas},
	{"reshape", true, (*Workspace).hasControlFlow, (*Workspace).reshape},
	{"promote arrays", true, (*Workspace).hasAllocas, (*Workspace).promoteArrays},
	{"infer address spaces", true, (*Workspace).hasFlatPointers, (*Workspace).inferSpaces},
	{"private arrays to LDS", true, (*Workspace).mayRelocate, (*Workspace).relocate},
	{"mark invariant loads", true, nil, (*Workspace).markInvariantLoads},
	{"legalise", false, nil, (*Workspace).legalise},
	{"simplify", true, nil, (*Workspace).simplify},
	{"sweep", false, nil, (*Workspace).sweep},
}

// Target is what the compile of one function needs beyond the plan.
type Target struct {
	Caps       legal.Caps
	ArgOffsets []uint32 // of a kernel's parameters in the kernarg segment
	Shader     legal.ShaderInputs
	SpareLDS   SpareLDS // only for a kernel that HSA dispatches
	// After, if set, sees the code after each pass that ran. Only the last pass
	// leaves no dead code. An error ends the compile.
	After func(pass string, code ssa.Legal, isLegal bool) error
}

// Workspace compiles one function at a time, and keeps its storage for the next.
// The zero value is ready for use.
type Workspace struct {
	plan   *Plan
	fn     *Func
	source *ssa.Func
	target Target
	has    traits

	body     *ssa.Body // the latest code
	bodies   [2]ssa.Body
	frame    ssa.Legal // once legalised, all but the Body
	isLegal  bool
	ldsSize  uint32
	analysed bool // the rewriter's Source describes body

	builder  build.Builder
	rewriter build.Rewriter

	inliner     inliner
	promoter    promoter
	reshaper    reshaper
	duplicator  duplicator
	origins     origins
	tenants     []tenant
	marker      marker
	legaliser   legal.Pass
	legalConfig legal.Config
	simplifier  simplifier
	sweeper     sweeper
}

// Run compiles fn, one of plan.Funcs. The result is valid until the next Run.
func (w *Workspace) Run(plan *Plan, fn *Func, target Target) (ssa.Legal, error) {
	w.plan, w.fn, w.target, w.source = plan, fn, target, plan.Module.Symbols[fn.Symbol].Func
	w.body, w.frame, w.isLegal, w.analysed, w.has = &w.source.Body, ssa.Legal{}, false, false, 0
	w.ldsSize = fn.LDSSize
	w.builder.General, w.builder.GroupSize = true, groupSize(w.source)
	for i := -1; i < len(fn.inlined); i++ {
		w.has |= plan.part(fn, i).has
	}
	for i := range passes {
		pass := &passes[i]
		if pass.optional && !plan.Optimize || pass.wanted != nil && !pass.wanted(w) {
			continue
		}
		err := pass.run(w)
		if w.frame.Body = w.body; err == nil && target.After != nil {
			err = target.After(pass.name, w.frame, w.isLegal)
		}
		if err != nil {
			return ssa.Legal{}, err
		}
	}
	return w.frame, nil
}

func (w *Workspace) hasInlinedCalls() bool { return len(w.fn.inlined) > 0 }
func (w *Workspace) hasAllocas() bool      { return w.has&hasAllocas != 0 }
func (w *Workspace) hasControlFlow() bool  { return w.has&(hasCycles|hasRawBranches) != 0 }
func (w *Workspace) hasFlatPointers() bool { return w.has&hasFlatPointers != 0 }

// nextBody returns storage that the latest code is not in, and makes it the latest.
func (w *Workspace) nextBody() *ssa.Body {
	if w.analysed = false; w.body == &w.bodies[0] {
		w.body = &w.bodies[1]
	} else {
		w.body = &w.bodies[0]
	}
	return w.body
}

// analyse returns the graph and the liveness of the latest code.
func (w *Workspace) analyse() *build.Source {
	if !w.analysed {
		w.analysed = true
		w.rewriter.Analyse(w.body)
	}
	return &w.rewriter.Source
}

// rewrite starts to rewrite the body that the workspace's Rewriter last analysed.
func (w *Workspace) rewrite() *build.Rewriter {
	r := &w.rewriter
	w.builder.Start(w.nextBody(), len(r.Src.Insts))
	r.Begin(&w.builder)
	return r
}

// groupSize returns bounds on the size of f's workgroups along each axis.
func groupSize(f *ssa.Func) (size [3]uint32) {
	const largest = 1024
	for axis, required := range f.RequiredGroupSize {
		size[axis] = largest
		if most := f.Attrs.FlatGroupSize[1]; most != 0 {
			size[axis] = min(largest, most)
		}
		if required != 0 {
			size[axis] = min(largest, required)
		}
	}
	return size
}

func (w *Workspace) legalise() error {
	c := &w.legalConfig
	if c.LDSAddress == nil {
		c.LDSAddress = func(s ssa.Symbol) (uint32, bool) { return w.plan.ldsAddress(w.fn, s) }
	}
	c.Caps, c.Module, c.Func = w.target.Caps, w.plan.Module, w.source
	c.ArgOffsets, c.LDSSize = w.target.ArgOffsets, w.fn.LDSSize
	c.Layout, c.Shader = w.plan.Layout, w.target.Shader
	w.analyse()
	code, err := w.legaliser.Run(w.rewrite(), c)
	w.frame, w.isLegal = code, true
	return err
}
