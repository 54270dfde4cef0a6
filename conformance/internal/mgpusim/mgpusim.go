// Package mgpusim runs code objects on MGPUSim, an independent GPU simulator and driver.
//
// MGPUSim knows about 200 opcodes. At any other, its functional model ends the process, and its timing model hangs.
package mgpusim

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"reflect"
	"time"

	"github.com/sarchlab/akita/v4/simulation"
	"github.com/sarchlab/mgpusim/v4/amd/arch"
	"github.com/sarchlab/mgpusim/v4/amd/driver"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
	"github.com/sarchlab/mgpusim/v4/amd/samples/runner/emusystem"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/clock"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// A GPU is one that MGPUSim models.
type GPU struct {
	Processor   string
	product     string
	isa         arch.Type
	version     insts.CodeObjectVersion // MGPUSim packs the work-item IDs into v0 for V5 alone
	vgprGranule uint32
}

// GPUs are all that it models.
var GPUs = []GPU{
	{"gfx803", "r9nano", arch.GCN3, insts.CodeObjectV3, 4},
	{"gfx942", "mi300a", arch.CDNA3, insts.CodeObjectV5, 8},
}

// A Model is one of MGPUSim's two simulators.
type Model string

// The models.
const (
	Functional Model = "functional"
	Timing     Model = "timing"
)

// Run launches a case and checks its outputs. It returns the cost: the simulated cycles in the Timing model, and the
// host's CPU time in microseconds in the Functional one. MGPUSim leaves a database in dir.
func (g GPU) Run(object []byte, c *suite.Case, model Model, dir string) (cost float64, err error) {
	kernel, err := g.load(object, c.Kernel)
	if err != nil {
		return 0, err
	}
	// The monitor, a web server, is on by default.
	s := simulation.MakeBuilder().WithoutMonitoring().WithOutputFileName(filepath.Join(dir, "trace")).Build()
	defer s.Terminate()
	now := clock.Micros
	if model == Timing {
		now = g.buildTimingModel(s)
	} else {
		emusystem.MakeBuilder().WithSimulation(s).WithNumGPUs(1).WithArchitecture(g.isa).Build()
	}
	d := s.GetComponentByName("Driver").(*driver.Driver)
	h := host{driver: d, context: d.Init()}
	h.queue = d.CreateCommandQueue(h.context)
	outputs, err := h.enqueue(object, kernel, c)
	if err != nil {
		return 0, err
	}
	start := now()
	d.Run() // only now, with everything queued, so that the host's threads cannot change the simulated time
	defer d.Terminate()
	go d.DrainCommandQueue(h.queue) // this starts the work, but can miss the signal of its end
	for h.queue.NumCommand() > 0 {
		time.Sleep(time.Millisecond)
	}
	cost = now() - start
	for i, got := range outputs {
		if err := c.Args[i].Want.Check(got); err != nil {
			return 0, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return cost, nil
}

type host struct {
	driver  *driver.Driver
	context *driver.Context
	queue   *driver.CommandQueue
}

// enqueue queues the uploads, the launch and the downloads, and returns where the outputs will arrive, by argument.
func (h host) enqueue(object []byte, kernel *insts.KernelCodeObject, c *suite.Case) (map[int][]byte, error) {
	values, buffers := make([]abi.Value, len(c.Args)), make([]driver.Ptr, len(c.Args))
	for i, arg := range c.Args {
		switch arg.Kind {
		case suite.Value:
			values[i].Bytes = arg.Data
		case suite.Local:
			values[i].LDS = arg.Size
		case suite.Buffer:
			buffers[i] = h.driver.AllocateMemory(h.context, uint64(arg.Size))
			h.driver.EnqueueMemCopyH2D(h.queue, buffers[i], arg.Initial())
			values[i].Bytes = binary.LittleEndian.AppendUint64(nil, uint64(buffers[i]))
		}
	}
	file, err := codeobj.Read(object)
	if err != nil {
		return nil, err
	}
	shape := c.Dispatch()
	dispatch, err := file.Kernel(c.Kernel).Prepare(abi.Launch{Grid: shape.Grid, Group: shape.Group, Dimensions: c.Dimensions}, values...)
	if err != nil {
		return nil, err
	}
	kernel.GroupSegmentByteSize = dispatch.Packet.LDS
	group := [3]uint16{uint16(shape.Group[0]), uint16(shape.Group[1]), uint16(shape.Group[2])}
	h.driver.EnqueueLaunchKernel(h.queue, kernel, shape.Grid, group, asStruct(dispatch.Kernarg))

	outputs := map[int][]byte{}
	for i, arg := range c.Args {
		if arg.Want != nil {
			outputs[i] = make([]byte, arg.Size)
			h.driver.EnqueueMemCopyD2H(h.queue, outputs[i], buffers[i])
		}
	}
	return outputs, nil
}

// asStruct returns a pointer to a struct that holds data, which is how the driver takes arguments.
func asStruct(data []byte) any {
	array := reflect.ArrayOf(len(data), reflect.TypeFor[byte]())
	block := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Bytes", Type: array}}))
	reflect.Copy(block.Elem().Field(0), reflect.ValueOf(data))
	return block.Interface()
}
