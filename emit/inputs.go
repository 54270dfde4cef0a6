package emit

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isel"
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
	if u.Lowering == nil {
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
	if _, err := (&abi.Kernel{Name: k.Name, Preloads: f.selection.Forced}).PreloadRegisters((*amdgpu.GCNSubtarget)(f.selection.Chip)); err != nil {
		return u.errorIn(f, "the Lowering forces preloads that cannot be had: %v", err)
	}
	return u.resizeKernarg(f)
}

func fitsKernarg(offset, size, align int) bool {
	return offset >= 0 && offset <= abi.MaxKernargSize-size && offset%align == 0
}

func isWorkItemID(p abi.Preload) bool { return p >= abi.WorkItemIDX && p <= abi.WorkItemIDZ }

func (u *unit) checkInput(f *function, p abi.Preload) error {
	at := f.selection.Inputs[p]
	// A callee reads the workgroup IDs of such a chip from the hardware's own registers.
	architected := p >= abi.WorkgroupIDX && p <= abi.WorkgroupIDZ && f.selection.Chip.Has(chip.ArchitectedSGPRs) &&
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
	for _, a := range slices.SortedFunc(slices.Values(k.Args), func(a, b abi.Arg) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if a.Offset < end && a.Size > 0 {
			return u.errorIn(f, "the Lowering makes two arguments overlap at byte %d of the kernarg segment", a.Offset)
		}
		end, k.KernargAlign = max(end, a.Offset+a.Size), max(k.KernargAlign, a.Align)
	}
	// One argument as large as them all gives the segment's size, and the hidden arguments' offset.
	whole := abi.Kernel{Args: []abi.Arg{{Size: end}}}
	f.selection.HiddenOffset = whole.LayOutArgs(u.target)
	k.KernargSize = whole.KernargSize
	return nil
}
