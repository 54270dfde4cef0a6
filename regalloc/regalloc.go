// Package regalloc gives machine code its registers, spill slots and stack frame. It is a stage of package emit, which
// is what programs call.
//
// Liveness and the webs of values that should share a register come first. One walk then assigns registers and spills what
// does not fit, the frame is laid out, and the code is rewritten.
//
// Whatever only spill code needs (a scratch descriptor, VGPRs whose lanes hold SGPRs, helper registers) is
// taken from the registers that the walk left over. If there are none, they are withheld and the walk runs again.
package regalloc

import (
	"errors"
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/regalloc/internal/assign"
	"github.com/wavec/wavec/regalloc/internal/check"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/rewrite"
	"github.com/wavec/wavec/regalloc/internal/web"
)

// Options bound and steer the allocation of one function.
type Options struct {
	SGPRs    int          // the most numbered SGPRs, VCC and its like apart; 0 for all that the chip has
	VGPRs    int          // the most VGPRs and AGPRs, as chip.GCN.TotalVGPRs counts them; 0 for all
	Waves    int          // the occupancy beyond which saving registers gains nothing; 0 for the chip's highest
	Preloads abi.Preloads // a kernel's preloads that are on even if no value comes from them
	Switches testhook.Switches

	// ExpandAsm appends to out the instructions of inline assembly, given its results and then its sources.
	ExpandAsm func(out []isa.Inst, asm *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error)
}

// A Report says what one function takes, without its callees.
type Report struct {
	SGPRs, VGPRs, AGPRs    int // one more than the highest register of each file
	VCC, FlatScratch       bool
	SGPRSpills, VGPRSpills int          // dwords
	FrameBytes             int          // of scratch for each lane, with incoming stack arguments and padding
	Preloads               abi.Preloads // of a kernel
}

// A BudgetError says that a function needs more registers or scratch memory than it may have, or is too large to analyse.
type BudgetError struct {
	Reason, Remedy string
}

func (e *BudgetError) Error() string { return e.Reason + "; " + e.Remedy }

// An Allocator keeps its storage from one function to the next. The zero value is ready for use.
type Allocator struct {
	f        *mir.Func
	chip     *chip.GCN
	opts     Options
	scratch  bool       // the function has private memory
	withheld regset.Set // from assignment, for spill code
	helpers  frame.Helpers

	inputs   []isa.Reg
	live     live.Info
	webs     web.Webs
	assigner assign.Assigner
	rewriter rewrite.Rewriter
	checker  check.Checker
}

// Allocate translates f, which it leaves unchanged, into p, whose storage it reuses. If the limits are too low for
// it, the error is a *BudgetError.
func (a *Allocator) Allocate(p *code.Program, f *mir.Func, c *chip.GCN, opts *Options) (Report, error) {
	a.f, a.chip, a.opts = f, c, opts.within(c)
	a.scratch, a.withheld, a.helpers = frame.HasStack(f), regset.Set{}, 0
	if !a.live.Compute(f) {
		return Report{}, &BudgetError{
			Reason: fmt.Sprintf("the values live into its blocks add up to more than the limit of %d", live.MaxIns),
			Remedy: "nest less deeply, or split it into noinline functions",
		}
	}
	a.webs.Compute(f, &a.live)
	for done := false; !done; {
		var err error
		if err = a.assign(); err == nil {
			done, err = a.finish(p)
		}
		if _, ok := errors.AsType[*assign.TooFewError](err); ok || errors.Is(err, frame.ErrNoHelper) {
			err = a.tooFewRegisters(err.Error())
		}
		if err != nil {
			return Report{}, err
		}
	}
	if out := opts.Switches.Dump; out != nil {
		if err := a.dump(out); err != nil {
			return Report{}, err
		}
	}
	if opts.Switches.Verify {
		if err := a.checker.Check(f, c, &a.live, &a.assigner.Result, &a.rewriter.Frame.Taken); err != nil {
			return Report{}, err
		}
	}
	return a.report()
}

