package random

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

func (g *generator) expression(t typ, depth int) string {
	if depth == 0 {
		return g.leaf(t)
	}
	operand := func() string { return g.expression(t, g.IntN(depth)) }
	other := pick(g, g.palette...)
	switch choice := g.IntN(12); {
	case t == i1 && choice < 8:
		return g.compare(other.element(), depth-1)
	case choice == 0:
		return g.convert(other, t, g.expression(other, depth-1))
	case choice == 1:
		return g.value("select %v %s, %v %s, %[3]v %[5]s", t.mask(), g.compare(t, 0), t, operand(), operand())
	case choice == 2 || choice == 8:
		return g.value("select i1 %s, %v %s, %[2]v %[4]s", g.expression(i1, depth-1), t, operand(), operand())
	case choice == 3:
		return g.loadSomewhere(t)
	case choice == 4 && t.lanes > 1:
		lane := g.value("extractelement %v %s, i32 %s", t, operand(), g.index(t.lanes))
		return g.value("insertelement %v %s, %v %s, i32 %s", t, operand(), t.element(), lane, g.index(t.lanes))
	case t == i1:
		return g.value("%s i1 %s, %s", pick(g, "and", "or", "xor"), operand(), operand())
	case t.float:
		return g.floatOperation(t, operand)
	}
	return g.integerOperation(t, operand)
}

func (g *generator) read(v variable) string {
	return g.value("load %v, ptr addrspace(5) %s", v.typ, v.address)
}

func (g *generator) leaf(t typ) string {
	if t != i1 && g.IntN(4) == 0 {
		return g.constant(t)
	}
	usable := slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return g.uniform && !v.uniform })
	v := pick(g, usable...)
	for tries := 0; v.typ != t && tries < 16; tries++ {
		v = pick(g, usable...)
	}
	return g.convert(v.typ, t, g.read(v))
}

// constant favours the edges of the hardware's inline constants and of its 16-, 24- and 32-bit operations.
func (g *generator) constant(t typ) string {
	if t.float {
		return t.constant(pick(g, "0.0", "-0.0", "0.5", "1.0", "-1.0", "2.0", "-4.0", "3.0", "0.375", "1024.0", "0x7FF0000000000000"))
	}
	n := pick(g, g.Int64N(84)-18, g.Int64N(5), 1<<g.IntN(t.bits), 1<<g.IntN(t.bits)-1, -1<<g.IntN(t.bits), 0xff, 0xffff, 0xffffff, g.Int64())
	unused := max(64-t.bits, 0)
	return t.constant(n << unused >> unused)
}

// index returns an i32 below n.
func (g *generator) index(n int) string { return g.value("urem i32 %s, %d", g.leaf(i32), n) }

func (g *generator) compare(t typ, depth int) string {
	op := "icmp " + pick(g, strings.Fields("eq ne ult ule ugt uge slt sle sgt sge ult slt")...)
	if t.float {
		op = "fcmp " + pick(g, strings.Fields("oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno")...)
	}
	return g.value("%s %v %s, %s", op, t, g.expression(t, depth), g.leaf(t))
}

func (g *generator) call(t typ, intrinsic string, operands int, operand func() string, last ...string) string {
	var args []string
	for range operands {
		args = append(args, fmt.Sprint(t, " ", operand()))
	}
	return g.value("call %v @llvm.%s(%s)", t, intrinsic, strings.Join(append(args, last...), ", "))
}

