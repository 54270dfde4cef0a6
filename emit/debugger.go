package emit

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

const (
	debuggerVGPRs = 4
	// prologueVGPRs are the three work-item IDs and the register through which they are stored.
	prologueVGPRs = 4
)

func (f *function) storesIDs() bool { return f.kernel != nil && f.kernel.Debugger.StoresIDs }

// prepareDebugger makes room in a kernel for what the debugger features ask.
func (u *unit) prepareDebugger(f *function) error {
	c := f.selection.Chip
	if f.kernel.Debugger.StoresIDs = c.Has(chip.DebuggerPrologue); f.storesIDs() {
		f.selection.Forced = f.selection.Forced.With(abi.WorkgroupIDX, abi.WorkgroupIDY, abi.WorkgroupIDZ,
			abi.WorkItemIDX, abi.WorkItemIDY, abi.WorkItemIDZ)
	}
	if c.Has(chip.DebuggerRegisters) {
		if f.limits.VGPRs = min(f.limits.VGPRs, chip.MaxArchVGPRs) - debuggerVGPRs; f.limits.VGPRs < prologueVGPRs {
			return u.errorIn(f, "amdgpu-num-vgpr leaves too few VGPRs beside the debugger's %d", debuggerVGPRs)
		}
	}
	return nil
}

// describeDebugger adds the debugger's registers to a kernel whose own are counted.
func (f *function) describeDebugger() {
	k, c := f.kernel, f.selection.Chip
	if k.Debugger.StoresIDs {
		k.Debugger.DescriptorSGPR = int(mir.ScratchDescriptor - isa.SGPR0)
		k.Debugger.WaveOffsetSGPR = int(frame.DebuggerWaveOffset - isa.SGPR0)
		k.SGPRs += max(k.Debugger.WaveOffsetSGPR+1-f.usage.SGPRs, 0)
		k.VGPRs = max(k.VGPRs, prologueVGPRs)
	}
	if c.Has(chip.DebuggerRegisters) {
		k.Debugger.FirstVGPR, k.Debugger.VGPRs = k.VGPRs, debuggerVGPRs
		k.VGPRs += debuggerVGPRs
	}
}
