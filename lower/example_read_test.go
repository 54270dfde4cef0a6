package lower_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/wavec/wavec/lower"
)

func ExampleParse() {
	_, err := lower.Parse("k.ll", []byte(`define amdgpu_kernel void @k(i32 %n) {
  %sum = fadd i32 %n, %n
  ret void
}`))
	var bad *lower.Error
	if errors.As(err, &bad) {
		fmt.Println(bad.Function, bad.Line, bad.Cause)
	}
	// Output: k 2 fadd cannot take (i32, i32) and give i32
}

func ExampleLink() {
	// For AMD's math functions, this would be the contents of ocml.bc.
	library, err := lower.ParseLibrary("math.ll", []byte(`define float @twice(float %x) {
  %y = fadd float %x, %x
  ret float %y
}`))
	if err != nil {
		log.Fatal(err)
	}
	m, err := lower.Parse("k.ll", []byte(`target triple = "amdgcn-amd-amdhsa"
declare float @twice(float)
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) "target-cpu"="gfx1100" {
  %y = call float @twice(float %x)
  store float %y, ptr addrspace(1) %out
  ret void
}`))
	if err != nil {
		log.Fatal(err)
	}
	if m, err = lower.Link(m, library); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Target())
	// Output: amdgcn-amd-amdhsa gfx1100
}
