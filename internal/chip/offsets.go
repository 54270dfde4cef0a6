package chip

// Offsets is the set of byte offsets that an instruction's immediate field can safely hold: the multiples of Align
// from Min to Max. Whether the base address allows folding an offset at all is for the caller to decide.
type Offsets struct {
	Min, Max int32
	Align    int32
}

// Fits reports whether the field can hold offset.
func (r Offsets) Fits(offset int64) bool {
	return offset >= int64(r.Min) && offset <= int64(r.Max) && offset&int64(r.Align-1) == 0
}

func signedBits(n int) Offsets   { return Offsets{Min: -1 << (n - 1), Max: 1<<(n-1) - 1, Align: 1} }
func unsignedBits(n int) Offsets { return Offsets{Max: 1<<n - 1, Align: 1} }

// SMEMOffsets returns the offsets of scalar loads, through a pointer or a buffer. The field is signed from gfx9 on, but
// a negative total offset is illegal. gfx6 and gfx7 encode dwords, gfx7 with a literal beyond 255 of them.
func (c *GCN) SMEMOffsets() Offsets {
	switch c.gen {
	case GFX6:
		return Offsets{Max: 255 * 4, Align: 4}
	case GFX7:
		return Offsets{Max: 1<<31 - 4, Align: 4}
	case GFX12:
		return unsignedBits(23)
	}
	return unsignedBits(20)
}

// GlobalOffsets returns the offsets of global_* instructions; only 0 on a chip without them.
func (c *GCN) GlobalOffsets() Offsets {
	switch {
	case !c.Has(FlatOffsets):
		return unsignedBits(0)
	case c.gen == GFX10:
		return signedBits(12)
	case c.gen >= GFX12:
		return signedBits(24)
	}
	return signedBits(13)
}

// FlatOffsets returns the offsets of flat_* instructions.
func (c *GCN) FlatOffsets() Offsets {
	if c.Has(FlatSegmentOffsetBug) {
		return unsignedBits(0)
	}
	r := c.GlobalOffsets()
	if c.gen < GFX12 {
		r.Min = 0
	}
	return r
}

// ScratchOffsets returns the offsets of scratch_* instructions, in any addressing mode.
func (c *GCN) ScratchOffsets() Offsets {
	r := c.GlobalOffsets()
	if c.Has(NegativeScratchOffsetBug) || c.Has(NegativeUnalignedScratchOffsetBug) {
		r.Min = 0
	}
	return r
}

// BufferOffsets returns the offsets of buffer_* instructions.
func (c *GCN) BufferOffsets() Offsets {
	if c.gen >= GFX12 {
		return unsignedBits(23)
	}
	return unsignedBits(12)
}

// DSOffsets returns the offsets of LDS instructions with one address.
func (c *GCN) DSOffsets() Offsets { return unsignedBits(16) }
