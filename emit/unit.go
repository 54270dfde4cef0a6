package emit

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isel"
	"github.com/wavec/wavec/internal/gcn/sched"
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/regalloc"
)

// unit is one compile of a module.
type unit struct {
	Options
	ctx      context.Context
	switches testhook.Switches
	target   *amdgpu.Target
	r600     *chip.R600 // nil for GCN
	module   *ssa.Module
	plan     *opt.Plan
	funcs    []function // as in plan.Funcs
}

// function is the compile of one function: what goes in, and what comes out.
type function struct {
	plan   *opt.Func
	global *ssa.Global
	kernel *abi.Kernel // nil for a callable function

	shader *abi.Shader

	shaderInputs legal.ShaderInputs
	selection    isel.Config
	limits       regalloc.Options
	argOffsets   []uint32
	scratchFrom  mir.ScratchSource

	code       []byte
	relocs     []codeobj.Reloc // whose Symbol is still an ssa.Symbol, or a word of the scratch descriptor
	lines      []codeobj.LineRow
	mix        sched.Mix
	usage      usage
	config     abi.Config // on R600
	hidden     bool
	hiddenArgs abi.ArgKinds
	err        error
	// reach is the registers that it and its callees touch, or zeros if that is not known. It is valid once done.
	reach struct{ sgprs, vgprs int }
	done  sync.WaitGroup
}

func gcnOf(t *amdgpu.Target) *chip.GCN { return (*chip.GCN)(t.Subtarget().(*amdgpu.GCNSubtarget)) }

func newUnit(ctx context.Context, target *amdgpu.Target, m *ssa.Module, opts Options) (*unit, error) {
	if target.OS() == amdgpu.AMDPAL {
		return nil, &amdgpu.TargetError{Part: "triple", Value: target.Triple(), Reason: "code generation for this OS is not built yet", Suggestion: "amdgcn-amd-amdhsa"}
	}
	u := &unit{Options: opts, ctx: ctx, switches: testhook.From(ctx), target: target, r600: r600Of(target), module: m}
	if err := u.settleOptions(); err != nil {
		return nil, err
	}
	if err := u.specialise(); err != nil {
		return nil, err
	}
	if u.r600 != nil {
		u.module = withImageArguments(u.module)
	}
	m = u.module
	var err error
	u.plan, err = opt.NewPlan(m, u.planConfig())
	if err != nil {
		return nil, err
	}
	u.funcs = make([]function, len(u.plan.Funcs))
	for i := range u.funcs {
		f := &u.funcs[i]
		f.done.Add(1)
		f.plan, f.global = &u.plan.Funcs[i], &m.Symbols[u.plan.Funcs[i].Symbol]
		if err := u.prepare(f, i); err != nil {
			return nil, err
		}
	}
	return u, nil
}

func (u *unit) settleOptions() error {
	if u.module.Asm != "" {
		return u.module.Errorf(0, "module-level inline assembly is not supported").WithRemedy("assemble it apart, and link the two objects")
	}
	hsa := u.target.OS() == amdgpu.AMDHSA
	if u.Version == 0 {
		u.Version = abi.Version(u.module.CodeObjectVersion)
		if least := abi.DefaultVersion(u.target); u.Version == 0 || least == abi.V6 {
			u.Version = least
		} else if u.Version != abi.V2 {
			u.Version = max(u.Version, abi.V4)
		}
	}
	switch {
	case u.Version != abi.V2 && (u.Version < abi.V4 || u.Version > abi.V6):
		return fmt.Errorf("emit: code object version %d is not supported; choose 2, 4, 5 or 6", u.Version)
	case u.Format > Relocatable:
		return fmt.Errorf("emit: there is no format %d", u.Format)
	case !hsa && u.Format == Loadable:
		return &amdgpu.TargetError{Part: "triple", Value: u.target.Triple(), Reason: "only amdhsa has loadable objects; ask for a relocatable one"}
	case !hsa:
		// There is no version, and as before v5 the hidden arguments hold neither apertures nor a queue.
		u.Format, u.Version = Relocatable, abi.V4
	case u.Format == DefaultFormat:
		u.Format = Loadable
	}
	return nil
}

// parallelSize is the number of instructions in a module below which a second goroutine costs more than it saves.
const parallelSize = 1000

// compileAll compiles the functions, and returns the error of the first that fails.
func (u *unit) compileAll() error {
	size := 0
	for i := range u.funcs {
		size += len(u.funcs[i].global.Func.Insts)
	}
	if workers := min(runtime.GOMAXPROCS(0), len(u.funcs)); workers > 1 && size >= parallelSize && !u.observed() {
		var next atomic.Int64
		var group sync.WaitGroup
		for range workers {
			group.Go(func() { u.work(&next) })
		}
		group.Wait()
	} else {
		u.work(new(atomic.Int64))
	}
	for i := range u.funcs {
		if err := u.funcs[i].err; err != nil {
			return err
		}
	}
	return nil
}

// work compiles functions in order until none is left, or one fails.
func (u *unit) work(next *atomic.Int64) {
	w := workspaces.Get().(*workspace)
	for i := next.Add(1) - 1; i < int64(len(u.funcs)); i = next.Add(1) - 1 {
		f := &u.funcs[i]
		f.err = w.compile(u, f)
		if f.done.Done(); f.err != nil {
			next.Store(int64(len(u.funcs)))
			return // a pass that failed may have left its storage in any state
		}
	}
	if !w.huge {
		w.unit, w.function = nil, nil
		workspaces.Put(w)
	}
}

// Needs returns the inputs that a callee may read.
func (u *unit) Needs(callee ssa.Symbol) abi.Preloads {
	f := u.plan.FuncOf(callee)
	if f == nil || !u.final(callee) {
		return isel.CalleeInputs
	}
	var needs abi.Preloads
	for input, p := range [...]abi.Preload{
		abi.WorkItemIDX, abi.WorkItemIDY, abi.WorkItemIDZ, abi.WorkgroupIDX, abi.WorkgroupIDY, abi.WorkgroupIDZ,
		abi.DispatchPtr, abi.QueuePtr, abi.KernargPtr, abi.DispatchID,
	} {
		if f.Inputs&(1<<input) != 0 {
			needs = needs.With(p)
		}
	}
	if f.Inputs&(opt.Apertures|opt.Traps) != 0 {
		needs |= isel.ApertureInput(gcnOf(u.target), u.Version)
	}
	return needs
}

// final reports whether no other object can replace the module's definition of sym.
func (u *unit) final(sym ssa.Symbol) bool {
	g := &u.module.Symbols[sym]
	return u.Format == Loadable || g.ODR || g.Linkage == ssa.External || g.Linkage == ssa.Internal
}

// Local reports whether the symbol's address is fixed relative to the code.
func (u *unit) Local(sym ssa.Symbol) bool {
	switch g := &u.module.Symbols[sym]; {
	case u.plan.FuncOf(sym) == nil && u.plan.VarOf(sym) == nil:
		return g.Linkage != ssa.ExternWeak && (g.DSOLocal || g.Visibility != ssa.DefaultVisibility)
	default:
		return u.Format == Loadable || g.Linkage == ssa.Internal || g.DSOLocal || g.Visibility != ssa.DefaultVisibility
	}
}
