//go:build cgo

package main

// #include "bridge.h"
import "C"

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/amdgpu"
)

// An operation appends an instruction to a block, and returns its result, if it has one.
type operation struct {
	operands int
	typed    bool
	add      func(b *ir.Block, t types.Type, x []value.Value) value.Value
}

func binary[I value.Value](add func(*ir.Block, value.Value, value.Value) I) operation {
	return operation{2, false, func(b *ir.Block, _ types.Type, x []value.Value) value.Value { return add(b, x[0], x[1]) }}
}

func compare[P any, I value.Value](add func(*ir.Block, P, value.Value, value.Value) I, predicate P) operation {
	return binary(func(b *ir.Block, x, y value.Value) I { return add(b, predicate, x, y) })
}

func cast[I value.Value](add func(*ir.Block, value.Value, types.Type) I) operation {
	return operation{1, true, func(b *ir.Block, t types.Type, x []value.Value) value.Value { return add(b, x[0], t) }}
}

// at gives a pointer the type that llir wants for an access to t.
func at(b *ir.Block, pointer value.Value, t types.Type) value.Value {
	space := as[*types.PointerType](pointer.Type(), "a pointer").AddrSpace
	return b.NewBitCast(pointer, &types.PointerType{ElemType: t, AddrSpace: space})
}

func memberIndex(x value.Value) uint64 { return as[*constant.Int](x, "a constant index").X.Uint64() }

func blockOf(x value.Value) *ir.Block { return as[*ir.Block](x, "a block") }

// operations has all but the opcodes that give no result.
var operations = [...]operation{
	C.WAVEC_ADD:      binary((*ir.Block).NewAdd),
	C.WAVEC_SUB:      binary((*ir.Block).NewSub),
	C.WAVEC_MUL:      binary((*ir.Block).NewMul),
	C.WAVEC_UDIV:     binary((*ir.Block).NewUDiv),
	C.WAVEC_SDIV:     binary((*ir.Block).NewSDiv),
	C.WAVEC_UREM:     binary((*ir.Block).NewURem),
	C.WAVEC_SREM:     binary((*ir.Block).NewSRem),
	C.WAVEC_SHL:      binary((*ir.Block).NewShl),
	C.WAVEC_LSHR:     binary((*ir.Block).NewLShr),
	C.WAVEC_ASHR:     binary((*ir.Block).NewAShr),
	C.WAVEC_AND:      binary((*ir.Block).NewAnd),
	C.WAVEC_OR:       binary((*ir.Block).NewOr),
	C.WAVEC_XOR:      binary((*ir.Block).NewXor),
	C.WAVEC_FADD:     binary((*ir.Block).NewFAdd),
	C.WAVEC_FSUB:     binary((*ir.Block).NewFSub),
	C.WAVEC_FMUL:     binary((*ir.Block).NewFMul),
	C.WAVEC_FDIV:     binary((*ir.Block).NewFDiv),
	C.WAVEC_EQ:       compare((*ir.Block).NewICmp, enum.IPredEQ),
	C.WAVEC_NE:       compare((*ir.Block).NewICmp, enum.IPredNE),
	C.WAVEC_ULT:      compare((*ir.Block).NewICmp, enum.IPredULT),
	C.WAVEC_ULE:      compare((*ir.Block).NewICmp, enum.IPredULE),
	C.WAVEC_SLT:      compare((*ir.Block).NewICmp, enum.IPredSLT),
	C.WAVEC_SLE:      compare((*ir.Block).NewICmp, enum.IPredSLE),
	C.WAVEC_OEQ:      compare((*ir.Block).NewFCmp, enum.FPredOEQ),
	C.WAVEC_UNE:      compare((*ir.Block).NewFCmp, enum.FPredUNE),
	C.WAVEC_OLT:      compare((*ir.Block).NewFCmp, enum.FPredOLT),
	C.WAVEC_OLE:      compare((*ir.Block).NewFCmp, enum.FPredOLE),
	C.WAVEC_TRUNC:    cast((*ir.Block).NewTrunc),
	C.WAVEC_ZEXT:     cast((*ir.Block).NewZExt),
	C.WAVEC_SEXT:     cast((*ir.Block).NewSExt),
	C.WAVEC_FPTRUNC:  cast((*ir.Block).NewFPTrunc),
	C.WAVEC_FPEXT:    cast((*ir.Block).NewFPExt),
	C.WAVEC_FPTOUI:   cast((*ir.Block).NewFPToUI),
	C.WAVEC_FPTOSI:   cast((*ir.Block).NewFPToSI),
	C.WAVEC_UITOFP:   cast((*ir.Block).NewUIToFP),
	C.WAVEC_SITOFP:   cast((*ir.Block).NewSIToFP),
	C.WAVEC_BITCAST:  cast((*ir.Block).NewBitCast),
	C.WAVEC_PTRTOINT: cast((*ir.Block).NewPtrToInt),
	C.WAVEC_INTTOPTR: cast((*ir.Block).NewIntToPtr),

	C.WAVEC_FNEG: {1, false, func(b *ir.Block, _ types.Type, x []value.Value) value.Value { return b.NewFNeg(x[0]) }},
	C.WAVEC_SELECT: {3, false, func(b *ir.Block, _ types.Type, x []value.Value) value.Value {
		return b.NewSelect(x[0], x[1], x[2])
	}},
	C.WAVEC_EXTRACT: {2, false, func(b *ir.Block, _ types.Type, x []value.Value) value.Value {
		if types.IsStruct(x[0].Type()) {
			return b.NewExtractValue(x[0], memberIndex(x[1]))
		}
		return b.NewExtractElement(x[0], x[1])
	}},
	C.WAVEC_INSERT: {3, false, func(b *ir.Block, _ types.Type, x []value.Value) value.Value {
		if types.IsStruct(x[0].Type()) {
			return b.NewInsertValue(x[0], x[1], memberIndex(x[2]))
		}
		return b.NewInsertElement(x[0], x[1], x[2])
	}},
	C.WAVEC_ALLOCA: {1, true, func(b *ir.Block, t types.Type, x []value.Value) value.Value {
		const private = types.AddrSpace(amdgpu.Private)
		memory := b.NewAlloca(t)
		memory.NElems, memory.AddrSpace, memory.Typ.AddrSpace = x[0], private, private
		return b.NewBitCast(memory, pointerType(private))
	}},
	C.WAVEC_ELEMENT: {2, true, func(b *ir.Block, t types.Type, x []value.Value) value.Value {
		return b.NewBitCast(b.NewGetElementPtr(t, at(b, x[0], t), x[1]), x[0].Type())
	}},
	C.WAVEC_LOAD: {1, true, func(b *ir.Block, t types.Type, x []value.Value) value.Value { return b.NewLoad(t, at(b, x[0], t)) }},
	C.WAVEC_PHI: {0, true, func(b *ir.Block, t types.Type, _ []value.Value) value.Value {
		phi := &ir.InstPhi{Typ: t}
		b.Insts = append(b.Insts, phi)
		return phi
	}},
}

