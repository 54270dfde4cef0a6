// Matmul tunes a kernel as a JIT would: it builds a tiled matrix multiply for each of several tile sizes, compiles it,
// checks it on the emulator, and keeps the one that runs the fewest instructions. On a GPU, one would time them.
//
//	go run ./examples/matmul
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/kernel"
	"github.com/wavec/wavec/sim"
)

const size = 32

// matmul builds c = a × b for square matrices. A workgroup makes one tile of c, and passes tiles of a and b through LDS.
func matmul(tile int) *ir.Module {
	m := ir.NewModule()
	a, b, c := kernel.Buffer("a", types.Float), kernel.Buffer("b", types.Float), kernel.Buffer("c", types.Float)
	k := kernel.New(m, "matmul", a, b, c)
	k.RequireGroupSize(tile, tile, 1)
	at := func(row, column value.Value, width int) value.Value {
		return k.NewAdd(k.NewMul(row, kernel.Int(width)), column)
	}
	x, y, column, row := k.LocalID(kernel.X), k.LocalID(kernel.Y), k.GlobalID(kernel.X), k.GlobalID(kernel.Y)
	left, right := k.Shared(types.Float, tile*tile), k.Shared(types.Float, tile*tile)
	sum, zero := k.Private(types.Float, 1), kernel.Int(0)
	k.Store(sum, zero, kernel.Float(0))
	k.For(zero, kernel.Int(size/tile), func(step value.Value) {
		k.Store(left, at(y, x, tile), k.Load(a, at(row, at(step, x, tile), size)))
		k.Store(right, at(y, x, tile), k.Load(b, at(at(step, y, tile), column, size)))
		k.Barrier()
		for i := range tile { // a Go loop unrolls
			l, r := k.Load(left, at(y, kernel.Int(i), tile)), k.Load(right, at(kernel.Int(i), x, tile))
			k.Store(sum, zero, k.Intrinsic("llvm.fma.f32", types.Float, l, r, k.Load(sum, zero)))
		}
		k.Barrier()
	})
	k.Store(c, at(row, column, size), k.Load(sum, zero))
	return m
}

func tune(ctx context.Context, report io.Writer) (bestTile int, err error) {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx1100", "")
	if err != nil {
		return 0, err
	}
	a, b, want := matrices()
	fewest := uint64(math.MaxUint64)
	for _, tile := range []int{2, 4, 8, 16} {
		obj, err := emit.Compile(ctx, target, matmul(tile), emit.Options{})
		if err != nil {
			return 0, err
		}
		device, err := sim.Load(obj.Bytes())
		if err != nil {
			return 0, err
		}
		c := make([]float32, size*size)
		grid := sim.Dispatch{Grid: sim.Dim{size, size}, Group: sim.Dim{uint32(tile), uint32(tile)}}
		stats, err := device.Launch(ctx, "matmul", grid, sim.Slice(a), sim.Slice(b), sim.Slice(c))
		if err != nil {
			return 0, err
		} else if !slices.Equal(c, want) {
			return 0, fmt.Errorf("tiles of %d give a wrong product", tile)
		}
		k := obj.Kernel("matmul")
		if _, err := fmt.Fprintf(report, "tile %2d: %2d VGPRs, %4d bytes of LDS, %2d waves a SIMD, %5d wave instructions\n",
			tile, k.VGPRs, k.LDS, k.Occupancy, stats.WaveInstructions); err != nil {
			return 0, err
		}
		if stats.WaveInstructions < fewest {
			bestTile, fewest = tile, stats.WaveInstructions
		}
	}
	return bestTile, nil
}

// matrices returns two matrices and their product. Small integers keep every sum exact.
func matrices() (a, b, product []float32) {
	a, b, product = make([]float32, size*size), make([]float32, size*size), make([]float32, size*size)
	for i := range a {
		a[i], b[i] = float32(i%7), float32(i%11-5)
	}
	for i := range product {
		for j := range size {
			product[i] += a[i/size*size+j] * b[j*size+i%size]
		}
	}
	return a, b, product
}

func main() {
	tile, err := tune(context.Background(), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("best tile:", tile)
}
