// Package chip describes AMD's GPUs: the processor table, each processor's features, and the limits that follow from
// them. Passes ask a GCN for a feature or a limit, never for a processor's name.
package chip

import (
	"slices"
	"strconv"
)

// A Gen is a hardware generation. Later generations compare greater.
type Gen uint8

// The generations. From GFX6 on, a Gen's value is the major version.
const (
	R600Gen Gen = iota + 2
	R700
	Evergreen
	NorthernIslands
	GFX6
	GFX7
	GFX8
	GFX9
	GFX10
	GFX11
	GFX12
)

func (g Gen) String() string {
	if g >= R600Gen && g < GFX6 {
		return [...]string{"r600", "r700", "evergreen", "northern-islands"}[g-R600Gen]
	}
	return "gfx" + strconv.Itoa(int(g))
}

// A Processor is a row of the processor table. Rows are shared: do not change them.
type Processor struct {
	Name    string
	Aliases []string
	Mach    uint8 // the processor field of an ELF header's e_flags
	Gen     Gen

	// Minor and Stepping complete the ISA version, whose major number is Gen.
	Minor, Stepping uint8

	r600WaveSize uint8
	family       [][]Feature
	with         []Feature
}

// IsGCN reports whether p belongs to the amdgcn architecture and not to r600.
func (p *Processor) IsGCN() bool { return p.Gen >= GFX6 }

func (p *Processor) features() (s features) {
	for _, list := range p.family {
		s.add(list)
	}
	s.add(p.with)
	return s
}

// Processors returns the table, oldest generation first.
func Processors() []Processor { return processors[:] }

// Lookup returns the processor with this name or alias, or nil.
func Lookup(name string) *Processor {
	for i := range processors {
		if p := &processors[i]; p.Name == name || slices.Contains(p.Aliases, name) {
			return p
		}
	}
	return nil
}

// LookupMach returns the processor with this ELF machine number, or nil.
func LookupMach(mach uint8) *Processor {
	for i := range processors {
		if p := &processors[i]; p.Mach == mach {
			return p
		}
	}
	return nil
}
