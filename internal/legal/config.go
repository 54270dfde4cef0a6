package legal

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Config is what the pass needs to know beyond a function's code.
type Config struct {
	Caps   Caps
	Module *ssa.Module
	Layout *layout.Layout
	Func   *ssa.Func // for its signature and attributes; its Body is not read

	// ArgOffsets holds, for a kernel, the place of each parameter in the kernarg segment.
	ArgOffsets []uint32
	Shader     ShaderInputs
	// LDSAddress places a variable of the local or region space. It reports false if it cannot.
	LDSAddress func(ssa.Symbol) (addr uint32, ok bool)
	LDSSize    uint32
}

// Caps is what a chip has, as far as it steers an expansion.
type Caps struct {
	WaveSize int
	// GridPrefix says that the grid's shape precedes this kernel's arguments.
	GridPrefix bool
	// FrameStart is the bytes at the start of this function's stack frame that are not its own.
	FrameStart uint32

	Half        bool // f16 arithmetic
	Packed      bool // arithmetic on pairs of 16-bit lanes
	Perm        bool
	UnsignedSat bool // saturating sums of i32
	SignedSat   bool

	Mad          bool // FMad of f32
	FastFMA      bool // FMA of f32 beats a product and a sum
	FMABeatsMad  bool
	RoundF64     bool // Floor, Ceil, FTrunc and RoundEven of f64
	RsqClamp     bool
	ToBFloat     bool // an instruction rounds two f32 to bfloat
	MinMaxQuiets bool // MinNum and MaxNum pass over a signalling NaN
	ReducedTrig  bool // HWSin and HWCos take only a few turns
	DivScaleBug  bool // the flag of an f64 DivScale is unusable
	FrexpBug     bool // FrexpMant and FrexpExp are wrong for infinities and NaNs

	Global, Flat, Local, Private Memory
	// BufferAtomics stands for Global.Atomics in a buffer.
	BufferAtomics Atomics
	// NarrowFlatStack says that a flat access to the stack moves one dword at most.
	NarrowFlatStack bool
	// RemoteAtomics says that below system scope every atomic works on any memory.
	RemoteAtomics bool
	// AtomicDenormals says that an atomic f32 sum outside LDS keeps denormals.
	AtomicDenormals bool
	// StackDescriptor says that s0 to s3 describe the stack, and so carry no arguments.
	StackDescriptor bool

	// BasicFloats says that there is only f32, flushed, with no Ldexp, Frexp,
	// IsFPClass or steps of division. Quotients and roots are then approximate.
	BasicFloats bool
	NoFMA       bool
	// BasicAtomics says that atomics have 32 bits at most, and work on all memory.
	BasicAtomics bool
	// NoCalls says that every function starts as a kernel or a shader does, and returns nothing.
	NoCalls bool
	// ConstantBuffers says that the address spaces from DirectParamSpace on are those of R600.
	ConstantBuffers bool
}

// Memory is what the instructions for an address space can do.
type Memory struct {
	MaxBytes  int  // of one access; 0 if the chip lacks the space
	Triples   bool // an access of 12 bytes exists
	Unaligned bool // an access needs no alignment, unless Natural asks for it
	Natural   bool // an access of several dwords must be aligned to its size
	Paired    bool // or to half of its size
	Offsets   bool // instructions have a field for a constant offset
	Atomics   Atomics
}

// Atomics is a set of the atomic operations that only some chips have.
type Atomics uint16

// The atomic operations. The Blind ones give no result, and the subtractions are of i32.
const (
	AddF32 Atomics = 1 << iota
	AddF32Blind
	AddV2F16
	AddV2F16Blind
	AddF64
	MinMaxF32
	MinMaxF64
	AddV2BF16
	SubCond
	SubSat
)

