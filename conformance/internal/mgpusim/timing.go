package mgpusim

import (
	"cmp"
	"encoding/binary"

	"github.com/sarchlab/akita/v4/sim"
	"github.com/sarchlab/akita/v4/simulation"
	"github.com/sarchlab/akita/v4/tracing"
	"github.com/sarchlab/mgpusim/v4/amd/arch"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
	"github.com/sarchlab/mgpusim/v4/amd/protocol"
	"github.com/sarchlab/mgpusim/v4/amd/samples/runner/timingconfig"
	"github.com/sarchlab/mgpusim/v4/amd/sampling"
	"github.com/sarchlab/mgpusim/v4/amd/timing/cu"
	"github.com/sarchlab/mgpusim/v4/amd/timing/wavefront"
)

// buildTimingModel returns a clock that counts the cycles from the first wave's start to the last wave's end.
func (g GPU) buildTimingModel(s *simulation.Simulation) (cycles func() float64) {
	sampling.InitSampledEngine()
	timingconfig.MakeBuilder().WithSimulation(s).WithGPUType(g.product).Build()
	waves, hertz := &span{clock: s.GetEngine(), isWave: map[string]bool{}}, 0.0
	for _, component := range s.Components() {
		if unit, ok := component.(*cu.ComputeUnit); ok {
			hertz = float64(unit.Freq)
			tracing.CollectTrace(unit, waves)
			if g.isa == arch.CDNA3 {
				mendCDNA3(unit)
			}
		}
	}
	return func() float64 { return float64(waves.last-waves.first) * hertz }
}

// mendCDNA3 supplies what the MI300A's configuration leaves as it is for gfx803.
func mendCDNA3(unit *cu.ComputeUnit) {
	unit.Decoder.(*insts.Disassembler).IsCDNA3 = true
	unit.WfDispatcher = packedIDs{unit.WfDispatcher, unit}
	for _, file := range unit.VRegFile { // 512 VGPRs are handed out, but lanes lie only 256 apart
		file.(*cu.SimpleRegisterFile).ByteSizePerLane = 2048
	}
}

// packedIDs puts all three work-item IDs in v0, as gfx942 does.
type packedIDs struct {
	cu.WfDispatcher
	unit *cu.ComputeUnit
}

func (p packedIDs) DispatchWf(w *wavefront.Wavefront, at protocol.WfDispatchLocation) {
	p.WfDispatcher.DispatchWf(w, at)
	for lane := range 64 {
		i, x, y := w.FirstWiFlatID+lane, w.WG.SizeX, w.WG.SizeY
		p.unit.VRegFile[w.SIMDID].Write(cu.RegisterAccess{
			Reg: insts.VReg(0), RegCount: 1, LaneID: lane, WaveOffset: w.VRegOffset,
			Data: binary.LittleEndian.AppendUint32(nil, uint32(i%x|i/x%y<<10|i/x/y<<20)),
		})
	}
}

// A span is a tracer. Akita's BusyTimeTracer would do, but it counts too much when many tasks overlap.
type span struct {
	clock       sim.TimeTeller
	isWave      map[string]bool
	first, last sim.VTimeInSec
}

func (*span) StepTask(tracing.Task)          {}
func (*span) AddMilestone(tracing.Milestone) {}

func (s *span) StartTask(t tracing.Task) {
	if t.Kind == "wavefront" {
		s.isWave[t.ID], s.first = true, cmp.Or(s.first, s.clock.CurrentTime())
	}
}

func (s *span) EndTask(t tracing.Task) {
	if s.isWave[t.ID] {
		s.last = s.clock.CurrentTime()
	}
}
