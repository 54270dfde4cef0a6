package frame

import (
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// KernargDwords stands in Func.Preloads for the part of the kernarg segment that arrives in SGPRs.
const KernargDwords = abi.NumPreloads

// The hardware registers that hold FLAT_SCRATCH on gfx10.
const (
	hwregFlatScratchLo = 20
	hwregFlatScratchHi = 21
)

// Inputs is the state in which a kernel starts.
type Inputs struct {
	abi.PreloadRegisters
	Preloads    abi.Preloads
	FlatScratch bool // FLAT_SCRATCH points to the wave's private memory

	scratch bool
}

// PlaceInputs finds the registers of a kernel's preloads: those that it uses, those in forced, and those that private
// memory needs if scratch says that it has some.
func PlaceInputs(f *mir.Func, c *chip.GCN, forced abi.Preloads, scratch bool) (Inputs, error) {
	in := Inputs{scratch: scratch}
	k := abi.Kernel{Preloads: forced}
	for _, p := range f.Preloads {
		if p.Preload == KernargDwords {
			k.PreloadedKernarg.Length = int(p.Value.Size)
		} else {
			k.Preloads = k.Preloads.With(p.Preload)
		}
	}
	if scratch {
		k.Preloads = k.Preloads.With(abi.ScratchWaveOffset)
		if !c.Has(chip.FlatScratch) {
			k.Preloads = k.Preloads.With(abi.ScratchDescriptor)
		}
		in.FlatScratch = c.Has(chip.FlatScratch) || c.Has(chip.FlatAddressSpace) && (f.Frame.Flat || f.Frame.Calls)
		if in.FlatScratch && !c.Has(chip.ArchitectedFlatScratch) {
			k.Preloads = k.Preloads.With(abi.FlatScratchInit)
		}
	}
	var err error
	in.Preloads = k.Preloads
	in.PreloadRegisters, err = k.PreloadRegisters((*amdgpu.GCNSubtarget)(c))
	return in, err
}

// Register returns the first register in which p arrives.
func (in *Inputs) Register(p abi.Preload) (isa.Reg, error) {
	r := in.Kernarg
	if p != KernargDwords {
		r = in.Of[p]
	}
	switch r.File {
	case abi.SGPR:
		return isa.SGPR(int(r.Index)), nil
	case abi.VGPR:
		return isa.VGPR(int(r.Index)), nil
	}
	return 0, fmt.Errorf("the preload %v arrives in no SGPR or VGPR", p)
}

// kernelPrologue points the scratch descriptor and FLAT_SCRATCH at the wave's part of the queue's scratch memory.
func (e *Emitter) kernelPrologue() {
	in := &e.Inputs
	if !in.scratch {
		return
	}
	waveOffset := one(isa.SGPR(int(in.Of[abi.ScratchWaveOffset].Index)))
	if in.FlatScratch && !e.chip.Has(chip.ArchitectedFlatScratch) {
		e.initFlatScratch(isa.SGPR(int(in.Of[abi.FlatScratchInit].Index)), waveOffset)
	}
	if !e.chip.Has(chip.FlatScratch) {
		e.add64(mir.ScratchDescriptor, mir.ScratchDescriptor, waveOffset)
	}
	if fr := &e.f.Frame; fr.Calls || fr.Dynamic {
		e.Move(mir.StackPointer, e.scaled(e.size))
	}
}

func (e *Emitter) initFlatScratch(init isa.Reg, waveOffset isa.Operand) {
	switch gen := e.chip.Gen(); {
	case gen < chip.GFX9:
		// The low half is the size for one lane, and the high half the wave's offset in units of 256 bytes.
		hi := one(isa.FlatScratchHi)
		e.op(isa.SAddU32, hi, one(init), waveOffset)
		e.op(isa.SLshrB32, hi, hi, isa.C(8))
		e.op(isa.SMovB32, one(isa.FlatScratch), one(init+1))
	case gen == chip.GFX9:
		e.add64(isa.FlatScratch, init, waveOffset)
	default:
		e.add64(init, init, waveOffset)
		e.op(isa.SSetregB32, isa.Operand{}, one(init)).Imm = isa.Hwreg(hwregFlatScratchLo, 0, 32)
		e.op(isa.SSetregB32, isa.Operand{}, one(init+1)).Imm = isa.Hwreg(hwregFlatScratchHi, 0, 32)
	}
}

func (e *Emitter) add64(dst, src isa.Reg, addend isa.Operand) {
	e.op(isa.SAddU32, one(dst), one(src), addend)
	e.op(isa.SAddcU32, one(dst+1), one(src+1), isa.C(0))
}
