package amdgpu

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
)

// A Subtarget is a processor with its features. It is a *GCNSubtarget or an *R600Subtarget.
type Subtarget interface {
	// Name returns the processor's canonical name.
	Name() string
	// WaveSize returns the number of lanes in a wave.
	WaveSize() int
	// MaxLDS returns the bytes of local memory that one workgroup can use.
	MaxLDS() int

	isSubtarget()
}

// A GCNSubtarget is a processor from gfx6 to gfx12.
type GCNSubtarget chip.GCN

func (st *GCNSubtarget) isSubtarget()    {}
func (st *GCNSubtarget) chip() *chip.GCN { return (*chip.GCN)(st) }

// Name returns the processor's canonical name.
func (st *GCNSubtarget) Name() string { return st.chip().Name() }

// Generation returns the major ISA version, from 6 to 12.
func (st *GCNSubtarget) Generation() int { return int(st.chip().Gen()) }

// WaveSize returns the number of lanes in a wave: 32 or 64.
func (st *GCNSubtarget) WaveSize() int { return st.chip().WaveSize() }

// MaxLDS returns the bytes of local memory that one workgroup can use.
func (st *GCNSubtarget) MaxLDS() int { return st.chip().MaxLDS() }

// HasFeature reports whether the processor has a hardware feature or mode, by LLVM's name: "dot2-insts", "cumode".
func (st *GCNSubtarget) HasFeature(name string) bool {
	f, ok := chip.FeatureNamed(name)
	return ok && st.chip().Has(f)
}

// Usage is what a kernel takes of the resources that waves share.
type Usage struct {
	SGPRs     int // for each wave, with VCC and its like
	VGPRs     int // for each lane
	AGPRs     int // for each lane
	LDS       int // bytes for each workgroup
	GroupSize int // work-items in a workgroup
}

// Occupancy returns how many waves of a kernel one SIMD holds at a time.
func (st *GCNSubtarget) Occupancy(u Usage) int {
	c := st.chip()
	return c.Occupancy(u.SGPRs, c.TotalVGPRs(u.VGPRs, u.AGPRs), u.LDS, u.GroupSize)
}

// An R600Subtarget is a processor from R600 to Northern Islands.
type R600Subtarget chip.R600

func (st *R600Subtarget) isSubtarget()     {}
func (st *R600Subtarget) chip() *chip.R600 { return (*chip.R600)(st) }

// Name returns the processor's name.
func (st *R600Subtarget) Name() string { return st.chip().Name() }

// WaveSize returns the number of lanes in a wave: 16, 32 or 64.
func (st *R600Subtarget) WaveSize() int { return st.chip().WaveSize() }

// MaxLDS returns the bytes of local memory that one workgroup can use.
func (st *R600Subtarget) MaxLDS() int { return st.chip().MaxLDS() }

// IsCayman reports whether an ALU bundle has four slots, not five.
func (st *R600Subtarget) IsCayman() bool { return st.chip().Has(chip.CaymanISA) }

// HasVertexCache reports whether vertex fetches have a cache of their own.
func (st *R600Subtarget) HasVertexCache() bool { return st.chip().Has(chip.VertexCache) }

// A Processor describes one of the processors that NewTarget accepts.
type Processor struct {
	Name       string
	Aliases    []string
	Arch       string // the first part of its triple: "amdgcn" or "r600"
	Generation string // such as "gfx9" or "evergreen"
}

// Processors lists the processors, oldest generation first.
func Processors() []Processor {
	table := chip.Processors()
	list := make([]Processor, len(table))
	for i := range table {
		p := &table[i]
		list[i] = Processor{Name: p.Name, Aliases: slices.Clone(p.Aliases), Arch: archOf(p), Generation: p.Gen.String()}
	}
	return list
}
