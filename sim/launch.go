package sim

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/memory"
	"github.com/wavec/wavec/sim/internal/printf"
)

const (
	defaultStackSize = 16 << 10
	defaultStepLimit = 1 << 30
	printfBufferSize = 1 << 20
	// kernargPadding is the multiple to which a runtime rounds the kernarg segment up.
	kernargPadding = 16
)

// Launch runs a kernel to its end. args are its explicit arguments, in order. An empty name
// stands for the only kernel of the object. If the kernel breaks a rule, the error is a *Fault;
// if the launch does not suit the kernel, it is an *abi.KernelError. For an object without metadata, see DescribeArgs.
func (d *Device) Launch(ctx context.Context, kernel string, dispatch Dispatch, args ...Arg) (Stats, error) {
	k, err := d.findKernel(kernel)
	if err != nil {
		return Stats{}, err
	}
	bound, values := make([]boundArg, len(args)), make([]abi.Value, len(args))
	for i, arg := range args {
		if arg == nil {
			arg = Null()
		}
		if bound[i], err = arg.bind(d); err != nil {
			return Stats{}, &abi.KernelError{Kernel: k.Name, Reason: fmt.Sprintf("argument %d: %v", i+1, err)}
		}
		if b := bound[i].temporary; b != nil {
			b.region.Name = fmt.Sprintf("argument %d", i+1)
			defer b.Free()
		}
		values[i] = bound[i].value
	}
	launch := d.launchGCN
	if d.vliw != nil {
		launch = d.launchR600
	}
	stats, err := launch(ctx, k, dispatch, values)
	if err != nil {
		return stats, err
	}
	for _, arg := range bound {
		if arg.copyBack != nil {
			err = cmp.Or(err, arg.copyBack())
		}
	}
	return stats, err
}

func (d *Device) launchGCN(ctx context.Context, k *codeobj.Kernel, dispatch Dispatch, values []abi.Value) (Stats, error) {
	var printed *memory.Region
	if len(d.object.Printf) > 0 {
		printed = d.space.Alloc("the printf buffer", printfBufferSize)
		printed.Write(0, printf.NewBuffer(printfBufferSize))
		defer d.space.Free(printed)
	}
	prepared, err := d.prepare(k, dispatch, values, printed)
	if err != nil {
		return Stats{}, err
	}
	stats, err := d.run(ctx, k, prepared, dispatch)
	if printed != nil { // after a fault too, when it helps most
		var printErr error
		stats.Printed, printErr = printf.Text(printed.Data, d.object.Printf)
		err = cmp.Or(err, printErr)
	}
	return stats, err
}

func (d *Device) findKernel(name string) (*codeobj.Kernel, error) {
	if name == "" && len(d.object.Kernels) == 1 {
		return d.object.Kernels[0], nil
	}
	if k := d.object.Kernel(name); k != nil {
		return k, nil
	}
	have := cmp.Or(strings.Join(d.Kernels(), ", "), "none")
	return nil, &abi.KernelError{Kernel: name, Reason: "the code object has no such kernel; it has " + have}
}

func (d *Dispatch) launch() abi.Launch {
	return abi.Launch{Grid: d.Grid, Group: d.Group, Offset: d.Offset, Dimensions: d.Dimensions, DynamicLDS: int(d.DynamicLDS)}
}

func tooMuch(k *codeobj.Kernel, what string, need uint64, processor string, limit int) error {
	return &abi.KernelError{Kernel: k.Name, Reason: fmt.Sprintf("the launch needs %d bytes of %s, and %s has %d", need, what, processor, limit)}
}

