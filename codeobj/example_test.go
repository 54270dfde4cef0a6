package codeobj_test

import (
	"debug/elf"
	"fmt"
	"log"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
)

func Example() {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx900", "")
	if err != nil {
		log.Fatal(err)
	}
	b := codeobj.Builder{Target: target}
	endProgram := []byte{0x00, 0x00, 0x81, 0xbf}
	id := b.Declare("nothing", elf.STB_GLOBAL, elf.STV_PROTECTED)
	if err := b.DefineKernel(id, endProgram, nil, &abi.Kernel{LDS: 1024}, target.Subtarget().(*amdgpu.GCNSubtarget)); err != nil {
		log.Fatal(err)
	}
	object, err := b.Loadable()
	if err != nil {
		log.Fatal(err)
	}

	f, err := codeobj.Read(object)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Target, f.Kernels[0].Name, f.Kernels[0].LDS)
	// Output: amdgcn-amd-amdhsa--gfx900 nothing 1024
}
