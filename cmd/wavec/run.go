package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/report"
	"github.com/wavec/wavec/internal/runarg"
	"github.com/wavec/wavec/sim"
)

type runner struct {
	compiler   compiler
	kernel     string
	dispatch   sim.Dispatch
	offset     sim.Dim
	traced     *sim.Dim
	dynamicLDS uint
	stats      bool

	args    []runarg.Arg
	buffers []*sim.Buffer // for each of args that has a file
}

func setUpRun(flags *flag.FlagSet) action {
	r := new(runner)
	r.compiler.declare(flags)
	dims := func(name, usage string, into *sim.Dim, least uint32) {
		flags.Func(name, usage, func(text string) (err error) {
			*into, err = runarg.ParseDims(text, least)
			return err
		})
	}
	flags.StringVar(&r.kernel, "kernel", "", "the kernel's `name`, if the file has more than one")
	dims("grid", "work-items in the grid: `X[,Y,Z]`", &r.dispatch.Grid, 1)
	dims("group", "work-items in a workgroup: `X[,Y,Z]`", &r.dispatch.Group, 1)
	dims("offset", "OpenCL's global offset: `X[,Y,Z]`", &r.offset, 0)
	flags.UintVar(&r.dynamicLDS, "lds", 0, "`bytes` of LDS for the kernel's array of unstated size")
	flags.Uint64Var(&r.dispatch.StepLimit, "steps", 0, "stop with a fault after `N` wave instructions (default 2^30)")
	flags.BoolVar(&r.dispatch.DetectRaces, "races", false, "fault where two waves touch the same LDS with no barrier between them")
	flags.Func("trace", "print on standard error each instruction that the work-item at `X[,Y,Z]` of the grid runs", func(text string) error {
		item, err := runarg.ParseDims(text, 0)
		r.traced = (*sim.Dim)(&item)
		return err
	})
	flags.BoolVar(&r.stats, "stats", false, "print figures about the run as JSON")
	return r.run
}

func (r *runner) run(ctx context.Context, std *streams, operands []string) error {
	if err := r.parse(operands); err != nil {
		return err
	}
	object, err := std.read(operands[0])
	if err != nil {
		return err
	}
	var described []*abi.Kernel
	if !codeobj.IsObject(object) {
		compiled, _, err := r.compiler.compile(ctx, std, operands[0], object)
		if err != nil {
			return err
		}
		object, described = compiled.Bytes(), compiled.Kernels()
	}
	f, err := codeobj.Read(object)
	if err != nil {
		return inFile(operands[0], err)
	}
	device, err := sim.Load(object)
	if err != nil {
		return inFile(operands[0], err)
	}
	for _, k := range described {
		if err := device.DescribeArgs(k); err != nil {
			return inFile(operands[0], err)
		}
	}
	k := f.Kernel(r.kernel)
	if r.kernel == "" && len(f.Kernels) == 1 {
		k = f.Kernels[0]
	}
	if k != nil && k.ArgsUnknown && described == nil { // Launch reports a missing kernel
		if err := checkPlaces(r.args, f); err != nil {
			return inFile(operands[0], err)
		}
	}
	args, err := r.upload(std, device)
	if err != nil {
		return err
	}
	stats, err := r.launch(ctx, std, device, args)
	if err != nil {
		return inFile(operands[0], err)
	}
	if k.UniformGroups && hasPartialGroup(r.dispatch) {
		std.notef("warning: the grid is no whole number of workgroups, which kernel %q was compiled to assume", k.Name)
	}
	if err := r.download(std); err != nil || !r.stats {
		return err
	}
	line, err := report.RunStats(f, &k.Kernel, stats)
	if err != nil {
		return err
	}
	return std.write(stdio, line)
}

// checkPlaces refuses a vector or struct whose offset depends on its alignment, which its bytes do not tell.
func checkPlaces(args []runarg.Arg, f *codeobj.File) error {
	pointerSize := 8
	if _, ok := f.Target.Subtarget().(*amdgpu.R600Subtarget); ok {
		pointerSize = 4
	}
	end := 0
	for i, a := range args {
		size := pointerSize
		switch a.Kind {
		case runarg.Value:
			size = len(a.Bytes)
		case runarg.Local:
			size = 4
		}
		padding := -end & (max(size&-size, 1) - 1) // for the largest alignment that the size allows
		if a.Aggregate && padding != 0 {
			return fmt.Errorf("argument %d may start at byte %d or as late as byte %d of the arguments, and the object does not say which; "+
				"run the IR, or pass a struct's members and any padding as arguments of their own", i+1, end, end+padding)
		}
		end += padding + size
	}
	return nil
}

