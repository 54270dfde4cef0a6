package emit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

func ExampleEmit() {
	module, err := lower.Parse("fill.ll", []byte(`
define amdgpu_kernel void @fill(ptr addrspace(1) %out, float %value) {
  store float %value, ptr addrspace(1) %out
  ret void
}`))
	if err != nil {
		log.Fatal(err)
	}
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx1100", "")
	if err != nil {
		log.Fatal(err)
	}
	object, err := emit.Emit(context.Background(), target, module, emit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, arg := range object.Kernel("fill").Args {
		fmt.Println(arg.Name, arg.Kind, arg.Offset, arg.Size)
	}
	// Output:
	// out global_buffer 0 8
	// value by_value 8 4
}
