//go:build cgo

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/lower"
)

// A builder makes an llir module. llir panics on operands of the wrong type, and so do the methods here: build turns
// that into the builder's error.
type builder struct {
	module    *ir.Module
	functions map[string]*ir.Func
	function  *ir.Func
	block     *ir.Block
	types     []types.Type
	values    []value.Value
	err       error
}

//export wavec_builder_create
func wavec_builder_create(result **C.wavec_builder, message **C.char) C.wavec_status {
	return create(result, message, func() (unsafe.Pointer, error) {
		return newHandle(&builder{
			module: ir.NewModule(), functions: map[string]*ir.Func{}, values: make([]value.Value, 1, 64),
			types: []types.Type{nil, types.Void, types.I1, types.I8, types.I16, types.I32, types.I64, types.Half, types.Float, types.Double},
		}, 0)
	})
}

//export wavec_builder_finish
func wavec_builder_finish(handle *C.wavec_builder, module **C.wavec_module, message **C.char) C.wavec_status {
	return create(module, message, func() (unsafe.Pointer, error) {
		b := valueOf[builder](handle)
		if b == nil {
			return nil, argumentError("the builder is NULL, or a handle of another kind")
		} else if b.err != nil {
			return nil, b.err
		}
		m, err := lower.Import(b.module)
		if err != nil {
			return nil, err
		}
		return newHandle(m, 0)
	})
}

//export wavec_builder_destroy
func wavec_builder_destroy(handle *C.wavec_builder) { destroy(handle) }

// build runs one step of a builder that has not failed, and returns the number of what it made.
func build(handle *C.wavec_builder, name string, step func(*builder) int) C.uint32_t {
	b := valueOf[builder](handle)
	if b == nil || b.err != nil {
		return 0
	}
	defer func() {
		if cause := recover(); cause != nil {
			b.err = argumentError(fmt.Sprintf("%s, after %d values: %v", name, len(b.values)-1, cause))
		}
	}()
	return C.uint32_t(step(b))
}

func (b *builder) addType(t types.Type) int {
	b.types = append(b.types, t)
	return len(b.types) - 1
}

func (b *builder) addValue(v value.Value) int {
	b.values = append(b.values, v)
	return len(b.values) - 1
}

func lookUp[T any](table []T, id C.uint32_t) T {
	if id == 0 || uint64(id) >= uint64(len(table)) {
		panic(fmt.Sprintf("%d is no type or value of this builder", id))
	}
	return table[id]
}

func lookUpAll[T any](table []T, first *C.uint32_t, count C.size_t) []T {
	ids, ok := sliceOf(first, count)
	if !ok {
		panic("the array is NULL")
	}
	list := make([]T, len(ids))
	for i, id := range ids {
		list[i] = lookUp(table, id)
	}
	return list
}

// as returns x, which must be of the kind that what describes.
func as[T any](x any, what string) T {
	t, ok := x.(T)
	if !ok {
		panic("it needs " + what)
	}
	return t
}

func (b *builder) current() *ir.Func {
	if b.function == nil {
		panic("no function has been started")
	}
	return b.function
}

// open returns the current block, which must not have ended.
func (b *builder) open() *ir.Block {
	if b.current(); b.block.Term != nil {
		panic("the current block has ended")
	}
	return b.block
}

//export wavec_type_vector
func wavec_type_vector(handle *C.wavec_builder, element C.wavec_type, count C.uint32_t) C.wavec_type {
	return build(handle, "wavec_type_vector", func(b *builder) int {
		return b.addType(types.NewVector(uint64(count), lookUp(b.types, element)))
	})
}

//export wavec_type_struct
func wavec_type_struct(handle *C.wavec_builder, members *C.const_type, count C.size_t) C.wavec_type {
	return build(handle, "wavec_type_struct", func(b *builder) int {
		return b.addType(types.NewStruct(lookUpAll(b.types, (*C.uint32_t)(members), count)...))
	})
}

// pointerType stands in for an opaque pointer, which llir lacks.
func pointerType(space types.AddrSpace) *types.PointerType {
	return &types.PointerType{ElemType: types.I8, AddrSpace: space}
}

//export wavec_type_pointer
func wavec_type_pointer(handle *C.wavec_builder, space C.uint32_t) C.wavec_type {
	return build(handle, "wavec_type_pointer", func(b *builder) int { return b.addType(pointerType(types.AddrSpace(space))) })
}

