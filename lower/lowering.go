// Package lower reads LLVM IR into a Module, and says through a Lowering where
// a kernel finds its inputs.
package lower

import (
	"github.com/wavec/wavec/abi"
)

// A Lowering says where one kernel finds its inputs. The compiler learns that
// from nowhere else, so a driver can change it: embed the target's Lowering in
// a struct, override a method, and give that to emit.Options.Lowering.
//
// A placement that the hardware cannot deliver is an error.
type Lowering interface {
	// Function returns the kernel's name.
	Function() string
	// Input returns where the value that p stands for comes from, should the
	// code need it. A place in the kernarg segment that no argument has becomes
	// one more argument, after the others, named as p is.
	Input(p abi.Preload) abi.Placement
	// Argument returns the place in the kernarg segment of a parameter, counted from 0.
	Argument(index int) abi.Placement
	// Forced returns the preloads that are on even if the code does not read them.
	Forced() abi.Preloads
}

// Convention returns the target's own Lowering of a kernel whose arguments are
// laid out: each input comes in its preload, and no preload is forced on.
func Convention(k *abi.Kernel) Lowering { return convention{k} }

type convention struct{ kernel *abi.Kernel }

func (c convention) Function() string { return c.kernel.Name }

func (convention) Input(p abi.Preload) abi.Placement { return abi.FromPreload(p) }

func (c convention) Argument(index int) abi.Placement {
	return abi.FromKernarg(c.kernel.Args[index].Offset)
}

func (convention) Forced() abi.Preloads { return 0 }
