package emit

import (
	"strconv"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

var stages = [...]abi.Stage{
	ssa.VertexShader: abi.VertexStage, ssa.PixelShader: abi.PixelStage, ssa.GeometryShader: abi.GeometryStage,
	ssa.ComputeShader: abi.ComputeStage, ssa.HullShader: abi.HullStage, ssa.ExportShader: abi.ExportStage, ssa.LocalShader: abi.LocalStage,
}

// prepareShader works out where a shader finds its inputs.
func (u *unit) prepareShader(f *function) error {
	source := f.global.Func
	if u.target.OS() == amdgpu.AMDHSA {
		return u.errorIn(f, "a graphics shader is not allowed on amdhsa").WithRemedy("compile it for amdgcn-mesa-mesa3d, or make it an amdgpu_kernel")
	}
	ieee, _ := source.Attrs.Lookup("amdgpu-ieee")
	f.selection.Float.IEEE = ieee == "true"
	f.selection.HasEpilog = source.Result.Type != ssa.Void
	f.shader = &abi.Shader{Stage: stages[source.Conv], LDS: int(f.plan.LDSSize), Float: f.selection.Float}
	f.scratchFrom = mir.ScratchRelocated
	if u.target.OS() == amdgpu.Mesa3D {
		f.selection.BufferPointer, f.shaderInputs.FirstSGPR, f.scratchFrom = true, 2, mir.ScratchPointer
		if source.Conv == ssa.ComputeShader {
			f.scratchFrom = mir.ScratchWords
		}
	}
	if source.Conv == ssa.PixelShader {
		return u.placePixelInputs(f)
	}
	return nil
}

// placePixelInputs chooses which of the sixteen pixel inputs are read, and which get registers.
func (u *unit) placePixelInputs(f *function) error {
	const (
		numInputs     = 16
		interpolation = 0x7f // the inputs that are barycentric coordinates
		perspective   = 0x0f
		positionW     = 1 << 11
	)
	source, s := f.global.Func, f.shader
	if text, ok := source.Attrs.Lookup("InitialPSInputAddr"); ok {
		addr, err := strconv.ParseUint(text, 0, numInputs)
		if err != nil {
			return u.errorIn(f, "InitialPSInputAddr is %q, which is no number of 16 bits", text)
		}
		s.PSInputAddr = uint32(addr)
	}
	used, input := usedParams(source), 0
	for i, p := range source.Params {
		if p.Flags&ssa.InReg == 0 && input < numInputs {
			if used[i] {
				s.PSInputEna |= 1 << input
			}
			input++
		}
	}
	s.PSInputAddr |= s.PSInputEna
	f.shaderInputs.Skipped = ^uint16(s.PSInputAddr)
	// The hardware hangs unless it interpolates something, and position w needs a perspective mode.
	if s.PSInputAddr&interpolation == 0 || s.PSInputAddr&(perspective|positionW) == positionW {
		s.PSInputEna, s.PSInputAddr, f.shaderInputs.FirstVGPR = s.PSInputEna|1, s.PSInputAddr|1, 2
	}
	return nil
}

// usedParams finds the parameters on which some effect or result depends. As in LLVM, dead code uses none.
func usedParams(f *ssa.Func) []bool {
	used, live := make([]bool, len(f.Params)), make([]bool, len(f.Insts))
	var work []ssa.Value
	for v := range f.Insts {
		if live[v] = f.Insts[v].Op.Is(ssa.Reads | ssa.Writes | ssa.Terminates); live[v] {
			work = append(work, ssa.Value(v))
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; f.Insts[v].Op == ssa.Param {
			used[f.Insts[v].Aux] = true
		}
		for _, arg := range f.Args(v) {
			if !live[arg] {
				live[arg], work = true, append(work, arg)
			}
		}
	}
	return used
}

// completeShader finishes a shader's description with what its code takes.
func completeShader(f *function) {
	s, use := f.shader, &f.usage
	s.SGPRs, s.VGPRs, s.AGPRs = use.SGPRs+f.selection.Chip.ExtraSGPRs(use.VCC, use.FlatScratch), use.VGPRs, use.AGPRs
	s.SGPRSpills, s.VGPRSpills, s.Scratch = use.SGPRSpills, use.VGPRSpills, use.FrameBytes+use.calleeStack
	if s.Stage == abi.ComputeStage {
		s.Preloads, s.UserSGPRs = use.Preloads&(1<<abi.WorkgroupIDX|1<<abi.WorkgroupIDY|1<<abi.WorkgroupIDZ), f.shaderInputs.FirstSGPR
	}
}
