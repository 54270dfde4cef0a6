package llvm

import (
	"cmp"
	"strings"

	"github.com/wavec/wavec/internal/chip"
)

// The target triples.
const (
	Triple = "amdgcn-amd-amdhsa" // the default
	Mesa   = "amdgcn-mesa-mesa3d"
	R600   = "r600--"
)

// A Chip is a processor in one wave size, under one operating system.
type Chip struct {
	Processor   string
	Wave64      bool   // on a processor whose default is wave32
	OtherTriple string // or empty for amdhsa
}

const wave64Suffix, mesaSuffix = "-w64", "-mesa"

// ParseChip reads a name such as "gfx900", "gfx1100-w64", "tahiti-mesa" or "cypress".
func ParseChip(name string) Chip {
	var c Chip
	name, mesa := strings.CutSuffix(name, mesaSuffix)
	c.Processor, c.Wave64 = strings.CutSuffix(name, wave64Suffix)
	if p := chip.Lookup(c.Processor); p != nil && !p.IsGCN() {
		c.OtherTriple = R600
	} else if mesa {
		c.OtherTriple = Mesa
	}
	return c
}

// Triple returns the chip's target triple.
func (c Chip) Triple() string { return cmp.Or(c.OtherTriple, Triple) }

// IsR600 reports whether the chip is of the VLIW family.
func (c Chip) IsR600() bool { return strings.HasPrefix(c.OtherTriple, "r600") }

// ParseChips reads a list of names, separated by commas. The name "core" stands for CoreChips and "all" for AllChips.
func ParseChips(list string) (chips []Chip) {
	for name := range strings.SplitSeq(list, ",") {
		switch name {
		case "core":
			chips = append(chips, CoreChips()...)
		case "all":
			chips = append(chips, AllChips()...)
		default:
			chips = append(chips, ParseChip(name))
		}
	}
	return chips
}

// CoreChips are four unlike chips, on which the most is checked.
func CoreChips() []Chip { return ParseChips("gfx900,gfx1100,gfx942,gfx803") }

// AllChips has a chip of each generation that runs amdhsa code objects, and both wave sizes.
func AllChips() []Chip {
	return ParseChips("core,bonaire,gfx90a,gfx950,gfx1010,gfx1030,gfx1030-w64,gfx1100-w64,gfx1151,gfx1201")
}

func (c Chip) String() string {
	name := c.Processor
	if c.Wave64 {
		name += wave64Suffix
	}
	if c.OtherTriple == Mesa {
		name += mesaSuffix
	}
	return name
}

// Features returns the chip's feature string, as -mattr takes it.
func (c Chip) Features() string {
	if c.Wave64 {
		return "+wavefrontsize64"
	}
	return ""
}

func (c Chip) llcFlags() []string {
	return []string{"-mtriple=" + c.Triple(), "-mcpu=" + c.Processor, "-mattr=" + c.Features(), "-O2"}
}
