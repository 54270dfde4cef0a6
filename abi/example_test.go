package abi_test

import (
	"fmt"
	"log"

	"github.com/wavec/wavec/abi"
)

// A runtime takes the description from a compiled object or from codeobj.Read.
func ExampleKernel_Prepare() {
	k := &abi.Kernel{
		Name: "scale", KernargSize: 8, LDS: 100, MaxGroupSize: 256,
		Args: []abi.Arg{{Size: 4}, {Kind: abi.DynamicSharedPointer, Offset: 4, Size: 4, PointeeAlign: 16}},
	}
	launch := abi.Launch{Grid: [3]uint32{1000}, Group: [3]uint32{64}}
	dispatch, err := k.Prepare(launch, abi.Value{Bytes: []byte{7, 0, 0, 0}}, abi.Value{LDS: 256})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %d\n", dispatch.Kernarg, dispatch.Packet.LDS)
	// Output: [7 0 0 0 112 0 0 0] 368
}
