package kernels

import (
	"math"
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

type vector [3]float64

func point(xyz []float32) vector { return vector{float64(xyz[0]), float64(xyz[1]), float64(xyz[2])} }

func (v vector) minus(w vector) vector { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vector) dot(w vector) float64  { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func nbody(r random) suite.Case {
	const n, group, softening = 128, 64, 0.0625
	bodies := r.floats(4*n, 0, 2)
	want := tabulate(4*n, func(i int) float32 {
		if i%4 == 3 {
			return 0
		}
		sum := 0.0
		for other := range slices.Chunk(bodies, 4) {
			d := point(other).minus(point(bodies[i&^3:]))
			sum += d[i%4] * float64(other[3]) * math.Pow(d.dot(d)+softening, -1.5)
		}
		return float32(sum)
	})
	return launch(shape{n}, shape{group},
		within(1e-4, out(want)), in(bodies), local(16*group), integer(n), value[float32](softening))
}

func blackScholes(r random) suite.Case {
	const n, rate, volatility = 256, 0.03125, 0.25
	spots, strikes, years := r.floats(n, 5, 30), r.floats(n, 1, 60), r.floats(n, 0.25, 10)
	normal := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	want := tabulate(n, func(i int) float32 {
		spot, strike, t := float64(spots[i]), float64(strikes[i]), float64(years[i])
		spread := volatility * math.Sqrt(t)
		d := (math.Log(spot/strike) + (rate+volatility*volatility/2)*t) / spread
		return float32(spot*normal(d) - strike*math.Exp(-rate*t)*normal(d-spread))
	})
	return launch(shape{n}, shape{128},
		within(2e-5, out(want)), in(spots), in(strikes), in(years), value[float32](rate), value[float32](volatility))
}

func softmax(r random) suite.Case {
	const rows, width = 4, 200
	values := r.floats(rows*width, 95, 100) // their exponentials overflow a float
	want := tabulate(len(values), func(i int) float32 {
		sum := 0.0
		for _, v := range values[i/width*width:][:width] {
			sum += math.Exp(float64(v))
		}
		return float32(math.Exp(float64(values[i])) / sum)
	})
	return launch(shape{64 * rows}, shape{64}, within(2e-8, inOut(values, want)), integer(width))
}

func kmeans(r random) suite.Case {
	const n, count, dimensions = 192, 12, 7
	points, centres := whole[float32](r, n*dimensions, -50, 50), whole[float32](r, count*dimensions, -50, 50)
	want := tabulate(n, func(i int) int32 {
		distances := make([]float32, count)
		for j, coordinate := range centres {
			delta := points[i*dimensions+j%dimensions] - coordinate
			distances[j/dimensions] += delta * delta
		}
		return int32(slices.Index(distances, slices.Min(distances)))
	})
	return launch(shape{n}, shape{64}, out(want), in(points), in(centres), integer(count), integer(dimensions))
}

func raycast(r random) suite.Case {
	const width, count, pixel, far = 16, 12, 0.125, 100
	eye := []float32{0.5, -0.25, -2}
	var spheres []float32
	for range count {
		spheres = slices.Concat(spheres, r.floats(2, -3, 3), r.floats(1, -4, 6), r.floats(1, 0.5, 1.5))
	}
	want := tabulate(width*width, func(i int) float32 {
		ray, depth := vector{float64(i%width-width/2) * pixel, float64(i/width-width/2) * pixel, 1}, float64(far)
		for sphere := range slices.Chunk(spheres, 4) {
			to, radius := point(sphere).minus(point(eye)), float64(sphere[3])
			along := to.dot(ray) / math.Sqrt(ray.dot(ray))
			if inside := radius*radius - to.dot(to) + along*along; along >= 0 && inside >= 0 {
				depth = min(depth, along-math.Sqrt(inside))
			}
		}
		return float32(depth)
	})
	camera := suite.Arg{Data: slices.Concat(encode(append(eye, pixel)), encode([]int32{width}), encode([]float32{far}))}
	return launch(shape{width, width}, shape{8, 8}, within(1e-3, out(want)), in(spheres), camera, integer(count))
}

func lorenz(r random) suite.Case {
	const n, h, steps = 128, 0.01, 20
	slope := func(p vector) vector {
		return vector{10 * (p[1] - p[0]), p[0]*(28-p[2]) - p[1], p[0]*p[1] - 8.0/3*p[2]}
	}
	step := func(p vector, h float64, v vector) vector { return p.minus(vector{-h * v[0], -h * v[1], -h * v[2]}) }
	points := whole[float64](r, 3*n, -20, 20)
	var want []float64
	for start := range slices.Chunk(points, 3) {
		p := vector(start)
		for range steps {
			a := slope(p)
			b := slope(step(p, h/2, a))
			c := slope(step(p, h/2, b))
			p = step(step(step(step(p, h/6, a), h/3, b), h/3, c), h/6, slope(step(p, h, c)))
		}
		want = append(want, p[:]...)
	}
	return launch(shape{n}, shape{64}, within(1e-11, inOut(points, want)), value(h), integer(steps))
}
