//go:build cgo

package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

//export wavec_target_create
func wavec_target_create(triple, processor, features *C.const_char, target **C.wavec_target, message **C.char) C.wavec_status {
	return create(target, message, func() (unsafe.Pointer, error) {
		t, err := amdgpu.NewTarget(goString(triple), goString(processor), goString(features))
		if err != nil {
			return nil, err
		}
		return newHandle(t, 0)
	})
}

//export wavec_target_destroy
func wavec_target_destroy(target *C.wavec_target) { destroy(target) }

// parse runs a reader on IR in C memory, or on a copy if the reader keeps what it is given.
func parse[T any](name *C.const_char, ir *C.const_void, size C.size_t, read func(string, []byte, ...lower.ReadOption) (*T, error), keeps bool) (unsafe.Pointer, error) {
	source, ok := sliceOf((*byte)(unsafe.Pointer(ir)), size)
	if !ok {
		return nil, argumentError("the IR is NULL, or longer than 1 GiB")
	} else if keeps {
		source = slices.Clone(source)
	}
	result, err := read(cmp.Or(goString(name), "<buffer>"), source)
	if err != nil {
		return nil, err
	}
	return newHandle(result, 0)
}

//export wavec_module_parse
func wavec_module_parse(name *C.const_char, ir *C.const_void, size C.size_t, module **C.wavec_module, message **C.char) C.wavec_status {
	return create(module, message, func() (unsafe.Pointer, error) { return parse(name, ir, size, lower.Parse, false) })
}

//export wavec_library_parse
func wavec_library_parse(name *C.const_char, ir *C.const_void, size C.size_t, library **C.wavec_library, message **C.char) C.wavec_status {
	return create(library, message, func() (unsafe.Pointer, error) { return parse(name, ir, size, lower.ParseLibrary, true) })
}

//export wavec_library_destroy
func wavec_library_destroy(library *C.wavec_library) { destroy(library) }

//export wavec_link
func wavec_link(module *C.const_module, libraries *C.const_library_pointer, count C.size_t, linked **C.wavec_module, message **C.char) C.wavec_status {
	return create(linked, message, func() (unsafe.Pointer, error) {
		handles, ok := sliceOf(libraries, count)
		m, list := valueOf[lower.Module](module), make([]*lower.Library, len(handles))
		for i, h := range handles {
			list[i] = valueOf[lower.Library]((*C.wavec_library)(h))
		}
		if !ok || m == nil || slices.Contains(list, nil) {
			return nil, argumentError("the module or a library is NULL, or a handle of another kind")
		}
		m, err := lower.Link(m, list...)
		if err != nil {
			return nil, err
		}
		return newHandle(m, 0)
	})
}

//export wavec_module_destroy
func wavec_module_destroy(module *C.wavec_module) { destroy(module) }

type cancellation struct {
	ctx     context.Context
	request context.CancelFunc
}

//export wavec_cancel_create
func wavec_cancel_create(cancel **C.wavec_cancel, message **C.char) C.wavec_status {
	return create(cancel, message, func() (unsafe.Pointer, error) {
		ctx, request := context.WithCancel(context.Background())
		return newHandle(&cancellation{ctx, request}, 0)
	})
}

//export wavec_cancel_request
func wavec_cancel_request(cancel *C.wavec_cancel) {
	if c := valueOf[cancellation](cancel); c != nil {
		c.request()
	}
}

//export wavec_cancel_destroy
func wavec_cancel_destroy(cancel *C.wavec_cancel) { destroy(cancel) }

//export wavec_compile
func wavec_compile(target *C.const_target, module *C.const_module, options *C.const_options, object **C.wavec_object, message **C.char) C.wavec_status {
	return create(object, message, func() (unsafe.Pointer, error) {
		t, m := valueOf[amdgpu.Target](target), valueOf[lower.Module](module)
		if t == nil || m == nil {
			return nil, argumentError("the target or the module is NULL, or a handle of another kind")
		}
		ctx, opts, err := readOptions((*C.wavec_options)(options))
		if err != nil {
			return nil, err
		}
		compiled, err := emit.Emit(ctx, t, m, opts)
		if err != nil {
			return nil, err
		}
		return newObject(compiled)
	})
}

