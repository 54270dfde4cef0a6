package chip

import (
	"slices"
	"strconv"
	"strings"
)

// A FeatureError reports an entry of a feature list that cannot be honoured.
type FeatureError struct {
	Entry   string // as written, such as "+xnack"
	Reason  string
	Unknown bool // no feature has this name
}

func (e *FeatureError) Error() string { return "feature " + strconv.Quote(e.Entry) + ": " + e.Reason }

const unknownFeature = "no such feature"

// eachFeature calls apply, which returns its objection or "", on each entry of a feature list.
func eachFeature(list string, apply func(name string, on bool) string) error {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		reason := "it must start with + or -"
		if entry[0] == '+' || entry[0] == '-' {
			reason = apply(entry[1:], entry[0] == '+')
		}
		if reason != "" {
			return &FeatureError{Entry: entry, Reason: reason, Unknown: reason == unknownFeature}
		}
	}
	return nil
}

// FeatureNames returns the names that a feature list can change or confirm.
func FeatureNames() []string {
	names := append([]string{"xnack", "sramecc", "wavefrontsize32", "wavefrontsize64"}, featureNames[:]...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (c *GCN) apply(name string, on bool) string {
	switch name {
	case "xnack":
		return c.choose(&c.xnack, on)
	case "sramecc":
		return c.choose(&c.sramecc, on)
	case "wavefrontsize32":
		return c.chooseWaveSize(32, on)
	case "wavefrontsize64":
		return c.chooseWaveSize(64, on)
	}
	f, ok := FeatureNamed(name)
	if !ok {
		return checkInert(name)
	}
	if f == CUMode {
		c.cuModeChosen = true
	}
	switch {
	case on == c.Has(f):
	case c.canSwitch(f, on):
		c.features.set(f, on)
	case on && f == CUMode: // the only mode that there is before gfx10
	default:
		return fixedFeature(c.proc, on)
	}
	return ""
}

// canSwitch reports whether the hardware leaves a choice about f.
func (c *GCN) canSwitch(f Feature, on bool) bool {
	switch f {
	case CUMode:
		return c.gen >= GFX10
	case TgSplit:
		return c.Has(GFX90AInsts)
	case FlatForGlobal:
		return c.Has(FlatAddressSpace) && c.Has(Addr64)
	case FlatScratch:
		return c.Has(FlatScratchInsts) && !c.Has(ArchitectedFlatScratch)
	case DS128:
		return c.Has(CIInsts)
	case UnalignedAccessMode, TrapHandler, PreciseMemory, PRTStrictNull, UnsafeDSOffsetFolding, AutoWaitBeforeBarrier,
		DebuggerPrologue, DebuggerNops, DebuggerRegisters:
		return true
	case PackedFP32, FastFMA32, MadMacF32, VOPD, BackOffBarrier,
		UnalignedBufferAccess, UnalignedDSAccess, UnalignedScratchAccess:
		return !on // code is right without them
	}
	return false
}

func (c *GCN) choose(s *Setting, on bool) string {
	switch {
	case *s == Unsupported && on:
		return fixedFeature(c.proc, on)
	case *s == Unsupported:
	case on:
		*s = On
	default:
		*s = Off
	}
	return ""
}

func (c *GCN) chooseWaveSize(lanes uint8, on bool) string {
	if !on {
		lanes = 32 + 64 - lanes
	}
	if c.gen < GFX10 && lanes != 64 {
		return c.Name() + " has only waves of 64 lanes"
	}
	if c.waveSizeChosen && lanes != c.waveSize {
		return "the list also asks for waves of " + strconv.Itoa(c.WaveSize()) + " lanes"
	}
	c.waveSize, c.waveSizeChosen = lanes, true
	return ""
}

// Refine returns the chip with the wave size, CU mode, XNACK, SRAMECC and debugger settings of a function's "target-features"
// attribute, as far as the user left them open and the processor offers them. The attribute's other entries only
// describe the processor that the front end had in mind, and are ignored.
func (c *GCN) Refine(attribute string) *GCN {
	d := *c
	for entry := range strings.SplitSeq(attribute, ",") {
		if len(entry) < 2 {
			continue
		}
		name, on := entry[1:], entry[0] == '+'
		switch {
		case name == "xnack" && c.xnack == Any,
			name == "sramecc" && c.sramecc == Any,
			name == "cumode" && !c.cuModeChosen,
			on && (name == "tgsplit" || strings.HasPrefix(name, "amdgpu-debugger-")),
			strings.HasPrefix(name, "wavefrontsize") && on:
			d.apply(name, on) // what the chip refuses stays as it is
		}
	}
	d.waveSizeChosen, d.cuModeChosen = c.waveSizeChosen, c.cuModeChosen
	if d == *c {
		return c
	}
	refined := d // d itself stays off the heap when nothing changes
	return &refined
}

func (c *R600) check(name string, on bool) string {
	var has bool
	if lanes, ok := strings.CutPrefix(name, "wavefrontsize"); ok {
		has = lanes == strconv.Itoa(c.WaveSize())
	} else if f, ok := FeatureNamed(name); ok {
		has = c.Has(f)
	} else {
		return checkInert(name)
	}
	if has != on {
		return fixedFeature(c.proc, on)
	}
	return ""
}

// FeatureNamed returns the feature that has this name in LLVM.
func FeatureNamed(name string) (Feature, bool) {
	i := slices.Index(featureNames[:], name)
	return Feature(i), i >= 0 && name != ""
}

func checkInert(name string) string {
	if slices.Contains(inertFeatures[:], name) {
		return ""
	}
	return unknownFeature
}

func fixedFeature(p *Processor, on bool) string {
	if on {
		return p.Name + " does not have it"
	}
	return "it cannot be turned off on " + p.Name
}
