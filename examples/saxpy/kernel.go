package main

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/amdgpu"
)

const groupSize = 64

// saxpyModule builds this kernel, for workgroups of groupSize:
//
//	kernel void saxpy(uint n, float a, global const float *x, global float *y) {
//		uint i = get_global_id(0);
//		if (i < n)
//			y[i] = a * x[i] + y[i];
//	}
func saxpyModule() *ir.Module {
	m := ir.NewModule()
	groupID := m.NewFunc("llvm.amdgcn.workgroup.id.x", types.I32)
	itemID := m.NewFunc("llvm.amdgcn.workitem.id.x", types.I32)

	floats := types.NewPointer(types.Float)
	floats.AddrSpace = types.AddrSpace(amdgpu.Global)
	n, a := ir.NewParam("n", types.I32), ir.NewParam("a", types.Float)
	x, y := ir.NewParam("x", floats), ir.NewParam("y", floats)
	f := m.NewFunc("saxpy", types.Void, n, a, x, y)
	f.CallingConv = enum.CallingConvAMDGPUKernel
	entry, body, done := f.NewBlock("entry"), f.NewBlock("body"), f.NewBlock("done")

	first := entry.NewMul(entry.NewCall(groupID), constant.NewInt(types.I32, groupSize))
	i := entry.NewAdd(first, entry.NewCall(itemID))
	entry.NewCondBr(entry.NewICmp(enum.IPredULT, i, n), body, done)

	index := body.NewZExt(i, types.I64)
	xi, yi := body.NewGetElementPtr(types.Float, x, index), body.NewGetElementPtr(types.Float, y, index)
	product := body.NewFMul(a, body.NewLoad(types.Float, xi))
	body.NewStore(body.NewFAdd(product, body.NewLoad(types.Float, yi)), yi)
	body.NewBr(done)

	done.NewRet(nil)
	return m
}
