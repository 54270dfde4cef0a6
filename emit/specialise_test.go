package emit_test

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/emit"
)

const settable = `
@size = external addrspace(4) constant i16
@__oclc_ISA_version = external addrspace(4) constant i32

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %version = load i32, ptr addrspace(4) @__oclc_ISA_version
  %known = icmp eq i32 %version, 9010
  br i1 %known, label %yes, label %no
yes:
  %size = load i16, ptr addrspace(4) @size
  %wide = zext i16 %size to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
no:
  call void @llvm.amdgcn.of.another.chip()
  ret void
}

define amdgpu_kernel void @other() { ret void }`

func TestConstantsAndKernels(t *testing.T) {
	for _, plain := range []bool{false, true} {
		options := emit.Options{NoOptimize: plain, Kernels: []string{"k"}, Constants: map[string]uint64{"size": 0x1234}}
		obj := build{chip: "gfx90a", Options: options}.compile(t, settable)
		if text := obj.Assembly(); obj.Kernel("other") != nil || !strings.Contains(text, "0x1234") || strings.Contains(text, "s_getpc") {
			t.Error(text)
		}
	}
}

func TestConstantsAndKernelsErrors(t *testing.T) {
	for want, options := range map[string]emit.Options{
		`no kernel named "x"`:   {Kernels: []string{"x"}},
		`no variable named "x"`: {Constants: map[string]uint64{"x": 1}},
		"does not fit @size":    {Constants: map[string]uint64{"size": 1 << 16}},
		"of.another.chip":       {Constants: map[string]uint64{"size": 1, "__oclc_ISA_version": 9000}},
	} {
		if _, err := (build{chip: "gfx90a", Options: options}).try(settable); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
