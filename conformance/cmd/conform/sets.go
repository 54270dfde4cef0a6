package main

import (
	"fmt"
	"strings"

	"github.com/wavec/wavec/conformance/internal/apps"
	"github.com/wavec/wavec/conformance/internal/kernels"
	"github.com/wavec/wavec/conformance/internal/piglit"
	"github.com/wavec/wavec/conformance/internal/random"
	"github.com/wavec/wavec/conformance/internal/suite"
)

var sets = map[string]func() ([]suite.Program, error){
	"kernels":    kernels.Programs,
	"typed":      inDialect(suite.Typed, kernels.Programs),
	"raw":        inDialect(suite.Raw, kernels.Programs),
	"raw-piglit": inDialect(suite.Raw, piglit.Programs),
	"execute":    piglit.Execute,
	"matrix":     kernels.Matrix,
	"piglit":     piglit.Programs,
	"apps":       apps.Programs,
	"image-apps": apps.WithImages,
}

func inDialect(dialect suite.Dialect, set func() ([]suite.Program, error)) func() ([]suite.Program, error) {
	return func() ([]suite.Program, error) {
		programs, err := set()
		for i := range programs {
			programs[i].Dialect = dialect
		}
		return programs, err
	}
}

func load(list string) (all []suite.Program, err error) {
	for name := range strings.SplitSeq(list, ",") {
		programs, err := loadSet(name)
		if err != nil {
			return nil, err
		}
		all = append(all, programs...)
	}
	return all, nil
}

func loadSet(name string) ([]suite.Program, error) {
	if set := sets[name]; set != nil {
		return set()
	}
	var first, end int
	if n, _ := fmt.Sscanf(name, "random%d-%d", &first, &end); n == 1 {
		return random.Programs(0, first), nil
	} else if n == 2 {
		return random.Programs(first, end), nil
	}
	return suite.Glob(name)
}
