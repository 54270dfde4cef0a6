// Package r600 emulates the VLIW chips from R600 to Cayman.
//
// A program is decoded and checked whole before it runs. Its waves then follow the control flow instructions one after
// another, each until it ends or meets a barrier. Every bit of a register starts undefined.
package r600

import (
	"context"
	"errors"
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/memory"
)

// Program is a function that is ready to run.
type Program struct {
	*isa.Program
	chip   *chip.R600
	set    isa.Set
	needs  config.Program
	code   *memory.Region // all the object's, in which constants lie too
	offset uint64
}

// Load decodes and checks the size bytes at offset in code. The error is a *machine.Fault.
func Load(c *chip.R600, code *memory.Region, offset, size uint64, needs config.Program) (*Program, error) {
	p := &Program{chip: c, set: isa.For(c), needs: needs, code: code, offset: offset}
	if !code.Holds(offset, int(size)) {
		return nil, &machine.Fault{Kind: fault.Address, PC: offset, Detail: "the function reaches beyond the code"}
	}
	var err error
	if p.Program, err = p.set.Decode(code.Data[offset:][:size]); err == nil {
		err = p.set.Check(p.Program)
	}
	if e, ok := errors.AsType[*isa.Error](err); ok {
		f := &machine.Fault{Kind: fault.Instruction, PC: p.address(e.Flow), Detail: e.Reason}
		if p.Program != nil && e.Flow < len(p.Flow) {
			f.Instruction = p.Flow[e.Flow].String()
		}
		return nil, f
	}
	if needs.GPRs > isa.NumGPRs {
		return nil, &machine.Fault{Kind: fault.Limit, PC: offset, Detail: fmt.Sprintf("it declares %d registers", needs.GPRs)}
	}
	return p, err
}

func (p *Program) address(flow int) uint64 { return p.offset + 8*uint64(flow) }

// Resources is the memory that a program can reach.
type Resources struct {
	Global    *memory.Space
	Constants []*memory.Region // by buffer; a kernel's first holds its arguments
	Textures  [][8]uint32      // descriptors in gfx6's layout
	Samplers  [][4]uint32
}

// run is one launch of a kernel, or one wave of a shader.
type run struct {
	*Program
	Resources
	ctx       context.Context
	stepLimit uint64

	waves, steps uint64
	alu          [isa.NumOps]uint64
	flow         map[string]uint64

	group [3]uint32
	size  [3]uint32 // of a workgroup
	lds   *memory.Region
	// returned is the return buffer of RAT 0.
	returned map[uint32]returned
	exports  []Export
}

func (p *Program) newRun(ctx context.Context, resources Resources, stepLimit uint64) *run {
	return &run{
		Program: p, Resources: resources, ctx: ctx, stepLimit: stepLimit, size: [3]uint32{maxLanes, 1, 1},
		flow: map[string]uint64{}, returned: map[uint32]returned{}, lds: memory.NewRegion("LDS", 0),
	}
}

func (r *run) counts() machine.Counts {
	for op, n := range r.alu {
		if n > 0 {
			r.flow[isa.Op(op).String()] += n
		}
	}
	return machine.Counts{Waves: r.waves, Steps: r.steps, Opcodes: r.flow}
}

// stop is the panic by which a fault leaves the instruction that finds it.
type stop struct{ err error }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case stop:
		*err = cause.err
	default:
		panic(cause)
	}
}

// Launch runs a kernel, whose grid is a whole number of workgroups.
func (p *Program) Launch(ctx context.Context, resources Resources, packet *abi.Packet, stepLimit uint64) (machine.Counts, error) {
	r := p.newRun(ctx, resources, stepLimit)
	err := r.launch(packet)
	return r.counts(), err
}

func (r *run) launch(packet *abi.Packet) (err error) {
	defer catch(&err)
	r.size, r.lds = packet.Group, memory.NewRegion("LDS", int(packet.LDS))
	items, lanes := int(r.size[0]*r.size[1]*r.size[2]), r.chip.WaveSize()
	var waves []*wave
	for first := 0; first < items; first += lanes {
		waves = append(waves, r.newWave(first))
	}
	groups := func(axis int) uint32 { return packet.Grid[axis] / r.size[axis] }
	for z := range groups(2) {
		for y := range groups(1) {
			for x := range groups(0) {
				r.group = [3]uint32{x, y, z}
				r.lds.Undefine(0, len(r.lds.Data))
				for _, w := range waves {
					w.startKernel(min(lanes, items-w.first))
				}
				runGroup(waves)
			}
		}
	}
	return nil
}

// runGroup takes the waves from barrier to barrier, the last one first, since code that forgets a barrier mostly relies on
// the other order.
func runGroup(waves []*wave) {
	for {
		var waiting, ended *wave
		for i := len(waves) - 1; i >= 0; i-- {
			if w := waves[i]; w.resume() {
				ended = w
			} else {
				waiting = w
			}
		}
		if waiting == nil {
			return
		}
		if ended != nil {
			waiting.failf(fault.Barrier, 0, "the wave of work-item %v has ended without reaching the barrier", ended.item(0))
		}
	}
}

// Shader is the inputs of one wave of a shader, and what it leaves.
type Shader struct {
	Lanes  uint64
	Inputs [][]uint32 // T0.x, T0.y and so on, each by lane

	Exports []Export
	Pixels  uint64 // the lanes that were not killed
}

// Export is what one instruction exported or streamed out.
type Export struct {
	Op     isa.CFOp
	Type   isa.MemType
	Base   int
	Lanes  uint64
	Values [4][]memory.Word // nil for a channel that is masked
}

// RunShader runs one wave.
func (p *Program) RunShader(ctx context.Context, resources Resources, s *Shader, stepLimit uint64) (machine.Counts, error) {
	r := p.newRun(ctx, resources, stepLimit)
	err := r.shade(s)
	return r.counts(), err
}

func (r *run) shade(s *Shader) (err error) {
	defer catch(&err)
	w := r.newWave(0)
	w.start(laneMask(s.Lanes))
	if r.needs.Stage == config.Pixel {
		w.active = w.valid.quads()
	}
	for i, lanes := range s.Inputs[:min(len(s.Inputs), 4*len(w.gprs))] {
		for lane, bits := range lanes {
			w.gprs[i/4][i%4][lane] = word{Bits: bits}
		}
	}
	for !w.resume() {
	}
	s.Exports, s.Pixels = r.exports, uint64(w.valid)
	return nil
}
