package abi

import (
	"cmp"
	"encoding/binary"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// A Descriptor is the kernel descriptor, from which the hardware launches a kernel.
type Descriptor [64]byte

// preloadBits gives the bit that enables each preload in an SGPR.
var preloadBits = [...]kd.Field{
	ScratchDescriptor: kd.ScratchDescriptor, DispatchPtr: kd.DispatchPtr, QueuePtr: kd.QueuePtr,
	KernargPtr: kd.KernargPtr, DispatchID: kd.DispatchID, FlatScratchInit: kd.FlatScratchInit,
	PrivateSegmentSize: kd.PrivateSegmentSGPR, WorkgroupIDX: kd.WorkgroupIDX, WorkgroupIDY: kd.WorkgroupIDY,
	WorkgroupIDZ: kd.WorkgroupIDZ, WorkgroupInfo: kd.WorkgroupInfo, ScratchWaveOffset: kd.PrivateSegment,
}

// instPrefetchUnit is the unit, in bytes, of the code that is fetched before a wave starts.
const instPrefetchUnit = 128

// Descriptor encodes a kernel that Fit has completed for st. The entry offset is left zero, for the linker.
func (k *Kernel) Descriptor(st *amdgpu.GCNSubtarget) (Descriptor, error) {
	c := (*chip.GCN)(st)
	regs, err := k.PreloadRegisters(st)
	return k.encode(c, regs.UserSGPRs), err
}

func (k *Kernel) encode(c *chip.GCN, userSGPRs int) kd.Bytes {
	raw := kd.Defaults(c)
	d := &raw
	kd.GroupSegmentSize.Put(d, k.LDS)
	kd.PrivateSegmentSize.Put(d, k.Scratch)
	kd.KernargSize.Put(d, k.KernargSize)
	kd.DynamicStack.PutBool(d, k.DynamicStack)

	for p, bit := range preloadBits {
		bit.PutBool(d, k.Preloads.Has(Preload(p)))
	}
	for p := WorkItemIDY; p <= WorkItemIDZ; p++ {
		if k.Preloads.Has(p) {
			kd.WorkItemIDs.Put(d, int(p-WorkItemIDX))
		}
	}
	kd.UserSGPRCount.Put(d, userSGPRs)
	kd.KernargPreloadLength.Put(d, k.PreloadedKernarg.Length)
	kd.KernargPreloadOffset.Put(d, k.PreloadedKernarg.Offset)

	kd.PutRegisters(d, c, k.SGPRs, c.TotalVGPRs(k.VGPRs, k.AGPRs))
	if c.Has(chip.GFX90AInsts) {
		kd.PutAccumOffset(d, k.VGPRs)
	}

	// The hardware's bits say which denormals are kept.
	kd.DenormMode32.Put(d, int(k.Float.Denormals32^FlushDenormals))
	kd.DenormMode64.Put(d, int(k.Float.Denormals64^FlushDenormals))
	prefetch := alignUp(k.CodeSize, instPrefetchUnit) / instPrefetchUnit
	if c.Gen() >= chip.GFX12 {
		kd.InstPrefSize12.Put(d, min(prefetch, int(kd.InstPrefSize12.Max())))
		return raw
	}
	if c.Gen() == chip.GFX11 {
		kd.InstPrefSize11.Put(d, min(prefetch, int(kd.InstPrefSize11.Max())))
	}
	kd.IEEEMode.PutBool(d, k.Float.IEEE)
	kd.DX10Clamp.PutBool(d, k.Float.DX10Clamp)
	return raw
}

// DescriptorFields is what a Descriptor tells the hardware.
type DescriptorFields struct {
	LDS, Scratch, KernargSize int
	DynamicStack              bool
	EntryOffset               int64 // bytes from the descriptor to the first instruction

	Preloads         Preloads
	PreloadedKernarg DwordRange
	Registers        PreloadRegisters

	// SGPRs and VGPRs are rounded up to the encoding's units. SGPRs includes VCC and its like before gfx10.
	SGPRs, VGPRs int
	AccumOffset  int // where VGPRs and AGPRs share a file, the part of VGPRs that precedes the AGPRs; else 0

	WaveSize int
	WGPMode  bool
	Float    FloatMode

	Rsrc1, Rsrc2, Rsrc3 uint32 // the COMPUTE_PGM_RSRC registers, which hold the rarer settings too
}

// Decode returns the descriptor's fields as st reads them.
func (desc *Descriptor) Decode(st *amdgpu.GCNSubtarget) DescriptorFields {
	c, d := (*chip.GCN)(st), (*kd.Bytes)(desc)
	f := DescriptorFields{
		LDS:              kd.GroupSegmentSize.Get(d),
		Scratch:          kd.PrivateSegmentSize.Get(d),
		KernargSize:      kd.KernargSize.Get(d),
		DynamicStack:     kd.DynamicStack.IsSet(d),
		EntryOffset:      int64(binary.LittleEndian.Uint64(d[kd.EntryOffset:])),
		PreloadedKernarg: DwordRange{Offset: kd.KernargPreloadOffset.Get(d), Length: kd.KernargPreloadLength.Get(d)},
		WaveSize:         64,
		WGPMode:          kd.WGPMode.IsSet(d),
		Float: FloatMode{
			Denormals32: Denormals(kd.DenormMode32.Get(d)) ^ FlushDenormals,
			Denormals64: Denormals(kd.DenormMode64.Get(d)) ^ FlushDenormals,
			IEEE:        c.Gen() < chip.GFX12 && kd.IEEEMode.IsSet(d),
			DX10Clamp:   c.Gen() < chip.GFX12 && kd.DX10Clamp.IsSet(d),
		},
		Rsrc1: uint32(kd.Rsrc1.Get(d)),
		Rsrc2: uint32(kd.Rsrc2.Get(d)),
		Rsrc3: uint32(kd.Rsrc3.Get(d)),
	}
	if c.Gen() >= chip.GFX10 && kd.Wave32.IsSet(d) {
		f.WaveSize = 32
	}
	for p, bit := range preloadBits {
		if bit.IsSet(d) {
			f.Preloads = f.Preloads.With(Preload(p))
		}
	}
	f.Preloads = f.Preloads.With(min(WorkItemIDX+Preload(kd.WorkItemIDs.Get(d)), WorkItemIDZ)).withImplied()
	f.Registers = placePreloads(c, f.Preloads, f.PreloadedKernarg.Length, kd.UserSGPRCount.Get(d))
	f.SGPRs, f.VGPRs = kd.Registers(d, c)
	if c.Has(chip.GFX90AInsts) {
		f.AccumOffset = kd.FirstAGPR(d)
	}
	return f
}

// ReadDescriptor completes a kernel that was read from metadata with what only its descriptor holds. Where the two
// disagree, the descriptor wins, as it does on the hardware.
func (k *Kernel) ReadDescriptor(st *amdgpu.GCNSubtarget, d *Descriptor) {
	f := d.Decode(st)
	k.LDS, k.Scratch, k.DynamicStack = f.LDS, f.Scratch, f.DynamicStack
	k.Preloads, k.PreloadedKernarg = f.Preloads, f.PreloadedKernarg
	k.WaveSize, k.WGPMode, k.Float = f.WaveSize, f.WGPMode, f.Float
	k.KernargSize = max(k.KernargSize, f.KernargSize)
	k.MaxGroupSize, k.SGPRs, k.VGPRs = cmp.Or(k.MaxGroupSize, chip.MaxGroupSize), cmp.Or(k.SGPRs, f.SGPRs), cmp.Or(k.VGPRs, f.VGPRs)
	c := (*chip.GCN)(st).WithWaveSize(f.WaveSize).WithWGPMode(f.WGPMode)
	k.setOccupancy((*amdgpu.GCNSubtarget)(c))
}
