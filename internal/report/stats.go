package report

import (
	"encoding/json"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim"
)

type kernelStats struct {
	Name         string `json:"name"`
	CodeBytes    int    `json:"code_bytes"`
	SGPRs        int    `json:"sgprs"`
	VGPRs        int    `json:"vgprs"`
	AGPRs        int    `json:"agprs"`
	SGPRSpills   int    `json:"sgpr_spills"`
	VGPRSpills   int    `json:"vgpr_spills"`
	LDS          int    `json:"lds_bytes"`
	Scratch      int    `json:"scratch_bytes"`
	DynamicStack bool   `json:"dynamic_stack"`
	Kernarg      int    `json:"kernarg_bytes"`
	WaveSize     int    `json:"wave_size"`
	Occupancy    int    `json:"occupancy"`
	Limit        string `json:"occupancy_limited_by"`
	MemoryBound  bool   `json:"memory_bound"`
	WaveLimited  bool   `json:"wave_limited"`
}

func statsOf(target *amdgpu.Target, k *abi.Kernel) kernelStats {
	return kernelStats{k.Name, k.CodeSize, k.SGPRs, k.VGPRs, k.AGPRs, k.SGPRSpills, k.VGPRSpills, k.LDS, k.Scratch,
		k.DynamicStack, k.KernargSize, k.WaveSize, k.Occupancy, limit(target, k), k.MemoryBound, k.WaveLimited}
}

// limit names what keeps a kernel's occupancy from being higher.
func limit(target *amdgpu.Target, k *abi.Kernel) string {
	st, ok := target.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return ""
	}
	c := (*chip.GCN)(st).WithWaveSize(k.WaveSize).WithWGPMode(k.WGPMode)
	switch k.Occupancy {
	case c.MaxWaves():
		return "hardware"
	case c.WavesForVGPRs(c.TotalVGPRs(k.VGPRs, k.AGPRs)):
		return "VGPRs"
	case c.WavesForSGPRs(k.SGPRs):
		return "SGPRs"
	case c.WavesForGroup(0, k.MaxGroupSize):
		return "workgroup size"
	}
	return "LDS"
}

// CompileStats returns one line of JSON about a compiled module.
func CompileStats(target *amdgpu.Target, objectBytes int, kernels []*abi.Kernel) ([]byte, error) {
	list := make([]kernelStats, len(kernels))
	for i, k := range kernels {
		list[i] = statsOf(target, k)
	}
	return jsonLine(struct {
		Target      string        `json:"target"`
		ObjectBytes int           `json:"object_bytes"`
		Kernels     []kernelStats `json:"kernels"`
	}{target.String(), objectBytes, list})
}

// RunStats returns one line of JSON about a run of a kernel.
func RunStats(f *codeobj.File, k *abi.Kernel, stats sim.Stats) ([]byte, error) {
	return jsonLine(struct {
		Target           string            `json:"target"`
		Kernel           kernelStats       `json:"kernel"`
		Waves            uint64            `json:"waves"`
		WaveInstructions uint64            `json:"wave_instructions"`
		Opcodes          map[string]uint64 `json:"opcodes"`
	}{f.Target.String(), statsOf(f.Target, k), stats.Waves, stats.WaveInstructions, stats.Opcodes})
}

func jsonLine(v any) ([]byte, error) {
	line, err := json.Marshal(v)
	return append(line, '\n'), err
}