// launch also prints what the kernel has printed, even after a fault. That goes to standard error if standard output is
// taken.
func (r *runner) launch(ctx context.Context, std *streams, device *sim.Device, args []sim.Arg) (sim.Stats, error) {
	if r.traced != nil {
		trace := &sim.Trace{Output: std.err}
		for dim, id := range r.traced {
			size := max(r.dispatch.Group[dim], 1)
			trace.Group[dim], trace.Item[dim] = id/size, id%size
		}
		r.dispatch.Trace = trace
	}
	stats, err := device.Launch(ctx, r.kernel, r.dispatch, args...)
	out := std.out
	if r.stats || slices.ContainsFunc(r.args, func(a runarg.Arg) bool { return a.Writes() && a.File == stdio }) {
		out = std.err
	}
	_, printErr := io.WriteString(out, stats.Printed)
	return stats, cmp.Or(err, printErr)
}

func hasPartialGroup(d sim.Dispatch) bool {
	for dim, size := range d.Group {
		if size > 1 && max(d.Grid[dim], 1)%size != 0 {
			return true
		}
	}
	return false
}

// parse checks the command line, and that the outputs can be written.
func (r *runner) parse(operands []string) error {
	switch {
	case len(operands) == 0:
		return usagef("it needs a file to run")
	case r.dispatch.Grid[0] == 0 || r.dispatch.Group[0] == 0:
		return usagef("it needs -grid and -group")
	}
	r.dispatch.DynamicLDS = uint32(min(r.dynamicLDS, math.MaxUint32))
	for dim, offset := range r.offset {
		r.dispatch.Offset[dim] = uint64(offset)
	}
	var outputs []string
	for _, text := range operands[1:] {
		a, err := runarg.Parse(text)
		if err != nil {
			return usageError{err}
		}
		if r.args = append(r.args, a); !a.Writes() {
			continue
		}
		file := filepath.Clean(a.File)
		if slices.Contains(outputs, file) && file != os.DevNull || file == stdio && r.stats {
			return usagef("two outputs go to %s", a.File)
		}
		outputs = append(outputs, file)
	}
	for _, file := range outputs {
		if err := checkOutput(file, append(r.compiler.libraries, operands[0])...); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) upload(std *streams, device *sim.Device) ([]sim.Arg, error) {
	args := make([]sim.Arg, len(r.args))
	r.buffers = make([]*sim.Buffer, len(r.args))
	for i, a := range r.args {
		switch a.Kind {
		case runarg.Value:
			args[i] = sim.Bytes(a.Bytes)
		case runarg.Null:
			args[i] = sim.Null()
		case runarg.Local:
			args[i] = sim.Local(a.Size)
		case runarg.Out:
			r.buffers[i] = device.Alloc(a.Size)
			args[i] = r.buffers[i]
		case runarg.In, runarg.InOut:
			data, err := std.read(a.File)
			if err != nil {
				return nil, err
			}
			r.buffers[i] = device.Upload(data)
			args[i] = r.buffers[i]
		}
	}
	return args, nil
}

// download writes the output files, once all the buffers have been read. Correct code stores undefined bytes into the
// padding of structs and 3-vectors, so they only get a warning, except at the start of a buffer, which is never padding.
func (r *runner) download(std *streams) error {
	results := make([][]byte, len(r.args))
	for i, a := range r.args {
		if !a.Writes() {
			continue
		}
		var err error
		results[i], err = r.buffers[i].Bytes()
		if undefined, ok := errors.AsType[*sim.UndefinedError](err); ok && undefined.Offset > 0 {
			std.notef("warning: %s: the kernel stored undefined values, the first at byte %d; only padding may hold them",
				a.File, undefined.Offset)
		} else if err != nil {
			return fmt.Errorf("%s: %w", a.File, err)
		}
	}
	for i, a := range r.args {
		if a.Writes() {
			if err := std.write(a.File, results[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
