// Package emit compiles LLVM IR to AMD GPU code objects.
//
// Any number of goroutines may compile at once, and may share targets and
// modules. The same input always gives the same bytes.
package emit

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/llir/llvm/ir"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

// A Format is a kind of ELF file.
type Format uint8

// The formats.
const (
	DefaultFormat Format = iota // Loadable for amdhsa, and otherwise Relocatable
	Loadable                    // ready for the HSA runtime, with no linker
	Relocatable                 // for a linker or a driver
)

// Options steer a compile. The zero value gives optimised, safe code.
type Options struct {
	Format Format
	// Version is the code object version. Zero takes the module's, or else the target's default.
	Version abi.Version
	// NoOptimize skips the optional passes, as -O0 does.
	NoOptimize bool
	// Kernels, if not empty, names the only kernels and shaders to compile.
	Kernels []string
	// Constants sets scalar constant variables by name, each to the bits of an
	// integer or a float. The __oclc_* settings of AMD's device libraries need not
	// be set: they follow the target, and ask for exact results.
	Constants map[string]uint64
	// Lowering, if set, is called once for each kernel with the target's
	// convention, and returns the one to use.
	Lowering func(lower.Lowering) lower.Lowering
	// LoweringKey stands for what Lowering does in a cache Key.
	LoweringKey string
	// Observe, if set, is called after each pass over each function, from the calling goroutine.
	Observe func(Step)
}

// An InternalError reports a fault of the compiler, not of its input.
type InternalError struct {
	Function string // "" if none was being compiled
	Pass     string
	Cause    string
	Stack    []byte // if the fault was a panic
}

func (e *InternalError) Error() string {
	where := e.Pass
	if e.Function != "" {
		where = fmt.Sprintf("%s of function %q", e.Pass, e.Function)
	}
	return fmt.Sprintf("internal error in %s: %s; please report it with the input", where, e.Cause)
}

// Compile imports a module that was built with llir, and emits it. It does not change m.
func Compile(ctx context.Context, target *amdgpu.Target, m *ir.Module, opts Options) (*Object, error) {
	module, err := lower.Import(m)
	if err != nil {
		return nil, err
	}
	return Emit(ctx, target, module, opts)
}

// Emit compiles a module for a target. IR that cannot be compiled gives a
// *lower.Error, a target that cannot be served an *amdgpu.TargetError, and a
// cancelled context its own error.
func Emit(ctx context.Context, target *amdgpu.Target, m *lower.Module, opts Options) (obj *Object, err error) {
	if target == nil || m == nil {
		return nil, errors.New("emit: the target or the module is nil")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			obj, err = nil, &InternalError{Pass: "emit", Cause: fmt.Sprint(cause), Stack: debug.Stack()}
		}
	}()
	u, err := newUnit(ctx, target, (*ssa.Module)(m), opts)
	if err != nil {
		return nil, err
	}
	if err := u.compileAll(); err != nil {
		return nil, err
	}
	return u.link()
}
