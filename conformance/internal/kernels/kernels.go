// Package kernels is a set of realistic OpenCL kernels, each with inputs and the result that the CPU computes for them.
//
// To add one, put NAME.cl in the cl folder and a function that makes its launch in the table below.
package kernels

import (
	"embed"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

//go:embed cl
var sources embed.FS

var launches = map[string]func(random) suite.Case{
	"saxpy": saxpy, "matmul_tiled": matmulTiled, "matmul_blocked": matmulBlocked, "transpose": transpose, "spmv": spmv,
	"cholesky": cholesky, "quantised_gemv": quantisedGemv,

	"reduce": reduce, "scan": scan, "bitonic_sort": bitonicSort, "insertion_sort": insertionSort, "histogram": histogram,
	"binary_search": binarySearch, "hash_set": hashSet, "radix_sort": radixSort, "relax_edges": relaxEdges,

	"stencil": stencil, "convolve": convolve, "median": median, "alpha_blend": alphaBlend, "fir": fir, "fft": fft,
	"max_pool": maxPool,

	"sha256": sha256Digests, "crc32": crc32Sums, "philox": philox, "primality": primality, "base64": base64Text,
	"game_of_life": gameOfLife,

	"nbody": nbody, "black_scholes": blackScholes, "softmax": softmax, "kmeans": kmeans, "raycast": raycast,
	"lorenz": lorenz,

	"mandelbrot": mandelbrot, "collatz": collatz, "edit_distance": editDistance, "interpreter": interpreter,
	"csv_fields": csvFields,
}

// miscompiledForR600 says why LLVM's code for some kernels fails on those chips.
var miscompiledForR600 = map[string]string{
	"histogram":   suite.R600AtomicAddress,
	"relax_edges": suite.R600AtomicAddress,
	"raycast":     "LLVM takes the first dword of a byref argument for its address",
	"csv_fields":  "LLVM leaves the irreducible cycle after one turn, on a constant condition",
}

// Programs returns the kernels, in order of name. The inputs are the same on every call.
func Programs() ([]suite.Program, error) { return load(launches) }

// Matrix returns the kernels that need a chip with MFMA or WMMA instructions.
func Matrix() ([]suite.Program, error) {
	return load(map[string]func(random) suite.Case{"matmul_half": matmulHalf})
}

func load(launches map[string]func(random) suite.Case) (programs []suite.Program, err error) {
	for _, name := range slices.Sorted(maps.Keys(launches)) {
		source, err := sources.ReadFile("cl/" + name + ".cl")
		if err != nil {
			return nil, err
		}
		c := launches[name](random{rand.New(rand.NewPCG(1, 2))})
		c.Name, c.Kernel = name, name
		if cause, ok := miscompiledForR600[name]; ok {
			c.Exception = &suite.Exception{Chips: regexp.MustCompile("^(cypress|cayman)$"), Cause: cause, Miscompiled: true}
		}
		programs = append(programs, suite.Program{Name: name, Source: source, Cases: []suite.Case{c}})
	}
	return programs, nil
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// A shape is a size in up to three dimensions.
type shape []int

// launch rounds the grid up to whole workgroups, as OpenCL 1.2 hosts do.
func launch(grid, group shape, args ...suite.Arg) suite.Case {
	c := suite.Case{Dimensions: len(grid), Grid: [3]int{1, 1, 1}, Group: [3]int{1, 1, 1}, Args: args}
	for axis, size := range group {
		c.Grid[axis], c.Group[axis] = (grid[axis]+size-1)/size*size, size
	}
	return c
}

func encode[T number](values []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // cannot fail on numbers
	return data
}

func value[T number](lanes ...T) suite.Arg { return suite.Arg{Kind: suite.Value, Data: encode(lanes)} }
func integer(n int) suite.Arg              { return value(int32(n)) }
func local(size int) suite.Arg             { return suite.Arg{Kind: suite.Local, Size: size} }

func in[T number](values []T) suite.Arg {
	data := encode(values)
	return suite.Arg{Kind: suite.Buffer, Size: len(data), Data: data}
}

// out is a buffer that starts unwritten, and must end as want.
func out[T number](want []T) suite.Arg {
	typ := suite.Scalar{Class: suite.Unsigned, Size: binary.Size(T(0))}
	if zero := T(0); (zero+1)/2 > 0 {
		typ.Class = suite.Float
	} else if zero-1 < 0 {
		typ.Class = suite.Signed
	}
	data := encode(want)
	return suite.Arg{Kind: suite.Buffer, Size: len(data), Want: &suite.Expected{Type: typ, Data: data}}
}

func inOut[T number](start, want []T) suite.Arg {
	arg := out(want)
	arg.Data = encode(start)
	return arg
}

// within lets an output's values differ from the CPU's by a little.
func within(tolerance float64, arg suite.Arg) suite.Arg {
	arg.Want.Absolute = tolerance
	return arg
}

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

type random struct{ *rand.Rand }

// whole returns whole numbers from low to high-1. As floats, their sums are exact in any order.
func whole[T number](r random, n, low, high int) []T {
	return tabulate(n, func(int) T { return T(low + r.IntN(high-low)) })
}

func (r random) floats(n int, low, high float32) []float32 {
	return tabulate(n, func(int) float32 { return low + (high-low)*r.Float32() })
}

// segments returns where each of n segments of random length starts, and where the last one ends.
func (r random) segments(n, longest int) (starts []int32, total int) {
	for range n {
		starts = append(starts, int32(total))
		total += r.IntN(longest + 1)
	}
	return append(starts, int32(total)), total
}

func (r random) text(n int, alphabet string) []byte {
	return tabulate(n, func(int) byte { return alphabet[r.IntN(len(alphabet))] })
}
