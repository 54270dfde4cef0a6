package mgpusim

import (
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/emit"
)

const groupSize = 64

// saxpy builds y[i] = a*x[i] + y[i] for i < n.
func saxpy() *ir.Module {
	m := ir.NewModule()
	floats := &types.PointerType{ElemType: types.Float, AddrSpace: 1}
	y, x, a, n := ir.NewParam("y", floats), ir.NewParam("x", floats), ir.NewParam("a", types.Float), ir.NewParam("n", types.I32)
	f := m.NewFunc("saxpy", types.Void, y, x, a, n)
	f.CallingConv = enum.CallingConvAMDGPUKernel
	entry, body, exit := f.NewBlock("entry"), f.NewBlock("body"), f.NewBlock("exit")

	id := func(kind string) value.Value { return entry.NewCall(m.NewFunc("llvm.amdgcn."+kind+".id.x", types.I32)) }
	i := entry.NewAdd(entry.NewMul(id("workgroup"), constant.NewInt(types.I32, groupSize)), id("workitem"))
	entry.NewCondBr(entry.NewICmp(enum.IPredSLT, i, n), body, exit)

	index := body.NewZExt(i, types.I64)
	xi, yi := body.NewGetElementPtr(types.Float, x, index), body.NewGetElementPtr(types.Float, y, index)
	body.NewStore(body.NewFAdd(body.NewFMul(a, body.NewLoad(types.Float, xi)), body.NewLoad(types.Float, yi)), yi)
	body.NewBr(exit)
	exit.NewRet(nil)
	return m
}

func compile(t *testing.T, processor string, m *ir.Module) []byte {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, "")
	if err != nil {
		t.Fatal(err)
	}
	object, err := emit.Compile(t.Context(), target, m, emit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return object.Bytes()
}

func TestKernelBuiltInMemory(t *testing.T) {
	const grid, n, a = 16 * groupSize, 1000, 2.5
	f32, i32 := suite.Scalar{Class: suite.Float, Size: 4}, suite.Scalar{Class: suite.Signed, Size: 4}
	var x, y, want []byte
	for i := range grid {
		xi, yi := float64(i), float64(7-3*i)
		x, y = f32.Append(x, f32.FloatBits(xi)), f32.Append(y, f32.FloatBits(yi))
		if i < n {
			yi += a * xi
		}
		want = f32.Append(want, f32.FloatBits(yi))
	}
	launch := suite.Case{Kernel: "saxpy", Dimensions: 1, Grid: [3]int{grid, 1, 1}, Group: [3]int{groupSize, 1, 1}, Args: []suite.Arg{
		{Kind: suite.Buffer, Size: len(y), Data: y, Want: &suite.Expected{Type: f32, Data: want}},
		{Kind: suite.Buffer, Size: len(x), Data: x},
		{Data: f32.Append(nil, f32.FloatBits(a))},
		{Data: i32.Append(nil, n)},
	}}
	for _, g := range GPUs {
		if _, err := g.Run(compile(t, g.Processor, saxpy()), &launch, Functional, t.TempDir()); err != nil {
			t.Errorf("%s: %v", g.Processor, err)
		}
	}
}
