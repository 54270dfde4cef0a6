package abi

import (
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// A ConfigRegister is the address of a hardware register that a driver sets before it starts a program.
type ConfigRegister uint32

// The registers of a Config. The last two are no hardware's: they count spills, and end every Config.
const (
	ComputeRsrc1       ConfigRegister = 0xb848
	ComputeRsrc2       ConfigRegister = 0xb84c
	ComputeTmpRingSize ConfigRegister = 0xb860
	PixelRsrc1         ConfigRegister = 0xb028
	PixelRsrc2         ConfigRegister = 0xb02c
	VertexRsrc1        ConfigRegister = 0xb128
	GeometryRsrc1      ConfigRegister = 0xb228
	ExportRsrc1        ConfigRegister = 0xb328
	HullRsrc1          ConfigRegister = 0xb428
	LocalRsrc1         ConfigRegister = 0xb528
	SPITmpRingSize     ConfigRegister = 0x286e8
	PSInputEna         ConfigRegister = 0x286cc
	PSInputAddr        ConfigRegister = 0x286d0
	SpilledSGPRs       ConfigRegister = 0x4
	SpilledVGPRs       ConfigRegister = 0x8
)

// A Setting is a value for a register.
type Setting struct {
	Register ConfigRegister
	Value    uint32
}

// A Config is one function's block of the section .AMDGPU.config, which takes the place of descriptors and metadata
// under Mesa and the unknown OS.
type Config []Setting

// Lookup returns a register's value.
func (c Config) Lookup(r ConfigRegister) (value uint32, ok bool) {
	for _, s := range c {
		if s.Register == r {
			return s.Value, true
		}
	}
	return 0, false
}

// The undefined symbols whose relocations a driver for the unknown OS fills with the first two words of the scratch
// buffer's descriptor: the low 32 bits of its address, then the high 16 bits and ScratchSwizzle.
const (
	ScratchDescriptorWord0 = "SCRATCH_RSRC_DWORD0"
	ScratchDescriptorWord1 = "SCRATCH_RSRC_DWORD1"
	ScratchSwizzle         = 1 << 31
)

// FunctionConfig returns the block of a callable function, which sets nothing.
func FunctionConfig() Config {
	return Config{{ComputeRsrc1, 0}, {ComputeRsrc2, 0}, {ComputeTmpRingSize, 0}, {SpilledSGPRs, 0}, {SpilledVGPRs, 0}}
}

// ShaderFunctionConfig is FunctionConfig for a function of the convention amdgpu_gfx.
func ShaderFunctionConfig() Config {
	return Config{{ComputeRsrc1, 0}, {SPITmpRingSize, 0}, {SpilledSGPRs, 0}, {SpilledVGPRs, 0}}
}

// Config returns the block of a kernel that Fit has completed for st.
func (k *Kernel) Config(st *amdgpu.GCNSubtarget) (Config, error) {
	d, err := k.Descriptor(st)
	return k.computeConfig((*chip.GCN)(st), (*kd.Bytes)(&d)), err
}

func (k *Kernel) computeConfig(c *chip.GCN, d *kd.Bytes) Config {
	k.putLDSBlocks(c, d)
	return Config{
		{ComputeRsrc1, uint32(kd.Rsrc1.Get(d))}, {ComputeRsrc2, uint32(kd.Rsrc2.Get(d))},
		{ComputeTmpRingSize, tmpRingSize(c, k.Scratch)},
		{SpilledSGPRs, uint32(k.SGPRSpills)}, {SpilledVGPRs, uint32(k.VGPRSpills)},
	}
}

// putLDSBlocks stores what, under HSA, the command processor takes from the dispatch packet.
func (k *Kernel) putLDSBlocks(c *chip.GCN, d *kd.Bytes) {
	kd.LDSBlocks.Put(d, alignUp(k.LDS, c.LDSGranule())/c.LDSGranule())
}

// TMPRING_SIZE counts a wave's scratch from this bit on.
const tmpRingShift = 12

func tmpRingUnit(c *chip.GCN) int {
	if c.Gen() >= chip.GFX11 {
		return 256
	}
	return 1024
}

func tmpRingSize(c *chip.GCN, scratch int) uint32 {
	return uint32(alignUp(scratch*c.WaveSize(), tmpRingUnit(c))/tmpRingUnit(c)) << tmpRingShift
}

// Config returns the block of a shader that Fit has completed for st.
func (s *Shader) Config(st *amdgpu.GCNSubtarget) Config {
	c := (*chip.GCN)(st)
	k := s.asKernel(c)
	if s.Stage == ComputeStage {
		d := k.encode(c, s.UserSGPRs)
		kd.PrivateSegment.PutBool(&d, s.Scratch > 0)
		return k.computeConfig(c, &d)
	}
	d := kd.Defaults(c)
	kd.PutRegisters(&d, c, s.SGPRs, c.TotalVGPRs(s.VGPRs, s.AGPRs))
	rsrc1 := [...]ConfigRegister{
		PixelStage: PixelRsrc1, VertexStage: VertexRsrc1, GeometryStage: GeometryRsrc1,
		ExportStage: ExportRsrc1, HullStage: HullRsrc1, LocalStage: LocalRsrc1,
	}[min(s.Stage, LocalStage)]
	config := append(make(Config, 0, 7),
		Setting{rsrc1, uint32(kd.RegisterBlocks.Get(&d))}, Setting{SPITmpRingSize, tmpRingSize(c, s.Scratch)})
	if s.Stage == PixelStage {
		unit := c.LDSGranule()
		if c.Gen() >= chip.GFX11 {
			unit *= 2
		}
		config = append(config, Setting{PixelRsrc2, uint32(alignUp(s.LDS, unit) / unit << 8)},
			Setting{PSInputEna, s.PSInputEna}, Setting{PSInputAddr, s.PSInputAddr})
	}
	return append(config, Setting{SpilledSGPRs, uint32(s.SGPRSpills)}, Setting{SpilledVGPRs, uint32(s.VGPRSpills)})
}

// Descriptor returns a descriptor that starts a kernel as Mesa does for the unknown OS: with the address of its
// arguments in s[0:1]. It returns false for the block of a shader or a callable function.
func (c Config) Descriptor(st *amdgpu.GCNSubtarget) (Descriptor, bool) {
	gcn := (*chip.GCN)(st)
	rsrc1, _ := c.Lookup(ComputeRsrc1)
	rsrc2, _ := c.Lookup(ComputeRsrc2)
	ring, _ := c.Lookup(ComputeTmpRingSize)
	var d kd.Bytes
	kd.Rsrc1.Put(&d, int(rsrc1))
	kd.Rsrc2.Put(&d, int(rsrc2))
	kd.Wave32.PutBool(&d, gcn.WaveSize() == 32)
	kd.KernargPtr.PutBool(&d, kd.UserSGPRCount.Get(&d) >= 2)
	kd.GroupSegmentSize.Put(&d, kd.LDSBlocks.Get(&d)*gcn.LDSGranule())
	kd.PrivateSegmentSize.Put(&d, int(ring>>tmpRingShift)*tmpRingUnit(gcn)/gcn.WaveSize())
	finishLegacyDescriptor(&d, gcn)
	return d, kd.KernargPtr.IsSet(&d) || kd.WorkgroupIDX.IsSet(&d) && !gcn.Has(chip.ArchitectedSGPRs)
}

// finishLegacyDescriptor makes up for what the older formats have and lack.
func finishLegacyDescriptor(d *kd.Bytes, c *chip.GCN) {
	kd.LDSBlocks.Put(d, 0)
	if _, vgprs := kd.Registers(d, c); c.Has(chip.GFX90AInsts) {
		kd.PutAccumOffset(d, min(vgprs, chip.MaxArchVGPRs))
	}
}