//export wavec_op
func wavec_op(handle *C.wavec_builder, op C.wavec_opcode, t C.wavec_type, operands *C.const_value, count C.size_t) C.wavec_value {
	return build(handle, "wavec_op", func(b *builder) int {
		x := lookUpAll(b.values, (*C.uint32_t)(operands), count)
		if op >= C.wavec_opcode(len(operations)) || operations[op].add == nil {
			b.statement(op, x)
			return 0
		}
		o := &operations[op]
		var typ types.Type
		if needOperands(x, o.operands); o.typed {
			typ = lookUp(b.types, t)
		}
		return b.addValue(o.add(b.open(), typ, x))
	})
}

func needOperands(x []value.Value, count int) {
	if len(x) != count {
		panic(fmt.Sprintf("the operation takes %d operands, not %d", count, len(x)))
	}
}

func (b *builder) statement(op C.wavec_opcode, x []value.Value) {
	switch op {
	case C.WAVEC_STORE:
		needOperands(x, 2)
		b.open().NewStore(x[0], at(b.block, x[1], x[0].Type()))
	case C.WAVEC_INCOMING:
		needOperands(x, 3)
		phi := as[*ir.InstPhi](x[0], "a phi")
		phi.Incs = append(phi.Incs, ir.NewIncoming(x[1], blockOf(x[2])))
	case C.WAVEC_JUMP:
		needOperands(x, 1)
		b.open().NewBr(blockOf(x[0]))
	case C.WAVEC_BRANCH:
		needOperands(x, 3)
		b.open().NewCondBr(x[0], blockOf(x[1]), blockOf(x[2]))
	case C.WAVEC_RETURN:
		if len(x) == 0 {
			x = append(x, nil)
		}
		needOperands(x, 1)
		b.open().NewRet(x[0])
	default:
		panic("there is no such operation")
	}
}
