package emit

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/isel"
	"github.com/wavec/wavec/internal/gcn/late"
	"github.com/wavec/wavec/internal/gcn/prune"
	"github.com/wavec/wavec/internal/gcn/sched"
	"github.com/wavec/wavec/internal/gcn/sdwa"
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/verify"
	"github.com/wavec/wavec/regalloc"
)

type pass struct {
	name     string
	optional bool // skipped by NoOptimize
	leaves   codeForm
	run      func(*workspace) error
}

// passes takes one function from IR to bytes. The first and the last two are
// lists of passes themselves: see packages opt, regalloc and late.
var passes = [...]pass{
	{"optimise", false, noForm, (*workspace).optimise},
	{"select", false, mirForm, (*workspace).selectInstructions},
	{"prune", false, mirForm, (*workspace).prune},
	{"sdwa", true, mirForm, (*workspace).pickFields},
	{"schedule", true, mirForm, (*workspace).schedule},
	{"allocate", false, allocatedForm, (*workspace).allocate},
	{"finish", false, allocatedForm, (*workspace).finish},
}

// workspace is the storage of all passes. It is pooled, so that a warm compile allocates little but its result.
type workspace struct {
	unit *unit
	*function
	huge      bool // too large to keep
	passStart time.Time

	optimiser opt.Workspace
	legal     ssa.Legal
	selector  isel.Selector
	picker    sdwa.Pass
	pruner    prune.Pass
	scheduler sched.Pass
	allocator regalloc.Allocator
	program   code.Program
	finisher  late.Finisher
	r600      r600Workspace

	ssaVerifier verify.Verifier
	mirVerifier mir.Verifier
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// largestKept is the size, in instructions, of the largest function whose workspace goes back to the pool.
const largestKept = 1 << 18

func (w *workspace) compile(u *unit, f *function) (err error) {
	w.unit, w.function = u, f
	passes := passes[:]
	if u.r600 != nil {
		passes = r600Passes[:]
	}
	if u.observed() {
		w.passStart = time.Now()
	}
	pass := &passes[0]
	defer func() {
		if cause := recover(); cause != nil {
			err = &InternalError{Function: f.global.Name, Pass: pass.name, Cause: fmt.Sprint(cause), Stack: debug.Stack()}
		}
	}()
	for i := range passes {
		if pass = &passes[i]; pass.optional && u.NoOptimize {
			continue
		}
		if err := u.ctx.Err(); err != nil {
			return err
		}
		if err = pass.run(w); err == nil {
			err = w.inspect(pass)
		}
		if err != nil {
			return w.classify(err, pass.name)
		}
	}
	return nil
}

// classify tells an error of the input from a fault of the compiler.
func (w *workspace) classify(err error, pass string) error {
	if _, ok := errors.AsType[*ssa.Error](err); ok || errors.Is(err, w.unit.ctx.Err()) {
		return err
	}
	if budget, ok := errors.AsType[*regalloc.BudgetError](err); ok {
		return w.unit.errorIn(w.function, "%s", budget.Reason).WithRemedy(budget.Remedy)
	}
	return &InternalError{Function: w.global.Name, Pass: pass, Cause: err.Error()}
}

func (w *workspace) optimise() error {
	target := opt.Target{Caps: legal.CapsOf(w.selection.Chip), ArgOffsets: w.argOffsets, Shader: w.shaderInputs}
	target.Caps.GridPrefix = w.kernel != nil && w.kernel.ArgStyle == abi.PrefixedArgs
	if w.storesIDs() {
		target.Caps.FrameStart = abi.DebuggerScratch
	}
	if w.kernel == nil {
		return w.runOptimiser(target)
	}
	target.SpareLDS = w.unit.spareLDS(w.function)
	err := w.runOptimiser(target)
	w.kernel.LDS = int(w.optimiser.LDSSize())
	return err
}

func (w *workspace) runOptimiser(target opt.Target) (err error) {
	if w.unit.switches.Verify || w.unit.observed() || w.unit.ctx.Done() != nil {
		target.After = w.inspectSSA
	}
	w.legal, err = w.optimiser.Run(w.unit.plan, w.plan, target)
	w.huge = w.huge || err == nil && len(w.legal.Insts) > largestKept
	return err
}

func (w *workspace) selectInstructions() error {
	err := w.selector.Select(w.legal, &w.selection)
	w.hidden, w.hiddenArgs = w.selector.Hidden, w.selector.HiddenArgs
	return err
}

func (w *workspace) prune() error {
	w.pruner.Run(&w.selector.Out)
	return nil
}

func (w *workspace) pickFields() error {
	if w.picker.Run(&w.selector.Out, w.selection.Chip) {
		return w.prune()
	}
	return nil
}

func (w *workspace) schedule() error {
	w.mix = w.scheduler.Measure(w.legal.Body)
	for _, sym := range w.plan.Callees {
		if callee := w.unit.function(sym); callee != nil && !w.plan.Recursive {
			callee.done.Wait()
			w.mix.Add(callee.mix)
		}
	}
	if w.kernel != nil {
		w.kernel.MemoryBound, w.kernel.WaveLimited = w.mix.MemoryBound(), w.mix.WaveLimited()
	}
	w.scheduler.Run(&w.selector.Out, w.selection.Chip, sched.Limits{SGPRs: w.limits.SGPRs, VGPRs: w.limits.VGPRs, Waves: w.limits.Waves, Mix: w.mix})
	return nil
}

func (w *workspace) allocate() (err error) {
	f := &w.selector.Out
	if f.Kernel {
		w.limits.Preloads, f.Frame.ScratchFrom = w.selector.Preloads, w.scratchFrom
		f.Frame.StoresIDs = w.storesIDs()
	}
	if len(f.Asms) > 0 {
		set := isa.For(w.selection.Chip)
		w.limits.ExpandAsm = func(out []isa.Inst, text *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error) {
			out, err := isel.ExpandAsm(set, out, text, operands)
			if err != nil {
				return nil, w.unit.errorIn(w.function, "inline assembly: %v", err)
			}
			return out, nil
		}
	}
	sgprs, vgprs, known := w.unit.calleeReach(w.function)
	f.Frame.CalleeSGPRs, f.Frame.CalleeVGPRs = sgprs, vgprs
	w.usage.Report, err = w.allocator.Allocate(&w.program, f, w.selection.Chip, &w.limits)
	if known && err == nil {
		w.reach.sgprs, w.reach.vgprs = max(sgprs, w.usage.SGPRs, 1), max(vgprs, w.usage.VGPRs, 1)
	}
	w.usage.dynamicStack = f.Frame.Dynamic
	return err
}

func (w *workspace) finish() error {
	out, err := w.finisher.Run(&w.program, w.selection.Chip, late.Options{DualIssue: !w.unit.NoOptimize, BranchRange: w.unit.switches.BranchRange, Dump: w.unit.switches.Dump})
	if err != nil {
		return err
	}
	if w.code, err = w.preloadStub(); err != nil {
		return err
	}
	start := uint64(len(w.code))
	w.code = append(w.code, out.Code...)
	w.noteLines(out.Lines, uint32(start))
	for _, r := range out.Relocs {
		if r.Kind >= code.ScratchWord0 {
			word := scratchWord0 - codeobj.SymbolID(r.Kind-code.ScratchWord0)
			w.relocs = append(w.relocs, codeobj.Reloc{Type: codeobj.Abs32Lo, Symbol: word, Offset: start + uint64(r.Offset)})
			continue
		}
		kind := codeobj.Rel32Lo
		if r.Kind == code.GOT {
			kind = codeobj.GOTPCRel32Lo
		}
		if r.High {
			kind++
		}
		w.relocs = append(w.relocs, codeobj.Reloc{Type: kind, Symbol: codeobj.SymbolID(r.Symbol), Offset: start + uint64(r.Offset), Addend: r.Addend})
	}
	return nil
}

func (w *workspace) inspectSSA(pass string, f ssa.Legal, isLegal bool) (err error) {
	m := w.unit.module
	if err := cmp.Or(w.observe(pass, ssaForm, f.Body), w.unit.ctx.Err()); err != nil {
		return err
	}
	switch {
	case !w.unit.switches.Verify:
	case isLegal:
		err = w.ssaVerifier.Legal(m, f.Body)
	default:
		err = w.ssaVerifier.Body(m, f.Body)
	}
	if err != nil {
		// Not wrapped: the input has been verified, so this is no error of the user's.
		return fmt.Errorf("after %s: %s", pass, err.Error())
	}
	return nil
}

func (w *workspace) inspect(p *pass) error {
	if p.name == "optimise" {
		return nil // its own passes have been
	}
	if err := w.observe(p.name, p.leaves, nil); err != nil {
		return err
	}
	if w.unit.switches.Verify && p.leaves == mirForm {
		return w.mirVerifier.Verify(&w.selector.Out, w.selection.Chip)
	}
	return nil
}
