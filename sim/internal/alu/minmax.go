package alu

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/fp"
)

// chooser picks the smaller or the larger of two floats.
type chooser struct {
	format fp.Format
	larger bool
	// propagates makes any NaN win, as in IEEE 754's minimum. Otherwise numbers win, except
	// that in IEEE mode before gfx12 a signaling NaN does.
	propagates, obeysIEEE bool
}

func (c chooser) of(a, b uint64, m Mode) uint64 {
	f := c.format
	signals := c.propagates || c.obeysIEEE && m&IEEE != 0
	switch {
	case signals && f.IsSignaling(a):
		return a | f.Quiet()
	case signals && f.IsSignaling(b):
		return b | f.Quiet()
	case f.IsNaN(a) && f.IsNaN(b) && !c.obeysIEEE:
		return a | f.Quiet()
	case c.propagates && f.IsNaN(a):
		return a
	case c.propagates && f.IsNaN(b):
		return b
	case f.IsNaN(b):
		return a
	case f.IsNaN(a):
		return b
	case rank(f, a) > rank(f, b) == c.larger:
		return a
	}
	return b
}

// rank orders numbers, with -0 below +0.
func rank(f fp.Format, x uint64) int64 {
	if x&f.Sign() != 0 {
		return ^int64(f.Abs(x))
	}
	return int64(x)
}

func selection(stem string, f fp.Format, v Variant) floatFunc {
	lesser := chooser{format: f, obeysIEEE: v.Chip.Gen() < chip.GFX12}
	minimum := chooser{format: f, propagates: true}
	greater, maximum := lesser, minimum
	greater.larger, maximum.larger = true, true
	twice := func(first, second chooser) floatFunc {
		return func(a, b, c uint64, m Mode) uint64 { return second.of(first.of(a, b, m), c, m) }
	}
	once := func(only chooser) floatFunc {
		return func(a, b, _ uint64, m Mode) uint64 { return only.of(a, b, m) }
	}
	switch stem {
	case "min":
		return once(lesser)
	case "max":
		return once(greater)
	case "minimum":
		return once(minimum)
	case "maximum":
		return once(maximum)
	case "min3":
		return twice(lesser, lesser)
	case "max3":
		return twice(greater, greater)
	case "minmax":
		return twice(lesser, greater)
	case "maxmin":
		return twice(greater, lesser)
	case "minimum3":
		return twice(minimum, minimum)
	case "maximum3":
		return twice(maximum, maximum)
	case "minimummaximum":
		return twice(minimum, maximum)
	case "maximumminimum":
		return twice(maximum, minimum)
	case "med3":
		return median(lesser, greater)
	case "min_legacy", "max_legacy":
		isMin := stem == "min_legacy"
		return func(a, b, _ uint64, _ Mode) uint64 {
			if x, y := f.Decode(a), f.Decode(b); isMin && x < y || !isMin && x >= y {
				return a
			}
			return b
		}
	}
	return nil
}

func median(lesser, greater chooser) floatFunc {
	f := lesser.format
	return func(a, b, c uint64, m Mode) uint64 {
		if f.IsNaN(a) || f.IsNaN(b) || f.IsNaN(c) {
			return lesser.of(lesser.of(a, b, m), c, m)
		}
		switch f.Decode(greater.of(greater.of(a, b, m), c, m)) {
		case f.Decode(a):
			return greater.of(b, c, m)
		case f.Decode(b):
			return greater.of(a, c, m)
		}
		return greater.of(a, b, m)
	}
}
