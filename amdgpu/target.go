// Package amdgpu names what code is made for: a triple, a processor and its features.
package amdgpu

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/chip"
)

// An OS is the runtime that loads the code. It decides the object format and how a kernel receives its inputs.
type OS uint8

// The runtimes that a triple can name.
const (
	UnknownOS OS = iota
	AMDHSA
	AMDPAL
	Mesa3D
)

var osNames = [...]string{UnknownOS: "unknown", AMDHSA: "amdhsa", AMDPAL: "amdpal", Mesa3D: "mesa3d"}

// String returns the name that the OS has in a triple.
func (os OS) String() string {
	if int(os) >= len(osNames) {
		return osNames[UnknownOS]
	}
	return osNames[os]
}

// A Target is a processor, its features and an OS. It is immutable, so goroutines may share it.
type Target struct {
	triple string // as it was given
	os     OS
	gcn    chip.GCN
	r600   chip.R600
}

// NewTarget returns the target for a triple such as "amdgcn-amd-amdhsa", a processor and a feature list.
//
// The processor is a name ("gfx803"), an alias ("fiji") or a target ID ("gfx90a:sramecc+:xnack-"). The list has LLVM's
// form, "+wavefrontsize64,+cumode". It may repeat any feature of the processor, as front ends do, but a feature that is
// unknown, or that the hardware cannot deliver, is an error. Every error is a *TargetError.
func NewTarget(triple, processor, features string) (*Target, error) {
	isGCN, os, err := parseTriple(triple)
	if err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(processor, ":")
	p, err := findProcessor(name, isGCN)
	if err != nil {
		return nil, err
	}
	if name != processor {
		settings, err := targetIDFeatures(processor, features)
		if err != nil {
			return nil, err
		}
		features += settings
	}
	t := &Target{triple: triple, os: os}
	if isGCN {
		t.gcn, err = chip.NewGCN(p, os == AMDHSA, features)
	} else {
		t.r600, err = chip.NewR600(p, features)
	}
	if bad, ok := errors.AsType[*chip.FeatureError](err); ok {
		return nil, featureError(bad)
	}
	return t, nil
}

func parseTriple(triple string) (isGCN bool, os OS, err error) {
	arch, rest, _ := strings.Cut(triple, "-")
	if arch != "amdgcn" && arch != "r600" {
		return false, 0, &TargetError{Part: "triple", Value: triple,
			Reason: "the architecture is neither amdgcn nor r600", Suggestion: "amdgcn-amd-amdhsa"}
	}
	// As in LLVM, the vendor may be left out, and the environment means nothing to code generation.
	vendor, rest, _ := strings.Cut(rest, "-")
	osName, _, _ := strings.Cut(rest, "-")
	for i, name := range osNames {
		if name == osName || name == vendor && OS(i) != UnknownOS {
			os, osName = OS(i), ""
		}
	}
	if osName != "" {
		return false, 0, &TargetError{Part: "triple", Value: triple,
			Reason: "the OS is none of amdhsa, amdpal, mesa3d and unknown", Suggestion: arch + "-amd-amdhsa"}
	}
	if arch == "r600" && (os == AMDHSA || os == AMDPAL) {
		return false, 0, &TargetError{Part: "triple", Value: triple,
			Reason: os.String() + " does not run on r600", Suggestion: "r600--"}
	}
	return arch == "amdgcn", os, nil
}

func findProcessor(name string, isGCN bool) (*chip.Processor, error) {
	p := chip.Lookup(name)
	switch {
	case name == "":
		return nil, &TargetError{Part: "processor", Reason: "none is named; choose one such as gfx900 or gfx1100"}
	case p == nil:
		return nil, unknownProcessor(name)
	case p.IsGCN() != isGCN:
		return nil, &TargetError{Part: "processor", Value: name, Reason: "it needs a triple that starts with " + archOf(p)}
	}
	return p, nil
}

func archOf(p *chip.Processor) string {
	if p.IsGCN() {
		return "amdgcn"
	}
	return "r600"
}

// targetIDFeatures turns the settings of a target ID into entries to append to a feature list.
func targetIDFeatures(id, features string) (string, error) {
	var list string
	for _, setting := range strings.Split(id, ":")[1:] {
		name := strings.TrimRight(setting, "+-")
		sign := setting[len(name):]
		if name != "xnack" && name != "sramecc" || len(sign) != 1 {
			return "", &TargetError{Part: "processor", Value: id,
				Reason: "each setting of a target ID is xnack+, xnack-, sramecc+ or sramecc-"}
		}
		opposite := strings.Trim("+-", sign) + name
		if strings.Contains(features+list+",", opposite+",") {
			return "", &TargetError{Part: "processor", Value: id, Reason: name + " is asked to be both on and off"}
		}
		list += "," + sign + name
	}
	return list, nil
}

func (t *Target) isGCN() bool { return t.gcn.Processor() != nil }

// OS returns the runtime that the triple names.
func (t *Target) OS() OS { return t.os }

// Triple returns the triple in its canonical form, such as "amdgcn-amd-amdhsa".
func (t *Target) Triple() string {
	if !t.isGCN() {
		return [...]string{UnknownOS: "r600-unknown-unknown", Mesa3D: "r600-mesa-mesa3d"}[t.os]
	}
	return [...]string{
		UnknownOS: "amdgcn-unknown-unknown",
		AMDHSA:    "amdgcn-amd-amdhsa",
		AMDPAL:    "amdgcn-amd-amdpal",
		Mesa3D:    "amdgcn-mesa-mesa3d",
	}[t.os]
}

// Processor returns the processor's canonical name: "gfx803" for "fiji".
func (t *Target) Processor() string { return t.Subtarget().Name() }

// Subtarget returns the processor with its features: a *GCNSubtarget or an *R600Subtarget.
func (t *Target) Subtarget() Subtarget {
	if t.isGCN() {
		return (*GCNSubtarget)(&t.gcn)
	}
	return (*R600Subtarget)(&t.r600)
}

// String returns the name by which runtimes know the target, such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
func (t *Target) String() string {
	if t.isGCN() {
		return t.Triple() + "--" + t.gcn.TargetID()
	}
	return t.Triple() + "--" + t.r600.Name()
}

// AssemblerName is String with the triple as it was given, completed as LLVM's tools complete it. Their assembler
// accepts no other spelling in .amdgcn_target.
func (t *Target) AssemblerName() string {
	parts := strings.SplitN(t.triple, "-", 4)
	if len(parts) > 1 && t.os != UnknownOS && parts[1] == t.os.String() {
		parts = slices.Insert(parts, 1, "")
	}
	var triple [4]string
	for i, part := range parts[:min(len(parts), len(triple))] {
		triple[i] = cmp.Or(part, "unknown")
	}
	return strings.Join(triple[:], "-") + strings.TrimPrefix(t.String(), t.Triple()+"-")
}

// WithDefaults returns the target with the modes that a front end asks for in a function's "target-features" attribute:
// the wave size, CU mode, XNACK and SRAMECC, where NewTarget's arguments left them open. It ignores all other entries,
// and returns t itself if nothing changes.
func (t *Target) WithDefaults(attribute string) *Target {
	if !t.isGCN() {
		return t
	}
	if c := t.gcn.Refine(attribute); c != &t.gcn {
		return &Target{triple: t.triple, os: t.os, gcn: *c}
	}
	return t
}
