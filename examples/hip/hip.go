//go:build linux && (amd64 || arm64)

package main

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

var errNoGPU = errors.New("no AMD GPU can be reached")

// A hipError is a hipError_t. Zero is success.
type hipError int32

// hipRuntime has the functions of hip_runtime_api.h that a launch needs.
type hipRuntime struct {
	init         func(flags uint32) hipError
	deviceCount  func(count *int32) hipError
	errorString  func(hipError) string
	loadModule   func(module *uintptr, image *byte) hipError
	unloadModule func(module uintptr) hipError
	getFunction  func(function *uintptr, module uintptr, name string) hipError
	malloc       func(address *uint64, size uintptr) hipError
	free         func(address uint64) hipError
	copyToHost   func(to *byte, from uint64, size uintptr) hipError
	synchronize  func() hipError
	launch       func(function uintptr, groupsX, groupsY, groupsZ, x, y, z, lds uint32, stream, params uintptr, extra *[5]uintptr) hipError
}

// openHIP loads the first of some libraries that exists.
func openHIP(names ...string) (*hipRuntime, error) {
	for _, name := range names {
		library, err := purego.Dlopen(name, purego.RTLD_NOW)
		if err != nil {
			continue
		}
		h := new(hipRuntime)
		for symbol, function := range map[string]any{
			"hipInit": &h.init, "hipGetDeviceCount": &h.deviceCount, "hipGetErrorString": &h.errorString,
			"hipModuleLoadData": &h.loadModule, "hipModuleUnload": &h.unloadModule, "hipModuleGetFunction": &h.getFunction,
			"hipMalloc": &h.malloc, "hipFree": &h.free, "hipMemcpyDtoH": &h.copyToHost,
			"hipDeviceSynchronize": &h.synchronize, "hipModuleLaunchKernel": &h.launch,
		} {
			purego.RegisterLibFunc(function, library, symbol)
		}
		var devices int32
		if h.init(0) != 0 || h.deviceCount(&devices) != 0 || devices == 0 {
			return nil, fmt.Errorf("%w: the HIP runtime finds no device", errNoGPU)
		}
		return h, nil
	}
	return nil, fmt.Errorf("%w: the HIP runtime, %s, is not installed", errNoGPU, names[0])
}

func (h *hipRuntime) check(call string, status hipError) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", call, h.errorString(status))
}

// run launches a kernel with one buffer, and copies that into result. pack makes the arguments from the buffer's address.
func (h *hipRuntime) run(object []byte, name string, result []byte, pack func(buffer uint64) ([]byte, error)) error {
	runtime.LockOSThread() // HIP keeps the current device for each thread
	defer runtime.UnlockOSThread()
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(&object[0])

	var module, function uintptr
	var buffer uint64
	if err := h.check("hipModuleLoadData", h.loadModule(&module, &object[0])); err != nil {
		return err
	}
	defer h.unloadModule(module)
	if err := h.check("hipModuleGetFunction", h.getFunction(&function, module, name)); err != nil {
		return err
	}
	if err := h.check("hipMalloc", h.malloc(&buffer, uintptr(len(result)))); err != nil {
		return err
	}
	defer h.free(buffer)
	kernarg, err := pack(buffer)
	if err != nil {
		return err
	}

	const bufferPointer, bufferSize, end = 1, 2, 3 // HIP_LAUNCH_PARAM_*
	size := new(uintptr(len(kernarg)))
	pins.Pin(&kernarg[0])
	pins.Pin(size)
	extra := [...]uintptr{bufferPointer, uintptr(unsafe.Pointer(&kernarg[0])), bufferSize, uintptr(unsafe.Pointer(size)), end}
	if err := h.check("hipModuleLaunchKernel", h.launch(function, groups, 1, 1, groupSize, 1, 1, 0, 0, 0, &extra)); err != nil {
		return err
	}
	if err := h.check("hipDeviceSynchronize", h.synchronize()); err != nil {
		return err
	}
	return h.check("hipMemcpyDtoH", h.copyToHost(&result[0], buffer, uintptr(len(result))))
}
