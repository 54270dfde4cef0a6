package front

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/wavec/wavec/internal/ssa"
)

// floating returns an instruction that has no operands, reusing a recent one if it can.
func (b *Builder) floating(op ssa.Op, t ssa.Type, aux uint64) ssa.Value {
	f := &b.function
	slot := &f.recent[(aux+uint64(t)<<32+uint64(op)<<24)*0x9e3779b97f4a7c15>>56]
	if int(*slot) < len(f.Insts) {
		if in := &f.Insts[*slot]; in.Op == op && in.Type == t && in.Aux == aux {
			return *slot
		}
	}
	*slot = b.Emit(op, t, 0, aux)
	return *slot
}

// Integer returns an integer constant, truncated or sign-extended to t.
func (b *Builder) Integer(t ssa.Type, x int64) ssa.Value {
	b.needInteger(t)
	if t.Bits() > 64 {
		return b.BigInteger(t, big.NewInt(x))
	}
	return b.floating(ssa.Const, t, uint64(x)&(math.MaxUint64>>(64-t.Bits())))
}

func (b *Builder) needInteger(t ssa.Type) {
	if t.Kind() != ssa.KindInt || t.IsVector() {
		b.Fail("an integer constant cannot have type %s", b.TypeName(t))
	}
}

// BigInteger is Integer for any number.
func (b *Builder) BigInteger(t ssa.Type, x *big.Int) ssa.Value {
	b.needInteger(t)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	x = modulus.Mod(x, modulus)
	if t.Bits() <= 64 {
		return b.Integer(t, int64(x.Uint64()))
	}
	words := make([]ssa.Value, (t.Bits()+63)/64)
	bytes := x.FillBytes(make([]byte, 8*len(words)))
	for i := range words {
		words[i] = b.floating(ssa.Const, ssa.I64, binary.BigEndian.Uint64(bytes[len(bytes)-8*(i+1):]))
	}
	return b.Emit(ssa.WideConst, t, 0, 0, words...)
}

// FloatBits returns the float constant with the given encoding.
func (b *Builder) FloatBits(t ssa.Type, bits uint64) ssa.Value {
	if !t.IsFloat() || t.IsVector() {
		b.Fail("a floating-point constant cannot have type %s", b.TypeName(t))
	}
	return b.floating(ssa.Const, t, bits&(math.MaxUint64>>(64-t.Bits())))
}

// Float returns the constant of type t that is nearest to a double, given by
// its bits, and reports whether the two are equal.
func (b *Builder) Float(t ssa.Type, double uint64) (v ssa.Value, exact bool) {
	bits, exact := double, true
	switch t {
	case ssa.F32:
		bits, exact = narrow(double, 8, 23)
	case ssa.F16:
		bits, exact = narrow(double, 5, 10)
	case ssa.BF16:
		bits, exact = narrow(double, 8, 7)
	}
	return b.FloatBits(t, bits), exact
}

// narrow rounds a double to the format with the given widths of exponent and fraction, ties to even.
func narrow(double uint64, expBits, fracBits int) (bits uint64, exact bool) {
	sign := double >> 63 << (expBits + fracBits)
	infinity := uint64(1<<expBits-1) << fracBits
	exp, frac := int(double>>52&0x7ff), double&(1<<52-1)
	drop := 52 - fracBits
	if exp == 0x7ff {
		payload := frac >> drop
		if payload == 0 && frac != 0 {
			payload = 1 << (fracBits - 1)
		}
		return sign | infinity | payload, frac&(1<<drop-1) == 0
	}
	if exp != 0 {
		frac |= 1 << 52
	}
	exp += 1<<(expBits-1) - 1 - 1023
	if exp < 1 {
		drop, exp = min(63, drop+1-exp), 1
	}
	// The leading bit, and any carry, add to the exponent.
	bits = uint64(exp-1)<<fracBits + frac>>drop
	rest, half := frac&(1<<drop-1), uint64(1)<<(drop-1)
	if rest > half || rest == half && bits&1 != 0 {
		bits++
	}
	return sign | min(bits, infinity), rest == 0 && bits < infinity
}

// Null returns the null pointer.
func (b *Builder) Null(t ssa.Type) ssa.Value {
	if t.Kind() != ssa.KindPointer || t.IsVector() {
		b.Fail("null cannot have type %s", b.TypeName(t))
	}
	return b.floating(ssa.Null, t, 0)
}

// Undef returns undef or poison.
func (b *Builder) Undef(t ssa.Type) ssa.Value {
	b.Sized(t)
	return b.floating(ssa.Undef, t, 0)
}

// Zero returns zeroinitializer.
func (b *Builder) Zero(t ssa.Type) ssa.Value {
	b.Sized(t)
	switch {
	case t.IsVector(), t.Kind() == ssa.KindAggregate:
		return b.floating(ssa.Zero, t, 0)
	case t.Kind() == ssa.KindPointer:
		return b.Null(t)
	case t.IsFloat():
		return b.FloatBits(t, 0)
	}
	return b.Integer(t, 0)
}

// Members returns a vector, a struct or an array.
func (b *Builder) Members(t ssa.Type, members []ssa.Value) ssa.Value {
	return b.Emit(ssa.Build, t, 0, 0, members...)
}

// Splat returns a vector with v in every lane.
func (b *Builder) Splat(t ssa.Type, v ssa.Value) ssa.Value {
	if !t.IsVector() {
		b.Fail("a splat cannot have type %s", b.TypeName(t))
	}
	f := &b.function
	f.args = f.args[:0]
	for range t.Lanes() {
		f.args = append(f.args, v)
	}
	return b.Members(t, f.args)
}

// String returns an array of bytes.
func (b *Builder) String(s string) ssa.Value {
	t := b.Array(uint64(len(s)), ssa.I8)
	if b.function.decl == nil {
		return b.Emit(ssa.String, t, 0, b.text("%s", s))
	}
	members := make([]ssa.Value, len(s))
	for i := range members {
		members[i] = b.Integer(ssa.I8, int64(s[i]))
	}
	return b.Members(t, members)
}
