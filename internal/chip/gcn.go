package chip

import "fmt"

// A Setting is the state of a target ID feature, XNACK or SRAMECC. The values are those of ELF's e_flags.
type Setting uint8

// The settings.
const (
	Unsupported Setting = iota // the processor lacks the feature
	Any                        // the code must run with the feature on or off
	Off
	On
)

// MayBeOn reports whether the code has to work with the feature on.
func (s Setting) MayBeOn() bool { return s == Any || s == On }

// A GCN is an amdgcn processor together with the modes that code is made for. It is immutable and comparable.
type GCN struct {
	proc           *Processor
	features       features
	gen            Gen
	waveSize       uint8
	xnack, sramecc Setting

	// The user's own choices outrank a front end's.
	waveSizeChosen, cuModeChosen bool
}

// NewGCN returns p in its default modes, changed by a comma-separated list of +feature and -feature. hsa says that the
// code runs under the HSA runtime, which installs a trap handler and enables unaligned access.
func NewGCN(p *Processor, hsa bool, list string) (GCN, error) {
	c := GCN{proc: p, features: p.features(), gen: p.Gen, waveSize: 64}
	if c.gen >= GFX10 {
		c.waveSize = 32
	}
	if c.Has(XNACKSupport) {
		c.xnack = Any
	}
	if c.Has(SRAMECCSupport) {
		c.sramecc = Any
	}
	c.features.set(TrapHandler, hsa)
	c.features.set(UnalignedAccessMode, hsa)
	c.features.set(FlatForGlobal, c.Has(FlatAddressSpace) && (hsa || !c.Has(Addr64)))
	c.features.set(FlatScratch, c.Has(ArchitectedFlatScratch))
	c.features.set(DS128, c.Has(CIInsts))
	c.features.set(PRTStrictNull, true)
	err := eachFeature(list, c.apply)
	return c, err
}

// MustGCN returns the named processor under HSA with a feature list applied. It is for tests and generators: it panics
// on a bad name or list.
func MustGCN(name, list string) *GCN {
	p := Lookup(name)
	if p == nil || !p.IsGCN() {
		panic("chip: no amdgcn processor " + name)
	}
	c, err := NewGCN(p, true, list)
	if err != nil {
		panic(err)
	}
	return &c
}

// Processor returns the chip's row of the processor table.
func (c *GCN) Processor() *Processor { return c.proc }

// Name returns the processor's canonical name, such as "gfx803" for fiji.
func (c *GCN) Name() string { return c.proc.Name }

// Gen returns the chip's generation.
func (c *GCN) Gen() Gen { return c.gen }

// WaveSize returns the number of lanes in a wave: 32 or 64.
func (c *GCN) WaveSize() int { return int(c.waveSize) }

// Has reports whether the chip has a feature.
func (c *GCN) Has(f Feature) bool { return c.features.has(f) }

// XNACK says whether a load that faults is replayed.
func (c *GCN) XNACK() Setting { return c.xnack }

// SRAMECC says whether registers are protected by ECC, in which case a 16-bit load writes a whole VGPR.
func (c *GCN) SRAMECC() Setting { return c.sramecc }

// WGPMode reports whether a workgroup's waves may spread over both CUs of a workgroup processor.
func (c *GCN) WGPMode() bool { return c.gen >= GFX10 && !c.Has(CUMode) }

// TargetID returns the processor's name with its settings, such as "gfx90a:sramecc+:xnack-".
func (c *GCN) TargetID() string {
	sramecc := [...]string{Off: ":sramecc-", On: ":sramecc+"}[c.sramecc]
	xnack := [...]string{Off: ":xnack-", On: ":xnack+"}[c.xnack]
	return c.proc.Name + sramecc + xnack
}

// WithWaveSize returns the chip with waves of 32 or 64 lanes. Before gfx10, where there is no choice, it returns c.
func (c *GCN) WithWaveSize(lanes int) *GCN {
	if c.gen < GFX10 || lanes == c.WaveSize() {
		return c
	}
	d := *c
	d.waveSize = uint8(lanes)
	return &d
}

// WithWGPMode returns the chip in WGP mode or in CU mode. Before gfx10, where there is no choice, it returns c.
func (c *GCN) WithWGPMode(on bool) *GCN {
	if c.gen < GFX10 || on == c.WGPMode() {
		return c
	}
	d := *c
	d.features.set(CUMode, !on)
	return &d
}

// An R600 is a processor of the r600 architecture. It is immutable.
type R600 struct {
	proc     *Processor
	features features
}

// NewR600 returns p. The feature list may only repeat what p has or lacks.
func NewR600(p *Processor, list string) (R600, error) {
	c := R600{proc: p, features: p.features()}
	err := eachFeature(list, c.check)
	return c, err
}

// Processor returns the chip's row of the processor table.
func (c *R600) Processor() *Processor { return c.proc }

// Name returns the processor's name.
func (c *R600) Name() string { return c.proc.Name }

// Gen returns the chip's generation.
func (c *R600) Gen() Gen { return c.proc.Gen }

// WaveSize returns the number of lanes in a wave: 16, 32 or 64.
func (c *R600) WaveSize() int { return int(c.proc.r600WaveSize) }

// Has reports whether the chip has a feature.
func (c *R600) Has(f Feature) bool { return c.features.has(f) }

// MaxLDS returns the bytes of LDS that one workgroup can use.
func (c *R600) MaxLDS() int {
	if c.Gen() < Evergreen {
		return 0
	}
	return 32 << 10
}

// AppendState appends text that differs between any two chips that are not equal.
func (c *GCN) AppendState(buf []byte) []byte {
	state := *c
	state.proc = nil
	return fmt.Appendf(buf, " %s %#v", c.Name(), state)
}
