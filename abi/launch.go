package abi

import (
	"encoding/binary"
	"math"

	"github.com/wavec/wavec/amdgpu"
)

// A Launch is the shape of one dispatch, and the runtime's values for hidden arguments.
type Launch struct {
	Grid       [3]uint32 // work-items; zero counts as one in y and z
	Group      [3]uint32 // work-items in a workgroup; zero counts as one in y and z
	Offset     [3]uint64 // OpenCL's global offset
	Dimensions int       // 1 to 3; zero means as many as Grid and Group use
	DynamicLDS int       // bytes that follow the kernel's own LDS, for its arrays of unknown size

	// Hidden gives the hidden arguments that do not follow from the shape, such as HiddenQueuePtr. Others are zero.
	Hidden map[ArgKind]uint64
}

// A Value is the value of an explicit argument.
type Value struct {
	Bytes []byte // little-endian, and exactly as many as the argument has
	LDS   int    // for a DynamicSharedPointer, in place of Bytes: the size to allocate
}

// A Dispatch is a checked launch: the kernarg segment to copy to the device, and the packet that starts the kernel.
type Dispatch struct {
	Kernarg []byte
	Packet  Packet // complete but for its addresses
}

// A Packet is an AQL kernel dispatch packet.
type Packet struct {
	Dimensions int
	Group      [3]uint32
	Grid       [3]uint32
	Scratch    uint32 // bytes for each work-item; a runtime adds to it for a kernel with a dynamic stack
	LDS        uint32 // bytes for each workgroup, all told

	Descriptor, Kernarg, CompletionSignal uint64 // addresses on the device
}

// Offsets of the fields in an encoded Packet that kernels read.
const (
	PacketDimensions = 2  // 16 bits
	PacketGroupSize  = 4  // 16 bits for each of x, y and z
	PacketGridSize   = 12 // 32 bits for each of x, y and z
	PacketScratch    = 24 // 32 bits
	PacketLDS        = 28 // 32 bits
)

// Encode returns the packet's bytes. Its header asks for acquire and release fences at system scope.
func (p *Packet) Encode() (b [64]byte) {
	const kernelDispatch, systemScope = 2, 2
	le := binary.LittleEndian
	le.PutUint16(b[0:], kernelDispatch|systemScope<<9|systemScope<<11)
	le.PutUint16(b[PacketDimensions:], uint16(p.Dimensions))
	for dim := range 3 {
		le.PutUint16(b[PacketGroupSize+2*dim:], uint16(p.Group[dim]))
		le.PutUint32(b[PacketGridSize+4*dim:], p.Grid[dim])
	}
	le.PutUint32(b[PacketScratch:], p.Scratch)
	le.PutUint32(b[PacketLDS:], p.LDS)
	le.PutUint64(b[32:], p.Descriptor)
	le.PutUint64(b[40:], p.Kernarg)
	le.PutUint64(b[56:], p.CompletionSignal)
	return b
}

// Prepare checks a launch against the kernel, and packs its arguments, the hidden ones too. It returns a *KernelError
// if they do not suit each other. Two checks are left to the caller: that the processor has Packet.LDS bytes of LDS, and
// UniformGroups, which OpenCL enforces and HSA does not.
func (k *Kernel) Prepare(l Launch, values ...Value) (*Dispatch, error) {
	if err := k.checkShape(&l); err != nil {
		return nil, err
	}
	if k.ArgsUnknown {
		k = k.withArgsFor(values)
	}
	explicit := k.ExplicitArgs()
	if len(values) != len(explicit) {
		return nil, k.errorf("it takes %d arguments, not %d", len(explicit), len(values))
	}
	if k.KernargSize < 0 || k.KernargSize > MaxKernargSize {
		return nil, k.errorf("its arguments take %d bytes, and the limit is %d", k.KernargSize, MaxKernargSize)
	}
	for i := range k.Args {
		if a := &k.Args[i]; a.Offset < 0 || a.Size < 0 || a.Size > k.KernargSize-a.Offset {
			return nil, k.errorf("argument %d lies outside its %d bytes of arguments", i+1, k.KernargSize)
		}
	}
	kernarg := make([]byte, k.KernargSize)
	lds, err := k.packExplicit(kernarg, values, l.DynamicLDS)
	if err != nil {
		return nil, err
	}
	l.DynamicLDS = lds - k.LDS
	for _, a := range k.Args[len(explicit):] {
		putInt(kernarg[a.Offset:][:a.Size], l.hiddenValue(a.Kind))
	}
	if k.ArgStyle == PrefixedArgs && len(kernarg) >= PrefixSize {
		l.putPrefix(kernarg)
	}
	return &Dispatch{Kernarg: kernarg, Packet: Packet{
		Dimensions: l.Dimensions, Group: l.Group, Grid: l.Grid, Scratch: uint32(k.Scratch), LDS: uint32(lds),
	}}, nil
}