// CapsOf returns the capabilities of a GCN chip.
func CapsOf(c *chip.GCN) Caps {
	caps := Caps{
		WaveSize:        c.WaveSize(),
		Half:            c.Has(chip.Insts16),
		Packed:          c.Has(chip.VOP3P),
		Perm:            c.Has(chip.GFX8Insts),
		UnsignedSat:     c.Has(chip.IntClamp),
		SignedSat:       c.Has(chip.AddNoCarry),
		Mad:             c.Has(chip.MadMacF32),
		FastFMA:         c.Has(chip.FastFMA32) || c.Has(chip.DLInsts),
		FMABeatsMad:     c.Has(chip.FastFMA32) && c.Has(chip.DLInsts),
		RoundF64:        c.Has(chip.CIInsts),
		RsqClamp:        !c.Has(chip.GFX8Insts),
		ToBFloat:        c.Has(chip.BF16Conversion),
		MinMaxQuiets:    c.Has(chip.GFX12Insts),
		ReducedTrig:     c.Has(chip.TrigReducedRange),
		DivScaleBug:     c.Gen() == chip.GFX6,
		FrexpBug:        c.Gen() == chip.GFX6,
		NarrowFlatStack: !c.Has(chip.GFX9Insts),
		RemoteAtomics:   c.Has(chip.AgentScopeRemoteAtomics),
		AtomicDenormals: c.Has(chip.AtomicFAddDenormals),
		StackDescriptor: !c.Has(chip.FlatScratch),
	}
	caps.setMemory(c)
	return caps
}

func (caps *Caps) setMemory(c *chip.GCN) {
	unaligned := func(f chip.Feature) bool { return c.Has(f) && c.Has(chip.UnalignedAccessMode) }
	with := func(f chip.Feature, set Atomics) Atomics {
		if c.Has(f) {
			return set
		}
		return 0
	}
	gfx7, subtractions := c.Has(chip.CIInsts), with(chip.GFX12Insts, SubCond|SubSat)
	caps.Global = Memory{
		MaxBytes: 16, Triples: gfx7, Unaligned: unaligned(chip.UnalignedBufferAccess),
		Offsets: c.Has(chip.FlatGlobalInsts) || !c.Has(chip.FlatForGlobal),
		Atomics: with(chip.AtomicFAddReturn, AddF32) | with(chip.AtomicFAddNoReturn, AddF32Blind) |
			with(chip.AtomicPkAddF16, AddV2F16) | with(chip.AtomicPkAddF16NoReturn, AddV2F16Blind) |
			with(chip.AtomicFAddF64, AddF64) | with(chip.GFX10BEncoding, SubSat) | subtractions |
			with(chip.AtomicFMinMaxGlobalF32, MinMaxF32) | with(chip.AtomicFMinMaxGlobalF64, MinMaxF64),
	}
	caps.BufferAtomics = caps.Global.Atomics | with(chip.AtomicPkAddBF16Buffer, AddV2BF16)
	caps.Global.Atomics |= with(chip.AtomicPkAddBF16Global, AddV2BF16)
	caps.Private = Memory{MaxBytes: 4, Unaligned: unaligned(chip.UnalignedScratchAccess), Offsets: true}
	if c.Has(chip.FlatScratch) {
		caps.Private.MaxBytes, caps.Private.Triples = 16, true
	}
	caps.Local = Memory{
		MaxBytes: 8, Natural: true, Paired: gfx7, Unaligned: unaligned(chip.UnalignedDSAccess), Offsets: true,
		Atomics: MinMaxF32 | MinMaxF64 | with(chip.GFX8Insts, AddF32) | with(chip.GFX90AInsts, AddF64) |
			with(chip.AtomicPkAdd16DS, AddV2F16|AddV2BF16) | subtractions,
	}
	if c.Has(chip.DS128) {
		caps.Local.MaxBytes, caps.Local.Triples = 16, true
	}
	if c.Has(chip.FlatAddressSpace) {
		caps.Flat = Memory{
			MaxBytes: 16, Triples: true, Unaligned: caps.Global.Unaligned && caps.Private.Unaligned,
			Natural: c.Has(chip.LDSMisalignedBug) && c.WGPMode(), Offsets: c.Has(chip.FlatOffsets),
			Atomics: with(chip.AtomicFAddFlat, AddF32) | with(chip.AtomicPkAdd16Flat, AddV2F16|AddV2BF16) |
				with(chip.AtomicFAddF64, AddF64) | subtractions |
				with(chip.AtomicFMinMaxFlatF32, MinMaxF32) | with(chip.AtomicFMinMaxFlatF64, MinMaxF64),
		}
	}
}
