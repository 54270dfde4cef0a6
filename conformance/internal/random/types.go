package random

import "fmt"

// A typ is a scalar, or a vector if it has more lanes than one.
type typ struct {
	float       bool
	bits, lanes int
}

func integer(bits int) typ { return typ{false, bits, 1} }

var (
	i1, i32, i64, i128 = integer(1), integer(32), integer(64), integer(128)

	allTypes = []typ{
		integer(8), integer(16), integer(24), i64, i64, i64, integer(65), i128,
		{true, 16, 1}, {true, 32, 1}, {true, 32, 1}, {true, 64, 1},
		{false, 8, 4}, {false, 16, 2}, {false, 16, 3}, {false, 32, 4}, {false, 64, 2}, {true, 16, 2}, {true, 32, 2}, {true, 32, 3},
	}
)

func (t typ) String() string {
	name := fmt.Sprint("i", t.bits)
	if t.float {
		name = map[int]string{16: "half", 32: "float", 64: "double"}[t.bits]
	}
	if t.lanes > 1 {
		return fmt.Sprintf("<%d x %s>", t.lanes, name)
	}
	return name
}

func (t typ) element() typ     { return typ{t.float, t.bits, 1} }
func (t typ) mask() typ        { return typ{false, 1, t.lanes} }
func (t typ) asInteger() typ   { return integer(t.bits * t.lanes) }
func (t typ) fillsBytes() bool { return t.bits%8 == 0 }

// constant spells a number as a constant of type t.
func (t typ) constant(number any) string {
	if t.lanes > 1 {
		return fmt.Sprintf("splat (%v %v)", t.element(), number)
	}
	return fmt.Sprint(number)
}

// bitsOf returns a value as one integer. The bits of a NaN are not defined, so it becomes zero.
func (g *generator) bitsOf(t typ, x string) string {
	if t.float {
		x = g.value("select %v %s, %v %s, %[3]v zeroinitializer", t.mask(), g.value("fcmp ord %v %s, %[2]s", t, x), t, x)
	}
	return g.cast("bitcast", t, t.asInteger(), x)
}

func (g *generator) cast(op string, from, to typ, x string) string {
	if from == to {
		return x
	}
	return g.value("%s %v %s to %v", op, from, x, to)
}

func (g *generator) resize(from, to typ, x string) string {
	if to.bits < from.bits {
		return g.cast("trunc", from, to, x)
	}
	return g.cast(pick(g, "zext", "sext"), from, to, x)
}

// convert changes a value's type: by its number where the lanes allow, and else by its bits.
func (g *generator) convert(from, to typ, x string) string {
	switch {
	case from.lanes != to.lanes || from.float != to.float && (max(from.bits, to.bits) > 64 || g.IntN(4) == 0):
		return g.cast("bitcast", to.asInteger(), to, g.resize(from.asInteger(), to.asInteger(), g.bitsOf(from, x)))
	case from.float && to.float && to.bits < from.bits:
		return g.cast("fptrunc", from, to, x)
	case from.float && to.float:
		return g.cast("fpext", from, to, x)
	case from.float:
		return g.value("call %v @llvm.%s.sat(%v %s)", to, pick(g, "fptosi", "fptoui"), from, x)
	case to.float:
		return g.cast(pick(g, "sitofp", "uitofp"), from, to, x)
	}
	return g.resize(from, to, x)
}
