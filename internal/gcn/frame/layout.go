package frame

import (
	"errors"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// A Helper is a register that never holds a value, so that a move can always be made.
type Helper uint8

// The helpers.
const (
	Offset  Helper = iota // an SGPR for the part of a stack address that no instruction can hold
	Transit               // an SGPR for a move that takes two steps
	Pair                  // two SGPRs, for exec during a spill and for the target of a long branch
	Carrier               // a VGPR for a move that takes two steps
	numHelpers
)

// Helpers is a set of Helper.
type Helpers uint8

// With returns the set with h added.
func (s Helpers) With(h Helper) Helpers { return s | 1<<h }

// Has reports whether h is in the set.
func (s Helpers) Has(h Helper) bool { return s>>h&1 != 0 }

// sgprsPerDword is how many SGPRs share a dword of the frame, each in its own lane's copy.
const sgprsPerDword = 16

// ErrNoHelper says that the registers that the code names leave none for a helper.
var ErrNoHelper = errors.New("no register is left for spill code")

// Request is what assignment leaves for the frame to provide.
type Request struct {
	Used    regset.Set // by values and by the stack's own pointers
	Fixed   regset.Set // which the code names, and so cannot do without
	Budget  regset.Set // the SGPRs and VGPRs that the function may use
	Slots   [mir.NumGraphs]int
	Helpers Helpers

	TotalVGPRs int // the limit on VGPRs and AGPRs together
	MaxLanes   int // the most VGPRs whose lanes hold SGPRs
	MaxAGPRs   int // the most AGPRs that hold VGPRs
}

// Layout says where spilled and saved registers are.
//
// From its base, a frame holds the allocas, the vector slots that are not in AGPRs, the scalar slots that are not in lanes,
// and the saved vector registers. The SGPRs that a callable function saves take the scalar slots after those of values.
type Layout struct {
	Used  regset.Set // every register that the function touches
	Taken regset.Set // the helpers and the VGPRs whose lanes hold SGPRs
	// Crowded says that values have some of the registers in Taken: assignment must run again without them.
	Crowded bool
	Memory  bool // some slot is in private memory
	Bytes   int  // of private memory for each lane

	f    *mir.Func
	chip *chip.GCN

	helpers    [numHelpers]isa.Reg
	lanes      []isa.Reg
	firstAGPR  isa.Reg
	agprSlots  int
	valueSlots int // scalar slots before those of saved SGPRs

	savedSGPRs   regset.File
	savedVectors regset.Set // in the active lanes

	ownFrame    bool // FramePointer is set; otherwise the stack pointer, which stays put, serves
	basePointer bool // ArgPointer is set
	vectorAt    int  // offsets from the base
	scalarAt    int
	savesAt     int
	size        int
}

// Arrange lays out the frame of f.
func (l *Layout) Arrange(f *mir.Func, c *chip.GCN, r *Request) error {
	*l = Layout{f: f, chip: c, Used: r.Used, lanes: l.lanes[:0], valueSlots: r.Slots[mir.WaveGraph]}
	l.Used.AddRun(f.WholeWave.Reg, int(f.WholeWave.Size))
	saved := CalleeSaved(c, f.Gfx)
	if !f.Kernel {
		l.chooseSaves(&saved)
	}
	if err := l.takeHelpers(r, &saved); err != nil {
		return err
	}
	scalarSlots := l.valueSlots + l.savedSGPRs.Count()
	l.takeLanes(r, scalarSlots)
	l.takeAGPRs(r, &saved)

	l.vectorAt = alignUp(int(f.Frame.Size), dword)
	if !f.Kernel && !l.ownFrame {
		l.vectorAt += alignUp(int(f.Frame.ArgBytes), dword)
	}
	l.scalarAt = l.vectorAt + dword*(r.Slots[mir.LaneGraph]-l.agprSlots)
	inMemory := max(scalarSlots-len(l.lanes)*c.WaveSize(), 0)
	l.savesAt = l.scalarAt + dword*alignUp(inMemory, sgprsPerDword)/sgprsPerDword
	l.Memory = l.savesAt > l.vectorAt
	l.measure()
	return nil
}

func (l *Layout) chooseSaves(saved *regset.Set) {
	fr := &l.f.Frame
	moves := fr.Calls || fr.Dynamic
	l.ownFrame = moves || fr.UsesFrame && (fr.ArgBytes > 0 || l.realigns())
	l.basePointer = moves && (fr.UsesArgs || l.realigns())
	changed := l.Used
	changed.RemoveRun(ReturnAddress, 5)
	if fr.Calls {
		changed.AddRun(ReturnAddress, 2)
		// A callee of the other convention may change what this function must keep.
		kept := KeptByCalls(l.f, l.chip)
		lost := regset.Set{}
		lost.SetFile(isa.SGPR0, saved.File(isa.SGPR0).Without(kept.File(isa.SGPR0)).And(regset.Below(l.chip.AddressableSGPRs())))
		changed.Union(&lost)
	}
	if l.ownFrame {
		changed.Add(mir.FramePointer)
	}
	if l.basePointer {
		changed.Add(mir.ArgPointer)
	}
	l.savedSGPRs = changed.File(isa.SGPR0).And(saved.File(isa.SGPR0))
	for _, first := range [...]isa.Reg{isa.VGPR0, isa.AGPR0} {
		l.savedVectors.SetFile(first, changed.File(first).And(saved.File(first)))
	}
}

func (l *Layout) realigns() bool { return l.f.Frame.Align > stackAlign }

// take finds size registers among eligible, of the file that starts at first. It prefers those that no value has.
func (l *Layout) take(r *Request, first isa.Reg, eligible regset.File, size int) isa.Reg {
	eligible = eligible.And(r.Budget.File(first)).Without(l.Taken.File(first)).Without(r.Fixed.File(first))
	reg := regset.None
	if spare := eligible.Without(l.Used.File(first)).Runs(size, size); !spare.Empty() {
		reg = first + spare.Lowest()
	} else if end := eligible.Runs(size, size).End(); end > 0 {
		reg, l.Crowded = first+isa.Reg(end-1), true
	} else {
		return reg
	}
	l.Taken.AddRun(reg, size)
	l.Used.AddRun(reg, size)
	return reg
}

func (l *Layout) takeHelpers(r *Request, saved *regset.Set) error {
	sgprs := regset.Below(isa.NumSGPRs)
	if !l.f.Kernel {
		sgprs = sgprs.Without(saved.File(isa.SGPR0))
	}
	for _, h := range [...]Helper{Pair, Offset, Transit, Carrier} {
		switch {
		case !r.Helpers.Has(h):
			l.helpers[h] = regset.None
			continue
		case h == Carrier:
			l.helpers[h] = l.take(r, isa.VGPR0, regset.Below(isa.NumVGPRs), 1)
		case h == Pair:
			l.helpers[h] = l.take(r, isa.SGPR0, sgprs, 2)
		default:
			l.helpers[h] = l.take(r, isa.SGPR0, sgprs, 1)
		}
		if l.helpers[h] == regset.None {
			return ErrNoHelper
		}
	}
	return nil
}

func (l *Layout) takeLanes(r *Request, slots int) {
	eligible := regset.Below(isa.NumVGPRs)
	if l.f.Frame.Calls {
		kept := KeptByCalls(l.f, l.chip)
		eligible = kept.File(isa.VGPR0)
	}
	for len(l.lanes) < r.MaxLanes && len(l.lanes)*l.chip.WaveSize() < slots {
		reg := l.take(r, isa.VGPR0, eligible, 1)
		if reg == regset.None {
			return
		}
		l.lanes = append(l.lanes, reg)
	}
}

func (l *Layout) takeAGPRs(r *Request, saved *regset.Set) {
	if !l.chip.Has(chip.MAI) || l.f.Frame.Calls {
		return
	}
	vgprs, agprs := l.Used.File(isa.VGPR0).End(), l.Used.File(isa.AGPR0).End()
	l.firstAGPR = isa.AGPR(agprs)
	for ; l.agprSlots < min(r.Slots[mir.LaneGraph], r.MaxAGPRs); l.agprSlots++ {
		n := agprs + l.agprSlots
		if n == isa.NumAGPRs || l.chip.TotalVGPRs(vgprs, n+1) > r.TotalVGPRs || !l.f.Kernel && saved.Has(isa.AGPR(n)) {
			return
		}
		l.Used.Add(isa.AGPR(n))
	}
}

func (l *Layout) measure() {
	fr := &l.f.Frame
	l.size = l.savesAt
	if !l.f.Kernel {
		saves := l.Taken.File(isa.VGPR0).Count() + l.savedVectors.File(isa.VGPR0).Count() + l.savedVectors.File(isa.AGPR0).Count()
		l.size += dword * saves
	}
	if fr.Calls || fr.Dynamic {
		l.size = alignUp(l.size, stackAlign)
	}
	l.Bytes = l.size
	if l.ownFrame {
		l.Bytes += l.argBytes() + max(int(fr.Align)-stackAlign, 0)
	}
}

// argBytes returns the least distance from the incoming stack pointer to the frame pointer.
func (l *Layout) argBytes() int { return alignUp(int(l.f.Frame.ArgBytes), stackAlign) }

// Pointer returns the register that serves as r, which differs for a stack pointer that the function does not set up.
func (l *Layout) Pointer(r isa.Reg) isa.Reg {
	if !l.f.Kernel && (r == mir.FramePointer && !l.ownFrame || r == mir.ArgPointer && !l.basePointer) {
		return mir.StackPointer
	}
	return r
}
