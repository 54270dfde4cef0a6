package kernels

import (
	"math/bits"

	"github.com/wavec/wavec/conformance/internal/suite"
)

func mandelbrot(random) suite.Case {
	const width, height, left, top, step, limit = 24, 16, -2, -1, 0.109375, 60
	want := tabulate(width*height, func(i int) (n uint16) {
		cx, cy := left+float32(i%width)*step, top+float32(i/width)*step
		// The conversions forbid Go to fuse a product with a sum.
		for x, y := float32(0), float32(0); n < limit && float32(x*x)+float32(y*y) <= 4; n++ {
			x, y = float32(x*x)-float32(y*y)+cx, float32(2*x*y)+cy
		}
		return n
	})
	return launch(shape{width, height}, shape{8, 8}, out(want), value[float32](left, top), value[float32](step), integer(limit))
}

func collatz(random) suite.Case {
	const count, first, limit = 128, 1<<32 - 60, 240
	lengths, peaks := make([]int32, count), make([]uint64, count)
	for i := range count {
		n := first + uint64(i)
		for peaks[i] = n; n != 1 && lengths[i] < limit; lengths[i]++ {
			if n%2 == 1 {
				n = 3*n + 1
			} else {
				n /= 2
			}
			peaks[i] = max(peaks[i], n)
		}
		if n != 1 {
			lengths[i] = -1
		}
	}
	return launch(shape{count}, shape{64}, out(lengths), out(peaks), value[uint64](first), integer(limit))
}

func editDistance(r random) suite.Case {
	const n, length = 128, 13
	starts, total := r.segments(n, 16)
	text, pattern := r.text(total, "ACGT"), r.text(length, "ACGT")
	want := tabulate(n, func(i int) uint8 {
		row := tabulate(length+1, func(j int) uint8 { return uint8(j) })
		for _, c := range text[starts[i]:starts[i+1]] {
			next := []uint8{row[0] + 1}
			for j, p := range pattern {
				next = append(next, min(row[j]+min(c^p, 1), row[j+1]+1, next[j]+1))
			}
			row = next
		}
		return row[length]
	})
	return launch(shape{n}, shape{64}, out(want), in(text), in(starts), in(pattern), integer(length))
}

func interpreter(r random) suite.Case {
	const n, length, fuel = 128, 100, 40
	code := whole[int8](r, 2*length, -128, 128)
	for i := range length {
		code[2*i] = int8(r.IntN(9))
	}
	want := tabulate(n, func(i int) int32 { return interpret(code, i%length, int32(i), fuel) })
	return launch(shape{n}, shape{64}, out(want), in(code), integer(length), integer(fuel))
}

func interpret(code []int8, pc int, a int32, fuel int) int32 {
	cells := [4]int32{1, 2, 3, 4}
	for ; fuel > 0 && 2*pc < len(code); fuel-- {
		op, operand := code[2*pc], int32(code[2*pc+1])
		switch pc++; op {
		case 0:
			a += operand
		case 1:
			a *= cells[operand&3]
		case 2:
			cells[operand&3] = a
		case 3:
			a ^= a >> (operand & 15)
			fallthrough
		case 4:
			a = int32(bits.RotateLeft32(uint32(a), 5))
		case 5:
			if a&1 != 0 {
				pc = int(max(operand, -operand)) % (len(code) / 2)
			}
		case 6:
			a %= max(operand, -operand) + 1
		case 7:
			if a&7 == 0 {
				return a
			}
		default:
			a = int32(bits.OnesCount32(uint32(a))) - a
		}
	}
	return ^a
}

func csvFields(r random) suite.Case {
	const n = 192
	starts, total := r.segments(n, 40)
	text, startsQuoted := r.text(total, `ab,,"\`), whole[uint8](r, n, 0, 2)
	want := tabulate(n, func(id int) (commas int32) {
		quoted := startsQuoted[id] != 0
		for i := starts[id]; i < starts[id+1]; i++ {
			switch c := text[i]; {
			case c == '"':
				quoted = !quoted
			case c == '\\' && quoted:
				i++
			case c == ',' && !quoted:
				commas++
			}
		}
		if quoted {
			return ^commas
		}
		return commas
	})
	return launch(shape{n}, shape{64}, out(want), in(text), in(starts), in(startsQuoted))
}
