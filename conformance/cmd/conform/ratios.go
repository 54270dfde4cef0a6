package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

type ratio struct {
	name  string
	value float64
}

func (r ratio) String() string { return fmt.Sprintf("%s:%.4g", r.name, r.value) }

type ratios []ratio

func (rs *ratios) add(name string, numerator, denominator float64) {
	*rs = append(*rs, ratio{name, numerator / denominator})
}

// mean returns the geometric mean.
func (rs ratios) mean() float64 {
	sum := 0.0
	for _, r := range rs {
		sum += math.Log(r.value)
	}
	return math.Exp(sum / float64(len(rs)))
}

func (rs ratios) highest(n int) ratios {
	sorted := slices.SortedStableFunc(slices.Values(rs), func(a, b ratio) int { return cmp.Compare(b.value, a.value) })
	return sorted[:min(n, len(rs))]
}
