// Lowering changes where a kernel finds its inputs, as a driver with its own launch path would. This driver starts one
// workgroup at a time, and passes the workgroup's ID as an argument.
//
//	go run ./examples/lowering
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/kernel"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// groupAsArgument overrides one method of the target's Lowering.
type groupAsArgument struct{ lower.Lowering }

func (l groupAsArgument) Input(p abi.Preload) abi.Placement {
	if p == abi.WorkgroupIDX {
		return abi.FromKernarg(8) // after the kernel's own pointer
	}
	return l.Lowering.Input(p)
}

func run(ctx context.Context) error {
	m, out := ir.NewModule(), kernel.Buffer("out", types.I32)
	k := kernel.New(m, "groups", out)
	k.Store(out, k.GlobalID(kernel.X), k.GroupID(kernel.X))

	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx900", "")
	if err != nil {
		return err
	}
	obj, err := emit.Compile(ctx, target, m, emit.Options{
		Lowering: func(l lower.Lowering) lower.Lowering { return groupAsArgument{l} },
	})
	if err != nil {
		return err
	}
	fmt.Println("preloads:", obj.Kernel("groups").Preloads)
	for _, a := range obj.Kernel("groups").Args {
		fmt.Println("argument", a.Name, "at", a.Offset)
	}

	device, err := sim.Load(obj.Bytes())
	if err != nil {
		return err
	}
	result := make([]int32, 6)
	for group := range int32(3) {
		one := sim.Dispatch{Grid: sim.Dim{2}, Group: sim.Dim{2}}
		if _, err := device.Launch(ctx, "groups", one, sim.Slice(result), sim.Value(group)); err != nil {
			return err
		}
	}
	fmt.Println(result)
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
