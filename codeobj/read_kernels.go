package codeobj

import (
	"debug/elf"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/kd"
)

// readKernels finds kernels as their runtime does, and adds what the metadata says of them.
func (r *reader) readKernels() error {
	st, ok := r.Target.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		r.readR600Kernels()
		return nil
	}
	find := r.readDescriptorKernels
	switch os := r.Target.OS(); {
	case os == amdgpu.Mesa3D || r.Version == abi.V2:
		find = r.readHeaderKernels
	case os != amdgpu.AMDHSA:
		find = r.readConfigKernels
	}
	if err := find(st); err != nil {
		return err
	}
	if err := r.describeKernels(st); err != nil {
		return err
	}
	r.describeMesaKernels()
	ends := map[uint64]uint64{}
	for _, s := range r.Symbols {
		if s.Section == Text {
			ends[s.Offset] = max(ends[s.Offset], s.Offset+s.Size)
		}
	}
	for _, k := range r.Kernels {
		k.ReadDescriptor(st, &k.RawDescriptor)
		end := ends[k.EntryOffset]
		if k.RawHeader != nil {
			end = ends[k.DescriptorOffset]
		}
		k.CodeSize = int(max(end, k.EntryOffset) - k.EntryOffset)
	}
	r.adoptModes()
	return nil
}

func (r *reader) describeKernels(st *amdgpu.GCNSubtarget) error {
	described, err := r.readMetadata(st)
	if err != nil {
		return err
	}
	found := map[string]*Kernel{}
	for _, k := range r.Kernels {
		found[k.Name] = k
	}
	for _, description := range described {
		if k := found[description.Name]; k != nil {
			k.Kernel = *description
		} else if description.Name != "" { // LLVM describes an unnamed kernel as "", and calls its symbol something else
			return &Error{Symbol: description.Name, Reason: "the metadata describes this kernel, but it is missing"}
		}
	}
	return nil
}

// readDescriptorKernels finds kernels by their descriptors' symbols.
func (r *reader) readDescriptorKernels(*amdgpu.GCNSubtarget) error {
	entries := map[uint64]Reloc{}
	for _, reloc := range r.Relocs {
		if reloc.Type == Rel64 {
			entries[reloc.Offset] = reloc
		}
	}
	seen, functions := map[string]bool{}, map[string]bool{}
	for i := range r.Symbols {
		if s := &r.Symbols[i]; s.Section == Text || s.Section == Undefined {
			functions[s.Name] = true
		}
	}
	for i := range r.Symbols {
		s := &r.Symbols[i]
		name, isDescriptor := strings.CutSuffix(s.Name, abi.DescriptorSuffix)
		if !isDescriptor || s.Type != elf.STT_OBJECT || !s.Section.takesRoom() || seen[name] || s.Size != 0 && s.Size != uint64(len(abi.Descriptor{})) {
			continue
		}
		seen[name] = true
		// A variable's name may end as a descriptor's does. If the metadata says that it is one, that is found later.
		err := r.readDescriptor(&Kernel{Kernel: abi.Kernel{Name: name}}, s, entries)
		if err != nil && functions[name] {
			return err
		}
	}
	return nil
}

func (r *reader) readDescriptor(k *Kernel, s *Symbol, entries map[uint64]Reloc) error {
	region := r.regionAt(s.Offset, uint64(len(k.RawDescriptor)))
	if region == nil || region.Bytes == nil {
		return s.errorf("the kernel descriptor is cut short")
	}
	copy(k.RawDescriptor[:], region.Bytes[s.Offset-region.Offset:])
	if reloc, ok := entries[s.Offset+kd.EntryOffset]; ok {
		code := &r.Symbols[reloc.Symbol]
		if code.Section != Text {
			return s.errorf("the kernel's code is not in this object")
		}
		reloc.apply(k.RawDescriptor[kd.EntryOffset:], reloc.Offset, code.Offset)
	}
	return r.addKernel(k, s)
}

// addKernel adds a kernel whose descriptor is, or stands for what is, at s.
func (r *reader) addKernel(k *Kernel, s *Symbol) error {
	k.DescriptorOffset, k.EntryOffset = s.Offset, s.Offset+le.Uint64(k.RawDescriptor[kd.EntryOffset:])
	// LLVM gives a kernel that is all unreachable no code, so that it may start where the section ends.
	if code := r.regionAt(k.EntryOffset, 4); (code == nil || code.Kind != Text) && !r.textEnds[k.EntryOffset] {
		return s.errorf("the kernel's entry point lies outside the code")
	}
	k.ArgsUnknown = true
	r.Kernels = append(r.Kernels, k)
	return nil
}

// adoptModes gives the target the modes of the first kernel, of which the ELF header says nothing.
func (r *reader) adoptModes() {
	if len(r.Kernels) == 0 {
		return
	}
	k, modes := r.Kernels[0], ""
	if k.WaveSize == 64 {
		modes += "+wavefrontsize64,"
	}
	if !k.WGPMode {
		modes += "+cumode,"
	}
	if kd.TgSplit.IsSet((*kd.Bytes)(&k.RawDescriptor)) {
		modes += "+tgsplit"
	}
	r.Target = r.Target.WithDefaults(modes)
}

func (r *reader) readMetadata(st *amdgpu.GCNSubtarget) ([]*abi.Kernel, error) {
	for i := range r.sections {
		if s := &r.sections[i]; s.is(elf.SHT_NOTE) && r.Target.OS() == amdgpu.AMDHSA {
			if err := r.readNotes(s.bytes); err != nil {
				return nil, err
			}
		}
	}
	m := abi.Metadata{Version: r.Version}
	for _, note := range r.Metadata {
		if err := m.Decode(note, st); err != nil {
			return nil, errorf("%v", err)
		}
	}
	r.Printf = m.Printf
	return m.Kernels, nil
}

func (r *reader) readNotes(notes []byte) error {
	if err := r.spend(len(notes)); err != nil {
		return err
	}
	wanted := noteMetadata
	if r.Version == abi.V2 {
		wanted = noteMetadataV2
	}
	for len(notes) >= noteHeaderSize {
		ownerSize, size, typ := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:])), le.Uint32(notes[8:])
		start := noteHeaderSize + alignUp(ownerSize, 4)
		if !within(start, size, uint64(len(notes))) {
			return errorf("a note is cut short")
		}
		if typ == wanted.typ && string(notes[noteHeaderSize:][:ownerSize]) == wanted.owner {
			r.Metadata = append(r.Metadata, notes[start:][:size])
		}
		notes = notes[min(start+alignUp(size, 4), uint64(len(notes))):]
	}
	return nil
}
