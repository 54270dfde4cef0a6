package chip

// Limits that hold on every GCN chip.
const (
	MaxGroupSize = 1024 // work-items in a workgroup
	MaxArchVGPRs = 256  // v0 to v255, and as many AGPRs on a chip that has them
	MaxUserSGPRs = 16

	// InitBugSGPRs is the SGPR count that every kernel claims on a chip with SGPRInitBug.
	InitBugSGPRs = 96

	trapHandlerSGPRs = 16
)

func ceilDiv(n, d int) int    { return (n + d - 1) / d }
func roundUp(n, to int) int   { return ceilDiv(n, to) * to }
func roundDown(n, to int) int { return n / to * to }

// AddressableSGPRs returns how many SGPRs instructions can name, VCC and its like apart.
func (c *GCN) AddressableSGPRs() int {
	switch {
	case c.Has(SGPRInitBug):
		return InitBugSGPRs
	case c.gen >= GFX10:
		return 106
	case c.gen >= GFX8:
		return 102
	}
	return 104
}

// ExtraSGPRs returns how many SGPRs a wave needs beyond its numbered ones. Before gfx10, VCC, XNACK_MASK and
// FLAT_SCRATCH lie in that order below the top of its allocation, so that using one takes the room of those above it.
func (c *GCN) ExtraSGPRs(vcc, flatScratch bool) int {
	switch {
	case c.gen >= GFX10:
	case c.gen >= GFX8 && (flatScratch || c.Has(ArchitectedFlatScratch)):
		return 6
	case flatScratch && c.Has(FlatAddressSpace), c.xnack.MayBeOn():
		return 4
	}
	if vcc {
		return 2
	}
	return 0
}

// MaxSGPRs returns how many numbered SGPRs a wave can use, besides its extra ones, if a SIMD is to hold so many waves.
func (c *GCN) MaxSGPRs(waves, extra int) int {
	if c.gen >= GFX10 {
		return c.AddressableSGPRs()
	}
	if c.Has(SGPRInitBug) {
		return InitBugSGPRs - extra
	}
	file, granule, most := 512, 8, 104
	if c.gen >= GFX8 {
		file, granule, most = 800, 16, 112
	}
	n := file / max(waves, 1)
	if c.Has(TrapHandler) {
		n -= trapHandlerSGPRs
	}
	return min(min(roundDown(n, granule), most)-extra, c.AddressableSGPRs())
}

// VGPRGranule returns the unit in which the hardware gives VGPRs to a wave.
func (c *GCN) VGPRGranule() int {
	n := 4
	switch {
	case c.Has(GFX90AInsts):
		return 8
	case c.Has(ExtraVGPRs):
		n = 12
	case c.Has(GFX103Insts):
		n = 8
	}
	return n * 64 / c.WaveSize()
}

// VGPREncodingGranule returns the unit in which a kernel descriptor counts VGPRs.
func (c *GCN) VGPREncodingGranule() int {
	if c.Has(GFX90AInsts) || c.waveSize == 32 {
		return 8
	}
	return 4
}

// vgprFile returns the number of VGPRs that the waves of one SIMD share.
func (c *GCN) vgprFile() int {
	switch {
	case c.Has(GFX90AInsts):
		return 512
	case c.gen < GFX10:
		return 256
	case c.Has(ExtraVGPRs):
		return 768 * 64 / c.WaveSize()
	}
	return 512 * 64 / c.WaveSize()
}

// MaxVGPRs returns the largest TotalVGPRs of a wave if a SIMD is to hold so many waves. With GFX90AInsts it reaches
// 512, of which at most MaxArchVGPRs are VGPRs proper.
func (c *GCN) MaxVGPRs(waves int) int {
	most := MaxArchVGPRs
	if c.Has(GFX90AInsts) {
		most *= 2
	}
	return min(roundDown(c.vgprFile()/max(waves, 1), c.VGPRGranule()), most)
}

// TotalVGPRs returns how many registers a wave takes for so many VGPRs and AGPRs.
func (c *GCN) TotalVGPRs(vgprs, agprs int) int {
	if c.Has(GFX90AInsts) && agprs > 0 {
		return roundUp(vgprs, 4) + agprs
	}
	return max(vgprs, agprs)
}

// MaxLDS returns the bytes of LDS that one workgroup can use.
func (c *GCN) MaxLDS() int {
	switch {
	case c.gen == GFX6:
		return 32 << 10
	case c.Has(GFX950Insts):
		return 160 << 10
	}
	return 64 << 10
}

// LDSGranule returns the unit, in bytes, in which a workgroup gets LDS.
func (c *GCN) LDSGranule() int {
	switch {
	case c.gen == GFX6:
		return 256
	case c.Has(GFX950Insts):
		return 1280
	}
	return 512
}

// MaxScratch returns the bytes of scratch memory that one work-item can use.
func (c *GCN) MaxScratch() int {
	perWave := 1024 * (1<<13 - 1)
	switch {
	case c.gen >= GFX12:
		perWave = 256 * (1<<18 - 1)
	case c.gen == GFX11:
		perWave = 256 * (1<<15 - 1)
	}
	return perWave / c.WaveSize()
}

// ConstantBusLimit returns how many distinct SGPRs and literals a vector instruction can read. A 64-bit shift can read
// only one on any chip.
func (c *GCN) ConstantBusLimit() int {
	if c.gen >= GFX10 {
		return 2
	}
	return 1
}

// MaxHardClause returns how many instructions s_clause can cover, or 0.
func (c *GCN) MaxHardClause() int {
	switch {
	case c.Has(HardClause63):
		return 63
	case c.Has(HardClause32):
		return 32
	}
	return 0
}
