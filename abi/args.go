package abi

import (
	"strings"

	"github.com/wavec/wavec/amdgpu"
)

// MaxKernargSize is the largest kernarg segment, in bytes, that is compiled or packed.
const MaxKernargSize = 1 << 28

const minKernargAlign = 4

// An Arg is an argument in the kernarg segment.
type Arg struct {
	Name   string
	Kind   ArgKind
	Offset int // bytes from the start of the segment
	Size   int
	Align  int // zero in a description that was read from metadata, which does not hold it

	AddressSpace amdgpu.AddressSpace // of a GlobalBuffer or DynamicSharedPointer
	PointeeAlign int                 // of a DynamicSharedPointer

	TypeName     string // in the source language
	Access       Access // as an image or pipe is declared
	ActualAccess Access // as the kernel is known to use a buffer, image or pipe

	Const, Restrict, Volatile, Pipe bool // the type's qualifiers
}

func (a *Arg) hasAddressSpace() bool {
	return (a.Kind == GlobalBuffer || a.Kind == DynamicSharedPointer) && a.AddressSpace <= amdgpu.Private
}

// An Access says whether memory is read, written or both.
type Access uint8

// The kinds of access.
const (
	UnknownAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

var accessNames = [...]string{ReadOnly: "read_only", WriteOnly: "write_only", ReadWrite: "read_write"}

// String returns the metadata's name for a, or "" for UnknownAccess.
func (a Access) String() string { return accessNames[a%Access(len(accessNames))] }

// An ArgKind says what an argument holds. The runtime fills in the hidden ones.
type ArgKind uint8

// The kinds of argument.
const (
	ByValue              ArgKind = iota
	GlobalBuffer                 // a pointer to global, constant or flat memory
	DynamicSharedPointer         // a pointer to LDS that the launch allocates
	Sampler
	Image
	Pipe
	Queue

	HiddenNone // room that needs no value
	HiddenBlockCountX
	HiddenBlockCountY
	HiddenBlockCountZ
	HiddenGroupSizeX
	HiddenGroupSizeY
	HiddenGroupSizeZ
	HiddenRemainderX
	HiddenRemainderY
	HiddenRemainderZ
	HiddenGlobalOffsetX
	HiddenGlobalOffsetY
	HiddenGlobalOffsetZ
	HiddenGridDims
	HiddenPrintfBuffer
	HiddenHostcallBuffer
	HiddenMultigridSync
	HiddenHeap
	HiddenDefaultQueue
	HiddenCompletionAction
	HiddenDynamicLDSSize
	HiddenPrivateBase
	HiddenSharedBase
	HiddenQueuePtr

	numArgKinds
)

const absent = -1

// argKinds gives each kind's name in metadata and, for a hidden one, its size and its offsets in the hidden area.
var argKinds = [numArgKinds]struct {
	name         string
	size, v4, v5 int
}{
	ByValue:                {"by_value", 0, absent, absent},
	GlobalBuffer:           {"global_buffer", 0, absent, absent},
	DynamicSharedPointer:   {"dynamic_shared_pointer", 0, absent, absent},
	Sampler:                {"sampler", 0, absent, absent},
	Image:                  {"image", 0, absent, absent},
	Pipe:                   {"pipe", 0, absent, absent},
	Queue:                  {"queue", 0, absent, absent},
	HiddenNone:             {"hidden_none", 8, absent, absent},
	HiddenBlockCountX:      {"hidden_block_count_x", 4, absent, 0},
	HiddenBlockCountY:      {"hidden_block_count_y", 4, absent, 4},
	HiddenBlockCountZ:      {"hidden_block_count_z", 4, absent, 8},
	HiddenGroupSizeX:       {"hidden_group_size_x", 2, absent, 12},
	HiddenGroupSizeY:       {"hidden_group_size_y", 2, absent, 14},
	HiddenGroupSizeZ:       {"hidden_group_size_z", 2, absent, 16},
	HiddenRemainderX:       {"hidden_remainder_x", 2, absent, 18},
	HiddenRemainderY:       {"hidden_remainder_y", 2, absent, 20},
	HiddenRemainderZ:       {"hidden_remainder_z", 2, absent, 22},
	HiddenGlobalOffsetX:    {"hidden_global_offset_x", 8, 0, 40},
	HiddenGlobalOffsetY:    {"hidden_global_offset_y", 8, 8, 48},
	HiddenGlobalOffsetZ:    {"hidden_global_offset_z", 8, 16, 56},
	HiddenGridDims:         {"hidden_grid_dims", 2, absent, 64},
	HiddenPrintfBuffer:     {"hidden_printf_buffer", 8, 24, 72},
	HiddenHostcallBuffer:   {"hidden_hostcall_buffer", 8, 24, 80},
	HiddenMultigridSync:    {"hidden_multigrid_sync_arg", 8, 48, 88},
	HiddenHeap:             {"hidden_heap_v1", 8, absent, 96},
	HiddenDefaultQueue:     {"hidden_default_queue", 8, 32, 104},
	HiddenCompletionAction: {"hidden_completion_action", 8, 40, 112},
	HiddenDynamicLDSSize:   {"hidden_dynamic_lds_size", 4, absent, 120},
	HiddenPrivateBase:      {"hidden_private_base", 4, absent, 192},
	HiddenSharedBase:       {"hidden_shared_base", 4, absent, 196},
	HiddenQueuePtr:         {"hidden_queue_ptr", 8, absent, 200},
}

// String returns the metadata's name for kind.
func (kind ArgKind) String() string {
	if kind >= numArgKinds {
		return "invalid"
	}
	return argKinds[kind].name
}

func argKindNamed(name string) (ArgKind, bool) {
	for kind := range numArgKinds {
		if argKinds[kind].name == name {
			return kind, true
		}
	}
	// A newer compiler's hidden argument is one that we do not fill in.
	return HiddenNone, strings.HasPrefix(name, "hidden_")
}

// IsHidden reports whether the runtime, not its caller, gives the argument its value.
func (kind ArgKind) IsHidden() bool { return kind >= HiddenNone }

// HiddenSlot returns where a hidden argument lies under amdhsa, in bytes from the start of the hidden area, or false if
// the version has no such argument.
func (kind ArgKind) HiddenSlot(v Version) (offset, size int, ok bool) {
	if kind >= numArgKinds {
		return 0, 0, false
	}
	info := &argKinds[kind]
	if v < V5 {
		return info.v4, info.size, info.v4 != absent
	}
	return info.v5, info.size, info.v5 != absent
}

// ArgKinds is a set of ArgKind.
type ArgKinds uint32

// With returns the set with kind added.
func (s ArgKinds) With(kind ArgKind) ArgKinds { return s | 1<<kind }

// Has reports whether kind is in the set.
func (s ArgKinds) Has(kind ArgKind) bool { return s&(1<<kind) != 0 }

// HiddenArgsIn returns the hidden arguments that overlap size bytes at an offset in the hidden area.
func HiddenArgsIn(v Version, offset, size int) ArgKinds {
	var s ArgKinds
	for kind := range numArgKinds {
		if at, n, ok := kind.HiddenSlot(v); ok && at < offset+size && offset < at+n {
			s = s.With(kind)
		}
	}
	return s
}

// An ArgStyle is the way in which a runtime fills the kernarg segment around the explicit arguments.
type ArgStyle uint8

// The styles.
const (
	HSAArgs      ArgStyle = iota // the hidden arguments of the code object version follow
	MesaArgs                     // four 32-bit words follow: the number of dimensions, and the global offset in x, y and z
	PrefixedArgs                 // as MesaArgs, and the grid's shape comes first
)

// Offsets in the prefix of PrefixedArgs. Each starts three 32-bit words, for x, y and z.
const (
	PrefixGroupCount = 0
	PrefixGridSize   = 12
	PrefixGroupSize  = 24

	PrefixSize = 36
)

// ArgStyleOf returns MesaArgs for GCN under mesa3d, and PrefixedArgs for R600 and for the unknown OS.
func ArgStyleOf(t *amdgpu.Target) ArgStyle {
	_, r600 := t.Subtarget().(*amdgpu.R600Subtarget)
	switch {
	case r600 || t.OS() == amdgpu.UnknownOS:
		return PrefixedArgs
	case t.OS() == amdgpu.AMDHSA:
		return HSAArgs
	}
	return MesaArgs
}

// HiddenSize returns the size in bytes of the area that follows the explicit arguments.
func HiddenSize(os amdgpu.OS, v Version) int {
	switch {
	case os != amdgpu.AMDHSA:
		return 16
	case v < V5:
		return 56
	}
	return 256
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }

// LayOutArgs sets the Offset of each of k.Args, which must all be explicit, from its Size and Align. It also sets
// ArgStyle, KernargSize and KernargAlign, and returns the offset at which the hidden area would start.
func (k *Kernel) LayOutArgs(t *amdgpu.Target) (hiddenOffset int) {
	k.ArgStyle = ArgStyleOf(t)
	k.layOutArgs()
	return alignUp(k.KernargSize, hiddenAlign(t.OS()))
}

func (k *Kernel) layOutArgs() {
	base, end := 0, 0
	if k.ArgStyle == PrefixedArgs {
		base = PrefixSize
	}
	k.KernargAlign = minKernargAlign
	for i := range k.Args {
		a := &k.Args[i]
		end = alignUp(end, max(a.Align, 1))
		a.Offset = base + end
		end += a.Size
		k.KernargAlign = max(k.KernargAlign, a.Align)
	}
	k.KernargSize = alignUp(base+end, minKernargAlign)
}

func hiddenAlign(os amdgpu.OS) int {
	if os == amdgpu.AMDHSA {
		return 8
	}
	return 4
}

// AddHiddenArgs adds the hidden area to a kernel whose explicit arguments are laid out. It lists the arguments that
// describe the grid and, under amdhsa, of the others those in used: for each of them the runtime sets up a service.
// Before v5 the printf and hostcall buffers share a slot, and printf wins.
func (k *Kernel) AddHiddenArgs(os amdgpu.OS, v Version, used ArgKinds) {
	base := alignUp(k.KernargSize, hiddenAlign(os))
	k.KernargSize = base + HiddenSize(os, v)
	k.KernargAlign = max(k.KernargAlign, hiddenAlign(os))
	if os != amdgpu.AMDHSA {
		for i, kind := range [...]ArgKind{HiddenGridDims, HiddenGlobalOffsetX, HiddenGlobalOffsetY, HiddenGlobalOffsetZ} {
			k.Args = append(k.Args, Arg{Kind: kind, Offset: base + 4*i, Size: 4, Align: 4})
		}
		return
	}
	first := len(k.Args)
	k.Args = append(make([]Arg, 0, first+int(numArgKinds-HiddenNone)), k.Args...)
	if v < V5 {
		for offset := base; offset < k.KernargSize; offset += 8 {
			k.Args = append(k.Args, Arg{Kind: HiddenNone, Offset: offset, Size: 8, Align: 8})
		}
	}
	for kind := HiddenNone; kind < numArgKinds; kind++ {
		offset, size, ok := kind.HiddenSlot(v)
		switch {
		case !ok || kind > HiddenGridDims && !used.Has(kind):
		case v >= V5:
			k.Args = append(k.Args, Arg{Kind: kind, Offset: base + offset, Size: size, Align: size})
		case k.Args[first+offset/8].Kind == HiddenNone:
			k.Args[first+offset/8].Kind = kind
		}
	}
}

// ExplicitArgs returns the arguments that a launch has to give.
func (k *Kernel) ExplicitArgs() []Arg {
	n := len(k.Args)
	for n > 0 && k.Args[n-1].Kind.IsHidden() {
		n--
	}
	return k.Args[:n:n]
}
