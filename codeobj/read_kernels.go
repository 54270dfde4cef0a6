package codeobj

import (
	"debug/elf"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/kd"
)

// readKernels finds kernels as AMD's loader does, by their descriptors' symbols, and adds what the metadata says of them.
func (r *reader) readKernels() error {
	if r.Target.OS() != amdgpu.AMDHSA {
		return nil
	}
	st := r.Target.Subtarget().(*amdgpu.GCNSubtarget)
	described, err := r.readMetadata(st)
	if err != nil {
		return err
	}
	entries := map[uint64]Reloc{}
	for _, reloc := range r.Relocs {
		if reloc.Type == Rel64 {
			entries[reloc.Offset] = reloc
		}
	}
	codeSizes := map[uint64]uint64{}
	for _, s := range r.Symbols {
		if s.Type == elf.STT_FUNC && s.Section == Text {
			codeSizes[s.Offset] = max(codeSizes[s.Offset], s.Size)
		}
	}
	found := map[string]*Kernel{}
	for i := range r.Symbols {
		s := &r.Symbols[i]
		name, isDescriptor := strings.CutSuffix(s.Name, abi.DescriptorSuffix)
		if !isDescriptor || s.Type != elf.STT_OBJECT || !s.Section.takesRoom() || found[name] != nil {
			continue
		}
		k := &Kernel{Kernel: abi.Kernel{Name: name}}
		if err := r.readDescriptor(k, s, entries); err != nil {
			return err
		}
		found[name], r.Kernels = k, append(r.Kernels, k)
	}
	for _, description := range described {
		k := found[description.Name]
		if k == nil && description.Name == "" {
			continue // LLVM describes an unnamed kernel as ".kd", and calls its symbol something else
		} else if k == nil {
			return &Error{Symbol: description.Name + abi.DescriptorSuffix, Reason: "the metadata names it, but it is missing"}
		}
		k.Kernel = *description
	}
	for _, k := range r.Kernels {
		k.ReadDescriptor(st, &k.RawDescriptor)
		k.CodeSize = int(codeSizes[k.EntryOffset])
	}
	r.adoptModes()
	return nil
}

func (r *reader) readDescriptor(k *Kernel, s *Symbol, entries map[uint64]Reloc) error {
	region := r.regionAt(s.Offset, uint64(len(k.RawDescriptor)))
	if region == nil || region.Bytes == nil {
		return s.errorf("the kernel descriptor is cut short")
	}
	copy(k.RawDescriptor[:], region.Bytes[s.Offset-region.Offset:])
	field := k.RawDescriptor[kd.EntryOffset:]
	if reloc, ok := entries[s.Offset+kd.EntryOffset]; ok {
		code := &r.Symbols[reloc.Symbol]
		if code.Section != Text {
			return s.errorf("the kernel's code is not in this object")
		}
		reloc.apply(field, reloc.Offset, code.Offset)
	}
	k.DescriptorOffset, k.EntryOffset = s.Offset, s.Offset+le.Uint64(field)
	if code := r.regionAt(k.EntryOffset, 4); code == nil || code.Kind != Text {
		return s.errorf("the kernel's entry point lies outside the code")
	}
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
		if s := &r.sections[i]; s.is(elf.SHT_NOTE) {
			if err := r.readNotes(s.bytes); err != nil {
				return nil, err
			}
		}
	}
	var m abi.Metadata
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
	for len(notes) >= noteHeaderSize {
		ownerSize, size, typ := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:])), le.Uint32(notes[8:])
		start := noteHeaderSize + alignUp(ownerSize, 4)
		if !within(start, size, uint64(len(notes))) {
			return errorf("a note is cut short")
		}
		if typ == noteMetadata && string(notes[noteHeaderSize:][:ownerSize]) == noteOwner {
			r.Metadata = append(r.Metadata, notes[start:][:size])
		}
		notes = notes[min(start+alignUp(size, 4), uint64(len(notes))):]
	}
	return nil
}
