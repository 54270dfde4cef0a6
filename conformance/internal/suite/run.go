package suite

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/wavec/wavec/sim"
)

const (
	stepLimit        = 100_000_000 // the longest case needs a quarter of this with the fewest registers
	stepMargin       = 20          // how much longer than the recorded object another may run
	defaultGroupSize = 256         // the most that clang's kernels allow
	unwritten        = 0xa5        // fills output buffers, so that a missing store of zero shows
)

// Run loads a code object on the emulator, launches the case and checks its outputs.
func (c *Case) Run(ctx context.Context, object []byte) (sim.Stats, error) {
	return c.launch(ctx, object, c.StepLimit*stepMargin, func(arg *Arg, buffer *sim.Buffer) error {
		if arg.Want == nil {
			return nil
		}
		return arg.Want.checkBuffer(buffer)
	})
}

// Record launches the case, and makes what each buffer then holds its expected result.
func (c *Case) Record(ctx context.Context, object []byte) error {
	_, err := c.launch(ctx, object, c.StepLimit, func(arg *Arg, buffer *sim.Buffer) error {
		data, err := buffer.Bytes()
		arg.Want = &Expected{Type: Scalar{Unsigned, 4}, Data: data}
		return err
	})
	return err
}

func (c *Case) launch(ctx context.Context, object []byte, steps uint64, inspect func(*Arg, *sim.Buffer) error) (sim.Stats, error) {
	device, err := sim.Load(object)
	if err != nil {
		return sim.Stats{}, err
	}
	args := make([]sim.Arg, len(c.Args))
	for i, arg := range c.Args {
		args[i] = arg.onDevice(device)
	}
	dispatch := c.Dispatch()
	dispatch.StepLimit = cmp.Or(steps, stepLimit)
	stats, err := device.Launch(ctx, c.Kernel, dispatch, args...)
	if err != nil {
		return stats, err
	}
	for i, arg := range args {
		if buffer, ok := arg.(*sim.Buffer); ok {
			if err := inspect(&c.Args[i], buffer); err != nil {
				return stats, &WrongResult{i, err}
			}
		}
	}
	return stats, nil
}

// A WrongResult says that a kernel ran to its end and left wrong values in a buffer.
type WrongResult struct {
	Arg int
	Err error
}

func (e *WrongResult) Error() string { return fmt.Sprintf("argument %d: %v", e.Arg, e.Err) }
func (e *WrongResult) Unwrap() error { return e.Err }

// Initial returns what a Buffer holds before the launch.
func (a Arg) Initial() []byte {
	if a.Data == nil {
		return bytes.Repeat([]byte{unwritten}, a.Size)
	}
	return a.Data
}

func (a Arg) onDevice(device *sim.Device) sim.Arg {
	switch a.Kind {
	case Buffer:
		return device.Upload(a.Initial())
	case Local:
		return sim.Local(uint32(a.Size))
	}
	return sim.Bytes(a.Data)
}

func (e *Expected) checkBuffer(buffer *sim.Buffer) error {
	got, undefined := buffer.Bytes()
	for i := 0; undefined != nil && i < len(e.Data)/e.Type.Size; i++ {
		if !e.isPadding(i) && !buffer.Defined(i*e.Type.Size, e.Type.Size) {
			return undefined
		}
	}
	return e.Check(got)
}

// GroupSize returns the case's workgroup size. If it has none, this is a large one that divides the grid.
func (c *Case) GroupSize() [3]int {
	group, room := c.Group, defaultGroupSize
	for axis, size := range c.Grid {
		if group[axis] == 0 {
			for group[axis] = min(size, room); size%group[axis] != 0; {
				group[axis]--
			}
			room /= group[axis]
		}
	}
	return group
}

// Dispatch returns the shape of the launch.
func (c *Case) Dispatch() sim.Dispatch {
	d := sim.Dispatch{Dimensions: c.Dimensions}
	for axis, group := range c.GroupSize() {
		d.Grid[axis], d.Group[axis], d.Offset[axis] = uint32(c.Grid[axis]), uint32(group), uint64(c.Offset[axis])
	}
	return d
}