// withArgsFor returns a copy of the kernel that takes these values. A scalar, vector or pointer is aligned to its size,
// and anything else as a struct of such members would be.
func (k *Kernel) withArgsFor(values []Value) *Kernel {
	guess := *k
	guess.Args = make([]Arg, len(values))
	for i, v := range values {
		size := len(v.Bytes)
		switch {
		case v.Bytes == nil:
			guess.Args[i] = Arg{Kind: DynamicSharedPointer, Size: 4, Align: 4, PointeeAlign: 16}
		case size&(size-1) == 0:
			guess.Args[i] = Arg{Size: size, Align: min(size, 128)}
		default:
			guess.Args[i] = Arg{Size: size, Align: min(size&-size, 8)}
		}
	}
	if guess.layOutArgs(); k.ArgStyle != HSAArgs {
		guess.AddHiddenArgs(amdgpu.Mesa3D, 0, 0)
	}
	guess.KernargSize = max(guess.KernargSize, k.KernargSize)
	return &guess
}

func (l *Launch) putPrefix(kernarg []byte) {
	for dim, group := range l.Group {
		binary.LittleEndian.PutUint32(kernarg[PrefixGroupCount+4*dim:], (l.Grid[dim]-1)/group+1)
		binary.LittleEndian.PutUint32(kernarg[PrefixGridSize+4*dim:], l.Grid[dim])
		binary.LittleEndian.PutUint32(kernarg[PrefixGroupSize+4*dim:], group)
	}
}

// checkShape also fills in the launch's defaults.
func (k *Kernel) checkShape(l *Launch) error {
	used, items := 1, uint64(1)
	for dim, axis := range "xyz" {
		if dim > 0 {
			l.Grid[dim], l.Group[dim] = max(l.Grid[dim], 1), max(l.Group[dim], 1)
		}
		grid, group := uint64(l.Grid[dim]), uint64(l.Group[dim])
		if grid > 1 || group > 1 {
			used = dim + 1
		}
		items = min(items*group, math.MaxUint32)
		switch required := k.RequiredGroupSize; {
		case grid == 0 || group == 0:
			return k.errorf("the grid and the workgroup need at least one work-item")
		case required[dim] != 0 && group != uint64(required[dim]):
			return k.errorf("it requires workgroups of %d,%d,%d", required[0], required[1], required[2])
		case k.MaxGroups[dim] != 0 && (grid+group-1)/group > uint64(k.MaxGroups[dim]):
			return k.errorf("it allows at most %d workgroups in %c", k.MaxGroups[dim], axis)
		}
	}
	if items > uint64(k.MaxGroupSize) {
		return k.errorf("it allows workgroups of at most %d work-items, not %d", k.MaxGroupSize, items)
	}
	if l.Dimensions == 0 {
		l.Dimensions = used
	}
	if l.Dimensions < used || l.Dimensions > 3 {
		return k.errorf("the launch claims %d dimensions, and its grid has %d", l.Dimensions, used)
	}
	return nil
}

// packExplicit returns the launch's LDS size: the kernel's own, then the dynamic part, then each argument's.
func (k *Kernel) packExplicit(kernarg []byte, values []Value, dynamicLDS int) (int, error) {
	const most = 1 << 24 // beyond every processor, and far from overflow
	if dynamicLDS < 0 || dynamicLDS > most || k.LDS > most {
		return 0, k.errorf("%d and %d bytes of LDS cannot be allocated", k.LDS, dynamicLDS)
	}
	lds := k.LDS + dynamicLDS
	for i, v := range values {
		a := &k.Args[i]
		slot := kernarg[a.Offset:][:a.Size]
		switch {
		case a.Kind != DynamicSharedPointer && v.LDS != 0:
			return 0, k.errorf("argument %d is no pointer to local memory", i+1)
		case a.Kind != DynamicSharedPointer && len(v.Bytes) != a.Size:
			return 0, k.errorf("argument %d has %d bytes, not %d", i+1, a.Size, len(v.Bytes))
		case a.Kind != DynamicSharedPointer:
			copy(slot, v.Bytes)
		case v.Bytes != nil:
			return 0, k.errorf("argument %d points to local memory, and needs a size in place of a value", i+1)
		case v.LDS < 0 || v.LDS > most-lds || a.PointeeAlign > most:
			return 0, k.errorf("argument %d: %d bytes of LDS cannot be allocated", i+1, v.LDS)
		default:
			lds = alignUp(lds, max(a.PointeeAlign, 1))
			putInt(slot, uint64(lds))
			lds += v.LDS
		}
	}
	return lds, nil
}

func (l *Launch) hiddenValue(kind ArgKind) uint64 {
	switch kind {
	case HiddenBlockCountX, HiddenBlockCountY, HiddenBlockCountZ:
		return uint64(l.Grid[kind-HiddenBlockCountX] / l.Group[kind-HiddenBlockCountX])
	case HiddenGroupSizeX, HiddenGroupSizeY, HiddenGroupSizeZ:
		return uint64(l.Group[kind-HiddenGroupSizeX])
	case HiddenRemainderX, HiddenRemainderY, HiddenRemainderZ:
		return uint64(l.Grid[kind-HiddenRemainderX] % l.Group[kind-HiddenRemainderX])
	case HiddenGlobalOffsetX, HiddenGlobalOffsetY, HiddenGlobalOffsetZ:
		return l.Offset[kind-HiddenGlobalOffsetX]
	case HiddenGridDims:
		return uint64(l.Dimensions)
	case HiddenDynamicLDSSize:
		return uint64(l.DynamicLDS)
	}
	return l.Hidden[kind]
}

// putInt stores as many of n's low bytes as slot holds.
func putInt(slot []byte, n uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], n)
	copy(slot, b[:])
}
