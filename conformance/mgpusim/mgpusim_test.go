// Package mgpusim runs a kernel that is built in memory and compiled by wavec on MGPUSim, an independent GPU simulator
// and driver. MGPUSim knows about 200 opcodes, so the kernel is plain.
package mgpusim

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
	"github.com/sarchlab/mgpusim/v4/amd/driver"

	"github.com/wavec/wavec/amdgpu"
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

func TestSaxpy(t *testing.T) {
	const grid, n, a = 16 * groupSize, 1000, 2.5
	for _, g := range gpus {
		t.Run(g.processor, func(t *testing.T) {
			x, y, want := make([]float32, grid), make([]float32, grid), make([]float32, grid)
			for i := range grid {
				x[i], y[i] = float32(i), float32(7-3*i)
				if want[i] = y[i]; i < n {
					want[i] += a * x[i]
				}
			}
			kernel := g.load(t, compile(t, g.processor, saxpy()), "saxpy")

			d := g.start(t)
			context := d.Init()
			args := struct {
				Y, X driver.Ptr
				A    float32
				N    int32
			}{d.AllocateMemory(context, 4*grid), d.AllocateMemory(context, 4*grid), a, n}
			d.MemCopyH2D(context, args.X, x)
			d.MemCopyH2D(context, args.Y, y)
			d.LaunchKernel(context, kernel, [3]uint32{grid, 1, 1}, [3]uint16{groupSize, 1, 1}, &args)
			d.MemCopyD2H(context, y, args.Y)
			if diff := cmp.Diff(want, y); diff != "" {
				t.Errorf("%.600s", diff)
			}
		})
	}
}
