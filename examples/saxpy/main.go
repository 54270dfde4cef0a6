// Saxpy builds a kernel in memory with llir, compiles it, runs it on the emulator, and checks the result.
//
//	go run ./examples/saxpy [-mcpu gfx1100] [-S]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

func main() {
	processor := flag.String("mcpu", "gfx900", "the `processor` to compile for and to emulate")
	listing := flag.Bool("S", false, "print the assembly too")
	flag.Parse()
	if err := saxpy(context.Background(), *processor, *listing); err != nil {
		log.Fatal(err)
	}
}

func saxpy(ctx context.Context, processor string, listing bool) error {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, "")
	if err != nil {
		return err
	}
	obj, err := emit.Compile(ctx, target, saxpyModule(), emit.Options{})
	if err != nil {
		return err
	}
	if listing {
		fmt.Print(obj.Assembly())
	}

	const n, a = 1000, 2.5
	x, y := make([]float32, n), make([]float32, n)
	for i := range n {
		x[i], y[i] = float32(i), 1
	}

	// A GPU runtime would load the same bytes.
	device, err := sim.Load(obj.Bytes())
	if err != nil {
		return err
	}
	grid := sim.Dispatch{Grid: sim.Dim{(n + groupSize - 1) / groupSize * groupSize}, Group: sim.Dim{groupSize}}
	_, err = device.Launch(ctx, "saxpy", grid, sim.Value(uint32(n)), sim.Value(float32(a)), sim.Slice(x), sim.Slice(y))
	if err != nil {
		return err
	}

	for i := range n {
		if want := a*x[i] + 1; y[i] != want {
			return fmt.Errorf("y[%d] is %v, and should be %v", i, y[i], want)
		}
	}
	fmt.Printf("saxpy on %s: y = %v ... %v, all %d correct\n", target.Processor(), y[:4], y[n-1], n)
	return nil
}
