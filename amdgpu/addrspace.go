package amdgpu

import "strconv"

// An AddressSpace is a kind of memory, numbered as in LLVM IR.
type AddressSpace uint8

// The address spaces.
const (
	Flat                 AddressSpace = iota // global, local or private, told apart by the address
	Global                                   // device memory
	Region                                   // GDS
	Local                                    // LDS, shared by a workgroup
	Constant                                 // global memory that does not change during a dispatch
	Private                                  // scratch, for each work-item
	Constant32Bit                            // constant memory, by the low half of its address
	BufferFatPointer                         // a buffer resource and an offset
	BufferResource                           // a 128-bit buffer descriptor
	BufferStridedPointer                     // a buffer resource, an index and an offset
)

var addressSpaces = [...]struct {
	name string
	bits int
}{
	Flat: {"generic", 64}, Global: {"global", 64}, Region: {"region", 32}, Local: {"local", 32},
	Constant: {"constant", 64}, Private: {"private", 32}, Constant32Bit: {"constant32", 32},
	BufferFatPointer: {"buffer_fat_pointer", 160}, BufferResource: {"buffer_resource", 128},
	BufferStridedPointer: {"buffer_strided_pointer", 192},
}

// String returns the address space's name, as code object metadata spells it.
func (as AddressSpace) String() string {
	if int(as) < len(addressSpaces) {
		return addressSpaces[as].name
	}
	return "addrspace(" + strconv.Itoa(int(as)) + ")"
}

// PointerBits returns the width of a pointer into an address space.
func (t *Target) PointerBits(as AddressSpace) int {
	switch {
	case !t.isGCN():
		return 32
	case int(as) < len(addressSpaces):
		return addressSpaces[as].bits
	}
	return 64
}

// Null returns the address to which a flat null pointer is cast: 0, or -1 where 0 is an address in use.
func (as AddressSpace) Null() int64 {
	if as == Local || as == Private || as == Region {
		return -1
	}
	return 0
}