func (g *generator) integerOperation(t typ, operand func() string) string {
	switch g.IntN(16) {
	case 0, 1, 2:
		count := t.constant(g.IntN(t.bits))
		if g.IntN(2) == 0 {
			count = g.value("and %v %s, %s", t, operand(), t.constant(1<<(bits.Len(uint(t.bits))-1)-1))
		}
		return g.value("%s %v %s, %s", pick(g, "shl", "lshr", "ashr"), t, operand(), count)
	case 3:
		divisor := operand() // zero and -1 become 7
		unsafe := g.value("icmp ult %v %s, %s", t, g.value("add %v %s, %s", t, divisor, t.constant(1)), t.constant(2))
		divisor = g.value("select %v %s, %v %s, %[3]v %[5]s", t.mask(), unsafe, t, t.constant(7), divisor)
		return g.value("%s %v %s, %s", pick(g, "udiv", "urem", "sdiv", "srem"), t, operand(), divisor)
	case 4:
		return g.call(t, pick(g, "smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"), 2, operand)
	case 5:
		return g.call(t, pick(g, "ctlz", "cttz", "abs"), 1, operand, "i1 false")
	case 6:
		return g.call(t, pick(g, "ctpop", "bitreverse"), 1, operand)
	case 8: // a clamp, whose bounds may be crossed
		sign := pick(g, "s", "u")
		above := g.call(t, sign+"max", 1, operand, fmt.Sprint(t, " ", g.constant(t)))
		return g.value("call %v @llvm.%smin(%[1]v %[3]s, %[1]v %[4]s)", t, sign, above, g.constant(t))
	case 7:
		return g.call(t, pick(g, "fshl", "fshr"), 3, operand)
	}
	return g.value("%s %v %s, %s", pick(g, "add", "add", "sub", "mul", "and", "or", "xor"), t, operand(), operand())
}

// floatOperation keeps to the operations that IEEE 754 defines exactly.
func (g *generator) floatOperation(t typ, operand func() string) string {
	switch g.IntN(10) {
	case 0:
		return g.value("fneg %v %s", t, operand())
	case 1, 2:
		return g.call(t, pick(g, "fabs", "fabs", "floor", "ceil", "trunc", "rint", "round"), 1, operand)
	case 3:
		return g.call(t, pick(g, "minimum", "maximum"), 2, operand)
	case 4:
		if t.bits > 16 { // chips without half instructions round twice
			return g.call(t, "fma", 3, operand)
		}
	case 5:
		if t.bits > 16 {
			return g.value("fdiv %v %s, %s", t, operand(), g.call(t, pick(g, "sqrt", "fabs"), 1, operand))
		}
	}
	return g.value("%s %v %s, %s", pick(g, "fadd", "fsub", "fmul"), t, operand(), operand())
}

func (g *generator) loadSomewhere(t typ) string {
	if g.uniform || g.IntN(2) == 0 {
		align := pick(g, 1, 4, 4, 16)
		address := g.value("getelementptr [%d x i8], ptr addrspace(1) %%in, i32 %s", align, g.index(64))
		return g.load(t, 1, g.value("getelementptr i8, ptr addrspace(1) %s, i64 %d", address, 16*pick(g, 0, 1, 127, 256, 520)), align)
	}
	space, address, align := g.rowAddress(t)
	return g.load(t, space, address, align)
}

func (g *generator) load(t typ, space int, address string, align int) string {
	stored := t
	if !t.fillsBytes() {
		stored = integer((t.bits + 7) &^ 7)
	}
	return g.cast("trunc", stored, t, g.value("load %v, ptr addrspace(%d) %s, align %d", stored, space, address, align))
}

// rowAddress returns a place for a t in the work-item's global, local or private row, or a flat pointer to one of two.
func (g *generator) rowAddress(t typ) (space int, address string, align int) {
	space = pick(g, 1, 3, 5)
	address = fmt.Sprint("%row", space)
	if g.IntN(4) == 0 {
		flat := func(space int) string { return g.value("addrspacecast ptr addrspace(%d) %%row%[1]d to ptr", space) }
		space, address = 0, g.value("select i1 %s, ptr %s, ptr %s", g.leaf(i1), flat(space), flat(pick(g, 1, 3, 5)))
	}
	align = pick(g, 1, 2, 4, 4, 8, 16)
	places := (rowBytes-(t.bits*t.lanes+7)/8)/align + 1
	// A bias takes the address below the row, even below its address space, and a constant offset brings it back.
	bias := pick(g, 0, 0, 1, 8, 200)
	index := g.value("sub i32 %s, %d", g.index(places), bias)
	index = g.value("xor i32 %s, %%zero", index) // hides the bias from the optimiser
	address = g.value("getelementptr [%d x i8], ptr addrspace(%d) %s, i32 %s", align, space, address, index)
	return space, g.value("getelementptr i8, ptr addrspace(%d) %s, i32 %d", space, address, bias*align), align
}
