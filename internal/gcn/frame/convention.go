// Package frame lays out a function's stack and writes the code around its body: a kernel's scratch set-up, and a callable
// function's prologue and epilogue. The convention is LLVM 22's, so that objects of both compilers link.
package frame

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// ReturnAddress is the SGPR pair in which a call leaves the address to return to.
const ReturnAddress = isa.SGPR0 + 30

const (
	stackAlign = 16
	dword      = 4
)

// KeptByCalls returns the registers that all of f's calls preserve.
func KeptByCalls(f *mir.Func, c *chip.GCN) regset.Set {
	s := CalleeSaved(c, f.Frame.CallsGfx)
	if f.Frame.CallsGfx && f.Frame.CallsC {
		other := CalleeSaved(c, false)
		s.SetFile(isa.SGPR0, s.File(isa.SGPR0).And(other.File(isa.SGPR0)))
	}
	if n := f.Frame.CalleeSGPRs; n > 0 && n < isa.NumSGPRs {
		s.AddRun(isa.SGPR(n), isa.NumSGPRs-n)
	}
	if n := f.Frame.CalleeVGPRs; n > 0 && n < isa.NumVGPRs {
		s.AddRun(isa.VGPR(n), isa.NumVGPRs-n)
	}
	return s
}

// CalleeSaved returns the registers that a function of the C or the amdgpu_gfx convention preserves. Of the other vector
// registers it preserves the inactive lanes.
func CalleeSaved(c *chip.GCN, gfx bool) (s regset.Set) {
	if gfx {
		s.AddRun(isa.SGPR(4), 31)
		s.AddRun(isa.SGPR(64), 32)
	} else {
		s.AddRun(ReturnAddress, 10)
		for r := 48; r < 96; r += 16 {
			s.AddRun(isa.SGPR(r), 8)
		}
	}
	s.AddRun(isa.SGPR(96), isa.NumSGPRs-96)
	s.SetFile(isa.VGPR0, regset.Repeat(0xff00ff00ff00ff00).Without(regset.Below(40)))
	if c.Has(chip.GFX90AInsts) {
		s.SetFile(isa.AGPR0, regset.Below(isa.NumAGPRs).Without(regset.Below(32)))
	}
	return s
}

// HasStack reports whether f itself needs private memory, whatever it spills.
func HasStack(f *mir.Func) bool {
	fr := &f.Frame
	return !f.Kernel || fr.Scratch || fr.Size > 0 || fr.Calls || fr.Dynamic
}

// Reserved returns the registers that hold no values of f. scratch says that it has private memory.
func Reserved(f *mir.Func, c *chip.GCN, scratch bool) (s regset.Set) {
	if scratch && !c.Has(chip.FlatScratch) {
		s.AddRun(mir.ScratchDescriptor, 4)
	}
	s.AddRun(f.WholeWave.Reg, int(f.WholeWave.Size))
	if !f.Kernel || f.Frame.Calls {
		s.AddRun(ReturnAddress, 2)
	}
	if !f.Kernel || f.Frame.Calls || f.Frame.Dynamic {
		s.Add(mir.StackPointer)
	}
	if f.Frame.StoresIDs {
		s.Add(DebuggerWaveOffset)
	}
	if !f.Kernel {
		s.Add(mir.FramePointer)
		s.Add(mir.ArgPointer)
	}
	return s
}

func alignUp(n, to int) int { return (n + to - 1) / to * to }
