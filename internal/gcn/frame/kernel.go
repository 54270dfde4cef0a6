package frame

import (
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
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
	moved   int // SGPRs that the prologue moves up, to make room for a descriptor that it builds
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
		preloaded := f.Frame.ScratchFrom == mir.ScratchPreloaded
		if !c.Has(chip.FlatScratch) && preloaded {
			k.Preloads = k.Preloads.With(abi.ScratchDescriptor)
		}
		in.FlatScratch = c.Has(chip.FlatScratch) || c.Has(chip.FlatAddressSpace) && (f.Frame.Flat || f.Frame.Calls)
		if !preloaded && c.Gen() < chip.GFX9 {
			in.FlatScratch = false // without the queue, no flat address of private memory can be formed
		}
		if in.FlatScratch && !c.Has(chip.ArchitectedFlatScratch) && (preloaded || c.Has(chip.FlatScratch)) {
			k.Preloads = k.Preloads.With(abi.FlatScratchInit)
		}
	}
	var err error
	in.Preloads = k.Preloads
	if f.Shader.Conv.IsShader() {
		in.placeShader(&f.Shader, c)
	} else {
		in.PreloadRegisters, err = k.PreloadRegisters((*amdgpu.GCNSubtarget)(c))
	}
	if scratch && !c.Has(chip.FlatScratch) && f.Frame.ScratchFrom != mir.ScratchPreloaded {
		in.makeRoomForDescriptor()
	}
	return in, err
}

// placeShader finds a shader's wave offset, which follows its inputs but in the stages that gfx9 merged.
func (in *Inputs) placeShader(s *mir.Shader, c *chip.GCN) {
	const inMergedStage = 5
	in.SGPRs, in.VGPRs = s.InputSGPRs, s.InputVGPRs
	if !in.scratch || c.Has(chip.ArchitectedFlatScratch) {
		return
	}
	at := s.InputSGPRs
	if c.Gen() >= chip.GFX9 && (s.Conv == ssa.GeometryShader || s.Conv == ssa.HullShader) {
		at = inMergedStage
	}
	in.Of[abi.ScratchWaveOffset], in.SGPRs = abi.Register{File: abi.SGPR, Index: uint8(at), Count: 1}, max(in.SGPRs, at+1)
}

// Moved returns where an input that arrives in r is once the prologue has run.
func (in *Inputs) Moved(r isa.Reg) isa.Reg {
	if in.moved > 0 && r.IsSGPR() {
		return r + descriptorSGPRs
	}
	return r
}

const descriptorSGPRs = 4

// makeRoomForDescriptor reports every SGPR input where it will be once the prologue has moved it.
func (in *Inputs) makeRoomForDescriptor() {
	for i := range in.Of {
		if in.Of[i].File == abi.SGPR {
			in.Of[i].Index += descriptorSGPRs
		}
	}
	in.Kernarg.Index += descriptorSGPRs
	in.moved = in.SGPRs
	in.SGPRs += descriptorSGPRs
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
	if in.moved > 0 {
		e.fetchScratchAddress()
	}
	waveOffset := one(isa.SGPR(int(in.Of[abi.ScratchWaveOffset].Index)))
	if in.FlatScratch && !e.chip.Has(chip.ArchitectedFlatScratch) {
		init := isa.SGPR(int(in.Of[abi.FlatScratchInit].Index))
		if in.moved > 0 { // the descriptor's address serves, in place of its last two words
			init = mir.ScratchDescriptor + 2
			e.op(isa.SMovB32, one(init), one(mir.ScratchDescriptor))
			e.op(isa.SAndB32, one(init+1), one(mir.ScratchDescriptor+1), isa.C(0xffff))
		}
		e.initFlatScratch(init, waveOffset)
	}
	if in.moved > 0 {
		e.op(isa.SMovB32, one(mir.ScratchDescriptor+2), isa.C(1<<32-1)) // no bound
		e.op(isa.SMovB32, one(mir.ScratchDescriptor+3), isa.C(scratchFormat(e.chip)))
	}
	if !e.chip.Has(chip.FlatScratch) {
		e.add64(mir.ScratchDescriptor, mir.ScratchDescriptor, waveOffset)
	}
	if fr := &e.f.Frame; fr.Calls || fr.Dynamic {
		e.Move(mir.StackPointer, e.scaled(e.size))
	}
	if e.f.Frame.StoresIDs {
		e.storeIDs()
	}
}

// fetchScratchAddress moves the inputs out of the way, and fills the first two words of the descriptor.
func (e *Emitter) fetchScratchAddress() {
	const first = mir.ScratchDescriptor
	n := e.Inputs.moved
	if n%2 != 0 {
		n--
		e.op(isa.SMovB32, one(isa.SGPR(n+descriptorSGPRs)), one(isa.SGPR(n)))
	}
	for n -= 2; n >= 0; n -= 2 {
		e.op(isa.SMovB64, isa.R(isa.SGPR(n+descriptorSGPRs), 2), isa.R(isa.SGPR(n), 2))
	}
	switch e.f.Frame.ScratchFrom {
	case mir.ScratchRelocated:
		e.Insts = append(e.Insts, code.ScratchWord(first, code.ScratchWord0), code.ScratchWord(first+1, code.ScratchWord1))
	case mir.ScratchPointer:
		e.op(isa.SLoadDwordx2, isa.R(first, 2), isa.R(first+descriptorSGPRs, 2))
	}
}

// scratchFormat returns the descriptor's last word, which interleaves the lanes' dwords.
func scratchFormat(c *chip.GCN) uint64 {
	const (
		dataFormat    = 0xf << 12 // from gfx8 on, with lane IDs added, these bits would extend the stride
		fourBytes     = 1 << 19
		stride32      = 2 << 21
		stride64      = 3 << 21
		addLaneID     = 1 << 23
		gfx10RawFloat = 22<<12 | 1<<24 | 3<<28
	)
	word := uint64(addLaneID | stride64)
	if c.WaveSize() == 32 {
		word = addLaneID | stride32
	}
	switch {
	case c.Gen() <= chip.GFX7:
		return word | fourBytes | dataFormat
	case c.Gen() == chip.GFX8:
		return word | fourBytes
	case c.Gen() == chip.GFX9:
		return word
	}
	return word | gfx10RawFloat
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
