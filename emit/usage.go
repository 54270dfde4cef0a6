package emit

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/regalloc"
)

// usage is what a function takes of the hardware: first alone, then with its callees.
type usage struct {
	regalloc.Report
	calleeStack  int
	dynamicStack bool
}

// include makes room for a callee's registers, and reports whether that took any more.
func (u *usage) include(callee *usage) bool {
	before := *u
	u.SGPRs, u.VGPRs, u.AGPRs = max(u.SGPRs, callee.SGPRs), max(u.VGPRs, callee.VGPRs), max(u.AGPRs, callee.AGPRs)
	u.VCC, u.FlatScratch = u.VCC || callee.VCC, u.FlatScratch || callee.FlatScratch
	u.dynamicStack = u.dynamicStack || callee.dynamicStack
	return *u != before
}

// foreignUsage is what code outside the module may take: all that the convention's largest workgroup allows.
func foreignUsage(c *chip.GCN) usage {
	vgprs := c.MaxVGPRs(c.MinWaves(chip.MaxGroupSize))
	u := usage{dynamicStack: true}
	u.VCC, u.FlatScratch = true, c.Has(chip.FlatAddressSpace)
	u.SGPRs, u.VGPRs = c.MaxSGPRs(1, c.ExtraSGPRs(true, u.FlatScratch)), min(vgprs, chip.MaxArchVGPRs)
	switch {
	case c.Has(chip.GFX90AInsts):
		u.VGPRs, u.AGPRs = vgprs/2, vgprs/2
	case c.Has(chip.MAI):
		u.AGPRs = vgprs
	}
	return u
}

// calleeReach returns how many registers f's callees may touch, if all are known.
// It waits for them: they come earlier in the order, so they are under way.
func (u *unit) calleeReach(f *function) (sgprs, vgprs int, known bool) {
	if f.plan.UnknownCallee || f.plan.Recursive {
		return 0, 0, false
	}
	for _, sym := range f.plan.Callees {
		callee := u.function(sym)
		// An equivalent definition from another object may take other registers.
		if callee == nil || u.Format == Relocatable && callee.global.Linkage != ssa.Internal {
			return 0, 0, false
		}
		if callee.done.Wait(); callee.reach.vgprs == 0 {
			return 0, 0, false
		}
		sgprs, vgprs = max(sgprs, callee.reach.sgprs), max(vgprs, callee.reach.vgprs)
	}
	return sgprs, vgprs, true
}

// function returns the compile of a function, or nil if the object does not define it.
func (u *unit) function(sym ssa.Symbol) *function {
	if i := u.plan.IndexOf(sym); i >= 0 {
		return &u.funcs[i]
	}
	return nil
}

// sumUsage passes usage up the call graph. Callees come first, so only a cycle needs another round.
func (u *unit) sumUsage() error {
	var anyCallable usage // what a call through a pointer may reach
	for i := range u.funcs {
		f := &u.funcs[i]
		if f.kernel == nil && f.shader == nil {
			anyCallable.include(&f.usage)
			anyCallable.FrameBytes = max(anyCallable.FrameBytes, f.usage.FrameBytes)
		}
	}
	for round, again := 0, true; again; round++ {
		again = false
		for i := range u.funcs {
			f := &u.funcs[i]
			grew, err := u.includeCallees(f, &anyCallable, round == 0)
			if err != nil {
				return err
			}
			again = again || grew && f.plan.Recursive
		}
	}
	return nil
}

