package chip

// MaxWaves returns how many waves one SIMD can hold.
func (c *GCN) MaxWaves() int {
	switch {
	case c.Has(GFX90AInsts):
		return 8
	case c.gen < GFX10:
		return 10
	case c.Has(GFX103Insts):
		return 16
	}
	return 20
}

// groupSIMDs returns the number of SIMDs over which a workgroup's waves spread.
func (c *GCN) groupSIMDs() int {
	if c.gen >= GFX10 && c.Has(CUMode) {
		return 2
	}
	return 4
}

// MinWaves returns how many waves each SIMD must hold for one workgroup of this size to be resident.
func (c *GCN) MinWaves(groupSize int) int {
	return max(ceilDiv(ceilDiv(groupSize, c.WaveSize()), c.groupSIMDs()), 1)
}

// WavesForSGPRs returns how many waves fit a SIMD if each has so many SGPRs, the extra ones included.
func (c *GCN) WavesForSGPRs(sgprs int) int {
	switch {
	case c.gen >= GFX10:
		return c.MaxWaves()
	case c.gen >= GFX8:
		return min(800/max(sgprs, 1), c.MaxWaves())
	}
	return min(max(512/roundUp(max(sgprs, 1), 8), 5), c.MaxWaves())
}

// WavesForVGPRs returns how many waves fit a SIMD if each has this TotalVGPRs.
func (c *GCN) WavesForVGPRs(vgprs int) int {
	return min(max(c.vgprFile()/roundUp(max(vgprs, 1), c.VGPRGranule()), 1), c.MaxWaves())
}

// WavesForGroup returns how many waves a SIMD holds when workgroups of this size each use so many bytes of LDS.
func (c *GCN) WavesForGroup(lds, groupSize int) int {
	ldsPool, barriers := c.MaxLDS(), 16
	if c.WGPMode() {
		ldsPool, barriers = 2*ldsPool, 2*barriers
	}
	wavesPerGroup := ceilDiv(max(groupSize, 1), c.WaveSize())
	groups := c.MaxWaves() * c.groupSIMDs() / wavesPerGroup
	if wavesPerGroup > 1 {
		groups = min(groups, barriers)
	}
	if lds > 0 {
		groups = min(groups, ldsPool/roundUp(lds, c.LDSGranule()))
	}
	return min(max(ceilDiv(groups*wavesPerGroup, c.groupSIMDs()), 1), c.MaxWaves())
}

// Occupancy returns how many waves of a kernel a SIMD holds. sgprs includes the extra ones, and vgprs is a TotalVGPRs.
func (c *GCN) Occupancy(sgprs, vgprs, lds, groupSize int) int {
	return min(c.WavesForSGPRs(sgprs), c.WavesForVGPRs(vgprs), c.WavesForGroup(lds, groupSize))
}
