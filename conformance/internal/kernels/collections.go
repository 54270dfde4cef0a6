package kernels

import (
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

func reduce(r random) suite.Case {
	const n, groups, group = 5000, 3, 256
	values := whole[int32](r, n, -1<<31, 1<<31)
	want := make([]int64, groups)
	for i, v := range values {
		want[i/group%groups] += int64(v)
	}
	return launch(shape{groups * group}, shape{group}, out(want), in(values), local(8*group), integer(n))
}

func scan(r random) suite.Case {
	const n, block = 768, 256
	values, want := whole[uint32](r, n, 0, 1<<32), make([]uint32, n)
	for i := range n {
		if i%block != 0 {
			want[i] = want[i-1] + values[i-1]
		}
	}
	return launch(shape{n / 2}, shape{block / 2}, out(want), in(values))
}

func bitonicSort(r random) suite.Case {
	const n, group = 512, 256
	keys := whole[int32](r, n, -1000, 1000)
	want := slices.Clone(keys)
	for block := range slices.Chunk(want, group) {
		slices.Sort(block)
	}
	return launch(shape{n}, shape{group}, inOut(keys, want), local(4*group))
}

func insertionSort(r random) suite.Case {
	const n = 128
	starts, total := r.segments(n, 24)
	keys := whole[int32](r, total, -1<<31, 1<<31)
	want := slices.Clone(keys)
	for i := range n {
		slices.Sort(want[starts[i]:starts[i+1]])
	}
	return launch(shape{n}, shape{128}, inOut(keys, want), in(starts))
}

func histogram(r random) suite.Case {
	const n = 4001
	data, want := whole[uint8](r, n, 20, 256), make([]uint32, 256)
	for _, b := range data {
		want[b]++
	}
	return launch(shape{384}, shape{128}, inOut(make([]uint32, 256), want), in(data), integer(n))
}

func binarySearch(r random) suite.Case {
	const n, count = 1000, 256
	spread := func(i int) uint64 { return uint64(i) * 0x0015_0000_c000_0001 } // both halves matter
	sorted := tabulate(n, func(i int) uint64 { return spread(3 * i) })
	queries := tabulate(count, func(int) uint64 { return spread(r.IntN(3 * n)) })
	want := tabulate(count, func(i int) int32 { return int32(slices.Index(sorted, queries[i])) })
	return launch(shape{count}, shape{64}, out(want), in(sorted), in(queries), integer(n))
}

func hashSet(r random) suite.Case {
	const n, slots = 512, 401
	keys := tabulate(n, func(int) uint32 { return uint32(1+r.IntN(450)) * 7919 })
	distinct := len(slices.Compact(slices.Sorted(slices.Values(keys))))
	return launch(shape{n}, shape{128},
		inOut([]uint32{0}, []uint32{uint32(distinct)}), in(make([]uint32, slots)), in(keys), integer(slots))
}

func radixSort(r random) suite.Case {
	const n, group, shift = 256, 128, 12
	keys := whole[uint32](r, n, 0, 1<<32)
	want := slices.Clone(keys)
	for block := range slices.Chunk(want, group) {
		slices.SortStableFunc(block, func(a, b uint32) int { return int(a>>shift&15) - int(b>>shift&15) })
	}
	return launch(shape{n}, shape{group}, inOut(keys, want), integer(shift))
}

func relaxEdges(r random) suite.Case {
	const n, unreached = 256, 1<<32 - 1
	starts, total := r.segments(n, 10)
	edges := whole[int32](r, 2*total, 0, n) // a target, then a length
	distances := tabulate(n, func(int) uint32 { return []uint32{unreached, r.Uint32N(1000)}[r.IntN(2)] })
	want := slices.Clone(distances)
	for v, distance := range distances {
		for i := starts[v]; i < starts[v+1] && distance != unreached; i++ {
			want[edges[2*i]] = min(want[edges[2*i]], distance+uint32(edges[2*i+1]))
		}
	}
	return launch(shape{n}, shape{64}, inOut(distances, want), in(distances), in(starts), in(edges))
}
