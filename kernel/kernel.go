// Package kernel makes it short to build GPU kernels and shaders with llir. Everything that it returns is a plain llir
// value, so it mixes freely with llir's own functions. Like those, it panics on an operand of the wrong type.
package kernel

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/abi"
)

// A Builder appends code to one function. It embeds the current block, so NewAdd and llir's other methods add to that.
// The function returns nothing at its end, unless NewRet says otherwise.
type Builder struct {
	*ir.Block
	Func *ir.Func
}

// New adds a kernel to a module.
func New(m *ir.Module, name string, params ...*ir.Param) *Builder {
	return start(m.NewFunc(name, types.Void, params...), enum.CallingConvAMDGPUKernel)
}

// NewShader adds a shader to a module. Unless result is void, the shader must end with NewRet.
func NewShader(m *ir.Module, name string, stage abi.Stage, result types.Type, params ...*ir.Param) *Builder {
	return start(m.NewFunc(name, result, params...), [...]enum.CallingConv{
		abi.ComputeStage: enum.CallingConvAMDGPU_CS, abi.PixelStage: enum.CallingConvAMDGPU_PS,
		abi.VertexStage: enum.CallingConvAMDGPU_VS, abi.GeometryStage: enum.CallingConvAMDGPU_GS,
		abi.ExportStage: enum.CallingConvAMDGPU_ES, abi.HullStage: enum.CallingConvAMDGPU_HS,
		abi.LocalStage: enum.CallingConvAMDGPU_LS,
	}[stage])
}

func start(f *ir.Func, convention enum.CallingConv) *Builder {
	f.CallingConv = convention
	b := &Builder{Func: f}
	b.Block = b.newBlock()
	return b
}

// newBlock returns a block that ends the function, until it is given another terminator.
func (b *Builder) newBlock() *ir.Block {
	block := b.Func.NewBlock("")
	block.NewRet(nil)
	return block
}

// Uniform returns a shader's parameter that arrives in SGPRs.
func Uniform(name string, t types.Type) *ir.Param {
	p := ir.NewParam(name, t)
	p.Attrs = append(p.Attrs, enum.ParamAttrInReg)
	return p
}

// Int returns a constant i32.
func Int(n int) *constant.Int { return constant.NewInt(types.I32, int64(n)) }

// Float returns a constant float.
func Float(x float32) *constant.Float { return constant.NewFloat(types.Float, float64(x)) }

// Intrinsic calls a function such as "llvm.fma.f32", which it declares if the module lacks it.
func (b *Builder) Intrinsic(name string, result types.Type, args ...value.Value) *ir.InstCall {
	m := b.Func.Parent
	for _, f := range m.Funcs {
		if f.GlobalName == name {
			return b.NewCall(f, args...)
		}
	}
	params := make([]*ir.Param, len(args))
	for i, arg := range args {
		params[i] = ir.NewParam("", arg.Type())
	}
	return b.NewCall(m.NewFunc(name, result, params...), args...)
}

// Attribute gives the function a string attribute, such as "amdgpu-waves-per-eu" or "InitialPSInputAddr".
func (b *Builder) Attribute(key, value string) {
	b.Func.FuncAttrs = append(b.Func.FuncAttrs, ir.AttrPair{Key: key, Value: value})
}

// MaxGroupSize promises that no workgroup has more work-items. The smaller it is, the more registers each may use.
func (b *Builder) MaxGroupSize(items int) {
	b.Attribute("amdgpu-flat-work-group-size", fmt.Sprint("1,", items))
}

// RequireGroupSize promises that every workgroup has this shape.
func (b *Builder) RequireGroupSize(x, y, z int) {
	b.Attribute("amdgpu-flat-work-group-size", fmt.Sprint(x*y*z, ",", x*y*z))
	size := &metadata.Tuple{MetadataID: -1, Fields: []metadata.Field{Int(x), Int(y), Int(z)}}
	b.Func.Metadata = append(b.Func.Metadata, &metadata.Attachment{Name: "reqd_work_group_size", Node: size})
}
