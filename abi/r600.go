package abi

import (
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// The registers in the Config of an R600 program. Before Evergreen, only pixel shaders have a resource register of their own.
const (
	r600PixelResources    ConfigRegister = 0x28844
	r600VertexResources   ConfigRegister = 0x28860
	r600GeometryResources ConfigRegister = 0x28878
	r600ComputeResources  ConfigRegister = 0x288d4
	oldPixelResources     ConfigRegister = 0x28850
	oldVertexResources    ConfigRegister = 0x28868
	r600ShaderControl     ConfigRegister = 0x2880c
	r600LDSAlloc          ConfigRegister = 0x288e8
)

// MaxR600Stack is the largest stack size that an R600 program can declare.
const MaxR600Stack = 255

// R600Resources is what a program of the R600 family needs of the hardware.
type R600Resources struct {
	GPRs  int
	Stack int  // entries of the control flow stack
	LDS   int  // bytes for each workgroup
	Kills bool // it may discard pixels
}

// Config returns the program's block of .AMDGPU.config.
func (r R600Resources) Config(st *amdgpu.R600Subtarget, stage Stage) Config {
	const killEnable = 1 << 6
	register := r600ComputeResources
	switch old := (*chip.R600)(st).Gen() < chip.Evergreen; {
	case old && stage == PixelStage:
		register = oldPixelResources
	case old:
		register = oldVertexResources
	case stage == PixelStage:
		register = r600PixelResources
	case stage == VertexStage:
		register = r600VertexResources
	case stage == GeometryStage:
		register = r600GeometryResources
	}
	config := Config{{register, uint32(r.GPRs | r.Stack<<8)}, {r600ShaderControl, 0}, {r600LDSAlloc, uint32(r.LDS+3) / 4}}
	if r.Kills {
		config[1].Value = killEnable
	}
	if stage != ComputeStage {
		return config[:2]
	}
	return config
}
