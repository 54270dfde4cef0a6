// Package abi describes the contract between a kernel and the runtime that launches it: where its arguments lie, what
// the hardware preloads into its registers, its descriptor and its metadata.
package abi

import (
	"fmt"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// A Version is a version of the HSA code object format.
type Version uint8

// The code object versions that can be written.
const (
	V2 Version = 2 // of ROCm 1 and 2, for gfx6 to gfx9
	V4 Version = 4
	V5 Version = 5
	V6 Version = 6
)

// DefaultVersion returns V5, or V6 for a generic processor, which no earlier version can name.
func DefaultVersion(t *amdgpu.Target) Version {
	if st, ok := t.Subtarget().(*amdgpu.GCNSubtarget); ok && (*chip.GCN)(st).Has(chip.RequiresCOV6) {
		return V6
	}
	return V5
}

// A Kernel describes a compiled kernel: what a launch must give it, and what it takes of the hardware.
type Kernel struct {
	Name string

	Args         []Arg // the explicit arguments in order, then the hidden ones
	KernargSize  int   // bytes
	KernargAlign int
	ArgStyle     ArgStyle
	// ArgsUnknown says that the kernel was read from an object that does not list its arguments. Prepare then lays out
	// the values that it is given.
	ArgsUnknown bool

	Preloads         Preloads
	PreloadedKernarg DwordRange // the part of the kernarg segment that arrives in user SGPRs

	SGPRs        int  // for each wave, with VCC, FLAT_SCRATCH and XNACK_MASK where they take SGPRs
	VGPRs        int  // for each lane, without the AGPRs
	AGPRs        int  // for each lane
	LDS          int  // bytes for each workgroup, without what a launch adds
	Scratch      int  // bytes for each work-item
	DynamicStack bool // the kernel may need more scratch, for recursion or dynamic allocas
	SGPRSpills   int  // 32-bit registers
	VGPRSpills   int
	CodeSize     int // bytes
	Occupancy    int // waves that a SIMD holds at a time, in workgroups of MaxGroupSize

	// MemoryBound says that most instructions access memory, and WaveLimited that the accesses are so scattered that a
	// runtime may do better with fewer waves. Neither is stored in the object.
	MemoryBound, WaveLimited bool

	WaveSize int
	WGPMode  bool // a workgroup may spread over both CUs of a workgroup processor
	Float    FloatMode

	MaxGroupSize      int    // work-items
	RequiredGroupSize [3]int // all zero if any size will do
	MaxGroups         [3]int // workgroups in each dimension of the grid; zero for no limit
	UniformGroups     bool   // the code assumes that the grid is a whole number of workgroups

	Source   Source
	Debugger Debugger
}

// Debugger tells a debugger what the kernel has set aside for it. Only a Header holds it.
type Debugger struct {
	// With "+amdgpu-debugger-emit-prologue", each work-item's scratch starts with its workgroup's ID in x, y and z, and
	// has its own at DebuggerItemIDs. These SGPRs then hold the scratch descriptor and the offset to add to it.
	StoresIDs                      bool
	DescriptorSGPR, WaveOffsetSGPR int

	// With "+amdgpu-debugger-reserve-regs", the kernel owns these VGPRs but never touches them.
	FirstVGPR, VGPRs int
}

// The scratch that the debugger's prologue fills, in bytes.
const (
	DebuggerItemIDs = 16
	DebuggerScratch = 32
)

// Source is what a kernel's source language tells the runtime. It has no bearing on the code.
type Source struct {
	Language        string // such as "OpenCL C"
	LanguageVersion [2]int
	GroupSizeHint   [3]int
	VecTypeHint     string
	EnqueueSymbol   string // the variable in which the runtime stores the kernel's handle
	Kind            string // "init" or "fini" for a kernel that runs on loading or unloading
}

// A DwordRange is a run of 32-bit words.
type DwordRange struct{ Offset, Length int }

// Denormals says which denormal floats are replaced by zero.
type Denormals uint8

// The ways to treat denormals.
const (
	KeepDenormals Denormals = iota
	FlushInputs
	FlushOutputs
	FlushDenormals
)

// A FloatMode is the floating-point mode in which a wave starts. Results round to nearest even.
type FloatMode struct {
	Denormals32 Denormals
	Denormals64 Denormals // for half precision too
	IEEE        bool      // signalling NaNs are made quiet; gfx12 has no such switch
	DX10Clamp   bool      // clamping turns NaN into zero; gfx12 has no such switch
}

// A KernelError reports a kernel that the hardware cannot run as described, or a launch that does not suit a kernel.
type KernelError struct {
	Kernel string
	Reason string
}

func (e *KernelError) Error() string { return fmt.Sprintf("kernel %q: %s", e.Kernel, e.Reason) }

func (k *Kernel) errorf(format string, args ...any) error {
	return &KernelError{Kernel: k.Name, Reason: fmt.Sprintf(format, args...)}
}

// assumedStack is the scratch that a kernel with a dynamic stack gets before code object v5, whose runtimes add none.
const assumedStack = 16 << 10

// Fit completes a description for a processor. It adds the preloads and registers that the hardware forces on every
// kernel, sets WaveSize, WGPMode and Occupancy, and returns a *KernelError if the kernel exceeds a limit.
func (k *Kernel) Fit(st *amdgpu.GCNSubtarget, v Version) error {
	c := (*chip.GCN)(st)
	k.WaveSize, k.WGPMode = c.WaveSize(), c.WGPMode()
	if c.Gen() >= chip.GFX12 {
		k.Float.IEEE, k.Float.DX10Clamp = false, false
	}
	if k.MaxGroupSize == 0 {
		k.MaxGroupSize = chip.MaxGroupSize
	}
	k.KernargAlign = max(k.KernargAlign, minKernargAlign)
	if k.DynamicStack && v < V5 {
		k.Scratch, k.DynamicStack = k.Scratch+assumedStack, v == V2
	}
	if k.Scratch > 0 || k.DynamicStack {
		k.Preloads = k.Preloads.With(ScratchWaveOffset)
	}
	k.Preloads = k.Preloads.withImplied()
	regs, err := k.PreloadRegisters(st)
	if err != nil {
		return err
	}
	k.SGPRs = max(k.SGPRs, regs.SGPRs+c.ExtraSGPRs(false, k.Preloads.Has(FlatScratchInit)))
	k.VGPRs = max(k.VGPRs, regs.VGPRs)
	if err := k.checkLimits(c); err != nil {
		return err
	}
	if c.Has(chip.SGPRInitBug) {
		k.SGPRs = chip.InitBugSGPRs
	}
	k.setOccupancy(st)
	return nil
}

func (k *Kernel) setOccupancy(st *amdgpu.GCNSubtarget) {
	k.Occupancy = st.Occupancy(amdgpu.Usage{
		SGPRs: k.SGPRs, VGPRs: k.VGPRs, AGPRs: k.AGPRs, LDS: k.LDS, GroupSize: k.MaxGroupSize,
	})
}

func (k *Kernel) checkLimits(c *chip.GCN) error {
	extra, agprs := c.ExtraSGPRs(true, c.Has(chip.FlatAddressSpace)), 0
	if c.Has(chip.MAI) {
		agprs = chip.MaxArchVGPRs
	}
	for _, limit := range [...]struct {
		what       string
		have, most int
	}{
		{"bytes of LDS", k.LDS, c.MaxLDS()},
		{"bytes of scratch for each work-item", k.Scratch, c.MaxScratch()},
		{"work-items in a workgroup", k.MaxGroupSize, chip.MaxGroupSize},
		{"bytes of arguments", k.KernargSize, MaxKernargSize},
		{"SGPRs", k.SGPRs, c.MaxSGPRs(1, extra) + extra},
		{"VGPRs", k.VGPRs, chip.MaxArchVGPRs},
		{"AGPRs", k.AGPRs, agprs},
	} {
		if limit.have < 0 || limit.have > limit.most {
			return k.errorf("it needs %d %s, and %s allows %d", limit.have, limit.what, c.Name(), limit.most)
		}
	}
	return nil
}
