package legal_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
)

var widths = []int{1, 3, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128, 200}

// operands are two integers of n bits, seen as unsigned and as signed.
type operands struct {
	n            int
	x, y, sx, sy *big.Int
}

func z() *big.Int { return new(big.Int) }

func clamp(x *big.Int, n int, isSigned bool) *big.Int {
	low, high := z(), mask(n)
	if isSigned {
		low, high = z().Neg(power(n-1)), mask(n-1)
	}
	return choose(x.Cmp(low) < 0, low, choose(x.Cmp(high) > 0, high, x))
}

func number[T int | uint | uint64](n T) *big.Int { return big.NewInt(int64(n)) }

func (o operands) amount() uint { return uint(z().Mod(o.y, number(o.n)).Uint64()) }

// shifted returns nil, for poison, if the amount is too large.
func (o operands) shifted(x *big.Int) *big.Int { return choose(o.y.Cmp(number(o.n)) < 0, x, nil) }

func (o operands) divided(op func(z, x, y *big.Int) *big.Int, x, y *big.Int) *big.Int {
	if y.Sign() == 0 || y.Sign() < 0 && z().Quo(x, y).Cmp(power(o.n-1)) == 0 {
		return nil
	}
	return op(z(), x, y)
}

func (o operands) overflows(x *big.Int, isSigned bool) *big.Int {
	return number(truth(clamp(x, o.n, isSigned).Cmp(x) != 0))
}

func (o operands) reversed(unit int) *big.Int {
	r := z()
	for i := 0; i < o.n; i += unit {
		r.Lsh(r, uint(unit)).Or(r, wrap(z().Rsh(o.x, uint(i)), unit))
	}
	return r
}

func binary(op string) string    { return "%r = " + op + " T %x, %y" }
func intrinsic(op string) string { return "%r = call T @llvm." + op + ".T(T %x, T %y)" }
func compare(pred string) string {
	return "%c = icmp " + pred + " T %x, %y\n%r = select i1 %c, T -1, T 0"
}
func overflow(op string) string {
	return "%p = call {T, i1} @llvm." + op + ".with.overflow.T(T %x, T %y)\n%c = extractvalue {T, i1} %p, 1\n%r = select i1 %c, T 1, T 0"
}
func holds(cond bool) *big.Int { return z().Neg(number(truth(cond))) }

type integerCase struct {
	code string
	want func(o operands) *big.Int
}

var divisions = []integerCase{
	{binary("udiv"), func(o operands) *big.Int { return o.divided((*big.Int).Quo, o.x, o.y) }},
	{binary("urem"), func(o operands) *big.Int { return o.divided((*big.Int).Rem, o.x, o.y) }},
	{binary("sdiv"), func(o operands) *big.Int { return o.divided((*big.Int).Quo, o.sx, o.sy) }},
	{binary("srem"), func(o operands) *big.Int { return o.divided((*big.Int).Rem, o.sx, o.sy) }},
}