func readOptions(o *C.wavec_options) (ctx context.Context, opts emit.Options, err error) {
	if ctx = context.Background(); o == nil {
		return ctx, opts, nil
	}
	opts = emit.Options{Format: emit.Format(o.format), Version: abi.Version(o.code_object_version), NoOptimize: o.no_optimize != 0}
	switch v := o.code_object_version; {
	case o.format > C.WAVEC_FORMAT_RELOCATABLE:
		return ctx, opts, argumentError("there is no such format")
	case v == 1 || v == 3 || v > 6:
		return ctx, opts, argumentError("the code object version must be 0, 2, 4, 5 or 6")
	}
	if c := valueOf[cancellation](o.cancel); c != nil {
		ctx = c.ctx
	} else if o.cancel != nil {
		return ctx, opts, argumentError("cancel is a handle of another kind")
	}
	placements, err := readPlacements(o)
	if len(placements) > 0 {
		opts.Lowering = func(l lower.Lowering) lower.Lowering { return placed{l, placements} }
	}
	return ctx, opts, err
}

type placement struct {
	kernel string
	kind   C.wavec_placement_kind
	which  int
	at     abi.Placement
}

func readPlacements(o *C.wavec_options) ([]placement, error) {
	given, ok := sliceOf(o.placements, o.placement_count)
	if !ok {
		return nil, argumentError("placements is NULL")
	}
	var list []placement
	for _, p := range given {
		at := abi.FromKernarg(int(min(p.value, math.MaxInt32)))
		switch {
		case p.kind > C.WAVEC_FORCE_PRELOAD,
			p.kind != C.WAVEC_ARGUMENT_AT && p.which >= C.uint32_t(abi.NumPreloads),
			p.kind == C.WAVEC_INPUT_FROM_PRELOAD && p.value >= C.uint64_t(abi.NumPreloads):
			return nil, argumentError("a placement has no such kind or preload")
		case p.kind == C.WAVEC_INPUT_FROM_PRELOAD:
			at = abi.FromPreload(abi.Preload(p.value))
		case p.kind == C.WAVEC_INPUT_FROM_CONSTANT:
			at = abi.FromConstant(uint64(p.value))
		}
		list = append(list, placement{C.GoString(p.kernel), p.kind, int(p.which), at})
	}
	return list, nil
}

// placed is a kernel's Lowering with the caller's placements on top.
type placed struct {
	lower.Lowering
	list []placement
}

func (l placed) find(which int, from, to C.wavec_placement_kind) (at abi.Placement, ok bool) {
	for _, p := range l.list {
		if p.which == which && p.kind >= from && p.kind <= to && (p.kernel == "" || p.kernel == l.Function()) {
			at, ok = p.at, true
		}
	}
	return at, ok
}

func (l placed) Input(p abi.Preload) abi.Placement {
	if at, ok := l.find(int(p), C.WAVEC_INPUT_FROM_PRELOAD, C.WAVEC_INPUT_FROM_CONSTANT); ok {
		return at
	}
	return l.Lowering.Input(p)
}

func (l placed) Argument(index int) abi.Placement {
	if at, ok := l.find(index, C.WAVEC_ARGUMENT_AT, C.WAVEC_ARGUMENT_AT); ok {
		return at
	}
	return l.Lowering.Argument(index)
}

func (l placed) Forced() abi.Preloads {
	forced := l.Lowering.Forced()
	for p := range abi.NumPreloads {
		if _, ok := l.find(int(p), C.WAVEC_FORCE_PRELOAD, C.WAVEC_FORCE_PRELOAD); ok {
			forced = forced.With(p)
		}
	}
	return forced
}
