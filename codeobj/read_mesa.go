package codeobj

import (
	"debug/elf"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/kd"
	"github.com/wavec/wavec/internal/r600/config"
)

// readConfigs finds the section .AMDGPU.config, and the functions that it describes.
func (r *reader) readConfigs() error {
	for i := range r.sections {
		s := &r.sections[i]
		if !s.is(elf.SHT_PROGBITS) || s.kind != Undefined {
			continue
		}
		if name, err := r.name(uint32(r.header.Shstrndx), s.Name); err != nil {
			return err
		} else if name == configSection {
			r.RawConfig = s.bytes
		}
	}
	r.Programs = programs(r.Symbols, r.RawConfig, r.class == class32)
	return nil
}

// readHeaderKernels finds the kernels of mesa3d and of code object v2, by the type of their symbols.
func (r *reader) readHeaderKernels(st *amdgpu.GCNSubtarget) error {
	seen := map[string]bool{}
	for i := range r.Symbols {
		s := &r.Symbols[i]
		if s.Type != KernelSymbol || !s.Section.takesRoom() || seen[s.Name] {
			continue
		}
		seen[s.Name] = true
		size := uint64(len(abi.Header{}))
		region := r.regionAt(s.Offset, size)
		if region == nil || region.Bytes == nil {
			return s.errorf("the kernel's header is cut short")
		}
		k := &Kernel{Kernel: abi.Kernel{Name: s.Name}, RawHeader: (*abi.Header)(region.Bytes[s.Offset-region.Offset:])}
		k.RawDescriptor = k.RawHeader.Descriptor(st)
		if err := r.addKernel(k, s); err != nil {
			return err
		}
	}
	return nil
}

// readConfigKernels finds the kernels of the unknown OS, of which only the registers' values tell.
func (r *reader) readConfigKernels(st *amdgpu.GCNSubtarget) error {
	for _, p := range r.Programs {
		if d, isKernel := p.Config.Descriptor(st); isKernel {
			k := &Kernel{Kernel: abi.Kernel{Name: p.Name}, RawDescriptor: d}
			if err := r.addKernel(k, &Symbol{Name: p.Name, Offset: p.Offset}); err != nil {
				return err
			}
		}
	}
	return nil
}

// readR600Kernels lists the compute programs. They have no descriptors, and their GPRs count as VGPRs.
func (r *reader) readR600Kernels() {
	for _, p := range r.Programs {
		if needs := config.Decode(p.Config); needs.Stage == config.Compute {
			r.Kernels = append(r.Kernels, &Kernel{DescriptorOffset: p.Offset, EntryOffset: p.Offset, Kernel: abi.Kernel{
				Name: p.Name, ArgStyle: abi.PrefixedArgs, ArgsUnknown: true, VGPRs: needs.GPRs, LDS: needs.LDS, CodeSize: int(p.Size),
				WaveSize: r.Target.Subtarget().WaveSize(), MaxGroupSize: config.MaxGroupSize,
			}})
		}
	}
}

// describeMesaKernels adds what headers and configuration blocks hold beyond a descriptor.
func (r *reader) describeMesaKernels() {
	configs := map[uint64]abi.Config{}
	for _, p := range r.Programs {
		configs[p.Offset] = p.Config
	}
	for _, k := range r.Kernels {
		if h := (*kd.Header)(k.RawHeader); h != nil {
			k.SGPRs, k.VGPRs = int(kd.HeaderSGPRs.Get(h)), int(kd.HeaderVGPRs.Get(h))
		}
		if block := configs[k.DescriptorOffset]; block != nil {
			sgprs, _ := block.Lookup(abi.SpilledSGPRs)
			vgprs, _ := block.Lookup(abi.SpilledVGPRs)
			k.SGPRSpills, k.VGPRSpills = int(sgprs), int(vgprs)
		}
		k.ArgStyle = abi.ArgStyleOf(r.Target)
	}
}