var integerCases = append([]integerCase{
	{binary("add"), func(o operands) *big.Int { return z().Add(o.x, o.y) }},
	{binary("sub"), func(o operands) *big.Int { return z().Sub(o.x, o.y) }},
	{binary("mul"), func(o operands) *big.Int { return z().Mul(o.x, o.y) }},
	{binary("xor"), func(o operands) *big.Int { return z().Xor(o.x, o.y) }},
	{binary("shl"), func(o operands) *big.Int { return o.shifted(z().Lsh(o.x, o.amount())) }},
	{binary("lshr"), func(o operands) *big.Int { return o.shifted(z().Rsh(o.x, o.amount())) }},
	{binary("ashr"), func(o operands) *big.Int { return o.shifted(z().Rsh(o.sx, o.amount())) }},
	{compare("eq"), func(o operands) *big.Int { return holds(o.x.Cmp(o.y) == 0) }},
	{compare("ule"), func(o operands) *big.Int { return holds(o.x.Cmp(o.y) <= 0) }},
	{compare("sgt"), func(o operands) *big.Int { return holds(o.sx.Cmp(o.sy) > 0) }},
	{intrinsic("umin"), func(o operands) *big.Int { return choose(o.x.Cmp(o.y) < 0, o.x, o.y) }},
	{intrinsic("smax"), func(o operands) *big.Int { return choose(o.sx.Cmp(o.sy) > 0, o.x, o.y) }},
	{intrinsic("uadd.sat"), func(o operands) *big.Int { return clamp(z().Add(o.x, o.y), o.n, false) }},
	{intrinsic("usub.sat"), func(o operands) *big.Int { return clamp(z().Sub(o.x, o.y), o.n, false) }},
	{intrinsic("sadd.sat"), func(o operands) *big.Int { return clamp(z().Add(o.sx, o.sy), o.n, true) }},
	{intrinsic("ssub.sat"), func(o operands) *big.Int { return clamp(z().Sub(o.sx, o.sy), o.n, true) }},
	{intrinsic("ushl.sat"), func(o operands) *big.Int { return o.shifted(clamp(z().Lsh(o.x, o.amount()), o.n, false)) }},
	{intrinsic("sshl.sat"), func(o operands) *big.Int { return o.shifted(clamp(z().Lsh(o.sx, o.amount()), o.n, true)) }},
	{overflow("uadd"), func(o operands) *big.Int { return o.overflows(z().Add(o.x, o.y), false) }},
	{overflow("usub"), func(o operands) *big.Int { return o.overflows(z().Sub(o.x, o.y), false) }},
	{overflow("umul"), func(o operands) *big.Int { return o.overflows(z().Mul(o.x, o.y), false) }},
	{overflow("sadd"), func(o operands) *big.Int { return o.overflows(z().Add(o.sx, o.sy), true) }},
	{overflow("ssub"), func(o operands) *big.Int { return o.overflows(z().Sub(o.sx, o.sy), true) }},
	{overflow("smul"), func(o operands) *big.Int { return o.overflows(z().Mul(o.sx, o.sy), true) }},
	{"%r = call T @llvm.scmp.T.T(T %x, T %y)", func(o operands) *big.Int { return number(o.sx.Cmp(o.sy)) }},
	{"%r = call T @llvm.abs.T(T %x, i1 false)", func(o operands) *big.Int { return z().Abs(o.sx) }},
	{"%r = call T @llvm.ctlz.T(T %x, i1 false)", func(o operands) *big.Int { return number(o.n - o.x.BitLen()) }},
	{"%r = call T @llvm.cttz.T(T %x, i1 false)", func(o operands) *big.Int { return number(z().Or(o.x, power(o.n)).TrailingZeroBits()) }},
	{"%r = call T @llvm.ctpop.T(T %x)", func(o operands) *big.Int { return number(strings.Count(o.x.Text(2), "1")) }},
	{"%r = call T @llvm.bitreverse.T(T %x)", func(o operands) *big.Int { return o.reversed(1) }},
	{"%r = call T @llvm.bswap.T(T %x)", func(o operands) *big.Int { return o.reversed(8) }},
	{"%r = call T @llvm.fshl.T(T %x, T %x, T %y)", func(o operands) *big.Int { return z().Rsh(o.concat(o.x), uint(o.n)-o.amount()) }},
	{"%r = call T @llvm.fshl.T(T %x, T %y, T %y)", func(o operands) *big.Int { return z().Rsh(o.concat(o.y), uint(o.n)-o.amount()) }},
	{"%r = call T @llvm.fshr.T(T %x, T %y, T %y)", func(o operands) *big.Int { return z().Rsh(o.concat(o.y), o.amount()) }},
}, divisions...)

func (o operands) concat(low *big.Int) *big.Int { return z().Or(z().Lsh(o.x, uint(o.n)), low) }

// function returns the case as a function of two integers of type iN. Its prologue defines %x and %y from %a and %b.
func (c integerCase) function(n int, prologue string) string {
	return strings.ReplaceAll("define T @f(T %a, T %b) {\n"+prologue+"\n"+c.code+"\nret T %r\n}", "T", fmt.Sprint("i", n))
}

func (c integerCase) check(p *program, n int, x, y *big.Int) {
	p.t.Helper()
	x, y = wrap(x, n), wrap(y, n)
	if want := c.want(operands{n, x, y, signed(x, n), signed(y, n)}); want != nil {
		if got := p.call(x, y); got.Cmp(wrap(want, n)) != 0 {
			p.t.Fatalf("f(%#x, %#x) = %#x, want %#x\n%s", x, y, got, wrap(want, n), p.text)
		}
	}
}

const variables = "%x = bitcast T %a to T\n%y = bitcast T %b to T"