func (a *Allocator) tooFewRegisters(reason string) error {
	return &BudgetError{
		Reason: fmt.Sprintf("%d SGPRs and %d VGPRs are not enough: %s", a.opts.SGPRs, a.opts.VGPRs, reason),
		Remedy: "allow more through amdgpu-flat-work-group-size, amdgpu-waves-per-eu, amdgpu-num-sgpr or amdgpu-num-vgpr",
	}
}

func (a *Allocator) assign() error {
	if err := a.placeInputs(); err != nil {
		return err
	}
	budget := a.budget()
	return a.assigner.Run(a.f, a.chip, &a.live, &a.webs, &budget, a.inputs)
}

// placeInputs finds the register of each of Entry's results.
func (a *Allocator) placeInputs() (err error) {
	f, inputs := a.f, &a.rewriter.Frame.Inputs
	*inputs = frame.Inputs{}
	if f.Kernel {
		*inputs, err = frame.PlaceInputs(f, a.chip, a.opts.Preloads, a.scratch)
	}
	a.inputs = a.inputs[:0]
	for _, o := range f.Defs(&f.Insts[0]) {
		r := inputs.Moved(o.Reg)
		for _, p := range f.Preloads {
			if p.Value.N == o.N && err == nil {
				r, err = inputs.Register(p.Preload)
			}
		}
		a.inputs = append(a.inputs, r)
	}
	return err
}

// finish lays out the frame and writes the program, unless that shows that assignment must run again.
func (a *Allocator) finish(p *code.Program) (done bool, err error) {
	e := &a.rewriter.Frame
	far := a.mayBranchFar()
	if far {
		a.helpers = a.helpers.With(frame.Pair)
	}
	for {
		request := a.request()
		if err := e.Arrange(a.f, a.chip, &request); err != nil {
			return false, err
		}
		if e.Crowded || e.Memory && !a.scratch {
			a.withheld.Union(&e.Taken)
			a.scratch = a.scratch || e.Memory
			return false, nil
		}
		if e.Bytes > a.chip.MaxScratch() {
			return false, &BudgetError{
				Reason: fmt.Sprintf("the stack frame takes %d bytes, and %s allows a work-item %d", e.Bytes, a.chip.Name(), a.chip.MaxScratch()),
				Remedy: "keep large arrays in global memory",
			}
		}
		if err := a.rewriter.Run(p, a.f, a.chip, &a.assigner.Result, a.opts.ExpandAsm); err != nil {
			return false, err
		}
		if e.Missing == 0 {
			break
		}
		a.helpers |= e.Missing
	}
	if far {
		p.LongBranch = isa.R(e.Helper(frame.Pair), 2)
	}
	return true, nil
}

func (a *Allocator) report() (Report, error) {
	e := &a.rewriter.Frame
	r := Report{
		SGPRs:       max(e.Used.File(isa.SGPR0).And(regset.Below(isa.NumSGPRs)).End(), e.Inputs.SGPRs),
		VGPRs:       max(e.Used.File(isa.VGPR0).End(), e.Inputs.VGPRs),
		AGPRs:       e.Used.File(isa.AGPR0).End(),
		VCC:         e.Used.Meets(isa.VCC, 2),
		FlatScratch: e.Inputs.FlatScratch || !a.f.Kernel && a.f.Frame.Flat,
		SGPRSpills:  a.assigner.Spills[mir.WaveGraph],
		VGPRSpills:  a.assigner.Spills[mir.LaneGraph],
		FrameBytes:  e.Bytes,
		Preloads:    e.Inputs.Preloads,
	}
	if vgprs := a.chip.TotalVGPRs(r.VGPRs, r.AGPRs); r.SGPRs > a.opts.SGPRs || vgprs > a.opts.VGPRs {
		return r, a.tooFewRegisters(fmt.Sprintf("its inputs, calls and named registers reach %d SGPRs and %d VGPRs", r.SGPRs, vgprs))
	}
	return r, nil
}
