package emit

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isel"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/lower"
)

// placeInputs asks a kernel's Lowering where everything is, and checks that the hardware can deliver it.
func (u *unit) placeInputs(f *function) error {
	k := f.kernel
	lowering := lower.Convention(k)
	if u.Lowering != nil {
		if lowering = u.Lowering(lowering); lowering == nil {
			return u.errorIn(f, "Options.Lowering returned nil")
		}
	}
	f.argOffsets = make([]uint32, len(k.Args))
	for i := range k.Args {
		at, arg := lowering.Argument(i), &k.Args[i]
		if at.Kind != abi.InKernarg || at.Offset != arg.Offset && !fitsKernarg(at.Offset, arg.Size, arg.Align) {
			return u.errorIn(f, "the Lowering must place argument %d in the kernarg segment, at a multiple of %d bytes", i, arg.Align)
		}
		f.argOffsets[i] = uint32(at.Offset)
	}
	f.selection.Forced = lowering.Forced()
	for p := range abi.NumPreloads {
		f.selection.Inputs[p] = lowering.Input(p)
	}
	if u.target.OS() == amdgpu.UnknownOS && u.r600 == nil {
		placeWithoutOS(f)
	}
	if u.Lowering == nil {
		u.preloadArguments(f)
		return nil
	}
	for i, offset := range f.argOffsets {
		k.Args[i].Offset = int(offset)
	}
	for p := range abi.NumPreloads {
		if err := u.checkInput(f, p); err != nil {
			return err
		}
	}
	if u.r600 != nil {
		if err := u.checkR600Inputs(f); err != nil {
			return err
		}
	} else if _, err := (&abi.Kernel{Name: k.Name, Preloads: f.selection.Forced}).PreloadRegisters((*amdgpu.GCNSubtarget)(f.selection.Chip)); err != nil {
		return u.errorIn(f, "the Lowering forces preloads that cannot be had: %v", err)
	}
	return u.resizeKernarg(f)
}

// hsaPreloads are those that only HSA's command processor, and Mesa when it plays that part, can deliver.
const hsaPreloads abi.Preloads = 1<<abi.ScratchDescriptor | 1<<abi.DispatchPtr | 1<<abi.QueuePtr | 1<<abi.DispatchID |
	1<<abi.FlatScratchInit | 1<<abi.PrivateSegmentSize

// placeWithoutOS follows the driver of the unknown OS, which always passes the kernarg segment in s[0:1].
func placeWithoutOS(f *function) {
	f.scratchFrom, f.selection.Forced = mir.ScratchRelocated, f.selection.Forced.With(abi.KernargPtr)
	// The calling convention has registers for inputs that this OS lacks. Unless the module's own code reads one, it is null.
	reads := [...]opt.Inputs{abi.DispatchPtr: opt.DispatchPtr, abi.QueuePtr: opt.QueuePtr, abi.DispatchID: opt.DispatchID}
	if !f.selection.Chip.Has(chip.ApertureRegs) {
		reads[abi.QueuePtr] |= opt.Apertures
	}
	for _, p := range [...]abi.Preload{abi.DispatchPtr, abi.QueuePtr, abi.DispatchID} {
		if f.plan.UnknownCallee && f.plan.KnownInputs&reads[p] == 0 && f.selection.Inputs[p] == abi.FromPreload(p) {
			f.selection.Inputs[p] = abi.Placement{Kind: abi.Known}
		}
	}
}

func fitsKernarg(offset, size, align int) bool {
	return offset >= 0 && offset <= abi.MaxKernargSize-size && offset%align == 0
}

func isWorkItemID(p abi.Preload) bool { return p >= abi.WorkItemIDX && p <= abi.WorkItemIDZ }

func (u *unit) checkInput(f *function, p abi.Preload) error {
	at := f.selection.Inputs[p]
	// A callee reads the workgroup IDs of such a chip from the hardware's own registers.
	architected := u.r600 == nil && p >= abi.WorkgroupIDX && p <= abi.WorkgroupIDZ && f.selection.Chip.Has(chip.ArchitectedSGPRs) &&
		(len(f.plan.Callees) > 0 || f.plan.UnknownCallee)
	switch {
	case at == abi.FromPreload(p):
	case !isel.CalleeInputs.Has(p) || architected:
		return u.errorIn(f, "the Lowering moves %v, which only the hardware can supply", p)
	case at.Kind == abi.Preloaded:
		from := at.Preload
		if !isel.CalleeInputs.Has(from) || from.Size() != p.Size() || isWorkItemID(from) != isWorkItemID(p) {
			return u.errorIn(f, "the Lowering takes %v from the preload %v, which is of another kind", p, from)
		}
	case at.Kind == abi.Known:
		if p.Size() == 4 && at.Value>>32 != 0 {
			return u.errorIn(f, "the Lowering makes %v the constant %#x, which does not fit its 32 bits", p, at.Value)
		}
	case at.Kind != abi.InKernarg || p == abi.KernargPtr || !fitsKernarg(at.Offset, p.Size(), p.Size()):
		return u.errorIn(f, "the Lowering cannot place %v at byte %d of the kernarg segment", p, at.Offset)
	case !slices.ContainsFunc(f.kernel.Args, func(a abi.Arg) bool { return a.Offset <= at.Offset && at.Offset+p.Size() <= a.Offset+a.Size }):
		f.kernel.Args = append(f.kernel.Args, abi.Arg{Name: p.String(), Offset: at.Offset, Size: p.Size(), Align: p.Size()})
	}
	return nil
}

// resizeKernarg makes the segment hold the arguments where the Lowering has put them.
func (u *unit) resizeKernarg(f *function) error {
	k := f.kernel
	end := 0
	if k.ArgStyle == abi.PrefixedArgs {
		end = abi.PrefixSize
	}
	for _, a := range slices.SortedFunc(slices.Values(k.Args), func(a, b abi.Arg) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if a.Offset < end && a.Size > 0 {
			return u.errorIn(f, "the Lowering makes two arguments overlap at byte %d of the kernarg segment", a.Offset)
		}
		end, k.KernargAlign = max(end, a.Offset+a.Size), max(k.KernargAlign, a.Align)
	}
	// One argument as large as them all gives the segment's size, and the hidden arguments' offset.
	if k.ArgStyle == abi.PrefixedArgs {
		end -= abi.PrefixSize
	}
	whole := abi.Kernel{Args: []abi.Arg{{Size: end}}}
	f.selection.HiddenOffset = whole.LayOutArgs(u.target)
	k.KernargSize = whole.KernargSize
	return nil
}
