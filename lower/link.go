package lower

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/bitcode"
	"github.com/wavec/wavec/lower/internal/link"
)

// A Library is IR that Link takes definitions from, such as AMD's ocml.bc or
// libclc. Read it once: any number of goroutines may link against it.
type Library link.Library

// ParseLibrary is Parse for a library. Of bitcode it reads only the list of
// symbols, and each function when a module first needs it.
func ParseLibrary(name string, src []byte, options ...ReadOption) (*Library, error) {
	if !bitcode.Is(src) {
		m, err := Parse(name, src, options...)
		if err != nil {
			return nil, err
		}
		return m.Library(), nil
	}
	s := settingsOf(name, options)
	file, err := bitcode.Open(s.name, src, s.era)
	if err != nil {
		return nil, err
	}
	return (*Library)(link.NewLibrary(file.Module, file)), nil
}

// Library returns a library that offers the module's definitions.
func (m *Module) Library() *Library { return (*Library)(link.NewLibrary((*ssa.Module)(m), nil)) }

// Link returns m together with the functions and variables of the libraries that
// it needs, and no others. It leaves m as it is.
//
// The module's own definitions stand. Among the libraries, the first strong
// definition of a name wins, or else the first weak one. What is linked in is
// internal to the result, and takes the processor, features and denormal modes
// of m's first function. A name that nothing defines stays a declaration, which
// is an error when a loadable object is made. Errors are of type *Error.
func Link(m *Module, libraries ...*Library) (*Module, error) {
	list := make([]*link.Library, len(libraries))
	for i, library := range libraries {
		if list[i] = (*link.Library)(library); library == nil {
			return nil, &Error{Cause: "a library to link is nil"}
		}
	}
	if m == nil {
		return nil, &Error{Cause: "the module is nil"}
	}
	linked, err := link.Link((*ssa.Module)(m), list)
	return (*Module)(linked), err
}
