package frame

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// DebuggerWaveOffset holds what a debugger adds to the scratch descriptor to reach the wave's memory. That is zero,
// since the prologue has added the wave's offset already. A kernel has no other use for the register, and calls keep it.
const DebuggerWaveOffset = mir.FramePointer

// storeIDs puts the workgroup's and the work-item's IDs at the start of scratch. It uses the VGPR after the inputs.
func (e *Emitter) storeIDs() {
	carrier := one(isa.VGPR(e.Inputs.VGPRs))
	for offset, first := range [...]abi.Preload{abi.WorkgroupIDX, abi.WorkItemIDX} {
		for axis := range 3 {
			r := e.Inputs.Of[first+abi.Preload(axis)]
			source := one([...]isa.Reg{abi.SGPR: isa.SGPR0, abi.VGPR: isa.VGPR0, abi.TTMP: isa.TTMP(0)}[r.File] + isa.Reg(r.Index))
			if r.Bits != 0 {
				e.long(isa.VBfeU32, carrier, source, isa.C(uint64(r.Shift)), isa.C(uint64(r.Bits)))
			} else {
				e.op(isa.VMovB32, carrier, source)
			}
			e.store(offset*abi.DebuggerItemIDs+dword*axis, carrier)
		}
	}
	e.op(isa.SMovB32, one(DebuggerWaveOffset), isa.C(0))
}
