// Package suite describes test programs with their launches and expected results, and runs them on the emulator.
package suite

import (
	"regexp"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// A Program is one OpenCL C file or IR module, and the launches that test it.
type Program struct {
	Name      string
	Source    []byte
	Flags     []string // for clang
	Dialect   Dialect
	Target    *llvm.Chip             // if set, the only chip that the program is for
	Module    func() ([]byte, error) // if set, gives the IR, and there is no source
	Cases     []Case
	MakeCases func() ([]Case, error) // if set, gives the cases, which are slow to make
}

// A Dialect is a way to turn OpenCL C into IR.
type Dialect uint8

// The dialects.
const (
	Optimised Dialect = iota // by LLVM 22 at -O2
	Typed                    // by LLVM 14 at -O2, with typed pointers
	Raw                      // by clang 22 with no passes
)

// On returns the chip that the program is compiled for when a chip is asked for.
func (p *Program) On(chip llvm.Chip) llvm.Chip {
	if p.Target != nil {
		return *p.Target
	}
	return chip
}

// AllCases returns Cases, or makes them.
func (p *Program) AllCases() ([]Case, error) {
	if p.MakeCases != nil {
		return p.MakeCases()
	}
	return p.Cases, nil
}

// IR returns the module that both compilers are given.
func (p *Program) IR(chip llvm.Chip) ([]byte, error) {
	if p.Module != nil {
		return p.Module()
	}
	switch p.Dialect {
	case Typed:
		return llvm.TypedOpenCL(p.Source, p.Flags...)
	case Raw:
		return llvm.RawOpenCL(chip, p.Source, p.Flags...)
	}
	return llvm.OpenCL(chip, p.Source, p.Flags...)
}

// A Case is one launch of one kernel.
type Case struct {
	Name, Kernel string
	Dimensions   int
	Grid, Offset [3]int // in work-items
	Group        [3]int // all zero leaves the choice to the runner
	Args         []Arg
	StepLimit    uint64     // in wave instructions, which Run allows many times over; zero for the default
	Exception    *Exception // or nil
}

// An Exception marks a case that fails with LLVM's object, for a cause that has been traced.
type Exception struct {
	Chips *regexp.Regexp // where it fails
	Cause string
	// Miscompiled says that the fault is in LLVM's code and not in the case, so that no other compiler is excused.
	Miscompiled bool
}

// R600AtomicAddress is the cause for which LLVM's global atomics fail on R600.
const R600AtomicAddress = "LLVM gives an atomic operation a byte address, where the RAT counts dwords"

// Excused reports whether the case is known to fail with LLVM's object on a chip.
func (c *Case) Excused(chip llvm.Chip) bool {
	return c.Exception != nil && c.Exception.Chips.MatchString(chip.String())
}

// An ArgKind says how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Value  ArgKind = iota // Data is the value
	Buffer                // Size bytes of global memory, which start as Data, or unwritten if that is nil
	Local                 // Size bytes of LDS
)

// An Arg is one kernel argument.
type Arg struct {
	Kind ArgKind
	Size int
	Data []byte
	Want *Expected // what a Buffer must hold afterwards, or nil
}
