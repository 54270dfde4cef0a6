package regalloc

import (
	"cmp"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/regalloc/internal/assign"
)

const (
	// callerVGPRs is how many VGPRs a function that calls may take freely: enough to reach some callee-saved ones.
	callerVGPRs = 64
	// laneShare is the part of the VGPRs whose lanes may hold SGPRs; any more SGPRs go to memory.
	laneShare = 4
	// tightAGPRs is how many AGPRs hold spills under the smallest budget: few, so that others reach memory.
	tightAGPRs = 4

	branchRange = 128 << 10
	// instBytes is a generous size for one instruction or move, with the waits and no-ops around it.
	instBytes = 32
	// frameInsts bounds a prologue and an epilogue that save every register.
	frameInsts = 1024
)

// within returns the options with the chip's own limits applied.
func (o *Options) within(c *chip.GCN) Options {
	r := *o
	sgprs, vgprs := c.MaxSGPRs(1, c.ExtraSGPRs(true, true)), c.MaxVGPRs(1)
	r.SGPRs, r.VGPRs = min(cmp.Or(o.SGPRs, sgprs), c.AddressableSGPRs()), min(cmp.Or(o.VGPRs, vgprs), vgprs)
	r.Waves = cmp.Or(o.Waves, c.MaxWaves())
	return r
}

// splitVectors divides a total between VGPRs and AGPRs, which share a register file from gfx90a on.
func (a *Allocator) splitVectors(total int) (vgprs, agprs int) {
	peak := a.live.Peak
	switch {
	case peak[mir.AGPR] == 0:
		return min(total, isa.NumVGPRs), 0
	case !a.chip.Has(chip.GFX90AInsts):
		return total, total
	}
	// Each file gets what it wants if the other leaves that much, else half, and never less than one instruction needs.
	least := a.widestOperands()
	wantV, wantA := max(int(peak[mir.VGPR]), least[mir.VGPR]), max(int(peak[mir.AGPR]), least[mir.AGPR])
	vgprs = min(wantV, max(total-wantA, total/2))
	if spare := total - wantV - wantA; spare >= 0 {
		vgprs = wantV + spare/2
	}
	const granule = 4 // AGPRs start at a multiple of it
	up := func(n int) int { return (n + granule - 1) / granule * granule }
	vgprs = max(min(up(vgprs), (total-least[mir.AGPR])/granule*granule), up(least[mir.VGPR]+2))
	vgprs = min(vgprs, isa.NumVGPRs, total)
	return vgprs, min(total-vgprs, isa.NumAGPRs)
}

// widestOperands returns the most registers of each class that one instruction may need at once.
func (a *Allocator) widestOperands() (widest [mir.NumClasses]int) {
	f := a.f
	for i := range f.Insts {
		in := &f.Insts[i]
		var need [mir.NumClasses]int
		count := func(o mir.Operand, class mir.Class) {
			if need[class] += int(o.Size); o.Constraint&mir.Fixed != 0 {
				widest[class] = max(widest[class], o.Reg.Index()+int(o.Size))
			}
		}
		for _, o := range f.Defs(in) {
			if o.IsVirtual() {
				count(o, f.Classes[o.N])
			}
		}
		for k, o := range f.Uses(in) {
			if o.IsVirtual() && in.Op != mir.Phi {
				count(o, f.SourceClass(in, k))
			}
		}
		for class := range widest {
			widest[class] = max(widest[class], need[class])
		}
	}
	return widest
}

// registers returns all that the function may use for values and spill code, if it has so many vector registers in total.
func (a *Allocator) registers(total int) (s regset.Set) {
	vgprs, agprs := a.splitVectors(total)
	s.SetFile(isa.SGPR0, regset.Below(a.opts.SGPRs))
	s.SetFile(isa.VGPR0, regset.Below(vgprs))
	s.SetFile(isa.AGPR0, regset.Below(agprs))
	reserved := frame.Reserved(a.f, a.chip, a.scratch)
	s.Subtract(&reserved)
	return s
}

// budget lets assignment use freely the vector registers that leave the occupancy as high as the pressure allows.
func (a *Allocator) budget() assign.Budget {
	b := assign.Budget{Hard: a.registers(a.opts.VGPRs), Tight: a.opts.Switches.MinRegisters}
	b.Hard.Subtract(&a.withheld)
	if !b.Tight {
		vgprs := int(a.live.Peak[mir.VGPR])
		if a.f.Frame.Calls {
			vgprs = max(vgprs, callerVGPRs)
		}
		waves := a.chip.WavesForVGPRs(a.chip.TotalVGPRs(vgprs, int(a.live.Peak[mir.AGPR])))
		b.Soft = a.registers(min(a.chip.MaxVGPRs(min(waves, a.opts.Waves)), a.opts.VGPRs))
	}
	return b
}

// request says what the frame must provide for the current assignment.
func (a *Allocator) request() frame.Request {
	r := frame.Request{
		Used: a.assigner.Used, Fixed: a.assigner.Fixed, Budget: a.registers(a.opts.VGPRs), Slots: a.assigner.Slots,
		Helpers: a.helpers, TotalVGPRs: a.opts.VGPRs, MaxAGPRs: isa.NumAGPRs,
	}
	r.MaxLanes = r.Budget.File(isa.VGPR0).Count() / laneShare
	if a.opts.Switches.MinRegisters {
		r.MaxLanes, r.MaxAGPRs = 1, tightAGPRs
	}
	reserved := frame.Reserved(a.f, a.chip, a.scratch)
	r.Used.Union(&reserved)
	return r
}

// mayBranchFar reports whether the code could be too large for a branch to cross it.
func (a *Allocator) mayBranchFar() bool {
	f := a.f
	insts := len(f.Insts) + len(a.assigner.Moves)
	if !f.Kernel {
		insts += frameInsts
	}
	// Inline assembly can repeat or pad to any size.
	return len(f.Blocks) > 1 && (len(f.Asms) > 0 || insts*instBytes > cmp.Or(a.opts.Switches.BranchRange, branchRange))
}