func (u *unit) includeCallees(f *function, anyCallable *usage, withStack bool) (grew bool, err error) {
	f.usage.dynamicStack = f.usage.dynamicStack || f.plan.Recursive
	if f.plan.UnknownCallee {
		foreign := usage{dynamicStack: true}
		if u.Format == Relocatable {
			foreign = foreignUsage(f.selection.Chip)
		}
		foreign.include(anyCallable)
		grew = f.usage.include(&foreign)
		f.usage.calleeStack = max(f.usage.calleeStack, anyCallable.FrameBytes)
	}
	for _, sym := range f.plan.Callees {
		callee := u.function(sym)
		if callee == nil {
			continue
		}
		if ours, theirs := f.selection.Chip.WaveSize(), callee.selection.Chip.WaveSize(); ours != theirs {
			return false, u.errorIn(f, "it has waves of %d lanes, and calls %q, which has %d", ours, callee.global.Name, theirs)
		}
		grew = f.usage.include(&callee.usage) || grew
		if withStack {
			f.usage.calleeStack = max(f.usage.calleeStack, callee.usage.FrameBytes+callee.usage.calleeStack)
		}
	}
	return grew, nil
}

// complete finishes a kernel's description with what its code takes.
func (u *unit) complete(f *function) *ssa.Error {
	k, c, use := f.kernel, f.selection.Chip, &f.usage
	k.Preloads, k.SGPRSpills, k.VGPRSpills = use.Preloads, use.SGPRSpills, use.VGPRSpills
	k.SGPRs, k.VGPRs, k.AGPRs = use.SGPRs+c.ExtraSGPRs(use.VCC, use.FlatScratch), use.VGPRs, use.AGPRs
	k.Scratch, k.DynamicStack = use.FrameBytes+use.calleeStack, use.dynamicStack
	if missing := k.Preloads & hsaPreloads; missing != 0 && u.target.OS() == amdgpu.UnknownOS {
		return u.errorIn(f, "it needs the preloads %v, which a triple without an OS does not provide", missing).
			WithRemedy("compile for amdhsa or mesa3d")
	}
	if f.hidden {
		k.AddHiddenArgs(u.target.OS(), u.Version, u.wantedServices(f))
	}
	f.describeDebugger()
	if total, most := c.TotalVGPRs(k.VGPRs, k.AGPRs), c.MaxVGPRs(c.MinWaves(k.MaxGroupSize)); total > most {
		return u.errorIn(f, "with its callees it takes %d VGPRs, and a workgroup of %d work-items leaves it %d", total, k.MaxGroupSize, most).
			WithRemedy("give the callees the kernel's amdgpu-flat-work-group-size")
	}
	return nil
}

// serviceAttributes are the attributes by which a front end says that a hidden argument is not read.
var serviceAttributes = [...]struct {
	kind abi.ArgKind
	name string
}{
	{abi.HiddenHostcallBuffer, "amdgpu-no-hostcall-ptr"}, {abi.HiddenMultigridSync, "amdgpu-no-multigrid-sync-arg"},
	{abi.HiddenHeap, "amdgpu-no-heap-ptr"}, {abi.HiddenDefaultQueue, "amdgpu-no-default-queue"},
	{abi.HiddenCompletionAction, "amdgpu-no-completion-action"},
}

// wantedServices returns the hidden arguments that the runtime must set up.
func (u *unit) wantedServices(f *function) abi.ArgKinds {
	kinds := f.hiddenArgs
	if kinds != ^abi.ArgKinds(0) {
		if u.Version < abi.V5 && len(u.module.Printf) == 0 { // its slot is the hostcall buffer's too
			kinds &^= 1 << abi.HiddenPrintfBuffer
		}
		return kinds
	}
	// The code may read any. Only a module with formats prints, and the rest is up to the attributes.
	if len(u.module.Printf) == 0 {
		kinds &^= 1 << abi.HiddenPrintfBuffer
	}
	for _, a := range serviceAttributes {
		if _, ruledOut := f.global.Func.Attrs.Lookup(a.name); ruledOut {
			kinds &^= 1 << a.kind
		}
	}
	if !f.plan.DynamicLDS {
		kinds &^= 1 << abi.HiddenDynamicLDSSize
	}
	if f.selection.Chip.Has(chip.ApertureRegs) {
		kinds &^= 1<<abi.HiddenPrivateBase | 1<<abi.HiddenSharedBase
	}
	return kinds
}
