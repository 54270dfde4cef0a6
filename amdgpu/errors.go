package amdgpu

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/wavec/wavec/internal/chip"
)

// A TargetError reports an argument that NewTarget cannot accept.
type TargetError struct {
	Part       string // "triple", "processor" or "feature"
	Value      string // as it was given
	Reason     string
	Suggestion string // a value that was perhaps meant, or ""
}

func (e *TargetError) Error() string {
	s := fmt.Sprintf("%s %.80q: %s", e.Part, e.Value, e.Reason)
	if e.Suggestion != "" {
		s += fmt.Sprintf("; did you mean %q?", e.Suggestion)
	}
	return s
}

func unknownProcessor(name string) error {
	e := &TargetError{Part: "processor", Value: name, Reason: "no such processor"}
	switch name {
	case "gfx1250", "gfx1251":
		e.Reason = "processors after gfx1201 are not supported"
	case "gfx940", "gfx941":
		e.Reason, e.Suggestion = "this prototype is not supported", "gfx942"
	default:
		var names []string
		for _, p := range chip.Processors() {
			names = append(append(names, p.Name), p.Aliases...)
		}
		e.Suggestion = nearest(name, names)
	}
	return e
}

func featureError(bad *chip.FeatureError) error {
	e := &TargetError{Part: "feature", Value: bad.Entry, Reason: bad.Reason}
	if bad.Unknown {
		if name := nearest(bad.Entry[1:], chip.FeatureNames()); name != "" {
			e.Suggestion = bad.Entry[:1] + name
		}
	}
	return e
}

// nearest returns the name that is fewest edits away from a misspelling, or "" if none is close.
func nearest(misspelt string, names []string) string {
	const longestName = 64
	if len(misspelt) > longestName {
		return ""
	}
	best, limit := "", len(misspelt)/3+2
	for _, name := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(misspelt), name); d < limit {
			best, limit = name, d
		}
	}
	return best
}
