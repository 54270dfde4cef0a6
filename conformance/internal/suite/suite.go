// Package suite describes test programs with their launches and expected results, and runs them on the emulator.
package suite

import "github.com/wavec/wavec/conformance/internal/llvm"

// A Program is one OpenCL C file and the launches that test it.
type Program struct {
	Name   string
	Source []byte
	Flags  []string // for clang
	Cases  []Case
}

// IR returns the optimised module that both compilers are given.
func (p *Program) IR(chip llvm.Chip) ([]byte, error) { return llvm.OpenCL(chip, p.Source, p.Flags...) }

// A Case is one launch of one kernel.
type Case struct {
	Name, Kernel string
	Dimensions   int
	Grid, Offset [3]int // in work-items
	Group        [3]int // all zero leaves the choice to the runner
	Args         []Arg
}

// An ArgKind says how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Value  ArgKind = iota // Data is the value
	Buffer                // Size bytes of global memory, which start as Data, or unwritten if that is nil
	Local                 // Size bytes of LDS; a null pointer if the parameter is a global one
)

// An Arg is one kernel argument.
type Arg struct {
	Kind ArgKind
	Size int
	Data []byte
	Want *Expected // what a Buffer must hold afterwards, or nil
}
