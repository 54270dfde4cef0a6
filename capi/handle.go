//go:build cgo

// Capi is the C library, libwavec. include/wavec.h describes it, and the Makefile builds it.
package main

// #include "bridge.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
)

func main() {}

// An argumentError is a misuse of the C interface.
type argumentError string

func (e argumentError) Error() string { return string(e) }

var errNoMemory = errors.New("out of memory")

func statusOf(err error) C.wavec_status {
	_, isArgument := errors.AsType[argumentError](err)
	_, isTarget := errors.AsType[*amdgpu.TargetError](err)
	_, isInternal := errors.AsType[*emit.InternalError](err)
	switch {
	case err == nil:
		return C.WAVEC_OK
	case isArgument:
		return C.WAVEC_ERROR_ARGUMENT
	case isTarget:
		return C.WAVEC_ERROR_TARGET
	case isInternal:
		return C.WAVEC_ERROR_INTERNAL
	case errors.Is(err, context.Canceled):
		return C.WAVEC_ERROR_CANCELLED
	case errors.Is(err, errNoMemory):
		return C.WAVEC_ERROR_MEMORY
	}
	return C.WAVEC_ERROR_IR
}

// create runs a function that makes something for the caller, and turns its outcome, even a panic, into a status.
func create[T any](result **T, message **C.char, make func() (unsafe.Pointer, error)) (status C.wavec_status) {
	err := error(argumentError("the pointer for the result is NULL"))
	defer func() {
		if cause := recover(); cause != nil {
			err = &emit.InternalError{Pass: "the C interface", Cause: fmt.Sprint(cause)}
		}
		if status = statusOf(err); message != nil {
			if *message = nil; err != nil {
				*message = newString(err.Error())
			}
		}
	}()
	if result != nil {
		*result = nil
		var made unsafe.Pointer
		made, err = make()
		*result = (*T)(made)
	}
	return
}

// allocate returns zeroed C memory, or nil. C.malloc would end the process when memory runs out.
func allocate(size int) unsafe.Pointer { return C.calloc(1, C.size_t(size)) }

func newString(s string) *C.char {
	p := allocate(len(s) + 1)
	if p != nil {
		copy(unsafe.Slice((*byte)(p), len(s)), s)
	}
	return (*C.char)(p)
}

//export wavec_message_free
func wavec_message_free(message *C.char) { C.free(unsafe.Pointer(message)) }

// newHandle returns a handle for a Go value, in C memory that has room for extra bytes after it.
func newHandle(value any, extra int) (unsafe.Pointer, error) {
	p := allocate(C.sizeof_handle + extra)
	if p == nil {
		return nil, errNoMemory
	}
	(*C.handle)(p).value = C.uintptr_t(cgo.NewHandle(value))
	return p, nil
}

// valueOf returns the Go value behind a handle, or nil if the handle is NULL or of another kind.
func valueOf[T, H any](h *H) *T {
	if h == nil {
		return nil
	}
	value, _ := cgo.Handle((*C.handle)(unsafe.Pointer(h)).value).Value().(*T)
	return value
}

func destroy[H any](h *H) {
	if p := unsafe.Pointer(h); p != nil {
		cgo.Handle((*C.handle)(p).value).Delete()
		C.free(p)
	}
}

// maxCount bounds the length of an array from C, so that a wild one is an error and not a crash.
const maxCount = 1 << 30

// sliceOf returns a view of a C array, or false if it is NULL or absurdly long.
func sliceOf[T any](first *T, count C.size_t) ([]T, bool) {
	if count > maxCount || first == nil && count > 0 {
		return nil, false
	}
	return unsafe.Slice(first, count), true
}

func goString(s *C.const_char) string { return C.GoString((*C.char)(s)) }
