package alu

import (
	"github.com/wavec/wavec/sim/internal/fp"
)

// AtomicFunc returns the new value of a location from its old one and up to two operands.
// A compare-and-swap stores data if the old value equals extra.
type AtomicFunc func(old, data, extra uint64) uint64

// Atomic returns the read-modify-write operation with the given stem and type, such
// as "max" and "i64", or nil. m decides about denormals.
func (v Variant) Atomic(stem, typeName string, m Mode) AtomicFunc {
	if f := v.FormatNamed(typeName); f != fp.None {
		return floatAtomic(stem, f, m)
	}
	t := intNamed(typeName)
	switch stem {
	case "swap":
		return func(_, data, _ uint64) uint64 { return data }
	case "cmpswap":
		return func(old, data, extra uint64) uint64 { return either(old == extra, data, old) }
	case "min":
		return func(old, data, _ uint64) uint64 { return either(t.key(data) < t.key(old), data, old) }
	case "max":
		return func(old, data, _ uint64) uint64 { return either(t.key(data) > t.key(old), data, old) }
	case "add":
		return func(old, data, _ uint64) uint64 { return old + data }
	case "sub":
		return func(old, data, _ uint64) uint64 { return old - data }
	case "rsub":
		return func(old, data, _ uint64) uint64 { return data - old }
	case "csub", "sub_clamp":
		return func(old, data, _ uint64) uint64 { return old - min(old, data) }
	case "cond_sub":
		return func(old, data, _ uint64) uint64 { return either(old >= data, old-data, old) }
	case "wrap":
		return func(old, data, extra uint64) uint64 { return either(old >= data, old-data, old+extra) }
	case "inc":
		return func(old, data, _ uint64) uint64 { return either(old >= data, 0, old+1) }
	case "dec":
		return func(old, data, _ uint64) uint64 { return either(old == 0 || old > data, data, old-1) }
	case "ordered_add": // an ID in the low half takes its turn, and adds to the high half
		return func(old, data, _ uint64) uint64 {
			return either(uint32(old) == uint32(data), (old>>32+data>>32)<<32|uint64(uint32(old+1)), old)
		}
	case "mskor":
		return func(old, data, extra uint64) uint64 { return old&^data | extra }
	case "and", "or", "xor":
		f := scalarLogic(stem, t)
		return func(old, data, _ uint64) uint64 { return f(old, data) }
	}
	return nil
}

func either(first bool, a, b uint64) uint64 {
	x, _ := pick(first, a, b)
	return x
}

func floatAtomic(stem string, f fp.Format, m Mode) AtomicFunc {
	const nearest Mode = 0
	flush := func(x uint64) uint64 { return either(m.FlushesOutput(f), f.Flush(x), x) }
	switch stem {
	case "add":
		return func(old, data, _ uint64) uint64 { return flush(add(f, flush(old), flush(data), nearest)) }
	case "pk_add":
		return func(old, data, _ uint64) uint64 {
			return add(f, old&0xffff, data&0xffff, nearest) | add(f, old>>16, data>>16, nearest)<<16
		}
	case "min", "max":
		c := chooser{format: f, larger: stem == "max"}
		return func(old, data, _ uint64) uint64 { return c.of(old, data, m) }
	case "cmpswap":
		return func(old, data, extra uint64) uint64 { return either(f.Decode(old) == f.Decode(extra), data, old) }
	}
	return nil
}
