package emit

import (
	"math/bits"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
)

// preloadArguments has the leading inreg arguments arrive in SGPRs, as many as are sure to fit.
func (u *unit) preloadArguments(f *function) {
	c := f.selection.Chip
	if u.r600 != nil || !c.Has(chip.KernargPreload) || u.target.OS() != amdgpu.AMDHSA || u.Version < abi.V4 {
		return
	}
	room := 4*chip.MaxUserSGPRs - abi.KernargPtr.Size()
	if !c.Has(chip.ArchitectedFlatScratch) { // whether it needs scratch is known only after allocation
		room -= abi.ScratchDescriptor.Size() + abi.FlatScratchInit.Size()
	}
	const pointerSize = 8
	room -= pointerSize * bits.OnesCount16(uint16(f.plan.Inputs&(opt.DispatchPtr|opt.QueuePtr|opt.DispatchID)))
	for i, p := range f.global.Func.Params {
		end := f.kernel.Args[i].Offset + f.kernel.Args[i].Size
		if p.Flags&ssa.InReg == 0 || p.Flags&ssa.ByRef != 0 || end > room {
			break
		}
		f.kernel.PreloadedKernarg.Length = (end + 3) / 4
	}
	if f.selection.PreloadedArgs = f.kernel.PreloadedKernarg.Length; f.selection.PreloadedArgs > 0 {
		f.selection.Forced = f.selection.Forced.With(abi.KernargPtr)
	}
}

// preloadStub returns the code that comes before a kernel with preloaded
// arguments. Firmware that preloads starts 256 bytes in; older firmware starts
// here, so this loads the same registers.
func (f *function) preloadStub() ([]byte, error) {
	const stubSize = 256
	if f.selection.PreloadedArgs == 0 {
		return nil, nil
	}
	k := abi.Kernel{Preloads: f.usage.Preloads, PreloadedKernarg: f.kernel.PreloadedKernarg}
	regs, err := k.PreloadRegisters((*amdgpu.GCNSubtarget)(f.selection.Chip))
	set, stub := isa.For(f.selection.Chip), make([]byte, 0, stubSize)
	add := func(in isa.Inst) {
		if err == nil {
			stub, err = set.Append(stub, &in)
		}
	}
	for i := range k.PreloadedKernarg.Length {
		add(isa.Inst{
			Op: isa.SLoadDword, Imm: int32(4 * i), Dst: [2]isa.Operand{isa.R(isa.SGPR(int(regs.Kernarg.Index)+i), 1)},
			Src: [4]isa.Operand{isa.R(isa.SGPR(int(regs.Of[abi.KernargPtr].Index)), 2)},
		})
	}
	add(isa.Inst{Op: isa.SWaitcnt})
	add(isa.Inst{Op: isa.SBranch, Imm: int32(stubSize-len(stub))/4 - 1})
	for err == nil && len(stub) < stubSize {
		add(isa.Inst{Op: isa.SNop})
	}
	return stub, err
}