func withConstant(y *big.Int) string {
	return "%x = bitcast T %a to T\n%y = bitcast T " + y.String() + " to T"
}

func TestIntegers(t *testing.T) {
	for _, chip := range chips {
		for _, n := range widths {
			for _, c := range integerCases {
				if strings.Contains(c.code, "bswap") && n%16 != 0 || strings.Contains(c.code, "scmp") && n == 1 {
					continue
				}
				p := compile(t, chip, "%s", c.function(n, variables))
				rounds := choose(n > 64 && strings.Contains(c.code, "div") || n > 64 && strings.Contains(c.code, "rem"), 6, 40)
				for i := range rounds {
					x, y := p.integer(n), p.integer(n)
					y = [...]*big.Int{y, y, number(p.random.IntN(n)), z().Add(x, number(i%3-1))}[i%4]
					c.check(p, n, x, y)
					if i < 4 {
						c.check(compile(t, chip, "%s", c.function(n, withConstant(signed(y, n)))), n, x, y)
					}
				}
			}
		}
	}
}

func TestEverySmallInteger(t *testing.T) {
	const n = 5
	for _, c := range integerCases {
		if strings.Contains(c.code, "bswap") {
			continue
		}
		p := compile(t, "gfx900", "%s", c.function(n, variables))
		for i := range 1 << (2 * n) {
			c.check(p, n, number(i>>n), number(i))
		}
	}
}

// nearMultiple returns a dividend at which a quotient changes.
func nearMultiple(p *program, n int, y *big.Int) *big.Int {
	x := p.integer(n)
	if y.Sign() != 0 {
		x.Sub(x, z().Mod(x, y))
	}
	return x.Sub(x, number(p.random.IntN(2)))
}

func TestDivision(t *testing.T) {
	for _, n := range []int{16, 21, 22, 32, 64} {
		for _, c := range divisions {
			p := compile(t, "gfx900", "%s", c.function(n, variables))
			for range 600 {
				y := p.integer(n)
				c.check(p, n, nearMultiple(p, n, y), y)
			}
			for i := range 60 {
				y := choose(i < 30, number(i-15), signed(p.integer(n), n))
				byConstant := compile(t, "gfx900", "%s", c.function(n, withConstant(y)))
				for range 12 {
					c.check(byConstant, n, nearMultiple(p, n, y), y)
				}
			}
		}
	}
}

func TestNarrowedDivision(t *testing.T) {
	for _, c := range divisions {
		for _, size := range [][2]int{{32, 8}, {64, 20}, {64, 32}, {64, 33}, {128, 32}, {128, 64}} {
			for _, extension := range []string{"zext", "sext"} {
				n, m := size[0], size[1]
				narrowed := fmt.Sprintf("%%c = trunc T %%a to i%d\n%%x = %s i%[1]d %%c to T\n%%d = trunc T %%b to i%[1]d\n", m, extension)
				extend := choose(extension == "sext", signed, wrap)
				p := compile(t, "gfx900", "%s", c.function(n, narrowed+fmt.Sprintf("%%y = %s i%d %%d to T", extension, m)))
				c.check(p, n, extend(power(m-1), m), extend(mask(m), m)) // the least integer by -1
				for i := range 10 {
					x, y := extend(p.integer(m), m), extend(p.integer(m), m)
					c.check(p, n, x, y)
					y = slices.Concat([]*big.Int{number(-1), number(7), number(-10)}, slices.Repeat([]*big.Int{y}, 7))[i]
					c.check(compile(t, "gfx900", "%s", c.function(n, narrowed+"%y = bitcast T "+y.String()+" to T")), n, x, y)
				}
			}
		}
	}
}

func TestResize(t *testing.T) {
	for _, from := range widths {
		for _, to := range widths {
			for _, op := range choose(to < from, []string{"trunc"}, choose(to > from, []string{"zext", "sext"}, nil)) {
				p := compile(t, "gfx900", "define i%d @f(i%d %%x) {\n%%r = %s i%[2]d %%x to i%[1]d\nret i%[1]d %%r\n}", to, from, op)
				for range 10 {
					x := p.integer(from)
					if got, want := p.call(x), wrap(choose(op == "sext", signed(x, from), x), to); got.Cmp(want) != 0 {
						t.Fatalf("f(%#x) = %#x, want %#x\n%s", x, got, want, p.text)
					}
				}
			}
		}
	}
}
