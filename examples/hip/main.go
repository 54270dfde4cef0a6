//go:build linux && (amd64 || arm64)

// Hip checks wavec on a real AMD GPU: it compiles a kernel, loads and launches it through the HIP runtime, and compares
// the result with the CPU's. It needs no cgo. Without the runtime or a GPU it says so, and exits with status 0.
//
//	go run ./examples/hip [-mcpu gfx1100]
//
// Its calls follow hip_runtime_api.h, but it has never met hardware.
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/kernel"
)

const groups, groupSize = 16, 256

// mirror builds out[i] = j * j, where j is the work-item at the other end of i's workgroup. It passes through LDS.
func mirror() *ir.Module {
	m, out := ir.NewModule(), kernel.Buffer("out", types.I32)
	k := kernel.New(m, "mirror", out)
	k.RequireGroupSize(groupSize, 1, 1)
	i, local, tile := k.GlobalID(kernel.X), k.LocalID(kernel.X), k.Shared(types.I32, groupSize)
	k.Store(tile, local, k.NewMul(i, i))
	k.Barrier()
	k.Store(out, i, k.Load(tile, k.NewSub(kernel.Int(groupSize-1), local)))
	return m
}

var targetVersion = regexp.MustCompile(`(?m)^gfx_target_version ([1-9]\d*)$`)

// firstGPU returns the processor of the first GPU in the kernel driver's topology, or "".
func firstGPU(topology string) string {
	nodes, _ := filepath.Glob(filepath.Join(topology, "nodes", "*", "properties"))
	for _, node := range nodes {
		properties, _ := os.ReadFile(node)
		if match := targetVersion.FindSubmatch(properties); match != nil {
			v, _ := strconv.Atoi(string(match[1]))
			return fmt.Sprintf("gfx%d%d%x", v/10000, v/100%100, v%100)
		}
	}
	return ""
}

func run(ctx context.Context, hip *hipRuntime, processor string) error {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, "")
	if err != nil {
		return fmt.Errorf("%w (-mcpu names the GPU)", err)
	}
	obj, err := emit.Compile(ctx, target, mirror(), emit.Options{})
	if err != nil {
		return err
	}
	result := make([]byte, 4*groups*groupSize)
	err = hip.run(obj.Bytes(), "mirror", result, func(buffer uint64) ([]byte, error) {
		launch := abi.Launch{Grid: [3]uint32{groups * groupSize}, Group: [3]uint32{groupSize}}
		dispatch, err := obj.Kernel("mirror").Prepare(launch, abi.Value{Bytes: binary.LittleEndian.AppendUint64(nil, buffer)})
		if err != nil {
			return nil, err
		}
		return dispatch.Kernarg, nil
	})
	if err != nil {
		return err
	}
	for i := range uint32(groups * groupSize) {
		if got, j := binary.LittleEndian.Uint32(result[4*i:]), i^(groupSize-1); got != j*j {
			return fmt.Errorf("out[%d] is %d on %s, and should be %d: please report it", i, got, processor, j*j)
		}
	}
	fmt.Printf("all %d results are right on %s\n", groups*groupSize, processor)
	return nil
}

func main() {
	processor := flag.String("mcpu", firstGPU("/sys/class/kfd/kfd/topology"), "the `processor` of HIP's first device")
	flag.Parse()
	hip, err := openHIP("libamdhip64.so", "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5")
	if err == nil {
		err = run(context.Background(), hip, *processor)
	}
	if errors.Is(err, errNoGPU) {
		fmt.Println("nothing was run:", err)
	} else if err != nil {
		log.Fatal(err)
	}
}
