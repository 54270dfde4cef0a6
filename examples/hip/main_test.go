//go:build linux && (amd64 || arm64)

package main

import (
	"errors"
	"os"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/wavec/wavec/sim"
)

func TestWithoutTheRuntime(t *testing.T) {
	if _, err := openHIP("libno-such-runtime.so"); !errors.Is(err, errNoGPU) {
		t.Errorf("got %v", err)
	}
}

func TestFirstGPU(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"nodes/0/properties": {Data: []byte("cpu_cores_count 16\ngfx_target_version 0\n")},
		"nodes/1/properties": {Data: []byte("simd_count 416\ngfx_target_version 90010\n")},
	})
	if got := firstGPU(dir); err != nil || got != "gfx90a" {
		t.Errorf("got %q, %v", got, err)
	}
}

// The emulator stands in for the GPU behind HIP's functions.
func TestOnTheEmulator(t *testing.T) {
	var device *sim.Device
	var buffer *sim.Buffer
	status := func(err error) hipError {
		if err != nil {
			t.Error(err)
			return 1
		}
		return 0
	}
	hip := &hipRuntime{
		errorString:  func(hipError) string { return "the emulator failed" },
		unloadModule: func(uintptr) hipError { return 0 },
		getFunction:  func(*uintptr, uintptr, string) hipError { return 0 },
		free:         func(uint64) hipError { return 0 },
		synchronize:  func() hipError { return 0 },
		loadModule: func(_ *uintptr, image *byte) hipError {
			// As HIP does, take the file to end with its section table.
			header := unsafe.Slice(image, 64)
			var err error
			device, err = sim.Load(unsafe.Slice(image, int(header[0x28])|int(header[0x29])<<8+64*int(header[0x3c])))
			return status(err)
		},
		malloc: func(address *uint64, size uintptr) hipError {
			buffer = device.Alloc(uint32(size))
			*address = buffer.Address()
			return 0
		},
		launch: func(_ uintptr, groupsX, _, _, x, _, _, _ uint32, _, _ uintptr, _ *[5]uintptr) hipError {
			_, err := device.Launch(t.Context(), "mirror", sim.Dispatch{Grid: sim.Dim{groupsX * x}, Group: sim.Dim{x}}, buffer)
			return status(err)
		},
		copyToHost: func(to *byte, _ uint64, size uintptr) hipError {
			data, err := buffer.Bytes()
			copy(unsafe.Slice(to, size), data)
			return status(err)
		},
	}
	if err := run(t.Context(), hip, "gfx1100"); err != nil {
		t.Error(err)
	}
}
