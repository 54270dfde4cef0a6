package bitcode

import (
	"math/big"

	"github.com/wavec/wavec/internal/ssa"
)

// The records of constants.
const (
	constSetType      = 1
	constNull         = 2
	constUndef        = 3
	constInteger      = 4
	constWideInteger  = 5
	constFloat        = 6
	constAggregate    = 7
	constString       = 8
	constCString      = 9
	constBinary       = 10
	constCast         = 11
	constOldGEP       = 12
	constSelect       = 13
	constExtract      = 14
	constInsert       = 15
	constShuffle      = 16
	constCompare      = 17
	constShuffleOther = 19
	constInBoundsGEP  = 20
	constData         = 22
	constIndexedGEP   = 24
	constNegate       = 25
	constPoison       = 26
	constOldAsm       = 28
	constAsm          = 30
	constRangedGEP    = 31
	constGEP          = 32
)

// value is an entry of the table that operands index.
type value struct {
	kind   valueKind
	code   uint8
	index  uint32 // in globals, or an ssa.Value, or a constant's type
	record span
}

type valueKind uint8

const (
	localValue valueKind = iota
	globalValue
	constantValue
)

func (f *File) constants(b block) {
	var typeID uint32
	for f.next(&b, nil) {
		if f.code == constSetType {
			typeID = uint32(f.op(0))
		} else {
			f.values = append(f.values, value{constantValue, uint8(min(f.code, 255)), typeID, f.keep()})
		}
	}
}

// absolute returns the value with an ID, building it where it is used if it is a constant.
func (f *File) absolute(id uint64) ssa.Value {
	switch v := item(&f.stream, f.values, id); v.kind {
	case globalValue:
		return f.Address(f.Lookup(f.globals[v.index].name))
	case constantValue:
		f.enter()
		result := f.constant(v.code, f.typ(uint64(v.index)), f.recall(v.record))
		f.depth--
		return result
	default:
		if f.depth > 0 {
			f.malformed("a constant uses an instruction")
		}
		return ssa.Value(v.index)
	}
}

func (f *File) push(v ssa.Value) { f.fn.stack = append(f.fn.stack, v) }

// pop returns the operands above base. They last until the next value is read.
func (f *File) pop(base int) []ssa.Value {
	operands := f.fn.stack[base:]
	f.fn.stack = f.fn.stack[:base]
	return operands
}

func (f *File) constant(code uint8, t ssa.Type, r kept) ssa.Value {
	base := len(f.fn.stack)
	switch code {
	case constNull:
		return f.Zero(t)
	case constUndef, constPoison:
		return f.Undef(t)
	case constInteger, constWideInteger, constFloat:
		if t.IsVector() {
			return f.Splat(t, f.constant(code, t.Elem(), r))
		}
		return f.number(code, t, r)
	case constString:
		return f.String(textOf(r.ops))
	case constCString:
		return f.String(textOf(r.ops) + "\x00")
	case constAggregate:
		for _, id := range r.ops {
			f.push(f.absolute(id))
		}
		return f.Members(t, f.pop(base))
	case constData:
		elem := t.Elem()
		if !t.IsVector() {
			elem = *item(&f.stream, f.Aggregate(t).Fields, 0)
		}
		for _, bits := range r.ops {
			if elem.IsFloat() {
				f.push(f.FloatBits(elem, bits))
			} else {
				f.push(f.Integer(elem, int64(bits)))
			}
		}
		return f.Members(t, f.pop(base))
	}
	return f.expression(code, t, r)
}

func (f *File) number(code uint8, t ssa.Type, r kept) ssa.Value {
	switch code {
	case constFloat:
		return f.FloatBits(t, r.op(0))
	case constInteger:
		return f.Integer(t, signed(r.op(0)))
	}
	x := new(big.Int)
	for i := min(len(r.ops), ssa.MaxIntBits/64+1) - 1; i >= 0; i-- {
		x.Or(x.Lsh(x, 64), new(big.Int).SetUint64(uint64(signed(r.ops[i]))))
	}
	return f.BigInteger(t, x)
}

func (f *File) expression(code uint8, t ssa.Type, r kept) ssa.Value {
	arg := func(i int) ssa.Value { return f.absolute(r.op(i)) }
	switch code {
	case constBinary:
		var flags uint64
		if len(r.ops) > 3 {
			flags = r.op(3)
		}
		return f.binary(r.op(0), flags, arg(1), arg(2))
	case constCast:
		return f.cast(r.op(0), 0, arg(2), t)
	case constNegate:
		return f.Emit(ssa.FNeg, t, 0, 0, arg(1))
	case constSelect:
		return f.Emit(ssa.Select, t, 0, 0, arg(0), arg(1), arg(2))
	case constExtract:
		return f.ExtractElement(arg(1), arg(3))
	case constInsert:
		return f.Emit(ssa.InsertElement, t, 0, 0, arg(0), arg(1), arg(3))
	case constShuffle:
		return f.Shuffle(arg(0), arg(1), arg(2))
	case constShuffleOther:
		return f.Shuffle(arg(1), arg(2), arg(3))
	case constCompare:
		return f.compare(r.op(3), 0, arg(1), arg(2))
	case constOldGEP:
		return f.constantGEP(r, 0, 1)
	case constInBoundsGEP:
		return f.constantGEP(r, ssa.InBounds, 1)
	case constIndexedGEP:
		return f.constantGEP(r, gepFlags(r.op(1)&1), 2)
	case constGEP:
		return f.constantGEP(r, gepFlags(r.op(1)), 2)
	case constRangedGEP:
		return f.constantGEP(r, gepFlags(r.op(1)), afterRange(r, 3, r.op(2)))
	}
	f.Fail("a constant of this kind is not supported here (constant code %d)", code)
	return 0
}

// constantGEP reads pairs of a type and a value, from first on.
func (f *File) constantGEP(r kept, flags ssa.Flags, first int) ssa.Value {
	base := len(f.fn.stack)
	f.push(f.absolute(r.op(first + 1)))
	for i := first + 3; i < len(r.ops); i += 2 {
		f.push(f.absolute(r.op(i)))
	}
	return f.GEP(flags, f.typ(r.op(0)), f.pop(base))
}

// inlineAsm reads the text and the constraints of a callee that is assembly.
func (f *File) inlineAsm(v *value) (text, constraints string) {
	r, i := f.recall(v.record), 1
	if v.code == constAsm {
		i++
	}
	counted := func() string {
		chars := r.from(i + 1)
		if r.op(i) > uint64(len(chars)) {
			f.malformed("inline assembly is cut short")
		}
		chars = chars[:r.op(i)]
		i += 1 + len(chars)
		return textOf(chars)
	}
	return counted(), counted()
}
