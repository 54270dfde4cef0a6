package abi

import (
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// A Stage is a hardware stage of the graphics pipeline, or a compute shader.
type Stage uint8

// The stages, as the calling conventions amdgpu_cs, amdgpu_ps and so on name them.
const (
	ComputeStage Stage = iota
	PixelStage
	VertexStage
	GeometryStage
	ExportStage
	HullStage
	LocalStage
)

// String returns "cs", "ps", "vs", "gs", "es", "hs" or "ls".
func (s Stage) String() string {
	return [...]string{"cs", "ps", "vs", "gs", "es", "hs", "ls"}[min(s, LocalStage)]
}

// A Shader describes a compiled shader. The fields that it shares with Kernel mean the same.
type Shader struct {
	Name  string
	Stage Stage

	SGPRs, VGPRs, AGPRs    int
	SGPRSpills, VGPRSpills int
	LDS, Scratch           int
	CodeSize, Occupancy    int
	WaveSize               int
	Float                  FloatMode

	// A pixel shader's inputs: those that it reads, and those that have VGPRs.
	PSInputEna, PSInputAddr uint32

	// A compute shader's: the workgroup IDs that it reads, and the user SGPRs that precede its arguments.
	Preloads  Preloads
	UserSGPRs int
}

// Fit completes a description for a processor, as Kernel.Fit does.
func (s *Shader) Fit(st *amdgpu.GCNSubtarget) error {
	c := (*chip.GCN)(st)
	k := s.asKernel(c)
	if err := k.checkLimits(c); err != nil {
		return err
	}
	if c.Has(chip.SGPRInitBug) {
		s.SGPRs = chip.InitBugSGPRs
	}
	k.setOccupancy(st)
	s.WaveSize, s.Occupancy = c.WaveSize(), k.Occupancy
	return nil
}

func (s *Shader) asKernel(c *chip.GCN) Kernel {
	return Kernel{
		Name: s.Name, SGPRs: s.SGPRs, VGPRs: s.VGPRs, AGPRs: s.AGPRs, SGPRSpills: s.SGPRSpills, VGPRSpills: s.VGPRSpills,
		LDS: s.LDS, Scratch: s.Scratch, Float: s.Float, Preloads: s.Preloads, MaxGroupSize: c.WaveSize(),
	}
}
