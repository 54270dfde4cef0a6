// Package sim runs AMD GPU code objects without a GPU.
//
// It is strict: it starts each wave from the kernel descriptor as the hardware would,
// and stops with a *Fault at a missing wait, a hazard, a stray address, an undefined
// value in an address or a branch, or a use of more registers, LDS or scratch than
// the descriptor declares.
//
//	dev, err := sim.Load(object)
//	...
//	stats, err := dev.Launch(ctx, "saxpy", sim.Dispatch{Grid: sim.Dim{1000}, Group: sim.Dim{64}},
//		sim.Value(float32(2)), sim.Slice(x), sim.Slice(y))
package sim

import (
	"io"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/memory"
)

// Device is an emulated GPU with one code object loaded. It is not safe for concurrent
// use, but devices are independent of each other.
type Device struct {
	object    *object
	subtarget *amdgpu.GCNSubtarget
	vliw      *vliw // in place of subtarget
	kernels   map[*codeobj.Kernel]*machine.Kernel

	space    memory.Space
	queue    uint64 // its address
	buffers  int
	launches uint64
}

// Dim is a size or a position in x, y and z. In a size, a trailing 0 means 1.
type Dim [3]uint32

// Dispatch is the shape of a launch.
type Dispatch struct {
	// Grid counts work-items. It need not be a multiple of Group, except on R600.
	Grid Dim
	// Group is the size of a workgroup.
	Group Dim
	// Offset is OpenCL's global offset.
	Offset [3]uint64
	// Dimensions is OpenCL's work dimension. Zero means the number of sizes that Grid gives.
	Dimensions int
	// DynamicLDS is the size in bytes of the LDS array of unstated size, if the kernel has one.
	DynamicLDS uint32
	// StackSize is the scratch, in bytes for each work-item, that a kernel with a dynamic
	// stack gets beyond its fixed frame. Zero means 16 KiB.
	StackSize uint32
	// StepLimit bounds Stats.WaveInstructions. Zero means 2³⁰.
	StepLimit uint64
	// Workers bounds the goroutines that run workgroups. Zero means GOMAXPROCS. The result is
	// always that of running the workgroups one after another.
	Workers int
	// DetectRaces makes it a fault for two waves to touch a byte of LDS with no barrier between them,
	// unless both read or both are atomic. It knows no other way to synchronise, and takes longer.
	DetectRaces bool
	// Trace, if not nil, follows one work-item.
	Trace *Trace
}

// Trace writes a line for each instruction that one work-item runs, with the registers that it writes.
type Trace struct {
	// Group is the workgroup's ID, and Item the work-item's ID in it.
	Group, Item Dim
	Output      io.Writer
}

// Stats describes a launch.
type Stats struct {
	// Waves is the number of waves that were started.
	Waves uint64
	// WaveInstructions counts each instruction once for each time that a wave ran it.
	WaveInstructions uint64
	// Opcodes splits that count by mnemonic.
	Opcodes map[string]uint64
	// Printed is the text of the kernel's printf calls, as far as 1 MiB of records holds them.
	Printed string
}

// Load returns a device of the processor that the code object names, with the object
// loaded. It takes loadable and relocatable objects, for amdhsa, Mesa and the unknown OS, and those of R600.
func Load(data []byte) (*Device, error) {
	file, err := codeobj.Read(data)
	if err != nil {
		return nil, err
	}
	if st, ok := file.Target.Subtarget().(*amdgpu.R600Subtarget); ok {
		return loadR600((*chip.R600)(st), file)
	}
	d := &Device{subtarget: file.Target.Subtarget().(*amdgpu.GCNSubtarget), kernels: map[*codeobj.Kernel]*machine.Kernel{}}
	if d.object, err = load(&d.space, file); err != nil {
		return nil, err
	}
	d.queue = d.newQueue()
	return d, nil
}

// object is a code object in memory.
type object struct {
	*codeobj.File
	base    uint64
	regions []*memory.Region
}

func load(space *memory.Space, file *codeobj.File) (*object, error) {
	size, align := uint64(0), uint64(pageSize)
	for _, r := range file.Regions {
		size, align = max(size, r.Offset+r.Size), max(align, r.Align)
	}
	o := &object{File: file, base: space.Reserve(size, align)}
	image, err := file.Image(o.base, map[string]uint64{
		abi.ScratchDescriptorWord0: machine.ScratchResource & 0xffffffff, abi.ScratchDescriptorWord1: machine.ScratchResource >> 32,
	})
	if err != nil {
		return nil, err
	}
	for _, r := range file.Regions {
		if r.Size == 0 {
			continue
		}
		region := &memory.Region{
			Name: "section " + r.Name, Base: o.base + r.Offset, Origin: o.base, Data: image[r.Offset:][:r.Size:r.Size],
			ReadOnly: r.Kind == codeobj.Text || r.Kind == codeobj.ROData, Executable: r.Kind == codeobj.Text,
		}
		o.regions = append(o.regions, region)
		space.Map(region)
	}
	return o, nil
}

func (o *object) unload(space *memory.Space) {
	for _, r := range o.regions {
		space.Free(r)
	}
}

const pageSize = 4096

// DescribeArgs gives the layout of the arguments of the kernel that is named k.Name, as its compiler knows it. An object
// without metadata, such as Mesa's, does not hold that, and Launch otherwise infers it from the values' sizes, which can
// misplace a struct. A layout that the object does hold is kept.
func (d *Device) DescribeArgs(k *abi.Kernel) error {
	loaded, err := d.findKernel(k.Name)
	if err == nil && loaded.ArgsUnknown {
		loaded.Args, loaded.KernargSize, loaded.ArgsUnknown = slices.Clone(k.Args), k.KernargSize, k.ArgsUnknown
	}
	return err
}

// Kernels returns the names of the object's kernels.
func (d *Device) Kernels() []string {
	names := make([]string, len(d.object.Kernels))
	for i, k := range d.object.Kernels {
		names[i] = k.Name
	}
	return names
}
