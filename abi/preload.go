package abi

import (
	"strings"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
)

// A Preload is a value that the hardware can put into a new wave's registers.
type Preload uint8

// The preloads, in the order in which they take registers.
const (
	ScratchDescriptor  Preload = iota // a buffer descriptor for the queue's scratch memory
	DispatchPtr                       // the address of the AQL packet
	QueuePtr                          // the address of the amd_queue_t
	KernargPtr                        // the address of the kernarg segment
	DispatchID                        // the packet's index in its queue
	FlatScratchInit                   // what FLAT_SCRATCH is computed from
	PrivateSegmentSize                // bytes of scratch for each work-item
	WorkgroupIDX
	WorkgroupIDY
	WorkgroupIDZ
	WorkgroupInfo
	ScratchWaveOffset // with architected flat scratch, it takes no SGPR and makes the hardware set FLAT_SCRATCH
	WorkItemIDX
	WorkItemIDY
	WorkItemIDZ

	// NumPreloads is one more than the last Preload.
	NumPreloads
)

var preloads = [NumPreloads]struct {
	name   string
	dwords uint8
}{
	{"scratch_descriptor", 4}, {"dispatch_ptr", 2}, {"queue_ptr", 2}, {"kernarg_ptr", 2}, {"dispatch_id", 2},
	{"flat_scratch_init", 2}, {"private_segment_size", 1},
	{"workgroup_id_x", 1}, {"workgroup_id_y", 1}, {"workgroup_id_z", 1}, {"workgroup_info", 1},
	{"scratch_wave_offset", 1}, {"workitem_id_x", 1}, {"workitem_id_y", 1}, {"workitem_id_z", 1},
}

// String returns a name such as "kernarg_ptr".
func (p Preload) String() string {
	if p >= NumPreloads {
		return "invalid"
	}
	return preloads[p].name
}

// Preloads is a set of Preload.
type Preloads uint16

// Has reports whether p is in the set.
func (s Preloads) Has(p Preload) bool { return s&(1<<p) != 0 }

// With returns the set with some preloads added.
func (s Preloads) With(list ...Preload) Preloads {
	for _, p := range list {
		s |= 1 << p
	}
	return s
}

// String returns the names of the set's members, separated by spaces.
func (s Preloads) String() string {
	var names []string
	for p := range NumPreloads {
		if s.Has(p) {
			names = append(names, p.String())
		}
	}
	return strings.Join(names, " ")
}

// withImplied adds what the hardware delivers unasked: it knows only the work-item IDs x, xy and xyz.
func (s Preloads) withImplied() Preloads {
	if s.Has(WorkItemIDZ) {
		s = s.With(WorkItemIDY)
	}
	return s.With(WorkItemIDX)
}

// A RegisterFile is a kind of register.
type RegisterFile uint8

// The kinds of register that receive preloads.
const (
	NoRegister RegisterFile = iota
	SGPR
	VGPR
	TTMP // a trap temporary
)

// A Register says where a preload arrives: in Count registers from Index on. If Bits is not zero, the value is only
// that many bits from Shift on, and other preloads occupy the rest of the register.
type Register struct {
	File         RegisterFile
	Index, Count uint8
	Shift, Bits  uint8
}

// PreloadRegisters is the state in which a wave starts.
type PreloadRegisters struct {
	Of      [NumPreloads]Register // File is NoRegister for a preload that is off or takes no register
	Kernarg Register              // the preloaded part of the kernarg segment

	UserSGPRs int // the SGPRs that precede the workgroup IDs, with any padding
	SGPRs     int // all SGPRs that the hardware writes
	VGPRs     int // all VGPRs that the hardware writes
}

