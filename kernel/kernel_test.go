package kernel_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/kernel"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func Example() {
	m := ir.NewModule()
	n, a := ir.NewParam("n", types.I32), ir.NewParam("a", types.Float)
	x, y := kernel.Buffer("x", types.Float), kernel.Buffer("y", types.Float)
	k := kernel.New(m, "saxpy", n, a, x, y)
	i := k.GlobalID(kernel.X)
	k.If(k.NewICmp(enum.IPredULT, i, n), func() {
		k.Store(y, i, k.NewFAdd(k.NewFMul(a, k.Load(x, i)), k.Load(y, i)))
	})

	ctx, xs, ys := context.Background(), []float32{1, 2, 3}, []float32{10, 20, 30}
	obj := must(emit.Compile(ctx, must(amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx1100", "")), m, emit.Options{}))
	must(must(sim.Load(obj.Bytes())).Launch(ctx, "saxpy", sim.Dispatch{Grid: sim.Dim{64}, Group: sim.Dim{32}},
		sim.Value(int32(3)), sim.Value(float32(2)), sim.Slice(xs), sim.Slice(ys)))
	fmt.Println(ys)
	// Output: [12 24 36]
}

// run builds a kernel with one buffer of i32, and returns the buffer after a launch, from the module and from its text.
func run(t *testing.T, triple string, dispatch sim.Dispatch, want []int32, build func(k *kernel.Builder, out value.Value)) {
	t.Helper()
	m, out := ir.NewModule(), kernel.Buffer("out", types.I32)
	m.TargetTriple = triple
	build(kernel.New(m, "k", out), out)
	target := must(amdgpu.NewTarget(triple, "gfx900", ""))
	for _, module := range []*lower.Module{must(lower.Import(m)), must(lower.Parse("k.ll", []byte(m.String())))} {
		got := make([]int32, len(want))
		must(must(sim.Load(must(emit.Emit(t.Context(), target, module, emit.Options{})).Bytes())).Launch(t.Context(), "k", dispatch, sim.Slice(got)))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v from\n%v", triple, got, want, m)
		}
	}
}

const hsa = "amdgcn-amd-amdhsa"

func TestGridShape(t *testing.T) {
	dispatch := sim.Dispatch{Grid: sim.Dim{4, 9, 10}, Group: sim.Dim{2, 3, 5}}
	for _, triple := range []string{hsa, "amdgcn-mesa-mesa3d", "amdgcn--"} {
		want := []int32{1, 1, 3, 2, 4, 2, 2, 8, 3, 9, 4, 1, 9, 5, 10}
		run(t, triple, dispatch, want, func(k *kernel.Builder, out value.Value) {
			k.RequireGroupSize(2, 3, 5)
			for axis := kernel.X; axis <= kernel.Z; axis++ {
				for i, read := range []func(kernel.Axis) value.Value{k.LocalID, k.GroupID, k.GlobalID, k.GroupSize, k.GridSize} {
					k.Atomic(enum.AtomicOpMax, out, kernel.Int(5*int(axis)+i), read(axis))
				}
			}
		})
	}
}

func TestNestedControlFlow(t *testing.T) {
	// Each work-item adds up the Collatz steps of 1 to its own ID. Work-item 5 gives up.
	run(t, hsa, sim.Dispatch{Grid: sim.Dim{7}, Group: sim.Dim{7}}, []int32{0, 0, 1, 8, 10, 0, 23}, func(k *kernel.Builder, out value.Value) {
		zero, one, id := kernel.Int(0), kernel.Int(1), k.LocalID(kernel.X)
		steps := k.Private(types.I32, 1)
		k.Store(steps, zero, zero)
		k.For(one, k.NewAdd(id, one), func(start value.Value) {
			k.If(k.NewICmp(enum.IPredEQ, id, kernel.Int(5)), func() { k.NewRet(nil) })
			n := k.Private(types.I32, 1)
			k.Store(n, zero, start)
			k.While(func() value.Value { return k.NewICmp(enum.IPredNE, k.Load(n, zero), one) }, func() {
				now := k.Load(n, zero)
				k.IfElse(k.NewTrunc(now, types.I1),
					func() { k.Store(n, zero, k.NewAdd(k.NewMul(now, kernel.Int(3)), one)) },
					func() { k.Store(n, zero, k.NewLShr(now, one)) })
				k.Store(steps, zero, k.NewAdd(k.Load(steps, zero), one))
			})
		})
		k.For(zero, zero, func(value.Value) { k.NewRet(nil) })
		k.Store(out, id, k.Load(steps, zero))
	})
}

func TestSharedMemory(t *testing.T) {
	want := make([]int32, 128)
	for i := range want {
		want[i] = int32(127 - i)
	}
	run(t, hsa, sim.Dispatch{Grid: sim.Dim{128}, Group: sim.Dim{128}, DetectRaces: true}, want, func(k *kernel.Builder, out value.Value) {
		k.MaxGroupSize(128)
		id, tile := k.LocalID(kernel.X), k.Shared(types.I32, 128)
		k.Store(tile, id, id)
		k.Barrier()
		k.Store(out, id, k.Load(tile, k.NewSub(kernel.Int(127), id)))
	})
}

func TestShader(t *testing.T) {
	m, scale, x := ir.NewModule(), kernel.Uniform("scale", types.Float), ir.NewParam("x", types.Float)
	s := kernel.NewShader(m, "main", abi.VertexStage, types.Void, scale, x)
	position := s.Intrinsic("llvm.fma.f32", types.Float, scale, x, kernel.Float(0.5))
	s.Intrinsic("llvm.amdgcn.exp.f32", types.Void, kernel.Int(12), kernel.Int(1), position, position, position, position, constant.True, constant.False)
	obj := must(emit.Compile(t.Context(), must(amdgpu.NewTarget("amdgcn--", "fiji", "")), m, emit.Options{}))
	const two, three = 0x40000000, 0x40400000
	result := must(must(sim.Load(obj.Bytes())).RunShader(t.Context(), "main", sim.Wave{Lanes: 1, SGPRs: []uint32{two}, VGPRs: [][]uint32{{three}}}))
	if got := fmt.Sprintf("%x", result.Exports[0].Channels[0].Values[0]); got != "40d00000" || obj.Shader("main").Stage != abi.VertexStage {
		t.Errorf("the position is %s, and should be 6.5", got)
	}
}
