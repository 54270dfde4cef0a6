package llvm

import "strings"

// Triple is the target triple of every check.
const Triple = "amdgcn-amd-amdhsa"

// A Chip is a processor in one wave size.
type Chip struct {
	Processor string
	Wave64    bool // on a processor whose default is wave32
}

const wave64Suffix = "-w64"

// ParseChip reads a name such as "gfx900" or "gfx1100-w64".
func ParseChip(name string) Chip {
	processor, wave64 := strings.CutSuffix(name, wave64Suffix)
	return Chip{processor, wave64}
}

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
	if c.Wave64 {
		return c.Processor + wave64Suffix
	}
	return c.Processor
}

// Features returns the chip's feature string, as -mattr takes it.
func (c Chip) Features() string {
	if c.Wave64 {
		return "+wavefrontsize64"
	}
	return ""
}

func (c Chip) llcFlags() []string {
	return []string{"-mtriple=" + Triple, "-mcpu=" + c.Processor, "-mattr=" + c.Features(), "-O2"}
}
