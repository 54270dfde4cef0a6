package llir

import (
	"fmt"
	"math"
	"reflect"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// need refuses nil, as an interface or as a pointer.
func (r *importer) need(x any, what string) {
	if v := reflect.ValueOf(x); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		r.Fail("%s is nil", what)
	}
}

func (r *importer) push(v value.Value) {
	operand := r.value(v)
	r.stack = append(r.stack, operand)
}

// pop returns the operands above base. They last until the next value is read.
func (r *importer) pop(base int) []ssa.Value {
	operands := r.stack[base:]
	r.stack = r.stack[:base]
	return operands
}

// operands returns the values of a first operand, if it is not nil, and of a list.
func operands[V value.Value](r *importer, first value.Value, list []V) []ssa.Value {
	base := len(r.stack)
	if first != nil {
		r.push(first)
	}
	for _, v := range list {
		r.push(v)
	}
	return r.pop(base)
}

func (r *importer) value(v value.Value) ssa.Value {
	r.need(v, "an operand")
	switch c := v.(type) {
	case *constant.Int:
		if r.need(c.X, "an integer's value"); c.X.IsInt64() {
			return r.Integer(r.typ(c.Typ), c.X.Int64())
		}
		return r.BigInteger(r.typ(c.Typ), c.X)
	case constant.Constant:
		r.enter()
		result := r.constant(c)
		r.depth--
		return result
	}
	result := r.values[v]
	if result == 0 {
		r.Fail("an operand (%T) gives no value, is not in this function, or does not come before its use", v)
	}
	return result
}

func (r *importer) constant(c constant.Constant) ssa.Value {
	switch c := c.(type) {
	case *ir.Global:
		return r.address(&c.GlobalIdent)
	case *ir.Func:
		return r.address(&c.GlobalIdent)
	case *ir.Alias:
		return r.address(&c.GlobalIdent)
	case *constant.Float:
		return r.float(c)
	case *constant.Null:
		return r.Null(r.typ(c.Typ))
	case *constant.Undef:
		return r.Undef(r.typ(c.Typ))
	case *constant.Poison:
		return r.Undef(r.typ(c.Typ))
	case *constant.ZeroInitializer:
		return r.Zero(r.typ(c.Typ))
	case *constant.CharArray:
		return r.String(string(c.X))
	case *constant.Index:
		return r.value(c.Constant)
	case *constant.Array:
		if members := operands(r, nil, c.Elems); len(members) > 0 {
			return r.Members(r.Array(uint64(len(members)), r.Type(members[0])), members)
		}
		return r.Members(r.typ(c.Typ), nil)
	case *constant.Vector:
		if members := operands(r, nil, c.Elems); len(members) > 0 {
			return r.Members(r.Vector(uint64(len(members)), r.Type(members[0])), members)
		}
		r.Fail("a constant vector has no elements")
	case *constant.Struct:
		members := operands(r, nil, c.Fields)
		fields := make([]ssa.Type, len(members))
		for i, member := range members {
			fields[i] = r.Type(member)
		}
		return r.Members(r.Struct(fields, c.Typ != nil && c.Typ.Packed), members)
	}
	v := r.operation(c)
	if v == 0 {
		r.Fail("%T is not supported", c)
	}
	return v
}

func (r *importer) address(id *ir.GlobalIdent) ssa.Value { return r.Address(r.Lookup(r.name(id))) }

// float rounds to the constant's type, as NewFloat keeps all the digits that it is given.
func (r *importer) float(c *constant.Float) ssa.Value {
	const quietNaN, sign = 0x7ff8 << 48, 1 << 63
	bits := uint64(quietNaN)
	if !c.NaN {
		r.need(c.X, "a float's value")
		x, _ := c.X.Float64()
		bits = math.Float64bits(x)
	} else if c.X != nil && c.X.Signbit() {
		bits |= sign
	}
	v, _ := r.Float(r.typ(c.Typ), bits)
	return v
}

func flagIf(set bool, flag ssa.Flags) ssa.Flags {
	if set {
		return flag
	}
	return 0
}

func flagsOf[F fmt.Stringer](words []F) (all ssa.Flags) {
	for _, word := range words {
		flags, _ := front.Flag(word.String())
		all |= flags
	}
	return all
}

// like returns an operation whose result has the type of its first operand, or of a select's second.
func (r *importer) like(op ssa.Op, flags ssa.Flags, args ...value.Value) ssa.Value {
	values := operands(r, nil, args)
	t := r.Type(values[0])
	if op == ssa.Select {
		t = r.Type(values[1])
	}
	return r.Emit(op, t, flags, 0, values...)
}

func (r *importer) cast(op ssa.Op, from value.Value, to types.Type) ssa.Value {
	return r.Cast(op, 0, r.value(from), r.typ(to))
}

func (r *importer) compare(op ssa.Op, flags ssa.Flags, pred string, x, y value.Value) ssa.Value {
	return r.Compare(op, flags, r.Pred(op, pred), r.value(x), r.value(y))
}

func (r *importer) path(indices []uint64) []uint64 {
	if len(indices) == 0 {
		r.Fail("extractvalue and insertvalue need an index")
	}
	return indices
}

func gep[V value.Value](r *importer, inBounds bool, elem types.Type, pointer value.Value, indices []V) ssa.Value {
	r.need(pointer, "an operand")
	return r.GEP(flagIf(inBounds, ssa.InBounds), r.typ(elem), operands(r, pointer, indices))
}
