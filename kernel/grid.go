package kernel

import (
	"strings"

	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
)

// An Axis is a dimension of the grid.
type Axis uint8

// The axes.
const (
	X Axis = iota
	Y
	Z
)

func (b *Builder) read(intrinsic string, axis Axis) value.Value {
	return b.Intrinsic(intrinsic+"xyz"[axis:axis+1], types.I32)
}

// LocalID returns the work-item's position in its workgroup, as an i32.
func (b *Builder) LocalID(axis Axis) value.Value { return b.read("llvm.amdgcn.workitem.id.", axis) }

// GroupID returns the workgroup's position in the grid, as an i32.
func (b *Builder) GroupID(axis Axis) value.Value { return b.read("llvm.amdgcn.workgroup.id.", axis) }

// GlobalID returns the work-item's position in the grid, as an i32, without OpenCL's global offset.
func (b *Builder) GlobalID(axis Axis) value.Value {
	return b.NewAdd(b.NewMul(b.GroupID(axis), b.GroupSize(axis)), b.LocalID(axis))
}

// GroupSize returns the work-items in a whole workgroup, as an i32. For R600 and for a triple without an OS, which have
// no dispatch packet, the module's TargetTriple must be set first.
func (b *Builder) GroupSize(axis Axis) value.Value {
	if !b.hasPacket() {
		return b.read("llvm.r600.read.local.size.", axis)
	}
	return b.NewZExt(b.fromPacket(types.I16, abi.PacketGroupSize/2+int(axis)), types.I32)
}

// GridSize returns the work-items in the grid, as an i32. See GroupSize.
func (b *Builder) GridSize(axis Axis) value.Value {
	if !b.hasPacket() {
		return b.read("llvm.r600.read.global.size.", axis)
	}
	return b.fromPacket(types.I32, abi.PacketGridSize/4+int(axis))
}

func (b *Builder) hasPacket() bool {
	triple := b.Func.Parent.TargetTriple
	return triple == "" || strings.HasPrefix(triple, "amdgcn") && (strings.Contains(triple, "amdhsa") || strings.Contains(triple, "mesa3d"))
}

func (b *Builder) fromPacket(t types.Type, index int) value.Value {
	packet := b.Intrinsic("llvm.amdgcn.dispatch.ptr", Pointer(types.I8, amdgpu.Constant))
	return b.Load(b.NewBitCast(packet, Pointer(t, amdgpu.Constant)), Int(index))
}
