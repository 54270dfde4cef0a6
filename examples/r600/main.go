// R600 compiles a kernel for an Evergreen GPU, shows the registers that a driver would set, and runs it on the emulator.
//
//	go run ./examples/r600
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/kernel"
	"github.com/wavec/wavec/sim"
)

func run(ctx context.Context) error {
	m, out := ir.NewModule(), kernel.Buffer("out", types.I32)
	m.TargetTriple = "r600--"
	k := kernel.New(m, "squares", out)
	i := k.GlobalID(kernel.X)
	k.Store(out, i, k.NewMul(i, i))

	target, err := amdgpu.NewTarget(m.TargetTriple, "cypress", "")
	if err != nil {
		return err
	}
	obj, err := emit.Compile(ctx, target, m, emit.Options{})
	if err != nil {
		return err
	}
	for _, setting := range obj.Programs()[0].Config {
		fmt.Printf("the driver sets register %#x\n", uint32(setting.Register))
	}

	device, err := sim.Load(obj.Bytes())
	if err != nil {
		return err
	}
	squares := make([]int32, 8)
	if _, err := device.Launch(ctx, "squares", sim.Dispatch{Grid: sim.Dim{8}, Group: sim.Dim{4}}, sim.Slice(squares)); err != nil {
		return err
	}
	fmt.Println(squares)
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
