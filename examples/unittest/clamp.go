// Package unittest shows how to test a kernel with go test and no GPU: see clamp_test.go.
package unittest

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/kernel"
)

// Clamp returns a module whose kernel clamp(x, low, high) limits each x[i] to a range. NaN becomes low.
func Clamp() *ir.Module {
	m := ir.NewModule()
	x, low, high := kernel.Buffer("x", types.Float), ir.NewParam("low", types.Float), ir.NewParam("high", types.Float)
	k := kernel.New(m, "clamp", x, low, high)
	i := k.GlobalID(kernel.X)
	raised := k.Intrinsic("llvm.maxnum.f32", types.Float, k.Load(x, i), low)
	k.Store(x, i, k.Intrinsic("llvm.minnum.f32", types.Float, raised, high))
	return m
}
