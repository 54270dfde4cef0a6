package lower

import (
	"github.com/llir/llvm/ir"

	"github.com/wavec/wavec/internal/ssa"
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

type readSettings struct{ name string }

// SourceName sets what errors call the module's source.
func SourceName(name string) ReadOption { return func(s *readSettings) { s.name = name } }

func settingsOf(name string, options []ReadOption) readSettings {
	if len(options) == 0 {
		return readSettings{name}
	}
	s := readSettings{name}
	for _, option := range options {
		option(&s)
	}
	return s
}

// Parse reads LLVM IR as text, with opaque or typed pointers. Errors call the
// source by name, and are of type *Error. The module keeps no reference to src.
func Parse(name string, src []byte, options ...ReadOption) (*Module, error) {
	m, err := text.Parse(settingsOf(name, options).name, src)
	return (*Module)(m), err
}

// Import reads a module that was built with llir. It only reads m, so several
// goroutines may import one module at once. Errors are of type *Error.
func Import(m *ir.Module, options ...ReadOption) (*Module, error) {
	module, err := llir.Import(settingsOf("", options).name, m)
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
