package main

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavec/wavec/amdgpu"
)

// targetFlags are spelt as llc's are.
type targetFlags struct{ triple, processor, features string }

func (t *targetFlags) declare(flags *flag.FlagSet) {
	flags.StringVar(&t.triple, "mtriple", "", "the target `triple`, such as amdgcn-amd-amdhsa")
	flags.StringVar(&t.processor, "mcpu", "", "the `processor` or target ID, such as gfx1100 or gfx90a:xnack-")
	flags.Func("mattr", "target `features`, such as +wavefrontsize64,+cumode", func(list string) error {
		t.features += list + ","
		return nil
	})
}

// optional returns nil if no flag names a target, for an input that may name its own.
func (t *targetFlags) optional() (*amdgpu.Target, error) {
	switch {
	case *t == targetFlags{}:
		return nil, nil
	case t.processor == "":
		return nil, usagef("-mtriple and -mattr need -mcpu")
	}
	return amdgpu.NewTarget(cmp.Or(t.triple, "amdgcn-amd-amdhsa"), t.processor, t.features)
}

// A fileType is a value of -filetype.
type fileType string

const (
	loadable    fileType = "hsaco"
	relocatable fileType = "obj"
	assembly    fileType = "asm"
)

var extensions = map[fileType]string{loadable: ".hsaco", relocatable: ".o", assembly: ".s"}

// outputFlags say what is written, and where.
type outputFlags struct {
	path string
	typ  fileType
}

func (o *outputFlags) declare(flags *flag.FlagSet, typeUsage string, types ...fileType) {
	flags.StringVar(&o.path, "o", "", "the output `file`, or - for standard output (default: the input's name with another extension)")
	flags.Func("filetype", typeUsage, func(name string) error {
		if o.typ = fileType(name); !slices.Contains(types, o.typ) {
			return fmt.Errorf("choose one of %v", types)
		}
		return nil
	})
}

// pathFor returns the output's path, once its type is known.
func (o *outputFlags) pathFor(input string) string {
	if o.path != "" || input == stdio {
		return cmp.Or(o.path, stdio)
	}
	return strings.TrimSuffix(input, filepath.Ext(input)) + extensions[o.typ]
}