var conventions = [...]enum.CallingConv{
	C.WAVEC_STAGE_KERNEL: enum.CallingConvAMDGPUKernel, C.WAVEC_STAGE_CS: enum.CallingConvAMDGPU_CS,
	C.WAVEC_STAGE_PS: enum.CallingConvAMDGPU_PS, C.WAVEC_STAGE_VS: enum.CallingConvAMDGPU_VS,
	C.WAVEC_STAGE_GS: enum.CallingConvAMDGPU_GS, C.WAVEC_STAGE_ES: enum.CallingConvAMDGPU_ES,
	C.WAVEC_STAGE_HS: enum.CallingConvAMDGPU_HS, C.WAVEC_STAGE_LS: enum.CallingConvAMDGPU_LS,
}

func (b *builder) declare(name string, result types.Type, parameters []types.Type) *ir.Func {
	if name == "" || b.functions[name] != nil {
		panic(fmt.Sprintf("the name %q is empty, or in use", name))
	}
	params := make([]*ir.Param, len(parameters))
	for i, t := range parameters {
		params[i] = ir.NewParam("", t)
	}
	b.functions[name] = b.module.NewFunc(name, result, params...)
	return b.functions[name]
}

//export wavec_function
func wavec_function(handle *C.wavec_builder, name *C.const_char, stage C.wavec_stage, result C.wavec_type,
	parameters *C.const_type, count, sgprCount C.size_t) C.wavec_value {
	return build(handle, "wavec_function", func(b *builder) int {
		if stage > C.WAVEC_STAGE_LS || sgprCount > count {
			panic("there is no such stage, or it has fewer parameters than sgpr_count")
		}
		f := b.declare(goString(name), lookUp(b.types, result), lookUpAll(b.types, (*C.uint32_t)(parameters), count))
		for _, p := range f.Params[:sgprCount] {
			p.Attrs = append(p.Attrs, enum.ParamAttrInReg)
		}
		f.CallingConv, b.function, b.block = conventions[stage], f, f.NewBlock("")
		return b.addValue(b.block)
	})
}

//export wavec_attribute
func wavec_attribute(handle *C.wavec_builder, key, text *C.const_char) {
	build(handle, "wavec_attribute", func(b *builder) int {
		f := b.current()
		f.FuncAttrs = append(f.FuncAttrs, ir.AttrPair{Key: goString(key), Value: goString(text)})
		return 0
	})
}

//export wavec_parameter
func wavec_parameter(handle *C.wavec_builder, index C.size_t) C.wavec_value {
	return build(handle, "wavec_parameter", func(b *builder) int {
		if params := b.current().Params; index < C.size_t(len(params)) {
			return b.addValue(params[index])
		}
		panic("the function has no such parameter")
	})
}

//export wavec_block
func wavec_block(handle *C.wavec_builder) C.wavec_value {
	return build(handle, "wavec_block", func(b *builder) int { return b.addValue(b.current().NewBlock("")) })
}

//export wavec_position
func wavec_position(handle *C.wavec_builder, block C.wavec_value) {
	build(handle, "wavec_position", func(b *builder) int {
		b.block = as[*ir.Block](lookUp(b.values, block), "a block")
		b.function = b.block.Parent
		return 0
	})
}

//export wavec_int
func wavec_int(handle *C.wavec_builder, t C.wavec_type, n C.int64_t) C.wavec_value {
	return build(handle, "wavec_int", func(b *builder) int {
		return b.addValue(constant.NewInt(as[*types.IntType](lookUp(b.types, t), "an integer type"), int64(n)))
	})
}

//export wavec_float
func wavec_float(handle *C.wavec_builder, t C.wavec_type, x C.double) C.wavec_value {
	return build(handle, "wavec_float", func(b *builder) int {
		return b.addValue(constant.NewFloat(as[*types.FloatType](lookUp(b.types, t), "a float type"), float64(x)))
	})
}

//export wavec_poison
func wavec_poison(handle *C.wavec_builder, t C.wavec_type) C.wavec_value {
	return build(handle, "wavec_poison", func(b *builder) int { return b.addValue(constant.NewPoison(lookUp(b.types, t))) })
}

//export wavec_call
func wavec_call(handle *C.wavec_builder, name *C.const_char, result C.wavec_type, arguments *C.const_value, count C.size_t) C.wavec_value {
	return build(handle, "wavec_call", func(b *builder) int {
		callee, args := goString(name), lookUpAll(b.values, (*C.uint32_t)(arguments), count)
		f := b.functions[callee]
		if f == nil {
			parameters := make([]types.Type, len(args))
			for i, arg := range args {
				parameters[i] = arg.Type()
			}
			f = b.declare(callee, lookUp(b.types, result), parameters)
		}
		return b.addValue(b.open().NewCall(f, args...))
	})
}