// PreloadRegisters returns the registers that receive k.Preloads and k.PreloadedKernarg, or a *KernelError if the
// processor cannot deliver them.
func (k *Kernel) PreloadRegisters(st *amdgpu.GCNSubtarget) (PreloadRegisters, error) {
	c, set, kernarg := (*chip.GCN)(st), k.Preloads.withImplied(), k.PreloadedKernarg
	regs := placePreloads(c, set, kernarg.Length, 0)
	switch {
	case c.Has(chip.ArchitectedFlatScratch) && (set.Has(ScratchDescriptor) || set.Has(FlatScratchInit)):
		return regs, k.errorf("%s sets up scratch itself, and preloads neither %v nor %v",
			c.Name(), ScratchDescriptor, FlatScratchInit)
	case !c.Has(chip.FlatAddressSpace) && set.Has(FlatScratchInit):
		return regs, k.errorf("%s has no flat addressing, and does not preload %v", c.Name(), FlatScratchInit)
	case kernarg != DwordRange{} && !c.Has(chip.KernargPreload):
		return regs, k.errorf("%s does not preload arguments", c.Name())
	case kernarg.Length < 0 || kernarg.Offset < 0 || kernarg.Offset > int(kd.KernargPreloadOffset.Max()):
		return regs, k.errorf("%d dwords of arguments from dword %d on cannot be preloaded", kernarg.Length, kernarg.Offset)
	case regs.UserSGPRs > chip.MaxUserSGPRs:
		return regs, k.errorf("its preloads take %d user SGPRs, and there are %d", regs.UserSGPRs, chip.MaxUserSGPRs)
	}
	if c.Has(chip.UserSGPRInit16Bug) && c.WaveSize() == 32 && regs.SGPRs < chip.MaxUserSGPRs {
		// The wave does not start properly with fewer than 16 SGPRs, so unused user SGPRs make up the number.
		regs = placePreloads(c, set, kernarg.Length, regs.UserSGPRs+chip.MaxUserSGPRs-regs.SGPRs)
	}
	return regs, nil
}

// placePreloads gives out the registers as the hardware does. System SGPRs start no earlier than minUserSGPRs.
func placePreloads(c *chip.GCN, set Preloads, kernargDwords, minUserSGPRs int) (r PreloadRegisters) {
	take := func(count int) Register {
		r.SGPRs += count
		return Register{File: SGPR, Index: uint8(r.SGPRs - count), Count: uint8(count)}
	}
	for p := ScratchDescriptor; p <= PrivateSegmentSize; p++ {
		if set.Has(p) {
			r.Of[p] = take(int(preloads[p].dwords))
		}
	}
	if kernargDwords > 0 {
		r.Kernarg = take(kernargDwords)
	}
	r.SGPRs = max(r.SGPRs, minUserSGPRs)
	r.UserSGPRs = r.SGPRs
	for p := WorkgroupIDX; p <= ScratchWaveOffset; p++ {
		switch {
		case !set.Has(p), p == ScratchWaveOffset && c.Has(chip.ArchitectedFlatScratch):
		case p <= WorkgroupIDZ && c.Has(chip.ArchitectedSGPRs):
			r.Of[p] = architectedWorkgroupID(p, set)
		default:
			r.Of[p] = take(1)
		}
	}
	for p := WorkItemIDX; p <= WorkItemIDZ && set.Has(p); p++ {
		dim := uint8(p - WorkItemIDX)
		r.Of[p] = Register{File: VGPR, Index: dim, Count: 1}
		if c.Has(chip.PackedWorkItemIDs) && set.Has(WorkItemIDY) {
			r.Of[p] = Register{File: VGPR, Count: 1, Shift: 10 * dim, Bits: 10}
		}
		r.VGPRs = int(r.Of[p].Index) + 1
	}
	return r
}

// architectedWorkgroupID places x in ttmp9, and y and z in the halves of ttmp7. The half of an ID that is off is zero.
func architectedWorkgroupID(p Preload, set Preloads) Register {
	switch {
	case p == WorkgroupIDX:
		return Register{File: TTMP, Index: 9, Count: 1}
	case p == WorkgroupIDZ:
		return Register{File: TTMP, Index: 7, Count: 1, Shift: 16, Bits: 16}
	case set.Has(WorkgroupIDZ):
		return Register{File: TTMP, Index: 7, Count: 1, Bits: 16}
	}
	return Register{File: TTMP, Index: 7, Count: 1}
}
