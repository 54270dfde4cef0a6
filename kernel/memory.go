package kernel

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/amdgpu"
)

// Pointer returns the type of a pointer into an address space.
func Pointer(element types.Type, space amdgpu.AddressSpace) *types.PointerType {
	return &types.PointerType{ElemType: element, AddrSpace: types.AddrSpace(space)}
}

// Buffer returns a kernel's parameter that points to elements in global memory.
func Buffer(name string, element types.Type) *ir.Param {
	return ir.NewParam(name, Pointer(element, amdgpu.Global))
}

// Shared returns a pointer to count elements of LDS, which a workgroup shares. They start undefined.
func (b *Builder) Shared(element types.Type, count int) value.Value {
	m, array := b.Func.Parent, types.NewArray(uint64(count), element)
	g := m.NewGlobalDef(fmt.Sprint(b.Func.GlobalName, ".shared", len(m.Globals)), constant.NewUndef(array))
	// llir works the type out before the address space can be set.
	g.Linkage, g.AddrSpace, g.Typ = enum.LinkageInternal, types.AddrSpace(amdgpu.Local), Pointer(array, amdgpu.Local)
	return constant.NewBitCast(g, Pointer(element, amdgpu.Local))
}

// Private returns a pointer to count elements that each work-item has for itself. They start undefined.
func (b *Builder) Private(element types.Type, count int) value.Value {
	array := types.NewArray(uint64(count), element)
	memory := &ir.InstAlloca{ElemType: array, AddrSpace: types.AddrSpace(amdgpu.Private), Typ: Pointer(array, amdgpu.Private)}
	first := ir.NewBitCast(memory, Pointer(element, amdgpu.Private))
	entry := b.Func.Blocks[0] // so that a loop does not allocate again in each round
	entry.Insts = append([]ir.Instruction{memory, first}, entry.Insts...)
	return first
}

// Element returns the address of an element. index is a signed integer.
func (b *Builder) Element(pointer, index value.Value) *ir.InstGetElementPtr {
	return b.NewGetElementPtr(pointer.Type().(*types.PointerType).ElemType, pointer, index)
}

// Load returns pointer[index].
func (b *Builder) Load(pointer, index value.Value) *ir.InstLoad {
	address := b.Element(pointer, index)
	return b.NewLoad(address.ElemType, address)
}

// Store sets pointer[index].
func (b *Builder) Store(pointer, index, x value.Value) *ir.InstStore {
	return b.NewStore(x, b.Element(pointer, index))
}

// Atomic combines x into pointer[index], and returns the old value. It is atomic across the device and orders no other
// access; the result's SyncScope and Ordering can change that.
func (b *Builder) Atomic(op enum.AtomicOp, pointer, index, x value.Value) *ir.InstAtomicRMW {
	atomic := b.NewAtomicRMW(op, b.Element(pointer, index), x, enum.AtomicOrderingMonotonic)
	atomic.SyncScope = "agent"
	return atomic
}

// Barrier waits for the whole workgroup, and lets each work-item see what the others have stored before it.
func (b *Builder) Barrier() {
	b.NewFence(enum.AtomicOrderingRelease).SyncScope = "workgroup"
	b.Intrinsic("llvm.amdgcn.s.barrier", types.Void)
	b.NewFence(enum.AtomicOrderingAcquire).SyncScope = "workgroup"
}