// prepare packs the arguments and the packet, and checks them against the processor.
func (d *Device) prepare(k *codeobj.Kernel, dispatch Dispatch, values []abi.Value, printed *memory.Region) (*abi.Dispatch, error) {
	if dispatch.Trace != nil && dispatch.Trace.Output == nil {
		return nil, &abi.KernelError{Kernel: k.Name, Reason: "the trace has no Output"}
	}
	launch := dispatch.launch()
	launch.Hidden = map[abi.ArgKind]uint64{
		abi.HiddenPrintfBuffer: cmp.Or(printed, &memory.Region{}).Base,
		abi.HiddenQueuePtr:     d.queue,
		abi.HiddenSharedBase:   machine.SharedAperture >> 32,
		abi.HiddenPrivateBase:  machine.PrivateAperture >> 32,
	}
	prepared, err := k.Prepare(launch, values...)
	if err != nil {
		return nil, err
	}
	c, packet := (*chip.GCN)(d.subtarget).WithWaveSize(k.WaveSize), &prepared.Packet
	scratch := uint64(packet.Scratch)
	if k.DynamicStack {
		scratch += uint64(cmp.Or(dispatch.StackSize, defaultStackSize))
	}
	if scratch > uint64(c.MaxScratch()) {
		return nil, tooMuch(k, "scratch for each work-item", scratch, c.Name(), c.MaxScratch())
	}
	if int(packet.LDS) > c.MaxLDS() {
		return nil, tooMuch(k, "LDS", uint64(packet.LDS), c.Name(), c.MaxLDS())
	}
	packet.Scratch = uint32(scratch)
	return prepared, nil
}

func (d *Device) run(ctx context.Context, k *codeobj.Kernel, prepared *abi.Dispatch, dispatch Dispatch) (Stats, error) {
	size := len(prepared.Kernarg)
	kernarg := d.constant("the kernarg segment", prepared.Kernarg, -size&(kernargPadding-1))
	defer d.space.Free(kernarg)
	prepared.Packet.Kernarg, prepared.Packet.Descriptor = kernarg.Base, d.object.base+k.DescriptorOffset
	encoded := prepared.Packet.Encode()
	packet := d.constant("the dispatch packet", encoded[:], 0)
	defer d.space.Free(packet)

	if d.kernels[k] == nil {
		fields := k.RawDescriptor.Decode(d.subtarget)
		d.kernels[k] = machine.NewKernel((*chip.GCN)(d.subtarget), &d.space, fields, prepared.Packet.Descriptor)
	}
	launch := machine.Launch{
		Packet: prepared.Packet, Address: packet.Base, Queue: d.queue, ID: d.launches, DetectRaces: dispatch.DetectRaces,
		StepLimit: cmp.Or(dispatch.StepLimit, defaultStepLimit), Workers: cmp.Or(dispatch.Workers, runtime.GOMAXPROCS(0)),
	}
	if t := dispatch.Trace; t != nil {
		launch.Trace = &machine.Trace{Group: t.Group, Item: t.Item, Output: t.Output}
	}
	counts, err := d.kernels[k].Run(ctx, launch)
	d.launches++
	return statsOf(counts), publicError(err, k.Name)
}

func statsOf(counts machine.Counts) Stats {
	return Stats{Waves: counts.Waves, WaveInstructions: counts.Steps, Opcodes: counts.Opcodes}
}

func publicError(err error, kernel string) error {
	if f, ok := errors.AsType[*machine.Fault](err); ok {
		return &Fault{
			Kind: FaultKind(f.Kind), Kernel: kernel, Group: f.Group, Item: f.Item,
			PC: f.PC, Instruction: f.Instruction, Address: f.Address, Detail: f.Detail,
		}
	}
	return err
}

// constant maps read-only data, followed by undefined padding.
func (d *Device) constant(name string, data []byte, padding int) *memory.Region {
	r := d.space.Alloc(name, len(data)+padding)
	r.Write(0, data)
	r.Undefine(len(data), padding)
	r.ReadOnly = true
	return r
}

// newQueue maps an amd_queue_t. Only its apertures are defined.
func (d *Device) newQueue() uint64 {
	const size, apertures = 256, 64
	r := d.constant("the queue", nil, size)
	r.Write(apertures, binary.LittleEndian.AppendUint64(nil, machine.SharedAperture>>32|machine.PrivateAperture))
	return r.Base
}
