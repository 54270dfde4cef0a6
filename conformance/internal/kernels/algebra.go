package kernels

import (
	"slices"

	"github.com/x448/float16"

	"github.com/wavec/wavec/conformance/internal/suite"
)

func saxpy(r random) suite.Case {
	const n, a = 1000, 2.5
	x, y := whole[float32](r, n, -100, 100), whole[float32](r, n, -100, 100)
	want := tabulate(n, func(i int) float32 { return a*x[i] + y[i] })
	return launch(shape{n}, shape{256}, inOut(y, want), in(x), value[float32](a), integer(n))
}

// product returns random matrices of m×k and k×n, and their product.
func product(r random, m, n, k int) (a, b, c []float32) {
	a, b = whole[float32](r, m*k, -9, 10), whole[float32](r, k*n, -9, 10)
	return a, b, tabulate(m*n, func(i int) (sum float32) {
		for t := range k {
			sum += a[i/n*k+t] * b[t*n+i%n]
		}
		return sum
	})
}

func matmulTiled(r random) suite.Case {
	const m, n, k = 27, 37, 50
	a, b, c := product(r, m, n, k)
	return launch(shape{n, m}, shape{16, 16}, out(c), in(a), in(b), integer(m), integer(n), integer(k))
}

func matmulBlocked(r random) suite.Case {
	const m, n, k = 64, 64, 40
	a, b, c := product(r, m, n, k)
	return launch(shape{n / 4, m / 8}, shape{8, 8}, out(c), in(a), in(b), integer(n/4), integer(k/4))
}

func matmulHalf(r random) suite.Case {
	const m, n, k = 32, 48, 64
	a, b, c := product(r, m, n, k)
	return launch(shape{128}, shape{64}, out(c), halves(a), halves(b), integer(m), integer(n), integer(k))
}

func transpose(r random) suite.Case {
	const width, height = 45, 23
	matrix := whole[uint32](r, width*height, 0, 1<<32)
	want := tabulate(width*height, func(i int) uint32 { return matrix[i%height*width+i/height] })
	return launch(shape{width, height}, shape{16, 16}, out(want), in(matrix), integer(width), integer(height))
}

func spmv(r random) suite.Case {
	const rows = 300
	starts, entries := r.segments(rows, 20)
	columns, values := whole[int32](r, entries, 0, rows), whole[float32](r, entries, -50, 50)
	x := whole[float32](r, rows, -50, 50)
	want := tabulate(rows, func(row int) (sum float32) {
		for i := starts[row]; i < starts[row+1]; i++ {
			sum += values[i] * x[columns[i]]
		}
		return sum
	})
	return launch(shape{rows}, shape{128}, out(want), in(starts), in(columns), in(values), in(x), integer(rows))
}

// cholesky starts from the factor, so the reference shares no algorithm with the kernel.
func cholesky(r random) suite.Case {
	const count, n = 96, 6
	factors := tabulate(count*n*n, func(i int) float64 {
		row, column := i/n%n, i%n
		if row == column {
			return 2 + r.Float64()
		}
		return r.Float64() * float64(clamp(row-column, 0, 1))
	})
	matrices := slices.Clone(factors)
	for i := range matrices {
		row, column, factor := i/n%n, i%n, factors[i/(n*n)*n*n:]
		if column <= row {
			matrices[i] = 0
			for k := range n {
				matrices[i] += factor[row*n+k] * factor[column*n+k]
			}
		}
	}
	return launch(shape{count}, shape{96}, within(1e-14, inOut(matrices, factors)), integer(n))
}

func halves(values []float32) suite.Arg {
	return in(tabulate(len(values), func(i int) uint16 { return float16.Fromfloat32(values[i]).Bits() }))
}

func quantisedGemv(r random) suite.Case {
	const rows, words = 128, 12
	weights, scales := whole[uint32](r, rows*words, 0, 1<<32), whole[float32](r, rows*words, -8, 9)
	x := whole[int8](r, 8*words, -128, 128)
	want := tabulate(rows, func(row int) (sum float32) {
		for column, v := range x {
			word := column/8*rows + row
			sum += scales[word] * (float32(weights[word]>>(column%8*4)&15) - 8) * float32(v)
		}
		return sum
	})
	return launch(shape{rows}, shape{64}, out(want), in(weights), halves(scales), in(x), integer(words))
}
