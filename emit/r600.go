package emit

import (
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/r600/alloc"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/finish"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/isel"
	"github.com/wavec/wavec/internal/r600/sched"
	"github.com/wavec/wavec/internal/r600/tidy"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// r600Passes is passes for the R600 family.
var r600Passes = [...]pass{
	{name: "optimise", run: func(w *workspace) error {
		return w.runOptimiser(opt.Target{Caps: legal.CapsOfR600(w.unit.r600), ArgOffsets: w.argOffsets})
	}},
	{name: "select", run: (*workspace).selectR600},
	{name: "tidy", run: func(w *workspace) error {
		w.r600.tidier.Run(&w.r600.selector.Out)
		return nil
	}},
	{name: "schedule", run: func(w *workspace) error {
		w.r600.scheduler.Run(&w.r600.selector.Out, isa.For(w.unit.r600))
		return nil
	}},
	{name: "allocate", run: (*workspace).allocateR600},
	{name: "finish", run: (*workspace).finishR600},
}

type r600Workspace struct {
	selector  isel.Selector
	tidier    tidy.Pass
	scheduler sched.Pass
	allocator alloc.Pass
	finisher  finish.Pass
	bytes     []byte
}

// r600Of returns nil for GCN.
func r600Of(t *amdgpu.Target) *chip.R600 {
	st, _ := t.Subtarget().(*amdgpu.R600Subtarget)
	return (*chip.R600)(st)
}

func (u *unit) planConfig() opt.Config {
	c := opt.Config{Optimize: !u.NoOptimize, NoInline: u.switches.NoInline}
	if u.r600 == nil {
		c.MaxLDS = gcnOf(u.target).MaxLDS()
	} else {
		// Unoptimised code keeps every variable in a private array, and so in a register of its own.
		c.MaxLDS, c.Layout, c.InlineAll, c.Optimize = u.r600.MaxLDS(), layout.NewR600(u.module), true, true
	}
	return c
}

func isR600Shader(conv ssa.CallConv) bool {
	return conv == ssa.VertexShader || conv == ssa.PixelShader || conv == ssa.GeometryShader
}

// r600MaxGroupSize is the most work-items that a workgroup has on these chips.
const r600MaxGroupSize = 256

// prepareR600 takes every function that is no shader for a kernel, since nothing can call it.
func (u *unit) prepareR600(f *function) error {
	switch conv := f.global.Func.Conv; {
	case isR600Shader(conv):
		for p := range abi.NumPreloads {
			f.selection.Inputs[p] = abi.FromPreload(p)
		}
		return nil
	case conv != ssa.Kernel && conv != ssa.Callable && conv != ssa.ComputeShader:
		return u.errorIn(f, "the R600 family has only kernels, and vertex, geometry and pixel shaders")
	}
	groupSize, err := u.groupSize(f)
	if err == nil {
		err = u.describe(f, min(groupSize, r600MaxGroupSize))
	}
	if err != nil {
		return err
	}
	return u.placeInputs(f)
}

// r600Inputs are the values that a Lowering may move.
const r600Inputs abi.Preloads = 1<<abi.WorkItemIDX | 1<<abi.WorkItemIDY | 1<<abi.WorkItemIDZ |
	1<<abi.WorkgroupIDX | 1<<abi.WorkgroupIDY | 1<<abi.WorkgroupIDZ

// checkR600Inputs is for a Lowering, which on these chips has nothing to force: the IDs are always there.
func (u *unit) checkR600Inputs(f *function) error {
	for p := range abi.NumPreloads {
		at := f.selection.Inputs[p]
		moved := at != abi.FromPreload(p)
		if !r600Inputs.Has(p) && (moved || p != abi.KernargPtr && f.selection.Forced.Has(p)) ||
			moved && at.Kind == abi.Preloaded && !r600Inputs.Has(at.Preload) {
			return u.errorIn(f, "the Lowering moves or forces %v in a way that the R600 family has no means for", p)
		}
	}
	return nil
}

func (w *workspace) selectR600() error {
	s := &w.r600.selector
	err := s.Select(w.legal, isel.Config{
		Module: w.unit.module, Set: isa.For(w.unit.r600), Inputs: &w.selection.Inputs, HiddenOffset: w.selection.HiddenOffset,
	})
	w.hidden = s.Hidden
	return err
}

func (w *workspace) allocateR600() error {
	var fits bool
	if w.usage.VGPRs, fits = w.r600.allocator.Run(&w.r600.selector.Out); !fits {
		return w.unit.errorIn(w.function, "it needs more than the %d registers of %s, which cannot spill", alloc.MaxGPRs, w.unit.r600.Name()).
			WithRemedy("use smaller private arrays, or keep fewer values at once")
	}
	return nil
}

func (w *workspace) finishR600() (err error) {
	set, f, out := isa.For(w.unit.r600), &w.r600.selector.Out, &w.r600.finisher
	conv := w.global.Func.Conv
	out.Run(f, set, conv == ssa.VertexShader)
	const maxStack = 255 // entries that a configuration can declare
	if out.StackSize > maxStack {
		return w.unit.errorIn(w.function, "its branches and loops are nested too deeply for the stack of %s", w.unit.r600.Name())
	}
	if w.unit.switches.Verify {
		if err := set.Check(&out.Program); err != nil {
			return err
		}
	}
	if w.r600.bytes, err = set.Append(w.r600.bytes[:0], &out.Program); err != nil {
		return err
	}
	w.code = slices.Clone(w.r600.bytes)
	for _, r := range out.Relocs {
		offset := uint64(out.Program.Bundles[r.Bundle].LiteralsAt) + 4*uint64(r.Literal)
		w.relocs = append(w.relocs, codeobj.Reloc{Type: codeobj.Abs32, Symbol: codeobj.SymbolID(r.Symbol), Offset: offset})
	}
	program := config.Program{Stage: r600Stage(conv), GPRs: w.usage.VGPRs, Stack: out.StackSize, Kills: f.Kills, LDS: int(w.plan.LDSSize)}
	w.config = program.Encode(w.unit.r600)
	return nil
}

func r600Stage(conv ssa.CallConv) config.Stage {
	switch conv {
	case ssa.VertexShader:
		return config.Vertex
	case ssa.PixelShader:
		return config.Pixel
	case ssa.GeometryShader:
		return config.Geometry
	}
	return config.Compute
}

func (l *linker) defineR600(id codeobj.SymbolID, f *function) {
	l.out.DefineR600(id, f.code, f.relocs, f.config)
	if k := f.kernel; k != nil && f.global.Func.Conv == ssa.Kernel {
		k.Name, k.VGPRs, k.CodeSize, k.WaveSize = l.out.Symbols[id].Name, f.usage.VGPRs, len(f.code), l.r600.WaveSize()
		k.Float = abi.FloatMode{Denormals32: abi.FlushDenormals}
		if f.hidden {
			k.AddHiddenArgs(amdgpu.UnknownOS, l.Version, 0)
		}
		l.out.Kernels = append(l.out.Kernels, k)
	}
}
