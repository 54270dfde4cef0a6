package lower

import (
	"github.com/llir/llvm/ir"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/bitcode"
	"github.com/wavec/wavec/lower/internal/front"
	"github.com/wavec/wavec/lower/internal/llir"
	"github.com/wavec/wavec/lower/internal/text"
)

// A Module is IR that has been read and checked. It never changes, so any
// number of goroutines may compile it at once, for any targets.
type Module ssa.Module

// An Error reports IR that is malformed, or that cannot be compiled. It has the
// fields File, Line, Column, Function, Instruction, Cause and Remedy.
type Error = ssa.Error

// A ReadOption is a setting of Parse or Import.
type ReadOption func(*readSettings)

type readSettings struct {
	name string
	era  front.Era
}

// An Era is a numbering of the address spaces. LLVM changed it twice in February 2018.
type Era uint8

// The eras. In all of them, 1 is global and 3 is local.
const (
	Modern    = Era(front.Modern)    // 0 is flat, 2 region, 4 constant and 5 private
	Early2018 = Era(front.Early2018) // 0 is flat, 2 constant, 4 region and 5 private, as with the amdgiz triples
	// Until2018 has 0 for private, 2 for constant, 4 for flat and 5 for region. If such a
	// module marks no function as a kernel, each external one that returns nothing is one.
	Until2018 = Era(front.Until2018)
)

// AddressSpaces says how the module numbers its address spaces. Without it the
// module's data layout decides, and a module that has none is Modern.
func AddressSpaces(era Era) ReadOption { return func(s *readSettings) { s.era = front.Era(era) } }

// SourceName sets what errors call the module's source.
func SourceName(name string) ReadOption { return func(s *readSettings) { s.name = name } }

func settingsOf(name string, options []ReadOption) readSettings {
	if len(options) == 0 {
		return readSettings{name: name}
	}
	s := readSettings{name: name}
	for _, option := range options {
		option(&s)
	}
	return s
}

// Parse reads LLVM IR as text or bitcode, with opaque or typed pointers. Errors call
// the source by name, and are of type *Error. The module keeps no reference to src.
func Parse(name string, src []byte, options ...ReadOption) (*Module, error) {
	s := settingsOf(name, options)
	parse := text.Parse
	if bitcode.Is(src) {
		parse = bitcode.Parse
	}
	m, err := parse(s.name, src, s.era)
	return (*Module)(m), err
}

// Import reads a module that was built with llir. It only reads m, so several
// goroutines may import one module at once. Errors are of type *Error.
func Import(m *ir.Module, options ...ReadOption) (*Module, error) {
	s := settingsOf("", options)
	module, err := llir.Import(s.name, m, s.era)
	return (*Module)(module), err
}

// Target returns the triple that the module names, and the processor of its
// first function that names one. Either may be "".
func (m *Module) Target() (triple, processor string) {
	for _, g := range m.Symbols {
		if g.Func != nil && g.Func.Attrs.Processor != "" && len(g.Func.Blocks) > 0 {
			return m.Triple, g.Func.Attrs.Processor
		}
	}
	return m.Triple, ""
}
