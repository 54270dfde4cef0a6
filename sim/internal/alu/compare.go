package alu

import (
	"strings"

	"github.com/wavec/wavec/sim/internal/fp"
)

// outcomes is the set of results of a comparison that make a condition true.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered
	always = less | equal | greater | unordered
)

func condition(name string) (outcomes, bool) {
	switch name {
	case "f":
		return 0, true
	case "t", "tru":
		return always, true
	case "lt":
		return less, true
	case "eq":
		return equal, true
	case "le":
		return less | equal, true
	case "gt":
		return greater, true
	case "lg", "ne":
		return less | greater, true
	case "ge":
		return greater | equal, true
	case "o":
		return less | equal | greater, true
	case "u":
		return unordered, true
	}
	if negated, ok := strings.CutPrefix(name, "n"); ok {
		set, ok := condition(negated)
		return always &^ set, ok
	}
	return 0, false
}

// cutCompare returns the condition of a stem such as cmp_lt or cmpx_class.
func cutCompare(stem string) (string, bool) {
	_, cond, _ := strings.Cut(stem, "_")
	return cond, strings.HasPrefix(stem, "cmp")
}

func order[T uint64 | float64](a, b T) outcomes {
	return outcomes(bit(a < b) | bit(a == b)<<1 | bit(a > b)<<2 | bit(a != a || b != b)<<3)
}

// key maps the values of t to unsigned numbers in the same order.
func (t intType) key(x uint64) uint64 { return x ^ bit(t.signed)<<((t.bits-1)&63) }

func compareIntegers(cond string, t intType) Kernel {
	set, ok := condition(cond)
	if !ok {
		return nil
	}
	flip := t.key(0)
	return func(o *Operands) {
		var below, equals LaneMask
		a, b := o.Src[0], o.Src[1]
		for i := o.N - 1; i >= 0; i-- {
			x, y := a.at(i), b.at(i)
			below, equals = below<<1|LaneMask(bit(x^flip < y^flip)), equals<<1|LaneMask(bit(x == y))
		}
		o.MaskOut = set.lanes(less, below) | set.lanes(equal, equals) | set.lanes(greater, ^(below|equals))
	}
}

// lanes returns those with an outcome if the set has it, and else none.
func (set outcomes) lanes(outcome outcomes, with LaneMask) LaneMask {
	return with & -LaneMask(bit(set&outcome != 0))
}

func compareFloats(cond string, f fp.Format) Function {
	if cond == "class" {
		return Function{Run: flagged(func(a, b, _ uint64, _ bool, _ Mode) (uint64, bool) { return 0, b>>f.Class(a)&1 != 0 })}
	}
	set, ok := condition(cond)
	if !ok {
		return Function{}
	}
	return Function{func(o *Operands) {
		var mask LaneMask
		a, b := o.Src[0], o.Src[1]
		for i := o.N - 1; i >= 0; i-- {
			x, y := float64(single(a.Lo[i])), float64(single(b.Lo[i]))
			if f != fp.Single {
				x, y = f.Decode(a.at(i)), f.Decode(b.at(i))
			}
			mask = mask<<1 | LaneMask(bit(set&order(x, y) != 0))
		}
		o.MaskOut = mask
	}, ByMode}
}
