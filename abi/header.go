package abi

import (
	"encoding/binary"
	"math/bits"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// A Header is an amd_kernel_code_t: under mesa3d and in code object v2 it precedes a kernel's code, in place of a
// descriptor.
type Header [256]byte

// Header encodes a kernel that Fit has completed for st.
func (k *Kernel) Header(st *amdgpu.GCNSubtarget) (Header, error) {
	c := (*chip.GCN)(st)
	d, err := k.Descriptor(st)
	if k.ArgStyle != HSAArgs {
		k.putLDSBlocks(c, (*kd.Bytes)(&d))
	}
	h := kd.DefaultHeader(c)
	copy(h[kd.SharedStart:kd.SharedEnd], d[kd.SharedStart:])
	kd.DynamicStack.Put((*kd.Bytes)(h[:]), 0)
	kd.HeaderDynamicStack.PutBool(&h, k.DynamicStack)
	kd.HeaderElementSize.Put(&h, 1) // four bytes
	kd.HeaderPointers64.Put(&h, 1)
	kd.HeaderXNACK.PutBool(&h, c.XNACK().MayBeOn())
	kd.HeaderScratch.Put(&h, uint64(k.Scratch))
	kd.HeaderLDS.Put(&h, uint64(k.LDS))
	kd.HeaderKernargSize.Put(&h, uint64(k.KernargSize))
	kd.HeaderSGPRs.Put(&h, uint64(k.SGPRs))
	kd.HeaderVGPRs.Put(&h, uint64(c.TotalVGPRs(k.VGPRs, k.AGPRs)))
	kd.HeaderKernargAlign.Put(&h, uint64(bits.Len(uint(max(k.KernargAlign, 16)))-1))
	kd.HeaderFirstReservedVGPR.Put(&h, uint64(k.Debugger.FirstVGPR))
	kd.HeaderReservedVGPRs.Put(&h, uint64(k.Debugger.VGPRs))
	kd.HeaderWaveOffsetSGPR.Put(&h, uint64(k.Debugger.WaveOffsetSGPR))
	kd.HeaderDescriptorSGPR.Put(&h, uint64(k.Debugger.DescriptorSGPR))
	kd.HeaderDebugSupported.PutBool(&h, k.Debugger.StoresIDs && k.Debugger.VGPRs > 0 && c.Has(chip.DebuggerNops))
	return h, err
}

// Descriptor returns the descriptor that starts a kernel as the header does. Its entry offset counts from the header.
func (header *Header) Descriptor(st *amdgpu.GCNSubtarget) Descriptor {
	var d kd.Bytes
	h := (*kd.Header)(header)
	copy(d[kd.SharedStart:kd.SharedEnd], h[kd.SharedStart:])
	binary.LittleEndian.PutUint64(d[kd.EntryOffset:], kd.HeaderEntryOffset.Get(h))
	kd.DynamicStack.Put(&d, int(kd.HeaderDynamicStack.Get(h)))
	kd.PrivateSegmentSize.Put(&d, int(kd.HeaderScratch.Get(h)))
	kd.GroupSegmentSize.Put(&d, int(kd.HeaderLDS.Get(h)))
	kd.KernargSize.Put(&d, int(kd.HeaderKernargSize.Get(h)))
	finishLegacyDescriptor(&d, (*chip.GCN)(st))
	return d
}
