package codeobj

import (
	"debug/elf"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
)

// MaxImageSize is the most memory, in bytes, that an object may take for Read to accept it.
const MaxImageSize = 1 << 28

// A File is a code object that has been read. All its offsets count from the start of its image: the memory that it
// takes once loaded. For a loadable object those are ELF's addresses; a relocatable one is laid out by Read.
type File struct {
	Target   *amdgpu.Target // with the wave size and CU mode of the first kernel
	Version  abi.Version    // zero unless the OS is amdhsa
	Loadable bool

	Regions []Region // by offset
	Symbols []Symbol // ELF's symbol tables, with their nameless entries
	Relocs  []Reloc  // all of a relocatable object's, or a loadable one's dynamic ones
	Kernels []*Kernel

	Printf   []string
	Metadata [][]byte // each metadata note: MessagePack, or for version 2 YAML

	Programs  []Program // by offset
	RawConfig []byte    // the section .AMDGPU.config

	got       got
	gotOffset uint64
	size      uint64
	align     uint64
}

// A Region is a section of the file that takes room in the image.
type Region struct {
	Name   string
	Kind   Section // Text, ROData, Data or BSS
	Offset uint64
	Size   uint64
	Align  uint64
	Bytes  []byte // not relocated; a part of the slice that Read was given. Nil for zeros.
}

// A Kernel is a kernel in a File. If the file has no descriptors, it gets one that starts it as its header or its
// configuration block does, and DescriptorOffset is that of its symbol.
type Kernel struct {
	abi.Kernel
	RawDescriptor    abi.Descriptor // with its entry offset relocated
	RawHeader        *abi.Header    // or nil
	DescriptorOffset uint64
	EntryOffset      uint64 // of the first instruction
}

// Kernel returns the kernel with this name, or nil.
func (f *File) Kernel(name string) *Kernel {
	for _, k := range f.Kernels {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Symbol returns the defined symbol with this name, or nil.
func (f *File) Symbol(name string) *Symbol {
	var found *Symbol
	for i := range f.Symbols { // the last one wins, since local symbols come first
		if s := &f.Symbols[i]; s.Name == name && s.Section != Undefined {
			found = s
		}
	}
	return found
}

// Image returns the object as it lies in memory at address base, with its relocations applied. external gives the
// addresses of undefined symbols, and may be nil. An undefined symbol that it lacks is an *Error, or null if it is weak.
func (f *File) Image(base uint64, external map[string]uint64) ([]byte, error) {
	if base%f.align != 0 {
		return nil, errorf("its base address %#x is not a multiple of %d", base, f.align)
	}
	image := make([]byte, f.size)
	for _, region := range f.Regions {
		copy(image[region.Offset:], region.Bytes)
	}
	for _, r := range f.Relocs {
		s := &f.Symbols[r.Symbol]
		target := s.Offset
		switch {
		case r.Type == Relative64:
			target = base
		case s.Section.takesRoom():
			target += base
		case s.Section == Undefined && s.Name != "":
			var ok bool
			if target, ok = external[s.Name]; !ok && s.Binding != elf.STB_WEAK {
				return nil, s.errorf("it is not defined; link the object with one that has it")
			}
		}
		if r.Type.viaGOT() {
			slot := f.gotOffset + f.got.slots[r.Symbol]
			le.PutUint64(image[slot:], target)
			target = base + slot
		}
		if !r.apply(image[r.Offset:], base+r.Offset, target) {
			return nil, s.errorf("it is out of the reach of %v", r.Type)
		}
	}
	return image, nil
}
