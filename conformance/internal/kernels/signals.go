package kernels

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

func stencil(r random) suite.Case {
	const nx, ny, nz, rate = 13, 10, 7, 0.125
	now := whole[float32](r, nx*ny*nz, 0, 1000)
	want := tabulate(len(now), func(i int) float32 {
		if x, y, z := i%nx, i/nx%ny, i/(nx*ny); x%(nx-1) == 0 || y%(ny-1) == 0 || z%(nz-1) == 0 {
			return now[i]
		}
		return now[i] + rate*(now[i-1]+now[i+1]+now[i-nx]+now[i+nx]+now[i-nx*ny]+now[i+nx*ny]-6*now[i])
	})
	return launch(shape{nx, ny, nz}, shape{8, 4, 4}, out(want), in(now), value[int32](nx, ny, nz, 0), value[float32](rate))
}

const imageWidth, imageHeight = 37, 21

// window returns the square of pixels around one, with the image's edges repeated.
func window[T number](image []T, at, side int) []T {
	return tabulate(side*side, func(i int) T {
		x, y := at%imageWidth+i%side-side/2, at/imageWidth+i/side-side/2
		return image[clamp(y, 0, imageHeight-1)*imageWidth+clamp(x, 0, imageWidth-1)]
	})
}

func clamp(x, low, high int) int { return min(max(x, low), high) }

func convolve(r random) suite.Case {
	const divisor = 37
	image, filter := whole[uint8](r, imageWidth*imageHeight, 0, 256), whole[int16](r, 25, -20, 23)
	want := tabulate(len(image), func(at int) uint8 {
		sum := 0
		for i, pixel := range window(image, at, 5) {
			sum += int(filter[i]) * int(pixel)
		}
		return uint8(clamp(sum/divisor, 0, 255))
	})
	return launch(shape{imageWidth, imageHeight}, shape{16, 8},
		out(want), in(image), in(filter), integer(imageWidth), integer(imageHeight), integer(divisor))
}

func median(r random) suite.Case {
	image := whole[uint16](r, imageWidth*imageHeight, 0, 1<<16)
	want := tabulate(len(image), func(at int) uint16 { return slices.Sorted(slices.Values(window(image, at, 3)))[4] })
	return launch(shape{imageWidth, imageHeight}, shape{8, 8}, out(want), in(image), integer(imageWidth), integer(imageHeight))
}

func alphaBlend(r random) suite.Case {
	const n = 512
	under, over := whole[uint8](r, 4*n, 0, 256), whole[uint8](r, 4*n, 0, 256)
	want := tabulate(4*n, func(i int) uint8 {
		alpha := int(over[i|3])
		if i%4 == 3 {
			return uint8(min(alpha+int(under[i]), 255))
		}
		return uint8((int(over[i])*alpha + int(under[i])*(255-alpha) + 127) / 255)
	})
	return launch(shape{n}, shape{256}, inOut(under, want), in(over))
}

func fir(r random) suite.Case {
	const n, count = 384, 21
	samples, taps := whole[int16](r, 2*n, -1<<15, 1<<15), whole[int16](r, count, -2000, 2000)
	want := tabulate(2*n, func(i int) int16 {
		sum := 1 << 11
		for t := range min(count, i/2+1) {
			sum += int(samples[i-2*t]) * int(taps[t])
		}
		return int16(clamp(sum>>12, math.MinInt16, math.MaxInt16))
	})
	return launch(shape{n}, shape{128}, out(want), in(samples), in(taps), integer(count))
}

// fft is checked against the definition of the discrete Fourier transform.
func fft(r random) suite.Case {
	const n, groups = 128, 4
	data := r.floats(2*n*groups, -1, 1)
	var want []float32
	for block := range slices.Chunk(data, 2*n) {
		for k := range n {
			var sum complex128
			for j := range n {
				sum += complex128(complex(block[2*j], block[2*j+1])) * cmplx.Rect(1, -2*math.Pi*float64(j*k)/n)
			}
			want = append(want, float32(real(sum)), float32(imag(sum)))
		}
	}
	return launch(shape{groups * n / 2}, shape{n / 2}, within(1e-4, inOut(data, want)))
}

func maxPool(r random) suite.Case {
	const width, height, images = 22, 14, 5
	pixels := r.floats(width*height*images, -3, 1)
	var want []float32
	for rows := range slices.Chunk(pixels, 2*width) {
		for x := 0; x < width; x += 2 {
			top := max(rows[x], rows[x+1], rows[width+x], rows[width+x+1])
			want = append(want, max(top, top/8))
		}
	}
	return launch(shape{len(want)}, shape{128}, out(want), in(pixels), integer(width), integer(height), integer(len(want)))
}
