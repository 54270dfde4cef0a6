package kernels

import (
	"crypto/sha256"
	"encoding/base64"
	"hash/crc32"
	"math/big"
	"math/bits"
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

func sha256Digests(r random) suite.Case {
	const n = 128
	messages := whole[uint8](r, 32*n, 0, 256)
	var want []byte
	for message := range slices.Chunk(messages, 32) {
		digest := sha256.Sum256(message)
		want = append(want, digest[:]...)
	}
	return launch(shape{n}, shape{64}, out(want), in(messages))
}

func crc32Sums(r random) suite.Case {
	const n = 192
	starts, total := r.segments(n, 60)
	text := whole[uint8](r, total, 0, 256)
	want := tabulate(n, func(i int) uint32 { return crc32.ChecksumIEEE(text[starts[i]:starts[i+1]]) })
	return launch(shape{n}, shape{64}, out(want), in(text), in(starts))
}

func philox(r random) suite.Case {
	const n, rounds = 256, 10
	key := r.Uint64()
	var want []uint64
	for i := range uint64(n) {
		x, y := i, uint64(rounds)
		for round := range uint64(rounds) {
			high, low := bits.Mul64(x, 0xd2b74407b1ce6e93)
			x, y = high^(key+round*0x9e3779b97f4a7c15)^y, low
		}
		want = append(want, x, y)
	}
	return launch(shape{n}, shape{128}, out(want), value(key), integer(rounds))
}

func primality(r random) suite.Case {
	const n = 64
	numbers := tabulate(n, func(int) uint32 { return r.Uint32()>>r.IntN(24) | 1 })
	copy(numbers, []uint32{0, 1, 2, 7, 61, 100, 2047, 3215031751, 4294967291}) // with two strong pseudoprimes
	want := tabulate(n, func(i int) uint8 {
		if big.NewInt(int64(numbers[i])).ProbablyPrime(0) { // exact below 2⁶⁴
			return 1
		}
		return 0
	})
	return launch(shape{n}, shape{64}, out(want), in(numbers))
}

func base64Text(r random) suite.Case {
	const n = 256
	data := whole[uint8](r, 3*n, 0, 256)
	return launch(shape{n}, shape{128}, out(base64.StdEncoding.AppendEncode(nil, data)), in(data))
}

func gameOfLife(r random) suite.Case {
	const height = 192
	rows := tabulate(height, func(int) uint64 { return r.Uint64() })
	want := tabulate(height, func(y int) (next uint64) {
		for x := range 64 {
			var alive uint64 // of the nine
			for i := range 9 {
				alive += rows[(y+i/3+height-1)%height] >> ((x + i%3 + 63) % 64) & 1
			}
			if alive == 3 || alive == 4 && rows[y]>>x&1 == 1 {
				next |= 1 << x
			}
		}
		return next
	})
	return launch(shape{height}, shape{64}, out(want), in(rows), integer(height))
}
