package lower

import (
	"errors"

	"github.com/llir/llvm/ir"
)

// Import reads a module that was built with llir.
func Import(*ir.Module, ...ReadOption) (*Module, error) {
	return nil, errors.New("importing from llir is not built yet")
}
